// Base64 in both directions.
#include "rpc/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(Bytes *out, ShapedBytes bytes) {
    char *text = bytes_reserve(out, (bytes.size + 2) / 3 * 4);
    for (size_t i = 0; text && i < bytes.size; i += 3) {
        size_t count = bytes.size - i < 3 ? bytes.size - i : 3;
        uint32_t bits = 0;
        for (size_t j = 0; j < count; j++)
            bits |= (uint32_t)(unsigned char)bytes.data[i + j] << (16 - 8 * j);
        for (size_t j = 0; j < 4; j++)
            *text++ = j <= count ? alphabet[bits >> (18 - 6 * j) & 63] : '=';
        out->size += 4;
    }
}

// Decodes groups of four digits up to the first with any other character, and returns their count.
static size_t decode_groups(const signed char *digits, ShapedBytes text, char *out) {
    const unsigned char *group = (const unsigned char *)text.data;
    size_t count = 0;
    for (; count < text.size / 4; count++, group += 4, out += 3) {
        uint32_t bits = (uint32_t)digits[group[0]] << 18 | (uint32_t)digits[group[1]] << 12 |
                        (uint32_t)digits[group[2]] << 6 | (uint32_t)digits[group[3]];
        if (bits >> 24) // one of them is -1
            break;
        out[0] = (char)(bits >> 16);
        out[1] = (char)(bits >> 8);
        out[2] = (char)bits;
    }
    return count;
}

bool base64_decode(char *text, size_t *size) {
    signed char digits[256];
    memset(digits, -1, sizeof digits);
    for (signed char i = 0; i < 64; i++)
        digits[(unsigned char)alphabet[i]] = i;

    uint32_t bits = 0;
    int bit_count = 0;
    size_t length = 0;
    bool padded = false;
    for (size_t i = 0; i < *size; i++) {
        if (bit_count == 0 && !padded) {
            size_t groups =
                decode_groups(digits, (ShapedBytes){text + i, *size - i}, text + length);
            length += 3 * groups;
            if ((i += 4 * groups) == *size)
                break;
        }
        signed char digit = digits[(unsigned char)text[i]];
        if (digit < 0 || padded) {
            padded |= text[i] == '=';
            if (text[i] != '=' && text[i] != '\n' && text[i] != '\r')
                return false;
            continue;
        }
        bits = bits << 6 | (uint32_t)digit;
        if ((bit_count += 6) >= 8)
            text[length++] = (char)(bits >> (bit_count -= 8));
    }
    *size = length;
    return bit_count < 6;
}

#include "support/buffer.h"

#include "support/array.h"

// Outgrown storage stays in the arena, whereas pages that are never written cost nothing. So a
// large buffer grows fourfold, until that would take much of the memory limit.
void buffer_grow(Buffer *out, size_t more) {
    enum { LARGE = 1 << 20 };
    size_t wanted = out->size + more + 32;
    bool is_large =
        out->capacity >= LARGE && out->capacity < out->arena->budget->limits.memory / 64;
    if (is_large && wanted < 4 * out->capacity)
        wanted = 4 * out->capacity;
    out->data = array_grown(out->arena, out->data, out->size, &out->capacity, wanted, 1);
}

// Most numbers are sizes and line numbers. Their digits are computed side by side in one word,
// lowest byte first, and the leading zeros are shifted out.
static void put_up_to_4_digits(Buffer *out, uint32_t number) {
    uint32_t pairs = number / 100 | number % 100 << 16;
    uint32_t tens = pairs * 103 >> 10 & 0x000F000F; // 103/1024 divides by 10, below 100
    uint32_t digits = tens | (pairs - 10 * tens) << 8;
    int zeros = __builtin_ctz(digits | 1U << 24) / 8;
    digits = (digits | 0x30303030) >> 8 * zeros;
    char *to = buffer_reserve(out, sizeof digits);
    for (size_t i = 0; i < sizeof digits; i++)
        to[i] = (char)(digits >> 8 * i);
    out->size += sizeof digits - (size_t)zeros;
}

void put_int(Buffer *out, int64_t number) {
    if (number >= 0 && number < 10000) {
        put_up_to_4_digits(out, (uint32_t)number);
        return;
    }
    uint64_t magnitude = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    size_t size = number < 0 ? 2 : 1;
    for (uint64_t power = 10; power <= magnitude; power *= 10)
        size++;
    char *first = buffer_reserve(out, size), *digit = first + size;
    *first = '-';
    do {
        *--digit = (char)('0' + magnitude % 10);
        magnitude /= 10;
    } while (magnitude);
    out->size += size;
}

void put_spaces(Buffer *out, size_t count) {
    memset(buffer_reserve(out, count), ' ', count);
    out->size += count;
}

void put_json_int(Buffer *out, int64_t number) {
    bool is_exact = number > -(INT64_C(1) << 53) && number < INT64_C(1) << 53;
    if (!is_exact)
        put_char(out, '"');
    put_int(out, number);
    if (!is_exact)
        put_char(out, '"');
}

static void put_escape(Buffer *out, unsigned code) {
    put_text(out, "\\u");
    for (int shift = 12; shift >= 0; shift -= 4)
        put_char(out, "0123456789abcdef"[code >> shift & 15]);
}

static void put_escaped(Buffer *out, Str text, bool is_json) {
    while (text.size) {
        unsigned code = 0;
        size_t size = str_decode_utf8(text, &code);
        bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        if (size == 0) {
            put_text(out, "\xEF\xBF\xBD");
        } else if (code == '\n') {
            put_text(out, "\\n");
        } else if (is_control) {
            put_escape(out, code);
        } else {
            if (is_json && (code == '"' || code == '\\'))
                put_char(out, '\\');
            put_str(out, (Str){text.data, size});
        }
        text = str_slice(text, size ? size : 1, text.size);
    }
}

typedef signed char Bytes16 __attribute__((vector_size(16)));
typedef unsigned char Unsigned16 __attribute__((vector_size(16)));
typedef uint64_t Words2 __attribute__((vector_size(16)));

// After adding 1, DEL and the bytes outside ASCII are at most 0, so one comparison finds them and
// the other control characters.
static Bytes16 special_bytes(Bytes16 block) {
    return ((Bytes16)((Unsigned16)block + 1) <= ' ') | (block == '"') | (block == '\\');
}

static Bytes16 copy_block(char *to, const char *from) {
    Bytes16 block;
    memcpy(&block, from, sizeof block);
    memcpy(to, &block, sizeof block);
    return special_bytes(block);
}

// Copies the first and the last `part` bytes, which is all of a text up to twice that long.
ALWAYS_INLINE Bytes16 copy_ends(char *to, Str text, size_t part) {
    uint64_t first = 0x2020202020202020, last = first;
    memcpy(&first, text.data, part);
    memcpy(&last, text.data + text.size - part, part);
    memcpy(to, &first, part);
    memcpy(to + text.size - part, &last, part);
    return special_bytes((Bytes16)(Words2){first, last});
}

// Copies the text, and says whether it needs no escape of either kind.
ALWAYS_INLINE bool copy_if_plain(char *to, Str text) {
    Bytes16 special = {0};
    if (text.size >= sizeof(Bytes16)) {
        size_t last = text.size - sizeof(Bytes16);
        special = copy_block(to + last, text.data + last);
        for (size_t i = 0; i < last; i += sizeof(Bytes16))
            special |= copy_block(to + i, text.data + i);
    } else if (text.size >= 4) {
        special = text.size >= 8 ? copy_ends(to, text, 8) : copy_ends(to, text, 4);
    } else if (text.size) {
        special = text.size >= 2 ? copy_ends(to, text, 2) : copy_ends(to, text, 1);
    }
    return (((Words2)special)[0] | ((Words2)special)[1]) == 0;
}

// Not inlined, so that put_json_string needs no stack frame.
__attribute__((noinline)) static void put_any_json_string(Buffer *out, Str text) {
    put_char(out, '"');
    if (copy_if_plain(buffer_reserve(out, text.size), text))
        out->size += text.size;
    else
        put_escaped(out, text, true);
    put_char(out, '"');
}

void put_json_string(Buffer *out, Str text) {
    size_t size = out->size;
    char *data = out->data;
    if (out->capacity - size <= text.size + 2 || !copy_if_plain(data + size + 1, text)) {
        put_any_json_string(out, text);
        return;
    }
    data[size] = data[size + text.size + 1] = '"';
    out->size = size + text.size + 2;
}

void put_printable(Buffer *out, Str text) {
    if (copy_if_plain(buffer_reserve(out, text.size), text))
        out->size += text.size;
    else
        put_escaped(out, text, false);
}

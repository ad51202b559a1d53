// Numbers as MLIR writes them, and what they are as elements of a type.
#include "formats/mlir/parser.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DIGITS = 40, EXACT_DIGITS = 15, EXACT_POWER = 22, HUGE_POWER = 100000 };

int hex_digit(char c) {
    if (char_is(c, CHAR_DIGIT))
        return c - '0';
    c |= 'a' - 'A';
    return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static const char *scan_digits(const MlirParser *parser, const char *at, Number *number) {
    int base = number->is_hex ? 16 : 10;
    for (int digit; (digit = hex_digit(scan_char_at(parser, at))) >= 0 && digit < base; at++)
        number->overflows |= __builtin_mul_overflow(number->magnitude, base, &number->magnitude) ||
                             __builtin_add_overflow(number->magnitude, digit, &number->magnitude);
    return at;
}

static size_t past_digits(Str text, size_t at) {
    while (at < text.size && char_is(text.data[at], CHAR_DIGIT))
        at++;
    return at;
}

Str float_at(Str text) {
    size_t point = past_digits(text, 0);
    if (point == 0 || point == text.size || text.data[point] != '.')
        return (Str){0};
    size_t end = past_digits(text, point + 1);
    if (end + 1 < text.size && (text.data[end] == 'e' || text.data[end] == 'E')) {
        size_t digits = end + 1 + (text.data[end + 1] == '+' || text.data[end + 1] == '-');
        end = past_digits(text, digits) > digits ? past_digits(text, digits) : end;
    }
    return str_slice(text, 0, end);
}

Number scan_number(MlirParser *parser) {
    Number number = {.is_negative = scan_accept(parser, '-')};
    const char *begin = parser->cursor.at;
    if (!char_is(parser->cursor.next, CHAR_DIGIT))
        mlir_fail(parser, "a number");
    number.is_hex = *begin == '0' && scan_char_at(parser, begin + 1) == 'x' &&
                    hex_digit(scan_char_at(parser, begin + 2)) >= 0;
    const char *end = scan_digits(parser, number.is_hex ? begin + 2 : begin, &number);
    number.is_float = !number.is_hex && scan_char_at(parser, end) == '.';
    if (number.is_float)
        end = begin + float_at((Str){begin, (size_t)(parser->end - begin)}).size;
    scan_past(parser, end);
    number.text = scan_text_from(parser, begin);
    return number;
}

bool number_as_int(Number number, const DTypeInfo *dtype, int64_t *out) {
    int bits = dtype && dtype->bits < 64 ? dtype->bits : 64;
    uint64_t sign = UINT64_C(1) << (bits - 1);
    // A signless integer may be written as the unsigned number with its bits.
    uint64_t most = dtype && dtype->bits <= 64 ? sign - 1 + sign : sign - 1;
    uint64_t most_negative = dtype && dtype->class == CLASS_UNSIGNED ? 0 : sign;
    if (number.is_float || number.overflows ||
        number.magnitude > (number.is_negative ? most_negative : most))
        return false;
    uint64_t value = number.is_negative ? -number.magnitude : number.magnitude;
    if (dtype && dtype->class == CLASS_SIGNED && !number.is_negative && bits < 64)
        value = (value ^ sign) - sign;
    *out = dtype && dtype->class == CLASS_BOOL ? value != 0 : (int64_t)value;
    return true;
}

int64_t mlir_integer(MlirParser *parser) {
    Cursor start = parser->cursor;
    int64_t integer;
    if (number_as_int(scan_number(parser), NULL, &integer))
        return integer;
    parser->cursor = start;
    mlir_fail(parser, "an integer of at most 64 bits");
}

// What follows the `e`.
static int64_t exponent_of(Str text) {
    int64_t power = 0;
    for (size_t i = 0; i < text.size && power < HUGE_POWER; i++)
        if (char_is(text.data[i], CHAR_DIGIT))
            power = 10 * power + (text.data[i] - '0');
    return text.data[0] == '-' ? -power : power;
}

// strtod gets the digits without a point, since the locale decides what a point is.
double decimal_value(Str text) {
    char digits[MOST_DIGITS + 32];
    int count = 0;
    int64_t power = 0;
    double mantissa = 0, scale = 1;
    bool is_fraction = false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (c == '.') {
            is_fraction = true;
        } else if (!char_is(c, CHAR_DIGIT)) {
            power += exponent_of(str_slice(text, i + 1, text.size));
            break;
        } else if (count < MOST_DIGITS) {
            digits[count] = c;
            count += count > 0 || c != '0';
            mantissa = 10 * mantissa + (c - '0');
            power -= is_fraction;
        } else {
            power += !is_fraction;
        }
    }
    if (count > EXACT_DIGITS || llabs(power) > EXACT_POWER) {
        (void)snprintf(digits + count, sizeof digits - count, "e%lld", (long long)power);
        return count ? strtod(digits, NULL) : 0;
    }
    for (int64_t i = llabs(power); i > 0; i--)
        scale *= 10;
    return power < 0 ? mantissa / scale : mantissa * scale;
}

// To the nearest float of this precision, whose normal numbers lie from 2^(1-most) to 2^(most+1).
static double rounded(double value, int precision, int most) {
    int exponent = 0;
    if (isinf(value))
        return value;
    (void)frexp(value, &exponent);
    int unit = (exponent < 2 - most ? 2 - most : exponent) - precision;
    value = ldexp(nearbyint(ldexp(value, -unit)), unit);
    return value >= ldexp(1, most + 1) ? INFINITY : value;
}

static bool float_of_bits(uint64_t bits, DType dtype, double *out) {
    unsigned char bytes[sizeof bits];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(bits >> 8 * i);
    return tensor_float(&(Tensor){&(Type){.dtype = dtype}, TENSOR_RAW, true, bytes}, 0, out);
}

bool number_as_float(Number number, DType dtype, double *out) {
    if (number.is_hex)
        return !number.overflows && float_of_bits(number.magnitude, dtype, out);
    double value = decimal_value(number.text);
    if (dtype == DTYPE_F32)
        value = rounded(value, 24, 127);
    else if (dtype == DTYPE_BF16)
        value = rounded(value, 8, 127);
    else if (dtype == DTYPE_F16)
        value = rounded(value, 11, 15);
    else if (dtype != DTYPE_F64)
        return false;
    *out = number.is_negative ? -value : value;
    return true;
}

// Quantized types as MLIR prints them, since an element type is known by its spelling.
#include "formats/mlir/parser.h"
#include "formats/vhlo/vhlo.h"

#include <math.h>
#include <stdio.h>

void put_decimal(Buffer *out, double real, bool is_single) {
    char text[40];
    for (int digits = 6;; digits = is_single ? 8 : 16) {
        int size = snprintf(text, sizeof text, "%.*e", digits, fabs(real));
        text[1] = '.'; // the host program may have set a locale
        double read = decimal_value((Str){text, (size_t)size});
        if (digits > 6 || (is_single ? (float)read : read) == fabs(real))
            break;
    }
    put_text(out, signbit(real) ? "-" : "");
    put_text(out, text);
}

static void put_storage(Buffer *out, const Quantization *quantization) {
    int bits = 0;
    for (size_t i = 0; i < quantization->storage.size && bits < 64; i++)
        if (char_is(quantization->storage.data[i], CHAR_DIGIT))
            bits = 10 * bits + (quantization->storage.data[i] - '0');
    put_char(out, quantization->is_signed ? 'i' : 'u');
    put_int(out, bits);
    int64_t count = bits < 63 ? INT64_C(1) << bits : 0;
    int64_t least = quantization->is_signed ? -count / 2 : 0;
    if (quantization->min == least && quantization->max == least + count - 1)
        return;
    put_char(out, '<');
    put_int(out, quantization->min);
    put_char(out, ':');
    put_int(out, quantization->max);
    put_char(out, '>');
}

void put_quantized_type(Buffer *out, const Quantization *quantization) {
    put_text(out, "!quant.uniform<");
    put_storage(out, quantization);
    put_char(out, ':');
    put_str(out, quantization->expressed);
    if (quantization->axis >= 0) {
        put_char(out, ':');
        put_int(out, quantization->axis);
    }
    put_text(out, quantization->axis >= 0 ? ", {" : ", ");
    for (size_t i = 0; i < quantization->scales.count; i++) {
        put_text(out, i ? "," : "");
        put_decimal(out, quantization->scales.items[i], false);
        if (i < quantization->zero_points.count && quantization->zero_points.items[i]) {
            put_char(out, ':');
            put_int(out, quantization->zero_points.items[i]);
        }
    }
    put_text(out, quantization->axis >= 0 ? "}>" : ">");
}

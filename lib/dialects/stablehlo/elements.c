// Element types: complex numbers' parts, and what is read from a quantized type's spelling,
// `!quant.uniform<storage:expressed[:axis], scales and zero points>`.
#include "dialects/stablehlo/stablehlo.h"

typedef struct Quantized {
    Str storage; // with its range, if that is written
    Str expressed;
    Str axis; // empty if there is one scale for the whole tensor
} Quantized;

// Takes the text up to the next `:` or `,` outside angle brackets.
static Str take_field(Str *text) {
    size_t end = 0;
    for (int depth = 0; end < text->size; end++) {
        char c = text->data[end];
        if (depth == 0 && (c == ':' || c == ',' || c == '>'))
            break;
        depth += (c == '<') - (c == '>');
    }
    Str field = str_trim(str_slice(*text, 0, end));
    bool has_more = end < text->size && text->data[end] == ':';
    *text = str_slice(*text, has_more ? end + 1 : text->size, text->size);
    return field;
}

static Str after_opening(Str name) {
    const char *opening = memchr(name.data, '<', name.size);
    return str_slice(name, opening ? (size_t)(opening - name.data) + 1 : name.size, name.size);
}

static Quantized quantized_of(const Infer *cx, DType dtype) {
    Str rest = after_opening(dtype_info(cx->types, dtype)->name);
    Quantized type;
    type.storage = take_field(&rest);
    type.expressed = take_field(&rest);
    type.axis = take_field(&rest);
    return type;
}

static Str without_range(Str storage) {
    const char *opening = memchr(storage.data, '<', storage.size);
    return opening ? str_slice(storage, 0, (size_t)(opening - storage.data)) : storage;
}

bool is_quantized(const Infer *cx, DType dtype) {
    return dtype_is(cx->types, dtype, CLASS_QUANTIZED);
}

bool dtypes_agree(Infer *cx, DType a, DType b) {
    if (a == b || a == DTYPE_UNKNOWN || b == DTYPE_UNKNOWN)
        return true;
    if (!is_quantized(cx, a) || !is_quantized(cx, b))
        return false;
    Quantized x = quantized_of(cx, a), y = quantized_of(cx, b);
    return str_equal(without_range(x.storage), without_range(y.storage)) &&
           str_equal(x.expressed, y.expressed);
}

bool require_agreeing_dtypes(Infer *cx, int first, int end) {
    for (int i = first + 1; i < end; i++)
        if (input_dtype(cx, first) != input_dtype(cx, i) &&
            !dtypes_agree(cx, input_dtype(cx, first), input_dtype(cx, i)))
            return require_same_dtype(cx, first, i);
    return true;
}

DType expressed_dtype(Infer *cx, DType dtype) {
    return is_quantized(cx, dtype) ? dtype_named(cx->types, quantized_of(cx, dtype).expressed)
                                   : dtype;
}

// Either all three are quantized, or the right operand alone.
bool require_quantized_product(Infer *cx) {
    DType left = input_dtype(cx, 0), right = input_dtype(cx, 1), result = result_dtype(cx);
    if (!is_quantized(cx, left) && !is_quantized(cx, right) && !is_quantized(cx, result))
        return true;
    DType expressed = expressed_dtype(cx, right);
    if (is_quantized(cx, right) && is_quantized(cx, left) == is_quantized(cx, result) &&
        expressed_dtype(cx, left) == expressed && expressed_dtype(cx, result) == expressed &&
        (!is_quantized(cx, left) || dtypes_agree(cx, left, right)))
        return true;
    return report_error(cx, "type-mismatch", "cannot multiply {} by {} to give {}",
                        input_type(cx, 0), input_type(cx, 1), written_type(cx, 0));
}

DType real_dtype(Infer *cx, DType dtype) {
    if (!dtype_is(cx->types, dtype, CLASS_COMPLEX))
        return dtype;
    Str rest = after_opening(dtype_info(cx->types, dtype)->name);
    return dtype_named(cx->types, take_field(&rest));
}

DType require_complex_of_input(Infer *cx) {
    DType dtype = input_dtype(cx, 0);
    if (dtype == DTYPE_F32 || dtype == DTYPE_F64)
        return dtype == DTYPE_F32 ? DTYPE_COMPLEX_F32 : DTYPE_COMPLEX_F64;
    if (dtype != DTYPE_UNKNOWN)
        report_error(cx, "type-mismatch", "needs f32 or f64 elements, but `{}` is {}",
                     input_name(cx, 0), input_type(cx, 0));
    return DTYPE_UNKNOWN;
}

int dtype_width(Infer *cx, DType dtype) {
    if (!is_quantized(cx, dtype))
        return dtype_info(cx->types, dtype)->bits;
    Str storage = without_range(quantized_of(cx, dtype).storage);
    int bits = 0;
    for (size_t i = 0; i < storage.size && bits < 1000; i++) {
        if (storage.data[i] >= '0' && storage.data[i] <= '9')
            bits = 10 * bits + (storage.data[i] - '0');
        else if (bits)
            break;
    }
    return bits;
}

DType result_dtype(const Infer *cx) {
    DType written = written_type(cx, 0)->dtype;
    return written == DTYPE_UNKNOWN ? input_dtype(cx, 0) : written;
}

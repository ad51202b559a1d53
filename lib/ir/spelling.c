#include "ir/spelling.h"

bool spelling_unwrap(Str text, const char *opening, Str *inside) {
    if (!str_starts_with(text, opening) || !str_ends_with(text, ">"))
        return false;
    *inside = str_trim(str_slice(text, strlen(opening), text.size - 1));
    return true;
}

static bool has_char(Str text, char c) {
    return text.size && memchr(text.data, c, text.size);
}

bool dtype_is_valid(const TypeTable *types, DType dtype) {
    const DTypeInfo *info = dtype_info(types, dtype);
    return info->class != CLASS_OTHER || has_char(info->name, '!') || has_char(info->name, '<');
}

DType dtype_spelled(TypeTable *types, Str text) {
    DType dtype = dtype_named(types, text);
    return dtype_is_valid(types, dtype) ? dtype : DTYPE_UNKNOWN;
}

// Takes a `?` or a number, and the `x` after it. False, taking nothing, if they are not there.
static bool take_size(Str *text, Dim *size) {
    size_t end = str_starts_with(*text, "?");
    *size = end ? DIM_UNKNOWN : 0;
    for (; *size >= 0 && end < text->size && text->data[end] >= '0' && text->data[end] <= '9';
         end++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, text->data[end] - '0', size))
            return false;
    Str rest = str_trim(str_slice(*text, end, text->size));
    if (end == 0 || !str_starts_with(rest, "x"))
        return false;
    *text = str_trim(str_slice(rest, 1, rest.size));
    return true;
}

const Type *type_spelled(TypeTable *types, Str text) {
    Dim sizes[MAX_RANK + 1];
    Type model = {TYPE_SCALAR, DTYPE_UNKNOWN, {0, sizes}};
    if (spelling_unwrap(text, "tensor<", &text)) {
        model.kind = TYPE_TENSOR;
        while (take_size(&text, &sizes[model.shape.rank]))
            types_check_rank(types, ++model.shape.rank);
        if (has_char(text, ',') || has_char(text, '*'))
            return types->unknown;
    }
    model.dtype = dtype_named(types, text);
    return dtype_is_valid(types, model.dtype) ? type_intern(types, &model) : types->unknown;
}

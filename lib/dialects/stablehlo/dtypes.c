// Element types: when they agree, and the parts of complex ones.
#include "dialects/stablehlo/stablehlo.h"

bool require_agreeing_dtypes(Infer *cx, int first, int end) {
    for (int i = first + 1; i < end; i++)
        if (input_dtype(cx, first) != input_dtype(cx, i) &&
            !dtypes_agree(cx, input_dtype(cx, first), input_dtype(cx, i)))
            return require_same_dtype(cx, first, i);
    return true;
}

bool require_i32(Infer *cx, int input) {
    return dtypes_agree(cx, input_dtype(cx, input), DTYPE_I32) ||
           report_error(cx, "type-mismatch", "needs i32 elements, but `{}` is {}",
                        input_name(cx, input), input_type(cx, input));
}

bool agrees_but_for_precision(Infer *cx, DType a, DType b) {
    return dtypes_agree(cx, a, b) ||
           (dtype_is(cx->types, a, CLASS_FLOAT) && dtype_is(cx->types, b, CLASS_FLOAT));
}

DType real_dtype(Infer *cx, DType dtype) {
    return dtype_real_part(cx->types, dtype);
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

DType result_dtype(const Infer *cx) {
    DType written = written_type(cx, 0)->dtype;
    return written == DTYPE_UNKNOWN ? input_dtype(cx, 0) : written;
}

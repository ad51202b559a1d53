// Arithmetic on single elements.
#include "dim/node.h"
#include "rules/real.h"

static int64_t magnitude(int64_t number) {
    return number == INT64_MIN ? INT64_MAX : number < 0 ? -number : number;
}

int64_t largest_coefficient(const DimTable *dims, Dim formula) {
    DimView sum = dim_has_kind(dims, formula, DIM_SUM) ? dim_view(dims, formula) : (DimView){0};
    int64_t largest = 1;
    for (int i = 1; i < sum.count; i += 2)
        largest = magnitude(sum.operands[i]) > largest ? magnitude(sum.operands[i]) : largest;
    return largest;
}

int64_t largest_exact_integer(const Infer *cx, DType dtype) {
    const DTypeInfo *info = dtype_info(cx->types, dtype);
    if (info->class == CLASS_FLOAT)
        return INT64_C(1) << (dtype == DTYPE_F64 ? 53 : 24);
    return info->bits >= 63 || info->bits < 2
               ? INT64_C(1) << 62
               : (INT64_C(1) << (info->bits - (info->class == CLASS_SIGNED))) - 1;
}

// Sizes and their products are far from the end of a 64-bit type, unless a huge number joins them.
static bool is_far_below(const DimTable *dims, Dim formula, int64_t largest) {
    enum { SIZE_BITS = 36 };
    return !dim_has_kind(dims, formula, DIM_SUM) ||
           (largest_coefficient(dims, formula) <= largest >> SIZE_BITS &&
            magnitude(dim_view(dims, formula).operands[0]) <= largest / 2);
}

bool holds_integers_to(Infer *cx, DType dtype, Dim value) {
    const DTypeInfo *info = dtype_info(cx->types, dtype);
    int64_t largest = largest_exact_integer(cx, dtype);
    if (info->bits >= 64 && !dim_is_int(value) && is_far_below(cx->dims, value, largest))
        return dim_is_known(value);
    if (info->bits >= 64 && info->class != CLASS_FLOAT)
        largest = INT64_MAX - 1;
    return provided_within(cx, value, (Range){-largest, largest}, dtype);
}

// Fits a value to an integer type. A constant wraps as in hardware. That a formula fits 32 bits or
// more is a proviso. That it fits a narrower type, and that it is not negative in an unsigned one,
// must be proved.
static Dim fit_to_dtype(Infer *cx, Dim value, DType dtype) {
    const DTypeInfo *info = dtype_info(cx->types, dtype);
    bool is_signed = info->class == CLASS_SIGNED;
    if (info->bits > 64 || info->bits < 2)
        return DIM_UNKNOWN;
    if (dim_is_int(value) && info->bits == 64)
        return is_signed || value >= 0 ? value : DIM_UNKNOWN;
    if (dim_is_int(value)) {
        int64_t mask = (int64_t)((UINT64_C(1) << info->bits) - 1);
        int64_t sign = is_signed ? mask / 2 + 1 : 0;
        return ((value & mask) ^ sign) - sign;
    }
    if (!is_signed && cond_ge(cx->dims, value, 0) != COND_TRUE)
        return DIM_UNKNOWN;
    if (info->bits >= 32)
        return holds_integers_to(cx, dtype, value) ? value : DIM_UNKNOWN;
    int64_t largest = largest_exact_integer(cx, dtype);
    bool fits = cond_ge(cx->dims, value, -largest - 1) == COND_TRUE &&
                cond_le(cx->dims, value, largest) == COND_TRUE;
    return fits ? value : DIM_UNKNOWN;
}

static Dim power(DimTable *dims, Dim base, Dim exponent) {
    if (!dim_is_int(exponent) || exponent < 0 || exponent > 62)
        return DIM_UNKNOWN;
    Dim result = 1;
    for (; exponent > 0; exponent--)
        result = dim_mul(dims, result, base);
    return result;
}

static Dim bitwise(Fold fold, Dim a, Dim b) {
    if (!dim_is_int(a) || !dim_is_int(b))
        return DIM_UNKNOWN;
    return dim_of_int(fold == FOLD_AND ? a & b : fold == FOLD_OR ? a | b : a ^ b);
}

static Dim fold_integers(DimTable *dims, Fold fold, Dim a, Dim b) {
    static Dim (*const by_two[])(DimTable *, Dim, Dim) = {
        [FOLD_ADD] = dim_add,
        [FOLD_SUB] = dim_sub,
        [FOLD_MUL] = dim_mul,
        [FOLD_DIV] = dim_trunc_div,
        [FOLD_FLOOR_DIV] = dim_floor_div,
        [FOLD_CEIL_DIV] = dim_ceil_div,
        [FOLD_REM] = dim_trunc_mod,
        [FOLD_MOD] = dim_mod,
        [FOLD_POW] = power,
        [FOLD_MIN] = dim_min,
        [FOLD_MAX] = dim_max,
        [FOLD_EQ] = cond_eq,
        [FOLD_NE] = cond_ne,
        [FOLD_LT] = cond_lt,
        [FOLD_LE] = cond_le,
        [FOLD_GT] = cond_gt,
        [FOLD_GE] = cond_ge,
        [FOLD_SELECT] = NULL,
    };
    // Division by zero depends on the hardware, so the divisor must be proved not to be 0.
    if (fold >= FOLD_DIV && fold <= FOLD_MOD && cond_eq(dims, b, 0) != COND_FALSE)
        return DIM_UNKNOWN;
    switch (fold) {
    case FOLD_NEG:
        return dim_neg(dims, a);
    case FOLD_ABS:
        return dim_abs(dims, a);
    case FOLD_SIGN:
        return dim_max(dims, dim_min(dims, a, 1), -1);
    case FOLD_NOT:
        return dim_sub(dims, -1, a);
    case FOLD_RELU:
        return dim_max(dims, a, 0);
    case FOLD_FLOOR:
    case FOLD_CEIL:
    case FOLD_ROUND:
        return a;
    case FOLD_AND:
    case FOLD_OR:
    case FOLD_XOR:
        return bitwise(fold, a, b);
    default:
        return by_two[fold] ? by_two[fold](dims, a, b) : DIM_UNKNOWN;
    }
}

static Cond fold_booleans(Infer *cx, Fold fold, Cond a, Cond b) {
    DimTable *dims = cx->dims;
    switch (fold) {
    case FOLD_NOT:
        return cond_not(dims, a);
    case FOLD_AND:
    case FOLD_MIN:
    case FOLD_MUL:
        return cond_and(dims, a, b);
    case FOLD_OR:
    case FOLD_MAX:
        return cond_or(dims, a, b);
    case FOLD_XOR:
    case FOLD_NE:
        return select_element(cx, DTYPE_I1, a, cond_not(dims, b), b);
    case FOLD_EQ:
        return select_element(cx, DTYPE_I1, a, b, cond_not(dims, b));
    default:
        return DIM_UNKNOWN;
    }
}

// A size that wraps around makes its op fail. But a quotient such as `1000*samples/16000` comes
// back into range, so a rewrite must not take it for its formula.
static bool hides_wrapping(Infer *cx, Fold fold, DType dtype, Dim dividend) {
    enum { SMALL_FACTOR = 16 };
    return fold >= FOLD_DIV && fold <= FOLD_MOD && keeps_rounding(cx) &&
           dtype_info(cx->types, dtype)->bits == 32 &&
           largest_coefficient(cx->dims, dividend) > SMALL_FACTOR &&
           dim_range(cx->dims, dividend).max > INT32_MAX;
}

Dim fold_element(Infer *cx, Fold fold, DType dtype, Dim a, Dim b) {
    switch (dtype_info(cx->types, dtype)->class) {
    case CLASS_BOOL:
        return fold_booleans(cx, fold, a, b);
    case CLASS_FLOAT:
        return real_fold(cx, fold, dtype, a, b);
    case CLASS_SIGNED:
    case CLASS_UNSIGNED: {
        if (hides_wrapping(cx, fold, dtype, a))
            return DIM_UNKNOWN;
        Dim result = fold_integers(cx->dims, fold, a, b);
        if (fold == FOLD_ADD || fold == FOLD_SUB)
            result = dim_merge_terms(cx->dims, result);
        return fold >= FOLD_EQ ? result : fit_to_dtype(cx, result, dtype);
    }
    default:
        return DIM_UNKNOWN;
    }
}

Dim cast_element(Infer *cx, Dim element, DType from, DType to) {
    unsigned source = dtype_info(cx->types, from)->class, target = dtype_info(cx->types, to)->class;
    unsigned followed = CLASS_BOOL | CLASS_INTEGER | CLASS_FLOAT;
    if (from == to || !dim_is_known(element))
        return element;
    if (!(source & followed) || !(target & followed))
        return DIM_UNKNOWN;
    if (target == CLASS_BOOL)
        return fold_element(cx, FOLD_NE, from, element, 0);
    if (source == CLASS_FLOAT && target == CLASS_FLOAT)
        return real_cast(cx, element, from, to);
    Dim integer = source == CLASS_BOOL    ? dim_choice(cx->dims, element, 1, 0)
                  : source == CLASS_FLOAT ? real_truncate(cx, element)
                                          : element;
    if (target == CLASS_FLOAT)
        return real_of_int(cx, integer, to);
    // A float that does not fit does not wrap: the result is up to the hardware.
    Dim result = fit_to_dtype(cx, integer, to);
    return source == CLASS_FLOAT && result != integer ? DIM_UNKNOWN : result;
}

Dim select_element(Infer *cx, DType dtype, Cond condition, Dim if_true, Dim if_false) {
    DimTable *dims = cx->dims;
    if (dim_is_int(condition) || if_true == if_false)
        return condition == COND_FALSE ? if_false : if_true;
    if (dtype == DTYPE_I1)
        return cond_or(dims, cond_and(dims, condition, if_true),
                       cond_and(dims, cond_not(dims, condition), if_false));
    if (dim_has_kind(dims, if_true, DIM_FRACTION) || dim_has_kind(dims, if_false, DIM_FRACTION))
        return DIM_UNKNOWN;
    return dim_choice(dims, condition, if_true, if_false);
}

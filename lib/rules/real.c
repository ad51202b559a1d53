#include "rules/real.h"

#include "dim/node.h"

#include <math.h>

typedef struct Fraction {
    Dim numerator, denominator;
    bool is_rounded;
} Fraction;

static Fraction fraction_of(const Infer *cx, Dim real) {
    if (!dim_has_kind(cx->dims, real, DIM_FRACTION))
        return (Fraction){real, 1, false};
    const Dim *parts = dim_view(cx->dims, real).operands;
    return (Fraction){parts[0], parts[1], parts[2] != 0};
}

Dim real_of_double(Infer *cx, double number) {
    if (!isfinite(number) || fabs(number) >= 0x1p62)
        return DIM_UNKNOWN;
    if (number == trunc(number))
        return (Dim)number;
    int exponent;
    int64_t mantissa = (int64_t)ldexp(frexp(number, &exponent), 53);
    int zeros = __builtin_ctzll((uint64_t)mantissa), shift = 53 - exponent - zeros;
    if (shift > 62)
        return DIM_UNKNOWN;
    return dim_fraction(cx->dims, mantissa / (INT64_C(1) << zeros), INT64_C(1) << shift, false);
}

bool real_to_double(Infer *cx, Dim real, double *out) {
    Fraction fraction = fraction_of(cx, real);
    if (!dim_is_int(fraction.numerator) || !dim_is_int(fraction.denominator) || fraction.is_rounded)
        return false;
    *out = (double)fraction.numerator / (double)fraction.denominator;
    return true;
}

// A constant as a real of this type. An f16 or bf16 is tracked only if it needs no rounding.
static Dim rounded_constant(Infer *cx, double number, DType dtype) {
    if (dtype == DTYPE_F64 || (dtype == DTYPE_F32 && fabs(number) < 0x1p62))
        return real_of_double(cx, dtype == DTYPE_F32 ? (float)number : number);
    if (dtype != DTYPE_F16 && dtype != DTYPE_BF16)
        return DIM_UNKNOWN;
    int exponent;
    double mantissa = ldexp(frexp(number, &exponent), dtype == DTYPE_F16 ? 11 : 8);
    bool is_exact = mantissa == trunc(mantissa) && exponent > -14 && exponent <= 16;
    return is_exact ? real_of_double(cx, number) : DIM_UNKNOWN;
}

// Whether the numerator leaves room in the mantissa for real sizes. It does with a short fraction
// such as 1.25. The float 0.7 fills the mantissa by itself, so a product with it is rounded.
static bool is_short(const Infer *cx, Dim numerator, DType dtype) {
    return largest_coefficient(cx->dims, numerator) <= (dtype == DTYPE_F64 ? 1 << 28 : 1 << 8);
}

// A number's factors of 2 go into the exponent, so `4*n` is exact wherever `n` is.
static Dim without_twos(DimTable *dims, Dim whole) {
    if (!dim_has_kind(dims, whole, DIM_SUM))
        return dim_is_int(whole) && whole ? whole >> __builtin_ctzll((uint64_t)whole) : whole;
    DimView sum = dim_view(dims, whole);
    uint64_t bits = (uint64_t)sum.operands[0];
    for (int i = 1; i < sum.count; i += 2)
        bits |= (uint64_t)sum.operands[i];
    return bits & 1 ? whole : dim_exact_div(dims, whole, (Dim)(bits & (~bits + 1)));
}

// A proviso that holds only for tiny sizes is not worth stating.
static bool leaves_useful_sizes(const Infer *cx, Dim whole, DType dtype) {
    enum { LEAST_USEFUL_SIZE = 4096 };
    return largest_coefficient(cx->dims, whole) <=
           largest_exact_integer(cx, dtype) / LEAST_USEFUL_SIZE;
}

// A whole number as a real of this type, under the proviso that it is not rounded.
static Dim exact_whole(Infer *cx, Dim whole, DType dtype) {
    Dim odd = without_twos(cx->dims, whole);
    return leaves_useful_sizes(cx, odd, dtype) && holds_integers_to(cx, dtype, odd) ? whole
                                                                                    : DIM_UNKNOWN;
}

// A quotient that is not whole lies at least 1/denominator from any integer. Rounding cannot move
// it that far while the mantissa holds the numerator, times `margin` if it is rounded again.
static bool stays_between_integers(Infer *cx, Dim numerator, int margin, DType dtype) {
    return holds_integers_to(cx, dtype, dim_mul(cx->dims, margin, numerator));
}

static bool is_wide(DType dtype) {
    return dtype == DTYPE_F32 || dtype == DTYPE_F64;
}

// The result of one operation whose exact value is this quotient.
static Dim quotient(Infer *cx, Dim numerator, Dim denominator, DType dtype) {
    DimTable *dims = cx->dims;
    if (!is_wide(dtype) || !dim_is_known(numerator))
        return DIM_UNKNOWN;
    if (dim_is_int(denominator) && denominator < 0)
        return quotient(cx, dim_neg(dims, numerator), dim_neg(dims, denominator), dtype);
    // A ratio of two sizes, such as `800*height/width`, is finite unless the second is 0.
    bool is_ratio = !dim_is_int(denominator);
    if (cond_ge(dims, denominator, 1) != COND_TRUE &&
        !(is_ratio && cond_ge(dims, denominator, 0) == COND_TRUE &&
          provided_nonzero(cx, denominator)))
        return DIM_UNKNOWN;
    Dim whole = dim_exact_div(dims, numerator, denominator);
    if (dim_is_known(whole))
        return exact_whole(cx, whole, dtype);
    for (Dim half; dim_is_int(denominator) && denominator % 2 == 0 &&
                   dim_is_known(half = dim_exact_div(dims, numerator, 2));
         denominator /= 2)
        numerator = half;
    bool has_room =
        is_ratio ? leaves_useful_sizes(cx, numerator, dtype) : is_short(cx, numerator, dtype);
    if (!has_room || !stays_between_integers(cx, numerator, 1, dtype))
        return DIM_UNKNOWN;
    bool is_exact = dim_is_int(denominator) && (denominator & (denominator - 1)) == 0;
    return dim_fraction(dims, numerator, denominator, !is_exact);
}

Dim real_of_int(Infer *cx, Dim integer, DType dtype) {
    if (!dim_is_int(integer))
        return is_wide(dtype) ? exact_whole(cx, integer, dtype) : DIM_UNKNOWN;
    return rounded_constant(cx, dtype == DTYPE_F32 ? (float)integer : (double)integer, dtype);
}

Dim real_cast(Infer *cx, Dim real, DType from, DType to) {
    double number;
    if (real_to_double(cx, real, &number))
        return rounded_constant(cx, number, to);
    Fraction fraction = fraction_of(cx, real);
    if (from == to || to == DTYPE_F64 || !is_wide(to))
        return is_wide(to) ? real : DIM_UNKNOWN;
    if (fraction.denominator == 1)
        return exact_whole(cx, real, to);
    bool fits = is_short(cx, fraction.numerator, to) &&
                stays_between_integers(cx, fraction.numerator, 1 + fraction.is_rounded, to);
    return fits ? real : DIM_UNKNOWN;
}

Dim real_truncate(Infer *cx, Dim real) {
    Fraction fraction = fraction_of(cx, real);
    return fraction.denominator == 1
               ? real
               : dim_trunc_div(cx->dims, fraction.numerator, fraction.denominator);
}

// pow rounds differently across libraries, so only exact whole results are folded.
static double exact_power(double a, double b) {
    double power = b == 0.5 ? sqrt(a) : b == trunc(b) ? pow(a, b) : NAN;
    return power == trunc(power) && fabs(power) <= 0x1p24 && a == trunc(a) ? power : NAN;
}

// Computes in double. For these ops, rounding that result to float equals computing in float.
static bool fold_constants(Fold fold, double a, double b, double *out) {
    switch (fold) {
    case FOLD_ADD:
        return *out = a + b, true;
    case FOLD_SUB:
        return *out = a - b, true;
    case FOLD_MUL:
        return *out = a * b, true;
    case FOLD_DIV:
        return *out = b == 0 ? NAN : a / b, true;
    case FOLD_REM:
        return *out = fmod(a, b), true;
    case FOLD_POW:
        return *out = exact_power(a, b), true;
    case FOLD_SQRT:
        return *out = sqrt(a), true;
    default:
        return false;
    }
}

static Dim round_to_even(DimTable *dims, Fraction x) {
    Dim twice = dim_mul(dims, 2, x.numerator), four = dim_mul(dims, 4, x.denominator);
    return dim_add(dims, dim_floor_div(dims, dim_add(dims, twice, x.denominator), four),
                   dim_ceil_div(dims, dim_sub(dims, twice, x.denominator), four));
}

// The square root of a number or a monomial, if it has a whole one.
static Dim monomial_root(DimTable *dims, Dim square) {
    if (dim_is_int(square)) {
        int64_t root = square < 0 || square > INT32_MAX ? 0 : (int64_t)sqrt((double)square);
        return root * root == square ? root : DIM_UNKNOWN;
    }
    if (!dim_has_kind(dims, square, DIM_PRODUCT))
        return DIM_UNKNOWN;
    DimView atoms = dim_view(dims, square);
    Dim root = 1;
    for (int i = 0; i < atoms.count; i += 2)
        root = dim_mul(dims, root, atoms.operands[i]);
    return dim_mul(dims, root, root) == square ? root : DIM_UNKNOWN;
}

// The square root of a polynomial that is a square, such as side*side - 2*side + 1. The root's
// terms are sought among the roots of the square's own, with either sign.
static Dim polynomial_root(DimTable *dims, Dim square) {
    enum { MOST_TERMS = 3 };
    if (!dim_has_kind(dims, square, DIM_SUM))
        return dim_abs(dims, monomial_root(dims, square));
    DimView sum = dim_view(dims, square);
    Dim terms[MOST_TERMS] = {monomial_root(dims, sum.operands[0])};
    int count = 1;
    for (int i = 1; i < sum.count && count < MOST_TERMS; i += 2) {
        terms[count] = dim_mul(dims, monomial_root(dims, sum.operands[i]),
                               monomial_root(dims, sum.operands[i + 1]));
        count += dim_is_known(terms[count]);
    }
    for (int signs = 0; signs < 1 << (count - 1); signs++) {
        Dim root = 0;
        for (int i = 0; i < count; i++)
            root = (signs >> i & 1 ? dim_sub : dim_add)(dims, root, terms[i]);
        if (dim_mul(dims, root, root) == square)
            return dim_abs(dims, root);
    }
    return DIM_UNKNOWN;
}

static Dim fold_one(Infer *cx, Fold fold, DType dtype, Dim a) {
    DimTable *dims = cx->dims;
    Fraction x = fraction_of(cx, a);
    switch (fold) {
    case FOLD_FLOOR:
        return dim_floor_div(dims, x.numerator, x.denominator);
    case FOLD_CEIL:
        return dim_ceil_div(dims, x.numerator, x.denominator);
    case FOLD_ROUND:
        if (x.is_rounded && !stays_between_integers(cx, x.numerator, 8, dtype))
            return DIM_UNKNOWN; // it must not reach a half either
        return x.denominator == 1 ? a : round_to_even(dims, x);
    case FOLD_SQRT:
        return x.denominator == 1 && is_wide(dtype) ? polynomial_root(dims, a) : DIM_UNKNOWN;
    case FOLD_RECIPROCAL:
        return real_fold(cx, FOLD_DIV, dtype, 1, a);
    case FOLD_NEG:
    case FOLD_ABS:
    case FOLD_RELU:
    case FOLD_SIGN: {
        Dim folded = fold_element(cx, fold, DTYPE_I64, x.numerator, 0);
        bool is_whole = fold == FOLD_SIGN || x.denominator == 1 || folded == 0;
        return is_whole ? folded : dim_fraction(dims, folded, x.denominator, x.is_rounded);
    }
    default:
        return DIM_UNKNOWN;
    }
}

// The largest denominator, and the largest number beside it, that a rounded quotient may meet.
enum { SMALL = 1 << 10 };

// `n/3/7` is rounded twice, but is exact wherever it is whole. SMALL leaves room for 6 such steps.
static Dim divide_rounded(Infer *cx, DType dtype, Fraction x, Dim divisor) {
    Dim denominator = dim_mul(cx->dims, x.denominator, divisor);
    bool is_followed = dim_is_int(denominator) && divisor >= 1 && denominator <= SMALL &&
                       stays_between_integers(cx, x.numerator, 16, dtype);
    return is_followed ? dim_fraction(cx->dims, x.numerator, denominator, true) : DIM_UNKNOWN;
}

// Folds a rounded quotient with a small integer or half. Rounding has not moved the quotient across
// such a number, and a small shift does not either, so `ceil((length - kernel)/stride + 1)` and
// `floor(n/3 + 0.5)` have formulas.
static Dim fold_rounded(Infer *cx, Fold fold, DType dtype, Dim a, Dim b) {
    DimTable *dims = cx->dims;
    Fraction x = fraction_of(cx, a), y = fraction_of(cx, b);
    if (!x.is_rounded)
        return fold == FOLD_ADD || fold == FOLD_MUL || fold == FOLD_MIN || fold == FOLD_MAX
                   ? fold_rounded(cx, fold, dtype, b, a)
                   : DIM_UNKNOWN;
    if ((fold == FOLD_MUL || fold == FOLD_DIV) && b == 1)
        return a;
    if (y.is_rounded || !dim_is_int(y.numerator) || y.numerator > SMALL || y.numerator < -SMALL)
        return DIM_UNKNOWN;
    if (fold == FOLD_DIV && y.denominator == 1)
        return divide_rounded(cx, dtype, x, b);
    if (fold == FOLD_MUL && y.numerator == 1)
        return divide_rounded(cx, dtype, x, y.denominator);
    if (y.denominator > 2 || (dim_is_int(x.denominator) && x.denominator > SMALL))
        return DIM_UNKNOWN;

    Dim left = dim_mul(dims, x.numerator, y.denominator);
    int margin = y.denominator == 1 ? 2 : 8;
    bool shifts = fold == FOLD_ADD || fold == FOLD_SUB;
    if ((shifts || y.denominator == 2) && !stays_between_integers(cx, left, margin, dtype))
        return DIM_UNKNOWN;
    Dim folded = fold_element(cx, fold, DTYPE_I64, left, dim_mul(dims, y.numerator, x.denominator));
    if (fold >= FOLD_EQ && fold <= FOLD_GE)
        return folded;
    bool keeps_whole_numbers = fold == FOLD_MIN || fold == FOLD_MAX ||
                               (shifts && stays_between_integers(cx, folded, margin, dtype));
    return keeps_whole_numbers && !dim_is_int(folded) && dim_is_known(folded)
               ? dim_fraction(dims, folded, dim_mul(dims, x.denominator, y.denominator), true)
               : DIM_UNKNOWN;
}

// Over one denominator, sums and comparisons are those of the numerators.
static Dim fold_two(Infer *cx, Fold fold, DType dtype, Dim a, Dim b) {
    DimTable *dims = cx->dims;
    Fraction x = fraction_of(cx, a), y = fraction_of(cx, b);
    if (x.is_rounded || y.is_rounded)
        return fold_rounded(cx, fold, dtype, a, b);
    Dim common = dim_max(dims, x.denominator, y.denominator);
    Dim left = dim_mul(dims, x.numerator, dim_floor_div(dims, common, x.denominator));
    Dim right = dim_mul(dims, y.numerator, dim_floor_div(dims, common, y.denominator));
    if (fold >= FOLD_EQ && fold <= FOLD_GE)
        return fold_element(cx, fold, DTYPE_I64, left, right);
    switch (fold) {
    case FOLD_MUL:
        return quotient(cx, dim_mul(dims, x.numerator, y.numerator),
                        dim_mul(dims, x.denominator, y.denominator), dtype);
    case FOLD_DIV:
        return quotient(cx, left, right, dtype);
    case FOLD_POW:
        if (y.numerator == 1 && y.denominator == 2)
            return fold_one(cx, FOLD_SQRT, dtype, a);
        return b == 2 ? fold_two(cx, FOLD_MUL, dtype, a, a) : b == 1 ? a : DIM_UNKNOWN;
    case FOLD_MIN:
    case FOLD_MAX:
    case FOLD_ADD:
    case FOLD_SUB:
    case FOLD_REM: {
        Dim folded = fold_element(cx, fold, DTYPE_I64, left, right);
        if ((fold == FOLD_MIN || fold == FOLD_MAX) && dim_is_known(folded) &&
            (folded == left || folded == right))
            return folded == left ? a : b;
        return quotient(cx, folded, common, dtype);
    }
    default:
        return DIM_UNKNOWN;
    }
}

Dim real_fold(Infer *cx, Fold fold, DType dtype, Dim a, Dim b) {
    bool is_unary = fold < FOLD_ADD;
    double x, y = 0, result;
    if (!dim_is_known(a) || (!is_unary && !dim_is_known(b)))
        return DIM_UNKNOWN;
    if (real_to_double(cx, a, &x) && (is_unary || real_to_double(cx, b, &y)) &&
        fold_constants(fold, x, y, &result))
        return isfinite(result) ? rounded_constant(cx, result, dtype) : DIM_UNKNOWN;
    return is_unary ? fold_one(cx, fold, dtype, a) : fold_two(cx, fold, dtype, a, b);
}

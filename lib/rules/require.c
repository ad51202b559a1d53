// Requirements on sizes, ranks, axes and element types. All come down to require_open and safe_if,
// which the driver implements in infer/requirements.c.
#include "dim/node.h"
#include "rules/contents.h"
#include "rules/mismatch.h"

// Picks which of two equal sizes to show. A computed `past + seq` is preferred to a symbol that the
// file merely names by a formula (Symbol.declared), such as the length of an attention mask.
static Dim preferred_size(const DimTable *dims, Dim a, Dim b) {
    bool is_a_declared = dims_declared(dims, a).size, is_b_declared = dims_declared(dims, b).size;
    if (is_a_declared != is_b_declared && dim_is_known(a) && dim_is_known(b))
        return is_a_declared ? b : a;
    return dim_simpler(dims, a, b);
}

Dim require_equal_slowly(Infer *cx, Place a, Place b, const char *why) {
    if (!require_holds(cx, cond_eq(cx->dims, a.size, b.size)))
        return report_mismatch(cx, "combine", a, b, why);
    return preferred_size(cx->dims, a.size, b.size);
}

static bool names_declared_formula(const DimTable *dims, Dim size) {
    if (dim_is_int(size) || !dim_is_known(size))
        return false;
    DimView view = dim_view(dims, size);
    for (int i = 0; i < view.count; i++)
        if (names_declared_formula(dims, view.operands[i]))
            return true;
    return dims_declared(dims, size).size;
}

// Avoids bcast() of a symbol named by a formula, where the facts make it equal to the other size.
// For example, once a decoder's first layer has required that its mask broadcasts to the keys,
// later layers give the keys' size.
static Dim broadcast_size(DimTable *dims, Dim a, Dim b) {
    Dim size = dim_broadcast(dims, a, b);
    if (!dims_have_declared(dims) || !names_declared_formula(dims, size))
        return size;
    Dim plain = names_declared_formula(dims, a) ? b : a;
    return cond_eq(dims, size, plain) == COND_TRUE ? plain : size;
}

Dim require_broadcast(Infer *cx, Place a, Place b) {
    if (a.size == 1 || b.size == 1 || (a.size == b.size && dim_is_known(a.size)))
        return a.size == 1 ? b.size : a.size;
    if (!dim_is_known(a.size) || !dim_is_known(b.size)) {
        not_checked(cx);
        return dim_is_int(a.size) ? a.size : dim_is_int(b.size) ? b.size : DIM_UNKNOWN;
    }
    if (!require_holds(cx, cond_can_broadcast(cx->dims, a.size, b.size)))
        return report_mismatch(cx, "broadcast", a, b, "the sizes must be equal, or one of them 1");
    return broadcast_size(cx->dims, a.size, b.size);
}

Dim require_broadcast_to(Infer *cx, Place from, Place to) {
    DimTable *dims = cx->dims;
    if (from.size == 1 || (from.size == to.size && dim_is_known(to.size)))
        return to.size;
    Cond is_one = cond_eq(dims, from.size, 1);
    if (!require_holds(cx, cond_or(dims, cond_eq(dims, from.size, to.size), is_one)))
        return report_mismatch(cx, "broadcast", from, to,
                               "the first must be equal to the second, or 1");
    return is_one == COND_FALSE ? preferred_size(dims, to.size, from.size) : to.size;
}

Dim require_size(Infer *cx, Dim size, const char *what) {
    if (size >= 0)
        return size;
    bool fits =
        require(cx, cond_ge(cx->dims, size, 0), "has a negative size: {} is {}", what, size);
    return fits ? size : DIM_UNKNOWN;
}

Dim require_divisible(Infer *cx, Place size, Dim divisor, const char *divisor_name) {
    DimTable *dims = cx->dims;
    if (!require(cx, cond_ge(dims, divisor, 1), "needs {} to be positive, but it is {}",
                 divisor_name, divisor))
        return DIM_UNKNOWN;
    if (divisor != 1 && !require_holds(cx, cond_divides(dims, divisor, size.size)))
        return report_mismatch(cx, "divide", size, named_size(divisor, divisor_name),
                               "the first must be a multiple of the second");
    return dim_floor_div(dims, size.size, divisor);
}

bool require_rank_between(Infer *cx, int input, int min, int max) {
    int rank = input_rank(cx, input);
    if (rank < 0 && has_input(cx, input))
        not_checked(cx);
    if (rank < 0 || (rank >= min && rank <= max))
        return true;
    const char *bound = rank < min ? " or more" : " or less";
    return report_error(cx, "rank-mismatch", "needs `{}` to have rank {}{}, but it is {}",
                        input_name(cx, input), rank < min ? min : max, min == max ? "" : bound,
                        input_type(cx, input));
}

bool require_rank(Infer *cx, int input, int rank) {
    return require_rank_between(cx, input, rank, rank);
}

bool require_same_rank(Infer *cx, int *rank) {
    *rank = RANK_UNKNOWN;
    for (int i = 0; i < input_count(cx) && *rank < 0; i++)
        *rank = input_rank(cx, i);
    for (int i = 0; i < input_count(cx); i++)
        if (input_rank(cx, i) != *rank && !require_rank(cx, i, *rank))
            return false;
    if (*rank < 0)
        not_checked(cx);
    return *rank >= 0;
}

bool require_axis(Infer *cx, Dim written, int rank, int *axis) {
    *axis = 0;
    if (!dim_is_int(written) || rank < 0) {
        not_checked(cx);
        return false;
    }
    if (written < -rank || written >= rank)
        return report_error(cx, "axis-out-of-range",
                            "has axis {}, which is out of range for rank {}", written, rank);
    *axis = (int)(written < 0 ? written + rank : written);
    return true;
}

bool require_axes(Infer *cx, DimList written, int rank, uint64_t *set) {
    *set = 0;
    if (written.count < 0) {
        not_checked(cx);
        return false;
    }
    types_check_rank(cx->types, rank);
    for (int i = 0; i < written.count; i++) {
        int axis;
        if (!require_axis(cx, written.at[i], rank, &axis))
            return false;
        if (*set >> axis & 1)
            return invalid_op(cx, "has axis {} twice in {}", axis, written);
        *set |= UINT64_C(1) << axis;
    }
    return true;
}

bool require_dtype_class(Infer *cx, int input, unsigned classes) {
    DType dtype = input_dtype(cx, input);
    return !dtype || dtype_is(cx->types, dtype, classes) ||
           report_error(cx, "type-mismatch", "does not take the element type of `{}`, which is {}",
                        input_name(cx, input), input_type(cx, input));
}

bool require_same_dtype(Infer *cx, int a, int b) {
    DType left = input_dtype(cx, a), right = input_dtype(cx, b);
    return left == right || !left || !right ||
           report_error(cx, "type-mismatch",
                        "needs one element type, but `{}` is {} and `{}` is {}", input_name(cx, a),
                        input_type(cx, a), input_name(cx, b), input_type(cx, b));
}

static Cond is_empty(Infer *cx, Shape shape) {
    Cond any = shape.rank < 0 ? DIM_UNKNOWN : COND_FALSE;
    for (int axis = 0; axis < shape.rank; axis++)
        any = cond_or(cx->dims, any, cond_le(cx->dims, shape.dims[axis], 0));
    return any;
}

void require_indices(Infer *cx, int input, Dim min, Dim max) {
    static const char *const reason = "an index may be out of range";
    DimTable *dims = cx->dims;
    Extremes extremes = info_extremes(cx, input_info(cx, input));
    Cond within =
        cond_and(dims, cond_ge(dims, extremes.min, min), cond_le(dims, extremes.max, max));
    if (dim_is_known(within))
        safe_if_no_overflow(cx, input);
    if (within == COND_TRUE || input_type(cx, input)->size == 0)
        return;
    if (!extremes.are_attained || !dim_is_known(within)) {
        safe_if(cx, within, reason);
        return;
    }
    relied_on(cx, input_info(cx, input));
    if (!require_holds(cx, cond_or(dims, within, is_empty(cx, input_shape(cx, input)))))
        report_error(cx, "index-out-of-range",
                     "needs indices from {} to {}, but those in `{}` go from {} to {}", min, max,
                     input_name(cx, input), extremes.min, extremes.max);
}

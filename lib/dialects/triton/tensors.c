// Triton's ops on tensors. The few that take memdescs too check those in the same way.
#include "dialects/triton/rules.h"

// Elements are as written, or else like the operand's.
static void set_result(Infer *cx, int output, int like_input, Shape shape) {
    const Type *written = written_type(cx, output);
    DType dtype = written->dtype ? written->dtype : input_dtype(cx, like_input);
    if (written->kind == TYPE_TENSOR)
        set_tensor(cx, output, dtype, shape);
    else
        set_type(cx, output, written);
}

static bool require_kept_elements(Infer *cx) {
    return require_same_elements(cx, input_view(cx, 0), result_view(cx, 0));
}

static int element_bits(Infer *cx, const Type *type) {
    return dtype_info(cx->types, type->dtype)->bits;
}

// Pointers outside a tensor have no shape to check.
void triton_elementwise(Infer *cx) {
    infer_effect(cx);
    for (int i = 0; i < input_count(cx); i++)
        if (input_type(cx, i)->kind != TYPE_TENSOR)
            return;
    set_result(cx, 0, 0, same_shape_inputs(cx, 0, input_count(cx)));
}

// The same tensor in another layout.
void triton_rearrangement(Infer *cx) {
    if (require_kept_elements(cx))
        triton_elementwise(cx);
}

void triton_bitcast(Infer *cx) {
    int from = element_bits(cx, input_type(cx, 0)), to = element_bits(cx, written_type(cx, 0));
    bool is_pointer =
        dtype_info(cx->types, input_dtype(cx, 0))->type || input_type(cx, 0)->parameters;
    bool makes_pointer =
        dtype_info(cx->types, written_type(cx, 0)->dtype)->type || written_type(cx, 0)->parameters;
    if ((from && makes_pointer) || (to && is_pointer))
        report_error(cx, "type-mismatch", "cannot cast between a pointer and a number");
    else if (from && to && from != to)
        report_error(cx, "type-mismatch", "cannot take elements of {} bits as ones of {}", from,
                     to);
    else
        triton_elementwise(cx);
}

// Shapes

void triton_broadcast(Infer *cx) {
    infer_effect(cx);
    Shape target = written_type(cx, 0)->shape;
    if (target.rank == RANK_UNKNOWN)
        not_checked(cx);
    else if (require_kept_elements(cx) && require_rank(cx, 0, target.rank))
        require_broadcasts_to(cx, 0, target);
}

void triton_expand_dims(Infer *cx) {
    Shape from = input_shape(cx, 0);
    int axis;
    if (require_kept_elements(cx) &&
        require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), from.rank + 1, &axis))
        set_result(cx, 0, 0, shape_inserting(cx, from, axis, 1));
}

void triton_reshape(Infer *cx) {
    const Type *from = input_view(cx, 0).type, *to = result_view(cx, 0).type;
    infer_effect(cx);
    if (!require_kept_elements(cx))
        return;
    if (to->shape.rank == RANK_UNKNOWN)
        not_checked(cx);
    else if (input_type(cx, 0)->kind == TYPE_TENSOR)
        set_result(cx, 0, 0, reshape_shape(cx, 0, to->shape, -1));
    else if (from->size >= 0 && to->size >= 0)
        require(cx, from->size == to->size, "cannot reshape `{}` from {} to {}", input_name(cx, 0),
                from->shape, to->shape);
}

void triton_trans(Infer *cx) {
    DimList order = attr_ints(cx, "order");
    Shape from = input_view(cx, 0).type->shape, to = shape_new(cx, from.rank);
    uint64_t axes;
    infer_effect(cx);
    if (order.count < 0 || from.rank < 0 || !require_kept_elements(cx))
        return;
    if (input_type(cx, 0)->kind == TYPE_TENSOR) {
        transpose_result(cx, 0, 0, order);
    } else if (require(cx, order.count == from.rank, "has `order` {}, but `{}` is {}", order,
                       input_name(cx, 0), from) &&
               require_axes(cx, order, from.rank, &axes)) {
        for (int axis = 0; axis < from.rank; axis++)
            to.dims[axis] = shape_dim(from, order.at[axis]);
        require_shape_of(cx, result_view(cx, 0), to);
    }
}

void triton_splat(Infer *cx) {
    infer_effect(cx);
    if (input_type(cx, 0)->kind == TYPE_SCALAR)
        require_same_elements(cx, (TensorOrMemory){.type = input_type(cx, 0)}, result_view(cx, 0));
}

void triton_unsplat(Infer *cx) {
    infer_effect(cx);
    require(cx, cond_eq(cx->dims, shape_size(cx, input_shape(cx, 0)), 1),
            "needs one element, but `{}` is {}", input_name(cx, 0), input_shape(cx, 0));
}

void triton_make_range(Infer *cx) {
    Dim start = attr_int(cx, "start", DIM_UNKNOWN), end = attr_int(cx, "end", DIM_UNKNOWN);
    if (require(cx, cond_lt(cx->dims, start, end), "has the empty range from {} to {}", start, end))
        set_tensor(cx, 0, DTYPE_I32, SHAPE(dim_sub(cx->dims, end, start)));
}

void triton_join(Infer *cx) {
    Shape shape = same_shape_inputs(cx, 0, 2);
    if (require_same_dtype(cx, 0, 1))
        set_tensor(cx, 0, input_dtype(cx, 0), shape_inserting(cx, shape, shape.rank, 2));
}

void triton_split(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    if (!require_rank_between(cx, 0, 1, MAX_RANK))
        return;
    require_equal(cx, input_axis(cx, 0, -1), named_size(2, "the number of results"),
                  "the last axis is split");
    for (int i = 0; i < output_count(cx); i++)
        set_tensor(cx, i, input_dtype(cx, 0), (Shape){shape.rank - 1, shape.dims});
}

void triton_gather(Infer *cx) {
    int rank, along;
    infer_effect(cx);
    if (!require_same_rank(cx, &rank) ||
        !require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), rank, &along))
        return;
    for (int axis = 0; axis < rank; axis++)
        if (axis != along)
            require_equal(cx, input_axis(cx, 0, axis), input_axis(cx, 1, axis),
                          "only the gathered axis may differ");
    set_tensor(cx, 0, input_dtype(cx, 0), input_shape(cx, 1));
}

// Each byte holds two elements.
void triton_fp4_to_fp(Infer *cx) {
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), shape.rank, &axis))
        return;
    shape.dims[axis] = dim_mul(cx->dims, shape.dims[axis], 2);
    set_result(cx, 0, 0, shape);
}

// The operands tile the result.
void triton_concat(Infer *cx) {
    Shape tile = same_shape_inputs(cx, 0, input_count(cx)), whole = written_type(cx, 0)->shape;
    infer_effect(cx);
    if (whole.rank < 0 || !require_kept_elements(cx) || !require_rank(cx, 0, whole.rank))
        return;
    Dim size = dim_mul(cx->dims, shape_size(cx, tile), input_count(cx));
    Cond fits = cond_eq(cx->dims, size, shape_size(cx, whole));
    for (int axis = 0; axis < tile.rank; axis++)
        fits = cond_and(cx->dims, fits, cond_divides(cx->dims, tile.dims[axis], whole.dims[axis]));
    require(cx, fits, "cannot tile {} with {} tensors of {}", whole, input_count(cx), tile);
}

// Products

typedef struct Factor {
    TensorOrMemory value;
    Dim outer, k; // in elements, which may be packed two to a byte
} Factor;

static Factor factor_of(Infer *cx, int input, bool is_right) {
    TensorOrMemory value = input_view(cx, input);
    Shape shape = value.type->shape;
    return (Factor){value, shape_dim(shape, is_right ? -1 : -2),
                    shape_dim(shape, is_right ? -2 : -1)};
}

static bool check_product(Infer *cx, Factor a, Factor b, TensorOrMemory sum) {
    Shape left = a.value.type->shape, right = b.value.type->shape;
    if (left.rank < 0 || right.rank < 0)
        return false;
    if (left.rank < 2 || left.rank > 3 || right.rank != left.rank)
        return invalid_op(cx, "needs two factors of rank 2, or of rank 3, but has {} and {}", left,
                          right);
    Shape product = shape_copy(cx, left);
    product.dims[product.rank - 2] = a.outer;
    product.dims[product.rank - 1] = b.outer;
    Cond batch = left.rank == 2 ? COND_TRUE : cond_eq(cx->dims, left.dims[0], right.dims[0]);
    return require(cx, cond_and(cx->dims, batch, cond_eq(cx->dims, a.k, b.k)),
                   "cannot multiply `{}` {} by `{}` {}", a.value.name, left, b.value.name, right) &&
           require_shape_of(cx, sum, product);
}

// The product is added to operand 2: a tensor like the result, or else a memdesc.
void triton_dot(Infer *cx) {
    Factor a = factor_of(cx, 0, false), b = factor_of(cx, 1, true);
    int a_bits = element_bits(cx, a.value.type), b_bits = element_bits(cx, b.value.type);
    if (input_type(cx, 2)->kind == TYPE_TENSOR)
        count_macs(cx, input_shape(cx, 2), SHAPE(a.k));
    infer_effect(cx);
    if (a_bits && b_bits && a_bits != b_bits)
        report_error(cx, "type-mismatch", "multiplies elements of {} bits by ones of {}", a_bits,
                     b_bits);
    else if (check_product(cx, a, b, input_view(cx, 2)) && input_type(cx, 2)->kind == TYPE_TENSOR)
        set_tensor(cx, 0, input_dtype(cx, 2), input_shape(cx, 2));
}

// In the generic form an element type is its number.
static Factor unpacked(Infer *cx, Factor factor, const char *type_name, const char *along_k_name) {
    enum { E2M1 = 4 };
    const Attr *type = find_attr(cx, type_name);
    if (type &&
        (type->kind == ATTR_STRING ? str_is(type->string, "e2m1") : as_int(cx, type, 0) == E2M1)) {
        Dim *packed = attr_int(cx, along_k_name, 1) ? &factor.k : &factor.outer;
        *packed = dim_mul(cx->dims, *packed, 2);
    }
    return factor;
}

// The operands are A, B, the accumulator, and then the scales that there are.
void triton_dot_scaled(Infer *cx) {
    Factor a = unpacked(cx, factor_of(cx, 0, false), "a_elem_type", "lhs_k_pack");
    Factor b = unpacked(cx, factor_of(cx, 1, true), "b_elem_type", "rhs_k_pack");
    infer_effect(cx);
    if (!check_product(cx, a, b, input_view(cx, 2)))
        return;
    bool has_a_scale = dim_list_at(attr_ints(cx, "operandSegmentSizes"), 3, 0) != 0;
    for (int scale = 3; scale < input_count(cx); scale++) {
        require_equal(cx, input_axis(cx, scale, -2),
                      input_axis(cx, 2, scale == 3 && has_a_scale ? -2 : -1),
                      "a scale has a row for each row of A, or for each column of B");
        Dim groups = input_dim(cx, scale, -1);
        require(cx,
                cond_or(cx->dims, cond_eq(cx->dims, groups, dim_floor_div(cx->dims, a.k, 32)),
                        cond_eq(cx->dims, groups, dim_floor_div(cx->dims, a.k, 16))),
                "needs a scale for each 16 or 32 of its {} summed elements, but `{}` has {}", a.k,
                input_name(cx, scale), groups);
    }
    set_tensor(cx, 0, input_dtype(cx, 2), input_shape(cx, 2));
}

// Reductions and scans

// Each result combines one operand's elements by the region.
static void set_combined(Infer *cx, Shape shape) {
    const Region *body = cx->op->regions;
    int count = input_count(cx);
    if (!require_result_count(cx, count))
        return;
    if (body && (body->inputs.count != 2 * count || body->outputs.count != count)) {
        invalid_op(cx, "needs its region to take {} values and return {}", 2 * count, count);
        return;
    }
    infer_region(cx, body, (ValueInfos){0}, DIM_UNKNOWN);
    for (int i = 0; i < count; i++)
        if (require_same_elements(cx, input_view(cx, i), result_view(cx, i)))
            set_result(cx, i, i, shape);
}

void triton_reduce(Infer *cx) {
    Shape shape = same_shape_inputs(cx, 0, input_count(cx));
    int axis;
    if (require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), shape.rank, &axis))
        set_combined(cx, reduce_shape(cx, shape, UINT64_C(1) << axis, false));
}

// Triton's verifier takes any axis, and the shape does not depend on it.
void triton_scan(Infer *cx) {
    int64_t axis = attr_int(cx, "axis", -1);
    safe_if(cx, axis >= 0 && axis < input_rank(cx, 0), "its axis is out of range");
    set_combined(cx, same_shape_inputs(cx, 0, input_count(cx)));
}

// Warp specialization

// The generic form holds the partitions in an op in the second region.
const Region *triton_partitions(const Op *op) {
    const Region *second = op->regions ? op->regions->next : NULL;
    bool is_wrapped =
        second && second->first && str_ends_with(second->first->kind->name, ".partitions");
    return is_wrapped ? second->first->regions : second;
}

void triton_warp_specialize(Infer *cx) {
    DimList warps = attr_ints(cx, "partitionNumWarps");
    const Region *body = require_region(cx, 0);
    infer_effect(cx);
    if (!body || !require_result_count(cx, body->outputs.count))
        return;
    int count = 0;
    for (const Region *partition = triton_partitions(cx->op); partition;
         partition = partition->next) {
        Dim size = dim_list_at(warps, count++, 0);
        if (size < 1 || size & (size - 1))
            invalid_op(cx, "needs a power of two of warps for partition {}", count - 1);
        else if (input_count(cx)) // later releases give the captures to the op that wraps them
            require_like_operands(cx, partition->inputs, "a partition");
    }
    if (count != warps.count)
        invalid_op(cx, "has {} partitions, but numbers of warps for {}", count, warps.count);
}

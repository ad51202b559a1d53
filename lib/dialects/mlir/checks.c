// What rules of any MLIR dialect require of their results, regions and operands.
#include "dialects/mlir/mlir.h"

bool require_result_count(Infer *cx, int count) {
    return output_count(cx) == count ||
           invalid_op(cx, "has {} results, but must have {}", output_count(cx), count);
}

const Region *require_region(Infer *cx, int index) {
    const Region *region = op_region(cx->op, index);
    if (!region)
        invalid_op(cx, "has {} regions, but needs {}", op_region_count(cx->op), index + 1);
    return region;
}

static bool dtypes_may_agree(const Infer *cx, DType a, DType b) {
    return a == b || a == DTYPE_UNKNOWN || b == DTYPE_UNKNOWN ||
           (dtype_is(cx->types, a, CLASS_QUANTIZED) && dtype_is(cx->types, b, CLASS_QUANTIZED));
}

bool types_may_agree(Infer *cx, const Type *a, const Type *b) {
    if (a == b || a == cx->nothing.type || b == cx->nothing.type)
        return true;
    if (a->kind != b->kind || a->part_count != b->part_count ||
        !dtypes_may_agree(cx, a->dtype, b->dtype) || !str_equal(a->spelling, b->spelling))
        return false;
    budget_spend(cx->arena->budget, (size_t)a->part_count);
    for (int i = 0; i < a->part_count; i++)
        if (!types_may_agree(cx, a->parts[i], b->parts[i]))
            return false;
    if (a->shape.rank < 0 || b->shape.rank < 0)
        return true;
    for (int i = 0; i < a->shape.rank && i < b->shape.rank; i++) {
        Dim x = a->shape.dims[i], y = b->shape.dims[i];
        if (x != y && dim_is_int(x) && dim_is_int(y))
            return false;
    }
    return a->shape.rank == b->shape.rank;
}

bool require_like_operands(Infer *cx, Values values, const char *what) {
    if (values.count != input_count(cx))
        return invalid_op(cx, "has {} operands, but {} has {} values for them", input_count(cx),
                          what, values.count);
    for (int i = 0; i < values.count; i++) {
        const Type *given = declared_input(cx, i), *wanted = declared_type(cx, values.items[i]);
        if (!types_may_agree(cx, given, wanted))
            return invalid_op(cx, "has `{}` of type {}, but {} has {} in its place",
                              input_name(cx, i), given, what, wanted);
    }
    return true;
}

DimList require_int_list(Infer *cx, int input, int count) {
    const DimList none = {-1, NULL};
    if (!require_rank(cx, input, 1) || !require_dtype_class(cx, input, CLASS_INTEGER))
        return none;
    if (declared_input(cx, input)->shape.rank == 1 && !declared_input(cx, input)->is_complete)
        invalid_op(cx, "needs `{}` to have a static length", input_name(cx, input));
    else if (count >= 0)
        require_equal(cx, input_axis(cx, input, 0), named_size(count, "the rank"),
                      "it has one entry for each axis");
    DimList list = cx->failed ? none : input_ints(cx, input);
    if (list.count >= 0 || cx->failed)
        return list;
    not_checked(cx);
    return count < 0 ? none : (DimList){count, shape_new(cx, count).dims};
}

Shape shape_from_operand(Infer *cx, int input, const Type *result) {
    Shape written = result->shape;
    DimList sizes = require_int_list(cx, input, written.rank);
    if (sizes.count < 0)
        return shape_unknown();
    Shape shape = shape_of_list(cx, sizes);
    for (int i = 0; i < shape.rank; i++) {
        if (dim_is_known(shape.dims[i])) {
            shape.dims[i] = require_size(cx, shape.dims[i], "a size of the result");
        } else {
            may_trap(cx, "the sizes that it is given are not known");
            shape.dims[i] = shape_dim(written, i);
        }
    }
    return cx->failed ? shape_unknown() : shape;
}

bool require_operand_shape(Infer *cx, int input, Shape shape, const char *why) {
    if (shape.rank < 0 || !require_rank(cx, input, shape.rank))
        return false;
    for (int axis = 0; axis < shape.rank && !cx->failed; axis++)
        require_equal(cx, input_axis(cx, input, axis),
                      named_size(shape.dims[axis], "the size that it needs"), why);
    return !cx->failed;
}

Shape fill_placeholders(Infer *cx, DimList list, int *next) {
    Shape filled = shape_of_list(cx, list);
    for (int i = 0; i < filled.rank; i++)
        if (filled.dims[i] == INT64_MIN || filled.dims[i] == DIM_UNKNOWN)
            filled.dims[i] = input_int(cx, (*next)++);
    if (filled.rank < 0)
        not_checked(cx);
    return filled;
}

bool require_all_taken(Infer *cx, int next) {
    return next == input_count(cx) ||
           invalid_op(cx, "has {} operands, but its types and lists call for {}", input_count(cx),
                      next);
}

int segment_size(Infer *cx, int group, int absent) {
    const Attr *sizes = find_attr(cx, "operandSegmentSizes");
    Dim size = dim_list_at(as_ints(cx, sizes ? sizes : find_attr(cx, "operand_segment_sizes")),
                           group, absent);
    return size >= 0 && size <= input_count(cx) ? (int)size : absent;
}

bool require_gives(Infer *cx, const Region *region, int count, const char *what) {
    return region->next_block || region->outputs.count == count ||
           invalid_op(cx, "needs {} values from {}, which gives {}", count, what,
                      region->outputs.count);
}

const AffineMap *require_map(Infer *cx, const Attr *attr) {
    if (attr && attr->kind == ATTR_AFFINE_MAP)
        return attr->map;
    invalid_op(cx, "lacks an affine map that it needs");
    return NULL;
}

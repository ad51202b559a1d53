// Triton's ops that have regions.
#include "dialects/triton/rules.h"

static void require_declared_as(Infer *cx, const Value *value, const Type *expected) {
    if (!types_may_agree(cx, declared_type(cx, value), expected))
        report_error(cx, "type-mismatch", "needs `{}` to be {}, but it is {}", value->name,
                     expected, declared_type(cx, value));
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

// Elementwise regions and assembly

// `scalars` has `pack` elements of each of `tensors` in turn.
static void require_packed(Infer *cx, Values scalars, Values tensors, int64_t pack,
                           const char *verb) {
    if (scalars.count != pack * tensors.count) {
        invalid_op(cx, "needs its region to {} {} values", verb, pack * tensors.count);
        return;
    }
    for (int i = 0; i < scalars.count; i++) {
        const Type *tensor = declared_type(cx, tensors.items[i / pack]);
        if (tensor->kind == TYPE_TENSOR && tensor->dtype)
            require_declared_as(cx, scalars.items[i], type_of_element(cx->types, tensor->dtype));
    }
}

void triton_map_elementwise(Infer *cx) {
    triton_same_shape(cx);
    const Region *body = require_region(cx, 0);
    int64_t pack = attr_int(cx, "pack", 1);
    if (!body || pack < 1 || pack > INT32_MAX)
        return;
    require_packed(cx, body->inputs, cx->op->inputs, pack, "take");
    if (!body->next_block)
        require_packed(cx, body->outputs, cx->op->outputs, pack, "return");
}

void triton_inline_asm(Infer *cx) {
    triton_same_shape(cx);
    int64_t pack = attr_int(cx, "packed_element", 1), size = input_type(cx, 0)->size;
    if (input_type(cx, 0)->kind == TYPE_TENSOR && size >= 0 && pack >= 1)
        require(cx, size % pack == 0, "takes {} elements at a time, but `{}` has {}", pack,
                input_name(cx, 0), size);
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
    for (int i = 0; i < body->outputs.count; i++)
        require_declared_as(cx, body->outputs.items[i], written_type(cx, i));
    int count = 0;
    for (const Region *partition = triton_partitions(cx->op); partition;
         partition = partition->next) {
        Dim size = dim_list_at(warps, count++, 0);
        if (size < 1 || size & (size - 1))
            invalid_op(cx, "needs a power of two of warps for partition {}", count - 1);
        // Later releases give the captures to the op that wraps the partitions.
        else if (input_count(cx) || triton_partitions(cx->op) == body->next)
            require_like_operands(cx, partition->inputs, "a partition");
    }
    if (count != warps.count)
        invalid_op(cx, "has {} partitions, but numbers of warps for {}", count, warps.count);
}

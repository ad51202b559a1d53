// Triton's ops on tensor descriptors, and the TMA copies that they are lowered to.
#include "dialects/triton/encoding.h"
#include "dialects/triton/rules.h"
#include "ir/parameters.h"

// What a load gives, or a store takes.
static TensorOrMemory accessed_tensor(Infer *cx, int first_input) {
    for (int i = input_count(cx) - 1; i >= first_input; i--)
        if (input_type(cx, i)->kind == TYPE_TENSOR)
            return input_view(cx, i);
    return result_view(cx, 0);
}

// The tensor is the descriptor's block, which may have further axes of size 1.
void triton_descriptor_access(Infer *cx) {
    infer_effect(cx);
    TensorOrMemory block = input_view(cx, 0), tensor = accessed_tensor(cx, 1);
    Shape shape = block.type->shape;
    if (block.type->size < 0 || tensor.type->size < 0 || !require_same_elements(cx, block, tensor))
        return;
    // Intel's `block_io` may load the block transposed.
    if (shape.rank == tensor.type->shape.rank && !find_attr(cx, "ttig.block_io"))
        require_shape_of(cx, tensor, shape);
    else
        require(cx, block.type->size == tensor.type->size, "cannot move `{}` {} by a block of {}",
                tensor.name, tensor.type->shape, shape);
}

// A gather or a scatter: one row of the block for each index in operand 1.
static void require_rows(Infer *cx, TensorOrMemory rows) {
    TensorOrMemory block = input_view(cx, 0);
    Dim columns = shape_dim(block.type->shape, -1);
    if (dim_is_known(columns) && require_rank(cx, 1, 1) && require_same_elements(cx, block, rows))
        require_shape_of(cx, rows, SHAPE(input_dim(cx, 1, 0), columns));
}

void triton_descriptor_rows(Infer *cx) {
    infer_effect(cx);
    TensorOrMemory block = input_view(cx, 0);
    Dim columns = shape_dim(block.type->shape, -1);
    // Triton 3.6 asks for a block of one row here, but not of the TMA ops.
    if (dim_is_known(columns) && require_shape_of(cx, block, SHAPE(1, columns)))
        require_rows(cx, accessed_tensor(cx, 2));
}

// Checks the memdescs of a TMA op, and returns the position of the one with the data, or -1. A load
// has a barrier too, which is the smaller one: the pretty and generic forms order them differently.
static int require_tma_buffer(Infer *cx) {
    int found[2], count = 0;
    infer_effect(cx);
    for (int i = 1; i < input_count(cx) && count < 2; i++)
        if (type_is_named(input_type(cx, i), "ttg.memdesc"))
            found[count++] = i;
    if (count < 2)
        return count ? found[0] : -1;
    int64_t sizes[] = {input_view(cx, found[0]).type->size, input_view(cx, found[1]).type->size};
    int buffer = found[sizes[1] > sizes[0]], barrier = found[sizes[1] <= sizes[0]];
    if (sizes[0] == sizes[1] || sizes[0] < 0 || sizes[1] < 0)
        return -1;
    return require_mbarrier(cx, barrier) && require_mutable(cx, buffer) ? buffer : -1;
}

void triton_tma_rows(Infer *cx) {
    int buffer = require_tma_buffer(cx);
    if (buffer >= 0)
        require_rows(cx, input_view(cx, buffer));
}

void triton_tma_load(Infer *cx) {
    int buffer = require_tma_buffer(cx);
    const Attr *encoding = buffer < 0 ? NULL : type_unnamed_parameter(input_type(cx, buffer), 0);
    if (encoding_is(encoding, "swizzled_shared"))
        report_error(cx, "layout-mismatch", "needs `{}` to have an nvmma_shared encoding",
                     input_name(cx, buffer));
}

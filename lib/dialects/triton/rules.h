// The rules that ops.c lists. Result types are always written in Triton, so a rule checks the
// written shape against the operands', and states the op's effect, which is its row's `data`.
#pragma once

#include "dialects/mlir/mlir.h"

// A value with the tensor that it is or stands for: a memdesc's contents, or the block of a tensor
// descriptor or pointer. The type is unknown for a value that has none, such as a scalar.
typedef struct TensorOrMemory {
    Str name;
    const Type *type;
} TensorOrMemory;

const Type *triton_tensor_of(TypeTable *types, const Type *type);
TensorOrMemory input_view(Infer *cx, int input);
TensorOrMemory result_view(Infer *cx, int output);
// A shape of unknown rank passes.
bool require_shape_of(Infer *cx, TensorOrMemory value, Shape expected);
// A tensor descriptor says whether its integers are unsigned and a tensor does not, so signs pass.
bool require_elements(Infer *cx, TensorOrMemory value, DType expected);
bool require_mutable(Infer *cx, int input);
bool require_mbarrier(Infer *cx, int input);
bool require_same_elements(Infer *cx, TensorOrMemory a, TensorOrMemory b);

// Its elements are as written, or else like the operand's.
void set_result(Infer *cx, int output, int like_input, Shape shape);

static inline int element_bits(Infer *cx, const Type *type) {
    return dtype_info(cx->types, type->dtype)->bits;
}

// The first partition of a `warp_specialize`, or NULL. The others follow it.
const Region *triton_partitions(const Op *op);

// tensors.c
void triton_elementwise(Infer *cx);
void triton_rearrangement(Infer *cx);
void triton_in_thread_transpose(Infer *cx);
void triton_bitcast(Infer *cx);
void triton_broadcast(Infer *cx);
void triton_expand_dims(Infer *cx);
void triton_reshape(Infer *cx);
void triton_trans(Infer *cx);
void triton_splat(Infer *cx);
void triton_unsplat(Infer *cx);
void triton_make_range(Infer *cx);
void triton_join(Infer *cx);
void triton_split(Infer *cx);
void triton_gather(Infer *cx);
void triton_fp4_to_fp(Infer *cx);
void triton_concat(Infer *cx);

// products.c
void triton_dot(Infer *cx);
void triton_dot_scaled(Infer *cx);

// regions.c
void triton_reduce(Infer *cx);
void triton_scan(Infer *cx);
void triton_map_elementwise(Infer *cx);
void triton_inline_asm(Infer *cx);
void triton_warp_specialize(Infer *cx);

// memory.c
void triton_same_shape(Infer *cx);
void triton_load(Infer *cx);
void triton_store(Infer *cx);
void triton_atomic(Infer *cx);
void triton_mbarrier(Infer *cx);
void triton_token(Infer *cx);
void triton_copy(Infer *cx);
void triton_alloc(Infer *cx);
void triton_local_store(Infer *cx);
void triton_async_copy(Infer *cx);
void triton_tmem_copy(Infer *cx);
void triton_load_packed_transposed(Infer *cx);
void triton_memdesc_index(Infer *cx);
void triton_subslice(Infer *cx);
void triton_tmem_subslice(Infer *cx);

// descriptors.c
void triton_descriptor_access(Infer *cx);
void triton_descriptor_rows(Infer *cx);
void triton_tma_rows(Infer *cx);
void triton_tma_load(Infer *cx);

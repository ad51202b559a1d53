// StableHLO and CHLO. ops.c has one row for each op; the other files have the rules, by family.
// Comments such as (C4) are the specification's constraint numbers.
//
// Where StableHLO's verifier accepts what the specification forbids, such as a product of two float
// types, programs depend on it, and so the verifier decides.
#pragma once

#include "dialects/mlir/mlir.h"
#include "dialects/stablehlo/patterns.h"

extern const Dialect stablehlo_dialect;

// StableHLO's own test of whether an op is speculatable, on written types alone.
typedef bool ByTypesTest(const Graph *graph, const Op *op);

ByTypesTest passes_always, passes_never, promises_nothing, is_static, is_static_and_claims_nothing,
    has_constant_shape, has_constant_bounds, transpose_passes, iota_passes, broadcast_passes,
    concatenate_passes, dot_passes, convolution_passes, fft_passes, set_size_passes,
    exchange_passes;

// What OpRule.data points to.
typedef struct HloOp {
    void (*infer)(Infer *cx);
    int results;      // or MANY, where the rule checks the count
    unsigned classes; // of operand 0's element type; 0 for any
    ByTypesTest *by_types;
} HloOp;

// Dialect.verdict_by_types.
const char *verdict_by_types(const Graph *graph, const Op *op, const OpRule *rule);

// attributes.c. Unlike ONNX's, these axes are never negative.

// An absent list is empty.
DimList list_of(Infer *cx, const Attr *attr);
bool lists_axis(DimList list, Dim axis);
// The attribute must have `count` entries.
bool require_list(Infer *cx, const char *name, int count, DimList *list);
// The same, but it may be absent or empty.
bool require_optional_list(Infer *cx, const char *name, int count, DimList *list);
bool require_axis_attr(Infer *cx, const char *name, int rank, int *axis);
// Adds the axes to `*set`. Each must be below `rank`, and not there yet.
bool require_new_axes(Infer *cx, DimList axes, const char *name, int rank, uint64_t *set);
// A dictionary, such as `#stablehlo.gather<...>`. NULL after an error.
const Attr *require_numbers(Infer *cx, const char *name);
// Attribute `name` is one of `count` cases. Returns its index, or -1 after an error.
int require_case(Infer *cx, const char *name, const char *const *cases, int count);
// `result_accuracy`, which may be absent.
bool require_accuracy(Infer *cx);
// An attribute of pairs, flattened. It may be absent; `count` may be -1 for any number.
bool require_pairs(Infer *cx, const char *name, int count, DimList *pairs);

// dtypes.c

// Operands `first` to before `end` agree in element type.
bool require_agreeing_dtypes(Infer *cx, int first, int end);
bool require_i32(Infer *cx, int input);
// For the types of regions' values, where the verifier lets any two float types match.
bool agrees_but_for_precision(Infer *cx, DType a, DType b);
// The type of a complex number's parts; any other type itself.
DType real_dtype(Infer *cx, DType dtype);
// DTYPE_UNKNOWN, after an error, unless operand 0 is f32 or f64.
DType require_complex_of_input(Infer *cx);
// The result's written element type, or else operand 0's.
DType result_dtype(const Infer *cx);

// quantized.c

static inline bool is_quantized(const Infer *cx, DType dtype) {
    return dtype_is(cx->types, dtype, CLASS_QUANTIZED);
}

// Equal, or quantized in the same way but for scales and zero points.
bool dtypes_agree(Infer *cx, DType a, DType b);
// A quantized type's expressed (float) type; any other type itself.
DType expressed_dtype(Infer *cx, DType dtype);
// The storage width in bits; 0 if it is not known.
int dtype_width(Infer *cx, DType dtype);
// The op's constraints on scales, zero points and quantized axes. Its results have been set.
void check_quantization(Infer *cx);

// elementwise.c

Fold comparison_fold(Infer *cx);

// shaping.c

// Operand 0 suits `rng_algorithm`.
void require_generator_state(Infer *cx);

// reduction.c

// Checks a body that combines two lists of `count` values into one, for the operands from `inputs`
// and from `initial`, which is -1 where there are no initial values. Its values may have some of
// the axes of `allowed`. Returns its results; their count is -1 after an error.
ValueInfos require_reducer(Infer *cx, int region, int count, int inputs, int initial,
                           Shape allowed);
// A region that takes `repeats` scalars of each of the first `count` operands' element types, and
// gives one scalar. Returns its element type.
DType require_scalar_region(Infer *cx, int region, int count, int repeats);
bool require_comparator(Infer *cx, int region, int count);
// The operand's elements can be promoted to the accumulator's.
bool require_accumulates(Infer *cx, int input, const Type *accumulator);
// `count` operands are inputs and then as many initial values, with one result for each pair.
bool require_paired_operands(Infer *cx, int count);

// slicing.c

// 0 <= size <= that axis of operand 0.
bool require_slice_fits(Infer *cx, Dim size, int axis);

// linear.c

// `precision_config` and `algorithm`.
bool require_product_options(Infer *cx);

// control.c

const Type *token_type(Infer *cx);
bool require_token(Infer *cx, int input);

// window.c

// The lists that describe a window, with one entry for each axis, or none.
typedef struct WindowLists {
    DimList sizes, strides, base_dilations, dilations, padding;
} WindowLists;

// The first `count` operands have one shape. Returns how many windows fit along each axis.
Shape windows_shape(Infer *cx, int count, WindowLists lists);
// A low and a high padding for each of `rank` axes, flattened. The count is -1 after an error.
DimList require_padding_operand(Infer *cx, int input, int rank);

// sorting.c

void set_top_k(Infer *cx, Dim k);

// The rules

typedef void HloRule(Infer *cx);

// elementwise.c
HloRule hlo_elementwise, hlo_real_part, hlo_abs, hlo_complex, hlo_convert, hlo_compare, hlo_select,
    hlo_clamp, hlo_reduce_precision, hlo_quantize, hlo_dequantize, hlo_bitcast_convert, hlo_map;
// shaping.c
HloRule hlo_constant, hlo_iota, hlo_dynamic_iota, hlo_broadcast, hlo_broadcast_in_dim,
    hlo_dynamic_broadcast_in_dim, hlo_reshape, hlo_dynamic_reshape, hlo_transpose, hlo_reverse,
    hlo_concatenate, hlo_get_dimension_size, hlo_set_dimension_size, hlo_rng, hlo_rng_bit_generator;
// slicing.c
HloRule hlo_slice, hlo_real_dynamic_slice, hlo_dynamic_slice, hlo_dynamic_update_slice, hlo_pad,
    hlo_dynamic_pad;
// indexing.c
HloRule hlo_gather, hlo_dynamic_gather, hlo_scatter, hlo_torch_index_select;
// reduction.c
HloRule hlo_reduce, hlo_batch_norm;
// sorting.c
HloRule hlo_sort, chlo_top_k;
// window.c
HloRule hlo_convolution, hlo_reduce_window, hlo_select_and_scatter;
// linear.c
HloRule hlo_dot, hlo_dot_general, hlo_einsum, hlo_cholesky, hlo_triangular_solve, hlo_fft,
    chlo_ragged_dot;
// control.c
HloRule hlo_if, hlo_case, hlo_while, hlo_composite, hlo_tuple, hlo_get_tuple_element,
    hlo_optimization_barrier, hlo_after_all;
// communication.c
HloRule hlo_process_id, hlo_all_gather, hlo_all_reduce, hlo_reduce_scatter, hlo_all_to_all,
    hlo_collective_broadcast, hlo_collective_permute, hlo_send, hlo_receive, hlo_async_start,
    hlo_async_done;
// custom_call.c
HloRule hlo_custom_call;
// chlo.c
HloRule chlo_broadcasting, chlo_broadcast_complex, chlo_broadcast_select, chlo_constant_like,
    chlo_scan;

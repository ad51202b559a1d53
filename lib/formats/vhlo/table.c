// The ops that a portable artifact may hold, each with its inherent attributes.
#include "formats/vhlo/vhlo.h"

#include <stdlib.h>

typedef struct Row {
    const char *name;
    const char *versions[2]; // the attributes of `_v1` and of `_v2`, each after its FieldRole
    const char *numbers_name, *numbers_kind;
} Row;

#define CONVOLUTION "dimension_numbers", "stablehlo.conv"
#define DOT "dot_dimension_numbers", "stablehlo.dot"
#define GATHER "dimension_numbers", "stablehlo.gather"
#define SCATTER "scatter_dimension_numbers", "stablehlo.scatter"

// Each table is sorted by name.
// clang-format off
static const Row vhlo_rows[] = {
    {"abs", {""}},
    {"add", {""}},
    {"after_all", {""}},
    {"all_gather",
     {"all_gather_dim #channel_id replica_groups !use_global_device_ids",
      "all_gather_dim #channel_id replica_groups !use_global_device_ids"}},
    {"all_reduce",
     {"#channel_id replica_groups !use_global_device_ids",
      "#channel_id replica_groups !use_global_device_ids"}},
    {"all_to_all",
     {"#channel_id concat_dimension replica_groups split_count split_dimension",
      "#channel_id concat_dimension replica_groups split_count split_dimension"}},
    {"and", {""}},
    {"async_done", {""}},
    {"async_start", {""}},
    {"atan2", {""}},
    {"batch_norm_grad", {"epsilon feature_index"}},
    {"batch_norm_inference", {"epsilon feature_index"}},
    {"batch_norm_training", {"epsilon feature_index"}},
    {"bitcast_convert", {""}},
    {"broadcast", {"[broadcast_sizes"}},
    {"broadcast_in_dim", {"[broadcast_dimensions"}},
    {"call", {"@callee"}},
    {"case", {""}},
    {"cbrt", {"", "?result_accuracy"}},
    {"ceil", {""}},
    {"cholesky", {"lower"}},
    {"clamp", {""}},
    {"collective_broadcast",
     {"#channel_id replica_groups",
      "#channel_id !has_dynamic_root replica_groups"}},
    {"collective_permute", {"#channel_id source_target_pairs"}},
    {"collective_reduce", {"#channel_id !has_dynamic_root replica_groups !use_global_device_ids"}},
    {"compare", {"?compare_type comparison_direction"}},
    {"complex", {""}},
    {"composite",
     {"?composite_attributes @decomposition name ?version",
      "?composite_attributes @decomposition name ?version"}},
    {"concatenate", {"dimension"}},
    {"constant", {"value"}},
    {"convert", {""}},
    {"convolution",
     {"batch_group_count feature_group_count .input_batch_dimension .input_feature_dimension "
      ".input_spatial_dimensions .kernel_input_feature_dimension "
      ".kernel_output_feature_dimension .kernel_spatial_dimensions [lhs_dilation "
      ".output_batch_dimension .output_feature_dimension .output_spatial_dimensions padding "
      "?precision_config [rhs_dilation [window_reversal [window_strides"},
     CONVOLUTION},
    {"cosine", {"", "?result_accuracy"}},
    {"count_leading_zeros", {""}},
    {"create_token", {""}},
    {"cross-replica-sum", {"replica_groups"}},
    {"custom_call",
     {"api_version ?backend_config call_target_name @called_computations has_side_effect "
      "=operand_layouts ?output_operand_aliases =result_layouts",
      "api_version ?backend_config call_target_name @called_computations has_side_effect "
      "=operand_layouts ?output_operand_aliases =result_layouts ?result_tilings"}},
    {"divide", {""}},
    {"dot", {"?precision_config"}},
    {"dot_general",
     {".lhs_batching_dimensions .lhs_contracting_dimensions ?precision_config "
      ".rhs_batching_dimensions .rhs_contracting_dimensions",
      ":accumulation_type :allow_imprecise_accumulation .lhs_batching_dimensions "
      ":lhs_component_count .lhs_contracting_dimensions :lhs_precision_type "
      ":num_primitive_operations ?precision_config .rhs_batching_dimensions "
      ":rhs_component_count .rhs_contracting_dimensions :rhs_precision_type"},
     DOT},
    {"dynamic_broadcast_in_dim",
     {"[broadcast_dimensions (known_expanding_dimensions (known_nonexpanding_dimensions"}},
    {"dynamic_conv",
     {"batch_group_count feature_group_count .input_batch_dimension .input_feature_dimension "
      ".input_spatial_dimensions .kernel_input_feature_dimension "
      ".kernel_output_feature_dimension .kernel_spatial_dimensions [lhs_dilation "
      ".output_batch_dimension .output_feature_dimension .output_spatial_dimensions padding "
      "?precision_config [rhs_dilation [window_reversal [window_strides",
      "batch_group_count feature_group_count .input_batch_dimension .input_feature_dimension "
      ".input_spatial_dimensions .kernel_input_feature_dimension "
      ".kernel_output_feature_dimension .kernel_spatial_dimensions [lhs_dilation "
      ".output_batch_dimension .output_feature_dimension .output_spatial_dimensions "
      "?precision_config [rhs_dilation [window_reversal [window_strides"},
     CONVOLUTION},
    {"dynamic_gather",
     {".collapsed_slice_dims .index_vector_dim indices_are_sorted .offset_dims "
      ".start_index_map",
      ".collapsed_slice_dims .index_vector_dim indices_are_sorted .offset_dims "
      ".operand_batching_dims .start_index_map .start_indices_batching_dims"},
     GATHER},
    {"dynamic_iota", {"iota_dimension"}},
    {"dynamic_pad", {""}},
    {"dynamic_reshape", {""}},
    {"dynamic_slice", {"[slice_sizes"}},
    {"dynamic_update_slice", {""}},
    {"einsum", {"einsum_config"}},
    {"exponential", {"", "?result_accuracy"}},
    {"exponential_minus_one", {"", "?result_accuracy"}},
    {"fft", {"[fft_length fft_type"}},
    {"floor", {""}},
    {"func", {"arg_attrs function_type res_attrs sym_name sym_visibility"}},
    {"gather",
     {".collapsed_slice_dims .index_vector_dim indices_are_sorted .offset_dims [slice_sizes "
      ".start_index_map",
      ".collapsed_slice_dims .index_vector_dim indices_are_sorted .offset_dims "
      ".operand_batching_dims [slice_sizes .start_index_map .start_indices_batching_dims"},
     GATHER},
    {"get_dimension_size", {"dimension"}},
    {"get_tuple_element", {"index"}},
    {"if", {""}},
    {"imag", {""}},
    {"infeed", {"?infeed_config ?layout"}},
    {"iota", {"iota_dimension"}},
    {"is_finite", {""}},
    {"log", {"", "?result_accuracy"}},
    {"log_plus_one", {"", "?result_accuracy"}},
    {"logistic", {"", "?result_accuracy"}},
    {"map", {"[dimensions"}},
    {"maximum", {""}},
    {"minimum", {""}},
    {"multiply", {""}},
    {"negate", {""}},
    {"not", {""}},
    {"optimization_barrier", {""}},
    {"or", {""}},
    {"outfeed", {"?outfeed_config"}},
    {"pad", {"[edge_padding_high [edge_padding_low [interior_padding"}},
    {"partition_id", {""}},
    {"popcnt", {""}},
    {"power", {""}},
    {"real", {""}},
    {"real_dynamic_slice", {""}},
    {"recv",
     {"#channel_id #channel_type is_host_transfer",
      "#channel_id #channel_type is_host_transfer ?source_target_pairs"}},
    {"reduce", {"[dimensions"}},
    {"reduce_precision", {"exponent_bits mantissa_bits"}},
    {"reduce_scatter", {"#channel_id replica_groups scatter_dimension !use_global_device_ids"}},
    {"reduce_window",
     {"[base_dilations padding [window_dilations [window_dimensions [window_strides"}},
    {"remainder", {""}},
    {"replica_id", {""}},
    {"reshape", {""}},
    {"return", {""}},
    {"reverse", {"[dimensions"}},
    {"rng", {"rng_distribution"}},
    {"rng_bit_generator", {"rng_algorithm"}},
    {"round_nearest_afz", {""}},
    {"round_nearest_even", {""}},
    {"rsqrt", {"", "?result_accuracy"}},
    {"scatter",
     {".index_vector_dim indices_are_sorted .inserted_window_dims "
      ".scatter_dims_to_operand_dims unique_indices .update_window_dims",
      ".index_vector_dim indices_are_sorted .input_batching_dims .inserted_window_dims "
      ".scatter_dims_to_operand_dims .scatter_indices_batching_dims unique_indices "
      ".update_window_dims"},
     SCATTER},
    {"select", {""}},
    {"select_and_scatter", {"padding [window_dimensions [window_strides"}},
    {"send",
     {"#channel_id #channel_type is_host_transfer",
      "#channel_id #channel_type is_host_transfer ?source_target_pairs"}},
    {"set_dimension_size", {"dimension"}},
    {"shift_left", {""}},
    {"shift_right_arithmetic", {""}},
    {"shift_right_logical", {""}},
    {"sign", {""}},
    {"sine", {"", "?result_accuracy"}},
    {"slice", {"[limit_indices [start_indices [strides"}},
    {"sort", {"dimension is_stable"}},
    {"sqrt", {"", "?result_accuracy"}},
    {"subtract", {""}},
    {"tan", {"", "?result_accuracy"}},
    {"tanh", {"", "?result_accuracy"}},
    {"torch_index_select", {"batch_dims dim"}},
    {"transpose", {"[permutation"}},
    {"triangular_solve", {"left_side lower transpose_a unit_diagonal"}},
    {"tuple", {""}},
    {"unary_einsum", {"einsum_config"}},
    {"uniform_dequantize", {""}},
    {"uniform_quantize", {""}},
    {"while", {""}},
    {"xor", {""}},
};

static const Row sdy_rows[] = {
    {"all_gather", {"gathering_axes out_sharding"}},
    {"all_reduce", {"out_sharding reduction_axes ~reduction_op"}},
    {"all_slice", {"out_sharding slicing_axes"}},
    {"all_to_all", {"out_sharding params"}},
    {"collective_permute", {"out_sharding"}},
    {"constant", {"value"}},
    {"data_flow_edge", {"~sharding"}},
    {"func_data_flow_edge", {""}},
    {"manual_computation", {"in_shardings manual_axes out_shardings"}},
    {"mesh", {"mesh sym_name"}},
    {"named_computation", {"~in_shardings name ~out_shardings"}},
    {"propagation_barrier", {"allowed_direction"}},
    {"reduce_scatter", {"out_sharding reduce_scatter_axes ~reduction_op"}},
    {"replicated_to_unreduced", {"axes out_sharding"}},
    {"reshard", {"sharding"}},
    {"return", {""}},
    {"sharded_to_unreduced", {"axes out_sharding"}},
    {"sharding_constraint", {"sharding"}},
    {"sharding_group", {"group_id"}},
};

static const Row builtin_rows[] = {
    {"module", {"~sym_name ~sym_visibility"}},
    {"unrealized_conversion_cast", {""}},
};
// clang-format on

static int compare_names(const void *name, const void *row) {
    return str_compare(*(const Str *)name, str_of(((const Row *)row)->name));
}

#define FIND_ROW(rows, name) bsearch(&(name), rows, COUNT_OF(rows), sizeof(Row), compare_names)

static StoredForm *form_of_row(Arena *arena, const Row *row, const char *list) {
    OpField fields[MOST_FIELDS];
    int count = 0;
    for (const char *at = list; *at; at += *at == ' ') {
        FieldRole role = *at >= 'a' && *at <= 'z' ? ROLE_SAME : (FieldRole)*at++;
        fields[count] = (OpField){{at, strcspn(at, " ")}, role};
        at += fields[count++].name.size;
    }
    StoredForm *form = arena_alloc(arena, sizeof *form + count * sizeof *fields);
    *form = (StoredForm){{0}, row->numbers_name, row->numbers_kind, count};
    memcpy(form->fields, fields, count * sizeof *fields);
    return form;
}

const StoredForm *stored_form(Arena *arena, Str dialect, Str name) {
    const Row *row = str_is(dialect, "sdy")       ? FIND_ROW(sdy_rows, name)
                     : str_is(dialect, "builtin") ? FIND_ROW(builtin_rows, name)
                                                  : NULL;
    bool is_second = false;
    if (str_is(dialect, "vhlo") && (str_ends_with(name, "_v1") || str_ends_with(name, "_v2"))) {
        is_second = str_ends_with(name, "2");
        name.size -= strlen("_v1");
        row = FIND_ROW(vhlo_rows, name);
        dialect = str_of(str_is(name, "func") || str_is(name, "call") ? "func" : "stablehlo");
    }
    if (!row || !row->versions[is_second])
        return NULL;
    StoredForm *form = form_of_row(arena, row, row->versions[is_second]);
    size_t room = dialect.size + name.size + 4;
    Buffer text = {arena, arena_alloc(arena, room), 0, room};
    put_str(&text, dialect);
    put_char(&text, '.');
    put_str(&text, name);
    form->name = buffer_str(&text);
    return form;
}

// Custom calls. Those that JAX uses for shape polymorphism have a meaning that is known; any other
// may do anything, and has the shapes that its operands or its written types give.
#include "dialects/stablehlo/stablehlo.h"

static void infer_shape_assertion(Infer *cx) {
    has_effect(cx, "it stops the run if its condition is false");
    if (!require_rank(cx, 0, 0) || !require_dtype_class(cx, 0, CLASS_BOOL))
        return;
    if (!assert_that(cx, input_cond(cx, 0)))
        report_error(cx, "shape-mismatch", "always fails: {}",
                     attr_string(cx, "error_message", ""));
}

// Analyses a function that is applied to elements, for its verdict.
static ValueInfos apply_computation(Infer *cx) {
    const Attr *names = find_attr(cx, "called_computations");
    bool has_one = names && names->kind == ATTR_LIST && names->count == 1;
    const Function *function = require_function(cx, has_one ? &names->items[0] : NULL);
    if (!function || !function->has_body) {
        not_checked(cx);
        return (ValueInfos){NULL, 0};
    }
    Values parameters = function->body.inputs;
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, parameters.count),
                            parameters.count};
    for (int i = 0; i < parameters.count; i++)
        arguments.items[i] = (ValueInfo){declared_type(cx, parameters.items[i]), NULL, COND_TRUE};
    return infer_call(cx, function, arguments);
}

// Inputs, initial values, and then the five lists that reduce_window has as attributes.
static void infer_dynamic_reduce_window(Infer *cx) {
    int first = input_count(cx) - 5, rank = input_rank(cx, 0);
    if (!require_paired_operands(cx, first) || rank < 0)
        return;
    WindowLists lists;
    lists.sizes = require_int_list(cx, first, rank);
    lists.strides = require_int_list(cx, first + 1, rank);
    lists.base_dilations = require_int_list(cx, first + 2, rank);
    lists.dilations = require_int_list(cx, first + 3, rank);
    lists.padding = require_padding_operand(cx, first + 4, rank);
    if (cx->failed)
        return;
    Shape shape = windows_shape(cx, first / 2, lists);
    ValueInfos results = apply_computation(cx);
    for (int i = 0; i < output_count(cx); i++) {
        require_rank(cx, first / 2 + i, 0);
        set_tensor(cx, i, i < results.count ? results.items[i].type->dtype : DTYPE_UNKNOWN, shape);
    }
}

static void infer_dynamic_top_k(Infer *cx) {
    if (require_result_count(cx, 2) && require_rank(cx, 1, 0))
        set_top_k(cx, input_int(cx, 1));
}

static void infer_dynamic_rng_bit_generator(Infer *cx) {
    if (!require_result_count(cx, 2))
        return;
    require_generator_state(cx);
    set_type(cx, 0, input_type(cx, 0));
    set_tensor(cx, 1, written_type(cx, 1)->dtype, shape_from_operand(cx, 1, written_type(cx, 1)));
}

static void use_shape_operands(Infer *cx);

// These tell the compiler where a value lives, and pass it on. With open sizes, JAX gives them the
// value's shape as a second operand.
static void infer_annotation(Infer *cx) {
    if (input_count(cx) == 1) {
        set_info(cx, 0, *input_info(cx, 0));
        return;
    }
    use_shape_operands(cx);
    not_checked(cx);
}

static const struct {
    const char *name;
    void (*infer)(Infer *cx);
} known_targets[] = {
    {"shape_assertion", infer_shape_assertion},
    {"stablehlo.dynamic_reduce_window", infer_dynamic_reduce_window},
    {"stablehlo.dynamic_top_k", infer_dynamic_top_k},
    {"stablehlo.dynamic_rng_bit_generator", infer_dynamic_rng_bit_generator},
    {"Sharding", infer_annotation},
    {"LayoutConstraint", infer_annotation},
    {"annotate_device_placement", infer_annotation},
};

// Takes one of `*operands` for each tensor in the written type.
static const Type *take_shapes(Infer *cx, const Type *written, DimList *operands) {
    if (written->kind == TYPE_TUPLE) {
        const Type **members = arena_raw_array(cx->arena, const Type *, written->part_count);
        for (int i = 0; i < written->part_count; i++)
            members[i] = take_shapes(cx, written->parts[i], operands);
        return type_tuple(cx->types, members, written->part_count);
    }
    Dim operand = dim_list_at(*operands, 0, -1);
    if (operand < 0 || operand >= input_count(cx)) {
        invalid_op(cx, "needs an operand in `indices_of_shape_operands` for each result");
        return written;
    }
    *operands = (DimList){operands->count - 1, operands->at + 1};
    if (written->kind != TYPE_TENSOR)
        return written;
    return type_tensor(cx->types, written->dtype, shape_from_operand(cx, (int)operand, written));
}

// The attribute lists the operands that hold the results' shapes.
static void use_shape_operands(Infer *cx) {
    const Attr *attr = find_attr(cx, "indices_of_shape_operands");
    DimList operands = list_of(cx, attr);
    for (int i = 0; attr && i < output_count(cx); i++)
        set_type(cx, i, take_shapes(cx, written_type(cx, i), &operands));
}

// NULL if the path leads nowhere.
static const Type *member_at(const Type *type, DimList path, int first) {
    for (int i = first; type && i < path.count; i++) {
        bool is_member =
            type->kind == TYPE_TUPLE && path.at[i] >= 0 && path.at[i] < type->part_count;
        type = is_member ? type->parts[path.at[i]] : NULL;
    }
    return type;
}

// Several results count as one tuple.
static bool require_alias(Infer *cx, const Attr *alias) {
    int64_t operand = as_int(cx, attr_item(alias, "operand_index"), 0);
    DimList from = list_of(cx, attr_item(alias, "operand_tuple_indices"));
    DimList to = list_of(cx, attr_item(alias, "output_tuple_indices"));
    int skipped = output_count(cx) > 1;
    int64_t result = skipped ? dim_list_at(to, 0, -1) : 0;
    const Type *given = NULL, *written = NULL;
    if (operand >= 0 && operand < input_count(cx) && result >= 0 && result < output_count(cx)) {
        given = member_at(input_type(cx, (int)operand), from, 0);
        written = member_at(written_type(cx, (int)result), to, skipped);
    }
    if (!given || !written)
        return invalid_op(cx, "has an alias for an operand or a result that it does not have");
    return types_may_agree(cx, given, written) ||
           invalid_op(cx, "aliases an operand of type {} to a result of type {}", given, written);
}

static bool require_layout(Infer *cx, const Attr *layout, const Type *type) {
    uint64_t set = 0;
    DimList axes = list_of(cx, layout);
    int rank = type->kind == TYPE_TENSOR ? type->shape.rank : 0;
    if (rank < 0 || type_is_memref(type))
        return true;
    return type->kind != TYPE_TUPLE && axes.count == rank
               ? require_new_axes(cx, axes, "a layout", rank, &set)
               : invalid_op(cx, "has the layout {} for a value of type {}", axes, type);
}

static bool require_layouts(Infer *cx) {
    const Attr *operands = find_attr(cx, "operand_layouts");
    const Attr *results = find_attr(cx, "result_layouts");
    if (!operands && !results)
        return true;
    const Type *tuple = written_type(cx, 0);
    bool is_tuple = output_count(cx) == 1 && tuple->kind == TYPE_TUPLE;
    int inputs = input_count(cx), outputs = is_tuple ? tuple->part_count : output_count(cx);
    if (!operands || !results || (operands->kind == ATTR_LIST ? operands->count : 0) != inputs ||
        (results->kind == ATTR_LIST ? results->count : 0) != outputs)
        return invalid_op(cx, "needs a layout for each operand and each result, or for none");
    for (int i = 0; i < inputs; i++)
        require_layout(cx, &operands->items[i], input_type(cx, i));
    for (int i = 0; i < outputs; i++)
        require_layout(cx, &results->items[i], is_tuple ? tuple->parts[i] : written_type(cx, i));
    return !cx->failed;
}

static bool require_backend_config(Infer *cx) {
    enum { TYPED_FFI = 4 };
    const Attr *config = find_attr(cx, "backend_config");
    bool is_typed = config && attr_int(cx, "api_version", 1) == TYPED_FFI;
    return !config || (config->kind == ATTR_DICT) == is_typed ||
           invalid_op(cx, "needs {} as `backend_config`, by its `api_version`",
                      is_typed ? "a dictionary" : "a string");
}

void hlo_custom_call(Infer *cx) {
    const Attr *aliases = find_attr(cx, "output_operand_aliases");
    for (int i = 0; aliases && aliases->kind == ATTR_LIST && i < aliases->count; i++)
        require_alias(cx, &aliases->items[i]);
    if (cx->failed || !require_layouts(cx) || !require_backend_config(cx))
        return;
    Str target = attr_string(cx, "call_target_name", "");
    size_t known = 0;
    while (known < COUNT_OF(known_targets) && !str_is(target, known_targets[known].name))
        known++;
    if (known < COUNT_OF(known_targets))
        known_targets[known].infer(cx);
    else
        use_shape_operands(cx);
    if (known == COUNT_OF(known_targets))
        count_unknown_macs(cx);
    if (attr_int(cx, "has_side_effect", 0))
        has_effect(cx, "it has a side effect");
    else if (known == COUNT_OF(known_targets))
        never_safe(cx, "what it calls is not known");
}

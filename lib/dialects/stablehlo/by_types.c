// StableHLO's own verdicts, which look at one op's written types and nothing else. They only
// approximate safety, and are repeated here as they are; ops.c says which test an op gets.
//
// A result "promises" an axis that it writes as a number although the operand has `?` there.
// These also see ops that are invalid, so they trust no count or axis.
#include "dialects/stablehlo/stablehlo.h"

static Shape written_shape(Values values, int index) {
    const Value *value = index < values.count ? values.items[index] : NULL;
    return value && value->written ? value->written->shape : shape_unknown();
}

static bool is_number(Shape shape, int64_t axis) {
    return axis >= 0 && dim_is_int(shape_dim(shape, axis));
}

static bool promises(Shape result, int64_t axis, Shape operand, int64_t from) {
    return is_number(result, axis) && !is_number(operand, from);
}

static int count_numbers(Shape shape) {
    int count = 0;
    for (int i = 0; i < shape.rank; i++)
        count += dim_is_int(shape.dims[i]);
    return count;
}

static bool is_static_operand(const Op *op, int input) {
    const Value *value = input < op->inputs.count ? op->inputs.items[input] : NULL;
    return value && value->written && value->written->is_static;
}

static bool is_constant_operand(const Op *op, int input) {
    const Value *value = input >= 0 && input < op->inputs.count ? op->inputs.items[input] : NULL;
    return value && value->op &&
           (str_is(value->op->kind->name, "stablehlo.constant") ||
            str_is(value->op->kind->name, "arith.constant"));
}

static int64_t int_or(const Attr *attr, int64_t absent) {
    return attr && attr->kind == ATTR_INT ? attr->integer : absent;
}

static int64_t int_attr(const Op *op, const char *name, int64_t absent) {
    return int_or(attrs_find(op->attrs, name), absent);
}

// Entry `index` of a list, or -1 past its end.
static int64_t entry_of(const Graph *graph, const Attr *list, int index) {
    int64_t entry = -1;
    if (list && list->kind == ATTR_INTS && index < list->count)
        entry = list->ints[index];
    else if (list && list->kind == ATTR_TENSOR && index < list->tensor->type->size)
        tensor_int(graph->types, list->tensor, index, &entry);
    return entry;
}

static uint64_t axis_bit(int64_t axis) {
    return axis >= 0 && axis < MAX_RANK ? UINT64_C(1) << axis : 0;
}

static uint64_t axis_set(const Graph *graph, const Attr *list) {
    uint64_t set = 0, bit;
    for (int i = 0; i < MAX_RANK && (bit = axis_bit(entry_of(graph, list, i))); i++)
        set |= bit;
    return set;
}

// Of the operand with the same index, on the axes that both have, but for those in `skipped`.
static bool result_promises(const Op *op, int index, uint64_t skipped) {
    Shape operand = written_shape(op->inputs, index), result = written_shape(op->outputs, index);
    for (int i = 0; i < result.rank && (i < operand.rank || operand.rank < 0); i++)
        if (!(skipped >> i & 1) && promises(result, i, operand, i))
            return true;
    return false;
}

#define BY_TYPES_TEST(name) bool name(__attribute__((unused)) const Graph *graph, const Op *op)

BY_TYPES_TEST(passes_always) {
    (void)op;
    return true;
}

BY_TYPES_TEST(passes_never) {
    (void)op;
    return false;
}

BY_TYPES_TEST(promises_nothing) {
    return !result_promises(op, 0, 0);
}

BY_TYPES_TEST(is_static) {
    for (int i = 0; i < op->inputs.count; i++)
        if (!is_static_operand(op, i))
            return false;
    return true;
}

BY_TYPES_TEST(is_static_and_claims_nothing) {
    return is_static(graph, op) && !int_attr(op, "indices_are_sorted", 0) &&
           !int_attr(op, "unique_indices", 0) && !int_attr(op, "unit_diagonal", 0);
}

BY_TYPES_TEST(has_constant_shape) {
    return is_static(graph, op) && is_constant_operand(op, op->inputs.count - 1);
}

BY_TYPES_TEST(has_constant_bounds) {
    return has_constant_shape(graph, op) && is_constant_operand(op, op->inputs.count - 2) &&
           is_constant_operand(op, op->inputs.count - 3);
}

BY_TYPES_TEST(transpose_passes) {
    Shape operand = written_shape(op->inputs, 0), result = written_shape(op->outputs, 0);
    const Attr *permutation = attrs_find(op->attrs, "permutation");
    for (int i = 0; i < result.rank; i++)
        if (promises(result, i, operand, entry_of(graph, permutation, i)))
            return false;
    return true;
}

BY_TYPES_TEST(iota_passes) {
    return count_numbers(written_shape(op->outputs, 0)) == 0 || is_constant_operand(op, 0);
}

BY_TYPES_TEST(broadcast_passes) {
    if (!is_static_operand(op, 0))
        return false;
    bool has_one_element = op->inputs.items[0]->written->size == 1;
    return (has_one_element && count_numbers(written_shape(op->outputs, 0)) == 0) ||
           is_constant_operand(op, 1);
}

BY_TYPES_TEST(concatenate_passes) {
    if (is_static(graph, op))
        return true;
    int64_t axis = int_attr(op, "dimension", -1);
    bool may_grow = !is_number(written_shape(op->outputs, 0), axis);
    for (int i = 0; i < op->inputs.count; i++) {
        Shape operand = written_shape(op->inputs, i);
        if (count_numbers(operand) + (may_grow && !is_number(operand, axis)) != operand.rank)
            return false;
    }
    return true;
}

BY_TYPES_TEST(dot_passes) {
    static const char *const names[2][2] = {
        {"lhs_batching_dimensions", "lhs_contracting_dimensions"},
        {"rhs_batching_dimensions", "rhs_contracting_dimensions"},
    };
    const Attr *numbers = attrs_find(op->attrs, "dot_dimension_numbers");
    Shape result = written_shape(op->outputs, 0);
    int next = 0;
    for (int side = 0; side < 2; side++) {
        Shape operand = written_shape(op->inputs, side);
        uint64_t batch = axis_set(graph, attr_item(numbers, names[side][0]));
        uint64_t paired = batch | axis_set(graph, attr_item(numbers, names[side][1]));
        if (side == 0)
            next = __builtin_popcountll(batch);
        for (int i = 0; i < operand.rank; i++)
            if (paired >> i & 1 ? !is_number(operand, i) : promises(result, next++, operand, i))
                return false;
    }
    return true;
}

BY_TYPES_TEST(convolution_passes) {
    Shape input = written_shape(op->inputs, 0), kernel = written_shape(op->inputs, 1);
    Shape result = written_shape(op->outputs, 0);
    const Attr *numbers = attrs_find(op->attrs, "dimension_numbers");
#define HAS_NUMBER(shape, name) is_number(shape, int_or(attr_item(numbers, name "_dimension"), 0))
#define SPATIAL(name) entry_of(graph, attr_item(numbers, name "_spatial_dimensions"), i)
    bool groups_batch = int_attr(op, "batch_group_count", 1) > 1;
    bool groups = groups_batch || int_attr(op, "feature_group_count", 1) > 1;
    if (!HAS_NUMBER(input, "input_feature") || !HAS_NUMBER(kernel, "kernel_input_feature"))
        return false;
    if (!HAS_NUMBER(input, "input_batch") && (groups_batch || HAS_NUMBER(result, "output_batch")))
        return false;
    if (!HAS_NUMBER(kernel, "kernel_output_feature") &&
        (groups || HAS_NUMBER(result, "output_feature")))
        return false;
    for (int i = 0; i < result.rank - 2; i++)
        if (promises(result, SPATIAL("output"), input, SPATIAL("input")) ||
            promises(result, SPATIAL("output"), kernel, SPATIAL("kernel")))
            return false;
    return true;
#undef HAS_NUMBER
#undef SPATIAL
}

BY_TYPES_TEST(fft_passes) {
    Shape operand = written_shape(op->inputs, 0);
    const Attr *type = attrs_find(op->attrs, "fft_type");
    const Attr *lengths = attrs_find(op->attrs, "fft_length");
    bool is_real = type && type->kind == ATTR_STRING && str_ends_with(type->string, "RFFT");
    for (int i = 0; is_real && i < operand.rank && entry_of(graph, lengths, i) >= 0; i++)
        if (!is_number(operand, operand.rank - 1 - i))
            return false;
    return promises_nothing(graph, op);
}

BY_TYPES_TEST(set_size_passes) {
    int64_t axis = int_attr(op, "dimension", -1);
    return (is_constant_operand(op, 1) || !is_number(written_shape(op->outputs, 0), axis)) &&
           !result_promises(op, 0, axis_bit(axis));
}

// The axes whose sizes depend on the number of processes must be `?`.
BY_TYPES_TEST(exchange_passes) {
    static const char *const names[] = {"all_gather_dim", "scatter_dimension", "split_dimension",
                                        "concat_dimension"};
    for (int i = 0; i < op->outputs.count; i++) {
        for (size_t j = 0; j < COUNT_OF(names); j++)
            if (is_number(written_shape(op->outputs, i), int_attr(op, names[j], -1)))
                return false;
        if (result_promises(op, i, 0))
            return false;
    }
    return true;
}

const char *verdict_by_types(const Graph *graph, const Op *op, const OpRule *rule) {
    const HloOp *row = rule ? rule->data : NULL;
    if (!row || !row->by_types)
        return NULL;
    if (!row->by_types(graph, op))
        return "not_speculatable";
    bool is_collective = row->infer == hlo_all_reduce || row->infer == hlo_reduce_scatter;
    return op->regions && !is_collective ? "recursively_speculatable" : "speculatable";
}

// Ops that involve other processes or the host. None is safe to speculate: a process that ran one
// alone would wait for the others.
#include "dialects/stablehlo/stablehlo.h"
#include "ir/parameters.h"

#include <stdlib.h>

void hlo_process_id(Infer *cx) {
    set_shape(cx, 0, SCALAR_SHAPE);
}

static int compare_ids(const void *a, const void *b) {
    Dim x = *(const Dim *)a, y = *(const Dim *)b;
    return (x > y) - (x < y);
}

typedef enum IdRule {
    IDS_DISTINCT = 0,
    IDS_COMPLETE = 1, // they are 0 to n - 1
    IDS_PADDED = 2,   // -1 fills up the shorter groups
} IdRule;

// Every `step`th id of the list, from `first`.
static bool require_ids(Infer *cx, const char *name, DimList list, int first, int step,
                        unsigned rule) {
    Dim *ids = arena_raw_array(cx->arena, Dim, list.count);
    int count = 0;
    for (int i = first; i < list.count; i += step)
        if (list.at[i] != -1 || !(rule & IDS_PADDED))
            ids[count++] = list.at[i];
    qsort(ids, (size_t)count, sizeof *ids, compare_ids);
    for (int i = 0; i < count; i++) {
        if (ids[i] < 0 || (i && ids[i] == ids[i - 1]))
            return invalid_op(cx, "has {} in `{}`, which is negative or repeated", ids[i], name);
        if (ids[i] != i && (rule & IDS_COMPLETE))
            return invalid_op(cx, "lacks process {} in `{}`", i, name);
    }
    return true;
}

static int64_t channel_field(Infer *cx, const char *name) {
    return as_int(cx, attr_item(find_attr(cx, "channel_handle"), name), 0);
}

// Returns how many processes a group lists, or DIM_UNKNOWN.
static Dim require_replica_groups(Infer *cx, unsigned rule) {
    has_effect(cx, "every process must take part in it");
    const Attr *groups = find_attr(cx, "replica_groups");
    if (!groups || groups->kind != ATTR_TENSOR)
        return DIM_UNKNOWN;
    const Type *type = groups->tensor->type;
    if (type->shape.rank != 2) {
        invalid_op(cx, "has `replica_groups` of type {}, which is no list of groups", type);
        return DIM_UNKNOWN;
    }
    if (attr_int(cx, "use_global_device_ids", 0) &&
        (type->size == 0 || channel_field(cx, "handle") <= 0))
        invalid_op(cx, "uses global device ids, so it needs groups and a positive channel id");
    if (type->size > 0 && groups->tensor->storage != TENSOR_ABSENT &&
        tensor_is_kept(cx->types, type))
        require_ids(cx, "replica_groups", list_of(cx, groups), 0, 1, rule);
    return type->size > 0 ? type->shape.dims[1] : DIM_UNKNOWN;
}

// With a channel and without global ids, a group also spans the partitions, however many they are.
static Dim require_group_size(Infer *cx) {
    Dim listed = require_replica_groups(cx, IDS_COMPLETE);
    bool spans_partitions =
        channel_field(cx, "handle") > 0 && !attr_int(cx, "use_global_device_ids", 0);
    return spans_partitions ? DIM_UNKNOWN : listed;
}

static bool require_exchanged_axis(Infer *cx, int input, const char *name, int *axis) {
    return require_axis_attr(cx, name, input_rank(cx, input), axis) &&
           (input_dim(cx, input, *axis) != 0 ||
            invalid_op(cx, "exchanges axis {} of `{}`, which is empty", *axis,
                       input_name(cx, input)));
}

void hlo_all_gather(Infer *cx) {
    Dim group = require_group_size(cx);
    for (int i = 0, axis; i < input_count(cx) && require_result_count(cx, input_count(cx)); i++) {
        if (!require_exchanged_axis(cx, i, "all_gather_dim", &axis))
            return;
        Shape shape = shape_copy(cx, input_shape(cx, i));
        Dim written = shape_dim(written_type(cx, i)->shape, axis);
        if (!dim_is_known(group) && dim_is_known(written))
            require_divisible(cx, named_size(written, "the result's size"), shape.dims[axis],
                              "the operand's size");
        shape.dims[axis] = dim_mul(cx->dims, shape.dims[axis], group);
        set_tensor(cx, i, input_dtype(cx, i), shape);
    }
}

// The number of operands that are data. With a dynamic root, a last one names each one's root.
static int require_data_operands(Infer *cx) {
    int count = input_count(cx);
    if (attr_int(cx, "has_dynamic_root", 0)) {
        count--;
        if (count == 0)
            invalid_op(cx, "has a dynamic root, but no data");
        else if (require_i32(cx, count))
            require_int_list(cx, count, count);
    }
    return !cx->failed && require_result_count(cx, count) ? count : 0;
}

static DType require_combined_dtype(Infer *cx, int count) {
    ValueInfos results = require_reducer(cx, 0, 1, 0, -1, SCALAR_SHAPE);
    for (int i = 1; i < count && results.count == 1; i++)
        require_accumulates(cx, i, results.items[0].type);
    return results.count == 1 ? results.items[0].type->dtype : DTYPE_UNKNOWN;
}

void hlo_all_reduce(Infer *cx) {
    require_replica_groups(cx, IDS_COMPLETE | IDS_PADDED);
    int count = require_data_operands(cx);
    DType dtype = require_combined_dtype(cx, count);
    for (int i = 0; i < count; i++)
        set_tensor(cx, i, dtype, input_shape(cx, i));
}

void hlo_reduce_scatter(Infer *cx) {
    Dim group = require_group_size(cx);
    int axis;
    if (!require_exchanged_axis(cx, 0, "scatter_dimension", &axis))
        return;
    Shape shape = shape_copy(cx, input_shape(cx, 0));
    Dim written = shape_dim(written_type(cx, 0)->shape, axis);
    shape.dims[axis] = DIM_UNKNOWN;
    if (dim_is_known(group))
        shape.dims[axis] = require_divisible(cx, input_axis(cx, 0, axis), group, "the group size");
    else if (dim_is_known(written))
        require_divisible(cx, input_axis(cx, 0, axis), written, "the result's size");
    set_tensor(cx, 0, require_combined_dtype(cx, 1), shape);
}

void hlo_all_to_all(Infer *cx) {
    Dim group = require_replica_groups(cx, IDS_COMPLETE), parts = attr_int(cx, "split_count", 0);
    const Attr *groups = find_attr(cx, "replica_groups");
    if (groups && groups->kind == ATTR_TENSOR && groups->tensor->type->size == 0)
        group = 0;
    if (parts < 1 || (dim_is_known(group) && group != parts))
        invalid_op(cx, "has `split_count` {}, which must be the size of its groups", parts);
    for (int i = 0, split, joined; i < input_count(cx) && !cx->failed; i++) {
        if (!require_result_count(cx, input_count(cx)) ||
            !require_axis_attr(cx, "split_dimension", input_rank(cx, i), &split) ||
            !require_axis_attr(cx, "concat_dimension", input_rank(cx, i), &joined))
            return;
        Shape shape = shape_copy(cx, input_shape(cx, i));
        shape.dims[split] = require_divisible(cx, input_axis(cx, i, split), parts, "`split_count`");
        shape.dims[joined] = dim_mul(cx->dims, shape.dims[joined], parts);
        set_tensor(cx, i, input_dtype(cx, i), shape);
    }
}

void hlo_collective_broadcast(Infer *cx) {
    require_replica_groups(cx, IDS_DISTINCT);
    for (int i = require_data_operands(cx) - 1; i >= 0; i--)
        set_type(cx, i, input_type(cx, i));
}

void hlo_collective_permute(Infer *cx) {
    has_effect(cx, "every process must take part in it");
    const Attr *attr = find_attr(cx, "source_target_pairs");
    bool is_kept =
        attr && (attr->kind != ATTR_TENSOR || tensor_is_kept(cx->types, attr->tensor->type));
    DimList pairs;
    if (is_kept && require_pairs(cx, "source_target_pairs", -1, &pairs))
        for (int side = 0; side < 2; side++)
            require_ids(cx, "source_target_pairs", pairs, side, 2, IDS_DISTINCT);
    set_type(cx, 0, input_type(cx, 0));
}

enum { DEVICE_TO_DEVICE = 1, DEVICE_TO_HOST, HOST_TO_DEVICE };

// A row's `variant` says whether the op has a channel.
static void require_transfer(Infer *cx, int host_channel) {
    has_effect(cx, "it has a side effect");
    int wanted = attr_int(cx, "is_host_transfer", 0) ? host_channel : DEVICE_TO_DEVICE;
    if (cx->rule->variant && channel_field(cx, "type") != wanted)
        invalid_op(cx, "has a channel of type {}, but `is_host_transfer` calls for {}",
                   channel_field(cx, "type"), wanted);
    require_token(cx, input_count(cx) - 1);
}

void hlo_send(Infer *cx) {
    require_transfer(cx, DEVICE_TO_HOST);
    set_type(cx, 0, token_type(cx));
}

void hlo_receive(Infer *cx) {
    require_transfer(cx, HOST_TO_DEVICE);
    int last = output_count(cx) - 1;
    for (int i = 0; i < last; i++)
        if (written_type(cx, i)->kind != TYPE_TENSOR)
            invalid_op(cx, "has {} as result {}, which must be a tensor", written_type(cx, i), i);
    const Attr *layouts = find_attr(cx, "layout");
    if (last < 0)
        invalid_op(cx, "needs a token as its last result");
    else if (layouts && (layouts->kind == ATTR_LIST ? layouts->count : 0) != last)
        invalid_op(cx, "needs a list in `layout` for each of its {} tensors", last);
    for (int i = 0; layouts && !cx->failed && i < last; i++)
        list_of(cx, &layouts->items[i]);
    set_type(cx, last, token_type(cx));
}

// The T of `!stablehlo.future<T>`, where that is one plain tensor type; else the unknown type.
static const Type *future_content(Infer *cx, const Type *future) {
    const Type *content = type_held(future, "element");
    return type_is_named(future, "stablehlo.future") && content && content->kind == TYPE_TENSOR &&
                   !content->encoding && !type_unnamed_parameter(future, 0)
               ? content
               : cx->nothing.type;
}

static bool may_run_async(const Op *op) {
    static const char *const names[] = {
        "all_gather",           "all_reduce",       "all_to_all", "collective_broadcast",
        "collective_permute",   "reduce_scatter",   "slice",      "dynamic_slice",
        "dynamic_update_slice", "collective_reduce"};
    for (size_t i = 0; op && op->outputs.count && i < COUNT_OF(names); i++)
        if (made_by(op->outputs.items[0], names[i], op->inputs.count))
            return true;
    return false;
}

void hlo_async_start(Infer *cx) {
    const Region *body = require_region(cx, 0);
    if (!body || !require_like_operands(cx, body->inputs, "its body"))
        return;
    if (body->next || !may_run_async(body->first) ||
        (body->first->next && body->first->next != body->last))
        invalid_op(cx, "needs a body of one collective or slice, and a return");
    ValueInfos results = infer_region(cx, body, input_infos(cx, 0, input_count(cx)), COND_TRUE);
    const Type *content = future_content(cx, written_type(cx, 0));
    if (content != cx->nothing.type &&
        (results.count != 1 || !types_may_agree(cx, results.items[0].type, content)))
        invalid_op(cx, "gives {}, which is not what its body returns", written_type(cx, 0));
}

void hlo_async_done(Infer *cx) {
    has_effect(cx, "it waits for other work");
    const Op *start = cx->op->inputs.items[0]->op;
    const Type *content = future_content(cx, input_type(cx, 0));
    if (start && made_by(cx->op->inputs.items[0], "async_start", start->inputs.count) &&
        start->regions && start->regions->outputs.count == 1 && start->regions->outputs.items[0]) {
        const Type *inferred = cx->infos[start->regions->outputs.items[0]->id].type;
        if (inferred && types_may_agree(cx, inferred, content))
            content = inferred;
    }
    set_type(cx, 0, content);
}

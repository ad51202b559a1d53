// Scan and SequenceMap: loops with one trip for each slice of a tensor, or each item of a sequence.
#include "dialects/onnx/operands.h"
#include "infer/control.h"

typedef struct Walked {
    ValueInfos slices;  // what the body takes after the carried values
    ValueInfos outputs; // of the body
} Walked;

// Carried values keep their shapes, so the body is analysed only once.
static ValueInfos infer_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    Walked *walked = loop->state;
    int count = carried.count + walked->slices.count;
    ValueInfos arguments = {arena_raw_array(cx->arena, ValueInfo, count), count};
    for (int i = 0; i < count; i++)
        arguments.items[i] =
            i < carried.count ? carried.items[i] : walked->slices.items[i - carried.count];
    Cond runs = cond_ge(cx->dims, loop->trip_count, 1);
    walked->outputs = infer_region(cx, cx->op->regions, arguments, runs);
    return carried;
}

static bool require_body(Infer *cx, int inputs, int carried) {
    const Region *body = cx->op->regions;
    if (lacks_passed_region(cx))
        return false;
    if (op_region_count(cx->op) != 1)
        return invalid_op(cx, "needs one body, but has {}", op_region_count(cx->op));
    if (body->inputs.count != inputs || body->outputs.count < output_count(cx) ||
        body->outputs.count < carried)
        return invalid_op(cx,
                          "passes {} values and has {} results, but its body takes {} and gives {}",
                          inputs, output_count(cx), body->inputs.count, body->outputs.count);
    return true;
}

// The operand without `axis`, whose size must be `*size`; the first such operand sets that.
static ValueInfo take_slice(Infer *cx, ValueInfo whole, Dim written_axis, Place *size) {
    Shape shape = whole.type->shape;
    int axis;
    if (!require_axis(cx, written_axis, shape.rank, &axis))
        return (ValueInfo){type_tensor(cx->types, whole.type->dtype, shape_unknown()), NULL,
                           whole.facts};
    Place here = named_size(shape.dims[axis], "another's");
    size->size =
        size->name ? require_equal(cx, *size, here, "operands are walked together") : here.size;
    size->name = "one operand's length";
    return (ValueInfo){type_with_shape(cx->types, whole.type, shape_without(cx, shape, axis)), NULL,
                       whole.facts};
}

static Shape stacked(Infer *cx, Shape item, Dim written_axis, Dim length) {
    int axis;
    if (item.rank < 0 || !require_axis(cx, written_axis, item.rank + 1, &axis))
        return shape_unknown();
    return shape_inserting(cx, item, axis, length);
}

static void require_kept_shape(Infer *cx, const Type *before, const Type *after, Dim length) {
    DimTable *dims = cx->dims;
    Cond is_kept = before->shape.rank == after->shape.rank ? COND_TRUE : COND_FALSE;
    if (before->shape.rank < 0 || after->shape.rank < 0)
        is_kept = DIM_UNKNOWN;
    for (int i = 0; i < before->shape.rank && before->shape.rank == after->shape.rank; i++)
        is_kept =
            cond_and(dims, is_kept, cond_eq(dims, before->shape.dims[i], after->shape.dims[i]));
    require(cx, cond_or(dims, cond_eq(dims, length, 0), is_kept),
            "carries {}, but its body turns that into {}", before, after);
}

// Opset 8 has the sequences' lengths first, and a batch axis in front of everything.
static void infer_scan(Infer *cx) {
    bool is_batched = cx->rule->variant;
    int first = is_batched ? 1 : 0, count = input_count(cx) - first;
    Dim scanned = attr_positive(cx, "num_scan_inputs", 0);
    if (cx->failed ||
        !require(cx, scanned <= count, "scans {} operands, but has {}", scanned, count))
        return;
    int carried = count - (int)scanned;
    if (!require_body(cx, count, carried))
        return;

    ValueInfos operands = input_infos(cx, first, count);
    Place batch = named_size(DIM_UNKNOWN, NULL), length = batch;
    DimList input_axes = attr_ints(cx, "scan_input_axes");
    for (int i = 0; i < count; i++) {
        operands.items[i].contents = NULL;
        if (is_batched)
            operands.items[i] = take_slice(cx, operands.items[i], 0, &batch);
        if (i >= carried)
            operands.items[i] =
                take_slice(cx, operands.items[i], dim_list_at(input_axes, i - carried, 0), &length);
    }
    expect_nonzero(cx, length.size);
    for (int i = first; i < input_count(cx); i++)
        expect_nonempty(cx, i);
    if (is_batched && has_input(cx, 0))
        may_trap(cx, "a sequence length may be out of range");

    Walked walked = {{operands.items + carried, (int)scanned}};
    Loop loop = {{operands.items, carried}, infer_trip, length.size, &walked, 0};
    infer_loop(cx, &loop);
    if (is_batched)
        trace_trip_count(cx, dim_mul(cx->dims, batch.size, length.size));
    DimList output_axes = attr_ints(cx, "scan_output_axes");
    for (int i = 0; i < output_count(cx); i++) {
        const Type *type = type_after_loop(cx, &loop, walked.outputs.items[i].type);
        Shape shape = i < carried ? operands.items[i].type->shape
                                  : stacked(cx, type->shape,
                                            dim_list_at(output_axes, i - carried, 0), length.size);
        if (i < carried)
            require_kept_shape(cx, operands.items[i].type, type, length.size);
        else if (!type->is_complete)
            may_trap(cx, "a scanned value may change its shape between trips");
        set_tensor(cx, i, type->dtype, is_batched ? stacked(cx, shape, 0, batch.size) : shape);
    }
}

// Further operands are sequences of the same length, or tensors that every trip gets whole.
static void infer_sequence_map(Infer *cx) {
    if (!require_body(cx, input_count(cx), 0))
        return;
    Walked walked = {input_infos(cx, 0, input_count(cx))};
    Dim length = input_type(cx, 0)->kind == TYPE_SEQUENCE ? input_dim(cx, 0, 0) : DIM_UNKNOWN;
    for (int i = 0; i < input_count(cx); i++) {
        if (input_type(cx, i)->kind != TYPE_SEQUENCE)
            continue;
        if (i > 0)
            expect(cx, cond_eq(cx->dims, input_dim(cx, i, 0), length));
        walked.slices.items[i].type = input_type(cx, i)->parts[0];
    }
    Loop loop = {{NULL, 0}, infer_trip, length, &walked, 0};
    infer_loop(cx, &loop);
    for (int i = 0; i < output_count(cx); i++) {
        const Type *item = type_after_loop(cx, &loop, walked.outputs.items[i].type);
        set_type(cx, i, type_sequence(cx->types, item, length));
    }
}

// clang-format off
const OpRule onnx_scan_rules[] = {
    {"Scan",         8, {0, MANY}, infer_scan,         .flags = OP_ANY_RANK, .variant = true},
    {"Scan",         9, {1, MANY}, infer_scan,         .flags = OP_ANY_RANK},
    {"SequenceMap", 17, {1, MANY}, infer_sequence_map, .flags = OP_ANY},
    {NULL},
};
// clang-format on

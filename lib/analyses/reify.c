// No op has its own code for reification. Its rule is run once more, on operands whose symbolic
// sizes are replaced by placeholders: `in0_1` is axis 1 of operand 0, and `in1_at2` is element 2 of
// operand 1. All ops share these symbols, so they also share the algebra's memo.
#include "analyses/reify.h"

#include "infer/pass.h"
#include "rules/contents.h"

typedef struct ReifiedOp {
    const Shape *shapes; // one for each result
    bool is_static;
} ReifiedOp;

typedef struct Reified {
    const Infer *cx;
    ReifiedOp *ops; // by op id
} Reified;

typedef struct Reifier {
    Infer *cx;
    const Analysis *analysis;
    ReifiedOp *ops;
    int graph_symbols;       // how many there were before the pass
    Map symbols;             // a Dim by Slot
    Map placeholder_by_size; // for the current op: the placeholder of each inferred size
    bool reads_data; // the current op has a symbol for an element that inference did not know
} Reifier;

typedef struct Placeholder {
    int64_t operand, index, is_element, min;
} Placeholder;

static Dim slot_symbol(Reifier *reifier, Placeholder slot, Dim stands_for) {
    Infer *cx = reifier->cx;
    void **kept = map_slot_copying(cx->arena, &reifier->symbols, KEY_OF(slot));
    if (!*kept) {
        Str name = arena_printf(cx->arena, slot.is_element ? "in%d_at%d" : "in%d_%d",
                                (int)slot.operand, (int)slot.index);
        Dim symbol = dim_fresh_symbol(cx->dims, name, ORIGIN_HIDDEN, slot.min, DIM_UNKNOWN);
        *kept = arena_copy(cx->arena, &symbol, sizeof symbol);
    }
    if (dim_is_known(stands_for)) {
        void **equal_placeholder =
            map_slot_copying(cx->arena, &reifier->placeholder_by_size, KEY_OF(stands_for));
        *equal_placeholder = *equal_placeholder ? *equal_placeholder : *kept;
    }
    return *(const Dim *)*kept;
}

// The join of the value's results over all callers.
static ValueInfo shared_info(const Reifier *reifier, const Value *value) {
    Infer *cx = reifier->cx;
    const ValueResult *first = value ? &reifier->analysis->values[value->id] : NULL;
    if (!first || !first->value)
        return cx->nothing;
    if (!first->next)
        return (ValueInfo){first->type, first->contents, COND_TRUE};
    Shape shape = shape_copy(cx, first->type->shape);
    for (const ValueResult *other = first->next; other; other = other->next) {
        if (other->type->kind != TYPE_TENSOR || other->type->shape.rank != shape.rank ||
            other->type->dtype != first->type->dtype)
            return cx->nothing;
        for (int axis = 0; axis < shape.rank; axis++)
            if (other->type->shape.dims[axis] != shape.dims[axis])
                shape.dims[axis] = DIM_UNKNOWN;
    }
    return (ValueInfo){type_with_shape(cx->types, first->type, shape), NULL, COND_TRUE};
}

// An element keeps its sign, so that a size in a Reshape's target is not taken for a possible -1.
static Contents *abstract_elements(Reifier *reifier, int operand, const ValueInfo *info) {
    Infer *cx = reifier->cx;
    DimList elements = info_elements(cx, info);
    if (dim_list_is_numeric(elements))
        return info->contents;
    Dim *symbols = arena_raw_array(cx->arena, Dim, elements.count);
    for (int i = 0; i < elements.count; i++) {
        Dim element = symbols[i] = elements.at[i];
        if (dim_is_int(element))
            continue;
        int64_t min = dim_is_known(element) ? dim_range(cx->dims, element).min : INT64_MIN;
        Placeholder slot = {operand, i, true, min < 0 ? INT64_MIN : min > 0};
        symbols[i] = slot_symbol(reifier, slot, element);
        reifier->reads_data |= !dim_is_known(element);
    }
    Contents contents = {symbols, NULL, DIM_UNKNOWN, {DIM_UNKNOWN, DIM_UNKNOWN}};
    return arena_copy(cx->arena, &contents, sizeof contents);
}

static ValueInfo abstract_operand(Reifier *reifier, int operand, const Value *value) {
    Infer *cx = reifier->cx;
    ValueInfo info = shared_info(reifier, value);
    const Type *type = info.type;
    if (!type_has_elements(type) || type->shape.rank < 0)
        return info;
    if (type->is_static) {
        if (type->size >= 0 && type->size <= MOST_KNOWN &&
            dtype_is(cx->types, type->dtype, CLASS_INTEGER))
            info.contents = abstract_elements(reifier, operand, &info);
        return info;
    }
    Shape shape = shape_copy(cx, type->shape);
    for (int axis = 0; axis < shape.rank; axis++)
        if (!dim_is_int(shape.dims[axis]))
            shape.dims[axis] = slot_symbol(reifier, (Placeholder){operand, axis}, shape.dims[axis]);
    return (ValueInfo){type_with_shape(cx->types, type, shape), NULL, COND_TRUE};
}

static void abstract_operands(Reifier *reifier, Values operands) {
    ValueInfo *infos = arena_raw_array(reifier->cx->arena, ValueInfo, operands.count);
    for (int i = 0; i < operands.count; i++)
        infos[i] = abstract_operand(reifier, i, operands.items[i]);
    // Backwards, so that a value that is passed twice has the symbols of its first place.
    for (int i = operands.count - 1; i >= 0; i--)
        if (operands.items[i])
            reifier->cx->infos[operands.items[i]->id] = infos[i];
}

static void restore_infos(const Reifier *reifier, Values values) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i])
            reifier->cx->infos[values.items[i]->id] = shared_info(reifier, values.items[i]);
}

// Restores the infos of the values that the op's regions capture, which earlier tries have
// overwritten. False if the op depends on a caller's attributes, which are gone after inference.
static bool prepare(const Reifier *reifier, const Op *op) {
    budget_spend(reifier->cx->arena->budget, 1);
    for (int i = 0; i < op->attrs.count; i++)
        if (op->attrs.items[i].kind == ATTR_REF)
            return false;
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            restore_infos(reifier, block->outputs);
            region_each_op (inner, block) {
                restore_infos(reifier, inner->inputs);
                if (!prepare(reifier, inner))
                    return false;
            }
        }
    }
    return true;
}

// Where the rule needed more than the operands, the size may still be known to equal one of theirs.
static Dim reified_size(const Reifier *reifier, Dim inferred, Dim tried, int first_tried_symbol) {
    const DimTable *dims = reifier->cx->dims;
    if (dim_is_int(inferred))
        return inferred;
    if (dim_is_known(tried) && !dim_has_symbol_from(dims, tried, first_tried_symbol) &&
        !dim_has_symbol_between(dims, tried, 0, reifier->graph_symbols - 1))
        return tried;
    const Dim *equal_placeholder = map_get(&reifier->placeholder_by_size, KEY_OF(inferred));
    return equal_placeholder ? *equal_placeholder : DIM_UNKNOWN;
}

static Shape reified_shape(const Reifier *reifier, const Type *inferred, const Type *tried,
                           int first_tried_symbol) {
    if (!type_has_elements(inferred))
        return shape_unknown();
    Shape shape = shape_copy(reifier->cx, inferred->shape);
    for (int axis = 0; axis < shape.rank; axis++) {
        Dim size = tried->shape.rank == shape.rank ? tried->shape.dims[axis] : DIM_UNKNOWN;
        shape.dims[axis] = reified_size(reifier, shape.dims[axis], size, first_tried_symbol);
    }
    return shape;
}

static void reify_op(void *argument, const Op *op) {
    Reifier *reifier = argument;
    Infer *cx = reifier->cx;
    if (!reifier->analysis->ops[op->id].op)
        return;
    pass_at_op(cx, op);
    reifier->placeholder_by_size = (Map){0};
    reifier->reads_data = false;
    ValueInfo *results = arena_raw_array(cx->arena, ValueInfo, op->outputs.count);
    bool is_static = true;
    for (int i = 0; i < op->outputs.count; i++) {
        results[i] = shared_info(reifier, op->outputs.items[i]);
        is_static &= results[i].type->is_static;
    }
    bool is_tried = !is_static && prepare(reifier, op);
    if (!is_static)
        abstract_operands(reifier, op->inputs);
    int first_tried_symbol = dims_symbol_count(cx->dims);
    // Reject a result that assumes something of a data element, which `assumes` cannot express.
    if (is_tried && pass_try_op(cx, op) && reifier->reads_data)
        is_tried = false;

    Shape *shapes = arena_raw_array(cx->arena, Shape, op->outputs.count);
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *value = op->outputs.items[i];
        const Type *tried = is_tried && value ? cx->infos[value->id].type : cx->nothing.type;
        shapes[i] = reified_shape(reifier, results[i].type, tried, first_tried_symbol);
    }
    reifier->ops[op->id] = (ReifiedOp){shapes, is_static};
}

static const void *run_reify(Infer *cx) {
    Reified reified = {cx, arena_array(cx->arena, ReifiedOp, cx->graph->op_count)};
    Reifier reifier = {cx, pass_analysis(cx), reified.ops, dims_symbol_count(cx->dims)};
    ValueInfo *infos = cx->infos;
    cx->infos = arena_copy(cx->arena, infos, cx->graph->value_count * sizeof *infos);
    graph_each_op(cx->graph, reify_op, &reifier);
    cx->infos = infos;
    return arena_copy(cx->arena, &reified, sizeof reified);
}

static void record_op(Record *out, const void *result, const Op *op) {
    const ReifiedOp *reified = &((const Reified *)result)->ops[op->id];
    record_open_list(out, "reify");
    for (int i = 0; i < op->outputs.count; i++)
        record_shape(out, NULL, reified->shapes[i]);
    record_close(out);
}

static void remark_on_op(Buffer *out, const void *result, const Op *op) {
    const Reified *reified = result;
    const Shape *shapes = reified->ops[op->id].shapes;
    if (!shapes || reified->ops[op->id].is_static)
        return;
    for (int i = 0; i < op->outputs.count; i++) {
        put_text(out, i ? ", " : "reify ");
        put_message(out, reified->cx, shapes[i].rank < 0 ? MESSAGE("?") : MESSAGE("{}", shapes[i]));
    }
    put_char(out, '\n');
}

const Pass reify_pass = {"reify", .run = run_reify, .record_op = record_op,
                         .remark_on_op = remark_on_op};

// The values that a loop carries although it need not: those that no trip changes, and those that
// nothing reads.
#include "transforms/hoist/loops.h"

static int position_among(Values values, const Value *value) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] == value)
            return i;
    return -1;
}

// If the value is the result of a call that just returns one of its operands, that operand.
// Otherwise the value itself.
static const Value *passed_through(const Graph *graph, const Value *value, int depth) {
    const Function *function = value->op && depth ? called_body(graph, value->op) : NULL;
    if (!function)
        return value;
    budget_spend(graph->arena->budget, (size_t)value->op->outputs.count);
    const Value *returned = function->body.outputs.items[position_among(value->op->outputs, value)];
    int index = position_among(function->body.inputs, passed_through(graph, returned, depth - 1));
    return index < 0 ? value : passed_through(graph, value->op->inputs.items[index], depth - 1);
}

static bool is_carried_unchanged(const Graph *graph, const Op *loop, const LoopForm *form,
                                 int index) {
    const Region *body = op_region(loop, form->body);
    const Value *initial = loop->inputs.items[form->first_operand + index];
    const Value *next = passed_through(graph, body->outputs.items[index], MOST_DEPTH);
    const Type *type = initial->written;
    if ((next != initial && next != body->inputs.items[form->first_argument + index]) || !type ||
        type->kind == TYPE_OPAQUE || loop->outputs.items[index]->written != type)
        return false;
    for (const Region *region = loop->regions; region; region = region->next)
        if (region->inputs.items[form->first_argument + index]->written != type)
            return false;
    return true;
}

static void use_instead(Hoister *hoister, const Value *old, const Value *value) {
    hoister->has_changed |= first_use(hoister->editor, old) != NULL;
    edit_replace_uses(hoister->editor, old, value);
}

// NULL unless the value has exactly one use.
static const UseLink *only_use(Editor *editor, const Value *value) {
    const UseLink *use = first_use(editor, value);
    return use && !use->next ? use : NULL;
}

// Whether the value goes only into its own next value, as the index of a `fori_loop` whose body
// ignores it does.
static bool is_never_read(Hoister *hoister, const Op *loop, int index) {
    Editor *editor = hoister->editor;
    const Region *test = loop->regions, *body = test->next;
    if (first_use(editor, loop->outputs.items[index]) ||
        first_use(editor, test->inputs.items[index]))
        return false;
    const Value *value = body->inputs.items[index];
    for (const UseLink *use; (use = only_use(editor, value)); value = use->op->outputs.items[0]) {
        if (use->op == body->last)
            return use->index == index;
        if (!use->op || use->op->outputs.count != 1 || !is_speculatable(hoister, use->op))
            return false;
    }
    return !first_use(editor, value);
}

static void erase_readers(Editor *editor, const Value *value) {
    for (const UseLink *use; (use = first_use(editor, value));) {
        const Op *reader = use->op;
        value = reader->outputs.items[0];
        edit_erase_op(editor, reader);
    }
}

static const Op *drop_carried(Hoister *hoister, const Op *loop, const bool *is_dropped) {
    Editor *editor = hoister->editor;
    Arena *arena = hoister->graph->arena;
    const Op *end = loop->regions->next->last;
    int count = loop->inputs.count;
    edit_recast_op(editor, end, "stablehlo.return", values_without(arena, end->inputs, is_dropped));
    loop = edit_recast_op(editor, loop, "stablehlo.while",
                          values_without(arena, loop->inputs, is_dropped));
    for (const Region *region = loop->regions; region; region = region->next) {
        for (int i = 0; i < count; i++)
            if (is_dropped[i])
                erase_readers(editor, region->inputs.items[i]);
        edit_drop_inputs(editor, region, is_dropped);
    }
    edit_drop_results(editor, loop, is_dropped);
    hoister->has_changed = true;
    return loop;
}

// A loop with attributes keeps all its carried values, since a sharding has an entry for each.
const Op *stop_carrying(Hoister *hoister, const Op *loop, const LoopForm *form) {
    int count = loop->outputs.count, needless = 0;
    bool may_drop = str_is(loop->kind->name, "stablehlo.while") && loop->attrs.count == 0;
    bool *is_needless = arena_array(hoister->graph->arena, bool, count);
    for (int i = 0; i < count; i++) {
        const Value *initial = loop->inputs.items[form->first_operand + i];
        if (is_carried_unchanged(hoister->graph, loop, form, i)) {
            use_instead(hoister, loop->outputs.items[i], initial);
            for (const Region *region = loop->regions; region; region = region->next)
                use_instead(hoister, region->inputs.items[form->first_argument + i], initial);
        }
        // A token orders effects, even if nothing reads it.
        needless += is_needless[i] = may_drop && initial->written &&
                                     initial->written->kind != TYPE_OPAQUE &&
                                     is_never_read(hoister, loop, i);
    }
    return needless > 0 && needless < count ? drop_carried(hoister, loop, is_needless) : loop;
}

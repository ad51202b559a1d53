// What a rewrite may take as true.
//
// Take any run, and the first op in it that fails, if one does. Every op before that one has met
// its requirements and given what the analysis says. So a proof at an op may use the requirements
// of all earlier ops, whether or not it depends on them, and none of a later op.
#include "infer/rewrite.h"

// A proof looks at this many of the latest requirements, and of the inputs' sizes.
enum { MOST_PREMISES = 96, HOPS = 3 };

static bool has_guard(const Graph *graph) {
    for (const Op *op = graph->entry ? graph->entry->body.first : NULL; op; op = op->next)
        if (is_guard(op))
            return true;
    return false;
}

static void list_nonempty(Rewriter *rw) {
    Infer *cx = rw->cx;
    Values inputs = rw->graph->entry ? rw->graph->entry->body.inputs : (Values){0};
    Map seen = {0};
    for (int i = 0; i < inputs.count; i++) {
        const Type *type = info_of(rw, inputs.items[i])->type;
        for (int axis = 0; type->kind == TYPE_TENSOR && axis < type->shape.rank; axis++) {
            Cond is_filled = cond_ge(cx->dims, type->shape.dims[axis], 1);
            void **slot = map_slot_copying(cx->arena, &seen, KEY_OF(is_filled));
            if (!*slot && !dim_is_int(is_filled) && dim_is_known(is_filled) &&
                rw->premises.nonempty.count < MOST_PREMISES)
                array_push(cx->arena, &rw->premises.nonempty, is_filled);
            *slot = rw;
        }
    }
}

// Fills `met_before` and `met_after` in program order, starting from the counts of the ops that
// state requirements. Ops in other functions get none, since their callers differ.
static uint32_t count_met(Premises *premises, const Region *block, uint32_t met) {
    region_each_op (op, block) {
        premises->met_before[op->id] = met;
        for (const Region *region = op->regions; region; region = region->next)
            met = count_met(premises, region, met);
        met = premises->met_after[op->id] > met ? premises->met_after[op->id] : met;
        premises->met_after[op->id] = met;
    }
    return met;
}

static bool is_in_entry(Rewriter *rw, const Op *op) {
    const Region *block = before_op(rw->editor, op).block;
    for (const Op *owner; (owner = owner_of_block(rw->editor, block));)
        block = before_op(rw->editor, owner).block;
    return rw->graph->entry && block == &rw->graph->entry->body;
}

static void gather_premises(Rewriter *rw) {
    Arena *arena = rw->cx->arena;
    Premises *premises = &rw->premises;
    size_t op_count = rw->analysis->graph->op_count;
    premises->met_before = arena_array(arena, uint32_t, op_count);
    premises->met_after = arena_array(arena, uint32_t, op_count);
    Map seen = {0};
    array_each (requirement, &rw->analysis->requirements) {
        void **slot = map_slot(arena, &seen, KEY_OF(requirement->condition));
        if (*slot)
            continue;
        *slot = rw;
        array_push(arena, &premises->required, requirement->condition);
        if (requirement->op && is_in_entry(rw, requirement->op))
            premises->met_after[requirement->op->id] = (uint32_t)premises->required.count;
    }
    if (rw->graph->entry)
        count_met(premises, &rw->graph->entry->body, 0);
}

bool is_required(const Rewriter *rw, Cond condition) {
    DimTable *dims = rw->cx->dims;
    enum { LOOKED_AT = 256 };
    size_t count = rw->premises.required.count;
    Cond facts = facts_about(dims, condition, rw->premises.required.items,
                             count < LOOKED_AT ? count : LOOKED_AT, HOPS);
    return simplify_supposing(dims, facts, condition) == COND_TRUE;
}

static bool enforces(Infer *cx, const Region *branch, Cond condition) {
    for (int i = 0; i < branch->outputs.count; i++) {
        Cond facts = cx->infos[branch->outputs.items[i]->id].facts;
        if (simplify_supposing(cx->dims, facts, condition) == COND_TRUE)
            return true;
    }
    return false;
}

// PyTorch exports `squeeze(dim)` as a branch on whether that size is 1, and often a later op
// accepts only the squeezed rank. Every run that completes then takes that branch, and the branch
// itself fails at other sizes, so it may replace the whole op. This is done only at the top level,
// where an op is analysed once and so the facts of its branches' outputs hold in every run.
static void decide_required_branches(Rewriter *rw, const Region *body) {
    Infer *cx = rw->cx;
    region_each_op (op, body) {
        const OpRule *rule = op->regions ? rule_of(rw, op) : NULL;
        if (!rule || !(rule->flags & OP_BRANCHES) || op_region_count(op) != 2)
            continue;
        const ValueInfo *choice = info_of(rw, op->inputs.items[0]);
        Branches *branches = &rw->analysis->ops[op->id].branches;
        Cond taken = choice->type->dtype == DTYPE_I1 && choice->type->size == 1
                         ? info_fill(cx, choice)
                         : DIM_UNKNOWN;
        for (int i = 0; i < 2 && dim_is_known(taken) && !dim_is_int(taken); i++) {
            if ((branches->may_finish & branch_bit(i)) &&
                (branches->may_finish == branch_bit(i) || is_required(rw, taken)) &&
                enforces(cx, op_region(op, i), taken))
                *branches = (Branches){branch_bit(i), branch_bit(i)};
            taken = cond_not(cx->dims, taken);
        }
    }
}

// A value that has several types, for different callers, counts as unknown.
Rewriter *rewriter_new(Graph *graph, const Analysis *analysis) {
    Infer *cx = analysis->cx;
    Rewriter *rw = arena_new(graph->arena, Rewriter);
    *rw = (Rewriter){cx, analysis, graph, editor_of(graph)};
    size_t count = analysis->graph->value_count;
    rw->infos.items = cx->infos;
    rw->infos.count = rw->infos.capacity = count;
    dims_set_facts(cx->dims, COND_TRUE);
    gather_premises(rw);
    if (graph->entry && !graph->is_fully_typed)
        decide_required_branches(rw, &graph->entry->body);
    for (size_t i = 0; i < count; i++) {
        const ValueResult *result = &analysis->values[i];
        bool has_cases = result->contents && result->contents->cases;
        cx->infos[i] =
            !result->value || result->next
                ? cx->nothing
                : (ValueInfo){result->type, has_cases ? NULL : result->contents, COND_TRUE};
    }
    if (!has_guard(graph))
        list_nonempty(rw);
    return rw;
}

typedef struct Question {
    Cond condition;
    uint32_t met;
    uint32_t is_nonempty;
} Question;

static bool answer(Rewriter *rw, Question question) {
    DimTable *dims = rw->cx->dims;
    Premises *premises = &rw->premises;
    Cond given[2 * MOST_PREMISES];
    size_t count = 0;
    for (size_t i = 0; question.is_nonempty && i < premises->nonempty.count; i++)
        given[count++] = premises->nonempty.items[i];
    size_t first = question.met > MOST_PREMISES ? question.met - MOST_PREMISES : 0;
    for (size_t i = first; i < question.met; i++)
        given[count++] = premises->required.items[i];
    for (size_t i = 0; i < count; i++)
        if (given[i] == question.condition)
            return true;
    Cond facts = facts_about(dims, question.condition, given, count, HOPS);
    return simplify_supposing(dims, facts, question.condition) == COND_TRUE;
}

static bool holds(Rewriter *rw, Question question) {
    if (dim_is_int(question.condition) || !dim_is_known(question.condition))
        return question.condition == COND_TRUE;
    void **slot = map_slot_copying(rw->cx->arena, &rw->premises.proofs, KEY_OF(question));
    if (!*slot)
        *slot = answer(rw, question) ? (void *)rw : (void *)slot;
    return *slot == rw;
}

static bool is_new(const Rewriter *rw, const Op *op) {
    return op->id >= rw->analysis->graph->op_count;
}

bool can_fail_first(Rewriter *rw, const Op *op) {
    if (is_new(rw, op))
        return false;
    const OpResult *result = &rw->analysis->ops[op->id];
    return !result->op ||
           !holds(rw, (Question){result->verdict.when, rw->premises.met_before[op->id], true});
}

bool proves(Rewriter *rw, Cond condition) {
    const Op *op = rw->cx->op;
    if (dim_is_int(condition) || is_new(rw, op))
        return condition == COND_TRUE;
    const uint32_t *met = can_fail_first(rw, op) ? rw->premises.met_before : rw->premises.met_after;
    return holds(rw, (Question){condition, met[op->id], false});
}

bool proves_equal(Rewriter *rw, Dim a, Dim b) {
    return a == b ? dim_is_known(a) : proves(rw, cond_eq(rw->cx->dims, a, b));
}

bool proves_same_type(Rewriter *rw, const Value *a, const Value *b) {
    const Type *first = info_of(rw, a)->type, *second = info_of(rw, b)->type;
    if (!type_has_elements(first) || first->kind != second->kind || !first->dtype ||
        first->dtype != second->dtype || first->shape.rank < 0 ||
        first->shape.rank != second->shape.rank)
        return false;
    for (int axis = 0; axis < first->shape.rank; axis++)
        if (!proves_equal(rw, first->shape.dims[axis], second->shape.dims[axis]))
            return false;
    return true;
}

#include "infer/diagnose/origin.h"

#include "infer/state.h"
#include "ir/uses.h"

typedef struct Tracer {
    OriginWalk walk;
    size_t most_work;
    OriginSteps steps;
} Tracer;

// One step back from a place. `from` is set if the op only forwarded the size.
typedef struct OriginLink {
    SizePlace from;
    SizeSource kind;
    SizePlaces sources;
    Str account;
} OriginLink;

static const OriginLink UNFOLLOWED = {.kind = FROM_UNFOLLOWED};

// What is known of a value

static bool is_within(const Scope *scope, const Scope *outer) {
    while (scope && scope != outer)
        scope = scope->parent;
    return scope == outer;
}

static ValueInfo info_in_scope(const OriginWalk *walk, const Value *value, const Scope *scope) {
    Infer *cx = walk->cx;
    if (!value)
        return cx->nothing;
    if (walk->is_underway && is_within(cx->driver->position.scope, scope))
        return cx->infos[value->id];
    const ValueResult *first = &cx->driver->analysis->values[value->id];
    for (const ValueResult *result = first; result && result->value; result = result->next)
        if (!first->next || is_within(scope, result->scope))
            return (ValueInfo){result->type, result->contents, COND_TRUE};
    return cx->nothing;
}

Probe probe_in_scope(const OriginWalk *walk, const Op *op, const Scope *scope) {
    budget_spend(walk->arena->budget, 1 + (size_t)op->inputs.count);
    ValueInfo *operands = arena_raw_array(walk->arena, ValueInfo, op->inputs.count);
    for (int i = 0; i < op->inputs.count; i++)
        operands[i] = info_in_scope(walk, op->inputs.items[i], scope);
    return (Probe){walk->cx, op, operands};
}

static Dim size_at(Infer *cx, const ValueInfo *info, SizePlace place) {
    if (!place.is_element)
        return shape_dim(info->type->shape, place.index);
    DimList elements = known_elements(cx, info);
    return dim_list_at(elements, elements.count == 1 ? 0 : place.index, DIM_UNKNOWN);
}

// The same axis or element of another value, if it holds the same size; else no place.
static SizePlace same_place_in(const Tracer *tracer, const Value *value, const Scope *scope,
                               SizePlace place) {
    ValueInfo info = info_in_scope(&tracer->walk, value, scope);
    place.value = value;
    place.scope = scope;
    bool is_same = place.index < 0 ? info.type->shape.rank < 0
                                   : size_at(tracer->walk.cx, &info, place) == place.size;
    return value && is_same ? place : (SizePlace){0};
}

static int position_in(Values values, const Value *value) {
    for (int i = 0; i < values.count; i++)
        if (values.items[i] == value)
            return i;
    return -1;
}

// Calls and regions

static const Function *callee_of(const Infer *cx, const Op *op) {
    const Attr *name = op->regions ? NULL : attrs_find(op->attrs, "callee");
    if (name && name->kind == ATTR_STRING)
        return graph_find_function(cx->graph, name->string);
    return cx->driver->analysis->rules[op->kind->id].function;
}

// The scope in which `op` ran the body that defines this value; NULL if there is none.
static const Scope *inner_scope(const Infer *cx, const Op *op, const Scope *outer,
                                const Value *value) {
    const ValueResult *result = value ? &cx->driver->analysis->values[value->id] : NULL;
    for (; result && result->value; result = result->next)
        if (result->scope && result->scope->op == op && result->scope->parent == outer)
            return result->scope;
    return NULL;
}

// Steps from a call's result to the value that the function returns, or from a branch's result to
// the size that all its regions agree on.
static SizePlace into_body(const Tracer *tracer, const Op *op, SizePlace to) {
    const Infer *cx = tracer->walk.cx;
    const Function *callee = callee_of(cx, op);
    int output = position_in(op->outputs, to.value);
    SizePlace first = {0};
    for (const Region *body = callee ? &callee->body : op->regions; body; body = body->next) {
        if (body->outputs.count != op->outputs.count)
            return (SizePlace){0};
        const Value *given = values_at(body->outputs, output);
        const Scope *scope = inner_scope(cx, op, to.scope, given);
        SizePlace from = same_place_in(tracer, given, scope ? scope : to.scope, to);
        if (!from.value || (callee && !scope))
            return (SizePlace){0};
        first = first.value ? first : from;
    }
    return first;
}

// The position of the operand that `op` passes as this argument of its function or body; or -1.
static int operand_passed_as(const Infer *cx, const Op *op, const Value *argument) {
    const Function *callee = callee_of(cx, op);
    for (const Region *body = callee ? &callee->body : op->regions; body; body = body->next) {
        int position = position_in(body->inputs, argument);
        if (position >= 0 && (callee || body->inputs.count == op->inputs.count))
            return position;
    }
    return -1;
}

static OriginLink link_of_argument(const Tracer *tracer, SizePlace to) {
    const Infer *cx = tracer->walk.cx;
    if (to.value->literal)
        return (OriginLink){.kind = FROM_CONSTANT};
    for (const Scope *scope = to.scope; scope && scope->op; scope = scope->parent) {
        const Value *operand =
            values_at(scope->op->inputs, operand_passed_as(cx, scope->op, to.value));
        if (operand)
            return (OriginLink){same_place_in(tracer, operand, scope->parent, to), FROM_UNFOLLOWED};
    }
    const Scope *home = cx->driver->analysis->values[to.value->id].scope;
    bool is_outermost = tracer->walk.is_underway && cx->graph->entry && cx->driver->trial_depth
                            ? position_in(cx->graph->entry->body.inputs, to.value) >= 0
                            : !home || !home->op;
    return (OriginLink){.kind = is_outermost ? FROM_INPUT : FROM_UNFOLLOWED};
}

// Probing an op

// An op, and the size in its result that is asked about.
typedef struct SizeQuery {
    Probe probe;
    SizePlace to;
} SizeQuery;

static SizePlace place_of(const SizeQuery *question, Slot slot) {
    return (SizePlace){question->probe.op->inputs.items[slot.operand], question->to.scope,
                       slot.size, slot.index, slot.is_element};
}

static Dim probed_size(const SizeQuery *question, const ProbeResult *outcome) {
    return size_at(question->probe.cx, &outcome->infos[question->to.value->id], question->to);
}

// Whether the rule, run again as it is, gives the size. A formula may come out longer, since the
// facts that shortened it are gone.
static bool reproduces(const SizeQuery *question) {
    int first_symbol = dims_symbol_count(question->probe.cx->dims);
    ProbeResult outcome = run_probe(&question->probe, NULL, 0);
    Dim size = probed_size(question, &outcome);
    return dim_is_int(question->to.size)
               ? size == question->to.size
               : dim_is_known(size) &&
                     !dim_has_symbol_from(question->probe.cx->dims, size, first_symbol);
}

// The index of the slot whose size the op forwards, among those `equal` to it; or -1. Clears
// `*is_sure` if a probe was inconclusive.
static int find_carrier(const SizeQuery *question, const Slots *equal, bool *is_sure) {
    DimTable *dims = question->probe.cx->dims;
    for (int i = 0; i < equal->count; i++) {
        ProbeResult outcome = run_probe(&question->probe, &equal->at[i], 1);
        Dim size = probed_size(question, &outcome);
        if (size == outcome.symbols[0])
            return i;
        // Replacing a shape operand's length drops its elements. That is no sign of a lost size.
        bool is_length =
            !equal->at[i].is_element && question->probe.operands[equal->at[i].operand].contents;
        *is_sure &=
            is_length || size == question->to.size || names_symbol(dims, size, outcome.symbols[0]);
    }
    if (equal->count < 2)
        return -1;
    // Where sizes must agree, as in an Add, replacing only one leaves the result unchanged. So
    // replace them all at once.
    ProbeResult outcome = run_probe(&question->probe, equal->at, equal->count);
    Dim size = probed_size(question, &outcome);
    Cond required = facts_of_requirements(dims, COND_TRUE, outcome.requirements);
    for (int i = 0; i < equal->count && size != question->to.size; i++)
        if (simplify_supposing(dims, required, cond_eq(dims, size, outcome.symbols[i])) ==
            COND_TRUE)
            return i;
    return -1;
}

// An element that is 0, negative or huge is a sentinel: "copy", "the rest", "to the end".
static bool is_source(const SizeQuery *question, Slot slot) {
    const DimTable *dims = question->probe.cx->dims;
    bool is_code = slot.is_element && dim_is_int(slot.size) && !question->to.is_element &&
                   (slot.size <= 0 || slot.size >= INT32_MAX);
    if (is_code || !names_only_symbols_of(dims, slot.size, question->to.size))
        return false;
    ProbeResult outcome = run_probe(&question->probe, &slot, 1);
    return names_symbol(dims, probed_size(question, &outcome), outcome.symbols[0]);
}

// In a reshape with a -1, a size that is in both the operand and the target cancels out.
static bool divides_out(const SizeQuery *question, const Slots *found, Slot slot) {
    Slot pair[2];
    int counts[2] = {0, 0};
    for (const Slot *other = found->at; other < found->at + found->count; other++) {
        if (other->size == slot.size) {
            pair[other->is_element] = *other;
            counts[other->is_element]++;
        }
    }
    if (slot.size == 1 || counts[0] != 1 || counts[1] != 1)
        return false;
    Probe probe = question->probe;
    probe.shares_one_symbol = true;
    ProbeResult outcome = run_probe(&probe, pair, 2);
    return !names_symbol(probe.cx->dims, probed_size(question, &outcome), outcome.symbols[0]);
}

// Formulas come first, then numbers that the op reads, then other axes. The shape of a weight, such
// as a kernel's height, is named only if there is nothing else.
static int rank_of_source(const SizeQuery *question, Slot slot) {
    if (!dim_is_int(slot.size))
        return 0;
    return slot.is_element ? 1 : place_of(question, slot).value->literal ? 3 : 2;
}

static SizePlaces find_sources(const SizeQuery *question) {
    Slots all = probe_slots(&question->probe, DIM_UNKNOWN), found = {0};
    for (int i = 0; i < all.count; i++)
        if (is_source(question, all.at[i]))
            found.at[found.count++] = all.at[i];
    SizePlaces sources = {0};
    for (int rank = 0; rank < 3 || (rank == 3 && !sources.count); rank++)
        for (int i = 0; i < found.count; i++)
            if (rank_of_source(question, found.at[i]) == rank &&
                !divides_out(question, &found, found.at[i]))
                array_push(question->probe.cx->arena, &sources, place_of(question, found.at[i]));
    return sources;
}

// The input axes whose symbols occur in the formula.
static SizePlaces axes_named_by(const Tracer *tracer, Dim formula) {
    Infer *cx = tracer->walk.cx;
    SizePlaces axes = {0};
    Values inputs = cx->graph->entry ? cx->graph->entry->body.inputs : (Values){0};
    budget_spend(tracer->walk.arena->budget, (size_t)inputs.count);
    for (int i = 0; i < inputs.count && axes.count < MOST_SLOTS; i++) {
        Shape shape = info_in_scope(&tracer->walk, inputs.items[i], NULL).type->shape;
        for (int axis = 0; axis < shape.rank; axis++)
            if (dim_has_kind(cx->dims, shape.dims[axis], DIM_SYMBOL) &&
                names_symbol(cx->dims, formula, shape.dims[axis]))
                array_push(cx->arena, &axes,
                           (SizePlace){inputs.items[i], NULL, shape.dims[axis], axis});
    }
    return axes;
}

// Follows an unknown size or rank backwards, to the first op whose operands are fully known.
static OriginLink link_of_unknown(const SizeQuery *question) {
    const Op *op = question->probe.op;
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *value = op->inputs.items[i];
        const Type *type = question->probe.operands[i].type;
        if (!value || type->is_complete || !type_has_elements(type))
            continue;
        int axis = type->shape.rank - 1;
        while (axis >= 0 && dim_is_known(type->shape.dims[axis]))
            axis--;
        // Malformed text can define a value outside any block, which has no result to follow.
        if (question->probe.cx->driver->analysis->values[value->id].value &&
            (type->shape.rank < 0 || (axis >= 0 && question->to.index >= 0)))
            return (OriginLink){{value, question->to.scope, DIM_UNKNOWN, axis < 0 ? -1 : axis}};
    }
    return (OriginLink){.kind = FROM_OP};
}

static bool gives_answers(const Tracer *tracer, SizeQuery *question) {
    if (!can_probe(&question->probe) || probe_work(tracer->walk.cx) > tracer->most_work)
        return false;
    if (reproduces(question))
        return true;
    question->probe.keeps_written_types = true;
    return question->to.value->written && reproduces(question);
}

static OriginLink link_of_result(const Tracer *tracer, SizePlace to) {
    const Op *op = to.value->op;
    Respeller pass = tracer->walk.cx->driver->analysis->respeller;
    SizeAccount own = {0};
    if (pass.account_for && !to.is_element &&
        pass.account_for(pass.state, to.value, to.index, &own))
        return (OriginLink){.kind = FROM_OP, .sources = own.sources, .account = own.text};
    SizeQuery question = {probe_in_scope(&tracer->walk, op, to.scope), to};
    SizePlace inside = into_body(tracer, op, to);
    if (inside.value)
        return (OriginLink){inside};
    if (!dim_is_known(to.size))
        return link_of_unknown(&question);

    Slots equal = probe_slots(&question.probe, to.size);
    bool answers = gives_answers(tracer, &question), is_sure = answers && !equal.is_cut_short;
    int carrier = answers ? find_carrier(&question, &equal, &is_sure) : -1;
    if (carrier < 0 && equal.count && !dim_is_int(to.size))
        carrier = 0;
    OriginLink link = {.kind = FROM_OP};
    if (carrier >= 0) {
        SizePlace from = place_of(&question, equal.at[carrier]);
        // An element that becomes an axis is reported as a step of its own: a Reshape chose it.
        if (!from.is_element || to.is_element || !dim_is_int(to.size))
            return (OriginLink){from};
        array_push(tracer->walk.cx->arena, &link.sources, from);
        return link;
    }
    if (!is_sure && (equal.count || (op->regions && !answers && dim_is_int(to.size))))
        return UNFOLLOWED;
    if (answers)
        link.sources = find_sources(&question);
    if (link.sources.count || dim_is_int(to.size))
        return link;
    if (dim_has_origin(tracer->walk.cx->dims, to.size, 1U << ORIGIN_DATA))
        return (OriginLink){.kind = FROM_DATA};
    return (OriginLink){.kind = FROM_OP, .sources = axes_named_by(tracer, to.size)};
}

// Probes allocate in the analysis's arena, so after inference the links are memoised.
static OriginLink link_of(const Tracer *tracer, SizePlace to) {
    Infer *cx = tracer->walk.cx;
    if (!to.value->op)
        return link_of_argument(tracer, to);
    if (tracer->walk.is_underway) {
        add_probe_work(cx, 1 + (size_t)to.value->op->inputs.count);
        return probe_work(cx) > tracer->most_work ? UNFOLLOWED : link_of_result(tracer, to);
    }
    int64_t key[] = {to.value->id, (intptr_t)to.scope, to.size, to.index, to.is_element};
    const OriginLink *known = map_get(&cx->driver->origins, KEY_OF(key));
    if (known)
        return *known;
    OriginLink link = link_of_result(tracer, to);
    *map_slot_copying(cx->arena, &cx->driver->origins, KEY_OF(key)) =
        arena_copy(cx->arena, &link, sizeof link);
    return link;
}

// The walk

static OriginStep first_appearance(Tracer *tracer, SizePlace place) {
    for (int passed = 0;; passed++, tracer->walk.most_ops--) {
        OriginLink link = tracer->walk.most_ops ? link_of(tracer, place) : UNFOLLOWED;
        if (!link.from.value)
            return (OriginStep){link.kind, place, link.sources, passed, .account = link.account};
        place = link.from;
    }
}

static bool is_explained(const Tracer *tracer, SizePlace place) {
    array_each (step, &tracer->steps) {
        SizePlace other = step->place;
        if (other.size == place.size &&
            (!dim_is_int(place.size) || (other.value == place.value && other.index == place.index &&
                                         other.is_element == place.is_element)))
            return true;
    }
    return false;
}

static void trace(Tracer *tracer, SizePlace place, int depth) {
    OriginStep step = first_appearance(tracer, place);
    if (depth && is_explained(tracer, step.place))
        return;
    step.depth = depth;
    array_push(tracer->walk.arena, &tracer->steps, step);
    array_each (source, &step.sources) {
        if (tracer->steps.count < tracer->walk.most_steps && !is_explained(tracer, *source))
            trace(tracer, *source, depth + 1);
    }
}

OriginSteps trace_origin(const OriginWalk *walk, SizePlace place) {
    Tracer tracer = {*walk, MOST_PROBE_WORK + (walk->is_underway ? 0 : probe_work(walk->cx))};
    trace(&tracer, place, 0);
    return tracer.steps;
}

// The warning `pinned-axis`: an input axis is declared dynamic, but a requirement leaves it one
// size. Mostly an exporter has traced the model, and baked the example's size into a constant.
#include "infer/origin.h"
#include "infer/state.h"

enum { MOST_WARNINGS = 8, MOST_STEPS = 64, LONGEST_TRACE = 2000 };

typedef struct InputAxis {
    const Value *input; // NULL for a symbol that no input has as an axis, or that has been reported
    int axis;
} InputAxis;

typedef struct Search {
    Infer *cx;
    InputAxis *axes;   // by symbol index: the first axis that is the symbol
    Cond lower_bounds; // all that the graph requires
    int warnings;
} Search;

typedef struct Pin {
    Dim symbol;
    Dim subject;          // the symbol, or a product that it is in: an image's count of patches
    Dim size;             // the only one that `subject` may have
    bool also_broadcasts; // but for 1
} Pin;

// Whether the condition gives `pin->symbol` one size, among those from `least` up.
static bool leaves_one_size(DimTable *dims, Cond condition, int64_t least, Pin *pin) {
    if (!dim_has_kind(dims, condition, COND_EQ) && !dim_has_kind(dims, condition, COND_LE))
        return false;
    DimView view = dim_view(dims, condition);
    pin->subject = view.operands[0];
    pin->size = view.operands[1];
    if (pin->subject == pin->symbol)
        return view.kind == COND_EQ ? pin->size > 0 : pin->size == least;
    return view.kind == COND_EQ && pin->size > 0 && dim_has_kind(dims, pin->subject, DIM_PRODUCT) &&
           names_symbol(dims, pin->subject, pin->symbol);
}

// An empty input fits almost anything, so it does not count: `batch == 0 or seq == 5` pins `seq`.
static bool is_pinned(const Search *search, Cond condition, const Value *input, Pin *pin) {
    DimTable *dims = search->cx->dims;
    Shape shape = search->cx->driver->analysis->values[input->id].type->shape;
    Cond facts = search->lower_bounds;
    for (int axis = 0; axis < shape.rank; axis++)
        facts = facts_union(dims, facts, cond_ge(dims, shape.dims[axis], 1));
    Cond above_one = facts_union(dims, facts, cond_ge(dims, pin->symbol, 2));
    if (dim_range(dims, pin->symbol).max <= 1)
        return false;
    dims_set_facts(dims, facts);
    int64_t least = dim_range(dims, pin->symbol).min;
    dims_set_facts(dims, COND_TRUE);
    if (leaves_one_size(dims, simplify_supposing(dims, facts, condition), least, pin))
        return true;
    pin->also_broadcasts = true;
    return dim_has_kind(dims, condition, COND_OR) &&
           leaves_one_size(dims, simplify_supposing(dims, above_one, condition), -1, pin) &&
           pin->subject == pin->symbol;
}

// Whether the op requires something of this operand size and the pinned symbol together.
static bool takes_part(const Probe *probe, Slot slot, Dim symbol) {
    const DimTable *dims = probe->cx->dims;
    if (!dim_is_int(slot.size))
        return slot.size != symbol && names_symbol(dims, slot.size, symbol);
    Outcome outcome = run_probe(probe, &slot, 1);
    array_each (requirement, outcome.requirements) {
        if (names_symbol(dims, requirement->condition, symbol) &&
            names_symbol(dims, requirement->condition, outcome.symbols[0]))
            return slot.size > 0;
    }
    return false;
}

// Of the constants that the op's requirement depends on, the first that holds the pinned size, or
// else the first. Its place has no value if there is none.
static OriginStep find_baked_constant(Infer *cx, const Op *op, const Pin *pin) {
    OriginWalk walk = {cx, cx->arena, false, MOST_STEPS, LONGEST_TRACE};
    const Scope *scope = cx->driver->analysis->ops[op->id].scope;
    Probe probe = probe_in_scope(&walk, op, scope);
    Slots slots = can_probe(&probe) ? probe_slots(&probe, DIM_UNKNOWN) : (Slots){0};
    OriginStep best = {0};
    int best_score = 0;
    for (const Slot *slot = slots.at; slot < slots.at + slots.count; slot++) {
        if (!takes_part(&probe, *slot, pin->symbol))
            continue;
        OriginSteps steps =
            trace_origin(&walk, (SizePlace){op->inputs.items[slot->operand], scope, slot->size,
                                            slot->index, slot->is_element});
        array_each (step, &steps) {
            int score = 1 + 4 * (step->place.size == pin->size) + 2 * dim_is_int(slot->size) +
                        slot->is_element;
            if (is_baked(step) && score > best_score) {
                best = *step;
                best_score = score;
            }
        }
    }
    return best;
}

static void warn(Infer *cx, const Op *op, InputAxis place, const Pin *pin) {
    OriginStep baked = find_baked_constant(cx, op, pin);
    Buffer cause = {cx->arena};
    if (baked.place.value) {
        put_message(&cause, cx, MESSAGE("; that follows from the {}, which ", baked.place.size));
        put_origin(&cause, cx, &baked);
    }
    pass_at_op(cx, op);
    report_warning(cx, "pinned-axis",
                   "runs only where {} is {}{}, though axis {} of `{}` is declared dynamic{}",
                   pin->subject, pin->size, pin->also_broadcasts ? " or 1" : "", place.axis,
                   place.input->name, buffer_str(&cause));
    if (pin->subject == pin->symbol)
        report_detail(cx, MESSAGE("help: if that size is meant, declare it, or pass --bind {}={}",
                                  pin->symbol, pin->size));
}

// Tries each input symbol in `part`, and stops at the first that the requirement pins.
static bool warn_of_symbols_in(Search *search, const Requirement *requirement, Dim part) {
    if (dim_is_int(part) || !dim_is_known(part))
        return false;
    DimView view = dim_view(search->cx->dims, part);
    if (view.kind != DIM_SYMBOL) {
        for (int i = 0; i < view.count; i++)
            if (warn_of_symbols_in(search, requirement, view.operands[i]))
                return true;
        return false;
    }
    InputAxis *place = &search->axes[view.operands[0]];
    Pin pin = {part};
    if (!place->input || !is_pinned(search, requirement->condition, place->input, &pin))
        return false;
    warn(search->cx, requirement->op, *place, &pin);
    place->input = NULL;
    return true;
}

static Search start_search(Infer *cx) {
    const Analysis *analysis = cx->driver->analysis;
    Search search = {cx, arena_array(cx->arena, InputAxis, dims_symbol_count(cx->dims)), COND_TRUE};
    Values inputs = cx->graph->entry->body.inputs;
    for (int i = inputs.count - 1; i >= 0; i--) {
        const Type *type = analysis->values[inputs.items[i]->id].type;
        for (int axis = type->kind == TYPE_TENSOR ? type->shape.rank : 0; axis-- > 0;)
            if (dim_has_kind(cx->dims, type->shape.dims[axis], DIM_SYMBOL))
                search.axes[dim_view(cx->dims, type->shape.dims[axis]).operands[0]] =
                    (InputAxis){inputs.items[i], axis};
    }
    array_each (requirement, &analysis->requirements) {
        if (dim_has_kind(cx->dims, requirement->condition, COND_GE))
            search.lower_bounds =
                facts_union(cx->dims, search.lower_bounds, requirement->condition);
    }
    return search;
}

// Healthy models mostly require bounds, and these are passed over without a proof. In MLIR a static
// size is written on the op that needs it, and so is no surprise.
static bool may_pin(const Infer *cx, const Requirement *requirement) {
    const Dialect *dialect =
        requirement->op ? cx->driver->analysis->rules[requirement->op->kind->id].dialect : NULL;
    if (!requirement->op || (dialect && dialect->written_types_bind) ||
        dim_is_int(requirement->condition))
        return false;
    DimView view = dim_view(cx->dims, requirement->condition);
    return view.kind == COND_EQ || view.kind == COND_OR ||
           (view.kind == COND_LE && dim_has_kind(cx->dims, view.operands[0], DIM_SYMBOL));
}

void warn_of_pinned_axes(Infer *cx) {
    if (!cx->graph->entry || analysis_count(cx->driver->analysis, SEVERITY_ERROR))
        return;
    Search search = {0};
    array_each (requirement, &cx->driver->analysis->requirements) {
        if (search.warnings == MOST_WARNINGS || !may_pin(cx, requirement))
            continue;
        if (!search.axes)
            search = start_search(cx);
        search.warnings += warn_of_symbols_in(&search, requirement, requirement->condition);
    }
}

// The warning `pinned-axis`: an input axis is declared dynamic, but a requirement leaves it one
// size. Mostly an exporter has traced the model, and baked the example's size into a constant.
#include "infer/diagnose/origin.h"
#include "infer/state.h"
#include "ir/uses.h"

enum { MOST_WARNINGS = 8, MOST_STEPS = 64, LONGEST_TRACE = 2000 };
// An `or` takes several proofs for each of its symbols, and seldom pins one.
enum { MOST_DISJUNCTIONS = 64 };

typedef struct InputAxis {
    const Value *input; // NULL for a symbol that no input has as an axis, or that has been reported
    int axis;
} InputAxis;

typedef struct PinFinder {
    Infer *cx;
    InputAxis *axes;   // by symbol index: the first axis that is the symbol
    Cond lower_bounds; // all that the graph requires
    int warnings;
} PinFinder;

// How a pinned graph may still run at another size, since 1 broadcasts.
typedef enum Escape { NO_ESCAPE, AXIS_IS_ONE, OTHER_AXIS_IS_ONE } Escape;

typedef struct Pin {
    Dim symbol;
    Dim subject; // the symbol, or a product that it is in: an image's count of patches
    Range sizes; // the values left to `subject`: one, or the few that a stride maps to one result
    Escape escape;
} Pin;

// Whether the equality fixes a product: `h*w == 49`, or `(h - 2)*(w - 2) == 100` multiplied out.
static bool fixes_a_product(const DimTable *dims, DimView equality) {
    Dim subject = equality.operands[0], value = equality.operands[1];
    if (equality.kind != COND_EQ || value == 0)
        return false;
    DimView view = dim_view(dims, subject);
    for (int i = 1; view.kind == DIM_SUM && i < view.count; i += 2)
        if ((view.operands[i] > 0) == (value > 0) &&
            dim_has_kind(dims, view.operands[i + 1], DIM_PRODUCT) &&
            names_only_symbols_of(dims, subject, view.operands[i + 1]))
            return true;
    return view.kind == DIM_PRODUCT;
}

// `n//2 == 14` is stored as the adjacent requirements `n >= 28` and `n <= 29`. Given the upper
// bound of such a pair, returns the lower one; otherwise 0.
static int64_t paired_bound(const PinFinder *search, const Requirement *upper, const Pin *pin) {
    const Requirements *list = &search->cx->driver->analysis->requirements;
    size_t at = (size_t)(upper - list->items);
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < list->count; i++) {
        Cond lower = list->items[i].condition;
        if (list->items[i].op != upper->op || !dim_has_kind(search->cx->dims, lower, COND_GE))
            continue;
        const Dim *sides = dim_view(search->cx->dims, lower).operands;
        if (sides[0] == pin->symbol && sides[1] > pin->sizes.max / 2)
            return sides[1];
    }
    return 0;
}

// Whether the requirement, under the current facts, gives `pin->symbol` one size.
static bool leaves_one_size(const PinFinder *search, const Requirement *requirement, Pin *pin) {
    DimTable *dims = search->cx->dims;
    Cond condition = dim_simplify(dims, requirement->condition);
    if (!dim_has_kind(dims, condition, COND_EQ) && !dim_has_kind(dims, condition, COND_LE))
        return false;
    DimView view = dim_view(dims, condition);
    Dim sign = view.operands[1] < 0 ? -1 : 1, size = dim_mul(dims, sign, view.operands[1]);
    pin->subject = dim_mul(dims, sign, view.operands[0]);
    pin->sizes = (Range){size, size};
    if (pin->subject != pin->symbol)
        return pin->escape == NO_ESCAPE && fixes_a_product(dims, view) &&
               names_symbol(dims, pin->subject, pin->symbol);
    if (view.kind == COND_LE && pin->sizes.max != dim_range(dims, pin->symbol).min)
        pin->sizes.min = paired_bound(search, requirement, pin);
    return pin->sizes.min > 0;
}

// An empty input fits almost anything, so it does not count: `batch == 0 or seq == 5` pins `seq`.
static bool is_pinned(const PinFinder *search, const Requirement *requirement, const Value *input,
                      Pin *pin) {
    DimTable *dims = search->cx->dims;
    Shape shape = search->cx->driver->analysis->values[input->id].type->shape;
    dims_set_facts(dims, COND_TRUE);
    if (dim_range(dims, pin->symbol).max <= 1)
        return false;
    Cond facts = search->lower_bounds;
    for (int axis = 0; axis < shape.rank; axis++) {
        bool is_own = shape.dims[axis] == pin->symbol;
        bool is_above_one = pin->escape == (is_own ? AXIS_IS_ONE : OTHER_AXIS_IS_ONE);
        facts = facts_union(dims, facts, cond_ge(dims, shape.dims[axis], 1 + is_above_one));
    }
    dims_set_facts(dims, facts);
    bool is_found = leaves_one_size(search, requirement, pin);
    dims_set_facts(dims, COND_TRUE);
    return is_found;
}

// Whether the op requires something of this operand size and the pinned symbol together.
static bool takes_part(const Probe *probe, Slot slot, Dim symbol) {
    const DimTable *dims = probe->cx->dims;
    if (!dim_is_int(slot.size))
        return slot.size != symbol && names_symbol(dims, slot.size, symbol);
    ProbeResult outcome = run_probe(probe, &slot, 1);
    array_each (requirement, outcome.requirements) {
        if (names_symbol(dims, requirement->condition, symbol) &&
            names_symbol(dims, requirement->condition, outcome.symbols[0]))
            return slot.size > 0;
    }
    return false;
}

// Of the constants that the op's requirement depends on, the first that holds the pinned size, or
// else the first. `place.value` is NULL if there is none.
static OriginStep constant_in_scope(Infer *cx, const Op *op, const Scope *scope, const Pin *pin) {
    OriginWalk walk = {cx, cx->arena, false, MOST_STEPS, LONGEST_TRACE};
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
            int score = 1 + 4 * (step->place.size == pin->sizes.max) + 2 * dim_is_int(slot->size) +
                        slot->is_element;
            if (is_baked(step) && score > best_score) {
                best = *step;
                best_score = score;
            }
        }
    }
    return best;
}

// An op in a function may pin the axis for one caller only.
static OriginStep find_baked_constant(Infer *cx, const Op *op, const Pin *pin) {
    const Analysis *analysis = cx->driver->analysis;
    OriginStep baked = constant_in_scope(cx, op, analysis->ops[op->id].scope, pin);
    const Value *first = values_at(op->inputs, 0);
    const ValueResult *other = first ? analysis->values[first->id].next : NULL;
    for (; other && !baked.place.value; other = other->next)
        baked = constant_in_scope(cx, op, other->scope, pin);
    return baked;
}

static void warn(Infer *cx, const Op *op, InputAxis place, const Pin *pin,
                 const OriginStep *baked) {
    static const char *const escapes[] = {
        [NO_ESCAPE] = "", [AXIS_IS_ONE] = " or 1", [OTHER_AXIS_IS_ONE] = " or another axis is 1"};
    Buffer text = {cx->arena};
    put_message(&text, cx, MESSAGE("runs only where {} is {}", pin->subject, pin->sizes.min));
    if (pin->sizes.max != pin->sizes.min)
        put_message(&text, cx, MESSAGE(" to {}", pin->sizes.max));
    put_message(&text, cx,
                MESSAGE("{}, though axis {} of `{}` is declared dynamic", escapes[pin->escape],
                        place.axis, place.input->name));
    if (baked->place.value) {
        put_message(&text, cx, MESSAGE("; that follows from the {}, which ", baked->place.size));
        put_origin(&text, cx, baked);
    }
    pass_at_op(cx, op);
    report_warning(cx, "pinned-axis", "{}", buffer_str(&text));
    if (pin->subject == pin->symbol)
        report_detail(cx, MESSAGE("help: if that size is meant, declare it, or pass --bind {}={}",
                                  pin->symbol, pin->sizes.min));
}

static bool warn_of_symbol(PinFinder *search, const Requirement *requirement, InputAxis place,
                           Dim symbol) {
    bool has_cases = dim_has_kind(search->cx->dims, requirement->condition, COND_OR);
    for (Escape escape = NO_ESCAPE; escape <= (has_cases ? OTHER_AXIS_IS_ONE : NO_ESCAPE);
         escape++) {
        Pin pin = {symbol, .escape = escape};
        if (!is_pinned(search, requirement, place.input, &pin))
            continue;
        OriginStep baked = find_baked_constant(search->cx, requirement->op, &pin);
        // `batch == 1 or seq == 1` may be a kernel's own limit, unless a constant holds the 1.
        if (escape == OTHER_AXIS_IS_ONE && baked.place.size != pin.sizes.max)
            return false;
        warn(search->cx, requirement->op, place, &pin, &baked);
        return true;
    }
    return false;
}

// Tries each input symbol in `part`, and stops at the first that the requirement pins.
static bool warn_of_symbols_in(PinFinder *search, const Requirement *requirement, Dim part) {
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
    if (!place->input || !warn_of_symbol(search, requirement, *place, part))
        return false;
    place->input = NULL;
    return true;
}

static PinFinder start_search(Infer *cx) {
    const Analysis *analysis = cx->driver->analysis;
    PinFinder search = {cx, arena_array(cx->arena, InputAxis, dims_symbol_count(cx->dims)),
                        COND_TRUE};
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

// Whether it has the form `a == b`. That holds at many sizes, so an `or` with it pins nothing.
static bool relates_sizes(const DimTable *dims, Cond condition) {
    DimView view = dim_view(dims, condition);
    return view.kind == COND_EQ && view.operands[1] == 0 &&
           dim_has_kind(dims, view.operands[0], DIM_SUM);
}

// Whether some part of the condition reads `n == 6`, `n <= 1` or `h*w == 49`.
static bool has_pinning_case(const DimTable *dims, Cond condition) {
    DimView view = dim_view(dims, condition);
    for (int i = 0; i < view.count && view.kind == COND_OR; i++)
        if (relates_sizes(dims, view.operands[i]))
            return false;
    for (int i = 0; i < view.count && (view.kind == COND_OR || view.kind == COND_AND); i++)
        if (has_pinning_case(dims, view.operands[i]))
            return true;
    if (view.kind != COND_EQ && (view.kind != COND_LE || view.operands[1] != 1))
        return false;
    return dim_has_kind(dims, view.operands[0], DIM_SYMBOL) || fixes_a_product(dims, view);
}

// Most requirements of a healthy model are passed over here, without a proof. In MLIR a static
// size is written on the op that needs it, and so is no surprise.
static bool may_pin(const Infer *cx, const Requirement *requirement) {
    const Dialect *dialect =
        requirement->op ? cx->driver->analysis->rules[requirement->op->kind->id].dialect : NULL;
    if (!requirement->op || (dialect && dialect->written_types_bind) ||
        dim_is_int(requirement->condition))
        return false;
    DimView view = dim_view(cx->dims, requirement->condition);
    return (view.kind == COND_LE && dim_has_kind(cx->dims, view.operands[0], DIM_SYMBOL)) ||
           has_pinning_case(cx->dims, requirement->condition);
}

void warn_of_pinned_axes(Infer *cx) {
    if (!cx->graph->entry || analysis_count(cx->driver->analysis, SEVERITY_ERROR))
        return;
    PinFinder search = {0};
    int disjunctions = 0;
    array_each (requirement, &cx->driver->analysis->requirements) {
        if (search.warnings == MOST_WARNINGS || probe_work(cx) > MOST_PROBE_WORK ||
            !may_pin(cx, requirement))
            continue;
        if (dim_has_kind(cx->dims, requirement->condition, COND_OR) &&
            ++disjunctions > MOST_DISJUNCTIONS)
            continue;
        if (!search.axes)
            search = start_search(cx);
        search.warnings += warn_of_symbols_in(&search, requirement, requirement->condition);
    }
}

// Turns checks into ops, in the graph's dialect.
#include "transforms/guard/guard.h"

#include "infer/rewrite.h"
#include "transforms/guard/speller.h"
#include "transforms/interface.h"

typedef struct Emitter {
    GuardSite site;
    const Speller *speller;
    const ProgramStep *steps;
    Value **values; // by step; NULL until it is emitted
    const ProgramCheck *check;
} Emitter;

static Value *spelled(const Emitter *emitter, Value *value) {
    if (!value)
        give_up(emitter->site.graph->arena->budget, SHAPED_USAGE,
                "the result would need `%.*s`, which it cannot check: %s",
                STR_ARGS(emitter->check->text), emitter->speller->lack);
    return value;
}

static Value *apply(Emitter *emitter, Opcode kind, Values operands) {
    return spelled(emitter, emitter->speller->apply(&emitter->site, kind, operands));
}

static bool is_natural(const ProgramStep *step) {
    return step->kind == STEP_DIMENSION || (step->kind == STEP_CONSTANT && step->number >= 0);
}

// A truncated quotient is one too high if the remainder and the divisor have opposite signs.
static Value *rounded_down(Emitter *emitter, Value *quotient, Value *dividend, Value *divisor) {
    Value *product = apply(emitter, STEP_MUL, VALUES(quotient, divisor));
    Value *remainder = apply(emitter, STEP_SUB, VALUES(dividend, product));
    Value *sign = apply(emitter, STEP_MUL, VALUES(remainder, divisor));
    Value *minus_one = emitter->speller->constant(&emitter->site, -1);
    Value *is_high = apply(emitter, STEP_LE, VALUES(sign, minus_one));
    Value *lower = apply(emitter, STEP_ADD, VALUES(quotient, minus_one));
    return apply(emitter, STEP_SELECT, VALUES(is_high, lower, quotient));
}

static Value *value_of_step(Emitter *emitter, int index);

static Value *emit_step(Emitter *emitter, const ProgramStep *step) {
    GuardSite *site = &emitter->site;
    if (step->kind == STEP_CONSTANT)
        return emitter->speller->constant(site, step->number);
    if (step->kind <= STEP_VALUE) {
        Value *input = site->graph->entry->body.inputs.items[step->a];
        return spelled(emitter, emitter->speller->read(site, input, (int)step->number));
    }
    Value *a = value_of_step(emitter, step->a), *b = value_of_step(emitter, step->b);
    if (step->kind == STEP_SELECT)
        return apply(emitter, STEP_SELECT, VALUES(value_of_step(emitter, step->condition), a, b));
    Value *result = apply(emitter, step->kind, VALUES(a, b));
    bool may_round_up = step->kind == STEP_FLOOR_DIV && !(is_natural(&emitter->steps[step->a]) &&
                                                          is_natural(&emitter->steps[step->b]));
    return may_round_up ? rounded_down(emitter, result, a, b) : result;
}

static Value *value_of_step(Emitter *emitter, int index) {
    if (!emitter->values[index])
        emitter->values[index] = emit_step(emitter, &emitter->steps[index]);
    return emitter->values[index];
}

static const Speller *speller_for(const Graph *graph) {
    if (graph_has_domain(graph, "stablehlo"))
        return &stablehlo_speller;
    return graph->is_fully_typed ? &arith_speller : &onnx_speller;
}

void insert_guards(Graph *graph, const InputChecks *checks) {
    if (checks->checks.count == 0)
        return;
    if (entry_has_callers(graph))
        give_up(graph->arena->budget, SHAPED_USAGE,
                "the result would need `%.*s`, which may not hold for the other callers of `%.*s`",
                STR_ARGS(checks->checks.items[0].text), STR_ARGS(graph->entry->name));
    const Region *body = &graph->entry->body;
    Emitter emitter = {{graph, editor_of(graph), {body, body->first}},
                       speller_for(graph),
                       checks->steps.items,
                       arena_array(graph->arena, Value *, checks->steps.count)};
    array_each (check, &checks->checks) {
        emitter.check = check;
        emitter.speller->require(
            &emitter.site, value_of_step(&emitter, check->step),
            arena_printf(graph->arena, GUARD_PREFIX "%.*s", STR_ARGS(check->text)));
    }
}

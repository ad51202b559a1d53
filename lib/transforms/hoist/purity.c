// Which ops may be moved. The verdict `always` is not enough: a load within bounds is safe, but may
// give another value on each trip.
#include "transforms/hoist/loops.h"

#include "ir/calls.h"
#include "ir/parameters.h"
#include "transforms/growth.h"

// A longer chain of calls counts as a recursive one.
enum { MOST_CALL_DEPTH = 32 };

// False for a memref, a token, a pointer, or any other type that may stand for state.
static bool are_values(Values values) {
    for (int i = 0; i < values.count; i++) {
        const Type *type = values.items[i] ? values.items[i]->written : NULL;
        if (!type || (type->kind == TYPE_OPAQUE && !type_is_named(type, "vector")) ||
            type_is_memref(type))
            return false;
    }
    return true;
}

static bool is_pure_kind(const OpKind *kind) {
    static const char *const domains[] = {"stablehlo", "chlo",   "sdy",     "arith",  "math",
                                          "index",     "func",   "scf",     "tensor", "linalg",
                                          "shape",     "affine", "complex", "tosa",   "vector"};
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        if (str_is(kind->domain, domains[i]))
            return !str_is(kind->name,
                           "stablehlo.optimization_barrier"); // its job is to stop code motion
    return false;
}

static void read_region(Hoister *hoister, const Region *region, Callee *summary);

static void read_op(Hoister *hoister, const Op *op, Callee *summary) {
    budget_spend(hoister->graph->arena->budget, 1);
    summary->is_pure &= is_pure_kind(op->kind) && are_values(op->inputs) && are_values(op->outputs);
    const Function *function = callee_of(hoister->graph, op);
    if (function) {
        const Callee *callee = read_callee(hoister, function);
        summary->is_pure &= callee->is_pure;
        summary->is_finite &= callee->is_finite;
    }
    for (const Region *region = op->regions; region; region = region->next)
        read_region(hoister, region, summary);
}

static void read_region(Hoister *hoister, const Region *region, Callee *summary) {
    for (const Region *block = region; block; block = block->next_block) {
        region_each_op (op, block) {
            read_op(hoister, op, summary);
        }
    }
}

// While a function is being read its entry is neither pure nor finite, which a recursive call sees.
const Callee *read_callee(Hoister *hoister, const Function *function) {
    Callee *callee = &hoister->callees[function->id];
    if (callee->is_known || hoister->call_depth == MOST_CALL_DEPTH)
        return callee;
    callee->is_known = true;
    Callee summary = {.is_known = true, .is_pure = function->has_body, .is_finite = true};
    hoister->call_depth++;
    read_region(hoister, &function->body, &summary);
    hoister->call_depth--;
    summary.printed_size = printed_size(function);
    *callee = summary;
    return callee;
}

bool is_speculatable(Hoister *hoister, const Op *op) {
    const Analysis *analysis = hoister->analysis;
    const OpResult *result = op->id < analysis->graph->op_count ? &analysis->ops[op->id] : NULL;
    if (!result || !result->op || result->verdict.when != COND_TRUE || op->outputs.count == 0)
        return false;
    Callee summary = {.is_pure = true};
    read_op(hoister, op, &summary);
    return summary.is_pure;
}

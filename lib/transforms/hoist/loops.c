#include "transforms/hoist/loops.h"

#include "ir/escapes.h"
#include "transforms/growth.h"

// A longer chain of calls counts as a recursive one.
enum { MOST_CALL_DEPTH = 32 };

static const LoopForm forms[] = {{"stablehlo.while", 0, 0, 1}, {"scf.for", 3, 1, 0}};

Hoister hoister_new(Graph *graph, const Analysis *analysis) {
    return (Hoister){graph, editor_of(graph), analysis,
                     arena_array(graph->arena, Callee, graph->functions.count)};
}

bool has_loops(const Graph *graph) {
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (map_get(&graph->kinds_by_name, str_of(forms[i].kind)))
            return graph->is_fully_typed;
    return false;
}

static bool has_form(const Op *op, const LoopForm *form) {
    const Region *body = op_region(op, form->body);
    int carried = op->inputs.count - form->first_operand;
    for (const Region *region = op->regions; region; region = region->next)
        if (region->next_block || region->inputs.count != form->first_argument + carried)
            return false;
    return body && body->outputs.count == carried && op->outputs.count == carried;
}

const LoopForm *loop_form(const Op *op) {
    for (size_t i = 0; op->regions && !op->is_broken && i < COUNT_OF(forms); i++)
        if (str_is(op->kind->name, forms[i].kind) && has_form(op, &forms[i]))
            return &forms[i];
    return NULL;
}

const Function *called_body(const Graph *graph, const Op *op) {
    const Function *function = str_is(op->kind->name, "func.call") ? callee_of(graph, op) : NULL;
    bool is_plain = function && is_one_block(function) &&
                    function->body.inputs.count == op->inputs.count &&
                    function->body.outputs.count == op->outputs.count;
    return is_plain ? function : NULL;
}

// Purity. A verdict does not settle it: a load within bounds is always safe, but may give another
// value on each trip.

static bool are_values(Values values) {
    for (int i = 0; i < values.count; i++) {
        const Type *type = values.items[i] ? values.items[i]->written : NULL;
        if (!type || type->kind == TYPE_OPAQUE || type_is_memref(type))
            return false;
    }
    return true;
}

static bool is_pure_kind(const OpKind *kind) {
    static const char *const domains[] = {"stablehlo", "chlo", "sdy",    "arith",  "math", "index",
                                          "func",      "scf",  "tensor", "linalg", "shape"};
    for (size_t i = 0; i < COUNT_OF(domains); i++)
        if (str_is(kind->domain, domains[i]))
            return !str_is(kind->name, "stablehlo.optimization_barrier"); // it is there to stay put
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

// Operands

bool is_defined_in(Editor *editor, const Value *value, const Op *op) {
    const Op *owner = owner_of_block(editor, block_of_value(editor, value));
    while (owner && owner != op)
        owner = owner_of_block(editor, before_op(editor, owner).block);
    return owner != NULL;
}

typedef struct Test {
    Editor *editor;
    const Op *whole;
    bool (*holds)(void *, const Value *);
    void *argument;
} Test;

static bool passes(const Test *test, const Op *op) {
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *operand = op->inputs.items[i];
        bool is_inner =
            operand && op != test->whole && is_defined_in(test->editor, operand, test->whole);
        if (operand && !is_inner && !test->holds(test->argument, operand))
            return false;
    }
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            region_each_op (inner, block) {
                if (!passes(test, inner))
                    return false;
            }
        }
    }
    return true;
}

bool all_operands(Editor *editor, const Op *op, bool (*holds)(void *, const Value *),
                  void *argument) {
    return passes(&(Test){editor, op, holds, argument}, op);
}

// Which ops are loops, and what an op inside one depends on.
#include "transforms/hoist/loops.h"

#include "ir/calls.h"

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

static size_t count_in(const Region *first, bool is_in_loop) {
    size_t count = 0;
    for (const Region *block = first; block; block = block->next_block) {
        region_each_op (op, block) {
            count += is_in_loop;
            for (const Region *region = op->regions; region; region = region->next)
                count += count_in(region, is_in_loop || loop_form(op));
        }
    }
    return count;
}

size_t count_ops_in_loops(const Graph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->functions.count && has_loops(graph); i++)
        count += count_in(&graph->functions.items[i]->body, false);
    return count;
}

#include "ir/calls.h"

const Attr *direct_callee(const Op *op) {
    if (op->is_broken)
        return NULL;
    if (str_is(op->kind->name, "func.call"))
        return attrs_find(op->attrs, "callee");
    return str_ends_with(op->kind->name, ".composite") ? attrs_find(op->attrs, "decomposition")
                                                       : NULL;
}

const Function *callee_of(const Graph *graph, const Op *op) {
    const Attr *callee = op->attrs.count ? direct_callee(op) : NULL;
    return callee && callee->kind == ATTR_STRING ? graph_find_function(graph, callee->string)
                                                 : NULL;
}

bool is_one_block(const Function *function) {
    const Region *body = &function->body;
    return body->last && !body->next_block && body->last->inputs.items == body->outputs.items;
}

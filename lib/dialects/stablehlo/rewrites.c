// Ops that change nothing, and the edits that StableHLO's rewrites share.
#include "dialects/stablehlo/rewrites.h"

#include "dialects/stablehlo/stablehlo.h"

DimList known_numbers(Rewriter *rw, int input) {
    DimList list = input_ints(rw->cx, input);
    return list.count >= 0 && dim_list_is_numeric(list) ? list : (DimList){-1, NULL};
}

bool has_static_results(const Rewriter *rw) {
    Values results = rw->cx->op->outputs;
    for (int i = 0; i < results.count; i++) {
        const Type *type = results.items[i]->written;
        if (!type || (type->kind != TYPE_OPAQUE && !type->is_static))
            return false;
    }
    return true;
}

Op *recast(Rewriter *rw, const char *kind, int operands) {
    const Op *op = rw->cx->op;
    rw->changes++;
    return edit_recast_op(rw->editor, op, kind, (Values){op->inputs.items, operands});
}

void set_int_attr(Rewriter *rw, const Op *op, const char *name, int64_t number) {
    edit_set_attr(rw->editor, op, (Attr){str_of(name), ATTR_INT, .integer = number}, NULL);
}

void set_list_attr(Rewriter *rw, const Op *op, const char *name, DimList list) {
    const int64_t *ints = arena_copy(rw->cx->arena, list.at, (size_t)list.count * sizeof(Dim));
    edit_set_attr(rw->editor, op, (Attr){str_of(name), ATTR_INTS, list.count, .ints = ints}, NULL);
}

void set_padding_attr(Rewriter *rw, const Op *op, DimList amounts) {
    const Type *type = type_tensor(rw->graph->types, DTYPE_I64, SHAPE(amounts.count / 2, 2));
    const Tensor *tensor = edit_int_tensor(rw->editor, type, amounts.at);
    edit_set_attr(rw->editor, op, (Attr){str_of("padding"), ATTR_TENSOR, .tensor = tensor}, NULL);
}

// An op with another dialect's attribute, such as a sharding, is kept even if it only copies.
static bool has_foreign_attr(const Op *op) {
    for (int i = 0; i < op->attrs.count; i++)
        if (memchr(op->attrs.items[i].name.data, '.', op->attrs.items[i].name.size))
            return true;
    return false;
}

void rewrite_copy(Rewriter *rw) {
    if (!has_foreign_attr(rw->cx->op))
        replace_result(rw, rw->cx->op->inputs.items[0]);
}

// Whether element i of the attribute is `step*i`.
static bool counts_by(Rewriter *rw, const char *name, int step) {
    DimList list = list_of(rw->cx, find_attr(rw->cx, name));
    for (int i = 0; i < list.count; i++)
        if (list.at[i] != (Dim)step * i)
            return false;
    return list.count >= 0;
}

// Between equal shapes, axes in another order would transpose.
void rewrite_broadcast(Rewriter *rw) {
    if (counts_by(rw, "broadcast_dimensions", 1))
        rewrite_copy(rw);
}

void rewrite_transposition(Rewriter *rw) {
    if (counts_by(rw, "permutation", 1))
        rewrite_copy(rw);
}

// The types must agree too, so the high padding is 0 if the other two are.
void rewrite_padding(Rewriter *rw) {
    if (counts_by(rw, "edge_padding_low", 0) && counts_by(rw, "interior_padding", 0))
        rewrite_copy(rw);
}

// A reshape goes if it changes nothing, or undoes the reshape before it.
void rewrite_static_reshape(Rewriter *rw) {
    const Op *op = rw->cx->op, *before = op->inputs.items[0]->op;
    if (rule_of(rw, before) == rw->cx->rule && !has_foreign_attr(before) && !has_foreign_attr(op))
        replace_result(rw, before->inputs.items[0]);
    rewrite_copy(rw);
}

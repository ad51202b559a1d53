// The tables of MLIR's own dialects, and the rules that dialects built on MLIR share.
#include "dialects/mlir/mlir.h"

void infer_as_written(Infer *cx) {
    for (int i = 0; i < output_count(cx); i++)
        set_type(cx, i, written_type(cx, i));
}

void infer_effect(Infer *cx) {
    if (cx->rule->data)
        has_effect(cx, cx->rule->data);
    infer_as_written(cx);
}

void set_scalar(Infer *cx, DType dtype, Dim value) {
    const Type *written = written_type(cx, 0);
    if (!type_has_elements(written))
        return;
    TypeKind kind = written == cx->nothing.type ? TYPE_SCALAR : written->kind;
    set_type(cx, 0, type_intern(cx->types, &(Type){kind, dtype, SCALAR_SHAPE}));
    set_fill(cx, 0, value);
}

void infer_choice(Infer *cx, Cond condition) {
    if (op_region_count(cx->op) == 2)
        infer_branches(cx, (Cond[]){condition, cond_not(cx->dims, condition)});
    else
        invalid_op(cx, "has {} regions, but needs 2", op_region_count(cx->op));
}

void infer_if(Infer *cx) {
    infer_choice(cx, input_cond(cx, 0));
}

void infer_inlined(Infer *cx) {
    const Region *body = require_region(cx, 0);
    if (body)
        set_infos(cx, 0, infer_region(cx, body, (ValueInfos){NULL, 0}, COND_TRUE));
}

void infer_constant(Infer *cx) {
    const Attr *value = find_attr(cx, "value");
    const Type *written = written_type(cx, 0);
    if (!value) {
        invalid_op(cx, "has no `value`");
    } else if (value->kind == ATTR_TENSOR) {
        if (type_has_elements(written))
            set_info(cx, 0, info_of_literal(cx, value->tensor));
    } else if (value->kind == ATTR_INT && written->kind == TYPE_SCALAR) {
        if (written->dtype == DTYPE_I1)
            set_scalar(cx, DTYPE_I1, value->integer != 0);
        else if (dtype_is(cx->types, written->dtype, CLASS_INTEGER))
            set_scalar(cx, written->dtype, value->integer);
    }
}

// The reader puts this op in the place of a value that is defined further down.
static void infer_forward_reference(Infer *cx) {
    never_safe(cx, "its value is defined further down");
}

static const OpRule builtin_rules[] = {
    {"forward_reference", .inputs = {0, 0}, infer_forward_reference},
    {NULL},
};

static const OpTable tables[] = {
    {"builtin", builtin_rules},
    {"func", mlir_func_rules, TIES_NONE},
    {"arith", mlir_arith_rules, TIES_ONE_SHAPE},
    {"index", mlir_index_rules},
    {"math", mlir_math_rules, TIES_ONE_SHAPE},
    {"shape", mlir_shape_rules, TIES_NONE},
    {"cf", mlir_cf_rules},
    {"ub", mlir_ub_rules},
    {NULL},
};

const Dialect mlir_dialect = {.tables = tables, .written_types_bind = true};

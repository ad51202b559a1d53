// The shape dialect. A shape is a tensor of `index` or a `!shape.shape`, and a size is an `index`
// or a `!shape.size`.
//
// Values of the two opaque types carry no contents, so each is evaluated on demand from its
// defining ops. They may also hold an error, which propagates harmlessly until an op needs numbers.
// That op then requires the conditions under which there is no error.
#include "dialects/mlir/mlir.h"
#include "infer/pass.h"

// A shape's sizes, or one size alone. They mean something only where `is_valid`.
typedef struct Extents {
    Shape list;
    Cond is_valid;
} Extents;

typedef struct Evaluator {
    Infer *cx;
    int steps_left;
} Evaluator;

// What OpRule.data points to, for the ops that compute extents.
typedef struct ShapeOp {
    Extents (*compute)(Evaluator *evaluator, const Op *op);
    bool gives_size;
} ShapeOp;

enum { MOST_STEPS = 64 };
static const Extents no_extents = {{RANK_UNKNOWN, NULL}, DIM_UNKNOWN};

static void infer_extents(Infer *cx);

static const OpRule *rule_of(Infer *cx, const Op *op) {
    return op ? pass_rule(pass_analysis(cx), op, &mlir_dialect) : NULL;
}

static const ValueInfo *operand_info(const Infer *cx, const Op *op, int input) {
    const Value *value = values_at(op->inputs, input);
    return value ? &cx->infos[value->id] : &cx->nothing;
}

static Extents one_size(Infer *cx, Dim size, Cond is_valid) {
    return (Extents){shape_copy(cx, SHAPE(size)), is_valid};
}

static Extents operand_extents(Evaluator *evaluator, const Op *op, int input) {
    Infer *cx = evaluator->cx;
    const ValueInfo *info = operand_info(cx, op, input);
    if (info->type->kind != TYPE_OPAQUE) {
        DimList sizes = info_elements(cx, relied_on(cx, info));
        bool is_list = dtype_is(cx->types, info->type->dtype, CLASS_INTEGER) &&
                       info->type->shape.rank <= 1 && sizes.count >= 0 && sizes.count <= MAX_RANK;
        return is_list ? (Extents){shape_of_list(cx, sizes), COND_TRUE} : no_extents;
    }
    const Op *source = op->inputs.items[input]->op;
    const OpRule *rule = rule_of(cx, source);
    if (!rule || rule->infer != infer_extents || evaluator->steps_left-- <= 0)
        return no_extents;
    return ((const ShapeOp *)rule->data)->compute(evaluator, source);
}

// Shapes

static Extents compute_same(Evaluator *evaluator, const Op *op) {
    return operand_extents(evaluator, op, 0);
}

static Extents compute_shape_of(Evaluator *evaluator, const Op *op) {
    const Type *type = operand_info(evaluator->cx, op, 0)->type;
    return str_starts_with(type->spelling, "!shape.") ? no_extents
                                                      : (Extents){type->shape, COND_TRUE};
}

static Extents compute_constant(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    const Attr *sizes = attrs_find(op->attrs, "shape");
    Shape list = shape_of_list(cx, as_ints(cx, sizes ? sizes : attrs_find(op->attrs, "value")));
    return list.rank < 0 ? no_extents : (Extents){list, COND_TRUE};
}

static Extents compute_concat(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    Extents all = {shape_new(cx, MAX_RANK), COND_TRUE};
    all.list.rank = 0;
    for (int input = 0; input < op->inputs.count; input++) {
        Extents part = operand_extents(evaluator, op, input);
        if (part.list.rank < 0 || all.list.rank + part.list.rank > MAX_RANK)
            return no_extents;
        for (int i = 0; i < part.list.rank; i++)
            all.list.dims[all.list.rank++] = part.list.dims[i];
        all.is_valid = cond_and(cx->dims, all.is_valid, part.is_valid);
    }
    return all;
}

static Dim broadcast_size(DimTable *dims, Dim a, Dim b, Cond *is_valid) {
    Cond either_stretches = cond_or(dims, cond_eq(dims, a, 1), cond_eq(dims, b, 1));
    *is_valid = cond_and(dims, *is_valid, cond_or(dims, cond_eq(dims, a, b), either_stretches));
    return cond_ne(dims, b, 1) == COND_TRUE ? b : dim_bcast(dims, a, b);
}

static Extents compute_broadcast(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    Extents all = operand_extents(evaluator, op, 0);
    for (int input = 1; input < op->inputs.count; input++) {
        Extents next = operand_extents(evaluator, op, input);
        Shape a = all.list, b = next.list;
        if (a.rank < 0 || b.rank < 0)
            return no_extents;
        all = (Extents){shape_copy(cx, a.rank < b.rank ? b : a),
                        cond_and(cx->dims, all.is_valid, next.is_valid)};
        for (int i = 1; i <= a.rank && i <= b.rank; i++)
            all.list.dims[all.list.rank - i] =
                broadcast_size(cx->dims, a.dims[a.rank - i], b.dims[b.rank - i], &all.is_valid);
    }
    return all;
}

// Sizes

static Extents size_at(Evaluator *evaluator, const Op *op, Extents shape) {
    Extents index = operand_extents(evaluator, op, 1);
    Dim axis = shape_dim(index.list, 0);
    if (!dim_is_int(axis) || axis < 0 || axis >= shape.list.rank)
        return no_extents;
    return one_size(evaluator->cx, shape.list.dims[axis],
                    cond_and(evaluator->cx->dims, shape.is_valid, index.is_valid));
}

static Extents compute_extent(Evaluator *evaluator, const Op *op) {
    return size_at(evaluator, op, operand_extents(evaluator, op, 0));
}

static Extents compute_dim(Evaluator *evaluator, const Op *op) {
    return size_at(evaluator, op, compute_shape_of(evaluator, op));
}

static Extents compute_product(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    Extents shape = operand_extents(evaluator, op, 0);
    return one_size(cx, shape_size(cx, shape.list), shape.is_valid);
}

static Extents compute_rank(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    const Type *type = operand_info(cx, op, 0)->type;
    if (type->kind == TYPE_TENSOR)
        return one_size(cx, shape_dim(type->shape, 0), COND_TRUE);
    Extents shape = operand_extents(evaluator, op, 0);
    return one_size(cx, shape.list.rank < 0 ? DIM_UNKNOWN : shape.list.rank, shape.is_valid);
}

static Extents compute_arithmetic(Evaluator *evaluator, const Op *op) {
    Infer *cx = evaluator->cx;
    Fold fold = (Fold)rule_of(cx, op)->variant;
    Extents left = operand_extents(evaluator, op, 0), right = operand_extents(evaluator, op, 1);
    Dim a = shape_dim(left.list, 0), b = shape_dim(right.list, 0);
    Cond is_valid = cond_and(cx->dims, left.is_valid, right.is_valid);
    if (fold == FOLD_FLOOR_DIV)
        is_valid = cond_and(cx->dims, is_valid, cond_ne(cx->dims, b, 0));
    return one_size(cx, fold_element(cx, fold, DTYPE_INDEX, a, b), is_valid);
}

// Rules

static Extents evaluate(Infer *cx, Extents (*compute)(Evaluator *, const Op *)) {
    return compute(&(Evaluator){cx, MOST_STEPS}, cx->op);
}

static bool require_valid(Infer *cx, Extents extents) {
    return require(cx, extents.is_valid,
                   "depends on shapes that do not broadcast, or on a division by 0");
}

static void infer_extents(Infer *cx) {
    const ShapeOp *row = cx->rule->data;
    if (written_type(cx, 0)->kind == TYPE_OPAQUE && cx->rule->variant != FOLD_FLOOR_DIV)
        return;
    Extents extents = evaluate(cx, row->compute);
    if (written_type(cx, 0)->kind == TYPE_OPAQUE) {
        safe_if(cx, extents.is_valid, "the divisor may be 0");
    } else if (!require_valid(cx, extents)) {
        return;
    } else if (row->gives_size) {
        set_scalar(cx, DTYPE_INDEX, shape_dim(extents.list, 0));
    } else if (extents.list.rank >= 0) {
        set_tensor(cx, 0, DTYPE_INDEX, SHAPE(extents.list.rank));
        Dim *elements = new_elements(cx, 0);
        for (int i = 0; elements && i < extents.list.rank; i++)
            elements[i] = extents.list.dims[i];
    }
}

static Cond extents_are_equal(Infer *cx) {
    Evaluator evaluator = {cx, MOST_STEPS};
    Extents first = operand_extents(&evaluator, cx->op, 0);
    Cond are_equal = COND_TRUE;
    for (int i = 1; i < input_count(cx); i++) {
        Extents next = operand_extents(&evaluator, cx->op, i);
        if (first.list.rank < 0 || next.list.rank < 0 || first.is_valid != COND_TRUE ||
            next.is_valid != COND_TRUE)
            return DIM_UNKNOWN;
        if (first.list.rank != next.list.rank)
            return COND_FALSE;
        for (int axis = 0; axis < first.list.rank; axis++)
            are_equal = cond_and(cx->dims, are_equal,
                                 cond_eq(cx->dims, first.list.dims[axis], next.list.dims[axis]));
    }
    return are_equal;
}

static void infer_shape_eq(Infer *cx) {
    set_scalar(cx, DTYPE_I1, extents_are_equal(cx));
}

static void infer_is_broadcastable(Infer *cx) {
    set_scalar(cx, DTYPE_I1, evaluate(cx, compute_broadcast).is_valid);
}

static void infer_cstr_eq(Infer *cx) {
    require(cx, extents_are_equal(cx), "is given shapes that differ");
}

static void infer_cstr_broadcastable(Infer *cx) {
    require_valid(cx, evaluate(cx, compute_broadcast));
}

static void infer_cstr_require(Infer *cx) {
    require(cx, input_cond(cx, 0), "is given a condition that is false");
}

#define COMPUTED(name, min, max, compute, gives_size, fold)                                        \
    {                                                                                              \
        name, .inputs = {min, max}, infer_extents, .flags = OP_ANY | OP_TOTAL, .variant = (fold),  \
              .data = &(const ShapeOp) {                                                           \
            compute, gives_size                                                                    \
        }                                                                                          \
    }
#define SHAPE_OP(name, min, max, compute) COMPUTED(name, min, max, compute, false, FOLD_NONE)
#define SIZE_OP(name, count, compute, fold) COMPUTED(name, count, count, compute, true, fold)

// clang-format off
const OpRule mlir_shape_rules[] = {
    SHAPE_OP("shape_of",           1, 1,    compute_shape_of),
    SHAPE_OP("const_shape",        0, 0,    compute_constant),
    SHAPE_OP("from_extents",       0, MANY, compute_concat),
    SHAPE_OP("from_extent_tensor", 1, 1,    compute_same),
    SHAPE_OP("to_extent_tensor",   1, 1,    compute_same),
    SHAPE_OP("broadcast",          1, MANY, compute_broadcast),
    SHAPE_OP("concat",             2, 2,    compute_concat),
    SIZE_OP("const_size",    0, compute_constant,   FOLD_NONE),
    SIZE_OP("index_to_size", 1, compute_same,       FOLD_NONE),
    SIZE_OP("size_to_index", 1, compute_same,       FOLD_NONE),
    SIZE_OP("get_extent",    2, compute_extent,     FOLD_NONE),
    SIZE_OP("dim",           2, compute_dim,        FOLD_NONE),
    SIZE_OP("num_elements",  1, compute_product,    FOLD_NONE),
    SIZE_OP("rank",          1, compute_rank,       FOLD_NONE),
    SIZE_OP("add",           2, compute_arithmetic, FOLD_ADD),
    SIZE_OP("mul",           2, compute_arithmetic, FOLD_MUL),
    SIZE_OP("div",           2, compute_arithmetic, FOLD_FLOOR_DIV),
    {"shape_eq",           .inputs = {1, MANY}, infer_shape_eq,           .flags = OP_ANY},
    {"is_broadcastable",   .inputs = {1, MANY}, infer_is_broadcastable,   .flags = OP_ANY},
    {"const_witness",      .inputs = {0, 0},    infer_as_written},
    {"cstr_eq",            .inputs = {1, MANY}, infer_cstr_eq,            .flags = OP_ANY},
    {"cstr_broadcastable", .inputs = {2, MANY}, infer_cstr_broadcastable, .flags = OP_ANY},
    {"cstr_require",       .inputs = {1, 1},    infer_cstr_require},
    {"assuming",           .inputs = {1, 1},    infer_inlined,            .flags = OP_ANY, .ties = TIES_ALIGNED},
    {"assuming_all",       .inputs = {1, MANY}, infer_as_written,         .flags = OP_ANY},
    {"assuming_yield",     .inputs = {0, MANY}, infer_as_written,         .flags = OP_ANY | OP_TOTAL},
    {NULL},
};
// clang-format on

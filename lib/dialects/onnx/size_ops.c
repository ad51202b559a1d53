// Size arithmetic in ONNX's operators, for the simplifier. Each is spelled as the model's opset has
// it, or not at all.
#include "dialects/onnx/rewrites.h"

// onnx-mlir's text has no initializers, and a model of other domains' ops may not import this one.
static bool applies_to(const Graph *graph, const Op *op) {
    return !graph->is_fully_typed && str_is(op->kind->domain, "onnx");
}

static const Value *apply(Rewriter *rw, const char *kind, Values inputs, const Type *type) {
    return rewrite_insert(rw, kind, inputs, type)->outputs.items[0];
}

static const Value *with_int(Rewriter *rw, const Value *result, const char *name, int64_t number) {
    edit_set_attr(rw->editor, result->op, (Attr){str_of(name), ATTR_INT, .integer = number}, NULL);
    return result;
}

// At the top of the function, where every subgraph sees it. Before IR version 4 an initializer is
// an input too, and a subgraph can take no more of those.
static const Value *constant(Rewriter *rw, const Tensor *tensor) {
    if (!dtype_to_onnx(tensor->type->dtype))
        return NULL;
    return edit_add_constant(rw->editor, rw->scopes.items[rw->first_scope], str_of("constant"),
                             tensor);
}

static const Value *read_sizes(Rewriter *rw, const Value *tensor, int first, const Type *type) {
    int64_t rank = info_of(rw, tensor)->type->shape.rank, end = first + type->size;
    if (type->shape.rank != 1 || (type->size != rank && rw->cx->opset < 15))
        return NULL;
    const Value *sizes = apply(rw, "onnx.Shape", VALUES((Value *)tensor), type);
    if (first > 0)
        with_int(rw, sizes, "start", first);
    return end < rank ? with_int(rw, sizes, "end", end) : sizes;
}

static const Value *pick(Rewriter *rw, const Value *list, const int64_t *indices,
                         const Type *type) {
    const Value *where =
        constant_of(rw, type_tensor(rw->cx->types, DTYPE_I64, type->shape), indices);
    return where ? apply(rw, "onnx.Gather", VALUES((Value *)list, (Value *)where), type) : NULL;
}

static const Value *convert(Rewriter *rw, const Value *value, const Type *type) {
    if (rw->cx->opset < 6)
        return NULL;
    if (info_of(rw, value)->type->dtype != type->dtype)
        return with_int(rw, apply(rw, "onnx.Cast", VALUES((Value *)value), type), "to",
                        dtype_to_onnx(type->dtype));
    if (type->shape.rank == 0)
        return pick(rw, value, (int64_t[]){0}, type);
    const Value *target = constant_list(rw, (Dim[]){1}, 1);
    return apply(rw, "onnx.Reshape", VALUES((Value *)value, (Value *)target), type);
}

static const Value *arithmetic(Rewriter *rw, Fold fold, const Value *a, const Value *b,
                               const Type *type) {
    // The opset from which ONNX Runtime has each for integers.
    static const struct {
        const char *kind;
        int since;
    } ops[] = {
        [FOLD_ADD] = {"onnx.Add", 7}, [FOLD_SUB] = {"onnx.Sub", 7},  [FOLD_MUL] = {"onnx.Mul", 7},
        [FOLD_DIV] = {"onnx.Div", 7}, [FOLD_MOD] = {"onnx.Mod", 10}, [FOLD_MIN] = {"onnx.Min", 12},
        [FOLD_MAX] = {"onnx.Max", 12}};
    if (rw->cx->opset < ops[fold].since)
        return NULL;
    return apply(rw, ops[fold].kind, VALUES((Value *)a, (Value *)b), type);
}

static const Value *pack(Rewriter *rw, Values lists, const Type *type) {
    return with_int(rw, apply(rw, "onnx.Concat", lists, type), "axis", 0);
}

static bool regions_capture(__attribute__((unused)) const Op *op) {
    return true;
}

static bool gathers_from_nothing(const Rewriter *rw, const Value *value) {
    const Op *op = value->op;
    return op && str_is(op->kind->name, "onnx.Gather") && op->inputs.count == 2 &&
           info_of(rw, op->inputs.items[0])->type->size == 0;
}

// Makes each output a Gather from an empty tensor, which fails. The index is derived from the If's
// condition, so that no runtime evaluates it while folding constants.
static Values failing_outputs(Rewriter *rw, const Region *branch) {
    Infer *cx = rw->cx;
    int count = output_count(cx);
    if (count == 0 || count != branch->outputs.count || cx->opset < 6 ||
        gathers_from_nothing(rw, branch->outputs.items[0]))
        return (Values){0};
    Values outputs = {arena_raw_array(cx->arena, Value *, count), count};
    for (int i = 0; i < count; i++) {
        const Type *type = output_info(cx, i)->type;
        const Type *empty = type_tensor(cx->types, type->dtype, SHAPE(0));
        outputs.items[i] = type->kind == TYPE_TENSOR ? (Value *)constant_of(rw, empty, NULL) : NULL;
        if (!outputs.items[i])
            return (Values){0};
    }
    const Value *index =
        convert(rw, cx->op->inputs.items[0], type_tensor(cx->types, DTYPE_I64, shape_unknown()));
    for (int i = 0; i < count; i++)
        outputs.items[i] = (Value *)apply(
            rw, "onnx.Gather", VALUES(outputs.items[i], (Value *)index), cx->types->unknown);
    return outputs;
}

const SizeOps onnx_size_ops = {
    .applies_to = applies_to,
    .size_dtype = DTYPE_I64,
    .identity = "onnx.Identity",
    .constant = constant,
    .read_sizes = read_sizes,
    .pick = pick,
    .convert = convert,
    .arithmetic = arithmetic,
    .pack = pack,
    .regions_capture = regions_capture,
    .failing_outputs = failing_outputs,
};

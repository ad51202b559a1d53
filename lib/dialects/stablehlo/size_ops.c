// Size arithmetic in StableHLO's ops, for the simplifier. They are all ops that StableHLO's own
// shape refinement can evaluate, so a result with open sizes can still be refined.
#include "dialects/stablehlo/rewrites.h"

#include "rules/contents.h"

static const Value *apply(Rewriter *rw, const char *kind, Values inputs, const Type *type) {
    return type->kind == TYPE_TENSOR ? rewrite_insert(rw, kind, inputs, type)->outputs.items[0]
                                     : NULL;
}

static bool is_splat(const Tensor *tensor) {
    const int64_t *elements = tensor->data;
    for (int64_t i = 1; tensor->storage == TENSOR_INTS && i < tensor->type->size; i++)
        if (elements[i] != elements[0])
            return false;
    return tensor->storage == TENSOR_INTS && tensor->type->size > 1;
}

// At the top of the function, or of a region that captures nothing. A list of floats is no size,
// and is longer written out than computed.
static const Value *constant(Rewriter *rw, const Tensor *tensor) {
    const Type *type = tensor->type;
    const Region *block = rw->scopes.items[rw->first_scope];
    if (type->kind != TYPE_TENSOR || (tensor->storage == TENSOR_FLOATS && type->size > 1))
        return NULL;
    Tensor *written = arena_copy(rw->cx->arena, tensor, sizeof *tensor);
    written->is_splat = is_splat(tensor);
    Op *op = edit_insert_op(rw->editor, (Point){block, block->first}, "stablehlo.constant",
                            (Values){0}, 1);
    edit_set_attr(rw->editor, op, (Attr){str_of("value"), ATTR_TENSOR, .tensor = written}, NULL);
    edit_set_type(rw->editor, op->outputs.items[0], type);
    return op->outputs.items[0];
}

static const Value *read_sizes(Rewriter *rw, const Value *tensor, int first, const Type *type) {
    if (type->shape.rank != 0 || !tensor->written || tensor->written->shape.rank < 0 ||
        type_is_memref(tensor->written))
        return NULL;
    const Value *size = apply(rw, "stablehlo.get_dimension_size", VALUES((Value *)tensor), type);
    if (size)
        set_int_attr(rw, size->op, "dimension", first);
    return size;
}

// A value that is known to be a short list may still be written with a `?`.
static bool is_written_as_known(const Rewriter *rw, const Value *value) {
    return value->written && value->written->kind == TYPE_TENSOR && value->written->is_static &&
           info_of(rw, value)->type->is_static;
}

static const Value *pick(Rewriter *rw, const Value *list, const int64_t *indices,
                         const Type *type) {
    for (int64_t i = 1; i < type->size; i++)
        if (indices[i] != indices[0] + i)
            return NULL;
    if (!is_written_as_known(rw, list) || type->kind != TYPE_TENSOR)
        return NULL;
    const Type *run = type_tensor(rw->cx->types, type->dtype, SHAPE(type->size));
    const Value *slice = apply(rw, "stablehlo.slice", VALUES((Value *)list), run);
    set_list_attr(rw, slice->op, "start_indices", (DimList){1, indices});
    set_list_attr(rw, slice->op, "limit_indices", (DimList){1, (Dim[]){indices[0] + type->size}});
    set_list_attr(rw, slice->op, "strides", (DimList){1, (Dim[]){1}});
    return type->shape.rank ? slice : apply(rw, "stablehlo.reshape", VALUES((Value *)slice), type);
}

// StableHLO computes nothing in `index`, which only shape operands may have.
static bool is_computable(const Type *type) {
    return type->dtype != DTYPE_INDEX;
}

static const Value *convert(Rewriter *rw, const Value *value, const Type *type) {
    const Type *from = info_of(rw, value)->type;
    if (!is_written_as_known(rw, value) || !is_computable(from) || !is_computable(type))
        return NULL;
    return apply(rw, from->dtype == type->dtype ? "stablehlo.reshape" : "stablehlo.convert",
                 VALUES((Value *)value), type);
}

static const Value *arithmetic(Rewriter *rw, Fold fold, const Value *a, const Value *b,
                               const Type *type) {
    static const char *const kinds[FOLD_SELECT] = {
        [FOLD_ADD] = "stablehlo.add",      [FOLD_SUB] = "stablehlo.subtract",
        [FOLD_MUL] = "stablehlo.multiply", [FOLD_DIV] = "stablehlo.divide",
        [FOLD_MIN] = "stablehlo.minimum",  [FOLD_MAX] = "stablehlo.maximum"};
    return kinds[fold] ? apply(rw, kinds[fold], VALUES((Value *)a, (Value *)b), type) : NULL;
}

static const Value *pack(Rewriter *rw, Values lists, const Type *type) {
    const Value *list =
        is_computable(type) ? apply(rw, "stablehlo.concatenate", lists, type) : NULL;
    if (list)
        set_int_attr(rw, list->op, "dimension", 0);
    return list;
}

// XLA turns a reducer or a comparator into a computation of its own, which sees nothing outside it.
static bool regions_capture(const Op *op) {
    Str name = op->kind->name;
    return str_is(name, "stablehlo.while") || str_is(name, "stablehlo.if") ||
           str_is(name, "stablehlo.case");
}

const SizeOps stablehlo_size_ops = {
    .size_dtype = DTYPE_I32,
    .reads_single_sizes = true,
    .constant = constant,
    .read_sizes = read_sizes,
    .pick = pick,
    .convert = convert,
    .arithmetic = arithmetic,
    .pack = pack,
    .regions_capture = regions_capture,
};

// The edits that rewrites are made of: new ops, shared constants, and one value for another.
#include "infer/rewrite.h"

#include "rules/real.h"

const OpRule *rule_of(const Rewriter *rw, const Op *op) {
    bool is_analysed = op && op->id < rw->analysis->graph->op_count && !op->is_broken;
    return is_analysed ? rw->analysis->rules[op->kind->id].rule : NULL;
}

void rewrite_at(Rewriter *rw, const Op *op) {
    Infer *cx = rw->cx;
    cx->op = op;
    cx->rule = rule_of(rw, op);
    cx->failed = false;
    rw->point = before_op(rw->editor, op);
    rw->size_ops = NULL;
    if (!cx->rule)
        return;
    const KindRule *kind = &rw->analysis->rules[op->kind->id];
    const SizeOps *size_ops = kind->dialect ? kind->dialect->size_ops : NULL;
    if (rw->func_size_ops && str_is(op->kind->domain, "func"))
        size_ops = rw->func_size_ops;
    cx->opset = kind->opset;
    if (size_ops && (!size_ops->applies_to || size_ops->applies_to(rw->graph, op)))
        rw->size_ops = size_ops;
}

bool is_available(Rewriter *rw, const Value *value) {
    if (!value || value_changes(rw->graph, value)->is_erased)
        return false;
    const Region *block = block_of_value(rw->editor, value);
    for (size_t i = rw->first_scope; i < rw->scopes.count; i++)
        if (rw->scopes.items[i] == block)
            return true;
    return false;
}

void set_value_info(Rewriter *rw, const Value *value, ValueInfo info) {
    while (rw->infos.count < rw->graph->value_count)
        array_push(rw->cx->arena, &rw->infos, rw->cx->nothing);
    rw->cx->infos = rw->infos.items;
    rw->infos.items[value->id] = info;
}

Op *rewrite_insert(Rewriter *rw, const char *kind, Values inputs, const Type *type) {
    Op *op = edit_insert_op(rw->editor, rw->point, kind, inputs, 1);
    set_value_info(rw, op->outputs.items[0], (ValueInfo){type, NULL, COND_TRUE});
    if (rw->graph->is_fully_typed)
        edit_set_type(rw->editor, op->outputs.items[0],
                      edit_import_type(rw->editor, rw->cx->types, type));
    array_push(rw->cx->arena, &rw->inserted, op);
    return op;
}

// Constants

// The slot in `rw->constants` for this type and these elements; NULL if some element is not stored.
// Floats are compared by their bits, so 0 and -0 stay apart.
static void **constant_slot(Rewriter *rw, const Type *type, const Tensor *tensor) {
    int64_t key[1 + MOST_KNOWN] = {type->id};
    int64_t count = type->size;
    if (!is_small(type))
        return NULL;
    for (int64_t i = 0; i < count; i++) {
        double real;
        if (tensor_int(rw->cx->types, tensor, i, &key[1 + i]))
            continue;
        if (!tensor_float(tensor, i, &real))
            return NULL;
        memcpy(&key[1 + i], &real, sizeof real);
    }
    return map_slot_copying(rw->cx->arena, &rw->constants,
                            (Str){(const char *)key, (size_t)(1 + count) * sizeof *key});
}

static bool fits(const DTypeInfo *dtype, int64_t number) {
    int bits = dtype->bits - (dtype->class == CLASS_SIGNED);
    if (number < 0 && dtype->class != CLASS_SIGNED)
        return false;
    return bits < 0 || bits >= 63 || (number < 0 ? ~number : number) >> bits == 0;
}

// Makes a tensor of the elements; false if the type cannot hold them. Floats are converted into
// `data`, which has room for MOST_KNOWN doubles.
static bool encode(Infer *cx, const Type *type, const Dim *elements, void *data, Tensor *out) {
    const DTypeInfo *dtype = dtype_info(cx->types, type->dtype);
    bool is_float = dtype->class == CLASS_FLOAT;
    bool is_whole = dtype->class & (CLASS_BOOL | CLASS_INTEGER);
    bool fills_bytes = dtype->class == CLASS_BOOL || type->dtype == DTYPE_INDEX ||
                       dtype->bits >= (is_float ? 16 : 8);
    if (!is_small(type) || type->dtype >= DTYPE_BUILTIN_COUNT || type->dtype == DTYPE_TF32 ||
        !(is_float || is_whole) || !fills_bytes)
        return false;
    for (int64_t i = 0; i < type->size; i++) {
        if (is_float ? !real_to_double(cx, elements[i], (double *)data + i)
                     : !dim_is_int(elements[i]) || !fits(dtype, elements[i]))
            return false;
    }
    *out = (Tensor){type, is_float ? TENSOR_FLOATS : TENSOR_INTS, false,
                    is_float ? data : (const void *)elements};
    return true;
}

const Value *shared_constant(Rewriter *rw, const Value *constant) {
    const ValueInfo *info = info_of(rw, constant);
    const Tensor *tensor = info->contents ? info->contents->literal : NULL;
    const Dim *elements = info->contents && !tensor ? info_elements(rw->cx, info).at : NULL;
    double reals[MOST_KNOWN];
    Tensor encoded;
    if (elements && !dtype_is(rw->cx->types, info->type->dtype, CLASS_FLOAT) &&
        encode(rw->cx, info->type, elements, reals, &encoded))
        tensor = &encoded;
    void **slot = tensor ? constant_slot(rw, info->type, tensor) : NULL;
    if (slot && !is_available(rw, *slot))
        *slot = (void *)constant;
    return slot ? *slot : constant;
}

const Value *constant_of(Rewriter *rw, const Type *type, const Dim *elements) {
    Infer *cx = rw->cx;
    double reals[MOST_KNOWN];
    Tensor tensor;
    if (!rw->size_ops || !encode(cx, type, elements, reals, &tensor))
        return NULL;
    const Value *found = *constant_slot(rw, type, &tensor);
    if (is_available(rw, found))
        return found;
    tensor.data = arena_copy(cx->arena, tensor.data, (size_t)type->size * sizeof(Dim));
    Tensor *own = arena_copy(cx->arena, &tensor, sizeof tensor);
    own->type = edit_import_type(rw->editor, cx->types, type);
    const Value *constant = rw->size_ops->constant(rw, own);
    if (!constant)
        return NULL;
    set_value_info(rw, constant,
                   info_of_literal(cx, arena_copy(cx->arena, &tensor, sizeof tensor)));
    *constant_slot(rw, type, &tensor) = (void *)constant;
    return constant;
}

const Value *constant_list(Rewriter *rw, const Dim *elements, int count) {
    return constant_of(rw, type_tensor(rw->cx->types, DTYPE_I64, SHAPE(count)), elements);
}

// Uses

// Runtimes want each output of a block to be a distinct result of an op in that block. If `value`
// is not, an identity op is inserted to give the output.
static bool replace_output(Rewriter *rw, const Value *old, const Value *value) {
    const Region *block = block_of_value(rw->editor, old);
    for (const UseLink *use = first_use(rw->editor, old); use; use = use->next)
        if (use->block != block)
            return false;
    if (value->op && value->op->inputs.count && !is_listed_output(rw->editor, value) &&
        block_of_value(rw->editor, value) == block) {
        edit_replace_uses(rw->editor, old, value);
        return true;
    }
    const char *identity = rw->size_ops ? rw->size_ops->identity : NULL;
    if (!identity || !old->op || !old->op->inputs.count || str_is(old->op->kind->name, identity))
        return false;
    ValueInfo info = *info_of(rw, old);
    const Value *copy =
        rewrite_insert(rw, identity, VALUES((Value *)value), info.type)->outputs.items[0];
    set_value_info(rw, copy, info);
    edit_replace_uses(rw->editor, old, copy);
    return true;
}

bool replace_value(Rewriter *rw, const Value *old, const Value *value) {
    if (!value || old == value || (rw->graph->is_fully_typed && old->written != value->written))
        return false;
    bool has_changed = false;
    for (const UseLink *use = first_use(rw->editor, old), *next; use; use = next) {
        next = use->next;
        if (use->op)
            edit_set_operand(rw->editor, use->op, use->index, value);
        has_changed |= use->op != NULL;
    }
    if (first_use(rw->editor, old))
        has_changed |= replace_output(rw, old, value);
    rw->changes += has_changed;
    return has_changed;
}

bool replace_result(Rewriter *rw, const Value *value) {
    const Op *op = rw->cx->op;
    return value && has_output(rw->cx, 0) && proves_same_type(rw, op->outputs.items[0], value) &&
           !can_fail_first(rw, op) && replace_value(rw, op->outputs.items[0], value);
}

void replace_operand(Rewriter *rw, int index, const Value *value) {
    if (!value || rw->cx->op->inputs.items[index] == value)
        return;
    edit_set_operand(rw->editor, rw->cx->op, index, value);
    rw->changes++;
}

// Value numbering of ops: two with the same kind, operands and attributes give the same results.
#include "transforms/simplify/keys.h"

static void put_bytes(Buffer *key, Str bytes) {
    put_word(key, (int64_t)bytes.size);
    put_str(key, bytes);
}

static void put_tensor(Simplifier *s, const Tensor *tensor) {
    bool is_listed = tensor->storage != TENSOR_ABSENT && is_small(tensor->type);
    put_word(&s->key, (intptr_t)tensor->type);
    for (int64_t i = 0, integer; is_listed && i < tensor->type->size; i++) {
        double real;
        if (tensor_int(s->rw->graph->types, tensor, i, &integer))
            put_word(&s->key, integer);
        else if (tensor_float(tensor, i, &real))
            put_str(&s->key, KEY_OF(real));
        else
            is_listed = false;
    }
    put_word(&s->key, is_listed ? 0 : (intptr_t)tensor);
}

static void put_attrs(Simplifier *s, const Attr *attrs, int count) {
    put_word(&s->key, count);
    for (int i = 0; i < count; i++) {
        const Attr *attr = &attrs[i];
        put_bytes(&s->key, attr->name);
        put_word(&s->key, attr->kind);
        if (attr->kind == ATTR_STRING)
            put_bytes(&s->key, attr->string);
        else if (attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS)
            put_words(&s->key, attr->ints, attr->count);
        else if (attr->kind == ATTR_LIST || attr->kind == ATTR_DICT)
            put_attrs(s, attr->items, attr->count);
        else if (attr->kind == ATTR_TENSOR)
            put_tensor(s, attr->tensor);
        else
            put_word(&s->key, attr->integer); // a number's bits, or an address
    }
}

static bool is_repeatable(const Rewriter *rw, const Op *op) {
    Verdict verdict = rw->analysis->ops[op->id].verdict;
    const Dialect *dialect = rw->analysis->rules[op->kind->id].dialect;
    Hazard worst = dialect && dialect->is_stateless ? HAZARD_UNKNOWN : HAZARD_TRAP;
    return !op->regions && op->outputs.count && rw->analysis->ops[op->id].op &&
           !(rw->cx->rule->flags & (OP_RANDOM | OP_QUANTIZES)) &&
           (verdict.when != COND_FALSE || verdict.hazard <= worst);
}

const Op *find_equal_op(Simplifier *s) {
    Rewriter *rw = s->rw;
    const Op *op = rw->cx->op;
    const Value *first = NULL;
    if (!is_repeatable(rw, op))
        return NULL;
    s->key.size = 0;
    put_word(&s->key, op->kind->id);
    put_word(&s->key, op->inputs.count);
    for (int i = 0; i < op->inputs.count; i++)
        put_word(&s->key, (intptr_t)op->inputs.items[i]);
    put_attrs(s, op->attrs.items, op->attrs.count);
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *result = op->outputs.items[i];
        put_word(&s->key,
                 result && rw->graph->is_fully_typed ? (intptr_t)result->written : !result);
        first = first ? first : result;
    }
    budget_spend(rw->cx->arena->budget, s->key.size / 64);
    if (!first || enter(s, &s->ops, key_text(s), first))
        return NULL;
    return ((const Value *)map_get(&s->ops, key_text(s)))->op;
}

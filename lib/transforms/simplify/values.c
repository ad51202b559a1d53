// Value numbering: small tensors by what they hold, and ops by what they are applied to.
#include "transforms/simplify/simplifier.h"

#include <math.h>

// A larger constant would make the file grow by more than the op that it replaces.
enum { MOST_FOLDED_BYTES = 256 };

static void put_word(Buffer *key, int64_t word) {
    put_str(key, KEY_OF(word));
}

static void put_words(Buffer *key, const void *words, int64_t count) {
    put_word(key, count);
    if (count > 0)
        put_str(key, (Str){words, (size_t)count * sizeof(int64_t)});
}

static Str key_text(const Simplifier *s) {
    return (Str){s->key.data, s->key.size};
}

// Sizes that are at hand

DimList formulas_of(Rewriter *rw, const Value *value) {
    const ValueInfo *info = info_of(rw, value);
    if (!info->contents || !is_small(info->type) ||
        !dtype_is(rw->cx->types, info->type->dtype, CLASS_INTEGER | CLASS_BOOL))
        return (DimList){-1, NULL};
    DimList elements = info_elements(rw->cx, info);
    for (int i = 0; i < elements.count; i++)
        if (!dim_is_known(elements.at[i]))
            return (DimList){-1, NULL};
    return elements;
}

static Str list_key(Simplifier *s, const Type *type, const Dim *elements) {
    s->key.size = 0;
    put_word(&s->key, type->id);
    put_words(&s->key, elements, type->size);
    return key_text(s);
}

static const Value *find(Simplifier *s, const Map *table, Str key) {
    const Value *value = map_get(table, key);
    return is_available(s->rw, value) ? value : NULL;
}

const Value *find_list(Simplifier *s, const Type *type, const Dim *elements) {
    return find(s, &s->lists, list_key(s, type, elements));
}

static Str shape_key(DimList sizes) {
    return (Str){(const char *)sizes.at, (size_t)sizes.count * sizeof(Dim)};
}

const Value *find_shape(Simplifier *s, DimList sizes) {
    return find(s, &s->shapes, shape_key(sizes));
}

// Returns whether the value is the first available one with this key.
static bool enter(Simplifier *s, Map *table, Str key, const Value *value) {
    void **slot = map_slot_copying(s->rw->cx->arena, table, key);
    bool is_first = !is_available(s->rw, *slot);
    if (is_first)
        *slot = (void *)value;
    return is_first;
}

static Sources available_among(Simplifier *s, const Sources *sources) {
    Sources left = {0};
    for (int i = 0; sources && i < sources->count; i++)
        if (is_available(s->rw, sources->items[i]))
            left.items[left.count++] = sources->items[i];
    return left;
}

Sources sources_of(Simplifier *s, const Map *table, Dim formula) {
    return available_among(s, map_get(table, KEY_OF(formula)));
}

static void add_source(Simplifier *s, Map *table, DimList formulas, const Value *value) {
    Arena *arena = s->rw->cx->arena;
    for (int i = 0; i < formulas.count; i++) {
        if (dim_is_int(formulas.at[i]) || !dim_is_known(formulas.at[i]))
            continue;
        void **slot = map_slot_copying(arena, table, KEY_OF(formulas.at[i]));
        Sources *sources = *slot = *slot ? *slot : arena_new(arena, Sources);
        *sources = available_among(s, sources);
        if (sources->count < (int)COUNT_OF(sources->items))
            sources->items[sources->count++] = value;
    }
}

static bool quantizes(const Rewriter *rw, const Op *op) {
    const OpRule *rule = rule_of(rw, op);
    return rule && (rule->flags & OP_QUANTIZES);
}

// Whether the tensor is a float that fusing would remove; see OP_QUANTIZES.
static bool is_between_quantizers(Rewriter *rw, const Value *value) {
    const UseLink *use = value->op ? first_use(rw->editor, value) : NULL;
    return use && (quantizes(rw, value->op) || quantizes(rw, use->op)) &&
           dtype_is(rw->cx->types, info_of(rw, value)->type->dtype, CLASS_FLOAT);
}

void offer_value(Simplifier *s, const Value *value) {
    const Type *type = info_of(s->rw, value)->type;
    if (value->literal) // an input that keeps its default need not have its declared sizes
        return;
    if (type->kind == TYPE_TENSOR && !type->is_static && type->shape.rank > 0) {
        DimList sizes = {type->shape.rank, type->shape.dims};
        if (!is_between_quantizers(s->rw, value) && enter(s, &s->shapes, shape_key(sizes), value))
            add_source(s, &s->carriers, sizes, value);
        return;
    }
    DimList elements = formulas_of(s->rw, value);
    if (elements.count <= 0 || dim_list_is_numeric(elements))
        return;
    if (enter(s, &s->lists, list_key(s, type, elements.at), value) && type->shape.rank <= 1 &&
        type->dtype != DTYPE_I1)
        add_source(s, &s->holders, elements, value);
}

// Folding

static bool lacks_negatives(const Tensor *tensor) {
    double real = 0;
    for (int64_t i = 0; tensor && i < tensor->type->size && i <= MOST_KNOWN; i++)
        if (i == MOST_KNOWN || !tensor_float(tensor, i, &real) || signbit(real))
            return false;
    return tensor != NULL;
}

// Known values do not tell 0 from -0. An op gives no -0 if it only moves or makes floats, and none
// of those that it is given is negative.
static bool may_give_negative_zero(Infer *cx) {
    for (int i = 0; i < input_count(cx); i++) {
        const Contents *contents = input_info(cx, i)->contents;
        if (dtype_is(cx->types, input_dtype(cx, i), CLASS_FLOAT) &&
            ((cx->rule->flags & OP_ELEMENTWISE) || !contents ||
             !lacks_negatives(contents->literal)))
            return true;
    }
    for (const Attr *attr = cx->op->attrs.items; attr < cx->op->attrs.items + cx->op->attrs.count;
         attr++) {
        if (attr->kind == ATTR_TENSOR && dtype_is(cx->types, attr->tensor->type->dtype, CLASS_FLOAT)
                ? !lacks_negatives(attr->tensor)
                : attr->kind == ATTR_FLOAT && signbit(attr->real))
            return true;
    }
    return cx->op->regions != NULL;
}

static bool is_worth_writing(Infer *cx, const Type *type) {
    bool is_worth = type->size * dtype_info(cx->types, type->dtype)->bits <= 8 * MOST_FOLDED_BYTES;
    for (int i = 0; i < input_count(cx); i++)
        is_worth |= input_type(cx, i)->size >= type->size && input_dtype(cx, i) == type->dtype;
    return is_worth;
}

static const Value *as_constant(Rewriter *rw, const ValueInfo *info) {
    Infer *cx = rw->cx;
    DimList elements = info_elements(cx, info);
    if (dtype_is(cx->types, info->type->dtype, CLASS_FLOAT))
        for (int i = 0; i < elements.count; i++)
            if (elements.at[i] == 0 && may_give_negative_zero(cx))
                return NULL;
    return is_worth_writing(cx, info->type) ? constant_of(rw, info->type, elements.at) : NULL;
}

// An output that only copies a constant is as folded as it can be.
static bool is_folded_output(Rewriter *rw) {
    const Op *op = rw->cx->op;
    const Value *operand = op->inputs.count == 1 ? op->inputs.items[0] : NULL;
    return operand && rw->size_ops && rw->size_ops->identity &&
           str_is(op->kind->name, rw->size_ops->identity);
}

bool fold_result(Simplifier *s, const Value *result) {
    Rewriter *rw = s->rw;
    const Op *op = rw->cx->op;
    ValueInfo info = *info_of(rw, result);
    if (!type_has_elements(info.type) || !is_small(info.type) ||
        (!info.contents && info.type->size) || can_fail_first(rw, op) || is_folded_output(rw))
        return false;
    if (rw->cx->rule->flags & OP_CONSTANT)
        return replace_value(rw, result, shared_constant(rw, result));
    DimList formulas = formulas_of(rw, result);
    if (formulas.count > 0 && !dim_list_is_numeric(formulas))
        return replace_value(rw, result, find_list(s, info.type, formulas.at));
    return replace_value(rw, result, as_constant(rw, &info));
}

// Equal ops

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

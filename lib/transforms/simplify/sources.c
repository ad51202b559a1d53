// The tables of earlier values that hold or have a size, from which later ones can take it.
#include "transforms/simplify/keys.h"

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

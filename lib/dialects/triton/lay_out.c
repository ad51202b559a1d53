// The layout of each tensor in a kernel. Each distinct type is checked once.
#include "dialects/triton/verifier.h"

typedef struct LayoutCache {
    Infer *cx;
    const Layout **by_value;
    const Value **first_of_type; // by type id
    Map by_shape, by_bases, problems;
} LayoutCache;

static const Layout *intern_layout(Arena *arena, LayoutCache *cache, const Layout *layout) {
    Buffer key = {arena};
    put_str(&key, (Str){(const char *)layout->bits.at, (size_t)layout->rank});
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const LinearMap *bases = &layout->levels[level];
        put_char(&key, (char)~bases->count); // unlike any size
        put_str(&key, (Str){(const char *)bases->at, (size_t)bases->count * sizeof *bases->at});
    }
    void **slot = map_slot(arena, &cache->by_bases, buffer_str(&key));
    return *slot = *slot ? *slot : arena_copy(arena, layout, sizeof *layout);
}

// One faulty alias is one mistake, however many types use it.
static void report_once(LayoutCache *cache, const ValueSite *site, Str problem) {
    void **seen = problem.size ? map_slot(cache->cx->arena, &cache->problems, problem) : NULL;
    if (seen && !*seen) {
        *seen = cache;
        report_invalid_type(cache->cx, site, problem);
    }
}

// Memoised by encoding and shape alone, since a kernel uses most layouts at several element types.
static const Layout *lay_out(LayoutCache *cache, const ValueSite *site, const Type *type) {
    Infer *cx = cache->cx;
    int64_t key[MAX_RANK + 1];
    key[0] = (int64_t)(intptr_t)type->encoding;
    for (int axis = 0; axis < type->shape.rank; axis++)
        key[axis + 1] = type->shape.dims[axis];
    Str bytes = {(const char *)key, (size_t)(type->shape.rank + 1) * sizeof *key};
    void **slot = map_slot_copying(cx->arena, &cache->by_shape, bytes);
    if (*slot)
        return *slot;
    Layout layout;
    Str problem;
    if (layout_of(cx, type, &layout, &problem))
        return *slot = (void *)intern_layout(cx->arena, cache, &layout);
    report_once(cache, site, problem);
    return NULL;
}

// `owner` is the values' op, or the op that holds their block.
static void add_values(LayoutCache *cache, Values values, const Op *owner) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value)
            continue;
        const Type *type = pass_declared_type(cache->cx, value);
        const Value **first = &cache->first_of_type[type->id];
        if (*first)
            cache->by_value[value->id] = cache->by_value[(*first)->id];
        else if (type->kind == TYPE_TENSOR && type->encoding && type->is_static)
            cache->by_value[value->id] = lay_out(cache, &(ValueSite){value, owner}, type);
        else if (type->kind == TYPE_OPAQUE)
            report_once(cache, &(ValueSite){value, owner}, memdesc_problem(cache->cx, type));
        *first = value;
    }
}

static void add_region(LayoutCache *cache, const Region *region, const Op *owner) {
    for (const Region *block = region; block; block = block->next_block) {
        add_values(cache, block->inputs, owner);
        add_values(cache, block->constants, owner);
        region_each_op (op, block) {
            for (const Region *inner = op->regions; inner; inner = inner->next)
                add_region(cache, inner, op);
            add_values(cache, op->outputs, op);
        }
    }
}

const Layout **lay_out_values(Infer *cx) {
    LayoutCache cache = {cx, arena_array(cx->arena, const Layout *, cx->graph->value_count),
                         arena_array(cx->arena, const Value *, cx->types->count)};
    array_each (function, &cx->graph->functions) {
        add_region(&cache, &(*function)->body, NULL);
    }
    return cache.by_value;
}

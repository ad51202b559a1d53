#include "analyses/bindings.h"

#include "infer/driver.h"
#include "support/names.h"

Dim bound_dim(const Bindings *bindings, Dim dim) {
    if (!bindings->values)
        return dim;
    return dim_translate(bindings->dims, bindings->analysis->graph->dims, dim, bindings->values,
                         bindings->count);
}

Dim bound_size(const Bindings *bindings, Dim size) {
    Dim bound = bound_dim(bindings, size);
    return dim_is_int(bound) && bound < 0 ? DIM_UNKNOWN : bound;
}

static Dim change_size(void *bindings, Dim size) {
    return bound_size(bindings, size);
}

const Type *bound_type(const Bindings *bindings, const Type *type) {
    if (!bindings->values || type->is_static)
        return type;
    return type_map_dims(bindings->types, type, change_size, (void *)bindings);
}

Verdict bound_verdict(const Bindings *bindings, Verdict verdict) {
    Cond when = bound_dim(bindings, verdict.when);
    if (verdict.when == COND_FALSE || (when != COND_FALSE && dim_is_known(when)))
        return (Verdict){when, verdict.reason, verdict.hazard};
    return (Verdict){COND_FALSE, "its condition does not hold at these sizes"};
}

static void read_bind(const Bindings *bindings, Arena *arena, Dim *values, Str bind) {
    const char *text = arena_str(arena, bind).data;
    const DimTable *from = bindings->analysis->graph->dims;
    const char *equals = strrchr(text, '='), *error = NULL;
    if (!equals)
        give_up(arena->budget, SHAPED_USAGE, "bind `%.200s`: write it as SYMBOL=N", text);
    Str name = str_trim((Str){text, (size_t)(equals - text)});
    int index = dims_find_symbol(from, name);
    if (index < 0)
        give_up(arena->budget, SHAPED_USAGE,
                "bind `%.200s`: the graph has no symbol of that name%s", text,
                suggest_symbol(arena, from, bindings->count, name));
    Dim number = dim_parse(bindings->dims, str_of(equals + 1), &error);
    if (!dim_is_int(number))
        give_up(arena->budget, SHAPED_USAGE, "bind `%.200s`: the value must be a number", text);
    Range range = dims_symbol(from, index)->range;
    if (number < range.min || number > range.max)
        give_up(arena->budget, SHAPED_USAGE, "bind `%.200s`: the symbol is at %s %lld", text,
                number < range.min ? "least" : "most",
                (long long)(number < range.min ? range.min : range.max));
    if (dim_is_int(values[index]) && values[index] != number)
        give_up(arena->budget, SHAPED_USAGE, "bind `%.200s`: the symbol is bound already", text);
    values[index] = number;
}

static void check_assumed(const Bindings *bindings, Arena *arena, Cond condition) {
    if (bound_dim(bindings, condition) != COND_FALSE)
        return;
    Buffer text = {arena};
    put_cond(&text, bindings->analysis->graph->dims, condition);
    give_up(arena->budget, SHAPED_USAGE, "bind: the formulas hold only where %.300s",
            buffer_str(&text).data);
}

Bindings bind_symbols(const Analysis *analysis, Arena *arena, const char *const *binds,
                      size_t count) {
    const Graph *graph = analysis->graph;
    if (count == 0)
        return (Bindings){analysis, graph->dims, graph->types};
    int symbols = dims_symbol_count(graph->dims);
    Dim *values = arena_raw_array(arena, Dim, symbols);
    DimTable *dims = dims_new(arena);
    Bindings bindings = {analysis, dims, types_new(arena, dims), values, symbols};
    bindings.types->other_dtypes = graph->types->other_dtypes;
    for (int i = 0; i < symbols; i++) {
        const Symbol *symbol = dims_symbol(graph->dims, i);
        Dim max = symbol->range.max == INT64_MAX ? DIM_UNKNOWN : dim_of_int(symbol->range.max);
        values[i] = dim_fresh_symbol(dims, symbol->name, ORIGIN_INPUT, symbol->range.min, max);
    }
    for (size_t i = 0; i < count; i++) {
        Str list = str_of(binds[i]);
        do
            read_bind(&bindings, arena, values, next_assignment(&list));
        while (list.size);
    }
    for (size_t i = 0; dims_assumption(graph->dims, i) != COND_TRUE; i++)
        check_assumed(&bindings, arena, dims_assumption(graph->dims, i));
    array_each (assumption, &analysis->assumptions) {
        check_assumed(&bindings, arena, assumption->condition);
    }
    return bindings;
}

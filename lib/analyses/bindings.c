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

bool is_assertion(const Analysis *analysis, const Op *op) {
    const OpRule *rule = op ? analysis->rules[op->kind->id].rule : NULL;
    return rule && (rule->flags & OP_MAY_ASSERT) && op->outputs.count == 0;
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
    if (dim_is_int(values[index]) && values[index] != number)
        give_up(arena->budget, SHAPED_USAGE, "bind `%.200s`: the symbol is bound already", text);
    values[index] = number;
}

static Bindings read_binds(const Analysis *analysis, Arena *arena, const char *const *binds,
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
    return bindings;
}

static bool is_broken(const Bindings *bindings, Cond assumed, Buffer *why) {
    if (bound_dim(bindings, assumed) != COND_FALSE)
        return false;
    put_text(why, "bind: the formulas hold only where ");
    put_cond(why, bindings->analysis->graph->dims, assumed);
    return true;
}

static bool is_out_of_range(const Symbol *symbol, Dim number, Buffer *why) {
    Range range = symbol->range;
    if (!dim_is_int(number) || (range.min <= number && number <= range.max))
        return false;
    put_text(why, "bind `");
    put_str(why, symbol->name);
    put_char(why, '=');
    put_int(why, number);
    put_text(why, number < range.min ? "`: the symbol is at least " : "`: the symbol is at most ");
    put_int(why, number < range.min ? range.min : range.max);
    return true;
}

// Whether the formulas are not promised for the numbers. If so, the reason is written.
static bool is_excluded(const Bindings *bindings, Buffer *why) {
    const DimTable *dims = bindings->analysis->graph->dims;
    if (!bindings->values)
        return false;
    for (int i = 0; i < bindings->count; i++)
        if (is_out_of_range(dims_symbol(dims, i), bindings->values[i], why))
            return true;
    for (size_t i = 0; dims_assumption(dims, i) != COND_TRUE; i++)
        if (is_broken(bindings, dims_assumption(dims, i), why))
            return true;
    array_each (assumption, &bindings->analysis->assumptions) {
        if (is_broken(bindings, assumption->condition, why))
            return true;
    }
    return false;
}

bool violates_requirement(const Bindings *bindings) {
    array_each (requirement, &bindings->analysis->requirements) {
        if (bound_dim(bindings, requirement->condition) == COND_FALSE)
            return true;
    }
    return false;
}

Bindings bind_symbols(const Analysis *analysis, Arena *arena, const char *const *binds,
                      size_t count) {
    Bindings bindings = read_binds(analysis, arena, binds, count);
    Buffer why = {arena};
    if (is_excluded(&bindings, &why))
        give_up(arena->budget, SHAPED_USAGE, "%.340s", buffer_str(&why).data);
    return bindings;
}

static bool fails_assertion(const Bindings *bindings) {
    array_each (requirement, &bindings->analysis->requirements) {
        if (is_assertion(bindings->analysis, requirement->op) &&
            bound_dim(bindings, requirement->condition) == COND_FALSE)
            return true;
    }
    return false;
}

Bindings bind_symbols_to_test(const Analysis *analysis, Arena *arena, const char *const *binds,
                              size_t count) {
    Bindings bindings = read_binds(analysis, arena, binds, count);
    if (!fails_assertion(&bindings))
        return bind_symbols(analysis, arena, binds, count);
    bindings.is_excluded = true;
    return bindings;
}

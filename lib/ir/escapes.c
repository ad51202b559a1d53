#include "ir/escapes.h"

typedef struct EscapeFinder {
    const Graph *graph;
    bool *is_named; // by function id
    size_t longest_name;
} EscapeFinder;

static void note_name(EscapeFinder *search, Str name) {
    bool may_be_name = name.size && name.size <= search->longest_name;
    const Function *function = may_be_name ? graph_find_function(search->graph, name) : NULL;
    if (function)
        search->is_named[function->id] = true;
}

// `module::@name` refers to `name`.
static Str innermost_name(Str reference) {
    size_t begin = reference.size;
    while (begin > 0 && reference.data[begin - 1] != '@')
        begin--;
    Str name = str_slice(reference, begin, reference.size);
    bool is_quoted = name.size > 1 && str_starts_with(name, "\"") && str_ends_with(name, "\"");
    return is_quoted ? str_slice(name, 1, name.size - 1) : name;
}

// A symbol reference is read as a string, so any string that spells a function's name counts.
static void note_attrs(EscapeFinder *search, Attrs attrs, const Attr *skipped) {
    for (const Attr *attr = attrs.items; attr && attr < attrs.items + attrs.count; attr++) {
        bool is_string = attr->kind == ATTR_STRING;
        budget_spend(search->graph->arena->budget, 1 + (is_string ? attr->string.size / 16 : 0));
        if (attr->kind == ATTR_LIST || attr->kind == ATTR_DICT) {
            note_attrs(search, (Attrs){attr->items, attr->count}, NULL);
        } else if (is_string && attr != skipped && !str_is(attr->name, "sym_name")) {
            note_name(search, attr->string);
            if (memchr(attr->string.data, '@', attr->string.size))
                note_name(search, innermost_name(attr->string));
        }
    }
}

static void note_op(void *search, const Op *op) {
    if (op->attrs.count)
        note_attrs(search, op->attrs, direct_callee(op));
}

// A later module's `@f` is read as `f#2`, and a reference to `f` may mean either.
static bool is_namesake_named(const EscapeFinder *search, const Function *function) {
    size_t end = function->name.size;
    while (end > 0 && function->name.data[end - 1] != '#')
        end--;
    const Function *first =
        end ? graph_find_function(search->graph, str_slice(function->name, 0, end - 1)) : NULL;
    return first && search->is_named[first->id];
}

const bool *escaping_functions(const Graph *graph) {
    size_t count = graph->functions.count;
    bool *escapes = arena_array(graph->arena, bool, count);
    if (graph->functions_are_op_kinds || (count == 1 && graph->entry))
        return escapes;
    EscapeFinder search = {graph, arena_array(graph->arena, bool, count)};
    array_each (function, &graph->functions) {
        if ((*function)->name.size > search.longest_name)
            search.longest_name = (*function)->name.size;
    }
    note_attrs(&search, graph->attrs, NULL);
    graph_each_op(graph, note_op, &search);
    array_each (function, &graph->functions) {
        note_attrs(&search, (*function)->attrs, NULL);
    }
    for (size_t i = 0; i < count; i++) {
        const Function *function = graph->functions.items[i];
        escapes[i] = search.is_named[i] || is_namesake_named(&search, function) ||
                     (function->is_public && function != graph->entry);
    }
    return escapes;
}

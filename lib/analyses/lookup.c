#include "analyses/lookup.h"

#include "support/names.h"

#include <stdlib.h>

// A value's name where it is defined or used, or the whole text of an op.
typedef struct Mark {
    Span span;
    const Value *value;
    const Op *op;
} Mark;

typedef Array(Mark) Marks;

struct Lookup {
    const Analysis *analysis;
    const Graph *graph;
    const UseDef *uses;
    const Map *values, *ops;
    const Marks *names, *op_texts; // by `begin`
};

Lookup *lookup_new(const Analysis *analysis) {
    return arena_copy(analysis->graph->arena, &(Lookup){analysis, analysis->graph}, sizeof(Lookup));
}

const UseDef *lookup_uses(Lookup *lookup) {
    if (!lookup->uses)
        lookup->uses = use_def_of(lookup->graph);
    return lookup->uses;
}

// By name

static Str name_at(const Analysis *analysis, uint32_t id, bool of_op) {
    if (of_op)
        return analysis->ops[id].op ? op_label(analysis->ops[id].op) : (Str){0};
    return analysis->values[id].value ? analysis->values[id].value->name : (Str){0};
}

static const Map *index_names(const Lookup *lookup, bool of_ops) {
    Arena *arena = lookup->graph->arena;
    uint32_t count = of_ops ? lookup->graph->op_count : lookup->graph->value_count;
    Map *map = arena_new(arena, Map);
    Named *entries = arena_raw_array(arena, Named, count);
    map_reserve(arena, map, count);
    for (uint32_t id = count; id-- > 0;) {
        Str name = name_at(lookup->analysis, id, of_ops);
        if (!name.size)
            continue;
        void **first = map_slot(arena, map, name);
        entries[id] = (Named){id, *first};
        *first = &entries[id];
    }
    return map;
}

static const Named *find_named(const Map *index, Str name) {
    enum { LONGEST_MLIR_NAME = 1024 };
    const Named *named = map_get(index, name);
    if (named || name.size >= LONGEST_MLIR_NAME)
        return named;
    char with_sigil[LONGEST_MLIR_NAME] = "%";
    memcpy(with_sigil + 1, name.data, name.size);
    return map_get(index, (Str){with_sigil, name.size + 1});
}

const Named *lookup_values(Lookup *lookup, Str name) {
    if (!lookup->values)
        lookup->values = index_names(lookup, false);
    return find_named(lookup->values, name);
}

static const char *suggest_name(const Lookup *lookup, Str typed, bool of_op, Arena *arena) {
    ShapedSuggestion suggestion = suggestion_for(typed);
    uint32_t count = of_op ? lookup->graph->op_count : lookup->graph->value_count;
    for (uint32_t id = 0; id < count; id++) {
        budget_spend(arena->budget, 1);
        suggest(&suggestion, name_at(lookup->analysis, id, of_op));
    }
    return did_you_mean(arena, &suggestion);
}

const char *suggest_value(Lookup *lookup, Str name, Arena *arena) {
    return suggest_name(lookup, name, false, arena);
}

static bool is_meant(const ShapedQuery *query, Span span, const Scope *scope, Arena *scratch) {
    if (query->line && query->line != span.line)
        return false;
    if (!query->scope || !scope)
        return !query->scope || strcmp(query->scope, "entry") == 0;
    Buffer text = {scratch};
    put_scope(&text, scope);
    return str_is(buffer_str(&text), query->scope);
}

// Of several that fit, one at the top level is meant, or else the first.
static const ValueResult *meant_value(Lookup *lookup, Str name, const ShapedQuery *query,
                                      Arena *scratch) {
    const ValueResult *found = NULL;
    for (const Named *named = lookup_values(lookup, name); named; named = named->next) {
        const ValueResult *result = &lookup->analysis->values[named->id];
        for (; result; result = result->next)
            if ((!found || (found->scope && !result->scope)) &&
                is_meant(query, result->value->span, result->scope, scratch))
                found = result;
    }
    return found;
}

const ValueResult *lookup_value(Lookup *lookup, Str name) {
    return meant_value(lookup, name, &(ShapedQuery){0}, NULL);
}

static Subject value_named(Lookup *lookup, const ShapedQuery *query, Arena *scratch) {
    const ValueResult *found = meant_value(lookup, str_of(query->value), query, scratch);
    return found ? (Subject){found, found->value->op, found->value->span} : (Subject){0};
}

static Subject subject_of_op(const Op *op) {
    return op ? (Subject){NULL, op, op->span} : (Subject){0};
}

static Subject op_named(Lookup *lookup, const ShapedQuery *query, Arena *scratch) {
    if (!lookup->ops)
        lookup->ops = index_names(lookup, true);
    const OpResult *found = NULL;
    const Named *named = find_named(lookup->ops, str_of(query->op));
    for (; named; named = named->next) {
        const OpResult *result = &lookup->analysis->ops[named->id];
        if ((!found || (found->scope && !result->scope)) &&
            is_meant(query, result->op->span, result->scope, scratch))
            found = result;
    }
    return subject_of_op(found ? found->op : NULL);
}

// By place

// The results of `%5:2` share one span. The first result sorts last, where mark_before finds it.
static int compare_marks(const void *a, const void *b) {
    const Mark *left = a, *right = b;
    if (left->span.begin != right->span.begin)
        return left->span.begin < right->span.begin ? -1 : 1;
    if (!left->value || !right->value)
        return 0;
    return (left->value->id < right->value->id) - (left->value->id > right->value->id);
}

static void add_mark(Arena *arena, Marks *marks, Mark mark) {
    if (mark.span.end > mark.span.begin)
        array_push(arena, marks, mark);
}

static const Marks *sorted(Marks *marks) {
    if (marks->count)
        qsort(marks->items, marks->count, sizeof(Mark), compare_marks);
    return marks;
}

static void index_places(Lookup *lookup) {
    Arena *arena = lookup->graph->arena;
    const UseDef *uses = lookup_uses(lookup);
    Marks *names = arena_new(arena, Marks), *op_texts = arena_new(arena, Marks);
    for (uint32_t id = 0; id < lookup->graph->value_count; id++) {
        const Value *value = lookup->analysis->values[id].value;
        if (value)
            add_mark(arena, names, (Mark){value->span, value});
    }
    array_each (entry, &uses->ops) {
        const Op *op = *entry;
        add_mark(arena, op_texts, (Mark){op->span, NULL, op});
        for (int i = 0; op->places && i < op->inputs.count; i++) {
            const Value *input = op->inputs.items[i];
            if (input && lookup->analysis->values[input->id].value)
                add_mark(arena, names, (Mark){op->places->uses[i], input});
        }
    }
    lookup->op_texts = sorted(op_texts);
    lookup->names = sorted(names);
}

// The last that begins at or before the offset, or NULL.
static const Mark *mark_before(const Marks *marks, size_t offset) {
    size_t low = 0, high = marks->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (marks->items[middle].span.begin <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &marks->items[low - 1] : NULL;
}

// A cursor just after a name is still on it.
static Subject subject_at(Lookup *lookup, size_t offset) {
    if (!lookup->names)
        index_places(lookup);
    const Mark *name = mark_before(lookup->names, offset);
    if (name && offset <= name->span.end)
        return (Subject){&lookup->analysis->values[name->value->id], name->value->op, name->span};
    const Mark *text = mark_before(lookup->op_texts, offset);
    const Op *op = text ? text->op : NULL;
    while (op && (offset >= op->span.end || !lookup->analysis->ops[op->id].op))
        op = lookup->uses->op_sites[op->id].parent;
    return subject_of_op(op);
}

Subject lookup_subject(Lookup *lookup, const ShapedQuery *query, Arena *scratch) {
    Subject found = {0};
    if (query->value)
        found = value_named(lookup, query, scratch);
    else if (query->op)
        found = op_named(lookup, query, scratch);
    else if (query->op_number && query->op_number <= lookup->graph->op_count)
        found = subject_of_op(lookup->analysis->ops[query->op_number - 1].op);
    else if (!query->op_number && lookup->graph->has_lines)
        found = subject_at(lookup, query->offset);
    if (found.value || found.op)
        return found;
    if (!query->value && !query->op)
        give_up(scratch->budget, SHAPED_NOT_FOUND, "there is no value or op at that place");
    const char *name = query->value ? query->value : query->op;
    give_up(scratch->budget, SHAPED_NOT_FOUND, "the graph has no %s named `%.200s`%s",
            query->value ? "value" : "op", name,
            query->line || query->scope
                ? " there"
                : suggest_name(lookup, str_of(name), !query->value, scratch));
}

// Inputs that choose a branch, such as `use_cache` or a sample rate. Each gets a symbol for its
// value, as `--value` would give it, so that a size which differs between the branches is a choice
// on that input.
#include "infer/state.h"

typedef struct FlagFinder {
    Infer *cx;
    bool *decides; // by value id: a branch's condition is computed from it
    Array(const Value *) pending;
    bool has_grown;
} FlagFinder;

static void mark(FlagFinder *search, const Value *value) {
    if (!value || search->decides[value->id])
        return;
    search->decides[value->id] = search->has_grown = true;
    array_push(search->cx->arena, &search->pending, value);
}

// Marks the backward slice of the pending values. For an op that is not elementwise, such as
// Squeeze or Gather, only the first operand is followed.
static void mark_sources(FlagFinder *search) {
    const KindRule *rules = search->cx->driver->analysis->rules;
    while (search->pending.count) {
        const Op *op = search->pending.items[--search->pending.count]->op;
        const OpRule *rule = op ? rules[op->kind->id].rule : NULL;
        for (int i = 0; rule && !op->regions && i < op->inputs.count; i++)
            if (i == 0 || (rule->flags & OP_ELEMENTWISE))
                mark(search, op->inputs.items[i]);
    }
}

static void visit(void *argument, const Op *op) {
    FlagFinder *search = argument;
    const KindRule *kind = &search->cx->driver->analysis->rules[op->kind->id];
    if (kind->rule && (kind->rule->flags & OP_BRANCHES) && op->inputs.count)
        mark(search, op->inputs.items[0]);
    Values parameters = kind->function ? kind->function->body.inputs : (Values){0};
    for (int i = 0; i < parameters.count && i < op->inputs.count; i++)
        if (search->decides[parameters.items[i]->id])
            mark(search, op->inputs.items[i]);
    mark_sources(search);
}

static bool may_be_flag(const Infer *cx, const Value *input, const ValueInfo *info) {
    return !info->contents && !input->literal && info->type->size == 1 &&
           dtype_is(cx->types, info->type->dtype, CLASS_INTEGER | CLASS_BOOL);
}

static bool has_branches(const Infer *cx) {
    for (size_t i = 0; i < cx->graph->kinds.count; i++) {
        const OpRule *rule = cx->driver->analysis->rules[i].rule;
        if (rule && (rule->flags & OP_BRANCHES))
            return true;
    }
    return false;
}

static ValueInfo flag_info(Infer *cx, const Value *input, const Type *type) {
    bool is_bool = type->dtype == DTYPE_I1;
    bool is_signed = !is_bool && dtype_is(cx->types, type->dtype, CLASS_SIGNED);
    Str name = str_slice(input->name, str_starts_with(input->name, "%"), input->name.size);
    Dim symbol = dim_fresh_symbol(cx->dims, name, ORIGIN_INPUT, is_signed ? INT64_MIN : 0,
                                  is_bool ? 1 : DIM_UNKNOWN);
    return info_of_fill(cx, type, is_bool ? cond_ne(cx->dims, symbol, 0) : symbol);
}

void name_flags(Infer *cx, ValueInfos arguments) {
    enum { MOST_CALLS_DEEP = 8 };
    const Graph *graph = cx->graph;
    Values inputs = graph->entry->body.inputs;
    bool has_candidate = false;
    for (int i = 0; i < inputs.count; i++)
        has_candidate |= may_be_flag(cx, inputs.items[i], &arguments.items[i]);
    if (!has_candidate || !has_branches(cx))
        return;

    // Each round follows the conditions through at least one more level of calls.
    FlagFinder search = {cx, arena_array(cx->arena, bool, graph->value_count), .has_grown = true};
    int rounds = graph->functions.count > 1 ? MOST_CALLS_DEEP : 1;
    for (; rounds > 0 && search.has_grown; rounds--) {
        search.has_grown = false;
        graph_each_op(graph, visit, &search);
    }
    for (int i = 0; i < inputs.count; i++) {
        ValueInfo *info = &arguments.items[i];
        if (search.decides[inputs.items[i]->id] && may_be_flag(cx, inputs.items[i], info))
            *info = flag_info(cx, inputs.items[i], info->type);
    }
}

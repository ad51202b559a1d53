// An analysis as C structs, for callers who would otherwise parse the JSON answer.
#include "analyses/bindings.h"
#include "api/session.h"
#include "dim/node.h"

// The answer's lists leave out what nothing reached, and repeat a value that differs between
// callers, so they are numbered once, on first use.
struct Listing {
    Array(const ValueResult *) values;
    Array(const OpResult *) ops;
    Array(int) symbols;
    Map texts;  // a Str by the type, scope or formula that it spells
    Dim *sizes; // by symbol, from shaped_set_sizes; NULL before that
    int size_count;
};

static Listing *listing_of(Shaped *shaped) {
    if (shaped->derived.listing)
        return shaped->derived.listing;
    const Analysis *analysis = shaped->analysis;
    Arena *arena = &shaped->arena;
    Listing *listing = arena_new(arena, Listing);
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        const ValueResult *result = &analysis->values[id];
        for (; result && result->value && result->value->name.size; result = result->next)
            array_push(arena, &listing->values, result);
    }
    for (uint32_t id = 0; id < analysis->graph->op_count; id++)
        if (analysis->ops[id].op && !op_is_implied(analysis->graph, analysis->ops[id].op))
            array_push(arena, &listing->ops, &analysis->ops[id]);
    for (int i = 0; i < dims_symbol_count(analysis->cx->dims); i++)
        if (dims_symbol(analysis->cx->dims, i)->origin != ORIGIN_HIDDEN)
            array_push(arena, &listing->symbols, i);
    return shaped->derived.listing = listing;
}

typedef struct Spelled {
    const Type *type;
    const Scope *scope;
    Dim formula; // if both are NULL
} Spelled;

static ShapedBytes text_of(Shaped *shaped, Spelled what) {
    const Infer *cx = shaped->analysis->cx;
    Map *texts = &listing_of(shaped)->texts;
    const Str *text = map_get(texts, KEY_OF(what));
    if (text)
        return bytes_of(*text);
    Buffer out = {&shaped->arena};
    if (what.type)
        put_type(&out, cx->types, what.type);
    else if (what.scope)
        put_scope(&out, what.scope);
    else
        put_dim(&out, cx->dims, what.formula);
    Str made = buffer_str(&out);
    Str *kept = arena_copy(&shaped->arena, &made, sizeof made);
    *map_slot_copying(&shaped->arena, texts, KEY_OF(what)) = kept;
    return bytes_of(made);
}

static ShapedBytes scope_text(Shaped *shaped, const Scope *scope) {
    return scope ? text_of(shaped, (Spelled){.scope = scope}) : bytes_of(str_of(""));
}

static size_t number_of(const Op *op) {
    return op ? (size_t)op->id + 1 : 0;
}

// Lists

typedef struct ListRequest {
    ShapedList list;
    size_t index;
    const ShapedQuery *query;
    void *out;
} ListRequest;

static Values interface_of(const Shaped *shaped, ShapedList list) {
    const Function *entry = shaped->graph->entry;
    if (!entry)
        return (Values){0};
    return list == SHAPED_INPUTS ? entry->body.inputs : region_results(&entry->body);
}

static size_t length_of(Shaped *shaped, ShapedList list) {
    switch (list) {
    case SHAPED_INPUTS:
    case SHAPED_OUTPUTS:
        return (size_t)interface_of(shaped, list).count;
    case SHAPED_VALUES:
        return listing_of(shaped)->values.count;
    case SHAPED_OPS:
        return listing_of(shaped)->ops.count;
    case SHAPED_SYMBOLS:
        return listing_of(shaped)->symbols.count;
    case SHAPED_REQUIRES:
        return shaped->analysis->requirements.count;
    case SHAPED_ASSUMES:
        return shaped->analysis->assumptions.count;
    }
    give_up(&shaped->budget, SHAPED_USAGE, "there is no list %d", (int)list);
}

static void count_items(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    *(size_t *)walk->out = length_of(shaped, walk->list);
}

size_t shaped_count(Shaped *shaped, ShapedList list) {
    size_t count = 0;
    session_run(shaped, NEEDS_ANALYSIS, count_items, &(ListRequest){list, .out = &count});
    return count;
}

// The walk's list must be from `first` to `last`, and have its index.
static void check_item(Shaped *shaped, const ListRequest *walk, ShapedList first, ShapedList last) {
    if (walk->list < first || walk->list > last)
        give_up(&shaped->budget, SHAPED_USAGE, "that list holds another kind of item");
    if (walk->index >= length_of(shaped, walk->list))
        give_up(&shaped->budget, SHAPED_NOT_FOUND, "the list has no item %zu", walk->index);
}

// `result` is empty for an output that a broken graph never makes.
static ShapedValue describe_value(Shaped *shaped, const Value *value, const ValueResult *result) {
    const TypeTable *types = shaped->analysis->cx->types;
    const Type *type = result && result->value ? result->type : types->unknown;
    bool is_tensor = type->kind == TYPE_TENSOR;
    return (ShapedValue){
        .name = bytes_of(value ? value->name : str_of("")),
        .type = text_of(shaped, (Spelled){type}),
        .is_tensor = is_tensor,
        .dtype =
            bytes_of(is_tensor && type->dtype ? dtype_info(types, type->dtype)->name : str_of("")),
        .rank = is_tensor ? type->shape.rank : RANK_UNKNOWN,
        .shape = is_tensor ? (const ShapedFormula *)type->shape.dims : NULL,
        .scope = scope_text(shaped, result ? result->scope : NULL),
        .line = value ? value->span.line : 0,
        .op_number = number_of(value ? value->op : NULL),
    };
}

static void get_value(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    check_item(shaped, walk, SHAPED_INPUTS, SHAPED_VALUES);
    if (walk->list == SHAPED_VALUES) {
        const ValueResult *result = listing_of(shaped)->values.items[walk->index];
        *(ShapedValue *)walk->out = describe_value(shaped, result->value, result);
        return;
    }
    const Value *value = interface_of(shaped, walk->list).items[walk->index];
    *(ShapedValue *)walk->out =
        describe_value(shaped, value, value ? &shaped->analysis->values[value->id] : NULL);
}

ShapedStatus shaped_value(Shaped *shaped, ShapedList list, size_t index, ShapedValue *out) {
    return session_run(shaped, NEEDS_ANALYSIS, get_value, &(ListRequest){list, index, .out = out});
}

static void find_value(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    arena_reset(&shaped->scratch);
    Subject subject = lookup_subject(shaped->derived.lookup, walk->query, &shaped->scratch);
    if (!subject.value)
        give_up(&shaped->budget, SHAPED_NOT_FOUND, "the query names an op, and no value");
    *(ShapedValue *)walk->out = describe_value(shaped, subject.value->value, subject.value);
}

ShapedStatus shaped_find_value(Shaped *shaped, const ShapedQuery *query, ShapedValue *out) {
    return session_run(shaped, NEEDS_ANALYSIS, find_value,
                       &(ListRequest){.query = query, .out = out});
}

static void get_op(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    check_item(shaped, walk, SHAPED_OPS, SHAPED_OPS);
    const OpResult *result = listing_of(shaped)->ops.items[walk->index];
    static const ShapedHazard hazards[] = {[HAZARD_TRAP] = SHAPED_HAZARD_TRAP,
                                           [HAZARD_UNKNOWN] = SHAPED_HAZARD_UNKNOWN,
                                           [HAZARD_EFFECT] = SHAPED_HAZARD_EFFECT};
    Cond when = result->verdict.when;
    *(ShapedOp *)walk->out = (ShapedOp){
        .name = bytes_of(op_label(result->op)),
        .kind = bytes_of(result->op->kind->name),
        .verdict = when == COND_TRUE    ? SHAPED_ALWAYS
                   : when == COND_FALSE ? SHAPED_NEVER
                                        : SHAPED_WHEN,
        .when = {when},
        .reason = when == COND_FALSE ? result->verdict.reason : NULL,
        .hazard = hazards[result->verdict.hazard],
        .scope = scope_text(shaped, result->scope),
        .line = result->op->span.line,
        .op_number = number_of(result->op),
    };
}

ShapedStatus shaped_op(Shaped *shaped, size_t index, ShapedOp *out) {
    return session_run(shaped, NEEDS_ANALYSIS, get_op,
                       &(ListRequest){SHAPED_OPS, index, .out = out});
}

static void get_symbol(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    check_item(shaped, walk, SHAPED_SYMBOLS, SHAPED_SYMBOLS);
    const Symbol *symbol =
        dims_symbol(shaped->analysis->cx->dims, listing_of(shaped)->symbols.items[walk->index]);
    bool has_number = !dim_is_known(symbol->max) && symbol->range.max != INT64_MAX;
    *(ShapedSymbol *)walk->out = (ShapedSymbol){
        .name = bytes_of(symbol->name),
        .is_data = symbol->origin == ORIGIN_DATA,
        .min = symbol->range.min,
        .max = {has_number ? dim_of_int(symbol->range.max) : symbol->max},
    };
}

ShapedStatus shaped_symbol(Shaped *shaped, size_t index, ShapedSymbol *out) {
    return session_run(shaped, NEEDS_ANALYSIS, get_symbol,
                       &(ListRequest){SHAPED_SYMBOLS, index, .out = out});
}

static void get_condition(Shaped *shaped, void *argument) {
    const ListRequest *walk = argument;
    check_item(shaped, walk, SHAPED_REQUIRES, SHAPED_ASSUMES);
    const Analysis *analysis = shaped->analysis;
    const Requirements *list =
        walk->list == SHAPED_REQUIRES ? &analysis->requirements : &analysis->assumptions;
    Requirement item = list->items[walk->index];
    *(ShapedCondition *)walk->out = (ShapedCondition){
        {item.condition}, bytes_of(item.op ? op_label(item.op) : str_of("")), number_of(item.op)};
}

ShapedStatus shaped_condition(Shaped *shaped, ShapedList list, size_t index, ShapedCondition *out) {
    return session_run(shaped, NEEDS_ANALYSIS, get_condition,
                       &(ListRequest){list, index, .out = out});
}

// Formulas

// A formula of an earlier graph may name an expression that this one does not have.
static bool is_current(const Shaped *shaped, ShapedFormula formula) {
    return dim_is_int(formula.id) ||
           dim_index(formula.id) < dims_node_count(shaped->analysis->cx->dims);
}

typedef struct Spelling {
    ShapedFormula formula;
    ShapedBytes *out;
} Spelling;

static void spell_formula(Shaped *shaped, void *argument) {
    const Spelling *spelling = argument;
    if (!is_current(shaped, spelling->formula))
        give_up(&shaped->budget, SHAPED_USAGE, "the formula is not of the current graph");
    *spelling->out = text_of(shaped, (Spelled){.formula = spelling->formula.id});
}

ShapedStatus shaped_formula_text(Shaped *shaped, ShapedFormula formula, ShapedBytes *out) {
    return session_run(shaped, NEEDS_ANALYSIS, spell_formula, &(Spelling){formula, out});
}

typedef struct Sizes {
    const ShapedSize *items;
    size_t count;
} Sizes;

static void set_sizes(Shaped *shaped, void *argument) {
    const Sizes *sizes = argument;
    Listing *listing = listing_of(shaped);
    Arena *scratch = &shaped->scratch;
    arena_reset(scratch);
    const char **binds = arena_raw_array(scratch, const char *, sizes->count);
    for (size_t i = 0; i < sizes->count; i++)
        binds[i] = arena_printf(scratch, "%s=%lld", sizes->items[i].symbol,
                                (long long)sizes->items[i].size)
                       .data;
    Bindings bindings = bind_symbols(shaped->analysis, scratch, binds, sizes->count);
    if (listing->size_count < bindings.count) {
        listing->sizes = arena_raw_array(&shaped->arena, Dim, bindings.count);
        listing->size_count = bindings.count;
    }
    for (int i = 0; i < listing->size_count; i++)
        listing->sizes[i] =
            i < bindings.count && dim_is_int(bindings.values[i]) ? bindings.values[i] : DIM_UNKNOWN;
}

ShapedStatus shaped_set_sizes(Shaped *shaped, const ShapedSize *sizes, size_t count) {
    return session_run(shaped, NEEDS_ANALYSIS, set_sizes, &(Sizes){sizes, count});
}

typedef struct Evaluation {
    ShapedFormula formula;
    Dim number;
} Evaluation;

static void evaluate_formula(Shaped *shaped, void *argument) {
    Evaluation *evaluation = argument;
    const Listing *listing = listing_of(shaped);
    if (is_current(shaped, evaluation->formula))
        evaluation->number = dim_evaluate(shaped->analysis->cx->dims, evaluation->formula.id,
                                          listing->sizes, listing->size_count);
}

bool shaped_formula_value(Shaped *shaped, ShapedFormula formula, int64_t *out) {
    Evaluation evaluation = {formula, DIM_UNKNOWN};
    session_run(shaped, NEEDS_ANALYSIS, evaluate_formula, &evaluation);
    if (dim_is_int(evaluation.number))
        *out = evaluation.number;
    return dim_is_int(evaluation.number);
}

#include "formats/declared.h"

#include "dim/copy.h"
#include "dim/node.h"

typedef struct Declared {
    Str text;
    Dim dim;
    const char *error;
} Declared;

static bool is_letter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_placeholder(Str text) {
    return text.size == 0 || str_is(text, "?") || str_is(text, "*") || str_is(text, "None");
}

bool declared_is_name(Str text) {
    text = str_trim(text);
    return !is_placeholder(text) && !is_digit(text.data[text.data[0] == '-' && text.size > 1]);
}

// `batch-size` is one name. Exporters write a subtraction with spaces.
static bool is_hyphenated_name(Str text) {
    bool has_hyphen = false;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '-' && i > 0 && i + 1 < text.size && is_letter(text.data[i + 1]))
            has_hyphen = true;
        else if (!is_letter(text.data[i]) && !is_digit(text.data[i]))
            return false;
    }
    return has_hyphen;
}

static bool is_distrusted(const DeclaredDims *declared, const DimTable *dims, Dim dim) {
    return declared->distrusts_formulas && dim_is_known(dim) && !dim_is_int(dim) &&
           !dim_has_kind(dims, dim, DIM_SYMBOL);
}

// All that is kept from the scratch table is a number or an input's symbol, and those are the same
// Dim in both tables.
static DimTable *table_for_parsing(DeclaredDims *declared) {
    if (declared->makes_symbols || !declared->distrusts_formulas)
        return declared->dims;
    if (!declared->scratch)
        declared->scratch = dims_copy(declared->dims);
    return declared->scratch;
}

static Declared parse(DeclaredDims *declared, Str text) {
    Declared parsed = {text, DIM_UNKNOWN, NULL};
    // Exporters give each size that they cannot work out a name of its own.
    if (is_placeholder(text) || (!declared->makes_symbols && dim_is_name(text) &&
                                 dims_find_symbol(declared->dims, text) < 0))
        return parsed;
    DimTable *dims = table_for_parsing(declared);
    int known_symbols = dims_symbol_count(dims);
    bool is_name = is_hyphenated_name(text);
    if (!is_name)
        parsed.dim = dim_parse(dims, text, &parsed.error);
    if (is_name || parsed.error)
        parsed.dim = dim_symbol(dims, text);
    if (dim_is_int(parsed.dim) && parsed.dim < 0)
        parsed.dim = DIM_UNKNOWN;
    if (!declared->makes_symbols &&
        (dims_symbol_count(dims) > known_symbols || is_distrusted(declared, dims, parsed.dim))) {
        dims_hide_symbols(dims, known_symbols);
        parsed.dim = DIM_UNKNOWN;
    }
    return parsed;
}

Dim declared_dim(DeclaredDims *declared, Str text, const char **error) {
    text = str_trim(text);
    void **slot = map_slot(declared->arena, &declared->by_text, text);
    Declared *found = *slot;
    if (!found || (declared->makes_symbols && !dim_is_known(found->dim))) {
        Declared parsed = parse(declared, text);
        found = *slot = arena_copy(declared->arena, &parsed, sizeof parsed);
        if (is_distrusted(declared, declared->dims, found->dim))
            *map_slot_copying(declared->arena, &declared->by_formula, KEY_OF(found->dim)) = found;
    }
    *error = found->error;
    return declared->makes_symbols || !is_distrusted(declared, declared->dims, found->dim)
               ? found->dim
               : DIM_UNKNOWN;
}

typedef struct Naming {
    DeclaredDims *declared;
    Graph *graph;
    const Value *input;
    int axis;
} Naming;

static Dim symbol_for_formula(void *argument, Dim dim) {
    Naming *naming = argument;
    DeclaredDims *declared = naming->declared;
    int axis = naming->axis++;
    Declared *entry = map_get(&declared->by_formula, KEY_OF(dim));
    if (entry && entry->dim == dim) {
        Str name = arena_printf(declared->arena, "%.*s_%d", STR_ARGS(naming->input->name), axis);
        entry->dim = dim_fresh_symbol(declared->dims, name, ORIGIN_INPUT, 0, DIM_UNKNOWN);
        dims_set_declared(declared->dims, entry->dim, entry->text);
        array_push(declared->arena, &naming->graph->symbol_ranges,
                   (SymbolRange){entry->dim, {0, INT64_MAX}});
    }
    return entry ? entry->dim : dim;
}

void declared_close_inputs(DeclaredDims *declared, Graph *graph, Values inputs) {
    for (int i = 0; i < inputs.count && declared->makes_symbols && declared->by_formula.count;
         i++) {
        Value *input = inputs.items[i];
        Naming naming = {declared, graph, input};
        if (input->written)
            input->written =
                type_map_dims(graph->types, input->written, symbol_for_formula, &naming);
    }
    declared->makes_symbols = false;
}

// Symbols, and how users' names become Python identifiers.
#include "dim/table.h"

// The non-ASCII letters that Python allows in an identifier and that NFKC leaves unchanged.
static bool is_letter(unsigned code) {
    static const unsigned blocks[][2] = {
        {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x131},    {0x134, 0x13E},
        {0x141, 0x148},   {0x14A, 0x17E},   {0x391, 0x3A1},   {0x3A3, 0x3CE},
        {0x400, 0x481},   {0x5D0, 0x5EA},   {0x621, 0x64A},   {0x3041, 0x3096},
        {0x30A1, 0x30FA}, {0x30FC, 0x30FC}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3},
    };
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        if (code >= blocks[i][0] && code <= blocks[i][1])
            return true;
    return false;
}

// The length of the letter or digit that `text` starts with; 0 if it starts with neither.
static size_t name_character_length(Str text) {
    unsigned code = text.size ? (unsigned char)text.data[0] : 0;
    if (code < 0x80)
        return code - '0' < 10 || (code | 0x20) - 'a' < 26 || code == '_';
    size_t size = str_decode_utf8(text, &code);
    return is_letter(code) ? size : 0;
}

static bool starts_with_digit(Str text) {
    return text.size && text.data[0] >= '0' && text.data[0] <= '9';
}

size_t identifier_length(Str text) {
    size_t length = 0, step = !starts_with_digit(text);
    while (step && length < text.size) {
        step = name_character_length((Str){text.data + length, text.size - length});
        length += step;
    }
    return length;
}

bool is_reserved_word(Str word) {
    static const char *const reserved[] = {
        "False",  "None",    "True",  "and",      "as",       "assert", "async",  "await",
        "bcast",  "break",   "class", "continue", "def",      "del",    "elif",   "else",
        "except", "finally", "for",   "from",     "global",   "if",     "import", "in",
        "is",     "lambda",  "max",   "min",      "nonlocal", "not",    "or",     "pass",
        "raise",  "return",  "try",   "while",    "with",     "yield",
    };
    if (word.size < 2 || word.size > strlen("continue") || word.data[word.size - 1] < 'a')
        return false;
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (word.data[0] == reserved[i][0] && str_is(word, reserved[i]))
            return true;
    return false;
}

static Str as_identifier(DimTable *dims, Str name) {
    if (dim_is_name(name))
        return arena_str(dims->arena, name);
    Buffer out = {dims->arena};
    if (starts_with_digit(name))
        put_char(&out, '_');
    for (bool after_gap = true; name.size;) {
        size_t size = name_character_length(name);
        if (size)
            put_str(&out, str_slice(name, 0, size));
        else if (!after_gap)
            put_char(&out, '_');
        after_gap = size == 0;
        name = str_slice(name, size ? size : 1, name.size);
    }
    if (out.size == 0)
        put_text(&out, "size");
    if (is_reserved_word(buffer_str(&out)))
        put_char(&out, '_');
    return buffer_str(&out);
}

// Gives the symbol this name, unless another has it. A hidden symbol is printed nowhere, so its
// name is free.
static bool take_name(DimTable *dims, Symbol *symbol, Str name) {
    void **slot = map_slot(dims->arena, &dims->symbols_by_name, name);
    const Symbol *holder = *slot;
    if (holder && holder->origin != ORIGIN_HIDDEN)
        return false;
    *slot = symbol;
    symbol->name = name;
    return true;
}

static void take_numbered_name(DimTable *dims, Symbol *symbol) {
    Str stem = symbol->name;
    void **slot = map_slot(dims->arena, &dims->name_counters, stem);
    int64_t *counter = *slot = *slot ? *slot : arena_new(dims->arena, int64_t);
    bool is_data = symbol->origin == ORIGIN_DATA;
    bool is_joined = is_data && !starts_with_digit(str_slice(stem, stem.size - 1, stem.size));
    Buffer out = {dims->arena};
    do {
        out.size = 0;
        put_str(&out, stem);
        put_text(&out, is_joined ? "" : "_");
        put_int(&out, (*counter)++ + (is_data ? 0 : 2));
    } while (!take_name(dims, symbol, buffer_str(&out)));
}

static Symbol *add_symbol(DimTable *dims, Str name, SymbolOrigin origin) {
    Dim bare = add_node(dims, DIM_SYMBOL, &(Dim){(Dim)dims->symbols.count}, 1);
    node_of(dims, bare)->traits |= origin == ORIGIN_DATA ? HAS_DATA : 0;
    Symbol *symbol = arena_new(dims->arena, Symbol);
    *symbol = (Symbol){as_identifier(dims, name), origin, bare, bare, {0, INT64_MAX}, DIM_UNKNOWN};
    array_push(dims->arena, &dims->symbols, symbol);
    if (origin == ORIGIN_DATA || (origin == ORIGIN_INPUT && !take_name(dims, symbol, symbol->name)))
        take_numbered_name(dims, symbol);
    return symbol;
}

Dim dim_symbol(DimTable *dims, Str name) {
    Symbol *symbol = map_get(&dims->symbols_by_spelling, name);
    if (!symbol || symbol->origin == ORIGIN_HIDDEN) {
        symbol = add_symbol(dims, name, ORIGIN_INPUT);
        *map_slot_copying(dims->arena, &dims->symbols_by_spelling, name) = symbol;
    }
    return symbol->value == symbol->bare ? symbol->bare : dim_simplify(dims, symbol->bare);
}

// A data symbol's upper bound may name another data symbol, and proofs follow that chain. A
// symbol's `width` is the length of its chain.
static void note_bound(const DimTable *dims, Node *symbol, Dim max) {
    enum { DEEP = 4 };
    if (!(traits_of(dims, max) & HAS_DATA))
        return;
    int steps = node_of(dims, dims->symbols.items[node_of(dims, max)->newest_symbol]->bare)->width;
    symbol->width = steps < DEEP ? steps + 1 : DEEP;
    symbol->traits |= symbol->width == DEEP ? HAS_DEEP_BOUND : 0;
}

Dim dim_fresh_symbol(DimTable *dims, Str name, SymbolOrigin origin, int64_t min, Dim max) {
    Symbol *symbol = add_symbol(dims, name, origin);
    symbol->range.min = min;
    symbol->max = max;
    node_of(dims, symbol->bare)->traits |= dim_is_node(max) ? HAS_LOOSE_RANGE : 0;
    note_bound(dims, node_of(dims, symbol->bare), max);
    if (dim_is_node(max)) {
        note_known(dims, max);
        note_known(dims, symbol->bare);
    }
    if (dim_is_known(max) && dim_range(dims, max).max >= min)
        symbol->range.max = dim_range(dims, max).max;
    return symbol->bare;
}

int dims_find_symbol(const DimTable *dims, Str name) {
    const Symbol *symbol = map_get(&dims->symbols_by_name, name);
    if (!symbol || symbol->origin == ORIGIN_HIDDEN)
        symbol = map_get(&dims->symbols_by_spelling, name);
    bool is_there = symbol && symbol->origin != ORIGIN_HIDDEN;
    return is_there ? node_of(dims, symbol->bare)->newest_symbol : -1;
}

Str dims_declared(const DimTable *dims, Dim dim) {
    bool is_symbol = dim_has_kind(dims, dim, DIM_SYMBOL);
    return is_symbol ? dims->symbols.items[node_of(dims, dim)->operands[0]]->declared : (Str){0};
}

void dims_set_declared(DimTable *dims, Dim symbol, Str formula) {
    dims->symbols.items[node_of(dims, symbol)->operands[0]]->declared =
        arena_str(dims->arena, formula);
    dims->has_declared = true;
}

bool dims_have_declared(const DimTable *dims) {
    return dims->has_declared;
}

int dims_symbol_count(const DimTable *dims) {
    return (int)dims->symbols.count;
}

const Symbol *dims_symbol(const DimTable *dims, int index) {
    return dims->symbols.items[index];
}

void dims_hide_symbols(DimTable *dims, int first) {
    for (size_t i = first; i < dims->symbols.count; i++)
        dims->symbols.items[i]->origin = ORIGIN_HIDDEN;
}

static void mark_symbols(const DimTable *dims, Dim dim, bool *is_used) {
    if (!dim_is_node(dim))
        return;
    const Node *node = node_of(dims, dim);
    if (node->kind == DIM_SYMBOL)
        is_used[node->newest_symbol] = true;
    for (int i = 0; i < node->count; i++)
        mark_symbols(dims, node->operands[i], is_used);
}

void dims_keep_symbols(DimTable *dims, const Dim *used, size_t count) {
    dims->parses_printed_names = true;
    bool *is_used = arena_array(dims->arena, bool, dims->symbols.count);
    for (size_t i = 0; i < count; i++)
        mark_symbols(dims, used[i], is_used);
    for (size_t i = 0; i < dims->symbols.count; i++)
        if (!is_used[i])
            dims->symbols.items[i]->origin = ORIGIN_HIDDEN;
}

bool dim_has_origin(const DimTable *dims, Dim dim, unsigned origins) {
    if (!dim_is_node(dim))
        return false;
    const Node *node = node_of(dims, dim);
    if (node->kind == DIM_SYMBOL)
        return origins >> dims->symbols.items[node->newest_symbol]->origin & 1;
    for (int i = 0; i < node->count; i++)
        if (dim_has_origin(dims, node->operands[i], origins))
            return true;
    return false;
}

bool may_name(const DimTable *dims, Dim dim, Dim symbol) {
    enum { QUICK_TO_WALK = 16 };
    int index = node_of(dims, symbol)->newest_symbol;
    return may_share_symbols(dims, dim, symbol) &&
           (size_of(dims, dim) > QUICK_TO_WALK || dim_has_symbol_between(dims, dim, index, index));
}

bool dim_has_symbol_from(const DimTable *dims, Dim dim, int first) {
    return dim_is_node(dim) && node_of(dims, dim)->newest_symbol >= first;
}

bool dim_has_symbol_between(const DimTable *dims, Dim dim, int first, int last) {
    if (!dim_has_symbol_from(dims, dim, first))
        return false;
    DimView view = dim_view(dims, dim);
    if (view.kind == DIM_SYMBOL)
        return view.operands[0] >= first && view.operands[0] <= last;
    for (int i = 0; i < view.count; i++)
        if (dim_has_symbol_between(dims, view.operands[i], first, last))
            return true;
    return false;
}

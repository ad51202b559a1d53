#include "formats/declared.h"

typedef struct Declared {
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

static Declared parse(const DeclaredDims *declared, Str text) {
    DimTable *dims = declared->dims;
    Declared parsed = {DIM_UNKNOWN, NULL};
    if (is_placeholder(text))
        return parsed;
    int known_symbols = dims_symbol_count(dims);
    bool is_name = is_hyphenated_name(text);
    if (!is_name)
        parsed.dim = dim_parse(dims, text, &parsed.error);
    if (is_name || parsed.error)
        parsed.dim = dim_symbol(dims, text);
    if (dim_is_int(parsed.dim) && parsed.dim < 0)
        parsed.dim = DIM_UNKNOWN;
    if (!declared->makes_symbols && dims_symbol_count(dims) > known_symbols) {
        dims_hide_symbols(dims, known_symbols);
        parsed.dim = DIM_UNKNOWN;
    }
    return parsed;
}

Dim declared_dim(DeclaredDims *declared, Str text, const char **error) {
    text = str_trim(text);
    void **slot = map_slot(declared->arena, &declared->by_text, text);
    const Declared *found = *slot;
    if (!found || (declared->makes_symbols && !dim_is_known(found->dim))) {
        Declared parsed = parse(declared, text);
        found = *slot = arena_copy(declared->arena, &parsed, sizeof parsed);
    }
    *error = found->error;
    return found->dim;
}

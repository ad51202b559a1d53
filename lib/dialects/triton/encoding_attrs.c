// Encodings as attributes: their names and parameters, and when two are equal.
#include "dialects/triton/encoding.h"

Str encoding_mnemonic(const Attr *encoding) {
    static const char *const prefixes[] = {"ttg.", "ttig.", "triton_gpu.", "triton_intel_gpu."};
    const Attr *kind = attr_item(encoding, "#");
    for (size_t i = 0; kind && kind->kind == ATTR_STRING && i < COUNT_OF(prefixes); i++)
        if (str_starts_with(kind->string, prefixes[i]))
            return str_slice(kind->string, strlen(prefixes[i]), kind->string.size);
    return (Str){0};
}

bool encoding_is(const Attr *encoding, const char *name) {
    return str_is(encoding_mnemonic(encoding), name);
}

int64_t encoding_number(const Attr *encoding, const char *name, int64_t absent) {
    const Attr *item = attr_item(encoding, name);
    return item && item->kind == ATTR_INT ? item->integer : absent;
}

static bool holds_only(const Attr *list, int64_t number) {
    for (int i = 0; list && list->kind == ATTR_INTS && i < list->count; i++)
        if (list->ints[i] != number)
            return false;
    return list && list->kind == ATTR_INTS;
}

// Whether a parameter says no more than its absence would. `A`, `B` and `C` are derived, for dpas.
static bool is_default(const Attr *item) {
    if (item->kind == ATTR_INT)
        return item->integer == (str_is(item->name, "elementBitWidth") ? 32 : 0);
    return item->name.size == 1 || str_is(item->name, "CTAOrder") ||
           holds_only(item, str_is(item->name, "instrShape") ? 16 : 1);
}

static const Attr *item_named(const Attr *dictionary, Str name) {
    for (int i = 0; i < dictionary->count; i++)
        if (str_equal(dictionary->items[i].name, name))
            return &dictionary->items[i];
    return NULL;
}

static bool dictionaries_equal(const Attr *a, const Attr *b) {
    for (const Attr *item = a->items; item < a->items + a->count; item++) {
        const Attr *other = item_named(b, item->name);
        if (other ? !encodings_equal(item, other) : !is_default(item))
            return false;
    }
    for (const Attr *item = b->items; item < b->items + b->count; item++)
        if (!item_named(a, item->name) && !is_default(item))
            return false;
    return true;
}

bool encodings_equal(const Attr *a, const Attr *b) {
    enum { MOST_PARAMETERS = 16 }; // a larger dictionary is no encoding of Triton's
    if (a == b || !a || !b || a->kind != b->kind)
        return a == b;
    switch (a->kind) {
    case ATTR_INT:
        return a->integer == b->integer;
    case ATTR_STRING:
        return str_equal(a->string, b->string);
    case ATTR_INTS:
        return a->count == b->count &&
               (!a->count || memcmp(a->ints, b->ints, (size_t)a->count * sizeof *a->ints) == 0);
    case ATTR_LIST:
        for (int i = 0; a->items != b->items && i < a->count && i < b->count; i++)
            if (!encodings_equal(&a->items[i], &b->items[i]))
                return false;
        return a->count == b->count;
    case ATTR_DICT:
        return a->items == b->items || a->count > MOST_PARAMETERS || b->count > MOST_PARAMETERS ||
               dictionaries_equal(a, b);
    default:
        return true;
    }
}

bool encoding_has_unit_tile(const Attr *encoding) {
    return holds_only(attr_item(encoding, "sizePerThread"), 1);
}

static bool is_only(const Attr *encoding, const char *name, int64_t number) {
    const Attr *list = attr_item(encoding, name);
    return holds_only(list, number) && list->count == 1;
}

bool encoding_is_blocked(const Attr *encoding, Blocked blocked) {
    const Attr *bases = attr_item(encoding, "CGALayout");
    return encoding_is(encoding, "blocked") &&
           is_only(encoding, "sizePerThread", blocked.size_per_thread) &&
           is_only(encoding, "threadsPerWarp", blocked.threads_per_warp) &&
           is_only(encoding, "warpsPerCTA", blocked.warps_per_cta) && !(bases && bases->count) &&
           (!attr_item(encoding, "CTAsPerCGA") || is_only(encoding, "CTAsPerCGA", 1));
}

#include "formats/patches.h"

#include <stdlib.h>

// An insertion comes before a replacement that starts at the same place.
static int compare_patches(const void *a, const void *b) {
    const Patch *first = a, *second = b;
    if (first->old.data != second->old.data)
        return first->old.data < second->old.data ? -1 : 1;
    if (!first->old.size != !second->old.size)
        return first->old.size ? 1 : -1;
    return (first->serial > second->serial) - (first->serial < second->serial);
}

// Writing thousands of tiny pieces costs more than copying them does.
static void add_to_pieces(void *out, Str text) {
    enum { LONGEST_COPIED = 4096 };
    (text.size <= LONGEST_COPIED ? pieces_copy : pieces_add)(out, text);
}

static void add_to_buffer(void *out, Str text) {
    put_str(out, text);
}

static void patch_text(void (*write)(void *, Str), void *out, Str text, Patches *patches) {
    bool is_sorted = true;
    for (size_t i = 1; i < patches->count; i++)
        is_sorted &= compare_patches(&patches->items[i - 1], &patches->items[i]) < 0;
    if (!is_sorted)
        qsort(patches->items, patches->count, sizeof(Patch), compare_patches);
    const char *copied = text.data;
    array_each (patch, patches) {
        if (patch->old.data < copied)
            continue;
        write(out, (Str){copied, (size_t)(patch->old.data - copied)});
        write(out, patch->text);
        copied = patch->old.data + patch->old.size;
    }
    write(out, (Str){copied, (size_t)(text.data + text.size - copied)});
}

void apply_patches(Pieces *out, Str text, Patches *patches) {
    patch_text(add_to_pieces, out, text, patches);
}

void put_patched(Buffer *out, Str text, Patches *patches) {
    patch_text(add_to_buffer, out, text, patches);
}

// Stand-ins: data symbols that replace formulas too long to keep in a shape.
#include "dim/table.h"

bool dims_have_outgrown(const DimTable *dims) {
    return dims->has_outgrown;
}

// The stand-in may be reused under other facts, so its range must not depend on any.
static Symbol *new_stand_in(DimTable *dims, Dim size) {
    Range range = base_range(dims, size);
    Dim bare = dim_fresh_symbol(dims, str_of("size"), ORIGIN_DATA, range.min > 0 ? range.min : 0,
                                range.max == INT64_MAX ? DIM_UNKNOWN : dim_of_int(range.max));
    Node *node = node_of(dims, bare);
    node->traits |= HAS_STAND_IN;
    return dims->symbols.items[node->newest_symbol];
}

Dim dim_or_stand_in(DimTable *dims, Dim size) {
    if (!dim_is_known(size))
        return new_stand_in(dims, size)->bare;
    if (dim_is_int(size) || !is_too_long_for_a_shape(node_of(dims, size)))
        return size;
    void **slot = map_slot_copying(dims->arena, &dims->stand_ins, KEY_OF(size));
    const Symbol *symbol = *slot;
    if (!symbol || symbol->origin == ORIGIN_HIDDEN)
        symbol = *slot = new_stand_in(dims, size);
    return symbol->bare;
}

// `pack` cuts some axes of a tensor into tiles, and `unpack` joins them again. The packed tensor
// has an outer axis for each unpacked one, perhaps permuted, and then an inner axis for each tile
// size.
#include "dialects/linalg/linalg.h"

enum { SOURCE, DESTINATION };

// MLIR lets an outer axis have more tiles than are needed, but does not define what they hold.
static void require_enough_tiles(Infer *cx, Place outer, Place unpacked, Dim tile) {
    Dim needed = dim_ceil_div(cx->dims, unpacked.size, tile);
    if (require(cx, cond_ge(cx->dims, outer.size, needed),
                "needs {} tiles of {} for axis {} of `{}`, but axis {} of `{}` is {}", needed, tile,
                unpacked.axis, input_name(cx, unpacked.input), outer.axis,
                input_name(cx, outer.input), outer.size))
        safe_if(cx, cond_eq(cx->dims, outer.size, needed), "it has more tiles than it needs");
}

// `variant` is the operand that is packed.
static void infer_tiles(Infer *cx) {
    int packed = cx->rule->variant, unpacked = 1 - packed, rank = input_rank(cx, unpacked);
    bool is_padded = packed == DESTINATION && segment_size(cx, 2, 0);
    int next = 2 + is_padded;
    Shape tiles = fill_placeholders(cx, attr_ints(cx, "static_inner_tiles"), &next);
    DimList tiled = attr_ints(cx, "inner_dims_pos"), order = attr_ints(cx, "outer_dims_perm");
    uint64_t axes;
    if (output_count(cx) == 0)
        has_effect(cx, "it writes memory");
    set_type(cx, 0, input_type(cx, DESTINATION));
    if (tiles.rank != tiled.count || (order.count > 0 && order.count != rank))
        invalid_op(cx, "needs a size for each tiled axis, and a permutation of all axes or none");
    if (cx->failed || !require_all_taken(cx, next) || !require_axes(cx, tiled, rank, &axes) ||
        (order.count > 0 && !require_axes(cx, order, rank, &axes)) ||
        !require_rank(cx, packed, rank + tiled.count))
        return;
    Dim tile_of_axis[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        tile_of_axis[axis] = 1;
    for (int i = 0; i < tiled.count; i++) {
        Place whole = input_axis(cx, unpacked, (int)tiled.at[i]);
        Dim tile = require_equal(cx, input_axis(cx, packed, rank + i),
                                 named_size(tiles.dims[i], "the tile's size"),
                                 "an inner axis holds one tile");
        if (packed == DESTINATION && !is_padded)
            require_divisible(cx, whole, tile, "the tile's size");
        else
            require(cx, cond_ge(cx->dims, tile, 1), "has tiles of size {}", tile);
        tile_of_axis[whole.axis] = tile;
    }
    for (int outer = 0; outer < rank && !cx->failed; outer++) {
        Place whole = input_axis(cx, unpacked, (int)dim_list_at(order, outer, outer));
        require_enough_tiles(cx, input_axis(cx, packed, outer), whole, tile_of_axis[whole.axis]);
    }
}

const OpRule linalg_pack_rules[] = {
    {"pack", .inputs = {2, MANY}, infer_tiles, .flags = OP_ANY_KIND, .variant = DESTINATION},
    {"unpack", .inputs = {2, MANY}, infer_tiles, .variant = SOURCE},
    {0},
};

// A collective's axes must take each device's piece of the operand to its piece of the result.
#include "dialects/sdy/sdy.h"

typedef struct Collective {
    Infer *cx;
    const Attr *mesh_axes;
    Shape pieces; // into how many the operand's dimensions are cut, and then the result's should be
} Collective;

static Shape pieces_of(Infer *cx, const ShardingSite *site) {
    Attrs dimensions = listed_items(attr_item(site->sharding, "dims"));
    Shape pieces = shape_new(cx, dimensions.count);
    for (int i = 0; i < pieces.rank; i++)
        pieces.dims[i] = piece_count(cx, site->mesh_axes, attr_item(&dimensions.items[i], "axes"),
                                     ALL_AXES, NULL);
    return pieces;
}

static void cut_along(Collective *collective, int64_t dimension, const Attr *axes) {
    Infer *cx = collective->cx;
    Dim *pieces = &collective->pieces.dims[dimension];
    *pieces =
        dim_mul(cx->dims, *pieces, piece_count(cx, collective->mesh_axes, axes, ALL_AXES, NULL));
}

static void gather_along(Collective *collective, int64_t dimension, const Attr *axes) {
    Infer *cx = collective->cx;
    Dim *pieces = &collective->pieces.dims[dimension];
    Dim gathered = piece_count(cx, collective->mesh_axes, axes, ALL_AXES, NULL);
    if (cond_divides(cx->dims, gathered, *pieces) == COND_FALSE)
        invalid_op(cx, "joins {} pieces on dimension {}, where `{}` is cut into {}", gathered,
                   dimension, input_name(cx, 0), *pieces);
    *pieces = dim_floor_div(cx->dims, *pieces, gathered);
}

// `attribute` has a list of axes for each dimension.
static void move_each(Collective *collective, const char *attribute,
                      void (*move)(Collective *, int64_t, const Attr *)) {
    Infer *cx = collective->cx;
    Attrs lists = listed_items(find_attr(cx, attribute));
    if (lists.count != collective->pieces.rank)
        report_error(cx, "rank-mismatch", "lists axes for {} dimensions, but `{}` has {}",
                     lists.count, input_name(cx, 0), collective->pieces.rank);
    for (int i = 0; i < lists.count && !cx->failed; i++)
        move(collective, i, &lists.items[i]);
}

static void exchange(Collective *collective) {
    Infer *cx = collective->cx;
    Attrs moves = listed_items(find_attr(cx, "params"));
    uint64_t used = 0;
    for (int i = 0; i < moves.count; i++) {
        int64_t ends[] = {as_int(cx, attr_item(&moves.items[i], "src_dim"), -1),
                          as_int(cx, attr_item(&moves.items[i], "tgt_dim"), -1)};
        for (size_t end = 0; end < COUNT_OF(ends); end++) {
            if (ends[end] < 0 || ends[end] >= collective->pieces.rank || used >> ends[end] & 1) {
                invalid_op(cx, "names dimension {}, but may name each of {} dimensions once",
                           ends[end], collective->pieces.rank);
                return;
            }
            used |= UINT64_C(1) << ends[end];
        }
        gather_along(collective, ends[0], attr_item(&moves.items[i], "axes"));
        cut_along(collective, ends[1], attr_item(&moves.items[i], "axes"));
    }
}

void check_collective(Infer *cx, const ShardingSite *operand, const ShardingSite *result) {
    Shape written = pieces_of(cx, result);
    // The operand may have its sharding from elsewhere, such as from the loop that carries it.
    Collective collective = {cx, result->mesh_axes,
                             operand ? pieces_of(cx, operand) : shape_new(cx, written.rank)};
    if (collective.pieces.rank != written.rank)
        return;
    Str kind = cx->op->kind->name;
    if (str_is(kind, "sdy.all_gather"))
        move_each(&collective, "gathering_axes", gather_along);
    else if (str_is(kind, "sdy.sharded_to_unreduced"))
        move_each(&collective, "axes", gather_along);
    else if (str_is(kind, "sdy.all_slice"))
        move_each(&collective, "slicing_axes", cut_along);
    else if (str_is(kind, "sdy.reduce_scatter"))
        move_each(&collective, "reduce_scatter_axes", cut_along);
    else if (str_is(kind, "sdy.all_to_all"))
        exchange(&collective);
    for (int i = 0; i < written.rank && !cx->failed; i++)
        if (cond_eq(cx->dims, collective.pieces.dims[i], written.dims[i]) == COND_FALSE)
            report_error(cx, "shape-mismatch",
                         "leaves dimension {} in {} pieces, but its `out_sharding` has {}", i,
                         collective.pieces.dims[i], written.dims[i]);
}

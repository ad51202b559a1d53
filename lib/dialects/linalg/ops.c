// The linalg ops whose maps are written, or follow from their attributes.
#include "dialects/linalg/linalg.h"

static void infer_generic(Infer *cx) {
    if (output_count(cx) > input_count(cx))
        invalid_op(cx, "has more results than destinations");
    else
        infer_from_listed_maps(cx, segment_size(cx, 1, output_count(cx)));
}

// The short form of `map` and `reduce` names one op in place of a body.
static void check_payload(Infer *cx) {
    if (!cx->op->regions)
        check_named_body(cx, attr_string(cx, "payload", "unknown.op"));
}

static void infer_map(Infer *cx) {
    check_payload(cx);
    infer_same_position(cx);
}

// The first `count` operands have one map, and the rest another.
static void infer_with_maps(Infer *cx, int count, const AffineMap *source,
                            const AffineMap *destination) {
    const AffineMap **maps = arena_raw_array(cx->arena, const AffineMap *, input_count(cx));
    for (int i = 0; i < input_count(cx); i++)
        maps[i] = i < count ? source : destination;
    infer_structured(cx, maps, input_count(cx) - count);
}

// The map that leaves out the loops in the attribute `dimensions`. NULL if the rule should stop.
static const AffineMap *without_dimensions(Infer *cx, int rank) {
    uint64_t listed;
    int kept[MAX_RANK], count = 0;
    if (!require_axes(cx, attr_ints(cx, "dimensions"), rank, &listed) || rank < 0)
        return NULL;
    for (int loop = 0; loop < rank; loop++)
        if (!(listed >> loop & 1))
            kept[count++] = loop;
    return projection_map(cx, rank, kept, count);
}

static void infer_reduce(Infer *cx) {
    int rank = input_rank(cx, 0);
    const AffineMap *reduced = without_dimensions(cx, rank);
    check_payload(cx);
    if (reduced)
        infer_with_maps(cx, input_count(cx) / 2, projection_map(cx, rank, NULL, rank), reduced);
}

static void infer_broadcast(Infer *cx) {
    int rank = input_rank(cx, 1);
    const AffineMap *source = without_dimensions(cx, rank);
    if (source)
        infer_with_maps(cx, 1, source, projection_map(cx, rank, NULL, rank));
}

static void infer_transpose(Infer *cx) {
    DimList permutation = attr_ints(cx, "permutation");
    int rank = permutation.count, loops[MAX_RANK];
    uint64_t all;
    if (!require_axes(cx, permutation, rank, &all))
        return;
    for (int i = 0; i < rank; i++)
        loops[i] = (int)(permutation.at[i] + rank) % rank;
    infer_with_maps(cx, 1, projection_map(cx, rank, NULL, rank),
                    projection_map(cx, rank, loops, rank));
}

static void infer_softmax(Infer *cx) {
    int axis;
    if (require_axis(cx, attr_int(cx, "dimension", 0), input_rank(cx, 0), &axis))
        infer_same_position(cx);
}

static void infer_winograd(Infer *cx) {
    never_safe(cx, "its tiles are not checked");
    set_destination_results(cx, 1);
}

// clang-format off
static const OpRule rules[] = {
    {"broadcast",                 .inputs = {2, 2},    infer_broadcast},
    {"generic",                   .inputs = {1, MANY}, infer_generic,    .flags = OP_ANY},
    {"index",                     .inputs = {0, 0},    infer_as_written},
    {"map",                       .inputs = {1, MANY}, infer_map},
    {"reduce",                    .inputs = {2, MANY}, infer_reduce},
    {"softmax",                   .inputs = {2, 2},    infer_softmax},
    {"transpose",                 .inputs = {2, 2},    infer_transpose},
    {"winograd_filter_transform", .inputs = {2, 2},    infer_winograd, .flags = OP_MULTIPLIES},
    {"winograd_input_transform",  .inputs = {2, 2},    infer_winograd, .flags = OP_MULTIPLIES},
    {"winograd_output_transform", .inputs = {2, 2},    infer_winograd, .flags = OP_MULTIPLIES},
    {"yield",                     .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {0},
};

static const OpTable tables[] = {
    {"linalg", rules},
    {"linalg", linalg_named_rules},
    {"linalg", linalg_pack_rules},
    {"tensor", linalg_pack_rules},
    {0},
};
// clang-format on

const Dialect linalg_dialect = {.tables = tables, .written_types_bind = true};

// Shardy's ops. A sharding may pad a dimension that its axes do not divide, so only the manual
// axes of a `manual_computation` require anything of a size.
#include "dialects/sdy/sdy.h"

static bool require_dimensions(Infer *cx, const Attr *sharding, const Type *type) {
    int count = listed_items(attr_item(sharding, "dims")).count;
    if (type->kind != TYPE_TENSOR || type->shape.rank < 0 || count == type->shape.rank)
        return true;
    return report_error(cx, "rank-mismatch", "has a sharding of {} dimensions for {}", count, type);
}

// The row's `data` names the attribute that has the result's sharding.
static void infer_same_value(Infer *cx) {
    const Attr *sharding = cx->rule->data ? find_attr(cx, cx->rule->data) : NULL;
    if (!sharding || require_dimensions(cx, sharding, input_type(cx, 0)))
        set_info(cx, 0, *input_info(cx, 0));
}

static void infer_exchange(Infer *cx) {
    has_effect(cx, "every process must take part in it");
    infer_same_value(cx);
}

// An unreduced value is a partial sum on each device, so known elements do not pass through.
static void infer_reduction(Infer *cx) {
    infer_exchange(cx);
    set_type(cx, 0, input_type(cx, 0));
}

static const Region *require_body(Infer *cx) {
    const Region *body = require_region(cx, 0);
    return body && require_gives(cx, body, output_count(cx), "its body") ? body : NULL;
}

static void infer_named_computation(Infer *cx) {
    const Region *body = require_body(cx);
    const Attr *ins = find_attr(cx, "in_shardings"), *outs = find_attr(cx, "out_shardings");
    if ((ins && listed_items(ins).count != input_count(cx)) ||
        (outs && listed_items(outs).count != output_count(cx)))
        invalid_op(cx, "needs a sharding for each operand and result, where it lists any");
    else if (body && require_like_operands(cx, body->inputs, "its body"))
        set_infos(cx, 0, infer_region(cx, body, input_infos(cx, 0, input_count(cx)), COND_TRUE));
}

// For each dimension of a tensor, into how many pieces the manual axes cut it.
static Shape manual_pieces(Infer *cx, const Attr *sharding, const Type *type) {
    if (type->kind != TYPE_TENSOR || !require_dimensions(cx, sharding, type))
        return shape_unknown();
    const Attr *mesh_axes = mesh_axes_of(cx, sharding);
    Shape pieces = shape_new(cx, type->shape.rank);
    for (int axis = 0; axis < pieces.rank; axis++) {
        const Attr *axes = attr_item(listed_item(attr_item(sharding, "dims"), axis), "axes");
        pieces.dims[axis] =
            piece_count(cx, mesh_axes, axes, MANUAL_AXES, find_attr(cx, "manual_axes"));
        if (!dim_is_known(pieces.dims[axis]))
            not_checked(cx);
    }
    return pieces;
}

// The elements stay known only if every device has all of them.
static ValueInfo reshaped(Infer *cx, ValueInfo info, const Attr *sharding, Shape pieces,
                          Shape shape) {
    bool is_whole = listed_items(attr_item(sharding, "unreduced")).count == 0;
    for (int axis = 0; axis < pieces.rank; axis++)
        is_whole &= pieces.dims[axis] == 1;
    if (is_whole || pieces.rank < 0)
        return info;
    return (ValueInfo){type_with_shape(cx->types, info.type, shape), NULL, info.facts};
}

static ValueInfo local_piece(Infer *cx, int input, const Attr *sharding, const Type *written) {
    Shape pieces = manual_pieces(cx, sharding, input_type(cx, input));
    Shape shape = shape_new(cx, pieces.rank);
    for (int axis = 0; axis < shape.rank && !cx->failed; axis++) {
        Dim size = shape_dim(written->shape, axis);
        if (dim_is_known(pieces.dims[axis]))
            shape.dims[axis] = require_divisible(cx, input_axis(cx, input, axis), pieces.dims[axis],
                                                 "the number of devices along its manual axes");
        if (dim_is_int(size) && !cx->failed)
            shape.dims[axis] = require_equal(cx, named_size(shape.dims[axis], "one device's size"),
                                             named_size(size, "the size that its body takes"),
                                             "the body sees one device's piece of each operand");
    }
    ValueInfo piece = reshaped(cx, *input_info(cx, input), sharding, pieces, shape);
    if (!cx->failed && !types_may_agree(cx, piece.type, written))
        invalid_op(cx, "gives each device {}, but its body takes {}", piece.type, written);
    piece.facts = dims_facts(cx->dims);
    return piece;
}

static ValueInfo global_value(Infer *cx, ValueInfo piece, const Attr *sharding) {
    Shape pieces = manual_pieces(cx, sharding, piece.type), shape = shape_new(cx, pieces.rank);
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = dim_mul(cx->dims, piece.type->shape.dims[axis], pieces.dims[axis]);
    return reshaped(cx, piece, sharding, pieces, shape);
}

static void infer_manual_computation(Infer *cx) {
    const Region *body = require_body(cx);
    Attrs ins = listed_items(find_attr(cx, "in_shardings"));
    Attrs outs = listed_items(find_attr(cx, "out_shardings"));
    if (!body)
        return;
    if (ins.count != input_count(cx) || body->inputs.count != ins.count ||
        outs.count != output_count(cx)) {
        invalid_op(cx, "needs a sharding for each operand and result, and an argument for each "
                       "operand");
        return;
    }
    ValueInfos pieces = input_infos(cx, 0, ins.count);
    for (int i = 0; i < ins.count && !cx->failed; i++)
        pieces.items[i] =
            local_piece(cx, i, &ins.items[i], declared_type(cx, body->inputs.items[i]));
    if (cx->failed)
        return;
    ValueInfos results = infer_region(cx, body, pieces, COND_TRUE);
    for (int i = 0; i < results.count; i++)
        set_info(cx, i, global_value(cx, results.items[i], &outs.items[i]));
}

#define ON_ANY_VALUE .flags = OP_ANY | OP_TOTAL

// clang-format off
static const OpRule rules[] = {
    {"all_gather",              .inputs = {1, 1},    infer_exchange,   .data = "out_sharding"},
    {"all_reduce",              .inputs = {1, 1},    infer_reduction,  .data = "out_sharding"},
    {"all_slice",               .inputs = {1, 1},    infer_same_value, .data = "out_sharding"},
    {"all_to_all",              .inputs = {1, 1},    infer_exchange,   .data = "out_sharding"},
    {"collective_permute",      .inputs = {1, 1},    infer_exchange,   .data = "out_sharding"},
    {"constant",                .inputs = {0, 0},    infer_constant},
    {"data_flow_edge",          .inputs = {1, 1},    infer_same_value, ON_ANY_VALUE, .data = "sharding"},
    {"func_data_flow_edge",     .inputs = {1, 1},    infer_same_value, ON_ANY_VALUE},
    {"manual_computation",      .inputs = {0, MANY}, infer_manual_computation, .flags = OP_ANY_KIND},
    {"mesh",                    .inputs = {0, 0},    infer_effect,     .data = "it defines a name that shardings use"},
    {"named_computation",       .inputs = {0, MANY}, infer_named_computation, ON_ANY_VALUE},
    {"propagation_barrier",     .inputs = {1, 1},    infer_same_value, ON_ANY_VALUE},
    {"reduce_scatter",          .inputs = {1, 1},    infer_reduction,  .data = "out_sharding"},
    {"replicated_to_unreduced", .inputs = {1, 1},    infer_reduction,  .data = "out_sharding"},
    {"reshard",                 .inputs = {1, 1},    infer_same_value, ON_ANY_VALUE, .data = "sharding"},
    {"return",                  .inputs = {0, MANY}, infer_as_written, ON_ANY_VALUE},
    {"sharded_to_unreduced",    .inputs = {1, 1},    infer_reduction,  .data = "out_sharding"},
    {"sharding_constraint",     .inputs = {1, 1},    infer_same_value, ON_ANY_VALUE, .data = "sharding"},
    {"sharding_group",          .inputs = {1, 1},    infer_effect,     ON_ANY_VALUE, .data = "it ties shardings together"},
    {0},
};
// clang-format on

const Dialect sdy_dialect = {.tables = (const OpTable[]){{"sdy", rules}, {0}},
                             .written_types_bind = true};

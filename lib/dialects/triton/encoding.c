// From an encoding's parameters to the linear layout of a tensor.
#include "dialects/triton/tiles.h"

#include "infer/pass.h"

// Reading parameters

void builder_refuse(Builder *builder, Message problem) {
    if (!builder->has_failed)
        builder->problem = message_str(builder->cx, problem);
    builder->has_failed = true;
}

void builder_check_room(Builder *builder, bool fits) {
    if (!fits)
        refuse(builder, "counts more than 2^{} elements or registers", (int)MAX_BITS);
}

int builder_log(Builder *builder, const char *name, int64_t size) {
    if (size >= 1 && !(size & (size - 1)))
        return __builtin_ctzll((uint64_t)size);
    refuse(builder, "has {} in {}, which is no power of two", size, name);
    return 0;
}

int builder_size(Builder *builder, const char *name) {
    const Attr *item = attr_item(builder->encoding, name);
    if (item && item->kind == ATTR_INT)
        return builder_log(builder, name, item->integer);
    refuse(builder, "lacks the integer {}", name);
    return 0;
}

static bool check_list(Builder *builder, const char *name, const Attr *list, int count) {
    if (!list || list->kind != ATTR_INTS)
        refuse(builder, "lacks the list of integers {}", name);
    else if (list->count != count)
        refuse(builder, "has {} = {}, but needs {} {} there for its rank", name,
               ((DimList){list->count, list->ints}), count, count == 1 ? "number" : "numbers");
    return list && !builder->has_failed;
}

PerAxis builder_sizes(Builder *builder, const char *name, int count) {
    const Attr *list = attr_item(builder->encoding, name);
    PerAxis logs = {0};
    bool is_read = check_list(builder, name, list, count);
    for (int i = 0; is_read && i < count; i++)
        logs.at[i] = (uint8_t)builder_log(builder, name, list->ints[i]);
    return logs;
}

PerAxis builder_order(Builder *builder, const char *name) {
    const Attr *list = attr_item(builder->encoding, name);
    PerAxis order = {0};
    uint64_t seen = 0;
    bool is_read = check_list(builder, name, list, builder->rank);
    for (int i = 0; is_read && i < builder->rank; i++) {
        int64_t axis = list->ints[i];
        if (axis < 0 || axis >= builder->rank || seen >> axis & 1) {
            refuse(builder, "has {} = {}, which is no permutation of its axes", name,
                   ((DimList){list->count, list->ints}));
            break;
        }
        seen |= UINT64_C(1) << axis;
        order.at[i] = (uint8_t)axis;
    }
    return order;
}

// Widens the layout to hold the coordinates. They may be non-zero on one axis only, unless
// `may_swizzle`.
static void add_basis(Builder *builder, Layout *layout, Level level, const Attr *basis,
                      bool may_swizzle) {
    if (!check_list(builder, "a basis", basis, builder->rank))
        return;
    PerAxis bits = layout->bits;
    int moved = 0, total = 0;
    for (int axis = 0; axis < builder->rank; axis++) {
        int64_t coordinate = basis->ints[axis];
        int needed = coordinate ? builder_log(builder, "a basis", coordinate) + 1 : 0;
        bits.at[axis] = (uint8_t)(needed > bits.at[axis] ? needed : bits.at[axis]);
        total += bits.at[axis];
        moved += coordinate != 0;
    }
    if (moved > 1 && !may_swizzle)
        refuse(builder, "has a basis that moves along two axes");
    builder_check_room(builder, total <= MAX_BITS && layout_replicate(layout, level, 1));
    if (builder->has_failed)
        return;
    layout_resize(layout, &bits);
    uint64_t element = 0;
    for (int axis = 0; axis < builder->rank; axis++)
        element = element << bits.at[axis] | (uint64_t)basis->ints[axis];
    layout->levels[level].at[layout->levels[level].count - 1] = element;
}

static void add_bases(Builder *builder, Layout *layout, Level level, const Attr *list,
                      bool may_swizzle) {
    if (list && list->kind != ATTR_LIST && (list->kind != ATTR_INTS || list->count))
        refuse(builder, "has bases that are no list of lists");
    for (int i = 0; list && !builder->has_failed && i < list->count; i++)
        add_basis(builder, layout, level, &list->items[i], may_swizzle);
}

static void check_surjective(Builder *builder, const Layout *layout) {
    if (!layout_is_surjective(layout))
        refuse(builder, "has bases that leave some elements to no thread");
}

void builder_bases(Builder *builder, const Attr *dictionary, Layout *layout) {
    layout_clear(layout, builder->rank);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        add_bases(builder, layout, level, attr_item(dictionary, level_names[level]),
                  level == LEVEL_WARP && !encoding_is(dictionary, "linear"));
    check_surjective(builder, layout);
}

// How the blocks of a cluster share the tensor, in units of the part that one block holds.
static void read_blocks(Builder *builder, Layout *blocks) {
    const Attr *encoding = builder->encoding;
    layout_clear(blocks, builder->rank);
    if (attr_item(encoding, "CGALayout")) {
        add_bases(builder, blocks, LEVEL_BLOCK, attr_item(encoding, "CGALayout"), false);
        check_surjective(builder, blocks);
    } else if (attr_item(encoding, "CTAsPerCGA") || attr_item(encoding, "CTASplitNum")) {
        PerAxis counts = builder_sizes(builder, "CTAsPerCGA", builder->rank);
        PerAxis splits = builder_sizes(builder, "CTASplitNum", builder->rank);
        PerAxis order = builder_order(builder, "CTAOrder");
        for (int i = 0; i < builder->rank; i++) {
            int axis = order.at[i], copies = counts.at[axis] - splits.at[axis];
            if (copies < 0)
                refuse(builder, "has a CTASplitNum above its CTAsPerCGA");
            builder_check_room(builder, layout_repeat(blocks, LEVEL_BLOCK, axis, splits.at[axis]) &&
                                            layout_replicate(blocks, LEVEL_BLOCK, copies));
        }
    }
}

// From an encoding to a tensor's layout

// Repeats the tile in registers, or cuts it, until it has this shape.
static void fit(Builder *builder, const PerAxis *bits) {
    for (int i = 0; i < builder->rank; i++)
        builder_reach(builder, builder->order.at[i], bits->at[builder->order.at[i]]);
    if (!builder->has_failed)
        layout_resize(builder->layout, bits);
}

// `operand` is NULL for the encoding itself.
static void build_tiled(Builder *builder, const TileEncoding *row, const DotOperand *operand) {
    if ((row->is_matrix || operand) && builder->rank < 2) {
        refuse(builder, "has a {} encoding, which needs rank 2 or more",
               operand ? "dot_op" : row->name);
        return;
    }
    layout_clear(builder->layout, builder->rank);
    if (operand)
        row->build_operand(builder, operand);
    else
        row->build(builder);

    Layout blocks;
    read_blocks(builder, &blocks);
    PerAxis splits = blocks.bits, part = {0};
    if (operand && !builder->splits_k)
        splits.at[operand->k] = 0;
    for (int axis = 0; axis < builder->rank; axis++) {
        if (splits.at[axis] > builder->shape.at[axis])
            splits.at[axis] = builder->shape.at[axis];
        part.at[axis] = (uint8_t)(builder->shape.at[axis] - splits.at[axis]);
    }
    layout_resize(&blocks, &splits);
    fit(builder, &part);
    builder_check_room(builder, layout_multiply(builder->layout, &blocks));
}

static void build_dot_operand(Builder *builder) {
    int64_t index = encoding_number(builder->encoding, "opIdx", -1);
    DotOperand operand = {index == 1, builder->rank - 1 - (index == 1),
                          builder->rank - 2 + (index == 1),
                          encoding_number(builder->encoding, "kWidth", 0)};
    const Attr *parent = builder->encoding = attr_item(builder->encoding, "parent");
    const TileEncoding *row = find_tile_encoding(parent);
    if (index != 0 && index != 1)
        refuse(builder, "has an opIdx other than 0 and 1");
    else if (row)
        build_tiled(builder, row, &operand);
    else if (!parent || encoding_is(parent, "linear") || encoding_is(parent, "slice") ||
             encoding_is(parent, "dot_op"))
        refuse(builder, "is a dot_op whose parent is neither blocked nor a matrix encoding");
    else
        builder->has_failed = true;
}

// The bases repeat along the axes in the order that the registers reach them, and then last first.
static PerAxis order_of_registers(const Layout *layout) {
    const LinearMap *registers = &layout->levels[LEVEL_REGISTER];
    PerAxis order = {0};
    uint64_t seen = 0;
    for (int i = 0, count = 0; i <= registers->count; i++) {
        for (int axis = layout->rank - 1; axis >= 0; axis--) {
            if (seen >> axis & 1 ||
                (i < registers->count && !layout_coordinate(layout, registers->at[i], axis)))
                continue;
            seen |= UINT64_C(1) << axis;
            order.at[count++] = (uint8_t)axis;
        }
    }
    return order;
}

// Unlike a tile's, a register that falls outside a smaller tensor is dropped.
static void build_linear(Builder *builder) {
    Layout *layout = builder->layout;
    builder_bases(builder, builder->encoding, layout);
    builder->order = order_of_registers(layout);
    LinearMap *registers = &layout->levels[LEVEL_REGISTER], written = *registers;
    fit(builder, &builder->shape);
    for (int i = written.count - 1; i >= 0; i--)
        if (written.at[i] && !registers->at[i])
            linear_remove(registers, i);
}

static void build(Builder *builder);

// The parent's layout for a tensor with size 1 on the sliced axis.
static void build_slice(Builder *builder) {
    int64_t axis = encoding_number(builder->encoding, "dim", -1);
    builder->encoding = attr_item(builder->encoding, "parent");
    if (!builder->encoding)
        refuse(builder, "is a slice without a parent");
    if (axis < 0 || axis > builder->rank || builder->rank == MAX_RANK)
        refuse(builder, "is a slice whose dim is no axis of its parent");
    if (builder->has_failed)
        return;
    uint8_t *sizes = builder->shape.at;
    memmove(sizes + axis + 1, sizes + axis, (size_t)(builder->rank++ - axis));
    sizes[axis] = 0;
    build(builder);
    if (builder->has_failed)
        return;
    layout_delete_axis(builder->layout, (int)axis);
    layout_drop_zero_registers(builder->layout);
}

static void build(Builder *builder) {
    Str name = encoding_mnemonic(builder->encoding);
    const TileEncoding *row = find_tile_encoding(builder->encoding);
    if (row)
        build_tiled(builder, row, NULL);
    else if (str_is(name, "slice"))
        build_slice(builder);
    else if (str_is(name, "dot_op"))
        build_dot_operand(builder);
    else if (str_is(name, "linear") || str_is(name, "generic_linear"))
        build_linear(builder);
    else if (str_ends_with(name, "_shared"))
        refuse(builder, "has an encoding of shared memory, which only a memdesc may have");
    else
        builder->has_failed = true;
}

// Whether it is one that `build` knows, under any slices and dot_ops.
static bool has_known_root(const Attr *encoding) {
    while (attr_item(encoding, "parent"))
        encoding = attr_item(encoding, "parent");
    return find_tile_encoding(encoding) || encoding_is(encoding, "linear");
}

bool layout_of(Infer *cx, const Type *tensor, Layout *layout, Str *problem) {
    Builder builder = {cx, tensor->encoding, layout, tensor->shape.rank};
    *problem = (Str){0};
    if (!tensor->is_static || !tensor->encoding)
        return false;
    for (int axis = 0; axis < builder.rank; axis++)
        builder.shape.at[axis] =
            (uint8_t)builder_log(&builder, "its shape", tensor->shape.dims[axis]);
    if (builder.has_failed && !has_known_root(tensor->encoding))
        return false;
    builder_check_room(&builder, tensor->size >= 0);
    if (!builder.has_failed)
        build(&builder);
    *problem = builder.problem;
    return !builder.has_failed;
}

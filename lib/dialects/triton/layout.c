// All sizes are powers of two, so this file works with their logarithms.
#include "dialects/triton/layout.h"

#include "infer/pass.h"

// A number for each axis.
typedef struct PerAxis {
    int at[MAX_RANK];
} PerAxis;

typedef struct Builder {
    Infer *cx;
    const Attr *encoding;
    Layout *layout;
    int rank;
    PerAxis shape, extent;
    Str problem; // the first
} Builder;

static bool fail(Builder *builder, Message message) {
    if (!builder->problem.size)
        builder->problem = message_str(builder->cx, message);
    return false;
}

static bool is_encoding(const Attr *encoding, const char *name, const char *old_name) {
    const Attr *kind = attr_item(encoding, "#");
    return kind && kind->kind == ATTR_STRING &&
           (str_is(kind->string, name) || str_is(kind->string, old_name));
}

static bool is_blocked(const Attr *encoding) {
    return is_encoding(encoding, "ttg.blocked", "triton_gpu.blocked");
}

static bool is_dpas(const Attr *encoding) {
    return is_encoding(encoding, "ttig.dpas", "triton_intel_gpu.dpas");
}

static bool is_slice(const Attr *encoding) {
    return is_encoding(encoding, "ttg.slice", "triton_gpu.slice");
}

// Reading the encoding

static bool read_log(Builder *builder, const char *name, int64_t size, int *log) {
    if (size < 1 || size & (size - 1))
        return fail(builder, MESSAGE("has {} in {}, which is no power of two", size, name));
    *log = __builtin_ctzll((uint64_t)size);
    return true;
}

static bool read_size(Builder *builder, const char *name, int *log) {
    const Attr *attr = attr_item(builder->encoding, name);
    if (!attr || attr->kind != ATTR_INT)
        return fail(builder, MESSAGE("lacks the integer {}", name));
    return read_log(builder, name, attr->integer, log);
}

static bool check_list(Builder *builder, const char *name, const Attr *list) {
    if (!list || list->kind != ATTR_INTS)
        return fail(builder, MESSAGE("lacks the list of integers {}", name));
    return list->count == builder->rank ||
           fail(builder, MESSAGE("has {} = {}, but needs {} there for its rank", name,
                                 ((DimList){list->count, list->ints}),
                                 format_text(builder->cx, "{} {}", builder->rank,
                                             builder->rank == 1 ? "number" : "numbers")));
}

static bool read_sizes(Builder *builder, const char *name, PerAxis *logs) {
    const Attr *list = attr_item(builder->encoding, name);
    bool is_read = check_list(builder, name, list);
    for (int axis = 0; is_read && axis < builder->rank; axis++)
        is_read = read_log(builder, name, list->ints[axis], &logs->at[axis]);
    return is_read;
}

static bool read_order(Builder *builder, const char *name, PerAxis *order) {
    const Attr *list = attr_item(builder->encoding, name);
    if (!check_list(builder, name, list))
        return false;
    uint64_t seen = 0;
    for (int i = 0; i < builder->rank; i++) {
        int64_t axis = list->ints[i];
        if (axis < 0 || axis >= builder->rank || seen >> axis & 1)
            return fail(builder, MESSAGE("has {} = {}, which is no permutation of its axes", name,
                                         ((DimList){list->count, list->ints})));
        seen |= UINT64_C(1) << axis;
        order->at[i] = (int)axis;
    }
    return true;
}

static bool has_item(const Builder *builder, const char *name) {
    return attr_item(builder->encoding, name) != NULL;
}

// Building

static bool push(Builder *builder, Level level, int axis, int bit) {
    Bases *bases = &builder->layout->levels[level];
    if (bases->count == MAX_BASES)
        return fail(builder, MESSAGE("counts more than 2^{} registers, lanes, warps or blocks",
                                     (int)MAX_BASES));
    bases->at[bases->count++] = (Basis){(int16_t)axis, (int16_t)bit};
    return true;
}

// Doubles the extent along the axis `times` times, with a basis for each.
static void step(Builder *builder, Level level, int axis, int times) {
    while (times-- > 0 && push(builder, level, axis, builder->extent.at[axis]))
        builder->extent.at[axis]++;
}

static bool step_by(Builder *builder, Level level, const char *name, const PerAxis *order) {
    PerAxis times = {0};
    if (!read_sizes(builder, name, &times))
        return false;
    for (int i = 0; i < builder->rank; i++)
        step(builder, level, order->at[i], times.at[order->at[i]]);
    return true;
}

static void zero_from(Bases *bases, const PerAxis *limit) {
    for (Basis *basis = bases->at; basis < bases->at + bases->count; basis++)
        if (basis->axis != ZERO_AXIS && basis->bit >= limit->at[basis->axis])
            *basis = (Basis){ZERO_AXIS, 0};
}

static bool build_blocked(Builder *builder, PerAxis *order) {
    return read_order(builder, "order", order) &&
           step_by(builder, LEVEL_REGISTER, "sizePerThread", order) &&
           step_by(builder, LEVEL_LANE, "threadsPerWarp", order) &&
           step_by(builder, LEVEL_WARP, "warpsPerCTA", order);
}

static bool build_dpas(Builder *builder, PerAxis *order) {
    int columns = builder->rank - 1, rows = builder->rank - 2;
    int lanes = 0, execution = 0, repeats = 0;
    if (rows < 0)
        return fail(builder, MESSAGE("has a dpas encoding, which needs rank 2 or more"));
    if (!read_size(builder, "threadsPerWarp", &lanes) ||
        !read_size(builder, "executionSize", &execution) ||
        !read_size(builder, "repeatCount", &repeats))
        return false;
    if (lanes < execution)
        return fail(builder, MESSAGE("has fewer threadsPerWarp than its executionSize"));
    for (int i = 0; i < builder->rank; i++)
        order->at[i] = columns - i;
    step(builder, LEVEL_LANE, columns, execution);
    step(builder, LEVEL_LANE, rows, lanes - execution);
    step(builder, LEVEL_REGISTER, rows, repeats - (lanes - execution));
    return (!has_item(builder, "repCluster") ||
            step_by(builder, LEVEL_REGISTER, "repCluster", order)) &&
           step_by(builder, LEVEL_WARP, "warpsPerCTA", order);
}

// Both spellings of the block bases give them in units of the part that one block holds.

static bool build_cta_layout(Builder *builder) {
    PerAxis blocks = {0}, splits = {0}, order = {0};
    if (!read_sizes(builder, "CTAsPerCGA", &blocks) ||
        !read_sizes(builder, "CTASplitNum", &splits) || !read_order(builder, "CTAOrder", &order))
        return false;
    for (int i = 0; i < builder->rank; i++) {
        int axis = order.at[i];
        if (blocks.at[axis] < splits.at[axis])
            return fail(builder, MESSAGE("has a CTASplitNum above its CTAsPerCGA"));
        for (int bit = 0; bit < blocks.at[axis]; bit++)
            push(builder, LEVEL_BLOCK, bit < splits.at[axis] ? axis : ZERO_AXIS, bit);
    }
    return true;
}

static bool build_cga_layout(Builder *builder, const Attr *bases) {
    if (bases->kind != ATTR_LIST && (bases->kind != ATTR_INTS || bases->count))
        return fail(builder, MESSAGE("has a CGALayout that is no list of bases"));
    for (const Attr *basis = bases->items; basis && basis < bases->items + bases->count; basis++) {
        if (!check_list(builder, "a basis of CGALayout", basis))
            return false;
        int moved = ZERO_AXIS, bit = 0;
        for (int axis = 0; axis < builder->rank; axis++) {
            if (basis->ints[axis] == 0)
                continue;
            if (moved != ZERO_AXIS)
                return fail(builder, MESSAGE("has a basis of CGALayout that moves along two axes"));
            moved = axis;
            read_log(builder, "CGALayout", basis->ints[axis], &bit);
        }
        push(builder, LEVEL_BLOCK, moved, bit);
    }
    return true;
}

static bool build_blocks(Builder *builder) {
    if (has_item(builder, "CGALayout"))
        return build_cga_layout(builder, attr_item(builder->encoding, "CGALayout"));
    bool has_cta = has_item(builder, "CTAsPerCGA") || has_item(builder, "CTASplitNum");
    return !has_cta || build_cta_layout(builder);
}

// Repeats or cuts the tile until it is the part that one block holds.
static void fit(Builder *builder, const PerAxis *order) {
    Bases *levels = builder->layout->levels, *blocks = &levels[LEVEL_BLOCK];
    PerAxis part = builder->shape;
    for (const Basis *basis = blocks->at; basis < blocks->at + blocks->count; basis++)
        if (basis->axis != ZERO_AXIS && part.at[basis->axis] > 0)
            part.at[basis->axis]--;
    for (int i = 0; i < builder->rank; i++) {
        int axis = order->at[i];
        step(builder, LEVEL_REGISTER, axis, part.at[axis] - builder->extent.at[axis]);
    }
    for (int level = 0; level < LEVEL_BLOCK; level++)
        zero_from(&levels[level], &part);
    for (Basis *basis = blocks->at; basis < blocks->at + blocks->count; basis++)
        if (basis->axis != ZERO_AXIS)
            basis->bit = (int16_t)(basis->bit + part.at[basis->axis]);
    zero_from(blocks, &builder->shape);
}

static void delete_axis(Layout *layout, int deleted) {
    for (int level = 0; level < LEVEL_COUNT; level++) {
        Bases *bases = &layout->levels[level];
        int kept = 0;
        for (int i = 0; i < bases->count; i++) {
            Basis basis = bases->at[i];
            basis.axis = (int16_t)(basis.axis - (basis.axis > deleted));
            if (basis.axis != ZERO_AXIS || level != LEVEL_REGISTER)
                bases->at[kept++] = basis;
        }
        bases->count = kept;
    }
    layout->rank--;
}

static bool build(Builder *builder) {
    if (!is_slice(builder->encoding)) {
        PerAxis order = {0};
        builder->layout->rank = builder->rank;
        if ((is_blocked(builder->encoding) ? build_blocked : build_dpas)(builder, &order) &&
            build_blocks(builder))
            fit(builder, &order);
        return !builder->problem.size;
    }
    const Attr *dim = attr_item(builder->encoding, "dim");
    if (!dim || dim->kind != ATTR_INT || dim->integer < 0 || dim->integer > builder->rank ||
        builder->rank == MAX_RANK)
        return fail(builder, MESSAGE("is a slice whose dim is no axis of its parent"));
    int axis = (int)dim->integer, *sizes = builder->shape.at;
    memmove(sizes + axis + 1, sizes + axis, (size_t)(builder->rank++ - axis) * sizeof *sizes);
    sizes[axis] = 0; // so every basis along it becomes zero
    builder->encoding = attr_item(builder->encoding, "parent");
    if (!build(builder))
        return false;
    delete_axis(builder->layout, axis);
    return true;
}

bool layout_of(Infer *cx, const Type *tensor, Layout *layout, Str *problem) {
    const Attr *root = tensor->encoding;
    while (is_slice(root))
        root = attr_item(root, "parent");
    *problem = tensor->encoding && !root ? str_of("is a slice without a parent") : (Str){0};
    if (!tensor->is_static || !(is_blocked(root) || is_dpas(root)))
        return false;

    *layout = (Layout){0};
    Builder builder = {cx, tensor->encoding, layout, tensor->shape.rank};
    for (int axis = 0; axis < builder.rank; axis++)
        read_log(&builder, "its shape", tensor->shape.dims[axis], &builder.shape.at[axis]);
    bool is_built = !builder.problem.size && build(&builder);
    *problem = builder.problem;
    return is_built;
}

static bool holds_only(const Attr *encoding, const char *name, int64_t number) {
    const Attr *list = attr_item(encoding, name);
    return list && list->kind == ATTR_INTS && list->count == 1 && list->ints[0] == number;
}

bool encoding_is_blocked(const Attr *encoding, Blocked blocked) {
    const Attr *bases = attr_item(encoding, "CGALayout");
    return is_blocked(encoding) && holds_only(encoding, "sizePerThread", blocked.size_per_thread) &&
           holds_only(encoding, "threadsPerWarp", blocked.threads_per_warp) &&
           holds_only(encoding, "warpsPerCTA", blocked.warps_per_cta) && !(bases && bases->count) &&
           (!attr_item(encoding, "CTAsPerCGA") || holds_only(encoding, "CTAsPerCGA", 1));
}

// Text

static const char *const level_names[] = {"register", "lane", "warp", "block"};

static void put_bases(Buffer *out, const Bases *bases, int rank) {
    for (int i = 0; i < bases->count; i++) {
        if (i)
            put_char(out, ' ');
        put_char(out, '[');
        for (int axis = 0; axis < rank; axis++) {
            put_text(out, axis ? "," : "");
            put_json_int(out, axis == bases->at[i].axis ? INT64_C(1) << bases->at[i].bit : 0);
        }
        put_char(out, ']');
    }
}

void record_layout(Record *out, const Layout *layout) {
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const Bases *bases = &layout->levels[level];
        record_open_list(out, level_names[level]);
        for (int i = 0; i < bases->count; i++) {
            record_open_list(out, NULL);
            for (int axis = 0; axis < layout->rank; axis++)
                record_int(out, NULL,
                           axis == bases->at[i].axis ? INT64_C(1) << bases->at[i].bit : 0);
            record_close(out);
        }
        record_close(out);
    }
}

void put_layout(Buffer *out, const Layout *layout) {
    const char *between = "";
    for (int level = 0; level < LEVEL_COUNT; level++) {
        if (!layout->levels[level].count)
            continue;
        put_text(out, between);
        put_text(out, level_names[level]);
        put_char(out, ' ');
        put_bases(out, &layout->levels[level], layout->rank);
        between = ", ";
    }
}

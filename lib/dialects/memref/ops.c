// The rules of the memref dialect. Casts, reshapes and subviews are the tensor dialect's.
#include "dialects/memref/memref.h"

// The operands after the sizes are symbols of the layout.
static void infer_alloc(Infer *cx) {
    has_effect(cx, ALLOCATES);
    set_sized_result(cx, 0, segment_size(cx, 1, 0));
}

static void infer_realloc(Infer *cx) {
    has_effect(cx, ALLOCATES);
    set_sized_result(cx, 1, 0);
}

// After the buffer of bytes and the offset into it come the sizes.
static void infer_view(Infer *cx) {
    set_sized_result(cx, 2, 0);
    may_trap(cx, "the view may not fit in its buffer");
}

static void infer_reinterpret_cast(Infer *cx) {
    int next = 1;
    fill_placeholders(cx, attr_ints(cx, "static_offsets"), &next);
    Shape sizes = fill_placeholders(cx, attr_ints(cx, "static_sizes"), &next);
    fill_placeholders(cx, attr_ints(cx, "static_strides"), &next);
    if (require_all_taken(cx, next))
        set_sizes(cx, input_dtype(cx, 0), sizes);
    may_trap(cx, "the view may not fit in its buffer");
}

static void infer_memref_reshape(Infer *cx) {
    has_effect(cx, READS);
    const Dim *sizes = stored_elements(cx, 1);
    if (!sizes || input_rank(cx, 1) != 1) {
        infer_reshape(cx);
        return;
    }
    Shape target = shape_of_list(cx, (DimList){(int)input_type(cx, 1)->size, sizes});
    set_shape(cx, 0, reshape_shape(cx, 0, target, -1));
}

static void infer_transpose(Infer *cx) {
    const AffineMap *map = require_map(cx, find_attr(cx, "permutation"));
    if (!map)
        return;
    Dim *axes = arena_raw_array(cx->arena, Dim, map->result_count);
    for (int i = 0; i < map->result_count; i++)
        axes[i] = affine_plain_dim(map, i) < 0 ? DIM_UNKNOWN : affine_plain_dim(map, i);
    transpose_result(cx, 0, 0, (DimList){map->result_count, axes});
}

// The results are the base, the offset, the sizes and the strides.
static void infer_metadata(Infer *cx) {
    Shape shape = input_shape(cx, 0);
    if (!require_result_count(cx, 2 + 2 * shape.rank))
        return;
    for (int axis = 0; axis < shape.rank; axis++)
        set_info(cx, 2 + axis,
                 info_of_fill(cx, type_of_element(cx->types, DTYPE_INDEX), shape.dims[axis]));
}

static void infer_copy(Infer *cx) {
    has_effect(cx, WRITES);
    same_shape_inputs(cx, 0, 2);
}

static void infer_load(Infer *cx) {
    has_effect(cx, READS);
    Dim position = require_position(cx, 0);
    bool is_inside = position >= 0 && position < input_type(cx, 0)->size;
    const Dim *elements = is_inside ? stored_elements(cx, 0) : NULL;
    if (elements)
        set_scalar(cx, input_dtype(cx, 0), elements[position]);
}

// `variant` is the memref's place among the operands.
static void infer_write(Infer *cx) {
    has_effect(cx, WRITES);
    if (input_rank(cx, cx->rule->variant) >= 0)
        require_position(cx, cx->rule->variant);
}

static void infer_assume_alignment(Infer *cx) {
    may_trap(cx, "the memory may not be aligned");
    set_type(cx, 0, input_type(cx, 0));
}

#define EFFECT(name, min, max, effect)                                                             \
    { name, .inputs = {min, max}, infer_effect, .flags = OP_ANY | OP_TOTAL, .data = (effect) }

// clang-format off
static const OpRule rules[] = {
    {"alloc",              .inputs = {0, MANY}, infer_alloc},
    {"alloca",             .inputs = {0, MANY}, infer_alloc},
    {"alloca_scope",       .inputs = {0, 0},    infer_inlined},
    {"assume_alignment",   .inputs = {1, 1},    infer_assume_alignment, .flags = OP_ANY_RANK},
    {"atomic_rmw",         .inputs = {2, MANY}, infer_write,            .flags = OP_ANY, .variant = 1},
    {"cast",               .inputs = {1, 1},    infer_shape_cast,       .flags = OP_TOTAL | OP_SHARES_BUFFER},
    {"collapse_shape",     .inputs = {1, 1},    infer_collapse_shape, .flags = OP_SHARES_BUFFER},
    {"copy",               .inputs = {2, 2},    infer_copy,             .flags = OP_ANY_RANK},
    {"dim",                .inputs = {2, 2},    infer_dim,              .flags = OP_ANY_RANK},
    {"expand_shape",       .inputs = {1, MANY}, infer_expand_shape, .flags = OP_SHARES_BUFFER},
    {"extract_strided_metadata", .inputs = {1, 1}, infer_metadata},
    {"generic_atomic_rmw", .inputs = {1, MANY}, infer_write},
    {"load",               .inputs = {1, MANY}, infer_load},
    {"memory_space_cast",  .inputs = {1, 1},    infer_shape_cast,       .flags = OP_TOTAL},
    {"rank",               .inputs = {1, 1},    infer_rank,             .flags = OP_TOTAL},
    {"realloc",            .inputs = {1, 2},    infer_realloc},
    {"reinterpret_cast",   .inputs = {1, MANY}, infer_reinterpret_cast, .flags = OP_ANY_RANK | OP_SHARES_BUFFER},
    {"reshape",            .inputs = {2, 2},    infer_memref_reshape,   .flags = OP_ANY_RANK | OP_SHARES_BUFFER},
    {"store",              .inputs = {2, MANY}, infer_write,            .flags = OP_ANY, .variant = 1},
    {"subview",            .inputs = {1, MANY}, infer_extract_slice, .flags = OP_SHARES_BUFFER},
    {"transpose",          .inputs = {1, 1},    infer_transpose, .flags = OP_SHARES_BUFFER},
    {"view",               .inputs = {2, MANY}, infer_view, .flags = OP_SHARES_BUFFER},
    EFFECT("alloca_scope.return",              0, MANY, NULL),
    EFFECT("atomic_yield",                     1, 1,    NULL),
    EFFECT("dealloc",                          1, 1,    FREES),
    EFFECT("dma_start",                        0, MANY, WRITES),
    EFFECT("dma_wait",                         0, MANY, WRITES),
    EFFECT("extract_aligned_pointer_as_index", 1, 1,    NULL),
    EFFECT("get_global",                       0, 0,    NULL),
    EFFECT("global",                           0, 0,    ALLOCATES),
    EFFECT("prefetch",                         1, MANY, READS),
    {0},
};
// clang-format on

const Dialect memref_dialect = {.tables = (const OpTable[]){{"memref", rules}, {0}},
                                .written_types_bind = true};

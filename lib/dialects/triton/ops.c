// Triton's ops. Their result types are always written, so a rule checks the written shape against
// the operands', and states the op's effects.
#include "dialects/mlir/mlir.h"
#include "dialects/triton/triton.h"

// Elements are as written, or else like the operand's.
static void set_result(Infer *cx, int output, int like_input, Shape shape) {
    const Type *written = written_type(cx, output);
    DType dtype = written->dtype ? written->dtype : input_dtype(cx, like_input);
    if (written->kind == TYPE_TENSOR)
        set_tensor(cx, output, dtype, shape);
    else
        set_type(cx, output, written);
}

// Pointers outside a tensor have no shape to check.
static void infer_elementwise(Infer *cx) {
    infer_effect(cx);
    for (int i = 0; i < input_count(cx); i++)
        if (input_type(cx, i)->kind != TYPE_TENSOR)
            return;
    set_result(cx, 0, 0, same_shape_inputs(cx, 0, input_count(cx)));
}

static void infer_broadcast(Infer *cx) {
    infer_effect(cx);
    Shape target = written_type(cx, 0)->shape;
    if (target.rank == RANK_UNKNOWN)
        not_checked(cx);
    else if (require_rank(cx, 0, target.rank))
        require_broadcasts_to(cx, 0, target);
}

static void infer_expand_dims(Infer *cx) {
    Shape from = input_shape(cx, 0);
    int axis;
    if (require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), from.rank + 1, &axis))
        set_result(cx, 0, 0, shape_with_axis(cx, from, axis, 1));
}

static void infer_reshape(Infer *cx) {
    Shape target = written_type(cx, 0)->shape;
    if (target.rank == RANK_UNKNOWN)
        not_checked(cx);
    else
        set_result(cx, 0, 0, reshape_shape(cx, 0, target, -1));
}

// Older text transposes descriptors of shared memory too.
static void infer_trans(Infer *cx) {
    if (input_type(cx, 0)->kind == TYPE_TENSOR && find_attr(cx, "order"))
        transpose_result(cx, 0, 0, attr_ints(cx, "order"));
    else
        infer_effect(cx);
}

// The product is added to operand 2.
static void infer_dot(Infer *cx) {
    if (input_type(cx, 0)->kind != TYPE_TENSOR || input_type(cx, 1)->kind != TYPE_TENSOR) {
        infer_effect(cx);
        return;
    }
    Shape product = matmul_shape(cx, 0, 1, false, false);
    for (int i = 0; i < product.rank && require_rank(cx, 2, product.rank); i++)
        require_equal(cx, input_axis(cx, 2, i), named_size(product.dims[i], "the product's size"),
                      "the accumulator has the product's shape");
    set_result(cx, 0, 2, product);
}

// Each result combines one operand's elements by the region.
static void set_combined(Infer *cx, Shape shape) {
    infer_region(cx, cx->op->regions, (ValueInfos){0}, DIM_UNKNOWN);
    for (int i = 0; i < output_count(cx); i++)
        set_result(cx, i, i, shape);
}

static void infer_reduce(Infer *cx) {
    Shape shape = same_shape_inputs(cx, 0, input_count(cx));
    int axis;
    if (require_axis(cx, attr_int(cx, "axis", DIM_UNKNOWN), shape.rank, &axis))
        set_combined(cx, reduce_shape(cx, shape, UINT64_C(1) << axis, false));
}

// Triton's verifier long took any axis, and the shape does not depend on it.
static void infer_scan(Infer *cx) {
    int64_t axis = attr_int(cx, "axis", -1);
    safe_if(cx, axis >= 0 && axis < input_rank(cx, 0), "its axis is out of range");
    set_combined(cx, same_shape_inputs(cx, 0, input_count(cx)));
}

#define READS "it reads memory"
#define WRITES "it writes memory"
#define ALLOCATES "it allocates or frees memory"
#define WAITS "it orders accesses to memory"
#define CALLS "it runs other code"

#define AS_WRITTEN(name, effect)                                                                   \
    {                                                                                              \
        name, .inputs = {0, MANY}, .infer = infer_effect, .flags = OP_ANY | OP_TOTAL,              \
              .data = (effect)                                                                     \
    }
#define ELEMENTWISE(name, count)                                                                   \
    {                                                                                              \
        name, .inputs = {count, count}, .infer = infer_elementwise,                                \
              .flags = OP_ANY_KIND | OP_ELEMENTWISE                                                \
    }

// clang-format off
static const OpRule tt_rules[] = {
    ELEMENTWISE("addptr", 2),
    ELEMENTWISE("bitcast", 1),
    ELEMENTWISE("clampf", 3),
    ELEMENTWISE("fp_to_fp", 1),
    ELEMENTWISE("int_to_ptr", 1),
    ELEMENTWISE("mulhiui", 2),
    ELEMENTWISE("precise_divf", 2),
    ELEMENTWISE("precise_sqrt", 1),
    ELEMENTWISE("ptr_to_int", 1),
    {"broadcast",   .inputs = {1, 1},    .infer = infer_broadcast},
    {"dot",         .inputs = {3, 3},    .infer = infer_dot, .flags = OP_ANY_KIND},
    {"expand_dims", .inputs = {1, 1},    .infer = infer_expand_dims},
    {"reduce",      .inputs = {1, MANY}, .infer = infer_reduce},
    {"reshape",     .inputs = {1, 1},    .infer = infer_reshape},
    {"scan",        .inputs = {1, MANY}, .infer = infer_scan},
    {"trans",       .inputs = {1, 1},    .infer = infer_trans, .flags = OP_ANY_KIND},
    AS_WRITTEN("advance",                       NULL),
    AS_WRITTEN("assert",                        "it may stop the kernel"),
    AS_WRITTEN("atomic_cas",                    WRITES),
    AS_WRITTEN("atomic_rmw",                    WRITES),
    AS_WRITTEN("call",                          CALLS),
    AS_WRITTEN("cat",                           NULL),
    AS_WRITTEN("descriptor_gather",             READS),
    AS_WRITTEN("descriptor_load",               READS),
    AS_WRITTEN("descriptor_reduce",             WRITES),
    AS_WRITTEN("descriptor_scatter",            WRITES),
    AS_WRITTEN("descriptor_store",              WRITES),
    AS_WRITTEN("dot_scaled",                    NULL),
    AS_WRITTEN("elementwise_inline_asm",        CALLS),
    AS_WRITTEN("experimental_descriptor_load",  READS),
    AS_WRITTEN("experimental_descriptor_store", WRITES),
    AS_WRITTEN("extern_elementwise",            CALLS),
    AS_WRITTEN("gather",                        "an index may be out of range"),
    AS_WRITTEN("get_num_programs",              NULL),
    AS_WRITTEN("get_program_id",                NULL),
    AS_WRITTEN("histogram",                     NULL),
    AS_WRITTEN("join",                          NULL),
    AS_WRITTEN("load",                          READS),
    AS_WRITTEN("make_range",                    NULL),
    AS_WRITTEN("make_tensor_descriptor",        ALLOCATES),
    AS_WRITTEN("make_tensor_ptr",               NULL),
    AS_WRITTEN("print",                         "it prints"),
    AS_WRITTEN("splat",                         NULL),
    AS_WRITTEN("split",                         NULL),
    AS_WRITTEN("store",                         WRITES),
    AS_WRITTEN("unsplat",                       NULL),
    AS_WRITTEN("return",                        NULL),
    {0},
};

static const OpRule terminator_rules[] = {AS_WRITTEN("return", NULL), {0}};

static const OpRule ttg_rules[] = {
    // It moves elements between threads, so it is no OP_ELEMENTWISE.
    {"convert_layout", .inputs = {1, 1}, .infer = infer_elementwise},
    AS_WRITTEN("async_commit_group",         WAITS),
    AS_WRITTEN("async_copy_global_to_local", WRITES),
    AS_WRITTEN("async_wait",                 WAITS),
    AS_WRITTEN("barrier",                    WAITS),
    AS_WRITTEN("local_alloc",                ALLOCATES),
    AS_WRITTEN("local_dealloc",              ALLOCATES),
    AS_WRITTEN("local_load",                 READS),
    AS_WRITTEN("local_store",                WRITES),
    AS_WRITTEN("memdesc_index",              NULL),
    AS_WRITTEN("memdesc_reinterpret",        NULL),
    AS_WRITTEN("memdesc_reshape",            NULL),
    AS_WRITTEN("memdesc_subslice",           NULL),
    AS_WRITTEN("memdesc_subview",            NULL),
    AS_WRITTEN("memdesc_trans",              NULL),
    {0},
};

static const OpRule ttig_rules[] = {
    AS_WRITTEN("broadcast",           NULL),
    AS_WRITTEN("descriptor_prefetch", READS),
    AS_WRITTEN("extract",             NULL),
    AS_WRITTEN("glue",                NULL),
    AS_WRITTEN("prefetch",            READS),
    {0},
};

static const OpRule gpu_rules[] = {
    AS_WRITTEN("barrier",     WAITS),
    AS_WRITTEN("block_dim",   NULL),
    AS_WRITTEN("block_id",    NULL),
    AS_WRITTEN("grid_dim",    NULL),
    AS_WRITTEN("subgroup_id", NULL),
    AS_WRITTEN("thread_id",   NULL),
    {0},
};

static const OpTable tables[] = {
    {"tt", tt_rules},     {"tt.reduce", terminator_rules}, {"tt.scan", terminator_rules},
    {"ttg", ttg_rules},   {"triton_gpu", ttg_rules},
    {"ttig", ttig_rules}, {"triton_intel_gpu", ttig_rules},
    {"gpu", gpu_rules},
    {0},
};
// clang-format on

const Dialect triton_dialect = {.tables = tables, .written_types_bind = true};

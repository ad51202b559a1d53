// The ops of Triton's dialects, and those of MLIR's GPU dialects that its kernels hold.
#include "dialects/triton/ops.h"

#include "dialects/triton/rules.h"

#define READS "it reads memory"
#define WRITES "it writes memory"
#define ALLOCATES "it allocates or frees memory"
#define WAITS "it orders accesses to memory"
#define CALLS "it runs other code"
#define SCHEDULES "it steers how instructions are scheduled"
#define INDEXES "an index may be out of range"
#define PURE NULL

// The name, how many operands, the rule, how encodings are related, and the effect.
#define ROW(name, least, most, rule, encodings, effect, row_flags)                                 \
    {                                                                                              \
        name, .inputs = {least, most}, .infer = (rule), .flags = (row_flags),                      \
              .variant = TRITON_##encodings, .data = (effect)                                      \
    }
// It takes ranked tensors only.
#define ON_TENSORS(name, least, most, rule, encodings)                                             \
    ROW(name, least, most, rule, encodings, PURE, 0)
// It takes pointers, memdescs or tokens too.
#define ON_ANY(name, least, rule, encodings, effect)                                               \
    ROW(name, least, MANY, rule, encodings, effect, OP_ANY)
#define MATMUL(name, least, rule, encodings, effect)                                               \
    ROW(name, least, MANY, rule, encodings, effect, OP_ANY | OP_MULTIPLIES)
#define ELEMENTWISE(name, count, rule)                                                             \
    ROW(name, count, count, rule, SAME, PURE, OP_ANY_KIND | OP_ELEMENTWISE)
// It has no shapes to check.
#define AS_WRITTEN(name, effect) ROW(name, 0, MANY, infer_effect, FREE, effect, OP_ANY | OP_TOTAL)

// clang-format off
static const OpRule tt_rules[] = {
    ELEMENTWISE("addptr",       2, triton_elementwise),
    ELEMENTWISE("bitcast",      1, triton_bitcast),
    ELEMENTWISE("clampf",       3, triton_elementwise),
    ELEMENTWISE("fp_to_fp",     1, triton_elementwise),
    ELEMENTWISE("int_to_ptr",   1, triton_elementwise),
    ELEMENTWISE("mulhiui",      2, triton_elementwise),
    ELEMENTWISE("precise_divf", 2, triton_elementwise),
    ELEMENTWISE("precise_sqrt", 1, triton_elementwise),
    ELEMENTWISE("ptr_to_int",   1, triton_elementwise),
    ON_TENSORS("broadcast",   1, 1,    triton_broadcast,   SAME),
    ON_TENSORS("expand_dims", 1, 1,    triton_expand_dims, EXPAND_DIMS),
    ON_TENSORS("join",        2, 2,    triton_join,        JOIN),
    ON_TENSORS("make_range",  0, 0,    triton_make_range,  FREE),
    ON_TENSORS("reduce",      1, MANY, triton_reduce,      REDUCE),
    ON_TENSORS("reshape",     1, 1,    triton_reshape,     RESHAPE),
    ON_TENSORS("scan",        1, MANY, triton_scan,        SAME),
    ON_TENSORS("split",       1, 1,    triton_split,       SPLIT),
    ON_TENSORS("unsplat",     1, 1,    triton_unsplat,     FREE),
    ON_ANY("atomic_cas",             2, triton_atomic,            SAME,   WRITES),
    ON_ANY("atomic_rmw",             2, triton_atomic,            SAME,   WRITES),
    ON_ANY("descriptor_gather",      3, triton_descriptor_rows,   FREE,   READS),
    ON_ANY("descriptor_load",        1, triton_descriptor_access, FREE,   READS),
    ON_ANY("descriptor_reduce",      2, triton_descriptor_access, FREE,   WRITES),
    ON_ANY("descriptor_scatter",     4, triton_descriptor_rows,   FREE,   WRITES),
    ON_ANY("descriptor_store",       2, triton_descriptor_access, FREE,   WRITES),
    MATMUL("dot",                    3, triton_dot,               DOT,    PURE),
    MATMUL("dot_scaled",             3, triton_dot_scaled,        FREE,   PURE),
    ON_ANY("elementwise_inline_asm", 0, triton_inline_asm,        SAME,   CALLS),
    ON_ANY("extern_elementwise",     0, triton_same_shape,        SAME,   CALLS),
    ON_ANY("gather",                 2, triton_gather,            GATHER, INDEXES),
    ON_ANY("load",                   1, triton_load,              SAME,   READS),
    ON_ANY("map_elementwise",        0, triton_map_elementwise,   SAME,   CALLS),
    ON_ANY("return",                 0, infer_effect,             RETURN, PURE),
    ON_ANY("splat",                  1, triton_splat,             FREE,   PURE),
    ON_ANY("store",                  2, triton_store,             SAME,   WRITES),
    ON_ANY("trans",                  1, triton_trans,             TRANS,  PURE),
    AS_WRITTEN("advance",                           PURE),
    AS_WRITTEN("assert",                            "it may stop the kernel"),
    AS_WRITTEN("atomic_poll",                       WAITS),
    AS_WRITTEN("call",                              CALLS),
    AS_WRITTEN("cat",                               PURE),
    AS_WRITTEN("experimental_descriptor_load",      READS),
    AS_WRITTEN("experimental_descriptor_store",     WRITES),
    AS_WRITTEN("get_num_programs",                  PURE),
    AS_WRITTEN("get_program_id",                    PURE),
    AS_WRITTEN("grid_dependency_launch_dependents", WAITS),
    AS_WRITTEN("grid_dependency_wait",              WAITS),
    AS_WRITTEN("histogram",                         PURE),
    AS_WRITTEN("make_tensor_descriptor",            ALLOCATES),
    AS_WRITTEN("make_tensor_ptr",                   PURE),
    AS_WRITTEN("print",                             "it prints"),
    {0},
};

static const OpRule terminator_rules[] = {AS_WRITTEN("return", PURE), {0}};
static const OpRule partitions_rules[] = {AS_WRITTEN("partitions", CALLS), {0}};

static const OpRule ttg_rules[] = {
    ON_TENSORS("convert_layout", 1, 1, triton_rearrangement, CONVERT),
    ON_TENSORS("fp4_to_fp",      1, 1, triton_fp4_to_fp,     FP4_TO_FP),
    ON_ANY("async_copy_global_to_local", 2, triton_async_copy,    SAME,            WRITES),
    ON_ANY("async_commit_group",         0, triton_token,         FREE,            WAITS),
    ON_ANY("async_wait",                 0, triton_token,         FREE,            WAITS),
    ON_ANY("local_alloc",                0, triton_alloc,         FREE,            ALLOCATES),
    ON_ANY("local_load",                 1, triton_copy,          FREE,            READS),
    ON_ANY("local_store",                2, triton_local_store,   FREE,            WRITES),
    ON_ANY("memdesc_index",              2, triton_memdesc_index, FREE,            PURE),
    ON_ANY("memdesc_reshape",            1, triton_reshape,       FREE,            PURE),
    ON_ANY("memdesc_subslice",           1, triton_subslice,      SUBSLICE,        PURE),
    ON_ANY("memdesc_trans",              1, triton_trans,         FREE,            PURE),
    ON_ANY("warp_specialize",            0, triton_warp_specialize, WARP_SPECIALIZE, CALLS),
    AS_WRITTEN("barrier",                  WAITS),
    AS_WRITTEN("global_scratch_alloc",     ALLOCATES),
    AS_WRITTEN("local_atomic_scatter_rmw", WRITES),
    AS_WRITTEN("local_barrier",            WAITS),
    AS_WRITTEN("local_dealloc",            ALLOCATES),
    AS_WRITTEN("local_gather",             READS),
    AS_WRITTEN("local_scatter",            WRITES),
    AS_WRITTEN("mask",                     CALLS),
    AS_WRITTEN("memdesc_reinterpret",      PURE),
    AS_WRITTEN("memdesc_subview",          PURE),
    AS_WRITTEN("predicate_stage",          PURE),
    AS_WRITTEN("warp_id",                  PURE),
    AS_WRITTEN("warp_return",              PURE),
    AS_WRITTEN("warp_yield",               PURE),
    {0},
};

static const OpRule ttng_rules[] = {
    MATMUL("tc_gen5_mma",    3, triton_dot,        FREE,           WRITES),
    ON_ANY("tmem_alloc",     0, triton_alloc,      FREE,           ALLOCATES),
    ON_ANY("tmem_load",      1, triton_copy,       FREE,           READS),
    ON_ANY("tmem_store",     2, triton_local_store,FREE,           WRITES),
    MATMUL("warp_group_dot", 3, triton_dot,        WARP_GROUP_DOT, READS),
    ON_ANY("arrive_barrier", 1, triton_mbarrier,   FREE,           WAITS),
    ON_ANY("barrier_expect", 1, triton_mbarrier,   FREE,           WAITS),
    ON_ANY("init_barrier",   1, triton_mbarrier,   FREE,           WAITS),
    ON_ANY("inval_barrier",  1, triton_mbarrier,   FREE,           WAITS),
    ON_ANY("wait_barrier",   1, triton_mbarrier,   FREE,           WAITS),
    ON_ANY("async_tma_copy_global_to_local", 1, triton_tma_load,      FREE, WRITES),
    ON_ANY("async_tma_gather",               2, triton_tma_rows,      FREE, WRITES),
    ON_ANY("async_tma_scatter",              2, triton_tma_rows,      FREE, WRITES),
    ON_ANY("tmem_copy",                      2, triton_tmem_copy,     FREE, WRITES),
    ON_ANY("tmem_subslice",                  1, triton_tmem_subslice, FREE, PURE),
    AS_WRITTEN("async_copy_mbarrier_arrive",          WAITS),
    AS_WRITTEN("async_shared_store",                  WRITES),
    AS_WRITTEN("async_tma_copy_local_to_global",      WRITES),
    AS_WRITTEN("async_tma_reduce",                    WRITES),
    AS_WRITTEN("async_tma_store_wait",                WAITS),
    AS_WRITTEN("clc_get_program_id",                  PURE),
    AS_WRITTEN("clc_is_canceled",                     PURE),
    AS_WRITTEN("clc_load_result",                     READS),
    AS_WRITTEN("clc_try_cancel",                      WRITES),
    AS_WRITTEN("clc_try_cancel_sync",                 WRITES),
    AS_WRITTEN("cluster_arrive",                      WAITS),
    AS_WRITTEN("cluster_barrier",                     WAITS),
    AS_WRITTEN("cluster_wait",                        WAITS),
    AS_WRITTEN("fence_async_shared",                  WAITS),
    AS_WRITTEN("fence_mbarrier_init_release_cluster", WAITS),
    AS_WRITTEN("packed_arith",                        PURE),
    AS_WRITTEN("reinterpret_tensor_descriptor",       PURE),
    AS_WRITTEN("tc_gen5_commit",                      WAITS),
    ROW("tc_gen5_mma_scaled", 0, MANY, infer_effect, FREE, WRITES, OP_ANY | OP_TOTAL | OP_MULTIPLIES),
    AS_WRITTEN("tensormap_create",                    WRITES),
    AS_WRITTEN("tensormap_fenceproxy_acquire",        WAITS),
    AS_WRITTEN("warp_group_dot_wait",                 WAITS),
    {0},
};

static const OpRule amdg_rules[] = {
    ON_TENSORS("concat",              1, MANY, triton_concat,        SAME_THREADS),
    ON_TENSORS("extract_slice",       1, 1,    triton_subslice,      EXTRACT_SLICE),
    ON_TENSORS("in_thread_transpose", 1, 1,    triton_in_thread_transpose, IN_THREAD),
    ON_TENSORS("scaled_upcast_fp4",   2, 2,    triton_fp4_to_fp,     FREE),
    ON_ANY("async_copy_local_to_global", 2, triton_same_shape, SAME, WRITES),
    ON_ANY("buffer_atomic_cas",          2, triton_same_shape, SAME, WRITES),
    ON_ANY("buffer_atomic_rmw",          2, triton_same_shape, SAME, WRITES),
    ON_ANY("buffer_load",                2, triton_same_shape, SAME, READS),
    ON_ANY("buffer_load_to_local",       2, triton_same_shape, SAME, WRITES),
    ON_ANY("buffer_store",               2, triton_same_shape, SAME, WRITES),
    ON_ANY("local_load_packed_tranposed",  1, triton_load_packed_transposed, PACKED_LOAD, READS),
    ON_ANY("local_load_packed_transposed", 1, triton_load_packed_transposed, PACKED_LOAD, READS),
    AS_WRITTEN("arrive_barrier",                       WAITS),
    AS_WRITTEN("async_copy_mbarrier_arrive",           WAITS),
    AS_WRITTEN("async_tdm_copy_global_to_local",       WRITES),
    AS_WRITTEN("async_tdm_copy_local_to_global",       WRITES),
    AS_WRITTEN("async_tdm_fused_copy_global_to_local", WRITES),
    AS_WRITTEN("async_tdm_gather",                     WRITES),
    AS_WRITTEN("async_tdm_intrinsic_wait",             WAITS),
    AS_WRITTEN("async_tdm_scatter",                    WRITES),
    AS_WRITTEN("async_tdm_wait",                       WAITS),
    AS_WRITTEN("async_wait",                           WAITS),
    AS_WRITTEN("cluster_barrier_arrive",               WAITS),
    AS_WRITTEN("cluster_barrier_wait",                 WAITS),
    AS_WRITTEN("cond_barrier",                         WAITS),
    AS_WRITTEN("init_barrier",                         WAITS),
    AS_WRITTEN("instruction_sched_hint",               SCHEDULES),
    AS_WRITTEN("masked_load",                          READS),
    AS_WRITTEN("masked_store",                         WRITES),
    AS_WRITTEN("memory_counter_wait",                  WAITS),
    AS_WRITTEN("scaled_upcast_fp8",                    PURE),
    AS_WRITTEN("tdm_prefetch",                         READS),
    AS_WRITTEN("upcast_mxfp",                          PURE),
    AS_WRITTEN("update_tensor_descriptor",             PURE),
    AS_WRITTEN("wait_barrier",                         WAITS),
    {0},
};

static const OpRule ttig_rules[] = {
    AS_WRITTEN("2d_block_load",          READS),
    AS_WRITTEN("2d_block_load_from_ptr", READS),
    AS_WRITTEN("alloc",                  ALLOCATES),
    AS_WRITTEN("broadcast",              PURE),
    AS_WRITTEN("descriptor_gather",      READS),
    AS_WRITTEN("descriptor_prefetch",    READS),
    AS_WRITTEN("descriptor_scatter",     WRITES),
    AS_WRITTEN("extract",                PURE),
    AS_WRITTEN("extract_desc",           PURE),
    AS_WRITTEN("glue",                   PURE),
    AS_WRITTEN("prefetch",               READS),
    AS_WRITTEN("sub_group_transpose",    WRITES),
    {0},
};

static const OpRule gpu_rules[] = {
    AS_WRITTEN("barrier",     WAITS),
    AS_WRITTEN("block_dim",   PURE),
    AS_WRITTEN("block_id",    PURE),
    AS_WRITTEN("grid_dim",    PURE),
    AS_WRITTEN("subgroup_id", PURE),
    AS_WRITTEN("thread_id",   PURE),
    {0},
};

// The names of ROCDL's and LLVM's intrinsics have dots, so each prefix is a domain.
static const OpRule barrier_rules[] = {AS_WRITTEN("barrier", WAITS), {0}};
static const OpRule rocdl_rules[] = {AS_WRITTEN("barrier", WAITS), AS_WRITTEN("waitcnt", WAITS), {0}};
static const OpRule rocdl_iglp_rules[] = {AS_WRITTEN("opt", SCHEDULES), {0}};
static const OpRule rocdl_id_rules[] = {AS_WRITTEN("x", PURE), AS_WRITTEN("y", PURE), AS_WRITTEN("z", PURE), {0}};
static const OpRule rocdl_s_rules[] = {
    AS_WRITTEN("barrier", WAITS),
    AS_WRITTEN("setprio", SCHEDULES),
    AS_WRITTEN("waitcnt", WAITS),
    {0},
};
static const OpRule intrinsic_rules[] = {AS_WRITTEN("assume", "it holds only where it stands"), {0}};

static const OpTable tables[] = {
    {"tt", tt_rules},
    {"tt.reduce", terminator_rules},          {"tt.scan", terminator_rules},
    {"tt.map_elementwise", terminator_rules}, {"ttg.mask", terminator_rules},
    {"ttg", ttg_rules},                       {"triton_gpu", ttg_rules},
    {"ttg.warp_specialize", partitions_rules},
    {"ttng", ttng_rules},                     {"triton_nvidia_gpu", ttng_rules},
    {"ttig", ttig_rules},                     {"triton_intel_gpu", ttig_rules},
    {"amdg", amdg_rules},                     {"gpu", gpu_rules},
    {"rocdl", rocdl_rules},                   {"rocdl.s", rocdl_s_rules},
    {"rocdl.sched", barrier_rules},           {"rocdl.sched.group", barrier_rules},
    {"rocdl.iglp", rocdl_iglp_rules},         {"rocdl.workitem.id", rocdl_id_rules},
    {"llvm.intr", intrinsic_rules},
    {0},
};
// clang-format on

const Dialect triton_dialect = {.tables = tables, .written_types_bind = true};

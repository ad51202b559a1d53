// What Triton's verifier requires of encodings: each is laid out over the threads that run its op,
// and those of one op are related as relations.c says.
#include "dialects/triton/rules.h"
#include "dialects/triton/verifier.h"

// How many lanes a warp has, warps a block, and blocks a cluster; 0 where the text does not say.
typedef struct Launch {
    int64_t counts[LEVEL_COUNT];
} Launch;

// With an encoding, a size that is no power of two was reported when the layout was built.
static void check_size(Verifier *verifier, const Value *value) {
    enum { MOST_ELEMENTS = 1 << 20 };
    int64_t size = is_tensor(value) ? value->written->size : -1;
    if (size > MOST_ELEMENTS || (size > 0 && size & (size - 1) && !encoding_of(value)))
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs a power of two of elements, up to 2^20, but `{}` has {}", value->name,
                    size));
}

static void check_counts(Verifier *verifier, const Launch *launch, Values values) {
    static const char *const units[] = {[LEVEL_LANE] = "threads per warp", "warps", "blocks"};
    for (int i = 0; i < values.count; i++) {
        const Layout *layout = layout_at(verifier, values.items[i]);
        if (str_is(verifier->op->kind->domain, "tt"))
            check_size(verifier, values.items[i]);
        for (int level = LEVEL_LANE; layout && level < LEVEL_COUNT; level++) {
            int64_t count = INT64_C(1) << layout->levels[level].count;
            if (!launch->counts[level] || count == launch->counts[level])
                continue;
            // One faulty alias is one mistake, however many ops use it.
            int64_t key[] = {verifier->function->id, level, count};
            void **seen = map_slot_copying(verifier->cx->arena, &verifier->miscounts, KEY_OF(key));
            if (!*seen)
                report_layout_mismatch(verifier, NULL, NULL,
                                       MESSAGE("runs with {} {}, but `{}` is laid out over {}",
                                               launch->counts[level], units[level],
                                               values.items[i]->name, count));
            *seen = verifier;
            verifier->is_refused[verifier->op->id] = true;
        }
    }
}

static int64_t launch_count(Attrs attrs, const char *name, const char *old_name, int64_t absent) {
    const Attr *count = attrs_find(attrs, name);
    count = count ? count : attrs_find(attrs, old_name);
    return count && count->kind == ATTR_INT ? count->integer : absent;
}

// Without a number of warps the text is a fragment, and the defaults of the others do not apply.
static Launch launch_of(const Function *function) {
    Attrs module = function->module_attrs;
    int64_t warps = launch_count(module, "ttg.num-warps", "triton_gpu.num-warps", 0);
    warps = launch_count(function->attrs, "ttg.num-warps", "triton_gpu.num-warps", warps);
    return (Launch){{
        [LEVEL_LANE] = launch_count(module, "ttg.threads-per-warp", "triton_gpu.threads-per-warp",
                                    warps ? 32 : 0),
        [LEVEL_WARP] = warps,
        [LEVEL_BLOCK] = launch_count(module, "ttg.num-ctas", "triton_gpu.num-ctas", warps ? 1 : 0),
    }};
}

static void verify_region(Verifier *verifier, const Region *region, Launch launch);

// Each partition has warps of its own.
static void verify_partitions(Verifier *verifier, const Op *op, Launch launch) {
    const Attr *warps = attrs_find(op->attrs, "partitionNumWarps");
    const Region *partition = triton_partitions(op);
    verify_region(verifier, op->regions, launch);
    for (int i = 0; partition; partition = partition->next, i++) {
        bool is_given = warps && warps->kind == ATTR_INTS && i < warps->count;
        launch.counts[LEVEL_WARP] = is_given ? warps->ints[i] : 0;
        verify_region(verifier, partition, launch);
    }
}

static void verify_op(Verifier *verifier, const Op *op, const Launch *launch) {
    TritonOp kind = triton_op(verifier->cx, op);
    verifier->op = op;
    // Triton does not hold the ops of AMD's and Intel's dialects to the numbers of threads.
    Str domain = op->kind->domain;
    if (kind != TRITON_FOREIGN && !str_is(domain, "amdg") && !str_is(domain, "ttig") &&
        !str_is(domain, "triton_intel_gpu")) {
        check_counts(verifier, launch, op->inputs);
        check_counts(verifier, launch, op->outputs);
    }
    if (!op->is_broken && !verifier->is_refused[op->id])
        check_relations(verifier, kind);
    if (kind == TRITON_WARP_SPECIALIZE && op->regions)
        verify_partitions(verifier, op, *launch);
    else
        for (const Region *inner = op->regions; inner; inner = inner->next)
            verify_region(verifier, inner, *launch);
}

static void verify_region(Verifier *verifier, const Region *region, Launch launch) {
    for (const Region *block = region; block; block = block->next_block) {
        region_each_op (op, block) {
            verify_op(verifier, op, &launch);
        }
    }
}

static const void *verify_encodings(Infer *cx) {
    Verifier verifier = {cx, lay_out_values(cx)};
    verifier.is_refused = refused_ops(cx);
    array_each (function, &cx->graph->functions) {
        verifier.function = *function;
        verify_region(&verifier, &(*function)->body, launch_of(*function));
    }
    return verifier.layout_by_value;
}

const Pass encodings_pass = {"encodings", .default_domain = "tt", .run = verify_encodings};

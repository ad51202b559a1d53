// The groups of elementwise ops that are worth converting to another layout.
//
// After a row reduction every lane holds the same elements, so each lane repeats the elementwise
// work that follows. A blocked layout would spread it over the lanes. That pays only if no operand
// must also stay alive in the old layout.
#include "dialects/triton/pass.h"
#include "infer/passes/groups.h"

// A use that keeps a value in its layout.
typedef struct Holder {
    const Value *value;
    const Use *use;
} Holder;

// What a group's conversion gains.
typedef struct Saving {
    Blocked blocked;
    int64_t elements_before, elements_after; // that one thread holds
} Saving;

typedef struct Optimizer {
    Infer *cx;
    const UseDef *use_def;
    const Layout *const *layout_by_value;
    bool *is_candidate;       // by op id
    Sets together;            // of value ids: the operands of a candidate are converted together
    Holder *holders;          // by set of `together`: the first
    const LeftOut **left_out; // by op id
} Optimizer;

static bool repeats_in_lanes(const Layout *layout) {
    if (!layout || layout->rank != 1 || !layout->bits.at[0] || layout->levels[LEVEL_BLOCK].count)
        return false;
    const LinearMap *lanes = &layout->levels[LEVEL_LANE];
    for (int i = 0; i < lanes->count; i++)
        if (lanes->at[i])
            return false;
    return true;
}

// The layout to convert to; its `size_per_thread` is 0 if there is none. Each warp keeps the
// elements that it has, so the warp bases must be s, 2s, 4s, ...
static Blocked better_layout(const Layout *layout) {
    if (!repeats_in_lanes(layout))
        return (Blocked){0};
    const LinearMap *warps = &layout->levels[LEVEL_WARP];
    uint64_t lanes = UINT64_C(1) << layout->levels[LEVEL_LANE].count;
    uint64_t first = warps->count ? warps->at[0] : lanes;
    for (int i = 0; i < warps->count; i++)
        if (warps->at[i] != first << i || first < lanes)
            return (Blocked){0};
    return (Blocked){(int64_t)(first / lanes), (int64_t)lanes, INT64_C(1) << warps->count};
}

// Candidates

// Every op of `math` is one too, if its types agree.
static const char *const candidate_names[] = {
    "arith.addf",      "arith.addi",    "arith.andi",  "arith.ceildivsi",  "arith.ceildivui",
    "arith.divf",      "arith.divsi",   "arith.divui", "arith.floordivsi", "arith.maxf",
    "arith.maximumf",  "arith.maxnumf", "arith.maxsi", "arith.maxui",      "arith.minf",
    "arith.minimumf",  "arith.minnumf", "arith.minsi", "arith.minui",      "arith.mulf",
    "arith.muli",      "arith.negf",    "arith.ori",   "arith.remf",       "arith.remsi",
    "arith.remui",     "arith.shli",    "arith.shrsi", "arith.shrui",      "arith.subf",
    "arith.subi",      "arith.xori",    "tt.clampf",   "tt.mulhiui",       "tt.precise_divf",
    "tt.precise_sqrt",
};

static bool is_candidate_kind(const OpKind *kind) {
    for (size_t i = 0; i < COUNT_OF(candidate_names); i++)
        if (str_is(kind->name, candidate_names[i]))
            return true;
    return str_is(kind->domain, "math");
}

// An op whose lanes hold different elements is not a candidate, and cannot share an operand with
// one.
static bool is_candidate(const Optimizer *optimizer, const Op *op) {
    const Value *result = op->outputs.count == 1 ? op->outputs.items[0] : NULL;
    const Layout *layout = result ? optimizer->layout_by_value[result->id] : NULL;
    if (!repeats_in_lanes(layout) || op->regions || !op->inputs.count ||
        !is_candidate_kind(op->kind))
        return false;
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *input = op->inputs.items[i];
        if (!input || optimizer->layout_by_value[input->id] != layout ||
            pass_declared_type(optimizer->cx, input)->dtype !=
                pass_declared_type(optimizer->cx, result)->dtype)
            return false;
    }
    return true;
}

static bool allows_conversion(const Optimizer *optimizer, const Use *use, Blocked better) {
    if (use->is_output)
        return false;
    return optimizer->is_candidate[use->op->id] ||
           (triton_op(optimizer->cx, use->op) == TRITON_CONVERT && values_at(use->op->outputs, 0) &&
            encoding_is_blocked(
                pass_declared_type(optimizer->cx, use->op->outputs.items[0])->encoding, better));
}

static void find_holders(Optimizer *optimizer) {
    array_each (op, &optimizer->use_def->ops) {
        optimizer->is_candidate[(*op)->id] = is_candidate(optimizer, *op);
        for (int i = 1; optimizer->is_candidate[(*op)->id] && i < (*op)->inputs.count; i++)
            sets_join(optimizer->together, (*op)->inputs.items[0]->id, (*op)->inputs.items[i]->id);
    }
    for (uint32_t id = 0; id < optimizer->cx->graph->value_count; id++) {
        Blocked better = better_layout(optimizer->layout_by_value[id]);
        if (!better.size_per_thread)
            continue;
        const Value *value = optimizer->use_def->value_sites[id].value;
        Holder *holder = &optimizer->holders[sets_find(optimizer->together, id)];
        value_each_use (use, optimizer->use_def, value) {
            if (!holder->value && !allows_conversion(optimizer, use, better))
                *holder = (Holder){value, use};
        }
    }
}

static const LeftOut *left_out_for(Infer *cx, const Holder *holder) {
    const Op *user = holder && !holder->use->is_output ? holder->use->op : NULL;
    Str reason = str_of("its warps do not hold runs of elements that the lanes could share evenly");
    if (holder)
        reason = format_text(cx, "{} keeps `{}` in the old layout",
                             user ? op_mention(cx, user) : str_of("its region's output"),
                             holder->value->name);
    return arena_copy(cx->arena, &(LeftOut){reason, holder ? holder->value : NULL, user},
                      sizeof(LeftOut));
}

static bool is_optimizable(const Optimizer *optimizer, const Op *op) {
    if (!optimizer->is_candidate[op->id])
        return false;
    uint32_t operand = op->inputs.items[0]->id;
    const Holder *holder = &optimizer->holders[sets_find(optimizer->together, operand)];
    if (better_layout(optimizer->layout_by_value[operand]).size_per_thread && !holder->value)
        return true;
    optimizer->left_out[op->id] = left_out_for(optimizer->cx, holder->value ? holder : NULL);
    return false;
}

// Groups

static const Saving *saving_of(const Optimizer *optimizer, const Group *group) {
    Infer *cx = optimizer->cx;
    const Value *result = group->ops.items[0]->outputs.items[0];
    const Layout *layout = optimizer->layout_by_value[result->id];
    Blocked better = better_layout(layout);
    int64_t before = INT64_C(1) << layout->levels[LEVEL_REGISTER].count;
    int64_t after = pass_declared_type(optimizer->cx, result)->size / better.threads_per_warp /
                    better.warps_per_cta;
    after = after > better.size_per_thread ? after : better.size_per_thread;
    return arena_copy(cx->arena, &(Saving){better, before, after}, sizeof(Saving));
}

static void record_saving(Record *out, const Group *group) {
    const Saving *saving = group->details;
    record_open_object(out, "blocked");
    record_shape(out, "sizePerThread", SHAPE(saving->blocked.size_per_thread));
    record_shape(out, "threadsPerWarp", SHAPE(saving->blocked.threads_per_warp));
    record_shape(out, "warpsPerCTA", SHAPE(saving->blocked.warps_per_cta));
    record_shape(out, "order", SHAPE(0));
    record_close(out);
    record_open_object(out, "elements_per_thread");
    record_int(out, "before", saving->elements_before);
    record_int(out, "after", saving->elements_after);
    record_close(out);
}

static void put_saving(Buffer *out, const Infer *cx, const Group *group) {
    const Saving *saving = group->details;
    put_message(out, cx,
                MESSAGE("{} elements a thread become {} with sizePerThread = [{}], "
                        "threadsPerWarp = [{}], warpsPerCTA = [{}]",
                        saving->elements_before, saving->elements_after,
                        saving->blocked.size_per_thread, saving->blocked.threads_per_warp,
                        saving->blocked.warps_per_cta));
}

static const GroupKind unbroadcast_group = {"unbroadcast", record_saving, put_saving};

static void find_groups(const Optimizer *optimizer) {
    Infer *cx = optimizer->cx;
    Sets linked = sets_new(cx->arena, cx->graph->op_count);
    bool *is_member = arena_array(cx->arena, bool, cx->graph->op_count);
    // By value id: a member that makes or uses it.
    const Op **touched_by = arena_array(cx->arena, const Op *, cx->graph->value_count);
    array_each (each, &optimizer->use_def->ops) {
        const Op *op = *each;
        is_member[op->id] = is_optimizable(optimizer, op);
        for (int i = 0; is_member[op->id] && i <= op->inputs.count; i++) {
            const Value *value = i < op->inputs.count ? op->inputs.items[i] : op->outputs.items[0];
            if (touched_by[value->id])
                sets_join(linked, touched_by[value->id]->id, op->id);
            touched_by[value->id] = op;
        }
    }
    Groups groups = add_groups(cx, &unbroadcast_group, optimizer->use_def, linked, is_member);
    array_each (group, &groups) {
        (*group)->details = saving_of(optimizer, *group);
    }
}

void find_unbroadcast_groups(Layouts *layouts) {
    Infer *cx = layouts->cx;
    const Graph *graph = cx->graph;
    Optimizer optimizer = {
        .cx = cx,
        .use_def = layouts->use_def,
        .layout_by_value = layouts->by_value,
        .is_candidate = arena_array(cx->arena, bool, graph->op_count),
        .together = sets_new(cx->arena, graph->value_count),
        .holders = arena_array(cx->arena, Holder, graph->value_count),
        .left_out = layouts->left_out,
    };
    find_holders(&optimizer);
    find_groups(&optimizer);
}

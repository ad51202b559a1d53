// `--with layouts`: each tensor's layout, and the groups of elementwise ops worth converting.
//
// After a row reduction every lane holds the same elements, so each lane repeats the elementwise
// work that follows. A blocked layout would spread it over the lanes. That pays only if no operand
// must also stay alive in the old layout.
#include "dialects/triton/layout.h"
#include "dialects/triton/triton.h"
#include "infer/groups.h"

// What follows from one tensor type. Types that are laid out alike share one.
typedef struct TypeLayout {
    Layout layout;
    Str text;
    bool repeats_in_lanes;
    Blocked better; // `size_per_thread` is 0 if there is none
} TypeLayout;

// A use that keeps a value in its layout.
typedef struct Holder {
    const Value *value;
    const Use *use;
} Holder;

// Why a candidate is in no group.
typedef struct LeftOut {
    Str reason;
    const Value *value; // that must keep its layout, if that is the reason
    const Op *user;     // that needs it so; NULL for a region's output
} LeftOut;

// What a group's conversion gains.
typedef struct Saving {
    Blocked blocked;
    int64_t elements_before, elements_after; // that one thread holds
} Saving;

typedef struct Optimizer {
    Infer *cx;
    const UseDef *use_def;
    const TypeLayout **layout_by_value; // by value id; NULL where there is no layout
    bool *is_candidate;                 // by op id
    Sets together;            // of value ids: the operands of a candidate are converted together
    Holder *holders;          // by set of `together`: the first
    const LeftOut **left_out; // by op id
} Optimizer;

// Layouts

static bool repeats_in_lanes(const Layout *layout, int64_t size) {
    const Bases *lanes = &layout->levels[LEVEL_LANE];
    for (int i = 0; i < lanes->count; i++)
        if (lanes->at[i].axis != ZERO_AXIS)
            return false;
    return layout->rank == 1 && size > 1 && layout->levels[LEVEL_BLOCK].count == 0;
}

// Each warp keeps the elements that it has, so the warp bases must be s, 2s, 4s, ...
static Blocked better_layout(const Layout *layout) {
    int lane_bits = layout->levels[LEVEL_LANE].count;
    const Bases *warps = &layout->levels[LEVEL_WARP];
    int first = warps->count ? warps->at[0].bit : lane_bits;
    for (int i = 0; i < warps->count; i++)
        if (warps->at[i].axis == ZERO_AXIS || warps->at[i].bit != first + i || first < lane_bits)
            return (Blocked){0};
    return (Blocked){INT64_C(1) << (first - lane_bits), INT64_C(1) << lane_bits,
                     INT64_C(1) << warps->count};
}

typedef struct LayoutCache {
    Map by_text, problems;
} LayoutCache;

static const TypeLayout *lay_out(Infer *cx, LayoutCache *cache, const ValueSite *site,
                                 const Type *type) {
    TypeLayout type_layout = {0};
    Str problem;
    if (!layout_of(cx, type, &type_layout.layout, &problem)) {
        // One faulty alias is one mistake, however many types use it.
        void **seen = problem.size ? map_slot(cx->arena, &cache->problems, problem) : NULL;
        if (seen && !*seen) {
            *seen = cache;
            report_invalid_type(cx, site, problem);
        }
        return NULL;
    }
    Buffer text = {cx->arena};
    put_layout(&text, &type_layout.layout);
    type_layout.text = buffer_str(&text);
    Str key = format_text(cx, "{} {}", type_layout.layout.rank, type_layout.text);
    void **slot = map_slot(cx->arena, &cache->by_text, key);
    if (*slot)
        return *slot;
    type_layout.repeats_in_lanes = repeats_in_lanes(&type_layout.layout, type->size);
    type_layout.better =
        type_layout.repeats_in_lanes ? better_layout(&type_layout.layout) : (Blocked){0};
    return *slot = arena_copy(cx->arena, &type_layout, sizeof type_layout);
}

static void lay_out_values(const Optimizer *optimizer) {
    Infer *cx = optimizer->cx;
    LayoutCache cache = {0};
    const Value **first_of_type = arena_array(cx->arena, const Value *, cx->types->count);
    for (uint32_t id = 0; id < cx->graph->value_count; id++) {
        const ValueSite *site = &optimizer->use_def->value_sites[id];
        const Type *type = site->value ? pass_declared_type(optimizer->cx, site->value) : NULL;
        if (!type || type->kind != TYPE_TENSOR)
            continue;
        const Value *first = first_of_type[type->id];
        const TypeLayout *type_layout =
            first ? optimizer->layout_by_value[first->id] : lay_out(cx, &cache, site, type);
        first_of_type[type->id] = site->value;
        optimizer->layout_by_value[id] = type_layout;
    }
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

// Only ops whose lanes repeat work matter: no other shares an operand with one that does.
static bool is_candidate(const Optimizer *optimizer, const Op *op) {
    const Value *result = op->outputs.count == 1 ? op->outputs.items[0] : NULL;
    const TypeLayout *type_layout = result ? optimizer->layout_by_value[result->id] : NULL;
    if (!type_layout || !type_layout->repeats_in_lanes || op->regions || !op->inputs.count ||
        !is_candidate_kind(op->kind))
        return false;
    for (int i = 0; i < op->inputs.count; i++) {
        const Value *input = op->inputs.items[i];
        if (!input || optimizer->layout_by_value[input->id] != type_layout ||
            pass_declared_type(optimizer->cx, input)->dtype !=
                pass_declared_type(optimizer->cx, result)->dtype)
            return false;
    }
    return true;
}

static bool is_conversion(const Op *op) {
    return values_at(op->outputs, 0) && (str_is(op->kind->name, "ttg.convert_layout") ||
                                         str_is(op->kind->name, "triton_gpu.convert_layout"));
}

static bool allows_conversion(const Optimizer *optimizer, const Use *use, Blocked better) {
    if (use->is_output)
        return false;
    return optimizer->is_candidate[use->op->id] ||
           (is_conversion(use->op) &&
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
        const TypeLayout *type_layout = optimizer->layout_by_value[id];
        if (!type_layout || !type_layout->better.size_per_thread)
            continue;
        const Value *value = optimizer->use_def->value_sites[id].value;
        Holder *holder = &optimizer->holders[sets_find(optimizer->together, id)];
        value_each_use (use, optimizer->use_def, value) {
            if (!holder->value && !allows_conversion(optimizer, use, type_layout->better))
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
    if (optimizer->layout_by_value[operand]->better.size_per_thread && !holder->value)
        return true;
    optimizer->left_out[op->id] = left_out_for(optimizer->cx, holder->value ? holder : NULL);
    return false;
}

// Groups

static const Saving *saving_of(const Optimizer *optimizer, const Group *group) {
    Infer *cx = optimizer->cx;
    const Value *result = group->ops.items[0]->outputs.items[0];
    const TypeLayout *type_layout = optimizer->layout_by_value[result->id];
    Blocked better = type_layout->better;
    int64_t before = INT64_C(1) << type_layout->layout.levels[LEVEL_REGISTER].count;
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

static const void *find_layouts(Infer *cx) {
    const Graph *graph = cx->graph;
    Optimizer optimizer = {
        .cx = cx,
        .use_def = use_def_of(graph),
        .layout_by_value = arena_array(cx->arena, const TypeLayout *, graph->value_count),
        .is_candidate = arena_array(cx->arena, bool, graph->op_count),
        .together = sets_new(cx->arena, graph->value_count),
        .holders = arena_array(cx->arena, Holder, graph->value_count),
        .left_out = arena_array(cx->arena, const LeftOut *, graph->op_count),
    };
    lay_out_values(&optimizer);
    find_holders(&optimizer);
    find_groups(&optimizer);
    return arena_copy(cx->arena, &optimizer, sizeof optimizer);
}

// The answer

static void record_value(Record *out, const void *result, const Value *value) {
    const Optimizer *optimizer = result;
    const TypeLayout *type_layout = optimizer->layout_by_value[value->id];
    if (!type_layout) {
        if (pass_declared_type(optimizer->cx, value)->kind == TYPE_TENSOR)
            record_null(out, "layout");
    } else if (record_open_shared(out, "layout", type_layout)) {
        record_layout(out, &type_layout->layout);
        record_close(out);
    }
}

static void remark_on_value(Buffer *out, const void *result, const Value *value) {
    const Optimizer *optimizer = result;
    const TypeLayout *type_layout = optimizer->layout_by_value[value->id];
    if (type_layout && type_layout->text.size)
        put_message(out, optimizer->cx, MESSAGE("{}\n", type_layout->text));
}

static void record_op(Record *out, const void *result, const Op *op) {
    const LeftOut *left_out = ((const Optimizer *)result)->left_out[op->id];
    if (!left_out)
        return;
    record_open_object(out, "left_out");
    record_text(out, "reason", left_out->reason);
    if (left_out->value)
        record_text(out, "value", left_out->value->name);
    if (left_out->user)
        record_text(out, "op", op_label(left_out->user));
    if (left_out->user && left_out->user->span.line)
        record_int(out, "line", left_out->user->span.line);
    record_close(out);
}

static void remark_on_op(Buffer *out, const void *result, const Op *op) {
    const Optimizer *optimizer = result;
    if (optimizer->left_out[op->id])
        put_message(out, optimizer->cx,
                    MESSAGE("left out: {}\n", optimizer->left_out[op->id]->reason));
}

const Pass layouts_pass = {
    "layouts",
    .run = find_layouts,
    .record_value = record_value,
    .record_op = record_op,
    .remark_on_value = remark_on_value,
    .remark_on_op = remark_on_op,
};

// `--with layouts`: each tensor's layout, and the groups of elementwise ops worth converting.
//
// After a row reduction every lane holds the same elements, so each lane repeats the elementwise
// work that follows. A blocked layout would spread it over the lanes. That pays only if no operand
// must also stay alive in the old layout.
#include "dialects/triton/layout.h"
#include "dialects/triton/triton.h"
#include "infer/pass.h"

// What follows from one tensor type. Types that are laid out alike share one.
typedef struct TypeLayout {
    Layout layout;
    Str json, text;
    bool repeats_in_lanes;
    Blocked better; // `size_per_thread` is 0 if there is none
} TypeLayout;

// A use that keeps a value in its layout.
typedef struct Holder {
    const Value *value;
    const Use *use;
} Holder;

typedef struct Optimizer {
    Infer *cx;
    const UseDef *use_def;
    const TypeLayout **layout_by_value; // by value id; NULL where there is no layout
    bool *is_candidate;                 // by op id
    Sets together;   // of value ids: the operands of a candidate are converted together
    Holder *holders; // by set of `together`: the first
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
    Map by_json, problems;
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
    Buffer json = {cx->arena}, text = {cx->arena};
    put_layout_json(&json, &type_layout.layout);
    type_layout.json = buffer_str(&json);
    void **slot = map_slot(cx->arena, &cache->by_json, type_layout.json);
    if (*slot)
        return *slot;
    put_layout(&text, &type_layout.layout);
    type_layout.text = buffer_str(&text);
    type_layout.repeats_in_lanes = repeats_in_lanes(&type_layout.layout, type->size);
    type_layout.better =
        type_layout.repeats_in_lanes ? better_layout(&type_layout.layout) : (Blocked){0};
    return *slot = arena_copy(cx->arena, &type_layout, sizeof type_layout);
}

static void attach_layouts(const Optimizer *optimizer) {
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
        attach_to_value(cx, site->value, "layout", type_layout ? type_layout->json : str_of("null"),
                        type_layout ? type_layout->text : (Str){0});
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

static void attach_left_out(Infer *cx, const Op *op, const Holder *holder) {
    const Op *user = holder && !holder->use->is_output ? holder->use->op : NULL;
    Str reason = str_of("its warps do not hold runs of elements that the lanes could share evenly");
    if (holder)
        reason = format_text(cx, "{} keeps `{}` in the old layout",
                             user ? op_mention(cx, user) : str_of("its region's output"),
                             holder->value->name);
    Buffer json = {cx->arena};
    put_text(&json, "{\"reason\":");
    put_json_string(&json, reason);
    if (holder) {
        put_text(&json, ",\"value\":");
        put_json_string(&json, holder->value->name);
    }
    if (user) {
        put_text(&json, ",\"op\":");
        put_json_string(&json, op_label(user));
    }
    if (user && user->span.line)
        put_message(&json, cx, MESSAGE(",\"line\":{}", (size_t)user->span.line));
    put_char(&json, '}');
    attach_to_op(cx, op, "left_out", buffer_str(&json), format_text(cx, "left out: {}", reason));
}

static bool is_optimizable(const Optimizer *optimizer, const Op *op) {
    if (!optimizer->is_candidate[op->id])
        return false;
    uint32_t operand = op->inputs.items[0]->id;
    const Holder *holder = &optimizer->holders[sets_find(optimizer->together, operand)];
    if (optimizer->layout_by_value[operand]->better.size_per_thread && !holder->value)
        return true;
    attach_left_out(optimizer->cx, op, holder->value ? holder : NULL);
    return false;
}

// Groups

static void attach_with_layout(const Optimizer *optimizer, const Group *group) {
    Infer *cx = optimizer->cx;
    const Value *result = group->ops.items[0]->outputs.items[0];
    const TypeLayout *type_layout = optimizer->layout_by_value[result->id];
    Blocked better = type_layout->better;
    int64_t before = INT64_C(1) << type_layout->layout.levels[LEVEL_REGISTER].count;
    int64_t after = pass_declared_type(optimizer->cx, result)->size / better.threads_per_warp /
                    better.warps_per_cta;
    after = after > better.size_per_thread ? after : better.size_per_thread;
    Str members = format_text(cx,
                              "\"blocked\":{\"sizePerThread\":[{}],\"threadsPerWarp\":[{}],"
                              "\"warpsPerCTA\":[{}],\"order\":[0]},"
                              "\"elements_per_thread\":{\"before\":{},\"after\":{}}",
                              better.size_per_thread, better.threads_per_warp, better.warps_per_cta,
                              before, after);
    Str remark = format_text(cx,
                             "{} elements a thread become {} with sizePerThread = [{}], "
                             "threadsPerWarp = [{}], warpsPerCTA = [{}]",
                             before, after, better.size_per_thread, better.threads_per_warp,
                             better.warps_per_cta);
    attach_group(cx, "unbroadcast", group, members, remark);
}

static void attach_groups(const Optimizer *optimizer) {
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
    Groups groups = collect_groups(cx, optimizer->use_def, linked, is_member);
    array_each (group, &groups) {
        attach_with_layout(optimizer, group);
    }
}

static void find_layouts(Infer *cx) {
    const Graph *graph = cx->graph;
    Optimizer optimizer = {
        .cx = cx,
        .use_def = use_def_of(graph),
        .layout_by_value = arena_array(cx->arena, const TypeLayout *, graph->value_count),
        .is_candidate = arena_array(cx->arena, bool, graph->op_count),
        .together = sets_new(cx->arena, graph->value_count),
        .holders = arena_array(cx->arena, Holder, graph->value_count),
    };
    attach_layouts(&optimizer);
    find_holders(&optimizer);
    attach_groups(&optimizer);
}

const Pass layouts_pass = {"layouts", NULL, find_layouts};

// `--with layouts`: each tensor's layout, and how far each `convert_layout` moves elements.
#include "dialects/triton/pass.h"

#include "dialects/triton/rules.h"
#include "ir/parameters.h"

static void find_conversions(Layouts *layouts) {
    array_each (each, &layouts->use_def->ops) {
        const Op *op = *each;
        if (triton_op(layouts->cx, op) != TRITON_CONVERT || !values_at(op->outputs, 0))
            continue;
        const Layout *from = layouts->by_value[op->inputs.items[0]->id];
        const Layout *to = layouts->by_value[op->outputs.items[0]->id];
        if (from && to)
            layouts->conversions[op->id] = layout_conversion(from, to);
    }
}

static const void *find_layouts(Infer *cx) {
    const Graph *graph = cx->graph;
    Layouts *layouts = arena_new(cx->arena, Layouts);
    *layouts = (Layouts){
        .cx = cx,
        .use_def = use_def_of(graph),
        .by_value = pass_result(cx, &encodings_pass),
        .conversions = arena_array(cx->arena, Conversion, graph->op_count),
        .left_out = arena_array(cx->arena, const LeftOut *, graph->op_count),
    };
    find_conversions(layouts);
    find_unbroadcast_groups(layouts);
    return layouts;
}

// The answer

static const struct {
    const char *name, *meaning;
} conversions[] = {
    [CONVERSION_NONE] = {"none", "the two layouts are the same"},
    [CONVERSION_REGISTERS] = {"registers", "each thread has the elements that it needs"},
    [CONVERSION_LANES] = {"lanes", "elements are shuffled within each warp"},
    [CONVERSION_SHARED] = {"shared", "elements go between warps, through shared memory"},
};

static void record_bases(Record *out, const Layout *layout, Level level) {
    record_open_list(out, level_names[level]);
    for (int i = 0; i < layout->levels[level].count; i++) {
        record_open_list(out, NULL);
        for (int axis = 0; axis < layout->rank; axis++)
            record_int(out, NULL,
                       (int64_t)layout_coordinate(layout, layout->levels[level].at[i], axis));
        record_close(out);
    }
    record_close(out);
}

static void record_contents(Record *out, TypeTable *types, const Type *memdesc) {
    const Type *contents = triton_tensor_of(types, memdesc);
    if (contents == types->unknown)
        return;
    record_open_object(out, "memdesc");
    record_text(out, "dtype", dtype_info(types, contents->dtype)->name);
    record_shape(out, "shape", contents->shape);
    record_close(out);
}

static void record_value(Record *out, const void *result, const Value *value) {
    const Layouts *layouts = result;
    const Layout *layout = layouts->by_value[value->id];
    if (!layout) {
        const Type *type = pass_declared_type(layouts->cx, value);
        if (type->kind == TYPE_TENSOR)
            record_null(out, "layout");
        else if (type_is_named(type, "ttg.memdesc") || type_is_named(type, "tt.memdesc"))
            record_contents(out, layouts->cx->types, type);
    } else if (record_open_shared(out, "layout", layout)) {
        for (Level level = 0; level < LEVEL_COUNT; level++)
            record_bases(out, layout, level);
        record_close(out);
    }
}

static void record_left_out(Record *out, const LeftOut *left_out) {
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

static void record_op(Record *out, const void *result, const Op *op) {
    const Layouts *layouts = result;
    if (layouts->conversions[op->id])
        record_text(out, "conversion", str_of(conversions[layouts->conversions[op->id]].name));
    if (layouts->left_out[op->id])
        record_left_out(out, layouts->left_out[op->id]);
}

void put_layout(Buffer *out, const Layout *layout) {
    const char *between = "";
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const LinearMap *bases = &layout->levels[level];
        if (!bases->count)
            continue;
        put_text(out, between);
        put_text(out, level_names[level]);
        for (int i = 0; i < bases->count; i++) {
            put_text(out, " [");
            for (int axis = 0; axis < layout->rank; axis++) {
                put_text(out, axis ? "," : "");
                put_int(out, (int64_t)layout_coordinate(layout, bases->at[i], axis));
            }
            put_char(out, ']');
        }
        between = ", ";
    }
}

static void remark_on_value(Buffer *out, const void *result, const Value *value) {
    const Layout *layout = ((const Layouts *)result)->by_value[value->id];
    size_t before = out->size;
    if (layout)
        put_layout(out, layout);
    put_text(out, out->size > before ? "\n" : "");
}

static void remark_on_op(Buffer *out, const void *result, const Op *op) {
    const Layouts *layouts = result;
    Conversion conversion = layouts->conversions[op->id];
    if (conversion)
        put_message(out, layouts->cx,
                    MESSAGE("conversion: {} ({})\n", conversions[conversion].name,
                            conversions[conversion].meaning));
    if (layouts->left_out[op->id])
        put_message(out, layouts->cx, MESSAGE("left out: {}\n", layouts->left_out[op->id]->reason));
}

static void put_hint(Buffer *out, const void *result, const Value *value) {
    const Layouts *layouts = result;
    Conversion conversion = value->op ? layouts->conversions[value->op->id] : CONVERSION_UNKNOWN;
    if (conversion)
        put_message(out, layouts->cx, MESSAGE("conversion: {}", conversions[conversion].name));
}

const Pass layouts_pass = {
    "layouts",
    .run = find_layouts,
    .record_value = record_value,
    .record_op = record_op,
    .remark_on_value = remark_on_value,
    .remark_on_op = remark_on_op,
    .put_hint = put_hint,
};

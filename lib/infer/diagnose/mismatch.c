// Reports two sizes that do not fit together, with their operands and where the sizes come from.
// This is the driver's half of rules/mismatch.h.
#include "rules/mismatch.h"

#include "infer/diagnose/origin.h"
#include "infer/state.h"

enum { LONGEST_TRACE = 1000, MOST_STEPS = 32 };

static void put_place(Buffer *out, Infer *cx, Place place) {
    if (place.input < 0)
        put_message(out, cx, MESSAGE("{} is {}", place.name, place.size));
    else
        put_message(
            out, cx,
            MESSAGE("axis {} is {} in `{}`", place.axis, place.size, input_name(cx, place.input)));
}

// The operand's name and type, and under them a mark at the axis if asked for.
static void show_operand(Infer *cx, Place place, size_t name_width, bool marks_axis) {
    const Type *type = input_type(cx, place.input);
    Buffer line = {cx->arena}, before = {cx->arena}, size = {cx->arena}, mark = {cx->arena};
    put_printable(&line, input_name(cx, place.input));
    size_t width = str_width(buffer_str(&line));
    put_spaces(&line, (name_width > width ? name_width - width : 0) + 2);
    report_detail(cx, MESSAGE("{}{}", buffer_str(&line), type));
    if (!marks_axis || place.axis < 0 || place.axis >= type->shape.rank)
        return;
    put_message(&before, cx,
                MESSAGE("{}{}[", buffer_str(&line), dtype_info(cx->types, type->dtype)->name));
    for (int axis = 0; axis < place.axis; axis++)
        put_message(&before, cx, MESSAGE("{}, ", type->shape.dims[axis]));
    put_dim(&size, cx->dims, type->shape.dims[place.axis]);
    put_spaces(&mark, str_width(buffer_str(&before)));
    for (size_t i = str_width(buffer_str(&size)); i > 0; i--)
        put_char(&mark, '^');
    report_detail(cx, MESSAGE("{}", buffer_str(&mark)));
}

static void note_operand_origin(Infer *cx, Place place) {
    if (!cx->driver->was_reported || cx->driver->is_scratch)
        return;
    OriginWalk walk = {cx, cx->arena, true, MOST_STEPS, LONGEST_TRACE};
    OriginSteps steps =
        trace_origin(&walk, (SizePlace){cx->op->inputs.items[place.input],
                                        cx->driver->position.scope, place.size, place.axis});
    note_origin(cx, &steps);
}

// The target's sizes are traced if the next operand lists them. The error has named neither that
// operand nor, if it is one, the constant.
static void note_target_origin(Infer *cx, int input, Shape target, int axis) {
    DimList listed = info_elements(cx, input_info(cx, input));
    if (!cx->driver->was_reported || cx->driver->is_scratch || listed.count != target.rank ||
        listed.at[axis] != target.dims[axis])
        return;
    OriginWalk walk = {cx, cx->arena, true, MOST_STEPS, LONGEST_TRACE};
    OriginSteps steps =
        trace_origin(&walk, (SizePlace){cx->op->inputs.items[input], cx->driver->position.scope,
                                        target.dims[axis], axis, true});
    steps.items[0].passed++;
    note_origin(cx, &steps);
}

void note_reshaped_sizes(Infer *cx, int input, Shape target) {
    enum { MOST_NOTED = 3 };
    Shape shape = input_shape(cx, input);
    bool is_kept[MAX_RANK] = {0};
    for (int axis = 0, noted = 0; axis < shape.rank; axis++) {
        int same = 0;
        while (same < target.rank && (is_kept[same] || target.dims[same] != shape.dims[axis]))
            same++;
        if (same < target.rank)
            is_kept[same] = true;
        else if (shape.dims[axis] != 1 && noted++ < MOST_NOTED)
            note_operand_origin(cx, input_axis(cx, input, axis));
    }
    for (int axis = 0, noted = 0; axis < target.rank; axis++)
        if (!is_kept[axis] && target.dims[axis] != -1 && noted++ < MOST_NOTED)
            note_target_origin(cx, input + 1, target, axis);
}

// A wrong computed size is one mistake however many ops fail on it, so their errors share a
// Diagnostic.cause. In MLIR each op is invalid by itself, so there they do not.
static uint64_t cause_of(const Infer *cx, Place size, Dim needed) {
    const Value *value = has_input(cx, size.input) ? cx->op->inputs.items[size.input] : NULL;
    if (!value || !value->op || cx->graph->is_fully_typed)
        return 0;
    return hash_word(hash_word(value->id + 1, (uint64_t)size.axis), (uint64_t)needed);
}

static bool was_reported(const Analysis *analysis, uint64_t cause) {
    enum { LOOKED_AT = 64 };
    size_t count = analysis->diagnostics.count;
    for (size_t i = count > LOOKED_AT ? count - LOOKED_AT : 0; cause && i < count; i++)
        if (analysis->diagnostics.items[i].cause == cause &&
            analysis->diagnostics.items[i].severity == SEVERITY_ERROR)
            return true;
    return false;
}

Dim report_mismatch(Infer *cx, const char *verb, Place a, Place b, const char *why) {
    if (cx->failed)
        return DIM_UNKNOWN;
    Analysis *analysis = cx->driver->analysis;
    uint64_t cause = cause_of(cx, a, b.size);
    if (was_reported(analysis, cause)) {
        cx->failed = true;
        never_safe(cx, "it has an error");
        return DIM_UNKNOWN;
    }
    bool has_a = has_input(cx, a.input), has_b = has_input(cx, b.input);
    Buffer text = {cx->arena};
    if (has_a && has_b && a.input != b.input)
        put_message(&text, cx,
                    MESSAGE("cannot {} `{}` and `{}`: ", verb, input_name(cx, a.input),
                            input_name(cx, b.input)));
    else
        put_text(&text, "has sizes that do not fit: ");
    put_place(&text, cx, a);
    put_text(&text, " but ");
    if (has_a && has_b && a.axis == b.axis)
        put_message(&text, cx, MESSAGE("{} in `{}`", b.size, input_name(cx, b.input)));
    else
        put_place(&text, cx, b);
    report_error(cx, "shape-mismatch", "{}", buffer_str(&text));
    if (cx->driver->was_reported)
        analysis->diagnostics.items[analysis->diagnostics.count - 1].cause = cause;

    size_t a_width = has_a ? str_width(input_name(cx, a.input)) : 0;
    size_t b_width = has_b ? str_width(input_name(cx, b.input)) : 0;
    size_t width = a_width > b_width ? a_width : b_width;
    if (has_a)
        show_operand(cx, a, width, !has_b || a.axis != b.axis);
    if (has_b)
        show_operand(cx, b, width, true);
    if (why)
        report_detail(cx, MESSAGE("note: {}", why));
    if (has_a)
        note_operand_origin(cx, a);
    if (has_b)
        note_operand_origin(cx, b);
    return DIM_UNKNOWN;
}

// The steps of infer/diagnose/origin.h, as JSON or as indented lines.
#include "infer/diagnose/origin.h"
#include "report/answer.h"
#include "report/subject.h"
#include "rules/message.h"

enum { MOST_STEPS = 64 };

static OriginSteps steps_of(Arena *arena, const Analysis *analysis, const ValueResult *result,
                            int axis) {
    size_t most_ops = MOST_STEPS * ((size_t)analysis->graph->value_count + 1);
    OriginWalk walk = {analysis->cx, arena, false, MOST_STEPS, most_ops};
    return trace_origin(&walk, (SizePlace){result->value, result->scope,
                                           shape_dim(result->type->shape, axis),
                                           result->type->shape.rank < 0 ? -1 : axis});
}

static void put_step_line(Buffer *out, const Infer *cx, const OriginStep *step) {
    put_spaces(out, 2 + 2 * (size_t)step->depth);
    put_message(out, cx, MESSAGE("{} ", step->place.size));
    put_origin(out, cx, step);
    if (step->place.value->span.line && !step->account.size)
        put_message(out, cx, MESSAGE(" (line {})", (size_t)step->place.value->span.line));
    if (step->passed)
        put_message(
            out, cx,
            MESSAGE("; {} {} it on", step->passed, step->passed == 1 ? "op passes" : "ops pass"));
    put_char(out, '\n');
}

static void put_step_json(Buffer *out, const Analysis *analysis, const OriginStep *step) {
    static const char *const kinds[] = {[FROM_INPUT] = "input",
                                        [FROM_CONSTANT] = "constant",
                                        [FROM_OP] = "op",
                                        [FROM_DATA] = "data",
                                        [FROM_UNFOLLOWED] = "unfollowed"};
    SizePlace place = step->place;
    Buffer text = {out->arena};
    put_origin(&text, analysis->cx, step);
    put_text(out, "{\"size\":");
    put_dim_json(out, analysis->graph->dims, place.size);
    put_message(out, analysis->cx,
                MESSAGE(",\"origin\":\"{}\",\"depth\":{},\"passed\":{},\"value\":{",
                        kinds[step->kind], step->depth, step->passed));
    put_value_identity(out, analysis, &analysis->values[place.value->id]);
    put_char(out, '}');
    if (place.index >= 0) {
        put_text(out, place.is_element ? ",\"element\":" : ",\"axis\":");
        put_int(out, place.index);
    }
    if (place.value->op) {
        put_text(out, ",\"op\":{");
        put_op_identity(out, analysis, place.value->op);
        put_char(out, '}');
    }
    put_text(out, ",\"text\":");
    put_json_string(out, buffer_str(&text));
    put_text(out, "},");
}

static void write_lines(Buffer *out, const Analysis *analysis, const ValueResult *result, int first,
                        int end) {
    const Infer *cx = analysis->cx;
    put_message(out, cx, MESSAGE("`{}` is {}\n", result->value->name, result->type));
    for (int axis = first; axis < end; axis++) {
        if (result->type->shape.rank < 0)
            put_text(out, "\nits rank\n");
        else
            put_message(out, cx, MESSAGE("\naxis {}\n", axis));
        OriginSteps steps = steps_of(out->arena, analysis, result, axis);
        array_each (step, &steps) {
            put_step_line(out, cx, step);
        }
    }
}

void write_explanation(Buffer *out, const Analysis *analysis, const ValueResult *result, int first,
                       int end, bool for_people) {
    if (for_people) {
        write_lines(out, analysis, result, first, end);
        return;
    }
    put_text(out, "{\"value\":{");
    put_value_identity(out, analysis, result);
    put_answer_type(out, analysis->graph->types, result->type);
    put_text(out, "},\"axes\":[");
    for (int axis = first; axis < end; axis++) {
        put_text(out, "{\"axis\":");
        put_dim_json(out, analysis->graph->dims, result->type->shape.rank < 0 ? DIM_UNKNOWN : axis);
        put_text(out, ",\"steps\":[");
        OriginSteps steps = steps_of(out->arena, analysis, result, axis);
        array_each (step, &steps) {
            put_step_json(out, analysis, step);
        }
        end_list(out);
        put_text(out, "},");
    }
    end_list(out);
    put_text(out, "}\n");
}

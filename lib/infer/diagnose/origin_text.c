// The steps of origin.h in words.
#include "infer/diagnose/origin.h"
#include "rules/message.h"

enum { MOST_SOURCES_SHOWN = 6, MOST_ENDS_NOTED = 2 };

static void put_sources(Buffer *out, const Infer *cx, const OriginStep *step) {
    const SizePlace *first = step->sources.items;
    if (step->sources.count == 1 && first->size == step->place.size && first->is_element &&
        !step->place.is_element) {
        put_message(out, cx, MESSAGE(", which reads it from `{}`", first->value->name));
        return;
    }
    Dim sizes[MOST_SOURCES_SHOWN];
    int count = 0;
    array_each (source, &step->sources) {
        int at = 0;
        while (at < count && sizes[at] != source->size)
            at++;
        if (at == count && count < MOST_SOURCES_SHOWN)
            sizes[count++] = source->size;
    }
    for (int i = 0; i < count; i++) {
        const char *joint = i == 0 ? ", which makes it from " : i + 1 == count ? " and " : ", ";
        put_message(out, cx, MESSAGE("{}{}", joint, sizes[i]));
    }
}

void put_origin(Buffer *out, const Infer *cx, const OriginStep *step) {
    static const char *const roles[] = {
        [FROM_INPUT] = "the input ", [FROM_CONSTANT] = "the constant ", [FROM_UNFOLLOWED] = ""};
    SizePlace place = step->place;
    const Op *op = place.value->op;
    if (step->account.size) {
        put_str(out, step->account);
    } else if (step->kind == FROM_OP || step->kind == FROM_DATA) {
        put_message(out, cx, MESSAGE("comes from `{}` ({})", op_label(op), op->kind->name));
        put_text(out, step->kind == FROM_DATA ? ", where data decides it" : "");
        put_sources(out, cx, step);
    } else if (place.index < 0) {
        put_message(out, cx,
                    MESSAGE("comes from {}`{}`, whose rank is unknown", roles[step->kind],
                            place.value->name));
    } else {
        put_message(out, cx,
                    MESSAGE("is {} {} of {}`{}`", place.is_element ? "element" : "axis",
                            place.index, roles[step->kind], place.value->name));
    }
}

static void note_step(Infer *cx, const OriginStep *first, const OriginStep *step) {
    Buffer text = {cx->arena};
    put_origin(&text, cx, step);
    Dim size = step->place.size;
    if (step->depth <= 1)
        report_detail(cx, MESSAGE("note: the {} {}", size, buffer_str(&text)));
    else
        report_detail(cx, MESSAGE("note: the {} depends on {}, which {}", first->place.size, size,
                                  buffer_str(&text)));
}

void note_origin(Infer *cx, const OriginSteps *steps) {
    const OriginStep *first = steps->items;
    // If the operand is itself the input or the constant, the message has named it already.
    if (first->passed || first->kind == FROM_OP || first->kind == FROM_DATA)
        note_step(cx, first, first);
    int constants = 0, inputs = 0, constant_depth = 0;
    for (const OriginStep *step = first + 1; step < first + steps->count; step++) {
        // The constants that are further back than the first one are seldom the mistake.
        if (is_baked(step) && (!constants || step->depth <= constant_depth) &&
            constants++ < MOST_ENDS_NOTED) {
            constant_depth = step->depth;
            note_step(cx, first, step);
        } else if (step->kind == FROM_INPUT && inputs++ < MOST_ENDS_NOTED) {
            note_step(cx, first, step);
        }
    }
}

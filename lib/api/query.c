// Queries on a finished analysis. Each frees the result of the one before it.
#include "api/session.h"
#include "report/subject.h"

typedef struct Question {
    void (*answer)(Shaped *shaped, struct Question *question);
    const ShapedQuery *query;
    const int *axis;
    bool for_people;
    ShapedRange range;

    Buffer text;
    Subject subject;
    Hints hints;
} Question;

static void run_question(Shaped *shaped, void *argument) {
    Question *question = argument;
    arena_reset(&shaped->scratch);
    question->text = (Buffer){&shaped->scratch};
    question->answer(shaped, question);
}

static ShapedStatus ask(Shaped *shaped, Question *question, ShapedBytes *out) {
    ShapedStatus status = session_run(shaped, NEEDS_ANALYSIS, run_question, question);
    if (status == SHAPED_OK && out)
        *out = (ShapedBytes){question->text.data, question->text.size};
    return status;
}

static Subject subject_of(Shaped *shaped, Question *question) {
    return question->subject =
               lookup_subject(shaped->derived.lookup, question->query, &shaped->scratch);
}

static Bindings bindings_of(Shaped *shaped, const Question *question) {
    return bind_symbols(shaped->analysis, &shaped->scratch, question->query->binds,
                        question->query->bind_count);
}

static void describe(Shaped *shaped, Question *question) {
    Subject subject = subject_of(shaped, question);
    Bindings bindings = bindings_of(shaped, question);
    write_subject(&question->text, &bindings, lookup_uses(shaped->derived.lookup), subject);
}

ShapedStatus shaped_query(Shaped *shaped, const ShapedQuery *query, ShapedBytes *out) {
    return ask(shaped, &(Question){describe, query}, out);
}

static void explain(Shaped *shaped, Question *question) {
    Subject subject = subject_of(shaped, question);
    const Value *value = subject.value ? subject.value->value : values_at(subject.op->outputs, 0);
    if (!value || !shaped->analysis->values[value->id].value)
        give_up(&shaped->budget, SHAPED_NOT_FOUND, "that op has no result to explain");
    const ValueResult *result =
        subject.value ? subject.value : &shaped->analysis->values[value->id];
    int rank = result->type->shape.rank, first = 0, end = rank;
    if (rank < 0) {
        end = result->type->kind == TYPE_TENSOR;
    } else if (question->axis) {
        if (*question->axis < -rank || *question->axis >= rank)
            give_up(&shaped->budget, SHAPED_USAGE, "`%.*s` has rank %d, so it has no axis %d",
                    STR_ARGS(value->name), rank, *question->axis);
        first = *question->axis < 0 ? *question->axis + rank : *question->axis;
        end = first + 1;
    }
    write_explanation(&question->text, shaped->analysis, result, first, end, question->for_people);
}

ShapedStatus shaped_explain(Shaped *shaped, const ShapedQuery *query, const int *axis,
                            bool for_people, ShapedBytes *out) {
    return ask(shaped, &(Question){explain, query, axis, for_people}, out);
}

static void evaluate(Shaped *shaped, Question *question) {
    Bindings bindings = bind_symbols_to_test(shaped->analysis, &shaped->scratch,
                                             question->query->binds, question->query->bind_count);
    write_evaluation(&question->text, &bindings);
}

ShapedStatus shaped_evaluate(Shaped *shaped, const ShapedQuery *query, ShapedBytes *out) {
    return ask(shaped, &(Question){evaluate, query}, out);
}

static void hover(Shaped *shaped, Question *question) {
    write_hover(&question->text, shaped->analysis, subject_of(shaped, question));
}

ShapedStatus shaped_hover(Shaped *shaped, const ShapedQuery *query, ShapedHover *out) {
    Question question = {hover, query};
    *out = (ShapedHover){0};
    ShapedStatus status = ask(shaped, &question, &out->markdown);
    Subject subject = question.subject;
    Span definition = subject.value ? subject.value->value->span : (Span){0};
    out->range = (ShapedRange){subject.span.begin, subject.span.end};
    out->definition = (ShapedRange){definition.begin, definition.end};
    return status;
}

static void gather_hints(Shaped *shaped, Question *question) {
    question->hints = find_hints(&shaped->scratch, shaped->analysis, question->range);
}

ShapedStatus shaped_hints(Shaped *shaped, ShapedRange range, const ShapedHint **out,
                          size_t *count) {
    Question question = {gather_hints, .range = range};
    ShapedStatus status = ask(shaped, &question, NULL);
    *out = question.hints.items;
    *count = question.hints.count;
    return status;
}

static void whole_answer(Shaped *shaped, Question *question) {
    write_answer(&question->text, shaped->analysis, shaped->selected);
}

ShapedStatus shaped_query_answer(Shaped *shaped, ShapedBytes *out) {
    return ask(shaped, &(Question){whole_answer}, out);
}

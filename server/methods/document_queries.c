// Questions about an open document, which change nothing.
#include "methods/documents.h"

#include <stdio.h>

// clang-format off
#define ID      {"id",      "ID",       "the document"},                                           \
                {"version", "N",        "refuse unless the document is at this version"}
#define BIND    {"bind",    "SYMBOL=N", "a number for a symbol"}
#define RANGE   {"range",   "SYMBOL=MIN..MAX", "the sizes to cover"}
#define NAME    {"name",    "NAME",     "the value"}
#define AXIS    {"axis",    "AXIS",     "from 0, or from the end if negative; by default all"}
#define SUBJECT {"op",      "NAME",     "an op, in place of a value"},                             \
                {"line",    "N",        "the line of MLIR text that has it"},                      \
                {"scope",   "SCOPE",    "the region or call that has it, as the answer says"}
#define COLUMN  {"column",  "N",        "with `line` and no name: whatever is at that place"}
#define NUMBER  {"number",  "N",        "an op, by the number that `with=edges` gives it"}

const ShapedOptionInfo document_parameters[]         = {ID, {0}};
const ShapedOptionInfo edit_parameters[]             = {ID, {"edits", "JSON", "the edits"}, {0}};
const ShapedOptionInfo evaluate_parameters[]         = {ID, BIND, {0}};
const ShapedOptionInfo document_sizes_parameters[]   = {ID, RANGE, {0}};
const ShapedOptionInfo query_parameters[]            = {ID, NAME, SUBJECT, COLUMN, NUMBER, BIND, {0}};
const ShapedOptionInfo document_explain_parameters[] = {ID, NAME, AXIS, SUBJECT, COLUMN, {0}};
const ShapedOptionInfo explain_parameters[]          = {NAME, AXIS, SUBJECT, {0}};
// clang-format on

typedef struct Question {
    ShapedStatus (*ask)(Shaped *shaped, const struct Question *question, ShapedBytes *out);
    ShapedQuery query;
    Bytes binds, ranges; // of const char *
    bool has_axis, for_people;
    int axis;
    size_t column;
} Question;

static bool read_place(Call *call, const char *name, size_t *out) {
    const char *text = call_parameter(call, name);
    return !text || (read_count(view_of(text), out) && *out > 0) ||
           call_fail(call, FAULT_USAGE, "`%s` is a whole number from 1", name);
}

static bool read_axis(Call *call, Question *question) {
    const char *text = call_parameter(call, "axis");
    size_t size;
    if (!(question->has_axis = text != NULL))
        return true;
    if (!read_count(view_of(text + (*text == '-')), &size) || size > INT16_MAX)
        return call_fail(call, FAULT_USAGE, "`axis` is a small whole number");
    question->axis = *text == '-' ? -(int)size : (int)size;
    return true;
}

static bool read_subject(Call *call, Question *question) {
    ShapedQuery *query = &question->query;
    query->value = call_parameter(call, "name");
    query->op = call_parameter(call, "op");
    query->scope = call_parameter(call, "scope");
    if (!read_place(call, "line", &query->line) || !read_place(call, "column", &question->column) ||
        !read_place(call, "number", &query->op_number))
        return false;
    bool takes_column = option_in(call->method->parameters, view_of("column"));
    if (!!query->value + !!query->op + !!query->op_number + !!question->column != 1 ||
        (question->column && !query->line))
        return call_fail(call, FAULT_USAGE, "`%s` needs one of a value's `name`%s",
                         call->method->name,
                         takes_column ? ", an `op`, and a `line` with a `column`" : " and an `op`");
    return read_axis(call, question);
}

static bool read_binds(Call *call, Question *question) {
    bool ok = call_parameters(call, "bind", &question->binds);
    question->query.binds = (const char *const *)question->binds.data;
    question->query.bind_count = question->binds.size / sizeof(const char *);
    return ok;
}

static ShapedStatus ask_answer(Shaped *shaped, const Question *question, ShapedBytes *out) {
    (void)question;
    return shaped_query_answer(shaped, out);
}

static ShapedStatus ask_subject(Shaped *shaped, const Question *question, ShapedBytes *out) {
    return shaped_query(shaped, &question->query, out);
}

static ShapedStatus ask_why(Shaped *shaped, const Question *question, ShapedBytes *out) {
    return shaped_explain(shaped, &question->query, question->has_axis ? &question->axis : NULL,
                          question->for_people, out);
}

static ShapedStatus ask_sizes(Shaped *shaped, const Question *question, ShapedBytes *out) {
    return shaped_evaluate(shaped, &question->query, out);
}

static ShapedStatus ask_profile(Shaped *shaped, const Question *question, ShapedBytes *out) {
    ShapedProfile what = {.ranges = (const char *const *)question->ranges.data,
                          .range_count = question->ranges.size / sizeof(const char *),
                          .format = SHAPED_PROFILE_JSON};
    return shaped_write_profile(shaped, &what, out, NULL);
}

static bool is_rebound(const Question *question, ShapedBytes bind) {
    ShapedBytes symbol = view_trim(view_cut(&bind, '='));
    for (size_t i = 0; i < question->query.bind_count; i++) {
        for (ShapedBytes list = view_of(question->query.binds[i]); list.size;) {
            ShapedBytes other = view_cut(&list, ',');
            other = view_trim(view_cut(&other, '='));
            if (other.size == symbol.size && memcmp(other.data, symbol.data, symbol.size) == 0)
                return true;
        }
    }
    return false;
}

// Adds to `kept` those of a list of binds that the question does not replace.
static void keep_binds(const Question *question, ShapedBytes list, Bytes *kept) {
    while (list.size) {
        ShapedBytes bind = view_cut(&list, ',');
        if (is_rebound(question, bind))
            continue;
        bytes_add_text(kept, kept->size ? "," : "");
        bytes_add_view(kept, bind);
    }
}

// Analyses the text on the worker's own handle, with the question's numbers as options.
static bool analyze_with_binds(Call *call, const Document *document, Question *question) {
    if (!call->shaped)
        return call_defer(call);
    if (!call_has_time_for(call, document->text.size))
        return false;
    ShapedOptions own = document_options(document);
    Bytes kept = {0};
    bytes_clear(&call->options, SIZE_MAX);
    for (size_t i = 0; i < own.count; i++) {
        if (strcmp(own.items[i].name, "bind") == 0)
            keep_binds(question, view_of(own.items[i].value), &kept);
        else
            bytes_add(&call->options, &own.items[i], sizeof(ShapedOption));
    }
    if (kept.size)
        bytes_add(&call->options, &(ShapedOption){"bind", bytes_string(&kept)},
                  sizeof(ShapedOption));
    for (size_t i = 0; i < question->query.bind_count; i++)
        bytes_add(&call->options, &(ShapedOption){"bind", question->query.binds[i]},
                  sizeof(ShapedOption));
    question->query.bind_count = 0;
    call->source = (ShapedSource){bytes_view(&document->text), document->format};
    bool ok = call->options.failed || kept.failed ? problem_no_memory(&call->problem)
                                                  : call_analyze(call);
    bytes_free(&kept);
    return ok;
}

// The whole answer stays as `analyze` gives it. Every other reply starts with the version.
static bool reply(Call *call, const Question *question, uint64_t version, ShapedBytes json) {
    char opening[40] = "{";
    if (question->ask != ask_answer)
        snprintf(opening, sizeof opening, "{\"version\":%llu,", (unsigned long long)version);
    return call_reply(call, MEDIA_JSON, view_of(opening)) && call_write(call, view_from(json, 1));
}

static bool answer(Call *call, Revision *revision, Question *question) {
    Document *document = &revision->document;
    Position position = {question->query.line - 1, question->column - 1};
    if (document->problem.fault)
        return call_fail(call, document->problem.fault, "%s", document->problem.detail);
    if (question->column && !document_aim(document, position, &question->query))
        return problem_no_memory(&call->problem);

    Shaped *shaped = document->shaped;
    ShapedBytes json = {0};
    // Evaluating formulas is enough, except for a whole answer, whose errors depend on the numbers,
    // and for numbers that the analysis ruled out. Those take a fresh analysis.
    bool has_binds = question->query.bind_count > 0;
    ShapedStatus status = has_binds && question->ask == ask_answer
                              ? SHAPED_USAGE
                              : question->ask(shaped, question, &json);
    if (status == SHAPED_USAGE && has_binds && question->ask != ask_sizes) {
        if (!analyze_with_binds(call, document, question))
            return false;
        status = question->ask(shaped = call->shaped, question, &json);
    }
    return call_check(call, shaped, status) && reply(call, question, revision->version, json);
}

// A hurried call waits for no lock. The first query of each kind builds an index, and other
// questions walk the whole graph: the loop's thread does neither, and a hurried worker does them
// only in a small document.
static bool lock_for(Call *call, Revision *revision, const Question *question) {
    if (!call->is_hurried)
        pthread_mutex_lock(&revision->lock);
    else if (pthread_mutex_trylock(&revision->lock) != 0)
        return call_defer(call);
    unsigned index = question->ask != ask_subject ? 0
                     : question->query.value      ? 1
                     : question->query.op         ? 2
                                                  : 4;
    bool may_run =
        revision->indexed & index ||
        (call->shaped ? call_has_time_for(call, revision->document.text.size) : call_defer(call));
    if (may_run)
        revision->indexed |= index;
    else
        pthread_mutex_unlock(&revision->lock);
    return may_run;
}

static bool ask_document(Call *call, Question *question) {
    Revision *revision = read_binds(call, question) ? call_revision(call) : NULL;
    size_t memory = 0;
    if (revision && lock_for(call, revision, question)) {
        answer(call, revision, question);
        memory = document_memory(&revision->document);
        pthread_mutex_unlock(&revision->lock);
    }
    store_release(call->service->documents, revision, memory);
    bytes_free(&question->binds);
    return !call->problem.fault;
}

bool method_document_answer(Call *call) {
    return ask_document(call, &(Question){ask_answer});
}

bool method_document_query(Call *call) {
    Question question = {ask_subject};
    return read_subject(call, &question) && ask_document(call, &question);
}

bool method_document_explain(Call *call) {
    Question question = {ask_why};
    return read_subject(call, &question) && ask_document(call, &question);
}

bool method_document_evaluate(Call *call) {
    return ask_document(call, &(Question){ask_sizes});
}

bool method_document_sizes(Call *call) {
    Question question = {ask_profile};
    bool ok = call_parameters(call, "range", &question.ranges) && ask_document(call, &question);
    bytes_free(&question.ranges);
    return ok;
}

bool method_document_text(Call *call) {
    Revision *revision = call_revision(call);
    // A half-typed document is not valid JSON, so both formats are sent as plain text.
    bool ok = revision && call_has_time_for(call, revision->document.text.size) &&
              call_reply(call, MEDIA_TEXT, bytes_view(&revision->document.text));
    store_release(call->service->documents, revision, 0);
    return ok;
}

bool method_explain(Call *call) {
    Question question = {.for_people = call->for_people};
    ShapedBytes out;
    return read_subject(call, &question) && call_analyze(call) &&
           call_check(call, call->shaped, ask_why(call->shaped, &question, &out)) &&
           call_reply(call, call->for_people ? MEDIA_TEXT : MEDIA_JSON, out);
}

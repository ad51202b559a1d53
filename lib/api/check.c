// Diagnostics one by one, and the checks that a build asks for beyond the graph's own.
#include "analyses/counterexample.h"
#include "api/session.h"
#include "dim/node.h"
#include "rules/message.h"

// Further into a line, columns are of no use to people, and counting them would be quadratic.
enum { MAX_COLUMN_BYTES = 4096 };

static size_t column_at(Str source, size_t offset) {
    size_t start = offset, column = 1;
    for (; start > 0 && source.data[start - 1] != '\n'; start--) {
        if (offset - start == MAX_COLUMN_BYTES)
            return 1;
        column += (source.data[start - 1] & 0xC0) != 0x80;
    }
    return column - (start == 0 && column > 1 && str_starts_with(source, "\xEF\xBB\xBF"));
}

bool shaped_diagnostic(const Shaped *shaped, size_t index, ShapedDiagnostic *out) {
    if (!shaped->analysis || index >= shaped->analysis->diagnostics.count)
        return false;
    static const ShapedSeverity severities[] = {[SEVERITY_ERROR] = SHAPED_ERROR,
                                                [SEVERITY_WARNING] = SHAPED_WARNING,
                                                [SEVERITY_NOTE] = SHAPED_NOTE};
    const Diagnostic *diagnostic = &shaped->analysis->diagnostics.items[index];
    Span span = diagnostic->span;
    *out = (ShapedDiagnostic){
        .severity = severities[diagnostic->severity],
        .code = diagnostic->code,
        .message = bytes_of(diagnostic->message),
        .detail = bytes_of(diagnostic->detail),
        .op = bytes_of(diagnostic->op ? op_label(diagnostic->op) : str_of("")),
        .op_number = diagnostic->op ? diagnostic->op->id + 1 : 0,
        .line = span.line,
        .column = span.line ? column_at(shaped->graph->source, span.begin) : 0,
        .begin = span.begin,
        .end = span.end,
    };
    return true;
}

static Str text_of(Shaped *shaped, Message message) {
    Buffer out = {&shaped->arena};
    put_message(&out, shaped->analysis->cx, message);
    return buffer_str(&out);
}

#define TEXT(shaped, ...) text_of(shaped, MESSAGE(__VA_ARGS__))

// Unlike an error of inference, these leave the op's verdict as it is.
static void add(Shaped *shaped, Diagnostic diagnostic) {
    if (diagnostic.op && !diagnostic.span.line)
        diagnostic.span = diagnostic.op->span;
    array_push(&shaped->arena, &shaped->analysis->diagnostics, diagnostic);
}

// Expected shapes

static bool is_proved_shape(DimTable *dims, const Type *type, Shape expected) {
    if (!type_has_elements(type) || type->shape.rank != expected.rank)
        return false;
    for (int axis = 0; axis < expected.rank; axis++) {
        if (dim_is_known(expected.dims[axis]) &&
            cond_eq(dims, dim_simplify(dims, type->shape.dims[axis]),
                    dim_simplify(dims, expected.dims[axis])) != COND_TRUE)
            return false;
    }
    return true;
}

// A name may itself hold `=`, so each is tried as the one that ends it.
static void check_expectation(Shaped *shaped, void *argument) {
    Str text = str_of(argument), name = {0}, shape = {0};
    const ValueResult *result = NULL;
    for (size_t at = 1; at < text.size && !result; at++) {
        if (text.data[at] != '=')
            continue;
        name = str_slice(text, 0, at);
        shape = str_trim(str_slice(text, at + 1, text.size));
        result = lookup_value(shaped->derived.lookup, name);
    }
    if (!name.size)
        give_up(&shaped->budget, SHAPED_USAGE, "expect `%.200s`: write it as NAME=D0,D1,...",
                text.data);
    if (!result) {
        add(shaped, (Diagnostic){SEVERITY_ERROR, "unexpected-shape",
                                 .message = TEXT(shaped, "the graph has no value `{}`", name)});
        return;
    }
    dims_set_facts(shaped->analysis->graph->dims, COND_TRUE);
    Shape expected = parse_shape_option(shaped->analysis->cx, "expect", shape);
    const Value *value = result->value;
    for (; result; result = result->next) {
        if (!is_proved_shape(shaped->analysis->graph->dims, result->type, expected))
            add(shaped, (Diagnostic){SEVERITY_ERROR, "unexpected-shape", value->op, value->span,
                                     TEXT(shaped, "`{}` is {}, but {} is expected", value->name,
                                          result->type, expected)});
    }
}

ShapedStatus shaped_expect(Shaped *shaped, const char *expectation) {
    return session_run(shaped, NEEDS_ANALYSIS, check_expectation, (void *)expectation);
}

// Requirements

static Str condition_text(Shaped *shaped, Cond condition) {
    Buffer out = {&shaped->arena};
    put_cond(&out, shaped->analysis->graph->dims, condition);
    return buffer_str(&out);
}

static void report_open(Shaped *shaped, Severity severity, const Requirement *requirement,
                        Counterexample found, bool fails_only_if_empty) {
    const Op *op = requirement->op;
    Str condition = condition_text(shaped, requirement->condition);
    Str subject =
        op ? TEXT(shaped, "`{}` ({})", op_label(op), op->kind->name) : str_of("the graph");
    if (fails_only_if_empty) {
        add(shaped,
            (Diagnostic){SEVERITY_NOTE, "open-requirement", op,
                         .message =
                             TEXT(shaped, "{} requires {}, which holds unless an input size is 0",
                                  subject, condition)});
        return;
    }
    Str consequence = found.outcome == SEARCH_BROKEN ? TEXT(shaped, "fails at {}", found.sizes)
                      : found.outcome == SEARCH_NEEDS_DATA
                          ? str_of("depends on a size that only a run decides")
                          : str_of("is not proved, though no size that was tried breaks it");
    Str help = found.outcome == SEARCH_NEEDS_DATA
                   ? str_of("")
                   : TEXT(shaped, "  help: if it always holds, pass --assume '{}'\n", condition);
    add(shaped, (Diagnostic){severity, "open-requirement", op,
                             .message = TEXT(shaped, "{} requires {}, which {}", subject, condition,
                                             consequence),
                             .detail = help});
}

// For each requirement, whether it is proved to hold once no input symbol is 0. The proof is made
// in a fresh table, where the graph's own assertions are not assumed.
static const bool *hold_unless_empty(Shaped *shaped) {
    const Analysis *analysis = shaped->analysis;
    DimTable *dims = shaped->analysis->graph->dims;
    int count = analysis->requirements.count ? dims_symbol_count(dims) : 0;
    Dim *positive = arena_raw_array(&shaped->arena, Dim, (size_t)count);
    DimTable *fresh = dims_new(&shaped->arena);
    for (int i = 0; i < count; i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        int64_t min = symbol->range.min < 0 ? INT64_MIN : symbol->origin == ORIGIN_INPUT;
        positive[i] = dim_fresh_symbol(fresh, symbol->name, symbol->origin, min, DIM_UNKNOWN);
    }
    bool *holds = arena_array(&shaped->arena, bool, analysis->requirements.count);
    for (size_t i = 0; i < analysis->requirements.count; i++)
        holds[i] = dim_translate(fresh, dims, analysis->requirements.items[i].condition, positive,
                                 count) == COND_TRUE;
    return holds;
}

// Every size of a JAX export is an i32, and a note on each would hide the ones that matter.
static bool is_remote_bound(const DimTable *dims, Cond condition) {
    enum { REMOTE = 100000000 };
    return dim_has_kind(dims, condition, COND_LE) &&
           dim_view(dims, condition).operands[1] >= REMOTE;
}

static void check_requirements(Shaped *shaped, void *argument) {
    Analysis *analysis = shaped->analysis;
    DimTable *dims = shaped->analysis->graph->dims;
    Givens givens = {0};
    for (size_t i = 0; dims_assumption(dims, i) != COND_TRUE; i++)
        array_push(&shaped->arena, &givens, dims_assumption(dims, i));
    array_each (assumption, &analysis->assumptions) {
        if (is_remote_bound(dims, assumption->condition))
            continue;
        array_push(&shaped->arena, &givens, assumption->condition);
        add(shaped, (Diagnostic){SEVERITY_NOTE, "checked-under-assumption", assumption->op,
                                 .message = TEXT(shaped, "the graph is checked only where {}",
                                                 condition_text(shaped, assumption->condition))});
    }
    const bool *is_harmless = hold_unless_empty(shaped);
    CounterexampleSearch *search = counterexample_search_new(&shaped->arena, dims, &givens);
    array_each (requirement, &analysis->requirements) {
        Counterexample found = find_counterexample(search, requirement->condition);
        if (found.outcome != SEARCH_HOLDS)
            report_open(shaped, *(Severity *)argument, requirement, found, *is_harmless);
        is_harmless++;
    }
}

ShapedStatus shaped_check_requirements(Shaped *shaped, ShapedSeverity severity) {
    Severity own = severity == SHAPED_ERROR     ? SEVERITY_ERROR
                   : severity == SHAPED_WARNING ? SEVERITY_WARNING
                                                : SEVERITY_NOTE;
    return session_run(shaped, NEEDS_ANALYSIS, check_requirements, &own);
}

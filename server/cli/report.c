// Compiler-style text, SARIF 2.1.0, and GitHub's workflow commands. Each escapes what would let a
// name from a model, or a file's, be read as anything but text.
#include "cli/report.h"

#include "documents/document.h"

#include <ctype.h>

static const struct {
    const char *name, *github, *colour;
} severities[] = {
    [SHAPED_ERROR] = {"error", "error", "\033[1;31m"},
    [SHAPED_WARNING] = {"warning", "warning", "\033[1;33m"},
    [SHAPED_NOTE] = {"note", "notice", "\033[1;36m"},
};

static void add_text(Bytes *out, const char *file, const ShapedDiagnostic *diagnostic,
                     bool colour) {
    bytes_add_printable(out, view_of(file), "\\x", "");
    if (diagnostic->line)
        bytes_add_format(out, ":%zu:%zu", diagnostic->line, diagnostic->column);
    bytes_add_format(out, ": %s%s:%s ", colour ? severities[diagnostic->severity].colour : "",
                     severities[diagnostic->severity].name, colour ? "\033[0m" : "");
    bytes_add_printable(out, diagnostic->message, "\\x", "");
    bytes_add_format(out, " [%s]\n", diagnostic->code);
    for (ShapedBytes rest = diagnostic->detail; rest.size;) {
        bytes_add_text(out, "  ");
        bytes_add_printable(out, view_cut(&rest, '\n'), "\\x", "");
        bytes_add_text(out, "\n");
    }
}

// The message, with its detail on further lines.
static Bytes full_message(const ShapedDiagnostic *diagnostic) {
    Bytes text = {0};
    bytes_add_view(&text, diagnostic->message);
    for (ShapedBytes rest = diagnostic->detail; rest.size;) {
        bytes_add_text(&text, "\n");
        bytes_add_view(&text, view_cut(&rest, '\n'));
    }
    return text;
}

static void add_github(Bytes *out, const char *file, const ShapedDiagnostic *diagnostic,
                       bool colour) {
    (void)colour;
    bytes_add_format(out, "::%s file=", severities[diagnostic->severity].github);
    bytes_add_printable(out, view_of(file), "%", "%:,");
    if (diagnostic->line)
        bytes_add_format(out, ",line=%zu,col=%zu", diagnostic->line, diagnostic->column);
    bytes_add_format(out, ",title=%s::", diagnostic->code);
    Bytes message = full_message(diagnostic);
    bytes_add_printable(out, bytes_view(&message), "%", "%");
    bytes_add_text(out, "\n");
    bytes_free(&message);
}

static void add_uri(Bytes *out, const char *path) {
    bytes_add_text(out, *path == '/' ? "file://" : "");
    for (const unsigned char *c = (const unsigned char *)path; *c; c++) {
        if (isalnum(*c) || strchr("/-._~", *c))
            bytes_add(out, c, 1);
        else
            bytes_add_format(out, "%%%02X", *c);
    }
}

static void add_sarif_opening(Bytes *out) {
    bytes_add_format(out,
                     "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
                     "\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"shaped\","
                     "\"version\":\"%s\"}},\"columnKind\":\"unicodeCodePoints\",\"results\":[",
                     shaped_version());
}

static void add_sarif(Bytes *out, const char *file, const ShapedDiagnostic *diagnostic,
                      bool colour) {
    (void)colour;
    bytes_add_format(out, "\n{\"ruleId\":\"%s\",\"level\":\"%s\",\"message\":{\"text\":",
                     diagnostic->code, severities[diagnostic->severity].name);
    Bytes message = full_message(diagnostic);
    bytes_add_json_string(out, bytes_view(&message));
    bytes_free(&message);

    bytes_add_text(out, "},\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"");
    add_uri(out, file);
    // GitHub refuses a result without a line, so one in a binary file gets the first.
    bytes_add_format(out, "\"},\"region\":{\"startLine\":%zu,\"startColumn\":%zu}}",
                     diagnostic->line ? diagnostic->line : 1,
                     diagnostic->line ? diagnostic->column : 1);
    if (diagnostic->op.size) {
        bytes_add_text(out, ",\"logicalLocations\":[{\"name\":");
        bytes_add_json_string(out, diagnostic->op);
        bytes_add_text(out, "}]");
    }
    bytes_add_text(out, "}]}");
}

static const ReportFormat formats[] = {
    {"text", add_text, NULL, "", ""},
    {"github", add_github, NULL, "", ""},
    {"sarif", add_sarif, add_sarif_opening, ",", "]}]}\n"},
};

const ReportFormat *report_format(const char *name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    }
    return NULL;
}

static void report_diagnostic(Report *report, ShapedDiagnostic diagnostic) {
    if (report->is_strict && strcmp(diagnostic.code, "unknown-op") == 0)
        diagnostic.severity = SHAPED_ERROR;
    if (report->text.size)
        bytes_add_text(&report->text, report->format->separator);
    report->format->add(&report->text, report->file, &diagnostic, report->colour);
    report->errors += diagnostic.severity == SHAPED_ERROR;
    report->warnings += diagnostic.severity == SHAPED_WARNING;
}

void report_problem(Report *report, const Problem *problem) {
    report_diagnostic(report, problem_diagnostic(problem));
}

// The library gives no lines in a JSON graph, but a Document finds them in the text.
void report_analysis(Report *report, Shaped *shaped, const ShapedSource *source) {
    Document document = {.format = source->format, .shaped = shaped};
    ShapedDiagnostic diagnostic;
    Lines *lines = NULL;
    if (source->format == SHAPED_FORMAT_JSON && shaped_diagnostic(shaped, 0, &diagnostic)) {
        bytes_add_view(&document.text, source->bytes);
        bytes_string(&document.text);
        lines = document.text.failed ? NULL : document_lines(&document);
    }
    for (size_t i = 0; document_diagnostic(&document, i, &diagnostic); i++) {
        if (lines && diagnostic.end > diagnostic.begin) {
            Position place = lines_position(lines, diagnostic.begin);
            diagnostic.line = place.line + 1;
            diagnostic.column = place.column + 1;
        }
        report_diagnostic(report, diagnostic);
    }
    document.shaped = NULL;
    document_free(&document);
}

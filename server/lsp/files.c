// The files that the editor has open: their text, kept in step by edits, and their diagnostics.
#include "lsp/lsp.h"

#include "documents/json_places.h"

#include <stdlib.h>

// Every keystroke sends all diagnostics again, and editors show only so many.
enum { MOST_DIAGNOSTICS = 500 };

OpenFile *lsp_file(const Lsp *lsp, const cJSON *params) {
    const char *uri = cJSON_GetStringValue(json_get(params, "textDocument.uri"));
    OpenFile *file = uri ? lsp->files : NULL;
    while (file && strcmp(file->uri, uri) != 0)
        file = file->next;
    return file;
}

static size_t count_of(const cJSON *number) {
    return cJSON_IsNumber(number) && number->valueint > 0 ? (size_t)number->valueint : 0;
}

Position position_of(const cJSON *position) {
    return (Position){count_of(json_get(position, "line")),
                      count_of(json_get(position, "character"))};
}

void add_position(Bytes *out, OpenFile *file, size_t offset) {
    Position position = lines_position(&file->document.lines, offset);
    bytes_add_text(out, "{\"line\":");
    bytes_add_number(out, position.line);
    bytes_add_text(out, ",\"character\":");
    bytes_add_number(out, position.column);
    bytes_add_text(out, "}");
}

void add_range(Bytes *out, OpenFile *file, ShapedRange range) {
    bytes_add_text(out, "{\"start\":");
    add_position(out, file, range.begin);
    bytes_add_text(out, ",\"end\":");
    add_position(out, file, range.end);
    bytes_add_text(out, "}");
}

// Diagnostics

static void add_diagnostic(Bytes *out, OpenFile *file, ShapedDiagnostic diagnostic) {
    static const int severities[] = {[SHAPED_ERROR] = 1, [SHAPED_WARNING] = 2, [SHAPED_NOTE] = 3};
    Document *document = &file->document;
    if (!document_lines(document))
        return;
    // An op with regions is marked on its first line, to leave the ops inside it readable.
    size_t begin = diagnostic.begin, end = diagnostic.end;
    if (document->format == SHAPED_FORMAT_MLIR && begin < end) {
        const char *newline = memchr(document->text.data + begin, '\n', end - begin);
        end = newline ? (size_t)(newline - document->text.data) - (newline[-1] == '\r') : end;
    }
    Bytes message = {0};
    bytes_add_view(&message, diagnostic.message);
    if (diagnostic.detail.size) {
        bytes_add_text(&message, "\n");
        bytes_add(&message, diagnostic.detail.data, diagnostic.detail.size - 1);
    }
    bool is_first = out->failed || out->data[out->size - 1] == '[';
    bytes_add_text(out, is_first ? "{\"range\":" : ",{\"range\":");
    add_range(out, file, (ShapedRange){begin, end});
    bytes_add_format(out, ",\"severity\":%d,\"code\":\"%s\",\"source\":\"shaped\",\"message\":",
                     severities[diagnostic.severity], diagnostic.code);
    bytes_add_json_string(out, bytes_view(&message));
    bytes_add_text(out, "}");
    bytes_free(&message);
}

// An editor offers every JSON file, and most are something else.
static bool looks_like_graph(Document *document) {
    return document->format != SHAPED_FORMAT_JSON ||
           json_looks_like_graph(bytes_view(&document->text));
}

void lsp_publish(Lsp *lsp, OpenFile *file, bool is_open) {
    Bytes out = {0};
    bytes_add_text(&out, "{\"jsonrpc\":\"2.0\",\"method\":\"textDocument/publishDiagnostics\","
                         "\"params\":{\"uri\":");
    bytes_add_json_string(&out, view_of(file->uri));
    if (is_open)
        bytes_add_format(&out, ",\"version\":%d", file->version);
    bytes_add_text(&out, ",\"diagnostics\":[");
    bool is_shown = is_open && looks_like_graph(&file->document);
    if (is_shown && file->settings_problem.fault)
        add_diagnostic(
            &out, file,
            (ShapedDiagnostic){SHAPED_WARNING, "settings", view_of(file->settings_problem.detail)});
    ShapedDiagnostic diagnostic;
    for (size_t i = 0;
         is_shown && i < MOST_DIAGNOSTICS && document_diagnostic(&file->document, i, &diagnostic);
         i++)
        add_diagnostic(&out, file, diagnostic);
    bytes_add_text(&out, "]}}");
    channel_send(&lsp->channel, &out);
}

// Keeping in step

static void apply_change(Bytes *text, const cJSON *change) {
    const char *replacement = cJSON_GetStringValue(json_get(change, "text"));
    const cJSON *range = json_get(change, "range");
    size_t begin = 0, end = text->size;
    bytes_string(text);
    if (!replacement || text->failed)
        return;
    if (cJSON_IsObject(range)) {
        begin = text_offset(bytes_view(text), position_of(json_get(range, "start")));
        end = text_offset(bytes_view(text), position_of(json_get(range, "end")));
    }
    text_replace(text, begin < end ? begin : end, begin < end ? end : begin, view_of(replacement));
}

void lsp_mark_stale(Lsp *lsp, OpenFile *file) {
    file->is_stale = true;
    file->settings_problem.fault = FAULT_NONE;
    lsp_cancel_job(lsp, file, false);
}

static void mark_changed(Lsp *lsp, OpenFile *file, const cJSON *params) {
    const cJSON *version = json_get(params, "textDocument.version");
    file->version = cJSON_IsNumber(version) ? version->valueint : 0;
    lsp_mark_stale(lsp, file);
}

static bool is_json(const char *uri, const char *language) {
    size_t size = strlen(uri);
    return (language && strncmp(language, "json", 4) == 0) ||
           (size > 5 && view_is_any_case(view_of(uri + size - 5), ".json"));
}

void lsp_open(Lsp *lsp, const cJSON *params) {
    const cJSON *item = json_get(params, "textDocument");
    const char *uri = cJSON_GetStringValue(json_get(item, "uri"));
    OpenFile *file = lsp_file(lsp, params);
    if (!file) {
        if (!uri || !(file = calloc(1, sizeof *file)) || !(file->uri = strdup(uri))) {
            free(file);
            return;
        }
        file->next = lsp->files;
        lsp->files = file;
    }
    bool as_json = is_json(uri, cJSON_GetStringValue(json_get(item, "languageId")));
    file->document.format = as_json ? SHAPED_FORMAT_JSON : SHAPED_FORMAT_MLIR;
    apply_change(&file->document.text, item);
    mark_changed(lsp, file, params);
}

void lsp_change(Lsp *lsp, const cJSON *params) {
    OpenFile *file = lsp_file(lsp, params);
    const cJSON *changes = json_get(params, "contentChanges"), *change;
    if (!file)
        return;
    cJSON_ArrayForEach (change, changes)
        apply_change(&file->document.text, change);
    mark_changed(lsp, file, params);
}

static void drop_file(Lsp *lsp, OpenFile *file) {
    OpenFile **link = &lsp->files;
    while (*link != file)
        link = &(*link)->next;
    *link = file->next;
    lsp_cancel_job(lsp, file, true);
    document_free(&file->document);
    free(file->uri);
    free(file);
}

void lsp_close(Lsp *lsp, const cJSON *params) {
    OpenFile *file = lsp_file(lsp, params);
    if (file) {
        lsp_publish(lsp, file, false);
        drop_file(lsp, file);
    }
}

void lsp_close_all(Lsp *lsp) {
    while (lsp->files)
        drop_file(lsp, lsp->files);
}

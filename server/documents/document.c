#include "documents/document.h"

#include "documents/json_places.h"

#include <stdlib.h>

static const char *add_copy(Bytes *texts, const char *text) {
    const char *copy = texts->data + texts->size;
    bytes_add(texts, text ? text : "", text ? strlen(text) + 1 : 1);
    return copy;
}

bool document_set_options(Document *document, ShapedOptions options) {
    Bytes *texts = &document->option_texts;
    bytes_free(&document->options);
    bytes_free(texts);
    size_t size = 0;
    for (size_t i = 0; i < options.count; i++) {
        const ShapedOption *option = &options.items[i];
        size += strlen(option->name) + (option->value ? strlen(option->value) : 0) + 2;
    }
    // With this much room the copies never move.
    if (size && !bytes_reserve(texts, size))
        return false;
    for (size_t i = 0; i < options.count; i++) {
        ShapedOption copy = {add_copy(texts, options.items[i].name)};
        copy.value = add_copy(texts, options.items[i].value);
        bytes_add(&document->options, &copy, sizeof copy);
    }
    return !document->options.failed;
}

ShapedOptions document_options(const Document *document) {
    return (ShapedOptions){(const ShapedOption *)document->options.data,
                           document->options.size / sizeof(ShapedOption)};
}

void document_analyze(Document *document, const ShapedLimits *limits, bool (*is_cancelled)(void *),
                      void *cancel_argument) {
    document->problem.fault = FAULT_NONE;
    document->has_lines = document->has_ops = false;
    bytes_string(&document->text);
    if (!document->shaped)
        document->shaped = shaped_new(limits);
    if (!document->shaped || document->text.failed) {
        problem_no_memory(&document->problem);
        return;
    }
    ShapedSource source = {bytes_view(&document->text), document->format};
    ShapedOptions options = document_options(document);
    shaped_set_cancel(document->shaped, is_cancelled, cancel_argument);
    ShapedStatus status = shaped_analyze(document->shaped, &source, &options);
    shaped_set_cancel(document->shaped, NULL, NULL);
    if (status != SHAPED_OK)
        problem_set(&document->problem, fault_of(status), "%s", shaped_error(document->shaped));
}

size_t document_memory(const Document *document) {
    enum { HANDLE_SIZE = 128 << 10 }; // its index of rules, mostly
    return HANDLE_SIZE + (document->shaped ? shaped_memory_used(document->shaped) : 0) +
           document->text.capacity + document->options.capacity + document->option_texts.capacity +
           document->lines.starts.capacity + document->ops.capacity;
}

void document_free(Document *document) {
    shaped_free(document->shaped);
    bytes_free(&document->text);
    bytes_free(&document->options);
    bytes_free(&document->option_texts);
    bytes_free(&document->lines.starts);
    bytes_free(&document->ops);
}

Lines *document_lines(Document *document) {
    if (!document->has_lines)
        document->has_lines = lines_make(&document->lines, bytes_view(&document->text));
    return document->has_lines ? &document->lines : NULL;
}

static const ShapedBytes *json_ops(Document *document, size_t *count) {
    if (!document->has_ops) {
        bytes_clear(&document->ops, SIZE_MAX);
        json_graph_ops(bytes_view(&document->text), &document->ops);
        document->has_ops = true;
    }
    *count = document->ops.size / sizeof(ShapedBytes);
    return (const ShapedBytes *)document->ops.data;
}

bool document_aim(Document *document, Position position, ShapedQuery *query) {
    const Lines *lines = document_lines(document);
    if (!lines)
        return false;
    query->offset = lines_offset(lines, position);
    if (document->format != SHAPED_FORMAT_JSON)
        return true;
    size_t count;
    const ShapedBytes *ops = json_ops(document, &count);
    const char *at = document->text.data + query->offset;
    // An op comes before those in its regions, so the last that fits is the innermost.
    for (size_t i = 0; i < count; i++) {
        if (ops[i].data <= at && at < ops[i].data + ops[i].size)
            query->op_number = i + 1;
    }
    return !document->ops.failed;
}

static void place_at(const Document *document, ShapedBytes part, ShapedDiagnostic *out) {
    out->begin = part.data ? (size_t)(part.data - document->text.data) : 0;
    out->end = out->begin + part.size;
}

// The reader's messages give a line and a column, or start with a path.
static void place_by_message(Document *document, ShapedDiagnostic *out) {
    static const char opening[] = "invalid JSON at line ";
    ShapedBytes message = out->message;
    const Lines *lines = document_lines(document);
    if (message.size < sizeof opening || memcmp(message.data, opening, sizeof opening - 1) != 0) {
        ShapedBytes text = bytes_view(&document->text);
        ShapedBytes part = json_at_path(text, view_cut(&message, ':'));
        bool is_whole = part.data == json_at_path(text, view_of("")).data;
        place_at(document, (ShapedBytes){part.data, is_whole ? 0 : part.size}, out);
    } else if (lines) {
        char *rest;
        size_t line = strtoul(message.data + sizeof opening - 1, &rest, 10);
        size_t column = strtoul(rest + strcspn(rest, "0123456789"), NULL, 10);
        out->begin = out->end = lines_offset(lines, (Position){line - 1, column - 1});
    }
}

bool document_diagnostic(Document *document, size_t index, ShapedDiagnostic *out) {
    // Each path costs a walk of the text.
    enum { MOST_PLACED_BY_PATH = 20 };
    const Problem *problem = &document->problem;
    if (problem->fault && index == 0)
        *out = (ShapedDiagnostic){SHAPED_ERROR, fault_info(problem->fault)->code,
                                  view_of(problem->detail)};
    else if (problem->fault || !shaped_diagnostic(document->shaped, index, out))
        return false;
    if (document->format != SHAPED_FORMAT_JSON)
        return true;
    size_t count = 0;
    const ShapedBytes *ops = out->op_number ? json_ops(document, &count) : NULL;
    if (ops && out->op_number <= count)
        place_at(document, ops[out->op_number - 1], out);
    else if (index < MOST_PLACED_BY_PATH)
        place_by_message(document, out);
    return true;
}

#include "documents/document.h"

#include "base/json.h"
#include "documents/json_places.h"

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
    // Reserve everything first, so that pointers to the copies stay valid.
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
    problem_check(&document->problem, document->shaped, status);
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
        ShapedBytes graph;
        if (json_check(bytes_view(&document->text), &graph, &(Problem){0}))
            json_graph_ops(graph, &document->ops);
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

bool document_diagnostic(Document *document, size_t index, ShapedDiagnostic *out) {
    if (document->problem.fault) {
        *out = problem_diagnostic(&document->problem);
        return index == 0;
    }
    if (!shaped_diagnostic(document->shaped, index, out))
        return false;
    size_t count = 0;
    bool needs_place = document->format == SHAPED_FORMAT_JSON && out->op_number && !out->end;
    const ShapedBytes *ops = needs_place ? json_ops(document, &count) : NULL;
    if (ops && out->op_number <= count) {
        out->begin = (size_t)(ops[out->op_number - 1].data - document->text.data);
        out->end = out->begin + ops[out->op_number - 1].size;
    }
    return true;
}

// Opening, editing and closing documents. A change that fails leaves the document as it was.
#include "documents/edits.h"
#include "methods/documents.h"

enum { MAX_ID_SIZE = 1024 };

static bool has_store(Call *call) {
    return call->service->documents || call_fail(call, FAULT_NOT_FOUND, "no documents are kept");
}

static const char *call_id(Call *call) {
    const char *id = has_store(call) ? call_require(call, "id") : NULL;
    if (!id || (*id && strlen(id) <= MAX_ID_SIZE))
        return id;
    call_fail(call, FAULT_USAGE, "`id` has from 1 to %d bytes", MAX_ID_SIZE);
    return NULL;
}

Revision *call_revision(Call *call) {
    const char *id = call_id(call), *given = call_parameter(call, "version");
    size_t version = 0;
    if (given && !read_count(view_of(given), &version))
        call_fail(call, FAULT_USAGE, "`version` is a whole number");
    Revision *revision =
        call->problem.fault ? NULL : store_get(call->service->documents, id, &call->problem);
    if (!revision || !given || revision->version == version)
        return revision;
    call_fail(call, FAULT_CONFLICT, "the document is at version %llu, not %zu",
              (unsigned long long)revision->version, version);
    store_release(call->service->documents, revision, 0);
    return NULL;
}

static void add_place(Bytes *out, const char *key, Position position) {
    bytes_add_format(out, ",\"%s\":{\"line\":%zu,\"column\":%zu}", key, position.line + 1,
                     position.column + 1);
}

static void add_member(Bytes *out, const char *key, ShapedBytes text) {
    if (text.size) {
        bytes_add_format(out, ",\"%s\":", key);
        bytes_add_json_string(out, text);
    }
}

static void add_findings(Bytes *out, Document *document) {
    static const char *const severities[] = {
        [SHAPED_ERROR] = "error", [SHAPED_WARNING] = "warning", [SHAPED_NOTE] = "note"};
    bool is_ok = !document->problem.fault && shaped_summary(document->shaped).errors == 0;
    bytes_add_format(out, "\"ok\":%s,\"diagnostics\":[", is_ok ? "true" : "false");
    ShapedDiagnostic diagnostic;
    for (size_t i = 0; document_diagnostic(document, i, &diagnostic); i++) {
        Lines *lines = document_lines(document);
        if ((out->failed |= !lines))
            return;
        bytes_add_format(out, "%s{\"severity\":\"%s\",\"code\":\"%s\"", i ? "," : "",
                         severities[diagnostic.severity], diagnostic.code);
        add_member(out, "op", diagnostic.op);
        add_place(out, "start", lines_position(lines, diagnostic.begin));
        add_place(out, "end", lines_position(lines, diagnostic.end));
        add_member(out, "message", diagnostic.message);
        add_member(out, "detail", diagnostic.detail);
        bytes_add_text(out, "}");
    }
    bytes_add_text(out, "]}\n");
}

// The diagnostics are written first: once the revision is in the store, other threads may use it.
// Nothing is cancelled after that point, so a cancelled call has changed nothing.
static bool commit(Call *call, Revision *revision, const Revision *base, bool may_be_unreadable) {
    Document *document = &revision->document;
    const char *id = call_parameter(call, "id");
    document_analyze(document, &call->service->limits, call->is_cancelled, call->cancel_argument);
    Fault fault = document->problem.fault;
    if (fault && !(may_be_unreadable && (fault == FAULT_UNREADABLE || fault == FAULT_USAGE)))
        return call_fail(call, fault, "%s", document->problem.detail);

    Bytes findings = {0}, reply = {0};
    add_findings(&findings, document);
    bool ok = findings.failed
                  ? problem_no_memory(&call->problem)
                  : store_put(call->service->documents, id, revision, base, &call->problem);
    if (ok) {
        call->created = revision->is_first;
        bytes_add_text(&reply, "{\"id\":");
        bytes_add_json_string(&reply, view_of(id));
        bytes_add_format(&reply, ",\"version\":%llu,", (unsigned long long)revision->version);
        bytes_add_view(&reply, bytes_view(&findings));
    }
    bytes_free(&findings);
    return ok && call_reply_built(call, MEDIA_JSON, &reply);
}

// A model in a binary format is kept as its JSON graph, which has no weights.
static bool take_source(Call *call, Document *document) {
    ShapedBytes text = call->source.bytes;
    bool is_binary = shaped_format_info(call->source.format)->is_binary;
    if (is_binary && !(call_check(call, call->shaped, shaped_read(call->shaped, &call->source)) &&
                       call_check(call, call->shaped, shaped_write_graph(call->shaped, &text))))
        return false;
    document->format = is_binary ? SHAPED_FORMAT_JSON : call->source.format;
    bytes_add_view(&document->text, text);
    return document_set_options(document, call_options(call)) || problem_no_memory(&call->problem);
}

bool method_document_open(Call *call) {
    Store *store = call->service->documents;
    Revision *base = NULL, *revision = NULL;
    bool ok = call_id(call) && (!call_parameter(call, "version") || (base = call_revision(call))) &&
              (revision = store_new_revision(store, base, &call->problem)) &&
              take_source(call, &revision->document) && commit(call, revision, base, false);
    store_release(store, base, 0);
    store_release(store, revision, 0);
    return ok;
}

static bool copy_document(Call *call, Document *copy, const Document *document) {
    copy->format = document->format;
    bytes_add_view(&copy->text, bytes_view(&document->text));
    return document_set_options(copy, document_options(document)) ||
           problem_no_memory(&call->problem);
}

// Unreadable text is kept: someone is typing, and their next edit is based on it.
bool method_document_edit(Call *call) {
    Store *store = call->service->documents;
    Revision *base = NULL, *revision = NULL;
    const char *edits = call_require(call, "edits");
    bool ok = edits && call_require(call, "version") && (base = call_revision(call)) &&
              call_has_time_for(call, base->document.text.size) &&
              (revision = store_new_revision(store, base, &call->problem)) &&
              copy_document(call, &revision->document, &base->document) &&
              apply_edits(&revision->document, view_of(edits), call->is_cancelled,
                          call->cancel_argument, &call->problem) &&
              commit(call, revision, base, true);
    store_release(store, base, 0);
    store_release(store, revision, 0);
    return ok;
}

bool method_document_close(Call *call) {
    Store *store = call->service->documents;
    Revision *revision = call_revision(call);
    const Revision *base = call_parameter(call, "version") ? revision : NULL;
    bool ok = revision && store_remove(store, call_parameter(call, "id"), base, &call->problem);
    store_release(store, revision, 0);
    return ok;
}

bool method_document_list(Call *call) {
    if (!has_store(call))
        return false;
    Bytes out = {0};
    store_list(call->service->documents, &out);
    return call_reply_built(call, MEDIA_JSON, &out);
}

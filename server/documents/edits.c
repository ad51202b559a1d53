#include "documents/edits.h"

#include "documents/json_places.h"
#include "rpc/json.h"

#include <ctype.h>

// Each costs a walk of the text.
enum { MAX_EDITS = 1000 };

bool read_count(ShapedBytes text, size_t *out) {
    *out = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!isdigit((unsigned char)text.data[i]) || i >= 15)
            return false;
        *out = 10 * *out + (size_t)(text.data[i] - '0');
    }
    return text.size > 0;
}

static bool read_offset(const Bytes *text, ShapedBytes place, size_t *out) {
    size_t line, column;
    if (!read_count(json_member(place, "line"), &line) ||
        !read_count(json_member(place, "column"), &column) || line == 0 || column == 0)
        return false;
    *out = text_offset(bytes_view(text), (Position){line - 1, column - 1});
    return true;
}

static bool edit_range(Call *call, Bytes *text, ShapedBytes edit) {
    ShapedBytes quoted = json_member(edit, "text");
    size_t begin, end;
    if (!read_offset(text, json_member(edit, "start"), &begin) ||
        !read_offset(text, json_member(edit, "end"), &end))
        return call_fail(call, FAULT_USAGE,
                         "`start` and `end` need a `line` and a `column` from 1");
    if (begin > end)
        return call_fail(call, FAULT_USAGE, "an edit's `end` is before its `start`");
    Bytes replacement = {0};
    bool is_text = json_is(quoted, '"') && json_add_string(&replacement, quoted);
    text_replace(text, begin, end, bytes_view(&replacement));
    text->failed |= replacement.failed;
    bytes_free(&replacement);
    return is_text ||
           call_fail(call, FAULT_USAGE, "`text` is a string, without NUL or half a surrogate pair");
}

static bool find_op(Call *call, const Bytes *text, ShapedBytes name, ShapedBytes *out) {
    if (!json_is(name, '"'))
        return call_fail(call, FAULT_USAGE, "`replace` and `remove` take an op's name");
    Bytes list = {0};
    size_t found = 0;
    json_graph_ops(bytes_view(text), &list);
    const ShapedBytes *ops = (const ShapedBytes *)list.data;
    for (size_t i = 0; i < list.size / sizeof *ops; i++) {
        if (json_op_is_named(ops[i], name) && found++ == 0)
            *out = ops[i];
    }
    if (list.failed)
        problem_no_memory(&call->problem);
    else if (found != 1)
        call_fail(call, found ? FAULT_USAGE : FAULT_NOT_FOUND, "the graph has %s named %.*s",
                  found ? "several ops" : "no op", name.size < 200 ? (int)name.size : 200,
                  name.data);
    bytes_free(&list);
    return !call->problem.fault;
}

// The offset just after the last mark before `at`. An array's bracket ends the search.
static size_t after_last_mark(const Bytes *text, size_t at) {
    while (isspace((unsigned char)text->data[at - 1]))
        at--;
    return at;
}

// The op goes with the comma before it or, if it is the first, with the one after it.
static void remove_item(Bytes *text, size_t begin, size_t end) {
    size_t before = after_last_mark(text, begin), after = end + strspn(text->data + end, " \t\r\n");
    if (text->data[before - 1] == ',')
        text_replace(text, before - 1, end, view_of(""));
    else
        text_replace(text, before, text->data[after] == ',' ? after + 1 : end, view_of(""));
}

static bool add_op(Call *call, Bytes *text, ShapedBytes graph, ShapedBytes op) {
    ShapedBytes list = json_member(graph, "ops");
    if (!json_is(list, '['))
        return call_fail(call, FAULT_USAGE, "the graph has no `ops` at its top level to add to");
    size_t at = after_last_mark(text, (size_t)(list.data + list.size - 1 - text->data));
    const char *joint = text->data[at - 1] == '[' ? "\n    " : ",\n    ";
    text_replace(text, at, at, op);
    text_replace(text, at, at, view_of(joint));
    return true;
}

static bool edit_op(Call *call, Document *document, ShapedBytes edit) {
    Bytes *text = &document->text;
    ShapedBytes added = json_member(edit, "add"), removed = json_member(edit, "remove");
    ShapedBytes replaced = json_member(edit, "replace"), with = json_member(edit, "with");
    ShapedBytes graph, op = {0};
    if (!!added.data + !!removed.data + !!replaced.data != 1)
        return call_fail(call, FAULT_USAGE,
                         "an edit has one of `text`, `add`, `remove` and `replace`");
    if (!removed.data && !json_is(added.data ? added : with, '{'))
        return call_fail(call, FAULT_USAGE, "`add` and `with` take an op, as an object");
    if (document->format != SHAPED_FORMAT_JSON ||
        !json_check(bytes_view(text), &graph, &(Problem){0}))
        return call_fail(call, FAULT_USAGE, "ops can be edited only while the text is JSON");
    if (added.data)
        return add_op(call, text, graph, added);
    if (!find_op(call, text, removed.data ? removed : replaced, &op))
        return false;
    size_t begin = (size_t)(op.data - text->data);
    if (removed.data)
        remove_item(text, begin, begin + op.size);
    else
        text_replace(text, begin, begin + op.size, with);
    return true;
}

bool apply_edits(Call *call, Document *document, ShapedBytes edits) {
    if (!json_check(edits, &edits, &call->problem) || !json_is(edits, '['))
        return call_fail(call, FAULT_USAGE, "`edits` is an array");
    int count = 0;
    for (ShapedBytes edit; json_next(&edits, NULL, &edit);) {
        bytes_string(&document->text);
        if (document->text.failed)
            return problem_no_memory(&call->problem);
        if (++count > MAX_EDITS)
            return call_fail(call, FAULT_LIMIT, "a request holds at most %d edits", MAX_EDITS);
        if (call->is_cancelled && call->is_cancelled(call->cancel_argument))
            return call_fail(call, FAULT_CANCELLED, "cancelled");
        if (!(json_member(edit, "text").data ? edit_range(call, &document->text, edit)
                                             : edit_op(call, document, edit)))
            return false;
    }
    return true;
}

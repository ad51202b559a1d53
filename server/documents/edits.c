#include "documents/edits.h"

#include "base/json.h"
#include "documents/op_editor.h"

// An edit of a range costs a walk of the text.
enum { MAX_EDITS = 1000 };

static bool read_offset(const Bytes *text, ShapedBytes place, size_t *out) {
    size_t line, column;
    if (!read_count(json_member(place, "line"), &line) ||
        !read_count(json_member(place, "column"), &column) || line == 0 || column == 0)
        return false;
    *out = text_offset(bytes_view(text), (Position){line - 1, column - 1});
    return true;
}

static bool edit_range(Bytes *text, ShapedBytes edit, Problem *problem) {
    ShapedBytes quoted = json_member(edit, "text");
    size_t begin, end;
    if (!read_offset(text, json_member(edit, "start"), &begin) ||
        !read_offset(text, json_member(edit, "end"), &end))
        return problem_set(problem, FAULT_USAGE,
                           "`start` and `end` need a `line` and a `column` from 1");
    if (begin > end)
        return problem_set(problem, FAULT_USAGE, "an edit's `end` is before its `start`");
    Bytes replacement = {0};
    bool is_text = json_is(quoted, '"') && json_add_string(&replacement, quoted);
    text_replace(text, begin, end, bytes_view(&replacement));
    text->failed |= replacement.failed;
    bytes_free(&replacement);
    return is_text || problem_set(problem, FAULT_USAGE,
                                  "`text` is a string, without NUL or half a surrogate pair");
}

// Edits of ops that follow one another share one OpEditor, and so one pass over the text.
static bool edit_op(Document *document, OpEditor *editor, ShapedBytes edit, Problem *problem) {
    ShapedBytes added = json_member(edit, "add"), removed = json_member(edit, "remove");
    ShapedBytes replaced = json_member(edit, "replace"), with = json_member(edit, "with");
    if (!!added.data + !!removed.data + !!replaced.data != 1)
        return problem_set(problem, FAULT_USAGE,
                           "an edit has one of `text`, `add`, `remove` and `replace`");
    if (!removed.data && !json_is(added.data ? added : with, '{'))
        return problem_set(problem, FAULT_USAGE, "`add` and `with` take an op, as an object");
    if (!added.data && !json_is(removed.data ? removed : replaced, '"'))
        return problem_set(problem, FAULT_USAGE, "`replace` and `remove` take an op's name");
    if (document->format != SHAPED_FORMAT_JSON ||
        !(editor->is_open || op_editor_open(editor, bytes_view(&document->text))))
        return problem_set(problem, FAULT_USAGE, "ops can be edited only while the text is JSON");
    return added.data     ? op_editor_add(editor, added, problem)
           : removed.data ? op_editor_remove(editor, removed, problem)
                          : op_editor_replace(editor, replaced, with, problem);
}

// Brings the text up to date with the editor, and closes that.
static bool finish_op_edits(Bytes *text, OpEditor *editor, Problem *problem) {
    if (editor->is_open && !problem->fault) {
        Bytes edited = {0};
        op_editor_write(editor, &edited);
        bytes_free(text);
        *text = edited;
    }
    op_editor_close(editor);
    bytes_string(text);
    return text->failed ? problem_no_memory(problem) : !problem->fault;
}

bool apply_edits(Document *document, ShapedBytes edits, bool (*is_cancelled)(void *),
                 void *cancel_argument, Problem *problem) {
    if (!json_check(edits, &edits, problem) || !json_is(edits, '['))
        return problem_set(problem, FAULT_USAGE, "`edits` is an array");
    OpEditor editor = {0};
    int count = 0;
    for (ShapedBytes edit; !problem->fault && json_next(&edits, NULL, &edit);) {
        if (++count > MAX_EDITS)
            problem_set(problem, FAULT_LIMIT, "a request holds at most %d edits", MAX_EDITS);
        else if (is_cancelled && is_cancelled(cancel_argument))
            problem_set(problem, FAULT_CANCELLED, "cancelled");
        else if (!json_member(edit, "text").data)
            edit_op(document, &editor, edit, problem);
        else if (finish_op_edits(&document->text, &editor, problem))
            edit_range(&document->text, edit, problem);
    }
    return finish_op_edits(&document->text, &editor, problem);
}

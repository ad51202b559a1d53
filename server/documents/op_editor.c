#include "documents/op_editor.h"

#include "base/json.h"
#include "documents/json_places.h"

#include <ctype.h>
#include <stdlib.h>

enum { SPARE_BUCKETS = 1024 };
#define NO_OP SIZE_MAX

typedef enum OpState {
    OP_KEPT,
    OP_REMOVED, // also each op inside one that was removed or replaced
    OP_REPLACED,
    OP_LIST_END, // no op, but the place after the last one at the top level
} OpState;

typedef struct IndexedOp {
    ShapedBytes text;
    size_t end; // the ops in its regions follow it, up to this index
    size_t next_in_bucket, replacement;
    uint32_t name_hash;
    OpState state;
} IndexedOp;

static IndexedOp *op_at(const OpEditor *editor, size_t index) {
    return (IndexedOp *)editor->ops.data + index;
}

static size_t op_count(const OpEditor *editor) {
    return editor->ops.size / sizeof(IndexedOp);
}

static bool has_failed(const OpEditor *editor) {
    return editor->ops.failed || editor->buckets.failed || editor->added.failed;
}

static size_t *bucket_of(const OpEditor *editor, uint32_t hash) {
    return (size_t *)editor->buckets.data + hash % (editor->buckets.size / sizeof(size_t));
}

// Indexing

// Decodes a JSON string into `scratch`. Anything else gives the empty name, which no op has.
static ShapedBytes decoded(ShapedBytes quoted, Bytes *scratch) {
    scratch->size = 0;
    if (json_is(quoted, '"'))
        json_add_string(scratch, quoted);
    return bytes_view(scratch);
}

static int compare_starts(const void *a, const void *b) {
    const char *first = ((const ShapedBytes *)a)->data, *second = ((const ShapedBytes *)b)->data;
    return (first > second) - (first < second);
}

// Appends the ops in `texts`, an array of ShapedBytes from one text, and frees that.
static void index_ops(OpEditor *editor, Bytes *texts) {
    size_t first = op_count(editor), count = texts->size / sizeof(ShapedBytes);
    ShapedBytes *sorted = (ShapedBytes *)texts->data;
    Bytes name = {0};
    if (count)
        qsort(sorted, count, sizeof *sorted, compare_starts);
    for (size_t i = 0; i < count && !has_failed(editor); i++) {
        IndexedOp op = {sorted[i], .state = sorted[i].size ? OP_KEPT : OP_LIST_END,
                        .name_hash = view_hash(decoded(json_op_name(sorted[i]), &name))};
        op.next_in_bucket = *bucket_of(editor, op.name_hash);
        *bucket_of(editor, op.name_hash) = first + i;
        bytes_add(&editor->ops, &op, sizeof op);
    }
    for (size_t i = op_count(editor); i-- > first;) {
        IndexedOp *op = op_at(editor, i);
        for (op->end = i + 1; op->end < op_count(editor) &&
                              op_at(editor, op->end)->text.data < op->text.data + op->text.size;)
            op->end = op_at(editor, op->end)->end;
    }
    editor->ops.failed |= texts->failed || name.failed;
    bytes_free(&name);
    bytes_free(texts);
}

static size_t index_new_op(OpEditor *editor, ShapedBytes op) {
    size_t index = op_count(editor);
    Bytes texts = {0};
    json_op_and_nested(op, &texts);
    index_ops(editor, &texts);
    return index;
}

bool op_editor_open(OpEditor *editor, ShapedBytes text) {
    ShapedBytes graph;
    if (!json_check(text, &graph, &(Problem){0}))
        return false;
    Bytes texts = {0};
    json_graph_ops(graph, &texts);
    ShapedBytes list = json_member(graph, "ops");
    *editor = (OpEditor){true, text, .has_top_level = json_is(list, '[')};
    if (editor->has_top_level) {
        list = view_trim((ShapedBytes){list.data, list.size - 1});
        bytes_add(&texts, &(ShapedBytes){list.data + list.size, 0}, sizeof list);
    }
    for (size_t i = texts.size / sizeof list + SPARE_BUCKETS; i > 0; i--)
        bytes_add(&editor->buckets, &(size_t){NO_OP}, sizeof(size_t));
    index_ops(editor, &texts);
    editor->written_count = op_count(editor);
    return true;
}

void op_editor_close(OpEditor *editor) {
    bytes_free(&editor->ops);
    bytes_free(&editor->buckets);
    bytes_free(&editor->added);
    *editor = (OpEditor){0};
}

// Editing

static bool find_op(const OpEditor *editor, ShapedBytes quoted, size_t *out, Problem *problem) {
    if (has_failed(editor))
        return problem_no_memory(problem);
    Bytes wanted = {0}, own = {0};
    uint32_t hash = view_hash(decoded(quoted, &wanted));
    size_t found = 0;
    for (size_t i = *bucket_of(editor, hash); wanted.size && i != NO_OP && found < 2;
         i = op_at(editor, i)->next_in_bucket) {
        const IndexedOp *op = op_at(editor, i);
        if (op->state == OP_KEPT && op->name_hash == hash &&
            view_is(decoded(json_op_name(op->text), &own), bytes_string(&wanted))) {
            *out = i;
            found++;
        }
    }
    if (wanted.failed || own.failed)
        problem_no_memory(problem);
    else if (found != 1)
        problem_set(problem, found ? FAULT_USAGE : FAULT_NOT_FOUND, "the graph has %s named %.*s",
                    found ? "several ops" : "no op", quoted.size < 200 ? (int)quoted.size : 200,
                    quoted.data);
    bytes_free(&wanted);
    bytes_free(&own);
    return !problem->fault;
}

static void mark_removed(const OpEditor *editor, size_t index) {
    for (size_t i = index; i < op_at(editor, index)->end; i++) {
        if (op_at(editor, i)->state == OP_REPLACED)
            mark_removed(editor, op_at(editor, i)->replacement);
        op_at(editor, i)->state = OP_REMOVED;
    }
}

bool op_editor_add(OpEditor *editor, ShapedBytes op, Problem *problem) {
    if (!editor->has_top_level)
        return problem_set(problem, FAULT_USAGE,
                           "the graph has no `ops` at its top level to add to");
    bytes_add(&editor->added, &(size_t){index_new_op(editor, op)}, sizeof(size_t));
    return !has_failed(editor) || problem_no_memory(problem);
}

bool op_editor_remove(OpEditor *editor, ShapedBytes name, Problem *problem) {
    size_t index = 0;
    if (!find_op(editor, name, &index, problem))
        return false;
    mark_removed(editor, index);
    return true;
}

bool op_editor_replace(OpEditor *editor, ShapedBytes name, ShapedBytes op, Problem *problem) {
    size_t index = 0;
    if (!find_op(editor, name, &index, problem))
        return false;
    mark_removed(editor, index);
    size_t replacement = index_new_op(editor, op);
    op_at(editor, index)->state = OP_REPLACED;
    op_at(editor, index)->replacement = replacement;
    return !has_failed(editor) || problem_no_memory(problem);
}

// Writing

// The op that replaces this one after all edits, or NO_OP if it was removed.
static size_t survivor(const OpEditor *editor, size_t index) {
    while (op_at(editor, index)->state == OP_REPLACED)
        index = op_at(editor, index)->replacement;
    return op_at(editor, index)->state == OP_KEPT ? index : NO_OP;
}

static bool ends_with(const Bytes *out, char mark) {
    return out->size && out->data[out->size - 1] == mark;
}

// A removed op goes with the comma before it or, if it is the first, with the one after it.
static void drop_comma(Bytes *out, ShapedBytes *rest) {
    while (out->size && isspace((unsigned char)out->data[out->size - 1]))
        out->size--;
    if (ends_with(out, ','))
        out->size--;
    else if (json_is(view_trim(*rest), ','))
        view_cut(rest, ',');
}

static void write_op(const OpEditor *editor, size_t index, Bytes *out);

static void write_added(const OpEditor *editor, Bytes *out) {
    for (size_t i = 0; i < editor->added.size / sizeof(size_t); i++) {
        size_t index = survivor(editor, ((const size_t *)editor->added.data)[i]);
        if (index == NO_OP)
            continue;
        bytes_add_text(out, ends_with(out, '[') ? "\n    " : ",\n    ");
        write_op(editor, index, out);
    }
}

// Copies a text, with the edits to the ops in it, which are those from `index` to before `end`.
static void write_text(const OpEditor *editor, ShapedBytes rest, size_t index, size_t end,
                       Bytes *out) {
    while (index < end) {
        const IndexedOp *op = op_at(editor, index);
        if (op->state == OP_KEPT) {
            index++;
            continue;
        }
        size_t before = (size_t)(op->text.data - rest.data), standing = survivor(editor, index);
        bytes_add(out, rest.data, before);
        rest = view_from(rest, before + op->text.size);
        if (op->state == OP_LIST_END)
            write_added(editor, out);
        else if (standing == NO_OP)
            drop_comma(out, &rest);
        else
            write_op(editor, standing, out);
        index = op->end;
    }
    bytes_add_view(out, rest);
}

static void write_op(const OpEditor *editor, size_t index, Bytes *out) {
    write_text(editor, op_at(editor, index)->text, index + 1, op_at(editor, index)->end, out);
}

void op_editor_write(const OpEditor *editor, Bytes *out) {
    bytes_reserve(out, editor->text.size);
    write_text(editor, editor->text, 0, editor->written_count, out);
}

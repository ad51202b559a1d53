// Copies the text line by line, making the edits to its types, and ending each line that defines a
// dynamic value with that value's formulas.
#include "transforms/annotate_mlir.h"

#include "transforms/annotate_mlir_types.h"

#include <stdlib.h>

#define MARK "// shaped: "

typedef struct Annotator {
    Buffer *out;
    const Analysis *analysis;
    const Graph *graph;
    Refinement refinement;
    Array(const ValueResult *) notes; // in the order of the text
    size_t next_edit, next_note;
    size_t open_angles;
} Annotator;

static bool says_something(const Type *type) {
    if (type->kind != TYPE_TENSOR)
        return false;
    for (int i = 0; i < type->shape.rank; i++)
        if (dim_is_known(type->shape.dims[i]))
            return true;
    return type->shape.rank == 0;
}

static int compare_notes(const void *a, const void *b) {
    const Value *first = (*(const ValueResult *const *)a)->value;
    const Value *second = (*(const ValueResult *const *)b)->value;
    if (first->span.begin != second->span.begin)
        return first->span.begin < second->span.begin ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

static bool needs_note(const Annotator *annotator, const ValueResult *result) {
    const Value *value = result->value;
    const Type *respelled = respelled_type(annotator->analysis, value);
    if (respelled)
        return respelled != value->written && !annotator->refinement.has_respelled;
    return !annotator->refinement.is_static[value->id] && says_something(result->type);
}

static void gather_notes(Annotator *annotator) {
    for (uint32_t id = 0; id < annotator->graph->value_count; id++) {
        const ValueResult *result = &annotator->analysis->values[id];
        if (result->value && result->value->name.size && needs_note(annotator, result))
            array_push(annotator->graph->arena, &annotator->notes, result);
    }
    if (annotator->notes.count)
        qsort(annotator->notes.items, annotator->notes.count, sizeof(void *), compare_notes);
}

// `%0: f32[n, 3] or f32[m, 3]`
static void put_note(Buffer *out, const Analysis *analysis, const ValueResult *result) {
    const Graph *graph = analysis->graph;
    const Type *respelled = respelled_type(analysis, result->value);
    put_str(out, result->value->name);
    for (const ValueResult *each = result; each; each = each->next) {
        Buffer type = {graph->arena};
        put_type(&type, graph->types, respelled ? respelled : each->type);
        put_text(out, each == result ? ": " : " or ");
        put_printable(out, buffer_str(&type));
    }
}

// A loop's regions share their arguments' names, which are noted once.
static void put_notes(Annotator *annotator, size_t end) {
    const Value *before = NULL;
    for (; annotator->next_note < annotator->notes.count; annotator->next_note++) {
        const ValueResult *result = annotator->notes.items[annotator->next_note];
        if (result->value->span.begin >= end)
            break;
        if (before && !before->op && before->span.begin == result->value->span.begin)
            continue;
        put_text(annotator->out, before ? "; " : " " MARK);
        put_note(annotator->out, annotator->analysis, result);
        before = result->value;
    }
}

// Where an earlier run's comment starts in the line, or its size. Also counts angle brackets: MLIR
// does not skip comments inside a dialect's attribute or type.
static size_t scan_line(Annotator *annotator, Str line) {
    bool is_in_string = false, is_in_comment = false;
    for (size_t i = 0; i < line.size; i++) {
        Str rest = str_slice(line, i, line.size);
        char c = line.data[i];
        if (is_in_string) {
            is_in_string = c != '"';
            i += c == '\\';
        } else if (c == '/' && str_starts_with(rest, MARK "%")) {
            return i - (i > 0 && line.data[i - 1] == ' ');
        } else if (is_in_comment || (c == '/' && str_starts_with(rest, "//"))) {
            is_in_comment = true;
        } else if (c == '"') {
            is_in_string = true;
        } else if (str_starts_with(rest, "->") || str_starts_with(rest, ">= ") ||
                   str_starts_with(rest, "<= ")) {
            i++;
        } else {
            annotator->open_angles += c == '<';
            annotator->open_angles -= c == '>' && annotator->open_angles;
        }
    }
    return line.size;
}

static void put_edited(Annotator *annotator, size_t begin, size_t end) {
    Str source = annotator->graph->source;
    for (; annotator->next_edit < annotator->refinement.edits.count; annotator->next_edit++) {
        Edit edit = annotator->refinement.edits.items[annotator->next_edit];
        if (edit.end > end)
            break;
        if (edit.begin < begin)
            continue;
        put_str(annotator->out, str_slice(source, begin, edit.begin));
        put_str(annotator->out, edit.text);
        begin = edit.end;
    }
    put_str(annotator->out, str_slice(source, begin, end));
}

void write_annotated_mlir(Buffer *out, const Analysis *analysis) {
    Annotator annotator = {out, analysis, analysis->graph, refine_mlir_types(analysis)};
    Str source = analysis->graph->source;
    gather_notes(&annotator);
    for (size_t begin = 0; begin < source.size;) {
        const char *newline = memchr(source.data + begin, '\n', source.size - begin);
        size_t next = newline ? (size_t)(newline - source.data) + 1 : source.size;
        size_t end = next - (newline != NULL);
        end -= end > begin && source.data[end - 1] == '\r';
        put_edited(&annotator, begin, begin + scan_line(&annotator, str_slice(source, begin, end)));
        if (annotator.open_angles == 0 || next == source.size)
            put_notes(&annotator, next);
        put_str(out, str_slice(source, end, next));
        begin = next;
    }
}

// Appends a `// shaped:` comment to each line that defines a noted value, replacing any earlier
// one.
#include "formats/mlir/printer.h"

#include <stdlib.h>

#define MARK "// shaped: "

typedef struct NoteWriter {
    MlirPrinter *printer;
    Notes notes; // in the order of the text
    size_t next;
    size_t open_angles;
} NoteWriter;

static int compare_notes(const void *a, const void *b) {
    const Value *first = ((const Note *)a)->value, *second = ((const Note *)b)->value;
    if (first->span.begin != second->span.begin)
        return first->span.begin < second->span.begin ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

// The comment for the values whose names come before `end`. A loop's regions share their arguments'
// names, which are noted once.
static Str take_comment(NoteWriter *writer, size_t end) {
    Buffer out = {writer->printer->arena};
    const Value *before = NULL;
    for (; writer->next < writer->notes.count; writer->next++) {
        Note note = writer->notes.items[writer->next];
        if (note.value->span.begin >= end)
            break;
        if (before && !before->op && before->span.begin == note.value->span.begin)
            continue;
        put_text(&out, before ? "; " : " " MARK);
        put_str(&out, note.value->name);
        put_text(&out, ": ");
        put_printable(&out, note.text);
        before = note.value;
    }
    return (Str){out.data, out.size};
}

// Where an earlier run's comment starts in the line, or its size. Also counts angle brackets: MLIR
// does not skip comments inside a dialect's attribute or type.
static size_t scan_line(NoteWriter *writer, Str line) {
    bool is_in_string = false, is_in_comment = false;
    for (size_t i = 0; i < line.size; i++) {
        static const bool matters[256] = {
            ['"'] = 1, ['\\'] = 1, ['/'] = 1, ['-'] = 1, ['<'] = 1, ['>'] = 1};
        if (!matters[(unsigned char)line.data[i]])
            continue;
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
            writer->open_angles += c == '<';
            writer->open_angles -= c == '>' && writer->open_angles;
        }
    }
    return line.size;
}

static bool is_in_place(const Graph *graph, const Value *value) {
    return !value_changes(graph, value)->is_displaced &&
           !(value->op && op_changes(graph, value->op)->is_displaced);
}

void patch_notes(MlirPrinter *printer) {
    const Graph *graph = printer->graph;
    NoteWriter writer = {printer};
    array_each (note, &graph->changes->notes) {
        if (is_in_place(graph, note->value))
            array_push(printer->arena, &writer.notes, *note);
    }
    if (writer.notes.count)
        qsort(writer.notes.items, writer.notes.count, sizeof(Note), compare_notes);
    Str source = graph->source;
    for (size_t begin = 0, next; begin < source.size; begin = next) {
        const char *newline = memchr(source.data + begin, '\n', source.size - begin);
        next = newline ? (size_t)(newline - source.data) + 1 : source.size;
        size_t end = next - (newline != NULL);
        end -= end > begin && source.data[end - 1] == '\r';
        Str old = str_slice(source, begin + scan_line(&writer, str_slice(source, begin, end)), end);
        bool may_comment = writer.open_angles == 0 || next == source.size;
        Str comment = may_comment ? take_comment(&writer, next) : (Str){0};
        if (old.size || comment.size)
            patch_text(printer, old, comment);
    }
}

#include "report/op_counts.h"

#include "transforms/hoist/hoist.h"

#include <stdlib.h>

enum { MOST_ROWS = 12 };

typedef struct Row {
    Str name;
    size_t before, after;
} Row;

static void count_op(void *argument, const Op *op) {
    OpCounts *counts = argument;
    counts->by_kind[op->kind->id]++;
    counts->total++;
}

OpCounts count_ops(const Graph *graph) {
    OpCounts counts = {arena_array(graph->arena, size_t, graph->kinds.count), graph->kinds.count};
    graph_each_op(graph, count_op, &counts);
    counts.in_loops = count_ops_in_loops(graph);
    return counts;
}

static size_t change_in(const Row *row) {
    return row->before > row->after ? row->before - row->after : row->after - row->before;
}

static int compare_rows(const void *a, const void *b) {
    size_t first = change_in(a), second = change_in(b);
    return first != second ? (first < second) - (first > second)
                           : str_compare(((const Row *)a)->name, ((const Row *)b)->name);
}

static void put_row(Buffer *out, Str name, size_t width, Str counts) {
    put_printable(out, name);
    for (size_t column = str_width(name); column < width; column++)
        put_char(out, ' ');
    put_str(out, counts);
}

void write_op_counts(Buffer *out, const Graph *graph, OpCounts before, OpCounts after) {
    Row *rows = arena_raw_array(out->arena, Row, after.kinds + 3);
    size_t count = 0, width = strlen("others");
    for (size_t i = 0; i < after.kinds; i++) {
        rows[count] = (Row){graph->kinds.items[i]->name, i < before.kinds ? before.by_kind[i] : 0,
                            after.by_kind[i]};
        count += change_in(&rows[count]) > 0;
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    count = count < MOST_ROWS ? count : MOST_ROWS;
    Row others = {str_of("others"), before.total, after.total};
    for (size_t i = 0; i < count; i++) {
        others.before -= rows[i].before;
        others.after -= rows[i].after;
        width = str_width(rows[i].name) > width ? str_width(rows[i].name) : width;
    }
    if (count && others.before + others.after)
        rows[count++] = others;
    rows[count++] = (Row){str_of("all"), before.total, after.total};
    if (before.in_loops) {
        rows[count++] = (Row){str_of("in loops"), before.in_loops, after.in_loops};
        width = width > strlen("in loops") ? width : strlen("in loops");
    }
    put_row(out, str_of("op"), width, str_of("   before    after\n"));
    for (size_t i = 0; i < count; i++)
        put_row(out, rows[i].name, width,
                arena_printf(out->arena, " %8zu %8zu\n", rows[i].before, rows[i].after));
}

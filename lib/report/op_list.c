#include "report/op_list.h"

#include <stdlib.h>

enum { LINE_WIDTH = 100 };

typedef struct Row {
    const char *domain;
    const OpRule *rule;
    int64_t latest; // the newest opset of the domain that is known; 0 if it has no opsets
} Row;

typedef Array(Row) Rows;

static int compare_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    int order = strcmp(a->domain, b->domain);
    order = order ? order : strcmp(a->rule->name, b->rule->name);
    return order ? order : a->rule->since - b->rule->since;
}

static int64_t latest_opset(const Dialect *dialect, const char *domain) {
    for (const Opset *opset = dialect->latest; opset && opset->domain.size; opset++)
        if (str_is(opset->domain, domain))
            return opset->version;
    return 0;
}

// One row for each op: the one for its first opset.
static Rows sorted_rows(Arena *arena, const Registry *registry) {
    Rows rows = {0};
    for (const Dialect *const *dialect = registry->dialects; *dialect; dialect++)
        for (const OpTable *table = (*dialect)->tables; table->domain; table++)
            for (const OpRule *rule = table->rules; rule->name; rule++)
                array_push(arena, &rows,
                           (Row){table->domain, rule, latest_opset(*dialect, table->domain)});
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(Row), compare_rows);
    size_t kept = 0;
    array_each (row, &rows) {
        const Row *last = kept ? &rows.items[kept - 1] : NULL;
        if (!last || strcmp(last->domain, row->domain) != 0 ||
            strcmp(last->rule->name, row->rule->name) != 0)
            rows.items[kept++] = *row;
    }
    rows.count = kept;
    return rows;
}

void write_op_list_json(Buffer *out, const Registry *registry) {
    Rows rows = sorted_rows(out->arena, registry);
    put_text(out, "{\"ops\":[");
    array_each (row, &rows) {
        put_text(out, row == rows.items ? "\n{\"op\":\"" : ",\n{\"op\":\"");
        put_text(out, row->domain);
        put_char(out, '.');
        put_text(out, row->rule->name);
        put_text(out, "\",\"domain\":");
        put_json_string(out, str_of(row->domain));
        if (row->latest) {
            put_text(out, ",\"since\":");
            put_int(out, row->rule->since);
            put_text(out, ",\"latest\":");
            put_int(out, row->latest);
        }
        put_char(out, '}');
    }
    put_text(out, "\n]}\n");
}

static void put_domain(Buffer *out, const Row *rows, size_t count) {
    put_text(out, rows->domain);
    put_text(out, ": ");
    put_int(out, (int64_t)count);
    put_text(out, count == 1 ? " op" : " ops");
    if (rows->latest) {
        put_text(out, ", up to opset ");
        put_int(out, rows->latest);
    }
    size_t column = LINE_WIDTH;
    for (size_t i = 0; i < count; i++) {
        size_t width = 1 + strlen(rows[i].rule->name);
        if (column + width > LINE_WIDTH) {
            put_text(out, "\n ");
            column = 1;
        }
        put_char(out, ' ');
        put_text(out, rows[i].rule->name);
        column += width;
    }
    put_char(out, '\n');
}

void write_op_list_text(Buffer *out, const Registry *registry) {
    Rows rows = sorted_rows(out->arena, registry);
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        while (end < rows.count && strcmp(rows.items[end].domain, rows.items[first].domain) == 0)
            end++;
        put_text(out, first ? "\n" : "");
        put_domain(out, rows.items + first, end - first);
    }
}

#include "report/cost.h"

#include "analyses/size_set.h"
#include "dim/node.h"
#include "report/answer.h"
#include "report/passes.h"

#include <stdlib.h>

enum { MOST_ROWS = 8, WIDEST_COLUMN = 72, BYTES = 1024, MACS = 1000 };

// Ops or values with the same formula, as in the layers of a transformer, share a row.
typedef struct Row {
    Amount amount; // of each
    Str name;      // of the first
    const Op *op;
    int64_t count;
    size_t index;
} Row;

typedef Array(Row) Rows;

static int compare_rows(const void *left, const void *right) {
    const Row *a = left, *b = right;
    double first = amount_typical(a->amount) * (double)a->count;
    double second = amount_typical(b->amount) * (double)b->count;
    return first != second ? (first < second ? 1 : -1) : a->index < b->index ? -1 : 1;
}

static void add_row(Arena *arena, Rows *rows, Amount amount, Str name, const Op *op) {
    array_push(arena, rows, (Row){amount, name, op, 1, rows->count});
}

static Rows sorted(Rows rows) {
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(Row), compare_rows);
    return rows;
}

static Rows grouped(const Cost *cost, Rows rows) {
    Arena *arena = cost->amounts->arena;
    Rows groups = {0};
    Map by_formula = {0};
    array_reserve(arena, &groups, rows.count);
    array_each (row, &rows) {
        void **slot = map_slot(arena, &by_formula, amount_text(cost, row->amount));
        if (*slot)
            ((Row *)*slot)->count++;
        else
            *slot = memcpy(&groups.items[groups.count++], row, sizeof *row);
    }
    return groups;
}

static Rows layer_rows(const Cost *cost) {
    const Analysis *analysis = cost->analysis;
    Rows rows = {0};
    for (size_t id = 0; id < analysis->graph->op_count; id++) {
        const Amount *macs = cost->macs.by_op[id];
        const Op *op = analysis->ops[id].op;
        if (macs && !macs->is_unknown)
            add_row(cost->amounts->arena, &rows, *macs, op_label(op), op);
    }
    return rows;
}

// For programs

static void record_fit(Record *out, const Fit *fit) {
    record_open_object(out, "fit");
    record_int(out, "budget", fit->budget);
    record_text(out, "symbol", fit->symbol);
    record_bool(out, "fits", fit->size != NO_SIZE);
    record_dim(out, "size",
               fit->size == NO_SIZE || fit->size == INT64_MAX ? DIM_UNKNOWN : fit->size);
    record_dim(out, "bytes", fit->size == NO_SIZE ? DIM_UNKNOWN : fit->bytes);
    if (fit->exact_where != COND_TRUE)
        record_cond(out, "exact_where", fit->exact_where);
    record_close(out);
}

void write_cost_json(Buffer *out, const Cost *cost, const Fit *fit) {
    JsonRecord json;
    Record *record = &json.record;
    json_record_start(&json, out, cost->analysis);
    put_text(out,
             analysis_count(cost->analysis, SEVERITY_ERROR) ? "{\"ok\":false" : "{\"ok\":true");
    cost_pass.record_answer(record, cost);
    record_open_list(record, "layers");
    Rows layers = sorted(layer_rows(cost));
    array_each (layer, &layers) {
        record_open_object(record, NULL);
        record_text(record, "name", layer->name);
        record_text(record, "op", layer->op->kind->name);
        record_amount(record, cost, "macs", layer->amount);
        record_close(record);
    }
    record_close(record);
    if (fit)
        record_fit(record, fit);
    write_diagnostics_member(out, cost->analysis);
    put_text(out, "}\n");
}

// For people

static Str readable(const Cost *cost, Amount amount, int unit) {
    return amount_is_number(amount) ? scaled_text(cost->amounts->arena, amount_number(amount), unit)
                                    : amount_text(cost, amount);
}

static Str row_label(Arena *arena, const Row *row) {
    Buffer label = {arena};
    put_printable(&label, row->name);
    if (row->count > 1)
        put_str(&label, arena_printf(arena, " and %lld more", (long long)row->count - 1));
    return buffer_str(&label);
}

static void put_rows(Buffer *out, const Cost *cost, Rows rows, int unit) {
    size_t shown = rows.count < MOST_ROWS ? rows.count : MOST_ROWS, width = 0;
    for (size_t i = 0; i < shown; i++) {
        size_t own = str_width(row_label(out->arena, &rows.items[i]));
        width = own > width && own <= WIDEST_COLUMN ? own : width;
    }
    int64_t others = 0;
    array_each (row, &rows) {
        if (row >= rows.items + shown) {
            others += row->count;
            continue;
        }
        Str label = row_label(out->arena, row);
        put_text(out, "  ");
        put_str(out, label);
        put_spaces(out, 2 + (width > str_width(label) ? width - str_width(label) : 0));
        put_str(out, readable(cost, row->amount, unit));
        put_text(out, row->count > 1 ? " each\n" : "\n");
    }
    if (others)
        put_str(out, arena_printf(out->arena, "  and %lld more\n", (long long)others));
}

static void put_totals(Buffer *out, const Cost *cost) {
    const char *bound = cost->is_upper_bound ? "up to " : "";
    put_text(out, "work     ");
    put_text(out, cost->uncounted.count              ? "at least "
                  : amount_is_zero(cost->macs.total) ? ""
                                                     : bound);
    put_str(out, readable(cost, cost->macs.total, MACS));
    put_text(out, amount_is_number(cost->macs.total) ? "\nweights  " : " MACs\nweights  ");
    put_str(out, readable(cost, cost->weight_bytes, BYTES));
    put_text(out, "\npeak     ");
    put_text(out, cost->memory.is_partial ? "at least " : bound);
    Peaks peaks = cost->formula.usual;
    if (peaks.count == 0 || (peaks.count == 1 && amount_is_number(peaks.items[0].bound))) {
        put_str(out, readable(cost, peaks.count ? peaks.items[0].bound : (Amount){0}, BYTES));
    } else {
        put_peaks(out, cost->amounts, peaks, ",\n             ");
        put_text(out, " bytes");
    }
    array_each (each, &cost->formula.empty_cases) {
        put_text(out, each == cost->formula.empty_cases.items ? ", unless " : " or ");
        put_cond(out, cost->amounts->dims, each->is_empty);
    }
    put_char(out, '\n');
}

static void put_fit(Buffer *out, const Cost *cost, const Fit *fit) {
    const Infer *cx = cost->analysis->cx;
    Str budget = scaled_text(out->arena, fit->budget, BYTES);
    put_text(out, "fit      ");
    if (fit->size == NO_SIZE || fit->size == INT64_MAX)
        put_str(out, format_text(cx, "{} `{}` fits in {}\n",
                                 fit->size == NO_SIZE ? "no accepted" : "however large,",
                                 fit->symbol, budget));
    else
        put_str(out, format_text(cx, "{} = {} is the largest that fits in {}; it needs {}\n",
                                 fit->symbol, fit->size, budget,
                                 scaled_text(out->arena, fit->bytes, BYTES)));
    if (fit->exact_where == COND_TRUE)
        return;
    put_text(out, "         that is an estimate, since the formulas are exact only where ");
    put_cond(out, cx->dims, fit->exact_where);
    put_char(out, '\n');
}

static void put_peak_site(Buffer *out, const Cost *cost) {
    const Peak *peak = cost->memory.peaks.items;
    const Op *op = cost->memory.peaks.count ? site_op(&peak->site) : NULL;
    if (!op)
        return;
    Rows rows = {0};
    Allocations live = site_allocations(out->arena, &peak->site);
    array_each (allocation, &live) {
        add_row(out->arena, &rows, *(*allocation)->bytes, (*allocation)->value->name, NULL);
    }
    put_text(out, "\nlive at the peak, ");
    put_printable(out, op_mention(cost->analysis->cx, op));
    if (cost->memory.peaks.count > 1)
        put_str(out,
                format_text(cost->analysis->cx, ", if each open size is {}", (int)TYPICAL_SIZE));
    put_char(out, '\n');
    put_rows(out, cost, sorted(grouped(cost, rows)), BYTES);
}

static void put_ports(Buffer *out, const Cost *cost, const char *heading, Values values) {
    Rows rows = {0};
    Amount total = {0};
    for (int i = 0; i < values.count; i++) {
        Amount bytes = value_bytes(cost, values.items[i]);
        amount_add(cost->amounts, &total, bytes, 1);
        add_row(out->arena, &rows, bytes, values.items[i] ? values.items[i]->name : str_of(""),
                NULL);
    }
    put_str(out,
            format_text(cost->analysis->cx, "\n{}: {}{}\n", heading, readable(cost, total, BYTES),
                        amount_is_number(total) ? "" : " bytes"));
    rows = grouped(cost, rows);
    put_rows(out, cost, rows.count > MOST_ROWS ? sorted(rows) : rows, BYTES);
}

static void put_left_out(Buffer *out, const Cost *cost) {
    const Infer *cx = cost->analysis->cx;
    if (cost->uncounted.count) {
        put_text(out, "\nnot counted, since their work has no formula\n");
        for (size_t i = 0; i < cost->uncounted.count && i < MOST_ROWS; i++) {
            put_text(out, "  ");
            put_printable(out, op_mention(cx, cost->uncounted.items[i]));
            put_char(out, '\n');
        }
        if (cost->uncounted.count > MOST_ROWS)
            put_str(out, format_text(cx, "  and {} more\n", cost->uncounted.count - MOST_ROWS));
    }
    Rows unsized = {0};
    array_each (value, &cost->memory.unsized) {
        add_row(out->arena, &unsized, AMOUNT_UNKNOWN, (*value)->name, NULL);
    }
    put_text(out, unsized.count ? "\nnot counted, since their size has no known bound\n" : "");
    put_rows(out, cost, grouped(cost, unsized), BYTES);
}

// An axis that the file calls `past + seq` has a symbol of its own, which users do not expect.
static void put_declared_hints(Buffer *out, const Cost *cost) {
    const DimTable *dims = cost->amounts->dims;
    for (int i = 0, shown = 0; i < dims_symbol_count(dims) && shown < MOST_ROWS; i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        if (symbol->origin != ORIGIN_INPUT || !symbol->declared.size ||
            symbol->value != symbol->bare)
            continue;
        put_text(out, shown++ ? "" : "\n");
        put_printable(
            out, format_text(cost->analysis->cx,
                             "help: to take `{}` as the file declares it, pass --assume '{} == {}'",
                             symbol->name, symbol->name, symbol->declared));
        put_char(out, '\n');
    }
}

void write_cost_text(Buffer *out, const Cost *cost, const Fit *fit) {
    const Region *body = &cost->analysis->graph->entry->body;
    put_totals(out, cost);
    if (fit)
        put_fit(out, cost, fit);
    Rows layers = sorted(grouped(cost, layer_rows(cost)));
    put_text(out, layers.count ? "\nlargest layers\n" : "");
    put_rows(out, cost, layers, MACS);
    put_peak_site(out, cost);
    put_ports(out, cost, "inputs", body->inputs);
    put_ports(out, cost, "outputs", region_results(body));
    put_left_out(out, cost);
    put_declared_hints(out, cost);
    array_each (diagnostic, &cost->analysis->diagnostics) {
        if (diagnostic->severity != SEVERITY_ERROR)
            continue;
        put_char(out, '\n');
        write_diagnostic(out, diagnostic, false);
    }
}

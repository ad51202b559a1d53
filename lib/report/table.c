// The answer for people: a line for each value, then conditions, diagnostics and a summary.
#include "report/passes.h"
#include "report/text.h"

enum { WIDEST_KIND = 32 };

typedef struct Table {
    Page page;
    size_t name_width, type_width, kind_width;
    Str *type_texts; // by type id
    const Op *last_op;
} Table;

static Str type_text(const Table *table, const Type *type) {
    if (!table->type_texts[type->id].size) {
        Buffer text = {table->page.out->arena};
        put_type(&text, table->page.analysis->graph->types, type);
        table->type_texts[type->id] = buffer_str(&text);
    }
    return table->type_texts[type->id];
}

static Str value_label(const Table *table, const ValueResult *result, bool is_repeated) {
    const Value *value = result->value;
    if (!value->span.line && !result->scope)
        return value->name;
    Buffer label = {table->page.out->arena};
    if (value->span.line) {
        put_int(&label, value->span.line);
        put_text(&label, ": ");
    }
    if (result->scope && (is_repeated || !value->span.line)) {
        put_scope(&label, result->scope);
        put_char(&label, '/');
    }
    put_str(&label, value->name);
    return buffer_str(&label);
}

static Str maker_of(const Value *value) {
    return value->op ? value->op->kind->name : str_of(value->literal ? "constant" : "input");
}

static void measure_row(Table *table, const ValueResult *first, const ValueResult *result) {
    widen(&table->name_width, value_label(table, result, first->next != NULL), WIDEST_CELL);
    widen(&table->type_width, type_text(table, result->type), WIDEST_CELL);
    widen(&table->kind_width, maker_of(result->value), WIDEST_KIND);
}

static void put_verdict(const Table *table, Verdict verdict) {
    Buffer text = {table->page.out->arena};
    if (verdict.when == COND_TRUE) {
        put_cell(&table->page, STYLE_DIM, str_of("always"), 0);
        return;
    }
    put_text(&text, verdict.when == COND_FALSE ? "never: " : "when ");
    if (verdict.when == COND_FALSE)
        put_text(&text, verdict.reason);
    else
        put_cond(&text, table->page.analysis->graph->dims, verdict.when);
    put_cell(&table->page, STYLE_WARNING, buffer_str(&text), 0);
}

static void put_remarks(const Table *table, Str lines) {
    for (Str line; take_line(&lines, &line);)
        put_cell(&table->page, STYLE_PLAIN, line, 0);
}

static void put_row(Table *table, const ValueResult *first, const ValueResult *result) {
    const Op *op = result->value->op;
    put_cell(&table->page, STYLE_PLAIN, value_label(table, result, first->next != NULL),
             table->name_width);
    put_cell(&table->page, STYLE_TYPE, type_text(table, result->type), table->type_width);
    put_cell(&table->page, STYLE_PLAIN, maker_of(result->value), table->kind_width);
    if (op)
        put_verdict(table, table->page.analysis->ops[op->id].verdict);
    put_remarks(table, value_remarks(table->page.out->arena, table->page.analysis, first->value));
    // Remarks on an op are about all its results, and are shown beside the first.
    if (op && op != table->last_op)
        put_remarks(table, op_remarks(table->page.out->arena, table->page.analysis, op));
    table->last_op = op;
    end_line(table->page.out);
}

static void each_row(Table *table, const bool *selected,
                     void (*visit)(Table *, const ValueResult *, const ValueResult *)) {
    for (size_t id = 0; id < table->page.analysis->graph->value_count; id++) {
        const ValueResult *first = &table->page.analysis->values[id];
        if (first->value && first->value->name.size && (!selected || selected[id]))
            for (const ValueResult *result = first; result; result = result->next)
                visit(table, first, result);
    }
}

void write_table(Buffer *out, const Analysis *analysis, const bool *selected, bool colour) {
    Table table = {{out, analysis, colour},
                   strlen("value"),
                   strlen("type"),
                   strlen("op"),
                   arena_array(out->arena, Str, analysis->graph->types->count)};
    const Page *page = &table.page;
    each_row(&table, selected, measure_row);
    put_cell(page, STYLE_BOLD, str_of("value"), table.name_width);
    put_cell(page, STYLE_BOLD, str_of("type"), table.type_width);
    put_cell(page, STYLE_BOLD, str_of("op"), table.kind_width);
    put_cell(page, STYLE_BOLD, str_of("safe to speculate"), 0);
    end_line(out);
    each_row(&table, selected, put_row);
    put_data_symbols(page, NULL);
    put_conditions(page, "requires", &analysis->requirements, SIZE_MAX);
    put_conditions(page, "assumes", &analysis->assumptions, SIZE_MAX);
    array_each (shown, &analysis->shown_passes) {
        put_pass_section(page, *shown);
    }
    put_section(page, "groups", group_lines(out->arena, analysis));
    put_diagnostics(page);
    put_totals(page);
}

// The answer for people: a line for each value, then conditions, diagnostics and a summary.
#include "report/answer.h"
#include "report/passes.h"

// A longer name or type pushes its own line along, rather than every line.
enum { WIDEST_NAME = 48, WIDEST_TYPE = 48, WIDEST_KIND = 32 };

typedef struct Table {
    Buffer *out;
    const Analysis *analysis;
    bool colour;
    size_t name_width, type_width, kind_width;
    Str *type_texts; // by type id
    const Op *last_op;
} Table;

static const char BOLD[] = "\033[1m", DIM[] = "\033[2m", RED[] = "\033[1;31m",
                  YELLOW[] = "\033[33m", CYAN[] = "\033[36m", PLAIN[] = "\033[0m";

static void put_styled(Buffer *out, bool colour, const char *style, Str text) {
    put_text(out, colour ? style : "");
    put_printable(out, text);
    put_text(out, colour ? PLAIN : "");
}

static void put_cell(const Table *table, const char *style, Str text, size_t width) {
    put_styled(table->out, table->colour && style, style, text);
    size_t used = width ? str_width(text) : 0;
    put_spaces(table->out, 2 + (width > used ? width - used : 0));
}

static void end_line(Buffer *out) {
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    put_char(out, '\n');
}

static Str type_text(const Table *table, const Type *type) {
    if (!table->type_texts[type->id].size) {
        Buffer text = {table->out->arena};
        put_type(&text, table->analysis->graph->types, type);
        table->type_texts[type->id] = buffer_str(&text);
    }
    return table->type_texts[type->id];
}

static Str value_label(const Table *table, const ValueResult *result, bool is_repeated) {
    const Value *value = result->value;
    if (!value->span.line && !result->scope)
        return value->name;
    Buffer label = {table->out->arena};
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

static void widen(size_t *width, Str text, size_t most) {
    if (*width < most && text.size > *width && str_width(text) > *width)
        *width = str_width(text) < most ? str_width(text) : most;
}

static void measure_row(Table *table, const ValueResult *first, const ValueResult *result) {
    widen(&table->name_width, value_label(table, result, first->next != NULL), WIDEST_NAME);
    widen(&table->type_width, type_text(table, result->type), WIDEST_TYPE);
    widen(&table->kind_width, maker_of(result->value), WIDEST_KIND);
}

static void put_verdict(const Table *table, Verdict verdict) {
    Buffer text = {table->out->arena};
    if (verdict.when == COND_TRUE) {
        put_cell(table, DIM, str_of("always"), 0);
        return;
    }
    put_text(&text, verdict.when == COND_FALSE ? "never: " : "when ");
    if (verdict.when == COND_FALSE)
        put_text(&text, verdict.reason);
    else
        put_cond(&text, table->analysis->graph->dims, verdict.when);
    put_cell(table, YELLOW, buffer_str(&text), 0);
}

static void put_remarks(const Table *table, Str lines) {
    for (Str line; take_line(&lines, &line);)
        put_cell(table, NULL, line, 0);
}

static void put_row(Table *table, const ValueResult *first, const ValueResult *result) {
    const Op *op = result->value->op;
    put_cell(table, NULL, value_label(table, result, first->next != NULL), table->name_width);
    put_cell(table, CYAN, type_text(table, result->type), table->type_width);
    put_cell(table, NULL, maker_of(result->value), table->kind_width);
    if (op)
        put_verdict(table, table->analysis->ops[op->id].verdict);
    put_remarks(table, value_remarks(table->out->arena, table->analysis, first->value));
    // Remarks on an op are about all its results, and are shown beside the first.
    if (op && op != table->last_op)
        put_remarks(table, op_remarks(table->out->arena, table->analysis, op));
    table->last_op = op;
    end_line(table->out);
}

static void each_row(Table *table, const bool *selected,
                     void (*visit)(Table *, const ValueResult *, const ValueResult *)) {
    for (size_t id = 0; id < table->analysis->graph->value_count; id++) {
        const ValueResult *first = &table->analysis->values[id];
        if (first->value && first->value->name.size && (!selected || selected[id]))
            for (const ValueResult *result = first; result; result = result->next)
                visit(table, first, result);
    }
}

static void put_heading(const Table *table, const char *heading) {
    put_char(table->out, '\n');
    put_styled(table->out, table->colour, BOLD, str_of(heading));
    put_char(table->out, '\n');
}

static void put_conditions(const Table *table, const char *heading, const Requirements *list) {
    if (list->count)
        put_heading(table, heading);
    array_each (requirement, list) {
        put_text(table->out, "  ");
        put_cond(table->out, table->analysis->graph->dims, requirement->condition);
        if (requirement->op) {
            put_text(table->out, "  for ");
            put_printable(table->out, op_label(requirement->op));
        }
        put_char(table->out, '\n');
    }
}

static void put_data_symbols(const Table *table) {
    DimTable *dims = table->analysis->graph->dims;
    bool is_first = true;
    for (int i = 0; i < dims_symbol_count(dims); i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        if (symbol->origin != ORIGIN_DATA)
            continue;
        if (is_first)
            put_heading(table, "sizes that data decides");
        is_first = false;
        put_text(table->out, "  ");
        put_int(table->out, symbol->range.min);
        put_text(table->out, " <= ");
        put_str(table->out, symbol->name);
        if (dim_is_known(symbol->max)) {
            put_text(table->out, " <= ");
            put_dim(table->out, dims, symbol->max);
        }
        put_char(table->out, '\n');
    }
}

static void put_indented(Buffer *out, Str lines) {
    for (Str line; take_line(&lines, &line);) {
        put_text(out, "  ");
        put_printable(out, line);
        put_char(out, '\n');
    }
}

static void put_section(const Table *table, const char *heading, Str lines) {
    if (lines.size)
        put_heading(table, heading);
    put_indented(table->out, lines);
}

static void put_pass_sections(const Table *table) {
    array_each (shown, &table->analysis->shown_passes) {
        Buffer lines = {table->out->arena};
        if (shown->pass->put_section)
            shown->pass->put_section(&lines, shown->result);
        put_section(table, shown->pass->heading, (Str){lines.data, lines.size});
    }
    put_section(table, "groups", group_lines(table->out->arena, table->analysis));
}

void write_diagnostic(Buffer *out, const Diagnostic *diagnostic, bool colour) {
    static const char *const styles[] = {
        [SEVERITY_ERROR] = RED, [SEVERITY_WARNING] = YELLOW, [SEVERITY_NOTE] = CYAN};
    put_styled(
        out, colour, styles[diagnostic->severity],
        arena_printf(out->arena, "%s[%s]", severity_name(diagnostic->severity), diagnostic->code));
    put_text(out, ": ");
    if (diagnostic->span.line)
        put_str(out, arena_printf(out->arena, "line %u: ", diagnostic->span.line));
    put_styled(out, colour, BOLD, diagnostic->message);
    put_char(out, '\n');
    put_indented(out, diagnostic->detail);
}

static void put_count(Buffer *out, size_t count, const char *noun, const char *after) {
    put_str(out, arena_printf(out->arena, "%zu %s%s%s", count, noun, count == 1 ? "" : "s", after));
}

static void put_summary(Buffer *out, const Analysis *analysis) {
    size_t values = 0, exact = 0, ops = 0, safe = 0;
    for (size_t id = 0; id < analysis->graph->value_count; id++) {
        const ValueResult *result = &analysis->values[id];
        bool is_listed = result->value && result->value->name.size;
        values += is_listed;
        exact += is_listed && result->type->is_complete;
    }
    for (size_t id = 0; id < analysis->graph->op_count; id++) {
        const OpResult *result = &analysis->ops[id];
        bool is_listed = result->op && !op_is_implied(analysis->graph, result->op);
        ops += is_listed;
        safe += is_listed && result->verdict.when == COND_TRUE;
    }
    put_count(out, values, "value",
              arena_printf(out->arena, " (%zu with every size), ", exact).data);
    put_count(out, ops, "op", arena_printf(out->arena, " (%zu always safe), ", safe).data);
    put_count(out, analysis_count(analysis, SEVERITY_ERROR), "error", ", ");
    put_count(out, analysis_count(analysis, SEVERITY_WARNING), "warning", "\n");
}

void write_table(Buffer *out, const Analysis *analysis, const bool *selected, bool colour) {
    Table table = {out,
                   analysis,
                   colour,
                   strlen("value"),
                   strlen("type"),
                   strlen("op"),
                   arena_array(out->arena, Str, analysis->graph->types->count)};
    each_row(&table, selected, measure_row);
    put_cell(&table, BOLD, str_of("value"), table.name_width);
    put_cell(&table, BOLD, str_of("type"), table.type_width);
    put_cell(&table, BOLD, str_of("op"), table.kind_width);
    put_cell(&table, BOLD, str_of("safe to speculate"), 0);
    end_line(out);
    each_row(&table, selected, put_row);
    put_data_symbols(&table);
    put_conditions(&table, "requires", &analysis->requirements);
    put_conditions(&table, "assumes", &analysis->assumptions);
    put_pass_sections(&table);
    array_each (diagnostic, &analysis->diagnostics) {
        put_char(out, '\n');
        write_diagnostic(out, diagnostic, colour);
    }
    put_char(out, '\n');
    put_summary(out, analysis);
}

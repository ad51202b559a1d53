#include "report/text.h"

#include "report/passes.h"

static void put_styled(Buffer *out, bool colour, Style style, Str text) {
    static const char *const escapes[] = {[STYLE_BOLD] = "\033[1m",
                                          [STYLE_DIM] = "\033[2m",
                                          [STYLE_ERROR] = "\033[1;31m",
                                          [STYLE_WARNING] = "\033[33m",
                                          [STYLE_TYPE] = "\033[36m"};
    bool is_styled = colour && style != STYLE_PLAIN;
    put_text(out, is_styled ? escapes[style] : "");
    put_printable(out, text);
    put_text(out, is_styled ? "\033[0m" : "");
}

void widen(size_t *width, Str text, size_t most) {
    if (*width < most && text.size > *width && str_width(text) > *width)
        *width = str_width(text) < most ? str_width(text) : most;
}

void put_cell(const Page *page, Style style, Str text, size_t width) {
    put_styled(page->out, page->colour, style, text);
    size_t used = width ? str_width(text) : 0;
    put_spaces(page->out, 2 + (width > used ? width - used : 0));
}

void end_line(Buffer *out) {
    while (out->size && out->data[out->size - 1] == ' ')
        out->size--;
    put_char(out, '\n');
}

static void start_paragraph(Buffer *out) {
    put_text(out, out->size ? "\n" : "");
}

void put_heading(const Page *page, const char *heading) {
    start_paragraph(page->out);
    put_styled(page->out, page->colour, STYLE_BOLD, str_of(heading));
    put_char(page->out, '\n');
}

void put_conditions(const Page *page, const char *heading, const Requirements *list, size_t most) {
    if (list->count)
        put_heading(page, heading);
    array_each (requirement, list) {
        if ((size_t)(requirement - list->items) == most) {
            put_str(page->out,
                    arena_printf(page->out->arena, "  ... %zu more\n", list->count - most));
            return;
        }
        put_text(page->out, "  ");
        put_cond(page->out, page->analysis->graph->dims, requirement->condition);
        if (requirement->op) {
            put_text(page->out, "  for ");
            put_printable(page->out, op_label(requirement->op));
        }
        put_char(page->out, '\n');
    }
}

void put_data_symbols(const Page *page, const bool *is_shown) {
    DimTable *dims = page->analysis->graph->dims;
    bool is_first = true;
    for (int i = 0; i < dims_symbol_count(dims); i++) {
        const Symbol *symbol = dims_symbol(dims, i);
        if (symbol->origin != ORIGIN_DATA || (is_shown && !is_shown[i]))
            continue;
        if (is_first)
            put_heading(page, "sizes that data decides");
        is_first = false;
        put_text(page->out, "  ");
        put_int(page->out, symbol->range.min);
        put_text(page->out, " <= ");
        put_str(page->out, symbol->name);
        if (dim_is_known(symbol->max)) {
            put_text(page->out, " <= ");
            put_dim(page->out, dims, symbol->max);
        }
        put_char(page->out, '\n');
    }
}

static void put_indented(Buffer *out, Str lines) {
    for (Str line; take_line(&lines, &line);) {
        put_text(out, "  ");
        put_printable(out, line);
        put_char(out, '\n');
    }
}

void put_section(const Page *page, const char *heading, Str lines) {
    if (lines.size)
        put_heading(page, heading);
    put_indented(page->out, lines);
}

void put_pass_section(const Page *page, PassResult pass) {
    Buffer lines = {page->out->arena};
    if (pass.pass->put_section)
        pass.pass->put_section(&lines, pass.result);
    put_section(page, pass.pass->heading, (Str){lines.data, lines.size});
}

void write_diagnostic(Buffer *out, const Diagnostic *diagnostic, bool colour) {
    static const Style styles[] = {[SEVERITY_ERROR] = STYLE_ERROR,
                                   [SEVERITY_WARNING] = STYLE_WARNING,
                                   [SEVERITY_NOTE] = STYLE_TYPE};
    put_styled(
        out, colour, styles[diagnostic->severity],
        arena_printf(out->arena, "%s[%s]", severity_name(diagnostic->severity), diagnostic->code));
    put_text(out, ": ");
    if (diagnostic->span.line)
        put_str(out, arena_printf(out->arena, "line %u: ", diagnostic->span.line));
    put_styled(out, colour, STYLE_BOLD, diagnostic->message);
    put_char(out, '\n');
    put_indented(out, diagnostic->detail);
}

void put_diagnostics(const Page *page) {
    array_each (diagnostic, &page->analysis->diagnostics) {
        start_paragraph(page->out);
        write_diagnostic(page->out, diagnostic, page->colour);
    }
}

static void put_count(Buffer *out, size_t count, const char *noun, const char *after) {
    put_str(out, arena_printf(out->arena, "%zu %s%s%s", count, noun, count == 1 ? "" : "s", after));
}

void put_totals(const Page *page) {
    Buffer *out = page->out;
    const Analysis *analysis = page->analysis;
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
    start_paragraph(out);
    put_count(out, values, "value",
              arena_printf(out->arena, " (%zu with every size), ", exact).data);
    put_count(out, ops, "op", arena_printf(out->arena, " (%zu always safe), ", safe).data);
    put_count(out, analysis_count(analysis, SEVERITY_ERROR), "error", ", ");
    put_count(out, analysis_count(analysis, SEVERITY_WARNING), "warning", "\n");
}

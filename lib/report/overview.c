// The first screen: what goes in, what comes out, which sizes work, and what is wrong.
#include "analyses/sizes.h"
#include "report/passes.h"
#include "report/text.h"

enum { MOST_CONDITIONS = 12 };

typedef struct Row {
    Str name, text;
    const Type *type;
} Row;

typedef Array(Row) Rows;

// Inputs and outputs

static Rows rows_of(const Page *page, Values values, bool are_inputs, size_t *defaults) {
    const TypeTable *types = page->analysis->cx->types;
    Str *texts = arena_array(page->out->arena, Str, types->count);
    Rows rows = {0};
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (are_inputs && value->literal && !page->analysis->given_inputs[i].has_shape) {
            ++*defaults;
            continue;
        }
        const Type *type = value ? page->analysis->values[value->id].type : NULL;
        type = type ? type : types->unknown;
        if (!texts[type->id].size) {
            Buffer text = {page->out->arena};
            put_type(&text, types, type);
            texts[type->id] = buffer_str(&text);
        }
        array_push(page->out->arena, &rows,
                   (Row){value ? value->name : str_of("?"), texts[type->id], type});
    }
    return rows;
}

static Str after_digits(Str text) {
    while (text.size && text.data[0] >= '0' && text.data[0] <= '9')
        text = str_slice(text, 1, text.size);
    return text;
}

// The same type, and the same name but for its numbers: `past.0.key` and `past.11.key`.
static bool is_like(const Row *row, const Row *other) {
    Str a = after_digits(row->name), b = after_digits(other->name);
    while (row->type == other->type && a.size && b.size && a.data[0] == b.data[0]) {
        a = after_digits(str_slice(a, 1, a.size));
        b = after_digits(str_slice(b, 1, b.size));
    }
    return row->type == other->type && !a.size && !b.size;
}

// The rows from `first` on that repeat the `period` rows before them, as a cache's layers do.
typedef struct Repeat {
    size_t period, count;
} Repeat;

static Repeat repeat_at(const Rows *rows, size_t first, size_t just_shown) {
    enum { LONGEST_PERIOD = 32, FEWEST_FOLDED = 6 };
    Repeat best = {0};
    for (size_t period = 1; period <= just_shown && period <= LONGEST_PERIOD; period++) {
        size_t end = first;
        while (end < rows->count && is_like(&rows->items[end], &rows->items[end - period]))
            end++;
        size_t count = (end - first) / period * period;
        if (count >= FEWEST_FOLDED && count > best.count)
            best = (Repeat){period, count};
    }
    return best;
}

static void put_aside(const Page *page, Str text) {
    put_text(page->out, "  ");
    put_cell(page, STYLE_DIM, text, 0);
    end_line(page->out);
}

static void put_rows(const Page *page, const Rows *rows, size_t name_width) {
    for (size_t i = 0, just_shown = 0; i < rows->count;) {
        Repeat repeat = repeat_at(rows, i, just_shown);
        if (repeat.count) {
            i += repeat.count;
            just_shown = 0;
            const char *model =
                repeat.period == 1
                    ? "that"
                    : arena_printf(page->out->arena, "those %zu", repeat.period).data;
            put_aside(page, arena_printf(page->out->arena, "... %zu more like %s, up to %.*s",
                                         repeat.count, model, STR_ARGS(rows->items[i - 1].name)));
            continue;
        }
        put_text(page->out, "  ");
        put_cell(page, STYLE_PLAIN, rows->items[i].name, name_width);
        put_cell(page, STYLE_TYPE, rows->items[i].text, 0);
        end_line(page->out);
        i++;
        just_shown++;
    }
}

// Old ONNX files list every weight as an input with a default, so those are only counted.
static void put_interface(const Page *page) {
    const Graph *graph = page->analysis->graph;
    Arena *arena = page->out->arena;
    size_t defaults = 0, width = 0;
    Rows inputs = rows_of(page, graph->entry->body.inputs, true, &defaults);
    Rows outputs = rows_of(page, region_results(&graph->entry->body), false, NULL);
    array_each (row, &inputs) {
        widen(&width, row->name, WIDEST_CELL);
    }
    array_each (row, &outputs) {
        widen(&width, row->name, WIDEST_CELL);
    }
    put_heading(page,
                graph->is_fully_typed && graph->entry->name.size
                    ? arena_printf(arena, "inputs of @%.*s", STR_ARGS(graph->entry->name)).data
                    : "inputs");
    put_rows(page, &inputs, width);
    if (defaults)
        put_aside(page, arena_printf(arena, "... %zu with a default value", defaults));
    else if (!inputs.count)
        put_aside(page, str_of("none"));
    put_heading(page, "outputs");
    put_rows(page, &outputs, width);
    if (!outputs.count)
        put_aside(page, str_of("none"));
}

// Sizes

typedef struct Mentions {
    const DimTable *dims;
    bool *is_named; // by symbol
} Mentions;

static Dim mention(void *argument, Dim dim) {
    Mentions *mentions = argument;
    mark_named_symbols(mentions->dims, dim, mentions->is_named);
    return dim;
}

// The symbols that the screen shows, and those in their bounds. A bound names only older symbols.
static const bool *shown_symbols(const Page *page, const Requirements *requirements) {
    const Analysis *analysis = page->analysis;
    DimTable *dims = analysis->cx->dims;
    Mentions mentions = {dims, arena_array(page->out->arena, bool, dims_symbol_count(dims))};
    Values outputs = region_results(&analysis->graph->entry->body);
    for (int i = 0; i < outputs.count; i++) {
        const Type *type = outputs.items[i] ? analysis->values[outputs.items[i]->id].type : NULL;
        if (type && !type->is_static)
            type_map_dims(analysis->cx->types, type, mention, &mentions);
    }
    for (size_t i = 0; i < requirements->count && i < MOST_CONDITIONS; i++)
        mention(&mentions, requirements->items[i].condition);
    for (int i = dims_symbol_count(dims); i-- > 0;)
        if (mentions.is_named[i])
            mention(&mentions, dims_symbol(dims, i)->max);
    return mentions.is_named;
}

// A JAX program has a bound of 2^31 for each axis, which would fill the screen.
static void put_assumptions(const Page *page) {
    enum { MOST_PROVISOS = 2 };
    const Analysis *analysis = page->analysis;
    bool is_folded = analysis->proviso_count > MOST_PROVISOS;
    Requirements listed = is_folded ? nonzero_assumptions(analysis) : analysis->assumptions;
    put_conditions(page, "assumes", &listed, MOST_CONDITIONS);
    if (!is_folded)
        return;
    if (!listed.count)
        put_heading(page, "assumes");
    Str first = dim_text(analysis->cx->dims, analysis->assumptions.items[listed.count].condition);
    put_aside(page, arena_printf(page->out->arena,
                                 "sizes fit their types: %.*s, and %zu more such bounds",
                                 STR_ARGS(first), analysis->proviso_count - 1));
}

// The screen

// A kernel's bounds, thread shapes or layouts are told value by value, so they need the table.
// So does a graph with no interface to show.
static bool needs_table(const Analysis *analysis) {
    array_each (shown, &analysis->shown_passes) {
        if ((shown->pass->remark_on_value || shown->pass->remark_on_op) &&
            !shown->pass->has_minor_remarks)
            return true;
    }
    const Function *entry = analysis->graph->entry;
    return !entry || entry->body.inputs.count + region_results(&entry->body).count == 0;
}

static bool is_triton(const Graph *graph) {
    array_each (kind, &graph->kinds) {
        if (str_is((*kind)->domain, "tt"))
            return true;
    }
    return false;
}

void write_overview(Buffer *out, const Analysis *analysis, const bool *selected, bool colour) {
    if (selected || needs_table(analysis)) {
        write_table(out, analysis, selected, colour);
        return;
    }
    const Page *page = &(Page){out, analysis, colour};
    const AcceptedSizes *sizes = accepted_sizes(analysis);
    put_interface(page);
    put_data_symbols(page, shown_symbols(page, &sizes->others));
    put_pass_section(page, (PassResult){&sizes_pass, sizes});
    put_conditions(page, "requires", &sizes->others, MOST_CONDITIONS);
    put_assumptions(page);
    array_each (shown, &analysis->shown_passes) {
        if (shown->pass != &sizes_pass)
            put_pass_section(page, *shown);
    }
    put_section(page, "groups", group_lines(out->arena, analysis));
    put_diagnostics(page);
    put_totals(page);
    put_text(out, is_triton(analysis->graph)
                      ? "--all lists every value, and --with layouts adds their layouts\n"
                      : "--all lists every value, and whether its op is safe to speculate\n");
}

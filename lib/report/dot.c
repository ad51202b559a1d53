// Ops are boxes, values are the edges between them, and regions and functions are clusters.
#include "report/dot.h"

#include "report/answer.h"
#include "report/passes.h"
#include "report/subject.h"

typedef struct Drawing {
    Buffer *out;
    Buffer edges; // written last: an edge inside a cluster would pull its ends into it
    const Analysis *analysis;
    const bool *selected;
    const Diagnostic **errors; // by op id
    bool *is_used;             // by value id: read by an op that is drawn
    int clusters, ends;
} Drawing;

// One line of a quoted label. Graphviz reads entities even there.
static void put_line(Buffer *out, Str text) {
    Buffer printable = {out->arena};
    put_printable(&printable, text);
    for (size_t i = 0; i < printable.size; i++) {
        char c = printable.data[i];
        put_text(out, c == '"' || c == '\\' ? "\\" : "");
        put_char(out, c);
        put_text(out, c == '&' ? "amp;" : "");
    }
    put_text(out, "\\n");
}

static void put_node(Buffer *out, char letter, int64_t number) {
    put_char(out, letter);
    put_int(out, number);
}

static void put_lines(Buffer *out, Str lines) {
    for (Str line; take_line(&lines, &line);)
        put_line(out, line);
}

static void draw_edge(Drawing *drawing, const Value *value, char letter, int64_t to) {
    const ValueResult *first = &drawing->analysis->values[value->id];
    Buffer *out = &drawing->edges;
    if (!first->value)
        return;
    put_text(out, "  ");
    put_node(out, value->op ? 'o' : 'v', value->op ? value->op->id : value->id);
    put_text(out, " -> ");
    put_node(out, letter, to);
    put_text(out, " [label=\" ");
    for (const ValueResult *result = first; result; result = result->next) {
        Buffer type = {out->arena};
        put_type(&type, drawing->analysis->graph->types, result->type);
        put_line(out, buffer_str(&type));
    }
    put_lines(out, value_remarks(out->arena, drawing->analysis, value));
    put_text(out, "\"];\n");
}

static void draw_name(Drawing *drawing, char letter, int64_t number, Str name, const char *shape) {
    put_text(drawing->out, "  ");
    put_node(drawing->out, letter, number);
    put_text(drawing->out, " [shape=");
    put_text(drawing->out, shape);
    put_text(drawing->out, ", label=\"");
    put_line(drawing->out, name);
    put_text(drawing->out, "\"];\n");
}

static void draw_sources(Drawing *drawing, Values values, const char *shape) {
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (value && drawing->is_used[value->id])
            draw_name(drawing, 'v', value->id, value->name, shape);
    }
}

// An edge that ends in the value's name, so that its type is seen.
static void draw_end(Drawing *drawing, const Value *value) {
    draw_name(drawing, 'e', drawing->ends, value->name, "oval");
    draw_edge(drawing, value, 'e', drawing->ends++);
}

static bool is_drawn(const Drawing *drawing, const Op *op) {
    return drawing->analysis->ops[op->id].op && is_op_selected(drawing->selected, op);
}

static void draw_box(Drawing *drawing, const Op *op, bool is_full) {
    Buffer *out = drawing->out, verdict = {out->arena};
    const OpResult *result = &drawing->analysis->ops[op->id];
    const Diagnostic *error = drawing->errors[op->id];
    put_text(out, "  ");
    put_node(out, 'o', op->id);
    put_text(out, " [label=\"");
    put_line(out, op->kind->name);
    if (!str_equal(op_label(op), op->kind->name))
        put_line(out, op_label(op));
    if (!is_full) {
        put_text(out, "\", style=\"rounded,dashed\"];\n");
        return;
    }
    put_verdict_text(&verdict, drawing->analysis->graph->dims, result->verdict);
    put_line(out, error ? error->message : buffer_str(&verdict));
    put_lines(out, op_remarks(out->arena, drawing->analysis, op));
    put_text(out, error                                ? "\", fillcolor=\"#fbd5d5\"];\n"
                  : result->verdict.when == COND_TRUE  ? "\", fillcolor=\"#dff3e4\"];\n"
                  : result->verdict.when == COND_FALSE ? "\", fillcolor=\"#e7e7ec\"];\n"
                                                       : "\", fillcolor=\"#fdf0cd\"];\n");
}

static void draw_op(Drawing *drawing, const Op *op) {
    bool is_full = is_drawn(drawing, op), is_needed = is_full;
    for (int i = 0; i < op->outputs.count; i++) {
        const Value *value = op->outputs.items[i];
        is_needed |= value && drawing->is_used[value->id];
        if (is_full && value && !drawing->is_used[value->id])
            draw_end(drawing, value);
    }
    if (is_needed)
        draw_box(drawing, op, is_full);
    for (int i = 0; is_full && i < op->inputs.count; i++)
        if (op->inputs.items[i])
            draw_edge(drawing, op->inputs.items[i], 'o', op->id);
}

static void draw_region(Drawing *drawing, const Region *region, Str title) {
    if (title.size) {
        put_text(drawing->out, "  subgraph cluster_");
        put_int(drawing->out, drawing->clusters++);
        put_text(drawing->out, " { label=\"");
        put_line(drawing->out, title);
        put_text(drawing->out, "\";\n");
    }
    for (const Region *block = region; block; block = block->next_block) {
        draw_sources(drawing, block->inputs, "oval, fillcolor=\"#dde8fb\"");
        draw_sources(drawing, block->constants, "plain");
        region_each_op (op, block) {
            draw_op(drawing, op);
            for (const Region *inner = op->regions; inner; inner = inner->next)
                draw_region(drawing, inner, op_label(op));
        }
    }
    put_text(drawing->out, title.size ? "  }\n" : "");
}

static void note_uses(void *argument, const Op *op) {
    Drawing *drawing = argument;
    for (int i = 0; is_drawn(drawing, op) && i < op->inputs.count; i++)
        if (op->inputs.items[i])
            drawing->is_used[op->inputs.items[i]->id] = true;
}

void write_dot(Buffer *out, const Analysis *analysis, const bool *selected) {
    const Graph *graph = analysis->graph;
    Drawing drawing = {out,
                       {out->arena},
                       analysis,
                       selected,
                       arena_array(out->arena, const Diagnostic *, graph->op_count),
                       arena_array(out->arena, bool, graph->value_count)};
    graph_each_op(graph, note_uses, &drawing);
    array_each (diagnostic, &analysis->diagnostics) {
        if (diagnostic->op && diagnostic->severity == SEVERITY_ERROR)
            drawing.errors[diagnostic->op->id] = diagnostic;
    }
    put_text(out, "digraph shaped {\n"
                  "  graph [fontname=\"sans-serif\", fontsize=10, color=gray];\n"
                  "  node [shape=box, style=\"rounded,filled\", fillcolor=white, "
                  "fontname=\"sans-serif\", fontsize=10];\n"
                  "  edge [fontname=\"monospace\", fontsize=9];\n");
    array_each (function, &graph->functions) {
        draw_region(&drawing, &(*function)->body,
                    graph->functions.count > 1 ? (*function)->name : (Str){0});
    }
    put_str(out, buffer_str(&drawing.edges));
    put_text(out, "}\n");
}

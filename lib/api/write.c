// The graph and its analysis as text. Callers may keep each text until the next graph is read, so
// one that is asked for again is handed out again, and the handle does not grow.
#include "api/editable.h"
#include "formats/json/print.h"
#include "report/dot.h"

typedef struct TextRequest {
    TextKind kind;
    ShapedBytes *out;
} TextRequest;

static void write_text(Buffer *out, const Shaped *shaped, TextKind kind) {
    if (kind == TEXT_GRAPH)
        write_graph_json(out, shaped->graph);
    else if (kind == TEXT_STABLEHLO)
        put_str(out, stored_program_text(shaped->graph));
    else if (kind == TEXT_ANSWER)
        write_answer(out, shaped->analysis, shaped->selected);
    else if (kind == TEXT_DOT)
        write_dot(out, shaped->analysis, shaped->selected);
    else if (kind == TEXT_OVERVIEW || kind == TEXT_COLOURED_OVERVIEW)
        write_overview(out, shaped->analysis, shaped->selected, kind == TEXT_COLOURED_OVERVIEW);
    else
        write_table(out, shaped->analysis, shaped->selected, kind == TEXT_COLOURED_TABLE);
}

static void give_text(Shaped *shaped, void *argument) {
    const TextRequest *request = argument;
    KeptText *kept = &shaped->derived.texts[request->kind];
    size_t diagnostics = shaped->analysis ? shaped->analysis->diagnostics.count : 0;
    if (!kept->text.data || kept->diagnostics != diagnostics) {
        Buffer out = {&shaped->arena};
        write_text(&out, shaped, request->kind);
        *kept = (KeptText){buffer_str(&out), diagnostics};
    }
    *request->out = bytes_of(kept->text);
}

ShapedStatus shaped_write_answer(Shaped *shaped, ShapedBytes *out) {
    return session_run(shaped, NEEDS_ANALYSIS, give_text, &(TextRequest){TEXT_ANSWER, out});
}

ShapedStatus shaped_write_table(Shaped *shaped, bool colour, ShapedBytes *out) {
    TextKind kind = colour ? TEXT_COLOURED_TABLE : TEXT_TABLE;
    return session_run(shaped, NEEDS_ANALYSIS, give_text, &(TextRequest){kind, out});
}

ShapedStatus shaped_write_overview(Shaped *shaped, bool colour, ShapedBytes *out) {
    TextKind kind = colour ? TEXT_COLOURED_OVERVIEW : TEXT_OVERVIEW;
    return session_run(shaped, NEEDS_ANALYSIS, give_text, &(TextRequest){kind, out});
}

ShapedStatus shaped_write_dot(Shaped *shaped, ShapedBytes *out) {
    return session_run(shaped, NEEDS_ANALYSIS, give_text, &(TextRequest){TEXT_DOT, out});
}

ShapedStatus shaped_write_graph(Shaped *shaped, ShapedBytes *out) {
    return session_run(shaped, NEEDS_GRAPH, give_text, &(TextRequest){TEXT_GRAPH, out});
}

static void give_mlir(Shaped *shaped, void *out) {
    const Graph *graph = shaped->graph;
    if (!graph->is_fully_typed)
        give_up(&shaped->budget, SHAPED_USAGE,
                "only a StableHLO portable artifact or a JAX export can be converted to MLIR text");
    if (graph->is_versioned)
        give_text(shaped, &(TextRequest){TEXT_STABLEHLO, out});
    else
        *(ShapedBytes *)out = bytes_of(graph->source);
}

ShapedStatus shaped_write_mlir(Shaped *shaped, ShapedBytes *out) {
    return session_run(shaped, NEEDS_GRAPH, give_mlir, out);
}

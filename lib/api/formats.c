#include "api/formats.h"

#include "api/registry.h"
#include "formats/bytecode/bytecode.h"

static void read_json_source(Graph *graph, __attribute__((unused)) const ShapedSource *source) {
    read_json(graph);
}

static void read_onnx_source(Graph *graph, const ShapedSource *source) {
    read_onnx(graph, source->folder);
}

static void read_mlir_source(Graph *graph, __attribute__((unused)) const ShapedSource *source) {
    read_mlir(graph, builtin_syntaxes);
}

static void read_bytecode_source(Graph *graph, __attribute__((unused)) const ShapedSource *source) {
    read_bytecode(graph, graph->source, builtin_syntaxes);
}

static void read_exported_source(Graph *graph, __attribute__((unused)) const ShapedSource *source) {
    read_exported(graph, builtin_syntaxes);
}

#define ENDINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const Format formats[] = {
    [SHAPED_FORMAT_JSON] = {{"json", ENDINGS("json"), "application/json"},
                            read_json_source,
                            print_json},
    [SHAPED_FORMAT_ONNX] = {{"onnx", ENDINGS("onnx"), "application/x-onnx", .is_binary = true},
                            read_onnx_source,
                            print_onnx,
                            list_external_files,
                            check_external_data},
    [SHAPED_FORMAT_MLIR] = {{"mlir", ENDINGS("mlir", "ttgir", "ttir"), "text/x-mlir"},
                            read_mlir_source,
                            print_mlir},
    [SHAPED_FORMAT_BYTECODE] = {{"mlirbc", ENDINGS("mlirbc"), "application/x-mlir-bytecode",
                                 .is_binary = true, .is_written_as_mlir = true},
                                read_bytecode_source},
    [SHAPED_FORMAT_EXPORTED] = {{"exported", ENDINGS("exported"), "application/x-jax-exported",
                                 .is_binary = true, .is_written_as_mlir = true},
                                read_exported_source},
};

const ShapedFormatInfo *shaped_format_info(size_t format) {
    return format < COUNT_OF(formats) ? &formats[format].info : NULL;
}

const Format *format_row(Budget *budget, ShapedFormat format) {
    if (!shaped_format_info(format))
        give_up(budget, SHAPED_USAGE, "there is no format %d", (int)format);
    return &formats[format];
}

Pieces print_graph(const Graph *graph) {
    Pieces out = {graph->arena};
    const Format *format = &formats[graph->format];
    if (!format->print || graph->bytecode)
        give_up(graph->arena->budget, SHAPED_USAGE, "the format `%s` can only be read",
                graph->bytecode ? "mlirbc" : format->info.name);
    format->print(&out, graph);
    return out;
}

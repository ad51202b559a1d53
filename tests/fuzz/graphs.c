// The targets that take a graph through the library: the reader, the passes and every writer.
#include "fuzz.h"

#include <stdlib.h>

enum { MOST_OPTIONS = 16 };

typedef struct Options {
    ShapedOption items[MOST_OPTIONS];
    size_t count;
    const char *expectation;
} Options;

static void add_option(Options *options, char *line) {
    char *value = strchr(line, '=');
    if (value)
        *value++ = '\0';
    if (strcmp(line, "expect") == 0)
        options->expectation = value;
    else if (options->count < MOST_OPTIONS)
        options->items[options->count++] = (ShapedOption){line, value};
}

static Options read_options(char *text) {
    Options options = {{{"with", "sizes,cost,liveness,edges,reify,elementwise,layouts"}}, 1};
    for (char *next; text && *text; text = next) {
        if ((next = strstr(text, "\n#--"))) {
            *next = '\0';
            next += strlen("\n#--");
        }
        add_option(&options, text);
    }
    return options;
}

static void expect_readable_pieces(ShapedFormat format, ShapedPieces pieces) {
    Bytes whole = {0};
    for (size_t i = 0; i < pieces.count; i++)
        bytes_add_view(&whole, pieces.items[i]);
    bool is_text = shaped_format_info(format)->is_written_as_mlir;
    expect_readable(is_text ? SHAPED_FORMAT_MLIR : format, bytes_view(&whole));
    bytes_free(&whole);
}

static void try_transforms(Shaped *shaped, ShapedFormat format) {
    ShapedPieces annotated;
    if (shaped_annotate(shaped, &annotated) == SHAPED_OK)
        expect_readable_pieces(format, annotated);
    ShapedSimplified simplified;
    if (shaped_simplify(shaped, &simplified) != SHAPED_OK)
        return;
    expect_text(simplified.op_counts);
    expect_readable_pieces(format, simplified.pieces);
}

static void try_reify(Shaped *shaped, ShapedEmit emit) {
    ShapedProgram program;
    if (shaped_reify(shaped, &(ShapedReify){emit}, &program) != SHAPED_OK)
        return;
    expect_text(program.notes);
    if (emit != SHAPED_EMIT_ONNX)
        expect_text(program.bytes);
    if (emit != SHAPED_EMIT_C)
        expect_readable(emit == SHAPED_EMIT_ONNX ? SHAPED_FORMAT_ONNX : SHAPED_FORMAT_MLIR,
                        program.bytes);
}

static void try_check(Shaped *shaped, const ShapedSource *source, const char *expectation) {
    if (expectation)
        shaped_expect(shaped, expectation);
    shaped_check_requirements(shaped, SHAPED_WARNING);
    ShapedDiagnostic diagnostic;
    for (size_t i = 0; shaped_diagnostic(shaped, i, &diagnostic); i++)
        insist(diagnostic.begin <= diagnostic.end && diagnostic.end <= source->bytes.size,
               "a diagnostic's place is in the source", diagnostic.message);
}

static void try_cost(Shaped *shaped) {
    ShapedBytes out;
    ShapedDiff diff;
    if (shaped_write_cost(shaped, NULL, true, &out) == SHAPED_OK)
        expect_text(out);
    if (shaped_write_lock(shaped, &out) != SHAPED_OK)
        return;
    expect_json(out);
    if (shaped_diff(shaped, out, SHAPED_ERROR, &diff) == SHAPED_OK)
        insist(diff.verdict == SHAPED_COMPATIBLE, "a graph is compatible with itself", diff.json);
}

static void try_query(Shaped *shaped, const ShapedQuery *query) {
    ShapedBytes out;
    ShapedHover hover;
    if (shaped_query(shaped, query, &out) == SHAPED_OK)
        expect_answer(out);
    if (shaped_explain(shaped, query, NULL, false, &out) == SHAPED_OK)
        expect_json(out);
    if (shaped_explain(shaped, query, &(int){-1}, true, &out) == SHAPED_OK)
        expect_text(out);
    if (shaped_hover(shaped, query, &hover) == SHAPED_OK)
        expect_text(hover.markdown);
}

// The source's length chooses what is asked about.
static void try_queries(Shaped *shaped, size_t size) {
    size_t choice = size * 0x9E3779B97F4A7C15U >> 32, count;
    const ShapedHint *hints;
    ShapedBytes out;
    try_query(shaped, &(ShapedQuery){.op_number = 1 + choice % (shaped_summary(shaped).ops + 1)});
    try_query(shaped, &(ShapedQuery){.offset = choice % (size + 1)});
    ShapedQuery bound = {.binds = &(const char *){choice % 2 ? "n=0" : "n=4611686018427387904"}, 1};
    if (shaped_evaluate(shaped, &bound, &out) == SHAPED_OK)
        expect_json(out);
    shaped_hints(shaped, (ShapedRange){0, size}, &hints, &count);
}

static void try_writers(Shaped *shaped, const ShapedSource *source, const Options *options) {
    ShapedBytes out;
    if (shaped_write_answer(shaped, &out) == SHAPED_OK)
        expect_answer(out);
    if (shaped_write_table(shaped, false, &out) == SHAPED_OK)
        expect_text(out);
    try_cost(shaped);
    if (shaped_write_overview(shaped, false, &out) == SHAPED_OK)
        expect_text(out);
    if (shaped_write_profile(shaped, &(ShapedProfile){0}, &out, NULL) == SHAPED_OK)
        expect_text(out);
    if (shaped_write_dot(shaped, &out) == SHAPED_OK)
        expect_text(out);
    if (shaped_write_graph(shaped, &out) == SHAPED_OK)
        expect_readable(SHAPED_FORMAT_JSON, out);
    try_transforms(shaped, source->format);
    for (int emit = SHAPED_EMIT_MLIR; emit <= SHAPED_EMIT_C; emit++)
        try_reify(shaped, emit);
    try_check(shaped, source, options->expectation);
    try_queries(shaped, source->bytes.size);
}

static void fuzz_graph(ShapedFormat format, ShapedBytes input) {
    ShapedSource source = {exact_copy(cut_at(&input, "\n#--")), format};
    char *text = strndup(input.data, input.size);
    Options options = read_options(text);
    Shaped *shaped = fuzz_handle();
    if (shaped_analyze(shaped, &source, &(ShapedOptions){options.items, options.count}) ==
        SHAPED_OK)
        try_writers(shaped, &source, &options);
    else
        insist(*shaped_error(shaped), "a refusal says why", source.bytes);
    free(text);
    free((void *)source.bytes.data);
}

void fuzz_json(ShapedBytes input) {
    fuzz_graph(SHAPED_FORMAT_JSON, input);
}

void fuzz_onnx(ShapedBytes input) {
    fuzz_graph(SHAPED_FORMAT_ONNX, input);
}

void fuzz_mlir(ShapedBytes input) {
    fuzz_graph(SHAPED_FORMAT_MLIR, input);
}

void fuzz_bytecode(ShapedBytes input) {
    fuzz_graph(SHAPED_FORMAT_BYTECODE, input);
}

void fuzz_exported(ShapedBytes input) {
    fuzz_graph(SHAPED_FORMAT_EXPORTED, input);
}

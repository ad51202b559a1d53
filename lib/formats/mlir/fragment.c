#include "formats/mlir/fragment.h"

#include "formats/mlir/parser.h"

// Whether `read` takes all of the text. What it makes may point into the text.
static bool read_fragment(TypeTable *types, Str text, void (*read)(MlirParser *, void *),
                          void *result) {
    static const MlirSyntax *const no_syntaxes[] = {NULL};
    MlirParser parser = {.graph =
                             &(Graph){.arena = types->arena, .dims = types->dims, .types = types},
                         .arena = types->arena,
                         .syntaxes = no_syntaxes,
                         .begin = text.data,
                         .end = text.data + text.size,
                         .draft = &(Draft){0}};
    scan_past(&parser, text.data);
    return scan_try(&parser, read, result) && scan_is_done(&parser);
}

// A dialect's type is taken to be the whole text, without scanning for its end: in a JSON graph it
// may hold `n//2`, which MLIR would take for a comment.
static void read_type(MlirParser *parser, void *result) {
    const Type **type = result;
    if (parser->cursor.next != '!') {
        *type = mlir_type(parser);
        return;
    }
    const char *name = parser->cursor.at + 1, *end = scan_run(parser, name, CHAR_NAME);
    Type model = {TYPE_OPAQUE, .shape = shape_unknown(),
                  .spelling = {parser->begin, (size_t)(parser->end - parser->begin)}};
    model.parameters = read_type_parameters(parser, (Str){name, (size_t)(end - name)},
                                            end < parser->end ? end : NULL);
    *type = type_intern(parser->graph->types, &model);
    scan_past(parser, parser->end);
}

const Type *mlir_type_spelled(TypeTable *types, Str text) {
    const Type *type = map_get(&types->by_spelling, text);
    if (type)
        return type;
    text = arena_str(types->arena, text);
    if (!read_fragment(types, text, read_type, &type) ||
        !(type_is_memref(type) || str_equal(type->spelling, text)))
        type = type_opaque(types, text);
    return *map_slot(types->arena, &types->by_spelling, text) = (void *)type;
}

static void read_map(MlirParser *parser, void *map) {
    *(const AffineMap **)map = read_affine_map(parser).map;
}

const AffineMap *mlir_affine_map_spelled(TypeTable *types, Str text) {
    const AffineMap *map = NULL;
    return affine_is_spelled_by(text) &&
                   read_fragment(types, arena_str(types->arena, text), read_map, &map)
               ? map
               : NULL;
}

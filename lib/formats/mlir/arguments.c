// The attributes of functions' arguments and results. Few are ever wanted, so the pretty form's are
// skipped where they stand, and read if a dialect asks for them.
#include "formats/mlir/parser.h"

typedef struct ArgumentAttrs {
    const char *opener; // the `{` in the pretty form
    Attr dictionary;    // in the generic form
} ArgumentAttrs;

static void note(MlirParser *parser, const Value *argument, ArgumentAttrs attrs) {
    *map_slot_copying(parser->arena, &parser->argument_attrs, KEY_OF(argument->id)) =
        arena_copy(parser->arena, &attrs, sizeof attrs);
}

// A result is known by where its function begins, and its position. No value's id is this long.
typedef struct ResultKey {
    uint32_t function_begin, position;
} ResultKey;

static void note_result(MlirParser *parser, size_t position, ArgumentAttrs attrs) {
    ResultKey key = {scan_offset(parser, parser->draft->begin), (uint32_t)position};
    *map_slot_copying(parser->arena, &parser->argument_attrs, KEY_OF(key)) =
        arena_copy(parser->arena, &attrs, sizeof attrs);
}

void skip_result_attrs(MlirParser *parser) {
    note_result(parser, parser->results.count - parser->draft->results - 1,
                (ArgumentAttrs){parser->cursor.at});
    scan_brackets(parser);
}

void note_argument_attrs(MlirParser *parser) {
    const Draft *draft = parser->draft;
    const Attr *listed = mlir_find_attr(parser, "arg_attrs");
    Values inputs = draft->regions ? draft->regions->inputs : (Values){0};
    for (int i = 0; i < inputs.count; i++) {
        size_t place = draft->arguments + (size_t)i;
        if (listed && listed->kind == ATTR_LIST && i < listed->count)
            note(parser, inputs.items[i], (ArgumentAttrs){.dictionary = listed->items[i]});
        else if (place < parser->arguments.count && parser->arguments.items[place].attributes)
            note(parser, inputs.items[i],
                 (ArgumentAttrs){parser->arguments.items[place].attributes});
    }
    listed = mlir_find_attr(parser, "res_attrs");
    for (int i = 0; listed && listed->kind == ATTR_LIST && i < listed->count; i++)
        note_result(parser, (size_t)i, (ArgumentAttrs){.dictionary = listed->items[i]});
}

static void read_dictionary(MlirParser *parser, void *result) {
    ArgumentAttrs *attrs = result;
    scan_past(parser, attrs->opener);
    attrs->dictionary = read_attr(parser);
}

static const Attr *noted_attr(MlirParser *parser, Str key, const char *name) {
    ArgumentAttrs *attrs = map_get(&parser->argument_attrs, key);
    if (attrs && attrs->opener) {
        Draft *outer = parser->draft;
        parser->draft = &(Draft){0};
        (void)scan_try(parser, read_dictionary, attrs);
        parser->draft = outer;
        attrs->opener = NULL;
    }
    return attrs ? attr_item(&attrs->dictionary, name) : NULL;
}

const Attr *mlir_argument_attr(MlirParser *parser, const Value *argument, const char *name) {
    return noted_attr(parser, KEY_OF(argument->id), name);
}

const Attr *mlir_result_attr(MlirParser *parser, const Function *function, int result,
                             const char *name) {
    ResultKey key = {function->span.begin, (uint32_t)result};
    return noted_attr(parser, KEY_OF(key), name);
}

void let_dialects_finish(MlirParser *parser) {
    for (const MlirSyntax *const *syntax = parser->syntaxes; *syntax; syntax++)
        if ((*syntax)->finish)
            (*syntax)->finish(parser, parser->graph->entry);
}

// The attributes of functions' arguments. Few are ever wanted, so the pretty form's are skipped
// where they stand, and read if a dialect asks for them.
#include "formats/mlir/parser.h"

typedef struct ArgumentAttrs {
    const char *opener; // the `{` in the pretty form
    Attr dictionary;    // in the generic form
} ArgumentAttrs;

static void note(MlirParser *parser, const Value *argument, ArgumentAttrs attrs) {
    *map_slot_copying(parser->arena, &parser->argument_attrs, KEY_OF(argument->id)) =
        arena_copy(parser->arena, &attrs, sizeof attrs);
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
}

static void read_dictionary(MlirParser *parser, void *result) {
    ArgumentAttrs *attrs = result;
    scan_past(parser, attrs->opener);
    attrs->dictionary = read_attr(parser);
}

const Attr *mlir_argument_attr(MlirParser *parser, const Value *argument, const char *name) {
    ArgumentAttrs *attrs = map_get(&parser->argument_attrs, KEY_OF(argument->id));
    if (attrs && attrs->opener) {
        Draft *outer = parser->draft;
        parser->draft = &(Draft){0};
        (void)scan_try(parser, read_dictionary, attrs);
        parser->draft = outer;
        attrs->opener = NULL;
    }
    return attrs ? attr_item(&attrs->dictionary, name) : NULL;
}

void let_dialects_finish(MlirParser *parser) {
    for (const MlirSyntax *const *syntax = parser->syntaxes; *syntax; syntax++)
        if ((*syntax)->finish)
            (*syntax)->finish(parser, parser->graph->entry);
}

// Guesses the pretty form of an op that no table describes. Values, dictionaries and regions are
// recognised by their syntax. Result types are taken only where they are unambiguous.
#include "formats/mlir/parser.h"

typedef struct Unknown {
    size_t brackets;     // open ones
    bool has_arrow;      // the draft's results are the types after an arrow
    bool in_parameters;  // between the parentheses of `@name(...)`
    Array(Attr) symbols; // those it names, which may be functions that it calls
} Unknown;

static bool is_at_end(const MlirParser *parser, const Unknown *op) {
    const Cursor *cursor = &parser->cursor;
    if (scan_is_done(parser) || cursor->next == '}')
        return true;
    if (op->brackets > 0)
        return false;
    // Where names may lack their dialect, only the indentation tells an op from a continuation.
    if (parser->default_dialect.size && char_is(cursor->next, CHAR_LETTER) &&
        scan_starts_line(parser) && !scan_sees(parser, str_of("else")) &&
        !scan_sees(parser, str_of("attributes")) &&
        indent_of(parser, cursor->at) <= indent_of(parser, parser->draft->begin))
        return true;
    // On the same line, only named results mark another op.
    bool may_start_here = scan_starts_line(parser) ||
                          (cursor->next == '%' && cursor->last_end[-1] != ',' &&
                           (mlir_operand_count(parser) > 0 || mlir_result_type(parser, 0)));
    return may_start_here && starts_statement(parser, cursor->at);
}

// A name that is followed by `=`, or is undefined, is an argument of a region that may follow. A
// parameter `%a: type`, as of an `llvm.func`, is never an operand.
static void read_value(MlirParser *parser, const Unknown *op) {
    read_use(parser);
    Use use = parser->uses.items[parser->uses.count - 1];
    bool is_parameter = op->in_parameters && parser->cursor.next == ':';
    if (use.value && parser->cursor.next != '=' && !is_parameter)
        return;
    Argument argument = {use.span, .use = -1};
    if (op->brackets > 0 && scan_accept(parser, ':'))
        argument.written = read_written_type(parser);
    array_push(parser->arena, &parser->arguments, argument);
    parser->uses.count -= is_parameter;
}

// Leaves out the names that turn out to be the region's arguments.
static void drop_undefined_uses(MlirParser *parser) {
    size_t kept = parser->draft->uses;
    for (size_t i = kept; i < parser->uses.count; i++)
        if (parser->uses.items[i].value &&
            scan_char_at(
                parser, scan_blanks(parser, parser->begin + parser->uses.items[i].span.end)) != '=')
            parser->uses.items[kept++] = parser->uses.items[i];
    parser->uses.count = kept;
}

static void read_entries(MlirParser *parser, __attribute__((unused)) void *result) {
    read_attr_entries(parser);
}

static void read_braces(MlirParser *parser) {
    Cursor brace = parser->cursor;
    scan_past(parser, brace.at + 1);
    bool ends_line = scan_starts_line(parser) || scan_is_done(parser);
    if (parser->cursor.next == '^') // the label lists the arguments
        parser->arguments.count = parser->draft->arguments;
    bool is_keyed = parser->cursor.next == '"'; // `{"name" = %value}`
    bool is_region =
        starts_statement(parser, parser->cursor.at) || (ends_line && parser->cursor.next == '}');
    parser->cursor = brace;
    if (!is_region && scan_try(parser, read_entries, NULL))
        return;
    if (!is_region && (!ends_line || is_keyed)) {
        scan_brackets(parser);
        return;
    }
    drop_undefined_uses(parser);
    read_region(parser);
    parser->arguments.count = parser->draft->arguments;
}

static void read_types(MlirParser *parser, __attribute__((unused)) void *result) {
    read_result_types(parser, true);
}

// Makes the types at the cursor the draft's results. False, without moving, if there are none.
static bool take_types(MlirParser *parser) {
    size_t first = parser->draft->results, before = parser->results.count;
    if (!scan_try(parser, read_types, NULL)) {
        parser->results.count = before;
        return false;
    }
    for (size_t i = before; i < parser->results.count; i++)
        parser->results.items[first++] = parser->results.items[i];
    parser->results.count = first;
    return true;
}

static void read_symbol_use(MlirParser *parser, Unknown *op) {
    array_push(parser->arena, &op->symbols, mlir_attribute(parser));
    if (op->brackets == 0)
        op->in_parameters = parser->cursor.next == '(';
}

static void read_outer_token(MlirParser *parser, Unknown *op) {
    if (mlir_accept(parser, "->") || mlir_accept(parser, "to") || mlir_accept(parser, "into")) {
        op->has_arrow |= take_types(parser);
    } else if (scan_accept(parser, ':')) {
        if (!op->has_arrow)
            take_types(parser);
    } else {
        const char *at = parser->cursor.at;
        scan_location(parser);
        if (parser->cursor.at == at)
            scan_past(parser, scan_run(parser, at + 1, char_is(*at, CHAR_WORD) ? CHAR_WORD : 0));
    }
}

static void read_token(MlirParser *parser, Unknown *op) {
    const char *at = parser->cursor.at;
    char next = parser->cursor.next;
    if (next == '%') {
        read_value(parser, op);
    } else if (next == '{' && op->in_parameters) {
        scan_brackets(parser);
    } else if (next == '{') {
        read_braces(parser);
    } else if (next == '@') {
        read_symbol_use(parser, op);
    } else if (next == '"') {
        scan_string(parser);
    } else if (next == '(' || next == '[' || next == '<') {
        op->brackets++;
        scan_past(parser, at + 1);
    } else if (next == ')' || next == ']' || next == '>') {
        op->brackets -= op->brackets > 0;
        op->in_parameters &= op->brackets > 0;
        scan_past(parser, at + 1);
    } else if (op->brackets == 0) {
        read_outer_token(parser, op);
    } else if (!mlir_accept(parser, "->")) {
        scan_past(parser, at + 1);
    }
}

// Without an arrow, a type that an operand has, or may have, could be written for that operand.
static bool may_be_for_operand(const MlirParser *parser, const Type *type) {
    budget_spend(parser->arena->budget, (size_t)mlir_operand_count(parser));
    for (int i = 0; i < mlir_operand_count(parser); i++)
        if (!mlir_operand_type(parser, i) || mlir_operand_type(parser, i) == type)
            return true;
    return false;
}

void read_unknown_form(MlirParser *parser) {
    Unknown op = {0};
    parser->draft->is_guessed = true;
    while (!is_at_end(parser, &op)) {
        if (op.brackets > 0 && scan_starts_line(parser) &&
            starts_statement(parser, parser->cursor.at))
            break;
        read_token(parser, &op);
    }
    if (op.brackets > 0)
        mlir_fail(parser, "a closing bracket");
    if (op.symbols.count)
        mlir_set_attr(
            parser, "symbols",
            (Attr){.kind = ATTR_LIST, .count = (int)op.symbols.count, .items = op.symbols.items});

    size_t first = parser->draft->results, named = draft_named_results(parser);
    bool is_clear = parser->results.count - first == named;
    for (size_t i = first; is_clear && !op.has_arrow && i < parser->results.count; i++)
        is_clear = !may_be_for_operand(parser, parser->results.items[i].type);
    if (!is_clear)
        parser->results.count = first;
    while (parser->results.count - first < named)
        mlir_add_result(parser, NULL);
}

// `affine_map<...>` and `affine_set<...>`, by recursive descent.
#include "formats/mlir/affine.h"

#include "formats/mlir/parser.h"

typedef struct MapReader {
    MlirParser *parser;
    Map positions; // of the dimensions and symbols, by name
    Attr names;    // or else a list of them, where there are too few to be worth a map
    Array(AffineNode) nodes;
    Array(AffineResult) results;
} MapReader;

static int read_sum(MapReader *reader);

static int add_node(MapReader *reader, AffineNode node) {
    array_push(reader->parser->arena, &reader->nodes, node);
    return (int)reader->nodes.count - 1;
}

// -1 if it is none.
static int position_of(const MapReader *reader, Str name) {
    budget_spend(reader->parser->arena->budget, (size_t)reader->names.count);
    for (int i = 0; i < reader->names.count; i++)
        if (str_equal(reader->names.items[i].string, name))
            return i;
    const int *position = map_get(&reader->positions, name);
    return position ? *position : -1;
}

static int read_operand(MapReader *reader) {
    MlirParser *parser = reader->parser;
    const char *begin = parser->cursor.at;
    if (char_is(parser->cursor.next, CHAR_LETTER)) {
        Str name = mlir_word(parser);
        int position = position_of(reader, name);
        if (position < 0)
            scan_reject(parser, begin, "`%.*s` is no dimension or symbol here", STR_ARGS(name));
        return add_node(reader, (AffineNode){AFFINE_ARGUMENT, .value = position});
    }
    bool is_negated = parser->cursor.next == '-';
    if (is_negated ? char_is(scan_char_at(parser, begin + 1), CHAR_DIGIT)
                   : parser->cursor.next != '(')
        return add_node(reader, (AffineNode){AFFINE_CONSTANT, .value = mlir_integer(parser)});
    scan_enter(parser, "expressions");
    scan_past(parser, begin + 1);
    int node = is_negated ? read_operand(reader) : read_sum(reader);
    if (is_negated) {
        int zero = add_node(reader, (AffineNode){AFFINE_CONSTANT});
        node = add_node(reader, (AffineNode){AFFINE_SUB, zero, node});
    } else {
        scan_expect(parser, ')');
    }
    parser->depth--;
    return node;
}

static int read_product(MapReader *reader) {
    MlirParser *parser = reader->parser;
    for (int left = read_operand(reader);;) {
        AffineKind kind = scan_accept(parser, '*')          ? AFFINE_MUL
                          : mlir_accept(parser, "floordiv") ? AFFINE_FLOOR_DIV
                          : mlir_accept(parser, "ceildiv")  ? AFFINE_CEIL_DIV
                          : mlir_accept(parser, "mod")      ? AFFINE_MOD
                                                            : AFFINE_CONSTANT;
        if (kind == AFFINE_CONSTANT)
            return left;
        left = add_node(reader, (AffineNode){kind, left, read_operand(reader)});
    }
}

static int read_sum(MapReader *reader) {
    MlirParser *parser = reader->parser;
    int left = read_product(reader);
    while (parser->cursor.next == '+' || parser->cursor.next == '-') {
        AffineKind kind = parser->cursor.next == '+' ? AFFINE_ADD : AFFINE_SUB;
        scan_past(parser, parser->cursor.at + 1);
        left = add_node(reader, (AffineNode){kind, left, read_product(reader)});
    }
    return left;
}

// `a >= b`, `a <= b` or `a == b`, as a difference to compare with 0.
static AffineResult read_constraint(MapReader *reader) {
    MlirParser *parser = reader->parser;
    int left = read_sum(reader);
    char relation = parser->cursor.next;
    if (!scan_accept(parser, '>') && !scan_accept(parser, '<') && !scan_accept(parser, '='))
        mlir_fail(parser, "`>=`, `<=` or `==`");
    scan_expect(parser, '=');
    int right = read_sum(reader);
    AffineNode difference = {AFFINE_SUB, relation == '<' ? right : left,
                             relation == '<' ? left : right};
    return (AffineResult){add_node(reader, difference), relation == '='};
}

// The names up to `closer`, numbered from `first`. Returns how many there are.
static int read_arguments(MapReader *reader, int first, char closer) {
    MlirParser *parser = reader->parser;
    int position = first;
    for (bool more = parser->cursor.next != closer; more; more = scan_accept(parser, ',')) {
        Str name = mlir_word(parser);
        *map_slot(parser->arena, &reader->positions, name) =
            arena_copy(parser->arena, &position, sizeof position);
        position++;
    }
    scan_expect(parser, closer);
    return position - first;
}

Attr read_affine_map(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    MapReader reader = {parser};
    AffineMap *map = arena_new(parser->arena, AffineMap);
    map->is_set = str_is(mlir_word(parser), "affine_set");
    scan_expect(parser, '<');
    scan_expect(parser, '(');
    map->dim_count = read_arguments(&reader, 0, ')');
    if (scan_accept(parser, '['))
        map->symbol_count = read_arguments(&reader, map->dim_count, ']');
    mlir_expect(parser, map->is_set ? ":" : "->");
    scan_expect(parser, '(');
    for (bool more = parser->cursor.next != ')'; more; more = scan_accept(parser, ',')) {
        AffineResult result =
            map->is_set ? read_constraint(&reader) : (AffineResult){read_sum(&reader)};
        array_push(parser->arena, &reader.results, result);
    }
    scan_expect(parser, ')');
    scan_expect(parser, '>');
    map->nodes = reader.nodes.items;
    map->node_count = (int)reader.nodes.count;
    map->results = reader.results.items;
    map->result_count = (int)reader.results.count;
    map->text = scan_text_from(parser, begin);
    return (Attr){.kind = ATTR_AFFINE_MAP, .map = map};
}

Attr mlir_affine_expression(MlirParser *parser, Attr names) {
    const char *begin = parser->cursor.at;
    MapReader reader = {parser, .names = names};
    AffineResult result = {read_sum(&reader)};
    if (reader.nodes.items[result.node].kind == AFFINE_CONSTANT)
        return attr_of_int(reader.nodes.items[result.node].value);

    Buffer text = {parser->arena};
    put_text(&text, "affine_map<()[");
    budget_spend(parser->arena->budget, (size_t)names.count);
    for (int i = 0; i < names.count; i++) {
        put_text(&text, i ? ", " : "");
        put_str(&text, names.items[i].string);
    }
    put_text(&text, "] -> (");
    put_str(&text, scan_text_from(parser, begin));
    put_text(&text, ")>");
    AffineMap map = {.symbol_count = names.count,
                     .result_count = 1,
                     .node_count = (int)reader.nodes.count,
                     .nodes = reader.nodes.items,
                     .results = arena_copy(parser->arena, &result, sizeof result),
                     .text = buffer_str(&text)};
    return (Attr){.kind = ATTR_AFFINE_MAP, .map = arena_copy(parser->arena, &map, sizeof map)};
}

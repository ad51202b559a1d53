// Affine maps written inline with SSA values, as in `affine.load %m[%i + 1]`. Each is rewritten as
// the `affine_map<...>` of the generic form, which is then parsed.
#include "formats/mlir/affine.h"

#include "formats/mlir/fragment.h"
#include "formats/mlir/parser.h"

// The distinct values that are a map's dimensions, or its symbols.
typedef struct MapOperands {
    char letter; // of their names in the map
    Array(Use) uses;
    Map positions;
} MapOperands;

static Attr map_spelled(MlirParser *parser, Buffer *text, const char *begin) {
    Str spelling = buffer_str(text);
    void **slot = map_slot(parser->arena, &parser->affine_maps, spelling);
    *slot = *slot ? *slot : (void *)mlir_affine_map_spelled(parser->graph->types, spelling);
    if (!*slot)
        scan_reject(parser, begin, "this is no list of affine expressions");
    return (Attr){.kind = ATTR_AFFINE_MAP, .map = *slot};
}

Attr mlir_bare_affine_map(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    while (parser->cursor.next == '(' || parser->cursor.next == '[' || mlir_accept(parser, "->"))
        if (parser->cursor.next == '(' || parser->cursor.next == '[')
            scan_brackets(parser);
    if (parser->cursor.at == begin)
        mlir_fail(parser, "an affine map");
    Buffer text = {parser->arena};
    put_text(&text, "affine_map<");
    put_str(&text, scan_text_from(parser, begin));
    put_char(&text, '>');
    return map_spelled(parser, &text, begin);
}

Attr mlir_affine_bound(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    Buffer text = {parser->arena};
    if (parser->cursor.next == '%') {
        read_use(parser);
        put_text(&text, "affine_map<()[s0] -> (s0");
    } else {
        put_text(&text, "affine_map<() -> (");
        put_int(&text, mlir_integer(parser));
    }
    put_text(&text, ")>");
    return map_spelled(parser, &text, begin);
}

static void take_value(MlirParser *parser, MapOperands *operands, Buffer *out) {
    read_use(parser);
    Use use = parser->uses.items[--parser->uses.count];
    void **slot = map_slot(parser->arena, &operands->positions, scan_text_of(parser, use.span));
    if (!*slot) {
        *slot = arena_copy(parser->arena, &operands->uses.count, sizeof(size_t));
        array_push(parser->arena, &operands->uses, use);
    }
    put_char(out, operands->letter);
    put_int(out, (int64_t) * (const size_t *)*slot);
}

// Adds them to the op, and writes `d0, d1`.
static void add_operands(MlirParser *parser, const MapOperands *operands, Buffer *out) {
    for (size_t i = 0; i < operands->uses.count; i++) {
        array_push(parser->arena, &parser->uses, operands->uses.items[i]);
        put_text(out, i ? ", " : "");
        put_char(out, operands->letter);
        put_int(out, (int64_t)i);
    }
}

// Copies one expression, up to the comma or the bracket that ends it.
static void copy_expression(MlirParser *parser, MapOperands *dims, MapOperands *symbols,
                            Buffer *out) {
    put_text(out, out->size ? ", " : "");
    const char *begin = parser->cursor.at;
    for (size_t depth = 0; depth || !strchr(",)]", parser->cursor.next);) {
        const char *at = parser->cursor.at;
        char next = parser->cursor.next;
        put_text(out, at > begin && at > parser->cursor.last_end ? " " : "");
        if (next == '%') {
            take_value(parser, dims, out);
        } else if (mlir_accept(parser, "symbol")) {
            scan_expect(parser, '(');
            take_value(parser, symbols, out);
            scan_expect(parser, ')');
        } else if (next && (char_is(next, CHAR_WORD) || strchr("+-*()", next))) {
            depth += (next == '(') - (next == ')');
            scan_past(parser, char_is(next, CHAR_WORD) ? scan_run(parser, at, CHAR_WORD) : at + 1);
            put_str(out, scan_text_from(parser, at));
        } else {
            mlir_fail(parser, "an affine expression");
        }
    }
}

Attr mlir_affine_map_of_values(MlirParser *parser, Attr *groups) {
    const char *begin = parser->cursor.at;
    MapOperands dims = {'d'}, symbols = {'s'};
    Buffer results = {parser->arena}, text = {parser->arena};
    Array(int64_t) sizes = {0};
    char closer = groups ? ')' : ']';
    scan_expect(parser, groups ? '(' : '[');
    for (bool more = parser->cursor.next != closer; more; more = scan_accept(parser, ',')) {
        bool is_group = groups && (mlir_accept(parser, "min") || mlir_accept(parser, "max"));
        int64_t size = 0;
        if (is_group)
            scan_expect(parser, '(');
        do {
            copy_expression(parser, &dims, &symbols, &results);
            size++;
        } while (is_group && scan_accept(parser, ','));
        if (is_group)
            scan_expect(parser, ')');
        array_push(parser->arena, &sizes, size);
    }
    scan_expect(parser, closer);
    if (groups)
        *groups = mlir_ints(parser, sizes.items, sizes.count);

    put_text(&text, "affine_map<(");
    add_operands(parser, &dims, &text);
    put_text(&text, symbols.uses.count ? ")[" : ")");
    add_operands(parser, &symbols, &text);
    put_text(&text, symbols.uses.count ? "] -> (" : " -> (");
    put_str(&text, buffer_str(&results));
    put_text(&text, ")>");
    return map_spelled(parser, &text, begin);
}

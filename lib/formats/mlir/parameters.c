// What stands between the angle brackets of a `vector` or a dialect's type. Most dialects keep to
// one grammar, which ir/parameters.h describes; quantized types have their own.
#include "formats/mlir/parser.h"

static void push_named(MlirParser *parser, const char *name, Attr value) {
    attrs_push(parser, attr_named(name, value));
}

static Attr attr_of_type(const Type *type) {
    return (Attr){.kind = ATTR_TYPE, .type = type};
}

// A number, or the text of an expression: a JSON graph may write `[0, n + 1]`.
static Attr read_bound(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end = begin;
    bool is_number = true;
    for (int depth = 0; end < parser->end && *end != ']' && (depth || *end != ','); end++) {
        depth += (*end == '(') - (*end == ')');
        is_number &= char_is(*end, CHAR_DIGIT) || *end <= ' ' || (*end == '-' && end == begin);
    }
    if (is_number)
        return attr_of_int(mlir_integer(parser));
    scan_past(parser, end);
    return attr_of_string(str_trim(scan_text_from(parser, begin)));
}

// Whether `4x`, `?x` or `[...]x` is next.
static bool is_at_axis(MlirParser *parser) {
    Cursor start = parser->cursor;
    const char *closer =
        start.next == '[' ? memchr(start.at, ']', (size_t)(parser->end - start.at)) : NULL;
    if (closer)
        scan_past(parser, closer + 1);
    else if (!scan_accept(parser, '?') && char_is(start.next, CHAR_DIGIT))
        scan_past(parser, scan_run(parser, start.at, CHAR_DIGIT));
    bool is_axis = parser->cursor.at != start.at && parser->cursor.next == 'x';
    parser->cursor = start;
    return is_axis;
}

static Attr read_axis(MlirParser *parser) {
    if (!scan_accept(parser, '['))
        return (Attr){.kind = ATTR_INT, .integer = read_size(parser)};
    size_t first = parser->attrs.count;
    do {
        attrs_push(parser, read_bound(parser));
    } while (scan_accept(parser, ','));
    scan_expect(parser, ']');
    return attrs_pop_list(parser, first);
}

// `4x?x`, or `4x?` if no element type follows.
static Attr read_axes(MlirParser *parser) {
    size_t first = parser->attrs.count;
    while (is_at_axis(parser)) {
        attrs_push(parser, read_axis(parser));
        scan_expect(parser, 'x');
    }
    if (parser->cursor.next == '?' || char_is(parser->cursor.next, CHAR_DIGIT))
        attrs_push(parser, read_axis(parser));
    return attrs_pop_list(parser, first);
}

static void read_element(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    push_named(parser, "element", attr_of_type(mlir_type(parser)));
    push_named(parser, "element_spelling",
               attr_of_string(aliases_expanded(parser, scan_text_from(parser, begin))));
}

// `<4x?xf32, ...`, or `<f32, ...` where a shape has no axes.
static void read_shaped(MlirParser *parser) {
    push_named(parser, "shape", read_axes(parser));
    read_element(parser);
}

static bool is_at_type(const MlirParser *parser) {
    const char *at = parser->cursor.at;
    return parser->cursor.next == '!' ||
           is_type_word((Str){at, (size_t)(scan_run(parser, at, CHAR_WORD) - at)});
}

static void read_parameter(MlirParser *parser, bool is_first) {
    if (is_first && (is_at_axis(parser) || is_at_type(parser))) {
        read_shaped(parser);
        return;
    }
    Attr value = is_at_axis(parser)           ? read_axes(parser)
                 : parser->cursor.next == '<' ? mlir_enum(parser)
                 : scan_accept(parser, '*')   ? attr_of_string(str_of("*"))
                                              : read_attr(parser);
    if (is_first && mlir_accept(parser, "of")) {
        push_named(parser, "shape", value);
        read_element(parser);
        return;
    }
    Str name = {0};
    if (value.kind == ATTR_STRING && scan_accept(parser, '=')) {
        name = value.string;
        value = read_attr(parser);
    }
    value.name = name;
    attrs_push(parser, value);
}

static void read_usual_parameters(MlirParser *parser, __attribute__((unused)) void *result) {
    scan_expect(parser, '<');
    read_parameter(parser, true);
    while (scan_accept(parser, ','))
        read_parameter(parser, false);
    scan_expect(parser, '>');
}

// `0.5:3`, or `{0.5:3, 0.25}`.
static void read_scales(MlirParser *parser) {
    Array(double) scales = {0};
    Array(int64_t) zero_points = {0};
    bool is_list = scan_accept(parser, '{');
    do {
        double scale;
        if (!number_as_float(scan_number(parser), DTYPE_F64, &scale))
            mlir_fail(parser, "a scale");
        int64_t zero_point = scan_accept(parser, ':') ? mlir_integer(parser) : 0;
        array_push(parser->arena, &scales, scale);
        array_push(parser->arena, &zero_points, zero_point);
    } while (is_list && scan_accept(parser, ','));
    push_named(parser, "scales",
               (Attr){.kind = ATTR_FLOATS, .count = (int)scales.count, .floats = scales.items});
    push_named(parser, "zero_points", mlir_ints(parser, zero_points.items, zero_points.count));
}

// `<i8<-127:127>:f32:1, {0.5:3, 0.25}>`. The range is not kept, nor are scales by blocks.
static void read_quantization(MlirParser *parser, __attribute__((unused)) void *result) {
    scan_expect(parser, '<');
    Str storage = mlir_word(parser);
    if (str_starts_with(storage, "u") && !str_starts_with(storage, "ui"))
        storage =
            arena_printf(parser->arena, "ui%.*s", STR_ARGS(str_slice(storage, 1, storage.size)));
    push_named(parser, "storage",
               attr_of_type(scalar_type(parser, dtype_named(parser->graph->types, storage))));
    if (parser->cursor.next == '<')
        scan_brackets(parser);
    if (scan_accept(parser, ':'))
        push_named(parser, "expressed", attr_of_type(mlir_type(parser)));
    if (scan_accept(parser, ':') && parser->cursor.next != '{')
        push_named(parser, "axis", attr_of_int(mlir_integer(parser)));
    if (scan_accept(parser, ','))
        read_scales(parser);
}

const Attr *read_type_parameters(MlirParser *parser, Str name, const char *opener) {
    size_t first = parser->attrs.count;
    push_named(parser, "#", attr_of_string(arena_str(parser->arena, name)));
    if (opener) {
        Cursor end = parser->cursor;
        bool is_quantized = str_is(name, "quant.uniform") || str_is(name, "quant.any");
        scan_past(parser, opener);
        (void)scan_try(parser, is_quantized ? read_quantization : read_usual_parameters, NULL);
        parser->cursor = end;
    }
    Attr parameters = attrs_pop(parser, ATTR_DICT, first);
    return arena_copy(parser->arena, &parameters, sizeof parameters);
}

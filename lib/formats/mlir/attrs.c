// MLIR's attributes; syntax.h says what each form becomes. The items of a list or a dictionary
// gather on parser->attrs, and move to the arena once they are counted.
#include "formats/mlir/parser.h"
#include "ir/parameters.h"

static Attr read_any(MlirParser *parser, bool is_in_dictionary);

static Attr attr_of_float(double real) {
    return (Attr){.kind = ATTR_FLOAT, .real = real};
}

void attrs_push(MlirParser *parser, Attr attr) {
    array_push(parser->arena, &parser->attrs, attr);
}

Attr attrs_pop(MlirParser *parser, AttrKind kind, size_t first) {
    size_t count = parser->attrs.count - first;
    parser->attrs.count = first;
    Attr attr = {.kind = kind, .count = (int)count};
    if (count)
        attr.items = arena_copy(parser->arena, parser->attrs.items + first, count * sizeof(Attr));
    return attr;
}

Attr attrs_pop_list(MlirParser *parser, size_t first) {
    size_t count = parser->attrs.count - first;
    if (count == 0)
        return mlir_ints(parser, NULL, 0);
    const Attr *items = parser->attrs.items + first;
    AttrKind kind = items[0].kind;
    for (size_t i = 0; i < count; i++)
        if (items[i].kind != kind || (kind != ATTR_INT && kind != ATTR_FLOAT))
            return attrs_pop(parser, ATTR_LIST, first);
    parser->attrs.count = first;
    if (kind == ATTR_FLOAT) {
        double *floats = arena_raw_array(parser->arena, double, count);
        for (size_t i = 0; i < count; i++)
            floats[i] = items[i].real;
        return (Attr){.kind = ATTR_FLOATS, .count = (int)count, .floats = floats};
    }
    int64_t *ints = arena_raw_array(parser->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        ints[i] = items[i].integer;
    return (Attr){.kind = ATTR_INTS, .count = (int)count, .ints = ints};
}

Attr mlir_ints(MlirParser *parser, const int64_t *ints, size_t count) {
    int64_t *copy = arena_raw_array(parser->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        copy[i] = dim_of_int(ints[i]);
    return (Attr){.kind = ATTR_INTS, .count = (int)count, .ints = copy};
}

Attr mlir_dict(MlirParser *parser, const char *kind, const Attr *items, size_t count) {
    size_t first = parser->attrs.count;
    attrs_push(parser, attr_named("#", attr_of_string(str_of(kind))));
    for (size_t i = 0; i < count; i++)
        attrs_push(parser, items[i]);
    return attrs_pop(parser, ATTR_DICT, first);
}

// `type` is NULL if none is written. A number that does not fit an Attr is kept as a string.
static Attr number_attr(const MlirParser *parser, Number number, const Type *type) {
    const DTypeInfo *dtype = type ? dtype_info(parser->graph->types, type->dtype) : NULL;
    int64_t integer;
    double real;
    if (number.is_float || (dtype && dtype->class == CLASS_FLOAT)) {
        if (number_as_float(number, type ? type->dtype : DTYPE_F64, &real))
            return attr_of_float(real);
    } else if (number_as_int(number, dtype && dtype->bits ? dtype : NULL, &integer) &&
               (integer >= 0 || !dtype || dtype->class != CLASS_UNSIGNED)) {
        return attr_of_int(integer);
    }
    if (number.is_negative)
        return attr_of_string(arena_printf(parser->arena, "-%.*s", STR_ARGS(number.text)));
    return attr_of_string(number.text);
}

static Attr read_number(MlirParser *parser, bool may_have_type) {
    Cursor start = parser->cursor;
    int64_t small;
    if (scan_small_integer(parser, &small) && !(may_have_type && parser->cursor.next == ':'))
        return attr_of_int(small);
    parser->cursor = start;
    Number number = scan_number(parser);
    const Type *type = may_have_type && scan_accept(parser, ':') ? mlir_type(parser) : NULL;
    return number_attr(parser, number, type);
}

// Up to, and not past, `closer`.
static Attr read_items(MlirParser *parser, char closer) {
    size_t first = parser->attrs.count;
    if (parser->cursor.next != closer) {
        do {
            attrs_push(parser, read_any(parser, true));
        } while (scan_accept(parser, ','));
    }
    return attrs_pop_list(parser, first);
}

// After `array`: `<i64: 1, 2>`.
static Attr read_array(MlirParser *parser) {
    size_t first = parser->attrs.count;
    scan_expect(parser, '<');
    const Type *type = mlir_type(parser);
    if (scan_accept(parser, ':')) {
        do {
            bool is_word = char_is(parser->cursor.next, CHAR_LETTER);
            attrs_push(parser, is_word ? read_any(parser, false)
                                       : number_attr(parser, scan_number(parser), type));
        } while (scan_accept(parser, ','));
    }
    scan_expect(parser, '>');
    return attrs_pop_list(parser, first);
}

// A vector's elements are not decoded, but linalg and affine take some lists as a vector or a
// tensor alike. So the constant at `start` is read again, as a tensor.
static Attr vector_as_tensor(MlirParser *parser, Cursor start, Attr attr) {
    const Attr *shape = type_parameter(attr.tensor->type, "shape");
    const Type *element = type_held(attr.tensor->type, "element");
    if (!element || !shape || shape->kind != ATTR_INTS || shape->count != 1 || shape->ints[0] < 0)
        return attr;
    Cursor end = parser->cursor;
    parser->cursor = start;
    attr = mlir_elements(parser,
                         type_tensor(parser->graph->types, element->dtype, SHAPE(shape->ints[0])));
    parser->cursor = end;
    return attr;
}

// `a = 1, b`, up to, and not past, `closer`.
static void read_entries(MlirParser *parser, char closer) {
    while (parser->cursor.next != closer) {
        Str name = parser->cursor.next == '"' ? scan_string(parser) : mlir_word(parser);
        Attr attr = attr_of_int(1);
        if (closer == '>' || parser->cursor.next == '=') {
            scan_expect(parser, '=');
            if (str_is(name, "function_type") && !parser->draft->signature)
                parser->draft->signature = parser->cursor.at;
            Cursor start = parser->cursor;
            attr = read_any(parser, true);
            if (attr.kind == ATTR_TENSOR && (str_is(name, "strides") || str_is(name, "dilations") ||
                                             str_ends_with(name, "BoundsGroups")))
                attr = vector_as_tensor(parser, start, attr);
        }
        attr.name = name;
        attrs_push(parser, attr);
        if (!scan_accept(parser, ','))
            break;
    }
}

void read_attr_entries(MlirParser *parser) {
    scan_expect(parser, '{');
    read_entries(parser, '}');
    scan_expect(parser, '}');
}

static Attr read_fields(MlirParser *parser, Str kind) {
    size_t first = parser->attrs.count;
    char next = parser->cursor.next;
    attrs_push(parser, attr_named("#", attr_of_string(kind)));
    if (next == '{')
        read_attr_entries(parser);
    else if (next == '[')
        attrs_push(parser, attr_named("values", read_any(parser, false)));
    else if (next == '?' || next == '-' || char_is(next, CHAR_DIGIT))
        attrs_push(parser, attr_named("values", read_items(parser, '>')));
    else
        read_entries(parser, '>');
    return attrs_pop(parser, ATTR_DICT, first);
}

Attr mlir_fields(MlirParser *parser, const char *kind) {
    return read_fields(parser, str_of(kind));
}

// On entry, the result's `string` holds the attribute's name, such as "stablehlo.gather".
static void read_bracketed_fields(MlirParser *parser, void *result) {
    Attr *attr = result;
    scan_expect(parser, '<');
    *attr = read_fields(parser, attr->string);
    scan_expect(parser, '>');
}

// `<CASE>`, `<enum CASE>` or `<flag, flag>`. Returns false, without moving, at anything else.
static bool read_enum(MlirParser *parser, Str *text) {
    Cursor start = parser->cursor;
    const char *begin = NULL;
    scan_expect(parser, '<');
    for (bool goes_on = false; char_is(parser->cursor.next, CHAR_LETTER);) {
        begin = goes_on ? begin : parser->cursor.at;
        mlir_word(parser);
        *text = scan_text_from(parser, begin);
        if (scan_accept(parser, '>'))
            return true;
        goes_on = scan_accept(parser, ',');
    }
    parser->cursor = start;
    return false;
}

Attr mlir_enum(MlirParser *parser) {
    Str text;
    if (!read_enum(parser, &text))
        mlir_fail(parser, "names in `<...>`");
    return attr_of_string(text);
}

static const AttrSyntax *find_attr_syntax(MlirParser *parser, Str name) {
    static const AttrSyntax none = {0};
    void **slot = map_slot(parser->arena, &parser->attr_syntaxes, name);
    for (const MlirSyntax *const *syntax = parser->syntaxes; !*slot && *syntax; syntax++) {
        Str rest = {0};
        if (!(*syntax)->attrs ||
            !(name_in_dialect(name, (*syntax)->dialect, &rest) || str_is(name, (*syntax)->dialect)))
            continue;
        for (const AttrSyntax *row = (*syntax)->attrs; row->name; row++)
            if (str_is(rest, row->name))
                *slot = (void *)row;
    }
    *slot = *slot ? *slot : (void *)&none;
    return *slot;
}

static Attr text_from(MlirParser *parser, const char *begin) {
    return attr_of_string(aliases_expanded(parser, scan_text_from(parser, begin)));
}

static Attr read_dialect_attr(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end = scan_run(parser, begin + 1, CHAR_NAME);
    Str name = {begin + 1, (size_t)(end - begin) - 1};
    if (name.size == 0)
        mlir_fail(parser, "an attribute");
    scan_past(parser, end);
    if (scan_char_at(parser, end) != '<') {
        if (memchr(name.data, '.', name.size))
            return attr_of_string(scan_text_from(parser, begin));
        return alias_named(parser, scan_text_from(parser, begin))->value;
    }
    const AttrSyntax *syntax = find_attr_syntax(parser, name);
    Attr attr = attr_of_string(name);
    if (syntax->parse) {
        scan_expect(parser, '<');
        attr = syntax->parse(parser);
        scan_expect(parser, '>');
        return attr;
    }
    Str text;
    if (read_enum(parser, &text))
        return attr_of_string(text);
    if (scan_try(parser, read_bracketed_fields, &attr))
        return attr;
    scan_brackets(parser);
    return text_from(parser, begin);
}

// `@name`, `@"name"` or `@module::@name`.
static Attr read_symbol(MlirParser *parser) {
    const char *begin = parser->cursor.at + 1;
    scan_expect(parser, '@');
    Str name = parser->cursor.next == '"' ? scan_string(parser) : mlir_word(parser);
    while (mlir_accept(parser, "::@")) {
        (void)(parser->cursor.next == '"' ? scan_string(parser) : mlir_word(parser));
        name = scan_text_from(parser, begin);
    }
    return attr_of_string(name);
}

static Attr read_type_attr(MlirParser *parser) {
    bool is_function = parser->cursor.next == '(';
    const Type *type = mlir_type(parser);
    return is_function ? attr_of_string(type->spelling) : (Attr){.kind = ATTR_TYPE, .type = type};
}

static Attr read_word_attr(MlirParser *parser, bool is_in_dictionary) {
    Cursor start = parser->cursor;
    Str word = mlir_word(parser);
    char after = scan_char_at(parser, parser->cursor.last_end);
    if (str_is(word, "dense"))
        return read_elements(parser, true);
    if (str_is(word, "true") || str_is(word, "false") || (is_in_dictionary && str_is(word, "unit")))
        return attr_of_int(start.next != 'f');
    if (after != '<' && !is_in_dictionary)
        return attr_of_string(word);
    if (str_is(word, "array"))
        return read_array(parser);
    if (str_is(word, "dense_resource") || str_is(word, "sparse") || str_is(word, "opaque"))
        return read_elements(parser, false);
    if ((str_is(word, "affine_map") || str_is(word, "affine_set")) && parser->cursor.next == '<') {
        parser->cursor = start;
        return read_affine_map(parser);
    }
    if (is_type_word(word)) {
        parser->cursor = start;
        return read_type_attr(parser);
    }
    if (str_is(word, "distinct") && after == '[')
        scan_brackets(parser);
    if (after == '(' || scan_char_at(parser, parser->cursor.last_end) == '<')
        scan_brackets(parser);
    return text_from(parser, start.at);
}

static Attr read_nested(MlirParser *parser, bool is_in_dictionary) {
    size_t first = parser->attrs.count;
    Attr attr;
    switch (parser->cursor.next) {
    case '[':
        scan_expect(parser, '[');
        attr = read_items(parser, ']');
        scan_expect(parser, ']');
        return attr;
    case '{':
        read_attr_entries(parser);
        return attrs_pop(parser, ATTR_DICT, first);
    case '"':
    case '#':
        attr = parser->cursor.next == '#' ? read_dialect_attr(parser)
                                          : attr_of_string(scan_string(parser));
        if (is_in_dictionary && scan_accept(parser, ':'))
            mlir_type(parser);
        return attr;
    case '@':
        return read_symbol(parser);
    case '!':
    case '(':
        return read_type_attr(parser);
    case '?':
        scan_expect(parser, '?');
        return (Attr){.kind = ATTR_INT, .integer = DIM_UNKNOWN};
    default:
        if (!char_is(parser->cursor.next, CHAR_LETTER))
            mlir_fail(parser, "an attribute");
        return read_word_attr(parser, is_in_dictionary);
    }
}

static Attr read_any(MlirParser *parser, bool is_in_dictionary) {
    if (parser->cursor.next == '-' || char_is(parser->cursor.next, CHAR_DIGIT))
        return read_number(parser, is_in_dictionary);
    scan_enter(parser, "attributes");
    Attr attr = read_nested(parser, is_in_dictionary);
    parser->depth--;
    return attr;
}

Attr read_attr(MlirParser *parser) {
    return read_any(parser, true);
}

Attr mlir_attribute(MlirParser *parser) {
    return read_any(parser, false);
}

Attr mlir_typed_attribute(MlirParser *parser, const Type **type) {
    if (parser->cursor.next == '-' || char_is(parser->cursor.next, CHAR_DIGIT)) {
        Number number = scan_number(parser);
        DType implied = number.is_float ? DTYPE_F64 : DTYPE_I64;
        *type = scan_accept(parser, ':') ? mlir_type(parser) : scalar_type(parser, implied);
        return number_attr(parser, number, *type);
    }
    Cursor start = parser->cursor;
    Attr attr = mlir_attribute(parser);
    if (attr.kind == ATTR_TENSOR) {
        *type = attr.tensor->type;
    } else if (attr.kind == ATTR_INT) {
        *type = start.next == '#' ? NULL : scalar_type(parser, DTYPE_I1);
    } else if (start.next == '#') {
        *type = NULL;
    } else {
        parser->cursor = start;
        mlir_fail(parser, "a constant");
    }
    return attr;
}

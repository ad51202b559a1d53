// MLIR's types. A module writes the same few types thousands of times, so each is found by its
// text before it is parsed.
#include "formats/mlir/parser.h"

static bool is_sized_word(Str word) {
    DTypeInfo info = dtype_describe(word);
    if (info.class == CLASS_FLOAT)
        return info.bits == 80 || info.bits == 128;
    return info.bits > 0;
}

static bool is_scalar_word(Str word) {
    for (DType dtype = DTYPE_I1; dtype <= DTYPE_F64; dtype++)
        if (str_equal(builtin_dtypes[dtype].name, word))
            return true;
    return is_sized_word(word);
}

static bool holds_nothing(Str word) {
    return str_is(word, "none") || str_is(word, "i0") || str_is(word, "si0") || str_is(word, "ui0");
}

bool is_type_word(Str word) {
    return str_is(word, "tensor") || str_is(word, "tuple") || str_is(word, "complex") ||
           str_is(word, "memref") || str_is(word, "vector") || holds_nothing(word) ||
           is_scalar_word(word);
}

const Type *scalar_type(MlirParser *parser, DType dtype) {
    return type_intern(parser->graph->types, &(Type){TYPE_SCALAR, dtype, SCALAR_SHAPE});
}

// A key that is equal for spellings which differ only in spaces, in how a float is written, or in
// whether a zero point or an offset of 0 is written.
static Str spelling_key(Arena *arena, Str text) {
    Buffer key = {arena};
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end;) {
        bool starts_token = at == text.data || !char_is(at[-1], CHAR_WORD);
        Str number = starts_token ? float_at((Str){at, (size_t)(end - at)}) : (Str){0};
        if (number.size) {
            double value = decimal_value(number);
            put_str(&key, KEY_OF(value));
            at += number.size;
            if (end - at > 2 && at[0] == ':' && at[1] == '0' && !char_is(at[2], CHAR_WORD))
                at += 2;
        } else if ((unsigned char)*at++ > ' ') {
            if (at[-1] == '>' && str_ends_with(buffer_str(&key), ",offset:0"))
                key.size -= strlen(",offset:0");
            put_char(&key, at[-1]);
        }
    }
    return buffer_str(&key);
}

// `name` is empty for a type that has none. `opener` is where its `<` is, or NULL.
static const Type *opaque_type_spelled(MlirParser *parser, Str spelling, Str name,
                                       const char *opener) {
    Str key = spelling_key(parser->arena, spelling);
    const Type *type = map_get(&parser->opaque_types, key);
    if (type)
        return type;
    Type model = {TYPE_OPAQUE, .shape = shape_unknown(), .spelling = spelling};
    model.parameters = name.size ? read_type_parameters(parser, name, opener) : NULL;
    type = type_intern(parser->graph->types, &model);
    return *map_slot(parser->arena, &parser->opaque_types, key) = (void *)type;
}

static const Type *opaque_type_from(MlirParser *parser, const char *begin, Str name,
                                    const char *opener) {
    return opaque_type_spelled(parser, aliases_expanded(parser, scan_text_from(parser, begin)),
                               name, opener);
}

Written read_stripped_type(MlirParser *parser, Str name) {
    if (!name.size || parser->cursor.next != '<')
        return read_written_type(parser);
    const char *begin = parser->cursor.at;
    scan_brackets(parser);
    Buffer spelling = {parser->arena};
    put_str(&spelling, name);
    put_str(&spelling, aliases_expanded(parser, scan_text_from(parser, begin)));
    return (Written){
        opaque_type_spelled(parser, buffer_str(&spelling), str_slice(name, 1, name.size), begin)};
}

static const Attr *canonical_attr(MlirParser *parser, const Attr *attr);

// A key that is equal for equal attributes, however they were written.
static Str attr_key(MlirParser *parser, const Attr *attr) {
    Buffer key = {parser->arena};
    put_char(&key, (char)attr->kind);
    if (attr->kind == ATTR_STRING || attr->kind == ATTR_AFFINE_MAP) {
        Str text = attr->kind == ATTR_STRING ? attr->string : attr->map->text;
        put_str(&key, spelling_key(parser->arena, text));
    } else if (attr->kind == ATTR_INTS || attr->kind == ATTR_FLOATS) {
        put_str(&key, (Str){(const char *)attr->ints, attr->count * sizeof *attr->ints});
    } else if (attr->kind == ATTR_LIST || attr->kind == ATTR_DICT) {
        for (int i = 0; i < attr->count; i++) {
            const Attr *item = &attr->items[i];
            uintptr_t header[] = {(uintptr_t)canonical_attr(parser, item), item->name.size};
            put_str(&key, KEY_OF(header));
            put_str(&key, item->name);
        }
    } else if (attr->kind == ATTR_TYPE || attr->kind == ATTR_TENSOR) {
        put_int(&key, (attr->kind == ATTR_TYPE ? attr->type : attr->tensor->type)->id);
    } else {
        put_str(&key, KEY_OF(attr->integer));
    }
    return buffer_str(&key);
}

// Interns an attribute. All uses of an alias share its contents, so a repeat is recognised by
// address in constant time.
static const Attr *canonical_attr(MlirParser *parser, const Attr *attr) {
    budget_spend(parser->arena->budget, 1);
    int64_t place[] = {attr->kind, attr->integer,
                       attr->kind == ATTR_STRING ? (int64_t)attr->string.size : attr->count};
    const Attr *known = map_get(&parser->attrs_by_place, KEY_OF(place));
    if (known)
        return known;
    Str key = attr_key(parser, attr);
    void **slot = map_slot(parser->arena, &parser->attrs_by_key, key);
    *slot = *slot ? *slot : arena_copy(parser->arena, attr, sizeof *attr);
    return *map_slot_copying(parser->arena, &parser->attrs_by_place, KEY_OF(place)) = *slot;
}

// scan_number would read the `0xf32` of `tensor<0xf32>` as one number.
Dim read_size(MlirParser *parser) {
    if (scan_accept(parser, '?'))
        return DIM_UNKNOWN;
    const char *at = parser->cursor.at, *end = scan_run(parser, at, CHAR_DIGIT);
    int64_t size = 0;
    for (; at < end; at++)
        if (__builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, *at - '0', &size))
            mlir_fail(parser, "a size of at most 63 bits");
    scan_past(parser, end);
    return size;
}

static Shape read_shape(MlirParser *parser, Dim *dims) {
    if (scan_accept(parser, '*')) {
        scan_expect(parser, 'x');
        return shape_unknown();
    }
    int rank = 0;
    while (parser->cursor.next == '?' || char_is(parser->cursor.next, CHAR_DIGIT)) {
        types_check_rank(parser->graph->types, rank + 1);
        dims[rank++] = read_size(parser);
        scan_expect(parser, 'x');
    }
    return (Shape){rank, dims};
}

static DType read_element_type(MlirParser *parser, bool may_be_shaped) {
    TypeTable *types = parser->graph->types;
    Cursor start = parser->cursor;
    if (start.next == '!' || char_is(start.next, CHAR_LETTER)) {
        const Type *element = mlir_type(parser);
        if (element->kind == TYPE_OPAQUE || element->kind == TYPE_SCALAR ||
            element == types->unknown)
            return dtype_of_element(types, element);
        if (may_be_shaped) // a memref of memrefs
            return dtype_named(types, aliases_expanded(parser, scan_text_from(parser, start.at)));
    }
    parser->cursor = start;
    mlir_fail(parser, "a size or an element type");
}

static const Type *read_tensor(MlirParser *parser) {
    Dim dims[MAX_RANK];
    Type type = {TYPE_TENSOR};
    scan_expect(parser, '<');
    type.shape = read_shape(parser, dims);
    type.dtype = read_element_type(parser, false);
    if (scan_accept(parser, ',')) {
        const char *begin = parser->cursor.at;
        type.encoding = canonical_attr(parser, (Attr[]){read_attr(parser)});
        const char *problem = type_bounds_problem(&type);
        if (problem)
            scan_reject(parser, begin, "%s", problem);
    }
    scan_expect(parser, '>');
    return type_intern(parser->graph->types, &type);
}

static bool is_identity(const AffineMap *map) {
    bool is_same = map->result_count == map->dim_count;
    for (int i = 0; is_same && i < map->result_count; i++)
        is_same = affine_plain_dim(map, i) == i;
    return is_same;
}

// An identity layout and a memory space of 0 are the defaults, and so no part of the type.
static const Type *read_memref(MlirParser *parser) {
    Dim dims[MAX_RANK];
    Type type = {TYPE_TENSOR};
    scan_expect(parser, '<');
    type.shape = read_shape(parser, dims);
    type.dtype = read_element_type(parser, true);
    size_t first = parser->attrs.count;
    attrs_push(parser, attr_named("#", attr_of_string(str_of("memref"))));
    while (scan_accept(parser, ',')) {
        Attr attr = read_attr(parser);
        bool is_map = attr.kind == ATTR_AFFINE_MAP;
        bool is_layout = is_map || parser->cursor.next == ',' ||
                         (attr.kind == ATTR_STRING && str_starts_with(attr.string, "strided"));
        if (is_map ? !is_identity(attr.map) : attr.kind != ATTR_INT || attr.integer != 0)
            attrs_push(parser, attr_named(is_layout ? "layout" : "memory_space", attr));
    }
    scan_expect(parser, '>');
    type.encoding = canonical_attr(parser, (Attr[]){attrs_pop(parser, ATTR_DICT, first)});
    return type_intern(parser->graph->types, &type);
}

static const Type *read_complex(MlirParser *parser) {
    TypeTable *types = parser->graph->types;
    scan_expect(parser, '<');
    Str part = dtype_info(types, read_element_type(parser, false))->name;
    scan_expect(parser, '>');
    Str name = arena_printf(parser->arena, "complex<%.*s>", STR_ARGS(part));
    return scalar_type(parser, dtype_named(types, name));
}

// A list in brackets, as a tuple.
static const Type *read_members(MlirParser *parser, char opener, char closer) {
    Array(const Type *) members = {0};
    scan_expect(parser, opener);
    if (parser->cursor.next != closer) {
        do {
            array_push(parser->arena, &members, mlir_type(parser));
        } while (scan_accept(parser, ','));
    }
    scan_expect(parser, closer);
    return type_tuple(parser->graph->types, members.items, (int)members.count);
}

static const Type *read_function_type(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    read_members(parser, '(', ')');
    mlir_expect(parser, "->");
    if (parser->cursor.next == '(')
        read_members(parser, '(', ')');
    else
        mlir_type(parser);
    return opaque_type_from(parser, begin, (Str){0}, NULL);
}

static const TypeSyntax *find_type_syntax(const MlirParser *parser, Str name) {
    for (const MlirSyntax *const *syntax = parser->syntaxes; *syntax; syntax++) {
        Str rest;
        if (!(*syntax)->types || !name_in_dialect(name, (*syntax)->dialect, &rest))
            continue;
        for (const TypeSyntax *row = (*syntax)->types; row->name; row++)
            if (str_is(rest, row->name) || row->name[0] == '*')
                return row;
    }
    return NULL;
}

static const Type *read_dialect_type(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end = scan_run(parser, begin + 1, CHAR_NAME);
    if (end == begin + 1)
        mlir_fail(parser, "a type");
    scan_past(parser, end);
    Str name = scan_text_from(parser, begin);
    const TypeSyntax *syntax = find_type_syntax(parser, str_slice(name, 1, name.size));
    if (syntax)
        return syntax->parse(parser);
    const char *opener = scan_char_at(parser, end) == '<' ? end : NULL;
    if (opener)
        scan_brackets(parser);
    else if (!memchr(name.data, '.', name.size))
        return alias_named(parser, name)->value.type;
    return opaque_type_from(parser, begin, str_slice(name, 1, name.size), opener);
}

const Type *mlir_builtin_type(MlirParser *parser, Str name) {
    return str_is(name, "tensor")    ? read_tensor(parser)
           : str_is(name, "memref")  ? read_memref(parser)
           : str_is(name, "tuple")   ? read_members(parser, '<', '>')
           : str_is(name, "complex") ? read_complex(parser)
                                     : NULL;
}

static const Type *read_builtin_type(MlirParser *parser) {
    Cursor start = parser->cursor;
    Str word = mlir_word(parser);
    const Type *known = mlir_builtin_type(parser, word);
    known = known ? known : map_get(&parser->scalar_types, word);
    if (known)
        return known;
    if (is_scalar_word(word)) {
        const Type *type = scalar_type(parser, dtype_named(parser->graph->types, word));
        *map_slot(parser->arena, &parser->scalar_types, word) = (void *)type;
        return type;
    }
    const char *opener = NULL;
    if (str_is(word, "vector") && parser->cursor.next == '<') {
        opener = parser->cursor.at;
        scan_brackets(parser);
    } else if (!holds_nothing(word)) {
        parser->cursor = start;
        mlir_fail(parser, "a type");
    }
    return opaque_type_from(parser, start.at, word, opener);
}

__attribute__((noinline)) static const Type *parse_type(MlirParser *parser, CachedType *slot) {
    const char *begin = parser->cursor.at;
    char first = parser->cursor.next;
    if (first != '!' && first != '(' && !char_is(first, CHAR_LETTER))
        mlir_fail(parser, "a type");
    scan_enter(parser, "types");
    const Type *type = first == '!'   ? read_dialect_type(parser)
                       : first == '(' ? read_function_type(parser)
                                      : read_builtin_type(parser);
    parser->depth--;
    // Cache only text that ends in `>`, since any other may be the prefix of a longer type. A type
    // with parts is read each time, so that its depth is counted.
    if (parser->cursor.last_end[-1] == '>' && type->part_count == 0)
        *slot = (CachedType){scan_text_from(parser, begin), type};
    return type;
}

// A word such as `f32` or `index`.
static const Type *read_scalar(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end = scan_run(parser, begin + 1, CHAR_WORD);
    Str word = {begin, (size_t)(end - begin)};
    CachedType *slot =
        &parser->cached_scalars[(3U * (unsigned char)begin[0] + (unsigned char)end[-1]) %
                                CACHED_SCALARS];
    if (str_equal(slot->text, word)) {
        scan_past(parser, end);
        return slot->type;
    }
    const Type *type = parse_type(parser, slot);
    *slot = (CachedType){word, type};
    return type;
}

const Type *mlir_type(MlirParser *parser) {
    // No other type starts with these letters.
    if (parser->cursor.next == 'i' || parser->cursor.next == 'f')
        return read_scalar(parser);
    CachedType *slot = &parser->cached_types[scan_guess(parser, '>') % CACHED_TYPES];
    if (!slot->type || !scan_sees(parser, slot->text))
        return parse_type(parser, slot);
    scan_past(parser, parser->cursor.at + slot->text.size);
    return slot->type;
}

bool mlir_type_is_before(MlirParser *parser, const char *text) {
    Cursor start = parser->cursor;
    mlir_type(parser);
    bool is_before = mlir_accept(parser, text);
    parser->cursor = start;
    return is_before;
}

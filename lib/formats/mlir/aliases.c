// `#name = attribute` and `!name = type`. An alias that is used before its definition is looked for
// in the rest of the text. Location aliases are never needed, so they are not kept.
#include "formats/mlir/parser.h"

// Aliases of aliases can double the text at each step.
enum { MOST_GROWTH = 1 << 20 };

static Alias *new_alias(MlirParser *parser, const char *definition) {
    Alias *alias = arena_new(parser->arena, Alias);
    alias->definition = definition;
    return alias;
}

static void seek_definitions(MlirParser *parser) {
    parser->has_sought_aliases = true;
    for (const char *at = parser->cursor.last_end;
         (at = scan_line_end(parser, at)) < parser->end;) {
        const char *name = scan_blanks(parser, at + 1);
        at = name;
        if (name == parser->end || (*name != '#' && *name != '!'))
            continue;
        const char *end = scan_run(parser, name + 1, CHAR_NAME);
        at = scan_blanks(parser, end);
        if (scan_char_at(parser, at) != '=')
            continue;
        void **slot = map_slot(parser->arena, &parser->aliases, (Str){name, (size_t)(end - name)});
        *slot = *slot ? *slot : new_alias(parser, at + 1);
    }
}

// The alias gets a harmless value first, so that if reading fails its uses cause no more errors.
static void read_value(MlirParser *parser, Alias *alias, Str name) {
    Attr unknown_type = {.kind = ATTR_TYPE, .type = parser->graph->types->unknown};
    bool is_type = name.data[0] == '!';
    size_t deepest = parser->deepest;
    alias->value = is_type ? unknown_type : attr_of_string(name);
    alias->text = name;
    alias->state = ALIAS_READING;
    parser->deepest = parser->depth;
    scan_enter(parser, "aliases");
    scan_past(parser, alias->definition);
    const char *begin = parser->cursor.at;
    alias->value =
        is_type ? (Attr){.kind = ATTR_TYPE, .type = mlir_type(parser)} : read_attr(parser);
    if (alias->value.kind == ATTR_TENSOR)
        alias->text = scan_text_from(parser, begin);
    else
        alias->text = aliases_expanded(parser, scan_text_from(parser, begin));
    alias->depth = parser->deepest - parser->depth--;
    parser->deepest = deepest > parser->deepest ? deepest : parser->deepest;
    alias->state = ALIAS_READ;
}

void read_alias_definition(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    scan_past(parser, scan_run(parser, begin + 1, CHAR_NAME));
    Str name = scan_text_from(parser, begin);
    scan_expect(parser, '=');
    const char *definition = parser->cursor.last_end;
    scan_location(parser);
    if (parser->cursor.last_end != definition)
        return;
    void **slot = map_slot(parser->arena, &parser->aliases, name);
    if (*slot) {
        memset(parser->cached_types, 0, sizeof parser->cached_types);
        memset(parser->cached_operands, 0, sizeof parser->cached_operands);
    }
    Alias *alias = *slot = new_alias(parser, definition);
    read_value(parser, alias, name);
}

static void read_elsewhere(MlirParser *parser, void *name) {
    read_value(parser, map_get(&parser->aliases, *(Str *)name), *(Str *)name);
}

static const Alias *find_alias(MlirParser *parser, Str name) {
    if (!parser->has_sought_aliases && !map_get(&parser->aliases, name))
        seek_definitions(parser);
    const Alias *alias = map_get(&parser->aliases, name);
    if (alias && alias->state == ALIAS_UNREAD) {
        Cursor use = parser->cursor;
        (void)scan_try(parser, read_elsewhere, &name); // an error is reported where it is defined
        parser->cursor = use;
    }
    return alias;
}

const Alias *alias_named(MlirParser *parser, Str name) {
    const Alias *alias = find_alias(parser, name);
    if (alias) {
        parser->depth += alias->depth;
        scan_enter(parser, "aliases");
        parser->depth -= alias->depth + 1;
        return alias;
    }
    // Locations have aliases too, such as in debug information.
    static const Alias location = {.value = {.kind = ATTR_STRING, .string = {"loc", 3}}};
    if (!str_starts_with(name, "#loc"))
        scan_reject(parser, name.data, "the alias `%.*s` is not defined", STR_ARGS(name));
    return &location;
}

Str aliases_expanded(MlirParser *parser, Str text) {
    Buffer out = {parser->arena};
    const char *end = text.data + text.size, *copied = text.data;
    for (const char *at = text.data; at < end;) {
        const char *begin = at++;
        if (*begin == '"') {
            const char *string_end = scan_string_end(parser, begin);
            at = string_end ? string_end : at;
        }
        if (*begin != '#' && *begin != '!')
            continue;
        at = scan_run(parser, at, CHAR_WORD);
        Str name = {begin, (size_t)(at - begin)};
        if (memchr(name.data, '.', name.size) || scan_char_at(parser, at) == '<')
            continue;
        const Alias *alias = find_alias(parser, name);
        if (!alias)
            continue;
        if (name.size == text.size)
            return alias->text;
        put_str(&out, (Str){copied, (size_t)(begin - copied)});
        put_str(&out, alias->text);
        copied = at;
        if (out.size > text.size + MOST_GROWTH)
            give_up(parser->arena->budget, SHAPED_LIMIT,
                    "aliases expand one type or attribute past the limit of %d bytes", MOST_GROWTH);
    }
    if (copied == text.data)
        return text;
    put_str(&out, (Str){copied, (size_t)(end - copied)});
    return buffer_str(&out);
}

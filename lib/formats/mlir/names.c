// The symbol table for `%name`. A name has one Binding for the whole text, and a scope undoes its
// changes when it closes. Most names are numbered, as `%7` is, and index an array without hashing.
#include "formats/mlir/parser.h"

enum { MOST_NAME_DIGITS = 8 };

NameScope mlir_names_open(MlirParser *parser, bool is_isolated) {
    NameScope scope = {parser->shadowed.count, parser->function_level};
    parser->level++;
    if (is_isolated)
        parser->function_level = parser->level;
    return scope;
}

void mlir_names_close(MlirParser *parser, NameScope scope) {
    while (parser->shadowed.count > scope.shadowed) {
        const Shadowed *undone = &parser->shadowed.items[--parser->shadowed.count];
        *undone->binding = undone->before;
    }
    parser->level--;
    parser->function_level = scope.function_level;
}

__attribute__((noinline)) static void extend(Arena *arena, NumberedBindings *table, size_t count) {
    array_reserve(arena, table, count);
    size_t added = table->capacity - table->count;
    Binding *bindings = arena_array(arena, Binding, added);
    for (size_t i = 0; i < added; i++)
        table->items[table->count++] = &bindings[i];
}

// Numbers past this are hashed, so that one large number cannot make a large table.
static size_t most_numbered(const MlirParser *parser) {
    return (size_t)(parser->end - parser->begin) / 16;
}

__attribute__((noinline)) static Binding *named_binding(MlirParser *parser, Str name) {
    void **slot = map_slot(parser->arena, &parser->named, name);
    if (!*slot)
        *slot = arena_new(parser->arena, Binding);
    return *slot;
}

// `name` starts with `%`.
static Binding *binding_of(MlirParser *parser, Str name) {
    bool is_argument = str_starts_with(name, "%arg");
    Str digits = str_slice(name, is_argument ? 4 : 1, name.size);
    if (digits.size - 1 >= MOST_NAME_DIGITS || (digits.data[0] == '0' && digits.size > 1))
        return named_binding(parser, name);
    size_t number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned digit = (unsigned char)digits.data[i] - (unsigned)'0';
        if (digit > 9)
            return named_binding(parser, name);
        number = 10 * number + digit;
    }
    if (number > most_numbered(parser))
        return named_binding(parser, name);
    NumberedBindings *table = is_argument ? &parser->numbered_arguments : &parser->numbered;
    if (number >= table->count)
        extend(parser->arena, table, number + 1);
    return table->items[number];
}

static bool is_visible(const MlirParser *parser, const Binding *binding) {
    return binding->values && binding->level >= parser->function_level;
}

static bool is_stand_in(const Value *value) {
    return value->name.size == 0;
}

ALWAYS_INLINE const char *value_name_end(MlirParser *parser) {
    const char *begin = parser->cursor.at;
    if (parser->cursor.next != '%' || !char_is(scan_char_at(parser, begin + 1), CHAR_NAME))
        mlir_fail(parser, "a value such as `%0`");
    return scan_run(parser, begin + 2, char_is(begin[1], CHAR_DIGIT) ? CHAR_DIGIT : CHAR_NAME);
}

Span read_value_name(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end = value_name_end(parser);
    scan_past(parser, end);
    return scan_span(parser, begin, end);
}

// The binding of the name at the cursor, and where that name ends. The commonest names, `%7` and
// the like, are looked up as they are scanned.
ALWAYS_INLINE Binding *scan_binding(MlirParser *parser, const char **end) {
    const char *begin = parser->cursor.at, *at = begin + 1;
    if (parser->cursor.next == '%' && parser->end - at > MOST_NAME_DIGITS && *at > '0' &&
        *at <= '9') {
        size_t number = 0;
        for (; at < begin + MOST_NAME_DIGITS && *at >= '0' && *at <= '9'; at++)
            number = 10 * number + (size_t)(*at - '0');
        *end = at;
        if (at < begin + MOST_NAME_DIGITS && number < parser->numbered.count &&
            number <= most_numbered(parser))
            return parser->numbered.items[number];
    }
    *end = value_name_end(parser);
    return binding_of(parser, (Str){begin, (size_t)(*end - begin)});
}

ResultName read_result_name(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end;
    Binding *binding = scan_binding(parser, &end);
    scan_past(parser, end);
    return (ResultName){scan_span(parser, begin, end), 1, binding};
}

__attribute__((cold)) static void report_redefinition(MlirParser *parser, const ResultName *name,
                                                      const Op *op) {
    Str text = scan_text_of(parser, name->span);
    report_in_text(parser, "syntax", op, name->span,
                   arena_printf(parser->arena, "`%.*s` is defined twice; the first is on line %u",
                                STR_ARGS(text), name->binding->values[0]->span.line));
}

void names_define_result(MlirParser *parser, const ResultName *name, Value **values) {
    Binding *binding = name->binding;
    if (binding->values && binding->level == parser->level && !is_stand_in(binding->values[0]))
        report_redefinition(parser, name, values[0]->op);
    array_push(parser->arena, &parser->shadowed, (Shadowed){binding, *binding});
    *binding = (Binding){values, name->count, parser->level};
}

void names_define(MlirParser *parser, Span name, Value **values, uint32_t count) {
    names_define_result(
        parser, &(ResultName){name, count, binding_of(parser, scan_text_of(parser, name))}, values);
}

void read_use(MlirParser *parser) {
    const char *begin = parser->cursor.at, *end;
    const Binding *binding = scan_binding(parser, &end);
    uint64_t index = 0;
    if (scan_char_at(parser, end) == '#' && char_is(scan_char_at(parser, end + 1), CHAR_DIGIT)) {
        for (end++; char_is(scan_char_at(parser, end), CHAR_DIGIT); end++)
            index = index > UINT32_MAX ? index : 10 * index + (uint64_t)(*end - '0');
    }
    scan_past(parser, end);
    Value *value = NULL;
    if (is_visible(parser, binding)) {
        if (index < binding->count)
            value = binding->values[index];
        else if (is_stand_in(binding->values[0]))
            value = binding->values[0];
    }
    array_push(parser->arena, &parser->uses, (Use){value, scan_span(parser, begin, end)});
}

// The span of `%name` in `%name#1`.
static Span without_index(const MlirParser *parser, Span use) {
    const char *mark = memchr(parser->begin + use.begin, '#', use.end - use.begin);
    use.end = mark ? scan_offset(parser, mark) : use.end;
    return use;
}

static void report_undefined(MlirParser *parser, Op *op, Span use, const Binding *binding) {
    Str name = scan_text_of(parser, use);
    op->is_broken = true;
    report_in_text(parser, "undefined-value", op, use,
                   is_visible(parser, binding)
                       ? arena_printf(parser->arena, "`%.*s` is past the last result, which is #%u",
                                      STR_ARGS(name), binding->count - 1)
                       : arena_printf(parser->arena, "`%.*s` is not defined here", STR_ARGS(name)));
}

Value *undefined_value(MlirParser *parser, Op *op, Span use) {
    Span name = without_index(parser, use);
    const Binding *binding = binding_of(parser, scan_text_of(parser, name));
    bool is_bound = is_visible(parser, binding);
    if (is_bound && is_stand_in(binding->values[0]))
        return binding->values[0];
    bool may_come_later = parser->later_blocks && !is_bound;
    Str kind = str_of(may_come_later ? "builtin.forward_reference" : UNREADABLE_OP);
    Op *source = add_implied_op(parser, parser->block, kind, (Values){0}, 1);
    source->is_broken = !may_come_later;
    if (may_come_later) {
        array_push(parser->arena, &parser->early_uses, (EarlyUse){op, use});
    } else {
        report_undefined(parser, op, use, binding);
        if (!is_bound)
            names_define(parser, name, source->outputs.items, 1);
    }
    return source->outputs.items[0];
}

void report_unresolved_uses(MlirParser *parser, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < parser->early_uses.count; i++) {
        EarlyUse use = parser->early_uses.items[i];
        Str name = scan_text_of(parser, without_index(parser, use.span));
        const Binding *binding = binding_of(parser, name);
        if (is_visible(parser, binding))
            continue;
        if (parser->later_blocks)
            parser->early_uses.items[kept++] = use;
        else
            report_undefined(parser, use.op, use.span, binding);
    }
    parser->early_uses.count = kept;
}

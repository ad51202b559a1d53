// Pretty forms: the format strings of syntax.h, compiled once for each text that uses them.
#include "formats/mlir/directives.h"

typedef enum FormatElementKind {
    ELEMENT_END,
    ELEMENT_CHAR,
    ELEMENT_TEXT,
    ELEMENT_ATTRIBUTE,
    ELEMENT_UNIT,
    ELEMENT_GROUP,
    ELEMENT_GROUP_END,
    ELEMENT_NAMED, // a Directive
} FormatElementKind;

struct FormatElement {
    FormatElementKind kind;
    int group_size; // elements up to the group's end
    Str text;       // the literal, the attribute's name, or what follows a directive's colon
    const Directive *directive;
};

static FormatElement compile_item(Str item) {
    if (str_is(item, "(?") || str_is(item, "?)"))
        return (FormatElement){item.data[0] == '(' ? ELEMENT_GROUP : ELEMENT_GROUP_END};
    if (item.data[0] == '$') {
        bool is_unit = str_ends_with(item, "!");
        return (FormatElement){is_unit ? ELEMENT_UNIT : ELEMENT_ATTRIBUTE,
                               .text = str_slice(item, 1, item.size - is_unit)};
    }
    if (item.data[0] == '%' || (item.data[0] >= 'A' && item.data[0] <= 'Z')) {
        const char *colon = memchr(item.data, ':', item.size);
        Str name = str_slice(item, 0, colon ? (size_t)(colon - item.data) : item.size);
        const Directive *directive = find_directive(name);
        if (directive)
            return (FormatElement){ELEMENT_NAMED,
                                   .text = str_slice(item, name.size + !!colon, item.size),
                                   .directive = directive};
    }
    return (FormatElement){item.size == 1 && !char_is(item.data[0], CHAR_WORD) ? ELEMENT_CHAR
                                                                               : ELEMENT_TEXT,
                           .text = item};
}

const FormatElement *format_compile(MlirParser *parser, const char *format) {
    enum { USUAL_ELEMENTS = 8 };
    void **slot = map_slot_copying(parser->arena, &parser->formats, KEY_OF(format));
    if (*slot)
        return *slot;
    Array(FormatElement) elements = {0};
    array_reserve(parser->arena, &elements, USUAL_ELEMENTS);
    for (const char *at = format; *at; at += *at == ' ') {
        Str item = {at, 0};
        while (at[item.size] > ' ')
            item.size++;
        if (item.size == 0)
            continue;
        array_push(parser->arena, &elements, compile_item(item));
        at += item.size;
        if (elements.items[elements.count - 1].kind != ELEMENT_GROUP_END)
            continue;
        size_t start = elements.count - 1;
        while (elements.items[start].kind != ELEMENT_GROUP || elements.items[start].group_size)
            start--;
        elements.items[start].group_size = (int)(elements.count - 1 - start);
    }
    array_push(parser->arena, &elements, (FormatElement){ELEMENT_END});
    return *slot = elements.items;
}

static bool starts_here(const MlirParser *parser, const FormatElement *element) {
    char next = parser->cursor.next;
    if (element->kind == ELEMENT_ATTRIBUTE)
        return char_is(next, CHAR_NAME) || (next && strchr("\"[#@", next));
    if (element->kind != ELEMENT_NAMED)
        return true;
    if (element->directive->starts_with == '%')
        return is_at_value(parser);
    if (element->directive->starts_with)
        return next == element->directive->starts_with;
    return char_is(next, CHAR_LETTER) || next == '!' || next == '(';
}

// Decides whether an optional group is present. Returns the element just before the next to run.
static const FormatElement *enter_group(MlirParser *parser, const FormatElement *group) {
    Cursor start = parser->cursor;
    const FormatElement *element = group + 1;
    bool is_decided = false, is_taken = true;
    for (; is_taken && (element->kind == ELEMENT_CHAR || element->kind == ELEMENT_TEXT);
         element++) {
        is_taken = scan_accept_str(parser, element->text);
        is_decided |= element->text.data[0] != ',';
    }
    if (is_taken && (is_decided || starts_here(parser, element)))
        return element - 1;
    parser->cursor = start;
    return group + group->group_size;
}

void format_read(MlirParser *parser, const FormatElement *elements) {
    for (const FormatElement *element = elements; element->kind != ELEMENT_END; element++) {
        if (element->kind == ELEMENT_NAMED) {
            element->directive->read(parser, element->text);
        } else if (element->kind == ELEMENT_CHAR) {
            scan_expect(parser, element->text.data[0]);
        } else if (element->kind == ELEMENT_TEXT) {
            if (!scan_accept_str(parser, element->text))
                scan_fail_without(parser, element->text);
        } else if (element->kind == ELEMENT_GROUP) {
            element = enter_group(parser, element);
        } else if (element->kind != ELEMENT_GROUP_END) {
            draft_set_attr(parser, element->text,
                           element->kind == ELEMENT_UNIT ? attr_of_int(1) : mlir_attribute(parser));
        }
    }
}

void mlir_format(MlirParser *parser, const char *format) {
    format_read(parser, format_compile(parser, format));
}

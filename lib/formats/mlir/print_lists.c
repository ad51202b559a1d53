// Patches the items of bracketed lists: a dictionary's entries, and a function's parameters. The
// reader keeps no places for these, since few are ever edited, so they are found by their commas.
#include "formats/mlir/printer.h"

typedef Array(Str) Items;

// Past the string, comment, arrow, comparison or single character at `at`.
static const char *skip_token(const char *at, const char *end) {
    Str rest = {at, (size_t)(end - at)};
    if (*at == '"') {
        for (at++; at < end && *at != '"'; at++)
            at += *at == '\\' && at + 1 < end;
        return at + (at < end);
    }
    if (str_starts_with(rest, "//")) {
        const char *newline = memchr(at, '\n', rest.size);
        return newline ? newline : end;
    }
    return at + 1 +
           (str_starts_with(rest, "->") || str_starts_with(rest, ">= ") ||
            str_starts_with(rest, "<= "));
}

// Past the token at `at`, or past the bracket that matches it.
static const char *skip_group(const char *at, const char *end) {
    enum { OPENS = 1, CLOSES, STARTS_TOKEN };
    static const unsigned char roles[256] = {
        ['('] = OPENS,        ['['] = OPENS,        ['{'] = OPENS,       ['<'] = OPENS,
        [')'] = CLOSES,       [']'] = CLOSES,       ['}'] = CLOSES,      ['>'] = CLOSES,
        ['"'] = STARTS_TOKEN, ['/'] = STARTS_TOKEN, ['-'] = STARTS_TOKEN};
    size_t depth = 0;
    do {
        unsigned char role = roles[(unsigned char)*at];
        const char *next = role ? skip_token(at, end) : at + 1;
        depth += next == at + 1 && role == OPENS;
        depth -= next == at + 1 && depth && role == CLOSES;
        at = next;
    } while (depth && at < end);
    return at;
}

// The items from `at` up to the bracket that closes their list.
static Items items_from(const MlirPrinter *printer, const char *at) {
    const char *end = printer->graph->source.data + printer->graph->source.size;
    Items items = {0};
    for (Str item = {0};;) {
        bool is_last = at == end || strchr(")]}>", *at);
        const char *next = is_last ? at : skip_group(at, end);
        if (is_last || *at == ',') {
            if (item.size)
                array_push(printer->arena, &items, item);
            if (is_last)
                return items;
            item = (Str){0};
        } else if ((unsigned char)*at > ' ' && *at != '/') {
            item.data = item.size ? item.data : at;
            item.size = (size_t)(next - item.data);
        }
        at = next;
    }
}

// Dictionaries

static bool is_entry_for(Str entry, Str name) {
    const char *equals = memchr(entry.data, '=', entry.size);
    Str key = str_trim(equals ? str_slice(entry, 0, (size_t)(equals - entry.data)) : entry);
    return str_equal(str_starts_with(key, "\"") ? str_slice(key, 1, key.size - 1) : key, name);
}

typedef struct Dictionaries {
    Items entries;       // of all the dictionaries that an op writes outside its regions
    const char *opening; // just inside the last that does not hold properties; may be NULL
    const char *colon;   // the last one outside all brackets; may be NULL
    bool is_generic;
} Dictionaries;

static bool holds_a_region(const MlirPrinter *printer, const Region *first, const char *begin,
                           const char *end) {
    for (const Region *region = first; region; region = region->next) {
        const MlirBlock *block = region->source.record;
        const char *inside = block ? printer->graph->source.data + block->end : NULL;
        if (inside && inside > begin && inside < end)
            return true;
    }
    return false;
}

// Past the group at `at`. The generic form's list of regions is long, and its end is known.
static const char *skip_part(const MlirPrinter *printer, const Region *regions, const char *at,
                             const char *end) {
    const Region *last = regions;
    while (last && (last->next || last->next_block))
        last = last->next ? last->next : last->next_block;
    const MlirBlock *block =
        last && end - at > 1 && at[0] == '(' && at[1] == '{' ? last->source.record : NULL;
    const char *inside = block ? printer->graph->source.data + block->end : NULL;
    return inside && inside > at && inside < end ? inside : skip_group(at, end);
}

static Dictionaries find_dictionaries(const MlirPrinter *printer, Str text, const Region *regions) {
    const char *at = text.data, *end = at + text.size;
    if (*at == '%')
        at = (const char *)memchr(at, '=', text.size) + 1;
    Dictionaries found = {.is_generic =
                              str_starts_with(str_trim((Str){at, (size_t)(end - at)}), "\"")};
    for (const char *next; at < end; at = next) {
        next = *at == '(' ? skip_part(printer, regions, at, end) : skip_group(at, end);
        bool holds_properties = *at == '<' && next - at > 1 && at[1] == '{';
        found.colon = *at == ':' ? at : found.colon;
        if (!holds_properties && (*at != '{' || holds_a_region(printer, regions, at, next)))
            continue;
        found.opening = holds_properties ? found.opening : at + 1;
        Items entries = items_from(printer, at + 1 + holds_properties);
        array_each (entry, &entries) {
            array_push(printer->arena, &found.entries, *entry);
        }
    }
    return found;
}

// Empty if there is none.
static Str find_entry(const Dictionaries *found, Str name) {
    array_each (entry, &found->entries) {
        if (is_entry_for(*entry, name))
            return *entry;
    }
    return (Str){0};
}

void patch_mlir_attrs(MlirPrinter *printer, const Op *op) {
    Dictionaries found = find_dictionaries(printer, text_at(printer, op->span), op->regions);
    Buffer added = {printer->arena};
    for (const Attr *attr = op->attrs.items; attr < op->attrs.items + op->attrs.count; attr++) {
        if (!attr_change(op_changes(printer->graph, op), attr->name))
            continue;
        Buffer entry = {printer->arena};
        put_mlir_entry(printer, &entry, op, attr);
        Str old = find_entry(&found, attr->name);
        if (old.size)
            patch_text(printer, old, buffer_str(&entry));
        else if (!found.is_generic || !found.colon)
            refuse_edit(printer, op->span.line, "an attribute outside this pretty form's `{...}`");
        put_text(&added, !old.size && added.size ? ", " : "");
        put_str(&added, old.size ? (Str){0} : buffer_str(&entry));
    }
    if (added.size == 0)
        return;
    const char *text = buffer_str(&added).data;
    if (!found.opening)
        patch_text(printer, (Str){found.colon, 0}, arena_printf(printer->arena, "{%s} ", text));
    else
        patch_text(printer, (Str){found.opening, 0},
                   arena_printf(printer->arena, "%s%s", text,
                                items_from(printer, found.opening).count ? ", " : ""));
}

// The source's text of a dictionary, with the integers that an edit appended to it.
static void put_extended_entry(const MlirPrinter *printer, Buffer *out, Str entry, const Attr *dict,
                               int read_count) {
    put_str(out, str_slice(entry, 0, entry.size - 1));
    for (int i = read_count; i < dict->count; i++) {
        put_text(out, i ? ", " : "");
        put_mlir_entry(printer, out, NULL, &dict->items[i]);
    }
    put_char(out, '}');
}

void put_mlir_attrs(const MlirPrinter *printer, Buffer *out, const Op *op, uint64_t skipped) {
    const OpChanges *changes = op_changes(printer->graph, op);
    const Op *model = changes->model;
    Dictionaries found = {0};
    int count = 0;
    for (int i = 0; i < op->attrs.count; i++) {
        const Attr *attr = &op->attrs.items[i];
        if (i < 64 && (skipped >> i & 1))
            continue;
        if (count == 0 && model)
            found = find_dictionaries(printer, text_at(printer, model->span), op->regions);
        put_text(out, count++ ? ", " : " {");
        Str entry = find_entry(&found, attr->name);
        const Attr *read = NULL;
        for (int j = 0; model && entry.size && j < model->attrs.count; j++)
            read =
                str_equal(model->attrs.items[j].name, attr->name) ? &model->attrs.items[j] : read;
        if (entry.size && !attr_change(changes, attr->name))
            put_str(out, entry);
        else if (read && read->kind == ATTR_DICT && str_ends_with(entry, "}"))
            put_extended_entry(printer, out, entry, attr, read->count);
        else
            put_mlir_entry(printer, out, op, attr);
    }
    put_text(out, count ? "}" : "");
}

// Locations and names

// The op may be long, so the search starts after the last of its types.
Str location_text(const MlirPrinter *printer, const Op *op) {
    Span rest = op->span;
    const OpPlaces *places = op->places;
    // The types of the results are followed by those of the operands.
    for (const Span *type = places->output_types; type < places->input_types + op->inputs.count;
         type++)
        rest.begin = type->end > rest.begin && type->end <= rest.end ? type->end : rest.begin;
    Str text = text_at(printer, rest);
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end; at = skip_group(at, end))
        if (str_starts_with((Str){at, (size_t)(end - at)}, " loc("))
            return (Str){at + 1, (size_t)(end - at) - 1};
    return (Str){0};
}

void patch_clone_name(MlirPrinter *printer, const Function *clone) {
    Str text = text_at(printer, clone->span);
    const char *end = text.data + text.size;
    if (text.data[0] != '"') {
        const char *first = text.data, *at = memchr(first, '@', text.size);
        while (first < at && (unsigned char)*first > ' ')
            first++;
        for (at = at[1] == '"' ? skip_token(at + 1, end) : at; at < end && *at != '(';)
            at++;
        Buffer head = {printer->arena};
        put_text(&head, " private ");
        put_mlir_symbol(&head, clone->name);
        patch_text(printer, (Str){first, (size_t)(at - first)}, buffer_str(&head));
        return;
    }
    Dictionaries found = find_dictionaries(printer, text, &clone->body);
    Str visibility = find_entry(&found, str_of("sym_visibility"));
    Buffer entries = {printer->arena};
    put_mlir_entry(printer, &entries, NULL,
                   &(Attr){str_of("sym_name"), ATTR_STRING, .string = clone->name});
    put_text(&entries, visibility.size ? "" : ", sym_visibility = \"private\"");
    patch_text(printer, find_entry(&found, str_of("sym_name")), buffer_str(&entries));
    if (visibility.size)
        patch_text(printer, visibility, str_of("sym_visibility = \"private\""));
}

// Parameters

// Removes the items of erased arguments from the list at `first`, which has one for each argument.
static void drop_items(MlirPrinter *printer, const char *first, Values arguments) {
    Items items = items_from(printer, first);
    if (items.count != (size_t)arguments.count)
        refuse_edit(printer, arguments.items[0]->span.line, "fewer parameters in this signature");
    size_t kept_end = items.count;
    while (kept_end > 0 && value_changes(printer->graph, arguments.items[kept_end - 1])->is_erased)
        kept_end--;
    for (size_t i = 0; i < kept_end; i++)
        if (value_changes(printer->graph, arguments.items[i])->is_erased)
            patch_text(
                printer,
                (Str){items.items[i].data, (size_t)(items.items[i + 1].data - items.items[i].data)},
                (Str){0});
    Str last = items.items[items.count - 1], last_kept = items.items[kept_end ? kept_end - 1 : 0];
    const char *tail = last_kept.data + (kept_end ? last_kept.size : 0);
    patch_text(printer, (Str){tail, (size_t)(last.data + last.size - tail)}, (Str){0});
}

void patch_parameters(MlirPrinter *printer, const Function *function) {
    const MlirFunction *source = function->source.record;
    const char *text = printer->graph->source.data;
    Values arguments = read_arguments_of(&function->body);
    drop_items(printer, text + arguments.items[0]->span.begin, arguments);
    if (!source || !source->parameter_types)
        return;
    drop_items(printer, text + source->parameter_types[0].begin, arguments);
    Dictionaries found =
        find_dictionaries(printer, text_at(printer, function->span), &function->body);
    Str attrs = find_entry(&found, str_of("arg_attrs"));
    const char *list = attrs.size ? memchr(attrs.data, '[', attrs.size) : NULL;
    if (list)
        drop_items(printer, list + 1, arguments);
}

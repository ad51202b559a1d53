// Attributes and types: decoding each once, its value in the graph, and its text.
#include "formats/bytecode/bytecode.h"
#include "formats/bytecode/reader.h"
#include "formats/mlir/parser.h"

void spend_allowance(Reader *reader, size_t size) {
    if (size > reader->allowance)
        give_up(reader->arena->budget, SHAPED_LIMIT,
                "the bytecode repeats its attributes past the limit of 256 times its size");
    reader->allowance -= size;
}

// Moves an entry's text off the spelling stack.
static void keep_text(Reader *reader, Entry *entry, size_t begin) {
    Str text = str_slice(buffer_str(&reader->spelling), begin, reader->spelling.size);
    spend_allowance(reader, text.size);
    entry->text = arena_str(reader->arena, text);
    reader->spelling.size = begin;
}

static void decode_slot(Reader *reader, Slot *slot, bool is_type) {
    Stream stream = stream_of(reader, slot->bytes);
    if (slot->is_being_read)
        refuse_damage(&stream, "an attribute or a type contains itself");
    budget_check_nesting(reader->arena->budget, ++reader->depth, "attributes");
    slot->is_being_read = true;
    Entry *outer = reader->open, *entry = reader->open = arena_new(reader->arena, Entry);
    size_t begin = reader->spelling.size;
    if (slot->is_encoded)
        decode_entry(&stream, slot->dialect, is_type);
    else
        put_str(&reader->spelling, take_bytes(&stream, slot->bytes.size - 1));
    if (entry->form == FORM_TEXT)
        keep_text(reader, entry, begin);
    entry->weight += 1 + entry->text.size;
    reader->open = outer;
    reader->depth--;
    slot->entry = entry;
}

static Entry *entry_at(Stream *stream, Slots slots, uint64_t index, bool is_type) {
    Reader *reader = stream->reader;
    Slot *slot = &slots.items[checked_index(stream, index, slots.count)];
    if (!slot->entry)
        decode_slot(reader, slot, is_type);
    Entry *outer = reader->open;
    if (outer) {
        outer->weight += slot->entry->weight;
        outer->depth = outer->depth > slot->entry->depth ? outer->depth : slot->entry->depth + 1;
        budget_check_nesting(reader->arena->budget, outer->depth, "attributes");
        if (outer->weight > reader->allowance)
            spend_allowance(reader, outer->weight);
    }
    return slot->entry;
}

Entry *attr_entry_at(Stream *stream, uint64_t index) {
    return entry_at(stream, stream->reader->attrs, index, false);
}

Entry *type_entry_at(Stream *stream, uint64_t index) {
    return entry_at(stream, stream->reader->types, index, true);
}

Entry *take_optional_attr(Stream *stream) {
    bool is_there;
    uint64_t index = take_flagged(stream, &is_there);
    return is_there ? attr_entry_at(stream, index) : NULL;
}

Entries take_entries(Stream *stream, Entry *(*at)(Stream *, uint64_t), int count) {
    Entries entries = {arena_raw_array(stream->reader->arena, Entry *, count), count};
    for (int i = 0; i < count; i++)
        entries.items[i] = at(stream, take_varint(stream));
    return entries;
}

// Values

static void parse_attr(MlirParser *parser, void *value) {
    *(Attr *)value = read_attr(parser);
}

static void parse_type(MlirParser *parser, void *value) {
    *(Attr *)value = (Attr){.kind = ATTR_TYPE, .type = mlir_type(parser)};
}

static void parse_text(Reader *reader, Entry *entry, void (*parse)(MlirParser *, void *)) {
    MlirParser *parser = reader->parser;
    parser->begin = parser->line_begin = entry->text.data;
    parser->end = parser->line_end = entry->text.data + entry->text.size;
    scan_past(parser, parser->begin);
    if (!scan_try(parser, parse, &entry->value) || !scan_is_done(parser)) {
        Buffer shown = {reader->arena};
        put_printable(&shown,
                      str_slice(entry->text, 0, entry->text.size < 100 ? entry->text.size : 100));
        give_up(reader->arena->budget, SHAPED_UNREADABLE,
                "the bytecode has `%s`, which is no valid attribute or type",
                buffer_str(&shown).data);
    }
    entry->has_value = true;
}

Attr entry_value(Reader *reader, Entry *entry) {
    if (!entry->has_value)
        parse_text(reader, entry, parse_attr);
    return entry->value;
}

static void set_entry_of(Reader *reader, const Type *type, const Entry *entry) {
    while (reader->entries_by_type_id.count <= type->id)
        array_push(reader->arena, &reader->entries_by_type_id, NULL);
    reader->entries_by_type_id.items[type->id] = entry;
}

void name_stored_sizes(Graph *graph, Value *input, Shape shape) {
    Reader *reader = graph->bytecode;
    const Entry *entry = reader->entries_by_type_id.items[input->written->id];
    input->written = type_with_shape(graph->types, input->written, shape);
    set_entry_of(reader, input->written, entry);
}

const Type *entry_type(Reader *reader, Entry *type) {
    if (!type->has_value) {
        parse_text(reader, type, parse_type);
        set_entry_of(reader, type->value.type, type);
    }
    return type->value.type;
}

// Text

void put_mlir_string(Buffer *out, Str text) {
    put_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
            put_char(out, (char)c);
        else
            put_str(out, (Str){(char[]){'\\', HEX_DIGITS[c >> 4], HEX_DIGITS[c & 15]}, 3});
    }
    put_char(out, '"');
}

void put_mlir_name(Buffer *out, Str name) {
    bool is_bare = name.size && char_is(name.data[0], CHAR_LETTER);
    for (size_t i = 0; i < name.size; i++)
        is_bare &= char_is(name.data[i], CHAR_WORD);
    (is_bare ? put_str : put_mlir_string)(out, name);
}

void put_entry(Buffer *out, const TypeTable *types, const Entry *entry) {
    if (entry->form == FORM_TEXT) {
        put_str(out, entry->text);
    } else if (entry->form == FORM_STRING) {
        put_mlir_string(out, entry->value.string);
    } else if (entry->form == FORM_ELEMENTS) {
        put_stored_elements(out, types, entry);
    } else {
        bool is_dict = entry->form == FORM_DICT;
        put_char(out, is_dict ? '{' : '[');
        for (int i = 0; i < entry->parts.count; i++) {
            put_text(out, i ? ", " : "");
            if (is_dict) {
                put_mlir_name(out, entry->parts.items[i++]->value.string);
                put_text(out, " = ");
            }
            put_entry(out, types, entry->parts.items[i]);
        }
        put_char(out, is_dict ? '}' : ']');
    }
}

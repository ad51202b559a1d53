// The sections of a file, and the tables in them: strings, dialects, op names, attributes, types
// and properties.
#include "formats/bytecode/reader.h"

enum {
    SECTION_STRINGS,
    SECTION_DIALECTS,
    SECTION_ENTRIES,
    SECTION_ENTRY_SIZES,
    SECTION_OPS,
    SECTION_PROPERTIES = 8,
    SECTION_COUNT,
};

static const char *shown(const Reader *reader, Str text) {
    Buffer out = {reader->arena};
    put_printable(&out, str_slice(text, 0, text.size < 60 ? text.size : 60));
    return buffer_str(&out).data;
}

void refuse_damage(const Stream *stream, const char *what) {
    const Reader *reader = stream->reader;
    give_up(reader->arena->budget, SHAPED_UNREADABLE, "the bytecode is damaged at byte %td: %s",
            (const char *)stream->at - reader->graph->source.data, what);
}

void refuse_unknown(const Reader *reader, const char *what) {
    give_up(reader->arena->budget, SHAPED_UNREADABLE,
            "the bytecode has %s that shaped does not know; it was written by `%s`. Write it for "
            "an older target version, or as text",
            what, shown(reader, reader->producer));
}

void refuse_dialect(const Reader *reader, Str dialect) {
    give_up(reader->arena->budget, SHAPED_UNREADABLE,
            "this is MLIR bytecode of the `%s` dialect, and only StableHLO portable artifacts are "
            "read as bytecode; print it as text with `mlir-opt FILE -o FILE.mlir`, or with the "
            "`-opt` program of a project that has that dialect",
            shown(reader, dialect));
}

uint64_t take_long_varint(Stream *stream) {
    unsigned first = take_byte(stream);
    int more = first ? __builtin_ctz(first) : 8;
    Str rest = take_bytes(stream, (uint64_t)more);
    uint64_t number = 0;
    for (int i = 0; i < more; i++)
        number |= (uint64_t)(unsigned char)rest.data[i] << 8 * i;
    return first ? (number << 8 | first) >> (more + 1) : number;
}

Stream take_section(Stream *stream, unsigned *id) {
    enum { IS_ALIGNED = 0x80 };
    *id = take_byte(stream);
    uint64_t size = take_varint(stream);
    if (*id & IS_ALIGNED) {
        uint64_t alignment = take_varint(stream);
        if (alignment == 0 || (alignment & (alignment - 1)))
            refuse_damage(stream, "an alignment is no power of two");
        uint64_t offset = (uint64_t)((const char *)stream->at - stream->reader->bytes.data);
        take_bytes(stream, -offset & (alignment - 1));
        *id -= IS_ALIGNED;
    }
    return stream_of(stream->reader, take_bytes(stream, size));
}

// The sizes come first, and last string first. Each counts a closing NUL.
static void read_strings(Reader *reader, Stream stream) {
    size_t count = (size_t)take_count(&stream);
    array_reserve(reader->arena, &reader->strings, count);
    reader->strings.count = count;
    while (count--) {
        uint64_t size = take_varint(&stream);
        if (size == 0 || size > (uint64_t)(stream.end - stream.at))
            refuse_damage(&stream, "a string is longer than what holds it");
        stream.end -= size;
        reader->strings.items[count] = (Str){(const char *)stream.end, size - 1};
    }
}

static Str take_dialect(Stream *stream) {
    return stream->reader->dialects.items[take_index(stream, stream->reader->dialects.count)];
}

static Str take_flagged_string(Stream *stream, bool has_flag, bool *flag) {
    const Reader *reader = stream->reader;
    uint64_t index = has_flag ? take_flagged(stream, flag) : take_varint(stream);
    return reader->strings.items[checked_index(stream, index, reader->strings.count)];
}

static void read_dialects(Reader *reader, Stream stream) {
    for (int left = take_count(&stream); left > 0; left--) {
        bool has_version = false;
        array_push(
            reader->arena, &reader->dialects,
            take_flagged_string(&stream, reader->version >= HAS_DIALECT_VERSIONS, &has_version));
        if (has_version)
            take_section(&stream, &(unsigned){0});
    }
    if (reader->version >= HAS_OPTIONAL_LOCATIONS) {
        int count = take_count(&stream);
        array_reserve(reader->arena, &reader->op_names, count);
    }
    while (stream.at < stream.end) {
        OpName name = {take_dialect(&stream)};
        for (int left = take_count(&stream); left > 0; left--) {
            name.name = take_flagged_string(&stream, reader->version >= HAS_PROPERTIES,
                                            &name.is_registered);
            array_push(reader->arena, &reader->op_names, name);
        }
    }
}

// Of several, the one with the most kinds of op says best what the program is.
static void refuse_other_dialects(const Reader *reader) {
    Str found = {0};
    size_t most = 0, run = 0;
    array_each (name, &reader->op_names) {
        run = run && name[-1].dialect.data == name->dialect.data ? run + 1 : 1;
        size_t weight = str_is(name->dialect, "func") ? 1 : run + 1;
        if (weight > most && !str_is(name->dialect, "vhlo") && !str_is(name->dialect, "sdy") &&
            !str_is(name->dialect, "builtin")) {
            found = name->dialect;
            most = weight;
        }
    }
    if (most)
        refuse_dialect(reader, found);
}

static Slots read_slots(Stream *sizes, Stream *contents, size_t count) {
    Slots slots = {arena_raw_array(sizes->reader->arena, Slot, count), 0};
    while (slots.count < count) {
        Slot slot = {.dialect = take_dialect(sizes)};
        size_t group = take_index(sizes, count - slots.count + 1);
        while (group--) {
            slot.bytes = take_bytes(contents, take_flagged(sizes, &slot.is_encoded));
            slots.items[slots.count++] = slot;
        }
    }
    return slots;
}

static void read_properties(Reader *reader, Stream stream) {
    for (int left = stream.at < stream.end ? take_count(&stream) : 0; left > 0; left--)
        array_push(reader->arena, &reader->properties, take_bytes(&stream, take_varint(&stream)));
}

void read_bytecode_tables(Reader *reader) {
    Stream file = stream_of(reader, reader->bytes), sections[SECTION_COUNT] = {0};
    take_bytes(&file, strlen("ML\xEFR"));
    reader->version = take_varint(&file);
    reader->producer = (Str){(const char *)file.at, 0};
    while (take_byte(&file))
        reader->producer.size++;
    if (reader->version > LATEST_VERSION)
        refuse_unknown(reader, "a format version");
    while (file.at < file.end) {
        unsigned id;
        Stream section = take_section(&file, &id);
        if (id >= SECTION_COUNT || sections[id].reader)
            refuse_damage(&section, "a section is unknown or repeated");
        sections[id] = section;
    }
    for (int id = 0; id <= SECTION_OPS; id++)
        if (!sections[id].reader)
            refuse_damage(&file, "a section is missing");

    read_strings(reader, sections[SECTION_STRINGS]);
    read_dialects(reader, sections[SECTION_DIALECTS]);
    refuse_other_dialects(reader);
    Stream *sizes = &sections[SECTION_ENTRY_SIZES];
    size_t attrs = (size_t)take_count(sizes), types = (size_t)take_count(sizes);
    reader->attrs = read_slots(sizes, &sections[SECTION_ENTRIES], attrs);
    reader->types = read_slots(sizes, &sections[SECTION_ENTRIES], types);
    if (sections[SECTION_PROPERTIES].reader)
        read_properties(reader, sections[SECTION_PROPERTIES]);
    reader->ops = sections[SECTION_OPS];
}

// What the files of the bytecode reader share.
//
// A file stores each distinct attribute and type once, in a table that ops refer to by index. An
// entry is decoded when it is first used, so locations never are. Strings, numbers, lists and
// constants become an Attr directly. Any other entry is spelled as StableHLO text, and that is
// given to the reader of MLIR text. So the two formats cannot disagree about an attribute, and the
// printer has its text at hand.
#pragma once

#include "formats/vhlo/vhlo.h"

typedef struct Reader Reader;
typedef struct Entry Entry;

// A part of the file, from the next byte on. Reading past its end gives up.
typedef struct Stream {
    Reader *reader;
    const unsigned char *at, *end;
} Stream;

typedef struct Entries {
    Entry **items;
    int count;
} Entries;

typedef enum EntryForm { FORM_TEXT, FORM_STRING, FORM_LIST, FORM_DICT, FORM_ELEMENTS } EntryForm;

// An attribute, or a type, whose value is then an ATTR_TYPE.
struct Entry {
    EntryForm form;
    bool has_value;
    Attr value;
    Str text;              // FORM_TEXT: all of it. FORM_ELEMENTS: the stored bytes
    size_t prefix, suffix; // of the text: what is left off inside an attribute of its dialect
    Entry *type;           // the type that it names, if any
    Entries parts;         // items; keys and values in turn; or a function type's inputs
    Entries results;       // a function type's
    // Entries share their parts, so these bound what it takes to walk one.
    size_t depth, weight;
};

typedef struct Slot {
    Str bytes, dialect;
    bool is_encoded; // else it is text
    bool is_being_read;
    Entry *entry;
} Slot;

typedef struct Slots {
    Slot *items;
    size_t count;
} Slots;

typedef struct OpName {
    Str dialect, name;
    bool is_registered;
    // Set on first use:
    enum { ACTS_UNSEEN, ACTS_AS_OP, ACTS_AS_CAST, ACTS_AS_FUNCTION, ACTS_AS_MODULE } acts;
    bool is_terminator;
    const StoredForm *form; // NULL for an op that is not known
    const OpKind *kind;
    const struct StoredOp *bare; // for those without attributes
} OpName;

// What ops with the same name and attributes share. It is their `source.record`.
typedef struct StoredOp {
    const OpName *name;
    Attrs stored, attrs; // as in the file, and as in the graph
    Entry **entries;     // one for each of `stored`
} StoredOp;

// NULL if the op has no such attribute.
static inline const Entry *stored_entry(const StoredOp *op, Str name) {
    for (int i = 0; i < op->stored.count; i++)
        if (str_equal(op->stored.items[i].name, name))
            return op->entries[i];
    return NULL;
}

// The versions of MLIR's bytecode that changed what is read here.
enum {
    HAS_DIALECT_VERSIONS = 1,
    HAS_REGION_SECTIONS = 2,
    HAS_USE_ORDERS = 3,
    HAS_OPTIONAL_LOCATIONS = 4,
    HAS_PROPERTIES = 5,
    LATEST_VERSION = 6,
};

// It is the graph's `bytecode`.
struct Reader {
    Graph *graph;
    Arena *arena;
    Str bytes, producer;
    uint64_t version;
    Array(Str) strings, dialects, properties;
    Array(OpName) op_names;
    Slots attrs, types;
    Stream ops;

    MlirParser *parser;
    Buffer spelling;  // of the entries being decoded, the innermost last
    Entry *open;      // the innermost of those
    size_t depth;     // how many they are
    size_t allowance; // of text and attributes, by which sharing may still multiply the file
    Array(const Entry *) entries_by_type_id;
    const StoredOp *module;
    Function *nameless; // has the module's own ops, such as meshes; may be NULL
};

#define HEX_DIGITS "0123456789ABCDEF"

static inline Str stripped_text(const Entry *entry) {
    return str_slice(entry->text, entry->prefix, entry->text.size - entry->suffix);
}

// tables.c

// `what` follows "the bytecode is damaged at byte 12: ".
_Noreturn void refuse_damage(const Stream *stream, const char *what);
// `what` follows "the bytecode has".
_Noreturn void refuse_unknown(const Reader *reader, const char *what);
_Noreturn void refuse_dialect(const Reader *reader, Str dialect);
// Reads all but the ops.
void read_bytecode_tables(Reader *reader);
// A section's content, with its kind in `*id`.
Stream take_section(Stream *stream, unsigned *id);
uint64_t take_long_varint(Stream *stream);

static inline Stream stream_of(Reader *reader, Str bytes) {
    const unsigned char *begin = (const unsigned char *)bytes.data;
    return (Stream){reader, begin, begin + bytes.size};
}

static inline Str take_bytes(Stream *stream, uint64_t size) {
    if (size > (uint64_t)(stream->end - stream->at))
        refuse_damage(stream, "it ends too soon");
    stream->at += size;
    return (Str){(const char *)stream->at - size, size};
}

static inline unsigned take_byte(Stream *stream) {
    return (unsigned char)take_bytes(stream, 1).data[0];
}

// The trailing zeros of the first byte count the bytes that follow.
static inline uint64_t take_varint(Stream *stream) {
    return stream->at < stream->end && (*stream->at & 1) ? *stream->at++ >> 1
                                                         : take_long_varint(stream);
}

static inline int64_t take_signed(Stream *stream) {
    uint64_t zigzag = take_varint(stream);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

static inline uint64_t take_flagged(Stream *stream, bool *flag) {
    uint64_t both = take_varint(stream);
    *flag = both & 1;
    return both >> 1;
}

// Each item takes a byte or more, so a count can ask for no more memory than the file has bytes.
static inline int checked_count(const Stream *stream, uint64_t count) {
    if (count > (uint64_t)(stream->end - stream->at) || count > INT32_MAX / 4)
        refuse_damage(stream, "a list is longer than what holds it");
    return (int)count;
}

static inline int take_count(Stream *stream) {
    return checked_count(stream, take_varint(stream));
}

static inline size_t checked_index(const Stream *stream, uint64_t index, size_t count) {
    if (index >= count)
        refuse_damage(stream, "an index is past the end of its table");
    return index;
}

static inline size_t take_index(Stream *stream, size_t count) {
    return checked_index(stream, take_varint(stream), count);
}

static inline Str take_string(Stream *stream) {
    return stream->reader->strings.items[take_index(stream, stream->reader->strings.count)];
}

// entries.c

Entry *attr_entry_at(Stream *stream, uint64_t index);
Entry *type_entry_at(Stream *stream, uint64_t index);
// NULL if it is left out.
Entry *take_optional_attr(Stream *stream);
Entries take_entries(Stream *stream, Entry *(*at)(Stream *, uint64_t), int count);
Attr entry_value(Reader *reader, Entry *entry);
const Type *entry_type(Reader *reader, Entry *type);
// Gives up once the file has grown past its allowance.
void spend_allowance(Reader *reader, size_t size);
void put_entry(Buffer *out, const TypeTable *types, const Entry *entry);
void put_mlir_string(Buffer *out, Str text);
// Bare if it may be.
void put_mlir_name(Buffer *out, Str name);

static inline Entry *take_attr(Stream *stream) {
    return attr_entry_at(stream, take_varint(stream));
}

static inline Entry *take_type(Stream *stream) {
    return type_entry_at(stream, take_varint(stream));
}

// print.c

// `attrs` are the op's StableHLO attributes. Writes `opener`, them and `}`, or nothing if there are
// none.
void put_stored_attrs(Buffer *out, const TypeTable *types, const StoredOp *op, Attrs attrs,
                      const char *opener);

// encodings.c

// Fills reader->open from the stream. Its text, if it has one, is put on reader->spelling.
void decode_entry(Stream *stream, Str dialect, bool is_type);

// spelling.c

// Reads by a template, which that file describes, and puts what it reads on reader->spelling.
void spell_template(Stream *stream, const char *template);

// elements.c

typedef void Decoder(Stream *stream, Entry *entry);

Decoder decode_number, decode_elements, decode_dense_array;
double take_double(Stream *stream);
// `dense<...> : type`
void put_stored_elements(Buffer *out, const TypeTable *types, const Entry *entry);

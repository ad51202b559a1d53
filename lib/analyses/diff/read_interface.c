// Reads a graph's interface from a lock file or from a saved answer.
#include "analyses/diff/interface.h"

#include "formats/json/text.h"

typedef struct Reader {
    JsonDocument document;
    Arena *arena;
    DimTable *dims;
    Map *sizes; // by their text, since the ports of a KV cache repeat a few formulas many times
} Reader;

bool is_interface_text(Str text) {
    ShapedBytes root;
    JsonMistake mistake;
    return json_validate((ShapedBytes){text.data, text.size}, &root, &mistake) &&
           (json_member(root, "shaped_lock").data || json_member(root, "ok").data);
}

static const cJSON *member(const cJSON *object, const char *key) {
    const cJSON *node = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(node) ? NULL : node;
}

// The first item. A list that may be left out is then empty.
static const cJSON *list_in(const Reader *reader, const cJSON *object, const char *key,
                            bool is_needed) {
    const cJSON *list = member(object, key);
    if (list ? !cJSON_IsArray(list) : is_needed)
        json_refuse(&reader->document, object, "`%s` must be a list", key);
    return list ? list->child : NULL;
}

// A string, or a whole number's digits. Empty if the node is NULL.
static Str text_of(const Reader *reader, const cJSON *node) {
    if (!node || cJSON_IsString(node))
        return str_of(node ? node->valuestring : "");
    if (!cJSON_IsNumber(node))
        json_refuse(&reader->document, node, "this must be a string or a number");
    if (!json_is_small_integer(node))
        return json_number_text(node);
    Buffer digits = {reader->arena};
    put_int(&digits, (int64_t)node->valuedouble);
    return buffer_str(&digits);
}

static Dim formula_of(const Reader *reader, const cJSON *node,
                      Dim (*parse)(DimTable *, Str, const char **)) {
    const char *error = NULL;
    if (!node || cJSON_IsNull(node))
        return DIM_UNKNOWN;
    if (parse == dim_parse && json_is_small_integer(node))
        return (Dim)node->valuedouble;
    Dim formula = parse(reader->dims, text_of(reader, node), &error);
    if (error)
        json_refuse(&reader->document, node, "%s", error);
    return formula;
}

static Str name_in(const Reader *reader, const cJSON *entry) {
    if (!cJSON_IsString(member(entry, "name")))
        json_refuse(&reader->document, entry, "this needs a `name`");
    return text_of(reader, member(entry, "name"));
}

static Dim read_size(const Reader *reader, const cJSON *node) {
    if (!cJSON_IsString(node))
        return formula_of(reader, node, dim_parse);
    void **slot = map_slot(reader->arena, reader->sizes, str_of(node->valuestring));
    if (!*slot)
        *slot = arena_copy(reader->arena, &(Dim){formula_of(reader, node, dim_parse)}, sizeof(Dim));
    return *(const Dim *)*slot;
}

static Shape read_shape(const Reader *reader, const cJSON *entry) {
    Shape shape = {0,
                   arena_raw_array(reader->arena, Dim, cJSON_GetArraySize(member(entry, "shape")))};
    for (const cJSON *size = list_in(reader, entry, "shape", true); size; size = size->next)
        shape.dims[shape.rank++] = read_size(reader, size);
    return shape;
}

static Ports read_ports(const Reader *reader, const char *key) {
    Ports ports = {0};
    for (const cJSON *entry = list_in(reader, reader->document.root, key, true); entry;
         entry = entry->next) {
        Port port = {name_in(reader, entry), text_of(reader, member(entry, "dtype")),
                     text_of(reader, member(entry, "type")), shape_unknown(),
                     cJSON_IsTrue(member(entry, "has_default"))};
        if (member(entry, "shape"))
            port.shape = read_shape(reader, entry);
        array_push(reader->arena, &ports, port);
    }
    return ports;
}

static void add_stated(const Reader *reader, StatedList *list, const cJSON *condition,
                       const cJSON *op) {
    array_push(reader->arena, list,
               (Stated){formula_of(reader, condition, cond_parse), text_of(reader, condition),
                        text_of(reader, op)});
}

static StatedList read_conditions(const Reader *reader, const char *key, bool is_needed) {
    StatedList list = {0};
    for (const cJSON *entry = list_in(reader, reader->document.root, key, is_needed); entry;
         entry = entry->next)
        add_stated(reader, &list, member(entry, "condition"), member(entry, "op"));
    return list;
}

// Symbols are made without their ranges, so that conditions are read as they are written.
static void make_symbols(const Reader *reader, const cJSON *first) {
    Array(Dim) made = {0};
    for (const cJSON *entry = first; entry; entry = entry->next) {
        if (dims_find_symbol(reader->dims, name_in(reader, entry)) >= 0)
            json_refuse(&reader->document, entry, "this symbol is listed twice");
        bool is_signed = str_starts_with(text_of(reader, member(entry, "min")), "-");
        Dim bare = dim_fresh_symbol(reader->dims, name_in(reader, entry), ORIGIN_INPUT,
                                    is_signed ? INT64_MIN : 0, DIM_UNKNOWN);
        array_push(reader->arena, &made, bare);
    }
    dims_keep_symbols(reader->dims, made.items, made.count); // text then means them by their names
}

static void read_symbols(const Reader *reader, const cJSON *first, Interface *interface) {
    LockedSymbol *symbols = arena_array(reader->arena, LockedSymbol, interface->symbol_count);
    interface->symbols = symbols;
    for (const cJSON *entry = first; entry; entry = entry->next) {
        Str min = text_of(reader, member(entry, "min"));
        Dim least = str_is(min, "-9223372036854775808")
                        ? INT64_MIN
                        : formula_of(reader, member(entry, "min"), dim_parse);
        *symbols++ = (LockedSymbol){str_is(text_of(reader, member(entry, "origin")), "data"),
                                    dim_is_int(least) ? least : 0,
                                    formula_of(reader, member(entry, "max"), dim_parse)};
    }
}

Interface read_interface(Arena *arena, Str text) {
    Reader reader = {json_parse(arena, text), arena, dims_new(arena), &(Map){0}};
    const cJSON *root = reader.document.root, *version = member(root, "shaped_lock");
    if (!version && !member(root, "ok"))
        json_refuse(&reader.document, root, "this is neither a lock file nor a saved answer");
    if (version && !str_is(text_of(&reader, version), "1"))
        json_refuse(&reader.document, version, "this release reads lock files of version %d",
                    LOCK_VERSION);
    const cJSON *symbols = list_in(&reader, root, "symbols", true);
    make_symbols(&reader, symbols);
    Interface interface = {reader.dims, .symbol_count = dims_symbol_count(reader.dims),
                           .is_ok = cJSON_IsTrue(member(root, "ok")),
                           .is_positional = cJSON_IsTrue(member(root, "positional")),
                           .digest = text_of(&reader, member(root, "digest"))};
    read_symbols(&reader, symbols, &interface);
    interface.inputs = read_ports(&reader, "inputs");
    interface.outputs = read_ports(&reader, "outputs");
    interface.requirements = read_conditions(&reader, "requires", true);
    interface.assumptions = read_conditions(&reader, "assumes", true);
    interface.safe_when = read_conditions(&reader, "safe_when", false);
    for (const cJSON *op = list_in(&reader, root, "unchecked", false); op; op = op->next)
        array_push(arena, &interface.unchecked, text_of(&reader, op));
    // A saved answer has its conditions of safety among its ops.
    for (const cJSON *op = list_in(&reader, root, "ops", false); op; op = op->next) {
        const cJSON *when = member(member(op, "speculation"), "when");
        if (when && !member(op, "scope") && !member(op, "line"))
            add_stated(&reader, &interface.safe_when, when, member(op, "name"));
    }
    static const char *const costs[COST_COUNT] = {"macs", "weight_bytes", "peak_bytes"};
    for (int i = 0; i < COST_COUNT; i++)
        interface.costs[i] = text_of(&reader, member(member(root, "cost"), costs[i]));
    if (dims_symbol_count(reader.dims) > interface.symbol_count)
        json_refuse(&reader.document, root, "`%.*s` is not listed in `symbols`",
                    STR_ARGS(dims_symbol(reader.dims, interface.symbol_count)->name));
    return interface;
}

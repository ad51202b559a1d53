// The section of ops. Values are numbered in the order they are defined, and each region sets
// aside the numbers for its own before any region inside it does.
#include "formats/bytecode/bytecode.h"
#include "formats/bytecode/reader.h"
#include "formats/mlir/parser.h"

// The parts that an op has.
enum {
    HAS_DICTIONARY = 1,
    HAS_RESULTS = 2,
    HAS_OPERANDS = 4,
    HAS_SUCCESSORS = 8,
    HAS_REGIONS = 16,
    HAS_ORDERS = 32,
    HAS_INHERENT = 64,
};

enum { MOST_EXPANSION = 256 };

typedef struct Builder {
    Reader *reader;
    Graph *graph;
    Array(Value *) values; // NULL for one that is not defined yet
    size_t first_visible;  // the value that has the number 0
    size_t depth;
    uint32_t next_result, next_argument; // for names, which each function counts from 0
    Map stored_ops;
    Region top; // the module's own ops
} Builder;

// The block being read.
typedef struct Block {
    Region *region;
    bool is_function;
    size_t next_value, end_value;
} Block;

static void read_region_into(Builder *builder, Stream *stream, Region *region, bool is_function);

// Attributes

static void add_stored(Reader *reader, StoredOp *op, Str name, Entry *entry) {
    Attr *attr = (Attr *)&op->stored.items[op->stored.count];
    // A function's type is taken from its entry's parts.
    bool is_signature = op->name->acts == ACTS_AS_FUNCTION && str_is(name, "function_type");
    *attr = is_signature ? attr_of_int(0) : entry_value(reader, entry);
    attr->name = name;
    op->entries[op->stored.count++] = entry;
}

static void add_inherent(Reader *reader, StoredOp *op, Stream stream) {
    const StoredForm *form = op->name->form;
    for (const OpField *field = form->fields; field < form->fields + form->count; field++) {
        Entry *entry = field->role != ROLE_OPTIONAL ? take_attr(&stream)
                       : stream.at < stream.end     ? take_optional_attr(&stream)
                                                    : NULL;
        if (entry)
            add_stored(reader, op, field->name, entry);
    }
    if (stream.at < stream.end)
        refuse_unknown(
            reader,
            arena_printf(reader->arena, "an attribute of `%.*s`", STR_ARGS(form->name)).data);
}

static Entries dictionary_parts(const Stream *stream, const Entry *entry) {
    if (entry->form != FORM_DICT)
        refuse_damage(stream, "an op's attributes are no dictionary");
    return entry->parts;
}

// `dictionary` and `inherent` are indices plus one, or 0 for none.
static const StoredOp *new_stored_op(Stream *stream, const OpName *name, uint64_t dictionary,
                                     uint64_t inherent) {
    Reader *reader = stream->reader;
    Entries pairs =
        dictionary ? dictionary_parts(stream, attr_entry_at(stream, dictionary - 1)) : (Entries){0};
    size_t most = (size_t)pairs.count / 2 + (size_t)(name->form ? name->form->count : 0);
    spend_allowance(reader, most * sizeof(Attr));
    StoredOp *op = arena_new(reader->arena, StoredOp);
    *op = (StoredOp){name,
                     {arena_raw_array(reader->arena, Attr, most), 0},
                     .entries = arena_raw_array(reader->arena, Entry *, most)};
    if (inherent && name->form) {
        if (!name->is_registered)
            refuse_unknown(reader, "attributes of an unregistered op");
        add_inherent(reader, op, stream_of(reader, reader->properties.items[inherent - 1]));
    }
    for (int i = 0; i < pairs.count; i += 2)
        add_stored(reader, op, pairs.items[i]->value.string, pairs.items[i + 1]);
    op->attrs = name->form && name->acts == ACTS_AS_OP
                    ? stablehlo_attrs_of(reader->graph, name->form, op->stored)
                    : op->stored;
    return op;
}

static const StoredOp *take_stored_op(Builder *builder, Stream *stream, OpName *name,
                                      unsigned parts) {
    Reader *reader = builder->reader;
    if (!(parts & (HAS_DICTIONARY | HAS_INHERENT))) {
        name->bare = name->bare ? name->bare : new_stored_op(stream, name, 0, 0);
        return name->bare;
    }
    uint64_t key[3] = {(uintptr_t)name};
    key[1] = parts & HAS_DICTIONARY ? take_index(stream, reader->attrs.count) + 1 : 0;
    key[2] = parts & HAS_INHERENT ? take_index(stream, reader->properties.count) + 1 : 0;
    void **slot = map_slot_copying(reader->arena, &builder->stored_ops, KEY_OF(key));
    if (!*slot)
        *slot = (void *)new_stored_op(stream, name, key[1], key[2]);
    return *slot;
}

// An op of a later version than is known keeps its stored name, so no rule applies to it.
static void look_up_name(Builder *builder, OpName *name) {
    Arena *arena = builder->graph->arena;
    name->form = stored_form(arena, name->dialect, name->name);
    spend_allowance(builder->reader, name->name.size);
    Str full = name->form ? name->form->name
                          : arena_printf(arena, "%.*s.%.*s", STR_ARGS(name->dialect),
                                         STR_ARGS(name->name));
    name->acts = !name->form                                          ? ACTS_AS_OP
                 : str_is(full, "func.func")                          ? ACTS_AS_FUNCTION
                 : str_is(full, "builtin.module")                     ? ACTS_AS_MODULE
                 : str_is(full, "builtin.unrealized_conversion_cast") ? ACTS_AS_CAST
                                                                      : ACTS_AS_OP;
    if (!name->form && str_is(name->dialect, "vhlo") && str_starts_with(name->name, "func_v"))
        refuse_unknown(builder->reader, "a version of functions");
    name->is_terminator = str_ends_with(full, ".return");
    name->kind = name->acts == ACTS_AS_OP ? graph_kind(builder->graph, full) : NULL;
}

// Values

// `%7`, `%arg7`, or `%7#1` if `index` is not negative.
static Str value_name(Arena *arena, const char *prefix, uint32_t number, int index) {
    char text[40], *at = text + sizeof text;
    for (bool more = index >= 0; more; more = (index /= 10) > 0)
        *--at = (char)('0' + index % 10);
    if (at < text + sizeof text)
        *--at = '#';
    for (bool more = true; more; more = (number /= 10) > 0)
        *--at = (char)('0' + number % 10);
    for (size_t i = strlen(prefix); i > 0; i--)
        *--at = prefix[i - 1];
    size_t size = (size_t)(text + sizeof text - at);
    return (Str){arena_copy(arena, at, size), size};
}

static void define(Builder *builder, const Stream *stream, Block *block, Value *value) {
    if (block->next_value == block->end_value)
        refuse_damage(stream, "a region has more values than it says");
    builder->values.items[block->next_value++] = value;
}

static Value *take_operand(Builder *builder, Stream *stream) {
    size_t number = take_index(stream, builder->values.count - builder->first_visible);
    Value *value = builder->values.items[builder->first_visible + number];
    if (!value)
        refuse_damage(stream, "a value is used before it is defined");
    return value;
}

// The order of a value's uses means nothing to a program.
static void skip_use_orders(Stream *stream, int values) {
    for (int left = values > 1 ? take_count(stream) : 1; left > 0; left--) {
        if (values > 1)
            take_varint(stream);
        for (int uses = checked_count(stream, take_flagged(stream, &(bool){0})); uses > 0; uses--)
            take_varint(stream);
    }
}

static void read_arguments(Builder *builder, Stream *stream, Block *block) {
    Reader *reader = builder->reader;
    int count = take_count(stream);
    Value **values = arena_raw_array(reader->arena, Value *, count);
    for (int i = 0; i < count; i++) {
        bool has_location = true;
        uint64_t type = reader->version >= HAS_OPTIONAL_LOCATIONS
                            ? take_flagged(stream, &has_location)
                            : take_varint(stream);
        if (has_location)
            take_index(stream, reader->attrs.count);
        values[i] = graph_new_value(
            builder->graph, value_name(reader->arena, "%arg", builder->next_argument++, -1), NULL);
        values[i]->written = entry_type(reader, type_entry_at(stream, type));
        define(builder, stream, block, values[i]);
    }
    block->region->inputs = (Values){values, count};
    if (reader->version >= HAS_USE_ORDERS && take_byte(stream))
        skip_use_orders(stream, count);
}

// Ops

// Reads the regions that follow an op into a list. A module's ops go to `builder->top` instead.
static Region *read_regions(Builder *builder, Stream *stream, const OpName *name) {
    bool is_isolated;
    int count = checked_count(stream, take_flagged(stream, &is_isolated));
    if (name->acts != ACTS_AS_OP && count != 1)
        refuse_damage(stream, "a module or a function needs one region");
    Stream section;
    if (is_isolated && builder->reader->version >= HAS_REGION_SECTIONS) {
        section = take_section(stream, &(unsigned){0});
        stream = &section;
    }
    size_t first_visible = builder->first_visible;
    if (is_isolated || name->acts == ACTS_AS_FUNCTION)
        builder->first_visible = builder->values.count;
    budget_check_nesting(builder->graph->arena->budget, ++builder->depth, "regions");
    Region *first = NULL;
    for (Region **link = &first; count > 0; count--, link = &(*link)->next) {
        *link =
            name->acts == ACTS_AS_MODULE ? &builder->top : arena_new(builder->graph->arena, Region);
        read_region_into(builder, stream, *link, name->acts == ACTS_AS_FUNCTION);
    }
    builder->depth--;
    builder->first_visible = first_visible;
    return first;
}

static Str string_of(const StoredOp *stored, const char *name) {
    const Attr *attr = attrs_find(stored->stored, name);
    return attr && attr->kind == ATTR_STRING ? attr->string : (Str){0};
}

static Attrs own_attrs(Reader *reader, const StoredOp *stored) {
    spend_allowance(reader, (size_t)stored->stored.count * sizeof(Attr));
    Attr *items = arena_raw_array(reader->arena, Attr, stored->stored.count);
    int count = 0;
    for (int i = 0; i < stored->stored.count; i++)
        if (!stored_field(stored->name->form, stored->stored.items[i].name))
            items[count++] = stored->stored.items[i];
    return (Attrs){items, count};
}

static void read_function(Builder *builder, Stream *stream, const StoredOp *stored) {
    Reader *reader = builder->reader;
    const Entry *signature = stored_entry(stored, str_of("function_type"));
    Str name = string_of(stored, "sym_name"), visibility = string_of(stored, "sym_visibility");
    if (!signature || !signature->type || !name.size || graph_find_function(builder->graph, name))
        refuse_damage(stream, "a function needs a type, and a name of its own");
    spend_allowance(reader, signature->weight + name.size);
    uint32_t next_result = builder->next_result;
    builder->next_result = builder->next_argument = 0;
    Function *function = graph_add_function(builder->graph, name);
    function->body = *read_regions(builder, stream, stored->name);
    builder->next_result = next_result;
    function->has_body = function->body.first != NULL;
    function->is_public = visibility.size == 0 || str_is(visibility, "public");
    function->attrs = own_attrs(reader, stored);
    function->module_attrs = builder->graph->attrs;
    function->argument_attrs = attrs_find(stored->stored, "arg_attrs");
    function->result_attrs = attrs_find(stored->stored, "res_attrs");
    function->source.record = stored;
    Entries results = signature->type->results;
    function->result_count = results.count;
    function->result_types = arena_raw_array(reader->arena, const Type *, results.count);
    for (int i = 0; i < results.count; i++)
        function->result_types[i] = entry_type(reader, results.items[i]);
    if (function->has_body && function->body.inputs.count != signature->type->parts.count)
        refuse_damage(stream, "a function's arguments do not suit its type");
}

static void read_container(Builder *builder, Stream *stream, const Block *block,
                           const StoredOp *stored) {
    if (stored->name->acts == ACTS_AS_FUNCTION && block->region == &builder->top) {
        read_function(builder, stream, stored);
    } else if (stored->name->acts == ACTS_AS_MODULE && builder->depth == 0) {
        builder->reader->module = stored;
        builder->graph->attrs = own_attrs(builder->reader, stored);
        read_regions(builder, stream, stored->name);
    } else {
        refuse_unknown(builder->reader, "a nesting of modules or functions");
    }
}

// Between VHLO and Shardy, a value is cast to the same type in the other's spelling.
static void read_cast(Builder *builder, Stream *stream, Block *block, unsigned parts) {
    bool is_plain =
        (parts & ~HAS_ORDERS) == (HAS_RESULTS | HAS_OPERANDS) && take_count(stream) == 1;
    const Type *type = is_plain ? entry_type(builder->reader, take_type(stream)) : NULL;
    Value *value = type && take_count(stream) == 1 ? take_operand(builder, stream) : NULL;
    if (!value || value->written != type)
        refuse_unknown(builder->reader, "a cast");
    define(builder, stream, block, value);
    if (parts & HAS_ORDERS)
        skip_use_orders(stream, 1);
}

static Values take_values(Builder *builder, Stream *stream, bool are_there) {
    int count = are_there ? take_count(stream) : 0;
    return (Values){arena_raw_array(builder->graph->arena, Value *, count), count};
}

static void read_plain_op(Builder *builder, Stream *stream, Block *block, const StoredOp *stored,
                          unsigned parts) {
    Graph *graph = builder->graph;
    const OpName *name = stored->name;
    bool leaves_function = name->is_terminator && block->is_function;
    Op *op = graph_new_op(graph,
                          leaves_function ? graph_kind(graph, str_of("func.return")) : name->kind);
    op->attrs = stored->attrs;
    op->source.record = stored;
    op->outputs = take_values(builder, stream, parts & HAS_RESULTS);
    for (int i = 0; i < op->outputs.count; i++) {
        Str text =
            value_name(graph->arena, "%", builder->next_result, op->outputs.count > 1 ? i : -1);
        op->outputs.items[i] = graph_new_value(graph, text, op);
        op->outputs.items[i]->written = entry_type(builder->reader, take_type(stream));
    }
    builder->next_result += op->outputs.count > 0;
    op->inputs = take_values(builder, stream, parts & HAS_OPERANDS);
    for (int i = 0; i < op->inputs.count; i++)
        op->inputs.items[i] = take_operand(builder, stream);
    if (parts & HAS_ORDERS)
        skip_use_orders(stream, op->outputs.count);
    if (parts & HAS_REGIONS)
        op->regions = read_regions(builder, stream, name);
    for (int i = 0; i < op->outputs.count; i++)
        define(builder, stream, block, op->outputs.items[i]);
    region_append(block->region, op);
    if (name->is_terminator)
        block->region->outputs = op->inputs;
}

static void read_stored_op(Builder *builder, Stream *stream, Block *block) {
    Reader *reader = builder->reader;
    OpName *name = &reader->op_names.items[take_index(stream, reader->op_names.count)];
    if (name->acts == ACTS_UNSEEN)
        look_up_name(builder, name);
    unsigned parts = take_byte(stream);
    take_index(stream, reader->attrs.count); // its location
    const StoredOp *stored = take_stored_op(builder, stream, name, parts);
    parts &= ~(unsigned)(HAS_DICTIONARY | HAS_INHERENT);
    if (parts & HAS_SUCCESSORS)
        refuse_damage(stream, "an op jumps to a block, which none of StableHLO's does");
    if (name->acts == ACTS_AS_OP)
        read_plain_op(builder, stream, block, stored, parts);
    else if (name->acts == ACTS_AS_CAST)
        read_cast(builder, stream, block, parts);
    else if (parts == HAS_REGIONS)
        read_container(builder, stream, block, stored);
    else
        refuse_damage(stream, "a module or a function needs a region and no more");
}

static void read_block(Builder *builder, Stream *stream, Block *block) {
    bool has_arguments;
    int count = checked_count(stream, take_flagged(stream, &has_arguments));
    if (has_arguments && block->region == &builder->top)
        refuse_damage(stream, "a module has arguments");
    if (has_arguments)
        read_arguments(builder, stream, block);
    while (count--)
        read_stored_op(builder, stream, block);
}

static void read_region_into(Builder *builder, Stream *stream, Region *region, bool is_function) {
    uint64_t blocks = take_varint(stream);
    if (blocks > 1)
        refuse_damage(stream, "a region has several blocks, which none of StableHLO's does");
    if (blocks == 0)
        return;
    size_t first = builder->values.count, end = first + (size_t)take_count(stream);
    array_reserve(builder->graph->arena, &builder->values, end);
    while (builder->values.count < end)
        builder->values.items[builder->values.count++] = NULL;
    Block block = {region, is_function, first, end};
    read_block(builder, stream, &block);
    if (block.next_value != end)
        refuse_damage(stream, "a region has fewer values than it says");
    builder->values.count = first;
}

void read_bytecode(Graph *graph, Str bytes, const MlirSyntax *const *syntaxes) {
    Arena *arena = graph->arena;
    if (!is_bytecode(bytes))
        give_up(arena->budget, SHAPED_UNREADABLE,
                "this is no MLIR bytecode, which starts with `ML\\xEFR`");
    MlirParser *parser = arena_new(arena, MlirParser);
    parser->graph = graph;
    parser->arena = arena;
    parser->syntaxes = syntaxes;
    parser->draft = arena_new(arena, Draft);
    Reader *reader = arena_new(arena, Reader);
    *reader = (Reader){graph,
                       arena,
                       bytes,
                       .parser = parser,
                       .spelling = {arena},
                       .allowance = arena_bytes(bytes.size, MOST_EXPANSION)};
    graph->format = SHAPED_FORMAT_MLIR;
    graph->is_fully_typed = graph->is_versioned = true;
    graph->bytecode = reader;
    read_bytecode_tables(reader);

    Builder builder = {reader, graph};
    read_block(&builder, &reader->ops, &(Block){&builder.top});
    if (builder.top.first) {
        Function *nameless = reader->nameless = graph_add_function(graph, str_of(""));
        nameless->body = builder.top;
        nameless->has_body = true;
    }
    graph->entry = choose_mlir_entry(graph, reader->nameless);
}

// Prints a GraphProto or a FunctionProto: its nodes, initializers and declarations.
#include "formats/onnx/printer.h"

#include <stdlib.h>

// A function's inputs and outputs are bare names, and it has no initializers.
typedef struct BodyTags {
    uint32_t node, input, output, value_info;
} BodyTags;

typedef struct BlockPrinter {
    OnnxPrinter *printer;
    const Region *block;
    const OnnxBlock *source;
    const BlockChanges *changes;
    BodyTags tags;
    bool is_function, has_printed_nodes;
    Array(const Op *) ops; // in the order of the source, unless the block has new ops
    size_t next_op, parts_left;
    int next_output;
    Map declared; // the names of results that have a declaration so far
} BlockPrinter;

// Nodes

static int compare_places(const void *a, const void *b) {
    const char *first = (*(const Op *const *)a)->source.bytes.data;
    const char *second = (*(const Op *const *)b)->source.bytes.data;
    return (first > second) - (first < second);
}

// The reader sorts nodes that come before their inputs.
static void list_ops_as_written(BlockPrinter *body) {
    bool is_in_order = true;
    region_each_op (op, body->block) {
        is_in_order &= !op->next || compare_places(&op, &op->next) < 0;
        array_push(body->printer->arena, &body->ops, op);
    }
    if (!is_in_order)
        qsort((void *)body->ops.items, body->ops.count, sizeof(Op *), compare_places);
}

static bool prints_nodes_anew(const BlockPrinter *body) {
    return body->changes->has_new_ops || (body->is_function && body->changes->has_new_constants);
}

static void print_nodes_anew(BlockPrinter *body) {
    if (body->has_printed_nodes)
        return;
    body->has_printed_nodes = true;
    for (int i = 0; body->is_function && i < body->block->constants.count; i++)
        print_constant_node(body->printer, body->tags.node, body->block->constants.items[i]);
    region_each_op (op, body->block) {
        print_node(body->printer, body->tags.node, op, (Str){0});
    }
}

// Declarations

static bool can_declare(const Value *value) {
    return value->written && onnx_can_declare(value->written);
}

// `old` is the ValueInfoProto that this one replaces.
static void redeclare(BlockPrinter *body, uint32_t tag, const Value *value, Str old) {
    OnnxPrinter *printer = body->printer;
    const ValueChanges *changes = value_changes(printer->graph, value);
    printer->types.named_axes = changes->is_retyped ? changes->named_axes : UINT64_MAX;
    put_value_info(&printer->types, tag, value->name, can_declare(value) ? value->written : NULL,
                   old);
    flush_scratch(printer);
}

// Thousands of values share a few types, so each is encoded once.
static void declare(BlockPrinter *body, uint32_t tag, const Value *value) {
    OnnxPrinter *printer = body->printer;
    Buffer *out = &printer->scratch;
    Str *type = &printer->type_fields[value->written->id];
    if (!type->size) {
        put_type_field(&printer->types, VALUE_TYPE, value->written, (Str){0});
        *type = (Str){arena_copy(printer->arena, out->data, out->size), out->size};
        out->size = 0;
    }
    size_t start = begin_message(out, tag);
    put_bytes_field(out, VALUE_NAME, value->name);
    put_str(out, *type);
    end_message(out, start);
    flush_scratch(printer);
}

static void note_declared(BlockPrinter *body, const Value *value) {
    *map_slot(body->printer->arena, &body->declared, value->name) = body;
}

// The value that has this message's name in the source. NULL if the block does not define it.
static const Value *value_named(const BlockPrinter *body, Str message, uint32_t name_tag) {
    return map_get(&body->source->values, wire_find(&body->printer->wire, message, name_tag).bytes);
}

static void print_interface(BlockPrinter *body, SourceField old, const Value *value,
                            bool is_changed) {
    if (!is_changed) {
        pieces_add(body->printer->out, old.whole);
    } else if (body->is_function) {
        put_bytes_field(&body->printer->scratch, old.field.tag, value->name);
        flush_scratch(body->printer);
    } else {
        redeclare(body, old.field.tag, value, old.field.bytes);
    }
}

static void print_input(BlockPrinter *body, SourceField old) {
    const Graph *graph = body->printer->graph;
    const Value *value = body->is_function ? map_get(&body->source->values, old.field.bytes)
                                           : value_named(body, old.field.bytes, VALUE_NAME);
    const ValueChanges *changes = value_changes(graph, value);
    if (!changes->is_displaced)
        print_interface(body, old, value,
                        changes->is_renamed || value->written != read_type_of(graph, value));
}

static void print_output(BlockPrinter *body, SourceField old) {
    const Graph *graph = body->printer->graph;
    int index = body->next_output++;
    const Value *value = body->block->outputs.items[index];
    if (!body->is_function)
        note_declared(body, value);
    print_interface(
        body, old, value,
        use_has_new_name(graph, body->block->outputs, body->changes->read_outputs, index) ||
            (value_changes(graph, value)->is_retyped && can_declare(value)));
}

// An entry that names no value of the block is dropped once there are new values, since one of them
// might take its name.
static void print_value_info(BlockPrinter *body, SourceField old) {
    const Value *value = value_named(body, old.field.bytes, VALUE_NAME);
    const ValueChanges *changes = value_changes(body->printer->graph, value);
    bool has_new_values = body->changes->has_new_ops || body->changes->has_new_constants;
    if (value ? changes->is_displaced || (changes->is_retyped && !value->written) : has_new_values)
        return;
    if (value)
        note_declared(body, value);
    if (changes->is_renamed || (changes->is_retyped && can_declare(value)))
        redeclare(body, old.field.tag, value, old.field.bytes);
    else
        pieces_add(body->printer->out, old.whole);
}

static void declare_results(BlockPrinter *body) {
    region_each_op (op, body->block) {
        for (int i = 0; i < op->outputs.count; i++) {
            const Value *value = op->outputs.items[i];
            const ValueChanges *changes = value_changes(body->printer->graph, value);
            if ((changes->is_retyped || changes->is_renamed || changes->is_displaced) &&
                can_declare(value) && !map_get(&body->declared, value->name))
                declare(body, body->tags.value_info, value);
        }
    }
}

// Initializers

static void print_constant(BlockPrinter *body, const Value *value) {
    print_tensor(body->printer, GRAPH_INITIALIZER, GRAPH_SPARSE_INITIALIZER, value->literal,
                 value->name);
}

// In an unchanged block the message is not read, so that the weight's pages stay untouched.
static void print_initializer(BlockPrinter *body, SourceField old) {
    OnnxPrinter *printer = body->printer;
    Str tensor = old.field.bytes;
    if (body->block->changes && old.field.tag == GRAPH_SPARSE_INITIALIZER)
        tensor = wire_find(&printer->wire, tensor, SPARSE_VALUES).bytes;
    const Value *value = body->block->changes ? value_named(body, tensor, TENSOR_NAME) : NULL;
    const ValueChanges *changes = value_changes(printer->graph, value);
    if (!value || (!changes->is_displaced && !changes->is_renamed))
        pieces_add(printer->out, old.whole);
    else if (!changes->is_displaced && value->literal->source.bytes.data == old.field.bytes.data)
        print_constant(body, value);
}

static void print_new_constants(BlockPrinter *body) {
    Values constants = body->block->constants;
    for (int i = 0; i < constants.count; i++) {
        if (!value_changes(body->printer->graph, constants.items[i])->is_displaced)
            continue;
        print_constant(body, constants.items[i]);
        if (body->printer->lists_constants && can_declare(constants.items[i]))
            declare(body, GRAPH_INPUT, constants.items[i]);
    }
}

// The block

static void print_field(BlockPrinter *body, SourceField old) {
    uint32_t tag = old.field.tag;
    if (tag == body->tags.node && prints_nodes_anew(body))
        print_nodes_anew(body);
    else if (tag == body->tags.node)
        print_node(body->printer, tag, body->ops.items[body->next_op++], old.whole);
    else if (tag == body->tags.input)
        print_input(body, old);
    else if (tag == body->tags.output)
        print_output(body, old);
    else if (tag == body->tags.value_info)
        print_value_info(body, old);
    else if (!body->is_function && (tag == GRAPH_INITIALIZER || tag == GRAPH_SPARSE_INITIALIZER))
        print_initializer(body, old);
    else
        pieces_add(body->printer->out, old.whole);
}

static void print_additions(BlockPrinter *body) {
    if (prints_nodes_anew(body))
        print_nodes_anew(body);
    if (!body->is_function && body->changes->has_new_constants)
        print_new_constants(body);
    declare_results(body);
}

void expect_block(OnnxPrinter *printer, const Region *block, bool is_function) {
    static const BodyTags tags[] = {
        {GRAPH_NODE, GRAPH_INPUT, GRAPH_OUTPUT, GRAPH_VALUE_INFO},
        {FUNCTION_NODE, FUNCTION_INPUT, FUNCTION_OUTPUT, FUNCTION_VALUE_INFO}};
    const OnnxBlock *source = block->source.record;
    BlockPrinter *body = arena_new(printer->arena, BlockPrinter);
    *body = (BlockPrinter){printer,
                           block,
                           source,
                           block_changes(block),
                           tags[is_function],
                           is_function,
                           .parts_left = source->parts.count};
    if (!prints_nodes_anew(body))
        list_ops_as_written(body);
    array_each (part, &source->parts) {
        *map_slot(printer->arena, &printer->blocks, KEY_OF(part->data)) = body;
    }
}

void print_graph_field(OnnxPrinter *printer, SourceField field) {
    Str rest = field.field.bytes;
    bool is_message = (field.field.tag & 7) == PB_WT_STRING;
    BlockPrinter *body = is_message ? map_get(&printer->blocks, KEY_OF(rest.data)) : NULL;
    if (!body) {
        pieces_add(printer->out, field.whole);
        return;
    }
    OpenField open = open_field(printer);
    for (SourceField inner; next_source_field(printer, &rest, &inner);)
        print_field(body, inner);
    if (--body->parts_left == 0)
        print_additions(body);
    close_field(printer, open, field.field.tag, field.whole);
}

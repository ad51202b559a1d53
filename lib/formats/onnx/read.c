// Reads an ONNX model: its graph, the subgraphs of its nodes, and its local functions. Protobuf
// lets fields come in any order, so each graph's are first sorted into lists of views.
#include "formats/read.h"
#include "formats/onnx/reader.h"

// The parts of a GraphProto or a FunctionProto. A function's inputs and outputs are bare names.
typedef struct Body {
    Messages nodes, inputs, outputs, value_infos, initializers, sparse_initializers;
} Body;

static void refuse(void *argument, const void *place, Str why) {
    const OnnxReader *reader = argument;
    const Op *op = place;
    if (!op)
        give_up(reader->wire.budget, SHAPED_UNREADABLE, "%.*s", STR_ARGS(why));
    if (!op->name.size)
        give_up(reader->wire.budget, SHAPED_UNREADABLE, "node %u (%.*s): %.*s", op->id,
                STR_ARGS(op->kind->name), STR_ARGS(why));
    give_up(reader->wire.budget, SHAPED_UNREADABLE, "node `%.*s` (%.*s): %.*s", STR_ARGS(op->name),
            STR_ARGS(op->kind->name), STR_ARGS(why));
}

static Str domain_name(Str domain) {
    return domain.size == 0 || str_is(domain, "ai.onnx") ? str_of("onnx") : domain;
}

// `com.example.Op`, or `com.example.Op:overload`. Valid until the next call.
static Str kind_name(OnnxReader *reader, Str domain, Str op_type, Str overload) {
    Buffer *name = &reader->text;
    name->size = 0;
    put_str(name, domain_name(domain));
    put_char(name, '.');
    put_str(name, op_type);
    if (overload.size) {
        put_char(name, ':');
        put_str(name, overload);
    }
    return buffer_str(name);
}

static bool is_kind(const OpKind *kind, Str domain, Str op_type) {
    return str_equal(str_slice(kind->name, kind->domain.size + 1, kind->name.size), op_type) &&
           str_equal(kind->domain, domain_name(domain));
}

static const OpKind *find_kind(OnnxReader *reader, Str domain, Str op_type, Str overload) {
    const uint8_t *letters = (const uint8_t *)op_type.data;
    size_t size = op_type.size;
    size_t hash = size ? 11 * size + 5 * (size_t)letters[0] + 3 * (size_t)letters[size / 2] +
                             letters[size - 1]
                       : 0;
    const OpKind **recent = &reader->recent_kinds[hash % COUNT_OF(reader->recent_kinds)];
    if (!*recent || overload.size || !is_kind(*recent, domain, op_type))
        *recent = graph_kind(reader->graph, kind_name(reader, domain, op_type, overload));
    return *recent;
}

static void read_graph(OnnxReader *reader, Names *outer, Messages parts, Region *region);

// Reads the subgraphs that were queued from `first` on.
static void read_regions(OnnxReader *reader, Names *names, Op *op, size_t first) {
    Region **end = &op->regions;
    for (size_t i = first; i < reader->subgraphs.count; i++) {
        Subgraph subgraph = reader->subgraphs.items[i];
        Region *region = arena_new(reader->arena, Region);
        region->name = subgraph.name;
        read_graph(reader, names, subgraph.parts, region);
        end = op_add_region(op, end, region);
    }
    reader->subgraphs.count = first;
}

// Makes the op, and leaves the node's inputs, outputs and attributes in the reader's lists.
static Op *scan_node(OnnxReader *reader, Str message) {
    Str name = {0}, op_type = {0}, domain = {0}, overload = {0};
    reader->inputs.count = reader->attributes.count = 0;
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        if (field.tag == NODE_INPUT)
            array_push(reader->arena, &reader->inputs, field.bytes);
        else if (field.tag == NODE_OUTPUT)
            array_push(reader->arena, &reader->outputs, field.bytes);
        else if (field.tag == NODE_NAME)
            name = field.bytes;
        else if (field.tag == NODE_OP_TYPE)
            op_type = field.bytes;
        else if (field.tag == NODE_ATTRIBUTE)
            array_push(reader->arena, &reader->attributes, field.bytes);
        else if (field.tag == NODE_DOMAIN)
            domain = field.bytes;
        else if (field.tag == NODE_OVERLOAD)
            overload = field.bytes;
    }
    Op *op = graph_new_op(reader->graph, find_kind(reader, domain, op_type, overload));
    op->name = onnx_keep(reader, name);
    return op;
}

static Op *read_node(OnnxReader *reader, Names *names, Str message) {
    size_t first_output = reader->outputs.count, first_subgraph = reader->subgraphs.count;
    Op *op = scan_node(reader, message);
    op->source.bytes = message;
    op->inputs = values_new(reader->arena, reader->inputs.count);
    for (int i = 0; i < op->inputs.count; i++) {
        op->inputs.items[i] = NULL;
        if (reader->inputs.items[i].size)
            names_use(names, &op->inputs.items[i], reader->inputs.items[i], op);
    }
    if (reader->attributes.count) {
        op->attrs = onnx_read_attrs(reader, &reader->attributes);
        read_regions(reader, names, op, first_subgraph);
    }
    op->outputs = values_new(reader->arena, reader->outputs.count - first_output);
    for (int i = 0; i < op->outputs.count; i++) {
        Str name = onnx_keep(reader, reader->outputs.items[first_output + i]);
        op->outputs.items[i] = name.size ? names_define(names, name, op, op) : NULL;
    }
    reader->outputs.count = first_output;
    return op;
}

// A ValueInfoProto: returns its name.
static Str read_value_info(OnnxReader *reader, Str message, const Type **type) {
    Str name = {0};
    Str rest = message, written = {0};
    int type_count = 0;
    for (Field field; wire_next(&reader->wire, &rest, &field);) {
        if (field.tag == VALUE_NAME)
            name = field.bytes;
        else if (field.tag == VALUE_TYPE && ++type_count)
            written = field.bytes;
    }
    if (type_count > 1)
        written = wire_merged(&reader->wire, reader->arena, message, VALUE_TYPE);
    *type = onnx_read_type(reader, written);
    return name;
}

static void check_initializer(Graph *graph, const Value *value, const Type *declared) {
    enum { MOST_WARNINGS = 20 };
    if (!types_conflict(graph->types, value->literal->type, declared) ||
        graph->diagnostics.count >= MOST_WARNINGS)
        return;
    Buffer message = {graph->arena};
    put_text(&message, "the initializer `");
    put_printable(&message, value->name);
    put_text(&message, "` is ");
    put_type(&message, graph->types, value->literal->type);
    put_text(&message, ", but it is declared as ");
    put_type(&message, graph->types, declared);
    array_push(
        graph->arena, &graph->diagnostics,
        (Diagnostic){SEVERITY_WARNING, "stale-initializer", .message = buffer_str(&message)});
}

// Gives an op's result the type that a ValueInfoProto declares, and returns its name.
static Str declare(OnnxReader *reader, const Names *names, Str message) {
    const Type *type;
    Str name = read_value_info(reader, message, &type);
    Value *value = type ? map_get(&names->values, name) : NULL;
    if (value && value->op && (!value->written || type->shape.rank >= 0))
        value->written = type;
    else if (value && value->literal)
        check_initializer(reader->graph, value, type);
    return name;
}

static Names open_body(Names *outer, const Body *body) {
    size_t results = body->nodes.count + body->nodes.count / 8;
    return names_open(outer, results + body->inputs.count + body->initializers.count);
}

static void read_nodes(OnnxReader *reader, Names *names, const Body *body, Region *region) {
    array_each (node, &body->nodes) {
        region_append(region, read_node(reader, names, *node));
    }
    array_each (value_info, &body->value_infos) {
        declare(reader, names, *value_info);
    }
}

static void warn_of_duplicate(Graph *graph, Str name) {
    Str message = arena_printf(graph->arena,
                               "the initializer `%.*s` is defined twice; the last is used, as in "
                               "ONNX Runtime",
                               STR_ARGS(name));
    array_push(graph->arena, &graph->diagnostics,
               (Diagnostic){SEVERITY_WARNING, "duplicate-initializer", .message = message});
}

ALWAYS_INLINE void add_initializer(Names *names, Region *region, Str name, const Tensor *tensor) {
    void **slot = map_slot(names->graph->arena, &names->values, name);
    Value *value = *slot;
    if (value && value->literal) {
        warn_of_duplicate(names->graph, name);
        value->written = value->written == value->literal->type ? NULL : value->written;
    }
    if (!value) {
        *slot = value = graph_new_value(names->graph, name, NULL);
        region->constants.items[region->constants.count++] = value;
    }
    value->literal = tensor;
    if (value->written)
        check_initializer(names->graph, value, value->written);
    value->written = value->written ? value->written : tensor->type;
}

// Old models had to list every initializer among the inputs.
static void make_defaults_constant(Region *region) {
    int kept = 0;
    for (int i = 0; i < region->inputs.count; i++) {
        Value *input = region->inputs.items[i];
        if (input->literal) {
            input->written = input->literal->type;
            region->constants.items[region->constants.count++] = input;
        } else {
            region->inputs.items[kept++] = input;
        }
    }
    region->inputs.count = kept;
}

static void read_initializers(OnnxReader *reader, Names *names, const Body *body, Region *region) {
    Str name;
    region->constants.items = arena_raw_array(
        reader->arena, Value *, body->initializers.count + body->sparse_initializers.count);
    array_each (message, &body->initializers) {
        const Tensor *tensor = onnx_read_tensor(reader, *message, &name);
        add_initializer(names, region, name, tensor);
    }
    array_each (message, &body->sparse_initializers) {
        const Tensor *tensor = onnx_read_sparse_tensor(reader, *message, &name);
        add_initializer(names, region, name, tensor);
    }
    if (reader->ir_version < IR_WITH_DEFAULTS)
        make_defaults_constant(region);
}

static void scan_graph(OnnxReader *reader, Str message, Body *body) {
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        Messages *list = field.tag == GRAPH_NODE                 ? &body->nodes
                         : field.tag == GRAPH_INITIALIZER        ? &body->initializers
                         : field.tag == GRAPH_VALUE_INFO         ? &body->value_infos
                         : field.tag == GRAPH_INPUT              ? &body->inputs
                         : field.tag == GRAPH_OUTPUT             ? &body->outputs
                         : field.tag == GRAPH_SPARSE_INITIALIZER ? &body->sparse_initializers
                                                                 : NULL;
        if (list)
            array_push(reader->arena, list, field.bytes);
    }
}

static void close_body(Names *names, Messages parts, Region *region) {
    names_close(names, region);
    OnnxBlock source = {parts, names->values};
    region->source.record = arena_copy(names->graph->arena, &source, sizeof source);
}

static void read_graph(OnnxReader *reader, Names *outer, Messages parts, Region *region) {
    Body body = {0};
    array_each (part, &parts) {
        scan_graph(reader, *part, &body);
    }
    Names names = open_body(outer, &body);
    region->inputs = values_new(reader->arena, body.inputs.count);
    for (int i = 0; i < region->inputs.count; i++) {
        const Type *type;
        Str name = read_value_info(reader, body.inputs.items[i], &type);
        region->inputs.items[i] = names_define(&names, name, NULL, NULL);
        region->inputs.items[i]->written = type;
    }
    // The main graph's inputs are the first to be read.
    declared_close_inputs(&reader->declared, reader->graph, region->inputs);
    read_initializers(reader, &names, &body, region);
    read_nodes(reader, &names, &body, region);
    region->outputs = values_new(reader->arena, body.outputs.count);
    for (int i = 0; i < region->outputs.count; i++) {
        Str name = declare(reader, &names, body.outputs.items[i]);
        names_use(&names, &region->outputs.items[i], name, NULL);
    }
    close_body(&names, parts, region);
}

// The first import of a domain that is read counts, so the model's come before its functions'.
static void read_opset(OnnxReader *reader, Str message) {
    Str domain = domain_name(wire_find(&reader->wire, message, OPSET_DOMAIN).bytes);
    int64_t version = (int64_t)wire_find(&reader->wire, message, OPSET_VERSION).number;
    graph_add_opset(reader->graph, domain, version);
}

static void warn_of_missing_opset(Graph *graph) {
    array_each (kind, &graph->kinds) {
        if (graph_opset(graph, (*kind)->domain))
            continue;
        Buffer message = {graph->arena};
        put_text(&message, "the model imports no opset for ");
        put_printable(&message, (*kind)->name);
        array_push(
            graph->arena, &graph->diagnostics,
            (Diagnostic){SEVERITY_WARNING, "missing-opset", .message = buffer_str(&message)});
        return;
    }
}

static Function *add_function(OnnxReader *reader, Str message) {
    const Wire *wire = &reader->wire;
    Str name = kind_name(reader, wire_find(wire, message, FUNCTION_DOMAIN).bytes,
                         wire_find(wire, message, FUNCTION_NAME).bytes,
                         wire_find(wire, message, FUNCTION_OVERLOAD).bytes);
    if (graph_find_function(reader->graph, name))
        give_up(wire->budget, SHAPED_UNREADABLE, "the function `%.*s` is defined twice",
                STR_ARGS(name));
    Function *function = graph_add_function(reader->graph, arena_str(reader->arena, name));
    function->has_body = true;
    return function;
}

static void read_function(OnnxReader *reader, Names *outer, Str message) {
    Function *function = add_function(reader, message);
    Body body = {0};
    Messages parts = {0}, defaults = {0};
    array_push(reader->arena, &parts, message);
    for (Field field; wire_next(&reader->wire, &message, &field);) {
        Messages *list = field.tag == FUNCTION_NODE         ? &body.nodes
                         : field.tag == FUNCTION_VALUE_INFO ? &body.value_infos
                         : field.tag == FUNCTION_INPUT      ? &body.inputs
                         : field.tag == FUNCTION_OUTPUT     ? &body.outputs
                         : field.tag == FUNCTION_DEFAULT    ? &defaults
                                                            : NULL;
        if (list)
            array_push(reader->arena, list, field.bytes);
        else if (field.tag == FUNCTION_OPSET)
            read_opset(reader, field.bytes);
    }
    function->attrs = onnx_read_attrs(reader, &defaults);
    reader->subgraphs.count = 0; // a default that is a graph has no place in an Attr

    Region *region = &function->body;
    Names names = open_body(outer, &body);
    region->inputs = values_new(reader->arena, body.inputs.count);
    for (int i = 0; i < region->inputs.count; i++)
        region->inputs.items[i] = names_define(&names, body.inputs.items[i], NULL, NULL);
    read_nodes(reader, &names, &body, region);
    region->outputs = values_new(reader->arena, body.outputs.count);
    for (int i = 0; i < region->outputs.count; i++)
        names_use(&names, &region->outputs.items[i], body.outputs.items[i], NULL);
    close_body(&names, parts, region);
}

void read_onnx(Graph *graph, const char *folder) {
    Arena *arena = graph->arena;
    graph->declares_types_apart = graph->functions_are_op_kinds = graph->distrusts_formulas = true;
    OnnxReader reader = {
        {arena->budget, graph->source},
        arena,
        graph,
        folder,
        .ir_version = IR_WITH_DEFAULTS,
        .declared = {arena, graph->dims, .makes_symbols = true, .distrusts_formulas = true},
        .text = {arena}};
    Messages graphs = {0}, functions = {0}, opsets = {0};
    Str model = graph->source;
    for (Field field; wire_next(&reader.wire, &model, &field);) {
        if (field.tag == MODEL_IR_VERSION)
            reader.ir_version = (int64_t)field.number;
        else if (field.tag == MODEL_TRAINING)
            graph->has_unread_uses = true;
        else if (field.tag == MODEL_OPSET)
            array_push(arena, &opsets, field.bytes);
        else if (field.tag == MODEL_GRAPH || field.tag == MODEL_FUNCTION)
            array_push(arena, field.tag == MODEL_GRAPH ? &graphs : &functions, field.bytes);
    }
    if (graphs.count == 0)
        give_up(arena->budget, SHAPED_UNREADABLE, "not an ONNX model: it holds no graph");

    // Of two imports of one domain, ONNX Runtime takes the last.
    for (size_t i = opsets.count; i-- > 0;)
        read_opset(&reader, opsets.items[i]);
    map_reserve(arena, &graph->kinds_by_name, 48);
    map_reserve(arena, &reader.shared_attrs, 48);
    Names top = {graph, refuse, &reader};
    graph->entry = graph_add_function(graph, (Str){0});
    graph->entry->has_body = graph->entry->is_public = true;
    read_graph(&reader, &top, graphs, &graph->entry->body);
    array_each (function, &functions) {
        read_function(&reader, &top, *function);
    }
    warn_of_missing_opset(graph);
}

// Prints a NodeProto: a copy, a copy with some fields replaced, or a new one.
#include "formats/onnx/printer.h"

static void put_names(OnnxPrinter *printer, uint32_t tag, Values values) {
    for (int i = 0; i < values.count; i++)
        put_bytes_field(&printer->scratch, tag, values.items[i] ? values.items[i]->name : (Str){0});
}

static void put_node_names(OnnxPrinter *printer, const Op *op) {
    put_names(printer, NODE_INPUT, op->inputs);
    put_names(printer, NODE_OUTPUT, op->outputs);
    if (op->name.size)
        put_bytes_field(&printer->scratch, NODE_NAME, op->name);
    flush_scratch(printer);
}

static bool has_new_names(const Graph *graph, const Op *op, const OpChanges *changes) {
    bool is_changed = changes->is_renamed;
    for (int i = 0; i < op->inputs.count; i++)
        is_changed |= use_has_new_name(graph, op->inputs, changes->read_inputs, i);
    for (int i = 0; i < op->outputs.count; i++)
        is_changed |= value_changes(graph, op->outputs.items[i])->is_renamed;
    return is_changed;
}

// From a kind such as `com.example.Op:overload`.
static void put_kind(Buffer *out, const OpKind *kind) {
    Str type = str_slice(kind->name, kind->domain.size + (kind->domain.size > 0), kind->name.size);
    const char *colon = memchr(type.data, ':', type.size);
    size_t size = colon ? (size_t)(colon - type.data) : type.size;
    put_bytes_field(out, NODE_OP_TYPE, str_slice(type, 0, size));
    if (!str_is(kind->domain, "onnx"))
        put_bytes_field(out, NODE_DOMAIN, kind->domain);
    if (colon)
        put_bytes_field(out, NODE_OVERLOAD, str_slice(type, size + 1, type.size));
}

static void print_new_node(OnnxPrinter *printer, uint32_t tag, const Op *op) {
    OpenField open = open_field(printer);
    put_node_names(printer, op);
    put_kind(&printer->scratch, op->kind);
    for (int i = 0; i < op->attrs.count; i++)
        print_attribute(printer, &op->attrs.items[i]);
    close_field(printer, open, tag, (Str){0});
}

void print_constant_node(OnnxPrinter *printer, uint32_t tag, const Value *constant) {
    const OpKind kind = {str_of("onnx.Constant"), str_of("onnx")};
    Attr value = {str_of(constant->literal->is_sparse ? "sparse_value" : "value"), ATTR_TENSOR,
                  .tensor = constant->literal};
    print_new_node(
        printer, tag,
        &(Op){&kind, .outputs = {(Value *[]){(Value *)constant}, 1}, .attrs = {&value, 1}});
}

static void print_old_attribute(OnnxPrinter *printer, const Op *op, SourceField old) {
    const OpChanges *changes = op_changes(printer->graph, op);
    Str rest = old.field.bytes;
    if (changes->attrs.count &&
        attr_change(changes, wire_find(&printer->wire, rest, ATTRIBUTE_NAME).bytes))
        return;
    if (!op->regions) {
        pieces_add(printer->out, old.whole);
        return;
    }
    OpenField open = open_field(printer);
    for (SourceField field; next_source_field(printer, &rest, &field);)
        print_graph_field(printer, field);
    close_field(printer, open, NODE_ATTRIBUTE, old.whole);
}

static void print_changed_node(OnnxPrinter *printer, const Op *op, bool renames) {
    for (const Region *region = op->regions; region; region = region->next)
        expect_block(printer, region, false);
    if (renames)
        put_node_names(printer, op);
    Str rest = op->source.bytes;
    for (SourceField old; next_source_field(printer, &rest, &old);) {
        uint32_t tag = old.field.tag;
        if (tag == NODE_ATTRIBUTE)
            print_old_attribute(printer, op, old);
        else if (!renames || (tag != NODE_INPUT && tag != NODE_OUTPUT && tag != NODE_NAME))
            pieces_add(printer->out, old.whole);
    }
    for (int i = 0; i < op->attrs.count; i++)
        if (attr_change(op_changes(printer->graph, op), op->attrs.items[i].name))
            print_attribute(printer, &op->attrs.items[i]);
}

void print_node(OnnxPrinter *printer, uint32_t tag, const Op *op, Str old) {
    const OpChanges *changes = op_changes(printer->graph, op);
    bool renames = has_new_names(printer->graph, op, changes);
    if (!op->source.bytes.data) {
        print_new_node(printer, tag, op);
    } else if (renames || op->regions || changes->attrs.count) {
        OpenField open = open_field(printer);
        print_changed_node(printer, op, renames);
        close_field(printer, open, tag, old);
    } else if (old.size) {
        pieces_add(printer->out, old);
    } else {
        copy_message(printer, tag, op->source.bytes);
    }
}

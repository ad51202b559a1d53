// The ONNX printer's top level, and the lengths of messages.
#include "formats/print.h"

#include "formats/onnx/printer.h"

OpenField open_field(OnnxPrinter *printer) {
    Pieces *out = printer->out;
    flush_scratch(printer);
    array_push(printer->arena, out, (ShapedBytes){0});
    return (OpenField){out->count - 1, out->size};
}

void close_field(OnnxPrinter *printer, OpenField open, uint32_t tag, Str old) {
    Pieces *out = printer->out;
    flush_scratch(printer);
    size_t size = out->size - open.start;
    Field was = {0};
    Str rest = old;
    if (wire_next(&printer->wire, &rest, &was) && was.bytes.size == size &&
        (size == 0 ||
         (out->count == open.header + 2 && out->items[open.header + 1].data == was.bytes.data))) {
        out->count = open.header;
        out->size = open.start;
        pieces_add(out, old);
        return;
    }
    put_number_field(&printer->scratch, tag, (int64_t)size);
    size_t header_size = printer->scratch.size;
    out->items[open.header] =
        (ShapedBytes){arena_copy(printer->arena, printer->scratch.data, header_size), header_size};
    out->size += header_size;
    printer->scratch.size = 0;
}

// The source bytes just before the message are usually its tag and length. Reusing them keeps a run
// of unchanged nodes in one piece.
void copy_message(OnnxPrinter *printer, uint32_t tag, Str message) {
    flush_scratch(printer);
    put_number_field(&printer->scratch, tag, (int64_t)message.size);
    Str header = {printer->scratch.data, printer->scratch.size}, file = printer->wire.file;
    uintptr_t offset = (uintptr_t)message.data - (uintptr_t)file.data;
    if (offset >= header.size && offset <= file.size &&
        str_equal(header, (Str){message.data - header.size, header.size})) {
        printer->scratch.size = 0;
        message = (Str){message.data - header.size, header.size + message.size};
    }
    flush_scratch(printer);
    pieces_add(printer->out, message);
}

// Records how an input spells its symbols, so that `batch size` is not printed as `batch_size`.
static void learn_spellings(OnnxPrinter *printer, const Type *type, Str message) {
    static const uint32_t path[] = {VALUE_TYPE, TYPE_OF_TENSOR, TENSOR_TYPE_SHAPE};
    for (size_t i = 0; i < COUNT_OF(path); i++)
        message = wire_merged(&printer->wire, printer->arena, message, path[i]);
    int axis = 0;
    for (Field field; axis < type->shape.rank && wire_next(&printer->wire, &message, &field);) {
        if (field.tag != SHAPE_DIMENSION)
            continue;
        Dim dim = type->shape.dims[axis++];
        Str text = wire_find(&printer->wire, field.bytes, DIMENSION_PARAM).bytes;
        if (dim_is_known(dim) && text.size)
            *map_slot_copying(printer->arena, &printer->types.spellings, KEY_OF(dim)) =
                arena_copy(printer->arena, &text, sizeof text);
    }
}

static void study_inputs(OnnxPrinter *printer, const OnnxBlock *top) {
    array_each (part, &top->parts) {
        Str rest = *part;
        for (Field field; wire_next(&printer->wire, &rest, &field);) {
            if (field.tag != GRAPH_INPUT)
                continue;
            Str name = wire_find(&printer->wire, field.bytes, VALUE_NAME).bytes;
            const Type *type = read_type_of(printer->graph, map_get(&top->values, name));
            if (type)
                learn_spellings(printer, type, field.bytes);
        }
    }
}

// Returns whether there was a note to print. `old` is the metadata entry that it replaces.
static bool print_note(OnnxPrinter *printer, Str old) {
    Str note = graph_note(printer->graph, wire_find(&printer->wire, old, ENTRY_VALUE).bytes);
    if (note.size == 0)
        return false;
    size_t start = begin_message(&printer->scratch, MODEL_METADATA);
    put_bytes_field(&printer->scratch, ENTRY_KEY, str_of(GRAPH_NOTE_KEY));
    put_bytes_field(&printer->scratch, ENTRY_VALUE, note);
    end_message(&printer->scratch, start);
    flush_scratch(printer);
    return true;
}

static void print_model(OnnxPrinter *printer) {
    Str rest = printer->graph->source;
    Function *const *function = printer->graph->functions.items; // the main graph is the first
    bool had_note = false;
    for (SourceField old; next_source_field(printer, &rest, &old);) {
        if (old.field.tag == MODEL_FUNCTION && !(*++function)->has_body)
            continue;
        bool is_note =
            old.field.tag == MODEL_METADATA &&
            str_is(wire_find(&printer->wire, old.field.bytes, ENTRY_KEY).bytes, GRAPH_NOTE_KEY);
        had_note |= is_note;
        if (!is_note || !print_note(printer, old.field.bytes))
            print_graph_field(printer, old);
    }
    if (!had_note)
        print_note(printer, (Str){0});
}

void print_onnx(Pieces *out, const Graph *graph) {
    Arena *arena = out->arena;
    OnnxPrinter printer = {graph, arena, out, {arena->budget, graph->source}, {arena}};
    printer.types = (OnnxTypeWriter){&printer.scratch, &printer.wire, graph->dims};
    printer.type_fields = arena_array(arena, Str, graph->types->count);
    Field version = wire_find(&printer.wire, graph->source, MODEL_IR_VERSION);
    printer.lists_constants = version.tag && (int64_t)version.number < IR_WITH_DEFAULTS;
    study_inputs(&printer, graph->entry->body.source.record);
    array_each (function, &graph->functions) {
        if ((*function)->has_body)
            expect_block(&printer, &(*function)->body, *function != graph->entry);
    }
    print_model(&printer);
}

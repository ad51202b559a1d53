// Ops that an edit made. Common ones are written in their pretty forms, if the source uses such
// forms; all others in the generic form, which every reader of MLIR accepts.
#include "formats/mlir/printer.h"

// What follows the op's name. `$name` is an attribute's value, and `@name` one that is a symbol.
//
//     %   the operands             A   the other attributes, if there are any
//     S   the signature            T   one type for all, or else the signature
//     R   the result's type        O   the operands' types
//     X   a slice's ranges         W   a while loop's bindings and regions
//
// clang-format off
static const struct {
    const char *kind, *form;
} forms[] = {
    {"stablehlo.constant",           "A $value"},
    {"stablehlo.broadcast_in_dim",   " %, dims = $broadcast_dimensionsA : S"},
    {"stablehlo.reshape",            " %A : S"},
    {"stablehlo.abs",                " %A : T"},
    {"stablehlo.add",                " %A : T"},
    {"stablehlo.and",                " %A : T"},
    {"stablehlo.compare",            " $comparison_direction, %A : S"},
    {"stablehlo.concatenate",        " %, dim = $dimensionA : S"},
    {"stablehlo.convert",            " %A : T"},
    {"stablehlo.custom_call",        " @call_target_name(%)A : S"},
    {"stablehlo.divide",             " %A : T"},
    {"stablehlo.dynamic_slice",      " %, sizes = $slice_sizesA : S"},
    {"stablehlo.get_dimension_size", " %, dim = $dimensionA : S"},
    {"stablehlo.iota",               " dim = $iota_dimensionA : R"},
    {"stablehlo.maximum",            " %A : T"},
    {"stablehlo.minimum",            " %A : T"},
    {"stablehlo.multiply",           " %A : T"},
    {"stablehlo.negate",             " %A : T"},
    {"stablehlo.pad",                " %, low = $edge_padding_low, high = $edge_padding_high, "
                                     "interior = $interior_paddingA : S"},
    {"stablehlo.remainder",          " %A : T"},
    {"stablehlo.return",             " %A : O"},
    {"stablehlo.rng_bit_generator",  " %, algorithm = $rng_algorithmA : S"},
    {"stablehlo.select",             " %A : S"},
    {"stablehlo.slice",              " % [X]A : S"},
    {"stablehlo.subtract",           " %A : T"},
    {"stablehlo.while",              "W"},
    {"func.call",                    " @callee(%)A : S"},
};
// clang-format on

// A tool without the StableHLO dialect reads only the generic form, so such a source keeps to it.
static bool has_pretty_forms(Str source) {
    for (const char *equals; (equals = memchr(source.data, '=', source.size));) {
        source = str_slice(source, (size_t)(equals - source.data) + 1, source.size);
        if (str_starts_with(source, " stablehlo."))
            return true;
    }
    return false;
}

static void find_forms(MlirPrinter *printer) {
    const Graph *graph = printer->graph;
    printer->forms = arena_array(printer->arena, const char *, graph->kinds.count);
    bool is_pretty = has_pretty_forms(graph->source);
    for (size_t i = 0; is_pretty && i < COUNT_OF(forms); i++) {
        const OpKind *kind = map_get(&graph->kinds_by_name, str_of(forms[i].kind));
        if (kind)
            printer->forms[kind->id] = forms[i].form;
    }
}

typedef struct Writer {
    MlirPrinter *printer;
    Buffer *out;
    const Op *op;
    Str indent;
} Writer;

static void put_operands(const Writer *writer) {
    Values inputs = writer->op->inputs;
    for (int i = 0; i < inputs.count; i++) {
        if (!inputs.items[i])
            refuse_edit(writer->printer, 0, "an operand that is left out");
        put_text(writer->out, i ? ", " : "");
        put_str(writer->out, inputs.items[i]->name);
    }
}

// Regions

static void put_new_line(const Writer *writer, Str indent) {
    put_text(writer->out, writer->printer->newline);
    put_str(writer->out, indent);
}

static void put_label(const Writer *writer, const Region *block) {
    put_new_line(writer, writer->indent);
    for (int i = 0; i < block->inputs.count; i++) {
        put_text(writer->out, i ? ", " : "^bb0(");
        put_str(writer->out, block->inputs.items[i]->name);
        put_text(writer->out, ": ");
        put_mlir_type(writer->printer, writer->out, block->inputs.items[i]->written);
    }
    put_text(writer->out, "):");
}

static void put_region(const Writer *writer, const Region *region, bool has_label) {
    if (region->next_block)
        refuse_edit(writer->printer, 0, "a new op with several blocks in a region");
    Str deeper = arena_printf(writer->printer->arena, "%.*s  ", STR_ARGS(writer->indent));
    put_char(writer->out, '{');
    if (has_label && region->inputs.count)
        put_label(writer, region);
    region_each_op (op, region) {
        put_new_line(writer, deeper);
        put_displaced_op(writer->printer, writer->out, op, deeper);
    }
    put_new_line(writer, writer->indent);
    put_char(writer->out, '}');
}

// The pretty form writes one name and one type for each carried value.
static bool put_while(const Writer *writer) {
    const Op *op = writer->op;
    const Region *test = op->regions, *body = op_region(op, 1);
    int count = op->inputs.count;
    if (!body || op->attrs.count || count == 0 || test->inputs.count != count ||
        body->inputs.count != count || op->outputs.count != count)
        return false;
    for (int i = 0; i < count; i++) {
        const Value *tested = test->inputs.items[i], *carried = body->inputs.items[i];
        const Type *type = op->inputs.items[i]->written;
        if (!str_equal(tested->name, carried->name) || tested->written != type ||
            carried->written != type || op->outputs.items[i]->written != type)
            return false;
        put_text(writer->out, i ? ", " : "(");
        put_str(writer->out, carried->name);
        put_text(writer->out, " = ");
        put_str(writer->out, op->inputs.items[i]->name);
    }
    put_text(writer->out, ") : ");
    put_mlir_types(writer->printer, writer->out, op->inputs);
    put_new_line(writer, writer->indent);
    put_text(writer->out, "cond ");
    put_region(writer, test, false);
    put_text(writer->out, " do ");
    put_region(writer, body, false);
    return true;
}

// Pretty forms. Each part returns false if the op does not suit it.

// Marks the attribute in `*written`. NULL if the op has none of that name among its first 64.
static const Attr *take_attr(const Op *op, Str name, uint64_t *written) {
    for (int i = 0; i < op->attrs.count && i < 64; i++) {
        if (str_equal(op->attrs.items[i].name, name)) {
            *written |= UINT64_C(1) << i;
            return &op->attrs.items[i];
        }
    }
    return NULL;
}

static Str name_at(const char *form) {
    size_t size = 0;
    while ((form[size] >= 'a' && form[size] <= 'z') || form[size] == '_')
        size++;
    return (Str){form, size};
}

static bool put_named(const Writer *writer, char sigil, Str name, uint64_t *written) {
    const Attr *attr = take_attr(writer->op, name, written);
    // Old text has lists of axes as tensors, which no pretty form takes.
    if (!attr || (attr->kind == ATTR_TENSOR) != str_is(name, "value"))
        return false;
    if (sigil == '@')
        put_mlir_symbol(writer->out, attr->string);
    else
        put_mlir_parameter(writer->printer, writer->out, attr);
    return true;
}

static bool put_ranges(const Writer *writer, uint64_t *written) {
    static const char *const names[] = {"start_indices", "limit_indices", "strides"};
    const Attr *lists[3];
    for (int i = 0; i < 3; i++) {
        lists[i] = take_attr(writer->op, str_of(names[i]), written);
        if (!lists[i] || lists[i]->kind != ATTR_INTS || lists[i]->count != lists[0]->count)
            return false;
    }
    for (int axis = 0; axis < lists[0]->count; axis++) {
        for (int i = 0; i < 2 + (lists[2]->ints[axis] != 1); i++) {
            put_text(writer->out, i ? ":" : axis ? ", " : "");
            put_int(writer->out, lists[i]->ints[axis]);
        }
    }
    return true;
}

static bool put_types(const Writer *writer, char directive) {
    const Op *op = writer->op;
    bool has_one_type = directive == 'T' && op->outputs.count == 1;
    for (int i = 0; has_one_type && i < op->inputs.count; i++)
        has_one_type = op->inputs.items[i]->written == op->outputs.items[0]->written;
    if (directive == 'O')
        put_mlir_types(writer->printer, writer->out, op->inputs);
    else if (directive == 'R' || has_one_type)
        put_mlir_types(writer->printer, writer->out, op->outputs);
    else
        put_mlir_signature(writer->printer, writer->out, op);
    return directive != 'O' || op->inputs.count > 0;
}

static bool put_pretty_form(const Writer *writer, const char *form) {
    uint64_t written = 0;
    bool fits = true;
    put_str(writer->out, writer->op->kind->name);
    for (const char *at = form; fits && *at; at++) {
        switch (*at) {
        case '%':
            put_operands(writer);
            break;
        case '$':
        case '@':
            fits = put_named(writer, *at, name_at(at + 1), &written);
            at += name_at(at + 1).size;
            break;
        case 'A':
            if (at == form) // a constant's value comes after its other attributes
                take_attr(writer->op, str_of("value"), &written);
            put_mlir_attrs(writer->printer, writer->out, writer->op, written);
            break;
        case 'O':
        case 'R':
        case 'S':
        case 'T':
            fits = put_types(writer, *at);
            break;
        case 'W':
            fits = put_while(writer);
            break;
        case 'X':
            fits = put_ranges(writer, &written);
            break;
        default:
            put_char(writer->out, *at);
        }
    }
    return fits;
}

static void put_generic_form(const Writer *writer) {
    const Op *op = writer->op;
    Buffer *out = writer->out;
    put_char(out, '"');
    put_str(out, op->kind->name);
    put_text(out, "\"(");
    put_operands(writer);
    put_char(out, ')');
    for (const Region *region = op->regions; region; region = region->next) {
        put_text(out, region == op->regions ? " (" : ", ");
        put_region(writer, region, true);
        put_text(out, region->next ? "" : ")");
    }
    put_mlir_attrs(writer->printer, out, op, 0);
    put_text(out, " : ");
    put_mlir_signature(writer->printer, out, op);
}

void put_new_op(MlirPrinter *printer, Buffer *out, const Op *op, Str indent) {
    Writer writer = {printer, out, op, indent};
    if (!printer->forms)
        find_forms(printer);
    put_result_names(printer, out, op);
    put_text(out, op->outputs.count ? " " : "");
    const char *form = printer->forms[op->kind->id];
    size_t start = out->size;
    if (!form || !put_pretty_form(&writer, form)) {
        out->size = start;
        put_generic_form(&writer);
    }
    const Op *model = op_changes(printer->graph, op)->model;
    Str location = model ? location_text(printer, model) : (Str){0};
    put_text(out, location.size ? " " : "");
    put_str(out, location);
}

// VHLO as text. Types and attributes are read as StableHLO's at once, and ops are renamed after
// the whole text has been read.
#include "formats/mlir/fragment.h"
#include "formats/mlir/parser.h"
#include "formats/mlir/printer.h"
#include "formats/vhlo/vhlo.h"

// Types

static const Type *type_spelled(MlirParser *parser, Buffer *text) {
    return mlir_type_spelled(parser->graph->types, buffer_str(text));
}

static Str element_name(MlirParser *parser) {
    return dtype_info(parser->graph->types, mlir_type(parser)->dtype)->name;
}

static const Type *parse_unranked(MlirParser *parser) {
    TypeTable *types = parser->graph->types;
    scan_expect(parser, '<');
    DType dtype = dtype_of_element(types, mlir_type(parser));
    scan_expect(parser, '>');
    return type_tensor(types, dtype, shape_unknown());
}

static const Type *parse_future(MlirParser *parser) {
    const Type *members = mlir_builtin_type(parser, str_of("tuple"));
    Buffer text = {parser->arena};
    put_text(&text, "!stablehlo.future<");
    for (int i = 0; i < members->part_count; i++) {
        put_text(&text, i ? ", " : "");
        put_mlir_type(&(MlirPrinter){parser->graph, parser->arena}, &text, members->parts[i]);
    }
    put_char(&text, '>');
    return type_spelled(parser, &text);
}

static void parse_scales(MlirParser *parser, Quantization *quantization, bool is_list) {
    do {
        double scale;
        if (!number_as_float(scan_number(parser), DTYPE_F64, &scale))
            mlir_fail(parser, "a scale");
        array_push(parser->arena, &quantization->scales, scale);
    } while (is_list && scan_accept(parser, ','));
    mlir_format(parser, is_list ? "] , [" : ":");
    do {
        array_push(parser->arena, &quantization->zero_points, mlir_integer(parser));
    } while (is_list && scan_accept(parser, ','));
}

// `<storage:expressed, scale:zero, min:max, flags>`, or with `axis, [scales], [zeros]`.
static const Type *parse_quantized(MlirParser *parser, bool has_axis) {
    Quantization quantization = {.axis = -1};
    scan_expect(parser, '<');
    quantization.storage = element_name(parser);
    scan_expect(parser, ':');
    quantization.expressed = element_name(parser);
    scan_expect(parser, ',');
    if (has_axis) {
        quantization.axis = mlir_integer(parser);
        mlir_format(parser, ", [");
    }
    parse_scales(parser, &quantization, has_axis);
    mlir_format(parser, has_axis ? "] ," : ",");
    quantization.min = mlir_integer(parser);
    scan_expect(parser, ':');
    quantization.max = mlir_integer(parser);
    scan_expect(parser, ',');
    quantization.is_signed = mlir_integer(parser) & 1;
    scan_expect(parser, '>');
    Buffer text = {parser->arena};
    put_quantized_type(&text, &quantization);
    return type_spelled(parser, &text);
}

// The name is the token before the cursor. Most are a builtin type's with a version after it.
static const Type *parse_type(MlirParser *parser) {
    TypeTable *types = parser->graph->types;
    const char *begin = parser->cursor.last_end - 1;
    while (*begin != '!')
        begin--;
    Str name = scan_text_from(parser, begin + strlen("!vhlo."));
    name.size -= str_ends_with(name, "_v1") ? strlen("_v1") : 0;
    if (str_is(name, "tensor") || str_is(name, "tuple") || str_is(name, "complex"))
        return mlir_builtin_type(parser, name);
    if (str_is(name, "buffer"))
        return mlir_builtin_type(parser, str_of("memref"));
    if (str_is(name, "unranked_tensor"))
        return parse_unranked(parser);
    if (str_is(name, "future"))
        return parse_future(parser);
    if (str_is(name, "quant") || str_is(name, "quant_per_axis"))
        return parse_quantized(parser, !str_is(name, "quant"));
    if (str_is(name, "token") || str_is(name, "witness"))
        return mlir_type_spelled(
            types, str_of(str_is(name, "token") ? "!stablehlo.token" : "!shape.witness"));
    if (str_is(name, "none"))
        return mlir_type_spelled(types, name);
    // VHLO spells tf32 as `tf31_v1`.
    name = str_is(name, "bool") ? str_of("i1") : str_is(name, "tf31") ? str_of("tf32") : name;
    if (dtype_is_valid(types, dtype_named(types, name)))
        return scalar_type(parser, dtype_named(types, name));
    if (parser->cursor.next == '<')
        scan_brackets(parser);
    return mlir_type_spelled(types, scan_text_from(parser, begin));
}

// Attributes

static Attr parse_dictionary(MlirParser *parser) {
    size_t first = parser->attrs.count;
    scan_expect(parser, '{');
    for (bool more = parser->cursor.next != '}'; more; more = scan_accept(parser, ',')) {
        Attr key = read_attr(parser);
        if (key.kind != ATTR_STRING)
            mlir_reject(parser, "a dictionary's keys are strings");
        scan_expect(parser, '=');
        Attr value = read_attr(parser);
        value.name = key.string;
        attrs_push(parser, value);
    }
    scan_expect(parser, '}');
    return attrs_pop(parser, ATTR_DICT, first);
}

// `#vhlo<comparison_type_v1 SIGNED>`. StableHLO has a custom call's API version as a number.
static Attr parse_enum(MlirParser *parser) {
    static const char *const versions[] = {
        "API_VERSION_UNSPECIFIED", "API_VERSION_ORIGINAL", "API_VERSION_STATUS_RETURNING",
        "API_VERSION_STATUS_RETURNING_UNIFIED", "API_VERSION_TYPED_FFI"};
    mlir_word(parser);
    Str name = mlir_word(parser);
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (str_is(name, versions[i]))
            return attr_of_int((int64_t)i);
    return attr_of_string(name);
}

static Attr parse_alias(MlirParser *parser) {
    static const char *const names[][2] = {{"outputTupleIndices", "output_tuple_indices"},
                                           {"operandIndex", "operand_index"},
                                           {"operandTupleIndices", "operand_tuple_indices"}};
    Attr stored = mlir_fields(parser, ""), fields[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Attr *field = attr_item(&stored, names[i][0]);
        if (!field)
            mlir_fail(parser, names[i][0]);
        fields[i] = attr_named(names[i][1], *field);
    }
    return mlir_dict(parser, "stablehlo.output_operand_alias", fields, COUNT_OF(fields));
}

static Attr parse_accuracy(MlirParser *parser) {
    return mlir_fields(parser, "stablehlo.result_accuracy");
}

static Attr parse_bounds(MlirParser *parser) {
    mlir_format(parser, "bounds =");
    return mlir_fields(parser, "stablehlo.bounds");
}

// Ops

// `#vhlo.type_v1<!vhlo.func_v1<(a, b) -> c, d>>`, in which an empty list is `()`.
static void parse_function_type(MlirParser *parser) {
    mlir_expect(parser, "#vhlo.type_v1<!vhlo.func_v1<(");
    if (!mlir_accept(parser, "()"))
        for (bool more = parser->cursor.next != ')'; more; more = scan_accept(parser, ','))
            array_push(parser->arena, &parser->arguments,
                       (Argument){.written = read_written_type(parser), .use = -1});
    mlir_format(parser, ") ->");
    read_result_types(parser, true);
}

// A function's attributes come after its body.
static void parse_function(MlirParser *parser) {
    if (parser->cursor.next == '#' && parser->cursor.at == parser->draft->signature)
        parse_function_type(parser);
    else
        mlir_format(parser, "ATTRS");
}

static void convert_region(Graph *graph, const StoredForm *const *forms, const Region *region,
                           bool is_function) {
    for (const Region *block = region; block; block = block->next_block) {
        for (Op *op = block->first; op; op = op->next) {
            const StoredForm *form = forms[op->kind->id];
            if (form) {
                bool leaves_function = is_function && str_is(form->name, "stablehlo.return");
                op->kind = graph_kind(graph, leaves_function ? str_of("func.return") : form->name);
                op->attrs = stablehlo_attrs_of(graph, form, op->attrs);
            }
            for (const Region *inner = op->regions; inner; inner = inner->next)
                convert_region(graph, forms, inner, false);
        }
    }
}

static void convert_ops(MlirParser *parser, __attribute__((unused)) Function *entry) {
    Graph *graph = parser->graph;
    const StoredForm **forms = NULL;
    for (size_t i = 0; i < graph->kinds.count; i++) {
        Str name;
        if (!name_in_dialect(graph->kinds.items[i]->name, "vhlo", &name))
            continue;
        forms = forms ? forms : arena_array(graph->arena, const StoredForm *, graph->kinds.count);
        forms[i] = stored_form(graph->arena, str_of("vhlo"), name);
    }
    graph->is_versioned = forms != NULL;
    for (size_t i = 0; forms && i < graph->functions.count; i++)
        convert_region(graph, forms, &graph->functions.items[i]->body, true);
}

static const OpSyntax ops[] = {
    {"func_v1", NULL, parse_function, SYNTAX_FUNCTION},
    {"return_v1", "%* ATTRS (? : OPERANDS ?)", .flags = SYNTAX_TERMINATOR},
    {0},
};

static const AttrSyntax attrs[] = {
    {"", parse_enum},
    {"array_v1", read_attr},
    {"bool_v1", read_attr},
    {"dict_v1", parse_dictionary},
    {"float_v1", read_attr},
    {"integer_v1", read_attr},
    {"output_operand_alias_v1", parse_alias},
    {"result_accuracy_v1", parse_accuracy},
    {"string_v1", read_attr},
    {"tensor_v1", read_attr},
    {"type_extensions_v1", parse_bounds},
    {"type_v1", read_attr},
    {0},
};

const MlirSyntax vhlo_syntax = {"vhlo", ops, attrs, (const TypeSyntax[]){{"*", parse_type}, {0}},
                                .finish = convert_ops};

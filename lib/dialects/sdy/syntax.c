// The text of Shardy's ops and attributes; sdy.h says what the attributes become.
#include "formats/mlir/syntax.h"
#include "dialects/sdy/sdy.h"

typedef Array(Attr) Items;

static void add(MlirParser *parser, Items *items, Attr item) {
    array_push(mlir_graph(parser)->arena, items, item);
}

static Attr gathered(AttrKind kind, Items items) {
    return (Attr){.kind = kind, .count = (int)items.count, .items = items.items};
}

static Items parse_items(MlirParser *parser, const char *opener, Attr (*parse)(MlirParser *),
                         const char *closer) {
    Items items = {0};
    mlir_expect(parser, opener);
    for (bool more = mlir_peek(parser) != *closer; more; more = mlir_accept(parser, ","))
        add(parser, &items, parse(parser));
    mlir_expect(parser, closer);
    return items;
}

static Attr parse_name(MlirParser *parser) {
    if (mlir_peek(parser) != '"')
        mlir_fail(parser, "an axis's name in quotes");
    return mlir_attribute(parser);
}

// `"data"=4`
static Attr parse_mesh_axis(MlirParser *parser) {
    Str name = parse_name(parser).string;
    mlir_expect(parser, "=");
    Attr size = attr_of_int(mlir_integer(parser));
    size.name = name;
    return size;
}

// `["data"=4, "model"=2], device_ids=[...]`
static Attr parse_mesh(MlirParser *parser) {
    Attr fields[2] = {
        attr_named("axes", gathered(ATTR_DICT, parse_items(parser, "[", parse_mesh_axis, "]")))};
    bool has_ids = mlir_accept(parser, ",");
    if (has_ids) {
        mlir_format(parser, "device_ids =");
        fields[1] = attr_named("device_ids", mlir_attribute(parser));
    }
    return mlir_dict(parser, "sdy.mesh", fields, 1 + has_ids);
}

// An op may write an attribute without its `#sdy.name`.
static Attr parse_stripped(MlirParser *parser, Attr (*parse)(MlirParser *)) {
    if (mlir_peek(parser) == '#')
        return mlir_attribute(parser);
    mlir_expect(parser, "<");
    Attr attr = parse(parser);
    mlir_expect(parser, ">");
    return attr;
}

// `"data"`, or `"data":(1)2` for a part of it.
static Attr parse_axis(MlirParser *parser) {
    Attr fields[3] = {parse_name(parser)};
    if (!mlir_accept(parser, ":"))
        return fields[0];
    fields[0] = attr_named("name", fields[0]);
    mlir_expect(parser, "(");
    fields[1] = attr_named("pre_size", attr_of_int(mlir_integer(parser)));
    mlir_expect(parser, ")");
    fields[2] = attr_named("size", attr_of_int(mlir_integer(parser)));
    return mlir_dict(parser, "sdy.axis_ref", fields, COUNT_OF(fields));
}

static Attr parse_axes(MlirParser *parser) {
    return gathered(ATTR_LIST, parse_items(parser, "{", parse_axis, "}"));
}

// `{"data", ?}p1`
static Attr parse_dimension(MlirParser *parser) {
    Items axes = {0};
    bool is_open = false;
    mlir_expect(parser, "{");
    for (bool more = mlir_peek(parser) != '}'; more; more = !is_open && mlir_accept(parser, ",")) {
        is_open = mlir_accept(parser, "?");
        if (!is_open)
            add(parser, &axes, parse_axis(parser));
    }
    mlir_expect(parser, "}");
    if (mlir_peek(parser) == 'p')
        mlir_word(parser);
    Attr fields[] = {attr_named("axes", gathered(ATTR_LIST, axes)),
                     attr_named("is_open", attr_of_int(1))};
    return mlir_dict(parser, "sdy.dimension_sharding", fields, 1 + is_open);
}

// `@mesh, [{"data"}, {}], replicated={"model"}, unreduced=max{"x"}`
static Attr parse_sharding(MlirParser *parser) {
    Attr fields[4];
    size_t count = 2;
    fields[0] = attr_named("mesh", mlir_accept(parser, "mesh") ? parse_stripped(parser, parse_mesh)
                                                               : mlir_attribute(parser));
    mlir_expect(parser, ",");
    fields[1] =
        attr_named("dims", gathered(ATTR_LIST, parse_items(parser, "[", parse_dimension, "]")));
    while (count < COUNT_OF(fields) && mlir_accept(parser, ",")) {
        bool is_replicated = mlir_accept(parser, "replicated");
        mlir_format(parser, is_replicated ? "=" : "unreduced =");
        if (mlir_peek(parser) != '{')
            mlir_word(parser);
        fields[count++] =
            attr_named(is_replicated ? "replicated" : "unreduced", parse_axes(parser));
    }
    return mlir_dict(parser, "sdy.sharding", fields, count);
}

static Attr parse_stripped_sharding(MlirParser *parser) {
    return parse_stripped(parser, parse_sharding);
}

static Attr parse_shardings(MlirParser *parser) {
    return gathered(ATTR_LIST, parse_items(parser, "[", parse_stripped_sharding, "]"));
}

// `{"x"}`, or `{"x"}: 0->1` in an all_to_all.
static Attr parse_moved_axes(MlirParser *parser) {
    Attr fields[3] = {parse_axes(parser)};
    if (!mlir_accept(parser, ":"))
        return fields[0];
    fields[0] = attr_named("axes", fields[0]);
    fields[1] = attr_named("src_dim", attr_of_int(mlir_integer(parser)));
    mlir_expect(parser, "->");
    fields[2] = attr_named("tgt_dim", attr_of_int(mlir_integer(parser)));
    return mlir_dict(parser, "sdy.all_to_all_param", fields, COUNT_OF(fields));
}

// One list of axes, or one for each dimension.
static Attr parse_axis_lists(MlirParser *parser) {
    return mlir_peek(parser) == '['
               ? gathered(ATTR_LIST, parse_items(parser, "[", parse_moved_axes, "]"))
               : parse_axes(parser);
}

// `#sdy<manual_axes{"data"}>`, and its like.
static Attr parse_named_attr(MlirParser *parser) {
    mlir_word(parser);
    char next = mlir_peek(parser);
    return next == '[' || next == '{' ? parse_axis_lists(parser) : mlir_attribute(parser);
}

// Ops

static void parse_mesh_op(MlirParser *parser) {
    mlir_set_attr(parser, "mesh", parse_stripped(parser, parse_mesh));
    mlir_format(parser, "ATTRS");
}

static void parse_result(MlirParser *parser, const char *sharding) {
    if (sharding)
        mlir_set_attr(parser, sharding, parse_stripped_sharding(parser));
    mlir_format(parser, "ATTRS : SAME");
}

static void parse_constraint(MlirParser *parser) {
    parse_result(parser, "sharding");
}

static bool accept_key(MlirParser *parser, const char *key) {
    bool is_there = mlir_accept(parser, key);
    if (is_there)
        mlir_expect(parser, "=");
    return is_there;
}

static void parse_edge(MlirParser *parser) {
    parse_result(parser, accept_key(parser, "sharding") ? "sharding" : NULL);
}

static void parse_computation(MlirParser *parser) {
    if (accept_key(parser, "in_shardings"))
        mlir_set_attr(parser, "in_shardings", parse_shardings(parser));
    if (accept_key(parser, "out_shardings"))
        mlir_set_attr(parser, "out_shardings", parse_shardings(parser));
    if (accept_key(parser, "manual_axes"))
        mlir_set_attr(parser, "manual_axes", parse_axes(parser));
    mlir_format(parser, "( (? ARGUMENTS ?) ) REGION ENDS:sdy.return ATTRS : SIGNATURE");
}

// `axes` names the attribute that comes before the operand, or is NULL.
static void parse_collective(MlirParser *parser, const char *axes) {
    if (mlir_peek(parser) >= 'a' && mlir_peek(parser) <= 'z')
        mlir_format(parser, "$reduction_op");
    if (axes)
        mlir_set_attr(parser, axes, parse_axis_lists(parser));
    mlir_format(parser, "% out_sharding =");
    parse_result(parser, "out_sharding");
}

#define COLLECTIVE(function, axes)                                                                 \
    static void function(MlirParser *parser) {                                                     \
        parse_collective(parser, axes);                                                            \
    }

COLLECTIVE(parse_all_gather, "gathering_axes")
COLLECTIVE(parse_all_reduce, "reduction_axes")
COLLECTIVE(parse_all_slice, "slicing_axes")
COLLECTIVE(parse_all_to_all, "params")
COLLECTIVE(parse_permute, NULL)
COLLECTIVE(parse_reduce_scatter, "reduce_scatter_axes")
COLLECTIVE(parse_to_unreduced, "axes")

// The items that are not NULL, as a dictionary.
static Attr dictionary_of(MlirParser *parser, const Attr *a, const Attr *b) {
    Items items = {0};
    if (a)
        add(parser, &items, *a);
    if (b)
        add(parser, &items, *b);
    return gathered(ATTR_DICT, items);
}

static const Attr *kept_list(MlirParser *parser, Items items) {
    return arena_copy(mlir_graph(parser)->arena, (Attr[]){gathered(ATTR_LIST, items)},
                      sizeof(Attr));
}

// The reader skips the attributes in a function's signature unless a dialect asks for them.
static void keep_signature_shardings(MlirParser *parser, __attribute__((unused)) Function *entry) {
    Graph *graph = mlir_graph(parser);
    bool is_sharded = false;
    array_each (kind, &graph->kinds) {
        is_sharded |= str_is((*kind)->domain, "sdy");
    }
    for (size_t i = 0; is_sharded && i < graph->functions.count; i++) {
        Function *function = graph->functions.items[i];
        Items arguments = {0}, results = {0};
        for (int j = 0; j < function->body.inputs.count; j++) {
            const Value *argument = function->body.inputs.items[j];
            add(parser, &arguments,
                dictionary_of(parser, mlir_argument_attr(parser, argument, "sdy.sharding"), NULL));
        }
        for (int j = 0; j < function->result_count; j++)
            add(parser, &results,
                dictionary_of(parser, mlir_result_attr(parser, function, j, "sdy.sharding"),
                              mlir_result_attr(parser, function, j, "jax.result_info")));
        function->argument_attrs = kept_list(parser, arguments);
        function->result_attrs = kept_list(parser, results);
    }
}

// clang-format off
static const OpSyntax ops[] = {
    {"all_gather",                  NULL, parse_all_gather},
    {"all_reduce",                  NULL, parse_all_reduce},
    {"all_slice",                   NULL, parse_all_slice},
    {"all_to_all",                  NULL, parse_all_to_all},
    {"collective_permute",          NULL, parse_permute},
    {"constant",                    "ATTRS CONSTANT:value"},
    {"data_flow_edge func_data_flow_edge", "%", parse_edge},
    {"manual_computation",          "( %* )", parse_computation},
    {"mesh",                        "$sym_name =", parse_mesh_op},
    {"named_computation",           "< $name > ( %* )", parse_computation},
    {"propagation_barrier",         "% allowed_direction = $allowed_direction ATTRS : SAME"},
    {"reduce_scatter",              NULL, parse_reduce_scatter},
    {"replicated_to_unreduced sharded_to_unreduced", NULL, parse_to_unreduced},
    {"reshard sharding_constraint", "%", parse_constraint},
    {"return",                      "ATTRS (? %* : OPERANDS ?)"},
    {"sharding_group",              "% group_id = $group_id ATTRS : OPERAND"},
    {0},
};
// clang-format on

static const AttrSyntax attrs[] = {
    {"", parse_named_attr},
    {"mesh", parse_mesh},
    {"sharding", parse_sharding},
    {"sharding_per_value", parse_shardings},
    {0},
};

const MlirSyntax sdy_syntax = {"sdy", ops, attrs, .finish = keep_signature_shardings};

// The pretty form of a convolution: which axis is which, and its window.
#include "dialects/stablehlo/syntax.h"

// One of the three lists: the letters of its two special axes, and the fields that it gives.
typedef struct AxisList {
    const char *before;
    const char *letters[2];
    const char *fields[3];
} AxisList;

// clang-format off
static const AxisList axis_lists[] = {
    {"[",    {"b", "f"}, {"input_batch_dimension", "input_feature_dimension",
                          "input_spatial_dimensions"}},
    {"x [",  {"i", "o"}, {"kernel_input_feature_dimension", "kernel_output_feature_dimension",
                          "kernel_spatial_dimensions"}},
    {"-> [", {"b", "f"}, {"output_batch_dimension", "output_feature_dimension",
                          "output_spatial_dimensions"}},
};
// clang-format on

// Where in `axes` the entry at the cursor belongs: the two letters, then the spatial axes.
static int64_t parse_axis_role(MlirParser *parser, const AxisList *list) {
    for (int i = 0; i < 2; i++)
        if (mlir_accept(parser, list->letters[i]))
            return i;
    int64_t spatial = mlir_integer(parser);
    return spatial >= 0 && spatial < MAX_RANK ? 2 + spatial : -1;
}

static void parse_axis_list(MlirParser *parser, const AxisList *list, Attr *fields) {
    int64_t axes[2 + MAX_RANK], axis = 0;
    bool is_seen[2 + MAX_RANK] = {0};
    size_t count = 0;
    mlir_format(parser, list->before);
    do {
        if (!mlir_accept(parser, "?")) {
            int64_t role = parse_axis_role(parser, list);
            if (role < 0 || is_seen[role])
                mlir_reject(parser, "an axis is named twice, or is out of range");
            is_seen[role] = true;
            axes[role] = axis;
            count++;
        }
        axis++;
    } while (mlir_accept(parser, ","));
    if (count < 2 || memchr(is_seen, false, count))
        mlir_reject(parser,
                    "a list of axes needs both its letters, and numbers from 0 without a gap");
    mlir_expect(parser, "]");
    fields[0] = attr_named(list->fields[0], attr_of_int(axes[0]));
    fields[1] = attr_named(list->fields[1], attr_of_int(axes[1]));
    fields[2] = attr_named(list->fields[2], mlir_ints(parser, axes + 2, count - 2));
}

Attr parse_convolution_axes(MlirParser *parser) {
    if (mlir_accept(parser, "raw"))
        return mlir_fields(parser, "stablehlo.conv");
    Attr fields[3 * COUNT_OF(axis_lists)];
    for (size_t i = 0; i < COUNT_OF(axis_lists); i++)
        parse_axis_list(parser, &axis_lists[i], &fields[3 * i]);
    return mlir_dict(parser, "stablehlo.conv", fields, COUNT_OF(fields));
}

// `[[low, high], ...]`, which the generic form has as a tensor.
static Attr parse_padding(MlirParser *parser) {
    Graph *graph = mlir_graph(parser);
    Array(int64_t) amounts = {0};
    mlir_expect(parser, "[");
    for (bool more = mlir_peek(parser) != ']'; more; more = mlir_accept(parser, ",")) {
        for (int side = 0; side < 2; side++) {
            mlir_expect(parser, side ? "," : "[");
            array_push(graph->arena, &amounts, mlir_integer(parser));
        }
        mlir_expect(parser, "]");
    }
    mlir_expect(parser, "]");
    Tensor padding = {type_tensor(graph->types, DTYPE_I64, SHAPE((Dim)amounts.count / 2, 2)),
                      TENSOR_INTS, amounts.count > 0, amounts.items};
    array_each (amount, &amounts) {
        padding.is_splat &= *amount == amounts.items[0];
    }
    return (Attr){.kind = ATTR_TENSOR,
                  .tensor = arena_copy(graph->arena, &padding, sizeof padding)};
}

static void parse_window_entry(MlirParser *parser) {
    static const struct {
        const char *keyword, *format;
    } lists[] = {{"stride", "= $window_strides"},
                 {"lhs_dilate", "= $lhs_dilation"},
                 {"rhs_dilate", "= $rhs_dilation"},
                 {"reverse", "= $window_reversal"}};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (mlir_accept(parser, lists[i].keyword)) {
            mlir_format(parser, lists[i].format);
            return;
        }
    }
    if (!mlir_accept(parser, "pad"))
        mlir_fail(parser, "`stride`, `pad`, `lhs_dilate`, `rhs_dilate` or `reverse`");
    mlir_expect(parser, "=");
    mlir_set_attr(parser, "padding", parse_padding(parser));
}

void parse_convolution(MlirParser *parser) {
    mlir_format(parser, "( %* ) dim_numbers =");
    mlir_set_attr(parser, "dimension_numbers", parse_convolution_axes(parser));
    mlir_format(parser, ", window = {");
    for (bool more = true; more && mlir_peek(parser) != '}'; more = mlir_accept(parser, ","))
        parse_window_entry(parser);
    mlir_format(parser, "} ATTRS : SIGNATURE");
}

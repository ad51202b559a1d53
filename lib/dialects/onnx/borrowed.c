// ONNX Runtime's operators that are a standard one under another name, or with channels last.
#include "dialects/onnx/operands.h"

// Runs the rule that the standard operator `name` has at this opset.
static void infer_standard(Infer *cx, const char *name, int64_t opset) {
    const OpRule *own = cx->rule, *found = NULL;
    for (const OpTable *table = onnx_dialect.tables; table->domain && !found; table++) {
        if (strcmp(table->domain, "onnx") != 0)
            continue;
        for (const OpRule *rule = table->rules; rule->name; rule++)
            if (strcmp(rule->name, name) == 0 && (!found || rule->since <= opset))
                found = rule;
    }
    if (!found)
        return;
    cx->rule = found;
    found->infer(cx);
    cx->rule = own;
}

// The row's data is the standard name, where that differs.
static void infer_renamed(Infer *cx) {
    infer_standard(cx, cx->rule->data ? cx->rule->data : cx->rule->name, INT64_MAX);
}

static Shape move_axis(Infer *cx, Shape shape, int from, int to) {
    return shape_inserting(cx, shape_without(cx, shape, from), to, shape_dim(shape, from));
}

// Runs the standard rule with the channels of the first `count` operands moved to axis 1, and moves
// the results' channels back to the end.
static void infer_with_channels_first(Infer *cx, const char *name, int count) {
    enum { MOST_TURNED = 2 };
    Value *const *operands = cx->op->inputs.items;
    not_checked(cx);
    for (int i = 0; i < count; i++)
        for (int other = i + 1; other < input_count(cx); other++)
            if (operands[i] == operands[other])
                return;

    ValueInfo written[MOST_TURNED];
    for (int i = 0; i < count; i++) {
        ValueInfo *info = &cx->infos[operands[i]->id];
        written[i] = *info;
        Shape turned = move_axis(cx, info->type->shape, -1, 1);
        *info = (ValueInfo){type_with_shape(cx->types, info->type, turned), NULL, info->facts};
    }
    if (input_rank(cx, 0) >= 0)
        infer_standard(cx, name, cx->opset);
    for (int i = 0; i < count; i++)
        cx->infos[operands[i]->id] = written[i];

    for (int i = 0; i < output_count(cx); i++) {
        const Type *type = output_info(cx, i)->type;
        if (type->shape.rank >= 2)
            set_tensor(cx, i, type->dtype, move_axis(cx, type->shape, 1, -1));
    }
}

static void infer_channels_last(Infer *cx) {
    infer_with_channels_first(cx, cx->rule->name, 1);
}

// Its weights have their channels last too.
static void infer_nhwc_conv(Infer *cx) {
    infer_with_channels_first(cx, "Conv", 2);
}

// clang-format off
const OpRule onnx_borrowed_rules[] = {
    {"DynamicSlice", 1, {3, 4}, infer_renamed, AS_FIRST, .data = "Slice"},
    {NULL},
};

const OpRule microsoft_borrowed_rules[] = {
    {"GatherND", 1, {2, 2}, infer_renamed,   AS_FIRST},
    {"NhwcConv", 1, {2, 3}, infer_nhwc_conv, AS_FIRST, .flags = OP_MULTIPLIES},
    {"Pad",      1, {2, 3}, infer_renamed,   AS_FIRST},
    {"Trilu",    1, {1, 2}, infer_renamed,   AS_FIRST},
    {NULL},
};

// This domain has the standard's opsets.
const OpRule nhwc_rules[] = {
    {"AveragePool",           1, {1, 1}, infer_channels_last, AS_FIRST},
    {"BatchNormalization",    1, {5, 5}, infer_channels_last, AS_FIRST},
    {"Conv",                  1, {2, 3}, infer_channels_last, AS_FIRST, .flags = OP_MULTIPLIES},
    {"ConvTranspose",         1, {2, 3}, infer_channels_last, AS_FIRST, .flags = OP_MULTIPLIES},
    {"DepthToSpace",          1, {1, 1}, infer_channels_last, AS_FIRST},
    {"GlobalAveragePool",     1, {1, 1}, infer_channels_last, AS_FIRST},
    {"GlobalLpPool",          1, {1, 1}, infer_channels_last, AS_FIRST},
    {"GlobalMaxPool",         1, {1, 1}, infer_channels_last, AS_FIRST},
    {"GridSample",            1, {2, 2}, infer_channels_last, AS_FIRST},
    {"InstanceNormalization", 1, {3, 3}, infer_channels_last, AS_FIRST},
    {"LpPool",                1, {1, 1}, infer_channels_last, AS_FIRST},
    {"LRN",                   1, {1, 1}, infer_channels_last, AS_FIRST},
    {"MaxPool",               1, {1, 1}, infer_channels_last, AS_FIRST},
    {"QLinearConv",           1, {8, 9}, infer_channels_last, LIKE_INPUT(7), .flags = OP_MULTIPLIES},
    {"SpaceToDepth",          1, {1, 1}, infer_channels_last, AS_FIRST},
    {NULL},
};
// clang-format on

// Guards in ONNX's operators. ONNX has no assertion, so a Gather fails in its place, and its name,
// which a runtime's error shows, is the message.
#include "formats/onnx/dtype.h"
#include "transforms/guard/speller.h"

// A JSON graph that declares no opset has the latest.
static int64_t opset_of(const GuardSite *site) {
    return site->graph->opsets.count ? graph_opset(site->graph, str_of("onnx")) : INT64_MAX;
}

static Value *constant(GuardSite *site, int64_t number) {
    const Type *type = type_tensor(site->graph->types, DTYPE_I64, SHAPE(1));
    return edit_add_constant(site->editor, site->point.block, str_of("constant"),
                             edit_int_tensor(site->editor, type, &number));
}

static Value *as_integer(GuardSite *site, Value *value) {
    return with_attr(site, insert_step(site, "onnx.Cast", VALUES(value), NULL), "to",
                     (Attr){.kind = ATTR_INT, .integer = dtype_to_onnx(DTYPE_I64)}, NULL);
}

static Value *read(GuardSite *site, Value *input, int axis) {
    if (axis < 0)
        return as_integer(site, input);
    Value *sizes = insert_step(site, "onnx.Shape", VALUES(input), NULL);
    return insert_step(site, "onnx.Gather", VALUES(sizes, constant(site, axis)), NULL);
}

static Value *apply(GuardSite *site, Opcode kind, Values operands) {
    // `since` is the opset from which ONNX Runtime has the operator for integers.
    static const struct {
        const char *kind;
        int since;
        bool is_negated;
    } ops[STEP_KIND_COUNT] = {[STEP_ADD] = {"onnx.Add", 7},
                              [STEP_SUB] = {"onnx.Sub", 7},
                              [STEP_MUL] = {"onnx.Mul", 7},
                              [STEP_FLOOR_DIV] = {"onnx.Div", 7},
                              [STEP_MIN] = {"onnx.Min", 12},
                              [STEP_MAX] = {"onnx.Max", 12},
                              [STEP_EQ] = {"onnx.Equal", 7},
                              [STEP_NE] = {"onnx.Equal", 7, true},
                              [STEP_LE] = {"onnx.Greater", 9, true},
                              [STEP_AND] = {"onnx.And", 7},
                              [STEP_OR] = {"onnx.Or", 7},
                              [STEP_SELECT] = {"onnx.Where", 9}};
    if (opset_of(site) < ops[kind].since)
        return NULL;
    Value *result = insert_step(site, ops[kind].kind, operands, NULL);
    return ops[kind].is_negated ? insert_step(site, "onnx.Not", VALUES(result), NULL) : result;
}

// Gathers from a list of one, at index 1 if the condition fails.
static void require(GuardSite *site, Value *holds, Str message) {
    const Op *last = holds->op;
    Value *fails = str_is(last->kind->name, "onnx.Not")
                       ? last->inputs.items[0]
                       : insert_step(site, "onnx.Not", VALUES(holds), NULL);
    Value *index = as_integer(site, fails);
    Value *gathered = insert_step(site, "onnx.Gather", VALUES(constant(site, 0), index), NULL);
    edit_name_op(site->editor, gathered->op, message);
}

const Speller onnx_speller = {"its ONNX opset lacks the operators", constant, read, apply, require};

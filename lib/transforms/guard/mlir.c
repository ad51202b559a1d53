// Guards in MLIR: a shape assertion in StableHLO, and `cf.assert` in a program of other dialects.
#include "transforms/guard/speller.h"

static Attr integer(int64_t number) {
    return (Attr){.kind = ATTR_INT, .integer = number};
}

static void set_string(GuardSite *site, const Op *op, const char *name, Str text,
                       const char *spelling) {
    edit_set_attr(site->editor, op, (Attr){str_of(name), ATTR_STRING, .string = text}, spelling);
}

static const Type *scalar_tensor(const GuardSite *site, DType dtype) {
    return type_tensor(site->graph->types, dtype, SCALAR_SHAPE);
}

// False for a dialect's own tensor type, such as `!torch.vtensor`, which only its own ops take.
static bool is_builtin_tensor(const Type *type) {
    return type && type->kind == TYPE_TENSOR && !type_is_memref(type) &&
           !type_has_encoding(type, "torch.vtensor");
}

// StableHLO. These are all ops that its own shape refinement evaluates.

static Value *hlo_constant(GuardSite *site, int64_t number) {
    const Type *type = scalar_tensor(site, DTYPE_I64);
    Attr value = {.kind = ATTR_TENSOR, .tensor = edit_int_tensor(site->editor, type, &number)};
    return with_attr(site, insert_step(site, "stablehlo.constant", (Values){0}, type), "value",
                     value, NULL);
}

static Value *hlo_read(GuardSite *site, Value *input, int axis) {
    if (!is_builtin_tensor(input->written))
        return NULL;
    Value *number = input;
    if (axis >= 0) {
        number = insert_step(site, "stablehlo.get_dimension_size", VALUES(input),
                             scalar_tensor(site, DTYPE_I32));
        with_attr(site, number, "dimension", integer(axis), NULL);
    } else if (input->written->shape.rank != 0) {
        number = insert_step(site, "stablehlo.reshape", VALUES(input),
                             scalar_tensor(site, input->written->dtype));
    }
    return insert_step(site, "stablehlo.convert", VALUES(number), scalar_tensor(site, DTYPE_I64));
}

static Value *hlo_apply(GuardSite *site, Opcode kind, Values operands) {
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_ADD] = "stablehlo.add",      [STEP_SUB] = "stablehlo.subtract",
        [STEP_MUL] = "stablehlo.multiply", [STEP_FLOOR_DIV] = "stablehlo.divide",
        [STEP_MIN] = "stablehlo.minimum",  [STEP_MAX] = "stablehlo.maximum",
        [STEP_AND] = "stablehlo.and",      [STEP_OR] = "stablehlo.or",
        [STEP_SELECT] = "stablehlo.select"};
    if (names[kind])
        return insert_step(site, names[kind], operands, operands.items[1]->written);
    const char *direction = kind == STEP_EQ ? "EQ" : kind == STEP_NE ? "NE" : "LE";
    Value *result = insert_step(site, "stablehlo.compare", operands, scalar_tensor(site, DTYPE_I1));
    set_string(
        site, result->op, "comparison_direction", str_of(direction),
        arena_printf(site->graph->arena, "#stablehlo<comparison_direction %s>", direction).data);
    return result;
}

static void hlo_require(GuardSite *site, Value *holds, Str message) {
    Editor *editor = site->editor;
    const Op *call = edit_insert_op(editor, site->point, "stablehlo.custom_call", VALUES(holds), 0);
    set_string(site, call, "call_target_name", str_of("shape_assertion"), NULL);
    set_string(site, call, "error_message", message, NULL);
    edit_set_attr(editor, call, (Attr){str_of("has_side_effect"), ATTR_INT, .integer = 1}, "true");
}

const Speller stablehlo_speller = {"that input's type is not supported", hlo_constant, hlo_read,
                                   hlo_apply, hlo_require};

// Arith, on `index`.

static const Type *scalar(const GuardSite *site, DType dtype) {
    return type_of_element(site->graph->types, dtype);
}

static Value *arith_constant(GuardSite *site, int64_t number) {
    Value *result = insert_step(site, "arith.constant", (Values){0}, scalar(site, DTYPE_INDEX));
    return with_attr(site, result, "value", integer(number),
                     arena_printf(site->graph->arena, "%lld : index", (long long)number).data);
}

static Value *arith_read(GuardSite *site, Value *input, int axis) {
    const Type *type = input->written, *index = scalar(site, DTYPE_INDEX);
    if (axis < 0 && type->kind == TYPE_SCALAR)
        return type == index ? input : insert_step(site, "arith.index_cast", VALUES(input), index);
    const Attr *layout = attr_item(type->encoding, "layout");
    bool can_print_memref = type_is_memref(type) && !(layout && layout->kind == ATTR_AFFINE_MAP);
    if (axis < 0 || !(is_builtin_tensor(type) || can_print_memref))
        return NULL;
    return insert_step(site, type_is_memref(type) ? "memref.dim" : "tensor.dim",
                       VALUES(input, arith_constant(site, axis)), index);
}

static Value *arith_apply(GuardSite *site, Opcode kind, Values operands) {
    static const char *const names[STEP_KIND_COUNT] = {
        [STEP_ADD] = "arith.addi",     [STEP_SUB] = "arith.subi",
        [STEP_MUL] = "arith.muli",     [STEP_FLOOR_DIV] = "arith.divsi",
        [STEP_MIN] = "arith.minsi",    [STEP_MAX] = "arith.maxsi",
        [STEP_AND] = "arith.andi",     [STEP_OR] = "arith.ori",
        [STEP_SELECT] = "arith.select"};
    static const int predicates[STEP_KIND_COUNT] = {[STEP_EQ] = 0, [STEP_NE] = 1, [STEP_LE] = 3};
    if (names[kind])
        return insert_step(site, names[kind], operands, operands.items[1]->written);
    return with_attr(site, insert_step(site, "arith.cmpi", operands, scalar(site, DTYPE_I1)),
                     "predicate", integer(predicates[kind]), NULL);
}

static void arith_require(GuardSite *site, Value *holds, Str message) {
    set_string(site, edit_insert_op(site->editor, site->point, "cf.assert", VALUES(holds), 0),
               "msg", message, NULL);
}

const Speller arith_speller = {"that input's type is not supported", arith_constant, arith_read,
                               arith_apply, arith_require};

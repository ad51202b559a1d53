// The ops of Wave's MLIR dialect. Shapes flow backwards too, so the pass finds and checks them, and
// a rule only counts the op's parts and states its effect.
#include "dialects/wave/mlir/ops.h"

#include "dialects/mlir/mlir.h"
#include "dialects/wave/wave.h"
#include "ir/parameters.h"

bool is_in_wave_dialect(const Graph *graph) {
    if (graph->is_json_version_1)
        return false;
    const TypeTable *types = graph->types;
    for (size_t i = 0; !graph->is_fully_typed && i < types->capacity; i++)
        if (type_is_named(types->slots[i], "wave.tensor") ||
            type_is_named(types->slots[i], "vector"))
            return true;
    return graph->is_fully_typed;
}

static void infer_op(Infer *cx) {
    if (require_result_count(cx, cx->rule->variant != DIALECT_WRITE))
        infer_effect(cx);
}

static void infer_div(Infer *cx) {
    const Type *element = type_held(written_type(cx, 0), "element");
    if (!element || !dtype_is(cx->types, element->dtype, CLASS_FLOAT))
        may_trap(cx, "the divisor may be 0");
    infer_op(cx);
}

// The operands are the initial values, one for each result, and then those that the body captures.
static void infer_iterate(Infer *cx) {
    const Region *body = require_region(cx, 0);
    Dim carried = dim_list_at(attr_ints(cx, "operandSegmentSizes"), 0, output_count(cx));
    if (!body)
        return;
    if (body->inputs.count != input_count(cx))
        invalid_op(cx, "has {} operands, but its body takes {}", input_count(cx),
                   body->inputs.count);
    else if (carried != output_count(cx) || carried > input_count(cx) ||
             body->outputs.count != carried)
        invalid_op(cx, "has {} initial values and {} results, and its body yields {}", carried,
                   output_count(cx), body->outputs.count);
    else
        infer_region(cx, body, (ValueInfos){0}, DIM_UNKNOWN);
}

#define ROW(name, least, most, kind, effect)                                                       \
    {                                                                                              \
        name, .inputs = {least, most}, .infer = infer_op,                                          \
              .flags = OP_ANY | OP_TOTAL | (DIALECT_##kind == DIALECT_MMA ? OP_MULTIPLIES : 0),    \
              .variant = DIALECT_##kind, .data = (effect)                                          \
    }
#define ACROSS_THREADS "it needs the other threads to run it too"

// clang-format off
static const OpRule wave_rules[] = {
    ROW("add",           2, 2,    ELEMENTWISE,   NULL),
    ROW("allocate",      0, 1,    ALLOCATE,      "it allocates memory"),
    ROW("apply_expr",    0, MANY, APPLY_EXPR,    "its expression may divide by 0"),
    ROW("bitcast",       1, 1,    BITCAST,       NULL),
    ROW("broadcast",     1, 1,    BROADCAST,     NULL),
    ROW("cast",          1, 1,    CAST,          NULL),
    ROW("exp2",          1, 1,    ELEMENTWISE,   NULL),
    ROW("extract",       1, 1,    EXTRACT,       "its position may be out of range"),
    ROW("extract_slice", 1, 1,    EXTRACT_SLICE, "its slice may be out of range"),
    ROW("max",           2, 2,    ELEMENTWISE,   NULL),
    ROW("max_element",   2, MANY, REDUCTION,     ACROSS_THREADS),
    ROW("min",           2, 2,    ELEMENTWISE,   NULL),
    ROW("mma",           3, 3,    MMA,           NULL),
    ROW("mul",           2, 2,    ELEMENTWISE,   NULL),
    ROW("permute",       1, 1,    PERMUTE,       NULL),
    ROW("read",          1, 1,    READ,          "it reads memory"),
    ROW("reciprocal",    1, 1,    RECIPROCAL,    NULL),
    ROW("register",      1, 1,    REGISTER,      NULL),
    ROW("reshape",       1, MANY, RESHAPE,       NULL),
    ROW("scaled_mma",    5, 5,    MMA,           NULL),
    ROW("select",        3, 3,    SELECT,        NULL),
    ROW("self_index",    0, 0,    SELF_INDEX,    NULL),
    ROW("shuffle",       1, 1,    ELEMENTWISE,   ACROSS_THREADS),
    ROW("sub",           2, 2,    ELEMENTWISE,   NULL),
    ROW("sum",           2, MANY, REDUCTION,     ACROSS_THREADS),
    ROW("write",         2, 2,    WRITE,         "it writes memory"),
    {"div",     .inputs = {2, 2},    .infer = infer_div,     .flags = OP_ANY | OP_TOTAL, .variant = DIALECT_ELEMENTWISE},
    {"iterate", .inputs = {0, MANY}, .infer = infer_iterate, .flags = OP_ANY | OP_TOTAL, .variant = DIALECT_ITERATE},
    {"yield",   .inputs = {0, MANY}, .infer = infer_effect,  .flags = OP_ANY | OP_TOTAL},
    {0},
};

static const OpRule amdgpu_rules[] = {
    {"lds_barrier", .infer = infer_effect, .data = "it orders accesses to memory"},
    {0},
};
// clang-format on

const Dialect wave_dialect = {
    .tables = (const OpTable[]){{"wave", wave_rules}, {"amdgpu", amdgpu_rules}, {0}},
    .written_types_bind = true,
    .applies_to = is_in_wave_dialect,
};

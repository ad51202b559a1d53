// The stencil ops' effects, and the types that a JSON graph may leave out. Bounds flow backwards,
// so they are a pass's work (bounds.c), as is checking the ops (program.c).
#include "dialects/mlir/mlir.h"
#include "dialects/stencil/program.h"
#include "dialects/stencil/stencil.h"

static bool is_written(const Infer *cx, int output) {
    return written_type(cx, output) != cx->nothing.type;
}

static void set_unbounded_temp(Infer *cx, int output, int rank, Str element) {
    set_type(cx, output, temp_type(cx->types, &(Grid){.rank = rank, .element_spelling = element}));
}

// Results are temps like the last operands.
static void infer_temps(Infer *cx) {
    infer_effect(cx);
    for (int i = 0; i < output_count(cx); i++) {
        if (is_written(cx, i))
            continue;
        Grid grid = grid_parse(cx->types, input_type(cx, input_count(cx) - output_count(cx) + i));
        if (grid.kind != GRID_NONE)
            set_unbounded_temp(cx, i, grid.rank, grid.element_spelling);
    }
}

static void infer_same_type(Infer *cx) {
    set_type(cx, 0, is_written(cx, 0) ? written_type(cx, 0) : input_type(cx, 0));
}

static void infer_access(Infer *cx) {
    infer_effect(cx);
    if (!type_is_named(input_type(cx, 0), "stencil.temp"))
        has_effect(cx, "it reads memory");
    const Type *element = grid_element(input_type(cx, 0));
    if (element && !is_written(cx, 0))
        set_type(cx, 0, element);
}

static void infer_index(Infer *cx) {
    set_type(cx, 0, type_intern(cx->types, &(Type){TYPE_SCALAR, DTYPE_INDEX, SCALAR_SHAPE}));
}

// An undeclared result has the highest rank among the operands, and the elements returned for it.
static void infer_apply_result(Infer *cx, int output, const Type *returned, int *rank) {
    for (int i = 0; i < input_count(cx) && output == 0; i++) {
        int operand_rank = grid_parse(cx->types, input_type(cx, i)).rank;
        *rank = operand_rank > *rank ? operand_rank : *rank;
    }
    if (*rank == 0)
        invalid_op(cx, "needs declared results, since no operand gives it a rank");
    else if (returned->dtype != DTYPE_UNKNOWN)
        set_unbounded_temp(cx, output, *rank, dtype_info(cx->types, returned->dtype)->name);
}

static void infer_apply(Infer *cx) {
    infer_effect(cx);
    if (output_count(cx) == 0)
        has_effect(cx, "it writes memory");
    const Region *body = cx->op->regions;
    if (!body || body->inputs.count > input_count(cx))
        return;
    ValueInfos arguments = input_infos(cx, 0, body->inputs.count);
    for (int i = 0; i < arguments.count; i++) {
        const Type *written = body->inputs.items[i]->written;
        if (written && written != arguments.items[i].type)
            arguments.items[i] = (ValueInfo){written, NULL, COND_TRUE};
    }
    ValueInfos returned = infer_region(cx, body, arguments, DIM_UNKNOWN);
    int rank = 0;
    for (int i = 0; i < output_count(cx) && i < returned.count; i++)
        if (!is_written(cx, i))
            infer_apply_result(cx, i, returned.items[i].type, &rank);
}

#define ROW(name, min, max, rule, kind, effect)                                                    \
    {                                                                                              \
        name, .inputs = {min, max}, .infer = (rule), .flags = OP_ANY | OP_TOTAL,                   \
              .variant = (kind), .data = (effect)                                                  \
    }

// clang-format off
static const OpRule stencil_rules[] = {
    ROW("access",         1, 1,    infer_access,    STENCIL_ACCESS,     NULL),
    ROW("alloc",          0, 0,    infer_effect,    STENCIL_OTHER,      "it allocates memory"),
    ROW("apply",          0, MANY, infer_apply,     STENCIL_APPLY,      NULL),
    ROW("buffer",         1, 1,    infer_same_type, STENCIL_BUFFER,     NULL),
    ROW("cast",           1, 1,    infer_effect,    STENCIL_CAST,       NULL),
    ROW("combine",        0, MANY, infer_temps,     STENCIL_COMBINE,    NULL),
    ROW("dyn_access",     1, MANY, infer_access,    STENCIL_DYN_ACCESS, "an offset may be out of range"),
    ROW("external_load",  1, 1,    infer_effect,    STENCIL_OTHER,      "it reads memory"),
    ROW("external_store", 2, 2,    infer_effect,    STENCIL_OTHER,      "it writes memory"),
    ROW("index",          0, 0,    infer_index,     STENCIL_IN_APPLY,   NULL),
    ROW("load",           1, 1,    infer_temps,     STENCIL_LOAD,       "it reads memory"),
    ROW("reduce",         2, 2,    infer_effect,    STENCIL_OTHER,      "it updates an accumulator"),
    ROW("return",         0, MANY, infer_effect,    STENCIL_IN_APPLY,   NULL),
    ROW("store",          2, 2,    infer_effect,    STENCIL_STORE,      "it writes memory"),
    ROW("store_result",   0, 1,    infer_same_type, STENCIL_IN_APPLY,   NULL),
    ROW("yield",          1, 1,    infer_effect,    STENCIL_OTHER,      NULL),
    {0},
};

static const OpRule dmp_rules[] = {
    ROW("swap", 1, 1, infer_temps, STENCIL_SWAP, "it exchanges cells with other ranks"),
    {0},
};
// clang-format on

const Dialect stencil_dialect = {
    .tables = (const OpTable[]){{"stencil", stencil_rules, TIES_BY_PASS},
                                {"dmp", dmp_rules, TIES_BY_PASS},
                                {0}},
};

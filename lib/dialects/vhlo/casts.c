#include "dialects/vhlo/casts.h"

#include "dialects/mlir/mlir.h"

// Both spellings are read as one type. A cast to any other may mean anything.
static void infer_cast(Infer *cx) {
    if (input_count(cx) == 1 && output_count(cx) == 1 &&
        declared_input(cx, 0) == written_type(cx, 0))
        set_info(cx, 0, *input_info(cx, 0));
    else
        never_safe(cx, "what the cast stands for is not known");
}

static const OpRule rules[] = {
    {"unrealized_conversion_cast", .inputs = {0, MANY}, infer_cast, .flags = OP_ANY | OP_TOTAL},
    {0},
};

const Dialect cast_dialect = {.tables = (const OpTable[]){{"builtin", rules}, {0}},
                              .written_types_bind = true};

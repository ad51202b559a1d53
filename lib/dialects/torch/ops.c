// The two torch ops that have rules: those that name sizes.
#include "dialects/torch/torch.h"

// The reader has already put what these two say into the types.
static const OpRule rules[] = {
    {"bind_symbolic_shape", .inputs = {1, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {"symbolic_int", .inputs = {0, 0}, infer_as_written},
    {0},
};

const Dialect torch_dialect = {.tables = (const OpTable[]){{"torch", rules}, {0}},
                               .written_types_bind = true};

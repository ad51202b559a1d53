// The two torch ops that have rules: those that name sizes. The reader has already put what they
// say into the types.
#include "dialects/torch/torch.h"

// `torch.export` traces as if no size were 0 or 1, even where it declares a range that has them. It
// gives `cat([x[:2], y])` the size `s1 + 2`, which is false for an `x` of one row.
static void infer_bind(Infer *cx) {
    const Value *value = cx->op->inputs.items[0];
    if (!value->op || !value->written || value->written->is_static)
        return;
    bool has_formula = false;
    for (int axis = 0; axis < input_rank(cx, 0); axis++)
        has_formula |= dim_is_known(input_dim(cx, 0, axis)) &&
                       !dim_is_int(shape_dim(value->written->shape, axis));
    for (size_t i = 0; has_formula && i < cx->graph->symbol_ranges.count; i++) {
        budget_spend(cx->arena->budget, 1);
        assume_traced_size(cx, cx->graph->symbol_ranges.items[i].symbol);
    }
}

static const OpRule rules[] = {
    {"bind_symbolic_shape", .inputs = {1, MANY}, infer_bind, .flags = OP_ANY | OP_TOTAL},
    {"symbolic_int", .inputs = {0, 0}, infer_as_written},
    {0},
};

const Dialect torch_dialect = {.tables = (const OpTable[]){{"torch", rules}, {0}},
                               .written_types_bind = true};

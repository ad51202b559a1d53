#include "transforms/growth.h"

// For an op without text of its own, and for one with regions, whose ops are counted apart.
enum { USUAL_OP_BYTES = 120 };

static void add_op_size(void *total, const Op *op) {
    bool has_own_text = op->span.end > op->span.begin && !op->regions;
    *(size_t *)total += has_own_text ? op->span.end - op->span.begin : USUAL_OP_BYTES;
}

size_t printed_size(const Function *function) {
    size_t total = 0;
    function_each_op(function, add_op_size, &total);
    return total;
}

#include "dialects/vector/vector.h"

#include "dialects/memref/memref.h"
#include "ir/uses.h"

// `variant` is the position of the tensor or memref, and `data` the op's effect on a memref.
static void infer_transfer(Infer *cx) {
    if (type_is_memref(declared_input(cx, cx->rule->variant)))
        has_effect(cx, cx->rule->data);
    else
        may_trap(cx, "it may reach outside its tensor");
    if (cx->rule->variant)
        set_type(cx, 0, input_type(cx, cx->rule->variant));
}

// The pretty form leaves out the `yield`, which gives the results of the one masked op.
static void infer_mask(Infer *cx) {
    const Region *body = require_region(cx, 0);
    if (!body)
        return;
    ValueInfos results = infer_region(cx, body, (ValueInfos){0}, COND_TRUE);
    for (int i = 0; i < output_count(cx); i++) {
        const Value *unnamed = body->last ? values_at(body->last->outputs, i) : NULL;
        if (unnamed || i < results.count)
            set_type(cx, i, unnamed ? cx->infos[unnamed->id].type : results.items[i].type);
    }
}

// clang-format off
static const OpRule rules[] = {
    {"constant_mask",  .inputs = {0, 0},    infer_as_written},
    {"create_mask",    .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY},
    {"mask",           .inputs = {1, 2},    infer_mask,       .flags = OP_ANY},
    {"transfer_read",  .inputs = {2, MANY}, infer_transfer,   .flags = OP_ANY, .data = READS},
    {"transfer_write", .inputs = {2, MANY}, infer_transfer,   .flags = OP_ANY, .variant = 1, .data = WRITES},
    {"yield",          .inputs = {0, MANY}, infer_as_written, .flags = OP_ANY | OP_TOTAL},
    {0},
};
// clang-format on

const Dialect vector_dialect = {.tables = (const OpTable[]){{"vector", rules}, {0}},
                                .written_types_bind = true};

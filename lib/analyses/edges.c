// Names can repeat between regions and functions, so ops are also numbered, as queries number them.
#include "analyses/edges.h"

static const void *run(Infer *cx) {
    return use_def_of(cx->graph);
}

static void record_number(Record *out, const char *key, const Op *op) {
    record_dim(out, key, op ? (Dim)op->id + 1 : DIM_UNKNOWN);
}

static void record_names(Record *out, const char *key, Values values) {
    record_open_list(out, key);
    for (int i = 0; i < values.count; i++) {
        if (values.items[i])
            record_text(out, NULL, values.items[i]->name);
        else
            record_null(out, NULL);
    }
    record_close(out);
}

static void record_op(Record *out, const void *result, const Op *op) {
    const UseDef *uses = result;
    record_number(out, "number", op);
    record_names(out, "operands", op->inputs);
    record_open_list(out, "producers");
    for (int i = 0; i < op->inputs.count; i++)
        record_number(out, NULL, op->inputs.items[i] ? op->inputs.items[i]->op : NULL);
    record_close(out);
    record_names(out, "results", op->outputs);
    record_number(out, "parent", uses->op_sites[op->id].parent);
}

const Pass edges_pass = {.name = "edges", .run = run, .runs_last = true, .record_op = record_op};

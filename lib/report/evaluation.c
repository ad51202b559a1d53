// What each formula, condition and amount of the answer comes to at some sizes, as JSON.
#include "analyses/cost/cost.h"
#include "report/answer.h"
#include "report/subject.h"

// Whether this is the first time that an expression is seen.
static bool is_new(Arena *arena, Map *seen, Dim dim) {
    if (dim_is_int(dim) || !dim_is_known(dim))
        return false;
    void **slot = map_slot_copying(arena, seen, KEY_OF(dim));
    bool was_seen = *slot != NULL;
    *slot = seen;
    return !was_seen;
}

static void put_sizes(Buffer *out, const Bindings *bindings, Map *seen, Shape shape) {
    for (int axis = 0; axis < shape.rank; axis++) {
        if (!is_new(out->arena, seen, shape.dims[axis]))
            continue;
        put_text(out, seen->count > 1 ? "," : "");
        put_dim_json(out, bindings->analysis->graph->dims, shape.dims[axis]);
        put_char(out, ':');
        put_dim_json(out, bindings->dims, bound_size(bindings, shape.dims[axis]));
    }
}

static void put_truth(Buffer *out, const Bindings *bindings, Map *seen, Cond condition) {
    if (!is_new(out->arena, seen, condition))
        return;
    Cond bound = bound_dim(bindings, condition);
    put_text(out, seen->count > 1 ? "," : "");
    put_condition(out, bindings->analysis->graph->dims, condition);
    put_char(out, ':');
    if (dim_is_int(bound))
        put_text(out, bound == COND_FALSE ? "false" : "true");
    else
        put_dim_json(out, bindings->dims, bound);
}

static void put_all_sizes(Buffer *out, const Bindings *bindings) {
    const Analysis *analysis = bindings->analysis;
    bool *is_done = arena_array(out->arena, bool, analysis->graph->types->count);
    Map seen = {0};
    for (uint32_t id = 0; id < analysis->graph->value_count; id++) {
        const ValueResult *result = &analysis->values[id];
        for (; result && result->value; result = result->next) {
            if (!is_done[result->type->id])
                put_sizes(out, bindings, &seen, result->type->shape);
            is_done[result->type->id] = true;
        }
    }
}

static void put_all_truths(Buffer *out, const Bindings *bindings) {
    const Analysis *analysis = bindings->analysis;
    Map seen = {0};
    array_each (requirement, &analysis->requirements) {
        put_truth(out, bindings, &seen, requirement->condition);
    }
    if (bindings->is_excluded)
        return;
    array_each (assumption, &analysis->assumptions) {
        put_truth(out, bindings, &seen, assumption->condition);
    }
    for (uint32_t id = 0; id < analysis->graph->op_count; id++)
        put_truth(out, bindings, &seen, analysis->ops[id].verdict.when);
}

// Amounts

typedef struct AmountWriter {
    Buffer *out;
    const Bindings *bindings;
    Map by_product; // a Dim each: thousands of ops share a few products
} AmountWriter;

static Dim product_number(AmountWriter *writer, const Product *product) {
    void **slot = map_slot_copying(writer->out->arena, &writer->by_product, KEY_OF(product->id));
    if (!*slot) {
        Dim number = 1;
        for (int i = 0; i < product->count; i++) {
            Dim factor = bound_size(writer->bindings, product->factors[i]);
            number =
                dim_is_int(factor) ? dim_mul(writer->bindings->dims, number, factor) : DIM_UNKNOWN;
        }
        *slot = arena_copy(writer->out->arena, &number, sizeof number);
    }
    return *(Dim *)*slot;
}

// Unknown unless all its symbols are bound.
static Dim amount_at_sizes(AmountWriter *writer, Amount amount) {
    DimTable *dims = writer->bindings->dims;
    Dim sum = amount.is_unknown ? DIM_UNKNOWN : 0;
    array_each (addend, &amount) {
        Dim product = product_number(writer, addend->product);
        sum = dim_add(dims, sum, dim_mul(dims, dim_of_int(addend->coefficient), product));
    }
    return sum;
}

static void put_item(const AmountWriter *writer, Dim number) {
    put_dim_json(writer->out, writer->bindings->dims, number);
    put_char(writer->out, ',');
}

static void put_cost(AmountWriter *writer, const Cost *cost) {
    put_text(writer->out, "\"macs\":");
    put_item(writer, amount_at_sizes(writer, cost->macs.total));
    put_text(writer->out, "\"peaks\":[");
    array_each (peak, &cost->memory.peaks) {
        put_item(writer, amount_at_sizes(writer, peak->bound));
    }
    end_list(writer->out);
    put_char(writer->out, ',');
}

static void put_live_bytes(AmountWriter *writer, const Cost *liveness) {
    const Analysis *analysis = writer->bindings->analysis;
    put_text(writer->out, "\"live_bytes\":[");
    for (uint32_t id = 0; id < analysis->graph->op_count; id++) {
        Peaks peaks = liveness->memory.by_op[id];
        Dim most = 0;
        bool is_listed = peaks.count > 0;
        array_each (peak, &peaks) {
            is_listed &= !peak->bound.is_unknown;
            most = dim_max(writer->bindings->dims, most, amount_at_sizes(writer, peak->bound));
        }
        if (is_listed)
            put_item(writer, most);
    }
    end_list(writer->out);
    put_char(writer->out, ',');
}

static void put_amounts(Buffer *out, const Bindings *bindings) {
    AmountWriter writer = {out, bindings};
    array_each (shown, &bindings->analysis->shown_passes) {
        if (shown->result && shown->pass == &cost_pass)
            put_cost(&writer, shown->result);
        if (shown->result && shown->pass == &liveness_pass)
            put_live_bytes(&writer, shown->result);
    }
}

void write_evaluation(Buffer *out, const Bindings *bindings) {
    put_text(out, "{\"sizes\":{");
    if (!bindings->is_excluded)
        put_all_sizes(out, bindings);
    put_text(out, "},\"conditions\":{");
    put_all_truths(out, bindings);
    put_text(out, "},");
    // Amounts are simplified by the requirements, and mean nothing where one fails.
    if (!violates_requirement(bindings))
        put_amounts(out, bindings);
    put_violated(out, bindings);
    put_text(out, "}\n");
}

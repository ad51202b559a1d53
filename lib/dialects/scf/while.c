// scf.while. Its first region gives a condition and values, which go to the second region or else
// are the results. A loop that counts, as those of `--scf-for-to-while` do, is followed as scf.for
// is.
#include "dialects/scf/scf.h"

// A carried value that goes up by `step` on each trip, while it is less than `limit`.
typedef struct Counter {
    int carried, passed; // its position among the arguments of the first region, and of the second
    const Value *limit;  // NULL if the loop has no counter
    Dim step;
} Counter;

typedef struct While {
    Counter counter;
    ValueInfos passed; // by the first region, on the last try
} While;

static int position_among(Values values, int first, const Value *value) {
    for (int i = first; i < values.count; i++)
        if (values.items[i] == value)
            return i - first;
    return -1;
}

static const Op *binary_op(const Value *value, const char *name) {
    const Op *op = value ? value->op : NULL;
    bool is_it = op && !op->is_broken && op->inputs.count == 2 && op->inputs.items[0] &&
                 op->inputs.items[1] && str_equal(op->kind->name, str_of(name));
    return is_it ? op : NULL;
}

static int64_t integer_attr(const Op *op, const char *name) {
    const Attr *attr = attrs_find(op->attrs, name);
    return attr && attr->kind == ATTR_INT ? dim_of_int(attr->integer) : DIM_UNKNOWN;
}

// The value of a step that is the same on every trip; otherwise DIM_UNKNOWN.
static Dim invariant_step(Infer *cx, const Region *body, const Value *step) {
    region_each_op (op, body) {
        if (op == step->op)
            return str_is(op->kind->name, "arith.constant") ? integer_attr(op, "value")
                                                            : DIM_UNKNOWN;
    }
    return position_among(body->inputs, 0, step) < 0
               ? info_fill(cx, relied_on(cx, relied_on(cx, &cx->infos[step->id])))
               : DIM_UNKNOWN;
}

static Counter find_loop_counter(Infer *cx, const Region *test, const Region *body) {
    enum { SIGNED_LESS = 2, SIGNED_GREATER = 4 };
    const Op *compare = test->next_block || body->next_block
                            ? NULL
                            : binary_op(test->outputs.items[0], "arith.cmpi");
    int64_t predicate = compare ? integer_attr(compare, "predicate") : -1;
    if (predicate != SIGNED_LESS && predicate != SIGNED_GREATER)
        return (Counter){0};
    const Value *lesser = compare->inputs.items[predicate == SIGNED_GREATER];
    Counter counter = {position_among(test->inputs, 0, lesser),
                       position_among(test->outputs, 1, lesser),
                       compare->inputs.items[predicate == SIGNED_LESS]};
    const Op *add = counter.carried < 0 || counter.passed < 0
                        ? NULL
                        : binary_op(body->outputs.items[counter.carried], "arith.addi");
    int own = add ? position_among(add->inputs, 0, body->inputs.items[counter.passed]) : -1;
    if (own < 0)
        return (Counter){0};
    const Type *type = input_type(cx, counter.carried);
    counter.step = type->kind == TYPE_SCALAR && dtype_is(cx->types, type->dtype, CLASS_INTEGER)
                       ? invariant_step(cx, body, add->inputs.items[1 - own])
                       : DIM_UNKNOWN;
    // In a narrow type, a step of more than 1 could wrap around instead of passing the limit.
    bool only_rises = counter.step == 1 || (type->dtype == DTYPE_INDEX &&
                                            cond_ge(cx->dims, counter.step, 1) == COND_TRUE);
    return only_rises ? counter : (Counter){0};
}

// After the first region has been analysed. The upper bound is unknown unless it is loop-invariant.
static Induction counter_range(Infer *cx, const Loop *loop, const Counter *counter) {
    Dim limit = info_fill(cx, relied_on(cx, relied_on(cx, &cx->infos[counter->limit->id])));
    if (dim_has_symbol_from(cx->dims, limit, loop->first_symbol))
        limit = DIM_UNKNOWN;
    return (Induction){input_int(cx, counter->carried), limit, counter->step};
}

static ValueInfos run_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    While *state = loop->state;
    const Counter *counter = &state->counter;
    ValueInfos given = infer_region(cx, cx->op->regions, carried, DIM_UNKNOWN);
    state->passed = given.count ? (ValueInfos){given.items + 1, given.count - 1} : given;
    Cond runs = DIM_UNKNOWN;
    if (counter->limit) {
        Induction range = counter_range(cx, loop, counter);
        ValueInfo *info = &state->passed.items[counter->passed];
        *info = induction_variable(cx, input_type(cx, counter->carried), range);
        info->facts = facts_union(cx->dims, info->facts, given.items[0].facts);
        loop->trip_count = induction_trip_count(cx, range);
        runs = cond_lt(cx->dims, range.lower, range.upper);
    }
    return infer_region(cx, cx->op->regions->next, state->passed, runs);
}

void infer_while(Infer *cx) {
    has_effect(cx, "it may not end");
    const Region *test = cx->op->regions, *body = require_region(cx, 1);
    if (!body || !require_like_operands(cx, test->inputs, "its first region") ||
        !require_result_count(cx, body->inputs.count) ||
        !require_gives(cx, test, output_count(cx) + 1, "its first region") ||
        !require_gives(cx, body, input_count(cx), "its second region"))
        return;
    While state = {find_loop_counter(cx, test, body)};
    Loop loop = {input_infos(cx, 0, input_count(cx)), run_trip, DIM_UNKNOWN, &state};
    ValueInfos last = infer_loop(cx, &loop);
    for (int i = 0; i < state.passed.count; i++) {
        // MLIR's passes keep a forwarded value at its position.
        if (i < last.count && i + 1 < test->outputs.count &&
            test->outputs.items[i + 1] == test->inputs.items[i])
            set_info(cx, i, last.items[i]);
        else
            set_type(cx, i, type_after_loop(cx, &loop, state.passed.items[i].type));
    }
}

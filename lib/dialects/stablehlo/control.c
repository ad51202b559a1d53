// Branches, loops, composites, tuples and tokens.
#include "dialects/stablehlo/stablehlo.h"

static bool require_branch(Infer *cx, const Region *branch) {
    const Region *first = cx->op->regions;
    if (branch->inputs.count)
        return invalid_op(cx, "has a branch that takes arguments");
    if (branch->outputs.count != output_count(cx))
        return invalid_op(cx, "has {} results, but a branch gives {}", output_count(cx),
                          branch->outputs.count);
    for (int i = 0; i < output_count(cx); i++) {
        const Type *given = declared_type(cx, branch->outputs.items[i]);
        const Type *others[] = {declared_type(cx, first->outputs.items[i]), written_type(cx, i)};
        for (int j = 0; j < 2; j++)
            if (!types_may_agree(cx, given, others[j]))
                return invalid_op(cx, "has {} as result {}, but a branch gives {}", others[j], i,
                                  given);
    }
    return true;
}

static bool require_branches(Infer *cx) {
    if (!require_rank(cx, 0, 0) || !require_region(cx, 0))
        return false;
    for (const Region *branch = cx->op->regions; branch; branch = branch->next)
        if (!require_branch(cx, branch))
            return false;
    return true;
}

void hlo_if(Infer *cx) {
    if (require_branches(cx))
        infer_if(cx);
}

// An index out of range takes the last branch.
void hlo_case(Infer *cx) {
    if (!require_i32(cx, 0) || !require_branches(cx))
        return;
    int last = op_region_count(cx->op) - 1;
    Cond *taken = arena_raw_array(cx->arena, Cond, (size_t)last + 1);
    Dim index = input_int(cx, 0);
    for (int i = 0; i < last; i++)
        taken[i] = cond_eq(cx->dims, index, i);
    taken[last] =
        last == 0 ? COND_TRUE
                  : cond_or(cx->dims, cond_lt(cx->dims, index, 0), cond_ge(cx->dims, index, last));
    infer_branches(cx, taken);
}

static bool require_loop_regions(Infer *cx, const Region *test, const Region *body) {
    if (!require_result_count(cx, input_count(cx)) ||
        !require_like_operands(cx, test->inputs, "its condition") ||
        !require_like_operands(cx, body->inputs, "its body") ||
        !require_like_operands(cx, body->outputs, "the end of its body"))
        return false;
    const Type *truth = type_tensor(cx->types, DTYPE_I1, SCALAR_SHAPE);
    return (test->outputs.count == 1 &&
            types_may_agree(cx, declared_type(cx, test->outputs.items[0]), truth)) ||
           invalid_op(cx, "has a condition that does not give one {}", truth);
}

// The condition that the values fit the static sizes and bounds of the region's arguments.
static Cond fit_arguments(Infer *cx, const Region *region, ValueInfos values) {
    Cond fit = COND_TRUE;
    for (int i = 0; i < values.count && i < region->inputs.count; i++) {
        const Type *written = declared_type(cx, region->inputs.items[i]);
        const Type *given = values.items[i].type;
        for (int axis = 0; given != written && axis < written->shape.rank; axis++) {
            Dim size = shape_dim(given->shape, axis), bound = type_bound(written, axis);
            if (dim_is_int(written->shape.dims[axis]))
                fit = cond_and(cx->dims, fit, cond_eq(cx->dims, size, written->shape.dims[axis]));
            else if (dim_is_known(bound))
                fit = cond_and(cx->dims, fit, cond_le(cx->dims, size, bound));
        }
    }
    return fit;
}

static ValueInfos run_trip(Infer *cx, Loop *loop, ValueInfos carried) {
    const Region *test = cx->op->regions, *body = test->next;
    const Counter *counter = loop->state;
    infer_region(cx, test, carried, DIM_UNKNOWN);
    if (counter->limit)
        loop->trip_count =
            dim_sub(cx->dims, info_fill(cx, relied_on(cx, &cx->infos[counter->limit->id])),
                    input_int(cx, counter->index));
    ValueInfos next = infer_region(cx, body, carried, cond_ge(cx->dims, loop->trip_count, 1));
    Cond fit =
        cond_and(cx->dims, fit_arguments(cx, body, carried), fit_arguments(cx, test, carried));
    safe_if(cx, dim_has_symbol_from(cx->dims, fit, loop->first_symbol) ? DIM_UNKNOWN : fit,
            "a carried value may not have the type that is written for it");
    return next;
}

void hlo_while(Infer *cx) {
    const Region *test = cx->op->regions, *body = require_region(cx, 1);
    if (!body || !require_loop_regions(cx, test, body))
        return;
    Counter counter = find_counter(cx, test, body);
    if (!counter.limit)
        has_effect(cx, "it may not end");
    Loop loop = {input_infos(cx, 0, input_count(cx)), run_trip, DIM_UNKNOWN, &counter};
    set_infos(cx, 0, infer_loop(cx, &loop));
}

static bool is_namespaced(Str name) {
    bool has_dot = false;
    for (size_t i = 0; i < name.size; i++) {
        char c = name.data[i];
        bool is_letter = (c | 32) >= 'a' && (c | 32) <= 'z';
        bool is_inner = (c >= '0' && c <= '9') || c == '_' || (c == '$' && has_dot) ||
                        (c == '.' && i + 1 < name.size && name.data[i + 1] != '.');
        if (!is_letter && !(i > 0 && is_inner))
            return false;
        has_dot |= c == '.';
    }
    return has_dot;
}

void hlo_composite(Infer *cx) {
    Str name = attr_string(cx, "name", "");
    if (is_namespaced(name))
        call_function(cx, "decomposition");
    else
        invalid_op(cx, "is named `{}`, but needs a name such as `library.op`", name);
}

void hlo_tuple(Infer *cx) {
    const Type **members = arena_raw_array(cx->arena, const Type *, input_count(cx));
    for (int i = 0; i < input_count(cx); i++)
        members[i] = input_type(cx, i);
    set_type(cx, 0, type_tuple(cx->types, members, input_count(cx)));
}

void hlo_get_tuple_element(Infer *cx) {
    const Type *tuple = input_type(cx, 0);
    int64_t index = attr_int(cx, "index", -1);
    if (tuple == cx->nothing.type)
        not_checked(cx);
    else if (tuple->kind != TYPE_TUPLE || index < 0 || index >= tuple->part_count)
        invalid_op(cx, "takes member {} of `{}`, which is {}", index, input_name(cx, 0), tuple);
    else
        set_type(cx, 0, tuple->parts[index]);
}

void hlo_optimization_barrier(Infer *cx) {
    if (require_result_count(cx, input_count(cx)))
        set_infos(cx, 0, input_infos(cx, 0, input_count(cx)));
}

const Type *token_type(Infer *cx) {
    return type_opaque(cx->types, str_of("!stablehlo.token"));
}

bool require_token(Infer *cx, int input) {
    return types_may_agree(cx, input_type(cx, input), token_type(cx)) ||
           report_error(cx, "type-mismatch", "needs a token, but `{}` is {}", input_name(cx, input),
                        input_type(cx, input));
}

void hlo_after_all(Infer *cx) {
    for (int i = 0; i < input_count(cx); i++)
        require_token(cx, i);
    set_type(cx, 0, token_type(cx));
}

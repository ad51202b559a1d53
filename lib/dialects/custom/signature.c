// Matches an op against its signature. A name is bound by the first size that is that name alone,
// and everything else in the operands' patterns becomes a requirement.
#include "dialects/custom/signature.h"

#include "dim/node.h"
#include "rules/contents.h"
#include "rules/require.h"

typedef struct Match {
    const Signature *signature;
    int count;     // of the signature's symbols
    Dim *values;   // by symbol
    Place *places; // where each got its value; a NULL name and an input of -1 if it has none
    Shape batch;   // the axes that `...` matched
    int batch_input, batch_axis;
} Match;

int bare_symbol(const DimTable *dims, Dim size) {
    if (dim_is_int(size) || !dim_is_known(size) || !dim_has_kind(dims, size, DIM_SYMBOL))
        return -1;
    return (int)dim_view(dims, size).operands[0];
}

static Dim value_of(Infer *cx, const Match *match, Dim size) {
    return dim_translate(cx->dims, match->signature->dims, size, match->values, match->count);
}

// The first pass gives names their sizes, and the second requires the rest.
static void match_size(Infer *cx, Match *match, Dim size, Place place, bool binds) {
    int symbol = bare_symbol(match->signature->dims, size);
    if (symbol < 0) {
        if (!binds && dim_is_known(size))
            require_equal(cx, place, named_size(value_of(cx, match, size), "the size in its rule"),
                          NULL);
        return;
    }
    Place *first = &match->places[symbol];
    if (binds && first->input < 0 && !first->name) {
        *first = place;
        match->values[symbol] = place.size;
    } else if (binds) {
        first->size = match->values[symbol] =
            require_equal(cx, *first, place, "its rule gives these one name");
    }
}

static void match_batch(Infer *cx, Match *match, int input, int first_axis, int rank) {
    if (match->batch.rank < 0) {
        match->batch = shape_new(cx, rank);
        match->batch_input = input;
        match->batch_axis = first_axis;
        for (int i = 0; i < rank; i++)
            match->batch.dims[i] = input_dim(cx, input, first_axis + i);
        return;
    }
    if (!require(cx, rank == match->batch.rank, "has {} axes for `...` in `{}`, but {} in `{}`",
                 match->batch.rank, input_name(cx, match->batch_input), rank,
                 input_name(cx, input)))
        return;
    for (int i = 0; i < rank; i++)
        require_equal(cx, input_axis(cx, match->batch_input, match->batch_axis + i),
                      input_axis(cx, input, first_axis + i), "`...` is the same everywhere");
}

static void match_shape(Infer *cx, Match *match, int input, const Pattern *pattern, bool binds) {
    int count = pattern->sizes.count, rank = input_rank(cx, input);
    bool has_ellipsis = pattern->ellipsis != NO_ELLIPSIS;
    if (count < 0 || !require_rank_between(cx, input, count, has_ellipsis ? MAX_RANK : count) ||
        rank < 0)
        return;
    if (has_ellipsis && binds)
        match_batch(cx, match, input, pattern->ellipsis, rank - count);
    for (int i = 0; i < count; i++) {
        int axis = has_ellipsis && i >= pattern->ellipsis ? i + rank - count : i;
        match_size(cx, match, pattern->sizes.at[i], input_axis(cx, input, axis), binds);
    }
}

// A named element is a size, so it is required to be at least 0.
static void match_values(Infer *cx, Match *match, int input, DimList named, bool binds) {
    if (named.count < 0 ||
        !require(cx, cond_eq(cx->dims, shape_size(cx, input_shape(cx, input)), named.count),
                 "needs {} elements in `{}`, but that is {}", named.count, input_name(cx, input),
                 input_type(cx, input)))
        return;
    DimList elements = input_ints(cx, input);
    for (int i = 0; i < named.count; i++) {
        if (!dim_is_known(named.at[i]))
            continue;
        Dim element =
            require_size(cx, dim_list_at(elements, i, DIM_UNKNOWN), "an operand's element");
        match_size(cx, match, named.at[i], named_size(element, "an operand's element"), binds);
    }
}

static void match_dtype(Infer *cx, int input, const Pattern *pattern) {
    DType dtype = input_dtype(cx, input);
    if (pattern->dtype_of >= 0)
        require_same_dtype(cx, pattern->dtype_of, input);
    else if (pattern->dtype != DTYPE_UNKNOWN && dtype != DTYPE_UNKNOWN && dtype != pattern->dtype)
        invalid_op(cx, "needs `{}` to hold {}, but it is {}", input_name(cx, input),
                   dtype_info(cx->types, pattern->dtype)->name, input_type(cx, input));
}

static void bind_parameters(Infer *cx, Match *match) {
    array_each (parameter, &match->signature->parameters) {
        Dim value = attr_int(cx, parameter->name, parameter->fallback);
        if (!dim_is_int(value) || value < 0)
            invalid_op(cx, "needs the attribute `{}` to be at least 0", parameter->name);
        else
            match_size(cx, match, parameter->symbol, named_size(value, parameter->name), true);
    }
}

static Shape result_shape(Infer *cx, const Match *match, const Pattern *pattern) {
    bool has_ellipsis = pattern->ellipsis != NO_ELLIPSIS;
    if (pattern->sizes.count < 0 || (has_ellipsis && match->batch.rank < 0))
        return shape_unknown();
    int inserted = has_ellipsis ? match->batch.rank : 0;
    Shape shape = shape_new(cx, pattern->sizes.count + inserted);
    for (int i = 0; i < inserted; i++)
        shape.dims[pattern->ellipsis + i] = match->batch.dims[i];
    for (int i = 0; i < pattern->sizes.count; i++) {
        Dim size = pattern->sizes.at[i];
        shape.dims[i < pattern->ellipsis ? i : i + inserted] =
            dim_is_known(size) ? require_size(cx, value_of(cx, match, size), "a result's size")
                               : data_size(cx, 0, DIM_UNKNOWN);
    }
    return shape;
}

static void set_results(Infer *cx, const Match *match) {
    const Signature *signature = match->signature;
    if ((size_t)output_count(cx) > signature->outputs.count) {
        invalid_op(cx, "has {} results, but its rule has {}", output_count(cx),
                   signature->outputs.count);
        return;
    }
    for (int i = 0; i < output_count(cx); i++) {
        const Pattern *pattern = &signature->outputs.items[i];
        DType dtype = pattern->dtype_of >= 0 ? input_dtype(cx, pattern->dtype_of) : pattern->dtype;
        if (has_output(cx, i))
            set_tensor(cx, i, dtype ? dtype : written_type(cx, i)->dtype,
                       result_shape(cx, match, pattern));
    }
}

void infer_by_signature(Infer *cx) {
    count_unknown_macs(cx);
    const Signature *signature = cx->rule->data;
    int count = dims_symbol_count(signature->dims);
    budget_spend(cx->arena->budget, (size_t)count + signature->clauses.count);
    Match match = {signature, count, arena_raw_array(cx->arena, Dim, count),
                   arena_raw_array(cx->arena, Place, count), shape_unknown()};
    for (int i = 0; i < count; i++) {
        match.values[i] = DIM_UNKNOWN;
        match.places[i] = named_size(DIM_UNKNOWN, NULL);
    }
    bind_parameters(cx, &match);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < input_count(cx); i++) {
            const Pattern *pattern = &signature->inputs.items[i];
            if (!has_input(cx, i))
                continue;
            match_dtype(cx, i, pattern);
            match_shape(cx, &match, i, pattern, pass == 0);
            match_values(cx, &match, i, pattern->values, pass == 0);
        }
    }
    array_each (clause, &signature->clauses)
        require(cx, value_of(cx, &match, clause->condition), "does not meet `{}` of its rule",
                clause->text);
    if (!signature->is_pure)
        never_safe(cx, "its rule does not say that it is pure");
    set_results(cx, &match);
}

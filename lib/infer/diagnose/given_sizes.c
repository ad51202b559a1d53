#include "infer/diagnose/given_sizes.h"

#include "dim/node.h"
#include "infer/state.h"

static const GivenSize *find_given(Infer *cx, int symbol) {
    array_each (given, &cx->driver->settings->opened->given) {
        budget_spend(cx->arena->budget, 1);
        if (given->symbol == symbol)
            return given;
    }
    return NULL;
}

void open_bound_size(Infer *cx, int symbol, int64_t size) {
    if (!find_given(cx, symbol))
        array_push(cx->arena, &cx->driver->settings->opened->given, (GivenSize){symbol, size});
}

// The symbol that the graph declares for an axis, unless an axis of that name has another size.
static Dim declared_symbol(Infer *cx, Dim declared, int64_t size) {
    if (!dim_has_kind(cx->dims, declared, DIM_SYMBOL))
        return DIM_UNKNOWN;
    Str name = dims_symbol(cx->dims, (int)dim_view(cx->dims, declared).operands[0])->name;
    if (dims_find_symbol(cx->dims, name) < 0)
        dim_symbol(cx->dims, name); // it was hidden, since --input replaces every shape that has it
    int index = dims_find_symbol(cx->dims, name);
    const GivenSize *earlier = find_given(cx, index);
    if (earlier && earlier->size != size)
        return DIM_UNKNOWN;
    open_bound_size(cx, index, size);
    return dims_symbol(cx->dims, index)->bare;
}

void open_given_shape(Infer *cx, const Value *input, Shape shape) {
    const Type *written = input->written;
    for (int axis = 0; axis < shape.rank; axis++) {
        Dim size = shape.dims[axis];
        Dim declared =
            written && written->shape.rank == shape.rank ? written->shape.dims[axis] : DIM_UNKNOWN;
        if (!dim_is_int(size) || size == declared)
            continue;
        shape.dims[axis] = declared_symbol(cx, declared, size);
        if (dim_is_known(shape.dims[axis]))
            continue;
        array_push(cx->arena, &cx->driver->settings->opened->given,
                   (GivenSize){dims_symbol_count(cx->dims), size, input, axis});
        shape.dims[axis] =
            dim_fresh_symbol(cx->dims, str_of("given_axis"), ORIGIN_INPUT, 0, DIM_UNKNOWN);
    }
}

void replace_opened_sizes(Infer *cx) {
    const OpenedSizes *opened = cx->driver->settings->opened;
    for (size_t i = 0; opened->replacements && i < opened->given.count; i++) {
        Dim symbol = dims_symbol(cx->dims, opened->given.items[i].symbol)->bare;
        Dim size = dim_of_int(opened->replacements[i]);
        if (!dims_assume(cx->dims, cond_eq(cx->dims, dim_simplify(cx->dims, symbol), size)))
            give_up(cx->arena->budget, SHAPED_USAGE, "a size contradicts an option");
    }
}

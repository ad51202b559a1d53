#include "analyses/cost/bytes.h"

#include "dim/node.h"

// Bounds

static Dim bound_of(Amounts *amounts, Dim dim, bool is_upper, int depth);

static Dim symbol_bound(Amounts *amounts, int index, bool is_upper, int depth) {
    Dim of_loop = is_upper ? amounts->most[index] : amounts->least[index];
    Dim bound = bound_of(amounts, of_loop, is_upper, depth);
    if (dim_is_known(bound) || !is_upper)
        return bound;
    return bound_of(amounts, dims_symbol(amounts->dims, index)->max, true, depth);
}

static Dim polynomial_bound(Amounts *amounts, DimView view, bool is_upper, int depth) {
    DimTable *dims = amounts->dims;
    const Dim *at = view.operands;
    Dim result = view.kind == DIM_SUM ? at[0] : 1;
    for (int i = 1; view.kind == DIM_SUM && i < view.count; i += 2) {
        Dim term = bound_of(amounts, at[i + 1], is_upper == (at[i] > 0), depth);
        result = dim_add(dims, result, dim_mul(dims, at[i], term));
    }
    for (int i = 0; view.kind == DIM_PRODUCT && i < view.count; i++) {
        if (dim_range(dims, at[i]).min < 0)
            return DIM_UNKNOWN;
        result = dim_mul(dims, result, dim_max(dims, bound_of(amounts, at[i], is_upper, depth), 0));
    }
    return result;
}

// The last two operands are the sizes that it chooses between.
static Dim piecewise_bound(Amounts *amounts, DimView view, bool is_upper, int depth) {
    DimTable *dims = amounts->dims;
    Dim a = bound_of(amounts, view.operands[view.count - 2], is_upper, depth);
    Dim b = bound_of(amounts, view.operands[view.count - 1], is_upper, depth);
    if (view.kind == DIM_CHOICE && !is_from_data(dims, view.operands[0]))
        return dim_choice(dims, view.operands[0], a, b);
    if (view.kind != (is_upper ? DIM_MIN : DIM_MAX))
        return is_upper ? dim_max(dims, a, b) : dim_min(dims, a, b);
    if (!dim_is_known(a) || !dim_is_known(b))
        return dim_is_known(a) ? a : b;
    return is_upper ? dim_min(dims, a, b) : dim_max(dims, a, b);
}

// A bound in the input symbols alone, or DIM_UNKNOWN.
static Dim bound_of(Amounts *amounts, Dim dim, bool is_upper, int depth) {
    enum { DEEPEST = 200 };
    DimTable *dims = amounts->dims;
    if (!is_from_data(dims, dim))
        return dim;
    Dim key[] = {dim, is_upper};
    const Dim *earlier = map_get(&amounts->bounds, KEY_OF(key));
    if (earlier)
        return *earlier;
    DimView view = dim_view(dims, dim);
    const Dim *at = view.operands;
    Dim bound = DIM_UNKNOWN;
    if (++depth > DEEPEST)
        bound = DIM_UNKNOWN;
    else if (view.kind == DIM_SYMBOL)
        bound = symbol_bound(amounts, (int)at[0], is_upper, depth);
    else if (view.kind == DIM_SUM || view.kind == DIM_PRODUCT)
        bound = polynomial_bound(amounts, view, is_upper, depth);
    else if (view.kind != DIM_FLOOR_DIV)
        bound = piecewise_bound(amounts, view, is_upper, depth);
    else if (!is_from_data(dims, at[1]) && dim_range(dims, at[1]).min >= 1)
        bound = dim_floor_div(dims, bound_of(amounts, at[0], is_upper, depth), at[1]);
    Range range = dim_range(dims, dim);
    if (!dim_is_known(bound) && (is_upper ? range.max != INT64_MAX : range.min != INT64_MIN))
        bound = dim_of_int(is_upper ? range.max : range.min);
    *map_slot_copying(amounts->arena, &amounts->bounds, KEY_OF(key)) =
        arena_copy(amounts->arena, &bound, sizeof bound);
    return bound;
}

static bool has_data_factor(Amount amount) {
    array_each (addend, &amount) {
        if (addend->product->is_from_data)
            return true;
    }
    return false;
}

Amount amount_upper_bound(Amounts *amounts, Amount amount) {
    if (amount.is_unknown || !has_data_factor(amount))
        return amount;
    Amount sum = {0};
    array_each (addend, &amount) {
        Dim bounds[MOST_PRODUCT_FACTORS];
        for (int i = 0; i < addend->product->count; i++) {
            Dim factor = addend->product->factors[i], bound = bound_of(amounts, factor, true, 0);
            bounds[i] = bound == factor ? factor : dim_max(amounts->dims, bound, 0);
        }
        amount_add(amounts, &sum, amount_of_shape(amounts, (Shape){addend->product->count, bounds}),
                   addend->coefficient);
    }
    amounts->has_bounded |= !sum.is_unknown;
    return sum;
}

void bound_loop_symbols(Amounts *amounts, const Loop *loop) {
    DimTable *dims = amounts->dims;
    if (dim_has_kind(dims, loop->trip_symbol, DIM_SYMBOL))
        amounts->most[dim_view(dims, loop->trip_symbol).operands[0]] =
            dim_sub(dims, loop->trip_count, 1);
    array_each (recurrence, &loop->recurrences) {
        if (!dim_has_kind(dims, recurrence->symbol, DIM_SYMBOL))
            continue;
        int64_t index = dim_view(dims, recurrence->symbol).operands[0];
        amounts->most[index] = amounts->least[index] = recurrence->at_trip;
    }
}

// Bytes

// `!quant.uniform<i4:f32, ...>` is stored as its first parameter.
static int storage_bits(Str quantized) {
    const char *at = memchr(quantized.data, '<', quantized.size);
    const char *end = quantized.data + quantized.size;
    int bits = 0;
    while (at && at < end && (*at < '0' || *at > '9'))
        at++;
    for (; at && at < end && *at >= '0' && *at <= '9' && bits < 100; at++)
        bits = 10 * bits + (*at - '0');
    return bits;
}

// 0 where there is no fixed width.
static int element_bits(TypeTable *types, DType dtype) {
    const DTypeInfo *info = dtype_info(types, dtype);
    if (info->class == CLASS_COMPLEX && !info->bits)
        return 2 * dtype_info(types, dtype_real_part(types, dtype))->bits;
    int bits = info->class == CLASS_QUANTIZED ? storage_bits(info->name) : info->bits, whole = 8;
    while (whole < bits)
        whole *= 2;
    return dtype == DTYPE_I1 || bits > 8 ? whole : bits;
}

static Amount tensor_bytes(Amounts *amounts, const Type *type) {
    int bits = element_bits(amounts->types, type->dtype);
    Amount elements = amount_upper_bound(amounts, amount_of_shape(amounts, type->shape));
    if (bits == 0)
        return amount_is_zero(elements) ? elements : AMOUNT_UNKNOWN;
    Amount bytes = {0};
    amount_add(amounts, &bytes, elements, bits);
    array_each (addend, &bytes) {
        if (addend->coefficient % 8 != 0)
            return amount_of_size(amounts,
                                  dim_ceil_div(amounts->dims, amount_dim(amounts, bytes), 8));
    }
    array_each (addend, &bytes) {
        addend->coefficient /= 8;
    }
    return bytes;
}

// A token or a pointer takes no memory to speak of, but `!stencil.temp<?x8xf64>` does.
static bool spells_a_shape(Str spelling) {
    for (size_t i = 1; i < spelling.size; i++)
        if (spelling.data[i] == 'x' && strchr("0123456789?]", spelling.data[i - 1]))
            return true;
    return false;
}

static Amount find_bytes(Amounts *amounts, const Type *type) {
    if (type_has_elements(type))
        return tensor_bytes(amounts, type);
    if (type->kind == TYPE_MAP || (type->kind == TYPE_OPAQUE && spells_a_shape(type->spelling)))
        return AMOUNT_UNKNOWN;
    bool is_sequence = type->kind == TYPE_SEQUENCE;
    if (is_sequence && type->part_count == 1) {
        Amount length = amount_upper_bound(amounts, amount_of_size(amounts, type->shape.dims[0]));
        return amount_mul(amounts, length, *type_bytes(amounts, type->parts[0]));
    }
    Amount sum = {0};
    for (int i = is_sequence; i < type->part_count && type->kind != TYPE_OPAQUE; i++)
        amount_add(amounts, &sum, *type_bytes(amounts, type->parts[i]), 1);
    return sum;
}

const Amount *type_bytes(Amounts *amounts, const Type *type) {
    if (!amounts->by_type[type->id]) {
        Amount bytes = find_bytes(amounts, type);
        amounts->by_type[type->id] = arena_copy(amounts->arena, &bytes, sizeof bytes);
    }
    return amounts->by_type[type->id];
}

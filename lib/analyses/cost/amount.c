#include "analyses/cost/amount.h"

#include "dim/node.h"

static Dim *unknown_sizes(Arena *arena, int count) {
    Dim *sizes = arena_raw_array(arena, Dim, count);
    for (int i = 0; i < count; i++)
        sizes[i] = DIM_UNKNOWN;
    return sizes;
}

static const Product *product_of(Amounts *amounts, const Dim *factors, int count);

Amounts *amounts_new(Infer *cx) {
    int count = dims_symbol_count(cx->dims);
    Amounts *amounts = arena_new(cx->arena, Amounts);
    *amounts = (Amounts){cx->arena,
                         cx->dims,
                         cx->types,
                         .by_type = arena_array(cx->arena, const Amount *, cx->types->count),
                         .most = unknown_sizes(cx->arena, count),
                         .least = unknown_sizes(cx->arena, count)};
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        amounts->samples[sample] = unknown_sizes(cx->arena, count);
    for (int i = 0; i < count; i++) {
        Range range = dim_range(cx->dims, dims_symbol(cx->dims, i)->bare);
        int64_t least = range.min > 0 ? range.min : 0;
        int64_t usual = least > TYPICAL_SIZE ? least : TYPICAL_SIZE;
        for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
            int64_t size = sample >> i % 2 & 1 ? least : usual;
            amounts->samples[sample][i] = dim_of_int(size < range.max ? size : range.max);
        }
    }
    amounts->empty_product = product_of(amounts, NULL, 0);
    return amounts;
}

double size_at_sample(const Amounts *amounts, Dim size, int sample) {
    Dim value = dim_evaluate(amounts->dims, size, amounts->samples[sample],
                             dims_symbol_count(amounts->dims));
    return dim_is_int(value) ? (double)value : 1;
}

static const Product *product_of(Amounts *amounts, const Dim *factors, int count) {
    Str key = {count ? (const char *)factors : "", count * sizeof(Dim)};
    void **slot = map_slot_copying(amounts->arena, &amounts->products, key);
    if (*slot)
        return *slot;
    Product product = {(int)amounts->products.count, count,
                       arena_copy(amounts->arena, key.data, key.size), 1};
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        product.samples[sample] = 1;
        for (int i = 0; i < count; i++)
            product.samples[sample] *= size_at_sample(amounts, factors[i], sample);
    }
    for (int i = 0; i < count; i++)
        product.is_from_data |= is_from_data(amounts->dims, factors[i]);
    product.typical = product.samples[0] > 1 ? product.samples[0] : 1;
    return *slot = arena_copy(amounts->arena, &product, sizeof product);
}

// Arithmetic

// The product's place in the sum is known to be `at` or later. Returns that place.
ALWAYS_INLINE size_t add_addend(Amounts *amounts, Amount *sum, size_t at, Addend addend,
                                int64_t times) {
    int64_t added;
    sum->is_unknown |= __builtin_mul_overflow(addend.coefficient, times, &added);
    if (sum->is_unknown || added == 0)
        return at;
    while (at < sum->count && sum->items[at].product->id < addend.product->id)
        at++;
    if (at == sum->count || sum->items[at].product != addend.product) {
        array_reserve(amounts->arena, sum, sum->count + 1);
        if (at < sum->count)
            memmove(&sum->items[at + 1], &sum->items[at], (sum->count - at) * sizeof(Addend));
        sum->items[at] = (Addend){added, addend.product};
        sum->is_unknown = ++sum->count > MOST_ADDENDS;
        return at;
    }
    int64_t *coefficient = &sum->items[at].coefficient;
    sum->is_unknown = __builtin_add_overflow(*coefficient, added, coefficient);
    if (*coefficient == 0 && at < --sum->count)
        memmove(&sum->items[at], &sum->items[at + 1], (sum->count - at) * sizeof(Addend));
    return at;
}

void amount_add(Amounts *amounts, Amount *sum, Amount added, int64_t times) {
    sum->is_unknown |= added.is_unknown;
    if (sum->capacity == 0 && added.count) {
        sum->items = arena_raw_array(amounts->arena, Addend, added.count);
        sum->capacity = added.count;
    }
    for (size_t i = 0, at = 0; i < added.count; i++)
        at = add_addend(amounts, sum, at, added.items[i], times);
}

Amount amount_copy(Amounts *amounts, Amount amount) {
    amount.items = arena_copy(amounts->arena, amount.items, amount.count * sizeof(Addend));
    amount.capacity = amount.count;
    return amount;
}

// NULL if it has too many factors.
static const Product *multiply_products(Amounts *amounts, const Product *a, const Product *b) {
    if (a->count == 0 || b->count == 0)
        return a->count ? a : b;
    if (a->count + b->count > MOST_PRODUCT_FACTORS)
        return NULL;
    Dim factors[MOST_PRODUCT_FACTORS];
    for (int i = 0, j = 0; i < a->count || j < b->count;) {
        bool is_from_a = j == b->count || (i < a->count && a->factors[i] < b->factors[j]);
        Dim *next = &factors[i + j];
        *next = is_from_a ? a->factors[i++] : b->factors[j++];
    }
    return product_of(amounts, factors, a->count + b->count);
}

Amount amount_mul(Amounts *amounts, Amount a, Amount b) {
    if (amount_is_zero(a) || amount_is_zero(b))
        return (Amount){0};
    Amount result = {.is_unknown = a.is_unknown || b.is_unknown};
    budget_spend(amounts->arena->budget, a.count * b.count);
    for (size_t i = 0; i < a.count * b.count && !result.is_unknown; i++) {
        Addend left = a.items[i / b.count], right = b.items[i % b.count];
        const Product *product = multiply_products(amounts, left.product, right.product);
        if (!product)
            return AMOUNT_UNKNOWN;
        add_addend(amounts, &result, 0, (Addend){left.coefficient, product}, right.coefficient);
    }
    return result;
}

// From sizes

static Amount single_addend(Amounts *amounts, int64_t coefficient, const Dim *factors, int count) {
    Amount amount = {0};
    const Product *product = count ? product_of(amounts, factors, count) : amounts->empty_product;
    amount_add(amounts, &amount, (Amount){&(Addend){coefficient, product}, 1}, 1);
    return amount;
}

// A product of atoms is split into them, if none can be negative.
static bool has_natural_factors(DimTable *dims, Dim monomial) {
    DimView view = dim_view(dims, monomial);
    for (int i = 0; view.kind == DIM_PRODUCT && i < view.count; i++)
        if (dim_range(dims, view.operands[i]).min < 0)
            return false;
    return dim_range(dims, monomial).min >= 0;
}

static Amount amount_of_monomial(Amounts *amounts, Dim monomial) {
    DimView view = dim_view(amounts->dims, monomial);
    return view.kind == DIM_PRODUCT && has_natural_factors(amounts->dims, monomial)
               ? single_addend(amounts, 1, view.operands, view.count)
               : single_addend(amounts, 1, &monomial, 1);
}

// `past + seq` is split, so that it can be compared with `past` and `seq`. `h//2 + 1` is not: the
// products of such sizes would have many terms.
static bool is_worth_splitting(DimTable *dims, DimView sum) {
    bool is_linear = true;
    for (int i = 1; i < sum.count; i += 2) {
        if (sum.operands[i] < 0 || !has_natural_factors(dims, sum.operands[i + 1]))
            return false;
        is_linear &= dim_has_kind(dims, sum.operands[i + 1], DIM_SYMBOL);
    }
    return sum.operands[0] == 0 || (sum.operands[0] > 0 && is_linear);
}

static int64_t common_divisor(DimView sum) {
    int64_t divisor = sum.operands[0];
    for (int i = 1; i < sum.count; i += 2) {
        for (int64_t other = sum.operands[i]; other != 0;) {
            int64_t rest = divisor % other;
            divisor = other;
            other = rest;
        }
    }
    return divisor < 0 ? -divisor : divisor;
}

static Amount split_size(Amounts *amounts, Dim size) {
    if (!dim_is_known(size))
        return AMOUNT_UNKNOWN;
    if (dim_is_int(size))
        return single_addend(amounts, size < 0 ? 0 : size, NULL, 0);
    DimView view = dim_view(amounts->dims, size);
    if (view.kind != DIM_SUM)
        return amount_of_monomial(amounts, size);
    if (!is_worth_splitting(amounts->dims, view)) {
        int64_t divisor = common_divisor(view);
        Dim factor = dim_exact_div(amounts->dims, size, divisor);
        return dim_is_known(factor) ? single_addend(amounts, divisor, &factor, 1)
                                    : single_addend(amounts, 1, &size, 1);
    }
    Amount sum = single_addend(amounts, view.operands[0], NULL, 0);
    for (int i = 1; i < view.count; i += 2)
        amount_add(amounts, &sum, amount_of_monomial(amounts, view.operands[i + 1]),
                   view.operands[i]);
    return sum;
}

Amount amount_of_size(Amounts *amounts, Dim size) {
    void **slot = map_slot_copying(amounts->arena, &amounts->by_size, KEY_OF(size));
    if (!*slot) {
        Dim settled = dim_is_int(size) ? size : dim_prune_cases(amounts->dims, size);
        Amount amount = split_size(amounts, dim_is_known(settled) ? settled : size);
        *slot = arena_copy(amounts->arena, &amount, sizeof amount);
    }
    return *(const Amount *)*slot;
}

// Tensors with many different numbers of channels share a few lists of open sizes.
static Amount amount_of_factors(Amounts *amounts, const Dim *factors, int count) {
    Str key = {(const char *)factors, count * sizeof(Dim)};
    void **slot = map_slot_copying(amounts->arena, &amounts->by_factors, key);
    if (!*slot) {
        Amount amount = single_addend(amounts, 1, NULL, 0);
        for (int i = 0; i < count; i++)
            amount = amount_mul(amounts, amount, amount_of_size(amounts, factors[i]));
        *slot = arena_copy(amounts->arena, &amount, sizeof amount);
    }
    return *(const Amount *)*slot;
}

Amount amount_of_shape(Amounts *amounts, Shape shape) {
    if (shape.rank < 0 || shape.rank > MOST_SHAPE_FACTORS)
        return AMOUNT_UNKNOWN;
    Dim number = 1, open_sizes[MOST_SHAPE_FACTORS];
    int count = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (dim_is_int(shape.dims[axis]))
            number = dim_mul(amounts->dims, number, shape.dims[axis]);
        else
            open_sizes[count++] = shape.dims[axis];
    }
    if (!dim_is_int(number))
        return AMOUNT_UNKNOWN;
    if (count == 0)
        return split_size(amounts, number);
    Amount amount = {0};
    if (number > 0)
        amount_add(amounts, &amount, amount_of_factors(amounts, open_sizes, count), number);
    return amount;
}

// To other forms

Dim amount_dim(Amounts *amounts, Amount amount) {
    Dim sum = amount.is_unknown ? DIM_UNKNOWN : 0;
    array_each (addend, &amount) {
        Dim term = dim_of_int(addend->coefficient);
        for (int i = 0; i < addend->product->count; i++)
            term = dim_mul(amounts->dims, term, addend->product->factors[i]);
        sum = dim_add(amounts->dims, sum, term);
    }
    return sum;
}

double amount_typical(Amount amount) {
    double sum = 0;
    array_each (addend, &amount) {
        sum += (double)addend->coefficient * addend->product->typical;
    }
    return sum;
}

#include "analyses/separation.h"

#include "dim/node.h"

static bool has_axis(const Type *type, Dim size) {
    for (int axis = 0; axis < type->shape.rank; axis++)
        if (type->shape.dims[axis] == size)
            return true;
    return false;
}

Cond facts_of_filled_inputs(const Analysis *analysis) {
    DimTable *dims = analysis->graph->dims;
    Values inputs = analysis->graph->entry ? analysis->graph->entry->body.inputs : (Values){0};
    Shape shared = shape_unknown();
    for (int i = 0; i < inputs.count; i++) {
        const Type *type = analysis->values[inputs.items[i]->id].type;
        if (!type || type->is_static || type->shape.rank < 0)
            continue;
        if (shared.rank < 0)
            shared = shape_copy(analysis->cx, type->shape);
        for (int axis = 0; axis < shared.rank; axis++)
            shared.dims[axis] = has_axis(type, shared.dims[axis]) ? shared.dims[axis] : DIM_UNKNOWN;
    }
    // What is required of one symbol alone says that the sizes after a convolution are not 0.
    Cond facts = COND_TRUE;
    array_each (requirement, &analysis->requirements) {
        Cond condition = requirement->condition;
        if (dim_has_kind(dims, condition, COND_GE) &&
            dim_has_kind(dims, dim_view(dims, condition).operands[0], DIM_SYMBOL))
            facts = facts_union(dims, facts, condition);
    }
    for (int axis = 0; axis < shared.rank; axis++)
        if (dim_has_kind(dims, shared.dims[axis], DIM_SYMBOL))
            facts = facts_union(dims, facts, cond_ge(dims, shared.dims[axis], 1));
    return facts;
}

static Dim divisor_of(const DimTable *dims, Dim factor) {
    return dim_has_kind(dims, factor, DIM_FLOOR_DIV) ? dim_view(dims, factor).operands[1] : 1;
}

// Tiling: a product of sizes equals that of their whole tiles. No size is less than its whole
// tiles, so if none is 0, each must equal them. `tiles` is the product of the tiles' sizes.
static Conds each_is_tiled(Infer *cx, DimView sizes, DimView counts, Dim tiles, Cond filled) {
    DimTable *dims = cx->dims;
    Conds parts = {0};
    uint64_t is_paired = 0;
    Dim product = 1;
    for (int i = 0; i < sizes.count; i++) {
        Dim size = sizes.operands[i], tile = DIM_UNKNOWN;
        for (int j = 0; j < counts.count && !dim_is_known(tile); j++) {
            Dim ratio =
                dim_exact_div(dims, divisor_of(dims, counts.operands[j]), divisor_of(dims, size));
            if (!(is_paired >> j & 1) && ratio >= 1 &&
                dim_floor_div(dims, size, ratio) == counts.operands[j]) {
                tile = ratio;
                is_paired |= UINT64_C(1) << j;
            }
        }
        if (!dim_is_known(tile) || sole_symbol(dims, size, NULL) < 0 ||
            simplify_supposing(dims, filled, cond_ge(dims, size, 1)) != COND_TRUE)
            return (Conds){0};
        product = dim_mul(dims, product, tile);
        Cond divides = cond_divides(dims, tile, size);
        if (!dim_is_int(divides))
            array_push(cx->arena, &parts, divides);
    }
    return product == tiles ? parts : (Conds){0};
}

static Conds separate_tiling(Infer *cx, Cond condition, Cond filled) {
    DimTable *dims = cx->dims;
    if (!dim_has_kind(dims, condition, COND_EQ) || dim_view(dims, condition).operands[1] != 0)
        return (Conds){0};
    DimView sum = dim_view(dims, dim_view(dims, condition).operands[0]);
    if (sum.kind != DIM_SUM || sum.count != 5)
        return (Conds){0};
    // Each term is a coefficient and a product. The sizes' coefficient is 1 or -1.
    const Dim *first = sum.operands + 1, *second = sum.operands + 3;
    const Dim *whole = first[0] == 1 || first[0] == -1 ? first : second;
    const Dim *tiled = whole == first ? second : first;
    DimView sizes = dim_view(dims, whole[1]), counts = dim_view(dims, tiled[1]);
    if (sizes.kind != DIM_PRODUCT || counts.kind != DIM_PRODUCT || sizes.count != counts.count ||
        sizes.count > MAX_RANK)
        return (Conds){0};
    return each_is_tiled(cx, sizes, counts, dim_exact_div(dims, dim_neg(dims, tiled[0]), whole[0]),
                         filled);
}

Conds separate_symbols(Infer *cx, Cond condition, Cond filled) {
    Conds parts = {0};
    Cond usual = simplify_supposing(cx->dims, filled, condition);
    if (dim_is_int(usual) || !dim_is_known(usual))
        return parts;
    if (sole_symbol(cx->dims, usual, NULL) < 0)
        return separate_tiling(cx, usual, filled);
    array_push(cx->arena, &parts, usual);
    return parts;
}

// Routes that compute on a whole shape at once, where exporters compute on each size apart.
#include "transforms/simplify/simplifier.h"

static bool computes_on_lists(const SizeOps *ops, const Type *type) {
    return type->size >= 2 && !ops->reads_single_sizes && ops->arithmetic && ops->pick &&
           type->dtype == ops->size_dtype;
}

// The numbers by which each size is multiplied, or that are added to it, to give the wanted list.
static bool find_adjustments(DimTable *dims, Fold fold, DimList wanted, DimList sizes, Dim *by) {
    for (int i = 0; i < wanted.count && sizes.count == wanted.count; i++) {
        by[i] = fold == FOLD_ADD              ? dim_sub(dims, wanted.at[i], sizes.at[i])
                : wanted.at[i] == sizes.at[i] ? 1
                                              : dim_exact_div(dims, wanted.at[i], sizes.at[i]);
        if (!dim_is_int(by[i]))
            return false;
    }
    return sizes.count == wanted.count;
}

// `[n, 3, 2*h, 2*w]` is the shape `[n, 3, h, w]` times `[1, 1, 2, 2]`.
const Value *adjust_a_shape(Simplifier *s, const Type *type, DimList wanted) {
    static const Fold folds[] = {FOLD_MUL, FOLD_ADD};
    Rewriter *rw = s->rw;
    const SizeOps *ops = rw->size_ops;
    if (!computes_on_lists(ops, type))
        return NULL;
    Sources tensors = sources_of(s, &s->carriers, first_formula(wanted));
    Dim by[MOST_KNOWN];
    for (int i = 0; i < tensors.count; i++) {
        DimList sizes = sizes_of(s, tensors.items[i]);
        for (size_t f = 0; f < COUNT_OF(folds); f++) {
            if (!find_adjustments(rw->cx->dims, folds[f], wanted, sizes, by))
                continue;
            const Value *shape = build_sizes(s, type, sizes.at),
                        *numbers = constant_of(rw, type, by);
            return shape && numbers ? ops->arithmetic(rw, folds[f], shape, numbers, type) : NULL;
        }
    }
    return NULL;
}

// Element i is (sign[i]*shape[axis[i]] + shift[i]) % modulus[i] + offset[i].
typedef struct Remainders {
    Dim axis[MOST_KNOWN], sign[MOST_KNOWN], shift[MOST_KNOWN], modulus[MOST_KNOWN],
        offset[MOST_KNOWN];
} Remainders;

static bool match_remainder(DimTable *dims, Dim wanted, DimList sizes, Remainders *out, int i) {
    enum { GREATEST_MODULUS = 32 };
    static const struct { Dim sign, shift; } forms[] = {{1, 0}, {-1, 0}, {1, 1}};
    // If `wanted` is a number, this form matches at once, since `x % 1` is 0.
    out->axis[i] = out->shift[i] = 0;
    out->sign[i] = out->modulus[i] = 1;
    out->offset[i] = wanted;
    for (Dim modulus = 2; !dim_is_int(out->offset[i]); modulus++) {
        if (modulus > GREATEST_MODULUS)
            return false;
        for (int at = 0; at < sizes.count * (int)COUNT_OF(forms) && !dim_is_int(out->offset[i]);
             at++) {
            out->axis[i] = at / (int)COUNT_OF(forms);
            out->sign[i] = forms[at % COUNT_OF(forms)].sign;
            out->shift[i] = forms[at % COUNT_OF(forms)].shift;
            out->modulus[i] = modulus;
            Dim size = sizes.at[out->axis[i]];
            if (dim_is_int(size))
                continue;
            Dim dividend = dim_add(dims, dim_mul(dims, out->sign[i], size), out->shift[i]);
            out->offset[i] = dim_sub(dims, wanted, dim_mod(dims, dividend, modulus));
        }
    }
    return true;
}

// Applies the numbers to the list, whose formulas are kept up to date in `held`. Nothing is
// inserted if all of them are `neutral`.
static const Value *apply_numbers(Simplifier *s, const Value *list, Dim *held, Fold fold,
                                  const Dim *numbers, Dim neutral) {
    Rewriter *rw = s->rw;
    const Type *type = info_of(rw, list)->type;
    bool is_needed = false;
    for (int i = 0; list && i < type->size; i++) {
        is_needed |= numbers[i] != neutral;
        held[i] = fold_element(rw->cx, fold, type->dtype, held[i], numbers[i]);
    }
    if (!is_needed)
        return list;
    const Value *operand = constant_of(rw, type, numbers);
    return operand ? holding(s, rw->size_ops->arithmetic(rw, fold, list, operand, type), held)
                   : NULL;
}

// A quick filter before the search: a remainder has a small upper bound, and few other formulas do.
static bool may_be_remainders(DimTable *dims, DimList wanted) {
    for (int i = 0; i < wanted.count; i++)
        if (cond_le(dims, wanted.at[i], 1024) != COND_TRUE)
            return false;
    return true;
}

// The amounts that pad a tensor to a multiple of a window or of a stride are remainders of its
// sizes. That tensor is the first operand of the op that takes the amounts.
const Value *pad_to_multiples(Simplifier *s, const Type *type, DimList wanted) {
    Rewriter *rw = s->rw;
    const Op *user = first_use(rw->editor, rw->cx->op->outputs.items[0])->op;
    if (!computes_on_lists(rw->size_ops, type) || !user)
        return NULL;
    DimList sizes = sizes_of(s, user->inputs.items[0]);
    if (sizes.count <= 0 || !find_shape(s, sizes) || !may_be_remainders(rw->cx->dims, wanted))
        return NULL;
    Remainders form;
    Dim held[MOST_KNOWN];
    for (int i = 0; i < wanted.count; i++) {
        if (!match_remainder(rw->cx->dims, wanted.at[i], sizes, &form, i))
            return NULL;
        held[i] = sizes.at[form.axis[i]];
    }
    if (!dim_is_known(shape_size(rw->cx, (Shape){sizes.count, (Dim *)sizes.at})))
        return NULL;
    const Value *shape =
        build_sizes(s, type_tensor(rw->cx->types, type->dtype, SHAPE(sizes.count)), sizes.at);
    const Value *list =
        shape ? holding(s, rw->size_ops->pick(rw, shape, form.axis, type), held) : NULL;
    list = apply_numbers(s, list, held, FOLD_MUL, form.sign, 1);
    list = apply_numbers(s, list, held, FOLD_ADD, form.shift, 0);
    list = apply_numbers(s, list, held, FOLD_MOD, form.modulus, 0);
    return apply_numbers(s, list, held, FOLD_ADD, form.offset, 0);
}

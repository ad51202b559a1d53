// Builds a scalar or a list of sizes by the cheapest route: from a list that holds them, from a
// tensor that has them, by arithmetic, or piece by piece.
#include "transforms/simplify/simplifier.h"

#include "shape_program/lower.h"

static const Type *list_type(const Simplifier *s, DType dtype, int count) {
    return type_tensor(s->rw->cx->types, dtype, SHAPE(count));
}

const Value *holding(Simplifier *s, const Value *value, const Dim *elements) {
    if (!value)
        return NULL;
    ValueInfo info = {info_of(s->rw, value)->type, NULL, COND_TRUE};
    memcpy(info_new_elements(s->rw->cx, &info), elements, (size_t)info.type->size * sizeof(Dim));
    set_value_info(s->rw, value, info);
    offer_value(s, value);
    return value;
}

// Where each wanted element stands in `among`; false if one is not there.
static bool locate(DimList wanted, DimList among, int64_t *indices) {
    for (int i = 0; i < wanted.count; i++) {
        int64_t next = i ? indices[i - 1] + 1 : 0;
        indices[i] = next < among.count && among.at[next] == wanted.at[i] ? next : 0;
        while (indices[i] < among.count && among.at[indices[i]] != wanted.at[i])
            indices[i]++;
        if (indices[i] == among.count)
            return false;
    }
    return true;
}

static bool are_consecutive(const int64_t *indices, int count) {
    for (int i = 1; i < count; i++)
        if (indices[i] != indices[0] + i)
            return false;
    return true;
}

// Routes of one op

static const Value *read_directly(Simplifier *s, const Type *type, DimList wanted) {
    Rewriter *rw = s->rw;
    if (type->dtype != rw->size_ops->size_dtype || !rw->size_ops->read_sizes)
        return NULL;
    const Value *whole = find_shape(s, wanted);
    const Value *read = whole ? rw->size_ops->read_sizes(rw, whole, 0, type) : NULL;
    Sources tensors = sources_of(s, &s->carriers, first_formula(wanted));
    int64_t axes[MOST_KNOWN] = {0};
    for (int i = 0; !read && i < tensors.count; i++)
        if (locate(wanted, sizes_of(s, tensors.items[i]), axes) &&
            are_consecutive(axes, wanted.count))
            read = rw->size_ops->read_sizes(rw, tensors.items[i], (int)axes[0], type);
    return read;
}

static const Value *take_from(Simplifier *s, const Value *holder, const Type *type,
                              DimList wanted) {
    Rewriter *rw = s->rw;
    const SizeOps *ops = rw->size_ops;
    const Type *held = info_of(rw, holder)->type;
    int64_t indices[MOST_KNOWN];
    if (held->kind != type->kind || !locate(wanted, formulas_of(rw, holder), indices))
        return NULL;
    bool has_same_elements = held->size == type->size && are_consecutive(indices, wanted.count);
    if (has_same_elements && (held->dtype == type->dtype || held->shape.rank == type->shape.rank))
        return ops->convert ? ops->convert(rw, holder, type) : NULL;
    bool may_pick = ops->pick && held->dtype == type->dtype && held->shape.rank == 1;
    return may_pick ? ops->pick(rw, holder, indices, type) : NULL;
}

static const Value *take_from_a_holder(Simplifier *s, const Type *type, DimList wanted) {
    Sources holders = sources_of(s, &s->holders, first_formula(wanted));
    const Value *taken = NULL;
    for (int i = 0; !taken && i < holders.count; i++)
        taken = take_from(s, holders.items[i], type, wanted);
    return taken;
}

// Routes of two ops

static bool is_complete_list(DimList list) {
    for (int i = 0; i < list.count; i++)
        if (!dim_is_known(list.at[i]))
            return false;
    return true;
}

static const Value *pick_from_a_shape(Simplifier *s, const Type *type, DimList wanted) {
    Rewriter *rw = s->rw;
    const SizeOps *ops = rw->size_ops;
    if (type->dtype != ops->size_dtype || !ops->read_sizes || !ops->pick)
        return NULL;
    Sources tensors = sources_of(s, &s->carriers, first_formula(wanted));
    int64_t axes[MOST_KNOWN];
    for (int i = 0; i < tensors.count; i++) {
        DimList sizes = sizes_of(s, tensors.items[i]);
        if (!is_complete_list(sizes) || !locate(wanted, sizes, axes))
            continue;
        const Type *whole = list_type(s, type->dtype, sizes.count);
        const Value *shape = holding(s, ops->read_sizes(rw, tensors.items[i], 0, whole), sizes.at);
        if (shape)
            return ops->pick(rw, shape, axes, type);
    }
    return NULL;
}

// Builds one size as the dialect reads it, in `size_dtype` or as a scalar, and then converts it.
static const Value *convert_a_size(Simplifier *s, const Type *type, DimList wanted) {
    Rewriter *rw = s->rw;
    const SizeOps *ops = rw->size_ops;
    Dim formula = first_formula(wanted);
    bool differs_in_dtype = type->dtype != ops->size_dtype;
    if (!ops->convert || wanted.count != 1 || (!differs_in_dtype && type->shape.rank == 0) ||
        !(sources_of(s, &s->carriers, formula).count + sources_of(s, &s->holders, formula).count))
        return NULL;
    const Type *read =
        type_tensor(rw->cx->types, ops->size_dtype, differs_in_dtype ? type->shape : SCALAR_SHAPE);
    const Value *size = build_sizes(s, read, wanted.at);
    return size ? ops->convert(rw, size, type) : NULL;
}

// Arithmetic

typedef struct Computation {
    Simplifier *s;
    const Type *type;
    Dim goal;
    Lowering lowering;
} Computation;

static bool is_at_hand(void *argument, Dim formula) {
    const Computation *computation = argument;
    Simplifier *s = computation->s;
    return formula != computation->goal && (sources_of(s, &s->holders, formula).count ||
                                            sources_of(s, &s->carriers, formula).count);
}

static Fold fold_of(Opcode kind) {
    static const Fold folds[STEP_KIND_COUNT] = {
        [STEP_ADD] = FOLD_ADD, [STEP_SUB] = FOLD_SUB, [STEP_MUL] = FOLD_MUL,
        [STEP_MIN] = FOLD_MIN, [STEP_MAX] = FOLD_MAX, [STEP_FLOOR_DIV] = FOLD_DIV};
    return folds[kind];
}

// The formula of each step. Unknown for one that SizeOps cannot spell: a choice, or a division in
// which truncating is not the same as rounding down.
static const Dim *formulas_of_steps(const Computation *computation) {
    Infer *cx = computation->s->rw->cx;
    const Lowering *lowering = &computation->lowering;
    Dim *formulas = arena_raw_array(cx->arena, Dim, lowering->steps.count);
    for (size_t i = 0; i < lowering->steps.count; i++) {
        const ProgramStep *step = &lowering->steps.items[i];
        Fold fold = fold_of(step->kind);
        formulas[i] = step->kind <= STEP_VALUE ? step->number : DIM_UNKNOWN;
        if (fold == FOLD_NONE)
            continue;
        Dim a = formulas[step->a], b = formulas[step->b];
        if (fold != FOLD_DIV || (cond_ge(cx->dims, a, 0) == COND_TRUE && dim_is_int(b) && b > 0))
            formulas[i] = fold_element(cx, fold, DTYPE_I64, a, b);
    }
    return formulas;
}

static const Value *emit_step(Computation *computation, const Dim *formulas, int index) {
    Simplifier *s = computation->s;
    const ProgramStep *step = &computation->lowering.steps.items[index];
    const Dim *formula = &formulas[index];
    if (!dim_is_known(*formula) || s->rw->inserted.count > MOST_NEW_OPS)
        return NULL;
    if (dim_is_int(*formula) || is_at_hand(computation, *formula))
        return build_sizes(s, computation->type, formula);
    const Value *a = step->kind > STEP_VALUE ? emit_step(computation, formulas, step->a) : NULL;
    const Value *b = a ? emit_step(computation, formulas, step->b) : NULL;
    const SizeOps *ops = s->rw->size_ops;
    return b ? holding(s, ops->arithmetic(s->rw, fold_of(step->kind), a, b, computation->type),
                       formula)
             : NULL;
}

// Only in 64 bits, or in the type that the dialect keeps sizes in: in a narrower one, a step of the
// normal form may overflow where the graph's own steps did not.
static const Value *compute(Simplifier *s, const Type *type, DimList wanted) {
    Infer *cx = s->rw->cx;
    bool is_wide = type->dtype == DTYPE_I64 || type->dtype == s->rw->size_ops->size_dtype;
    if (wanted.count != 1 || !s->rw->size_ops->arithmetic || !is_wide)
        return NULL;
    Computation computation = {s, type, wanted.at[0]};
    computation.lowering = (Lowering){cx->arena, cx->dims, is_at_hand, &computation};
    int last = lower_dim(&computation.lowering, wanted.at[0]);
    return last == NO_STEP ? NULL : emit_step(&computation, formulas_of_steps(&computation), last);
}

// Lists

static bool is_in_one_place(Simplifier *s, const Type *type, DimList run) {
    int64_t indices[MOST_KNOWN];
    Sources holders = sources_of(s, &s->holders, run.at[0]);
    for (int i = 0; s->rw->size_ops->pick && i < holders.count; i++)
        if (info_of(s->rw, holders.items[i])->type->dtype == type->dtype &&
            locate(run, formulas_of(s->rw, holders.items[i]), indices))
            return true;
    Sources tensors = sources_of(s, &s->carriers, run.at[0]);
    for (int i = 0; s->rw->size_ops->pick && i < tensors.count; i++)
        if (locate(run, sizes_of(s, tensors.items[i]), indices))
            return true;
    return false;
}

// How many leading elements of `rest` to take as one operand of a concatenation: a run of numbers,
// the longest run that exists as a list already, or the longest that one op can pick.
static int piece_length(Simplifier *s, const Type *type, DimList rest) {
    enum { LONGEST = 8 };
    int most = rest.count - (rest.count == type->size), length = 1;
    if (dim_is_int(rest.at[0])) {
        while (length < most && dim_is_int(rest.at[length]))
            length++;
        return length;
    }
    for (int count = most < LONGEST ? most : LONGEST; count > 0; count--)
        if (find_list(s, list_type(s, type->dtype, count), rest.at))
            return count;
    while (length < most && length < LONGEST && !dim_is_int(rest.at[length]) &&
           is_in_one_place(s, type, (DimList){length + 1, rest.at}))
        length++;
    return length;
}

static const Value *pack_pieces(Simplifier *s, const Type *type, DimList wanted) {
    Value *pieces[MOST_KNOWN];
    int count = 0;
    if (wanted.count < 2 || !s->rw->size_ops->pack)
        return NULL;
    for (int at = 0, length; at < wanted.count; at += length) {
        length = piece_length(s, type, (DimList){wanted.count - at, wanted.at + at});
        pieces[count] = (Value *)build_sizes(s, list_type(s, type->dtype, length), wanted.at + at);
        if (!pieces[count++])
            return NULL;
    }
    return s->rw->size_ops->pack(s->rw, (Values){pieces, count}, type);
}

// Cheapest first.
static const Value *(*const routes[ROUTE_COUNT])(Simplifier *, const Type *, DimList) = {
    read_directly, take_from_a_holder, pick_from_a_shape, convert_a_size,
    compute,       adjust_a_shape,     pad_to_multiples,  pack_pieces};

const Value *build_by_route(Simplifier *s, int route, const Type *type, const Dim *elements) {
    budget_spend(s->rw->cx->arena->budget, (size_t)type->size);
    if (s->rw->inserted.count > MOST_NEW_OPS)
        return NULL;
    return holding(s, routes[route](s, type, (DimList){(int)type->size, elements}), elements);
}

const Value *build_sizes(Simplifier *s, const Type *type, const Dim *elements) {
    if (dim_list_is_numeric((DimList){(int)type->size, elements}))
        return constant_of(s->rw, type, elements);
    const Value *value = find_list(s, type, elements);
    for (int route = 0; !value && route < ROUTE_COUNT; route++)
        value = build_by_route(s, route, type, elements);
    return value;
}

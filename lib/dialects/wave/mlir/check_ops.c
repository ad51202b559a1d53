// What Wave's verifier requires of each op, beyond what its links do. A check on a shape that is
// neither written nor inferred is left out.
#include "dialects/wave/mlir/check.h"

static const DTypeInfo *elements_of(const Check *check, const Node *node) {
    return dtype_info(check->kernel->cx->types, node->written->dtype);
}

static bool is_written_any(const Node *node) {
    return node->written->carrier == CARRIER_TENSOR && node->written->names.rank == RANK_UNKNOWN;
}

static bool need_written_shape(const Check *check, const Node *node) {
    return need_valid(check, !is_written_any(node), "needs the shape of `{}` to be written",
                      name_of(node));
}

static bool need_same_dtype(const Check *check, const Node *a, const Node *b) {
    DType first = a->written->dtype, second = b->written->dtype;
    return need_type(check, first == second || !first || !second,
                     "needs one element type, but `{}` has {} and `{}` has {}", name_of(a),
                     elements_of(check, a)->name, name_of(b), elements_of(check, b)->name);
}

static bool need_elements(const Check *check, const Node *node, bool are_right,
                          const char *wanted) {
    return need_type(check, are_right || !node->written->dtype, "needs {} in `{}`, but it has {}",
                     wanted, name_of(node), elements_of(check, node)->name);
}

static bool is_integer(const Check *check, const Node *node) {
    return elements_of(check, node)->class & (CLASS_BOOL | CLASS_INTEGER) &&
           node->written->dtype != DTYPE_INDEX;
}

// The keys of a dictionary are dimensions of the value.
static bool need_keys_within(const Check *check, const char *name, const Node *node) {
    const Attr *dictionary = attribute(check, name);
    for (int i = 0;
         dictionary && dictionary->kind == ATTR_DICT && has_names(node) && i < dictionary->count;
         i++) {
        Str key = dictionary->items[i].name;
        if (!need_shape(check, name_index(node->names, wave_name(check->kernel->cx, key)) >= 0,
                        "has {} in `{}`, but `{}` is {}", key, name, name_of(node), node->names))
            return false;
    }
    return true;
}

// Elementwise ops

static void check_reciprocal(const Check *check) {
    need_elements(check, check->input, elements_of(check, check->input)->class == CLASS_FLOAT,
                  "floats");
}

static void check_select(const Check *check) {
    need_elements(check, check->input, check->input->written->dtype == DTYPE_I1, "i1");
}

static void check_apply_expr(const Check *check) {
    const Attr *combinator = attribute(check, "combinator"), *list = attribute(check, "expr");
    int count = expression_count(list);
    // The generic form numbers the combinators: six comparisons, and then max and min.
    bool picks =
        combinator && (combinator->kind == ATTR_STRING ? str_starts_with(combinator->string, "m")
                                                       : combinator->integer >= 6);
    bool compares = combinator && !picks;
    need_valid(check, picks ? count >= 1 : count == 1 + compares, "needs {}, but has {}",
               picks      ? "an expression or more"
               : compares ? "two expressions"
                          : "one expression",
               count);
    for (int i = 0; i < check->op->inputs.count; i++)
        need_same_dtype(check, operand(check, i), compares ? check->input : check->result);
    need_elements(check, check->result, is_integer(check, check->result), "integers");
    Attrs names = expression_names(list);
    for (int i = 0; i < names.count; i++) {
        Str name = names.items[i].string;
        int64_t position = 0;
        for (size_t at = strlen("_Operand_"); at < name.size && position <= INT32_MAX; at++)
            position = 10 * position + (name.data[at] - '0') % 10;
        need_valid(check, !str_starts_with(name, "_Operand_") || position < check->op->inputs.count,
                   "names {}, but has {} operands", name, check->op->inputs.count);
    }
}

// Rearrangements

static void check_broadcast(const Check *check) {
    Shape from = check->input->names, to = check->result->names;
    if (check->input->written->carrier != CARRIER_TENSOR ||
        !need_written_shape(check, check->result))
        return;
    for (int axis = 0, last = -1; axis < from.rank && to.rank >= 0; axis++) {
        int place = name_index(to, from.dims[axis]);
        if (!need_shape(check, place > last, "cannot broadcast {} to {}, which {}", from, to,
                        place < 0 ? "lacks a dimension" : "has the dimensions in another order"))
            return;
        last = place;
    }
}

static void check_permute(const Check *check) {
    Shape from = check->input->names, to = check->result->names;
    need_shape(check,
               from.rank < 0 || to.rank < 0 || (from.rank == to.rank && names_contain(from, to)),
               "cannot permute {} into {}", from, to);
}

static Dim size_of(const Check *check, Dim name) {
    return hyperparameter_value(check->kernel->constraints, dimension_text(check->kernel, name));
}

static void check_bitcast(const Check *check) {
    DimTable *dims = check->kernel->cx->dims;
    Shape from = check->input->names, to = check->result->names;
    int from_bits = elements_of(check, check->input)->bits,
        to_bits = elements_of(check, check->result)->bits;
    Dim before = check->input->written->length, after = check->result->written->length;
    if (!from_bits || !to_bits)
        return;
    if (from.rank >= 0 && to.rank >= 0) {
        if (!need_shape(check, from.rank == to.rank && from.rank > 0,
                        "needs one rank above 0, but casts {} to {}", from, to))
            return;
        int scaled = scaled_axis(check->kernel, check->op);
        for (int axis = 0; axis < from.rank; axis++)
            need_shape(check, axis == scaled || from.dims[axis] == to.dims[axis],
                       "casts {} to {}, but only one dimension may differ, and only if a "
                       "hyperparameter's expression gives it",
                       from, to);
        before = scaled < 0 || from_bits == to_bits ? 1 : size_of(check, from.dims[scaled]);
        after = scaled < 0 || from_bits == to_bits ? 1 : size_of(check, to.dims[scaled]);
    }
    if (before && after &&
        need_type(check, from_bits % to_bits == 0 || to_bits % from_bits == 0,
                  "cannot make elements of {} bits from ones of {}", to_bits, from_bits))
        need_shape(check,
                   cond_eq(dims, dim_mul(dims, before, from_bits), dim_mul(dims, after, to_bits)) !=
                       COND_FALSE,
                   "casts each {} elements of {} bits to {} of {}", before, from_bits, after,
                   to_bits);
}

static void check_reshape(const Check *check) {
    DimTable *dims = check->kernel->cx->dims;
    int count = check->op->inputs.count;
    int64_t slices = positive_attr(check->op, "num_slices", 1);
    int64_t before = check->input->written->length, after = check->result->written->length;
    for (int i = 1; i < count; i++)
        need_type(check, operand(check, i)->written == check->input->written,
                  "needs one type for `{}` and `{}`", name_of(check->input),
                  name_of(operand(check, i)));
    need_valid(check, positive_attr(check->op, "logical_slice", 0) < slices,
               "has a `logical_slice` that is not below its {} slices", slices);
    bool fits = count > 1 ? before == after || dim_mul(dims, before, count) == after
                          : before == dim_mul(dims, after, slices);
    need_shape(check, fits || !before || !after, "cannot make {} of {} elements from {} of {}",
               count > 1 ? 1 : slices, after, count, before);
    if (!has_names(check->input) || check->result->names.rank < 1)
        return;
    Str last = dimension_text(check->kernel, shape_dim(check->result->names, -1));
    need_shape(check, attr_item(attribute(check, "target_vector_shape"), last.data),
               "needs the last dimension, {}, in `target_vector_shape`", last);
    need_keys_within(check, "target_vector_shape", check->result);
}

static void check_extract(const Check *check) {
    Shape from = check->input->names, to = check->result->names;
    need_valid(check, expression_count(attribute(check, "position")) == 1,
               "needs one expression as its position");
    need_same_dtype(check, check->input, check->result);
    need_shape(check, check->result->written->length <= 1, "gives one element, but `{}` has {}",
               name_of(check->result), check->result->written->length);
    if (check->input->written->carrier == CARRIER_TENSOR &&
        check->result->written->carrier == CARRIER_TENSOR &&
        need_written_shape(check, check->input) && need_written_shape(check, check->result))
        need_shape(check, to.rank + 1 == from.rank && names_contain(from, to),
                   "needs {} to be {} without one dimension", to, from);
}

static void check_extract_slice(const Check *check) {
    static const char *const names[] = {"offset", "size", "stride"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Attr *list = attribute(check, names[i]);
        need_valid(check, expression_count(list) == expression_count(attribute(check, "offset")),
                   "needs as many expressions in `{}` as in `offset`", names[i]);
        need_valid(check, expression_names(list).count == 0,
                   "needs numbers in `{}`, and no symbols", names[i]);
    }
}

static void check_reduction(const Check *check) {
    Dim named = named_dimension(check->kernel, check->op, "axis");
    Shape names = check->input->names;
    if (check->input->written->carrier == CARRIER_TENSOR)
        need_valid(check, dim_is_known(named) == is_written_any(check->input),
                   "takes `along` if the shape of `{}` is `any`, and only then",
                   name_of(check->input));
    need_shape(check, names.rank != 0, "has no dimension to reduce in `{}`", name_of(check->input));
    need_shape(check, name_index(check->result->names, named) < 0,
               "reduces along {}, but its result is {}", named, check->result->names);
    need_shape(check, !dim_is_known(named) || names.rank < 1 || shape_dim(names, -1) == named,
               "reduces along {}, which is not the last dimension of {}", named, names);
    for (int i = 1; i < check->op->inputs.count - 1; i++)
        need_shape(check,
                   !has_names(operand(check, i)) || names.rank < 0 ||
                       names_equal(operand(check, i)->names, names),
                   "needs one shape for `{}` and `{}`", name_of(check->input),
                   name_of(operand(check, i)));
}

// Products

// Two operands have the same batch dimensions, and one more in common. Axes count from the end.
static void need_shared(const Check *check, const Node *a, int a_axis, const Node *b, int b_axis,
                        const char *role) {
    Shape first = a->names, second = b->names;
    if (first.rank < 0 || second.rank < 0 ||
        !need(check, "rank-mismatch", first.rank == second.rank && first.rank >= 2,
              "needs one rank of 2 or more, but `{}` is {} and `{}` is {}", name_of(a), first,
              name_of(b), second))
        return;
    bool has_batch =
        names_equal((Shape){first.rank - 2, first.dims}, (Shape){first.rank - 2, second.dims});
    need_shape(check, has_batch && (!role || shape_dim(first, a_axis) == shape_dim(second, b_axis)),
               "needs `{}` {} and `{}` {} to agree on {}", name_of(a), first, name_of(b), second,
               has_batch ? role : "the batch dimensions");
}

static void check_mma_elements(const Check *check, const MmaType *type, bool is_scaled) {
    static const char *const wanted[] = {"f16 or bf16", "8-bit integers", "8-bit floats",
                                         "floats of 4, 6 or 8 bits"};
    const Node *sum = operand(check, -1);
    const DTypeInfo *factor = elements_of(check, check->input);
    bool is_float = factor->class == CLASS_FLOAT;
    bool suits = type->input == MMA_I8 ? !is_float && factor->bits == 8
                 : type->input == MMA_SCALED
                     ? is_float && factor->bits <= 8
                     : is_float && factor->bits == (type->input == MMA_F8 ? 8 : 16);
    need_valid(check, is_scaled == (type->input == MMA_SCALED),
               "cannot have the kind {}, which is for `{}`", type->name,
               is_scaled ? "mma" : "scaled_mma");
    need_elements(check, check->input, suits, wanted[type->input]);
    if (type->input == MMA_I8)
        need_elements(check, sum, is_integer(check, sum) && elements_of(check, sum)->bits == 32,
                      "i32");
    else
        need_elements(check, sum, sum->written->dtype == DTYPE_F32, "f32");
    if (is_scaled)
        need_elements(check, operand(check, 1),
                      operand(check, 1)->written->dtype == DTYPE_F8E8M0FNU, "f8E8M0FNU");
}

// The operands are lhs, rhs and acc; for `scaled_mma`, each factor is followed by its scale.
static void check_mma(const Check *check) {
    bool is_scaled = check->op->inputs.count == 5;
    const Node *lhs = check->input, *rhs = operand(check, 1 + is_scaled), *sum = operand(check, -1);
    need_same_dtype(check, lhs, rhs);
    need_shared(check, lhs, -1, rhs, -1, "k");
    need_shared(check, lhs, -2, sum, -2, "m");
    need_shared(check, rhs, -2, sum, -1, "n");
    if (is_scaled) {
        need_same_dtype(check, operand(check, 1), operand(check, 3));
        need_shared(check, operand(check, 1), -1, operand(check, 3), -1, "k");
        need(check, "rank-mismatch",
             !has_names(lhs) || !has_names(operand(check, 1)) ||
                 lhs->names.rank == operand(check, 1)->names.rank,
             "needs one rank for `{}` and its scale", name_of(lhs));
    }
    if (check->subject->mma && attribute(check, "kind") && lhs->written->carrier == CARRIER_TENSOR)
        check_mma_elements(check, check->subject->mma, is_scaled);
}

// Memory, and values from nothing

// The op moves as many elements as its attribute, its vector and its index each say.
static void check_element_count(const Check *check, const Node *value, const Node *indexed) {
    int64_t stated = positive_attr(check->op, "elements_per_thread", 0),
            length = value->written->length;
    need_shape(check, !stated || !length || stated == length,
               "has `elements_per_thread` {}, but `{}` has {}", stated, name_of(value), length);
    const Attr *index = written_index(check->op, 0);
    int64_t size = index && has_names(indexed) && index->count >= indexed->names.rank
                       ? written_elements(check->kernel, index)
                       : 0;
    stated = stated ? stated : length;
    need_shape(check, !stated || !size || size == stated,
               "moves {} elements a thread, but its index has {}", stated, size);
}

static void check_access(const Check *check) {
    const Node *memory = operand(check, -1), *value = check->result ? check->result : check->input;
    const Attr *mapping = attribute(check, "mapping");
    int count = expression_count(mapping);
    uint64_t seen = 0;
    for (int i = 0; i < count && count <= MAX_RANK; i++)
        seen |= (unsigned)expression_dim(mapping, i) < (unsigned)count
                    ? UINT64_C(1) << expression_dim(mapping, i)
                    : 0;
    need_valid(check,
               __builtin_popcountll(seen) == count && expression_names(mapping).count == count,
               "needs its `mapping` to be a permutation of dims, without symbols");
    const Node *ranked = has_names(value) ? value : memory;
    need(check, "rank-mismatch", !mapping || !has_names(ranked) || ranked->names.rank == count,
         "has a `mapping` of {} dims, but `{}` is {}", count, name_of(ranked), ranked->names);
    check_element_count(check, value, memory);
    need_keys_within(check, "bounds", memory);
    const Attr *bounds = attribute(check, "bounds");
    for (int i = 0; bounds && bounds->kind == ATTR_DICT && i < bounds->count; i++)
        need_valid(check, expression_count(&bounds->items[i]) == 1,
                   "needs one expression as the bound of {}", bounds->items[i].name);
}

static void check_allocate(const Check *check) {
    need_valid(check, !check->input == !attribute(check, "offset"),
               "takes an `offset` if it has a parent, and only then");
    need_valid(check, !check->input || !attribute(check, "tail_padding"),
               "has a parent, and so takes no `tail_padding`");
    need_valid(check, expression_count(attribute(check, "distributed_shape")) > 0,
               "needs a `distributed_shape` of rank 1 or more");
}

static void check_register(const Check *check) {
    need_same_dtype(check, check->input, check->result);
    need_written_shape(check, check->result);
}

static void check_self_index(const Check *check) {
    Dim named = named_dimension(check->kernel, check->op, "dim");
    need_elements(check, check->result, is_integer(check, check->result), "integers");
    need_shape(check, !has_names(check->result) || names_equal(check->result->names, SHAPE(named)),
               "counts along {}, but `{}` is {}", named, name_of(check->result),
               check->result->names);
    check_element_count(check, check->result, check->result);
}

static void (*const checks[DIALECT_OP_COUNT])(const Check *check) = {
    [DIALECT_RECIPROCAL] = check_reciprocal,
    [DIALECT_SELECT] = check_select,
    [DIALECT_APPLY_EXPR] = check_apply_expr,
    [DIALECT_BITCAST] = check_bitcast,
    [DIALECT_BROADCAST] = check_broadcast,
    [DIALECT_PERMUTE] = check_permute,
    [DIALECT_RESHAPE] = check_reshape,
    [DIALECT_EXTRACT] = check_extract,
    [DIALECT_EXTRACT_SLICE] = check_extract_slice,
    [DIALECT_REDUCTION] = check_reduction,
    [DIALECT_MMA] = check_mma,
    [DIALECT_READ] = check_access,
    [DIALECT_WRITE] = check_access,
    [DIALECT_ALLOCATE] = check_allocate,
    [DIALECT_REGISTER] = check_register,
    [DIALECT_SELF_INDEX] = check_self_index,
};

void check_by_kind(const Check *check) {
    if (checks[check->subject->kind])
        checks[check->subject->kind](check);
}

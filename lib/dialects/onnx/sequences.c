// Sequences and optionals. A short sequence of known length has a type for each item. Any other has
// the items' common type, and the totals of the axes along which they differ.
#include "dialects/onnx/operands.h"
#include "infer/control.h"
#include "rules/sequence_type.h"

enum { MOST_ITEMS = 256 };

typedef struct Sequence {
    Dim length;
    const Type *shared;
    const Type *const *items; // `length` of them, or NULL
} Sequence;

static Sequence sequence_operand(Infer *cx) {
    const Type *type = input_type(cx, 0);
    if (type->kind != TYPE_SEQUENCE) {
        if (type != cx->types->unknown)
            invalid_op(cx, "needs `{}` to be a sequence, but it is {}", input_name(cx, 0), type);
        not_checked(cx);
        return (Sequence){DIM_UNKNOWN, cx->types->unknown, NULL};
    }
    Dim length = shape_dim(type->shape, 0);
    return (Sequence){length, type->parts[0],
                      type->part_count - 1 == length ? type->parts + 1 : NULL};
}

// Room for the shared type, then `count` items.
static const Type **new_parts(Infer *cx, int64_t count) {
    return arena_raw_array(cx->arena, const Type *, (size_t)count + 1);
}

// Sets the result to the items `parts[1..count]`. With no items, `parts[0]` is their type.
static void set_items(Infer *cx, const Type **parts, int count) {
    for (int i = 1; i <= count; i++)
        parts[0] = i == 1 ? parts[1] : type_join(cx, DIM_UNKNOWN, parts[0], parts[i]);
    int listed = count <= MOST_ITEMS ? count : 0;
    set_type(cx, 0,
             type_intern(cx->types,
                         &(Type){TYPE_SEQUENCE, DTYPE_UNKNOWN, SHAPE(count), 1 + listed, parts}));
}

// Requires the operand's value to be in [-length, end), and returns it counted from the start.
static Dim require_position(Infer *cx, int input, Dim length, Dim end) {
    DimTable *dims = cx->dims;
    Dim position = input_int(cx, input);
    if (!type_has_elements(input_type(cx, input)))
        warn_of_form(cx, input, "a scalar");
    expect(cx, has_size(cx, input, 1));
    safe_if(cx, dim_is_known(position), "a position may be out of range");
    Cond is_inside = cond_and(dims, cond_ge(dims, position, dim_neg(dims, length)),
                              cond_lt(dims, position, end));
    if (!require(cx, is_inside, "has position {}, but `{}` has {} items", position,
                 input_name(cx, 0), length))
        return DIM_UNKNOWN;
    return dim_choice(dims, cond_lt(dims, position, 0), dim_add(dims, position, length), position);
}

static bool is_listed(Sequence sequence, Dim position, Dim end) {
    return sequence.items && dim_is_int(position) && position >= 0 && position < end;
}

static void infer_sequence_empty(Infer *cx) {
    const Type *item = type_tensor(cx->types, attr_dtype(cx, "dtype", DTYPE_F32), shape_unknown());
    set_type(cx, 0, type_sequence(cx->types, item, 0));
}

static void infer_sequence_construct(Infer *cx) {
    const Type **parts = new_parts(cx, input_count(cx));
    for (int i = 0; i < input_count(cx); i++) {
        require_same_dtype(cx, 0, i);
        parts[1 + i] = input_type(cx, i);
    }
    set_items(cx, parts, input_count(cx));
}

// A sequence's fill is the value of every element of every item. PyTorch's `as_strided` builds a
// shape by collecting 1s in a sequence.
static void keep_item_fill(Infer *cx, Sequence old) {
    Dim fill = input_fill(cx, 1);
    if (dim_is_int(fill) && input_dtype(cx, 1) != DTYPE_I1 &&
        (old.length == 0 || (input_fill(cx, 0) == fill && old.shared->dtype == input_dtype(cx, 1))))
        set_fill(cx, 0, fill);
}

static void infer_sequence_insert(Infer *cx) {
    Sequence old = sequence_operand(cx);
    const Type *item = input_type(cx, 1);
    Dim length = dim_add(cx->dims, old.length, 1);
    Dim position = has_input(cx, 2) ? require_position(cx, 2, old.length, length) : old.length;
    if (!type_has_elements(item) ||
        (item->dtype && old.shared->dtype && item->dtype != old.shared->dtype))
        warn_of_form(cx, 1, "a tensor of the sequence's element type");
    expect(cx, item->dtype && old.shared->dtype);
    if (!is_listed(old, position, length)) {
        const Type *shared = old.length == 0 ? item : type_join(cx, DIM_UNKNOWN, old.shared, item);
        Shape totals = shape_new(cx, shared->shape.rank);
        for (int axis = 0; axis < totals.rank && input_type(cx, 0)->kind == TYPE_SEQUENCE; axis++)
            totals.dims[axis] = dim_add(cx->dims, sequence_total(cx, input_type(cx, 0), axis),
                                        shape_dim(item->shape, axis));
        set_type(cx, 0, sequence_with_totals(cx, shared, length, totals));
        return;
    }
    const Type **parts = new_parts(cx, length);
    for (int i = 0; i < length; i++)
        parts[1 + i] = i == position ? item : old.items[i - (i > position)];
    set_items(cx, parts, (int)length);
    keep_item_fill(cx, old);
}

static void infer_sequence_erase(Infer *cx) {
    Sequence old = sequence_operand(cx);
    Dim length = dim_sub(cx->dims, old.length, 1);
    if (!require(cx, cond_ge(cx->dims, old.length, 1), "cannot erase from an empty sequence"))
        return;
    Dim position = has_input(cx, 1) ? require_position(cx, 1, old.length, old.length) : length;
    if (!is_listed(old, position, old.length)) {
        set_type(cx, 0, type_sequence(cx->types, old.shared, length));
        return;
    }
    const Type **parts = new_parts(cx, length);
    parts[0] = old.shared;
    for (int i = 0; i < length; i++)
        parts[1 + i] = old.items[i + (i >= position)];
    set_items(cx, parts, (int)length);
}

static void infer_sequence_length(Infer *cx) {
    Dim length = sequence_operand(cx).length;
    set_shape(cx, 0, SCALAR_SHAPE);
    set_fill(cx, 0, length);
}

// Splitting

// Piece `index` of a size cut into pieces of `step`, the last of which may be shorter.
static Dim piece_size(Infer *cx, Dim size, Dim step, Dim index) {
    return dim_min(cx->dims, step, dim_sub(cx->dims, size, dim_mul(cx->dims, index, step)));
}

static const Type *piece_type(Infer *cx, int axis, Dim size) {
    return type_with_shape(cx->types, input_type(cx, 0),
                           shape_with(cx, input_shape(cx, 0), axis, size));
}

// `count` pieces of the first operand, each of this size or, if it is unknown, of differing sizes.
static void set_pieces(Infer *cx, int axis, Dim size, Dim count) {
    Shape totals = shape_with(cx, shape_new(cx, input_rank(cx, 0)), axis, input_dim(cx, 0, axis));
    set_type(cx, 0, sequence_with_totals(cx, piece_type(cx, axis, size), count, totals));
}

static void set_pieces_of_any_rank(Infer *cx) {
    const Type *item = type_tensor(cx->types, input_dtype(cx, 0), shape_unknown());
    set_type(cx, 0, type_sequence(cx->types, item, DIM_UNKNOWN));
}

// One item for each index of the axis.
static void unbind(Infer *cx, int axis, bool keeps_axis) {
    Shape piece = reduce_shape(cx, input_shape(cx, 0), UINT64_C(1) << axis, keeps_axis);
    const Type *item = type_tensor(cx->types, input_dtype(cx, 0), piece);
    set_type(cx, 0, type_sequence(cx->types, item, input_dim(cx, 0, axis)));
}

// The specification ignores `keepdims` beside a `split`. ONNX Runtime drops the axis all the same
// if the split is a scalar, and fails if a piece is longer than 1.
static void unbind_by_step(Infer *cx, int axis, Dim step) {
    DimTable *dims = cx->dims;
    Dim size = input_dim(cx, 0, axis);
    Cond is_empty = cond_eq(dims, shape_size(cx, input_shape(cx, 0)), 0);
    Cond are_ones = cond_or(dims, cond_eq(dims, step, 1), cond_eq(dims, size, 1));
    if (!require(cx, cond_ge(dims, step, 1), "cannot make pieces of {}", step) ||
        !require(cx, cond_or(dims, are_ones, is_empty),
                 "cannot drop axis {} from pieces of {}, as `keepdims` asks", axis, step))
        return;
    report(cx, SEVERITY_NOTE, "runtime-differs",
           MESSAGE("drops axis {} in ONNX Runtime, but keeps it by the specification", axis));
    unbind(cx, axis, false);
    set_type(cx, 0,
             type_with_shape(cx->types, output_info(cx, 0)->type,
                             SHAPE(dim_ceil_div(dims, size, step))));
}

static void split_by_step(Infer *cx, int axis, Dim step) {
    Dim size = input_dim(cx, 0, axis);
    if (!require(cx, cond_ge(cx->dims, step, 1), "cannot make pieces of {}", step))
        return;
    Dim count = dim_ceil_div(cx->dims, size, step);
    if (!dim_is_int(count) || count < 1 || count > MOST_ITEMS) {
        Dim shared = cond_divides(cx->dims, step, size) == COND_TRUE ? step : DIM_UNKNOWN;
        set_pieces(cx, axis, shared, count);
        return;
    }
    const Type **parts = new_parts(cx, count);
    for (int i = 0; i < count; i++)
        parts[1 + i] = piece_type(cx, axis, i < count - 1 ? step : piece_size(cx, size, step, i));
    set_items(cx, parts, (int)count);
}

// For a list of any length that is filled with one size, as in PyTorch's `repeat_interleave`. False
// if the list may be empty while the axis is not, since ONNX Runtime then splits by 1.
static bool split_by_fill(Infer *cx, int axis) {
    DimTable *dims = cx->dims;
    Dim size = input_int(cx, 1), count = input_dim(cx, 1, 0), whole = input_dim(cx, 0, axis);
    if (input_rank(cx, 1) != 1 || is_small(input_type(cx, 1)) || !dim_is_known(size))
        return false;
    Cond is_empty = cond_eq(dims, count, 0);
    if (is_empty != COND_FALSE && simplify_supposing(dims, is_empty, whole) != 0)
        return false;
    require_equal(cx, input_axis(cx, 0, axis),
                  named_size(dim_mul(dims, count, size), "the sum of the pieces"), NULL);
    expect(cx, cond_ge(dims, size, 0));
    set_pieces(cx, axis, size, count);
    return true;
}

static void split_by_sizes(Infer *cx, int axis) {
    if (split_by_fill(cx, axis))
        return;
    DimList sizes = list_argument(cx, 1, NULL);
    if (sizes.count < 1) {
        Dim count = input_rank(cx, 1) == 1 && sizes.count < 0 ? input_dim(cx, 1, 0) : DIM_UNKNOWN;
        not_checked(cx);
        if (input_rank(cx, 1) == 1)
            set_pieces(cx, axis, DIM_UNKNOWN, count);
        else
            set_pieces_of_any_rank(cx);
        return;
    }
    const Type **parts = new_parts(cx, sizes.count);
    Dim sum = 0;
    for (int i = 0; i < sizes.count; i++) {
        parts[1 + i] = piece_type(cx, axis, require_size(cx, sizes.at[i], "a piece's size"));
        sum = dim_add(cx->dims, sum, sizes.at[i]);
    }
    require_equal(cx, input_axis(cx, 0, axis), named_size(sum, "the sum of the pieces"), NULL);
    set_items(cx, parts, sizes.count);
}

static void infer_split_to_sequence(Infer *cx) {
    bool keeps_axis = attr_int(cx, "keepdims", 1) != 0;
    int axis;
    if (!require_axis(cx, attr_int(cx, "axis", 0), input_rank(cx, 0), &axis))
        set_pieces_of_any_rank(cx);
    else if (!has_input(cx, 1))
        unbind(cx, axis, keeps_axis);
    else if (input_rank(cx, 1) != 0)
        split_by_sizes(cx, axis);
    else if (keeps_axis)
        split_by_step(cx, axis, input_int(cx, 1));
    else
        unbind_by_step(cx, axis, input_int(cx, 1));
    set_fill(cx, 0, input_int(cx, 0));
}

// Whether an op of this kind defines the first operand. `*at_maker` is then a context for that op.
static bool is_made_by(const Infer *cx, const char *kind, Infer *at_maker) {
    *at_maker = *cx;
    at_maker->op = cx->op->inputs.items[0]->op;
    return at_maker->op && str_is(at_maker->op->kind->name, kind);
}

// The pieces of a split whose number is not fixed are not listed, but each has a formula.
static const Type *piece_at(Infer *cx, Infer *split, Dim position) {
    Dim axis = attr_int(split, "axis", 0), size = input_dim(split, 0, axis);
    if (input_rank(split, 1) != 0 || !dim_is_known(size) || !attr_int(split, "keepdims", 1))
        return NULL;
    return piece_type(split, (int)(axis < 0 ? axis + input_rank(split, 0) : axis),
                      piece_size(cx, size, input_int(split, 1), position));
}

// For a list that was split into its elements, such as the counts of `repeat_interleave`.
static Dim element_at(Infer *cx, Infer *split, Dim position) {
    const Type *whole = input_type(split, 0), *sequence = input_type(cx, 0);
    if (whole->shape.rank != 1 || sequence->parts[0]->size != 1)
        return DIM_UNKNOWN;
    Progression progression = info_progression(relied_on(cx, input_info(split, 0)));
    if (progression.step != 0)
        return progression_at(cx->dims, progression, position);
    DimList elements = input_elements(split, 0);
    return position >= 0 && position < elements.count ? elements.at[position] : DIM_UNKNOWN;
}

static void infer_sequence_at(Infer *cx) {
    Sequence sequence = sequence_operand(cx);
    Dim position = require_position(cx, 1, sequence.length, sequence.length);
    Infer split;
    bool is_sequence = input_type(cx, 0)->kind == TYPE_SEQUENCE;
    bool is_split = is_sequence && is_made_by(cx, "onnx.SplitToSequence", &split);
    const Type *item = NULL;
    if (is_listed(sequence, position, sequence.length))
        item = sequence.items[position];
    else if (is_split && !sequence.shared->is_complete)
        item = piece_at(cx, &split, position);
    set_type(cx, 0, item ? item : sequence.shared);
    Dim fill = is_sequence ? input_fill(cx, 0) : DIM_UNKNOWN;
    set_fill(cx, 0, is_split && !dim_is_known(fill) ? element_at(cx, &split, position) : fill);
}

// Joining

// Items agree on every axis but `summed`, along which they add up. -1 sums none.
static Shape join_listed(Infer *cx, Sequence sequence, int summed) {
    Shape out = shape_copy(cx, sequence.items[0]->shape);
    for (int i = 1; i < sequence.length; i++) {
        for (int axis = 0; axis < out.rank; axis++) {
            Dim size = shape_dim(sequence.items[i]->shape, axis);
            out.dims[axis] = axis == summed
                                 ? dim_add(cx->dims, out.dims[axis], size)
                                 : require_equal(cx, named_size(out.dims[axis], "one item's size"),
                                                 named_size(size, "another's"),
                                                 "only the joined axis may differ");
        }
    }
    return out;
}

// Joinable items agree on the other axes, so each such size is its total divided by the length.
static Shape join_unlisted(Infer *cx, Sequence sequence, int summed) {
    Shape out = shape_copy(cx, sequence.shared->shape);
    for (int axis = 0; axis < out.rank; axis++) {
        if (axis != summed && dim_is_known(out.dims[axis]))
            continue;
        Dim total = dim_simplify(cx->dims, sequence_total(cx, input_type(cx, 0), axis));
        out.dims[axis] = axis == summed ? total
                                        : dim_exact_div(cx->dims, total,
                                                        dim_simplify(cx->dims, sequence.length));
    }
    return out;
}

static void infer_concat_from_sequence(Infer *cx) {
    Sequence sequence = sequence_operand(cx);
    Shape item = sequence.shared->shape;
    bool stacks = attr_int(cx, "new_axis", 0);
    Dim written = as_int(cx, required_attr(cx, "axis"), 0);
    int axis;
    set_tensor(cx, 0, sequence.shared->dtype, shape_unknown());
    if (!require(cx, cond_ge(cx->dims, sequence.length, 1), "cannot join an empty sequence") ||
        item.rank < 0 || !require_axis(cx, written, item.rank + stacks, &axis)) {
        not_checked(cx);
        return;
    }
    if (sequence.items)
        item = join_listed(cx, sequence, stacks ? -1 : axis);
    else
        item = join_unlisted(cx, sequence, stacks ? -1 : axis);
    if (!sequence.items && !sequence.shared->is_complete)
        not_checked(cx);
    set_tensor(cx, 0, sequence.shared->dtype,
               stacks ? shape_inserting(cx, item, axis, sequence.length) : item);
    if (input_type(cx, 0)->kind == TYPE_SEQUENCE)
        set_fill(cx, 0, input_fill(cx, 0));
}

// Optionals

static void infer_optional(Infer *cx) {
    const Attr *declared = find_attr(cx, "type");
    const Type *content = input_type(cx, 0);
    if (!has_input(cx, 0) && declared && declared->kind == ATTR_TYPE)
        content = declared->type;
    set_type(cx, 0, type_optional(cx->types, content));
}

static Cond holds_element(Infer *cx) {
    if (!has_input(cx, 0))
        return COND_FALSE;
    const Type *type = input_type(cx, 0);
    Infer maker;
    if (is_made_by(cx, "onnx.Optional", &maker) && !has_input(&maker, 0))
        return COND_FALSE;
    // An operand of unknown type may itself be an empty optional.
    if (is_made_by(cx, "onnx.Optional", &maker) && input_type(&maker, 0) != cx->types->unknown)
        return COND_TRUE;
    return type->kind == TYPE_OPTIONAL || type == cx->types->unknown ? DIM_UNKNOWN : COND_TRUE;
}

static void infer_optional_has_element(Infer *cx) {
    set_shape(cx, 0, SCALAR_SHAPE);
    set_fill(cx, 0, holds_element(cx));
}

static void infer_optional_get_element(Infer *cx) {
    const Type *type = input_type(cx, 0);
    safe_if(cx, holds_element(cx), "the optional may be empty");
    if (type->kind == TYPE_OPTIONAL)
        set_type(cx, 0, type->parts[0]);
    else
        set_info(cx, 0, *input_info(cx, 0));
}

// clang-format off
const OpRule onnx_sequence_rules[] = {
    // name             since inputs     rule                        result type    flags
    {"ConcatFromSequence", 11, {1, 1},    infer_concat_from_sequence, DTYPE_UNKNOWN, OP_ANY},
    {"Optional",           15, {0, 1},    infer_optional,             DTYPE_UNKNOWN, OP_TOTAL | OP_ANY_KIND},
    {"OptionalGetElement", 15, {1, 1},    infer_optional_get_element, DTYPE_UNKNOWN, OP_TOTAL | OP_ANY_KIND},
    {"OptionalHasElement", 15, {0, 1},    infer_optional_has_element, DTYPE_I1,      OP_TOTAL | OP_ANY_KIND},
    {"SequenceAt",         11, {2, 2},    infer_sequence_at,          DTYPE_UNKNOWN, OP_ANY},
    {"SequenceConstruct",  11, {1, MANY}, infer_sequence_construct,   DTYPE_UNKNOWN, OP_TOTAL},
    {"SequenceEmpty",      11, {0, 0},    infer_sequence_empty},
    {"SequenceErase",      11, {1, 2},    infer_sequence_erase,       DTYPE_UNKNOWN, OP_ANY},
    {"SequenceInsert",     11, {2, 3},    infer_sequence_insert,      DTYPE_UNKNOWN, OP_TOTAL | OP_ANY_KIND},
    {"SequenceLength",     11, {1, 1},    infer_sequence_length,      DTYPE_I64,     OP_ANY},
    {"SplitToSequence",    11, {1, 2},    infer_split_to_sequence,    DTYPE_UNKNOWN, OP_ANY_RANK},
    {NULL},
};
// clang-format on

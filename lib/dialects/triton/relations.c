// How Triton's verifier requires the encodings of an op's operands and results to be related.
#include "dialects/triton/verifier.h"

static void note_layout(const Verifier *verifier, Str name, const Layout *layout) {
    Buffer text = {verifier->cx->arena};
    if (!layout)
        return;
    put_layout(&text, layout);
    report_detail(verifier->cx, MESSAGE("note: {} has {}", name, buffer_str(&text)));
}

void report_layout_mismatch(Verifier *verifier, const Value *a, const Value *b, Message message) {
    if (verifier->is_refused[verifier->op->id])
        return;
    verifier->is_refused[verifier->op->id] = true;
    pass_at_op(verifier->cx, verifier->op);
    report(verifier->cx, SEVERITY_ERROR, "layout-mismatch", message);
    for (const Value *const *value = (const Value *[]){a, b, NULL}; *value; value++)
        note_layout(verifier, format_text(verifier->cx, "`{}`", (*value)->name),
                    layout_at(verifier, *value));
}

void require_same_encoding(Verifier *verifier, const Value *a, const Value *b) {
    if (is_tensor(a) && is_tensor(b) && !encodings_equal(encoding_of(a), encoding_of(b)))
        report_layout_mismatch(verifier, a, b,
                               MESSAGE("needs one encoding for `{}` and `{}`", a->name, b->name));
}

// Whether both have an encoding. It is an error for only one to have it.
static bool are_encoded(Verifier *verifier, const Value *a, const Value *b) {
    if (is_tensor(a) && is_tensor(b) && !encoding_of(a) != !encoding_of(b))
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs an encoding on both `{}` and `{}`, or on neither", a->name, b->name));
    return encoding_of(a) && encoding_of(b);
}

bool start_from(Verifier *verifier, const Value *from, const Value *to, Layout *expected) {
    if (!are_encoded(verifier, from, to) || !layout_at(verifier, from) || !layout_at(verifier, to))
        return false;
    *expected = *layout_at(verifier, from);
    return true;
}

void require_layout(Verifier *verifier, const Value *value, const Layout *expected,
                    Conversion allowed) {
    Conversion conversion = layout_conversion(expected, layout_at(verifier, value));
    if ((conversion && conversion <= allowed) || verifier->is_refused[verifier->op->id])
        return;
    report_layout_mismatch(
        verifier, value, NULL,
        MESSAGE("moves no element between threads, so `{}` cannot have its encoding", value->name));
    note_layout(verifier, str_of("the layout that it needs"), expected);
}

// The checks

// `is_strict` is for ops whose types must be equal: the others take a tensor without an encoding.
static void require_one_encoding(Verifier *verifier, bool is_strict) {
    const Value *first = NULL;
    int inputs = verifier->op->inputs.count;
    for (int i = 0; i < inputs + verifier->op->outputs.count; i++) {
        const Value *value = i < inputs ? operand(verifier, i) : result(verifier, i - inputs);
        if (is_strict ? !is_tensor(value) : !encoding_of(value))
            continue;
        if (first && value->written->encoding != first->written->encoding)
            require_same_encoding(verifier, first, value);
        first = first ? first : value;
    }
}

static void check_same(Verifier *verifier) {
    require_one_encoding(verifier, false);
}

static void check_gather(Verifier *verifier) {
    require_same_encoding(verifier, operand(verifier, 1), result(verifier, 0));
}

static bool is_wgmma(const Attr *encoding) {
    return encoding_is(encoding, "nvidia_mma") && encoding_number(encoding, "versionMajor", 0) == 3;
}

static void require_dot_operand(Verifier *verifier, int index) {
    const Value *factor = operand(verifier, index), *sum = operand(verifier, 2);
    const Attr *encoding = encoding_of(factor), *parent = attr_item(encoding, "parent");
    if (!encoding_is(encoding, "dot_op") || encoding_number(encoding, "opIdx", -1) != index)
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs `{}` to have a dot_op encoding with opIdx {}", factor->name, index));
    // wgmma's A may be the result of an earlier product, with another instruction shape.
    else if (is_wgmma(encoding_of(sum)) ? !encoding_is(parent, "nvidia_mma")
                                        : !encodings_equal(parent, encoding_of(sum)))
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs the parent of `{}`'s encoding to be the encoding of `{}`", factor->name,
                    sum->name));
}

static void check_dot(Verifier *verifier) {
    const Value *a = operand(verifier, 0), *b = operand(verifier, 1), *sum = operand(verifier, 2);
    require_same_encoding(verifier, sum, result(verifier, 0));
    if (!are_encoded(verifier, a, b) || !are_encoded(verifier, a, sum))
        return;
    require_dot_operand(verifier, 0);
    require_dot_operand(verifier, 1);
    int64_t a_width = encoding_number(encoding_of(a), "kWidth", 0);
    int64_t b_width = encoding_number(encoding_of(b), "kWidth", 0);
    // Intel's packs A in 16 bits and B in 32.
    if (a_width != b_width && !encoding_is(encoding_of(sum), "dpas"))
        report_layout_mismatch(verifier, NULL, NULL,
                               MESSAGE("needs one kWidth, but `{}` has {} and `{}` has {}", a->name,
                                       a_width, b->name, b_width));
}

static void check_warp_group_dot(Verifier *verifier) {
    const Value *a = operand(verifier, 0), *sum = operand(verifier, 2);
    require_same_encoding(verifier, sum, result(verifier, 0));
    if (is_tensor(sum) && !is_wgmma(encoding_of(sum)))
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs `{}` to have an nvidia_mma encoding of version 3", sum->name));
    if (!is_tensor(a))
        return;
    require_dot_operand(verifier, 0);
    int bits = dtype_info(verifier->cx->types, a->written->dtype)->bits;
    if (bits && encoding_number(encoding_of(a), "kWidth", 0) != 32 / bits)
        report_layout_mismatch(verifier, NULL, NULL,
                               MESSAGE("needs `{}` to have kWidth {}", a->name, 32 / bits));
}

// `narrow` lacks the op's `axis`, which `wide` has.
static void require_slice(Verifier *verifier, const Value *narrow, const Value *wide) {
    const Attr *axis = attrs_find(verifier->op->attrs, "axis"), *slice = encoding_of(narrow);
    // Gluon's `auto_encoding`, which has no parameters, is yet to be chosen.
    if (!are_encoded(verifier, narrow, wide) || slice->kind != ATTR_DICT || !axis ||
        axis->kind != ATTR_INT)
        return;
    if (!encoding_is(slice, "slice") || encoding_number(slice, "dim", -1) != axis->integer ||
        !encodings_equal(attr_item(slice, "parent"), encoding_of(wide)))
        report_layout_mismatch(
            verifier, narrow, wide,
            MESSAGE("needs the encoding of `{}` to be the slice along axis {} of that of `{}`",
                    narrow->name, axis->integer, wide->name));
}

static void check_reduce(Verifier *verifier) {
    for (int i = 0; i < verifier->op->inputs.count; i++) {
        require_same_encoding(verifier, operand(verifier, 0), operand(verifier, i));
        require_slice(verifier, result(verifier, i), operand(verifier, i));
    }
}

static void check_expand_dims(Verifier *verifier) {
    require_slice(verifier, operand(verifier, 0), result(verifier, 0));
}

static void check_trans(Verifier *verifier) {
    Layout expected;
    if (!start_from(verifier, operand(verifier, 0), result(verifier, 0), &expected))
        return;
    const Attr *order = attrs_find(verifier->op->attrs, "order");
    uint64_t seen = 0;
    for (int i = 0; order && order->kind == ATTR_INTS && i < order->count; i++)
        seen |=
            order->ints[i] >= 0 && order->ints[i] < MAX_BITS ? UINT64_C(1) << order->ints[i] : 0;
    if (!seen || expected.rank != order->count || order->count > MAX_BITS ||
        seen != low_bits(order->count))
        return;
    layout_transpose(&expected, order->ints);
    require_layout(verifier, result(verifier, 0), &expected, CONVERSION_NONE);
}

// Every element keeps its row-major index, so the bases stay as they are.
static void check_reshape(Verifier *verifier) {
    const Value *from = operand(verifier, 0), *to = result(verifier, 0);
    Layout expected;
    if (!start_from(verifier, from, to, &expected) ||
        attrs_find(verifier->op->attrs, "allow_reorder"))
        return;
    // Triton accepts a reshape between two default blocked encodings, even if that changes which
    // block of the cluster holds an element.
    if (expected.levels[LEVEL_BLOCK].count && encoding_has_unit_tile(encoding_of(from)) &&
        encoding_has_unit_tile(encoding_of(to)))
        return;
    expected.rank = layout_at(verifier, to)->rank;
    expected.bits = layout_at(verifier, to)->bits;
    require_layout(verifier, to, &expected, CONVERSION_NONE);
}

// Halves the axis, by removing the register basis that selects within each pair of adjacent
// elements. It is an error if no register does, since a pair is then split between threads.
static bool merge_pairs(Verifier *verifier, const Value *pairs, int axis, Layout *layout) {
    int shift = layout_shift(layout, axis);
    LinearMap *registers = &layout->levels[LEVEL_REGISTER];
    for (int i = 0; layout->bits.at[axis] && i < registers->count; i++) {
        if (registers->at[i] == UINT64_C(1) << shift) {
            linear_remove(registers, i);
            layout_halve(layout, axis);
            return true;
        }
    }
    report_layout_mismatch(
        verifier, pairs, NULL,
        MESSAGE("needs one thread to hold both elements of each pair along axis {} of `{}`", axis,
                pairs->name));
    return false;
}

static void require_halves(Verifier *verifier, const Value *pairs, const Value *half) {
    Layout expected;
    if (!start_from(verifier, pairs, half, &expected) || expected.rank == 0 ||
        !merge_pairs(verifier, pairs, expected.rank - 1, &expected))
        return;
    layout_delete_axis(&expected, expected.rank - 1);
    require_layout(verifier, half, &expected, CONVERSION_NONE);
}

static void check_join(Verifier *verifier) {
    require_same_encoding(verifier, operand(verifier, 0), operand(verifier, 1));
    require_halves(verifier, result(verifier, 0), operand(verifier, 0));
}

static void check_split(Verifier *verifier) {
    require_same_encoding(verifier, result(verifier, 0), result(verifier, 1));
    require_halves(verifier, operand(verifier, 0), result(verifier, 0));
}

// Each byte unpacks to two adjacent elements along `axis`.
static void check_fp4_to_fp(Verifier *verifier) {
    const Value *bytes = operand(verifier, 0), *pairs = result(verifier, 0);
    const Attr *axis = attrs_find(verifier->op->attrs, "axis");
    Layout expected;
    if (start_from(verifier, pairs, bytes, &expected) && axis && axis->kind == ATTR_INT &&
        axis->integer >= 0 && axis->integer < expected.rank &&
        merge_pairs(verifier, pairs, (int)axis->integer, &expected))
        require_layout(verifier, bytes, &expected, CONVERSION_REGISTERS);
}

// What a region yields becomes the op's results.
static void check_yields(Verifier *verifier, const Region *region) {
    for (int i = 0; region && i < region->outputs.count; i++)
        require_same_encoding(verifier, region->outputs.items[i], result(verifier, i));
}

static void check_warp_specialize(Verifier *verifier) {
    check_yields(verifier, verifier->op->regions);
}

static void check_return(Verifier *verifier) {
    const Function *function = verifier->function;
    for (int i = 0; i < function->result_count; i++) {
        const Value *value = operand(verifier, i);
        const Type *type = function->result_types[i];
        if (is_tensor(value) && type && type->kind == TYPE_TENSOR && type->shape.rank >= 0 &&
            !encodings_equal(encoding_of(value), type->encoding))
            report_layout_mismatch(verifier, value, NULL,
                                   MESSAGE("returns `{}` with another encoding than `@{}` declares",
                                           value->name, function->name));
    }
}

static void check_foreign(Verifier *verifier) {
    const Op *op = verifier->op;
    Str domain = op->kind->domain, name = op->kind->name;
    if (str_is(domain, "arith") || str_is(domain, "math")) {
        require_one_encoding(verifier, true);
    } else if (str_is(name, "scf.for") || str_is(name, "scf.if")) {
        for (const Region *region = op->regions; region; region = region->next)
            check_yields(verifier, region);
    }
}

static void (*const checks[TRITON_OP_COUNT])(Verifier *verifier) = {
    [TRITON_FOREIGN] = check_foreign,
    [TRITON_SAME] = check_same,
    [TRITON_DOT] = check_dot,
    [TRITON_WARP_GROUP_DOT] = check_warp_group_dot,
    [TRITON_REDUCE] = check_reduce,
    [TRITON_EXPAND_DIMS] = check_expand_dims,
    [TRITON_TRANS] = check_trans,
    [TRITON_RESHAPE] = check_reshape,
    [TRITON_JOIN] = check_join,
    [TRITON_SPLIT] = check_split,
    [TRITON_GATHER] = check_gather,
    [TRITON_FP4_TO_FP] = check_fp4_to_fp,
    [TRITON_IN_THREAD] = check_in_thread,
    [TRITON_WARP_SPECIALIZE] = check_warp_specialize,
    [TRITON_SAME_THREADS] = check_same_threads,
    [TRITON_EXTRACT_SLICE] = check_extract_slice,
    [TRITON_SUBSLICE] = check_subslice,
    [TRITON_PACKED_LOAD] = check_packed_load,
    [TRITON_RETURN] = check_return,
};

void check_relations(Verifier *verifier, TritonOp kind) {
    if (checks[kind])
        checks[kind](verifier);
}

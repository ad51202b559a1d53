// AMD's ops that only rename a thread's registers, so that no element may change threads.
#include "dialects/triton/verifier.h"

// The registers of a blocked tile are reordered so that its other axis is the faster one.
void check_in_thread(Verifier *verifier) {
    const Value *from = operand(verifier, 0), *to = result(verifier, 0);
    Layout expected;
    if (!start_from(verifier, from, to, &expected) || expected.rank != 2)
        return;
    if (!encoding_is(encoding_of(from), "blocked")) {
        report_layout_mismatch(verifier, NULL, NULL,
                               MESSAGE("needs `{}` to have a blocked encoding", from->name));
        return;
    }
    // Both lists were checked when the layout was built.
    const int64_t *order = attr_item(encoding_of(from), "order")->ints;
    const int64_t *tile = attr_item(encoding_of(from), "sizePerThread")->ints;
    int fast = __builtin_ctzll((uint64_t)tile[order[0]]),
        slow = __builtin_ctzll((uint64_t)tile[order[1]]);
    LinearMap *registers = &expected.levels[LEVEL_REGISTER], before = *registers;
    for (int i = 0; i < fast + slow; i++)
        registers->at[i] = before.at[(i + fast) % (fast + slow)];
    // Where the tensor is smaller than the tile, some registers hold copies, in any order.
    bool is_whole = fast <= expected.bits.at[order[0]] && slow <= expected.bits.at[order[1]];
    require_layout(verifier, to, &expected, is_whole ? CONVERSION_NONE : CONVERSION_REGISTERS);
}

static bool have_same_bases(const Layout *a, const Layout *b, Level level) {
    bool are_same = a->levels[level].count == b->levels[level].count;
    for (int i = 0; are_same && i < a->levels[level].count; i++)
        for (int axis = 0; axis < a->rank; axis++)
            are_same &= layout_coordinate(a, a->levels[level].at[i], axis) ==
                        layout_coordinate(b, b->levels[level].at[i], axis);
    return are_same;
}

// Registers are copied whole, so a lane and a warp stand for the same step in both tensors.
void check_same_threads(Verifier *verifier) {
    const Value *from = operand(verifier, 0), *to = result(verifier, 0);
    const Layout *a = layout_at(verifier, from), *b = layout_at(verifier, to);
    for (int i = 1; i < verifier->op->inputs.count; i++)
        require_same_encoding(verifier, from, operand(verifier, i));
    if (a && b && a->rank == b->rank &&
        !(have_same_bases(a, b, LEVEL_LANE) && have_same_bases(a, b, LEVEL_WARP)))
        report_layout_mismatch(
            verifier, from, to,
            MESSAGE("needs the same lane and warp bases in `{}` and `{}`", from->name, to->name));
}

// Thread 0 holds the slice's first element, so it must hold that element of the source.
void check_extract_slice(Verifier *verifier) {
    check_same_threads(verifier);
    const Value *from = operand(verifier, 0);
    const Layout *whole = layout_at(verifier, from);
    const Attr *offsets = attrs_find(verifier->op->attrs, "static_offsets");
    if (!whole || !offsets || offsets->kind != ATTR_INTS || offsets->count != whole->rank)
        return;
    uint64_t first = 0;
    for (int axis = 0; axis < whole->rank; axis++)
        first |= (uint64_t)offsets->ints[axis] << layout_shift(whole, axis);
    const LinearMap *registers = &whole->levels[LEVEL_REGISTER];
    LinearMap holder;
    linear_invert(registers, layout_shift(whole, -1), &holder);
    if (linear_apply(registers, linear_apply(&holder, first)) != first)
        report_layout_mismatch(verifier, from, NULL,
                               MESSAGE("starts at {}, which the first thread does not hold of `{}`",
                                       ((DimList){offsets->count, offsets->ints}), from->name));
}

// What Triton's verifier requires of a memdesc's type, and of views into swizzled memory.
#include "dialects/triton/verifier.h"
#include "ir/parameters.h"

// `!ttg.memdesc<8x16xf16, #encoding, #space, mutable, 3x8x16>`. The last is the shape of the whole
// allocation, which is written where it differs.
typedef struct Memdesc {
    DimList shape, allocation; // their counts are -1 for any other type
    const Attr *encoding;
    DimList order; // the encoding's axes, fastest first; its count is -1 if it lists none
} Memdesc;

static DimList list_of(const Attr *attr) {
    return attr && attr->kind == ATTR_INTS ? (DimList){attr->count, attr->ints}
                                           : (DimList){-1, NULL};
}

static Memdesc memdesc_of(const Type *type) {
    type = type_is_named(type, "ttg.memdesc") ? type : NULL;
    DimList shape = list_of(type_parameter(type, "shape"));
    const Attr *parameter = type_unnamed_parameter(type, 0);
    Memdesc memdesc = {shape, shape, parameter, list_of(attr_item(parameter, "order"))};
    for (int i = 2; i <= 3 && (parameter = type_unnamed_parameter(type, i)); i++)
        if (parameter->kind == ATTR_INTS)
            memdesc.allocation = list_of(parameter);
    return memdesc;
}

// The first axis may count the buffers of a pipeline, and so may have any positive size.
static bool has_valid_sizes(DimList sizes) {
    for (int axis = 0; axis < sizes.count; axis++)
        if (sizes.at[axis] < 1 || (axis > 0 && sizes.at[axis] & (sizes.at[axis] - 1)))
            return false;
    return sizes.count > 0;
}

Str memdesc_problem(Infer *cx, const Type *type) {
    Memdesc memdesc = memdesc_of(type);
    DimList shape = memdesc.shape, allocation = memdesc.allocation;
    if (shape.count < 0)
        return (Str){0};
    if (!has_valid_sizes(shape))
        return format_text(
            cx, "has the shape {}, but needs positive sizes, and powers of two after the first",
            shape);
    int extra = allocation.count - shape.count;
    bool fits = extra >= 0;
    for (int axis = 0; fits && axis < shape.count; axis++)
        fits = shape.at[axis] <= allocation.at[extra + axis];
    if (!fits)
        return format_text(cx, "has the shape {}, which its allocation of {} cannot hold", shape,
                           allocation);
    if (memdesc.order.count >= 0 && memdesc.order.count != shape.count &&
        memdesc.order.count != shape.count - 1)
        return format_text(cx, "has the shape {}, but an encoding of rank {}", shape,
                           memdesc.order.count);
    return (Str){0};
}

// Row `r` of a swizzled_shared tile has its columns XORed with `vec*(r/perPhase % maxPhase)`. A
// view is only a base address, so it may start at no row whose columns are permuted.
static void check_swizzle(Verifier *verifier, Memdesc whole, Memdesc part) {
    const Attr *encoding = whole.encoding;
    int rank = whole.shape.count;
    int64_t vector = encoding_number(encoding, "vec", 0);
    int64_t per_phase = encoding_number(encoding, "perPhase", 0);
    int64_t phases = encoding_number(encoding, "maxPhase", 0);
    if (!encoding_is(encoding, "swizzled_shared") || rank < 2 || whole.order.count != rank ||
        per_phase < 1 || phases < 1 || attr_item(encoding, "CGALayout") ||
        attr_item(encoding, "CTAsPerCGA"))
        return;
    int64_t column_axis = whole.order.at[0], row_axis = whole.order.at[1];
    if (column_axis < 0 || column_axis >= rank || row_axis < 0 || row_axis >= rank)
        return;
    uint64_t columns = (uint64_t)whole.allocation.at[whole.allocation.count - rank + column_axis];
    for (uint64_t row = (uint64_t)part.shape.at[row_axis]; row < (uint64_t)whole.shape.at[row_axis];
         row *= 2)
        if ((uint64_t)vector * (row / (uint64_t)per_phase % (uint64_t)phases) % columns)
            report_layout_mismatch(
                verifier, NULL, NULL,
                MESSAGE("cuts axis {} of `{}` at {}, inside its swizzling pattern", row_axis,
                        operand(verifier, 0)->name, (size_t)row));
}

void check_subslice(Verifier *verifier) {
    const Value *from = operand(verifier, 0), *to = result(verifier, 0);
    if (!to || memdesc_problem(verifier->cx, from->written).size ||
        memdesc_problem(verifier->cx, to->written).size)
        return;
    Memdesc whole = memdesc_of(from->written), part = memdesc_of(to->written);
    DimList offsets = list_of(attrs_find(verifier->op->attrs, "offsets"));
    int rank = whole.shape.count;
    if (rank < 0 || part.shape.count != rank || offsets.count != rank)
        return;
    bool may_count_buffers = whole.order.count < 0 ? rank > 2 : whole.order.count < rank;
    for (int axis = may_count_buffers; axis < rank; axis++)
        if (offsets.at[axis] % part.shape.at[axis])
            report_layout_mismatch(
                verifier, NULL, NULL,
                MESSAGE("starts at {} on axis {}, which is no multiple of its size {}",
                        offsets.at[axis], axis, part.shape.at[axis]));
    check_swizzle(verifier, whole, part);
}

// The source is contiguous along the axis that is not summed.
void check_packed_load(Verifier *verifier) {
    const Value *from = operand(verifier, 0);
    Memdesc source = memdesc_of(from->written);
    int64_t index = encoding_number(encoding_of(result(verifier, 0)), "opIdx", -1);
    int64_t fastest = source.order.count - 2 + (index == 1);
    if (source.order.count >= 2 && source.order.at[0] != fastest)
        report_layout_mismatch(
            verifier, NULL, NULL,
            MESSAGE("needs axis {} to be first in the order of `{}`", fastest, from->name));
}

#include "rules/sequence_type.h"

bool sequence_stores_total(const Type *sequence, int axis) {
    return axis + 1 < sequence->shape.rank &&
           !dim_is_known(shape_dim(sequence->parts[0]->shape, axis));
}

Dim sequence_total(Infer *cx, const Type *sequence, int axis) {
    Dim length = shape_dim(sequence->shape, 0), total = 0;
    if (sequence_stores_total(sequence, axis))
        return sequence->shape.dims[1 + axis];
    if (sequence->part_count - 1 != length)
        return dim_mul(cx->dims, length, shape_dim(sequence->parts[0]->shape, axis));
    for (int i = 1; i < sequence->part_count; i++)
        total = dim_add(cx->dims, total, shape_dim(sequence->parts[i]->shape, axis));
    return total;
}

const Type *sequence_with_totals(Infer *cx, const Type *item, Dim length, Shape totals) {
    Dim sizes[MAX_RANK + 1] = {length};
    bool says_more = false;
    for (int axis = 0; axis < totals.rank; axis++) {
        bool is_needed = !dim_is_known(item->shape.dims[axis]);
        sizes[1 + axis] = is_needed ? totals.dims[axis] : 0;
        says_more |= is_needed && dim_is_known(totals.dims[axis]);
    }
    bool fits = totals.rank < (int)cx->arena->budget->limits.rank;
    Shape shape = {says_more && fits ? 1 + totals.rank : 1, sizes};
    return type_intern(cx->types, &(Type){TYPE_SEQUENCE, DTYPE_UNKNOWN, shape, 1, &item});
}

// Fills in the shapes that are written as `any`, and checks each link once all are known.
#include "rules/shapes.h"
#include "dialects/wave/mlir/kernel.h"

// Axis i of the value is the axis of the memory that result i of the op's `mapping` names. Unknown
// if the mapping does not suit the shape, which verify.c reports.
static Shape mapped_shape(Kernel *kernel, const Op *op, Shape from, bool is_from_memory) {
    const Attr *mapping = attrs_find(op->attrs, "mapping");
    if (!mapping)
        return from;
    if (expression_count(mapping) != from.rank)
        return shape_unknown();
    Shape to = shape_new(kernel->cx, from.rank);
    uint64_t seen = 0;
    for (int axis = 0; axis < from.rank; axis++) {
        int memory_axis = expression_dim(mapping, axis);
        if (memory_axis < 0 || memory_axis >= from.rank || seen >> memory_axis & 1)
            return shape_unknown();
        seen |= UINT64_C(1) << memory_axis;
        to.dims[is_from_memory ? axis : memory_axis] =
            from.dims[is_from_memory ? memory_axis : axis];
    }
    return to;
}

// The shape that one end of a link gives the other; unknown if it gives none.
static Shape implied_shape(Kernel *kernel, const Link *link, const Node *from) {
    Shape names = from->names;
    bool is_forward = from == link->from;
    if (names.rank == RANK_UNKNOWN || link_traits[link->kind] & SAME_SHAPE)
        return names;
    if (link->kind == LINK_READ || link->kind == LINK_WRITE)
        return mapped_shape(kernel, link->op, names, is_forward);
    if (link->kind != LINK_REDUCE)
        return shape_unknown();
    if (is_forward)
        return (Shape){names.rank - 1, names.dims};
    Dim reduced = named_dimension(kernel, link->op, "axis");
    return dim_is_known(reduced) ? shape_inserting(kernel->cx, names, -1, reduced)
                                 : shape_unknown();
}

static void flow_shape(Kernel *kernel, const Link *link, const Node *from, Node *to) {
    if (has_names(to) || to->written->carrier != CARRIER_TENSOR)
        return;
    to->names = implied_shape(kernel, link, from);
    if (has_names(to))
        node_changed(kernel, to);
}

static void check_link(Kernel *kernel, const Link *link) {
    const TypeTable *types = kernel->cx->types;
    const WaveType *a = link->from->written, *b = link->to->written;
    Str from = link->from->value->name, to = link->to->value->name;
    Shape implied = implied_shape(kernel, link, link->from), names = link->to->names;
    unsigned traits = link_traits[link->kind];
    if (implied.rank >= 0 && names.rank >= 0 && !names_equal(implied, names))
        refuse(kernel, link->op, "shape-mismatch",
               "needs `{}` to be {}, since `{}` is {}, but it is {}", to, implied, from,
               link->from->names, names);
    else if (traits & SAME_DTYPE && a->dtype && b->dtype && a->dtype != b->dtype)
        refuse(kernel, link->op, "type-mismatch",
               "needs one element type, but `{}` has {} and `{}` has {}", from,
               dtype_info(types, a->dtype)->name, to, dtype_info(types, b->dtype)->name);
    else if (traits & SAME_ELEMENTS && a->length && b->length && a->length != b->length)
        refuse(kernel, link->op, "shape-mismatch",
               "needs one length, but `{}` has {} and `{}` has {}", from, a->length, to, b->length);
    else if (link->kind >= LINK_ENTER && a->carrier && b->carrier && a->carrier != b->carrier)
        refuse(kernel, link->op, "type-mismatch",
               "needs `{}` and `{}` to be both tensors or both vectors", from, to);
    else if (link->kind >= LINK_ENTER && a->space && b->space && a->space != b->space)
        refuse(kernel, link->op, "type-mismatch", "needs `{}` and `{}` in one address space", from,
               to);
}

void infer_shapes(Kernel *kernel) {
    array_each (node, &kernel->members) {
        if (has_names(*node))
            node_changed(kernel, *node);
    }
    follow_links(kernel, flow_shape);
    array_each (link, &kernel->links) {
        check_link(kernel, *link);
    }
}

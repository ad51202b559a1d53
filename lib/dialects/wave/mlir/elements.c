// Elements per thread: the length of the vector that each tensor in registers is lowered to.
#include "dialects/wave/mlir/kernel.h"

static void set_elements(Kernel *kernel, const Op *op, Node *node, Dim elements) {
    if (elements < 1 || node->written->carrier != CARRIER_TENSOR || node->is_memory ||
        node->written->space > SPACE_REGISTER || kernel->is_refused[op->id])
        return;
    if (!node->elements) {
        node->elements = elements;
        node_changed(kernel, node);
    } else if (node->elements != elements) {
        refuse(kernel, op, "thread-shape-conflict",
               "needs `{}` to have {} elements per thread, but it has {}", node->value->name,
               elements, node->elements);
    }
}

// Each thread of a wave holds an equal share of each operand's tile.
static void seed_mma(Kernel *kernel, const Op *op, const MmaType *type) {
    int64_t threads = kernel->constraints->tiling.threads_per_wave;
    int last = op->inputs.count - 1;
    for (int i = 0; i < last; i++) {
        int64_t k = last == 4 && i % 2 ? type->k / MMA_SCALE_GROUP : type->k;
        set_elements(kernel, op, input_node(kernel, op, i), type->side * k / threads);
    }
    int64_t sums = (int64_t)type->side * type->side / threads;
    set_elements(kernel, op, input_node(kernel, op, last), sums);
    set_elements(kernel, op, result_node(kernel, op), sums);
}

// The threads along x each hold part of that dimension, and end up with one element.
static bool reduces_across_threads(const Kernel *kernel, const Op *op) {
    Dim x = kernel->constraints->x_dimension;
    return dim_is_known(x) && reduced_dimension(kernel, op) == x;
}

static void seed(Kernel *kernel, const KernelOp *each) {
    const Op *op = each->op;
    // The index of these describes a place in their operand, and not what they hold.
    bool is_indexed = each->kind != DIALECT_EXTRACT && each->kind != DIALECT_RESHAPE;
    for (int slot = 0; is_indexed && written_index(op, slot) && indexed_node(kernel, each, slot);
         slot++)
        set_elements(kernel, op, indexed_node(kernel, each, slot),
                     written_elements(kernel, written_index(op, slot)));
    if (each->kind == DIALECT_READ || each->kind == DIALECT_WRITE)
        set_elements(kernel, op, indexed_node(kernel, each, 0),
                     positive_attr(op, "elements_per_thread", 0));
    else if (each->mma && kernel->constraints->has_hardware)
        seed_mma(kernel, op, each->mma);
    else if (each->kind == DIALECT_EXTRACT ||
             (each->kind == DIALECT_REDUCTION && reduces_across_threads(kernel, op)))
        set_elements(kernel, op, result_node(kernel, op), 1);
}

typedef struct Ratio {
    int64_t to,
        from; // so many elements at a link's `to` for so many at its `from`; 0 for no relation
} Ratio;

static Ratio ratio_of(const Kernel *kernel, const Link *link) {
    const TypeTable *types = kernel->cx->types;
    const Op *op = link->op;
    switch (link->kind) {
    case LINK_REDUCE: // without constraints, nothing says which dimension the threads share
        return (Ratio){kernel->constraints->list && !reduces_across_threads(kernel, op), 1};
    case LINK_BITCAST:
        return (Ratio){dtype_info(types, link->from->written->dtype)->bits,
                       dtype_info(types, link->to->written->dtype)->bits};
    case LINK_RESHAPE:
        return op->inputs.count > 1 ? (Ratio){op->inputs.count, 1}
                                    : (Ratio){1, positive_attr(op, "num_slices", 1)};
    default:
        return (Ratio){(link_traits[link->kind] & SAME_ELEMENTS) != 0, 1};
    }
}

static void flow_elements(Kernel *kernel, const Link *link, const Node *from, Node *to) {
    Ratio ratio = ratio_of(kernel, link);
    if (!ratio.to || !ratio.from)
        return;
    bool is_forward = to == link->to;
    Dim scaled = dim_mul(kernel->cx->dims, from->elements, is_forward ? ratio.to : ratio.from);
    if (dim_is_known(scaled))
        set_elements(kernel, link->op, to, scaled / (is_forward ? ratio.from : ratio.to));
}

// Each seed spreads before the next is taken, so a conflict is reported where the later one stands.
void infer_elements(Kernel *kernel) {
    array_each (op, &kernel->ops) {
        seed(kernel, op);
        follow_links(kernel, flow_elements);
    }
    array_each (node, &kernel->members) {
        kernel->results->holdings[(*node)->value->id].elements = (*node)->elements;
    }
}

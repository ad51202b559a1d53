// Where indices come from: the tiles that the constraints give, each `mma`, and each `write`.
#include "dialects/wave/mlir/indices.h"

static const DimTiling *tile_of(const Kernel *kernel, Dim name) {
    return tiling_of(&kernel->constraints->tiling, name);
}

// One element at the start of each of the thread's tiles, as they are at this op.
static IndexState *tile_index(Kernel *kernel, const Op *op, Shape names, int priority) {
    IndexState *state = index_state_new(kernel, names.rank);
    state->priority = priority;
    for (int axis = 0; axis < names.rank; axis++) {
        const DimTiling *tile = tile_of(kernel, names.dims[axis]);
        state->strands[axis] = (Strand){priority, ONE_ELEMENT, tile,
                                        dim_is_known(tile->loop_tile) &&
                                            is_in_loop_over(kernel, op, names.dims[axis])};
    }
    return state;
}

// A seed covers the dimensions that have a vector shape, and the last `own`, which it gives one.
static void cover(Kernel *kernel, IndexState *state, Shape names, int own) {
    state->covered = shape_new(kernel->cx, names.rank);
    state->covered.rank = 0;
    for (int axis = 0; axis < names.rank; axis++)
        if (axis >= names.rank - own ||
            dim_is_known(tile_of(kernel, names.dims[axis])->vector_shape))
            state->covered.dims[state->covered.rank++] = names.dims[axis];
}

static void plant(Kernel *kernel, const Op *op, Node *node, Shape names, const IndexState *state,
                  Nodes *seeded) {
    if (join_index(kernel, op, node, names, state))
        array_push(kernel->cx->arena, seeded, node);
}

static void seed_matrix(Kernel *kernel, const Op *op, Node *node, int priority, Sequence rows,
                        Sequence columns, Nodes *seeded) {
    Shape names = node->names;
    if (names.rank < 2)
        return;
    IndexState *state = tile_index(kernel, op, names, priority);
    state->strands[names.rank - 2].within = rows;
    state->strands[names.rank - 1].within = columns;
    cover(kernel, state, names, 2);
    plant(kernel, op, node, names, state, seeded);
}

static void seed_mma(Kernel *kernel, const Op *op, const MmaType *type, int priority,
                     Nodes *seeded) {
    Sequence row = mma_row_sequence(type), sum = mma_sum_sequence(type);
    int last = op->inputs.count - 1;
    for (int i = 0; i < last; i++)
        seed_matrix(kernel, op, input_node(kernel, op, i), priority, row,
                    last == 4 && i % 2 ? mma_scale_sequence(type) : mma_k_sequence(type), seeded);
    seed_matrix(kernel, op, input_node(kernel, op, last), priority, sum, row, seeded);
    seed_matrix(kernel, op, result_node(kernel, op), priority, sum, row, seeded);
}

// Unless the op says, the threads along the dimension's axis share its tile.
static Dim elements_to_write(const Kernel *kernel, const Op *op, const DimTiling *tile) {
    const Constraints *constraints = kernel->constraints;
    DimTable *dims = kernel->cx->dims;
    Dim threads = dim_mul(dims, constraints->waves_per_block[tile->axis],
                          tile->axis == 0 ? constraints->tiling.threads_per_wave : 1);
    return positive_attr(op, "elements_per_thread",
                         threads > 0 ? dim_ceil_div(dims, tile->workgroup_tile, threads)
                                     : DIM_UNKNOWN);
}

// A thread's elements lie along the first dimension of stride 1.
static void seed_write(Kernel *kernel, const Op *op, Nodes *seeded) {
    Infer *cx = kernel->cx;
    Node *value = input_node(kernel, op, 0), *memory = input_node(kernel, op, 1);
    Shape names = value->names;
    Dim strides[MAX_RANK];
    if (names.rank < 1 || !kernel->constraints->has_vector_shapes)
        return;
    tiling_strides(cx, &kernel->constraints->tiling, names, strides);
    IndexState *state = tile_index(kernel, op, names, PRIORITY_WRITE);
    for (int axis = 0, contiguous = 0; axis < names.rank; axis++) {
        const DimTiling *tile = state->strands[axis].tile;
        bool holds_elements = strides[axis] == 1 && contiguous++ == 0;
        Dim size =
            holds_elements && dim_is_known(tile->axis) ? elements_to_write(kernel, op, tile) : 1;
        if (!dim_is_known(strides[axis]) || !dim_is_known(size))
            return;
        if (!dim_is_known(tile->axis))
            continue;
        Str offset = tile->axis  ? (Str){0}
                     : size == 1 ? str_of("lane")
                                 : format_text(cx, "{}*lane", size);
        state->strands[axis].within = (Sequence){offset, size, strides[axis]};
    }
    cover(kernel, state, names, 0);
    plant(kernel, op, value, names, state, seeded);
    plant(kernel, op, memory, names, state, seeded);
}

// A captured value is read a tile at a time along the loop's dimension.
static void seed_captures(Kernel *kernel, const Op *op) {
    Dim name = named_dimension(kernel, op, "iterator");
    const DimTiling *tile = tile_of(kernel, name);
    if (!dim_is_known(tile->loop_tile))
        return;
    IndexState *state = index_state_new(kernel, 1);
    state->strands[0] = (Strand){PRIORITY_TILE, ONE_ELEMENT, tile, true};
    for (int i = op->outputs.count; i < op->inputs.count; i++)
        join_index(kernel, op, node_of(kernel, op->regions->inputs.items[i]), SHAPE(name), state);
}

Nodes seed_indices(Kernel *kernel) {
    Nodes seeded = {0};
    int priority = PRIORITY_MMA + (int)kernel->ops.count;
    array_each (each, &kernel->ops) {
        const Op *op = each->op;
        // These are made after indices are inferred, and have none.
        if (each->kind == DIALECT_EXTRACT || each->kind == DIALECT_EXTRACT_SLICE ||
            each->kind == DIALECT_RESHAPE)
            continue;
        for (int i = 0; i < op->outputs.count; i++) {
            Node *result = node_of(kernel, op->outputs.items[i]);
            if (has_names(result))
                join_index(kernel, op, result, result->names,
                           tile_index(kernel, op, result->names, PRIORITY_TILE));
        }
        if (each->kind == DIALECT_ITERATE)
            seed_captures(kernel, op);
        if (each->mma)
            seed_mma(kernel, op, each->mma, --priority, &seeded);
    }
    array_each (each, &kernel->ops) {
        if (each->kind == DIALECT_WRITE)
            seed_write(kernel, each->op, &seeded);
    }
    return seeded;
}

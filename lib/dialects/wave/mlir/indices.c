// Each value's index: the one that is written or, in a kernel without any, the one that its
// seeds spread to it.
#include "dialects/wave/mlir/indices.h"

// Joining

IndexState *index_state_new(Kernel *kernel, int rank) {
    IndexState *state =
        arena_zeroed(kernel->cx->arena, sizeof *state + (size_t)rank * sizeof(Strand));
    for (int axis = 0; axis < rank; axis++)
        state->strands[axis].priority = PRIORITY_ABSENT;
    return state;
}

// A part that is left at its default, 0 or 1, agrees with any other.
static bool sequences_agree(Sequence a, Sequence b) {
    return (!a.offset.size || !b.offset.size || str_equal(a.offset, b.offset)) &&
           (a.size == 1 || b.size == 1 || a.size == b.size) &&
           (a.stride == 1 || b.stride == 1 || a.stride == b.stride);
}

static bool has_terms(const DimTiling *tile) {
    return tile->start.size || tile->trip.size;
}

static bool join_strand(const Op *op, Strand *into, const Strand *other) {
    if (other->priority < into->priority || other->priority == PRIORITY_ABSENT || other->conflict)
        return false;
    if (other->priority > into->priority) {
        *into = *other;
        return true;
    }
    Sequence a = into->within, b = other->within;
    if (into->conflict || !sequences_agree(a, b)) {
        into->conflict = into->conflict ? into->conflict : op;
        return false;
    }
    bool takes_tile = !has_terms(into->tile) && has_terms(other->tile);
    bool takes_trip =
        !into->has_trip && other->has_trip && (takes_tile || into->tile == other->tile);
    into->within = (Sequence){a.offset.size ? a.offset : b.offset, a.size == 1 ? b.size : a.size,
                              a.stride == 1 ? b.stride : a.stride};
    into->tile = takes_tile ? other->tile : into->tile;
    into->has_trip |= takes_trip;
    return takes_tile || takes_trip || a.offset.size != into->within.offset.size ||
           a.size != into->within.size || a.stride != into->within.stride;
}

bool join_index(Kernel *kernel, const Op *op, Node *node, Shape names, const IndexState *state) {
    bool has_changed = false;
    for (int axis = 0; axis < node->names.rank; axis++) {
        int other = name_index(names, node->names.dims[axis]);
        if (other < 0 || state->strands[other].priority == PRIORITY_ABSENT)
            continue;
        if (!node->index)
            node->index = index_state_new(kernel, node->names.rank);
        has_changed |= join_strand(op, &node->index->strands[axis], &state->strands[other]);
    }
    if (!node->index || state->priority <= node->index->priority)
        return has_changed;
    node->index->priority = state->priority;
    node->index->covered = state->covered;
    return true;
}

// Spreading

typedef enum Passage {
    BLOCKED,
    GUARDED, // to a value that the seed covers, and that is no mma's result
    OPEN,
} Passage;

// clang-format off
static const struct {
    Passage forward, backward;
} passages[LINK_KIND_COUNT] = {
    [LINK_SAME]      = {GUARDED, GUARDED},
    [LINK_CONVERT]   = {GUARDED, GUARDED},
    [LINK_READ]      = {GUARDED, GUARDED},
    [LINK_WRITE]     = {OPEN,    OPEN},
    [LINK_PARENT]    = {GUARDED, GUARDED},
    [LINK_REDUCE]    = {GUARDED, GUARDED},
    [LINK_PARTIAL]   = {GUARDED, GUARDED},
    [LINK_INIT]      = {GUARDED, GUARDED},
    [LINK_BROADCAST] = {GUARDED, GUARDED},
    [LINK_PERMUTE]   = {OPEN,    GUARDED},
    [LINK_BITCAST]   = {GUARDED, GUARDED},
    [LINK_ENTER]     = {OPEN,    GUARDED},
    [LINK_AROUND]    = {OPEN,    BLOCKED},
    [LINK_LEAVE]     = {OPEN,    GUARDED},
    [LINK_SKIP]      = {OPEN,    BLOCKED},
    [LINK_BRANCH]    = {OPEN,    OPEN},
};
// clang-format on

static bool may_take(const Node *to, const IndexState *state) {
    return !to->index || (!to->is_mma_result && (state->priority == PRIORITY_TILE ||
                                                 names_contain(state->covered, to->names)));
}

// A write propagates an index between its memory and its value only if their sequences of equal
// priority agree. Here all mma ops count as one priority.
static bool may_share(const Node *a, const Node *b) {
    for (int axis = 0; a->index && b->index && axis < a->names.rank; axis++) {
        int other = name_index(b->names, a->names.dims[axis]);
        if (other < 0)
            continue;
        const Strand *first = &a->index->strands[axis], *second = &b->index->strands[other];
        bool are_equals = first->priority == second->priority ||
                          (first->priority >= PRIORITY_MMA && second->priority >= PRIORITY_MMA);
        if (are_equals && !sequences_agree(first->within, second->within))
            return false;
    }
    return !b->index || may_take(b, b->index);
}

static IndexState *copy_of(Kernel *kernel, const Node *node) {
    return arena_copy(kernel->cx->arena, node->index,
                      sizeof(IndexState) + (size_t)node->names.rank * sizeof(Strand));
}

// Strides stay with the axes, and not with the names.
static const IndexState *permuted(Kernel *kernel, const Node *from, const Node *to) {
    IndexState *state = copy_of(kernel, from);
    for (int axis = 0; axis < from->names.rank; axis++) {
        int other = name_index(from->names, shape_dim(to->names, axis));
        if (other >= 0 && from->index->strands[other].priority != PRIORITY_ABSENT)
            state->strands[axis].within.stride = from->index->strands[other].within.stride;
    }
    return state;
}

static const IndexState *outside_loop(Kernel *kernel, const Node *from, const Op *loop) {
    const DimTiling *tile =
        tiling_of(&kernel->constraints->tiling, named_dimension(kernel, loop, "iterator"));
    IndexState *state = copy_of(kernel, from);
    for (int axis = 0; axis < from->names.rank; axis++)
        state->strands[axis].has_trip &= state->strands[axis].tile != tile;
    return state;
}

// The scaled dimension takes the other's offset and a scaled size, but any seed overrides them.
static void flow_through_bitcast(Kernel *kernel, const Link *link, const Node *from, Node *to,
                                 int from_bits, int to_bits) {
    int axis = scaled_axis(kernel, link->op);
    if (axis < 0 || from->names.rank != to->names.rank)
        return;
    IndexState *state = copy_of(kernel, from);
    Strand *strand = &state->strands[axis];
    Dim bits = dim_mul(kernel->cx->dims, strand->within.size, from_bits);
    bool is_decided = strand->priority > PRIORITY_TILE && bits >= to_bits;
    strand->priority = is_decided ? PRIORITY_TILE : PRIORITY_ABSENT;
    strand->within.size = bits / to_bits;
    state->covered = to->names;
    if (join_index(kernel, link->op, to, to->names, state))
        node_changed(kernel, to);
}

static void flow_index(Kernel *kernel, const Link *link, const Node *from, Node *to) {
    const TypeTable *types = kernel->cx->types;
    bool is_forward = to == link->to;
    Passage passage = is_forward ? passages[link->kind].forward : passages[link->kind].backward;
    const IndexState *state = from->index;
    if (!state || !has_names(to) || passage == BLOCKED || kernel->is_refused[link->op->id])
        return;
    int from_bits = dtype_info(types, from->written->dtype)->bits,
        to_bits = dtype_info(types, to->written->dtype)->bits;
    if (link->kind == LINK_BITCAST && from_bits != to_bits) {
        if (from_bits && to_bits)
            flow_through_bitcast(kernel, link, from, to, from_bits, to_bits);
        return;
    }
    if ((passage == GUARDED && !may_take(to, state)) ||
        (link->kind == LINK_WRITE && !may_share(from, to)))
        return;
    if (link->kind == LINK_PERMUTE)
        state = permuted(kernel, from, to);
    else if (link->kind == (is_forward ? LINK_LEAVE : LINK_ENTER))
        state = outside_loop(kernel, from, link->op);
    if (join_index(kernel, link->op, to, from->names, state))
        node_changed(kernel, to);
}

// The answer

static void publish(Kernel *kernel, const Node *node, bool *has_reported) {
    ThreadShapes *results = kernel->results;
    Sequence sequences[MAX_RANK];
    for (int axis = 0; axis < node->names.rank; axis++) {
        const Strand *strand = &node->index->strands[axis];
        if (strand->priority == PRIORITY_ABSENT)
            return;
        if (strand->conflict) {
            // A conflict recurs at every value between its two seeds, so only the first is
            // reported.
            if (!*has_reported)
                refuse(kernel, strand->conflict, "thread-shape-conflict",
                       "gives `{}` two indices of one priority that differ along {}",
                       node->value->name, node->names.dims[axis]);
            *has_reported = results->holdings[node->value->id].is_refused = true;
            return;
        }
        Str start = offset_sum(results, strand->tile->start,
                               strand->has_trip ? strand->tile->trip : (Str){0});
        sequences[axis] = strand->within;
        sequences[axis].offset = offset_sum(results, start, strand->within.offset);
    }
    set_index(results, node->value, node->names, sequences);
}

static void publish_written(Kernel *kernel, const Node *node, const Attr *index) {
    Sequence sequences[MAX_RANK];
    uint64_t found = 0;
    for (int i = 0; i < index->count; i++) {
        int axis = name_index(node->names, wave_name(kernel->cx, index->items[i].name));
        if (axis < 0)
            continue;
        sequences[axis] = written_sequence(kernel->constraints, &index->items[i]);
        found |= (uint64_t)(sequences[axis].size > 0) << axis;
    }
    if (__builtin_popcountll(found) == node->names.rank)
        set_index(kernel->results, node->value, node->names, sequences);
}

// A value has the index on its own op, or else the first on an op that uses it. Returns whether
// any op has one.
static bool take_written_indices(Kernel *kernel) {
    bool has_any = false;
    array_each (each, &kernel->ops) {
        const Attr *index;
        const Node *node;
        for (int slot = 0;
             (index = written_index(each->op, slot)) && (node = indexed_node(kernel, each, slot));
             slot++) {
            has_any = true;
            if (!kernel->results->holdings[node->value->id].index)
                publish_written(kernel, node, index);
        }
    }
    return has_any;
}

static void flow_except_through_writes(Kernel *kernel, const Link *link, const Node *from,
                                       Node *to) {
    if (link->kind != LINK_WRITE)
        flow_index(kernel, link, from, to);
}

// Higher priorities spread first, so that a value seldom changes twice. Writes come last: a kernel
// changes a layout by writing a value and reading it back, so a memory's readers must be known.
void infer_indices(Kernel *kernel) {
    if (take_written_indices(kernel) || !kernel->constraints->has_hardware)
        return;
    Nodes seeded = seed_indices(kernel);
    array_each (node, &seeded) {
        node_changed(kernel, *node);
        follow_links(kernel, flow_except_through_writes);
    }
    array_each (node, &kernel->members) {
        node_changed(kernel, *node);
    }
    follow_links(kernel, flow_index);
    bool has_reported = false;
    array_each (node, &kernel->members) {
        // A memory has the indices of all its accesses, which need not agree.
        if ((*node)->index && (!(*node)->is_memory || (*node)->value->op))
            publish(kernel, *node, (*node)->is_memory ? &(bool){true} : &has_reported);
    }
}

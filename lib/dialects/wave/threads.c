// Which elements of each value one thread holds, in the JSON form.
//
// Along each dimension that is an index sequence: an offset, a size and a stride. The seeds, which
// are the `mma` ops or else the reads and writes, fix sequences that spread to their neighbours,
// first come first served. A thread shape is the sizes. Where the operands of a binary op then
// disagree, one is broadcast or the op is refused.
#include "dialects/wave/ops.h"
#include "dialects/wave/tiling.h"
#include "dialects/wave/wave.h"
#include "infer/pass.h"

// A sequence for each of some dimensions.
typedef struct Pattern {
    Shape names;
    Sequence *sequences;
} Pattern;

// A value in registers, or a write.
typedef struct Node {
    Pattern index; // of unknown rank after an error
    const Op *op;  // NULL for a loop body's input
    const Value *value;
    const Value *source;      // a body input's initial value, or a loop result's yielded value
    const struct Node *shown; // whose sequences it reports: itself, or what a loop result yields
    WaveOp kind;
    bool is_seed, is_claimed;
} Node;

typedef struct Visit {
    Node *node;
    const Pattern *pattern;
} Visit;

typedef struct Kernel {
    Infer *cx;
    const Analysis *analysis;
    const UseDef *use_def;
    Tiling tiling;
    Node **by_value, **by_op; // NULL for a memory, a loop, or what is not Wave's
    Array(Node *) order;      // of ops: as written, with loop bodies before the ops around them
    Array(Visit) queue;
    ThreadShapes *results;
    bool has_mma;
    bool *is_refused; // by op id: it has had its error
} Kernel;

static Pattern *pattern_new(Infer *cx, Shape names) {
    Pattern *pattern = arena_new(cx->arena, Pattern);
    pattern->names = shape_copy(cx, names);
    pattern->sequences = arena_raw_array(cx->arena, Sequence, names.rank > 0 ? names.rank : 0);
    for (int axis = 0; axis < names.rank; axis++)
        pattern->sequences[axis] = ONE_ELEMENT;
    return pattern;
}

static void pattern_push(Pattern *pattern, Dim name, Sequence sequence) {
    pattern->names.dims[pattern->names.rank] = name;
    pattern->sequences[pattern->names.rank++] = sequence;
}

// An empty one with room for these names.
static Pattern *pattern_within(Infer *cx, Shape names) {
    Pattern *pattern = pattern_new(cx, names);
    pattern->names.rank = 0;
    return pattern;
}

static Sequence sequence_along(const Pattern *pattern, Dim name) {
    int axis = name_index(pattern->names, name);
    return axis < 0 ? ONE_ELEMENT : pattern->sequences[axis];
}

static bool is_known(const Node *node) {
    return node && node->index.names.rank != RANK_UNKNOWN;
}

static Node *node_of(const Kernel *kernel, const Value *value) {
    return value ? kernel->by_value[value->id] : NULL;
}

// Nodes

static Node *node_new(Kernel *kernel, const Op *op, Shape names) {
    Node *node = arena_new(kernel->cx->arena, Node);
    *node = (Node){.index = *pattern_new(kernel->cx, names), .op = op, .shown = node};
    return node;
}

static Node *add_value(Kernel *kernel, const Value *value, const Value *source) {
    if (!value)
        return NULL;
    const Type *type = kernel->analysis->values[value->id].type;
    Node *node = node_new(kernel, value->op, wave_names(value, type));
    node->value = value;
    node->source = source;
    return kernel->by_value[value->id] = node;
}

static void add_loop(Kernel *kernel, const Op *op) {
    for (int i = 0; op->regions && i < op->inputs.count; i++) {
        add_value(kernel, values_at(op->regions->inputs, i), op->inputs.items[i]);
        add_value(kernel, values_at(op->outputs, i), values_at(op->regions->outputs, i));
    }
}

static void add_op(Kernel *kernel, const Op *op, WaveOp kind) {
    Node *node = NULL;
    if (kind != WAVE_WRITE) {
        node = add_value(kernel, values_at(op->outputs, 0), NULL);
    } else if (!kernel->is_refused[op->id]) {
        pass_at_op(kernel->cx, op);
        node = node_new(kernel, op, wave_access_names(kernel->cx));
    }
    if (!node)
        return;
    node->kind = kind;
    kernel->has_mma |= kind == WAVE_MMA;
    kernel->by_op[op->id] = node;
    array_push(kernel->cx->arena, &kernel->order, node);
}

static void add_region(Kernel *kernel, const Region *region) {
    region_each_op (op, region) {
        for (const Region *inner = op->regions; inner; inner = inner->next)
            add_region(kernel, inner);
    }
    region_each_op (op, region) {
        const OpRule *rule = pass_rule(kernel->analysis, op, &wave_json_dialect);
        if (rule && rule->variant == WAVE_ITERATE)
            add_loop(kernel, op);
        else if (rule && kernel->analysis->ops[op->id].op)
            add_op(kernel, op, rule->variant);
    }
}

// Inner loops come first, since an outer one may yield their results.
static void show_yielded_values(Kernel *kernel, const Region *region) {
    region_each_op (op, region) {
        for (const Region *inner = op->regions; inner; inner = inner->next)
            show_yielded_values(kernel, inner);
        for (int i = 0; i < op->outputs.count; i++) {
            Node *result = node_of(kernel, op->outputs.items[i]);
            if (result && node_of(kernel, result->source))
                result->shown = node_of(kernel, result->source)->shown;
        }
    }
}

// Propagation

static void enqueue(Kernel *kernel, Node *node, const Pattern *pattern) {
    if (is_known(node) && !node->is_claimed)
        array_push(kernel->cx->arena, &kernel->queue, (Visit){node, pattern});
}

static Node *user_of(const Kernel *kernel, const Use *use) {
    const OpRule *rule = use->op ? pass_rule(kernel->analysis, use->op, &wave_json_dialect) : NULL;
    if (!rule || rule->variant != WAVE_ITERATE || !use->op->regions)
        return rule ? kernel->by_op[use->op->id] : NULL;
    Values linked = use->is_output ? use->op->outputs : use->op->regions->inputs;
    return node_of(kernel, values_at(linked, use->index));
}

static void enqueue_neighbours(Kernel *kernel, const Node *node, const Pattern *pattern) {
    if (node->source)
        enqueue(kernel, node_of(kernel, node->source), pattern);
    for (int i = 0; !node->source && node->op && i < node->op->inputs.count; i++)
        enqueue(kernel, node_of(kernel, node->op->inputs.items[i]), pattern);
    if (!node->value)
        return;
    value_each_use (use, kernel->use_def, node->value) {
        enqueue(kernel, user_of(kernel, use), pattern);
    }
}

// Whether the node's wide dimensions are a subset or a superset of the pattern's.
static bool pattern_fits(const Kernel *kernel, const Node *node, const Pattern *pattern) {
    Dim names[MAX_RANK];
    Shape wide = {0, names};
    for (int axis = 0; axis < node->index.names.rank; axis++) {
        Dim name = node->index.names.dims[axis];
        Dim vector_shape = tiling_of(&kernel->tiling, name)->vector_shape;
        if (vector_shape != 0 && vector_shape != 1)
            names[wide.rank++] = name;
    }
    return names_contain(pattern->names, wide) || names_contain(wide, pattern->names);
}

// Without the dimensions that the permute lacks. Strides stay with the axes, not with the names.
static const Pattern *permuted(const Kernel *kernel, const Node *node, const Pattern *pattern) {
    const Node *operand = node_of(kernel, node->op->inputs.items[0]);
    Shape after = node->index.names, before = is_known(operand) ? operand->index.names : after;
    Pattern *kept = pattern_within(kernel->cx, after);
    for (int axis = 0; axis < before.rank && axis < after.rank; axis++) {
        if (name_index(pattern->names, before.dims[axis]) < 0)
            continue;
        Sequence sequence = sequence_along(pattern, before.dims[axis]);
        sequence.stride = sequence_along(pattern, after.dims[axis]).stride;
        pattern_push(kept, before.dims[axis], sequence);
    }
    return kept;
}

static void spread(Kernel *kernel, const Node *seed) {
    for (size_t i = 0; i < kernel->queue.count; i++) {
        Node *node = kernel->queue.items[i].node;
        const Pattern *pattern = kernel->queue.items[i].pattern;
        budget_spend(kernel->cx->arena->budget, 1);
        if (node->is_claimed || (node->is_seed && node != seed) ||
            (node->kind != WAVE_MMA && !pattern_fits(kernel, node, pattern)))
            continue;
        node->is_claimed = true;
        if (node->kind == WAVE_PERMUTE)
            pattern = permuted(kernel, node, pattern);
        for (int axis = 0; axis < node->index.names.rank; axis++)
            node->index.sequences[axis] = sequence_along(pattern, node->index.names.dims[axis]);
        enqueue_neighbours(kernel, node, pattern);
    }
    kernel->queue.count = 0;
}

static void seed_mma(Kernel *kernel, Node *seed) {
    Mma mma;
    if (!wave_decode_mma(kernel->cx, &mma))
        return;
    Pattern *factor = pattern_new(kernel->cx, SHAPE(mma.m, mma.n, mma.k));
    Pattern *sum = pattern_new(kernel->cx, factor->names);
    factor->sequences[0] = factor->sequences[1] = sum->sequences[1] = mma_row_sequence(mma.type);
    factor->sequences[2] = sum->sequences[2] = mma_k_sequence(mma.type);
    sum->sequences[0] = mma_sum_sequence(mma.type);
    for (int i = 0; i < 3; i++)
        enqueue(kernel, node_of(kernel, seed->op->inputs.items[i]), i < 2 ? factor : sum);
    enqueue(kernel, seed, sum);
}

static void seed_access(Kernel *kernel, Node *seed) {
    Infer *cx = kernel->cx;
    int64_t elements = attr_int(cx, "elements_per_thread", 0);
    if (elements < 1) {
        invalid_op(cx, "needs `elements_per_thread`, since no `mma` decides it");
        seed->index.names = shape_unknown();
        return;
    }
    Pattern *pattern = pattern_within(cx, seed->index.names);
    Dim strides[MAX_RANK], holder = DIM_UNKNOWN;
    tiling_strides(cx, &kernel->tiling, seed->index.names, strides);
    for (int axis = seed->index.names.rank - 1; axis >= 0; axis--) {
        Dim name = seed->index.names.dims[axis];
        const DimTiling *dim = tiling_of(&kernel->tiling, name);
        int64_t size = strides[axis] == 1 ? elements : 1;
        if (dim_is_known(dim->axis)) {
            Str offset = size > 1 ? format_text(cx, "{}*tid{}", size, dim->axis)
                                  : format_text(cx, "tid{}", dim->axis);
            pattern_push(pattern, name, (Sequence){offset, size, strides[axis]});
            if (size > 1 && dim_is_known(holder))
                report_warning(cx, "elements-on-two-dims",
                               "gives a thread {} elements along both {} and {}", size, name,
                               holder);
            holder = size > 1 ? name : holder;
        }
    }
    enqueue(kernel, seed, pattern);
}

static void propagate(Kernel *kernel) {
    array_each (node, &kernel->order) {
        WaveOp kind = (*node)->kind;
        (*node)->is_seed =
            kernel->has_mma ? kind == WAVE_MMA : kind == WAVE_READ || kind == WAVE_WRITE;
    }
    array_each (node, &kernel->order) {
        if (!(*node)->is_seed || !is_known(*node) || kernel->is_refused[(*node)->op->id])
            continue;
        pass_at_op(kernel->cx, (*node)->op);
        (kernel->has_mma ? seed_mma : seed_access)(kernel, *node);
        spread(kernel, *node);
    }
}

// Discrepancies

static Sequence shown_along(const Node *node, Dim name) {
    return sequence_along(&node->shown->index, name);
}

static Index shown_index(const Infer *cx, const Node *node) {
    Shape names = node->index.names;
    Sequence *sequences = arena_raw_array(cx->arena, Sequence, names.rank);
    for (int axis = 0; axis < names.rank; axis++)
        sequences[axis] = shown_along(node, names.dims[axis]);
    return (Index){names, sequences};
}

static Str thread_shape(const Infer *cx, const Node *node) {
    Buffer out = {cx->arena};
    put_thread_shape(&out, cx->dims, shown_index(cx, node));
    return buffer_str(&out);
}

typedef struct Widest {
    Dim name;
    int64_t size;
} Widest;

// The last on ties.
static Widest widest_of(const Node *node) {
    Widest widest = {DIM_UNKNOWN, 1};
    for (int axis = 0; axis < node->index.names.rank; axis++) {
        Dim name = node->index.names.dims[axis];
        if (shown_along(node, name).size >= widest.size)
            widest = (Widest){name, shown_along(node, name).size};
    }
    return widest;
}

static bool can_broadcast(Shape narrow, Shape wide, Dim name) {
    int lacked = 0;
    for (int axis = 0; axis < wide.rank; axis++)
        lacked += name_index(narrow, wide.dims[axis]) < 0;
    return name == shape_dim(narrow, -1) || name == shape_dim(wide, -1) ||
           (lacked == 1 && name_index(narrow, name) < 0);
}

static void resolve_binary(Kernel *kernel, Node *node) {
    Infer *cx = kernel->cx;
    const Node *operands[] = {node_of(kernel, node->op->inputs.items[0]),
                              node_of(kernel, node->op->inputs.items[1])};
    if (!is_known(operands[0]) || !is_known(operands[1]))
        return;
    Widest a = widest_of(operands[0]), b = widest_of(operands[1]);
    if (a.size == b.size && (a.size == 1 || a.name == b.name))
        return;

    pass_at_op(cx, node->op);
    int narrow = a.size > b.size;
    Widest along = narrow ? a : b;
    Shape names = operands[narrow]->index.names;
    bool are_both_wide = a.size > 1 && b.size > 1;
    if (are_both_wide || !can_broadcast(names, operands[!narrow]->index.names, along.name)) {
        report_error(cx, "thread-shape-conflict",
                     "cannot combine `{}` and `{}`: their thread shapes are {} and {}",
                     input_name(cx, 0), input_name(cx, 1), thread_shape(cx, operands[0]),
                     thread_shape(cx, operands[1]));
        report_detail(cx,
                      are_both_wide
                          ? MESSAGE("note: only an operand with one element a thread is broadcast")
                          : MESSAGE("note: {} is neither a last dimension, nor the only one "
                                    "that `{}` lacks",
                                    along.name, input_name(cx, narrow)));
        return;
    }
    if (name_index(names, along.name) >= 0)
        report_warning(cx, "broadcast-along-own-dim",
                       "broadcasts `{}` along {}, which it already has: one of its elements stands "
                       "for {}",
                       input_name(cx, narrow), along.name, along.size);
    array_push(cx->arena, &kernel->results->broadcasts,
               (Broadcast){node->op, narrow, along.name, along.size});
    int axis = name_index(node->index.names, along.name);
    if (axis >= 0)
        node->index.sequences[axis] = shown_along(operands[!narrow], along.name);
}

static void check_unary(const Kernel *kernel, const Node *node) {
    Infer *cx = kernel->cx;
    const Node *operand = node_of(kernel, node->op->inputs.items[0]);
    for (int axis = 0; is_known(operand) && axis < node->index.names.rank; axis++) {
        Dim name = node->index.names.dims[axis];
        if (shown_along(node, name).size == shown_along(operand, name).size)
            continue;
        pass_at_op(cx, node->op);
        report_warning(cx, "thread-shape-change",
                       "has the thread shape {}, but its operand `{}` has {}",
                       thread_shape(cx, node), input_name(cx, 0), thread_shape(cx, operand));
        return;
    }
}

static void resolve(Kernel *kernel) {
    propagate(kernel);
    array_each (node, &kernel->order) {
        if ((*node)->kind == WAVE_BINARY && is_known(*node))
            resolve_binary(kernel, *node);
    }
    array_each (node, &kernel->order) {
        if ((*node)->kind == WAVE_UNARY || (*node)->kind == WAVE_PERMUTE)
            check_unary(kernel, *node);
    }
}

static void publish(Kernel *kernel, const Node *node) {
    Sequence sequences[MAX_RANK];
    for (int axis = 0; axis < node->index.names.rank; axis++) {
        const DimTiling *tile = tiling_of(&kernel->tiling, node->index.names.dims[axis]);
        Str start = offset_sum(kernel->results, tile->start, tile->trip);
        sequences[axis] = shown_along(node, node->index.names.dims[axis]);
        sequences[axis].offset = offset_sum(kernel->results, start, sequences[axis].offset);
    }
    set_index(kernel->results, node->value, node->index.names, sequences);
}

void analyze_json_kernel(ThreadShapes *shapes) {
    Infer *cx = shapes->cx;
    const Graph *graph = cx->graph;
    Kernel kernel = {
        .cx = cx,
        .analysis = pass_analysis(cx),
        .use_def = use_def_of(graph),
        .by_value = arena_array(cx->arena, Node *, graph->value_count),
        .by_op = arena_array(cx->arena, Node *, graph->op_count),
        .results = shapes,
        .is_refused = refused_ops(cx),
    };
    array_each (function, &graph->functions) {
        add_region(&kernel, &(*function)->body);
        show_yielded_values(&kernel, &(*function)->body);
    }
    if (!kernel.order.count)
        return;

    pass_at_op(cx, kernel.order.items[0]->op);
    bool is_tiled = tiling_read(cx, &kernel.tiling);
    if (is_tiled)
        resolve(&kernel);
    for (uint32_t id = 0; id < graph->value_count; id++) {
        const Node *node = kernel.by_value[id];
        if (is_tiled && is_known(node) && is_known(node->shown))
            publish(&kernel, node);
        else
            shapes->holdings[id].is_refused = node != NULL;
    }
}

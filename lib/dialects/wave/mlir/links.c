// The links that each op makes, and the worklist that follows them.
#include "dialects/wave/mlir/kernel.h"

enum { SAME_ALL = SAME_SHAPE | SAME_DTYPE | SAME_ELEMENTS };

const unsigned link_traits[LINK_KIND_COUNT] = {
    [LINK_SAME] = SAME_ALL,
    [LINK_CONVERT] = SAME_SHAPE | SAME_ELEMENTS,
    [LINK_SLICE] = SAME_SHAPE | SAME_DTYPE,
    [LINK_SUM] = SAME_SHAPE | SAME_DTYPE,
    [LINK_READ] = SAME_DTYPE,
    [LINK_WRITE] = SAME_DTYPE,
    [LINK_REDUCE] = SAME_DTYPE,
    [LINK_INIT] = SAME_ALL,
    [LINK_BROADCAST] = SAME_DTYPE,
    [LINK_PERMUTE] = SAME_DTYPE | SAME_ELEMENTS,
    [LINK_RESHAPE] = SAME_DTYPE,
    [LINK_ENTER] = SAME_ALL,
    [LINK_AROUND] = SAME_ALL,
    [LINK_LEAVE] = SAME_ALL,
    [LINK_SKIP] = SAME_ALL,
    [LINK_BRANCH] = SAME_ALL,
};

static void add_link(Kernel *kernel, LinkKind kind, const Op *op, const Value *from,
                     const Value *to) {
    Node *a = node_of(kernel, from), *b = node_of(kernel, to);
    Link *link = arena_new(kernel->cx->arena, Link);
    *link = (Link){kind, op, a, b, a->first_out, b->first_in};
    a->first_out = b->first_in = link;
    array_push(kernel->cx->arena, &kernel->links, link);
}

// The operands from `first` to before `end`, each with the result.
static void link_to_result(Kernel *kernel, LinkKind kind, const Op *op, int first, int end) {
    for (int i = first; i < end; i++)
        add_link(kernel, kind, op, op->inputs.items[i], op->outputs.items[0]);
}

static void link_loop(Kernel *kernel, const Op *op) {
    const Region *body = op->regions;
    for (int i = 0; i < op->inputs.count; i++)
        add_link(kernel, LINK_ENTER, op, op->inputs.items[i], body->inputs.items[i]);
    for (int i = 0; i < op->outputs.count; i++) {
        add_link(kernel, LINK_SKIP, op, op->inputs.items[i], op->outputs.items[i]);
        add_link(kernel, LINK_LEAVE, op, body->outputs.items[i], op->outputs.items[i]);
        add_link(kernel, LINK_AROUND, op, body->outputs.items[i], body->inputs.items[i]);
    }
}

void link_op(Kernel *kernel, const KernelOp *each) {
    // For the ops that link every operand to the result in one way.
    static const LinkKind kinds[DIALECT_OP_COUNT] = {
        [DIALECT_ELEMENTWISE] = LINK_SAME,    [DIALECT_RECIPROCAL] = LINK_SAME,
        [DIALECT_CAST] = LINK_CONVERT,        [DIALECT_APPLY_EXPR] = LINK_CONVERT,
        [DIALECT_BITCAST] = LINK_BITCAST,     [DIALECT_BROADCAST] = LINK_BROADCAST,
        [DIALECT_PERMUTE] = LINK_PERMUTE,     [DIALECT_RESHAPE] = LINK_RESHAPE,
        [DIALECT_EXTRACT_SLICE] = LINK_SLICE, [DIALECT_READ] = LINK_READ,
        [DIALECT_ALLOCATE] = LINK_PARENT,
    };
    const Op *op = each->op;
    int count = op->inputs.count;
    if (each->kind == DIALECT_READ || each->kind == DIALECT_WRITE)
        input_node(kernel, op, -1)->is_memory = true;
    switch (each->kind) {
    case DIALECT_SELECT:
        link_to_result(kernel, LINK_SAME, op, 1, count);
        link_to_result(kernel, LINK_CONVERT, op, 0, 1);
        break;
    case DIALECT_REDUCTION:
        link_to_result(kernel, LINK_INIT, op, count - 1, count);
        link_to_result(kernel, LINK_REDUCE, op, 0, count - 1);
        for (int i = 0; i < count - 1; i++)
            add_link(kernel, LINK_PARTIAL, op, op->inputs.items[i], op->inputs.items[count - 1]);
        break;
    case DIALECT_MMA:
        result_node(kernel, op)->is_mma_result = true;
        link_to_result(kernel, LINK_SUM, op, count - 1, count);
        break;
    case DIALECT_WRITE:
        add_link(kernel, LINK_WRITE, op, op->inputs.items[1], op->inputs.items[0]);
        break;
    case DIALECT_ITERATE:
        link_loop(kernel, op);
        break;
    case DIALECT_EXTRACT:
    case DIALECT_REGISTER:
        break;
    default:
        link_to_result(kernel, kinds[each->kind], op, 0, count);
    }
}

// A branch's last operands are the arguments of its successors, in order.
static void link_branch(Kernel *kernel, const Op *op, const Region **blocks, size_t block_count) {
    const Attr *successors = attrs_find(op->attrs, "successors");
    int operand = op->inputs.count;
    for (int i = successors && successors->kind == ATTR_INTS ? successors->count : 0; i--;) {
        if ((uint64_t)successors->ints[i] >= block_count)
            return;
        Values arguments = blocks[successors->ints[i]]->inputs;
        for (int j = arguments.count; j-- && operand--;) {
            const Value *passed = op->inputs.items[operand];
            if (passed && node_of(kernel, passed)->value && arguments.items[j])
                add_link(kernel, LINK_BRANCH, op, passed, arguments.items[j]);
        }
        if (operand < 0)
            return;
    }
}

void link_branches(Kernel *kernel, const Region *region) {
    Array(const Region *) blocks = {0};
    for (const Region *block = region; block; block = block->next_block)
        array_push(kernel->cx->arena, &blocks, block);
    array_each (block, &blocks) {
        if ((*block)->last && str_is((*block)->last->kind->domain, "cf"))
            link_branch(kernel, (*block)->last, blocks.items, blocks.count);
    }
}

// The worklist

void node_changed(Kernel *kernel, Node *node) {
    if (!node->is_queued)
        array_push(kernel->cx->arena, &kernel->queue, node);
    node->is_queued = true;
}

void follow_links(Kernel *kernel, Flow *flow) {
    Budget *budget = kernel->cx->arena->budget;
    for (size_t i = 0; i < kernel->queue.count; i++) {
        Node *node = kernel->queue.items[i];
        node->is_queued = false;
        for (const Link *link = node->first_out; link;
             link = link->next_out, budget_spend(budget, 1))
            flow(kernel, link, node, link->to);
        for (const Link *link = node->first_in; link; link = link->next_in, budget_spend(budget, 1))
            flow(kernel, link, node, link->from);
    }
    kernel->queue.count = 0;
}

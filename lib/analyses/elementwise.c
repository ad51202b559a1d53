// Groups of elementwise ops, in any dialect.
//
// A dependence is a *link* if it joins two elementwise ops of one block whose results provably have
// one shape. Groups grow along links, and the graph of groups must stay without a cycle. Each op
// gets a *level* that never falls along a dependence and rises along any that is no link, so all
// links within a level can be merged unchecked. Each link between levels is then merged unless a
// search finds another path between its ends; levels bound that search.
#include "analyses/elementwise.h"

#include "infer/passes/groups.h"

// All searches share one budget of steps, which keeps the pass linear. A search that runs out
// leaves its two groups unmerged.
enum { FIRST_ALLOWANCE = 1 << 20, ALLOWANCE_PER_LINK = 128, MAX_ROUNDS = 4 };

typedef struct Edge {
    uint32_t from, to; // op ids
    struct Edge *next;
} Edge;

// A node of the dependence graph: an op or, for a set's representative, its whole group.
typedef struct Node {
    Edge *first, *last; // to what depends on it
    uint32_t level;
    size_t last_search;
} Node;

typedef struct Grouper {
    Infer *cx;
    const Analysis *analysis;
    const UseDef *use_def;
    Sets sets;
    bool *is_elementwise; // by op id
    Node *nodes;          // likewise
    Array(const Edge *) links;
    Array(uint32_t) reached;
    size_t searches, allowance;
} Grouper;

static bool is_elementwise(const Analysis *analysis, const Op *op) {
    const OpRule *rule = analysis->rules[op->kind->id].rule;
    return rule && rule->flags & OP_ELEMENTWISE && analysis->ops[op->id].op &&
           values_at(op->outputs, 0) && analysis->values[op->outputs.items[0]->id].value;
}

static const ValueResult *result_of(const Grouper *grouper, const Op *op) {
    return &grouper->analysis->values[op->outputs.items[0]->id];
}

static bool is_link(const Grouper *grouper, const Op *from, const Op *to) {
    if (!grouper->is_elementwise[from->id] || !grouper->is_elementwise[to->id])
        return false;
    const ValueResult *a = result_of(grouper, from), *b = result_of(grouper, to);
    // With one operand there is nothing to broadcast with, whatever its shape is.
    if (a->next || b->next || !a->type->is_complete || !b->type->is_complete)
        return to->inputs.count == 1;
    Shape left = a->type->shape, right = b->type->shape;
    for (int axis = 0; axis < left.rank && left.rank == right.rank; axis++)
        if (left.dims[axis] != right.dims[axis] &&
            cond_eq(grouper->cx->dims, left.dims[axis], right.dims[axis]) != COND_TRUE)
            return false;
    return left.rank == right.rank;
}

static void append_edges(Node *node, Edge *first, Edge *last) {
    if (!first)
        return;
    *(node->last ? &node->last->next : &node->first) = first;
    node->last = last;
}

static void add_dependence(Grouper *grouper, const Op *from, const Op *to, bool links) {
    Edge *edge = arena_new(grouper->cx->arena, Edge);
    *edge = (Edge){from->id, to->id, NULL};
    append_edges(&grouper->nodes[from->id], edge, edge);
    uint32_t level = grouper->nodes[from->id].level + !links;
    if (grouper->nodes[to->id].level < level)
        grouper->nodes[to->id].level = level;
    if (links)
        array_push(grouper->cx->arena, &grouper->links, edge);
}

// A use inside a region is a use by the op that holds the region.
static void add_users(Grouper *grouper, const Value *result) {
    const OpSite *sites = grouper->use_def->op_sites;
    value_each_use (use, grouper->use_def, result) {
        const Op *user = use->op;
        while (user && sites[user->id].block != sites[result->op->id].block)
            user = sites[user->id].parent;
        if (user && user != result->op)
            add_dependence(grouper, result->op, user,
                           user == use->op && !use->is_output &&
                               is_link(grouper, result->op, user));
    }
}

static void add_block(Grouper *grouper, const Region *block) {
    // An op without results is there for its effect, such as a store that a later load may see.
    const Op *last_effect = NULL;
    region_each_op (op, block) {
        if (last_effect && !grouper->is_elementwise[op->id])
            add_dependence(grouper, last_effect, op, false);
        if (op->outputs.count == 0)
            last_effect = op;
        for (int i = 0; i < op->outputs.count; i++)
            if (op->outputs.items[i])
                add_users(grouper, op->outputs.items[i]);
    }
}

static void merge(Grouper *grouper, uint32_t from, uint32_t to) {
    uint32_t kept = sets_join(grouper->sets, from, to);
    const Node *gone = &grouper->nodes[kept == from ? to : from];
    append_edges(&grouper->nodes[kept], gone->first, gone->last);
    grouper->nodes[kept].level = grouper->nodes[to].level;
}

// Adds to `reached` what depends on `group`, up to the level of `to`. False if that shows a path
// from `from` to `to` through a third group, or the allowance runs out.
static bool search_from(Grouper *grouper, uint32_t group, uint32_t from, uint32_t to) {
    Node *node = &grouper->nodes[group];
    for (Edge **at = &node->first; *at;) {
        if (grouper->allowance == 0)
            return false;
        grouper->allowance--;
        uint32_t target = sets_find(grouper->sets, (*at)->to);
        if (target == group && (*at)->next) {
            *at = (*at)->next; // unlink an edge that is now inside the group
            continue;
        }
        at = &(*at)->next;
        Node *next = &grouper->nodes[target];
        if (target == to && group != from)
            return false;
        if (target != to && target != group && next->last_search != grouper->searches &&
            next->level <= grouper->nodes[to].level) {
            next->last_search = grouper->searches;
            array_push(grouper->cx->arena, &grouper->reached, target);
        }
    }
    return true;
}

static bool merge_unless_cyclic(Grouper *grouper, uint32_t from, uint32_t to) {
    budget_spend(grouper->cx->arena->budget, 1);
    grouper->allowance += ALLOWANCE_PER_LINK;
    grouper->searches++;
    grouper->reached.count = 0;
    array_push(grouper->cx->arena, &grouper->reached, from);
    for (size_t i = 0; i < grouper->reached.count; i++)
        if (!search_from(grouper, grouper->reached.items[i], from, to))
            return false;
    // What depends on `from` now depends on `to` too.
    array_each (group, &grouper->reached) {
        grouper->nodes[*group].level = grouper->nodes[to].level;
    }
    merge(grouper, from, to);
    return true;
}

// Returns whether anything was merged.
static bool merge_links(Grouper *grouper, bool searches) {
    bool merged = false;
    array_each (link, &grouper->links) {
        uint32_t from = sets_find(grouper->sets, (*link)->from);
        uint32_t to = sets_find(grouper->sets, (*link)->to);
        if (from == to)
            continue;
        if (searches)
            merged |= merge_unless_cyclic(grouper, from, to);
        else if (grouper->nodes[from].level == grouper->nodes[to].level)
            merge(grouper, from, to);
    }
    return merged;
}

// The shape that all of a group's results have.
static Shape group_shape(const Group *group) {
    const ValueResult *result = group->details;
    return result->next ? shape_unknown() : result->type->shape;
}

static void record_group(Record *out, const Group *group) {
    record_shape(out, "shape", group_shape(group));
}

static void remark_on_group(Buffer *out, const Infer *cx, const Group *group) {
    put_message(out, cx, MESSAGE("over {}", group_shape(group)));
}

static const GroupKind elementwise_group = {"elementwise", record_group, remark_on_group};

static const void *find_groups(Infer *cx) {
    uint32_t count = cx->graph->op_count;
    Grouper grouper = {
        .cx = cx,
        .analysis = pass_analysis(cx),
        .use_def = use_def_of(cx->graph),
        .sets = sets_new(cx->arena, count),
        .is_elementwise = arena_array(cx->arena, bool, count),
        .nodes = arena_array(cx->arena, Node, count),
        .allowance = FIRST_ALLOWANCE,
    };
    dims_set_facts(cx->dims, COND_TRUE);
    array_each (op, &grouper.use_def->ops) {
        grouper.is_elementwise[(*op)->id] = is_elementwise(grouper.analysis, *op);
    }
    array_each (op, &grouper.use_def->ops) {
        const Region *block = grouper.use_def->op_sites[(*op)->id].block;
        if (*op == block->first)
            add_block(&grouper, block);
    }

    merge_links(&grouper, false);
    // A merge can remove the path that kept two other groups apart, so repeat.
    for (int round = 0; round < MAX_ROUNDS && merge_links(&grouper, true);)
        round++;

    Groups groups =
        add_groups(cx, &elementwise_group, grouper.use_def, grouper.sets, grouper.is_elementwise);
    array_each (group, &groups) {
        (*group)->details = result_of(&grouper, (*group)->ops.items[0]);
    }
    return arena_copy(cx->arena, &groups, sizeof groups);
}

const Pass elementwise_pass = {"elementwise", NULL, find_groups};

#include "formats/names.h"

struct LateUse {
    Value **use;
    Str name;
    const void *place;
};

static _Noreturn void refuse(const Names *names, const void *place, Str why) {
    names->refuse(names->reader, place, why);
    __builtin_unreachable();
}

Names names_open(Names *outer, size_t expected_count) {
    Graph *graph = outer->graph;
    budget_check_nesting(graph->arena->budget, outer->depth, "regions");
    Names names = {graph, outer->refuse, outer->reader, outer, outer->depth + 1, graph->op_count};
    // A table that is at most half full is quicker, and a small one costs little more memory.
    enum { SMALL = 4096 };
    map_reserve(graph->arena, &names.values,
                expected_count + (expected_count < SMALL ? expected_count / 2 : 0));
    return names;
}

void names_refuse_duplicate(const Names *names, Str name, const void *place) {
    refuse(names, place,
           arena_printf(names->graph->arena, "`%.*s` is defined twice", STR_ARGS(name)));
}

void names_use_slowly(Names *names, Value **use, Str name, const void *place) {
    for (const Names *around = names->outer; around && !*use; around = around->outer)
        *use = map_get(&around->values, name);
    if (!*use)
        array_push(names->graph->arena, &names->late, (LateUse){use, name, place});
}

// The topological sort has an explicit stack, since a chain may be a million ops long.

typedef enum Visit { ELSEWHERE, WAITING, OPEN, PLACED } Visit;

typedef struct Node {
    Op *op;
    Visit visit;
} Node;

typedef struct Sorter {
    const Names *names;
    Node *nodes; // by op id, from names->first_op
    Array(Node *) stack;
} Sorter;

static void push_makers(Sorter *sorter, Values values) {
    const Names *names = sorter->names;
    Arena *arena = names->graph->arena;
    budget_spend(arena->budget, (size_t)values.count + 1);
    for (int i = 0; i < values.count; i++) {
        const Value *value = values.items[i];
        if (!value || !value->op || value->op->id < names->first_op)
            continue;
        Node *maker = &sorter->nodes[value->op->id - names->first_op];
        if (maker->visit == OPEN)
            refuse(names, NULL,
                   arena_printf(arena, "the graph has a cycle: `%.*s` depends on itself",
                                STR_ARGS(value->name)));
        if (maker->visit == WAITING)
            array_push(arena, &sorter->stack, maker);
    }
}

// An op also depends on the values that its regions capture.
static void push_needs(Sorter *sorter, const Op *op) {
    push_makers(sorter, op->inputs);
    for (const Region *region = op->regions; region; region = region->next) {
        for (const Region *block = region; block; block = block->next_block) {
            region_each_op (inner, block) {
                push_needs(sorter, inner);
            }
            push_makers(sorter, block->outputs);
        }
    }
}

static void sort_block(Sorter *sorter, Region *block) {
    Arena *arena = sorter->names->graph->arena;
    Array(Node *) written = {0};
    for (Op *op = block->first; op; op = op->next) {
        Node *node = &sorter->nodes[op->id - sorter->names->first_op];
        *node = (Node){op, WAITING};
        array_push(arena, &written, node);
    }
    block->first = block->last = NULL;
    array_each (root, &written) {
        array_push(arena, &sorter->stack, *root);
        while (sorter->stack.count) {
            Node *node = sorter->stack.items[sorter->stack.count - 1];
            if (node->visit == WAITING) {
                node->visit = OPEN;
                push_needs(sorter, node->op);
                continue;
            }
            if (node->visit == OPEN) {
                node->op->next = NULL;
                region_append(block, node->op);
            }
            node->visit = PLACED;
            sorter->stack.count--;
        }
    }
}

void names_close(Names *names, Region *region) {
    Graph *graph = names->graph;
    bool is_in_order = true;
    array_each (late, &names->late) {
        *late->use = map_get(&names->values, late->name);
        if (*late->use)
            is_in_order = false;
        else if (names->depth > 1)
            array_push(graph->arena, &names->outer->late, *late);
        else
            refuse(names, late->place,
                   arena_printf(graph->arena, "no input, constant or op defines `%.*s`",
                                STR_ARGS(late->name)));
    }
    if (is_in_order)
        return;
    Sorter sorter = {names, arena_array(graph->arena, Node, graph->op_count - names->first_op)};
    for (Region *block = region; block; block = block->next_block)
        sort_block(&sorter, block);
}

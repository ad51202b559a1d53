// Moves invariant ops to just before their loops, from the innermost loop outwards.
#include "transforms/hoist/loops.h"

typedef struct Around {
    Editor *editor;
    const Op *loop;
} Around;

static bool is_outside(void *argument, const Value *value) {
    const Around *around = argument;
    return !is_defined_in(around->editor, value, around->loop);
}

static void hoist_from(Hoister *hoister, const Op *loop, const Region *region) {
    Editor *editor = hoister->editor;
    for (const Op *op = region->first, *next; op; op = next) {
        next = op->next;
        if (all_operands(editor, op, is_outside, &(Around){editor, loop}) &&
            is_speculatable(hoister, op)) {
            edit_move_op(editor, op, before_op(editor, loop));
            hoister->has_changed = true;
        }
    }
}

static void hoist_in(Hoister *hoister, const Region *first) {
    for (const Region *block = first; block; block = block->next_block) {
        region_each_op (op, block) {
            for (const Region *region = op->regions; region; region = region->next) {
                hoist_in(hoister, region);
                if (loop_form(op))
                    hoist_from(hoister, op, region);
            }
        }
    }
}

bool hoist_invariants(Graph *graph, const Analysis *analysis) {
    Hoister hoister = hoister_new(graph, analysis);
    array_each (function, &graph->functions) {
        hoist_in(&hoister, &(*function)->body);
    }
    return hoister.has_changed;
}

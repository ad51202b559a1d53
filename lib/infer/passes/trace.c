#include "infer/passes/trace.h"

#include "infer/state.h"

void record_macs(Infer *cx, Shape a, Shape b) {
    const Driver *driver = cx->driver;
    const Macs *earlier = cx->step->work.macs;
    if (earlier && earlier->attempt == driver->ops_run)
        earlier = earlier->otherwise;
    Macs macs = {{a, b}, driver->position.guard, earlier, driver->ops_run};
    for (Shape *shape = macs.shapes; shape < macs.shapes + 2; shape++)
        if (shape->rank > 0)
            shape->dims = arena_copy(cx->arena, shape->dims, shape->rank * sizeof(Dim));
    cx->step->work.macs = arena_copy(cx->arena, &macs, sizeof macs);
}

void trace_entry(Infer *cx, Run *run) {
    Work *work = &cx->step->work;
    for (const Entry *entry = work->entries; entry && cx->driver->nested_splits;
         entry = entry->previous)
        work->has_repeats |= entry->run->region == run->region;
    work->entries = arena_copy(cx->arena, &(Entry){run, COND_TRUE, work->entries}, sizeof(Entry));
}

void trace_region(Infer *cx, const Region *region) {
    trace_entry(cx, arena_copy(cx->arena, &(Run){region}, sizeof(Run)));
}

Verdict trace_op(Infer *cx, Step *outer, const Op *op) {
    Run *run = outer->work.entries->run;
    Step *step = arena_new(cx->arena, Step);
    step->op = op;
    *(run->last ? &run->last->next : &run->first) = step;
    run->last = step;
    run->step_count++;

    cx->step = step;
    Verdict verdict = infer_op(cx, op);
    const KindRule *kind = &cx->driver->analysis->rules[op->kind->id];
    bool may_multiply = kind->rule ? kind->rule->flags & OP_MULTIPLIES : !kind->function;
    if (!step->work.macs && (may_multiply || op->is_broken))
        count_unknown_macs(cx);
    cx->step = outer;

    if (cx->driver->position.depth > 0) {
        step->results = arena_array(cx->arena, const Type *, op->outputs.count);
        for (int i = 0; i < op->outputs.count; i++)
            if (op->outputs.items[i])
                step->results[i] = cx->infos[op->outputs.items[i]->id].type;
    }
    return verdict;
}

void trace_alternatives(Infer *cx) {
    if (cx->step)
        cx->step->work.are_alternatives = true;
}

void trace_loop(Infer *cx, const Loop *loop) {
    if (cx->step)
        cx->step->work.loop = arena_copy(cx->arena, loop, sizeof *loop);
}

void trace_trip_count(Infer *cx, Dim trips) {
    if (!cx->step)
        return;
    Loop loop = *cx->step->work.loop;
    loop.trip_count = trips;
    trace_loop(cx, &loop);
}

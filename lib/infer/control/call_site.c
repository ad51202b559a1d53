// What an ONNX call changes in the ops of its function: an input that it leaves out is absent from
// them, and a graph that it passes as an attribute becomes their region.
#include "infer/control.h"
#include "infer/state.h"

static bool has_reference(const Region *region) {
    region_each_op (op, region) {
        for (int i = 0; i < op->attrs.count; i++)
            if (op->attrs.items[i].kind == ATTR_REF)
                return true;
        for (const Region *inner = op->regions; inner; inner = inner->next)
            if (has_reference(inner))
                return true;
    }
    return false;
}

// NULL if the call has no such graph, or if the graph refers to attributes of its own function,
// which are out of reach while the callee is analysed.
static const Region *passed_region(Infer *cx, CallSite *site, Str name) {
    for (const Region *region = site->op->regions; region; region = region->next) {
        budget_spend(cx->arena->budget, 1);
        if (!str_equal(region->name, name))
            continue;
        if (has_reference(region))
            return NULL;
        array_push(cx->arena, &site->regions_used, region);
        return region;
    }
    return NULL;
}

static void add_region(Infer *cx, Op *op, const Region *model, Str name) {
    Region *region = arena_copy(cx->arena, model, sizeof *model), **link = &op->regions;
    while (*link && !str_is(name, "then_branch"))
        link = &(*link)->next;
    region->name = name;
    region->next = *link;
    *link = region;
}

static void pass_regions(Infer *cx, CallSite *site, Op *op) {
    const Region *own = op->regions;
    for (op->regions = NULL; own; own = own->next)
        add_region(cx, op, own, own->name);
    for (int i = 0; i < op->attrs.count; i++) {
        const Attr *attr = &op->attrs.items[i];
        const Region *passed =
            attr->kind == ATTR_REF ? passed_region(cx, site, attr->string) : NULL;
        if (passed)
            add_region(cx, op, passed, attr->name);
    }
}

const Op *op_as_called(Infer *cx, const Op *written) {
    CallSite *site = cx->driver->call_site;
    Op *op = arena_copy(cx->arena, written, sizeof *written);
    op->inputs.items = arena_copy(cx->arena, op->inputs.items, op->inputs.count * sizeof(Value *));
    for (int i = 0; i < op->inputs.count; i++)
        if (op->inputs.items[i] && map_get(&site->absent, KEY_OF(op->inputs.items[i]->id)))
            op->inputs.items[i] = NULL;
    if (site->op->regions)
        pass_regions(cx, site, op);
    return op;
}

CallSite *call_site_of(Infer *cx, const Function *function) {
    CallSite site = {cx->op};
    Values parameters = function->body.inputs;
    for (int i = 0; i < parameters.count; i++)
        if (!has_input(cx, i))
            *map_slot_copying(cx->arena, &site.absent, KEY_OF(parameters.items[i]->id)) = cx;
    return site.absent.count || cx->op->regions ? arena_copy(cx->arena, &site, sizeof site) : NULL;
}

static bool has_region_named(const Op *op, Str name) {
    for (const Region *region = op->regions; region; region = region->next)
        if (str_equal(region->name, name))
            return true;
    return false;
}

bool lacks_passed_region(Infer *cx) {
    for (int i = 0; i < cx->op->attrs.count; i++) {
        const Attr *attr = &cx->op->attrs.items[i];
        bool is_graph = str_is(attr->name, "body") || str_ends_with(attr->name, "_branch");
        if (attr->kind == ATTR_REF && is_graph && !has_region_named(cx->op, attr->name)) {
            not_checked(cx);
            return true;
        }
    }
    return false;
}

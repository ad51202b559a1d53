// Meshes, and how finely a sharding cuts each dimension.
#include "dialects/sdy/sdy.h"

Attrs listed_items(const Attr *list) {
    return list && list->kind == ATTR_LIST ? (Attrs){list->items, list->count} : (Attrs){0};
}

const Attr *listed_item(const Attr *list, int index) {
    Attrs items = listed_items(list);
    return index < items.count ? &items.items[index] : NULL;
}

static bool is_string(const Attr *attr, Str text) {
    return attr && attr->kind == ATTR_STRING && str_equal(attr->string, text);
}

static const Attr *axes_of_mesh(const Attr *mesh) {
    const Attr *axes = attr_item(mesh, "axes");
    return axes && axes->kind == ATTR_DICT ? axes : NULL;
}

static bool are_same_axes(const Attr *a, const Attr *b) {
    bool are_same = a && b && a->count == b->count;
    for (int i = 0; are_same && i < a->count; i++)
        are_same = str_equal(a->items[i].name, b->items[i].name) &&
                   a->items[i].integer == b->items[i].integer;
    return are_same;
}

// A module's own ops are in the function without a name. The modules of a split file share it.
static const Function *module_of(const Graph *graph) {
    for (size_t i = graph->functions.count; i--; budget_spend(graph->arena->budget, 1))
        if (graph->functions.items[i]->name.size == 0)
            return graph->functions.items[i];
    return NULL;
}

// The first definition of this mesh from `op` on, or NULL.
static const Op *next_mesh(Infer *cx, const Op *op, Str name) {
    for (; op; op = op->next) {
        budget_spend(cx->arena->budget, 1);
        if (str_is(op->kind->name, "sdy.mesh") &&
            is_string(attrs_find(op->attrs, "sym_name"), name))
            break;
    }
    return op;
}

static const Op *first_mesh(Infer *cx, Str name) {
    const Function *module = module_of(cx->graph);
    return next_mesh(cx, module ? module->body.first : NULL, name);
}

bool has_mesh(Infer *cx, Str name) {
    return first_mesh(cx, name) != NULL;
}

const Attr *mesh_axes_of(Infer *cx, const Attr *sharding) {
    const Attr *mesh = attr_item(sharding, "mesh"), *found = NULL;
    if (!mesh || mesh->kind != ATTR_STRING)
        return axes_of_mesh(mesh);
    for (const Op *op = first_mesh(cx, mesh->string); op;
         op = next_mesh(cx, op->next, mesh->string)) {
        const Attr *axes = axes_of_mesh(attrs_find(op->attrs, "mesh"));
        if (found && !are_same_axes(found, axes))
            return NULL;
        found = axes;
    }
    return found;
}

const Attr *mesh_axis(const Attr *mesh_axes, Str name) {
    for (int i = 0; mesh_axes && i < mesh_axes->count; i++)
        if (str_equal(mesh_axes->items[i].name, name))
            return &mesh_axes->items[i];
    return NULL;
}

static Dim size_in(const Attr *size) {
    return size && size->kind == ATTR_INT && dim_is_int(size->integer) && size->integer >= 1
               ? size->integer
               : DIM_UNKNOWN;
}

static Dim axis_size(const Attr *mesh_axes, const Attr *axis, Str name) {
    const Attr *whole = mesh_axis(mesh_axes, name);
    return size_in(whole && axis->kind == ATTR_DICT ? attr_item(axis, "size") : whole);
}

Dim piece_count(Infer *cx, const Attr *mesh_axes, const Attr *list, AxisChoice choice,
                const Attr *manual) {
    Attrs axes = listed_items(list), manual_axes = listed_items(manual);
    Dim count = 1;
    for (const Attr *axis = axes.items; axes.count && axis < axes.items + axes.count; axis++) {
        budget_spend(cx->arena->budget,
                     (size_t)manual_axes.count + (size_t)(mesh_axes ? mesh_axes->count : 0));
        const Attr *name = axis->kind == ATTR_DICT ? attr_item(axis, "name") : axis;
        if (!name || name->kind != ATTR_STRING)
            return DIM_UNKNOWN;
        bool is_manual = false;
        for (int i = 0; i < manual_axes.count; i++)
            is_manual |= is_string(&manual_axes.items[i], name->string);
        if (choice == ALL_AXES || is_manual == (choice == MANUAL_AXES))
            count = dim_mul(cx->dims, count, axis_size(mesh_axes, axis, name->string));
    }
    return count;
}

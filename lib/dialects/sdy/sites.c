// Finds every place where a sharding is written.
#include "dialects/sdy/sdy.h"

typedef struct Finder {
    Infer *cx;
    Shardings *found;
    Map axes_by_mesh_name;
} Finder;

static const Attr *cached_mesh_axes(Finder *finder, const Attr *sharding) {
    const Attr *mesh = attr_item(sharding, "mesh");
    if (mesh->kind != ATTR_STRING)
        return mesh_axes_of(finder->cx, sharding);
    void **slot = map_slot(finder->cx->arena, &finder->axes_by_mesh_name, mesh->string);
    if (!*slot)
        *slot = (void *)mesh_axes_of(finder->cx, sharding);
    return *slot;
}

static void add_site(Finder *finder, ShardingSite site) {
    if (!site.value || !attr_item(site.sharding, "mesh"))
        return;
    site.mesh_axes = cached_mesh_axes(finder, site.sharding);
    array_push(finder->cx->arena, &finder->found->sites, site);
}

static void add_values(Finder *finder, const Op *op, Values values, const char *attribute,
                       const Attr *manual) {
    const Attr *shardings = attrs_find(op->attrs, attribute);
    for (int i = 0; shardings && i < values.count; i++)
        add_site(finder, (ShardingSite){values.items[i], listed_item(shardings, i), op,
                                        .output = -1, .manual_axes = manual});
}

static void add_op(void *argument, const Op *op) {
    Finder *finder = argument;
    bool is_own = str_is(op->kind->domain, "sdy");
    if (is_own && op->regions) {
        add_values(finder, op, op->regions->inputs, "in_shardings",
                   attrs_find(op->attrs, "manual_axes"));
        add_values(finder, op, op->outputs, "out_shardings", NULL);
        return;
    }
    add_values(finder, op, op->outputs, "sdy.sharding", NULL);
    if (is_own && op->outputs.count) {
        const Attr *sharding = attrs_find(op->attrs, "sharding");
        add_site(finder, (ShardingSite){op->outputs.items[0],
                                        sharding ? sharding : attrs_find(op->attrs, "out_sharding"),
                                        op, .output = -1});
    }
}

static void add_signature(Finder *finder, const Function *function) {
    Values inputs = function->body.inputs, results = region_results(&function->body);
    for (int i = 0; i < inputs.count; i++)
        add_site(finder,
                 (ShardingSite){inputs.items[i],
                                attr_item(listed_item(function->argument_attrs, i), "sdy.sharding"),
                                NULL, function, -1});
    for (int i = 0; i < results.count; i++)
        add_site(finder, (ShardingSite){
                             results.items[i],
                             attr_item(listed_item(function->result_attrs, i), "sdy.sharding"),
                             function->body.next_block ? NULL : function->body.last, function, i});
}

const Shardings *find_shardings(Infer *cx) {
    Finder finder = {cx, arena_new(cx->arena, Shardings)};
    array_each (function, &cx->graph->functions) {
        add_signature(&finder, *function);
    }
    graph_each_op(cx->graph, add_op, &finder);
    Shardings *found = finder.found;
    found->by_value = arena_array(cx->arena, const ShardingSite *, cx->graph->value_count);
    array_each (site, &found->sites) {
        if (site->output < 0)
            found->by_value[site->value->id] = site;
    }
    return found;
}

// The checks of Shardy's verifier that bear on what a device holds, and the divisibility that JAX
// asks of a program's arguments and results.
#include "dialects/sdy/sdy.h"
#include "infer/pass.h"

// The part of a mesh axis from the factor `begin` to the factor `end`: `"x":(2)4` is 2 to 8.
typedef struct AxisPart {
    Str name;
    int64_t begin, end;
} AxisPart;

typedef Array(AxisPart) AxisParts;

// The functions that return a Str return a problem, which follows "it", or else an empty one.

static Str add_axis(Infer *cx, const Attr *mesh_axes, const Attr *axis, AxisParts *used) {
    const Attr *name = axis->kind == ATTR_DICT ? attr_item(axis, "name") : axis;
    if (!name || name->kind != ATTR_STRING)
        return (Str){0};
    budget_spend(cx->arena->budget, used->count + (size_t)mesh_axes->count);
    const Attr *whole = mesh_axis(mesh_axes, name->string);
    if (!whole)
        return format_text(cx, "names the axis `{}`, which its mesh lacks", name->string);
    AxisPart part = {name->string, 1, whole->integer};
    if (axis->kind == ATTR_DICT) {
        int64_t size = as_int(cx, attr_item(axis, "size"), 0);
        part.begin = as_int(cx, attr_item(axis, "pre_size"), 0);
        if (part.begin < 1 || size < 2 || __builtin_mul_overflow(part.begin, size, &part.end) ||
            whole->integer % part.end || size == whole->integer)
            return format_text(cx, "names `{}`:({}){}, which is no proper part of an axis of {}",
                               part.name, part.begin, size, whole->integer);
    }
    array_each (other, used) {
        if (str_equal(other->name, part.name) &&
            (other->begin == part.begin || (other->begin < part.end && part.begin < other->end)))
            return format_text(cx, "uses the axis `{}` twice", part.name);
    }
    array_push(cx->arena, used, part);
    return (Str){0};
}

static Str add_axes(Infer *cx, const Attr *mesh_axes, const Attr *list, AxisParts *used) {
    Attrs axes = listed_items(list);
    Str problem = {0};
    for (int i = 0; i < axes.count && !problem.size; i++)
        problem = add_axis(cx, mesh_axes, &axes.items[i], used);
    return problem;
}

static Str axis_problem(Infer *cx, const ShardingSite *site) {
    Attrs dimensions = listed_items(attr_item(site->sharding, "dims"));
    AxisParts used = {0};
    Str problem = add_axes(cx, site->mesh_axes, attr_item(site->sharding, "replicated"), &used);
    if (!problem.size)
        problem = add_axes(cx, site->mesh_axes, attr_item(site->sharding, "unreduced"), &used);
    for (int i = 0; i < dimensions.count && !problem.size; i++)
        problem = add_axes(cx, site->mesh_axes, attr_item(&dimensions.items[i], "axes"), &used);
    return problem;
}

static Str rank_problem(Infer *cx, const ShardingSite *site) {
    int count = listed_items(attr_item(site->sharding, "dims")).count;
    const Type *type = pass_declared_type(cx, site->value);
    if (type->kind == TYPE_TUPLE && type->part_count == 1)
        type = type->parts[0];
    // A mesh without axes may be one device, which holds the whole of any value.
    if ((count == 0 && !(site->mesh_axes && site->mesh_axes->count)) || type == cx->types->unknown)
        return (Str){0};
    return count == (type->kind == TYPE_TENSOR ? type->shape.rank : 0)
               ? (Str){0}
               : format_text(cx, "has {} dimensions for {}", count, type);
}

static Str sharding_problem(Infer *cx, const ShardingSite *site) {
    const Attr *mesh = attr_item(site->sharding, "mesh");
    if (!site->mesh_axes && mesh->kind == ATTR_STRING && !has_mesh(cx, mesh->string))
        return format_text(cx, "names the mesh `@{}`, which is not defined", mesh->string);
    Str problem = rank_problem(cx, site);
    return problem.size || !site->mesh_axes ? problem : axis_problem(cx, site);
}

// An argument has no op, so its diagnostic is put at its name.
static void place_last_diagnostic(Infer *cx, const ShardingSite *site, size_t count_before) {
    Analysis *analysis = pass_analysis(cx);
    if (!site->op && analysis->diagnostics.count > count_before)
        analysis->diagnostics.items[count_before].span = site->value->span;
}

// JAX names every result of a program that it writes.
static bool is_from_jax(const Function *function) {
    return attr_item(listed_item(function->result_attrs, 0), "jax.result_info") != NULL;
}

// Shardy pads a dimension that its axes do not divide, but JAX has no arrays with uneven pieces.
static void require_even_pieces(Infer *cx, const ShardingSite *site) {
    Attrs dimensions = listed_items(attr_item(site->sharding, "dims"));
    const Type *type = cx->infos[site->value->id].type;
    for (int axis = 0; axis < dimensions.count && axis < type->shape.rank; axis++) {
        Dim pieces = piece_count(cx, site->mesh_axes, attr_item(&dimensions.items[axis], "axes"),
                                 ALL_AXES, NULL);
        Cond is_even = cond_divides(cx->dims, pieces, type->shape.dims[axis]);
        if (dim_is_known(is_even) && !require_holds(cx, is_even))
            report_error(cx, "shape-mismatch",
                         "needs axis {} of `{}`, which is {}, to divide among {} devices", axis,
                         site->value->name, type, pieces);
    }
}

static void check_site(Infer *cx, const Shardings *shardings, const ShardingSite *site) {
    size_t count_before = pass_analysis(cx)->diagnostics.count;
    pass_at_op(cx, site->op);
    Str problem = sharding_problem(cx, site);
    if (problem.size) {
        invalid_op(cx, site->op ? "gives `{}` a sharding that {}" : "`{}` has a sharding that {}",
                   site->value->name, problem);
        place_last_diagnostic(cx, site, count_before);
    } else if (site->function) {
        if (site->function != cx->graph->entry || !is_from_jax(site->function) ||
            site->function->body.next_block)
            return;
        pass_at_op(cx, site->function->body.last);
        require_even_pieces(cx, site);
    } else if (str_is(site->op->kind->domain, "sdy") && has_input(cx, 0) &&
               site->sharding == attrs_find(site->op->attrs, "out_sharding")) {
        check_collective(cx, shardings->by_value[site->op->inputs.items[0]->id], site);
    }
}

static void check_mesh(Infer *cx, const Attr *mesh) {
    const Attr *axes = attr_item(mesh, "axes"), *ids = attr_item(mesh, "device_ids");
    Dim devices = 1;
    for (int i = 0; axes && axes->kind == ATTR_DICT && i < axes->count; i++) {
        const Attr *axis = &axes->items[i];
        budget_spend(cx->arena->budget, (size_t)i);
        if (axis->kind != ATTR_INT || axis->integer < 1)
            invalid_op(cx, "needs a size of at least 1 for the axis `{}`", axis->name);
        else if (mesh_axis(axes, axis->name) != axis)
            invalid_op(cx, "has two axes named `{}`", axis->name);
        devices = dim_mul(cx->dims, devices, dim_of_int(axis->integer));
    }
    if (axes && axes->kind == ATTR_DICT && ids && ids->count && ids->count != devices)
        invalid_op(cx, "lists {} devices, but its axes make {}", ids->count, devices);
}

static void check_op(void *argument, const Op *op) {
    Infer *cx = argument;
    const Attr *shardings = attrs_find(op->attrs, "sdy.sharding");
    if (str_is(op->kind->name, "sdy.mesh")) {
        pass_at_op(cx, op);
        check_mesh(cx, attrs_find(op->attrs, "mesh"));
    } else if (shardings && shardings->kind == ATTR_LIST && !op->is_broken &&
               shardings->count != op->outputs.count &&
               (op->outputs.count || shardings->count > 1)) {
        // An op without results may have one sharding, which says where it runs.
        pass_at_op(cx, op);
        invalid_op(cx, "has {} shardings for {} results", shardings->count, op->outputs.count);
    }
}

static const void *run(Infer *cx) {
    const Shardings *shardings = find_shardings(cx);
    const bool *is_refused = refused_ops(cx);
    graph_each_op(cx->graph, check_op, cx);
    array_each (site, &shardings->sites) {
        if (!site->op || !(is_refused[site->op->id] || site->op->is_broken))
            check_site(cx, shardings, site);
    }
    return shardings;
}

const Pass shardings_pass = {.name = "shardings", .default_domain = "sdy", .run = run};

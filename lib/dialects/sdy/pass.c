// `device_shape`: what one device holds of each value whose sharding is written. Shardings are not
// propagated, since where they end up is the compiler's choice.
#include "infer/pass.h"
#include "dialects/sdy/sdy.h"

typedef struct DeviceShapes {
    Infer *cx;
    const Type **by_value; // NULL where no sharding is written
    Map axes_by_mesh_name;
} DeviceShapes;

static const Attr *cached_mesh_axes(DeviceShapes *shapes, const Attr *sharding) {
    const Attr *mesh = attr_item(sharding, "mesh");
    if (!mesh || mesh->kind != ATTR_STRING)
        return mesh_axes_of(shapes->cx, sharding);
    void **slot = map_slot(shapes->cx->arena, &shapes->axes_by_mesh_name, mesh->string);
    if (!*slot)
        *slot = (void *)mesh_axes_of(shapes->cx, sharding);
    return *slot;
}

// DIM_UNKNOWN if callers give the value different sizes.
static Dim common_size(const ValueResult *result, int axis) {
    Dim size = shape_dim(result->type->shape, axis);
    for (result = result->next; result; result = result->next)
        if (shape_dim(result->type->shape, axis) != size)
            return DIM_UNKNOWN;
    return size;
}

// `manual` lists axes that the value has been cut along already.
static void add_value(DeviceShapes *shapes, const Value *value, const Attr *sharding,
                      const Attr *manual) {
    Infer *cx = shapes->cx;
    const ValueResult *result = value ? &pass_analysis(cx)->values[value->id] : NULL;
    Attrs dimensions = listed_items(attr_item(sharding, "dims"));
    if (!result || !result->value || !attr_item(sharding, "mesh") ||
        result->type->kind != TYPE_TENSOR || result->type->shape.rank != dimensions.count)
        return;
    const Attr *mesh_axes = cached_mesh_axes(shapes, sharding);
    Shape shape = shape_new(cx, dimensions.count);
    for (int axis = 0; axis < shape.rank; axis++) {
        const Attr *dimension = &dimensions.items[axis];
        if (!attr_item(dimension, "is_open"))
            shape.dims[axis] =
                dim_ceil_div(cx->dims, common_size(result, axis),
                             piece_count(cx, mesh_axes, dimension, FREE_AXES, manual));
    }
    shapes->by_value[value->id] = type_tensor(cx->types, result->type->dtype, shape);
}

static void add_values(DeviceShapes *shapes, Values values, const Attr *shardings,
                       const Attr *manual) {
    for (int i = 0; shardings && i < values.count; i++)
        add_value(shapes, values.items[i], listed_item(shardings, i), manual);
}

static void add_op(void *argument, const Op *op) {
    DeviceShapes *shapes = argument;
    if (!str_is(op->kind->domain, "sdy")) {
        add_values(shapes, op->outputs, attrs_find(op->attrs, "sdy.sharding"), NULL);
    } else if (op->regions) {
        add_values(shapes, op->regions->inputs, attrs_find(op->attrs, "in_shardings"),
                   attrs_find(op->attrs, "manual_axes"));
        add_values(shapes, op->outputs, attrs_find(op->attrs, "out_shardings"), NULL);
    } else if (op->outputs.count) {
        add_values(shapes, op->outputs, attrs_find(op->attrs, "sdy.sharding"), NULL);
        add_value(shapes, op->outputs.items[0], attrs_find(op->attrs, "sharding"), NULL);
        add_value(shapes, op->outputs.items[0], attrs_find(op->attrs, "out_sharding"), NULL);
    }
}

static const void *run(Infer *cx) {
    DeviceShapes *shapes = arena_new(cx->arena, DeviceShapes);
    *shapes = (DeviceShapes){cx, arena_array(cx->arena, const Type *, cx->graph->value_count)};
    array_each (function, &cx->graph->functions) {
        Values inputs = (*function)->body.inputs;
        for (int i = 0; (*function)->argument_attrs && i < inputs.count; i++)
            add_value(shapes, inputs.items[i],
                      attr_item(listed_item((*function)->argument_attrs, i), "sdy.sharding"), NULL);
    }
    graph_each_op(cx->graph, add_op, shapes);
    return shapes;
}

static void record_value(Record *out, const void *result, const Value *value) {
    const Type *piece = ((const DeviceShapes *)result)->by_value[value->id];
    if (piece)
        record_shape(out, "device_shape", piece->shape);
}

static void remark_on_value(Buffer *out, const void *result, const Value *value) {
    const DeviceShapes *shapes = result;
    const Type *piece = shapes->by_value[value->id];
    if (!piece || piece->shape.rank == 0)
        return;
    put_text(out, "on each device: ");
    put_type(out, shapes->cx->types, piece);
    put_char(out, '\n');
}

const Pass device_shapes_pass = {.name = "devices",
                                 .default_domain = "sdy",
                                 .run = run,
                                 .runs_last = true,
                                 .record_value = record_value,
                                 .remark_on_value = remark_on_value,
                                 .has_minor_remarks = true};

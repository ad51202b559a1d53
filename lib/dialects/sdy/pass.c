// `device_shape`: what one device holds of each value whose sharding is written. Shardings are not
// propagated, since where they end up is the compiler's choice.
#include "infer/pass.h"
#include "dialects/sdy/sdy.h"

typedef struct DeviceShapes {
    Infer *cx;
    const Type **by_value;  // NULL where no sharding is written
    const Type **by_output; // likewise, for the entry function's results
} DeviceShapes;

// DIM_UNKNOWN if callers give the value different sizes.
static Dim common_size(const ValueResult *result, int axis) {
    Dim size = shape_dim(result->type->shape, axis);
    for (result = result->next; result; result = result->next)
        if (shape_dim(result->type->shape, axis) != size)
            return DIM_UNKNOWN;
    return size;
}

// NULL unless the value is a tensor that the sharding suits.
static const Type *device_piece(Infer *cx, const ShardingSite *site) {
    const ValueResult *result = &pass_analysis(cx)->values[site->value->id];
    Attrs dimensions = listed_items(attr_item(site->sharding, "dims"));
    if (!result->value || result->type->kind != TYPE_TENSOR ||
        result->type->shape.rank != dimensions.count)
        return NULL;
    Shape shape = shape_new(cx, dimensions.count);
    for (int axis = 0; axis < shape.rank; axis++) {
        const Attr *dimension = &dimensions.items[axis];
        if (!attr_item(dimension, "is_open"))
            shape.dims[axis] =
                dim_ceil_div(cx->dims, common_size(result, axis),
                             piece_count(cx, site->mesh_axes, attr_item(dimension, "axes"),
                                         FREE_AXES, site->manual_axes));
    }
    return type_tensor(cx->types, result->type->dtype, shape);
}

static const void *run(Infer *cx) {
    const Shardings *shardings = pass_result(cx, &shardings_pass);
    const Function *entry = cx->graph->entry;
    DeviceShapes *shapes = arena_new(cx->arena, DeviceShapes);
    *shapes = (DeviceShapes){
        cx, arena_array(cx->arena, const Type *, cx->graph->value_count),
        arena_array(cx->arena, const Type *, entry ? region_results(&entry->body).count : 0)};
    array_each (site, &shardings->sites) {
        const Type *piece = device_piece(cx, site), **own = &shapes->by_value[site->value->id];
        if (site->output >= 0 && site->function == entry)
            shapes->by_output[site->output] = piece;
        // A value without a sharding of its own has that of the results that it is returned as.
        if (site->output < 0)
            *own = piece;
        else if (piece && !shardings->by_value[site->value->id])
            *own = *own ? type_join(cx, DIM_UNKNOWN, *own, piece) : piece;
    }
    return shapes;
}

static void record_piece(Record *out, const Type *piece) {
    if (piece)
        record_shape(out, "device_shape", piece->shape);
}

static void record_value(Record *out, const void *result, const Value *value) {
    record_piece(out, ((const DeviceShapes *)result)->by_value[value->id]);
}

static void record_output(Record *out, const void *result, int output) {
    record_piece(out, ((const DeviceShapes *)result)->by_output[output]);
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
                                 .record_output = record_output,
                                 .remark_on_value = remark_on_value,
                                 .has_minor_remarks = true};

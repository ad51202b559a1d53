// Which declarations to replace, in ONNX models and JSON graphs alike.
#include "transforms/annotate.h"

// Naming a dimension that had no name changes nothing.
static bool was_changed(const Type *written, const Type *type) {
    if (!written || !type || written->shape.rank < 0)
        return false;
    for (int axis = 0; axis < written->shape.rank; axis++) {
        Dim dim = written->shape.dims[axis];
        if (dim_is_known(dim) && dim != shape_dim(type->shape, axis))
            return true;
    }
    return type->shape.rank != written->shape.rank;
}

bool inputs_were_changed(const Analysis *analysis) {
    const Function *entry = analysis->graph->entry;
    for (int i = 0; entry && i < entry->body.inputs.count; i++) {
        const Value *input = entry->body.inputs.items[i];
        if (was_changed(input->written, analysis->values[input->id].type))
            return true;
    }
    return false;
}

bool may_be_true(const Type *written, const Type *type, bool inputs_changed) {
    if (!written || inputs_changed || written->kind != TYPE_TENSOR ||
        written->shape.rank != type->shape.rank)
        return false;
    for (int axis = 0; axis < type->shape.rank; axis++) {
        Dim dim = type->shape.dims[axis], declared = written->shape.dims[axis];
        if (dim_is_known(dim) && dim_is_known(declared) && dim != declared)
            return false;
    }
    return true;
}

const Type *type_to_declare(const Analysis *analysis, const Value *value, bool inputs_changed) {
    const ValueResult *result = value ? &analysis->values[value->id] : NULL;
    if (!result || !result->value || result->next)
        return NULL;
    const Type *respelled = respelled_type(analysis, value);
    if (respelled)
        return respelled;
    TypeTable *types = analysis->graph->types;
    const Type *type = result->type, *written = value->written;
    if (!written || type->kind != TYPE_TENSOR || written->kind != TYPE_TENSOR)
        return type == types->unknown ? NULL : type;
    if (type->shape.rank < 0 && written->shape.rank >= 0 && !inputs_changed)
        return NULL;
    Type model = {TYPE_TENSOR, type->dtype ? type->dtype : written->dtype, type->shape,
                  .encoding = type->encoding ? type->encoding : written->encoding};
    Dim dims[MAX_RANK];
    if (may_be_true(written, type, inputs_changed)) {
        for (int axis = 0; axis < type->shape.rank; axis++)
            dims[axis] = (dim_is_known(type->shape.dims[axis]) ? type : written)->shape.dims[axis];
        model.shape.dims = dims;
    }
    return type_intern(types, &model);
}

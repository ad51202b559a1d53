// Types as people read them, in answers and messages.
#include "ir/type.h"

static void put_shape(Buffer *out, DimTable *dims, Shape shape) {
    put_text(out, shape.rank < 0 ? "[*" : "[");
    for (int i = 0; i < shape.rank; i++) {
        put_text(out, i ? ", " : "");
        put_dim(out, dims, shape.dims[i]);
    }
    put_char(out, ']');
}

void put_type(Buffer *out, const TypeTable *types, const Type *type) {
    static const char *const openings[] = {[TYPE_SEQUENCE] = "sequence<",
                                           [TYPE_OPTIONAL] = "optional<",
                                           [TYPE_MAP] = "map<",
                                           [TYPE_TUPLE] = "tuple<"};
    Str dtype = dtype_info(types, type->dtype)->name;
    budget_spend(types->arena->budget, 1);
    if (type->kind == TYPE_OPAQUE) {
        put_str(out, type->spelling);
        return;
    }
    if (type_has_elements(type)) {
        put_text(out, type_is_memref(type) ? "memref " : "");
        put_str(out, dtype);
        if (type->kind == TYPE_TENSOR)
            put_shape(out, types->dims, type->shape);
        return;
    }
    put_text(out, openings[type->kind]);
    if (type->kind == TYPE_MAP) {
        put_str(out, dtype);
        put_text(out, ", ");
    }
    int shown = type->kind == TYPE_TUPLE ? type->part_count : 1;
    for (int i = 0; i < shown; i++) {
        put_text(out, i ? ", " : "");
        put_type(out, types, type->parts[i]);
    }
    put_char(out, '>');
}

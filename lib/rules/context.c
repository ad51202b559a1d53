// A rule's access to attributes, shapes and results.
#include "rules/message.h"

ValueInfos input_infos(Infer *cx, int first, int count) {
    count = count < 0 ? 0 : count;
    ValueInfos infos = {arena_raw_array(cx->arena, ValueInfo, count), count};
    for (int i = 0; i < count; i++)
        infos.items[i] = *input_info(cx, first + i);
    return infos;
}

const Attr *resolve_attr_ref(const Infer *cx, const Attr *reference) {
    budget_spend(cx->arena->budget, cx->caller_attrs ? cx->caller_attrs->count : 0);
    for (int i = 0; cx->caller_attrs && i < cx->caller_attrs->count; i++)
        if (str_equal(cx->caller_attrs->items[i].name, reference->string))
            return &cx->caller_attrs->items[i];
    return NULL;
}

static void refuse_attr(Infer *cx, const Attr *attr, const char *wanted) {
    invalid_op(cx, "needs {} for its attribute `{}`", wanted, attr->name);
}

// Some JSON writers print every number as a float: `2.0`.
static bool is_whole(double real) {
    return real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
}

static DimList whole_floats(Infer *cx, const Attr *attr) {
    Dim *ints = arena_raw_array(cx->arena, Dim, attr->count);
    for (int i = 0; i < attr->count; i++) {
        if (!is_whole(attr->floats[i]))
            return (DimList){-1, NULL};
        ints[i] = (Dim)attr->floats[i];
    }
    return (DimList){attr->count, ints};
}

int64_t as_int(Infer *cx, const Attr *attr, int64_t absent) {
    if (!attr || attr->kind == ATTR_INT)
        return attr ? attr->integer : absent;
    if (attr->kind == ATTR_FLOAT && is_whole(attr->real))
        return (int64_t)attr->real;
    int64_t number;
    if (attr->kind == ATTR_TENSOR && attr->tensor->type->size == 1 &&
        tensor_int(cx->types, attr->tensor, 0, &number))
        return dim_of_int(number);
    refuse_attr(cx, attr, "an integer");
    return absent;
}

double as_float(Infer *cx, const Attr *attr, double absent) {
    if (attr && (attr->kind == ATTR_FLOAT || attr->kind == ATTR_INT))
        return attr->kind == ATTR_FLOAT ? attr->real : (double)attr->integer;
    if (attr)
        refuse_attr(cx, attr, "a number");
    return absent;
}

Str as_string(Infer *cx, const Attr *attr, const char *absent) {
    if (attr && attr->kind == ATTR_STRING)
        return attr->string;
    if (attr)
        refuse_attr(cx, attr, "a string");
    return str_of(absent ? absent : "");
}

static DimList tensor_ints(Infer *cx, const Tensor *tensor) {
    int64_t count = tensor->type->size;
    if (count != 0 && !tensor_is_kept(cx->types, tensor->type))
        return (DimList){-1, NULL};
    Dim *items = arena_raw_array(cx->arena, Dim, count);
    for (int64_t i = 0; i < count; i++) {
        if (!tensor_int(cx->types, tensor, i, &items[i]))
            return (DimList){-1, NULL};
        items[i] = dim_of_int(items[i]);
    }
    return (DimList){(int)count, items};
}

DimList as_ints(Infer *cx, const Attr *attr) {
    if (!attr)
        return (DimList){-1, NULL};
    if (attr->kind == ATTR_INTS || attr->kind == ATTR_INT)
        return attr->kind == ATTR_INTS ? (DimList){attr->count, attr->ints}
                                       : (DimList){1, &attr->integer};
    DimList list = attr->kind == ATTR_TENSOR   ? tensor_ints(cx, attr->tensor)
                   : attr->kind == ATTR_FLOATS ? whole_floats(cx, attr)
                                               : (DimList){-1, NULL};
    if (list.count < 0)
        refuse_attr(cx, attr, "a list of integers");
    return list;
}

bool dim_list_is_numeric(DimList list) {
    for (int i = 0; i < list.count; i++)
        if (!dim_is_int(list.at[i]))
            return false;
    return list.count >= 0;
}

Shape shape_new(Infer *cx, int64_t rank) {
    if (rank < 0)
        return shape_unknown();
    types_check_rank(cx->types, rank);
    Shape shape = {(int)rank, arena_alloc(cx->arena, rank * sizeof(Dim))};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = DIM_UNKNOWN;
    return shape;
}

Shape shape_of_list(Infer *cx, DimList sizes) {
    if (sizes.count < 0)
        return shape_unknown();
    types_check_rank(cx->types, sizes.count);
    Shape shape = {sizes.count, arena_alloc(cx->arena, sizes.count * sizeof(Dim))};
    for (int i = 0; i < sizes.count; i++)
        shape.dims[i] = sizes.at[i];
    return shape;
}

Shape shape_copy(Infer *cx, Shape shape) {
    return shape_of_list(cx, (DimList){shape.rank, shape.dims});
}

// Numbers are multiplied apart from formulas, which interns fewer intermediate expressions.
Dim shape_product(Infer *cx, Shape shape, int begin, int end) {
    if (shape.rank < 0 || begin < 0 || end > shape.rank)
        return DIM_UNKNOWN;
    Dim numbers = 1, formulas = 1;
    for (int i = begin; i < end; i++) {
        if (shape.dims[i] == 0)
            return 0;
        if (dim_is_int(shape.dims[i]))
            numbers = dim_mul(cx->dims, numbers, shape.dims[i]);
        else
            formulas = dim_mul(cx->dims, formulas, shape.dims[i]);
    }
    return dim_mul(cx->dims, formulas, numbers);
}

Dim shape_size(Infer *cx, Shape shape) {
    return shape_product(cx, shape, 0, shape.rank);
}

void set_shape(Infer *cx, int output, Shape shape) {
    int column = cx->rule->dtype;
    const Type *like = input_type(cx, column < 0 ? -1 - column : 0);
    DType dtype = column > 0 ? (DType)column : like->dtype;
    // If the result has an operand's very shape and dtype, its type is reused without interning.
    if (like->kind == TYPE_TENSOR && like->dtype == dtype && like->shape.dims == shape.dims &&
        like->shape.rank == shape.rank && !like->encoding)
        set_type(cx, output, like);
    else
        set_tensor(cx, output, dtype, shape);
}

void set_infos(Infer *cx, int first_output, ValueInfos infos) {
    for (int i = 0; i < infos.count; i++)
        set_info(cx, first_output + i, infos.items[i]);
}

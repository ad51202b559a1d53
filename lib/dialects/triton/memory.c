// Triton's ops on pointers and memdescs.
#include "dialects/triton/encoding.h"
#include "dialects/triton/rules.h"
#include "ir/parameters.h"

const Type *triton_tensor_of(TypeTable *types, const Type *type) {
    if (type->kind == TYPE_TENSOR)
        return type;
    const Attr *shape = type_parameter(type, "shape");
    const Type *element = type_held(type, "element");
    if (!shape || shape->kind != ATTR_INTS || !element || shape->count > MAX_RANK)
        return types->unknown;
    if (shape->count == 0)
        return element->kind == TYPE_TENSOR ? element : types->unknown;
    return type_tensor(types, dtype_of_element(types, element),
                       (Shape){shape->count, (Dim *)shape->ints});
}

TensorOrMemory input_view(Infer *cx, int input) {
    return (TensorOrMemory){input_name(cx, input),
                            triton_tensor_of(cx->types, input_type(cx, input))};
}

TensorOrMemory result_view(Infer *cx, int output) {
    Str name = has_output(cx, output) ? cx->op->outputs.items[output]->name : (Str){0};
    return (TensorOrMemory){name.size ? name : str_of("result"),
                            triton_tensor_of(cx->types, written_type(cx, output))};
}

bool require_shape_of(Infer *cx, TensorOrMemory value, Shape expected) {
    Shape shape = value.type->shape;
    if (shape.rank == RANK_UNKNOWN || expected.rank == RANK_UNKNOWN)
        return true;
    Cond are_equal = shape.rank == expected.rank;
    for (int axis = 0; axis < shape.rank && are_equal != COND_FALSE; axis++)
        if (shape.dims[axis] != expected.dims[axis] && dim_is_known(shape.dims[axis]))
            are_equal = cond_and(cx->dims, are_equal,
                                 cond_eq(cx->dims, shape.dims[axis], expected.dims[axis]));
    return require(cx, are_equal, "needs `{}` to have the shape {}, but it has {}", value.name,
                   expected, shape);
}

bool require_elements(Infer *cx, TensorOrMemory value, DType expected) {
    DType dtype = value.type->dtype;
    const DTypeInfo *have = dtype_info(cx->types, dtype), *want = dtype_info(cx->types, expected);
    if (dtype == expected || !dtype || !expected ||
        (have->class & CLASS_INTEGER && want->class & CLASS_INTEGER && have->bits == want->bits))
        return true;
    return report_error(cx, "type-mismatch", "needs `{}` to hold {}, but it holds {}", value.name,
                        want->name, have->name);
}

bool require_same_elements(Infer *cx, TensorOrMemory a, TensorOrMemory b) {
    return require_elements(cx, b, a.type->dtype);
}

// Scalars and tokens aside, the operands and the first result have one shape.
void triton_same_shape(Infer *cx) {
    infer_effect(cx);
    Shape shape = shape_unknown();
    for (int i = 0; i <= input_count(cx); i++) {
        TensorOrMemory value = i < input_count(cx) ? input_view(cx, i) : result_view(cx, 0);
        if (!require_shape_of(cx, value, shape))
            return;
        shape = shape.rank == RANK_UNKNOWN ? value.type->shape : shape;
    }
}

// Pointers

// What operand 0, a tensor of pointers, points to; DTYPE_UNKNOWN for any other operand.
static DType pointee(Infer *cx) {
    const Type *pointer = dtype_info(cx->types, input_dtype(cx, 0))->type;
    const Type *element = type_is_named(pointer, "tt.ptr") ? type_held(pointer, "element") : NULL;
    return element ? dtype_of_element(cx->types, element) : DTYPE_UNKNOWN;
}

static void check_access(Infer *cx, int data, int mask) {
    triton_same_shape(cx);
    if (require_elements(cx, input_view(cx, mask), DTYPE_I1))
        require_elements(cx, input_view(cx, data), pointee(cx));
}

void triton_load(Infer *cx) {
    check_access(cx, 2, 1);
}

void triton_store(Infer *cx) {
    check_access(cx, 1, 2);
}

// The value is the last operand before an optional mask, and is typed like the result.
void triton_atomic(Infer *cx) {
    triton_same_shape(cx);
    if (require_elements(cx, input_view(cx, 1), pointee(cx)))
        require_elements(cx, result_view(cx, 0), pointee(cx));
}

// Shared and tensor memory

static bool is_mutable(const Type *memdesc) {
    const Attr *parameter;
    for (int i = 0; (parameter = type_unnamed_parameter(memdesc, i)); i++)
        if (parameter->kind == ATTR_STRING && str_is(parameter->string, "mutable"))
            return true;
    return !type_is_named(memdesc, "ttg.memdesc"); // older releases did not always say
}

bool require_mutable(Infer *cx, int input) {
    return is_mutable(input_type(cx, input)) ||
           invalid_op(cx, "writes to `{}`, which is not `mutable`", input_name(cx, input));
}

// One i64, or one for each block of a cluster.
bool require_mbarrier(Infer *cx, int input) {
    TensorOrMemory barrier = input_view(cx, input);
    return require_elements(cx, barrier, DTYPE_I64) &&
           (barrier.type->shape.rank <= 1 ||
            invalid_op(cx, "needs a barrier of rank 1, but `{}` is {}", barrier.name,
                       barrier.type));
}

// From operand 0 to the result.
void triton_copy(Infer *cx) {
    triton_same_shape(cx);
    require_same_elements(cx, input_view(cx, 0), result_view(cx, 0));
}

void triton_alloc(Infer *cx) {
    triton_copy(cx);
    if (input_count(cx) == 0 && !is_mutable(written_type(cx, 0)))
        invalid_op(cx, "has no initial value, so its memdesc must be `mutable`");
}

// The pretty form does not write a token's type, whose name changed with the dialect's.
static void set_token(Infer *cx) {
    if (has_output(cx, 0) && written_type(cx, 0) == cx->types->unknown)
        set_type(cx, 0,
                 type_opaque(cx->types, str_of(str_is(cx->op->kind->domain, "triton_gpu")
                                                   ? "!triton_gpu.async.token"
                                                   : "!ttg.async.token")));
}

void triton_token(Infer *cx) {
    infer_effect(cx);
    set_token(cx);
}

// From operand 0, or from what it points to, to operand 1.
void triton_local_store(Infer *cx) {
    triton_same_shape(cx);
    set_token(cx);
    require_elements(cx, input_view(cx, 1), pointee(cx) ? DTYPE_UNKNOWN : input_dtype(cx, 0));
    require_mutable(cx, 1);
}

// The pointers and the memdesc may be followed by a mask, and by what masked elements get.
void triton_async_copy(Infer *cx) {
    triton_local_store(cx);
    int masks = segment_size(cx, 2, 0);
    if (masks)
        require_elements(cx, input_view(cx, 2), DTYPE_I1);
    if (segment_size(cx, 3, 0))
        require_elements(cx, input_view(cx, 2 + masks), pointee(cx));
}

// From shared memory to tensor memory.
void triton_tmem_copy(Infer *cx) {
    infer_effect(cx);
    require_mutable(cx, 1);
}

// Each byte holds two elements: along the result's summed axis, and along the source's other one.
void triton_load_packed_transposed(Infer *cx) {
    infer_effect(cx);
    const Type *result = written_type(cx, 0);
    int64_t index = encoding_number(result->encoding, "opIdx", -1);
    Shape source = shape_copy(cx, result->shape);
    if (!encoding_is(result->encoding, "dot_op")) {
        invalid_op(cx, "needs a result with a dot_op encoding");
    } else if (source.rank >= 2 && (index == 0 || index == 1)) {
        Dim *summed = &source.dims[source.rank - 1 - index],
            *other = &source.dims[source.rank - 2 + index];
        *summed = dim_mul(cx->dims, *summed, 2);
        *other = dim_floor_div(cx->dims, *other, 2);
        require_shape_of(cx, input_view(cx, 0), source);
    }
}

void triton_mbarrier(Infer *cx) {
    infer_effect(cx);
    require_mbarrier(cx, 0);
}

void triton_memdesc_index(Infer *cx) {
    infer_effect(cx);
    TensorOrMemory buffers = input_view(cx, 0), buffer = result_view(cx, 0);
    Shape shape = buffers.type->shape;
    // Triton 3.5 indexes a row of barriers as [n] to [1].
    if (shape.rank >= 1 && require_same_elements(cx, buffers, buffer))
        require_shape_of(cx, buffer,
                         shape.rank > 1 ? (Shape){shape.rank - 1, shape.dims + 1} : SHAPE(1));
}

static void require_part(Infer *cx, DimList offsets) {
    infer_effect(cx);
    TensorOrMemory whole = input_view(cx, 0), part = result_view(cx, 0);
    Shape outer = whole.type->shape, inner = part.type->shape;
    if (outer.rank < 0 || inner.rank < 0 || !require_same_elements(cx, whole, part))
        return;
    Cond fits = outer.rank == inner.rank && offsets.count == outer.rank;
    for (int axis = 0; fits != COND_FALSE && axis < outer.rank; axis++) {
        Dim end = dim_add(cx->dims, offsets.at[axis], inner.dims[axis]);
        fits = cond_and(cx->dims, fits, cond_le(cx->dims, end, outer.dims[axis]));
        fits = cond_and(cx->dims, fits, cond_ge(cx->dims, offsets.at[axis], 0));
    }
    require(cx, fits, "cannot take {} at {} from `{}`, which is {}", inner, offsets, whole.name,
            outer);
}

void triton_subslice(Infer *cx) {
    require_part(cx, attr_ints(cx, find_attr(cx, "offsets") ? "offsets" : "static_offsets"));
}

// One axis is sliced: axis 1, unless `dim` names another. Up to Triton 3.6 it is the last, and the
// offset `N` may reach past it into the same allocation.
void triton_tmem_subslice(Infer *cx) {
    Shape whole = input_view(cx, 0).type->shape, expected = shape_copy(cx, whole);
    Dim *offsets = arena_array(cx->arena, Dim, whole.rank < 0 ? 0 : whole.rank);
    int axis;
    if (!require_axis(cx, attr_int(cx, "dim", find_attr(cx, "N") ? -1 : 1), whole.rank, &axis))
        return;
    offsets[axis] = attr_int(cx, "offset", 0);
    expected.dims[axis] = shape_dim(result_view(cx, 0).type->shape, axis);
    require_part(cx, (DimList){whole.rank, offsets});
    if (!cx->failed)
        require_shape_of(cx, result_view(cx, 0), expected);
}

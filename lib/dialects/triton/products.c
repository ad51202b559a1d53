// Triton's matrix products.
#include "dialects/triton/rules.h"

typedef struct Factor {
    TensorOrMemory value;
    Dim outer, k; // in elements, which may be packed two to a byte
} Factor;

static Factor factor_of(Infer *cx, int input, bool is_right) {
    TensorOrMemory value = input_view(cx, input);
    Shape shape = value.type->shape;
    return (Factor){value, shape_dim(shape, is_right ? -1 : -2),
                    shape_dim(shape, is_right ? -2 : -1)};
}

static bool check_product(Infer *cx, Factor a, Factor b, TensorOrMemory sum) {
    Shape left = a.value.type->shape, right = b.value.type->shape;
    if (left.rank < 0 || right.rank < 0)
        return false;
    if (left.rank < 2 || left.rank > 3 || right.rank != left.rank)
        return invalid_op(cx, "needs two factors of rank 2, or of rank 3, but has {} and {}", left,
                          right);
    Shape product = shape_copy(cx, left);
    product.dims[product.rank - 2] = a.outer;
    product.dims[product.rank - 1] = b.outer;
    Cond batch = left.rank == 2 ? COND_TRUE : cond_eq(cx->dims, left.dims[0], right.dims[0]);
    return require(cx, cond_and(cx->dims, batch, cond_eq(cx->dims, a.k, b.k)),
                   "cannot multiply `{}` {} by `{}` {}", a.value.name, left, b.value.name, right) &&
           require_shape_of(cx, sum, product);
}

// The product is added to operand 2: a tensor like the result, or else a memdesc.
void triton_dot(Infer *cx) {
    Factor a = factor_of(cx, 0, false), b = factor_of(cx, 1, true);
    int a_bits = element_bits(cx, a.value.type), b_bits = element_bits(cx, b.value.type);
    if (input_type(cx, 2)->kind == TYPE_TENSOR)
        count_macs(cx, input_shape(cx, 2), SHAPE(a.k));
    infer_effect(cx);
    if (a_bits && b_bits && a_bits != b_bits)
        report_error(cx, "type-mismatch", "multiplies elements of {} bits by ones of {}", a_bits,
                     b_bits);
    else if (check_product(cx, a, b, input_view(cx, 2)) && input_type(cx, 2)->kind == TYPE_TENSOR)
        set_tensor(cx, 0, input_dtype(cx, 2), input_shape(cx, 2));
}

// In the generic form an element type is its number.
static Factor unpacked(Infer *cx, Factor factor, const char *type_name, const char *along_k_name) {
    enum { E2M1 = 4 };
    const Attr *type = find_attr(cx, type_name);
    if (type &&
        (type->kind == ATTR_STRING ? str_is(type->string, "e2m1") : as_int(cx, type, 0) == E2M1)) {
        Dim *packed = attr_int(cx, along_k_name, 1) ? &factor.k : &factor.outer;
        *packed = dim_mul(cx->dims, *packed, 2);
    }
    return factor;
}

// The operands are A, B, the accumulator, and then the scales that there are.
void triton_dot_scaled(Infer *cx) {
    Factor a = unpacked(cx, factor_of(cx, 0, false), "a_elem_type", "lhs_k_pack");
    Factor b = unpacked(cx, factor_of(cx, 1, true), "b_elem_type", "rhs_k_pack");
    infer_effect(cx);
    if (!check_product(cx, a, b, input_view(cx, 2)))
        return;
    bool has_a_scale = dim_list_at(attr_ints(cx, "operandSegmentSizes"), 3, 0) != 0;
    for (int scale = 3; scale < input_count(cx); scale++) {
        require_equal(cx, input_axis(cx, scale, -2),
                      input_axis(cx, 2, scale == 3 && has_a_scale ? -2 : -1),
                      "a scale has a row for each row of A, or for each column of B");
        Dim groups = input_dim(cx, scale, -1);
        require(cx,
                cond_or(cx->dims, cond_eq(cx->dims, groups, dim_floor_div(cx->dims, a.k, 32)),
                        cond_eq(cx->dims, groups, dim_floor_div(cx->dims, a.k, 16))),
                "needs a scale for each 16 or 32 of its {} summed elements, but `{}` has {}", a.k,
                input_name(cx, scale), groups);
    }
    set_tensor(cx, 0, input_dtype(cx, 2), input_shape(cx, 2));
}

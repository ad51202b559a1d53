// The arith, index and math dialects: elementwise ops on scalars, tensors and vectors. Their
// integers are signless, so an unsigned op is folded only where its operands are not negative.
#include "dialects/mlir/mlir.h"

// Added to a row's Fold.
enum { FOLD_MASK = 0xFF, AS_UNSIGNED = 0x100, ON_FLOATS = 0x200 };

// Gives every result the shape of the operands from `first` on. False if nothing can be folded.
static bool set_elementwise(Infer *cx, int first, DType dtype) {
    const Type *model = input_type(cx, first);
    for (int i = first; i < input_count(cx); i++) {
        if (!type_has_elements(input_type(cx, i)))
            return false; // a vector, whose sizes are all in its type
        if (input_type(cx, i)->kind == TYPE_TENSOR)
            model = input_type(cx, i);
        if (i > first && !require_same_dtype(cx, first, i))
            return false;
    }
    if (model == cx->nothing.type)
        return false;
    Shape shape = same_shape_inputs(cx, first, input_count(cx) - first);
    for (int i = 0; i < output_count(cx); i++) {
        DType element = i ? written_type(cx, i)->dtype : dtype;
        set_type(cx, i, type_intern(cx->types, &(Type){model->kind, element, shape}));
    }
    return !cx->failed;
}

// Only a float in place of an integer, or the reverse, is refused: MLIR keeps gaining float types.
static bool require_operand_class(Infer *cx) {
    const unsigned integers = CLASS_BOOL | CLASS_INTEGER;
    bool takes_floats = cx->rule->variant & ON_FLOATS;
    return !dtype_is(cx->types, input_dtype(cx, 0), takes_floats ? integers : CLASS_FLOAT) ||
           require_dtype_class(cx, 0, takes_floats ? CLASS_FLOAT : integers);
}

static bool is_nonnegative(Infer *cx, int input) {
    return cond_ge(cx->dims, info_extremes(cx, input_info(cx, input)).min, 0) == COND_TRUE;
}

// As a signed number a true i1 is -1, so on i1 only logic and zero extension are folded.
static void fold_signless(Infer *cx, int variant) {
    Fold fold = variant & FOLD_MASK;
    bool is_logic = fold == FOLD_AND || fold == FOLD_OR || fold == FOLD_XOR;
    if (input_dtype(cx, 0) == DTYPE_I1) {
        if (!is_logic && variant != (FOLD_CAST | AS_UNSIGNED))
            return;
    } else if (variant & AS_UNSIGNED) {
        for (int i = 0; i < input_count(cx); i++)
            if (!is_nonnegative(cx, i))
                return;
    }
    fold_elements(cx, fold);
}

static void infer_elementwise(Infer *cx) {
    if (require_operand_class(cx) && set_elementwise(cx, 0, input_dtype(cx, 0)))
        fold_signless(cx, cx->rule->variant);
}

// The result's element type is the written one. Truncation to i1 keeps the lowest bit.
static void infer_cast(Infer *cx) {
    DType dtype = written_type(cx, 0)->dtype;
    if (type_has_elements(written_type(cx, 0)) && set_elementwise(cx, 0, dtype) &&
        dtype != DTYPE_I1)
        fold_signless(cx, cx->rule->variant);
}

// The second operand, an integer, may have another type than the first.
static void infer_integer_power(Infer *cx) {
    if (input_type(cx, 0)->kind == TYPE_TENSOR)
        set_shape(cx, 0, same_shape_inputs(cx, 0, 2));
}

// Undefined for a divisor of 0 and, if signed, for the least integer divided by -1.
static void infer_division(Infer *cx) {
    infer_elementwise(cx);
    Extremes divisor = info_extremes(cx, input_info(cx, 1));
    Cond is_safe = cond_ge(cx->dims, divisor.min, 1);
    if (is_safe != COND_TRUE && dim_is_known(divisor.max))
        is_safe = cond_or(cx->dims, is_safe, cond_le(cx->dims, divisor.max, -2));
    safe_if(cx, is_safe, "the divisor may be 0 or -1");
    safe_if_no_overflow(cx, 1);
}

static void infer_test(Infer *cx) {
    if (require_operand_class(cx))
        set_elementwise(cx, 0, DTYPE_I1);
}

static void compare(Infer *cx, int64_t predicate) {
    // eq, ne, slt, sle, sgt, sge, and then the last four again, unsigned.
    static const Fold signed_folds[] = {FOLD_EQ, FOLD_NE, FOLD_LT, FOLD_LE, FOLD_GT, FOLD_GE};
    if (predicate < 0 || predicate > 9)
        invalid_op(cx, "has no valid `predicate`");
    else if (require_operand_class(cx) && set_elementwise(cx, 0, DTYPE_I1))
        fold_signless(cx, predicate < 6 ? (int)signed_folds[predicate]
                                        : (int)signed_folds[predicate - 4] | AS_UNSIGNED);
}

static void infer_cmpi(Infer *cx) {
    compare(cx, attr_int(cx, "predicate", -1));
}

static void infer_index_cmp(Infer *cx) {
    static const char *const names[] = {"eq",  "ne",  "slt", "sle", "sgt",
                                        "sge", "ult", "ule", "ugt", "uge"};
    Str name = attr_string(cx, "pred", "");
    size_t predicate = 0;
    while (predicate < COUNT_OF(names) && !str_equal(name, str_of(names[predicate])))
        predicate++;
    compare(cx, (int64_t)predicate);
}

// A scalar condition picks a whole operand, so then the two need not have one shape.
static void infer_select(Infer *cx) {
    if (input_type(cx, 0)->kind == TYPE_SCALAR) {
        if (require_dtype_class(cx, 0, CLASS_BOOL) && require_same_dtype(cx, 1, 2))
            set_info(cx, 0,
                     info_join(cx, input_cond(cx, 0), *input_info(cx, 1), *input_info(cx, 2)));
    } else if (set_elementwise(cx, 1, input_dtype(cx, 1))) {
        set_tensor(cx, 0, input_dtype(cx, 1), same_shape_inputs(cx, 0, 3));
        fold_elements(cx, FOLD_SELECT);
    }
}

#define ROW(name, count, rule, fold)                                                               \
    { name, 0, {count, count}, rule, .flags = OP_ELEMENTWISE | OP_ANY, .variant = (fold) }
#define UNARY(name, fold) ROW(name, 1, infer_elementwise, fold)
#define BINARY(name, fold) ROW(name, 2, infer_elementwise, fold)
#define FLOAT_UNARY(name, fold) UNARY(name, (fold) | ON_FLOATS)
#define FLOAT_BINARY(name, fold) BINARY(name, (fold) | ON_FLOATS)
#define DIVISION(name, fold) ROW(name, 2, infer_division, fold)
#define CAST(name, fold) ROW(name, 1, infer_cast, fold)

// clang-format off
const OpRule mlir_arith_rules[] = {
    {"constant", .infer = infer_constant, .flags = OP_CONSTANT},
    BINARY("addi",             FOLD_ADD),
    BINARY("subi",             FOLD_SUB),
    BINARY("muli",             FOLD_MUL),
    BINARY("minsi",            FOLD_MIN),
    BINARY("maxsi",            FOLD_MAX),
    BINARY("minui",            FOLD_MIN | AS_UNSIGNED),
    BINARY("maxui",            FOLD_MAX | AS_UNSIGNED),
    BINARY("andi",             FOLD_AND),
    BINARY("ori",              FOLD_OR),
    BINARY("xori",             FOLD_XOR),
    BINARY("shli",             FOLD_NONE),
    BINARY("shrsi",            FOLD_NONE),
    BINARY("shrui",            FOLD_NONE),
    BINARY("addui_extended",   FOLD_NONE),
    BINARY("mulsi_extended",   FOLD_NONE),
    BINARY("mului_extended",   FOLD_NONE),
    FLOAT_BINARY("addf",       FOLD_ADD),
    FLOAT_BINARY("subf",       FOLD_SUB),
    FLOAT_BINARY("mulf",       FOLD_MUL),
    FLOAT_BINARY("divf",       FOLD_DIV),
    FLOAT_BINARY("remf",       FOLD_NONE),
    FLOAT_BINARY("minimumf",   FOLD_MIN),
    FLOAT_BINARY("maximumf",   FOLD_MAX),
    FLOAT_BINARY("minnumf",    FOLD_MIN),
    FLOAT_BINARY("maxnumf",    FOLD_MAX),
    FLOAT_BINARY("minf",       FOLD_MIN),
    FLOAT_BINARY("maxf",       FOLD_MAX),
    FLOAT_UNARY("negf",        FOLD_NEG),
    DIVISION("divsi",          FOLD_DIV),
    DIVISION("divui",          FOLD_DIV | AS_UNSIGNED),
    DIVISION("floordivsi",     FOLD_FLOOR_DIV),
    DIVISION("ceildivsi",      FOLD_CEIL_DIV),
    DIVISION("ceildivui",      FOLD_CEIL_DIV | AS_UNSIGNED),
    DIVISION("remsi",          FOLD_REM),
    DIVISION("remui",          FOLD_REM | AS_UNSIGNED),
    CAST("index_cast",         FOLD_CAST),
    CAST("index_castui",       FOLD_CAST | AS_UNSIGNED),
    CAST("extsi",              FOLD_CAST),
    CAST("extui",              FOLD_CAST | AS_UNSIGNED),
    CAST("trunci",             FOLD_CAST),
    CAST("extf",               FOLD_CAST),
    CAST("truncf",             FOLD_NONE),
    CAST("sitofp",             FOLD_CAST),
    CAST("uitofp",             FOLD_CAST | AS_UNSIGNED),
    CAST("fptosi",             FOLD_CAST),
    CAST("fptoui",             FOLD_NONE),
    CAST("bitcast",            FOLD_NONE),
    ROW("cmpi",   2, infer_cmpi,   FOLD_NONE),
    ROW("cmpf",   2, infer_test,   ON_FLOATS),
    ROW("select", 3, infer_select, FOLD_NONE),
    {NULL},
};

const OpRule mlir_index_rules[] = {
    {"constant",      .infer = infer_constant, .flags = OP_CONSTANT},
    {"bool.constant", .infer = infer_constant},
    {"sizeof",        .infer = infer_as_written},
    BINARY("add",              FOLD_ADD),
    BINARY("sub",              FOLD_SUB),
    BINARY("mul",              FOLD_MUL),
    BINARY("mins",             FOLD_MIN),
    BINARY("maxs",             FOLD_MAX),
    BINARY("minu",             FOLD_MIN | AS_UNSIGNED),
    BINARY("maxu",             FOLD_MAX | AS_UNSIGNED),
    BINARY("and",              FOLD_AND),
    BINARY("or",               FOLD_OR),
    BINARY("xor",              FOLD_XOR),
    BINARY("shl",              FOLD_NONE),
    BINARY("shrs",             FOLD_NONE),
    BINARY("shru",             FOLD_NONE),
    DIVISION("divs",           FOLD_DIV),
    DIVISION("divu",           FOLD_DIV | AS_UNSIGNED),
    DIVISION("floordivs",      FOLD_FLOOR_DIV),
    DIVISION("ceildivs",       FOLD_CEIL_DIV),
    DIVISION("ceildivu",       FOLD_CEIL_DIV | AS_UNSIGNED),
    DIVISION("rems",           FOLD_REM),
    DIVISION("remu",           FOLD_REM | AS_UNSIGNED),
    CAST("casts",              FOLD_CAST),
    CAST("castu",              FOLD_CAST | AS_UNSIGNED),
    ROW("cmp", 2, infer_index_cmp, FOLD_NONE),
    {NULL},
};

#define FUNCTION(name) FLOAT_UNARY(name, FOLD_NONE)

const OpRule mlir_math_rules[] = {
    UNARY("absi",              FOLD_ABS),
    FLOAT_UNARY("absf",        FOLD_ABS),
    FLOAT_UNARY("ceil",        FOLD_CEIL),
    FLOAT_UNARY("floor",       FOLD_FLOOR),
    FLOAT_UNARY("roundeven",   FOLD_ROUND),
    FLOAT_UNARY("sqrt",        FOLD_SQRT),
    FUNCTION("acos"),   FUNCTION("acosh"),  FUNCTION("asin"),   FUNCTION("asinh"),
    FUNCTION("atan"),   FUNCTION("atanh"),  FUNCTION("cbrt"),   FUNCTION("cos"),
    FUNCTION("cosh"),   FUNCTION("erf"),    FUNCTION("erfc"),   FUNCTION("exp"),
    FUNCTION("exp2"),   FUNCTION("expm1"),  FUNCTION("log"),    FUNCTION("log10"),
    FUNCTION("log1p"),  FUNCTION("log2"),   FUNCTION("round"),  FUNCTION("rsqrt"),
    FUNCTION("sin"),    FUNCTION("sincos"), FUNCTION("sinh"),   FUNCTION("tan"),
    FUNCTION("tanh"),   FUNCTION("trunc"),
    UNARY("ctlz",              FOLD_NONE),
    UNARY("ctpop",             FOLD_NONE),
    UNARY("cttz",              FOLD_NONE),
    FLOAT_BINARY("atan2",      FOLD_NONE),
    FLOAT_BINARY("copysign",   FOLD_NONE),
    BINARY("ipowi",            FOLD_NONE),
    FLOAT_BINARY("powf",       FOLD_NONE),
    ROW("fpowi",    2, infer_integer_power, FOLD_NONE),
    ROW("clampf",   3, infer_elementwise,   ON_FLOATS),
    ROW("fma",      3, infer_elementwise,   ON_FLOATS),
    ROW("isfinite", 1, infer_test,          ON_FLOATS),
    ROW("isinf",    1, infer_test,          ON_FLOATS),
    ROW("isnan",    1, infer_test,          ON_FLOATS),
    ROW("isnormal", 1, infer_test,          ON_FLOATS),
    {NULL},
};
// clang-format on

// Verdicts against the truth. Each op is analysed once over symbolic sizes, and again with numbers
// in their place, where every requirement is either met or an error. The verdict must be true of
// the numbers exactly when there is no error, and then the formulas must give the static shape.
#include "hlo_text.h"

#include "dim/dim.h"

#include <stdio.h>

enum { ROUNDS = 100, BINDINGS = 6, MOST_SIZE = 6, TEXT_SIZE = 2048 };

// Every op may use the matrices %x and %y, and the numbers %a, %b and %c, which may be negative.
// The lists are %ab = [a, b], %bc = [b, c], %ca = [c, a], and %pad = [[a, b]].
// clang-format off
#define ARGUMENTS "%x: f32[?,?], %y: f32[?,?], %image: f32[?,?,?], %kernel: f32[?,?,?], %v: f32[], %a: i32[], %b: i32[], %c: i32[], %i: i32[], %rows: i32[?,1]"
#define ONE(name) "%" name "1 = stablehlo.reshape %" name " : (i32[]) -> i32[1];"
#define PAIR(p, q) "%" p q " = stablehlo.concatenate %" p "1, %" q "1, dim = 0 : (i32[1], i32[1]) -> i32[2];"
#define LISTS ONE("a") ONE("b") ONE("c") PAIR("a", "b") PAIR("b", "c") PAIR("c", "a") \
    "%pad = stablehlo.reshape %ab : (i32[2]) -> i32[1,2]; %ones = stablehlo.constant dense<1> : i32[2]; %zeros = stablehlo.constant dense<0> : i32[2];" \
    "%one1 = stablehlo.constant dense<1> : i32[1];" PAIR("one", "a")
#define M "f32[?,?]"
#define L "i32[2]"
#define SUM "({^bb0(%p: f32[], %q: f32[]):; %s = stablehlo.add %p, %q : f32[]; stablehlo.return %s : f32[];})"
#define ROWS "dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>"
#define CONV "dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, "
#define IMAGES "(f32[?,?,?], f32[?,?,?]"

static const char *const ops[] = {
    "stablehlo.add %x, %y : " M,
    "stablehlo.negate %x : (" M ") -> f32[2,?]",
    "stablehlo.clamp %v, %x, %y : (f32[], " M ", " M ") -> " M,
    "chlo.broadcast_multiply %x, %y : (" M ", " M ") -> " M,
    "stablehlo.concatenate %x, %y, dim = 0 : (" M ", " M ") -> " M,
    "stablehlo.concatenate %x, %y, dim = 1 : (" M ", " M ") -> f32[?,5]",
    "stablehlo.reshape %x : (" M ") -> f32[6]",
    "stablehlo.dynamic_reshape %x, %ab : (" M ", " L ") -> " M,
    "stablehlo.broadcast_in_dim %x, dims = [2, 0] : (" M ") -> f32[3,4,2]",
    "stablehlo.dynamic_broadcast_in_dim %x, %ab, dims = [1, 0] : (" M ", " L ") -> " M,
    "stablehlo.dynamic_iota %ab, dim = 0 : (" L ") -> f32[?,3]",
    "stablehlo.bitcast_convert %x : (" M ") -> f64[?]",
    "stablehlo.slice %x [1:3, 0:2] : (" M ") -> " M,
    "stablehlo.real_dynamic_slice %x, %ab, %bc, %ones : (" M ", " L ", " L ", " L ") -> " M,
    "stablehlo.real_dynamic_slice %x, %zeros, %ab, %ca : (" M ", " L ", " L ", " L ") -> " M,
    "stablehlo.dynamic_slice %x, %i, %i, sizes = [2, 1] : (" M ", i32[], i32[]) -> " M,
    "stablehlo.dynamic_update_slice %x, %y, %i, %i : (" M ", " M ", i32[], i32[]) -> " M,
    "stablehlo.pad %x, %v, low = [-2, 0], high = [-1, -3], interior = [1, 0] : (" M ", f32[]) -> " M,
    "stablehlo.dynamic_pad %x, %v, %ab, %bc, %ca : (" M ", f32[], " L ", " L ", " L ") -> " M,
    "stablehlo.dot_general %x, %y, contracting_dims = [1] x [0] : (" M ", " M ") -> " M,
    "stablehlo.dot_general %image, %kernel, batching_dims = [0] x [1], contracting_dims = [2] x [2] : " IMAGES ") -> f32[?,?,?]",
    "stablehlo.fft %x, type = RFFT, length = [2] : (" M ") -> complex<f32>[?,?]",
    "\"stablehlo.triangular_solve\"(%x, %y) {left_side = true, transpose_a = #stablehlo<transpose ADJOINT>} : (" M ", " M ") -> " M,
    "\"stablehlo.gather\"(%x, %rows) {" ROWS ", slice_sizes = array<i64: 1, 2>} : (" M ", i32[?,1]) -> " M,
    "\"stablehlo.dynamic_gather\"(%x, %rows, %onea) {" ROWS "} : (" M ", i32[?,1], " L ") -> " M,
    "\"stablehlo.scatter\"(%x, %rows, %y) " SUM " {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (" M ", i32[?,1], " M ") -> " M,
    "\"stablehlo.reduce_window\"(%x, %v) " SUM " {window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>, base_dilations = array<i64: 1, 2>, padding = dense<[[-1, 0], [1, 0]]> : i64[2,2]} : (" M ", f32[]) -> f32[1,?]",
    "\"stablehlo.convolution\"(%image, %kernel) {" CONV "batch_group_count = 1, feature_group_count = 2, window_strides = array<i64: 2>} : " IMAGES ") -> f32[?,?,?]",
    "\"stablehlo.dynamic_conv\"(%image, %kernel, %pad) {" CONV "batch_group_count = 2, feature_group_count = 1, rhs_dilation = array<i64: 2>} : " IMAGES ", i32[1,2]) -> f32[?,?,?]",
};

static const char *const options_format =
    "input=x=%s,%s; input=y=%s,%s; input=image=%s,%s,%s; input=kernel=%s,%s,%s; input=rows=%s,1; value=a=%s; value=b=%s; value=c=%s";
static const char *const sizes[] = {"n", "n", "n", "m", "m", "n + 1", "2*n", "n + m", "n*m", "n//2", "min(n, m)", "0", "1", "2", "2"};
static const char *const numbers[] = {"n - 1", "n - m", "3 - m", "-1"};
// clang-format on

enum { SIZE_COUNT = 11, CHOICE_COUNT = 14 };

// The value of an expression or, as 0 or 1, of a condition.
static int64_t evaluate(const char *text, bool is_condition, const Dim n_and_m[2]) {
    Budget budget = {.limits = shaped_default_limits()};
    Arena arena = {.budget = &budget};
    DimTable *dims = dims_new(&arena);
    dim_symbol(dims, str_of("n"));
    dim_symbol(dims, str_of("m"));
    const char *error = NULL;
    Dim parsed = (is_condition ? cond_parse : dim_parse)(dims, str_of(text), &error);
    Dim value = dim_substitute(dims, parsed, n_and_m, 2);
    arena_free(&arena);
    if (!dim_is_int(value))
        fail_msg("`%s` has no value", text);
    return value;
}

static const cJSON *analyze_op(const char *op, const char *const *at) {
    char body[TEXT_SIZE], options[TEXT_SIZE];
    snprintf(body, sizeof body, "%s%%r = %s", LISTS, op);
    snprintf(options, sizeof options, options_format, at[0], at[1], at[2], at[3], at[4], at[5],
             at[6], at[7], at[8], at[9], at[10], at[11], at[12], at[13]);
    return analyze_main(ARGUMENTS, body, NULL, options);
}

static const cJSON *result_shape(const cJSON *answer) {
    return cJSON_GetObjectItem(find_entry(answer, "values", "name", "%r"), "shape");
}

static void check_shape(const cJSON *stated, const cJSON *actual, const Dim n_and_m[2]) {
    assert_int_equal(cJSON_GetArraySize(stated), cJSON_GetArraySize(actual));
    for (int i = 0; i < cJSON_GetArraySize(actual); i++) {
        const cJSON *size = cJSON_GetArrayItem(stated, i);
        assert_false(cJSON_IsNull(size));
        assert_int_equal(cJSON_IsString(size) ? evaluate(size->valuestring, false, n_and_m)
                                              : size->valueint,
                         cJSON_GetArrayItem(actual, i)->valueint);
    }
}

// Returns whether the op runs at these sizes.
static bool check_binding(const char *op, const char *const *choices, const char *verdict,
                          const cJSON *shape, const Dim n_and_m[2]) {
    char texts[CHOICE_COUNT][24];
    const char *values[CHOICE_COUNT];
    for (int i = 0; i < CHOICE_COUNT; i++) {
        snprintf(texts[i], sizeof texts[i], "%lld",
                 (long long)evaluate(choices[i], false, n_and_m));
        values[i] = texts[i];
    }
    const cJSON *answer = analyze_op(op, values);
    bool runs = cJSON_IsTrue(cJSON_GetObjectItem(answer, "ok"));
    bool is_called_safe = strncmp(verdict, "when ", 5) ? !strcmp(verdict, "always")
                                                       : evaluate(verdict + 5, true, n_and_m);
    if (runs != is_called_safe) {
        for (int i = 0; i < CHOICE_COUNT; i++)
            print_error("%s; ", choices[i]);
        fail_msg("%s\nis `%s`, but %s at n = %d, m = %d", op, verdict, runs ? "runs" : "fails",
                 (int)n_and_m[0], (int)n_and_m[1]);
    }
    if (runs)
        check_shape(shape, result_shape(answer), n_and_m);
    return runs;
}

static const char *pick(uint64_t *seed, const char *const *list, size_t count) {
    return list[random_between(seed, 0, (int64_t)count - 1)];
}

static int check_op(const char *op, uint64_t *seed) {
    const char *choices[CHOICE_COUNT];
    for (int i = 0; i < CHOICE_COUNT; i++)
        choices[i] = i >= SIZE_COUNT && random_between(seed, 0, 3) == 0
                         ? pick(seed, numbers, COUNT_OF(numbers))
                         : pick(seed, sizes, COUNT_OF(sizes));
    const cJSON *answer = analyze_op(op, choices);
    char verdict[TEXT_SIZE];
    snprintf(verdict, sizeof verdict, "%s", verdict_of(answer, "%r"));
    cJSON *shape = cJSON_Duplicate(result_shape(answer), true);
    int runs = 0;
    for (int i = 0; i < BINDINGS; i++) {
        int64_t most = i % 2 ? MOST_SIZE : 2;
        Dim n_and_m[2];
        for (int j = 0; j < 2; j++)
            n_and_m[j] = random_between(seed, 0, most);
        runs += check_binding(op, choices, verdict, shape, n_and_m);
    }
    cJSON_Delete(shape);
    return runs;
}

TEST(a_verdict_is_true_exactly_where_the_op_runs) {
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        int runs = 0;
        for (int round = 0; round < ROUNDS; round++)
            runs += check_op(ops[i], &seed);
        if (runs == 0 || runs == ROUNDS * BINDINGS)
            fail_msg("%s\nhad one outcome only", ops[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_verdict_is_true_exactly_where_the_op_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

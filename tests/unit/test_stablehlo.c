// StableHLO's and CHLO's rules: result types, verdicts and errors.
#include "hlo_text.h"

// clang-format off
#define SUM_OF(T) "({^bb0(%p: " T ", %q: " T "):; %s = stablehlo.add %p, %q : " T "; stablehlo.return %s : " T ";})"
#define SUM SUM_OF("f32[]")
#define ROWS "dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>"
#define INTO_ROWS "scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
#define CONV(window, groups) "%r = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {" window "} {batch_group_count = 1 : i64, feature_group_count = " groups " : i64} : (f32[?,?,?], f32[?,?,?]) -> f32[?,?,?]"
#define INT(name, value) name " = stablehlo.constant dense<" value "> : i32[];"
#define LIST(name, value) name " = stablehlo.constant dense<" value "> : i32[1];"
// The size of the vector %x, as %n and as the list %ns.
#define SIZE "%n = stablehlo.get_dimension_size %x, dim = 0 : (f32[?]) -> i32[]; %ns = stablehlo.reshape %n : (i32[]) -> i32[1];"
#define IOTA_OF(size) "%sizes = stablehlo.reshape " size " : (i32[]) -> i32[1]; %r = stablehlo.dynamic_iota %sizes, dim = 0 : (i32[1]) -> f32[?]"
#define COMPARE(name, how, a, b) name " = stablehlo.compare " how ", " a ", " b " : (i32[], i32[]) -> i1[];"
#define VECTOR "%x: f32[?]"
#define VECTORS "%x: f32[?], %y: f32[?]"

TEST(elementwise_ops_need_one_shape) {
    assert_result(VECTORS, "%r = stablehlo.add %x, %y : f32[?]", "input=x=n; input=y=n", "f32[n]", "always");
    assert_result(VECTORS, "%r = stablehlo.add %x, %y : f32[?]", "input=x=n; input=y=4", "f32[4]", "when n == 4");
    assert_result("%p: i1[], " VECTOR, "%r = stablehlo.select %p, %x, %x : i1[], f32[?]", "input=x=n", "f32[n]", "always");
    assert_result("%x: complex<f64>[?]", "%r = stablehlo.abs %x : (complex<f64>[?]) -> f64[?]", "input=x=n", "f64[n]", "always");
    assert_result(VECTOR, "%r = stablehlo.bitcast_convert %x : (f32[?]) -> i8[?,?]", "input=x=n", "i8[n, 4]", "always");
    assert_result(VECTORS, "%r = chlo.broadcast_add %x, %y : (f32[?], f32[?]) -> f32[?]", "input=x=1; input=y=m", "f32[m]", "always");
    assert_rejected("%x: i32[2]", "%r = stablehlo.floor %x : i32[2]", "i32");
    assert_rejected("%x: f32[2], %y: f32[1]", "%r = stablehlo.add %x, %y : (f32[2], f32[1]) -> f32[2]", "is 2 in `%x`");
}

TEST(a_proof_uses_only_what_the_op_depends_on) {
    const cJSON *answer = analyze_main(VECTORS, "%a = stablehlo.add %x, %y : f32[?]; %b = stablehlo.add %y, %x : f32[?]; %c = stablehlo.add %a, %y : f32[?]", NULL, "input=x=n; input=y=m");
    assert_verdict(answer, "%a", "when n == m");
    assert_verdict(answer, "%b", "when n == m");
    assert_verdict(answer, "%c", "always");
}

TEST(the_example_pads_to_whole_frames) {
    const cJSON *answer = analyze_file("examples/stablehlo_frames.mlir", "input=signal=n");
    assert_type(answer, "%frames", "f32[(n + 3)//4, 4]");
    assert_verdict(answer, "%frames", "always");
    assert_verdict(answer, "%first", "when n >= 5");
}

TEST(a_written_size_is_required) {
    assert_result(VECTOR, "%r = stablehlo.negate %x : (f32[?]) -> f32[3]", "input=x=n", "f32[3]", "when n == 3");
    assert_result("%x: f32[?,4]", "%r = stablehlo.reshape %x : (f32[?,4]) -> f32[12]", "input=x=n,4", "f32[12]", "when n == 3");
    assert_rejected("%x: f32[]", "%r = stablehlo.broadcast_in_dim %x, dims = [] : (f32[]) -> f32[?]", "static shape");
}

TEST(bounds_are_ranges) {
#define BOUNDED "tensor<?xf32, #stablehlo.bounds<4>>"
    assert_rejected("%x: " BOUNDED, "%r = stablehlo.slice %x [0:5] : (" BOUNDED ") -> f32[5]", "5");
    assert_result("%x: " BOUNDED ", %y: f32[4], %i: i32[]", "%r = stablehlo.dynamic_update_slice %y, %x, %i : (f32[4], " BOUNDED ", i32[]) -> f32[4]", NULL, "f32[4]", "always");
    assert_result(VECTOR, "%r = stablehlo.negate %x : (f32[?]) -> " BOUNDED, "input=x=n", "f32[n]", "when n <= 4");
}

TEST(slices_must_fit) {
    assert_result(VECTOR, "%r = stablehlo.slice %x [1:6:2] : (f32[?]) -> f32[3]", "input=x=n", "f32[3]", "when n >= 6");
    assert_result(VECTOR ", %i: i32[]", "%r = stablehlo.dynamic_slice %x, %i, sizes = [2] : (f32[?], i32[]) -> f32[2]", "input=x=n", "f32[2]", "when n >= 2");
    assert_result(VECTOR, SIZE LIST("%0", "0") LIST("%2", "2") "%r = stablehlo.real_dynamic_slice %x, %0, %ns, %2 : (f32[?], i32[1], i32[1], i32[1]) -> f32[?]", "input=x=n", "f32[(n + 1)//2]", "always");
}

TEST(a_slice_that_data_moves_keeps_its_size) {
#define MOVING(last) SIZE LIST("%0", "0") LIST("%1", "1") LIST("%2", "2") "%last = stablehlo.subtract %ns, " last " : i32[1]; %start = stablehlo.clamp %0, %i, %last : i32[1];" \
    "%end = stablehlo.add %start, %2 : i32[1]; %r = stablehlo.real_dynamic_slice %x, %start, %end, %1 : (f32[?], i32[1], i32[1], i32[1]) -> f32[?]"
    assert_result(VECTOR ", %i: i32[1]", MOVING("%2"), "input=x=n + 2", "f32[2]", "always");
    assert_result(VECTOR ", %i: i32[1]", MOVING("%1"), "input=x=n + 2", "f32[2]", "never");
}

TEST(padding_counts_the_gaps) {
    assert_result(VECTOR ", %v: f32[]", "%r = stablehlo.pad %x, %v, low = [1], high = [0], interior = [2] : (f32[?], f32[]) -> f32[?]", "input=x=n + 1", "f32[3*n + 2]", "always");
    assert_result(VECTOR ", %v: f32[]", "%r = stablehlo.pad %x, %v, low = [-3], high = [0], interior = [0] : (f32[?], f32[]) -> f32[?]", "input=x=n", "f32[n - 3]", "when n >= 3");
}

TEST(gather_and_scatter_trust_no_claim) {
#define GATHER(claim) "%r = \"stablehlo.gather\"(%x, %i) {" ROWS ", slice_sizes = array<i64: 1, 8>" claim "} : (f32[?,8], i32[?,1]) -> f32[?,8]"
#define SCATTER(claim) "%r = \"stablehlo.scatter\"(%x, %i, %u) " SUM " {" INTO_ROWS claim "} : (f32[?,8], i32[?,1], f32[?,8]) -> f32[?,8]"
#define TABLE "%x: f32[?,8], %i: i32[?,1], %u: f32[?,8]"
    assert_result(TABLE, GATHER(""), "input=x=n,8; input=i=k,1", "f32[k, 8]", "when n >= 1");
    assert_result(TABLE, GATHER(", indices_are_sorted = true"), "input=x=9,8; input=i=k,1", "f32[k, 8]", "never");
    assert_result(TABLE, GATHER(", indices_are_sorted = true"), "input=x=9,8; input=i=1,1", "f32[1, 8]", "always");
    assert_result(TABLE, SCATTER(""), "input=x=n,8; input=i=k,1; input=u=3,8", "f32[n, 8]", "when k == 3");
    assert_result(TABLE, SCATTER(", unique_indices = true"), "input=x=n,8; input=i=k,1; input=u=k,8", "f32[n, 8]", "never");
}

TEST(windows_may_not_fit) {
#define IMAGES "%x: f32[?,?,?], %k: f32[?,?,?]"
    assert_result(IMAGES, CONV("stride = [2], pad = [[1, 1]]", "1"), "input=x=b,h,c; input=k=3,c,8", "f32[b, (h + 1)//2, 8]", "always");
    assert_result(IMAGES, CONV("", "1"), "input=x=b,h,c; input=k=3,c,8", "f32[b, max(h - 2, 0), 8]", "always");
    assert_result(IMAGES, CONV("", "2"), "input=x=b,5,2*c; input=k=3,c,f", "f32[b, 3, f]", "when f % 2 == 0");
    assert_result(VECTOR ", %v: f32[]", "%r = \"stablehlo.reduce_window\"(%x, %v) " SUM " {window_dimensions = array<i64: 2>, window_strides = array<i64: 2>} : (f32[?], f32[]) -> f32[?]", "input=x=n", "f32[n//2]", "always");
}

TEST(linear_algebra) {
#define MATRICES "%x: f32[?,?], %y: f32[?,?]"
    assert_result(MATRICES, "%r = stablehlo.dot_general %x, %y, contracting_dims = [0] x [1] : (f32[?,?], f32[?,?]) -> f64[?,?]", "input=x=k,n; input=y=m,k", "f64[n, m]", "always");
    assert_result(MATRICES, "%r = stablehlo.dot %x, %y : (f32[?,?], f32[?,?]) -> f32[?,?]", "input=x=n,k; input=y=4,m", "f32[n, m]", "when k == 4");
    assert_result(MATRICES, "%r = stablehlo.einsum %x, %y, config = \"ab,cb->ca\" : (f32[?,?], f32[?,?]) -> f32[?,?]", "input=x=n,k; input=y=m,k", "f32[m, n]", "always");
    assert_result(MATRICES, "%r = stablehlo.cholesky %x : f32[?,?]", "input=x=n,n", "f32[n, n]", "never");
    assert_result(MATRICES, "%r = stablehlo.fft %x, type = RFFT, length = [16] : (f32[?,?]) -> complex<f32>[?,?]", "input=x=n,m", "complex<f32>[n, 9]", "when m == 16");
}

TEST(shape_arithmetic_is_followed) {
    assert_result(VECTOR, SIZE "%both = stablehlo.concatenate %ns, %ns, dim = 0 : (i32[1], i32[1]) -> i32[2];" INT("%1", "1")
                  "%all = stablehlo.reduce(%both init: %1) applies stablehlo.multiply across dimensions = [0] : (i32[2], i32[]) -> i32[];" IOTA_OF("%all"), "input=x=n", "f32[n*n]", "always");
    assert_result(VECTOR, SIZE INT("%3", "3") "%less = stablehlo.subtract %n, %3 : i32[];" IOTA_OF("%less"), "input=x=n", "f32[n - 3]", "when n >= 3");
    assert_verdict(analyze_main("%n: i32[]", IOTA_OF("%n"), NULL, NULL), "%r", "never");
}

TEST(floor_division_is_recognised) {
#define OPERANDS SIZE INT("%0", "0") INT("%1", "1") INT("%b", "4") INT("%9", "9") "%a = stablehlo.subtract %n, %9 : i32[]; %rem = stablehlo.remainder %a, %b : i32[];" COMPARE("%inexact", "NE", "%rem", "%0")
#define QUOTIENT(step) OPERANDS "%q = stablehlo.divide %a, %b : i32[]; %sa = stablehlo.sign %a : i32[]; %sb = stablehlo.sign %b : i32[];" COMPARE("%differ", "NE", "%sa", "%sb") \
    "%c = stablehlo.and %differ, %inexact : i1[]; %t = stablehlo.subtract %q, " step " : i32[]; %f = call @where(%c, %t, %q) : (i1[], i32[], i32[]) -> i32[]; %size = stablehlo.add %f, %b : i32[];" IOTA_OF("%size")
#define WHERE(order) "func.func private @where(%c: i1[], %t: i32[], %f: i32[]) -> i32[] {; %s = stablehlo.select %c, " order " : i1[], i32[]; return %s : i32[];}"
    assert_type(analyze_main(VECTOR, QUOTIENT("%1"), WHERE("%t, %f"), "input=x=n"), "%r", "f32[(n + 7)//4]");
    assert_type(analyze_main(VECTOR, QUOTIENT("%0"), WHERE("%t, %f"), "input=x=2"), "%r", "f32[3]");
    assert_type(analyze_main(VECTOR, QUOTIENT("%1"), WHERE("%f, %t"), "input=x=2"), "%r", "f32[3]");
    assert_result(VECTOR, OPERANDS COMPARE("%nr", "LT", "%rem", "%0") COMPARE("%nb", "LT", "%b", "%0") "%differ = stablehlo.compare NE, %nr, %nb : (i1[], i1[]) -> i1[];"
                  "%c = stablehlo.and %differ, %inexact : i1[]; %t = stablehlo.add %rem, %b : i32[]; %m = stablehlo.select %c, %t, %rem : i1[], i32[];" IOTA_OF("%m"), "input=x=n", "f32[(n + 3) % 4]", "always");
}

TEST(assertions_are_facts) {
    const cJSON *answer = analyze_main(VECTOR, SIZE INT("%2", "2") COMPARE("%ok", "GE", "%n", "%2") "stablehlo.custom_call @shape_assertion(%ok) {has_side_effect = true} : (i1[]) -> ();"
                                       "%r = stablehlo.slice %x [0:2] : (f32[?]) -> f32[2]", NULL, "input=x=n");
    assert_verdict(answer, "%r", "always");
    assert_verdict(answer, "stablehlo.custom_call", "never");
    assert_requires(answer, "n >= 2");
}

TEST(arguments_have_their_positions_as_names) {
    assert_result("%arg7: f32[?]", "%r = stablehlo.negate %arg7 : f32[?]", "input=arg0=n", "f32[n]", "always");
    assert_result("%arg1: f32[?], %arg0: f32[?]", "%r = stablehlo.negate %arg0 : f32[?]", "input=arg0=n", "f32[n]", "always");
}

TEST(custom_calls) {
    assert_result(VECTOR, SIZE "%r = stablehlo.custom_call @solver(%x, %ns) {indices_of_shape_operands = dense<1> : i64[1]} : (f32[?], i32[1]) -> f32[?]", "input=x=n", "f32[n]", "never");
    assert_result(VECTOR ", %k: i32[]", "%r, %i = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (f32[?], i32[]) -> (f32[?], i32[?])", "input=x=5; value=k=k", "f32[k]", "when k <= 5");
    assert_result(VECTOR, "%r = stablehlo.custom_call @Sharding(%x) : (f32[?]) -> f32[?]", "input=x=n", "f32[n]", "always");
}

TEST(a_loop_is_safe_only_if_it_ends) {
#define LOOP(step, limit) SIZE INT("%0", "0") INT("%1", "1") "%r, %j, %m = stablehlo.while(%v = %x, %i = %0, %l = %n) : f32[?], i32[], i32[]; cond {;" COMPARE("%go", "LT", "%i", "%l") "stablehlo.return %go : i1[];} do {;" \
    "%next = stablehlo.add %i, " step " : i32[]; %more = stablehlo.add %l, %1 : i32[]; %w = stablehlo.negate %v : f32[?]; stablehlo.return %w, %next, " limit " : f32[?], i32[], i32[];}"
    assert_result(VECTOR, LOOP("%1", "%l"), "input=x=n", "f32[n]", "always");
    assert_result(VECTOR, LOOP("%0", "%l"), "input=x=n", "f32[n]", "never");
    assert_result(VECTOR, LOOP("%1", "%more"), "input=x=n", "f32[n]", "never");
}

TEST(branches_choose_by_sizes) {
#define CASE "%r = \"stablehlo.case\"(%i) ({; stablehlo.return %x : f32[?];}, {; stablehlo.return %y : f32[?];}) : (i32[]) -> f32[?]"
    assert_result(VECTORS ", %i: i32[]", CASE, "input=x=n; input=y=m; value=i=0", "f32[n]", "always");
    assert_result(VECTORS ", %i: i32[]", CASE, "input=x=n; input=y=m; value=i=-1", "f32[m]", "always");
    assert_result(VECTORS ", %i: i32[]", CASE, "input=x=n; input=y=n", "f32[n]", "always");
}

TEST(collectives_are_never_safe) {
#define GROUPS(ids) "replica_groups = dense<[[" ids "]]> : i64[1,2]"
    assert_result(VECTOR, "%r = \"stablehlo.all_gather\"(%x) {all_gather_dim = 0 : i64, " GROUPS("0, 1") "} : (f32[?]) -> f32[?]", "input=x=n", "f32[2*n]", "never");
    assert_result(VECTOR, "%r = \"stablehlo.reduce_scatter\"(%x) " SUM " {scatter_dimension = 0 : i64, " GROUPS("0, 1") "} : (f32[?]) -> f32[?]", "input=x=2*n", "f32[n]", "never");
    assert_rejected(VECTOR, "%r = \"stablehlo.all_reduce\"(%x) " SUM " {" GROUPS("0, 0") "} : (f32[?]) -> f32[?]", "repeated");
}

TEST(quantized_types_are_checked) {
#define SCALED(shape, scales) "tensor<" shape "x!quant.uniform<i8:f32" scales ">>"
#define PER_ROW(shape, axis) SCALED(shape, ":" axis ", {0.5, 0.25:1}")
#define TRANSPOSE(from, to) "%x: " from, "%r = stablehlo.transpose %x, dims = [1, 0] : (" from ") -> " to
    assert_diagnostics(analyze_main(TRANSPOSE(PER_ROW("2x3", "0"), PER_ROW("3x2", "1")), NULL, NULL), "");
    assert_contains(error_on_result(analyze_main(TRANSPOSE(PER_ROW("2x2", "0"), PER_ROW("2x2", "0")), NULL, NULL)), "only moves");
    assert_contains(error_on_result(analyze_main(TRANSPOSE(SCALED("2x2", ", 0.5"), SCALED("2x2", ", 0.5:1")), NULL, NULL)), "only moves");
    assert_rejected("%x: " PER_ROW("2", "0"), "%r = stablehlo.tanh %x : " PER_ROW("2", "0"), "along an axis");
    assert_result("%x: " PER_ROW("?", "0"), "%r = stablehlo.uniform_dequantize %x : (" PER_ROW("?", "0") ") -> f32[?]", "input=x=n", "f32[n]", "when n == 2");
}

TEST(a_carried_value_must_fit_its_written_type) {
    assert_verdict(analyze_main(VECTOR, INT("%1", "1") "%r:2 = \"stablehlo.while\"(%x, %1) ({^bb0(%v: f32[3], %i: i32[]):;" COMPARE("%go", "LT", "%i", "%1") "stablehlo.return %go : i1[];}, {^bb0(%w: f32[?], %j: i32[]):;"
                                "%next = stablehlo.add %j, %1 : i32[]; stablehlo.return %w, %next : f32[?], i32[];}) : (f32[?], i32[]) -> (f32[?], i32[])", NULL, "input=x=n"), "%r#0", "when n == 3");
}

TEST(attributes_and_regions_are_checked) {
    assert_rejected("%x: f32[2,2]", "%r = stablehlo.transpose %x, dims = [0, 0] : (f32[2,2]) -> f32[2,2]", "already taken");
    assert_rejected("%x: f32[2]", "%r = stablehlo.reverse %x, dims = [-1] : f32[2]", "has axis -1");
    assert_rejected("%x: f32[2], %v: f32[]", "%r = \"stablehlo.reduce\"(%x, %v) " SUM_OF("i32[]") " {dimensions = array<i64: 0>} : (f32[2], f32[]) -> i32[]", "cannot accumulate");
    assert_rejected("%x: f32[2]", "%r = \"stablehlo.sort\"(%x) " SUM " : (f32[2]) -> f32[2]", "not i1");
    assert_rejected("%x: f32[2]", "%r = \"stablehlo.sort\"(%x) : (f32[2]) -> f32[2]", "regions");
}

static const char *by_types(const char *arguments, const char *body) {
    const cJSON *op = find_entry(analyze_main(arguments, body, NULL, NULL), "ops", "name", "%r");
    return member_of(cJSON_GetObjectItem(op, "speculation"), "by_types");
}

TEST(by_types_looks_at_written_types_alone) {
    assert_string_equal(by_types(VECTOR, "%r = stablehlo.add %x, %x : f32[?]"), "'not_speculatable'");
    assert_string_equal(by_types(VECTOR, "%r = stablehlo.negate %x : f32[?]"), "'speculatable'");
    assert_string_equal(by_types(VECTOR, "%r = stablehlo.negate %x : (f32[?]) -> f32[2]"), "'not_speculatable'");
    assert_string_equal(by_types(VECTOR, "%r = stablehlo.concatenate %x, %x, dim = 0 : (f32[?], f32[?]) -> f32[?]"), "'speculatable'");
    assert_string_equal(by_types("%x: f32[2], %v: f32[]", "%r = \"stablehlo.reduce\"(%x, %v) " SUM " {dimensions = array<i64: 0>} : (f32[2], f32[]) -> f32[]"), "'recursively_speculatable'");
    assert_string_equal(by_types(VECTOR, "%r = chlo.erf %x : f32[?] -> f32[?]"), "");
}

TEST(an_einsum_does_not_stretch_a_labelled_axis) {
    assert_result("%x: f32[?], %y: f32[1]", "%r = stablehlo.einsum %x, %y, config = \"i,i->i\" : (f32[?], f32[1]) -> f32[?]", "input=x=n", "f32[1]", "when n == 1");
}
// clang-format on

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_ops_need_one_shape),
        cmocka_unit_test(a_proof_uses_only_what_the_op_depends_on),
        cmocka_unit_test(the_example_pads_to_whole_frames),
        cmocka_unit_test(a_written_size_is_required),
        cmocka_unit_test(bounds_are_ranges),
        cmocka_unit_test(slices_must_fit),
        cmocka_unit_test(a_slice_that_data_moves_keeps_its_size),
        cmocka_unit_test(padding_counts_the_gaps),
        cmocka_unit_test(gather_and_scatter_trust_no_claim),
        cmocka_unit_test(windows_may_not_fit),
        cmocka_unit_test(linear_algebra),
        cmocka_unit_test(shape_arithmetic_is_followed),
        cmocka_unit_test(floor_division_is_recognised),
        cmocka_unit_test(assertions_are_facts),
        cmocka_unit_test(arguments_have_their_positions_as_names),
        cmocka_unit_test(custom_calls),
        cmocka_unit_test(a_loop_is_safe_only_if_it_ends),
        cmocka_unit_test(branches_choose_by_sizes),
        cmocka_unit_test(collectives_are_never_safe),
        cmocka_unit_test(quantized_types_are_checked),
        cmocka_unit_test(a_carried_value_must_fit_its_written_type),
        cmocka_unit_test(attributes_and_regions_are_checked),
        cmocka_unit_test(by_types_looks_at_written_types_alone),
        cmocka_unit_test(an_einsum_does_not_stretch_a_labelled_axis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

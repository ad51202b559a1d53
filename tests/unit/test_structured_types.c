// Memrefs, dialect types with parameters and affine maps, from MLIR text and from JSON graphs.
#include "check.h"

#include "api/session.h"
#include "formats/json/print_value.h"
#include "formats/mlir/fragment.h"
#include "ir/parameters.h"

static Graph *empty_graph(void) {
    static Shaped *session;
    session = session ? session : shaped_new(NULL);
    assert_int_equal(shaped_read(session, &(ShapedSource){{"module {}", 9}, SHAPED_FORMAT_MLIR}),
                     SHAPED_OK);
    return session->graph;
}

// As JSON in single quotes; `_` for one without a name.
static const char *parameters_of(const char *spelling) {
    Graph *graph = empty_graph();
    const Attr *all = mlir_type_spelled(graph->types, str_of(spelling))->parameters;
    Buffer out = {graph->arena};
    for (int i = 1; i < all->count; i++) {
        Attr item = all->items[i];
        item.name = item.name.size ? item.name : str_of("_");
        if (item.kind == ATTR_TYPE) {
            put_str(&out, item.name);
            put_char(&out, '=');
            put_type(&out, graph->types, item.type);
        } else if (!str_is(item.name, "element_spelling")) {
            put_attrs_object(&out, graph->types, (Attrs){&item, 1});
        }
    }
    for (size_t i = 0; i < out.size; i++)
        out.data[i] = (char)(out.data[i] == '"' ? '\'' : out.data[i]);
    return buffer_str(&out).data;
}

TEST(dialect_types_have_their_parameters) {
    assert_string_equal(parameters_of("vector<4x[8]xf32>"), "{'shape': [4, [8]]}element=f32");
    assert_string_equal(parameters_of("!stencil.temp<[-1,n//2]xf64>"),
                        "{'shape': [[-1, 'n//2']]}element=f64");
    assert_string_equal(parameters_of("!ttg.memdesc<0x8xf16, #ttg.shared_memory, mutable, 2x8>"),
                        "{'shape': [0, 8]}element=f16{'_': '#ttg.shared_memory'}{'_': 'mutable'}"
                        "{'_': [2, 8]}");
    assert_string_equal(parameters_of("!wave.tensor<[@M, @N] of f16, <register>>"),
                        "{'shape': ['M', 'N']}element=f16{'_': 'register'}");
    assert_string_equal(parameters_of("!d.t<[2, 3], tensor<4xi8>, width = 4>"),
                        "{'_': [2, 3]}_=i8[4]{'width': 4}");
    assert_string_equal(parameters_of("!quant.uniform<u8<0:200>:f32:1, {0.5:3, 2.5e-01}>"),
                        "storage=ui8expressed=f32{'axis': 1}{'scales': [0.5, 0.25]}"
                        "{'zero_points': [3, 0]}");
    assert_string_equal(parameters_of("!d.t<1 + 2>"), "");
}

static const char *results_of(const char *spelling) {
    Graph *graph = empty_graph();
    const AffineMap *map = mlir_affine_map_spelled(graph->types, str_of(spelling));
    if (!map)
        return "no map";
    Dim arguments[] = {dim_symbol(graph->dims, str_of("a")), 7};
    const Dim *results = affine_apply(graph->arena, graph->dims, map, arguments, NULL);
    Buffer out = {graph->arena};
    for (int i = 0; i < map->result_count; i++) {
        put_dim(&out, graph->dims, results[i]);
        put_text(&out, !map->is_set ? ";" : map->results[i].is_equality ? " == 0;" : " >= 0;");
    }
    return buffer_str(&out).data;
}

TEST(affine_maps_are_evaluated) {
    assert_string_equal(results_of("affine_map<(i)[n] -> (i * 2 + n - 1, (i + 1) ceildiv 2)>"),
                        "2*a + 6;a//2 + 1;");
    assert_string_equal(results_of("affine_map<(i)[n] -> (-n floordiv 2, -n mod 4, 9-n-1)>"),
                        "-4;1;1;");
    assert_string_equal(results_of("affine_set<(i)[n] : (n <= i, n == 2)>"), "a - 7 >= 0;5 == 0;");
    assert_string_equal(results_of("affine_map<(i) -> (j)>"), "no map");
}

TEST(a_memref_has_a_shape) {
    const cJSON *answer = analyze_mlir(
        "func.func @f(%a: memref<?x4xf32, strided<[?, 1], offset: ?>, 3>, %b: memref<2xi8>,\n"
        "             %c: memref<*xf32>, %d: memref<2xmemref<?xf32>>) {\n"
        "  \"d.use\"(%b) : (memref<2xi8, affine_map<(i) -> (i)>, 0>) -> ()\n"
        "  return\n}",
        NULL);
    assert_type(answer, "%a", "f32[a_0, 4]");
    assert_type(answer, "%c", "f32[*]");
    assert_type(answer, "%d", "memref<?xf32>[2]");
    assert_diagnostics(answer, "warning[unknown-op] d.use");

    answer =
        analyze_json("{'inputs': [{'name': 'a', 'type': 'memref<?x4xf32>'}], 'ops': []}", NULL);
    assert_type(answer, "a", "f32[a_0, 4]");
}

TEST(a_memref_is_no_tensor) {
    const cJSON *answer = analyze_mlir("func.func @f(%a: memref<2xi8>) -> tensor<2xi8> {\n"
                                       "  return %a : tensor<2xi8>\n}",
                                       NULL);
    assert_contains(diagnostics_of(answer), "error[type-mismatch]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dialect_types_have_their_parameters),
        cmocka_unit_test(affine_maps_are_evaluated),
        cmocka_unit_test(a_memref_has_a_shape),
        cmocka_unit_test(a_memref_is_no_tensor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

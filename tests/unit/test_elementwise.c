// `--with elementwise`: groups are as large as they can be without a cycle.
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cJSON *group_at(const cJSON *answer, int index) {
    return cJSON_GetArrayItem(cJSON_GetObjectItem(answer, "groups"), index);
}

// "a b | c".
static const char *groups_of(const cJSON *answer) {
    static char text[1024];
    size_t size = 0;
    text[0] = '\0';
    for (int i = 0; group_at(answer, i); i++) {
        const char *between = i ? " | " : "";
        const cJSON *op;
        cJSON_ArrayForEach (op, cJSON_GetObjectItem(group_at(answer, i), "ops")) {
            size += snprintf(text + size, sizeof text - size, "%s%s", between, op->valuestring);
            between = " ";
        }
    }
    return text;
}

#define WITH "with=elementwise"
#define assert_groups(ops, groups) assert_string_equal(groups_of(analyze_ops(ops, WITH)), groups)

TEST(a_group_has_its_borders_and_its_shape) {
    const cJSON *answer = analyze_file("examples/elementwise_gate.json", WITH);
    assert_string_equal(groups_of(answer), "active | gate biased gated y");
    assert_string_equal(member_of(group_at(answer, 1), "inputs"), "['x','mixed','bias','active']");
    assert_string_equal(member_of(group_at(answer, 1), "outputs"), "['y']");
    assert_string_equal(member_of(group_at(answer, 1), "shape"), "['batch',64]");
    assert_string_equal(member_of(analyze_file("examples/elementwise_gate.json", NULL), "groups"),
                        "");
}

TEST(shapes_must_be_provably_equal) {
    assert_groups("x: f32[n]; y: f32[m]; a = Relu(x); b = Add(a, y)", "a | b");
    assert_groups("x: f32[n]; y: f32[2, n]; a = Relu(x); b = Add(a, y)", "a | b");
    assert_groups("x: f32[2, n]; y: f32[n]; a = Relu(x); b = Add(a, y)", "a b");
    assert_groups("x: f32[n]; a = Relu(x); b = Neg(x)", "a | b");
    assert_groups("x: f32[n, n]; a = Transpose(x)", "");
}

TEST(two_merges_that_are_each_safe_do_not_make_a_cycle_together) {
    assert_groups("x: f32[n, n]; a = Relu(x); b = Neg(x); s = Transpose(a); t = Transpose(b);"
                  "c = Add(a, t); d = Add(b, s)",
                  "a c | b | d");
}

#define FUNCTION(body) "func.func @f(%x: f32, %c: i1, %m: memref<f32>) {\n" body "\nreturn\n}"

TEST(paths_through_regions_and_memory_count) {
    const cJSON *answer = analyze_mlir(
        FUNCTION("%a = arith.negf %x : f32\n"
                 "%r = scf.if %c -> f32 { scf.yield %a : f32 } else { scf.yield %x : f32 }\n"
                 "%b = arith.addf %a, %r : f32\n%d = math.exp %b : f32"),
        WITH);
    assert_string_equal(groups_of(answer), "%a | %b %d");
    assert_string_equal(member_of(group_at(answer, 1), "lines"), "[4,5]");
    answer = analyze_mlir(FUNCTION("%a = arith.negf %x : f32\n"
                                   "\"memref.store\"(%a, %m) : (f32, memref<f32>) -> ()\n"
                                   "%r = \"memref.load\"(%m) : (memref<f32>) -> f32\n"
                                   "%b = arith.addf %a, %r : f32"),
                          WITH);
    assert_string_equal(groups_of(answer), "%a | %b");
}

// Random graphs of Add and MatMul. Value 0 is the input.

enum { VALUES = 24 };

typedef struct RandomGraph {
    int operands[VALUES][2], group[VALUES];
    bool is_add[VALUES];
} RandomGraph;

static RandomGraph grouped_random_graph(uint64_t *seed) {
    RandomGraph graph = {0};
    char text[2048] = "v0: f32[n, n]";
    for (int v = 1; v < VALUES; v++) {
        graph.is_add[v] = random_between(seed, 0, 3) > 0;
        graph.group[v] = v;
        for (int i = 0; i < 2; i++)
            graph.operands[v][i] = (int)random_between(seed, 0, v - 1);
        size_t size = strlen(text);
        (void)snprintf(text + size, sizeof text - size, "; v%d = %s(v%d, v%d)", v,
                       graph.is_add[v] ? "Add" : "MatMul", graph.operands[v][0],
                       graph.operands[v][1]);
    }
    const cJSON *answer = analyze_ops(text, WITH), *op;
    for (int i = 0; group_at(answer, i); i++) {
        const cJSON *ops = cJSON_GetObjectItem(group_at(answer, i), "ops");
        cJSON_ArrayForEach (op, ops) {
            graph.group[strtol(op->valuestring + 1, NULL, 10)] =
                (int)strtol(ops->child->valuestring + 1, NULL, 10);
        }
    }
    return graph;
}

// With group `gone` merged into group `kept`.
static bool has_cycle(const RandomGraph *graph, int kept, int gone) {
    uint32_t reaches[VALUES] = {0};
    for (int use = 2; use < 2 * VALUES; use++) {
        int from = graph->group[graph->operands[use / 2][use % 2]], to = graph->group[use / 2];
        from = from == gone ? kept : from;
        to = to == gone ? kept : to;
        reaches[from] |= (uint32_t)(from != to) << to;
    }
    for (int via = 0; via < VALUES; via++)
        for (int from = 0; from < VALUES; from++)
            reaches[from] |= reaches[from] >> via & 1 ? reaches[via] : 0;
    for (int group = 0; group < VALUES; group++)
        if (reaches[group] >> group & 1)
            return true;
    return false;
}

TEST(random_groups_have_no_cycle_and_cannot_grow) {
    uint64_t seed = 5;
    for (int round = 0; round < 1000; round++) {
        RandomGraph graph = grouped_random_graph(&seed);
        assert_false(has_cycle(&graph, 0, 0));
        for (int use = 2; use < 2 * VALUES; use++) {
            int from = graph.operands[use / 2][use % 2], to = use / 2;
            if (graph.is_add[from] && graph.is_add[to] && graph.group[from] != graph.group[to])
                assert_true(has_cycle(&graph, graph.group[from], graph.group[to]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_group_has_its_borders_and_its_shape),
        cmocka_unit_test(shapes_must_be_provably_equal),
        cmocka_unit_test(two_merges_that_are_each_safe_do_not_make_a_cycle_together),
        cmocka_unit_test(paths_through_regions_and_memory_count),
        cmocka_unit_test(random_groups_have_no_cycle_and_cannot_grow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

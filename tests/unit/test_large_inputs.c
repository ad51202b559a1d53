// Inputs that are small for the work that they could cause. Cost is counted in bytes of memory,
// steps of work or basic blocks run, never in time.
#include "check.h"
#include "support/str.h"

#include <stdio.h>
#include <string.h>

static char text[4 << 20];
static size_t size;
static const ShapedOption NO_OPTION;

// The compiler calls this in each basic block of the library; see CMakeLists.txt. Unlike steps of
// work, that also counts a loop which nobody thought of as work.
static size_t blocks;
void __sanitizer_cov_trace_pc(void); // NOLINT(bugprone-reserved-identifier)

void __sanitizer_cov_trace_pc(void) {
    blocks++;
}

// Appends the line `count` times, with `$` for its number and `+$` for the next.
static void add(int count, const char *line) {
    for (int i = 0; i < count; i++) {
        for (const char *c = line; *c; c++) {
            bool is_next = c[0] == '+' && c[1] == '$';
            c += is_next;
            assert_true(size + 16 < sizeof text);
            if (*c == '$')
                size += (size_t)sprintf(text + size, "%d", i + is_next);
            else
                text[size++] = *c == '\'' ? '"' : *c;
        }
    }
}

// Analyses what has been added and writes its table, within small limits. Gives "" or the refusal.
static const char *outcome(ShapedFormat format, ShapedOption option) {
    static char message[512];
    ShapedLimits limits = shaped_default_limits();
    limits.memory = 100 << 20;
    limits.work = 2000000;
    Shaped *shaped = shaped_new(&limits);
    ShapedOptions options = {&option, option.name != NULL};
    if (shaped_analyze(shaped, &(ShapedSource){{text, size}, format}, &options) == SHAPED_OK) {
        assert_int_equal(shaped_summary(shaped).errors, 0);
        shaped_write_table(shaped, false, &(ShapedBytes){0});
    }
    snprintf(message, sizeof message, "%s", shaped_error(shaped));
    shaped_free(shaped);
    size = 0;
    return message;
}

static const char *nest_tuples(int count, const char *op) {
    add(1, "{'inputs': [{'name': 'y0', 'shape': [1]}], 'ops': [");
    add(count, op);
    add(1, "{'op': 'a.b'}]}");
    return outcome(SHAPED_FORMAT_JSON, NO_OPTION);
}

TEST(types_that_ops_build_have_limits) {
    const char *wrap = "{'op': 'stablehlo.tuple', 'inputs': ['y$'], 'outputs': ['y+$']},";
    const char *pair = "{'op': 'stablehlo.tuple', 'inputs': ['y$', 'y$'], 'outputs': ['y+$']},";
    assert_string_equal(nest_tuples(100, wrap), "");
    assert_string_equal(nest_tuples(101, wrap), "types are nested past the nesting limit of 100");
    assert_string_equal(nest_tuples(10, pair), "");
    assert_string_equal(nest_tuples(60, pair), "a type is past the limit of 1048576 parts");
}

// A text is its parts in order. Each part that has a `$` is repeated.
typedef struct Family {
    const char *name;
    const char *parts[7];
    size_t more_ops; // in each repeat, beyond one
} Family;

// The blocks that it takes to answer, or 0 if that is refused at this work limit.
static size_t blocks_for(const Family *family, int count, size_t work) {
    for (size_t i = 0; i < COUNT_OF(family->parts) && family->parts[i]; i++)
        add(strchr(family->parts[i], '$') ? count : 1, family->parts[i]);
    ShapedLimits limits = shaped_default_limits();
    limits.work = work ? work : limits.work;
    Shaped *shaped = shaped_new(&limits);
    ShapedSource source = {{text, size}, text[0] == '{' ? SHAPED_FORMAT_JSON : SHAPED_FORMAT_MLIR};
    blocks = size = 0;
    ShapedStatus status = shaped_analyze(shaped, &source, &(ShapedOptions){0});
    if (status == SHAPED_OK) {
        assert_int_equal(shaped_summary(shaped).errors, 0);
        status = shaped_write_answer(shaped, &(ShapedBytes){0});
    }
    if (status != SHAPED_OK && (!work || status != SHAPED_LIMIT))
        fail_msg("%s: %s", family->name, shaped_error(shaped));
    shaped_free(shaped);
    return status == SHAPED_OK ? blocks : 0;
}

enum { SMALL = 1000, LARGE = 4 * SMALL };

// Returns the blocks at the larger size.
static size_t assert_linear(const Family *family) {
    size_t small = blocks_for(family, SMALL, 0), large = blocks_for(family, LARGE, 0);
    if (large / LARGE > small / SMALL * 9 / 8)
        fail_msg("%s: each costs %zu blocks, then %zu", family->name, small / SMALL, large / LARGE);
    return large;
}

#define OP(kind, inputs, output)                                                                   \
    "{'op': 'onnx." kind "', 'inputs': [" inputs "], 'outputs': ['" output "']"
#define INTEGER(name, value)                                                                       \
    "{'name': '" name "', 'dtype': 'i64', 'shape': [1], 'value': [" value "]}"
#define FEATURE "{'name': 'x$', 'shape': [null, 16]},"
#define START "{'name': 'y0', 'shape': ['n', 16]}], 'ops': ["
#define END OP("Relu", "'y0'", "last") "}]}"

static const Family RELUS = {"Relus", {"{'inputs': [" START, OP("Relu", "'y$'", "y+$") "},", END}};

TEST(names_are_looked_up) {
    static const Family families[] = {
        {"opsets", {"{'ops': [], 'opsets': {", "'domain$': 1,", "'onnx': 1}}"}},
        {"symbols",
         {"{'ops': [], 'inputs': [", "{'name': 'x$', 'shape': ['n$', 'n+$']},", "'x']}"}},
        {"kinds of op",
         {"{'inputs': [" START, "{'op': 'a.b$', 'inputs': ['y$'], 'outputs': ['y+$']},", END}},
        {"functions",
         {"func.func private @f$(%x: tensor<?xf32>) { return }\n",
          "func.func @main(%x: tensor<?xf32>) {\n", "call @f$(%x) : (tensor<?xf32>) -> ()\n",
          "return }"}},
        {"an alias in each encoding",
         {"#a = #x.y<{a = [", "'s$', ", "'s']}>\nfunc.func @main(",
          "%x$: tensor<$xf32, #a>, %y$: tensor<4xf32, #x.z<{i = $, parent = #a}>>, ",
          "%z: f32) { return }"}},
    };
    assert_linear(&RELUS);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        assert_linear(&families[i]);
}

static const Family GROWING_FORMULAS[] = {
    {"added inputs", {"{'inputs': [", FEATURE, START, OP("Add", "'y$', 'x$'", "y+$") "},", END}},
    {"appended inputs",
     {"{'inputs': [", FEATURE, START, OP("Concat", "'y$', 'x$'", "y+$") ", 'attrs': {'axis': 0}},",
      END}},
    {"equal batches",
     {"{'inputs': [", FEATURE, START, OP("Concat", "'x$', 'y$'", "y+$") ", 'attrs': {'axis': 1}},",
      END}},
    {"slices",
     {"{'constants': [" INTEGER("from", "2") "," INTEGER("to", "-1") "], 'inputs': [" START,
      OP("Slice", "'y$', 'from', 'to'", "y+$") "},", END}},
    {"filters",
     {"{'inputs': [", "{'name': 'x$', 'dtype': 'i1', 'shape': [null]},", START,
      OP("Compress", "'y$', 'x$'", "y+$") ", 'attrs': {'axis': 0}},", END}},
    {"Ifs on a size",
     {"{'constants': [", INTEGER("k$", "1$") ",",
      INTEGER("k", "0") "], 'inputs': [{'name': 'row', 'shape': [1, 16]}, " START,
      OP("Shape", "'y$'", "s$") ", 'attrs': {'end': 1}}," OP("Greater", "'s$', 'k$'", "c$") "}," OP(
          "If", "'c$'", "y+$") ", 'regions': [{'ops': [], 'outputs': ['y$']}, "
                               "{'ops': [" OP("Concat", "'y$', 'row'",
                                              "b$") ", 'attrs': {'axis': 0}}], "
                                                    "'outputs': ['b$']}]},",
      END},
     .more_ops = 3},
};

// The work limit bounds time only if a step never stands for many blocks.
TEST(formulas_that_grow_cost_linear_work_which_is_counted) {
    enum { MOST_RELUS = 30, MOST_BLOCKS_A_STEP = 400 };
    size_t relus = blocks_for(&RELUS, LARGE, 0);
    for (size_t i = 0; i < COUNT_OF(GROWING_FORMULAS); i++) {
        const Family *family = &GROWING_FORMULAS[i];
        size_t large = assert_linear(family), plain = relus * (1 + family->more_ops);
        if (large > MOST_RELUS * plain)
            fail_msg("%s takes %zu times the blocks of as many Relus", family->name, large / plain);
        assert_int_equal(blocks_for(family, LARGE, large / MOST_BLOCKS_A_STEP), 0);
    }
}

TEST(searching_a_shared_attribute_counts_as_work) {
    add(1, "#a = {");
    add(5000, "a$ = 1, ");
    add(1, "b}\nfunc.func @main(%x: tensor<2xf32>) {\n");
    add(5000, "%y$ = 'stablehlo.dot_general'(%x, %x) {dot_dimension_numbers = #a}"
              " : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>\n");
    add(1, "return }");
    assert_contains(outcome(SHAPED_FORMAT_MLIR, NO_OPTION), "work limit");
}

TEST(the_table_shows_what_is_said_of_an_op_once) {
    add(1, "{'inputs': [{'name': 'x', 'shape': ['n']}], 'ops': [{'op': 'onnx.Split',"
           " 'attrs': {'num_outputs': 10001}, 'inputs': ['x'], 'outputs': [");
    add(10000, "'y$', ");
    add(1, "'y']}]}");
    assert_string_equal(outcome(SHAPED_FORMAT_JSON, (ShapedOption){"with", "reify"}), "");
}

TEST(many_assumptions_are_not_all_proved_again) {
    add(1, "{'inputs': [{'name': 'x', 'shape': ['n']}], 'ops': []}");
    enum { COUNT = 5000 };
    static char conditions[COUNT][24];
    static ShapedOption options[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(conditions[i], sizeof conditions[i], "n != %d", 2 * i + 5);
        options[i] = (ShapedOption){"assume", conditions[i]};
    }
    ShapedLimits limits = shaped_default_limits();
    limits.work = 100 * COUNT;
    Shaped *shaped = shaped_new(&limits);
    assert_int_equal(
        shaped_analyze(shaped, &(ShapedSource){{text, size}}, &(ShapedOptions){options, COUNT}),
        SHAPED_OK);
    shaped_free(shaped);
    size = 0;
}

TEST(trying_each_end_of_a_name_counts_as_work) {
    static char signs[100000];
    memset(signs, '=', sizeof signs - 1);
    add(1, "{'inputs': ['x'], 'ops': []}");
    assert_contains(outcome(SHAPED_FORMAT_JSON, (ShapedOption){"input", signs}), "work limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_that_ops_build_have_limits),
        cmocka_unit_test(names_are_looked_up),
        cmocka_unit_test(formulas_that_grow_cost_linear_work_which_is_counted),
        cmocka_unit_test(searching_a_shared_attribute_counts_as_work),
        cmocka_unit_test(the_table_shows_what_is_said_of_an_op_once),
        cmocka_unit_test(many_assumptions_are_not_all_proved_again),
        cmocka_unit_test(trying_each_end_of_a_name_counts_as_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

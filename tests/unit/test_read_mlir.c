// What the MLIR reader makes of a text, before any inference.
#include "check.h"

#include "api/session.h"
#include "formats/json/print_value.h"

#include <stdio.h>
#include <stdlib.h>

static Shaped *session;

static ShapedStatus try_reading(const char *text, size_t size) {
    static char *copy; // of the exact size, so that a sanitizer sees a read past its end
    free(copy);
    copy = memcpy(malloc(size + !size), text, size);
    session = session ? session : shaped_new(NULL);
    return shaped_read(session, &(ShapedSource){{copy, size}, SHAPED_FORMAT_MLIR});
}

static const Graph *graph_of(const char *text) {
    assert_int_equal(try_reading(text, strlen(text)), SHAPED_OK);
    return session->graph;
}

static void put_values(Buffer *out, const Graph *graph, Values values, bool with_types) {
    for (int i = 0; i < values.count; i++) {
        put_text(out, i ? ", " : "");
        put_str(out, values.items[i]->name.size ? values.items[i]->name : str_of("_"));
        if (with_types && values.items[i]->written) {
            put_text(out, ": ");
            put_type(out, graph->types, values.items[i]->written);
        }
    }
}

static void put_region(Buffer *out, const Graph *graph, const Region *region) {
    for (const Region *block = region; block; block = block->next_block) {
        put_text(out, block == region ? "" : " ^");
        put_values(out, graph, block->inputs, true);
        put_text(out, block->inputs.count ? " | " : "");
        region_each_op (op, block) {
            put_text(out, op == block->first ? "" : "; ");
            put_values(out, graph, op->outputs, true);
            put_text(out, op->outputs.count ? " = " : "");
            put_str(out, op->kind->name);
            put_text(out, op->is_broken ? "!(" : "(");
            put_values(out, graph, op->inputs, false);
            put_char(out, ')');
            for (const Region *inner = op->regions; inner; inner = inner->next) {
                put_text(out, " {");
                put_region(out, graph, inner);
                put_char(out, '}');
            }
        }
    }
}

// The entry function's ops. A broken one has `!`, and a value without a name is `_`.
static const char *ops_of(const char *text) {
    const Graph *graph = graph_of(text);
    Buffer out = {graph->arena};
    put_region(&out, graph, &graph->entry->body);
    return buffer_str(&out).data;
}

// "2 syntax: message; ...", with each one's line.
static const char *errors_of(const char *text) {
    const Graph *graph = graph_of(text);
    Buffer out = {graph->arena};
    array_each (error, &graph->diagnostics) {
        put_str(&out, arena_printf(graph->arena, "%s%u %s: %.*s", out.size ? "; " : "",
                                   error->span.line, error->code, STR_ARGS(error->message)));
    }
    return buffer_str(&out).data;
}

static const Graph *clean_graph_of(const char *before, const char *middle, const char *after) {
    char text[1024];
    (void)snprintf(text, sizeof text, "%s%s%s", before, middle, after);
    assert_string_equal(errors_of(text), "");
    return session->graph;
}

static const char *written(const char *type) {
    const Graph *graph = clean_graph_of("%0 = \"t.op\"() : () -> ", type, "");
    Buffer out = {graph->arena};
    put_type(&out, graph->types, graph->entry->body.first->outputs.items[0]->written);
    return buffer_str(&out).data;
}

static void put_tensor(Buffer *out, const Graph *graph, const Tensor *tensor) {
    int64_t count = tensor->is_splat ? 1 : tensor->type->size, integer;
    double real;
    put_text(out, tensor->is_splat ? "splat" : "tensor");
    for (int64_t i = 0; i < count && tensor->storage != TENSOR_ABSENT; i++) {
        if (tensor_int(graph->types, tensor, i, &integer))
            put_str(out, arena_printf(out->arena, " %lld", (long long)integer));
        else if (tensor_float(tensor, i, &real))
            put_str(out, arena_printf(out->arena, " %.10g", real));
    }
}

// As in a JSON graph, but in single quotes; a tensor as its elements.
static const char *attr(const char *text) {
    const Graph *graph = clean_graph_of("\"t.op\"() {a = ", text, "} : () -> ()");
    Attrs attrs = graph->entry->body.first->attrs;
    Buffer out = {graph->arena};
    if (attrs.items[0].kind == ATTR_TENSOR) {
        put_tensor(&out, graph, attrs.items[0].tensor);
        return buffer_str(&out).data;
    }
    put_attrs_object(&out, graph->types, attrs);
    for (size_t i = 0; i < out.size; i++)
        out.data[i] = (char)(out.data[i] == '"' ? '\'' : out.data[i]);
    out.size--;
    return buffer_str(&out).data + strlen("{'a': ");
}

#define assert_same assert_string_equal
#define SIGNATURE "func.func @main(%x: tensor<?xf32>) {\n"
#define MAIN(body) SIGNATURE body "}\n"

// clang-format off
TEST(types) {
    assert_same(written("tensor<?x0x4xf32>"), "f32[?, 0, 4]");
    assert_same(written("tensor< 2 x ? x si8 >"), "i8[2, ?]");
    assert_same(written("tensor<*xcomplex<f64>>"), "complex<f64>[*]");
    assert_same(written("index"), "index");
    assert_same(written("tuple<tensor<i1>, tuple<>, !stablehlo.token>"), "tuple<i1[], tuple<>, !stablehlo.token>");
    assert_same(written("tensor<2x!quant.uniform<i8<-7:7>:f32, 0.5:3>>"), "!quant.uniform<i8<-7:7>:f32, 0.5:3>[2]");
    assert_same(written("memref<4xf32, affine_map<(d0) -> (d0)>>"), "memref f32[4]");
    assert_same(written("!p\n!p = !tt.ptr<!t>\n!t = tensor<2xf32>"), "!tt.ptr<tensor<2xf32>>");
}

TEST(attributes) {
    assert_same(attr("-3 : i32"), "-3");
    assert_same(attr("255 : i8"), "-1");
    assert_same(attr("18446744073709551615 : ui64"), "'18446744073709551615'");
    assert_same(attr("0x3FC00000 : f32"), "1.5");
    assert_same(attr("\"a\\22\\\\\\n\""), "'a\\'\\\\\\n'");
    assert_same(attr("[@f, @\"g h\", [1]]"), "['f', 'g h', [1]]");
    assert_same(attr("array<i1: true, false>"), "[1, 0]");
    assert_same(attr("array<i64>"), "[]");
    assert_same(attr("#stablehlo<transpose ADJOINT>"), "'ADJOINT'");
    assert_same(attr("#d.x<a = [1], b = #d.y<{c}>>"), "{'#': 'd.x', 'a': [1], 'b': {'#': 'd.y', 'c': 1}}");
    assert_same(attr("#d.x<[0, 4]x[0, 8]>"), "'#d.x<[0, 4]x[0, 8]>'");
    assert_same(attr("affine_set<(d0) : (d0 >= 0)>"), "'affine_set<(d0) : (d0 >= 0)>'");
}

TEST(constants) {
    assert_same(attr("dense<[[1, -2], [3, 4]]> : tensor<2x2xi32>"), "tensor 1 -2 3 4");
    assert_same(attr("dense<4294967295> : tensor<9999xi32>"), "splat -1");
    assert_contains(diagnostics_of(analyze_mlir("%c = stablehlo.constant dense<-1> : tensor<ui32>", NULL)), "error[syntax]");
    assert_same(attr("dense<[true, false]> : tensor<2xi1>"), "tensor 1 0");
    assert_same(attr("dense<> : tensor<0xi64>"), "tensor");
    assert_same(attr("dense<\"0x01000000FEFFFFFF\"> : tensor<2xi32>"), "tensor 1 -2");
    assert_same(attr("dense<\"0xDEADBEEF\"> : tensor<2xi64>"), "tensor");
    assert_same(attr("dense<1.000000e-01> : tensor<f32>"), "splat 0.1000000015");
    assert_same(attr("dense<[9.997550e-02, 7.0e4, 6.0e-8]> : tensor<3xf16>"), "tensor 0.09997558594 inf 5.960464478e-08");
    assert_same(attr("dense<[0xFF80, 3.1416]> : tensor<2xbf16>"), "tensor -inf 3.140625");
    assert_same(attr("dense<1.2345678901234567e-300> : tensor<f64>"), "splat 1.23456789e-300");
    assert_same(attr("dense<(1.0, 2.0)> : tensor<complex<f32>>"), "tensor");
    assert_same(attr("dense<[\"a>b\"]> : tensor<1x!d.string>"), "tensor");
    assert_same(attr("dense<[never decoded]> : tensor<5000xi32>"), "tensor");
    assert_same(attr("dense_resource<__elided__> : tensor<2xi32>"), "tensor");
    assert_contains(errors_of("%0 = arith.constant dense<[1]> : tensor<2xi8>"), "asks for a list of 2");
    assert_contains(errors_of("%0 = arith.constant dense<[1, 2]> : tensor<1xi8>"), "asks for a list of 1");
    assert_contains(errors_of("%0 = arith.constant dense<256> : tensor<i8>"), "expected an i8, found `256`");
    assert_contains(errors_of("%0 = arith.constant dense<1> : tensor<?xi8>"), "without `?`");
}

TEST(names) {
    assert_same(ops_of("%a:2, %b = \"t.op\"() : () -> (i1, i8, f32)\n t.use %a#1, %a, %b"),
                "%a#0: i1, %a#1: i8, %b: f32 = t.op(); t.use(%a#1, %a#0, %b)");
    assert_same(ops_of("%1 = t.a -> i1\n%01 = t.b -> i8\n%arg1 = t.c -> f32\nt.use %01, %1"),
                "%1: i1 = t.a(); %01: i8 = t.b(); %arg1: f32 = t.c(); t.use(%01, %1)");
    assert_same(errors_of("t.a {\n %0 = t.b\n}\nt.use %0\nt.use %0"), "4 undefined-value: `%0` is not defined here");
    assert_same(errors_of("%0 = t.a\n" MAIN("t.use %0\n")), "3 undefined-value: `%0` is not defined here");
    assert_same(errors_of("%0:2 = t.a\nt.use %0#2"), "2 undefined-value: `%0#2` is past the last result, which is #1");
    assert_same(errors_of("%0 = t.a\n%0 = t.a"), "2 syntax: `%0` is defined twice; the first is on line 1");
    assert_same(errors_of(MAIN("cf.br ^b\n^a:\nt.use %0\n^b:\n%0 = t.a\ncf.br ^a\n")), "");
    assert_same(errors_of(MAIN("cf.br ^a\n^a:\nt.use %0\n")), "4 undefined-value: `%0` is not defined here");
}

TEST(types_of_uses) {
    assert_same(errors_of(MAIN("%0 = stablehlo.abs %x : tensor<2xf32>\n")),
                "2 type-mismatch: `%x` is defined as f32[?], but `stablehlo.abs` uses it as f32[2]");
    assert_same(errors_of("%0 = t.a -> !q.t<i8, 2.0>\n\"t.use\"(%0) : (!q.t<i8,2.000000e+00>) -> ()"), "");
    assert_same(errors_of("%0 = t.a -> tensor<?xi1, #stablehlo.bounds<3>>\n"
                          "\"t.use\"(%0) : (tensor<?xi1, #stablehlo.type_extensions<bounds = [3]>>) -> ()"), "");
    assert_same(ops_of("%0 = t.a\n\"t.use\"(%0) : (i8) -> ()"), "%0: i8 = t.a(); t.use(%0)");
}

TEST(unknown_pretty_forms) {
    assert_same(ops_of("%0 = t.a -> i1\r%1 = t.b %0, %0, n = 1 %2 = t.c"), "%0: i1 = t.a(); %1 = t.b(%0, %0); %2 = t.c()");
    assert_same(ops_of(MAIN("%0 = t.cast %x {a = 1 : i8} : tensor<?xf32> to i8\n")), "%x: f32[?] | %0: i8 = t.cast(%x)");
    assert_same(ops_of(MAIN("%0:2 = t.f(%x)\n : (tensor<?xf32>) -> (i1, i8) loc(unknown)\n")), "%x: f32[?] | %0#0: i1, %0#1: i8 = t.f(%x)");
    assert_same(ops_of(MAIN("%0 = t.splat %x : i8\n")), "%x: f32[?] | %0: i8 = t.splat(%x)");
    assert_same(ops_of(MAIN("%0 = t.load %x : tensor<?xf32>\n")), "%x: f32[?] | %0 = t.load(%x)");
    assert_same(ops_of(MAIN("t.loop (%i: index) with (%a = %x) {\n t.yield %a, %i\n}\n")),
                "%x: f32[?] | t.loop(%x) {%i: index, %a | t.yield(%a, %i)}");
}

TEST(implied_ops) {
    assert_same(ops_of(MAIN("%c = t.a -> tensor<f32>\n%0 = stablehlo.reduce(%x init: %c) applies stablehlo.add "
                            "across dimensions = [0] : (tensor<?xf32>, tensor<f32>) -> tensor<f32>\n")),
                "%x: f32[?] | %c: f32[] = t.a(); %0: f32[] = stablehlo.reduce(%x, %c) "
                "{_: f32[], _: f32[] | _: f32[] = stablehlo.add(_, _); stablehlo.return(_)}");
    assert_same(ops_of("%c = arith.constant true\nscf.if %c {\n}"), "%c: i1 = arith.constant(); scf.if(%c) {scf.yield()} {}");
}

static void check_recovery(const char *line, const char *ops, const char *error) {
    char text[512], expected[512];
    (void)snprintf(text, sizeof text, "%s  %s\n  %%1 = stablehlo.abs %%0 : tensor<?xf32>\n}", SIGNATURE, line);
    (void)snprintf(expected, sizeof expected, "%%x: f32[?] | %s; %%1: f32[?] = stablehlo.abs(%%0)", ops);
    assert_same(ops_of(text), expected);
    assert_same(errors_of(text), error);
}

TEST(half_typed_lines) {
    check_recovery("%0 =", "%0: f32[?] = builtin.unreadable!()", "2 syntax: expected an op, but it ends here");
    check_recovery("%0 = stablehlo.add %x,", "%0: f32[?] = stablehlo.add!(%x)",
                   "2 syntax: cannot read `stablehlo.add`: it is not finished");
    check_recovery("%0 = stablehlo.abs %x : tensor<?y", "%0: f32[?] = stablehlo.abs!(%x)",
                   "2 syntax: cannot read `stablehlo.abs`: expected `x`, found `y`");
    check_recovery("%0 = \"t.op\"(%x) {a = [1, ", "%0: f32[?] = t.op!(%x)",
                   "2 syntax: cannot read `t.op`: expected an attribute, but it ends here");
    check_recovery("%0 = \"t.op\"(%x) {a = \"}", "%0: f32[?] = t.op!(%x)",
                   "2 syntax: cannot read `t.op`: the string has no closing quote");
    assert_same(errors_of(MAIN("  %0 =\n  return\n")), "2 syntax: expected an op, but it ends here");
    assert_same(errors_of("func.func @f() {\n  t.a {\n"), "2 syntax: this `{` has no `}`");
}

TEST(functions_and_modules) {
    assert_true(str_is(graph_of("func.func @f() { return }\n" MAIN(""))->entry->name, "main"));
    assert_true(str_is(graph_of("func.func @d()\nfunc.func private @p() { return }\n"
                                "module { module { func.func @f() { return } } }")->entry->name, "f"));
    assert_int_equal(graph_of("module attributes {\"a.b\" = 4} { t.op }")->attrs.items[0].integer, 4);
    assert_same(errors_of(" \n"), "1 syntax: the text is empty");
    assert_null(graph_of("// nothing\n")->entry);
    assert_same(errors_of("// nothing\n"), "");
    assert_non_null(strstr(errors_of("// a filefunc.func @f() { return }"), "1 syntax: the text is one comment"));
    assert_same(errors_of(MAIN("") MAIN("")), "3 syntax: `@main` is defined twice; the first is on line 1");
    assert_same(errors_of(MAIN("") "{-#\n dialect_resources: {builtin: {w: \"0x00\"}}\n#-}\n"), "");
}

TEST(each_part_of_a_split_file_calls_its_own_functions) {
    const Graph *graph = graph_of("func.func @f() { return }\n// -----\n" MAIN("call @f() : () -> ()\n") "func.func @f() { return }");
    const Attr *callee = attrs_find(graph->entry->body.first->attrs, "callee");
    assert_int_equal(graph->diagnostics.count, 0);
    assert_int_equal(graph_find_function(graph, callee->string)->span.line, 6);
}

TEST(places) {
    const char *text = "\xEF\xBB\xBF// one\r\nfunc.func @f(%x: i8 loc(\")\")) {\r\n  %y = arith.addi %x,\r\n   %x : i8 // two\r\n}\r\n";
    const Op *op = graph_of(text)->entry->body.first;
    assert_int_equal(op->span.line, 3);
    assert_int_equal(op->span.begin, strstr(text, "%y") - text);
    assert_int_equal(op->span.end, strstr(text, " // two") - text);
    assert_int_equal(op->inputs.items[0]->span.line, 2);
    assert_int_equal(op->places->uses[1].line, 4);
    assert_int_equal(op->places->output_types[0].begin, strstr(text, "i8 //") - text);
}

TEST(refusals) {
    assert_contains(refusal(SHAPED_FORMAT_MLIR, "ML\xEFR\r", NULL, SHAPED_UNREADABLE), "bytecode");
    assert_contains(refusal(SHAPED_FORMAT_MLIR, "\xFF\xFEm", NULL, SHAPED_UNREADABLE), "UTF-8");
    assert_same(errors_of("t.op -> tensor<2xf32>\n%0 = \"t.op\"() : () -> !t"), "2 syntax: cannot read `t.op`: the alias `!t` is not defined");
}
// clang-format on

static ShapedStatus status_of_repeating(const char *start, const char *format, int count) {
    static char text[1 << 18];
    size_t size = (size_t)snprintf(text, sizeof text, "%s", start);
    for (int i = 1; i <= count; i++)
        size += (size_t)snprintf(text + size, sizeof text - size, format, i, i - 1, i - 1);
    return try_reading(text, size);
}

TEST(limits) {
    assert_int_equal(status_of_repeating("", "%%a%d:60000 =\n", 10), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("", "t.op {\n", 5000), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("#a = ", "[", 5000), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("!a = ", "tuple<", 5000), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("!a = tensor<", "1x", 65), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("#a0 = 1\n", "#a%d = [#a%d]\n", 5000), SHAPED_LIMIT);
    assert_int_equal(status_of_repeating("#a0 = 1\n", "#a%d = [#a%d, #a%d]\n", 60), SHAPED_LIMIT);
}

static size_t load(const char *path, char *text, size_t capacity) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(text, 1, capacity - 1, file);
    (void)fclose(file);
    text[size] = '\0';
    return size;
}

// An editor sends every prefix of a line. None may cost an error anywhere else.
static void check_every_prefix(const char *path) {
    static char whole[1 << 15], typed[1 << 15];
    size_t size = load(path, whole, sizeof whole);
    uint32_t line = 1;
    for (const char *begin = whole, *end; (end = strchr(begin, '\n')); begin = end + 1, line++) {
        const char *equals = memchr(begin, '=', (size_t)(end - begin));
        bool is_one_line_op = begin[strspn(begin, " ")] == '%' && end[-1] != '{' &&
                              strncmp(end + strspn(end, "\n "), "reducer", 7) != 0 &&
                              strncmp(end + strspn(end, "\n "), "cond", 4) != 0;
        for (const char *cut = equals; is_one_line_op && cut && ++cut < end;) {
            size_t kept = (size_t)(cut - whole), rest = size - (size_t)(end - whole);
            memcpy(typed, whole, kept);
            memcpy(typed + kept, end, rest);
            assert_int_equal(try_reading(typed, kept + rest), SHAPED_OK);
            array_each (error, &session->graph->diagnostics) {
                if (error->span.line != line && strcmp(error->code, "type-mismatch") != 0)
                    fail_msg("`%.*s` gives line %u: %.*s", (int)(cut - begin), begin,
                             error->span.line, STR_ARGS(error->message));
            }
        }
    }
}

TEST(a_line_being_typed_costs_only_itself) {
    check_every_prefix(PROJECT_ROOT "/tests/mlir/stablehlo_forms.mlir");
    check_every_prefix(PROJECT_ROOT "/tests/mlir/upstream_forms.mlir");
}

TEST(bounds_must_suit_their_shape) {
    assert_same(errors_of("%0 = \"t.op\"() : () -> tensor<?x2xf32, #stablehlo.bounds<4>>"),
                "1 syntax: cannot read `t.op`: the bounds need one entry for each axis");
    assert_same(errors_of("%0 = \"t.op\"() : () -> tensor<?x2xf32, #stablehlo.bounds<4, 4>>"),
                "1 syntax: cannot read `t.op`: an axis of static size needs `?` as its bound");
    assert_same(errors_of("%0 = \"t.op\"() : () -> tensor<?x2xf32, #stablehlo.bounds<4, ?>>"), "");
}

TEST(parameters_of_an_unknown_function_are_no_uses) {
    assert_same(errors_of("llvm.func @f(%a: i32 {llvm.noundef}, %b: i8 {llvm.noundef}) -> "
                          "i32\nllvm.func @g(i32, ...)"),
                "");
    assert_same(errors_of("llvm.func internal @f(%a: i32) -> i32 {\n llvm.return %a : i32\n}"), "");
    assert_same(errors_of("llvm.call @f(%a) : (i32) -> ()"),
                "1 undefined-value: `%a` is not defined here");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types),
        cmocka_unit_test(attributes),
        cmocka_unit_test(constants),
        cmocka_unit_test(names),
        cmocka_unit_test(types_of_uses),
        cmocka_unit_test(unknown_pretty_forms),
        cmocka_unit_test(implied_ops),
        cmocka_unit_test(half_typed_lines),
        cmocka_unit_test(functions_and_modules),
        cmocka_unit_test(each_part_of_a_split_file_calls_its_own_functions),
        cmocka_unit_test(places),
        cmocka_unit_test(refusals),
        cmocka_unit_test(limits),
        cmocka_unit_test(a_line_being_typed_costs_only_itself),
        cmocka_unit_test(bounds_must_suit_their_shape),
        cmocka_unit_test(parameters_of_an_unknown_function_are_no_uses),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    shaped_free(session);
    return failures;
}

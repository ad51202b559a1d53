// `shaped explain`, the notes that shape errors take from it, and `analyze --format dot`.
#include "graphs.h"

#define EXAMPLES PROJECT_ROOT "/examples/"

static const char *shaped(const char *arguments) {
    Run done = run(text("shaped %s", arguments));
    assert_string_equal(done.err, "");
    return done.out;
}

static const char *with_graph(const char *json, const char *arguments) {
    char *copy = (char *)text("%s", json);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    write_file("g.json", view_of(copy));
    return shaped(arguments);
}

TEST(a_formula_leads_back_to_the_inputs) {
    assert_string_equal(
        shaped("explain " EXAMPLES "skip_connection.json restored 2"),
        "`restored` is f32[batch, 32, 2*((height + 1)//2), 2*((width + 1)//2)]\n\naxis 2\n"
        "  2*((height + 1)//2) comes from `up` (onnx.ConvTranspose), which makes it from "
        "(height + 1)//2\n"
        "    (height + 1)//2 comes from `down` (onnx.Conv), which makes it from height; "
        "1 op passes it on\n"
        "      height is axis 2 of the input `image`; 1 op passes it on\n");
    assert_has(shaped("explain " EXAMPLES "attention.json used_positions 0"),
               "from seq\n    seq is axis 1 of the input `x`; 1 op passes it on\n");
}

TEST(equal_numbers_are_told_apart) {
    assert_has(shaped("explain " EXAMPLES "stencil_diffusion.mlir %flux 0"),
               "`%entering` (stencil.access, line 19) needs the first, and `%leaving` "
               "(stencil.access, line 18) the last\n"
               "    64 is the cells [0, 64] of `%change`, which stencil.store (line 23) needs\n");
    assert_has(shaped("explain " EXAMPLES "attention.json flat_key 2"),
               "24 is axis 1 of the constant `w_key`");
    assert_has(shaped("explain " EXAMPLES "attention.json key 1"),
               "2 comes from `split_key` (onnx.Reshape), which makes it from 12 and 24");
    const char *square = "{'inputs':[{'name':'x','dtype':'f32','shape':[8,8]}],"
                         "'constants':[{'name':'s','dtype':'i64','shape':[2],'value':[-1,32]}],"
                         "'ops':[{'op':'onnx.Transpose','inputs':['x'],'outputs':['t'],"
                         "'attrs':{'perm':[1,0]}},"
                         "{'op':'onnx.Reshape','inputs':['x','s'],'outputs':['r']}]}";
    assert_has(with_graph(square, "explain g.json t 0"), "8 is axis 1 of the input `x`");
    assert_has(with_graph(square, "explain g.json r 0"), "2 comes from `r` (onnx.Reshape)");
}

TEST(an_unknown_rank_comes_from_no_single_size) {
    const char *graph = "{'inputs':[{'name':'x','dtype':'f32','shape':[2]}],'ops':["
                        "{'op':'my.A','outputs':[{'name':'some','shape':[null]}]},"
                        "{'op':'my.B','inputs':['some'],'outputs':['y'],'attrs':{'perm':[0]}}]}";
    assert_has(with_graph(graph, "explain g.json y"), "its rank\n  ? comes from `y` (my.B)");
}

TEST(an_argument_of_a_broken_block_is_not_followed) {
    write_file("g.mlir", view_of("\"builtin.module\"()({^(%t: f32, %lost\n%y = \"a.c\"(%lost"));
    assert_has(run("shaped explain --json g.mlir %y").out, "comes from `%y`");
}

TEST(data_unknown_ops_and_calls_are_followed) {
    const char *graph = "{'inputs':[{'name':'x','dtype':'f32','shape':['n']}],"
                        "'ops':[{'op':'onnx.NonZero','inputs':['x'],'outputs':['found']},"
                        "{'op':'my.Op','inputs':['x'],'outputs':['lost']},"
                        "{'op':'onnx.Relu','inputs':['lost'],'outputs':['after']},"
                        "{'op':'local.F','inputs':['x'],'outputs':['y']}],"
                        "'functions':[{'name':'local.F','inputs':['p'],'outputs':['q'],"
                        "'ops':[{'op':'onnx.Relu','inputs':['p'],'outputs':['q']}]}]}";
    assert_has(with_graph(graph, "explain g.json found 1"),
               "(onnx.NonZero), where data decides it");
    assert_has(with_graph(graph, "explain g.json after"),
               "its rank\n  ? comes from `lost` (my.Op)");
    assert_has(with_graph(graph, "explain g.json q"), "n is axis 0 of the input `x`");
    assert_has(run("shaped explain g.json found 2").err, "has rank 2, so it has no axis 2");
    assert_has(run("shaped explain g.json nothing").err, "no value named `nothing`");
}

TEST(branches_and_floats_are_seen_through) {
    const char *graph =
        "{'inputs':[{'name':'x','dtype':'f32','shape':['n']},{'name':'c','dtype':'i1','shape':[]}],"
        "'ops':[{'op':'onnx.If','inputs':['c'],'outputs':['y'],'regions':["
        "{'ops':[{'op':'onnx.Abs','inputs':['x'],'outputs':['a']}],'outputs':['a']},"
        "{'ops':[{'op':'onnx.Neg','inputs':['x'],'outputs':['b']}],'outputs':['b']}]},"
        "{'op':'onnx.Shape','inputs':['x'],'outputs':['s']},"
        "{'op':'onnx.Cast','inputs':['s'],'outputs':['f'],'attrs':{'to':1}},"
        "{'op':'onnx.Add','inputs':['f','f'],'outputs':['g']},"
        "{'op':'onnx.Cast','inputs':['g'],'outputs':['t'],'attrs':{'to':7}},"
        "{'op':'onnx.ConstantOfShape','inputs':['t'],'outputs':['z']}]}";
    assert_has(with_graph(graph, "explain g.json y"), "n is axis 0 of the input `x`; 2 ops");
    assert_has(with_graph(graph, "explain g.json z"), "\n    n is axis 0 of the input `x`");
}

TEST(errors_use_the_same_chain) {
    assert_has(
        shaped("analyze " EXAMPLES "wrong_heads.json"),
        "  note: the 16 comes from `split_heads` (onnx.Reshape), which reads it from `heads`\n"
        "  note: the 16 is element 2 of the constant `heads`\n");
}

TEST(dot_has_types_verdicts_and_errors) {
    const char *dot = shaped("analyze --format dot " EXAMPLES "attention.json");
    assert_has(dot, "o2 [label=\"onnx.Add\\nadd_positions\\nwhen seq <= 512\\n\"");
    assert_has(dot, "o1 -> o2 [label=\" f32[min(seq, 512), 24]\\n\"]");
    assert_has(shaped("analyze --format dot " EXAMPLES "wrong_heads.json"), "but 16 in `k`");
    assert_lacks(shaped("analyze --format dot --select keys " EXAMPLES "attention.json"), "MatMul");
    assert_has(with_graph("{'inputs':[{'name':'x','dtype':'f32'}],"
                          "'ops':[{'op':'onnx.Relu','inputs':['x'],'outputs':['\\']&lt;\\\\N']}]}",
                          "analyze --format dot g.json"),
               "label=\"\\\"]&amp;lt;\\\\N\\n\"");
}

TEST(queries_do_not_grow_a_handle) {
    Shaped *handle = shaped_new(NULL);
    ShapedSource source = {read_file(EXAMPLES "attention.json"), SHAPED_FORMAT_JSON};
    assert_int_equal(shaped_analyze(handle, &source, NULL), SHAPED_OK);
    size_t used = 0;
    for (int i = 1; i < 2000; i++) {
        const char *bind = text("seq=%d", i);
        ShapedQuery query = {"keys", .binds = &bind, .bind_count = 1};
        ShapedBytes out;
        assert_int_equal(shaped_query(handle, &query, &out), SHAPED_OK);
        assert_has(text("%.*s", (int)out.size, out.data),
                   text("[\"batch\",2,\"past + %d\",12]", i));
        assert_int_equal(shaped_explain(handle, &query, NULL, false, &out), SHAPED_OK);
        assert_int_equal(shaped_evaluate(handle, &query, &out), SHAPED_OK);
        used = used ? used : shaped_memory_used(handle) - shaped_memory_idle(handle);
        assert_int_equal(shaped_memory_used(handle) - shaped_memory_idle(handle), used);
    }
    shaped_free(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_formula_leads_back_to_the_inputs),
        PROGRAM_TEST(equal_numbers_are_told_apart),
        PROGRAM_TEST(an_unknown_rank_comes_from_no_single_size),
        PROGRAM_TEST(an_argument_of_a_broken_block_is_not_followed),
        PROGRAM_TEST(data_unknown_ops_and_calls_are_followed),
        PROGRAM_TEST(branches_and_floats_are_seen_through),
        PROGRAM_TEST(errors_use_the_same_chain),
        PROGRAM_TEST(dot_has_types_verdicts_and_errors),
        PROGRAM_TEST(queries_do_not_grow_a_handle),
    };
    return run_program_tests(tests);
}

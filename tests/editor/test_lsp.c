// The language server. Each test writes a whole session to a file, and reads what comes back.
#include "graphs.h"

#define FILE_A "'textDocument':{'uri':'file:///my%20models/a.mlir'}"
#define AT(line, character) "{'line':" #line ",'character':" #character "}"
#define RANGE(line, from, to) "{'start':" AT(line, from) ",'end':" AT(line, to) "}"
#define EVERYTHING "'range':{'start':" AT(0, 0) ",'end':" AT(999, 0) "}"

static const char source[] =
    "func.func @main(%a: tensor<?x3xf32>, %b: tensor<?x3xf32>) -> tensor<?x3xf32> {\n"
    "  %sum = stablehlo.add %a, %b : tensor<?x3xf32>\n"
    "  %both = stablehlo.concatenate %a, %b, dim = 0 : (tensor<?x3xf32>, tensor<?x3xf32>) -> "
    "tensor<?x3xf32>\n"
    "  %n = stablehlo.get_dimension_size %both, dim = 0 : (tensor<?x3xf32>) -> tensor<i32>\n"
    "  return %sum : tensor<?x3xf32>\n"
    "}\n";

static Bytes session;

static const char *with_quotes(const char *json, char from, char to) {
    char *copy = (char *)text("%s", json);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

// Single quotes stand for double ones, here and in what `finish` returns.
static void say(const char *body) {
    bytes_add_format(&session, "Content-Length: %zu\r\n\r\n%s", strlen(body),
                     with_quotes(body, '\'', '"'));
}

static void notify(const char *method, const char *params) {
    say(text("{'jsonrpc':'2.0','method':'%s','params':{%s}}", method, params));
}

static void request(int id, const char *method, const char *params) {
    say(text("{'jsonrpc':'2.0','id':%d,'method':'%s','params':{%s}}", id, method, params));
}

static void open_as(const char *name, const char *contents, const char *settings) {
    Bytes quoted = {0};
    bytes_add_json_string(&quoted, view_of(contents));
    request(0, "initialize", text("'initializationOptions':{%s}", settings));
    notify("textDocument/didOpen",
           text("'textDocument':{'uri':'file:///my%%20models/%s','version':1,'text':%s}", name,
                keep(&quoted).data));
}

static void change(int version, const char *range, const char *replacement) {
    notify("textDocument/didChange",
           text("'textDocument':{'uri':'file:///my%%20models/a.mlir','version':%d},"
                "'contentChanges':[{'range':%s,'text':'%s'}]",
                version, range, replacement));
}

static Run run_session(void) {
    write_file("session", keep(&session));
    session = (Bytes){0};
    return run("shaped lsp --stdio <session");
}

static const char *finish(void) {
    request(99, "shutdown", "");
    notify("exit", "");
    Run done = run_session();
    assert_string_equal(done.err, "");
    assert_int_equal(done.status, 0);
    return with_quotes(done.out, '"', '\'');
}

TEST(kernels_have_hints_for_conversions) {
    open_as("a.ttgir",
            "!a = tensor<2xf32, #ttg.linear<{register = [[1]], lane = [[0]]}>>\n"
            "!b = tensor<2xf32, #ttg.linear<{register = [], lane = [[1]]}>>\n"
            "tt.func @f(%a: !a) {\n%b = ttg.convert_layout %a : !a -> !b\ntt.return\n}\n",
            "");
    request(1, "textDocument/inlayHint",
            "'textDocument':{'uri':'file:///my%20models/a.ttgir'}," EVERYTHING);
    assert_has(finish(), "'label':'conversion: registers'");
}

TEST(kernels_have_hints_and_hovers_for_indices) {
    open_as("a.mlir",
            "!m = !wave.tensor<[@M] of f32>\nfunc.func @f(%m: !m) {\n"
            "%r = wave.read %m index [#wave.symbol_mapping<@M = #wave.index_mapping<"
            "[#wave.index_symbol<T0>] -> (T0 * 4, 4, 1)>>] : (!m) -> !m\nreturn\n}\n",
            "");
    request(1, "textDocument/inlayHint", FILE_A "," EVERYTHING);
    request(2, "textDocument/hover", FILE_A ",'position':" AT(2, 1));
    const char *out = finish();
    assert_has(out, "'label':'{M: 4 from 4*tid0}'");
    assert_has(out, "thread shape {M: 4}");
    assert_has(out, "M from 4*tid0, stride 1");
}

TEST(hints_hover_and_definitions) {
    open_as("a.mlir", source, "");
    request(1, "textDocument/inlayHint", FILE_A ",'range':" RANGE(2, 0, 99));
    request(2, "textDocument/hover", FILE_A ",'position':" AT(4, 10));
    request(3, "textDocument/hover", FILE_A ",'position':" AT(3, 20));
    request(4, "textDocument/definition", FILE_A ",'position':" AT(1, 28));
    request(5, "textDocument/hover", FILE_A ",'position':" AT(5, 0));
    const char *out = finish();
    assert_has(out, "'version':1,'diagnostics':[]");
    assert_has(out, "'id':1,'result':[{'position':" AT(2, 7) ",'kind':1,'paddingLeft':true,"
                                                             "'label':'[a_0 + b_0, 3]'}]}");
    assert_has(out, "%sum: f32[a_0, 3]\\nop stablehlo.add\\n  safe to speculate: when a_0 == b_0");
    assert_has(out, "%n: i32[] = a_0 + b_0");
    assert_has(out, "a.mlir','range':" RANGE(0, 37, 39));
    assert_has(out, "'id':5,'result':null");
}

static const char *hover_in_example(const char *name, const char *op) {
    const char *contents = read_file(text(PROJECT_ROOT "/examples/%s", name)).data;
    const char *start = strstr(contents, op);
    int line = 0;
    for (const char *at = contents; at < start; at++)
        line += *at == '\n';
    open_as(name, contents, "");
    request(1, "textDocument/hover",
            text("'textDocument':{'uri':'file:///my%%20models/%s'},"
                 "'position':{'line':%d,'character':12}",
                 name, line));
    return finish();
}

TEST(hover_shows_bounds_and_layouts) {
    assert_has(hover_in_example("stencil_diffusion.mlir", "= stencil.load"),
               "bounds [-1, 65] x [0, 64]");
    assert_has(hover_in_example("triton_softmax.ttgir", "= math.exp"), "warp [16] [32]");
}

TEST(a_half_typed_line_costs_only_its_op) {
    open_as("a.mlir", source, "");
    change(2, RANGE(1, 26, 99), "");
    request(1, "textDocument/inlayHint", FILE_A "," EVERYTHING);
    const char *out = strstr(finish(), "'version':2");
    assert_has(out, "'diagnostics':[{'range':{'start':{'line':1,");
    assert_lacks(out, "},{'range'");
    assert_has(out, "[a_0 + b_0, 3]");
}

TEST(positions_are_utf16_with_any_line_ends) {
    open_as("a.mlir",
            "// one\r// two\r\n\n\"a.b\"() {s = \"é😀\"} : () -> () \"a.b\"(%x) : (i1) -> ()", "");
    request(1, "textDocument/hover", FILE_A ",'position':" AT(0, 0));
    change(2, RANGE(3, 15, 17), "\\u0000\\ud83d\\ud83d\\ude00\\\\u0000");
    const char *out = finish();
    assert_has(out, "'range':" RANGE(3, 37, 39) ",'severity':1,'code':'undefined-value'");
    assert_has(out, "'range':" RANGE(3, 45, 47) ",'severity':1,'code':'undefined-value'");
}

TEST(settings_name_input_shapes) {
    open_as("a.mlir", source,
            "'files':{'my models/*.mlir':{'input':['a=n,3','b=m,3']},'b.mlir':{'bind':'n=1'}}");
    request(1, "textDocument/inlayHint", FILE_A "," EVERYTHING);
    notify("workspace/didChangeConfiguration",
           "'settings':{'shaped':{'files':{'*':{'input':'gone=k'}}}}");
    request(2, "textDocument/inlayHint", FILE_A "," EVERYTHING);
    const char *out = finish();
    assert_has(out, "[m + n, 3]");
    assert_has(out, "'severity':2,'code':'settings'");
    assert_has(strstr(out, "'id':2"), "[a_0 + b_0, 3]");
}

TEST(cancelled_requests_and_overtaken_edits_cost_no_analysis) {
    open_as("a.mlir", source, "");
    change(2, RANGE(1, 0, 0), "?");
    request(1, "textDocument/hover", FILE_A ",'position':" AT(1, 4));
    change(3, RANGE(1, 0, 1), "");
    notify("$/cancelRequest", "'id':1");
    notify("textDocument/didSave", FILE_A);
    notify("textDocument/didClose", FILE_A);
    const char *out = finish();
    assert_has(out, "'id':1,'error':{'code':-32800");
    assert_lacks(out, "'version':2");
    assert_has(out, "'version':3,'diagnostics':[]");
    assert_has(out, "a.mlir','diagnostics':[]");
}

static const char *json_diagnostics(const char *graph) {
    open_as("g.json", with_quotes(graph, '\'', '"'), "");
    return finish();
}

TEST(json_graphs_get_diagnostics_on_the_right_op) {
    const char *inputs = "{'inputs':[{'name':'a','dtype':'f32','shape':[2]},"
                         "{'name':'b','dtype':'f32','shape':[3]}],'ops':[\n";
    assert_has(json_diagnostics(text("%s{'op':'onnx.Abs','inputs':['y'],'outputs':['z']},\n"
                                     " {'op':'onnx.Add','inputs':['a','b'],'outputs':['y']}]}",
                                     inputs)),
               "'range':" RANGE(2, 1, 53) ",'severity':1,'code':'shape-mismatch'");
    assert_has(json_diagnostics(text("%s{'op':'onnx.Abs','inputs':['c']}]}", inputs)),
               "'range':" RANGE(1, 27, 30) ",'severity':1,'code':'unreadable'");
    assert_has(json_diagnostics(text("%s{'op' 1", inputs)), "'range':" RANGE(1, 6, 6));
    assert_has(json_diagnostics("{'name':'a package'}"), "'diagnostics':[]");
}

TEST(the_protocol_is_kept) {
    request(1, "textDocument/hover", "");
    request(2, "initialize", "");
    request(3, "textDocument/rename", "");
    request(4, "textDocument/hover", "'position':7");
    say("{'id':8,'result':null}");
    say("{'id':'a\xFF','method':'unknown'}");
    say("{");
    const char *out = finish();
    assert_has(out, "'id':1,'error':{'code':-32002");
    assert_has(out, "'id':3,'error':{'code':-32601");
    assert_has(out, "'id':4,'result':null");
    assert_has(out, "'id':null,'error':{'code':-32700");
    assert_has(out, "'id':'a\\ufffd','error'");
    assert_lacks(out, "'id':8");

    notify("exit", "");
    assert_int_equal(run_session().status, 1);
    bytes_add_text(&session, "Content-Length: many\r\n\r\n{}");
    assert_has(run_session().err, "needs a `Content-Length`");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(hints_hover_and_definitions),
        PROGRAM_TEST(kernels_have_hints_for_conversions),
        PROGRAM_TEST(kernels_have_hints_and_hovers_for_indices),
        PROGRAM_TEST(hover_shows_bounds_and_layouts),
        PROGRAM_TEST(a_half_typed_line_costs_only_its_op),
        PROGRAM_TEST(positions_are_utf16_with_any_line_ends),
        PROGRAM_TEST(settings_name_input_shapes),
        PROGRAM_TEST(cancelled_requests_and_overtaken_edits_cost_no_analysis),
        PROGRAM_TEST(json_graphs_get_diagnostics_on_the_right_op),
        PROGRAM_TEST(the_protocol_is_kept),
    };
    return run_program_tests(tests);
}

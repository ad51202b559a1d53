// JSON-RPC 2.0.
#include "client.h"
#include "graphs.h"
#include "rpc/base64.h"
#include "rpc/rpc.h"

#define V2 "'jsonrpc':'2.0'"

static const char *analyze(const char *params) {
    return rpc(text("{" V2 ",'id':1,'method':'analyze','params':{%s}}", params));
}

static const char *with_options(const char *options) {
    return analyze(text("'graph':%s,%s", json_sample.data, options));
}

static const char *encoded(void (*encode)(Bytes *, ShapedBytes), ShapedBytes bytes) {
    Bytes out = {0};
    encode(&out, bytes);
    return keep(&out).data;
}

TEST(the_result_is_the_answer) {
    start_server("");
    ShapedBytes answer = view_trim(view_of(answer_to(json_sample, SHAPED_FORMAT_JSON, NULL)));
    const char *request = text("\xEF\xBB\xBF { \"params\" : {\"graph\": %s},\r\n\"id\": \"a\\\"\","
                               "\"method\": \"analy\\u007ae\", \"jsonrpc\": \"2.0\" }\r\n",
                               json_sample.data);
    assert_string_equal(ask("/rpc", view_of(request)).body,
                        text("{\"jsonrpc\":\"2.0\",\"id\":\"a\\\"\",\"result\":%.*s}\n",
                             (int)answer.size, answer.data));
}

TEST(a_graph_comes_in_any_format) {
    start_server("");
    assert_has(analyze(text("'onnx':'%s'", encoded(base64_encode, onnx_sample))), "['n',3]");
    assert_has(analyze(text("'mlir':%s", encoded(bytes_add_json_string, mlir_sample))), "'%y'");
    assert_has(analyze(text("'graph':%s", encoded(bytes_add_json_string, json_sample))), "['n',3]");
    const char *marked =
        encoded(bytes_add_json_string, view_of(text("\xEF\xBB\xBF%s", json_sample.data)));
    assert_has(rpc(text("{" V2 ",'id':1,'method':'annotate','params':{'graph':%s}}", marked)),
               "'result':   {");
    assert_has(analyze("'onnx':'a*b='"), "not base64");
    assert_has(analyze("'mlir':'a\\u0000b'"), "NUL");
    assert_has(analyze("'mlir':7"), "is a string");
    assert_has(analyze(""), "needs `graph`");
    assert_has(with_options("'mlir':''"), "only one");
    assert_has(analyze("'graph':{'ops':3}"), "'code':-32001");
}

TEST(options_are_strings_or_lists) {
    start_server("");
    assert_has(analyze("'graph':{'doc':']}\\'[\\\\','name':'','ops':[]},'bnid':1"), "`bnid`");
    assert_has(with_options("'bind':'n=7','assume':null"), "[7,3]");
    assert_has(with_options("'input':['x=a+b,3'],'bind':['a=1','b=4'],'assume':[]"), "[5,3]");
    assert_has(with_options("'bnid':'n=7'"), "'code':-32602");
    assert_has(with_options("'bind':7"), "'code':-32602");
}

TEST(errors_have_the_standard_codes) {
    start_server("");
    assert_has(rpc("{" V2 ",'id':1,"), "'id':null,'error':{'code':-32700");
    assert_has(rpc("{} x"), "at byte 3");
    assert_has(rpc("[01]"), "-32700");
    assert_has(rpc(""), "-32700");
    assert_has(rpc("[]"), "{" V2 ",'id':null,'error':{'code':-32600");
    assert_has(rpc("{'id':1,'method':'analyze'}"), "'id':1,'error':{'code':-32600");
    assert_has(rpc("{" V2 ",'method':1}"), "'id':null,'error':{'code':-32600");
    assert_has(rpc("{" V2 ",'id':{},'method':'analyze'}"), "'id':null,'error':{'code':-32600");
    assert_has(rpc("{" V2 ",'id':1,'method':'analyze','params':3}"), "-32600");
    assert_has(rpc("{" V2 ",'id':1,'method':'analyze','params':[]}"), "-32602");
    assert_has(rpc("{" V2 ",'id':1,'method':'ops','params':[ ]}"), "'result':{'ops'");
    assert_has(rpc("{" V2 ",'id':null,'method':'nothing'}"), "'id':null,'error':{'code':-32601");
    assert_has(rpc("{" V2 ",'id':9007199254740993,'method':'x'}"), "'id':9007199254740993,");
}

TEST(notifications_get_no_response) {
    start_server("");
    const char *notification =
        text("{" V2 ",'method':'analyze','params':{'graph':%s}}", json_sample.data);
    assert_string_equal(rpc(notification), "");
    assert_string_equal(rpc(text("[%s,{" V2 ",'method':'nothing'}]", notification)), "");
    assert_string_equal(
        rpc(text("[%s,{" V2 ",'id':2,'method':'x'},%s,1]", notification, notification)),
        "[{" V2 ",'id':2,'error':{'code':-32601,'message':'there is no method `x`',"
        "'data':{'code':'no-such-method'}}},{" V2 ",'id':null,'error':{'code':-32600,"
        "'message':'a request is an object','data':{'code':'bad-request'}}}]\n");
}

static const char *batch_of(int count) {
    Bytes out = {0};
    for (int i = 0; i < count; i++)
        bytes_add_format(&out, "%c{" V2 ",'id':%d,'method':'analyze','params':{'graph':%s}}",
                         i ? ',' : '[', i, json_sample.data);
    bytes_add_text(&out, "]");
    return keep(&out).data;
}

static const char *nested(int depth) {
    char *brackets = (char *)text("%*s", 2 * depth, "");
    memset(brackets, '[', (size_t)depth);
    memset(brackets + depth, ']', (size_t)depth);
    return brackets;
}

TEST(batches_and_nesting_have_limits) {
    start_server("");
    assert_has(rpc(batch_of(RPC_MAX_BATCH)), "'id':999,'result':{'ok':true");
    assert_has(rpc(batch_of(RPC_MAX_BATCH + 1)), "at most 1000");
    assert_has(rpc(nested(1000)), "-32600");
    assert_has(rpc(nested(1001)), "limit of 1000");
}

TEST(base64_round_trips) {
    assert_string_equal(encoded(base64_encode, view_of("foob\xff")), "Zm9vYv8=");
    for (size_t size = 0; size < 8; size++) {
        char *digits = (char *)encoded(base64_encode, (ShapedBytes){onnx_sample.data, size});
        size_t length = strlen(digits);
        assert_true(base64_decode(digits, &length));
        assert_int_equal(length, size);
        assert_memory_equal(digits, onnx_sample.data, size);
    }
    char wrapped[] = "Zm9vYm\r\nFyZm9v\nYmFy\n";
    size_t length = strlen(wrapped);
    assert_true(base64_decode(wrapped, &length));
    assert_true(view_is((ShapedBytes){wrapped, length}, "foobarfoobar"));
    assert_false(base64_decode((char[]){"Zm9v\xffm9v"}, &(size_t){8}));
    assert_false(base64_decode((char[]){"Zg==Zg=="}, &(size_t){8}));
    assert_false(base64_decode((char[]){"Zm9vY"}, &(size_t){5}));
}

TEST(results_that_are_not_json_are_wrapped) {
    start_server("");
    const char *start = "{" V2 ",'id':1,'method':'annotate','params':";
    assert_has(rpc(text("%s{'mlir':%s}}", start, encoded(bytes_add_json_string, mlir_sample))),
               "'result':{'media_type':'text/x-mlir','text':'func.func @main");
    write_file("a.onnx", onnx_sample);
    assert_int_equal(run("shaped annotate a.onnx -o b.onnx").status, 0);
    assert_has(rpc(text("%s{'onnx':'%s'}}", start, encoded(base64_encode, onnx_sample))),
               text("'base64':'%s'}}", encoded(base64_encode, read_file("b.onnx"))));
}

TEST(rules_are_a_file_to_serve_and_an_object_in_a_request) {
    const char *rules = "{\"ops\":[{\"op\":\"my.Flip\",\"inputs\":[{\"shape\":[\"a\",\"b\"]}],"
                        "\"outputs\":[{\"dtype\":\"f32\",\"shape\":[\"b\",\"a\"]}]}]}";
    const char *graph = "'graph':{'inputs':[{'name':'x','dtype':'f32','shape':['n',3]}],"
                        "'ops':[{'op':'my.Flip','inputs':['x'],'outputs':['y']}],'outputs':['y']}";
    write_file("rules.json", view_of(rules));
    start_server("");
    assert_has(analyze(graph), "unknown-op");
    assert_has(analyze(text("%s,'rules':%s", graph, rules)), "[3,'n']");
    assert_has(analyze(text("%s,'rules':'rules.json'", graph)), "'code':-32602");
    assert_int_equal(stop_server(), 0);
    start_server("--rules rules.json");
    assert_has(analyze(text("%s,'outputs-only':true", graph)), "[3,'n']");
    assert_int_equal(run("echo 7 >bad; timeout 10 shaped serve --listen unix:s --rules bad").status,
                     2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(the_result_is_the_answer),
        PROGRAM_TEST(a_graph_comes_in_any_format),
        PROGRAM_TEST(options_are_strings_or_lists),
        PROGRAM_TEST(errors_have_the_standard_codes),
        PROGRAM_TEST(notifications_get_no_response),
        PROGRAM_TEST(batches_and_nesting_have_limits),
        PROGRAM_TEST(base64_round_trips),
        PROGRAM_TEST(results_that_are_not_json_are_wrapped),
        PROGRAM_TEST(rules_are_a_file_to_serve_and_an_object_in_a_request),
    };
    return run_program_tests(tests);
}

// Documents in the daemon.
#include "base/json.h"
#include "client.h"
#include "documents/edits.h"
#include "graphs.h"

#include <stdlib.h>

#define DOCUMENT "/v1/documents/d"
#define AS_MLIR "Content-Type: " MEDIA_MLIR

static Reply put(const char *path, ShapedBytes body, const char *header) {
    return ask(path, body, {header}, "PUT");
}

static ShapedBytes example(const char *name) {
    return read_file(text(PROJECT_ROOT "/examples/%s", name));
}

// Single quotes stand for double ones in these two.
static const char *call(const char *method, const char *params) {
    return rpc(text("{'jsonrpc':'2.0','id':1,'method':'document.%s','params':{'id':'d'%s%s}}",
                    method, *params ? "," : "", params));
}

static const char *edit(int version, const char *edits) {
    return call("edit", text("'version':%d,'edits':[%s]", version, edits));
}

static const char *typed(int line, int from, int to, const char *replacement) {
    return text("{'start':{'line':%d,'column':%d},'end':{'line':%d,'column':%d},'text':'%s'}", line,
                from, line, to, replacement);
}

static long memory_in_use(void) {
    return strtol(ask("/v1/documents").body + strlen("{\"memory\":"), NULL, 10);
}

TEST(a_document_is_opened_replaced_and_closed) {
    start_server("");
    Reply opened = put(DOCUMENT, json_sample, NULL);
    assert_int_equal(opened.status, 201);
    assert_string_equal(opened.body,
                        "{\"id\":\"d\",\"version\":1,\"ok\":true,\"diagnostics\":[]}\n");
    assert_string_equal(ask(DOCUMENT).body, answer_to(json_sample, SHAPED_FORMAT_JSON, NULL));
    assert_problem(put(DOCUMENT, view_of("{"), NULL), 400, "invalid JSON");
    assert_problem(put(DOCUMENT "?version=7", json_sample, NULL), 409, "at version 1, not 7");
    assert_has(put(DOCUMENT, broken_mlir_sample, AS_MLIR).body, "\"version\":2,\"ok\":false");
    assert_int_equal(ask(DOCUMENT, .verb = "DELETE").status, 204);
    assert_problem(ask(DOCUMENT), 404, "no document `d` is open");
    assert_int_equal(memory_in_use(), 0);
}

TEST(an_onnx_document_holds_no_weights) {
    // A graph with one initializer, `w`, up to its 1 MiB of bytes.
    ShapedBytes head = view_of("\010\010\072\221\200\100\052\215\200\100\010\200\200\100\020\002"
                               "\102\001w\112\200\200\100");
    start_server("");
    put(DOCUMENT, padded(head, head.size + (1 << 20)), "Content-Type: " MEDIA_ONNX);
    assert_has(call("query", "'name':'w'"), "'dtype':'ui8','shape':[1048576]");
    assert_in_range(memory_in_use(), 1, 1 << 19);
}

TEST(queries_name_a_value_an_op_or_a_place) {
    start_server("");
    put(DOCUMENT, example("attention.json"), NULL);
    assert_has(call("query", "'name':'length'"),
               "{'version':1,'value':{'name':'length','dtype':'i64','shape':[1],'known':'[seq]',"
               "'producer':{'name':'measure','op':'onnx.Shape'},'users':[{'name':'cut_positions'");
    assert_has(call("query", "'op':'add_positions'"), "'when':'seq <= 512'");
    assert_has(call("query", "'line':18,'column':9"), "'op':{'name':'cut_positions'");
    assert_has(call("explain", "'name':'keys','axis':-2"), "makes it from past and seq");
    // The first of each kind goes to a worker, and later ones need none.
    for (int i = 0; i < 2; i++)
        assert_problem(ask(DOCUMENT "/query?name=nothing"), 404, "no value named `nothing`");
    assert_problem(ask(DOCUMENT "/query"), 400, "needs one of");
    assert_problem(ask(DOCUMENT "/query?name=x&version=2"), 409, "at version 1");

    put(DOCUMENT, mlir_sample, AS_MLIR);
    assert_has(ask(DOCUMENT "/query?name=y").body, "{\"name\":\"%y\",\"line\":2,");
    assert_has(call("query", "'line':3,'column':11"), "'value':{'name':'%y'");
}

TEST(queries_take_other_bindings) {
    start_server("");
    put(DOCUMENT "?bind=batch=2", example("attention.json"), NULL);
    assert_has(call("query", "'name':'keys','bind':'past=9'"), "'shape':[2,2,'seq + 9',12]");
    assert_has(call("query", "'name':'keys','bind':['past=9','seq=600']"),
               "'violated':[{'condition':'seq <= 512','op':'add_positions'}]");
    for (int i = 0; i < 2; i++)
        assert_has(ask(DOCUMENT "/query?name=x&bind=batch=5").body, "\"shape\":[5,\"seq\",24]");
    assert_has(call("evaluate", "'bind':'seq=7'"), "'past + seq':'past + 7'");
    assert_has(call("evaluate", "'bind':'seq=7'"), "'conditions':{'seq <= 512':true}");
    assert_has(call("answer", "'bind':'seq=600'"), "'ok':false");
    assert_problem(ask(DOCUMENT "/query?name=x&bind=k=1"), 400, "no symbol of that name");
}

TEST(amounts_and_profiles_come_without_a_new_analysis) {
    start_server("");
    put(DOCUMENT "?with=cost,liveness", example("attention.json"), NULL);
    // The MACs are batch*seq*(24*seq + 24*past + 1152), and the first op holds the inputs and an
    // i64.
    assert_has(call("evaluate", "'bind':'batch=2,seq=3,past=5'"), "'macs':8064,'peaks':[");
    assert_has(call("evaluate", "'bind':'batch=2,seq=3,past=5'"), "'live_bytes':[1544,");
    assert_has(call("evaluate", "'bind':'seq=3'"), "'macs':null");
    assert_lacks(call("evaluate", "'bind':'batch=2,seq=600,past=5'"), "macs");
    assert_has(call("sizes", "'range':['seq=1..4096']"), "'max':512");
}

TEST(an_op_is_found_by_the_number_that_its_requirement_gives) {
    start_server("");
    put(DOCUMENT "?with=edges", example("attention.json"), NULL);
    assert_has(call("answer", ""), "{'condition':'seq <= 512','op':'add_positions','op_number':3}");
    assert_has(call("query", "'number':3"), "'op':{'name':'add_positions'");
}

TEST(a_failed_assertion_is_a_violated_requirement) {
    start_server("");
    put(DOCUMENT "?input=x=n",
        view_of(
            "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
            "%least = stablehlo.constant dense<8> : tensor<i32>\n"
            "%n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>\n"
            "%ok = stablehlo.compare GE, %n, %least : (tensor<i32>, tensor<i32>) -> tensor<i1>\n"
            "stablehlo.custom_call @shape_assertion(%ok) : (tensor<i1>) -> ()\n"
            "return %x : tensor<?xf32>\n}"),
        AS_MLIR);
    assert_has(call("evaluate", "'bind':'n=7'"), "'sizes':{},'conditions':{'n >= 8':false}");
    assert_has(call("evaluate", "'bind':'n=8'"),
               "'sizes':{'n':8},'conditions':{'n >= 8':true,'n <= 2147483647':true}");
    assert_has(call("query", "'name':'ok'"), "'known':'n >= 8'");
    assert_has(call("answer", ""),
               "'outputs':[{'index':0,'name':'%x','dtype':'f32','shape':['n'],'line':1}]");
}

TEST(text_edits_are_versioned_and_whole) {
    start_server("");
    put(DOCUMENT, mlir_sample, AS_MLIR);
    assert_has(edit(1, typed(2, 24, 29, "%no")),
               "'version':2,'ok':false,'diagnostics':[{'severity':'error','code':'undefined-value',"
               "'op':'%y','start':{'line':2,'column':24},'end':{'line':2,'column':27}");
    assert_has(edit(1, typed(1, 1, 1, "x")), "'code':'conflict'");
    assert_has(edit(2, text("%s,%s", typed(1, 1, 1, "x"), typed(1, 5, 2, ""))), "is before its");
    assert_has(edit(2, "{'remove':'%y'}"), "only while the text is JSON");
    assert_has(edit(2, text("%s,%s", typed(2, 25, 27, "a0"), typed(2, 26, 26, "rg"))), "'ok':true");
    assert_string_equal(ask(DOCUMENT "/text").body, mlir_sample.data);
}

TEST(json_graphs_are_edited_by_op_and_may_be_half_typed) {
    start_server("");
    put(DOCUMENT, json_sample, NULL);
    edit(1, "{'add':{'op':'onnx.Concat','name':'twice','inputs':['y','y'],'outputs':['z'],"
            "'attrs':{'axis':0}}},"
            "{'replace':'y','with':{'op':'onnx.Transpose','inputs':['x'],'outputs':['y']}}");
    assert_has(call("query", "'name':'z'"), "'shape':[6,'n']");
    assert_has(edit(2, "{'remove':'absent'}"), "no op named");
    assert_has(edit(2, "{'remove':'y'}"), "'ok':false");
    assert_problem(ask(DOCUMENT "/query?name=z"), 400, "defines `y`");
    edit(3, "{'remove':'twice'},{'add':{'op':'onnx.Relu','inputs':['x'],'outputs':['y']}}");
    assert_string_equal(ask(DOCUMENT).body, answer_to(json_sample, SHAPED_FORMAT_JSON, NULL));
}

TEST(the_least_recently_used_is_evicted) {
    start_server("--max-document-memory 1M");
    for (int i = 0; i < 10; i++) {
        put(text(DOCUMENT "%d", i), json_sample, NULL);
        assert_int_equal(ask(DOCUMENT "0/query?name=y").status, 200);
    }
    assert_problem(ask(DOCUMENT "1/query?name=y"), 404, "evicted");
    assert_problem(put(DOCUMENT, chain_graph(5000), NULL), 422, "--max-document-memory");
    assert_int_equal(ask(DOCUMENT "9").status, 200);
    assert_in_range(memory_in_use(), 1, 1 << 20);
}

// Each edit changes the 3 or 4 in all five types, and each round races two with three queries.
TEST(connections_never_see_half_an_edit) {
    enum { PEERS = 5, ROUNDS = 100 };
    start_server("--threads 4");
    put(DOCUMENT, mlir_sample, AS_MLIR);
    int peers[PEERS];
    for (int i = 0; i < PEERS; i++)
        peers[i] = raw_open();
    for (int version = 1; version <= ROUNDS; version++) {
        Bytes edits = {0};
        int line = 1, column = 1;
        for (const char *at = mlir_sample.data; *at; at++, column++) {
            if (strncmp(at, "3x", 2) == 0)
                bytes_add_format(&edits,
                                 ",{\"start\":{\"line\":%d,\"column\":%d},\"end\":{\"line\":%d,"
                                 "\"column\":%d},\"text\":\"%d\"}",
                                 line, column, line, column + 1, 3 + version % 2);
            if (*at == '\n')
                line++, column = 0;
        }
        const char *body = text("{\"version\":%d,\"edits\":[%s]}", version, keep(&edits).data + 1);
        const char *patch = text("PATCH " DOCUMENT " HTTP/1.1\r\nHost: localhost\r\n"
                                 "Content-Length: %zu\r\n\r\n%s",
                                 strlen(body), body);
        const char *query = "GET " DOCUMENT "/query?name=y HTTP/1.1\r\nHost: localhost\r\n\r\n";
        for (int i = 0; i < PEERS; i++)
            raw_send(peers[i], view_of(i % 2 ? patch : query));
        assert_int_equal(raw_reply(peers[1]).status + raw_reply(peers[3]).status, 200 + 409);
        for (int i = 0; i < PEERS; i += 2) {
            const char *seen = raw_reply(peers[i]).body;
            long seen_version = strtol(seen + strlen("{\"version\":"), NULL, 10);
            assert_lacks(seen, seen_version % 2 ? "\"arg0_0\",4]" : "\"arg0_0\",3]");
            assert_has(seen, "\"verdict\":\"always\"");
        }
    }
}

// A thousand edits. After every fifth the text is put right again.
TEST(random_edits_equal_a_fresh_analysis_and_take_no_memory) {
    static const char *const pieces[] = {"", "?", "x3", "%", "%audio", "(", "}", "\\n", ", ", "é"};
    start_server("");
    ShapedBytes original = example("audio_frontend.mlir");
    put(DOCUMENT, original, AS_MLIR);
    unsigned seed = 1;
    long first_memory = 0;
    for (int version = 1; version <= 1200; version++) {
        if (version % 6 == 0) {
            put(text(DOCUMENT "?version=%d", version), original, AS_MLIR);
            call("query", "'name':'audio','bind':'kept_1=3'");
            first_memory = first_memory ? first_memory : memory_in_use();
            // The arena keeps the room that tracing an error's sizes took, and uses it again.
            assert_in_range(memory_in_use(), 1, 2 * first_memory);
            continue;
        }
        int line = 3 + rand_r(&seed) % 10, column = 1 + rand_r(&seed) % 120;
        const char *piece = pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)];
        assert_has(edit(version, typed(line, column, column + rand_r(&seed) % 4, piece)),
                   text("'version':%d,", version + 1));
        assert_string_equal(ask(DOCUMENT).body, answer_to(view_of(ask(DOCUMENT "/text").body),
                                                          SHAPED_FORMAT_MLIR, NULL));
        int status = ask(text(DOCUMENT "/explain?line=%d&column=%d", line, column)).status;
        assert_true(status == 200 || status == 404);
    }
}

TEST(the_versions_of_an_id_never_repeat) {
    start_server("--max-document-memory 1M");
    put(DOCUMENT, json_sample, NULL);
    for (int i = 0; i < 10; i++)
        assert_has(put(text(DOCUMENT "%d", i), json_sample, NULL).body, "\"version\":1,");
    Reply after_eviction = put(DOCUMENT, json_sample, NULL);
    assert_int_equal(after_eviction.status, 201);
    assert_has(after_eviction.body, "\"version\":2,");
    assert_has(edit(1, "{'remove':'y'}"), "'code':'conflict'");
    assert_int_equal(ask(DOCUMENT "?version=1", .verb = "DELETE").status, 409);
    assert_int_equal(ask(DOCUMENT "?version=2", .verb = "DELETE").status, 204);
    assert_has(put(DOCUMENT, json_sample, NULL).body, "\"version\":3,");
}

static bool try_edits(Document *document, const char *edits) {
    return apply_edits(document, view_of(text("[%s]", edits)), NULL, NULL, &(Problem){0});
}

static const char *without_spaces(const Bytes *json) {
    Bytes out = {0};
    for (size_t i = 0; i < json->size; i++)
        bytes_add(&out, json->data + i, json->data[i] > ' ');
    return keep(&out).data;
}

// Each op is named by a letter, and some hold two more.
static const char *random_op(unsigned *seed) {
    int name = 'a' + rand_r(seed) % 26;
    if (rand_r(seed) % 3)
        return text("{\"op\": \"x.y\", \"outputs\": [\"\\u%04x\"]}", name);
    return text("{\"regions\": [{\"ops\": [ %s ,{\"name\": \"%c\"} ]}], \"name\": \"%c\"}",
                random_op(seed), 'a' + rand_r(seed) % 26, name);
}

TEST(op_edits_together_equal_the_same_edits_one_by_one) {
    size_t made = 0;
    for (unsigned round = 0, seed = 1; round < 100; round++) {
        const char *graph = text(
            "{\"functions\": [{\"ops\": [%s]}], \"ops\": [%s\n], \"blocks\": [{\"ops\": [%s]}]}",
            random_op(&seed), round % 2 ? random_op(&seed) : "", random_op(&seed));
        Document stepwise = {0}, together = {0};
        bytes_add_text(&stepwise.text, graph);
        bytes_add_text(&together.text, graph);
        Bytes edits = {0};
        for (int i = 0; i < 80; i++) {
            int kind = rand_r(&seed) % 8, name = 'a' + rand_r(&seed) % 26;
            const char *one =
                kind == 0  ? text("{\"add\": %s}", random_op(&seed))
                : kind < 5 ? text("{\"remove\": \"%c\"}", name)
                           : text("{\"replace\": \"%c\", \"with\": %s}", name, random_op(&seed));
            if (try_edits(&stepwise, one)) {
                bytes_add_format(&edits, "%s%s", edits.size ? "," : "", one);
                made++;
            }
        }
        assert_true(try_edits(&together, keep(&edits).data));
        assert_true(json_check(bytes_view(&together.text), &(ShapedBytes){0}, &(Problem){0}));
        assert_string_equal(without_spaces(&together.text), without_spaces(&stepwise.text));
        document_free(&stepwise);
        document_free(&together);
        free_kept();
    }
    assert_true(made > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(a_document_is_opened_replaced_and_closed),
        PROGRAM_TEST(an_onnx_document_holds_no_weights),
        PROGRAM_TEST(queries_name_a_value_an_op_or_a_place),
        PROGRAM_TEST(queries_take_other_bindings),
        PROGRAM_TEST(amounts_and_profiles_come_without_a_new_analysis),
        PROGRAM_TEST(an_op_is_found_by_the_number_that_its_requirement_gives),
        PROGRAM_TEST(a_failed_assertion_is_a_violated_requirement),
        PROGRAM_TEST(text_edits_are_versioned_and_whole),
        PROGRAM_TEST(json_graphs_are_edited_by_op_and_may_be_half_typed),
        PROGRAM_TEST(the_least_recently_used_is_evicted),
        PROGRAM_TEST(connections_never_see_half_an_edit),
        PROGRAM_TEST(random_edits_equal_a_fresh_analysis_and_take_no_memory),
        PROGRAM_TEST(the_versions_of_an_id_never_repeat),
        PROGRAM_TEST(op_edits_together_equal_the_same_edits_one_by_one),
    };
    return run_program_tests(tests);
}

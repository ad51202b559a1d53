// `shaped check`.
#include "graphs.h"

#include <cjson/cJSON.h>

// Adds the first `seq` of 512 positions to `x`.
static const char positions[] =
    "{\"inputs\":[{\"name\":\"x\",\"dtype\":\"f32\",\"shape\":[\"seq\"]},"
    "{\"name\":\"table\",\"dtype\":\"f32\",\"shape\":[512]}],\"ops\":["
    "{\"op\":\"onnx.Constant\",\"inputs\":[],\"outputs\":[\"start\"],\"attrs\":{\"value_ints\":[0]}"
    "},"
    "{\"op\":\"onnx.Shape\",\"inputs\":[\"x\"],\"outputs\":[\"end\"]},"
    "{\"op\":\"onnx.Slice\",\"inputs\":[\"table\",\"start\",\"end\"],\"outputs\":[\"cut\"]},"
    "{\"op\":\"onnx.Add\",\"inputs\":[\"x\",\"cut\"],\"outputs\":[\"y\"]}],\"outputs\":[\"y\"]}";

static void write_graphs(void) {
    write_file("a.json", json_sample);
    write_file("a.onnx", onnx_sample);
    write_file("positions.json", view_of(positions));
    write_file("broken.json", broken_json_sample);
    write_file("broken, é.mlir", broken_mlir_sample);
}

TEST(good_files_print_nothing) {
    write_graphs();
    Run checked = run("shaped check a.json a.onnx positions.json");
    assert_int_equal(checked.status, 0);
    assert_string_equal(checked.out, "");
    assert_string_equal(checked.err, "");
    assert_int_equal(run("shaped check").status, 2);
    assert_int_equal(run("shaped check a.json --format xml").status, 2);
}

TEST(errors_are_listed_in_the_order_of_the_files) {
    write_graphs();
    Run checked = run("shaped check broken.json a.json broken*.mlir");
    assert_int_equal(checked.status, 1);
    assert_has(checked.out, "\nbroken, é.mlir:2:3: error: ");
    assert_has(checked.out, " [shape-mismatch]\n");
    run("for i in $(seq 10 60); do cp broken.json many$i.json; done");
    assert_string_equal(run("shaped check many* --threads 4").out,
                        run("shaped check many* --threads 1").out);
}

TEST(json_graphs_have_lines_and_columns) {
    write_file("a.json", view_of("\xEF\xBB\xBF{\"inputs\": [{\"name\": \"x\", \"shape\": [2]}],\r\n"
                                 "\"ops\": [\r\n  {\"op\": \"my.Op\", \"inputs\": [\"x\"]}]}"));
    assert_has(run("shaped check a.json").out, "a.json:3:3: warning: ");
    assert_has(run("sed 's/.\"x\"]/[\"z\"]/' a.json | shaped check -").out,
               "<stdin>:3:30: error: ");
    assert_has(run("printf '{\\n  ]' | shaped check -").out, "<stdin>:2:");
    assert_has(run("shaped check a.json --bind k=1").out, "a.json: error: ");
}

TEST(an_unreadable_file_does_not_stop_the_others) {
    write_graphs();
    Run checked = run("shaped check missing.onnx broken.json");
    assert_int_equal(checked.status, 2);
    assert_has(checked.out, "missing.onnx: error: No such file or directory [unreadable]\n");
    assert_has(checked.out, "shape-mismatch");
}

TEST(expect_pins_a_shape) {
    write_graphs();
    assert_int_equal(run("shaped check a.json a.onnx --expect y=n,3 --expect 'x=?,3'").status, 0);
    Run checked = run("shaped check a.json --expect y=n,4");
    assert_int_equal(checked.status, 1);
    assert_has(checked.out, "[unexpected-shape]");
    assert_int_equal(run("shaped check a.json --expect y").status, 2);
}

TEST(an_open_requirement_fails_with_a_size_that_breaks_it) {
    write_graphs();
    Run checked = run("shaped check positions.json --assume 'seq <= 4096'");
    assert_int_equal(checked.status, 1);
    assert_has(checked.out, "requires seq <= 512, which fails at seq = 513 [open-requirement]");
    assert_int_equal(run("shaped check positions.json --assume 'seq <= 512'").status, 0);
    assert_int_equal(run("shaped check positions.json --strict").status, 1);
    Run allowed = run("shaped check positions.json --assume 'seq <= 4096' --allow-open");
    assert_int_equal(allowed.status, 0);
    assert_has(allowed.out, ": warning: ");
}

// Two models, of which one has `seq` and one external data, among the files that come with such.
static void write_folder(void) {
    run("rm -rf models; mkdir -p models/vision models/.cache; cd models; echo '# Models' "
        ">README.md;"
        "echo '{\"outputs\": [1]}' >config.json; echo '{\"op\": 1, \"ops\": 2}' >vocab.json;"
        "echo '{' >.cache/old.json; ln -s .. vision/loop; echo 0123456789abcde >vision/m.data");
    write_file("models/text.json", view_of(positions));
    write_file("models/vision/m.onnx", onnx_with_external_data());
}

TEST(a_folder_gives_its_graphs) {
    write_folder();
    assert_string_equal(run("shaped check models; echo $?").out, "0\n");
    assert_string_equal(run("shaped check models/vision/m.*; echo $?").out, "0\n");
    assert_int_equal(run("shaped check models/vision/m.data").status, 2);
    assert_int_equal(run("shaped check models/config.json").status, 2);
    assert_refused("mkdir -p empty; shaped check empty", "there is no graph in empty");
    assert_refused("shaped check models -o models/text.json", "is the input");

    write_file("models/vision/z.mlir", broken_mlir_sample);
    run("echo 'version https://git-lfs.github.com/spec/v1' >models/large.json;"
        "iconv -t UTF-16 models/text.json >models/wide.json;"
        "head -c -9 models/text.json >models/cut.json");
    Run checked = run("shaped check models/ | grep -o '^models[^:]*'");
    assert_string_equal(
        checked.out,
        "models/cut.json\nmodels/large.json\nmodels/vision/z.mlir\nmodels/wide.json\n");
}

TEST(an_option_applies_to_the_files_that_have_what_it_names) {
    write_folder();
    assert_int_equal(
        run("shaped check models --assume 'seq <= 512' --bind n=2 --input table=512").status, 0);
    assert_int_equal(run("shaped check models --assume 'n <= 8'").status, 0);
    assert_has(run("shaped check models --bind n=2 --bind seq=600").out, "models/text.json:");
    // Half of this assumption is about the file, so its requirements are checked.
    assert_has(run("shaped check models --assume 'seq <= n'").out, "[open-requirement]");
    static const char *const unused[] = {"--assume 'sqe <= 512'", "--bind k=1", "--input z=1",
                                         "--value z=1"};
    for (size_t i = 0; i < COUNT_OF(unused); i++) {
        Run checked = run(text("shaped check models --bind n=2 %s", unused[i]));
        assert_int_equal(checked.status, 2);
        assert_has(checked.out, "in this file or any other [usage]");
    }
}

TEST(the_ci_examples_pass_and_fail_as_they_should) {
    static const char *const examples[] = {"github-actions.yml", "gitlab-ci.yml"};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *command = text(
            "eval shaped \"$(grep -o 'check --.*' " PROJECT_ROOT "/deploy/ci/%s)\"", examples[i]);
        write_folder();
        assert_int_equal(run(command).status, 0);
        run("sed -i s/512/256/ models/text.json");
        Run failed = run(command);
        assert_int_equal(failed.status, 1);
        assert_has(failed.out, "fails at seq = 257");
    }
}

TEST(strict_fails_on_unknown_ops_and_not_on_empty_inputs) {
    write_graphs();
    run("sed s/onnx.Relu/my.Op/ a.json >unknown.json");
    assert_int_equal(run("shaped check unknown.json").status, 0);
    Run checked = run("shaped check unknown.json --strict");
    assert_int_equal(checked.status, 1);
    assert_has(checked.out, ": error: ");

    const char *gather =
        "echo '{\"inputs\": [{\"name\": \"x\", \"dtype\": \"f32\", \"shape\": [\"batch\"]}],"
        "\"constants\": [{\"name\": \"i\", \"dtype\": \"i64\", \"shape\": [], \"value\": %d}],"
        "\"ops\": [{\"op\": \"onnx.Gather\", \"inputs\": [\"x\", \"i\"], \"outputs\": [\"y\"]}]}' "
        "| shaped check - --strict";
    checked = run(text(gather, 0));
    assert_int_equal(checked.status, 0);
    assert_has(checked.out, "note: `y` (onnx.Gather) requires batch >= 1");
    checked = run(text(gather, 1));
    assert_int_equal(checked.status, 1);
    assert_has(checked.out, "requires batch >= 2");
}

TEST(sarif_is_one_document) {
    write_graphs();
    const char *sarif =
        run("shaped check --format sarif a.json broken.json a.onnx broken*.mlir").out;
    assert_has(sarif, "{\"uri\":\"broken%2C%20%C3%A9.mlir\"},"
                      "\"region\":{\"startLine\":2,\"startColumn\":3}");
    cJSON *document = cJSON_Parse(sarif);
    const cJSON *run_entry = cJSON_GetArrayItem(cJSON_GetObjectItem(document, "runs"), 0);
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(run_entry, "results")), 2);
    cJSON_Delete(document);
    assert_has(run("shaped check --format sarif a.json -o o.sarif; cat o.sarif").out,
               "\"results\":[]");
    assert_has(run("shaped check --format sarif a.onnx --expect y=1").out,
               "\"region\":{\"startLine\":1,");
}

TEST(names_stay_text) {
    write_graphs();
    assert_has(run("shaped check --format github broken*.mlir").out,
               "::error file=broken%2C é.mlir,line=2,col=3,title=shape-mismatch::");
    run("sed 's/\"y\"/\"y\\\\n::stop\\\\u001b\"/g' broken.json >named.json");
    assert_string_equal(run("shaped check --format github named.json | wc -l").out, "1\n");
    const char *plain = run("shaped check named.json").out;
    assert_has(plain, "::stop");
    assert_lacks(plain, "\n::stop");
    assert_lacks(plain, "\033");
}

TEST(a_terminal_shows_progress_and_a_summary) {
    write_graphs();
    const char *screen = run("script -qc 'shaped check a.json broken.json' /dev/null").out;
    assert_has(screen, "checking: 2 of 2");
    assert_has(screen, "2 files, 1 error, 0 warnings");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(good_files_print_nothing),
        PROGRAM_TEST(errors_are_listed_in_the_order_of_the_files),
        PROGRAM_TEST(json_graphs_have_lines_and_columns),
        PROGRAM_TEST(an_unreadable_file_does_not_stop_the_others),
        PROGRAM_TEST(expect_pins_a_shape),
        PROGRAM_TEST(an_open_requirement_fails_with_a_size_that_breaks_it),
        PROGRAM_TEST(a_folder_gives_its_graphs),
        PROGRAM_TEST(an_option_applies_to_the_files_that_have_what_it_names),
        PROGRAM_TEST(the_ci_examples_pass_and_fail_as_they_should),
        PROGRAM_TEST(strict_fails_on_unknown_ops_and_not_on_empty_inputs),
        PROGRAM_TEST(sarif_is_one_document),
        PROGRAM_TEST(names_stay_text),
        PROGRAM_TEST(a_terminal_shows_progress_and_a_summary),
    };
    return run_program_tests(tests);
}

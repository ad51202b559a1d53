// The commands that read a file and write one.
#include "graphs.h"

static void write_graphs(void) {
    write_file("a.json", json_sample);
    write_file("a.onnx", onnx_sample);
    write_file("a.mlir", mlir_sample);
    write_file("broken.json", broken_json_sample);
}

TEST(json_is_what_the_daemon_would_send) {
    write_graphs();
    const char *json = answer_to(json_sample, SHAPED_FORMAT_JSON, NULL);
    const char *onnx = answer_to(onnx_sample, SHAPED_FORMAT_ONNX, NULL);
    const char *mlir = answer_to(mlir_sample, SHAPED_FORMAT_MLIR, NULL);
    assert_string_equal(run("shaped analyze a.json --json").out, json);
    assert_string_equal(run("shaped analyze --json a.onnx").out, onnx);
    assert_string_equal(run("shaped analyze --json a.mlir").out, mlir);
    assert_string_equal(run("cp a.onnx B.ONNX; shaped analyze --json B.ONNX").out, onnx);
    assert_string_equal(run("cp a.mlir ./-b.ttgir; shaped analyze --json -- -b.ttgir").out, mlir);
    assert_string_equal(run("cat a.json | shaped analyze - --json").out, json);
    assert_string_equal(run("cat a.onnx | shaped analyze - --json --from onnx").out, onnx);
    assert_string_equal(run("shaped analyze - --json --from=MLIR <a.mlir").out, mlir);
}

TEST(options_reach_the_analysis) {
    write_graphs();
    assert_has(run("shaped analyze a.json --input x=a+b,3 --bind a=1 --bind=b=4 --json").out,
               "[5,3]");
    assert_refused("shaped analyze a.json --bind n", "a.json: ");
    assert_refused("shaped analyze a.json --input x=1,1,1 --max-rank 2", "rank");
}

TEST(the_table_has_colour_only_on_a_terminal) {
    write_graphs();
    Run table = run("shaped analyze a.json");
    assert_has(table.out, "[n, 3]");
    assert_lacks(run("shaped analyze broken.json").out, "\033");
    assert_has(run("TERM=xterm script -qc 'shaped analyze broken.json' /dev/null").out, "\033[");
    assert_lacks(run("NO_COLOR=1 script -qc 'shaped analyze broken.json' /dev/null").out, "\033");
}

TEST(the_exit_status_tells_errors_from_unreadable_input) {
    write_graphs();
    assert_int_equal(run("shaped analyze a.json").status, 0);
    Run broken = run("shaped analyze broken.json --json");
    assert_int_equal(broken.status, 1);
    assert_has(broken.out, "\"ok\":false");
    assert_refused("shaped analyze missing.json", "missing.json: No such file");
    assert_refused("mkdir -p folder.json; shaped analyze folder.json", "Is a directory");
    assert_refused(": >empty.json; shaped analyze empty.json", "empty.json: ");
    assert_refused("echo '{' | shaped analyze -", "<stdin>: ");
    assert_refused("shaped analyze a.json >/dev/full", "No space");
}

TEST(wrong_usage_says_what_is_wrong) {
    write_graphs();
    assert_refused("shaped", "Usage:");
    assert_refused("shaped analyse a.json", "no command `analyse`");
    assert_refused("shaped analyze", "needs a FILE");
    assert_refused("shaped analyze a.json a.onnx", "`a.onnx` is one argument too many");
    assert_refused("shaped analyze a.txt", "--from");
    assert_refused("shaped analyze a.json --from yaml", "`yaml`");
    assert_refused("shaped analyze a.json --bnid=n=1", "no option `--bnid`");
    assert_refused("shaped analyze a.json --bind", "needs a value");
    assert_refused("shaped analyze a.json --json=2", "switch");
    assert_refused("shaped analyze a.json --max-ops -1", "positive number");
    assert_refused("shaped analyze a.json --max-rank 65", "at most 64");
    assert_refused("shaped analyze a.json --max-memory 99999999999999999999G", "at most");
    assert_refused("shaped convert a.json --bind n=1", "no option `--bind`");
    assert_refused("shaped serve --listen 8719", "HOST:PORT");
    assert_refused("shaped serve --listen 127.0.0.1:65536", "HOST:PORT");
    assert_refused("shaped serve --threads 0", "positive number");
}

TEST(help_comes_from_the_tables) {
    assert_string_equal(run("shaped --version").out, text("shaped %s\n", shaped_version()));
    assert_has(run("shaped --help").out, "\n  convert ");
    assert_has(run("shaped help serve").out, "--max-body BYTES");
    Run help = run("shaped analyze --help");
    assert_int_equal(help.status, 0);
    for (size_t i = 0; shaped_option_info(i); i++)
        assert_has(help.out, text("--%s ", shaped_option_info(i)->name));
}

TEST(a_converted_graph_has_the_same_shapes) {
    write_graphs();
    assert_string_equal(run("shaped convert a.onnx | shaped analyze - --json").out,
                        answer_to(onnx_sample, SHAPED_FORMAT_ONNX, NULL));
}

TEST(an_output_file_is_whole_or_untouched) {
    write_graphs();
    const char *converted = run("shaped convert a.onnx").out;
    run("mkdir out; echo old >out/file; chmod 640 out/file; ln -s file out/link");
    assert_refused("echo '{' | shaped convert - -o out/link", "<stdin>");
    assert_string_equal(read_file("out/file").data, "old\n");
    assert_string_equal(run("shaped convert a.onnx -o out/link").out, "");
    assert_string_equal(read_file("out/file").data, converted);
    assert_string_equal(run("stat -c '%n %a' out/*").out, "out/file 640\nout/link 777\n");
    assert_refused("shaped convert a.onnx -o missing/file", "cannot write missing/file");

    write_file("large.json", chain_graph(5000));
    assert_refused("ulimit -f 8; shaped convert large.json -o out/file", "too large");
    assert_string_equal(read_file("out/file").data, converted);
    assert_string_equal(run("ls out").out, "file\nlink\n");
    assert_string_equal(
        run("echo old >log; shaped convert a.onnx -o /dev/stdout >>log; cat log").out,
        text("old\n%s", converted));
}

TEST(only_annotate_writes_over_its_input) {
    write_graphs();
    run("ln -s a.onnx link.onnx; cp a.onnx copy");
    assert_refused("shaped convert a.onnx -o a.onnx", "is the input");
    assert_refused("shaped reify a.onnx --emit onnx -o link.onnx", "is the input");
    assert_refused("shaped analyze - --from onnx -o a.onnx <a.onnx", "is the input");
    assert_refused("shaped check a.json a.onnx -o a.onnx", "is the input");
    assert_int_equal(run("cmp a.onnx copy").status, 0);
    assert_int_equal(run("shaped annotate copy --from onnx >wanted").status, 0);
    assert_int_equal(run("shaped annotate a.onnx -o link.onnx && cmp a.onnx wanted").status, 0);
}

// A call at the limit, to a function that is itself nested to the limit, goes deepest.
TEST(the_most_nesting_fits_a_small_stack) {
    enum { DEPTH = 245 };
    Bytes module = {0};
    for (int function = 0; function < 2; function++) {
        bytes_add_format(&module, "func.func @f%d(%%c: tensor<i1>) {\n", function);
        for (int i = 0; i < DEPTH; i++)
            bytes_add_text(&module,
                           "stablehlo.while() cond { stablehlo.return %c : tensor<i1> } do {\n");
        bytes_add_text(&module, function ? "" : "func.call @f1(%c) : (tensor<i1>) -> ()\n");
        for (int i = 0; i < DEPTH; i++)
            bytes_add_text(&module, "stablehlo.return\n}\n");
        bytes_add_text(&module, "return\n}\n");
    }
    write_file("deep.mlir", keep(&module));
    assert_int_equal(run("ulimit -s 2048; shaped analyze deep.mlir --max-nesting 250").status, 0);
    assert_refused("shaped analyze deep.mlir --max-nesting 251", "250");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(json_is_what_the_daemon_would_send),
        PROGRAM_TEST(options_reach_the_analysis),
        PROGRAM_TEST(the_table_has_colour_only_on_a_terminal),
        PROGRAM_TEST(the_exit_status_tells_errors_from_unreadable_input),
        PROGRAM_TEST(wrong_usage_says_what_is_wrong),
        PROGRAM_TEST(help_comes_from_the_tables),
        PROGRAM_TEST(a_converted_graph_has_the_same_shapes),
        PROGRAM_TEST(an_output_file_is_whole_or_untouched),
        PROGRAM_TEST(only_annotate_writes_over_its_input),
        PROGRAM_TEST(the_most_nesting_fits_a_small_stack),
    };
    return run_program_tests(tests);
}

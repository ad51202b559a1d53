// No command loses a file, mixes two, or leaves its user to guess what a file is.
#include "cli/input.h"
#include "graphs.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const writers[] = {"annotate", "convert", "analyze", "reify --emit onnx",
                                      "check"};

static void write_model(const char *folder, const char *weights) {
    run(text("rm -rf %s; mkdir %s", folder, folder));
    write_file(text("%s/m.onnx", folder), onnx_with_external_data());
    write_file(text("%s/m.data", folder), view_of(weights));
}

TEST(no_output_replaces_external_data) {
    write_model("a", "sixteen bytes :)");
    run("ln -s a/m.data soft; ln a/m.data hard; ln -s a/m.onnx link.onnx");
    static const char *const cases[] = {"a/m.onnx -o a/m.data", "a/m.onnx -o soft",
                                        "a/m.onnx -o hard", "link.onnx -o a/m.data",
                                        "- --from onnx -o a/m.data <a/m.onnx"};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        for (size_t j = 0; j < COUNT_OF(cases); j++)
            assert_refused(text("shaped %s %s", writers[i], cases[j]), "external data");
    }
    assert_refused("head -c -1 a/m.onnx >a/cut.onnx; cat a/m.onnx a/cut.onnx >a/damaged.onnx;"
                   "shaped check a/damaged.onnx -o a/m.data",
                   "external data");
    assert_string_equal(run("cat a/m.data soft hard").out,
                        "sixteen bytes :)sixteen bytes :)sixteen bytes :)");
}

TEST(no_output_replaces_a_rule_file) {
    write_file("a.json", json_sample);
    run("echo '{\"ops\": []}' >rules.json; ln -s rules.json same");
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (strcmp(writers[i], "convert") != 0)
            assert_refused(text("shaped %s a.json --rules rules.json -o same", writers[i]),
                           "a rule file");
    }
    assert_string_equal(read_file("rules.json").data, "{\"ops\": []}\n");
}

TEST(a_model_is_saved_only_where_it_finds_its_weights) {
    write_model("a", "sixteen bytes :)");
    write_model("b", "sixteen others:(");
    assert_refused("shaped annotate a/m.onnx -o b/new.onnx", "is a different file");
    assert_refused("ln -s ../b/m.onnx a/to_b.onnx; shaped annotate a/m.onnx -o a/to_b.onnx",
                   "is a different file");

    // A download cache keeps files under their hashes, and links to them by name.
    run("mkdir blobs snapshot out; cp a/m.onnx blobs/1; cp a/m.data blobs/2; cp a/m.data out;"
        "ln -s ../blobs/1 snapshot/m.onnx; ln -s ../blobs/2 snapshot/m.data");
    assert_int_equal(run("shaped annotate snapshot/m.onnx -o out/m.onnx").status, 0);
    assert_int_equal(run("shaped annotate snapshot/m.onnx -o snapshot/m.onnx").status, 0);
}

// The pipe holds the command in the middle of its weights while the file changes.
static Run annotate_during(const char *change) {
    write_file("m.onnx", heavy_onnx());
    return run(text("touch -d 2001-01-01 m.onnx; (shaped annotate m.onnx; echo \"exit $?\" >&2) |"
                    "(head -c 1; %s; cat) >/dev/null",
                    change));
}

TEST(a_file_that_changes_while_it_is_read_is_refused) {
    const char *refusal =
        "shaped: m.onnx: the file changed while it was being read; try again\nexit 2\n";
    assert_string_equal(annotate_during(": >m.onnx").err, refusal);
    assert_string_equal(
        annotate_during("echo x | dd of=m.onnx bs=1M seek=7 conv=notrunc status=none").err,
        refusal);
    // Saving by a rename leaves the file that is being read as it was.
    assert_string_equal(annotate_during("echo >new; mv new m.onnx").err, "exit 0\n");
}

TEST(so_is_one_that_shrinks_under_the_reader) {
    write_file("a.json", chain_graph(1000));
    pid_t child = fork();
    if (child == 0) {
        dup2(open("said", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        InputFile input;
        if (input_open(&input, "a.json", NULL, &(Problem){0}) && truncate("a.json", 0) == 0)
            shaped_read(shaped_new(NULL), &input.source);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), 2);
    assert_has(read_file("said").data, "a.json: the file changed");
}

TEST(commands_that_write_a_file_print_diagnostics) {
    write_file("broken.json", broken_json_sample);
    const char *wanted = run("shaped check broken.json").out;
    assert_has(wanted, "[shape-mismatch]");
    Run annotated = run("shaped annotate broken.json -o out.json");
    assert_int_equal(annotated.status, 1);
    assert_string_equal(annotated.err, wanted);
    assert_has(run("shaped reify broken.json --emit c").err, wanted);
}

TEST(a_refusal_says_what_the_file_is) {
    static const char *const kinds[][2] = {
        {"version https://git-lfs.github.com/spec/v1\\n", "Git LFS pointer"},
        {"\\037\\213\\010", "gzip"},
        {"PK\\003\\004", "zip archive"},
        {"\\357\\273\\277\\n\\n<!DOCTYPE html>", "HTML page"},
        {"\\024\\0\\0\\0ORTM", "`.ort`"},
        {"\\377\\376{\\0", "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (size_t format = 0; shaped_format_info(format); format++)
            assert_refused(text("printf '%s' | shaped analyze - --from %s", kinds[i][0],
                                shaped_format_info(format)->name),
                           kinds[i][1]);
    }
    write_file("a.onnx", onnx_sample);
    assert_int_equal(
        run("(printf '\\010\\010\\022\\004ORTM'; cat a.onnx) | shaped check - --from onnx").status,
        0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROGRAM_TEST(no_output_replaces_external_data),
        PROGRAM_TEST(no_output_replaces_a_rule_file),
        PROGRAM_TEST(a_model_is_saved_only_where_it_finds_its_weights),
        PROGRAM_TEST(a_file_that_changes_while_it_is_read_is_refused),
        PROGRAM_TEST(so_is_one_that_shrinks_under_the_reader),
        PROGRAM_TEST(commands_that_write_a_file_print_diagnostics),
        PROGRAM_TEST(a_refusal_says_what_the_file_is),
    };
    return run_program_tests(tests);
}

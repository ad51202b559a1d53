// The library inside a program that has its own ideas about cJSON's allocation hooks.
#include "check.h"

#include <stdlib.h>
#include <string.h>

// What the host allocates starts after a header, so passing it to `free` would abort.
enum { HEADER = 16 };
static long held, allowed = -1;

static void *host_malloc(size_t size) {
    if (allowed-- == 0)
        return NULL;
    held++;
    char *header = malloc(HEADER + size);
    return header + HEADER;
}

static void host_free(void *memory) {
    held--;
    free((char *)memory - HEADER);
}

static const char graph[] =
    "{\"inputs\": [{\"name\": \"x\\u00e9\", \"dtype\": \"f32\", \"shape\": [\"n\", 3]}], \"ops\": ["
    "{\"op\": \"onnx.LeakyRelu\", \"inputs\": [\"x\\u00e9\"], \"outputs\": [\"y\"],"
    " \"attrs\": {\"alpha\": 0.5}}], \"outputs\": [\"y\"]}";

static ShapedStatus analyze_text(Shaped *shaped, const char *text) {
    return shaped_analyze(shaped, &(ShapedSource){{text, strlen(text)}}, NULL);
}

static void assert_answer_is_right(Shaped *shaped) {
    ShapedBytes answer;
    assert_int_equal(shaped_write_answer(shaped, &answer), SHAPED_OK);
    char *text = strndup(answer.data, answer.size);
    assert_contains(text, "\"name\":\"x\xC3\xA9\"");
    assert_contains(text, "\"name\":\"y\",\"dtype\":\"f32\",\"shape\":[\"n\",3]");
    free(text);
}

TEST(hooks_may_be_the_hosts_own_and_may_change_between_calls) {
    cJSON_Hooks own = {host_malloc, host_free};
    cJSON_Hooks *choices[] = {&own, NULL, &own, NULL};
    Shaped *shaped = shaped_new(NULL);
    for (size_t i = 0; i + 1 < sizeof choices / sizeof *choices; i++) {
        cJSON_InitHooks(choices[i]);
        cJSON *hosts_tree = cJSON_Parse("[1]");
        assert_int_equal(analyze_text(shaped, graph), SHAPED_OK);
        assert_int_equal(held, choices[i] == &own ? 2 : 0);
        cJSON_Delete(hosts_tree);
        cJSON_InitHooks(choices[i + 1]);
        assert_answer_is_right(shaped);
    }
    shaped_free(shaped);
}

TEST(a_call_that_fails_keeps_nothing_of_the_hosts) {
    cJSON_InitHooks(&(cJSON_Hooks){host_malloc, host_free});
    Shaped *shaped = shaped_new(NULL);
    assert_int_equal(analyze_text(shaped, "{\"ops\": [{\"op\": 1}]}"), SHAPED_UNREADABLE);
    ShapedStatus status = SHAPED_NO_MEMORY;
    for (long count = 0; status == SHAPED_NO_MEMORY; count++) {
        allowed = count;
        status = analyze_text(shaped, graph);
        assert_int_equal(held, 0);
    }
    allowed = -1;
    assert_answer_is_right(shaped);
    shaped_free(shaped);

    ShapedLimits limits = shaped_default_limits();
    for (limits.memory = 256; limits.memory < 1 << 16; limits.memory += 256) {
        shaped = shaped_new(&limits);
        analyze_text(shaped, graph);
        assert_int_equal(held, 0);
        shaped_free(shaped);
    }
    cJSON_InitHooks(NULL);
}

TEST(a_failure_has_its_place_as_data) {
    static const struct {
        const char *text, *part;
        size_t line, column;
    } cases[] = {
        {"\xEF\xBB\xBF{\"ops\": [1,]}", "", 1, 11},
        {"{\"ops\": [],\n \"name\" \"g\"}", "", 2, 9},
        {"{\"name\": \"\\ud800\"}", "", 1, 11},
        {"{\"name\": \"\xC3\xA9]\", \"ops\": [\n{\"op\": \"a.b\", \"inputs\": [\"x\"]}]}", "\"x\"",
         2, 26},
        {"{\"a.b\": [[]], \"ops\": [{\"op\": \"a.b\"}, {\"op\": [7]}]}", "[7]", 1, 45},
    };
    Shaped *shaped = shaped_new(NULL);
    ShapedPlace place;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(analyze_text(shaped, cases[i].text), SHAPED_UNREADABLE);
        assert_true(shaped_error_place(shaped, &place));
        assert_int_equal(place.line, cases[i].line);
        assert_int_equal(place.column, cases[i].column);
        assert_int_equal(place.end - place.begin, strlen(cases[i].part));
        assert_memory_equal(cases[i].text + place.begin, cases[i].part, strlen(cases[i].part));
    }
    ShapedOptions rules = {&(ShapedOption){"rules", "{"}, 1};
    assert_int_equal(shaped_analyze(shaped, &(ShapedSource){{graph, strlen(graph)}}, &rules),
                     SHAPED_USAGE);
    assert_false(shaped_error_place(shaped, &place));
    shaped_free(shaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hooks_may_be_the_hosts_own_and_may_change_between_calls),
        cmocka_unit_test(a_call_that_fails_keeps_nothing_of_the_hosts),
        cmocka_unit_test(a_failure_has_its_place_as_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

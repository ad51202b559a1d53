// Portable artifacts and JAX exports: whole, damaged, and made to multiply.
#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct File {
    char bytes[8192];
    size_t size;
} File;

static File file_at(const char *path) {
    File file;
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    file.size = fread(file.bytes, 1, sizeof file.bytes, stream);
    fclose(stream);
    assert_true(file.size < sizeof file.bytes);
    return file;
}

#define ARTIFACT PROJECT_ROOT "/tests/stored/sharded_forms.mlirbc"
#define EXPORT PROJECT_ROOT "/examples/sharded_product.exported"

// The copy has no spare byte, so that a sanitizer sees a read past its end.
static ShapedStatus print(Shaped *shaped, ShapedFormat format, const File *file, size_t size) {
    char *copy = memcpy(malloc(size ? size : 1), file->bytes, size);
    ShapedStatus status = shaped_read(shaped, &(ShapedSource){{copy, size}, format});
    if (status == SHAPED_OK)
        status = shaped_write_mlir(shaped, &(ShapedBytes){0});
    free(copy);
    return status;
}

TEST(an_export_names_its_sizes) {
    File file = file_at(EXPORT);
    const cJSON *answer = analyze_bytes(SHAPED_FORMAT_EXPORTED, file.bytes, file.size, NULL);
    assert_diagnostics(answer, "");
    assert_type(answer, "%arg0", "f32[4*b, 2*k]");
    const cJSON *output = cJSON_GetArrayItem(cJSON_GetObjectItem(answer, "outputs"), 0);
    assert_string_equal(member_of(output, "shape"), "['4*b','n']");
    answer = analyze_bytes(SHAPED_FORMAT_EXPORTED, file.bytes, file.size, "input=arg0=6,2*k");
    assert_contains(diagnostics_of(answer), "error[shape-mismatch]");
}

TEST(an_artifact_that_is_cut_short_is_refused) {
    File file = file_at(ARTIFACT);
    Shaped *shaped = shaped_new(NULL);
    for (size_t size = 0; size < file.size; size++)
        assert_int_equal(print(shaped, SHAPED_FORMAT_BYTECODE, &file, size), SHAPED_UNREADABLE);
    assert_int_equal(print(shaped, SHAPED_FORMAT_BYTECODE, &file, file.size), SHAPED_OK);
    shaped_free(shaped);
}

TEST(a_damaged_file_is_read_or_refused_with_a_reason) {
    Shaped *shaped = shaped_new(NULL);
    const File files[] = {file_at(ARTIFACT), file_at(EXPORT)};
    uint64_t seed = 1;
    int refusals = 0;
    for (int round = 0; round < 1000; round++) {
        File file = files[round % 2];
        file.bytes[random_between(&seed, 0, (int64_t)file.size - 1)] ^=
            (char)random_between(&seed, 1, 255);
        ShapedFormat format = round % 2 ? SHAPED_FORMAT_EXPORTED : SHAPED_FORMAT_BYTECODE;
        bool is_refused = print(shaped, format, &file, file.size) != SHAPED_OK;
        assert_int_equal(is_refused, *shaped_error(shaped) != '\0');
        refusals += is_refused;
    }
    assert_in_range(refusals, 200, 900);
    shaped_free(shaped);
}

static void add(File *file, const void *bytes, size_t size) {
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

// A varint of two bytes.
static void add_number(File *file, size_t number) {
    add(file, (char[]){(char)(number << 2 | 2), (char)(number >> 6)}, 2);
}

static void add_section(File *file, char id, const void *bytes, size_t size) {
    add(file, &id, 1);
    add_number(file, size);
    add(file, bytes, size);
}

// An op whose attributes are `count` nested lists. Each holds the next `width` times, and the
// innermost is empty, or holds the outermost.
static File nested_lists(size_t count, size_t width, bool is_cyclic) {
    File file = {"ML\xEFR\x01", 6}, entries = {0}, sizes = {0};
    add_number(&sizes, count);
    add(&sizes, "\x01\x01", 2); // no types; the dialect
    add_number(&sizes, count);
    for (size_t i = 0; i < count; i++) {
        size_t begin = entries.size, items = i + 1 < count || is_cyclic ? width : 0;
        add(&entries, "\x01", 1);
        add_number(&entries, items);
        while (items--)
            add_number(&entries, (i + 1) % count);
        add_number(&sizes, (entries.size - begin) << 1 | 1);
    }
    add_section(&file, 0,
                "\x05\x0F\x11"
                "builtin\0module",
                18);
    add_section(&file, 1, "\x03\x01\x01\x03\x03", 5);
    add_section(&file, 2, entries.bytes, entries.size);
    add_section(&file, 3, sizes.bytes, sizes.size);
    add_section(&file, 4, "\x05\x01\x01\x01\x01", 5);
    return file;
}

static void assert_refused(File file, ShapedStatus status, const char *message) {
    Shaped *shaped = shaped_new(NULL);
    assert_int_equal(print(shaped, SHAPED_FORMAT_BYTECODE, &file, file.size), status);
    assert_contains(shaped_error(shaped), message);
    shaped_free(shaped);
}

TEST(attributes_cannot_recur_or_multiply_without_bound) {
    assert_refused(nested_lists(3, 2, false), SHAPED_UNREADABLE, "no dictionary");
    assert_refused(nested_lists(3, 2, true), SHAPED_UNREADABLE, "contains itself");
    assert_refused(nested_lists(500, 1, false), SHAPED_LIMIT, "attributes");
    assert_refused(nested_lists(60, 2, false), SHAPED_LIMIT, "256 times its size");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_export_names_its_sizes),
        cmocka_unit_test(an_artifact_that_is_cut_short_is_refused),
        cmocka_unit_test(a_damaged_file_is_read_or_refused_with_a_reason),
        cmocka_unit_test(attributes_cannot_recur_or_multiply_without_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

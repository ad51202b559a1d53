// What unit tests share: analysing a graph, and one-line assertions on its answer.
#pragma once

#include "shaped.h"

#include <cjson/cJSON.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Options are `name=value`, separated by semicolons: "input=x=n,3; assume=n >= 2". May be NULL.
// The answer is valid until the next analysis. A graph that cannot be read fails the test.
const cJSON *analyze_bytes(ShapedFormat format, const void *bytes, size_t size,
                           const char *options);
// Single quotes stand for double ones.
const cJSON *analyze_json(const char *graph, const char *options);
const cJSON *analyze_mlir(const char *text, const char *options);
// The path is from the project's root.
const cJSON *analyze_file(const char *path, const char *options);
// A graph in a short notation: inputs, constants and ops, separated by semicolons. An op without
// a domain is ONNX's, and is named after its first result. `_` leaves an operand out.
//
//     "opset 13; x: f32[n, 6]; s: i64[2] = [-1, 3]; y = Reshape(x, s) {'allowzero': 1}"
const cJSON *analyze_ops(const char *ops, const char *options);

// The message of an analysis that must end with this status. JSON is in single quotes.
const char *refusal(ShapedFormat format, const char *text, const char *options,
                    ShapedStatus status);

// The first entry of the answer's `list` whose `key` is this string; NULL if there is none.
const cJSON *find_entry(const cJSON *answer, const char *list, const char *key, const char *value);

// These describe part of an answer as text, valid until the next of them is called.
// "f32[n, 3]", with `?` for what is unknown and `[*]` for an unknown rank; or the value's `type`.
const char *type_of(const cJSON *answer, const char *value);
// "always", "when n == m" or "never".
const char *verdict_of(const cJSON *answer, const char *op);
// The conditions of "requires" or "assumes", joined by "; ".
const char *conditions_of(const cJSON *answer, const char *list);
// "error[shape-mismatch] y; warning[unknown-op] z".
const char *diagnostics_of(const cJSON *answer);
// A member as compact JSON in single quotes; "" if it is absent.
const char *member_of(const cJSON *entry, const char *key);

#define value_member(answer, value, key) member_of(find_entry(answer, "values", "name", value), key)

#define assert_type(answer, value, type) assert_string_equal(type_of(answer, value), type)
#define assert_verdict(answer, op, verdict) assert_string_equal(verdict_of(answer, op), verdict)
#define assert_requires(answer, text) assert_string_equal(conditions_of(answer, "requires"), text)
#define assert_assumes(answer, text) assert_string_equal(conditions_of(answer, "assumes"), text)
#define assert_diagnostics(answer, text) assert_string_equal(diagnostics_of(answer), text)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, const char *file, int line);

// A seeded generator for property tests: a number from `min` to `max`.
int64_t random_between(uint64_t *state, int64_t min, int64_t max);

#define TEST(name) static void name(__attribute__((unused)) void **state)

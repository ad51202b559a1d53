// MLIR programs in a short notation, so that a check fits a line or two.
#pragma once

#include "check.h"

// Analyses `func.func @main(arguments) { body }`, followed by `more` unless that is NULL. In all
// three, `f32[?, 3]` stands for `tensor<?x3xf32>` and a semicolon ends a line.
const cJSON *analyze_main(const char *arguments, const char *body, const char *more,
                          const char *options);

// The result `%r` of the body has this type and verdict, and nothing is reported.
#define assert_result(arguments, body, options, type, verdict)                                     \
    do {                                                                                           \
        const cJSON *answer_ = analyze_main(arguments, body, NULL, options);                       \
        assert_diagnostics(answer_, "");                                                           \
        assert_type(answer_, "%r", type);                                                          \
        assert_verdict(answer_, "%r", verdict);                                                    \
    } while (0)

// The message of the one diagnostic, which must be on `%r`.
const char *error_on_result(const cJSON *answer);

#define assert_rejected(arguments, body, part)                                                     \
    assert_contains(error_on_result(analyze_main(arguments, body, NULL, NULL)), part)

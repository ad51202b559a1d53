// Messages with typed arguments. Each `{}` takes the next one: an integer or a Dim, a C string,
// a Str, a type, or a list.
//
//     report_error(cx, "invalid-op", "has axis {}, but `{}` is {}", axis, input_name(cx, 0), type);
//
// The op's name is put in front: "`split` (onnx.Split) has axis 3, but `x` is f32[n]".
#pragma once

#include "rules/context.h"

typedef struct Argument {
    enum { ARGUMENT_DIM, ARGUMENT_TEXT, ARGUMENT_TYPE, ARGUMENT_LIST } kind;
    union {
        Dim dim;
        Str text;
        const Type *type;
        DimList list;
    };
} Argument;

// The first argument is the format.
typedef struct Message {
    const Argument *arguments;
    int count;
} Message;

Argument argument_of_dim(Dim dim);
Argument argument_of_size(size_t size);
Argument argument_of_text(const char *text);
Argument argument_of_str(Str text);
Argument argument_of_type(const Type *type);
Argument argument_of_list(DimList list);
Argument argument_of_shape(Shape shape);

// clang-format off
#define ARGUMENT(x) _Generic((x),                                                                  \
    char *: argument_of_text, const char *: argument_of_text, Str: argument_of_str,                \
    const Type *: argument_of_type, DimList: argument_of_list, Shape: argument_of_shape,              \
    size_t: argument_of_size, default: argument_of_dim)(x)
#define ARGUMENTS_1(a) ARGUMENT(a)
#define ARGUMENTS_2(a, ...) ARGUMENT(a), ARGUMENTS_1(__VA_ARGS__)
#define ARGUMENTS_3(a, ...) ARGUMENT(a), ARGUMENTS_2(__VA_ARGS__)
#define ARGUMENTS_4(a, ...) ARGUMENT(a), ARGUMENTS_3(__VA_ARGS__)
#define ARGUMENTS_5(a, ...) ARGUMENT(a), ARGUMENTS_4(__VA_ARGS__)
#define ARGUMENTS_6(a, ...) ARGUMENT(a), ARGUMENTS_5(__VA_ARGS__)
#define ARGUMENTS_7(a, ...) ARGUMENT(a), ARGUMENTS_6(__VA_ARGS__)
#define ARGUMENTS_8(a, ...) ARGUMENT(a), ARGUMENTS_7(__VA_ARGS__)
#define ARGUMENTS_9(a, ...) ARGUMENT(a), ARGUMENTS_8(__VA_ARGS__)
#define TENTH(a, b, c, d, e, f, g, h, i, j, ...) j
#define MESSAGE_OF(count, ...) ((Message){(Argument[]){ARGUMENTS_##count(__VA_ARGS__)}, count})
#define MESSAGE_COUNTED(count, ...) MESSAGE_OF(count, __VA_ARGS__)
#define MESSAGE(...) MESSAGE_COUNTED(TENTH(__VA_ARGS__, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), __VA_ARGS__)
// clang-format on

void put_message(Buffer *out, const Infer *cx, Message message);

// A diagnostic on cx->op, or on the graph if that is NULL. An op gets one error at most, and is
// then never safe. Returns false, so that `return report_error(...)` ends a check.
__attribute__((cold)) bool report(Infer *cx, Severity severity, const char *code, Message message);
// Adds a line such as "help: pass --bind" under the diagnostic just reported.
void report_detail(Infer *cx, Message message);

#define report_error(cx, code, ...) report(cx, SEVERITY_ERROR, code, MESSAGE(__VA_ARGS__))
#define report_warning(cx, code, ...) report(cx, SEVERITY_WARNING, code, MESSAGE(__VA_ARGS__))
// For a fault in the op as written: an attribute, a rank, a count.
#define invalid_op(cx, ...) report_error(cx, "invalid-op", __VA_ARGS__)

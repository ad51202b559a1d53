// The method table.
#include "methods/methods.h"

// clang-format off
static const Method methods[] = {
    {"analyze", "POST", "/v1/analyze", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_analyze,
     "print every value's shape, what the graph requires, and its errors"},
    {"convert", "POST", "/v1/convert", TAKES_GRAPH | IS_COMMAND, method_convert,
     "print a graph as JSON, without its weights"},
    {"ops", "GET", "/v1/ops", IS_COMMAND, method_ops,
     "list the ops that have a rule"},
    {"annotate", "POST", "/v1/annotate", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_annotate,
     "write a graph back in its own format, with the inferred shapes in it"},
    {"reify", "POST", "/v1/reify", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_reify,
     "write a program that computes result shapes from input shapes", reify_parameters},
};
// clang-format on

const Method *method_at(size_t index) {
    return index < COUNT_OF(methods) ? &methods[index] : NULL;
}

const Method *method_named(ShapedBytes name) {
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (view_is(name, methods[i].name))
            return &methods[i];
    }
    return NULL;
}

const ShapedOptionInfo *option_in(const ShapedOptionInfo *list, ShapedBytes name) {
    for (; list && list->name; list++) {
        if (view_is(name, list->name))
            return list;
    }
    return NULL;
}

const ShapedOptionInfo *analysis_option(ShapedBytes name) {
    const ShapedOptionInfo *option;
    for (size_t i = 0; (option = shaped_option_info(i)); i++) {
        if (view_is(name, option->name))
            break;
    }
    return option;
}

const ShapedOptionInfo *method_argument(const Method *method, ShapedBytes name) {
    const ShapedOptionInfo *own = option_in(method->parameters, name);
    return own || !(method->flags & TAKES_OPTIONS) ? own : analysis_option(name);
}

// The method table.
#include "methods/methods.h"

#include "methods/documents.h"

// clang-format off
static const Method methods[] = {
    {"analyze", "POST", "/v1/analyze", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_analyze,
     "print a graph's shapes, the sizes that it accepts, and its errors", analyze_parameters},
    {"sizes", "POST", "/v1/sizes", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND | PRINTS_DIAGNOSTICS, method_sizes,
     "give minimum, usual and maximum input shapes that a graph accepts", sizes_parameters},
    {"cost", "POST", "/v1/cost", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_cost,
     "print a graph's work, weights and peak memory", cost_parameters},
    {"lock", "POST", "/v1/lock", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND | PRINTS_DIAGNOSTICS, method_lock,
     "write a small file that stands for a graph in `diff`"},
    {"diff", "POST", "/v1/diff", TAKES_GRAPH | TAKES_OPTIONS | TAKES_FIELDS, method_diff,
     "say whether a graph suits every caller of an older one", diff_parameters},
    {"explain", "POST", "/v1/explain", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND, method_explain,
     "say why a value's sizes are what they are", explain_parameters, .operands = 2},
    {"convert", "POST", "/v1/convert", TAKES_GRAPH | IS_COMMAND, method_convert,
     "print a graph as JSON without its weights, or a stored program as text", convert_parameters},
    {"ops", "GET", "/v1/ops", IS_COMMAND, method_ops,
     "list the ops that have a rule"},
    {"annotate", "POST", "/v1/annotate", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND | KEEPS_INPUT | PRINTS_DIAGNOSTICS,
     method_annotate, "write a graph back in its own format, with the inferred shapes in it"},
    {"simplify", "POST", "/v1/simplify", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND | PRINTS_DIAGNOSTICS,
     method_simplify, "write a smaller graph, without the ops that its shapes make needless"},
    {"reify", "POST", "/v1/reify", TAKES_GRAPH | TAKES_OPTIONS | IS_COMMAND | PRINTS_DIAGNOSTICS,
     method_reify, "write a program that computes result shapes from input shapes", reify_parameters},

    {"document.open", "PUT", "/v1/documents/{id}", TAKES_GRAPH | TAKES_OPTIONS | CHANGES_STATE,
     method_document_open, "keep a graph under an id, or replace it", document_parameters},
    {"document.edit", "PATCH", "/v1/documents/{id}", TAKES_FIELDS | CHANGES_STATE,
     method_document_edit, "change its text or its ops", edit_parameters},
    {"document.close", "DELETE", "/v1/documents/{id}", CHANGES_STATE,
     method_document_close, "forget it", document_parameters},
    {"document.answer", "GET", "/v1/documents/{id}", 0,
     method_document_answer, "give its whole answer", evaluate_parameters},
    {"document.query", "GET", "/v1/documents/{id}/query", IS_QUICK,
     method_document_query, "describe one value, op or place", query_parameters},
    {"document.explain", "GET", "/v1/documents/{id}/explain", 0,
     method_document_explain, "explain a value's sizes", document_explain_parameters},
    {"document.evaluate", "GET", "/v1/documents/{id}/evaluate", 0,
     method_document_evaluate, "give every formula's value at some sizes", evaluate_parameters},
    {"document.sizes", "GET", "/v1/documents/{id}/sizes", 0,
     method_document_sizes, "give input shapes that it accepts", document_sizes_parameters},
    {"document.text", "GET", "/v1/documents/{id}/text", 0,
     method_document_text, "give its text", document_parameters},
    {"document.list", "GET", "/v1/documents", 0,
     method_document_list, "list the open documents"},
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

void suggest_options(ShapedSuggestion *suggestion, const ShapedOptionInfo *list) {
    for (; list && list->name; list++)
        shaped_suggest(suggestion, view_of(list->name));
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

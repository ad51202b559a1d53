// The methods that read a graph and write it, or what is known about it.
#include "methods/methods.h"

const ShapedOptionInfo analyze_parameters[] = {
    {"all", NULL, "list every value, and whether its op is safe to speculate"},
    {"format", "FORMAT", "overview, table (as --all), json, or dot for Graphviz"},
    {0},
};

bool method_analyze(Call *call) {
    const char *given = call_parameter(call, "format"), *all = call_parameter(call, "all");
    ShapedBytes format = view_of(given ? given : call->for_people ? "overview" : "json"), out;
    bool is_json = view_is(format, "json"), is_dot = view_is(format, "dot");
    bool is_table = view_is(format, "table");
    if (!is_json && !is_dot && !is_table && !view_is(format, "overview"))
        return call_fail(call, FAULT_USAGE, "`format` is overview, table, json or dot");
    is_table |= all && strcmp(all, "false") != 0 && strcmp(all, "0") != 0;
    if (!call_analyze(call))
        return false;
    ShapedStatus status = is_json    ? shaped_write_answer(call->shaped, &out)
                          : is_dot   ? shaped_write_dot(call->shaped, &out)
                          : is_table ? shaped_write_table(call->shaped, call->colour, &out)
                                     : shaped_write_overview(call->shaped, call->colour, &out);
    const char *media_type = is_json ? MEDIA_JSON : is_dot ? MEDIA_DOT : MEDIA_TEXT;
    return call_check(call, call->shaped, status) && call_reply(call, media_type, out);
}

const ShapedOptionInfo convert_parameters[] = {
    {"to", "FORMAT", "json, or mlir for a portable artifact or a JAX export as StableHLO text"},
    {0},
};

bool method_convert(Call *call) {
    const char *to = call_parameter(call, "to");
    bool is_mlir = to && strcmp(to, "mlir") == 0;
    if (to && !is_mlir && strcmp(to, "json") != 0)
        return call_fail(call, FAULT_USAGE, "`to` is json or mlir");
    ShapedBytes out;
    return call_check(call, call->shaped, shaped_read(call->shaped, &call->source)) &&
           call_check(call, call->shaped,
                      (is_mlir ? shaped_write_mlir : shaped_write_graph)(call->shaped, &out)) &&
           call_reply(call, is_mlir ? MEDIA_MLIR : MEDIA_JSON, out);
}

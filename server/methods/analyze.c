// The methods that read a graph and write it, or what is known about it.
#include "methods/methods.h"

const ShapedOptionInfo analyze_parameters[] = {
    {"format", "FORMAT", "table, json, or dot for Graphviz"},
    {0},
};

bool method_analyze(Call *call) {
    const char *given = call_parameter(call, "format");
    ShapedBytes format = view_of(given ? given : call->for_people ? "table" : "json"), out;
    bool is_json = view_is(format, "json"), is_dot = view_is(format, "dot");
    if (!is_json && !is_dot && !view_is(format, "table"))
        return call_fail(call, FAULT_USAGE, "`format` is table, json or dot");
    if (!call_analyze(call))
        return false;
    ShapedStatus status = is_json  ? shaped_write_answer(call->shaped, &out)
                          : is_dot ? shaped_write_dot(call->shaped, &out)
                                   : shaped_write_table(call->shaped, call->colour, &out);
    const char *media_type = is_json ? MEDIA_JSON : is_dot ? MEDIA_DOT : MEDIA_TEXT;
    return call_check(call, call->shaped, status) && call_reply(call, media_type, out);
}

bool method_convert(Call *call) {
    ShapedBytes out;
    return call_check(call, call->shaped, shaped_read(call->shaped, &call->source)) &&
           call_check(call, call->shaped, shaped_write_graph(call->shaped, &out)) &&
           call_reply(call, MEDIA_JSON, out);
}

// The methods that read a graph and write it, or what is known about it.
#include "methods/methods.h"

bool method_analyze(Call *call) {
    if (!call_analyze(call))
        return false;
    ShapedBytes out;
    ShapedStatus status = call->for_people ? shaped_write_table(call->shaped, call->colour, &out)
                                           : shaped_write_answer(call->shaped, &out);
    return call_check(call, call->shaped, status) &&
           call_reply(call, call->for_people ? MEDIA_TEXT : MEDIA_JSON, out);
}

bool method_convert(Call *call) {
    ShapedBytes out;
    return call_check(call, call->shaped, shaped_read(call->shaped, &call->source)) &&
           call_check(call, call->shaped, shaped_write_graph(call->shaped, &out)) &&
           call_reply(call, MEDIA_JSON, out);
}

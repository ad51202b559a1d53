// The list of ops that have a rule.
#include "methods/methods.h"

bool method_ops(Call *call) {
    ShapedBytes out;
    return call_check(call, call->shaped, shaped_write_ops(call->shaped, call->for_people, &out)) &&
           call_reply(call, call->for_people ? MEDIA_TEXT : MEDIA_JSON, out);
}

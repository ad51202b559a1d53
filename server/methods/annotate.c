// The method that writes a graph back in its own format.
#include "methods/methods.h"

bool method_annotate(Call *call) {
    ShapedPieces pieces;
    return call_analyze(call) &&
           call_check(call, call->shaped, shaped_annotate(call->shaped, &pieces)) &&
           call_reply_model(call, pieces);
}

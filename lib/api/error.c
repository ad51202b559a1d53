// What a caller can learn about a call that failed.
#include "api/session.h"

const char *shaped_error(const Shaped *shaped) {
    return shaped->budget.message;
}

// The place may lie in another text, such as that of the option `rules`.
bool shaped_error_place(const Shaped *shaped, ShapedPlace *out) {
    ShapedBytes place = shaped->budget.error_place;
    size_t begin = (uintptr_t)place.data - (uintptr_t)shaped->source.data;
    if (!place.data || begin > shaped->source.size)
        return false;
    TextPosition position = str_position(shaped->source, begin);
    *out = (ShapedPlace){position.line, position.column, begin, begin + place.size};
    return true;
}

bool shaped_error_missing(const Shaped *shaped, ShapedMissing *out) {
    const Budget *budget = &shaped->budget;
    for (size_t i = 0; budget->missing_option.data && i < shaped->options.values.count; i++) {
        Str value = shaped->options.values.items[i];
        // Of a list such as `a=1,b=2`, the rest may be meant for this graph.
        if (value.data == budget->missing_option.data &&
            value.size == budget->missing_option.size) {
            *out = (ShapedMissing){i, budget->is_partly_missing};
            return true;
        }
    }
    return false;
}

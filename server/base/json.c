#include "base/json.h"

#include <cjson/cJSON.h>

bool json_check(ShapedBytes text, ShapedBytes *value, Problem *problem) {
    JsonMistake mistake;
    if (json_validate(text, value, &mistake))
        return true;
    if (mistake.is_too_deep)
        return problem_set(problem, FAULT_LIMIT, "the JSON is nested deeper than the limit of %d",
                           CJSON_NESTING_LIMIT);
    return problem_set(problem, FAULT_BAD_JSON, "the body is not JSON at byte %zu: %s",
                       mistake.offset, mistake.why);
}

bool json_add_string(Bytes *out, ShapedBytes string) {
    if (!memchr(string.data, '\\', string.size)) {
        bytes_add(out, string.data + 1, string.size - 2);
        return true;
    }
    cJSON *parsed =
        json_find_odd_escape(string) ? NULL : cJSON_ParseWithLength(string.data, string.size);
    if (!parsed)
        return false;
    bytes_add_text(out, parsed->valuestring);
    cJSON_Delete(parsed);
    return true;
}

#include "base/byte_size.h"

#include <ctype.h>
#include <stdlib.h>

bool read_byte_size(const char *option, const char *text, int64_t *out, Problem *problem) {
    static const char units[] = "KMGT";
    char *end;
    double bytes = strtod(text, &end);
    bool is_decimal = end > text && (size_t)(end - text) == strspn(text, "0123456789.");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit)
        bytes *= (double)(INT64_C(1) << 10 * (unit - units + 1));
    ShapedBytes rest = view_of(end + (unit != NULL));
    if (!is_decimal || (rest.size && !(unit && view_is_any_case(rest, "iB"))) || bytes > 0x1p62)
        return problem_set(problem, FAULT_USAGE,
                           "`%s` takes a number of bytes such as 8G or 1.5GiB, not `%.100s`",
                           option, text);
    *out = (int64_t)bytes;
    return true;
}

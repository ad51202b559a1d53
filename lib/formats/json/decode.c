#include "formats/json/decode.h"

#include <cjson/cJSON.h>
#include <locale.h>

static _Noreturn void run_out_of_memory(Budget *budget) {
    give_up(budget, SHAPED_NO_MEMORY, "out of memory");
}

void json_decode_string(Budget *budget, Str quoted, char *out) {
    cJSON *node = cJSON_ParseWithLength(quoted.data, quoted.size);
    if (!node)
        run_out_of_memory(budget);
    memcpy(out, node->valuestring, strlen(node->valuestring) + 1);
    cJSON_Delete(node);
}

// cJSON reads numbers by the host's locale, and fails where its decimal point has two bytes.
double json_decode_number(Budget *budget, Str number) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    if (!plain)
        run_out_of_memory(budget);
    locale_t hosts = uselocale(plain);
    cJSON *node = cJSON_ParseWithLength(number.data, number.size);
    uselocale(hosts);
    freelocale(plain);
    if (!node)
        run_out_of_memory(budget);
    double value = node->valuedouble;
    cJSON_Delete(node);
    return value;
}

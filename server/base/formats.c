#include "base/formats.h"

#include <stdio.h>
#include <string.h>

// The key at `index` among those of all formats, or NULL past the last.
static const char *key_at(FormatKey key, size_t index, ShapedFormat *format) {
    const ShapedFormatInfo *info;
    for (size_t i = 0; (info = shaped_format_info(i)); i++) {
        const char *const only[] = {key == FORMAT_NAME ? info->name : info->media_type, NULL};
        *format = (ShapedFormat)i;
        for (const char *const *text = key == FORMAT_ENDING ? info->endings : only; *text; text++)
            if (index-- == 0)
                return *text;
    }
    return NULL;
}

bool format_find(FormatKey key, ShapedBytes text, ShapedFormat *out) {
    const char *candidate;
    for (size_t i = 0; (candidate = key_at(key, i, out)); i++)
        if (view_is_any_case(text, candidate))
            return true;
    return false;
}

FormatList format_list(FormatKey key) {
    FormatList list = {""};
    ShapedFormat format;
    const char *text;
    for (size_t i = 0; (text = key_at(key, i, &format)); i++) {
        const char *separator = i == 0 ? "" : key_at(key, i + 1, &format) ? ", " : " or ";
        size_t size = strlen(list.text);
        snprintf(list.text + size, sizeof list.text - size, "%s%s%s", separator,
                 key == FORMAT_ENDING ? "." : "", text);
    }
    return list;
}

// Every argument becomes a string, as it would be on the command line.
#include "rpc/params.h"

#include "base/formats.h"
#include "base/json.h"
#include "rpc/base64.h"

// Appends a string's contents, or the text of any other value, and a NUL.
static char *add_text(Call *call, Bytes *strings, ShapedBytes value, bool as_written) {
    char *text = strings->data + strings->size;
    if (as_written || !json_is(value, '"')) {
        bytes_add_view(strings, value);
    } else if (!json_add_string(strings, value)) {
        call_fail(call, FAULT_USAGE, "a string holds a NUL or half a surrogate pair");
        return NULL;
    }
    bytes_add(strings, "", 1);
    return text;
}

// A format's key is its name, but a JSON graph's is `graph`.
static bool format_of_key(ShapedBytes key, ShapedFormat *out) {
    *out = SHAPED_FORMAT_JSON;
    return view_is(key, "graph") ||
           (format_find(FORMAT_NAME, key, out) && *out != SHAPED_FORMAT_JSON);
}

static bool read_source(Call *call, ShapedFormat format, ShapedBytes value, Bytes *strings) {
    if (call->source.bytes.data)
        return call_fail(call, FAULT_USAGE, "give only one graph");
    const ShapedFormatInfo *info = shaped_format_info(format);
    call->source = (ShapedSource){value, format};
    if (!json_is(value, '"'))
        return format == SHAPED_FORMAT_JSON ||
               call_fail(call, FAULT_USAGE, "`%s` is a string", info->name);

    char *text = add_text(call, strings, value, false);
    if (!text)
        return false;
    size_t size = strlen(text);
    if (info->is_binary && !base64_decode(text, &size))
        return call_fail(call, FAULT_USAGE, "`%s` is not base64", info->name);
    call->source.bytes = (ShapedBytes){text, size};
    return true;
}

static bool read_argument(Call *call, ShapedBytes key, ShapedBytes value, Bytes *strings) {
    const ShapedOptionInfo *option = method_argument(call->method, key);
    if (!option)
        return call_refuse_argument(call, key);
    bool is_json = option->argument && strcmp(option->argument, "JSON") == 0;
    bool repeats = json_is(value, '[') && !is_json;
    for (ShapedBytes item = value; !repeats || json_next(&value, NULL, &item);) {
        const char *text = add_text(call, strings, item, is_json);
        if (!text || !call_add_argument(call, option->name, text))
            return false;
        if (!repeats)
            break;
    }
    return true;
}

bool params_read(Call *call, ShapedBytes params, Bytes *strings) {
    // Clients that pass arguments by position send an empty list when there are none.
    if (json_is(params, '[') && view_is(view_trim(view_from(params, 1)), "]"))
        params = view_of("{}");
    if (!json_is(params, '{'))
        return call_fail(call, FAULT_USAGE, "the arguments must be an object, by name");
    // Reserve everything first, so that pointers to the strings stay valid.
    if (!bytes_reserve(strings, params.size))
        return problem_no_memory(&call->problem);

    bool takes_graph = call->method->flags & TAKES_GRAPH;
    for (ShapedBytes key, value; json_next(&params, &key, &value);) {
        ShapedFormat format;
        if (view_is(value, "null"))
            continue;
        if (takes_graph && format_of_key(key, &format) ? !read_source(call, format, value, strings)
                                                       : !read_argument(call, key, value, strings))
            return false;
    }
    return !takes_graph || call->source.bytes.data ||
           call_fail(call, FAULT_USAGE, "`%s` needs `graph`, `onnx` or `mlir`", call->method->name);
}

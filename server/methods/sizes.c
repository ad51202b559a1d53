// The method that gives the accepted sizes, and minimum, usual and maximum input shapes.
#include "methods/methods.h"

const ShapedOptionInfo sizes_parameters[] = {
    {"range", "SYMBOL=MIN..MAX", "the sizes to cover, or MIN..USUAL..MAX; may be repeated"},
    {"format", "FORMAT", "text, json, or trtexec for TensorRT's options"},
    {0},
};

static bool choose_format(Call *call, ShapedProfileFormat *out) {
    static const char *const names[] = {[SHAPED_PROFILE_TEXT] = "text",
                                        [SHAPED_PROFILE_JSON] = "json",
                                        [SHAPED_PROFILE_TRTEXEC] = "trtexec"};
    const char *name = call_parameter(call, "format");
    name = name ? name : call->for_people ? "text" : "json";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *out = (ShapedProfileFormat)i;
            return true;
        }
    }
    return call_fail(call, FAULT_USAGE, "`format` is text, json or trtexec");
}

bool method_sizes(Call *call) {
    Bytes ranges = {0};
    ShapedProfile what = {.colour = call->colour};
    ShapedBytes out, notes;
    bool ok = choose_format(call, &what.format) && call_parameters(call, "range", &ranges);
    what.ranges = (const char *const *)ranges.data;
    what.range_count = ranges.size / sizeof *what.ranges;
    ok = ok && call_analyze(call) &&
         call_check(call, call->shaped, shaped_write_profile(call->shaped, &what, &out, &notes));
    bytes_free(&ranges);
    if (ok && what.format == SHAPED_PROFILE_TRTEXEC)
        call_print_notes(call, notes);
    return ok &&
           call_reply(call, what.format == SHAPED_PROFILE_JSON ? MEDIA_JSON : MEDIA_TEXT, out);
}

// The arguments and the result of one call.
#include "methods/methods.h"

#include <stdio.h>

static ShapedOptions as_options(const Bytes *list) {
    return (ShapedOptions){(const ShapedOption *)list->data, list->size / sizeof(ShapedOption)};
}

static void add_service_options(Call *call) {
    ShapedOptions shared = call->service->options;
    if (!call->options.size)
        bytes_add(&call->options, shared.items, shared.count * sizeof *shared.items);
}

bool call_refuse_argument(Call *call, ShapedBytes name) {
    ShapedSuggestion meant = {name};
    suggest_options(&meant, call->method->parameters);
    for (size_t i = 0; call->method->flags & TAKES_OPTIONS && shaped_option_info(i); i++)
        shaped_suggest(&meant, view_of(shaped_option_info(i)->name));
    if (meant.best.size)
        return call_fail(call, FAULT_USAGE, "`%s` has no option `%.*s`; did you mean `%s`?",
                         call->method->name, (int)name.size, name.data, meant.best.data);
    return call_fail(call, FAULT_USAGE, "`%s` has no option `%.*s`", call->method->name,
                     name.size < 100 ? (int)name.size : 100, name.data);
}

bool call_add_argument(Call *call, const char *name, const char *value) {
    if (!method_argument(call->method, view_of(name)))
        return call_refuse_argument(call, view_of(name));
    add_service_options(call);
    bool is_own = option_in(call->method->parameters, view_of(name));
    bytes_add(is_own ? &call->parameters : &call->options, &(ShapedOption){name, value},
              sizeof(ShapedOption));
    return true;
}

ShapedOptions call_options(const Call *call) {
    return as_options(&call->options);
}

const char *call_parameter(const Call *call, const char *name) {
    ShapedOptions list = as_options(&call->parameters);
    for (size_t i = list.count; i-- > 0;) {
        if (strcmp(list.items[i].name, name) == 0)
            return list.items[i].value;
    }
    return NULL;
}

const char *call_require(Call *call, const char *name) {
    const char *value = call_parameter(call, name);
    if (!value)
        call_fail(call, FAULT_USAGE, "`%s` needs `%s`", call->method->name, name);
    return value;
}

bool call_parameters(Call *call, const char *name, Bytes *values) {
    ShapedOptions list = as_options(&call->parameters);
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i].name, name) == 0)
            bytes_add(values, &list.items[i].value, sizeof list.items[i].value);
    }
    return !values->failed || problem_no_memory(&call->problem);
}

void call_print_notes(const Call *call, ShapedBytes notes) {
    while (call->for_people && notes.size) {
        ShapedBytes line = view_cut(&notes, '\n');
        fprintf(stderr, "shaped: note: %.*s\n", (int)line.size, line.data);
    }
}

bool call_run(Call *call) {
    add_service_options(call);
    if (call->options.failed || call->parameters.failed)
        return problem_no_memory(&call->problem);
    if (call->shaped)
        shaped_set_cancel(call->shaped, call->is_cancelled, call->cancel_argument);
    return call->method->run(call);
}

bool call_check(Call *call, const Shaped *shaped, ShapedStatus status) {
    return problem_check(&call->problem, shaped, status);
}

bool call_defer(Call *call) {
    return call_fail(call, FAULT_CANCELLED, "this needs more time");
}

// Parsing and copying text never poll for cancellation, so a time slice would not stop them.
bool call_has_time_for(Call *call, size_t text_size) {
    enum { MOST_IN_A_HURRY = 256 << 10 };
    return !call->is_hurried || text_size <= MOST_IN_A_HURRY || call_defer(call);
}

bool call_analyze(Call *call) {
    ShapedOptions options = call_options(call);
    if (!call_check(call, call->shaped, shaped_analyze(call->shaped, &call->source, &options)))
        return false;
    call->has_errors = shaped_summary(call->shaped).errors > 0;
    return true;
}

void call_begin(Call *call, const char *media_type) {
    call->media_type = media_type;
}

bool call_write(Call *call, ShapedBytes bytes) {
    return call->write(call->sink, bytes) ||
           call_fail(call, FAULT_NO_MEMORY, "there is no room for the result");
}

bool call_reply(Call *call, const char *media_type, ShapedBytes bytes) {
    call_begin(call, media_type);
    return call_write(call, bytes);
}

bool call_reply_built(Call *call, const char *media_type, Bytes *bytes) {
    bool ok = bytes->failed ? problem_no_memory(&call->problem)
                            : call_reply(call, media_type, bytes_view(bytes));
    bytes_free(bytes);
    return ok;
}

void call_free(Call *call) {
    bytes_free(&call->options);
    bytes_free(&call->parameters);
}

bool write_to_bytes(void *sink, ShapedBytes bytes) {
    Bytes *out = sink;
    bytes_add_view(out, bytes);
    return !out->failed;
}

const char *media_type_of(ShapedFormat format) {
    return shaped_format_info(format)->media_type;
}

#include "infer/passes/run.h"

#include "infer/pass.h"
#include "infer/state.h"
#include "support/names.h"

// Whether the graph has an op or a type of this dialect.
static bool has_domain(const Graph *graph, const char *domain) {
    array_each (kind, &graph->kinds) {
        if (str_is((*kind)->domain, domain))
            return true;
    }
    size_t size = strlen(domain);
    for (size_t i = 0; graph->types->has_spellings && i < graph->types->capacity; i++) {
        Str name = graph->types->slots[i] ? graph->types->slots[i]->spelling : (Str){0};
        if (name.size > size + 1 && name.data[size + 1] == '.' &&
            str_is(str_slice(name, 1, size + 1), domain))
            return true;
    }
    return false;
}

static bool is_asked_for(const Settings *settings, const char *pass) {
    array_each (name, &settings->passes) {
        if (str_is(*name, pass))
            return true;
    }
    return false;
}

void check_pass_names(Infer *cx, const Registry *registry) {
    array_each (name, &cx->driver->settings->passes) {
        Buffer known = {cx->arena};
        ShapedSuggestion suggestion = suggestion_for(*name);
        bool is_found = str_is(*name, "shapes") || str_is(*name, "speculation");
        for (const Pass *const *pass = registry->passes; *pass; pass++) {
            is_found |= str_is(*name, (*pass)->name);
            suggest(&suggestion, str_of((*pass)->name));
            put_text(&known, known.size ? ", " : "");
            put_text(&known, (*pass)->name);
        }
        if (!is_found)
            give_up(cx->arena->budget, SHAPED_USAGE,
                    "with: no analysis is named `%.*s`; there are %s%s", STR_ARGS(*name),
                    buffer_str(&known).data, did_you_mean(cx->arena, &suggestion));
    }
}

static bool is_wanted(const Infer *cx, const Pass *pass) {
    return is_asked_for(cx->driver->settings, pass->name) ||
           (pass->default_domain && has_domain(cx->graph, pass->default_domain));
}

bool is_trace_wanted(const Infer *cx, const Registry *registry) {
    for (const Pass *const *pass = registry->passes; *pass; pass++)
        if ((*pass)->needs_trace && is_wanted(cx, *pass))
            return true;
    return false;
}

void run_passes(Infer *cx, const Registry *registry, bool those_that_run_last) {
    for (const Pass *const *pass = registry->passes; *pass; pass++)
        if ((*pass)->runs_last == those_that_run_last && is_wanted(cx, *pass))
            array_push(cx->arena, &pass_analysis(cx)->shown_passes,
                       (PassResult){*pass, pass_result(cx, *pass)});
}

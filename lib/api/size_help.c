// An analysis at concrete sizes has no requirements to solve. So the graph is analysed again with
// symbols in their place. Each suggested size is then verified by one more analysis, since a
// data-dependent size can hide a requirement from the symbolic one.
//
// This work uses separate handles, so running out of memory or time only loses the help.
#include "api/size_help.h"

#include "analyses/sizes.h"

enum { MOST_LINES = 4, MOST_GIVEN = 256 };

typedef struct Helper {
    Shaped *symbolic, *numeric;
    const ShapedSource *source;
    const ShapedOptions *options;
    OpenedSizes opened;
    const AcceptedSizes *accepted;
    Dim *sizes; // by symbol: as given, or the nearest that its own requirements accept
    Buffer lines;
} Helper;

typedef struct Trial {
    const Helper *helper;
    OpenedSizes *opened;
} Trial;

static void run_trial(Shaped *shaped, void *argument) {
    const Trial *trial = argument;
    session_analyze(shaped, trial->helper->source, trial->helper->options, trial->opened);
}

static bool works_with(const Helper *helper, const GivenSize *changed, int64_t size) {
    int64_t replacements[MOST_GIVEN];
    const GivenSize *all = helper->opened.given.items;
    for (size_t i = 0; i < helper->opened.given.count; i++)
        replacements[i] = &all[i] == changed ? size : helper->sizes[all[i].symbol];
    Trial trial = {helper, &(OpenedSizes){.replacements = replacements}};
    return session_run(helper->numeric, NEEDS_NOTHING, run_trial, &trial) == SHAPED_OK &&
           shaped_summary(helper->numeric).errors == 0;
}

// Never suggests 0 if a larger size is accepted.
static int64_t nearest_below(const SizeSet *set, int64_t size) {
    int64_t below = size_set_at_most(set, size);
    return below == 0 && size_set_at_least(set, size) != NO_SIZE ? NO_SIZE : below;
}

static void put_line(Helper *helper, const GivenSize *given, const char *proviso, int64_t first,
                     int64_t second) {
    Buffer *out = &helper->lines;
    put_text(out, "help: ");
    if (given->input) {
        put_str(out, arena_printf(out->arena, "on axis %d of `", given->axis));
        put_printable(out, given->input->name);
        put_text(out, "`,");
    } else {
        put_str(out, dims_symbol(helper->accepted->dims, given->symbol)->name);
    }
    put_str(out, arena_printf(out->arena, " %lld does not fit%s; %lld", (long long)given->size,
                              proviso, (long long)first));
    if (second != NO_SIZE) {
        put_text(out, " and ");
        put_int(out, second);
    }
    put_text(out, second != NO_SIZE ? " do\n" : " does\n");
}

// Returns whether the given size is rejected, even if there is nothing to suggest.
static bool suggest_for(Helper *helper, const GivenSize *given, const char *proviso) {
    const SizeSet *set =
        accepted_beside(helper->accepted, helper->lines.arena, given->symbol, helper->sizes);
    if (!set || size_set_has(set, given->size))
        return false;
    int64_t below = nearest_below(set, given->size), above = size_set_at_least(set, given->size);
    below = below != NO_SIZE && works_with(helper, given, below) ? below : NO_SIZE;
    above = above != NO_SIZE && works_with(helper, given, above) ? above : NO_SIZE;
    if (below != NO_SIZE)
        put_line(helper, given, proviso, below, above);
    else if (above != NO_SIZE)
        put_line(helper, given, proviso, above, NO_SIZE);
    return true;
}

// Returns whether any size had to be mended.
static bool start_sizes(Helper *helper) {
    const AcceptedSizes *accepted = helper->accepted;
    helper->sizes = arena_raw_array(helper->lines.arena, Dim, accepted->symbol_count);
    for (int i = 0; i < accepted->symbol_count; i++)
        helper->sizes[i] = DIM_UNKNOWN;
    bool has_misfit = false;
    array_each (given, &helper->opened.given) {
        const SizeSet *set = accepted->accepts[given->symbol];
        int64_t size = set ? nearest_below(set, given->size) : NO_SIZE;
        size = set && size == NO_SIZE ? size_set_at_least(set, given->size) : size;
        size = size == NO_SIZE || size_set_has(set, given->size) ? given->size : size;
        helper->sizes[given->symbol] = size;
        has_misfit |= size != given->size;
    }
    return has_misfit;
}

// Sizes that are wrong on their own must all change. Where only their combination is wrong, as
// with `past + seq <= 512`, each line is one way out.
static void find_help(Shaped *symbolic, void *argument) {
    Helper *helper = argument;
    session_analyze(symbolic, helper->source, helper->options, &helper->opened);
    if (shaped_summary(symbolic).errors || helper->opened.given.count > MOST_GIVEN)
        return;
    helper->accepted = accepted_sizes(symbolic->analysis);
    bool has_misfit = start_sizes(helper);
    int lines = 0;
    array_each (given, &helper->opened.given) {
        if (lines < MOST_LINES && (!has_misfit || helper->sizes[given->symbol] != given->size))
            lines += suggest_for(helper, given, has_misfit ? "" : " the other sizes");
    }
}

static void start_handle(Shaped *handle, const Shaped *parent) {
    *handle = (Shaped){.budget = parent->budget, .rules = parent->rules};
    handle->arena.budget = handle->scratch.budget = &handle->budget;
    size_t limit = parent->budget.limits.memory, used = shaped_memory_used(parent);
    handle->budget.limits.memory = limit > used ? (limit - used) / 2 : 0;
}

void add_size_help(Shaped *shaped, const ShapedSource *source, const ShapedOptions *options) {
    const Settings *settings = &shaped->options.settings;
    Diagnostic *first_error = NULL;
    array_each (diagnostic, &shaped->analysis->diagnostics) {
        if (!first_error && diagnostic->severity == SEVERITY_ERROR)
            first_error = diagnostic;
    }
    if (!first_error || settings->binds.count + settings->inputs.count == 0)
        return;
    Shaped symbolic, numeric;
    start_handle(&symbolic, shaped);
    start_handle(&numeric, shaped);
    Helper helper = {&symbolic, &numeric, source, options, .lines = {&symbolic.scratch}};
    char lines[1024];
    bool is_found = session_run(&symbolic, NEEDS_NOTHING, find_help, &helper) == SHAPED_OK &&
                    helper.lines.size && helper.lines.size <= sizeof lines;
    if (is_found)
        memcpy(lines, helper.lines.data, helper.lines.size);
    arena_free(&symbolic.arena);
    arena_free(&symbolic.scratch);
    arena_free(&numeric.arena);
    budget_check(&shaped->budget); // a cancelled call must not answer with part of its help
    if (is_found)
        first_error->detail =
            arena_printf(&shaped->arena, "%.*s%.*s", STR_ARGS(first_error->detail),
                         (int)helper.lines.size, lines);
}

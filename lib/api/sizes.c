// Accepted sizes and profiles.
#include "analyses/sizes.h"
#include "api/session.h"
#include "report/profile.h"

typedef struct AcceptsRequest {
    const char *symbol;
    int64_t size;
    ShapedAccepts *out;
} AcceptsRequest;

static void find_accepted(Shaped *shaped, void *argument) {
    const AcceptsRequest *request = argument;
    const AcceptedSizes *sizes = accepted_sizes(shaped->analysis);
    arena_reset(&shaped->scratch);
    Str name = str_of(request->symbol);
    int index = dims_find_symbol(sizes->dims, name);
    if (index < 0 || index >= sizes->symbol_count)
        give_up(&shaped->budget, SHAPED_NOT_FOUND, "the graph has no symbol `%.200s`%s", name.data,
                suggest_symbol(&shaped->scratch, sizes->dims, sizes->symbol_count, name));
    const SizeSet *set = sizes->accepts[index];
    if (!set) {
        *request->out = (ShapedAccepts){.below = NO_SIZE, .above = NO_SIZE, .text = {"", 0}};
        return;
    }
    Buffer words = {&shaped->scratch};
    put_size_set(&words, set);
    *request->out =
        (ShapedAccepts){true, size_set_at_most(set, request->size),
                        size_set_at_least(set, request->size), bytes_of(buffer_str(&words))};
}

ShapedStatus shaped_accepts(Shaped *shaped, const char *symbol, int64_t size, ShapedAccepts *out) {
    return session_run(shaped, NEEDS_ANALYSIS, find_accepted, &(AcceptsRequest){symbol, size, out});
}

typedef struct ProfileRequest {
    const ShapedProfile *what;
    ShapedBytes *out, *notes;
} ProfileRequest;

static void write_profile(Shaped *shaped, void *argument) {
    const ProfileRequest *request = argument;
    const ShapedProfile *what = request->what;
    const Analysis *analysis = shaped->analysis;
    arena_reset(&shaped->scratch);
    Buffer text = {&shaped->scratch}, notes = {&shaped->scratch};
    Profile found = {0};
    const Profile *profile = analysis_count(analysis, SEVERITY_ERROR) ? NULL : &found;
    if (profile)
        found = find_profile(analysis, &shaped->scratch, what->ranges, what->range_count);
    if (what->format == SHAPED_PROFILE_JSON)
        write_profile_json(&text, analysis, profile);
    else if (what->format == SHAPED_PROFILE_TRTEXEC)
        write_profile_trtexec(&text, analysis, profile);
    else
        write_profile_text(&text, analysis, profile, what->colour);
    array_each (note, &found.notes) {
        put_printable(&notes, *note);
        put_char(&notes, '\n');
    }
    *request->out = bytes_of(buffer_str(&text));
    if (request->notes)
        *request->notes = bytes_of(buffer_str(&notes));
}

ShapedStatus shaped_write_profile(Shaped *shaped, const ShapedProfile *what, ShapedBytes *out,
                                  ShapedBytes *notes) {
    return session_run(shaped, NEEDS_ANALYSIS, write_profile, &(ProfileRequest){what, out, notes});
}

// Names as people type them: in lists, as globs, and with mistakes.
#pragma once

#include "support/arena.h"

// Takes the first `NAME=TEXT` off a list such as `a=1,b=min(2, 3)`. A name may hold a comma.
Str next_assignment(Str *list);

// `*` is any text, `?` any character, and `[a-c]` or `[!a-c]` a choice of ASCII characters.
bool is_glob(Str text);
bool glob_matches(Budget *budget, Str glob, Str name);

// For "did you mean": start with this, then pass every valid name to `suggest`.
static inline ShapedSuggestion suggestion_for(Str typed) {
    return (ShapedSuggestion){.typed = {typed.data, typed.size}};
}

static inline void suggest(ShapedSuggestion *suggestion, Str name) {
    shaped_suggest(suggestion, (ShapedBytes){name.data, name.size});
}

// "; did you mean `name`?", or "" if no name was near.
const char *did_you_mean(Arena *arena, const ShapedSuggestion *suggestion);

#include "support/names.h"

#include "support/buffer.h"

Str next_assignment(Str *list) {
    size_t end = 0, depth = 0;
    for (bool is_in_value = false; end < list->size; end++) {
        char c = list->data[end];
        if (is_in_value && c == ',' && depth == 0)
            break;
        is_in_value |= c == '=';
        depth += is_in_value ? (size_t)((c == '(') - (c == ')')) : 0;
    }
    Str item = str_slice(*list, 0, end);
    *list = str_slice(*list, end + (end < list->size), list->size);
    return item;
}

// Globs

bool is_glob(Str text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] == '*' || text.data[i] == '?' || text.data[i] == '[')
            return true;
    return false;
}

// `choices` is the text between the brackets.
static bool is_among(Str choices, char c) {
    bool is_negated = choices.data[0] == '!', is_listed = false;
    for (size_t i = is_negated; i < choices.size; i++) {
        char first = choices.data[i];
        i += i + 2 < choices.size && choices.data[i + 1] == '-' ? 2 : 0;
        is_listed |= c >= first && c <= choices.data[i];
    }
    return is_listed != is_negated;
}

// If the glob's first item matches the name's first character, consumes both.
static bool take_character(Budget *budget, Str *glob, Str *name) {
    if (!glob->size)
        return false;
    bool may_choose = glob->data[0] == '[' && glob->size > 2;
    const char *closer = may_choose ? memchr(glob->data + 2, ']', glob->size - 2) : NULL;
    size_t item = closer ? (size_t)(closer - glob->data) + 1 : 1, character = 1;
    budget_spend(budget, may_choose ? glob->size / 16 : 0);
    bool is_wildcard = closer || glob->data[0] == '?';
    if (closer ? !is_among(str_slice(*glob, 1, item - 1), name->data[0])
               : !is_wildcard && glob->data[0] != name->data[0])
        return false;
    while (is_wildcard && character < name->size && (name->data[character] & 0xC0) == 0x80)
        character++;
    *glob = str_slice(*glob, item, glob->size);
    *name = str_slice(*name, character, name->size);
    return true;
}

// On a mismatch only the latest `*` is backtracked to, so matching is at worst quadratic.
bool glob_matches(Budget *budget, Str glob, Str name) {
    Str after_star = {0}, untaken = {0};
    for (size_t steps = 0; name.size || str_starts_with(glob, "*"); steps++) {
        budget_spend(budget, steps % 16 == 0);
        if (str_starts_with(glob, "*")) {
            after_star = glob = str_slice(glob, 1, glob.size);
            untaken = name;
        } else if (!take_character(budget, &glob, &name)) {
            if (!after_star.data)
                return false;
            glob = after_star;
            name = untaken = str_slice(untaken, 1, untaken.size);
        }
    }
    return glob.size == 0;
}

// Suggestions

enum { LONGEST_COMPARED = 200, MOST_EDITS = 3 };

static bool is_same_letter(char a, char b) {
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

// Whether the edit distance (insertions, deletions, replacements, swaps) is at most `edits`.
static bool is_within(Str a, Str b, size_t edits) {
    while (a.size && b.size && is_same_letter(a.data[0], b.data[0])) {
        a = str_slice(a, 1, a.size);
        b = str_slice(b, 1, b.size);
    }
    size_t gap = a.size > b.size ? a.size - b.size : b.size - a.size;
    if (!a.size || !b.size || !edits || gap > edits)
        return gap <= edits && (!a.size || !b.size);
    Str a_rest = str_slice(a, 1, a.size), b_rest = str_slice(b, 1, b.size);
    bool is_swap = a_rest.size && b_rest.size && a.data[0] == b.data[1] && a.data[1] == b.data[0];
    return is_within(a_rest, b_rest, edits - 1) || is_within(a_rest, b, edits - 1) ||
           is_within(a, b_rest, edits - 1) ||
           (is_swap && is_within(str_slice(a, 2, a.size), str_slice(b, 2, b.size), edits - 1));
}

// A third of the letters may be wrong. Failing that, a name that starts as typed will do:
// `batch_size` for `batch`.
void shaped_suggest(ShapedSuggestion *suggestion, ShapedBytes candidate) {
    Str typed = {suggestion->typed.data, suggestion->typed.size};
    Str name = {candidate.data, candidate.size};
    if (typed.size > LONGEST_COMPARED || name.size > LONGEST_COMPARED || !name.size)
        return;
    size_t allowed = typed.size / 3 < MOST_EDITS ? typed.size / 3 : MOST_EDITS, distance = 0;
    size_t to_beat = suggestion->best.size ? suggestion->distance : SIZE_MAX;
    while (distance <= allowed && distance < to_beat && !is_within(typed, name, distance))
        distance++;
    if (distance > allowed) {
        if (typed.size < 3 || name.size < typed.size ||
            !is_within(typed, str_slice(name, 0, typed.size), 0))
            return;
        distance = MOST_EDITS + name.size - typed.size;
    }
    if (distance < to_beat)
        *suggestion = (ShapedSuggestion){suggestion->typed, candidate, distance};
}

const char *did_you_mean(Arena *arena, const ShapedSuggestion *suggestion) {
    if (!suggestion->best.size)
        return "";
    Buffer out = {arena};
    put_text(&out, "; did you mean `");
    put_printable(&out, (Str){suggestion->best.data, suggestion->best.size});
    put_text(&out, "`?");
    return buffer_str(&out).data;
}

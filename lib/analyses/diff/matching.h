// Relates a new graph (the callee) to the callers of an old one. The callee's symbols are expressed
// in the callers', so that its requirements can be proved from what the callers are known to meet.
#pragma once

#include "analyses/box_search.h"
#include "analyses/diff/interface.h"

typedef struct Matching {
    Arena *arena;
    const Interface *callers, *callee;
    const Port **input_for;      // by the callers' input: the callee's, or NULL
    DimTable *dims;              // holds the callers' symbols, and all that is translated
    Dim *of_callers, *of_callee; // by symbol; the callers' data symbols start unknown
    bool has_guess; // a callee's symbol is unsolved, so a counterexample may be spurious
    Conds premises;
    size_t assumed_count; // how many of them `dims` has assumed so far
    Map is_premise;
} Matching;

Matching match_interfaces(Arena *arena, const Interface *callers, const Interface *callee);
// For each of `ports`, the one of `others` with its name or, if `by_position`, at its place.
const Port **pair_ports(Arena *arena, Ports ports, Ports others, bool by_position);

Dim callers_formula(const Matching *matching, Dim formula);
Dim callee_formula(const Matching *matching, Dim formula);

// Translate all conditions before proving any: a proof changes how later ones are simplified, and
// they would not be recognised as premises.
Conds callers_conditions(const Matching *matching, StatedList list);
void add_premises(Matching *matching, Conds conditions);
// BOX_NONE is a proof. With BOX_FOUND, `*sizes` meet the premises and break the condition.
BoxOutcome find_breaking_sizes(Matching *matching, Cond condition, Str *sizes);

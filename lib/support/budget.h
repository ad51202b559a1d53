// The limits of one library call, and the way out of it when one is passed.
//
// Everything lives in an arena, so giving up is a longjmp to the public function that was called:
// no code in between checks for failure or cleans up. Hold no other resource across a call that
// may allocate.
#pragma once

#include "shaped.h"

#include <setjmp.h>

typedef struct Budget {
    ShapedLimits limits;
    size_t work, next_check;
    bool (*is_cancelled)(void *);
    void *cancel_argument;
    void (*drop_pages)(ShapedBytes); // the callback of the source being read
    size_t weights_skipped;
    jmp_buf escape;
    ShapedStatus status;
    char message[512];
    // Details that may be set just before giving up.
    ShapedBytes error_place;    // the part of a text that is at fault
    ShapedBytes missing_option; // an option's value, if the graph lacks what it names
    bool is_partly_missing;
} Budget;

_Noreturn void give_up(Budget *budget, ShapedStatus status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void budget_check(Budget *budget);
// Gives up if `depth` is past the nesting limit. `what` is plural: "regions".
void budget_check_nesting(Budget *budget, size_t depth, const char *what);

// Counts work, and gives up past the limit or once the caller has cancelled. A step is about 25 ns
// of work, so the default limit is about 5 s.
static inline void budget_spend(Budget *budget, size_t steps) {
    budget->work += steps;
    if (__builtin_expect(budget->work >= budget->next_check, 0))
        budget_check(budget);
}

#include "support/budget.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEPS_BETWEEN_CHECKS = 4096 };

void give_up(Budget *budget, ShapedStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(budget->message, sizeof budget->message, format, arguments);
    va_end(arguments);
    budget->status = status;
    longjmp(budget->escape, 1);
}

void budget_check(Budget *budget) {
    if (budget->work > budget->limits.work)
        give_up(budget, SHAPED_LIMIT, "the analysis is past the work limit of %zu steps",
                budget->limits.work);
    if (budget->is_cancelled && budget->is_cancelled(budget->cancel_argument))
        give_up(budget, SHAPED_CANCELLED, "cancelled");
    size_t left = budget->limits.work - budget->work;
    budget->next_check =
        budget->work + (left < STEPS_BETWEEN_CHECKS ? left + 1 : STEPS_BETWEEN_CHECKS);
}

void budget_check_nesting(Budget *budget, size_t depth, const char *what) {
    if (depth > budget->limits.nesting)
        give_up(budget, SHAPED_LIMIT, "%s are nested past the nesting limit of %zu", what,
                budget->limits.nesting);
}

// How hard the algebra tries. Normal forms and intervals are always worked out. All further
// reasoning is optional, and stops when the current question has used up its effort: the result is
// then longer, or a condition stays open, but nothing is wrong.
//
// A question about short formulas under few facts always gets the full effort. Any other draws on a
// reserve, which grows only with the rest of the work, such as reading and inferring ops. So a
// graph whose formulas keep growing costs a bounded amount for each op.
#include "dim/table.h"

enum {
    FULL_EFFORT = 32768,
    FIRST_RESERVE = 8 * FULL_EFFORT,
    EARNED_PER_STEP = 4,
    // In nodes of the expression written out as a tree.
    SHORT_OPERANDS = 24,
    SHORT_FACTS = 48,
};

void effort_start(DimTable *dims) {
    dims->effort.reserve = FIRST_RESERVE;
}

static bool is_costly(const DimTable *dims, Dim a, Dim b) {
    return size_of(dims, a) + size_of(dims, b) > SHORT_OPERANDS ||
           size_of(dims, dims->facts) > SHORT_FACTS ||
           ((traits_of(dims, a) | traits_of(dims, b)) & (HAS_STAND_IN | HAS_DEEP_BOUND));
}

void effort_draw_on_reserve(DimTable *dims) {
    Effort *effort = &dims->effort;
    size_t work = dims->arena->budget->work;
    if (work > effort->counted_work)
        effort->reserve += EARNED_PER_STEP * (int64_t)(work - effort->counted_work);
    effort->counted_work = work;
    effort->left = effort->drawn = effort->reserve < FULL_EFFORT ? effort->reserve : FULL_EFFORT;
}

void effort_allow(DimTable *dims, Dim a, Dim b) {
    dims->effort.left = FULL_EFFORT;
    dims->effort.drawn = 0;
    if (is_costly(dims, a, b))
        effort_draw_on_reserve(dims);
}

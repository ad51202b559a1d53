#include "analyses/cost/dominance.h"

#include "dim/node.h"

#include <math.h>

// The rate from `a` to `b` is an r for which a <= r*b at all sizes, or INFINITY.

// scale*((slope*symbol + offset)//divisor) + shift: an axis after convolutions, pools and pads.
typedef struct Staircase {
    Dim symbol;
    int64_t scale, slope, offset, divisor, shift;
} Staircase;

enum { LARGEST_STEP = 1 << 12 };

// Splits off the constant and the coefficient of a sum with one term.
static Dim only_term(const DimTable *dims, Dim dim, int64_t *coefficient, int64_t *constant) {
    DimView view = dim_view(dims, dim);
    bool is_sum = view.kind == DIM_SUM && view.count == 3;
    *coefficient = is_sum ? view.operands[1] : 1;
    *constant = is_sum ? view.operands[0] : 0;
    return is_sum ? view.operands[2] : dim;
}

static bool is_small(int64_t number, int64_t least) {
    return number >= least && number <= LARGEST_STEP;
}

static bool as_staircase(const DimTable *dims, Dim size, Staircase *out) {
    *out = (Staircase){.scale = 1, .divisor = 1};
    out->symbol = only_term(dims, size, &out->slope, &out->shift);
    DimView view = dim_view(dims, out->symbol);
    if (view.kind == DIM_FLOOR_DIV && is_small(out->slope, 1) && is_small(view.operands[1], 1)) {
        out->scale = out->slope;
        out->divisor = view.operands[1];
        out->symbol = only_term(dims, view.operands[0], &out->slope, &out->offset);
    }
    return dim_has_kind(dims, out->symbol, DIM_SYMBOL) && is_small(out->slope, 1) &&
           is_small(out->offset, 0) && is_small(out->shift, -LARGEST_STEP);
}

static double height_at(Staircase stairs, int64_t size) {
    int64_t height =
        stairs.scale * ((stairs.slope * size + stairs.offset) / stairs.divisor) + stairs.shift;
    return (double)height;
}

// The least size past this one at which the staircase is higher.
static int64_t next_step(Staircase stairs, int64_t size) {
    int64_t rest = stairs.divisor - (stairs.slope * size + stairs.offset) % stairs.divisor;
    return size + (rest + stairs.slope - 1) / stairs.slope;
}

// Both rise by a fixed amount in each period, so their ratio is greatest in the first period or in
// the limit. Between the steps of `a` it can only fall.
static double staircase_rate(DimTable *dims, Staircase a, Staircase b) {
    int64_t period = a.divisor, first = dim_range(dims, a.symbol).min;
    while (period % b.divisor != 0 && period <= LARGEST_STEP)
        period += a.divisor;
    if (period > LARGEST_STEP || first < 0 || first > INT32_MAX)
        return INFINITY;
    double rate = (double)(a.scale * a.slope * b.divisor) / (double)(b.scale * b.slope * a.divisor);
    for (int64_t size = first; size < first + period; size = next_step(a, size)) {
        double over = height_at(a, size), under = height_at(b, size);
        if (under < 0 || (under == 0 && over > 0))
            return INFINITY;
        rate = under > 0 && over > rate * under ? over / under : rate;
    }
    return rate;
}

static double most_of(DimTable *dims, Dim factor) {
    int64_t most = dim_range(dims, factor).max;
    return most == INT64_MAX ? INFINITY : (double)most;
}

// A filter on the samples, which is far cheaper than a proof that fails.
static bool may_be_at_most(const Amounts *amounts, Dim a, Dim b) {
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        if (size_at_sample(amounts, a, sample) > size_at_sample(amounts, b, sample))
            return false;
    return true;
}

static double factor_rate(Dominance *dominance, Dim a, Dim b) {
    DimTable *dims = dominance->amounts->dims;
    Arena *arena = dominance->amounts->arena;
    Dim key[] = {a, b};
    void **slot = map_slot_copying(arena, &dominance->factor_rates, KEY_OF(key));
    if (*slot)
        return *(double *)*slot;
    Staircase over, under;
    double rate = INFINITY;
    if (!as_staircase(dims, a, &over) || !as_staircase(dims, b, &under))
        rate = may_be_at_most(dominance->amounts, a, b) && cond_le(dims, a, b) == COND_TRUE
                   ? 1
                   : INFINITY;
    else if (over.symbol == under.symbol)
        rate = staircase_rate(dims, over, under);
    *slot = arena_copy(arena, &rate, sizeof rate);
    return rate;
}

static bool has_factor(const Product *product, Dim factor) {
    for (int i = 0; i < product->count; i++)
        if (product->factors[i] == factor)
            return true;
    return false;
}

// Pairs each factor of `a` with one of `b`, an equal one if there is any.
static double find_product_rate(Dominance *dominance, const Product *a, const Product *b) {
    DimTable *dims = dominance->amounts->dims;
    bool is_paired[2][MOST_PRODUCT_FACTORS] = {{0}};
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count && !is_paired[0][i]; j++)
            if (!is_paired[1][j] && a->factors[i] == b->factors[j])
                is_paired[0][i] = is_paired[1][j] = true;
    double rate = 1;
    for (int i = 0; i < a->count; i++) {
        double best = is_paired[0][i] ? 1 : INFINITY;
        for (int j = 0; j < b->count && isinf(best); j++) {
            best = is_paired[1][j] ? best : factor_rate(dominance, a->factors[i], b->factors[j]);
            is_paired[1][j] |= !isinf(best);
        }
        rate *= isinf(best) ? most_of(dims, a->factors[i]) : best;
    }
    for (int j = 0; j < b->count; j++) {
        int64_t least = is_paired[1][j] ? 1 : dim_range(dims, b->factors[j]).min;
        // Where a factor of both is 0, both products are.
        if (least < 1 && !has_factor(a, b->factors[j]))
            return INFINITY;
        rate /= least < 1 ? 1 : (double)least;
    }
    return rate > 0 ? rate : INFINITY;
}

static double find_rate_under_facts(Dominance *dominance, const Product *a, const Product *b) {
    DimTable *dims = dominance->amounts->dims;
    Cond facts = dims_facts(dims);
    dims_set_facts(dims, dominance->facts);
    double rate = find_product_rate(dominance, a, b);
    dims_set_facts(dims, facts);
    return rate;
}

static double remembered_rate(Dominance *dominance, const Product *a, const Product *b) {
    Amounts *amounts = dominance->amounts;
    int key[] = {a->id, b->id};
    const double *earlier = map_get(&dominance->product_rates, KEY_OF(key));
    if (earlier)
        return *earlier;
    double rate = find_rate_under_facts(dominance, a, b);
    *map_slot_copying(amounts->arena, &dominance->product_rates, KEY_OF(key)) =
        arena_copy(amounts->arena, &rate, sizeof rate);
    return rate;
}

static inline double product_rate(Dominance *dominance, const Product *a, const Product *b) {
    enum { TABLE_SIDE = 32 };
    if (a->id >= TABLE_SIDE || b->id >= TABLE_SIDE)
        return remembered_rate(dominance, a, b);
    if (!dominance->first_rates)
        dominance->first_rates =
            arena_array(dominance->amounts->arena, double, (size_t)TABLE_SIDE *TABLE_SIDE);
    double *rate = &dominance->first_rates[a->id * TABLE_SIDE + b->id];
    return *rate > 0 ? *rate : (*rate = find_rate_under_facts(dominance, a, b));
}

typedef struct Balance {
    const Product *product;
    double left;
} Balance;

typedef struct Ledger {
    Balance credits[MOST_ADDENDS], debts[MOST_ADDENDS];
    int credit_count, debt_count;
} Ledger;

static void cancel_equal_products(Ledger *ledger, Amount greater, double share, Amount lesser) {
    ledger->credit_count = ledger->debt_count = 0;
    for (size_t i = 0, j = 0; i < greater.count || j < lesser.count;) {
        bool is_greaters_turn =
            j == lesser.count ||
            (i < greater.count && greater.items[i].product->id < lesser.items[j].product->id);
        Balance balance = {is_greaters_turn ? greater.items[i].product : lesser.items[j].product};
        if (i < greater.count && greater.items[i].product == balance.product)
            balance.left += share * (double)greater.items[i++].coefficient;
        if (j < lesser.count && lesser.items[j].product == balance.product)
            balance.left -= (double)lesser.items[j++].coefficient;
        if (balance.left > 0)
            ledger->credits[ledger->credit_count++] = balance;
        else if (balance.left < 0)
            ledger->debts[ledger->debt_count++] = (Balance){balance.product, -balance.left};
    }
}

// Covers a debt, using the cheapest credits first so that the larger ones remain for other debts.
static void pay(Dominance *dominance, Ledger *ledger, Balance *debt) {
    while (debt->left > 0) {
        Balance *best = NULL;
        double best_rate = INFINITY;
        for (Balance *credit = ledger->credits; credit < ledger->credits + ledger->credit_count;
             credit++) {
            double rate = credit->left > 0 ? product_rate(dominance, debt->product, credit->product)
                                           : INFINITY;
            if (rate * credit->product->typical <
                (best ? best_rate * best->product->typical : INFINITY)) {
                best = credit;
                best_rate = rate;
            }
        }
        if (!best)
            return;
        double price = debt->left * best_rate;
        debt->left = price <= best->left ? 0 : debt->left - best->left / best_rate;
        best->left -= price;
    }
}

bool dominates(Dominance *dominance, Amount greater, double share, Amount lesser, Amount *excess) {
    Ledger ledger;
    cancel_equal_products(&ledger, greater, share, lesser);
    budget_spend(dominance->amounts->arena->budget,
                 1 + (size_t)(ledger.debt_count * ledger.credit_count) / 16);
    bool is_paid = true;
    for (Balance *debt = ledger.debts; debt < ledger.debts + ledger.debt_count; debt++) {
        pay(dominance, &ledger, debt);
        is_paid &= debt->left <= 0;
        if (!is_paid && !excess)
            break;
        if (debt->left <= 0)
            continue;
        excess->is_unknown |= debt->left > 0x1p53; // past which a double skips integers
        if (!excess->is_unknown)
            amount_add(dominance->amounts, excess,
                       (Amount){&(Addend){(int64_t)ceil(debt->left), debt->product}, 1}, 1);
    }
    return is_paid;
}

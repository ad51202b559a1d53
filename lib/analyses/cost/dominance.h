// Proofs that one amount is at least another at all sizes.
//
// Terms in the same product cancel. Each remaining term of the lesser side (a debt) is then covered
// by remaining terms of the greater side (credits), using a proved ratio (a rate) between their
// products: `(h + 1)//2` is at most twice `(h + 3)//4`, and `seq` is at most `batch*seq` if `batch
// >= 1`. The search is greedy, so it is sound but incomplete.
#pragma once

#include "analyses/cost/amount.h"

typedef struct Dominance {
    Amounts *amounts;
    Cond facts; // that proofs may use
    Map product_rates, factor_rates;
    double *first_rates; // a direct-mapped cache of `product_rates`, for products of low id
} Dominance;

// Whether `share` times `greater` is at least `lesser`. If `excess` is given, it gets what
// `greater` would have to grow by.
bool dominates(Dominance *dominance, Amount greater, double share, Amount lesser, Amount *excess);

// Proofs that one amount is at least another at all sizes.
//
// Terms in the same product cancel. What is left of the lesser side is then paid for from what is
// left of the greater, at an exchange rate for each pair of products: `(h + 1)//2` is at most twice
// `(h + 3)//4`, and `seq` is at most `batch*seq` if `batch >= 1`. The search is greedy, so it may
// miss a proof, but what it finds is one.
#pragma once

#include "analyses/cost/amount.h"

typedef struct Dominance {
    Amounts *amounts;
    Cond facts; // that proofs may use
    Map product_rates, factor_rates;
    double *first_rates; // a table in front of `product_rates`, for the products of low id
} Dominance;

// Whether `share` times `greater` is at least `lesser`. If `excess` is given, it gets what
// `greater` would have to grow by.
bool dominates(Dominance *dominance, Amount greater, double share, Amount lesser, Amount *excess);

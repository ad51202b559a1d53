// Sums and products: the normal form that every expression is kept in.
#include "dim/polynomial.h"

// A polynomial being built, laid out as a DIM_SUM's operands.
typedef struct Sum {
    int count;
    bool failed;
    Dim words[1 + 2 * MOST_TERMS];
} Sum;

static void sum_start(Sum *sum) {
    sum->count = 0;
    sum->failed = false;
    sum->words[0] = 0;
}

static void sum_start_with(const DimTable *dims, Sum *sum, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    sum->count = terms.count;
    sum->failed = false;
    sum->words[0] = terms.constant;
    for (int i = 0; i < terms.count; i++) {
        sum->words[1 + 2 * i] = coefficient_at(&terms, i);
        sum->words[2 + 2 * i] = monomial_at(&terms, i);
    }
}

// Adds a*b times a monomial, which is 1 for the constant term.
static void sum_add(Sum *sum, int64_t a, int64_t b, Dim monomial) {
    int64_t coefficient;
    sum->failed |= __builtin_mul_overflow(a, b, &coefficient) || !dim_is_known(monomial);
    if (sum->failed || coefficient == 0)
        return;
    if (monomial == 1) {
        sum->failed = __builtin_add_overflow(sum->words[0], coefficient, &sum->words[0]);
        return;
    }
    Dim *pairs = sum->words + 1;
    int at = sum->count;
    while (at > 0 && pairs[2 * at - 1] > monomial)
        at--;
    if (at > 0 && pairs[2 * at - 1] == monomial) {
        sum->failed = __builtin_add_overflow(pairs[2 * at - 2], coefficient, &pairs[2 * at - 2]);
    } else if (sum->count == MOST_TERMS) {
        sum->failed = true;
    } else {
        for (int i = 2 * sum->count++; i > 2 * at; i--)
            pairs[i + 1] = pairs[i - 1];
        pairs[2 * at] = coefficient;
        pairs[2 * at + 1] = monomial;
    }
}

static void sum_add_scaled(const DimTable *dims, Sum *sum, int64_t scale, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    sum_add(sum, scale, terms.constant, 1);
    for (int i = 0; i < terms.count; i++)
        sum_add(sum, scale, coefficient_at(&terms, i), monomial_at(&terms, i));
}

// INT64_MIN is left out so that any coefficient can be negated.
static bool fits_a_sum(int64_t number) {
    return dim_is_int(number) && number != INT64_MIN && dim_is_int(-number);
}

static Dim sum_finish(DimTable *dims, Sum *sum) {
    spend_steps(dims, 1 + sum->count / 2);
    int size = 1;
    for (int i = 0; i < sum->count; i++) {
        sum->failed |= !fits_a_sum(sum->words[1 + 2 * i]);
        if (sum->words[1 + 2 * i] == 0)
            continue;
        sum->words[size++] = sum->words[1 + 2 * i];
        sum->words[size++] = sum->words[2 + 2 * i];
    }
    dims->has_outgrown |= sum->count == MOST_TERMS;
    if (sum->failed || !fits_a_sum(sum->words[0]))
        return DIM_UNKNOWN;
    if (size == 1)
        return sum->words[0];
    if (size == 3 && sum->words[0] == 0 && sum->words[1] == 1)
        return sum->words[2];
    return intern(dims, DIM_SUM, sum->words, size);
}

static Dim add_scaled(DimTable *dims, Dim a, int64_t scale, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    Sum sum;
    sum_start_with(dims, &sum, a);
    sum_add_scaled(dims, &sum, scale, b);
    return sum_finish(dims, &sum);
}

static bool has_multiple_of(const Terms *terms, int64_t coefficient, int except) {
    for (int i = 0; i < terms->count; i++)
        if (i != except && coefficient_at(terms, i) % coefficient == 0)
            return true;
    return false;
}

// Rewrites n - n//2 as (n + 1)//2. This arises when a size is halved, or padded to be even.
static Dim merge_halves(DimTable *dims, Dim sum) {
    if (!(traits_of(dims, sum) & HAS_QUOTIENT) || term_count(dims, sum) < 2)
        return sum;
    Terms terms;
    terms_of(dims, sum, &terms);
    Cond facts = dims_facts(dims);
    dims_set_facts(dims, COND_TRUE);
    for (int i = 0; i < terms.count && terms.count > 1; i++) {
        const Node *half = node_of(dims, monomial_at(&terms, i));
        int64_t times = -coefficient_at(&terms, i);
        if (!is_inexact_quotient(half) || half->operands[1] % 2 != 0 ||
            !has_multiple_of(&terms, times, i))
            continue;
        Dim whole = dim_floor_div(dims, half->operands[0], half->operands[1] / 2);
        Dim rest =
            add_scaled(dims, add_scaled(dims, sum, times, monomial_at(&terms, i)), -times, whole);
        if (!dim_is_known(rest) || term_count(dims, rest) + term_count(dims, whole) >= terms.count)
            continue;
        Dim other_half = dim_floor_div(dims, add_scaled(dims, whole, 1, 1), 2);
        Dim merged = add_scaled(dims, rest, times, other_half);
        sum = dim_is_known(merged) ? merged : sum;
        break;
    }
    dims_set_facts(dims, facts);
    return sum;
}

// Adding a number changes only the constant, so it gives no new halves to merge.
static Dim combine(DimTable *dims, Dim a, int64_t scale, Dim b) {
    Dim sum = add_scaled(dims, a, scale, b);
    return dim_is_int(a) || dim_is_int(b) ? sum : merge_halves(dims, sum);
}

static Dim add(DimTable *dims, Dim a, Dim b) {
    return combine(dims, a, 1, b);
}

static Dim subtract(DimTable *dims, Dim a, Dim b) {
    return combine(dims, a, -1, b);
}

Dim dim_add_slowly(DimTable *dims, Dim a, Dim b) {
    if (a == 0 || b == 0)
        return a == 0 ? b : a;
    return dim_is_known(a) && dim_is_known(b) ? memoised(dims, MEMO_ADD, add, a, b) : DIM_UNKNOWN;
}

Dim dim_sub(DimTable *dims, Dim a, Dim b) {
    int64_t difference;
    if (dim_is_int(a) && dim_is_int(b))
        return __builtin_sub_overflow(a, b, &difference) ? DIM_UNKNOWN : dim_of_int(difference);
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    return b == 0 ? a : a == b ? 0 : memoised(dims, MEMO_SUB, subtract, a, b);
}

Dim dim_neg(DimTable *dims, Dim a) {
    return dim_sub(dims, 0, a);
}

static Dim monomial_of(DimTable *dims, const Dim *factors, int count) {
    return count == 0 ? 1 : count == 1 ? factors[0] : intern(dims, DIM_PRODUCT, factors, count);
}

static Dim multiply_monomials(DimTable *dims, DimList a, DimList b) {
    Dim factors[MOST_FACTORS];
    if (a.count + b.count > MOST_FACTORS)
        return DIM_UNKNOWN;
    int count = 0;
    for (int i = 0, j = 0; i < a.count || j < b.count;)
        factors[count++] =
            j == b.count || (i < a.count && a.at[i] < b.at[j]) ? a.at[i++] : b.at[j++];
    return monomial_of(dims, factors, count);
}

// DIM_UNKNOWN unless every factor of `b` is in `a`.
static Dim divide_monomials(DimTable *dims, DimList a, DimList b) {
    Dim factors[MOST_FACTORS];
    int count = 0, j = 0;
    for (int i = 0; i < a.count; i++) {
        if (j < b.count && a.at[i] == b.at[j])
            j++;
        else
            factors[count++] = a.at[i];
    }
    return j == b.count ? monomial_of(dims, factors, count) : DIM_UNKNOWN;
}

static Dim multiply(DimTable *dims, Dim a, Dim b) {
    Terms left, right;
    terms_of(dims, a, &left);
    terms_of(dims, b, &right);
    if (left.count * right.count > MOST_TERMS) {
        dims->has_outgrown = true;
        return DIM_UNKNOWN;
    }
    Sum sum;
    sum_start(&sum);
    sum_add_scaled(dims, &sum, left.constant, b);
    for (int i = 0; i < left.count; i++) {
        sum_add(&sum, coefficient_at(&left, i), right.constant, monomial_at(&left, i));
        for (int j = 0; j < right.count; j++)
            sum_add(
                &sum, coefficient_at(&left, i), coefficient_at(&right, j),
                multiply_monomials(dims, factors_at(dims, &left, i), factors_at(dims, &right, j)));
    }
    return sum_finish(dims, &sum);
}

Dim dim_mul_slowly(DimTable *dims, Dim a, Dim b) {
    if (a == 1 || b == 1)
        return a == 1 ? b : a;
    if (!dim_is_known(a) || !dim_is_known(b))
        return DIM_UNKNOWN;
    return a == 0 || b == 0 ? 0 : memoised(dims, MEMO_MUL, multiply, a, b);
}

// Graded lexicographic order on monomials, which multiplication preserves.
static bool is_greater(DimList a, DimList b) {
    if (a.count != b.count)
        return a.count > b.count;
    for (int i = 0; i < a.count; i++)
        if (a.at[i] != b.at[i])
            return a.at[i] < b.at[i];
    return false;
}

static int64_t leading_term(const DimTable *dims, const Terms *terms, DimList *factors) {
    int64_t coefficient = terms->constant;
    *factors = (DimList){NULL, 0};
    for (int i = 0; i < terms->count; i++) {
        if (is_greater(factors_at(dims, terms, i), *factors)) {
            *factors = factors_at(dims, terms, i);
            coefficient = coefficient_at(terms, i);
        }
    }
    return coefficient;
}

static Dim divide_exactly(DimTable *dims, Dim a, Dim b) {
    Terms divisor, rest;
    DimList divisor_factors, rest_factors;
    terms_of(dims, b, &divisor);
    int64_t divisor_coefficient = leading_term(dims, &divisor, &divisor_factors);
    Dim quotient = 0;
    for (int steps = 0; a != 0; steps++) {
        if (!dim_is_known(a) || a == INT64_MIN || steps > MOST_TERMS)
            return DIM_UNKNOWN;
        terms_of(dims, a, &rest);
        int64_t coefficient = leading_term(dims, &rest, &rest_factors);
        if (coefficient % divisor_coefficient != 0)
            return DIM_UNKNOWN;
        Dim term = dim_mul(dims, dim_of_int(coefficient / divisor_coefficient),
                           divide_monomials(dims, rest_factors, divisor_factors));
        quotient = dim_add(dims, quotient, term);
        a = dim_sub(dims, a, dim_mul(dims, term, b));
    }
    return quotient;
}

Dim dim_exact_div(DimTable *dims, Dim a, Dim b) {
    if (!dim_is_known(a) || !dim_is_known(b) || b == 0)
        return DIM_UNKNOWN;
    if (b == 1 || a == b)
        return b == 1 ? a : 1;
    if (dim_is_int(a) && b > 0)
        return a % b == 0 ? dim_of_int(a / b) : DIM_UNKNOWN;
    return memoised(dims, MEMO_EXACT_DIV, divide_exactly, a, b);
}

static bool has_factor(DimList factors, Dim atom) {
    for (int i = 0; i < factors.count; i++)
        if (factors.at[i] == atom)
            return true;
    return false;
}

static Dim terms_by_atom(DimTable *dims, const Terms *terms, Dim atom, bool with_atom) {
    Sum sum;
    sum_start(&sum);
    sum.words[0] = with_atom ? 0 : terms->constant;
    for (int i = 0; i < terms->count; i++) {
        DimList factors = factors_at(dims, terms, i);
        if (has_factor(factors, atom) == with_atom)
            sum_add(&sum, 1, coefficient_at(terms, i),
                    with_atom ? divide_monomials(dims, factors, (DimList){&atom, 1})
                              : monomial_at(terms, i));
    }
    return sum_finish(dims, &sum);
}

Split split_by_atom(DimTable *dims, Dim dim, Dim atom) {
    Terms terms;
    terms_of(dims, dim, &terms);
    if (terms.count == 1 && monomial_at(&terms, 0) == atom)
        return (Split){coefficient_at(&terms, 0), terms.constant};
    return (Split){terms_by_atom(dims, &terms, atom, true),
                   terms_by_atom(dims, &terms, atom, false)};
}

// Atoms that proofs do not expand. An exact quotient is what its own symbol was replaced by, and a
// wide broadcast has too many cases.
static bool is_opaque(const Node *atom) {
    return atom->is_exact || is_wide_broadcast(atom);
}

Dim newest_atom(const DimTable *dims, Dim dim, unsigned kinds) {
    Terms terms;
    terms_of(dims, dim, &terms);
    Dim newest = DIM_UNKNOWN;
    for (int i = 0; i < terms.count; i++) {
        DimList factors = factors_at(dims, &terms, i);
        for (int j = 0; j < factors.count; j++) {
            const Node *node = node_of(dims, factors.at[j]);
            if ((kinds >> node->kind & 1) && !is_opaque(node) && factors.at[j] > newest)
                newest = factors.at[j];
        }
    }
    return newest;
}

Dim common_atom(const DimTable *dims, Dim dim) {
    Terms terms;
    terms_of(dims, dim, &terms);
    if (terms.constant != 0 || terms.count == 0)
        return DIM_UNKNOWN;
    DimList candidates = factors_at(dims, &terms, 0);
    for (int j = 0; j < candidates.count; j++) {
        int i = 1;
        while (i < terms.count && has_factor(factors_at(dims, &terms, i), candidates.at[j]))
            i++;
        if (i == terms.count)
            return candidates.at[j];
    }
    return DIM_UNKNOWN;
}

int64_t gcd(int64_t a, int64_t b) {
    while (b != 0 && b != 1 && b != -1) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return b != 0 ? 1 : a < 0 ? -a : a;
}

int64_t content_of(const Terms *terms) {
    int64_t content = 0;
    for (int i = 0; i < terms->count; i++)
        content = gcd(coefficient_at(terms, i), content);
    return content;
}

Dim divisible_terms(DimTable *dims, Dim dim, int64_t divisor) {
    Terms terms;
    terms_of(dims, dim, &terms);
    Sum sum;
    sum_start(&sum);
    for (int i = 0; i < terms.count; i++)
        if (coefficient_at(&terms, i) % divisor == 0)
            sum_add(&sum, 1, coefficient_at(&terms, i) / divisor, monomial_at(&terms, i));
    return sum_finish(dims, &sum);
}

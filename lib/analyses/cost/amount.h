// Numbers of bytes or of operations, as sums of products of sizes.
//
// A Dim would not do. It multiplies out `(h//2 - 1)*(w//2 - 1)`, which hides that the product is
// not negative, and a sum over all layers soon outgrows its size budget. Here no factor and no
// coefficient is negative, so sums can be compared term by term.
#pragma once

#include "infer/analysis.h"

// Sizes at which amounts are compared before any proof is tried. In the first every symbol is about
// TYPICAL_SIZE. In each of the others some symbols are at their least.
enum { SAMPLE_COUNT = 4 };

typedef struct Product {
    int id, count;
    const Dim *factors; // ascending, with repeats; none is a number
    double typical;     // its value at the first sample, but at least 1
    double samples[SAMPLE_COUNT];
    bool is_from_data; // some factor is
} Product;

enum { TYPICAL_SIZE = 256 };

typedef struct Addend {
    int64_t coefficient;
    const Product *product;
} Addend;

// A zeroed one is 0. It is unknown if a size is, on overflow, and past a limit on its addends.
typedef struct Amount {
    Addend *items; // by ascending product id
    size_t count, capacity;
    bool is_unknown;
} Amount;

enum { MOST_ADDENDS = 128, MOST_PRODUCT_FACTORS = 2 * MAX_RANK };
// In a shape that is the factors of a count of operations.
enum { MOST_SHAPE_FACTORS = 2 * MOST_PRODUCT_FACTORS };

#define AMOUNT_UNKNOWN ((Amount){.is_unknown = true})

// The products of one analysis, and what has been worked out about them.
typedef struct Amounts {
    Arena *arena;
    DimTable *dims;
    TypeTable *types;
    Map products, by_size, by_factors, bounds;
    const Product *empty_product;
    const Amount **by_type;     // bytes, by type id
    Dim *samples[SAMPLE_COUNT]; // by symbol
    Dim *most, *least;          // by symbol: bounds that a loop gives to its own, or DIM_UNKNOWN
    bool has_bounded;           // some exact amount has been replaced by an upper bound
} Amounts;

// Sizes are simplified by the facts that are in force, which must not change meanwhile.
Amounts *amounts_new(Infer *cx);

// The amounts that are returned by value may share their addends: add only to a copy.
Amount amount_of_size(Amounts *amounts, Dim size);
Amount amount_of_shape(Amounts *amounts, Shape shape);
Amount amount_copy(Amounts *amounts, Amount amount);
// `times` may be negative, to take away what was added.
void amount_add(Amounts *amounts, Amount *sum, Amount added, int64_t times);
Amount amount_mul(Amounts *amounts, Amount a, Amount b);
// DIM_UNKNOWN if it is too long for a Dim.
Dim amount_dim(Amounts *amounts, Amount amount);
double amount_typical(Amount amount);
// 1 where it has no value.
double size_at_sample(const Amounts *amounts, Dim size, int sample);

static inline bool is_from_data(const DimTable *dims, Dim dim) {
    return dim_has_origin(dims, dim, 1U << ORIGIN_DATA | 1U << ORIGIN_HIDDEN);
}

static inline bool amount_is_zero(Amount amount) {
    return !amount.is_unknown && amount.count == 0;
}

static inline bool amount_is_number(Amount amount) {
    return !amount.is_unknown &&
           (amount.count == 0 || (amount.count == 1 && amount.items[0].product->count == 0));
}

static inline int64_t amount_number(Amount number) {
    return number.count ? number.items[0].coefficient : 0;
}

// As a Python expression, with common factors taken out: `batch*(4*seq + 8)`.
void put_amount(Buffer *out, Amounts *amounts, Amount amount);

// Prints an amount as a Python expression, with common factors taken out.
#include "analyses/cost/amount.h"

#include "dim/node.h"

static void put_factor(Buffer *out, DimTable *dims, Dim factor) {
    DimKind kind = dim_view(dims, factor).kind;
    bool is_bare = kind == DIM_SYMBOL || kind == DIM_MIN || kind == DIM_MAX || kind == DIM_BCAST;
    put_text(out, is_bare ? "" : "(");
    put_dim(out, dims, factor);
    put_text(out, is_bare ? "" : ")");
}

static int count_in(const Product *product, Dim factor) {
    int count = 0;
    for (int i = 0; i < product->count; i++)
        count += product->factors[i] == factor;
    return count;
}

// A factor that all addends share beyond those in `taken`, or DIM_UNKNOWN.
static Dim common_factor(Amount amount, const Product *taken) {
    const Product *first = amount.items[0].product;
    for (int i = 0; i < first->count; i++) {
        Dim factor = first->factors[i];
        bool is_common = true;
        array_each (addend, &amount) {
            is_common &= count_in(addend->product, factor) > count_in(taken, factor);
        }
        if (is_common)
            return factor;
    }
    return DIM_UNKNOWN;
}

static void put_addend(Buffer *out, DimTable *dims, Addend addend, const Product *taken) {
    const Product *product = addend.product;
    bool is_first = addend.coefficient == 1 && product->count > taken->count;
    if (!is_first)
        put_int(out, addend.coefficient);
    for (int i = 0, skipped = 0; i < product->count; i++) {
        if (skipped < taken->count && taken->factors[skipped] == product->factors[i]) {
            skipped++;
            continue;
        }
        put_text(out, is_first ? "" : "*");
        put_factor(out, dims, product->factors[i]);
        is_first = false;
    }
}

// The greatest terms come first.
static Amount in_printing_order(Amounts *amounts, Amount amount) {
    amount = amount_copy(amounts, amount);
    for (size_t i = 1; i < amount.count; i++) {
        Addend moved = amount.items[i];
        size_t at = i;
        for (; at > 0 && (moved.product->count != amount.items[at - 1].product->count
                              ? moved.product->count > amount.items[at - 1].product->count
                              : moved.product->typical > amount.items[at - 1].product->typical);
             at--)
            amount.items[at] = amount.items[at - 1];
        amount.items[at] = moved;
    }
    return amount;
}

void put_amount(Buffer *out, Amounts *amounts, Amount amount) {
    if (amount.is_unknown || amount.count == 0) {
        put_char(out, amount.is_unknown ? '?' : '0');
        return;
    }
    amount = in_printing_order(amounts, amount);
    Addend last = amount.items[amount.count - 1];
    amount.count -= last.product->count == 0;
    Dim factors[MOST_PRODUCT_FACTORS];
    Product *taken = &(Product){.factors = factors};
    for (Dim factor; amount.count > 1 && dim_is_known(factor = common_factor(amount, taken));) {
        put_factor(out, amounts->dims, factor);
        put_char(out, '*');
        factors[taken->count++] = factor; // they are found in ascending order
    }
    put_text(out, taken->count ? "(" : "");
    array_each (addend, &amount) {
        put_text(out, addend == amount.items ? "" : " + ");
        put_addend(out, amounts->dims, *addend, taken);
    }
    put_text(out, taken->count ? ")" : "");
    if (last.product->count == 0) {
        put_text(out, amount.count ? " + " : "");
        put_int(out, last.coefficient);
    }
}

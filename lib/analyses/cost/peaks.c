#include "analyses/cost/peaks.h"

enum { MOST_PEAKS = 64 };

// Whether `greater` dominates `lesser`. The samples rule out most pairs without a proof.
static bool peak_dominates(Dominance *dominance, const Peak *greater, const Peak *lesser) {
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        if (greater->samples[sample] < lesser->samples[sample])
            return false;
    return dominates(dominance, greater->bound, 1, lesser->bound, NULL);
}

static Peak merged(Dominance *dominance, Peak kept, const Peak *other) {
    Amount excess = {0};
    dominates(dominance, kept.bound, 1, other->bound, &excess);
    amount_add(dominance->amounts, &excess, kept.bound, 1);
    kept.bound = excess;
    kept.typical = amount_typical(excess);
    return kept;
}

void add_peak(Dominance *dominance, Peaks *peaks, Peak peak) {
    Amounts *amounts = dominance->amounts;
    peak.typical = amount_typical(peak.bound);
    array_each (addend, &peak.bound) {
        for (int sample = 0; sample < SAMPLE_COUNT; sample++)
            peak.samples[sample] += (double)addend->coefficient * addend->product->samples[sample];
    }
    array_each (kept, peaks) {
        if (kept->bound.is_unknown)
            return;
        if (!peak_dominates(dominance, kept, &peak))
            continue;
        // Move to front: the same peak is likely to dominate the next op's.
        Peak front = *kept;
        *kept = peaks->items[0];
        peaks->items[0] = front;
        return;
    }
    size_t count = 0;
    array_each (kept, peaks) {
        if (!peak_dominates(dominance, &peak, kept))
            peaks->items[count++] = *kept;
    }
    peaks->count = count;
    if (count == MOST_PEAKS) {
        peaks->items[0] = merged(dominance, peaks->items[0], &peak);
        amounts->has_bounded = true;
        return;
    }
    bool is_exact = peak.bound.items == peak.live.items;
    peak.live = amount_copy(amounts, peak.live);
    peak.bound = is_exact ? peak.live : amount_copy(amounts, peak.bound);
    array_push(amounts->arena, peaks, peak);
}

void sort_peaks(Peaks *peaks) {
    for (size_t i = 1; i < peaks->count; i++) {
        Peak moved = peaks->items[i];
        size_t at = i;
        for (; at > 0 && moved.typical > peaks->items[at - 1].typical; at--)
            peaks->items[at] = peaks->items[at - 1];
        peaks->items[at] = moved;
    }
}

// Merging

// Below this many bytes a sample may be one at which the graph is empty, and rules out nothing.
enum { LARGE = 1 << 13 };
static const double most_share = 1.0499;

// Whether `peak` is more than 5% above both at some sample, and so cannot be merged into them.
static bool is_far_above(const Peak *peak, const Peak *a, const Peak *b) {
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        const Peak *greater = a->samples[sample] > b->samples[sample] ? a : b;
        if (greater->samples[sample] > LARGE &&
            peak->samples[sample] > most_share * greater->samples[sample])
            return true;
    }
    return false;
}

static bool merge_if_close(Dominance *dominance, Peak *kept, const Peak *other) {
    if (is_far_above(other, kept, kept))
        return false;
    Peak both = merged(dominance, *kept, other);
    if (both.bound.is_unknown || both.typical > most_share * kept->typical ||
        !dominates(dominance, both.live, most_share, both.bound, NULL))
        return false;
    *kept = both;
    return true;
}

// Skips the addends before the product's, so asking in the order of ids is one pass in all.
static int64_t coefficient_from(Amount *rest, const Product *product) {
    for (; rest->count && rest->items->product->id < product->id; rest->count--)
        rest->items++;
    return rest->count && rest->items->product == product ? rest->items->coefficient : 0;
}

typedef struct Mix {
    int64_t of_first, of_second;
} Mix;

// The least weight of `second` in a weighted mean with `first` that covers `peak` on each product
// in `lacking`. Those are the products on which `first` alone falls short.
static Mix least_mix(Amount first, Amount second, Amount peak, Amount lacking) {
    Mix mix = {1, 0};
    array_each (addend, &lacking) {
        int64_t needed = coefficient_from(&peak, addend->product);
        Mix own = {coefficient_from(&second, addend->product) - needed,
                   needed - coefficient_from(&first, addend->product)};
        if (own.of_first > 0 && (double)own.of_second * (double)mix.of_first >
                                    (double)mix.of_second * (double)own.of_first)
            mix = own;
    }
    return mix;
}

// A weighted mean of two peaks never exceeds their maximum, so a peak that the mean dominates is
// redundant. `first` may be raised a little to make that so.
static bool merge_into_mix(Dominance *dominance, Peak *first, const Peak *second, const Peak *peak,
                           Amount lacking) {
    Amounts *amounts = dominance->amounts;
    Mix mix = least_mix(first->bound, second->bound, peak->bound, lacking);
    double of_first = (double)mix.of_first, of_second = (double)mix.of_second;
    if (mix.of_second == 0 ||
        (of_first + of_second) * peak->typical >
            most_share * of_first * first->typical + of_second * second->typical)
        return false;
    Amount mean = {0}, scaled = {0}, excess = {0};
    amount_add(amounts, &mean, first->bound, mix.of_first);
    amount_add(amounts, &mean, second->bound, mix.of_second);
    amount_add(amounts, &scaled, peak->bound, mix.of_first);
    amount_add(amounts, &scaled, peak->bound, mix.of_second);
    if (mean.is_unknown || scaled.is_unknown)
        return false;
    if (dominates(dominance, mean, 1, scaled, &excess))
        return true;
    array_each (addend, &excess) {
        addend->coefficient = (addend->coefficient - 1) / mix.of_first + 1;
    }
    amount_add(amounts, &excess, first->bound, 1);
    if (excess.is_unknown || !dominates(dominance, first->live, most_share, excess, NULL))
        return false;
    first->bound = excess;
    first->typical = amount_typical(excess);
    return true;
}

static bool merge_into_others(Dominance *dominance, Peaks *peaks, const Peak *peak) {
    array_each (first, peaks) {
        Amount lacking = {0};
        array_each (second, peaks) {
            if (first == peak || second == peak || is_far_above(peak, first, second))
                continue;
            if (amount_is_zero(lacking) &&
                dominates(dominance, first->bound, 1, peak->bound, &lacking))
                return true;
            if (second != first && merge_into_mix(dominance, first, second, peak, lacking))
                return true;
        }
    }
    return false;
}

static void merge_peaks_between(Dominance *dominance, Peaks *peaks) {
    enum { MOST_TRIED = 24 }; // the work is cubic
    for (size_t i = peaks->count <= MOST_TRIED ? peaks->count : 0; i-- > 0;)
        if (merge_into_others(dominance, peaks, &peaks->items[i]))
            memmove(&peaks->items[i], &peaks->items[i + 1], (--peaks->count - i) * sizeof(Peak));
}

Peaks merge_close_peaks(Dominance *dominance, Peaks peaks) {
    Peaks fewer = {0};
    array_each (peak, &peaks) {
        bool is_merged = false;
        for (size_t i = 0; i < fewer.count && !is_merged; i++) {
            Peak reversed = *peak;
            is_merged = merge_if_close(dominance, &fewer.items[i], peak);
            if (!is_merged && (is_merged = merge_if_close(dominance, &reversed, &fewer.items[i])))
                fewer.items[i] = reversed;
        }
        if (!is_merged)
            array_push(dominance->amounts->arena, &fewer, *peak);
    }
    merge_peaks_between(dominance, &fewer);
    return fewer;
}

void put_peaks(Buffer *out, Amounts *amounts, Peaks peaks, const char *separator) {
    put_text(out, peaks.count > 1 ? "max(" : peaks.count ? "" : "0");
    array_each (peak, &peaks) {
        put_text(out, peak == peaks.items ? "" : separator);
        put_amount(out, amounts, peak->bound);
    }
    put_text(out, peaks.count > 1 ? ")" : "");
}

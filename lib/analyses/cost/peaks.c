#include "analyses/cost/peaks.h"

enum { MOST_PEAKS = 64 };

// The comparison at typical sizes rules out most pairs without a proof.
static bool hides(Dominance *dominance, const Peak *greater, const Peak *lesser) {
    return greater->typical >= lesser->typical &&
           dominates(dominance, greater->bound, 1, lesser->bound, NULL);
}

static Peak merged(Dominance *dominance, Peak kept, const Peak *other) {
    Amount excess = {0};
    dominates(dominance, kept.bound, 1, other->bound, &excess);
    amount_add(dominance->amounts, &excess, kept.bound, 1);
    return (Peak){kept.live, excess, amount_typical(excess), kept.site};
}

void add_peak(Dominance *dominance, Peaks *peaks, Peak peak) {
    Amounts *amounts = dominance->amounts;
    peak.typical = amount_typical(peak.bound);
    array_each (kept, peaks) {
        if (kept->bound.is_unknown)
            return;
        if (!hides(dominance, kept, &peak))
            continue;
        // The next op is likely to be hidden by the same peak.
        Peak front = *kept;
        *kept = peaks->items[0];
        peaks->items[0] = front;
        return;
    }
    size_t count = 0;
    array_each (kept, peaks) {
        if (!hides(dominance, &peak, kept))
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

static bool merge_if_close(Dominance *dominance, Peak *kept, const Peak *other) {
    const double most_share = 1.0499;
    if (other->typical > most_share * kept->typical)
        return false;
    Peak both = merged(dominance, *kept, other);
    if (both.bound.is_unknown || both.typical > most_share * kept->typical ||
        !dominates(dominance, both.live, most_share, both.bound, NULL))
        return false;
    *kept = both;
    return true;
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
    return fewer;
}

void put_peaks(Buffer *out, Amounts *amounts, Peaks peaks) {
    put_text(out, peaks.count > 1 ? "max(" : peaks.count ? "" : "0");
    array_each (peak, &peaks) {
        put_text(out, peak == peaks.items ? "" : ", ");
        put_amount(out, amounts, peak->bound);
    }
    put_text(out, peaks.count > 1 ? ")" : "");
}

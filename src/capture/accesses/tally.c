#include "capture/accesses/tally.h"

#include <xxhash.h>

#include "base/array.h"
#include "base/sort.h"

enum { FEWEST_FOR_ESTIMATE = 6, FEWEST_PAIRS = 28, SIGNIFICANT_BITS = 4 };
// No program has a longer gap or stride, and sums of these cannot overflow.
#define FARTHEST_BYTES (UINT64_C(1) << 48)

static size_t count_kept(const struct access_tally *tally)
{
    return MINIMUM(tally->samples, TALLY_MOST_KEPT);
}

static uint32_t hash_of(uint64_t number)
{
    return (uint32_t)XXH3_64bits(&number, sizeof number);
}

static void compare_threads(struct access_tally *tally, struct visit visit)
{
    if (tally->latest.tid != visit.tid)
        tally->latest_of_other = tally->latest;
    tally->latest = visit;
    if (!tally->latest_of_other.tid)
        return;
    uint64_t other = tally->latest_of_other.runtime_address;
    tally->sharing.compared++;
    tally->sharing.same_line +=
        other / ACCESS_LINE_BYTES == visit.runtime_address / ACCESS_LINE_BYTES;
    tally->sharing.same_address += other == visit.runtime_address;
}

void access_tally_add(struct access_tally *tally, uint32_t tid, struct sighting sighting)
{
    compare_threads(tally, (struct visit){tid, sighting.runtime_address});
    tally->crossings +=
        sighting.runtime_address % ACCESS_LINE_BYTES + tally->size > ACCESS_LINE_BYTES;
    struct kept_sighting fresh = {map_pair(hash_of(tid), hash_of(tally->samples)), sighting};
    size_t place = tally->samples < TALLY_MOST_KEPT ? tally->samples : tally->highest;
    if (tally->samples++ >= TALLY_MOST_KEPT && fresh.rank >= tally->kept[place].rank)
        return;
    tally->kept[place] = fresh;
    for (size_t i = 0; i < count_kept(tally); i++)
        if (tally->kept[i].rank > tally->kept[tally->highest].rank)
            tally->highest = i;
}

// Returns how many the thread with the most has.
static size_t sort_one_thread(const struct access_tally *tally, uint64_t *addresses)
{
    size_t most = 0;
    for (size_t i = 0; i + most < count_kept(tally); i++) {
        uint64_t found[TALLY_MOST_KEPT];
        size_t count = 0;
        for (size_t j = i; j < count_kept(tally); j++)
            if (tally->kept[j].rank >> 32 == tally->kept[i].rank >> 32)
                found[count++] = tally->kept[j].sighting.runtime_address;
        if (count > most) {
            memcpy(addresses, found, count * sizeof *found);
            most = count;
        }
    }
    sort_u64(addresses, most);
    return most;
}

static uint64_t round_estimate(uint64_t number)
{
    int spare_bits = 64 - __builtin_clzll(number) - SIGNIFICANT_BITS;
    return spare_bits > 0 ? ((number >> (spare_bits - 1)) + 1) >> 1 << spare_bits : number;
}

// The highest address less the lowest would count the void between two small arrays, or up to one
// stray pointer. So no gap between neighbours counts for much more than the usual one, and where
// most samples share their line with another, there are few lines but those that were seen.
static uint64_t estimate_span(const struct access_tally *tally)
{
    uint64_t addresses[TALLY_MOST_KEPT];
    size_t count = sort_one_thread(tally, addresses);
    if (count < FEWEST_FOR_ESTIMATE)
        return 0;
    uint64_t gaps[TALLY_MOST_KEPT];
    size_t line_count = 1;
    for (size_t i = 1; i < count; i++) {
        gaps[i - 1] = MINIMUM(addresses[i] - addresses[i - 1], FARTHEST_BYTES);
        line_count += addresses[i] / ACCESS_LINE_BYTES != addresses[i - 1] / ACCESS_LINE_BYTES;
    }
    sort_u64(gaps, count - 1);
    uint64_t longest = MAXIMUM(4 * gaps[(count - 2) * 3 / 4], ACCESS_LINE_BYTES);
    uint64_t sum = 0;
    for (size_t i = 0; i + 1 < count; i++)
        sum += MINIMUM(gaps[i], longest);
    // The samples fall short of each end by one gap.
    uint64_t span = sum * (count + 1) / (count - 1) + MAXIMUM(tally->size, 1U);
    return round_estimate(2 * line_count <= count ? MINIMUM(span, line_count * ACCESS_LINE_BYTES)
                                                  : span);
}

// Samples fall evenly along a loop. The highest few are left out, as they may be of another run.
static uint64_t estimate_rounds(const struct access_tally *tally)
{
    uint64_t left[TALLY_MOST_KEPT];
    size_t count = 0;
    for (size_t i = 0; i < count_kept(tally); i++)
        if (tally->kept[i].sighting.rounds_left)
            left[count++] = tally->kept[i].sighting.rounds_left;
    if (count < FEWEST_FOR_ESTIMATE || 2 * count <= count_kept(tally))
        return 0;
    sort_u64(left, count);
    size_t rank = count * 7 / 8;
    return round_estimate(left[rank - 1] * (count + 1) / rank);
}

static uint8_t find_alignment(const struct access_tally *tally)
{
    uint8_t alignment = ACCESS_LINE_BYTES;
    for (;; alignment /= 2) {
        size_t aligned = 0;
        for (size_t i = 0; i < count_kept(tally); i++)
            aligned += tally->kept[i].sighting.runtime_address % alignment == 0;
        if (4 * aligned > 3 * count_kept(tally))
            return alignment;
    }
}

static bool has_stride(const struct sighting *sighting)
{
    return sighting->has_stride &&
           (uint64_t)sighting->stride_bytes + FARTHEST_BYTES < 2 * FARTHEST_BYTES;
}

// Whether the address rises, or falls, with the loop's counter in nine of ten pairs of samples.
static bool is_ordered(const struct access_tally *tally)
{
    size_t pairs = 0;
    size_t rising = 0;
    for (size_t i = 0; i < count_kept(tally); i++) {
        for (size_t j = 0; j < count_kept(tally); j++) {
            const struct sighting *early = &tally->kept[i].sighting;
            const struct sighting *late = &tally->kept[j].sighting;
            if (late->rounds_left && early->rounds_left > late->rounds_left) {
                pairs++;
                rising += late->runtime_address > early->runtime_address;
            }
        }
    }
    // A short loop has few places to tell apart, and one stray sample would make most pairs.
    size_t all = count_kept(tally) * (count_kept(tally) - 1) / 2;
    return pairs >= FEWEST_PAIRS && 10 * pairs >= 9 * all &&
           10 * MINIMUM(rising, pairs - rising) <= pairs;
}

static int64_t median_stride(const struct access_tally *tally)
{
    uint64_t strides[TALLY_MOST_KEPT];
    size_t count = 0;
    for (size_t i = 0; i < count_kept(tally); i++)
        if (has_stride(&tally->kept[i].sighting))
            strides[count++] = (uint64_t)tally->kept[i].sighting.stride_bytes + FARTHEST_BYTES;
    sort_u64(strides, count);
    return count ? (int64_t)(strides[count / 2] - FARTHEST_BYTES) : 0;
}

static void find_pace(const struct access_tally *tally, struct access_summary *summary)
{
    const struct kept_sighting *end = tally->kept + count_kept(tally);
    size_t known = 0;
    for (const struct kept_sighting *one = tally->kept; one < end; one++)
        known += has_stride(&one->sighting);
    if (2 * known <= count_kept(tally)) {
        summary->pace = is_ordered(tally) ? PACE_ORDERED : PACE_UNKNOWN;
        return;
    }
    summary->pace = PACE_VARIED;
    summary->stride_bytes = median_stride(tally);
    for (const struct kept_sighting *one = tally->kept; one < end; one++) {
        size_t alike = 0;
        for (const struct kept_sighting *other = one; other < end; other++)
            alike += has_stride(&other->sighting) &&
                     other->sighting.stride_bytes == one->sighting.stride_bytes;
        if (2 * alike > known) {
            summary->pace = PACE_STEADY;
            summary->stride_bytes = one->sighting.stride_bytes;
            return;
        }
    }
}

struct access_summary access_tally_summarize(const struct access_tally *tally)
{
    struct access_summary summary = {
        .samples = tally->samples,
        .crossings = tally->crossings,
        .span_bytes = estimate_span(tally),
        .alignment = find_alignment(tally),
        .rounds = estimate_rounds(tally),
        .sharing = tally->sharing,
    };
    find_pace(tally, &summary);
    return summary;
}

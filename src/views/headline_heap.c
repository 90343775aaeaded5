// The headline of a malloc trace. It is of malloc's heap, whatever the query.
#include "base/map.h"
#include "base/quantity.h"
#include "views/estimates.h"
#include "views/headline.h"

enum { FEWEST_FOR_A_RATE = 1000 };

static size_t count_allocating_pids(const struct profile *profile)
{
    CLEANUP(map_deinit) struct map pids = {0};
    for (process_id id = 1; id < arrlenu(profile->heaps->process_bytes); id++)
        map_put(&pids, profile->processes[id].pid, 1);
    return pids.count;
}

static void describe_live(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct heap *heap = &profile->heaps[HEAP_MALLOC];
    const struct heap_totals *totals = &index->heaps[HEAP_MALLOC];
    bool is_whole = profile->run.is_whole_run && profile->run.complete;
    buffer_format(
        text, " %s peaked at %s%s%s after %s, and ",
        count_allocating_pids(profile) > 1 ? "Together, the heaps of its processes" : "Its heap",
        estimates_about(heap), quantity_bytes(totals->peak_bytes).text,
        estimates_whole_basis(index, "peak-bytes").text, quantity_duration(totals->peak_ns).text);
    if (!totals->leaked.count)
        buffer_format(text, "every %sblock was freed.",
                      heap->sample_bytes ? "sampled "
                      : is_whole         ? ""
                                         : "traced ");
    else
        buffer_format(text, "%s%s in %s%s %s.", estimates_about(heap),
                      quantity_bytes(totals->leaked.bytes).text,
                      estimates_count(heap, totals->leaked.count, "block").text,
                      estimates_whole_basis(index, "leaked-bytes").text,
                      is_whole ? "was never freed" : "was not seen to be freed");
}

static void describe_churn(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct heap *heap = &profile->heaps[HEAP_MALLOC];
    const struct heap_totals *totals = &index->heaps[HEAP_MALLOC];
    uint64_t count = totals->allocated.count;
    buffer_format(text, " It made %s%s%s of %s in all", estimates_about(heap),
                  estimates_count(heap, count, "allocation").text,
                  estimates_whole_basis(index, "allocs").text,
                  quantity_bytes(totals->allocated.bytes).text);
    if (count >= FEWEST_FOR_A_RATE && profile->run.recorded_ns) {
        double rate = (double)count * NS_PER_SECOND / (double)profile->run.recorded_ns;
        buffer_format(text, " (%s a second)",
                      quantity_count(quantity_round((uint64_t)MINIMUM(rate, 0x1p62))).text);
    }
    buffer_format(text, ", and freed %s of them within 1 ms.",
                  quantity_share(totals->short_lived.count, count).text);
}

void headline_describe_heap(const struct profile_index *index, const char *title,
                            struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct run *run = &profile->run;
    buffer_format(text, run->is_whole_run ? "%s ran %s under tracing." : "%s was traced for %s.",
                  title, quantity_duration(run->recorded_ns).text);
    if (!heap_block_count(profile->heaps)) {
        buffer_format(text, " No call of malloc was %s.",
                      profile->heaps->sample_bytes ? "sampled" : "seen");
        return;
    }
    describe_live(index, text);
    describe_churn(index, text);
}

// The headline of a malloc trace. It is of malloc's heap, whatever the query, and names the others
// where they would else pass for clean.
#include "base/map.h"
#include "base/quantity.h"
#include "model/members.h"
#include "views/estimates.h"
#include "views/headline.h"
#include "views/run_words.h"

enum { FEWEST_FOR_A_RATE = 1000 };

static size_t count_allocating_pids(const struct profile *profile)
{
    CLEANUP(map_deinit) struct map pids = {0};
    for (process_id id = 1; id < arrlenu(profile->heaps->process_bytes); id++)
        map_put(&pids, members_task_key(profile, id, profile->processes[id].pid), 1);
    return pids.count;
}

static void describe_peak(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct heap_totals *totals = &index->heaps[HEAP_MALLOC];
    bool has_several = count_allocating_pids(profile) > repeats_count(profile);
    buffer_format(text, " %s peaked at %s%s%s",
                  has_several ? "Together, the heaps of its processes" : "Its heap",
                  estimates_about(&profile->heaps[HEAP_MALLOC]),
                  quantity_bytes(totals->peak_bytes).text,
                  estimates_whole_basis(index, "peak-bytes").text);
    if (repeats_count(profile) > 1)
        buffer_format(text, " in run %zu, and over all runs ",
                      array_count_up_to(profile->repeats, start_ns, totals->peak_ns));
    else
        buffer_format(text, " after %s, and ", quantity_duration(totals->peak_ns).text);
}

static void describe_live(const struct profile_index *index, struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct heap *heap = &profile->heaps[HEAP_MALLOC];
    const struct heap_totals *totals = &index->heaps[HEAP_MALLOC];
    bool is_whole = profile->run.is_whole_run && profile->run.complete;
    describe_peak(index, text);
    if (!totals->leaked.count && heap->sample_bytes)
        buffer_format(text,
                      "every sampled block of it was freed, though a leak of up to about %s could "
                      "have been missed.",
                      estimates_most_missed(heap).text);
    else if (!totals->leaked.count)
        buffer_format(text, "every %sblock of it was freed.", is_whole ? "" : "traced ");
    else
        buffer_format(text, "%s%s in %s%s %s.", estimates_about(heap),
                      quantity_bytes(totals->leaked.bytes).text,
                      estimates_count(heap, totals->leaked.count, "block").text,
                      estimates_whole_basis(index, "leaked-bytes").text,
                      is_whole ? "was never freed" : "was not seen to be freed");
    if (totals->leaked.bytes / repeats_count(profile) > totals->peak_bytes)
        buffer_append_string(
            text, " That is more than the peak, as it adds up programs that ran in turn.");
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

static void describe_mappings(const struct heap_totals *totals, struct buffer *text)
{
    if (!totals->peak_bytes)
        return;
    buffer_format(text, " Its anonymous mappings peaked at %s",
                  quantity_bytes(totals->peak_bytes).text);
    if (totals->leaked.bytes)
        buffer_format(text, ", and %s stayed mapped", quantity_bytes(totals->leaked.bytes).text);
    buffer_append_string(text, ".");
}

// Pools may lie in each other, so only the one that left most gets a figure.
static void describe_pools(const struct profile_index *index, struct buffer *text)
{
    const struct heap *heaps = index->profile->heaps;
    size_t leaking = 0, worst = HEAP_FIRST_POOL;
    for (size_t pool = HEAP_FIRST_POOL; pool < arrlenu(heaps); pool++) {
        leaking += index->heaps[pool].leaked.bytes > 0;
        worst = index->heaps[pool].leaked.bytes > index->heaps[worst].leaked.bytes ? pool : worst;
    }
    if (leaking)
        buffer_format(text, " The pool '%s' left %s%s unfreed", heaps[worst].name,
                      estimates_about(&heaps[worst]),
                      quantity_bytes(index->heaps[worst].leaked.bytes).text);
    if (leaking > 1)
        buffer_format(text, ", and %s left some too", quantity_of(leaking - 1, "other").text);
    if (leaking)
        buffer_append_string(text, ".");
    else if (arrlenu(heaps) > HEAP_FIRST_POOL && !heap_block_count(heaps))
        buffer_format(text, " It used %s.",
                      quantity_of(arrlenu(heaps) - HEAP_FIRST_POOL, "pool").text);
}

void headline_describe_heap(const struct profile_index *index, const char *title,
                            struct buffer *text)
{
    const struct profile *profile = index->profile;
    const struct run *run = &profile->run;
    if (repeats_count(profile) > 1)
        run_words_describe(profile, title, " under tracing", text);
    else
        buffer_format(text,
                      run->is_whole_run ? "%s ran %s under tracing." : "%s was traced for %s.",
                      title, quantity_duration(run->recorded_ns).text);
    if (heap_block_count(profile->heaps)) {
        describe_live(index, text);
        describe_churn(index, text);
    } else {
        buffer_format(text, " No call of malloc was %s.",
                      profile->heaps->sample_bytes ? "sampled" : "seen");
    }
    if (arrlenu(profile->heaps) > HEAP_MAPPINGS && !index->heaps[HEAP_MALLOC].leaked.count)
        describe_mappings(&index->heaps[HEAP_MAPPINGS], text);
    describe_pools(index, text);
}

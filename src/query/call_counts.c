#include "query/call_counts.h"

#include <math.h>

struct sum {
    uint64_t count;
    double variance;
    double bias;
};

// What the rows and the frames say of a function.
struct evidence {
    bool has_frame;
    bool is_inlined;
    bool has_entry;
    bool has_missed;
    enum entry_state worst;
    struct sum sums[ENTRY_OF_PART + 1];
};

static function_id innermost_function(const struct names *names, frame_id frame)
{
    return names->locations[names->frame_locations[frame]].function;
}

// The sites of a frame come together, from the innermost.
static bool is_inlined_site(const struct profile_index *index, site_id site)
{
    return site + 1 < arrlenu(index->site_frames) && index->site_frames[site] != FRAME_TRUNCATED &&
           index->site_frames[site + 1] == index->site_frames[site];
}

// Its rows of counts are those of the query's run, or else all.
static struct repeat choose_rows(const struct analysis *analysis)
{
    const struct profile *profile = analysis->index->profile;
    return analysis->query->run ? repeats_get(profile, analysis->query->run - 1)
                                : (struct repeat){.end_call_count = arrlenu(profile->call_counts)};
}

static struct evidence *gather(const struct profile_index *index, struct repeat rows,
                               bool *is_module_counted)
{
    const struct profile *profile = index->profile;
    struct evidence *all = ALLOCATE(struct evidence, index->by_function.count);
    for (site_id site = SITE_NO_CALLER + 1; site < arrlenu(index->site_frames); site++) {
        struct evidence *evidence = &all[index->by_function.of_site[site]];
        evidence->has_frame = true;
        evidence->is_inlined |= is_inlined_site(index, site);
    }
    array_each (entry, profile->call_entries) {
        struct evidence *evidence = &all[names_outermost_function(&profile->names, entry->frame)];
        evidence->has_entry = is_module_counted[profile->frames[entry->frame].module] = true;
        evidence->worst = MAXIMUM(evidence->worst, entry->state);
    }
    for (size_t i = rows.first_call_count; i < rows.end_call_count; i++) {
        const struct call_count *row = &profile->call_counts[i];
        struct call_entry entry = profile->call_entries[row->entry];
        struct evidence *evidence = &all[names_outermost_function(&profile->names, entry.frame)];
        evidence->has_missed |= row->has_missed;
        if (entry.state > ENTRY_OF_PART)
            continue;
        struct sum *sum = &evidence->sums[entry.state];
        sum->count += row->count;
        sum->variance += (double)row->deviation * (double)row->deviation;
        sum->bias += (double)row->bias;
    }
    return all;
}

// A function may call its part, and an inlined copy of it may too, so their sum would be too high.
static bool goes_by_part(const struct evidence *evidence)
{
    return evidence->sums[ENTRY_OF_PART].count > evidence->sums[ENTRY_COUNTED].count;
}

static struct function_calls judge(const struct evidence *evidence, bool is_module_counted)
{
    if (!is_module_counted)
        return (struct function_calls){CALLS_OTHER_MODULE};
    if (!evidence->has_entry)
        return (struct function_calls){evidence->is_inlined ? CALLS_ONLY_INLINED : CALLS_NO_ENTRY};
    if (evidence->worst > ENTRY_OF_PART)
        return (struct function_calls){CALLS_NOT_PATCHED, evidence->worst};
    struct sum sum = evidence->sums[goes_by_part(evidence) ? ENTRY_OF_PART : ENTRY_COUNTED];
    enum calls_kind kind = evidence->is_inlined && !sum.count ? CALLS_ONLY_INLINED
                           : evidence->has_missed   ? (sum.count ? CALLS_JOINED_LATE : CALLS_MISSED)
                           : goes_by_part(evidence) ? CALLS_OF_PART
                           : evidence->is_inlined   ? CALLS_ALSO_INLINED
                                                    : CALLS_ALL;
    return (struct function_calls){kind, .count = sum.count,
                                   .margin =
                                       (uint64_t)fmin(2 * sqrt(sum.variance) + sum.bias, 0x1p62)};
}

static struct function_calls judge_by_branches(const struct evidence *evidence)
{
    if (!evidence->has_entry)
        return (struct function_calls){evidence->is_inlined ? CALLS_ONLY_INLINED
                                                            : CALLS_IN_NO_RECORD};
    struct function_calls calls = judge(evidence, true);
    calls.is_from_branches = true;
    return calls;
}

struct cost *call_counts_costs(const struct analysis *analysis)
{
    const struct profile_index *index = analysis->index;
    struct grouping called = {.count = index->by_function.count};
    for (site_id site = 0; site < arrlenu(index->site_frames); site++)
        arrput(called.of_site, is_inlined_site(index, site) ? FUNCTION_TRUNCATED
                                                            : index->by_function.of_site[site]);
    struct cost *costs = analysis_costs(analysis, &called);
    arrfree(called.of_site);
    return costs;
}

static void add_costs(struct call_counts *counts, const struct analysis *analysis)
{
    AUTO_FREE struct cost *costs = call_counts_costs(analysis);
    for (function_id id = FIRST_STORED_FUNCTION; id < analysis->index->by_function.count; id++)
        counts->functions[id].cost = costs[id];
}

static int compare_callers(const void *left, const void *right)
{
    const struct caller_calls *a = left;
    const struct caller_calls *b = right;
    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->caller, b->caller);
}

static void add_callers(struct call_counts *counts, const struct profile *profile,
                        struct repeat rows, const struct evidence *evidence)
{
    for (size_t i = rows.first_call_count; i < rows.end_call_count; i++) {
        const struct call_count *row = &profile->call_counts[i];
        struct call_entry entry = profile->call_entries[row->entry];
        function_id function = names_outermost_function(&profile->names, entry.frame);
        if (!row->count || !call_counts_knows(&counts->functions[function]) ||
            (entry.state == ENTRY_OF_PART) != goes_by_part(&evidence[function]))
            continue;
        function_id caller =
            row->caller ? innermost_function(&profile->names, row->caller) : FUNCTION_NO_CALLER;
        uint64_t *sum = map_slot(&counts->by_pair, map_pair(function, caller));
        if (!*sum)
            arrput(counts->callers, ((struct caller_calls){function, caller}));
        *sum = MAXIMUM(*sum + row->count, *sum);
    }
    array_each (pair, counts->callers)
        pair->count = map_get(&counts->by_pair, map_pair(pair->function, pair->caller));
    array_sort(counts->callers, compare_callers);
}

void call_counts_init(struct call_counts *counts, const struct analysis *analysis)
{
    const struct profile_index *index = analysis->index;
    const struct profile *profile = index->profile;
    *counts = (struct call_counts){ALLOCATE(struct function_calls, index->by_function.count)};
    AUTO_FREE bool *is_counted = ALLOCATE(bool, arrlenu(profile->modules));
    AUTO_FREE struct evidence *evidence = gather(index, choose_rows(analysis), is_counted);
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++)
        if (evidence[id].has_frame && profile->calls_are_from_branches)
            counts->functions[id] = judge_by_branches(&evidence[id]);
        else if (evidence[id].has_frame && !index_is_marker(index, id) &&
                 index_module_of(index, id)->kind != MODULE_KERNEL)
            counts->functions[id] =
                judge(&evidence[id], is_counted[profile->names.functions[id].module]);
    for (function_id id = 0; profile->has_shared_totals && id < index->by_function.count; id++)
        if (counts->functions[id].kind == CALLS_NO_ENTRY)
            counts->functions[id].kind = CALLS_IN_NO_ARC;
    if (!call_counts_are_wider(analysis))
        add_costs(counts, analysis);
    if (profile->run.counts_callers)
        add_callers(counts, profile, choose_rows(analysis), evidence);
}

void call_counts_deinit(struct call_counts *counts)
{
    free(counts->functions);
    arrfree(counts->callers);
    map_deinit(&counts->by_pair);
    *counts = (struct call_counts){0};
}

bool call_counts_are_wider(const struct analysis *analysis)
{
    struct query within_run = *analysis->query;
    within_run.run = 0;
    return query_has_filters(&within_run) || analysis->drops_stacks;
}

const char *call_counts_reason(const struct function_calls *calls)
{
    static const char *const of_kind[CALLS_KIND_COUNT] = {
        [CALLS_ALSO_INLINED] = "also inlined: only its out-of-line calls are counted",
        [CALLS_OF_PART] = "split by the compiler: only the calls of one part are counted",
        [CALLS_JOINED_LATE] = "it could also run unpatched, so calls may be missing",
        [CALLS_MISSED] = "no call was seen, but it could also run unpatched",
        [CALLS_ONLY_INLINED] = "inlined",
        [CALLS_NO_ENTRY] = "a stub, or no symbol marks its start",
        [CALLS_OTHER_MODULE] = "not in a counted module",
        [CALLS_IN_NO_ARC] = "built without -pg, or called only from outside the program",
        [CALLS_IN_NO_RECORD] = "no branch record shows a call of it",
    };
    static const char *const of_state[ENTRY_STATE_COUNT] = {
        [ENTRY_TOO_SHORT] = "too short to patch",
        [ENTRY_JUMPED_INTO] = "a jump or a return may land in its first bytes",
        [ENTRY_IS_LOOP] = "it starts with a loop",
        [ENTRY_IMMOVABLE] = "its first instructions cannot be moved",
        [ENTRY_IS_CHOOSER] = "an ifunc: its calls count under the variant it picks",
        [ENTRY_NOT_CALLED] = "not entered by a call",
        [ENTRY_UNWRITABLE] = "its first bytes cannot be written safely",
        [ENTRY_IS_CHANGED] = "something else has patched it",
    };
    if (calls->kind == CALLS_ALL && calls->margin)
        return calls->is_from_branches ? "estimated from branch records"
                                       : "estimated: too hot to count all the time";
    return calls->kind == CALLS_NOT_PATCHED ? of_state[calls->state] : of_kind[calls->kind];
}

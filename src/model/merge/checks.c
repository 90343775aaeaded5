// Refuses what has no meaning when it is merged.
#include "model/merge/state.h"

struct error *merger_check(const struct profile *part, const char *name)
{
    if (!part->series)
        return error_advise(error_new("%s is cut off or damaged before its first event", name),
                            "Copy it again, or record again.");
    if (repeats_count(part) > 1)
        return error_advise(
            error_new("%s holds repeated runs, which lie end to end and not at their times", name),
            "Record without --repeat, or compare them with `dogfish diff`.");
    if (profile_has_sums(part) || !part->run.started_unix_ns)
        return error_advise(error_new("%s does not tell when its events happened", name),
                            "Record without --simulate.");
    if (MAXIMUM(absorb_find_end_ns(part), part->run.elapsed_ns) > MERGE_LONGEST_NS)
        return error_advise(error_new("%s lasts for decades", name), "Record again.");
    return NULL;
}

static bool is_same_series(const struct series *a, const struct series *b)
{
    return a->type == b->type && (a->type == SERIES_SAMPLES || strcmp(a->name, b->name) == 0);
}

size_t merge_find_series(const struct profile *profile, const struct series *series)
{
    size_t row = 0;
    while (row < arrlenu(profile->series) && !is_same_series(&profile->series[row], series))
        row++;
    return row;
}

static bool is_same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

// With one preset, an engine may still see types of spans that another does not.
static bool has_series_of(const struct profile *profile, const struct profile *other)
{
    bool is_same_preset = is_same_text(profile->run.preset, other->run.preset);
    array_each (series, other->series)
        if (merge_find_series(profile, series) == arrlenu(profile->series) &&
            !(is_same_preset && series_has_spans(series) && series->type != SERIES_RUNS))
            return false;
    return true;
}

static bool reads_alike(const struct profile *a, const struct profile *b)
{
    if (arrlenu(a->readings.events) != arrlenu(b->readings.events) ||
        a->run.reads_per_cpu != b->run.reads_per_cpu)
        return false;
    for (size_t i = 0; i < arrlenu(a->readings.events); i++) {
        const struct read_event *left = &a->readings.events[i], *right = &b->readings.events[i];
        if (strcmp(left->name, right->name) != 0 ||
            (!left->reason && !right->reason && left->scale != right->scale))
            return false;
    }
    return true;
}

struct error *merge_check_kind(const struct merge_part *first, const struct merge_part *part)
{
    const struct profile *a = &first->profile, *b = &part->profile;
    if (has_series_of(a, b) && has_series_of(b, a) && reads_alike(a, b) && !a->heaps == !b->heaps &&
        !a->series->period_ns == !b->series->period_ns &&
        a->run.counts_calls == b->run.counts_calls)
        return NULL;
    AUTO_FREE char *presets =
        is_same_text(a->run.preset, b->run.preset) || !a->run.preset || !b->run.preset
            ? memory_copy_string("")
            : memory_format(", of the presets %s and %s", a->run.preset, b->run.preset);
    return error_advise(error_new("cannot merge %s and %s: they hold different events%s",
                                  first->name, part->name, presets),
                        "Record them with the same preset and events, or open each alone.");
}

static struct error *check_ranks(const struct cluster *cluster)
{
    CLEANUP(map_deinit) struct map seen = {0};
    array_each (member, cluster->members) {
        if (!member->run.has_rank)
            continue;
        uint64_t *earlier = map_slot(&seen, member->run.rank);
        if (*earlier)
            return error_advise(error_new("%s and %s are both of rank %llu",
                                          cluster->members[*earlier - 1].name, member->name,
                                          (unsigned long long)member->run.rank),
                                "Leave one out. To compare two jobs, use `dogfish diff`.");
        *earlier = (uint64_t)(member - cluster->members) + 1;
    }
    return NULL;
}

// Ranks are told apart by their numbers, whatever their pids.
static bool may_share_processes(const struct cluster_member *a, const struct cluster_member *b)
{
    return a != b && !(a->run.has_rank && b->run.has_rank) && a->start_ns < b->end_ns &&
           b->start_ns < a->end_ns;
}

struct error *merge_check_doubles(const struct profile *profile)
{
    const struct cluster *cluster = &profile->cluster;
    TRY(check_ranks(cluster));
    CLEANUP(map_deinit) struct map seen = {0};
    array_each (member, cluster->members) {
        for (process_id id = member->first_process; id < member->end_process; id++) {
            uint32_t pid = profile->processes[id].pid;
            uint64_t *earlier = map_slot(&seen, map_pair(member->host, pid));
            if (*earlier && may_share_processes(&cluster->members[*earlier - 1], member))
                return error_advise(
                    error_new("%s and %s both hold pid %u of %s at the same time, which would "
                              "count twice",
                              cluster->members[*earlier - 1].name, member->name, pid,
                              cluster->hosts[member->host].name),
                    "Leave one out.");
            *earlier = (uint64_t)(member - cluster->members) + 1;
        }
    }
    return NULL;
}

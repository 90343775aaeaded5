#include "query/filter.h"

#include "base/array.h"
#include "base/parse.h"
#include "base/quantity.h"
#include "base/suggest.h"
#include "model/syscalls.h"
#include "query/cluster_filter.h"

// No type has more kinds.
enum { KIND_LIMIT = 2 * SYSCALL_LIMIT };

// `place` is the name of a host, or as in "rank-3".
static bool is_at(const struct profile *profile, const struct process *process, const char *place)
{
    const struct host *hosts = profile->cluster.hosts;
    return (hosts && strcmp(place, hosts[process->host].name) == 0) ||
           (process->has_rank && strcmp(place, quantity_print("rank-%u", process->rank).text) == 0);
}

// Clears the flag of each thread that none of `choices` names, by its own or its process's
// identity.
static struct error *narrow(const struct profile *profile, char *const *choices, bool by_process,
                            bool *threads)
{
    if (choices)
        TRY(filter_require_threads(profile));
    size_t count = arrlenu(profile->threads);
    AUTO_FREE bool *is_chosen = ALLOCATE(bool, count);
    array_each (choice, choices) {
        uint64_t number;
        const char *colon = strrchr(*choice, ':');
        bool is_number = parse_unsigned(colon ? colon + 1 : *choice, UINT32_MAX, &number);
        AUTO_FREE char *place = colon ? memory_copy_text(*choice, (size_t)(colon - *choice)) : NULL;
        struct suggestion suggestion = {.typed = *choice};
        bool is_found = false;
        for (thread_id id = 1; id < count; id++) {
            const struct thread *thread = &profile->threads[id];
            const struct process *process = &profile->processes[thread->process];
            const char *name = by_process ? process->name : thread->name;
            if (strcmp(name, *choice) == 0 ||
                (is_number && number == (by_process ? process->pid : thread->tid) &&
                 (!place || is_at(profile, process, place))))
                is_found = is_chosen[id] = true;
            suggestion_offer(&suggestion, name);
        }
        if (!is_found)
            return suggestion_advise(&suggestion,
                                     error_new("the recording has no %s '%s'",
                                               by_process ? "process" : "thread", *choice),
                                     by_process ? "`dogfish report --view processes` lists them."
                                                : "`dogfish report --view threads` lists them.");
    }
    for (thread_id id = 1; choices && id < count; id++)
        threads[id] &= is_chosen[id];
    return NULL;
}

// Sets the flag of each kind of the type that `name` is the name of. `flags` may be NULL.
static bool mark_kind(enum series_type type, const char *name, bool *flags)
{
    bool is_found = false;
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
        if (strcmp(series_kind_name(type, (uint16_t)kind).text, name) != 0)
            continue;
        is_found = true;
        if (flags)
            flags[kind] = true;
    }
    return is_found;
}

bool filter_has_kinds(const struct query *query, enum series_type type)
{
    array_each (name, query->kinds)
        if (mark_kind(type, *name, NULL))
            return true;
    return false;
}

static struct error *check_kind(const struct profile *profile, const char *name)
{
    if (profile->heaps)
        return mark_kind(SERIES_ORIGINS, name, NULL)
                   ? NULL
                   : error_advise(error_new("a malloc trace has no events of a kind '%s'", name),
                                  "Its kinds are malloc, calloc, realloc, aligned and new, and "
                                  "with `--heap mappings` mmap and brk.");
    for (enum series_type type = SERIES_SYSCALLS; type < SERIES_UNKNOWN; type++)
        if (profile_find_series(profile, type) && mark_kind(type, name, NULL))
            return NULL;
    return error_advise(
        error_new("the recording has no events of a kind '%s'", name),
        "A kind is a system call (`read`), a fault's (`zero-fill`) or a thread's "
        "state (`running`, `ready`, `asleep`). Calls and faults need `--preset "
        "system`, and states that or `wall`. Allocations (`calloc`) need `--preset malloc`.");
}

static struct error *narrow_kinds(struct sample_filter *filter, const struct profile *profile,
                                  const struct query *query)
{
    if (!query->kinds)
        return NULL;
    filter->kinds = ALLOCATE(bool, SPAN_UNFINISHED);
    array_each (name, query->kinds)
        if (!mark_kind(filter->series->type, *name, filter->kinds))
            TRY(check_kind(profile, *name));
    if (!series_has_spans(filter->series))
        filter->end = filter->first;
    return NULL;
}

struct error *filter_require_threads(const struct profile *profile)
{
    return profile->lacks_threads
               ? error_advise(error_new("the file does not tell processes or threads apart"),
                              "If they are the roots of its stacks, see `--view tree` and --focus.")
               : NULL;
}

struct error *filter_require_cpus(const struct profile *profile)
{
    if (profile_has_sums(profile))
        return error_advise(error_new("the profile holds sums, which are of no CPU"),
                            "`dogfish record`%s tells the CPUs.",
                            profile->is_only_names ? "" : " without --simulate");
    if (!profile->lacks_cpus)
        return NULL;
    if (profile->cluster.members)
        return error_advise(error_new("the hosts have too many CPUs to tell them apart"),
                            "Open the recordings of fewer hosts.");
    return error_advise(error_new("the samples do not say which CPU they were taken on"),
                        "Record with `perf record --sample-cpu`, or with `dogfish record`.");
}

// NULL if the query names none, or the profile has no such row.
static const struct repeat *find_run(const struct profile *profile, const struct query *query)
{
    bool has_row = query->run && query->run <= arrlenu(profile->repeats);
    return has_row ? &profile->repeats[query->run - 1] : NULL;
}

struct time_range filter_range(const struct profile *profile, const struct query *query)
{
    struct time_range range = {query->from_ns, query->has_end ? query->to_ns : UINT64_MAX};
    const struct repeat *run = find_run(profile, query);
    if (run)
        range = (struct time_range){MAXIMUM(range.from_ns, run->start_ns),
                                    MINIMUM(range.to_ns, run->end_ns)};
    range.to_ns = MAXIMUM(range.from_ns, range.to_ns);
    return range;
}

static struct error *choose_run(const struct profile *profile, const struct query *query,
                                bool *threads)
{
    if (query->run > repeats_count(profile))
        return error_advise(
            error_new("the recording has only %s", quantity_of(repeats_count(profile), "run").text),
            profile->repeats ? "`dogfish report --view runs` lists them."
                             : "`dogfish record --repeat N` makes more.");
    const struct repeat *run = find_run(profile, query);
    memset(threads, !run, arrlenu(profile->threads));
    threads[0] = true;
    if (run)
        memset(threads + run->first_thread, true, run->end_thread - run->first_thread);
    return NULL;
}

struct error *filter_init(struct sample_filter *filter, const struct profile *profile,
                          const struct series *series, const struct query *query)
{
    struct time_range range = filter_range(profile, query);
    *filter = (struct sample_filter){
        .series = series,
        .first = series_count_before(series, range.from_ns),
        .end = series_count_before(series, range.to_ns),
        .from_ns = range.from_ns,
        .to_ns = range.to_ns,
        .threads = ALLOCATE(bool, arrlenu(profile->threads)),
        .cpus = ALLOCATE(bool, PARSE_MAX_CPU + 1),
        .cover = query->cover,
    };
    if (profile_has_sums(profile) && (query->from_ns || query->has_end))
        return error_advise(error_usage("the profile holds sums, which have no time"),
                            "Leave out --from and --to.");
    if (query->has_end && query->to_ns <= query->from_ns)
        return error_usage("--to (%s) must come after --from (%s)",
                           quantity_duration(query->to_ns).text,
                           quantity_duration(query->from_ns).text);
    if (query->cpus)
        TRY(filter_require_cpus(profile));
    TRY(cluster_filter_choose_cpus(profile, query, filter->cpus));
    TRY(choose_run(profile, query, filter->threads));
    TRY(narrow_kinds(filter, profile, query));
    TRY(cluster_filter_narrow(profile, query, filter->threads));
    TRY(narrow(profile, query->processes, true, filter->threads));
    return narrow(profile, query->threads, false, filter->threads);
}

void filter_weigh_by_time(struct sample_filter *filter)
{
    size_t row = 0;
    while (row < filter->first && !filter_clip_ns(filter, row))
        row++;
    filter->first = row;
    filter->is_timed = true;
}

void filter_take_derived(struct sample_filter *filter, struct series series)
{
    filter->series = filter->derived = ALLOCATE(struct series, 1);
    *filter->derived = series;
    filter->first = 0;
    filter->end = series_count(&series);
    free(filter->kinds);
    filter->kinds = NULL;
}

void filter_deinit(struct sample_filter *filter)
{
    if (filter->derived)
        series_deinit(filter->derived);
    free(filter->derived);
    free(filter->threads);
    free(filter->cpus);
    free(filter->kinds);
}

// The facts of recordings that ran side by side.
#include "base/sort.h"
#include "model/engines.h"
#include "model/merge/state.h"

enum { MOST_TITLES = 3 };

enum rule {
    HIGHEST,
    LOWEST,
    ZERO,
    HOSTS_SUM, // of each host's highest
};

#define RULE(member, rule)                 \
    {                                      \
        offsetof(struct run, member), rule \
    }

// Any other count is a sum, and any other description is the first member's.
static const struct {
    size_t offset;
    enum rule rule;
} rules[] = {
    RULE(cpu_count, HOSTS_SUM),
    RULE(core_count, HOSTS_SUM),
    RULE(package_count, HOSTS_SUM),
    RULE(node_count, HOSTS_SUM),
    RULE(idle_ns, HOSTS_SUM),
    RULE(stolen_ns, HOSTS_SUM),
    RULE(peak_bytes_per_second, HOSTS_SUM),
    RULE(unwatched_cpus, HOSTS_SUM),
    RULE(queued_ns, HIGHEST),
    RULE(slowed_ns, HIGHEST),
    RULE(interval_ns, HIGHEST),
    RULE(lacks_perf_events, HIGHEST),
    RULE(target, HIGHEST),
    RULE(local_ranks, HIGHEST),
    RULE(frequency_hz, LOWEST),
    RULE(sees_kernel, LOWEST),
    RULE(per_cpu_timers, LOWEST),
    RULE(counts_callers, LOWEST),
    RULE(vector_bytes, LOWEST),
    RULE(has_rank, ZERO),
    RULE(rank, ZERO),
    RULE(dropped_ns, ZERO),
    RULE(dropped_pauses, ZERO),
    RULE(command_ns, ZERO),
    RULE(pairing, ZERO),
    RULE(planned_runs, ZERO),
    RULE(started_monotonic_ns, ZERO),
    RULE(time_offset_ns, ZERO),
    RULE(desk_offset_ns, ZERO),
    RULE(desk_error_ns, ZERO),
};

static uint64_t apply(const struct cluster *cluster, size_t offset, enum rule rule)
{
    AUTO_FREE uint64_t *by_host = ALLOCATE(uint64_t, arrlenu(cluster->hosts));
    uint64_t results[] = {[HIGHEST] = 0, [LOWEST] = UINT64_MAX, [ZERO] = 0, [HOSTS_SUM] = 0};
    array_each (member, cluster->members) {
        uint64_t value = *run_number(&member->run, &(struct run_field){.offset = offset});
        results[HIGHEST] = MAXIMUM(results[HIGHEST], value);
        results[LOWEST] = MINIMUM(results[LOWEST], value);
        results[HOSTS_SUM] += value - MINIMUM(value, by_host[member->host]);
        by_host[member->host] = MAXIMUM(by_host[member->host], value);
    }
    return results[rule];
}

// Ranks that are bound to CPUs each have their own, and others all have the same.
static uint64_t count_usable_cpus(const struct cluster *cluster)
{
    AUTO_FREE uint64_t *by_host = ALLOCATE(uint64_t, arrlenu(cluster->hosts));
    uint64_t sum = 0;
    array_each (member, cluster->members) {
        const struct run *run = &member->run;
        uint64_t spare = run->cpu_count - MINIMUM(run->cpu_count, by_host[member->host]);
        uint64_t more = run->usable_cpus ? MINIMUM(run->usable_cpus, spare) : spare;
        by_host[member->host] += more;
        sum += more;
    }
    return sum;
}

static void keep_if_shared(char **fact, const char *other)
{
    if (*fact && (!other || strcmp(*fact, other) != 0))
        memory_replace_string(fact, NULL);
}

static void add_runs(struct run *run, const struct cluster *cluster)
{
    array_each (member, cluster->members)
        run_add(run, &member->run, member == cluster->members);
    array_each (member, cluster->members) {
        const struct run *own = &member->run;
        if (own->engine && engine_traits_of(own)->merit < engine_traits_of(run)->merit)
            memory_replace_string(&run->engine, memory_copy_string(own->engine));
        // Files of this machine are opened only for what is wholly its own.
        keep_if_shared(&run->boot_id, own->boot_id);
        keep_if_shared(&run->job_id, own->job_id);
        run->complete &= !member->is_damaged;
        run->elapsed_ns = member == cluster->members ? 0 : run->elapsed_ns;
        run->elapsed_ns = MAXIMUM(run->elapsed_ns, member->end_ns);
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        *run_number(run, &(struct run_field){.offset = rules[i].offset}) =
            apply(cluster, rules[i].offset, rules[i].rule);
    run->usable_cpus = count_usable_cpus(cluster);
    run->started_unix_ns = cluster->members->run.started_unix_ns - cluster->members->start_ns;
    memory_replace_string(&run->desk_id, NULL);
}

// "client + server". No one command then stands for all.
static void join_titles(struct run *run, const struct cluster *cluster)
{
    CLEANUP(intern_deinit) struct intern_table seen = {0};
    AUTO_BUFFER struct buffer title = {0};
    size_t count = 0;
    array_each (member, cluster->members) {
        const char *own = member->run.title;
        if (own && intern_string(&seen, own) > count && count++ <= MOST_TITLES)
            buffer_format(&title, "%s%s", count > 1 ? " + " : "",
                          count > MOST_TITLES ? "more" : own);
    }
    if (count < 2)
        return;
    memory_replace_string(&run->title, buffer_take_text(&title));
    memory_replace_string(&run->command, NULL);
}

// A sum of CPU time that lacks a member would pass for that of all.
static bool knows_cpu_time(const struct merger *merger)
{
    array_each (part, merger->parts)
        if (!(*part)->profile.run.cpu_ns && (*part)->streams)
            return false;
    return true;
}

// Adds the times in which it was recording.
static void add_stretches(const struct cluster *whole, const struct merge_part *part,
                          struct pause **stretches)
{
    const struct profile *own = &part->profile;
    uint64_t end_ns = 0;
    for (size_t i = 0; i < arrlenu(own->cluster.members); i++)
        end_ns = MAXIMUM(end_ns, whole->members[part->first_member + i].end_ns);
    uint64_t start_ns = absorb_time(&part->to, 0, 0);
    uint64_t last_pause_ns =
        own->run.elapsed_ns - MINIMUM(own->run.elapsed_ns, own->run.recorded_ns);
    array_each (pause, own->pauses) {
        uint64_t until_ns = absorb_time(&part->to, 0, MINIMUM(pause->start_ns, MERGE_LONGEST_NS));
        arrput(*stretches, ((struct pause){start_ns, MINIMUM(until_ns, end_ns)}));
        start_ns = absorb_time(&part->to, 0, MINIMUM(pause->end_ns, MERGE_LONGEST_NS));
        last_pause_ns -= MINIMUM(last_pause_ns, pause->end_ns - pause->start_ns);
    }
    arrput(*stretches, ((struct pause){start_ns, end_ns - MINIMUM(end_ns, last_pause_ns)}));
}

// The whole is paused while no member is recording.
static void find_pauses(const struct merger *merger, struct profile *profile)
{
    AUTO_ARRAY struct pause *stretches = NULL;
    array_each (part, merger->parts)
        add_stretches(&profile->cluster, *part, &stretches);
    array_sort_by(stretches, start_ns);
    uint64_t reached_ns = 0;
    profile->run.recorded_ns = 0;
    array_each (stretch, stretches) {
        uint64_t start_ns = MAXIMUM(reached_ns, stretch->start_ns);
        if (stretch->end_ns <= start_ns)
            continue;
        if (start_ns > reached_ns)
            arrput(profile->pauses, ((struct pause){reached_ns, start_ns}));
        profile->run.recorded_ns += stretch->end_ns - start_ns;
        reached_ns = stretch->end_ns;
    }
}

void merge_facts(struct merger *merger)
{
    struct profile *profile = merger->absorber.profile;
    add_runs(&profile->run, &profile->cluster);
    join_titles(&profile->run, &profile->cluster);
    if (!knows_cpu_time(merger))
        profile->run.cpu_ns = profile->run.kernel_ns = 0;
    find_pauses(merger, profile);
    memory_replace_string(&profile->run.left_out_files,
                          merger->left_out.size ? buffer_take_text(&merger->left_out) : NULL);
}

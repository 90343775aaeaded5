#include "query/cluster_filter.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/parse.h"
#include "base/suggest.h"

static bool take_number(const char **text, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value <= INT32_MAX;
}

static bool take_range(const char **text, struct rank_range *range)
{
    if (!take_number(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return take_number(text, &range->last) && range->first <= range->last;
}

struct error *cluster_filter_parse_ranks(const char *text, struct rank_range **ranks)
{
    struct rank_range range;
    for (const char *next = text; take_range(&next, &range); next++) {
        arrput(*ranks, range);
        if (!*next)
            return NULL;
        if (*next != ',')
            break;
    }
    return error_advise(error_usage("'%s' is not a list of ranks", text), "Write it as 0,4-7.");
}

char *cluster_filter_spell_ranks(const struct rank_range *ranks)
{
    AUTO_BUFFER struct buffer text = {0};
    array_each (range, ranks) {
        buffer_format(&text, "%s%u", range == ranks ? "" : ",", range->first);
        if (range->last != range->first)
            buffer_format(&text, "-%u", range->last);
    }
    return memory_copy_string(buffer_text(&text));
}

struct error *cluster_filter_parse_hosts(const char *text, char ***hosts)
{
    for (const char *next = text;; next++) {
        const char *start = next;
        for (bool is_within = false; *next && (is_within || *next != ','); next++)
            is_within = *next == '[' || (is_within && *next != ']');
        if (next == start)
            return error_usage("it needs a name");
        arrput(*hosts, memory_copy_text(start, (size_t)(next - start)));
        if (!*next)
            return NULL;
    }
}

// `*pattern` is at a list in brackets. Both move past what matched.
static bool match_number(const char **pattern, const char **name)
{
    uint32_t number;
    if (!take_number(name, &number))
        return false;
    bool is_listed = false;
    do {
        struct rank_range range;
        ++*pattern;
        if (!take_range(pattern, &range))
            return false;
        is_listed |= range.first <= number && number <= range.last;
    } while (**pattern == ',');
    return is_listed && *(*pattern)++ == ']';
}

// The name's domain may be left out.
static bool match_host(const char *pattern, const char *name)
{
    if (strcmp(pattern, name) == 0)
        return true;
    bool is_address = isdigit((unsigned char)*name);
    while (*pattern)
        if (*pattern == '[' ? !match_number(&pattern, &name) : *pattern++ != *name++)
            return false;
    return !*name || (*name == '.' && !is_address);
}

static struct error *mark_hosts(const struct cluster *cluster, const char *pattern, bool *hosts)
{
    array_each (host, cluster->hosts) {
        if (strcmp(host->name, pattern) == 0) {
            hosts[host - cluster->hosts] = true;
            return NULL;
        }
    }
    struct suggestion suggestion = {.typed = pattern};
    bool is_found = false;
    array_each (host, cluster->hosts) {
        const char *after_user = strrchr(host->name, '@');
        if (match_host(pattern, after_user ? after_user + 1 : host->name))
            is_found = hosts[host - cluster->hosts] = true;
        suggestion_offer(&suggestion, host->name);
    }
    return is_found ? NULL
                    : suggestion_advise(&suggestion,
                                        error_new("the recording has no host '%s'", pattern),
                                        "`dogfish info` lists them.");
}

struct error *cluster_filter_choose_hosts(const struct profile *profile, const struct query *query,
                                          bool **hosts)
{
    size_t count = MAXIMUM(arrlenu(profile->cluster.hosts), (size_t)1);
    *hosts = ALLOCATE(bool, count);
    memset(*hosts, !query->hosts, count);
    array_each (pattern, query->hosts)
        TRY(mark_hosts(&profile->cluster, *pattern, *hosts));
    return NULL;
}

struct error *cluster_filter_choose_cpus(const struct profile *profile, const struct query *query,
                                         bool *cpus)
{
    AUTO_FREE bool *is_chosen = NULL;
    TRY(cluster_filter_choose_hosts(profile, query, &is_chosen));
    const struct host *hosts = profile->cluster.hosts;
    size_t count = profile->lacks_cpus ? 0 : arrlenu(hosts);
    for (size_t host = 0; host < MAXIMUM(count, 1U); host++) {
        uint32_t first = count ? hosts[host].first_cpu : 0;
        uint32_t end = host + 1 < count ? hosts[host + 1].first_cpu : PARSE_MAX_CPU + 1;
        bool passes = !count || is_chosen[host];
        memset(cpus + first, passes && !query->cpus, end - first);
        array_each (cpu, query->cpus)
            if (first + *cpu < end)
                cpus[first + *cpu] = passes;
    }
    return NULL;
}

// `ranks` is by row. A range may reach past the ranks that are there, but must have one of them.
static struct error *mark_ranks(const struct profile *profile, struct rank_range range, bool *ranks)
{
    const struct cluster *cluster = &profile->cluster;
    if (!cluster->ranks)
        return error_advise(error_new("the recording has no ranks"),
                            "Record under mpirun or srun, or with `dogfish -- mpirun ...`.");
    bool is_found = false;
    array_each (rank, cluster->ranks)
        if (range.first <= rank->number && rank->number <= range.last)
            is_found = ranks[rank - cluster->ranks] = true;
    if (is_found)
        return NULL;
    if (cluster->members && range.first < profile->run.job_size)
        return error_advise(
            error_new("the job has a rank %u, but its file is missing or was left out",
                      range.first),
            "If the hosts share no file system, copy the files of all into one folder. `dogfish "
            "info` lists the ranks that are here.");
    struct error *error =
        range.first == range.last
            ? error_new("the recording has no rank %u", range.first)
            : error_new("the recording has no rank from %u to %u", range.first, range.last);
    return error_advise(error, "`dogfish info` lists them.");
}

struct error *cluster_filter_narrow(const struct profile *profile, const struct query *query,
                                    bool *threads)
{
    if (!query->hosts && !query->ranks)
        return NULL;
    const struct cluster *cluster = &profile->cluster;
    AUTO_FREE bool *hosts = NULL;
    TRY(cluster_filter_choose_hosts(profile, query, &hosts));
    AUTO_FREE bool *ranks = ALLOCATE(bool, arrlenu(cluster->ranks) + 1);
    array_each (range, query->ranks)
        TRY(mark_ranks(profile, *range, ranks));
    for (thread_id id = 1; id < arrlenu(profile->threads); id++) {
        const struct process *process = &profile->processes[profile->threads[id].process];
        const struct rank *rank =
            process->has_rank ? cluster_find_rank(cluster, process->rank) : NULL;
        threads[id] &=
            hosts[process->host] && (!query->ranks || (rank && ranks[rank - cluster->ranks]));
    }
    return NULL;
}

#include "views/cluster_words.h"

#include "model/members.h"

enum { MOST_RANGES = 8 };

struct quantity cluster_words_extent(const struct profile *profile, const char *prefix)
{
    const struct cluster *cluster = &profile->cluster;
    size_t count = arrlenu(cluster->ranks);
    struct quantity size = quantity_count(profile->run.job_size);
    struct quantity hosts = quantity_of(arrlenu(cluster->hosts), "host");
    bool has_hosts = members_have_hosts(profile), lacks_some = count < profile->run.job_size;
    if (!count)
        return has_hosts ? quantity_print("%s%s", prefix, hosts.text) : (struct quantity){""};
    struct quantity ranks =
        !lacks_some  ? quantity_of(count, "rank")
        : count == 1 ? quantity_print("rank %u of %s", cluster->ranks->number, size.text)
                     : quantity_print("%s of %s ranks", quantity_count(count).text, size.text);
    return quantity_print("%s%s%s%s", prefix, ranks.text, has_hosts ? " on " : "",
                          has_hosts ? hosts.text : "");
}

void cluster_words_list_ranks(const uint32_t *numbers, struct buffer *text)
{
    size_t count = arrlenu(numbers);
    for (size_t first = 0, last = 0, ranges = 0; first < count; first = ++last) {
        if (ranges++ == MOST_RANGES) {
            buffer_format(text, " and %s more", quantity_count(count - first).text);
            return;
        }
        while (last + 1 < count && numbers[last + 1] == numbers[last] + 1)
            last++;
        buffer_format(text, "%s%u", first ? "," : "", numbers[first]);
        if (last > first)
            buffer_format(text, "-%u", numbers[last]);
    }
}

struct host_facts {
    const struct run *run; // of its first recording
    uint32_t *ranks;       // an array
};

// An array by host.
static struct host_facts *gather_hosts(const struct profile *profile)
{
    const struct cluster *cluster = &profile->cluster;
    struct host_facts *hosts = NULL;
    while (arrlenu(hosts) < MAXIMUM(arrlenu(cluster->hosts), 1U))
        arrput(hosts, (struct host_facts){&profile->run});
    for (size_t i = arrlenu(cluster->members); i-- > 0;)
        hosts[cluster->members[i].host].run = &cluster->members[i].run;
    array_each (rank, cluster->ranks)
        arrput(hosts[rank->host].ranks, rank->number);
    return hosts;
}

static void free_hosts(struct host_facts **hosts)
{
    array_each (host, *hosts)
        arrfree(host->ranks);
    arrfree(*hosts);
}

static char *describe_host(const struct host *host, struct host_facts facts)
{
    const struct run *run = facts.run;
    struct buffer text = {0};
    buffer_format(&text, "%s: ", host->name);
    if (facts.ranks) {
        buffer_append_string(&text, arrlenu(facts.ranks) > 1 ? "ranks " : "rank ");
        cluster_words_list_ranks(facts.ranks, &text);
        buffer_append_string(&text, "; ");
    }
    buffer_format(&text, "%s, %s of %s", run->kernel ? run->kernel : "unknown",
                  quantity_of(run->cpu_count, "core").text,
                  run->cpu_model ? run->cpu_model : "unknown");
    uint64_t size_ns = host->offset_ns < 0 ? -(uint64_t)host->offset_ns : (uint64_t)host->offset_ns;
    if (host->basis == CLOCK_MEASURED && size_ns > host->uncertainty_ns)
        buffer_format(&text, "; its wall clock is %s %s the first host's",
                      quantity_duration(size_ns).text, host->offset_ns < 0 ? "behind" : "ahead of");
    return buffer_take_text(&text);
}

char **cluster_words_describe_hosts(const struct profile *profile)
{
    if (!members_have_hosts(profile) && !profile->cluster.ranks)
        return NULL;
    CLEANUP(free_hosts) struct host_facts *hosts = gather_hosts(profile);
    char **lines = NULL;
    for (size_t i = 0; i < arrlenu(profile->cluster.hosts); i++)
        arrput(lines, describe_host(&profile->cluster.hosts[i], hosts[i]));
    return lines;
}

static void write_host(const struct host *host, struct host_facts facts, struct json *json)
{
    static const char *const bases[] = {
        [CLOCK_SHARED] = "shared",
        [CLOCK_MEASURED] = "measured",
        [CLOCK_SYNCHRONISED] = "synchronised",
        [CLOCK_UNBOUNDED] = "unbounded",
    };
    json_open(json, NULL, '{');
    json_text(json, "name", host->name);
    json_text(json, "kernel", facts.run->kernel);
    json_text(json, "cpu_model", facts.run->cpu_model);
    json_number(json, "cpu_count", facts.run->cpu_count);
    json_number(json, "first_cpu", host->first_cpu);
    json_text(json, "engine", facts.run->engine);
    json_text(json, "clock", bases[host->basis]);
    json_signed(json, "offset_ns", host->offset_ns);
    json_number(json, "ranks", arrlenu(facts.ranks));
    json_close(json, '}');
}

void cluster_words_write_json(const struct profile *profile, struct json *json)
{
    const struct cluster *cluster = &profile->cluster;
    CLEANUP(free_hosts) struct host_facts *hosts = gather_hosts(profile);
    json_open(json, "hosts", '[');
    for (size_t i = 0; i < arrlenu(cluster->hosts); i++)
        write_host(&cluster->hosts[i], hosts[i], json);
    json_close(json, ']');
    json_open(json, "ranks", '[');
    array_each (rank, cluster->ranks) {
        json_open(json, NULL, '{');
        json_number(json, "rank", rank->number);
        json_text(json, "host", cluster->hosts[rank->host].name);
        json_number(json, "start_ns", rank->start_ns);
        json_number(json, "end_ns", rank->end_ns);
        json_flag(json, "complete", rank->is_complete);
        json_close(json, '}');
    }
    json_close(json, ']');
    uint64_t uncertainty_ns;
    if (cluster_bound_clocks(cluster, &uncertainty_ns))
        json_number(json, "clock_uncertainty_ns", uncertainty_ns);
    else
        json_text(json, "clock_uncertainty_ns", NULL);
}

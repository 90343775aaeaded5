#include "views/info.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/quantity.h"
#include "views/cluster_words.h"
#include "views/counted.h"
#include "views/headline.h"

enum { LABEL_WIDTH = 11, MOST_HOSTS = 16 };

struct page {
    struct terminal terminal;
    FILE *out;
};

static PRINTF_LIKE(3) void write_fact(struct page page, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = memory_format_list(format, arguments);
    va_end(arguments);
    fprintf(page.out, "%s%-*s%s", render_colour(page.terminal, COLOUR_DIM), LABEL_WIDTH, label,
            render_colour(page.terminal, COLOUR_PLAIN));
    render_paragraph(text, LABEL_WIDTH, LABEL_WIDTH, page.terminal, page.out);
}

static const char *known(const char *text)
{
    return text ? text : "unknown";
}

static void write_time(struct page page, const struct run *run)
{
    write_fact(page, "time", "%s recorded of %s elapsed", quantity_duration(run->recorded_ns).text,
               quantity_duration(run->elapsed_ns).text);
}

static void write_hardware(struct page page, const struct run *run)
{
    if (run->core_count)
        write_fact(page, "topology", "%s, %s, %s, %s",
                   quantity_of(run->package_count, "package").text,
                   quantity_of(run->core_count, "physical core").text,
                   quantity_of(run->cpu_count, "hardware thread").text,
                   quantity_of(MAXIMUM(run->node_count, 1U), "memory node").text);
    if (run->vector_bytes)
        write_fact(page, "vectors", "up to %s", quantity_of(run->vector_bytes * 8, "bit").text);
    if (run->caches)
        write_fact(page, "caches", "%s; lines of %s", run->caches,
                   quantity_of(run->cache_line_bytes, "byte").text);
    if (run->peak_bytes_per_second)
        write_fact(page, "memory", "a peak of %s/s",
                   quantity_bytes(run->peak_bytes_per_second).text);
}

static void write_job(struct page page, const struct profile *profile)
{
    const struct run *run = &profile->run;
    if (profile->cluster.ranks)
        write_fact(page, "job", "%s%s%s%s%s", cluster_words_extent(profile, "").text,
                   run->launcher ? ", under " : "", run->launcher ? run->launcher : "",
                   run->job_id ? ", id " : "", run->job_id ? run->job_id : "");
    if (profile->cluster.members)
        write_fact(page, "merged", "%s, aligned by time; the figures below are of all together",
                   quantity_of(arrlenu(profile->cluster.members), "recording").text);
    CLEANUP(array_free_strings) char **hosts = cluster_words_describe_hosts(profile);
    for (size_t i = 0; i < MINIMUM(arrlenu(hosts), MOST_HOSTS); i++)
        write_fact(page, "host", "%s", hosts[i]);
    if (arrlenu(hosts) > MOST_HOSTS)
        write_fact(page, "", "and %s more; `--format json` lists all",
                   quantity_count(arrlenu(hosts) - MOST_HOSTS).text);
}

static void write_setting(struct page page, const struct profile *profile)
{
    const struct run *run = &profile->run;
    char date[64] = "";
    struct tm parts;
    time_t started = (time_t)(run->started_unix_ns / NS_PER_SECOND);
    if (localtime_r(&started, &parts))
        strftime(date, sizeof date, "%F %T %Z", &parts);
    if (run->command)
        write_fact(page, "target", "%s", run->command);
    if (run->started_unix_ns)
        write_fact(page, "started", "%s%s%s", date, run->version ? ", by dogfish " : "",
                   run->version ? run->version : "");
    write_job(page, profile);
    if (arrlenu(profile->cluster.hosts) > 1)
        return;
    if (run->cpu_count && !profile->cluster.ranks)
        write_fact(page, "machine", "%s: %s, %s of %s", known(run->host), known(run->kernel),
                   quantity_of(run->cpu_count, "core").text, known(run->cpu_model));
    write_hardware(page, run);
}

static void write_sampling(struct page page, const struct profile *profile)
{
    const struct run *run = &profile->run;
    const char *method = run_stops_threads(run) ? "by stopping each thread"
                         : run->per_cpu_timers  ? "with a timer for each CPU"
                                                : "with a timer for each thread";
    write_fact(page, "engine", "%s, preset %s at %s Hz, %s; %s", known(run->engine),
               known(run->preset), quantity_count(run->frequency_hz).text, method,
               run->sees_kernel         ? "kernel included"
               : run_stops_threads(run) ? "kernel time counts for its callers"
                                        : "user space only");
    write_time(page, run);
    write_fact(page, "CPU time", "%s measured, %s sampled",
               run->cpu_ns ? quantity_duration(run->cpu_ns).text : "not",
               quantity_duration(headline_sampled_ns(profile)).text);
    if (run->queue_seen_cpu_ns)
        write_fact(page, "run queue", "about %s of waiting for a CPU",
                   quantity_duration(run->queued_ns).text);
}

static void write_counting(struct page page, const struct profile *profile)
{
    const struct run *run = &profile->run;
    write_fact(page, "engine", "%s%s%s", known(run->engine), run->preset ? ", preset " : "",
               run->preset ? run->preset : "");
    if (run->elapsed_ns)
        write_time(page, run);
    if (run->cpu_ns)
        write_fact(page, "CPU time", "%s measured", quantity_duration(run->cpu_ns).text);
}

static void write_counted(struct page page, const struct series *series)
{
    AUTO_BUFFER struct buffer text = {0};
    counted_describe_sum(series, &text);
    buffer_append_string(&text, ": ");
    counted_describe_method(series, &text);
    write_fact(page, "event", "%s", buffer_text(&text));
}

static void write_heap(struct page page, const struct heap *heap, const struct heap_totals *totals)
{
    write_fact(page, "heap", "%s%s: %s of %s, peak %s, %s not freed", heap->name,
               heap->sample_bytes ? " (estimates)" : "",
               quantity_of(totals->allocated.count, "allocation").text,
               quantity_bytes(totals->allocated.bytes).text,
               quantity_bytes(totals->peak_bytes).text, quantity_bytes(totals->leaked.bytes).text);
}

static void write_tracing(struct page page, const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    const struct run *run = &profile->run;
    uint64_t sample_bytes = profile->heaps->sample_bytes;
    write_fact(page, "engine", "%s, preset %s; %s%s", known(run->engine), known(run->preset),
               sample_bytes ? "one allocation in every " : "every allocation",
               sample_bytes ? quantity_binary(sample_bytes).text : "");
    write_time(page, run);
    if (run->held_ns)
        write_fact(page, "held up", "threads waited %s in all for the recorder",
                   quantity_duration(run->held_ns).text);
    for (size_t i = 0; i < arrlenu(profile->heaps); i++)
        if (i == HEAP_MALLOC || heap_block_count(&profile->heaps[i]))
            write_heap(page, &profile->heaps[i], &index->heaps[i]);
}

static void write_counts(struct page page, const struct profile_index *index)
{
    const struct profile *profile = index->profile;
    if (profile_leading_samples(profile)->counting.is_of_spans) {
        write_fact(page, "slices", "%s of self time",
                   quantity_of(profile_event_count(profile), "piece").text);
        return;
    }
    if (profile->is_only_names) {
        write_fact(page, "samples", "%s in the file, %s lost, %s truncated",
                   quantity_count(profile_event_count(profile)).text,
                   profile_tells_losses(profile) ? quantity_count(profile->run.lost).text
                                                 : "an unknown number",
                   quantity_count(index->truncated_count).text);
        return;
    }
    AUTO_FREE char *throttles =
        memory_format("; throttled %s", quantity_of(profile->run.throttles, "time").text);
    write_fact(
        page, profile->heaps || profile_find_series(profile, SERIES_RUNS) ? "events" : "samples",
        "%s taken, %s lost, %s truncated%s", quantity_count(profile_event_count(profile)).text,
        quantity_count(profile->run.lost).text, quantity_count(index->truncated_count).text,
        profile->heaps ? "" : throttles);
}

struct block_events info_count_block_events(const struct profile *profile)
{
    struct block_events events = {0};
    array_each (heap, profile->heaps) {
        events.starts += heap_block_count(heap);
        events.ends += heap->ended_count;
    }
    return events;
}

uint64_t info_count_of_type(const struct event_numbers *numbers, size_t type)
{
    uint64_t counted = numbers->count - numbers->first[EVENT_TYPE_COUNT];
    return series_count(numbers->series[type]) + (type == SERIES_SAMPLES ? counted : 0);
}

static void write_types(struct page page, const struct profile *profile)
{
    struct event_numbers numbers = events_number(profile);
    AUTO_BUFFER struct buffer text = {0};
    for (size_t type = 0; type < SERIES_GAPS; type++)
        if (numbers.series[type])
            buffer_format(&text, "%s%s %s", text.size ? ", " : "",
                          quantity_count(info_count_of_type(&numbers, type)).text,
                          event_types[type].plural);
    if (numbers.series[SERIES_RUNS])
        write_fact(page, "of which", "%s", buffer_text(&text));
    struct block_events blocks = info_count_block_events(profile);
    if (profile->heaps)
        write_fact(page, "of which", "%s, %s", quantity_of(blocks.starts, "allocation").text,
                   quantity_of(blocks.ends, "free").text);
}

static bool repeats_a_pid(const struct profile *profile)
{
    CLEANUP(map_deinit) struct map pids = {0};
    for (process_id id = 1; id < arrlenu(profile->processes); id++)
        map_put(&pids, profile->processes[id].pid, true);
    return !profile->cluster.members && pids.count + 1 < arrlenu(profile->processes);
}

static void write_extent(struct page page, const struct profile *profile)
{
    AUTO_BUFFER struct buffer text = {0};
    if (!profile->lacks_threads)
        buffer_format(&text, "%s, %s, ",
                      quantity_of(arrlenu(profile->processes) - 1, "process").text,
                      quantity_of(arrlenu(profile->threads) - 1, "thread").text);
    write_fact(page, "covers", "%s%s, %s%s", buffer_text(&text),
               quantity_of(arrlenu(profile->modules) - 1, "module").text,
               quantity_of(arrlenu(profile->stacks) - 1, "distinct stack").text,
               repeats_a_pid(profile) ? "; each exec begins a process" : "");
}

void info_write_text(const struct recording *recording, const struct notice *notices,
                     struct terminal terminal, FILE *out)
{
    const struct profile *profile = &recording->profile;
    const struct run *run = &profile->run;
    struct page page = {terminal, out};
    write_fact(page, "file", "%s (%s, %s)", recording->path,
               quantity_bytes(profile->file_bytes).text, run->complete ? "complete" : "incomplete");
    write_setting(page, profile);
    if (profile->repeats)
        write_fact(page, "runs", "%s, after %s to warm up%s; the figures below are their sums",
                   quantity_count(repeats_count(profile)).text,
                   run->warmup_runs ? quantity_count(run->warmup_runs).text : "none",
                   run->pairing ? ", and in turn with those of another recording" : "");
    if (profile->heaps)
        write_tracing(page, &recording->index);
    else if (profile_samples_time(profile))
        write_sampling(page, profile);
    else
        write_counting(page, profile);
    counted_each (series, profile)
        write_counted(page, series);
    if (run->simulated_caches)
        write_fact(page, "simulated", "%s", run->simulated_caches);
    if (!profile_has_sums(profile))
        write_counts(page, &recording->index);
    write_types(page, profile);
    if (profile->readings.events)
        write_fact(page, "counters", "%s read every %s for each %s",
                   quantity_of(arrlenu(profile->readings.events), "event").text,
                   quantity_duration(run->interval_ns).text, run->reads_per_cpu ? "CPU" : "thread");
    const struct zones *zones = &profile->zones;
    if (arrlenu(zones->names) > 1)
        write_fact(page, "marked", "%s, %s, %s", quantity_of(zones->spans.count, "zone").text,
                   quantity_of(arrlenu(zones->laps), "frame").text,
                   quantity_of(arrlenu(zones->values), "counter value").text);
    write_extent(page, profile);
    if (!profile->foreign_format)
        write_fact(page, "includes", "the machine code of %s, and %s",
                   quantity_of(arrlenu(profile->names.codes), "function").text,
                   quantity_of(arrlenu(profile->names.sources), "source file").text);
    if (notices)
        fputs("\n", out);
    render_notices_text(notices, terminal, out);
}

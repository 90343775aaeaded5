// The view of where a trace's time went, and the summary that leads with it.
#include "base/quantity.h"
#include "query/split.h"
#include "views/advice_rows.h"
#include "views/rank_views.h"
#include "views/zone_rows.h"

enum { SUMMARY_ROWS = 5 };

struct split_row {
    struct row_head head;
    const char *name;
    const char *title;
    const char *scope; // whose time it is
    uint64_t time_ns;
    const char *of_threads;
    const char *of_cpus;
    uint64_t threads_ns;
    uint64_t cpus_ns;
    uint64_t bar_ns;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct split_row, member)

static const struct column split_columns[] = {
    FIELD("name", NULL, COLUMN_TEXT, name),
    FIELD("scope", NULL, COLUMN_TEXT, scope),
    FIELD("time_ns", "time", COLUMN_DURATION, time_ns),
    FIELD(NULL, "of threads", COLUMN_FIGURE, of_threads),
    FIELD(NULL, "of CPUs", COLUMN_FIGURE, of_cpus),
    FIELD("title", "spent", COLUMN_NAME, title),
    FIELD(NULL, "", COLUMN_BAR, bar_ns),
    FIELD("threads_ns", NULL, COLUMN_DURATION, threads_ns),
    FIELD("cpus_ns", NULL, COLUMN_DURATION, cpus_ns),
    {0},
};

enum scope { OF_THREADS = 1, OF_CPUS = 2, OF_BOTH = 3 };

static void add_part(struct table *table, const struct split *split, const char *name,
                     const char *title, enum scope scope, uint64_t time_ns)
{
    static const char *const scopes[] = {
        [OF_THREADS] = "waiting", [OF_CPUS] = "machine", [OF_BOTH] = "running"};
    struct split_row row = {.name = name,
                            title,
                            scopes[scope],
                            time_ns,
                            .threads_ns = split->life_ns,
                            split->capacity_ns};
    if (scope & OF_THREADS) {
        row.of_threads = table_keep(table, quantity_share(time_ns, split->life_ns).text);
        row.bar_ns = time_ns;
    }
    if (scope & OF_CPUS)
        row.of_cpus = table_keep(table, quantity_share(time_ns, split->capacity_ns).text);
    table_add(table, &row);
}

static void add_running(const struct profile *profile, const struct split *split,
                        struct table *table)
{
    const uint64_t *parts_ns = split->parts_ns;
    bool has_faults = profile_find_series(profile, SERIES_FAULTS) && parts_ns[SPLIT_FAULT];
    if (profile_find_series(profile, SERIES_SYSCALLS)) {
        add_part(table, split, "user", "in user code", OF_BOTH, parts_ns[SPLIT_USER]);
        add_part(table, split, "syscall", "in system calls", OF_BOTH, parts_ns[SPLIT_SYSCALL]);
        has_faults = profile_find_series(profile, SERIES_FAULTS);
    } else {
        add_part(table, split, "running", "in user or kernel code", OF_BOTH, parts_ns[SPLIT_USER]);
    }
    if (has_faults)
        add_part(table, split, "fault", "in page faults", OF_BOTH, parts_ns[SPLIT_FAULT]);
    if (profile_find_series(profile, SERIES_INTERRUPTS))
        add_part(table, split, "interrupt", "in interrupts", OF_BOTH, parts_ns[SPLIT_INTERRUPT]);
}

// The machine's own figures are of all CPUs and the whole run.
static void add_machine(const struct analysis *analysis, const struct split *split,
                        struct table *table)
{
    const struct run *run = &analysis->index->profile->run;
    const struct query *query = analysis->query;
    uint64_t rest_ns = split->capacity_ns - split->running_ns;
    bool is_whole = !query->cpus && !query->hosts && !query->from_ns && !query->has_end &&
                    !query->cover && !query->run && run->complete;
    if (is_whole && run->idle_ns && run->recorded_ns >= run->elapsed_ns / 100 * 99) {
        uint64_t idle_ns = MINIMUM(run->idle_ns, rest_ns);
        add_part(table, split, "idle", "CPUs idle (± 10 ms)", OF_CPUS, idle_ns);
        add_part(table, split, "other", "CPUs at other work", OF_CPUS, rest_ns - idle_ns);
    } else {
        add_part(table, split, "idle-or-other", "CPUs idle or at other work", OF_CPUS, rest_ns);
    }
    if (is_whole && run->stolen_ns)
        add_part(table, split, "stolen", "of all that, stolen by the hypervisor", OF_CPUS,
                 run->stolen_ns);
}

static char *describe_split(const struct profile *profile, const struct split *split)
{
    uint64_t life_ns = split->life_ns;
    bool sees_queue = run_traces_kernel(&profile->run) || run_stops_threads(&profile->run);
    struct buffer text = {0};
    buffer_format(&text,
                  "Of %s of thread time, %s was on a CPU, %s blocked and %s waiting for a CPU",
                  quantity_duration(life_ns).text, quantity_share(split->running_ns, life_ns).text,
                  quantity_share(split->parts_ns[SPLIT_BLOCKED], life_ns).text,
                  quantity_share(split->parts_ns[SPLIT_READY], life_ns).text);
    buffer_append_string(&text, sees_queue ? "." : " after losing it.");
    if (split->tracing_ns && run_samples_waits(&profile->run))
        buffer_format(
            &text,
            " About %s of the time on a CPU was in the stops of ptrace: see [tracing by dogfish].",
            quantity_duration(split->tracing_ns).text);
    else if (split->tracing_ns)
        buffer_format(&text, " Tracing itself took about %s, which counts as user code.",
                      quantity_duration(split->tracing_ns).text);
    else if (run_samples_waits(&profile->run))
        buffer_append_string(&text, " The stops of ptrace count as time on a CPU.");
    else if (profile_find_series(profile, SERIES_FAULTS))
        buffer_append_string(&text, " What tracing adds to each event counts as user code.");
    return buffer_take_text(&text);
}

struct error *view_time(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    struct split split;
    TRY(split_make(profile, request->analysis->query, &split));
    table->columns = split_columns;
    table->row_size = sizeof(struct split_row);
    table->total = split.life_ns;
    table->caption = describe_split(profile, &split);
    add_running(profile, &split, table);
    add_part(table, &split, "ready", "waiting for a CPU", OF_THREADS, split.parts_ns[SPLIT_READY]);
    add_part(table, &split, "blocked", "blocked", OF_THREADS, split.parts_ns[SPLIT_BLOCKED]);
    add_machine(request->analysis, &split, table);
    return NULL;
}

static const struct {
    const char *key;
    view_builder *build;
    enum series_type needs;
    const char *caption; // NULL for the view's own
    bool comes_first;
} sections[] = {
    {"time", view_time, SERIES_RUNS, NULL, true},
    {"waits", view_waits, SERIES_WAITS, "Where threads waited most:"},
    {"syscalls", view_syscalls, SERIES_SYSCALLS, "System calls, with the time blocked in them:"},
    {"faults", view_faults, SERIES_FAULTS, "Page faults:"},
};

// A table that ignored a part of the query would pass for its answer.
static bool fits(const struct analysis *analysis, view_builder *build)
{
    if (build == view_waits)
        return analysis->filter.series->type == SERIES_WALL;
    return !analysis->query->mining && !(build == view_time && analysis->query->kinds);
}

static struct error *summarize_time(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    TRY(view_hottest(request, table));
    struct view_request brief = *request;
    brief.limit = request->is_brief ? SUMMARY_ROWS : request->limit;
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (!profile_find_series(profile, sections[i].needs) ||
            !fits(request->analysis, sections[i].build))
            continue;
        struct table *section = table_add_section(table, sections[i].key, sections[i].comes_first);
        TRY(sections[i].build(&brief, section));
        if (sections[i].caption)
            memory_replace_string(&section->caption, memory_copy_string(sections[i].caption));
    }
    if (table->sections && !table->caption)
        table->caption = memory_format("%s, by function:", request->analysis->metric.title);
    return NULL;
}

struct error *view_summary(const struct view_request *request, struct table *table)
{
    view_runs_summarize(request, table);
    TRY((request->analysis->heap ? view_heap_summary : summarize_time)(request, table));
    CLEANUP(rank_tally_deinit) struct rank_tally tally = {0};
    struct balance balance;
    bool has_ranks = request->analysis->index->profile->cluster.ranks && !request->analysis->heap;
    if (has_ranks) {
        rank_tally_init(&tally, request->analysis);
        balance = balance_judge(&tally);
        view_ranks_summarize(request, &balance, table);
    }
    zone_rows_summarize(request, table);
    TRY(view_counters_summarize(request, table));
    advice_rows_summarize(request, has_ranks ? &balance : NULL, table);
    return NULL;
}

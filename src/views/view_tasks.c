// The views of who ran and where: processes, threads and CPUs.
#include "base/array.h"
#include "base/parse.h"
#include "base/quantity.h"
#include "model/members.h"
#include "views/site_columns.h"
#include "views/view.h"

struct task_row {
    struct row_head head;
    const char *name;
    const char *process;
    uint64_t pid;
    uint64_t tid;
    uint64_t threads;
    uint64_t weight;
    uint64_t cpu_ns;
    bool is_estimate;
    const char *basis; // the same in a word
    struct site_cells site;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct task_row, member)
#define TIME_COLUMNS                                                                               \
    FIELD("self", "share", COLUMN_WEIGHT, weight), FIELD(NULL, "sampled", COLUMN_TIME, weight),    \
        FIELD("cpu_ns", "CPU time", COLUMN_DURATION, cpu_ns), FIELD(NULL, "", COLUMN_TEXT, basis), \
        FIELD("cpu_is_estimate", NULL, COLUMN_FLAG, is_estimate)

#define PROCESS_COLUMNS                                                                          \
    FIELD("pid", "pid", COLUMN_NUMBER, pid), FIELD("threads", "threads", COLUMN_COUNT, threads), \
        FIELD("name", "process", COLUMN_NAME, name)
#define THREAD_COLUMNS                                                                \
    FIELD("pid", "pid", COLUMN_NUMBER, pid), FIELD("tid", "tid", COLUMN_NUMBER, tid), \
        FIELD("name", "thread", COLUMN_NAME, name),                                   \
        FIELD("process", "process", COLUMN_TEXT, process)
// A malloc trace has no samples to estimate CPU time from, and nor have events without a clock.
#define HEAP_COLUMNS                                                                           \
    FIELD("self", "share", COLUMN_WEIGHT, weight), FIELD(NULL, "weight", COLUMN_TIME, weight), \
        FIELD("cpu_ns", NULL, COLUMN_OPTIONAL, cpu_ns)

static const struct column process_columns[] = {TIME_COLUMNS, PROCESS_COLUMNS, {0}};
static const struct column thread_columns[] = {TIME_COLUMNS, THREAD_COLUMNS, {0}};
static const struct column heap_process_columns[] = {HEAP_COLUMNS, PROCESS_COLUMNS, {0}};
static const struct column heap_thread_columns[] = {HEAP_COLUMNS, THREAD_COLUMNS, {0}};

// The kernel's measure is of a thread's whole time, so it cannot answer for a part of it.
static bool takes_whole_threads(const struct query *query)
{
    array_each (step, query->mining)
        if (step->kind == MINING_FOCUS)
            return false;
    return !query->cpus && !query->from_ns && !query->has_end && !query->cover;
}

// By thread, for free(): its time on a CPU within the query, whatever the metric and the kinds.
// Runs measure it, unless there are none or a focus cuts across them.
static uint64_t *find_cpu_times(const struct analysis *analysis, bool *is_measured)
{
    const struct profile *profile = analysis->index->profile;
    const struct series *runs = profile_find_series(profile, SERIES_RUNS);
    *is_measured = runs && !analysis->drops_stacks;
    const struct series *series = *is_measured ? runs : profile_find_clock(profile);
    uint64_t *times_ns = ALLOCATE(uint64_t, arrlenu(profile->threads));
    if (!series)
        return times_ns;
    struct query every_kind = *analysis->query;
    every_kind.kinds = NULL;
    CLEANUP(filter_deinit) struct sample_filter filter;
    // The analysis has passed the same filters.
    error_free(filter_init(&filter, profile, series, &every_kind));
    if (*is_measured)
        filter_weigh_by_time(&filter);
    filter.is_weighted = series->type == SERIES_COUNTED;
    for (size_t row = filter.first; row < filter.end; row++)
        if (!analysis->drops_stacks || call_table_keeps(analysis->calls, series->stack[row]))
            times_ns[series->thread[row]] +=
                filter_weight(&filter, row) * MAXIMUM(series->period_ns, 1U);
    return times_ns;
}

static struct task_row *sum_threads(const struct analysis *analysis, bool by_process, size_t count)
{
    const struct profile *profile = analysis->index->profile;
    AUTO_FREE uint64_t *weights = analysis_by_thread(analysis);
    bool is_whole = takes_whole_threads(analysis->query);
    bool has_runs;
    AUTO_FREE uint64_t *times_ns = find_cpu_times(analysis, &has_runs);
    struct task_row *rows = ALLOCATE(struct task_row, count);
    for (thread_id id = 1; id < arrlenu(profile->threads); id++) {
        const struct thread *thread = &profile->threads[id];
        const struct process *process = &profile->processes[thread->process];
        bool is_measured = is_whole && thread->cpu_ns && analysis->filter.threads[id];
        if (!is_measured && !weights[id])
            continue;
        struct task_row *row = &rows[by_process ? thread->process : id];
        row->name = by_process ? process->name : thread->name;
        row->process = process->name;
        row->pid = process->pid;
        row->tid = thread->tid;
        row->site = site_of_thread(profile, id);
        row->threads++;
        row->weight += weights[id];
        row->cpu_ns += is_measured ? thread->cpu_ns : times_ns[id];
        row->is_estimate |= !is_measured && !has_runs;
        row->basis = row->is_estimate ? "estimate" : NULL;
    }
    return rows;
}

// Freeing a large heap, or ending many short processes, can be much of a run. For free(), or NULL.
static char *describe_shortfall(const struct analysis *analysis, const struct task_row *rows,
                                size_t count)
{
    uint64_t whole_ns = analysis->index->profile->run.cpu_ns;
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < count; i++)
        sum_ns += rows[i].cpu_ns;
    if (query_has_filters(analysis->query) || !takes_whole_threads(analysis->query) ||
        sum_ns >= whole_ns - whole_ns / 10)
        return NULL;
    return memory_format("The rows have %s of the %s of CPU time. They can lack what a process "
                         "uses to start and to exit, as in freeing its memory.",
                         quantity_duration(sum_ns).text, quantity_duration(whole_ns).text);
}

static void list_tasks(const struct view_request *request, bool by_process, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    static const struct column *const columns[2][2] = {{thread_columns, process_columns},
                                                       {heap_thread_columns, heap_process_columns}};
    bool lacks_samples = profile->heaps || !profile_find_clock(profile);
    table->columns = columns[lacks_samples][by_process];
    table->row_size = sizeof(struct task_row);
    site_columns_add(table, profile, SITE_OF_TASKS, offsetof(struct task_row, site));
    if (request->analysis->filter.is_timed)
        table->time_title = request->analysis->metric.title;
    size_t count = by_process ? arrlenu(profile->processes) : arrlenu(profile->threads);
    AUTO_FREE struct task_row *rows = sum_threads(request->analysis, by_process, count);
    if (profile->run.merges_threads)
        table->caption = memory_copy_string("The threads of a process are counted as one.");
    else if (!lacks_samples)
        table->caption = describe_shortfall(request->analysis, rows, count);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t id = 0; id < count; id++)
        if (rows[id].threads)
            arrput(ranking, ((struct ranked){id, rows[id].weight, rows[id].cpu_ns}));
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        struct task_row *row = &rows[ranked->key];
        row->cpu_ns = lacks_samples && row->is_estimate ? CELL_UNKNOWN : row->cpu_ns;
        table_add(table, row);
    }
}

struct error *view_processes(const struct view_request *request, struct table *table)
{
    TRY(filter_require_threads(request->analysis->index->profile));
    list_tasks(request, true, table);
    return NULL;
}

struct error *view_threads(const struct view_request *request, struct table *table)
{
    TRY(filter_require_threads(request->analysis->index->profile));
    list_tasks(request, false, table);
    return NULL;
}

struct cpu_row {
    struct row_head head;
    uint64_t cpu;
    uint64_t weight;
    struct site_cells site;
};

static const struct column cpu_columns[] = {
    COLUMN("cpu", "cpu", COLUMN_NUMBER, struct cpu_row, cpu),
    COLUMN("self", "share", COLUMN_WEIGHT, struct cpu_row, weight),
    COLUMN("sampled_ns", "time", COLUMN_TIME, struct cpu_row, weight),
    COLUMN(NULL, "", COLUMN_BAR, struct cpu_row, weight),
    {0},
};

struct error *view_cpus(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    TRY(filter_require_cpus(profile));
    table->columns = cpu_columns;
    table->row_size = sizeof(struct cpu_row);
    site_columns_add(table, profile, SITE_OF_CPUS, offsetof(struct cpu_row, site));
    AUTO_FREE uint64_t *weights = analysis_by_cpu(request->analysis);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t cpu = 0; cpu <= PARSE_MAX_CPU; cpu++)
        if (weights[cpu])
            arrput(ranking, ((struct ranked){cpu, weights[cpu]}));
    table->total = 0;
    array_each (ranked, ranking)
        table->total += ranked->first;
    if (request->analysis->filter.series->type == SERIES_WALL)
        table->caption = memory_copy_string(
            "Waits are left out of this table: its shares are of the time spent running.");
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking)
        table_add(table, &(struct cpu_row){.cpu = members_local_cpu(profile, ranked->key),
                                           ranked->first,
                                           site_of_cpu(profile, ranked->key)});
    return NULL;
}

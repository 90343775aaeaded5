// The view of how each thread was scheduled.
#include "query/event_text.h"
#include "query/tally.h"
#include "views/site_columns.h"
#include "views/view.h"

struct scheduler_row {
    struct row_head head;
    const char *name;
    const char *process;
    uint64_t pid;
    uint64_t tid;
    struct thread_tally tally;
    const char *priority;
    const char *reasons;
    struct site_cells site;
};

#define FIELD(key, title, type, member) COLUMN(key, title, type, struct scheduler_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct scheduler_row, member)
#define REASON(key, end) FIELD(key, NULL, COLUMN_COUNT, tally.ends[end])

static const struct column scheduler_columns[] = {
    FIELD("tid", "tid", COLUMN_NUMBER, tid),
    FIELD("name", "thread", COLUMN_NAME, name),
    FIELD("pid", NULL, COLUMN_NUMBER, pid),
    FIELD("process", NULL, COLUMN_TEXT, process),
    FIELD("runs", "runs", COLUMN_COUNT, tally.runs.count),
    FIELD("running_ns", "on CPU", COLUMN_DURATION, tally.runs.total_ns),
    FIELD("mean_ns", "mean", COLUMN_DURATION, tally.runs.mean_ns),
    FIELD("min_ns", "shortest", COLUMN_DURATION, tally.runs.shortest_ns),
    FIELD("max_ns", "longest", COLUMN_DURATION, tally.runs.longest_ns),
    FIELD("blocked_ns", "blocked", COLUMN_DURATION, tally.blocked_ns),
    FIELD("ready_ns", "ready", COLUMN_DURATION, tally.ready_ns),
    FIELD("max_ready_ns", NULL, COLUMN_DURATION, tally.longest_ready_ns),
    SPARE("priority", "priority", COLUMN_TEXT, priority),
    SPARE(NULL, "left the CPU", COLUMN_TEXT, reasons),
    REASON("blocked", RUN_END_BLOCKED),
    REASON("preempted", RUN_END_PREEMPTED),
    REASON("slice_used", RUN_END_SLICE),
    REASON("yielded", RUN_END_YIELDED),
    REASON("throttled", RUN_END_THROTTLED),
    REASON("exec", RUN_END_EXEC),
    REASON("exit", RUN_END_EXIT),
    REASON("unknown", RUN_END_UNKNOWN),
    {0},
};

static const char *describe_reasons(const struct thread_tally *tally, struct table *table)
{
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t end = 0; end < RUN_END_COUNT; end++)
        if (tally->ends[end])
            arrput(ranking, ((struct ranked){end, tally->ends[end]}));
    table_rank(table, ranking, 0);
    AUTO_BUFFER struct buffer text = {0};
    array_each (ranked, ranking)
        buffer_format(&text, "%s%s %s", text.size ? ", " : "", quantity_count(ranked->first).text,
                      series_kind_name(SERIES_RUNS, (uint16_t)ranked->key).text);
    return table_keep(table, buffer_text(&text));
}

static const char *describe_priority(const struct thread_tally *tally, struct table *table)
{
    AUTO_FREE char *text = memory_format("%s%s", event_priority(tally->priority).text,
                                         tally->priority_changed ? " at last" : "");
    return table_keep(table, text);
}

struct error *view_scheduler(const struct view_request *request, struct table *table)
{
    const struct profile *profile = request->analysis->index->profile;
    AUTO_FREE struct thread_tally *tallies = NULL;
    TRY(tally_threads(profile, request->analysis->query, &tallies));
    table->columns = scheduler_columns;
    table->row_size = sizeof(struct scheduler_row);
    site_columns_add(table, profile, SITE_OF_TASKS, offsetof(struct scheduler_row, site));
    table->caption = memory_copy_string(
        "A run is one stay on a CPU. A ready thread could have run, but had no CPU.");
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (thread_id id = 1; id < arrlenu(profile->threads); id++) {
        const struct thread_tally *tally = &tallies[id];
        uint64_t waited_ns = tally->blocked_ns + tally->ready_ns;
        if (tally->runs.count || tally->runs.total_ns || waited_ns)
            arrput(ranking, ((struct ranked){id, tally->runs.total_ns, waited_ns}));
    }
    table_rank(table, ranking, request->limit);
    array_each (ranked, ranking) {
        const struct thread *thread = &profile->threads[ranked->key];
        const struct process *process = &profile->processes[thread->process];
        const struct thread_tally *tally = &tallies[ranked->key];
        table_add(table, &(struct scheduler_row){.name = thread->name,
                                                 process->name,
                                                 process->pid,
                                                 thread->tid,
                                                 *tally,
                                                 describe_priority(tally, table),
                                                 describe_reasons(tally, table),
                                                 site_of_thread(profile, ranked->key)});
    }
    return NULL;
}

// The questions of the pages that stand beside the views of stacks.
#include "query/tally.h"
#include "server/snapshot/answers.h"
#include "views/table.h"

// Each costs a pass over the trace.
enum { MOST_KINDS_WITH_STACKS = 24 };

#define REPORT(view, follows)  \
    {                          \
        "report", follows,     \
        {                      \
            {"view", view},    \
            {                  \
                "limit", "512" \
            }                  \
        }                      \
    }

static const struct question of_traces[] = {
    REPORT("time", FOLLOWS_EVENTS),      REPORT("waits", FOLLOWS_EVENTS),
    REPORT("scheduler", FOLLOWS_EVENTS), REPORT("syscalls", FOLLOWS_EVENTS),
    REPORT("faults", FOLLOWS_EVENTS),    {0},
};

static const struct question of_heaps[] = {
    {"totals", FOLLOWS_STACKS},
    REPORT("heaps", FOLLOWS_FOCUS),
    {0},
};

static const struct question of_marks[] = {
    REPORT("zones", FOLLOWS_MARKS "frame "),
    REPORT("values", FOLLOWS_MARKS "frame "),
    REPORT("spike", FOLLOWS_MARKS "frame "),
    REPORT("frames", FOLLOWS_MARKS),
    {0},
};

static const struct question of_clusters[] = {
    {"totals", FOLLOWS_EVENTS},
    {"rank-split", FOLLOWS_RANGE "host rank process thread ", {{"pixels", "250"}}},
    {0},
};

static const struct question of_ranks[] = {
    {"report", FOLLOWS_EVENTS, {{"view", "ranks"}, {"limit", "4096"}}},
    REPORT("rank-functions", FOLLOWS_EVENTS),
    REPORT("rank-lines", FOLLOWS_EVENTS),
    {0},
};

static void ask_all(struct snapshot *snapshot, struct part *part, const struct question *questions)
{
    for (; questions->route; questions++)
        snapshot_ask(snapshot, part, questions);
}

// The heaviest stacks of each kind of system call, or of fault, that the last question left.
static void add_kinds(struct snapshot *snapshot, struct part *part, enum series_type type,
                      const char *metric)
{
    AUTO_FREE struct kind_tally *tallies = NULL;
    struct question totals = {"totals", FOLLOWS_EVENTS, {{"metric", metric}, {"stacks", "0"}}};
    if (!snapshot_ask(snapshot, part, &totals))
        return;
    struct error *error = tally_kinds(&snapshot->workspace.document->analysis, type, &tallies);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (uint32_t kind = 0; !error && kind < SPAN_UNFINISHED; kind++)
        if (tallies[kind].spans.count || tallies[kind].spans.total_ns)
            arrput(ranking, ((struct ranked){kind, tallies[kind].spans.total_ns,
                                             tallies[kind].spans.count}));
    error_free(error);
    table_rank(&(struct table){0}, ranking, MOST_KINDS_WITH_STACKS);
    array_each (ranked, ranking) {
        AUTO_FREE char *kind =
            memory_copy_string(series_kind_name(type, (uint16_t)ranked->key).text);
        struct question stacks = {
            "stacks", FOLLOWS_EVENTS, {{"metric", metric}, {"kind", kind}, {"limit", "8"}}};
        snapshot_ask(snapshot, part, &stacks);
    }
}

static void add_counters(struct snapshot *snapshot, struct part *part, bool is_per_cpu)
{
    static const char *const per_cpu[] = {"interval", "cpu", "interval,cpu", NULL};
    static const char *const per_thread[] = {"interval", "thread", "process", "interval,thread",
                                             NULL};
    const char *follows =
        is_per_cpu ? FOLLOWS_RANGE "host cpu frame formula " : FOLLOWS_MARKS "frame formula ";
    for (const char *const *by = is_per_cpu ? per_cpu : per_thread; *by; by++)
        snapshot_ask(snapshot, part,
                     &(struct question){"counters", follows, {{"by", *by}, {"count", "1000"}}});
    snapshot_ask(snapshot, part,
                 &(struct question){"counter-charts", follows, {{"pixels", "1000"}}});
}

void snapshot_add_pages(struct snapshot *snapshot, struct part *part)
{
    const struct profile *profile = &snapshot->workspace.document->recording.profile;
    const struct zones *zones = &profile->zones;
    snapshot_ask(snapshot, part, &(struct question){"overview", ""});
    snapshot_ask(snapshot, part, &(struct question){"totals", FOLLOWS_EVENTS, {{"stacks", "0"}}});
    if (profile_find_series(profile, SERIES_RUNS)) {
        ask_all(snapshot, part, of_traces);
        add_kinds(snapshot, part, SERIES_SYSCALLS, "syscall-ns");
        add_kinds(snapshot, part, SERIES_FAULTS, "fault-ns");
    }
    if (profile->cluster.ranks)
        ask_all(snapshot, part, of_ranks);
    if (profile->cluster.ranks || arrlenu(profile->cluster.hosts) > 1)
        ask_all(snapshot, part, of_clusters);
    if (profile->heaps)
        ask_all(snapshot, part, of_heaps);
    if (zones->spans.count || zones->laps || zones->values)
        ask_all(snapshot, part, of_marks);
    if (profile->run.interval_ns)
        add_counters(snapshot, part, profile->run.reads_per_cpu);
}

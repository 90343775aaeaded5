#include "query/verdict.h"

#include <math.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/quantity.h"

#define STALLED_IPC 1.0
// Above this, misses are hidden by prefetching however many there are.
#define FLOWING_IPC 2.0
#define BLAMED_SHARE 0.25
#define STARTUP_INSTRUCTIONS 500e3

// Rough, and low for memory, since misses overlap.
static const struct suspect {
    const char *events[2]; // the first that was counted is used
    const char *noun;
    enum verdict_kind kind;
    double cycles_each;
    double blamed_rate; // for each instruction, where there are no cycles to go by
    bool is_minor;      // named only if it is to blame
} suspects[] = {
    {{"cache-misses", "LLC-load-misses"}, "cache miss", VERDICT_MEMORY, 50, 1.0 / 50},
    {{"L1-dcache-load-misses"}, "first-level cache miss", VERDICT_MEMORY, 5, 1.0 / 12, true},
    {{"branch-misses"}, "branch miss", VERDICT_BRANCHES, 15, 1.0 / 100},
};

// NAN where unknown.
struct figures {
    double cycles;
    double instructions;
    double frontend_stalls;
    double misses[COUNT_OF(suspects)];
    bool is_ipc_scaled;
};

static double value_of(const struct total *row)
{
    return row ? (double)row->count.value : NAN;
}

// Only counts of the same code may be set against each other.
static struct figures gather(const struct totals *totals)
{
    const char *suffix = totals_find(totals, "instructions", "")     ? ""
                         : totals_find(totals, "instructions", ":u") ? ":u"
                                                                     : ":k";
    const struct total *cycles = totals_find(totals, "cycles", suffix);
    const struct total *instructions = totals_find(totals, "instructions", suffix);
    struct figures figures = {
        .cycles = value_of(cycles) > 0 ? value_of(cycles) : NAN,
        .instructions = value_of(instructions) > 0 ? value_of(instructions) : NAN,
        .frontend_stalls = value_of(totals_find(totals, "stalled-cycles-frontend", suffix)),
        .is_ipc_scaled = cycles && instructions &&
                         (count_is_scaled(cycles->count) || count_is_scaled(instructions->count)),
    };
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        const char *const *names = suspects[i].events;
        const struct total *row = totals_find(totals, names[0], suffix);
        figures.misses[i] =
            value_of(row || !names[1] ? row : totals_find(totals, names[1], suffix));
    }
    return figures;
}

static void decide(enum verdict_kind kind, const char *advice, struct verdict *verdict)
{
    verdict->kind = kind;
    verdict->advice = advice;
}

static bool judge_waiting(const struct totals *totals, struct buffer *text, struct verdict *verdict)
{
    if (!totals_can_judge_waiting(totals) ||
        totals->cpu_ns + totals->queued_ns >= totals->wall_ns / 2)
        return false;
    buffer_format(text, "It was on a CPU for only %s of %s (%s).",
                  quantity_duration(totals->cpu_ns).text, quantity_duration(totals->wall_ns).text,
                  quantity_share(totals->cpu_ns, totals->wall_ns).text);
    decide(VERDICT_WAITING,
           "Faster code will not help: `dogfish --preset wall` shows what it waits for.", verdict);
    return true;
}

static bool judge_kernel(const struct totals *totals, struct buffer *text, struct verdict *verdict)
{
    if (!totals_can_divide_time(totals) || totals->kernel_ns <= totals->cpu_ns / 2)
        return false;
    buffer_format(text, "The kernel took %s of its %s of CPU time",
                  totals_share_of_cpu(totals, totals->kernel_ns).text,
                  quantity_duration(totals->cpu_ns).text);
    // A fault takes about a microsecond. They are named if they could be a quarter of it.
    const struct total *faults = totals_find(totals, "page-faults", "");
    if (faults && faults->count.value >= totals->kernel_ns / 4000)
        buffer_format(text, ", with %s", quantity_of(faults->count.value, "page fault").text);
    buffer_append_string(text, ".");
    decide(VERDICT_KERNEL,
           "Make fewer system calls and page faults: `sudo dogfish --preset system` shows which, "
           "and from where.",
           verdict);
    return true;
}

// The suspect that costs most among those that cost much, or NULL.
static const struct suspect *blame(const struct figures *figures)
{
    const struct suspect *worst = NULL;
    double worst_cost = 0, ipc = figures->instructions / figures->cycles;
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        double cost = figures->misses[i] * suspects[i].cycles_each;
        bool is_much = isnan(ipc)
                           ? figures->misses[i] >= suspects[i].blamed_rate * figures->instructions
                           : cost >= BLAMED_SHARE * figures->cycles &&
                                 (suspects[i].kind != VERDICT_MEMORY || ipc < FLOWING_IPC);
        if (is_much && cost > worst_cost) {
            worst = &suspects[i];
            worst_cost = cost;
        }
    }
    return worst;
}

static void describe_rate(const struct figures *figures, const struct suspect *suspect,
                          struct buffer *text)
{
    double misses = figures->misses[suspect - suspects];
    if (isnan(misses))
        return;
    buffer_append_string(text, text->size ? ", and " : "There was ");
    double apart = figures->instructions / misses;
    if (misses == 0)
        buffer_format(text, "no %s", suspect->noun);
    else if (apart < 9.95)
        buffer_format(text, "one %s per %.1f instructions", suspect->noun, apart);
    else
        buffer_format(text, "one %s per %s instructions", suspect->noun,
                      quantity_count(quantity_round((uint64_t)fmin(apart + 0.5, 1e18))).text);
}

// Returns whether all the major suspects were counted.
static bool describe_rates(const struct figures *figures, const struct suspect *culprit,
                           struct buffer *text)
{
    bool is_complete = true;
    if (culprit)
        describe_rate(figures, culprit, text);
    for (size_t i = 0; i < COUNT_OF(suspects); i++)
        if (&suspects[i] != culprit && !suspects[i].is_minor) {
            describe_rate(figures, &suspects[i], text);
            is_complete &= !isnan(figures->misses[i]);
        }
    buffer_append_string(text, text->size ? ". " : "");
    return is_complete;
}

static void judge_core(const struct figures *figures, struct buffer *text, struct verdict *verdict)
{
    const struct suspect *culprit = blame(figures);
    bool is_complete = describe_rates(figures, culprit, text);
    if (culprit && culprit->kind == VERDICT_MEMORY) {
        buffer_append_string(text, "The core mostly waits for data.");
        decide(VERDICT_MEMORY, "Work on locality and size, and leave the arithmetic alone.",
               verdict);
    } else if (culprit) {
        buffer_append_string(text, "The core throws away much of the work that it starts.");
        decide(VERDICT_BRANCHES,
               "Make the branches predictable: sort or group the data, or compute without them.",
               verdict);
    } else if (!is_complete && !(verdict->ipc >= FLOWING_IPC)) {
        buffer_append_string(text, "What holds the core back cannot be told without counts of both "
                                   "cache misses and branch misses.");
        decide(VERDICT_UNKNOWN, "Count cache-misses and branch-misses too, or try --simulate.",
               verdict);
    } else if (verdict->ipc < STALLED_IPC && figures->frontend_stalls > figures->cycles / 2) {
        buffer_format(text, "In %.0f%% of its cycles the core had no instructions to work on.",
                      fmin(100, 100 * figures->frontend_stalls / figures->cycles));
        decide(VERDICT_UNKNOWN,
               "The hot code may be too large: count L1-icache-load-misses and iTLB-load-misses.",
               verdict);
    } else if (verdict->ipc < STALLED_IPC) {
        buffer_append_string(text, "That is too few to explain so low an IPC.");
        decide(VERDICT_COMPUTE,
               "Look for slow instructions, such as divisions and atomics, and for long chains in "
               "which each waits for the last: `dogfish annotate` shows them.",
               verdict);
    } else {
        buffer_append_string(text, "The core is seldom held up.");
        decide(VERDICT_COMPUTE,
               "Run fewer instructions: a better algorithm, or vectors. `dogfish -- COMMAND` shows "
               "where they are.",
               verdict);
    }
}

static void judge_without_counters(const struct totals *totals, struct buffer *text,
                                   struct verdict *verdict)
{
    if (totals_can_divide_time(totals))
        buffer_format(text, "It was busy, %s of its CPU time in its own code. ",
                      totals_share_of_cpu(totals, totals->cpu_ns - totals->kernel_ns).text);
    bool was_wanted = totals->lacks_counters;
    array_each (row, totals->rows)
        was_wanted |= strncmp(row->name, "instructions", strlen("instructions")) == 0;
    buffer_format(text,
                  "Whether it waited for memory, mispredicted branches or simply computed cannot "
                  "be told without %s.",
                  was_wanted ? "hardware counters" : "counts of instructions and misses");
    decide(VERDICT_UNKNOWN,
           was_wanted ? "`dogfish stat --simulate -- COMMAND` tells them apart, in a simulator."
                      : "Leave -e out to count those.",
           verdict);
}

static void judge_startup(struct buffer *text, struct verdict *verdict)
{
    buffer_append_string(text, "With under 500,000 instructions, the misses are those of starting "
                               "any program, on cold caches and an untrained predictor.");
    decide(VERDICT_UNKNOWN, "Give it more work.", verdict);
}

struct verdict verdict_make(const struct totals *totals)
{
    struct figures figures = gather(totals);
    struct verdict verdict = {.ipc = figures.instructions / figures.cycles,
                              .is_ipc_scaled = figures.is_ipc_scaled};
    struct buffer text = {0};
    if (!judge_waiting(totals, &text, &verdict) && !judge_kernel(totals, &text, &verdict)) {
        if (isnan(figures.instructions))
            judge_without_counters(totals, &text, &verdict);
        else if (totals->is_simulated && figures.instructions < STARTUP_INSTRUCTIONS)
            judge_startup(&text, &verdict);
        else
            judge_core(&figures, &text, &verdict);
    }
    verdict.evidence = buffer_take_text(&text);
    return verdict;
}

void verdict_deinit(struct verdict *verdict)
{
    free(verdict->evidence);
}

const char *verdict_name(enum verdict_kind kind)
{
    static const char *const names[] = {
        [VERDICT_UNKNOWN] = "unknown",       [VERDICT_WAITING] = "waiting",
        [VERDICT_KERNEL] = "in the kernel",  [VERDICT_MEMORY] = "memory-bound",
        [VERDICT_BRANCHES] = "branch-bound", [VERDICT_COMPUTE] = "compute-bound",
    };
    return names[kind];
}

#include "model/series.h"

#include <stdio.h>

#include "model/heap.h"
#include "model/syscalls.h"

static const char *const fault_names[] = {
    [FAULT_OTHER] = "other",
    [FAULT_ZERO_FILL] = "zero-fill",
    [FAULT_COPY_ON_WRITE] = "copy-on-write",
    [FAULT_CACHE_HIT] = "page-cache-hit",
    [FAULT_PAGE_IN] = "page-in",
};

static const char *const run_names[] = {
    [RUN_END_UNKNOWN] = "unknown",     [RUN_END_BLOCKED] = "blocked",
    [RUN_END_PREEMPTED] = "preempted", [RUN_END_SLICE] = "slice-used",
    [RUN_END_YIELDED] = "yielded",     [RUN_END_THROTTLED] = "throttled",
    [RUN_END_EXEC] = "exec",           [RUN_END_EXIT] = "exit",
};

// A derived span on a CPU has the kind after the last of a wait.
static const char *const wait_names[] = {
    [WAIT_ASLEEP] = "asleep", [WAIT_UNINTERRUPTIBLE] = "uninterruptible",
    [WAIT_FOR_IO] = "io",     [WAIT_STOPPED] = "stopped",
    [WAIT_FOR_CPU] = "ready", [WAIT_THROTTLED] = "throttled",
    [WAIT_UNBORN] = "birth",  [WAIT_STATE_COUNT] = "running",
};

static const char *const interrupt_names[] = {
    [INTERRUPT_DEVICE] = "device",
    [INTERRUPT_TIMER] = "timer",
    [INTERRUPT_BETWEEN_CPUS] = "between-cpus",
    [INTERRUPT_SOFT] = "soft",
};

static const char *const origin_names[] = {
    [ORIGIN_MALLOC] = "malloc",   [ORIGIN_CALLOC] = "calloc", [ORIGIN_REALLOC] = "realloc",
    [ORIGIN_ALIGNED] = "aligned", [ORIGIN_NEW] = "new",       [ORIGIN_POOL] = "pool",
    [ORIGIN_MMAP] = "mmap",       [ORIGIN_BRK] = "brk",
};

static const struct {
    const char *name;
    const char *const *kinds;
    size_t kind_count;
} types[SERIES_UNKNOWN + 1] = {
    [SERIES_SYSCALLS] = {"syscalls"},
    [SERIES_FAULTS] = {"faults", fault_names, COUNT_OF(fault_names)},
    [SERIES_PAGE_OUTS] = {"page-outs"},
    [SERIES_RUNS] = {"runs", run_names, COUNT_OF(run_names)},
    [SERIES_WAITS] = {"waits", wait_names, WAIT_STATE_COUNT},
    [SERIES_INTERRUPTS] = {"interrupts", interrupt_names, COUNT_OF(interrupt_names)},
    [SERIES_GAPS] = {"gaps"},
    [SERIES_WALL] = {"wall", wait_names, COUNT_OF(wait_names)},
    [SERIES_ORIGINS] = {"origins", origin_names, COUNT_OF(origin_names)},
};

const char *series_type_name(enum series_type type)
{
    return types[type].name;
}

enum series_type series_type_of(const char *name, uint64_t period_ns)
{
    for (enum series_type type = SERIES_SYSCALLS; !period_ns && type < SERIES_WALL; type++)
        if (strcmp(types[type].name, name) == 0)
            return type;
    return period_ns ? SERIES_SAMPLES : SERIES_UNKNOWN;
}

struct kind_name series_kind_name(enum series_type type, uint16_t kind)
{
    struct kind_name name = {""};
    unsigned number = kind & (SPAN_UNFINISHED - 1);
    if (type == SERIES_SYSCALLS)
        syscall_name(number, name.text, sizeof name.text);
    else if (number < types[type].kind_count)
        snprintf(name.text, sizeof name.text, "%s", types[type].kinds[number]);
    else if (types[type].kinds)
        snprintf(name.text, sizeof name.text, "kind-%u", number);
    return name;
}

uint64_t series_event_count(const struct series *series)
{
    bool are_weights = series->type == SERIES_COUNTED &&
                       (counting_has_sums(&series->counting) || series->counting.is_restated);
    return series->type == SERIES_GAPS || series->type == SERIES_WALL || are_weights
               ? 0
               : series_count(series);
}

void series_add_span(struct series *series, const struct span_row *span)
{
    series_add(series, span->time_ns, span->stack, span->thread, span->cpu);
    arrput(series->duration_ns, span->duration_ns);
    arrput(series->kind, span->kind);
    arrput(series->value, span->value);
    arrput(series->peer, span->peer);
    arrput(series->detail, span->detail);
}

struct span_row series_row(const struct series *series, size_t row)
{
    struct span_row span = {.time_ns = series->time_ns[row],
                            .stack = series->stack[row],
                            .thread = series->thread[row],
                            .cpu = series->cpu[row]};
    if (series_has_spans(series)) {
        span.duration_ns = series->duration_ns[row];
        span.kind = series->kind[row];
        span.value = series->value[row];
        span.peer = series->peer[row];
        span.detail = series->detail[row];
    } else if (series->type == SERIES_COUNTED) {
        span.value = series->value[row];
    }
    return span;
}

size_t series_count_before(const struct series *series, uint64_t time_ns)
{
    return time_ns ? array_search(series->time_ns, arrlenu(series->time_ns), sizeof time_ns, 0,
                                  time_ns - 1)
                   : 0;
}

void series_set_count(struct series *series, size_t count)
{
    arrsetlen(series->time_ns, count);
    arrsetlen(series->stack, count);
    arrsetlen(series->thread, count);
    arrsetlen(series->cpu, count);
    if (series->type == SERIES_COUNTED)
        arrsetlen(series->value, count);
    if (!series_has_spans(series))
        return;
    arrsetlen(series->duration_ns, count);
    arrsetlen(series->kind, count);
    arrsetlen(series->value, count);
    arrsetlen(series->peer, count);
    arrsetlen(series->detail, count);
}

void series_reserve(struct series *series, size_t count)
{
    arrsetcap(series->time_ns, count);
    arrsetcap(series->stack, count);
    arrsetcap(series->thread, count);
    arrsetcap(series->cpu, count);
}

void series_drop_rows(struct series *series)
{
    arrfree(series->time_ns);
    arrfree(series->stack);
    arrfree(series->thread);
    arrfree(series->cpu);
    arrfree(series->duration_ns);
    arrfree(series->kind);
    arrfree(series->value);
    arrfree(series->peer);
    arrfree(series->detail);
}

void series_deinit(struct series *series)
{
    free(series->name);
    free(series->spelling);
    series_drop_rows(series);
}

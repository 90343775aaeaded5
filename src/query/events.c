#include "query/events.h"

#include "base/suggest.h"
#include "base/text.h"

const struct event_type event_types[EVENT_TYPE_COUNT] = {
    [SERIES_SAMPLES] = {"sample", "samples"},
    [SERIES_SYSCALLS] = {"syscall", "system calls"},
    [SERIES_FAULTS] = {"fault", "page faults"},
    [SERIES_PAGE_OUTS] = {"page-out", "page-outs"},
    [SERIES_RUNS] = {"run", "run intervals"},
    [SERIES_WAITS] = {"wait", "waits"},
    [SERIES_INTERRUPTS] = {"interrupt", "interrupts"},
    [SERIES_GAPS] = {"gap", "gaps"},
};

struct error *events_parse_types(const char *list, unsigned *types)
{
    AUTO_FREE char *copy = memory_copy_string(list);
    for (char *rest = copy; rest;) {
        char *name = strsep(&rest, ",");
        if (text_ends_with(name, "s"))
            name[strlen(name) - 1] = '\0';
        size_t type;
        TRY(suggest_choose("type", name, event_types, EVENT_TYPE_COUNT, sizeof *event_types,
                           &type));
        *types |= 1U << type;
    }
    return NULL;
}

const char *events_kernel_remedy(const struct run *run)
{
    if (run_stops_threads(run))
        return "The ptrace engine cannot see them: `dogfish doctor` says how to get a better one.";
    return run->sees_kernel ? "Record with the bpf engine: leave out `--engine perf`, or see what "
                              "`dogfish doctor` says of BPF."
                            : "Run dogfish with sudo to get them.";
}

struct error *events_require(const struct profile *profile, enum series_type type)
{
    if (profile->heaps && type == SERIES_SAMPLES)
        return error_advise(
            error_new("a malloc trace takes no time samples, as tracing distorts time"),
            "Record them apart, with `dogfish record -- COMMAND`.");
    if (profile_find_series(profile, type))
        return NULL;
    if (type == SERIES_RUNS || type == SERIES_WAITS || type == SERIES_WALL)
        return error_advise(error_new("the recording does not say when threads ran and waited"),
                            "Record with `--preset wall` or `--preset system`.");
    struct error *error = error_new("the recording holds no %s", event_types[type].plural);
    if (profile_find_series(profile, SERIES_FAULTS) ||
        profile_find_series(profile, SERIES_SYSCALLS) ||
        (type != SERIES_SYSCALLS && run_stops_threads(&profile->run)))
        return error_advise(error, "%s", events_kernel_remedy(&profile->run));
    bool is_open_to_all = type == SERIES_FAULTS || type == SERIES_SYSCALLS;
    return error_advise(error, "Record with `--preset system`%s.%s",
                        profile->run.sees_kernel || is_open_to_all ? "" : ", under sudo",
                        type == SERIES_SYSCALLS && profile_find_series(profile, SERIES_WAITS)
                            ? " `--view waits` has the calls that threads were blocked in."
                            : "");
}

uint64_t events_end_ns(const struct profile *profile)
{
    uint64_t end_ns = profile->run.elapsed_ns;
    array_each (series, profile->series) {
        if (!series_count(series))
            continue;
        struct span_row last = series_row(series, series_count(series) - 1);
        end_ns = MAXIMUM(end_ns, last.time_ns + last.duration_ns);
    }
    return MINIMUM(end_ns, FILTER_NEVER_NS);
}

struct event_numbers events_number(const struct profile *profile)
{
    struct event_numbers numbers = {0};
    for (size_t type = 0; type < EVENT_TYPE_COUNT; type++) {
        numbers.series[type] = profile_find_series(profile, (enum series_type)type);
        numbers.first[type + 1] =
            numbers.first[type] + (event_id)series_count(numbers.series[type]);
    }
    numbers.counted = profile_find_series(profile, SERIES_COUNTED);
    numbers.count = numbers.first[EVENT_TYPE_COUNT];
    counted_each (series, profile)
        numbers.count += (event_id)series_event_count(series);
    return numbers;
}

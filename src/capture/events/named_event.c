#include "capture/events/named_event.h"

#include <errno.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/perf/access.h"

void named_event_deinit(struct named_event *event)
{
    array_each (part, event->parts) {
        free(part->pmu);
        arrfree(part->cpus);
    }
    arrfree(event->parts);
    free(event->name);
    free(event->spelling);
    free(event->description);
    free(event->unit);
    free(event->absence);
    free(event->variable);
    *event = (struct named_event){0};
}

void named_events_free(struct named_event **events)
{
    array_each (event, *events)
        named_event_deinit(event);
    arrfree(*events);
}

const char *event_source_name(enum event_source source)
{
    static const char *const names[] = {
        [SOURCE_HARDWARE] = "hardware",     [SOURCE_SOFTWARE] = "software",
        [SOURCE_SYSFS] = "sysfs",           [SOURCE_LIBPFM] = "libpfm4",
        [SOURCE_TRACEPOINT] = "tracepoint", [SOURCE_WATCHPOINT] = "watchpoint",
    };
    return names[source];
}

bool named_event_is_clock(const struct named_event *event)
{
    return event->source == SOURCE_SOFTWARE && strcmp(event->unit, "ns") == 0;
}

bool event_part_is_on_cpu(const struct event_part *part, uint32_t cpu)
{
    array_each (own, part->cpus)
        if (*own == cpu)
            return true;
    return !part->cpus;
}

static struct error *explain_refusal(void)
{
    TRY(perf_check_allowed());
    if (!perf_probe(0).sees_kernel || !perf_probe(0).has_cpu_wide_events)
        return error_advise(error_new("it needs privilege"), "Run dogfish with sudo.");
    return error_new("the kernel does not permit it");
}

static struct error *explain(const struct named_event *event, int number)
{
    if (event->absence)
        return error_new("%s", event->absence);
    if (number == EACCES || number == EPERM || number == ENOSYS)
        return explain_refusal();
    if (number == EMFILE || number == ENFILE)
        return perf_explain_refusal(number);
    if (number == EBUSY)
        return error_new("another program has the counters to itself");
    if (event->source == SOURCE_WATCHPOINT && number == ENOSPC)
        return error_new("all of the processor's debug registers are taken");
    if (event->source == SOURCE_WATCHPOINT)
        return error_advise(error_new("the processor cannot watch that"),
                            "The address must be a multiple of the length, and x86 watches reads "
                            "only together with writes (`:rw`).");
    if (number == ENOENT || number == ENODEV || number == ENXIO)
        return error_new("this %s does not count it",
                         event->source == SOURCE_SOFTWARE ? "kernel" : "processor");
    if (number == EINVAL || number == EOPNOTSUPP)
        return error_new("its PMU does not support it%s",
                         event->has_levels ? ", or not with `u` or `k`" : " in this mode");
    return error_from_errno(number, "the kernel refuses it");
}

struct error *named_event_explain(const struct named_event *event, int number)
{
    struct error *error = explain(event, number);
    error->number = number;
    return error;
}

// Returns 0 or an errno.
static int try_part(const struct event_part *part, bool is_user_only)
{
    struct perf_event_attr attributes = part->attributes;
    attributes.disabled = true;
    attributes.precise_ip = 0;
    attributes.exclude_kernel |= is_user_only;
    attributes.exclude_hv |= is_user_only;
    AUTO_CLOSE int descriptor = part->scope == SCOPE_PACKAGE && part->cpus
                                    ? perf_open(&attributes, -1, (int)part->cpus[0], 0)
                                    : perf_open(&attributes, 0, -1, 0);
    return descriptor < 0 ? errno : 0;
}

struct error *named_event_probe(const struct named_event *event, bool *is_user_only)
{
    *is_user_only = false;
    if (event->variable)
        return error_advise(error_new("only `record -e` finds a variable by its name"),
                            "Give its address, or use that.");
    int number = ENOENT;
    array_each (part, event->parts) {
        number = try_part(part, false);
        if ((number == EACCES || number == EPERM) && !event->has_levels &&
            !event->is_only_in_kernel) {
            int second = try_part(part, true);
            // A PMU that cannot leave the kernel out takes the request for a malformed one.
            number = second == EINVAL && event->source == SOURCE_SYSFS ? number : second;
            *is_user_only = !number && !named_event_is_clock(event);
        }
        if (!number)
            return NULL;
    }
    return named_event_explain(event, number);
}

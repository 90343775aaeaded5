#include "capture/sampled_event.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "capture/perf/access.h"

enum { MOST_PRECISE = 3 };

static int try_open(const struct event_part *part)
{
    AUTO_CLOSE int descriptor = perf_open(&part->attributes, 0, -1, 0);
    return descriptor < 0 ? errno : 0;
}

struct sampling_machine sampling_machine_here(void)
{
    return (struct sampling_machine){
        try_open, access("/sys/bus/event_source/devices/ibs_op", F_OK) == 0,
        (uint32_t)file_read_number("/proc/sys/kernel/perf_event_max_sample_rate", INT32_MAX)};
}

struct error *sampled_event_explain(const struct named_event *named, int number)
{
    struct error *why = named_event_explain(named, number);
    struct error *error = error_new("cannot sample %s: %s", named->spelling, why->cause);
    bool is_of_cpu = named->source == SOURCE_HARDWARE || named->source == SOURCE_LIBPFM;
    if (why->remedy && *why->remedy)
        error_advise(error, "%s", why->remedy);
    else if (is_of_cpu)
        error_advise(error, "--simulate gives instructions, cache misses and branch misses with "
                            "no counters. `dogfish events` shows what works here.");
    else if (named->source == SOURCE_WATCHPOINT)
        error_advise(error, "Watch fewer addresses at once: x86 has four registers for that.");
    else if (named->source == SOURCE_SYSFS)
        error_advise(error, "Some events can only be counted: try `dogfish stat -e %s`.",
                     named->spelling);
    else
        error_advise(error, "`dogfish events` shows what works here, and more does under sudo.");
    error_free(why);
    return error;
}

static struct counting choose_rate(const struct named_event *named, struct sampling_rate rate,
                                   uint32_t most_hz)
{
    struct counting counting = {.is_time = named->source == SOURCE_SOFTWARE && *named->unit,
                                .period = rate.period};
    bool is_rare = named->source == SOURCE_TRACEPOINT || named->source == SOURCE_WATCHPOINT;
    uint32_t frequency_hz = MAXIMUM(MINIMUM(rate.frequency_hz, most_hz), 1U);
    if (counting.is_time && rate.period < SHORTEST_CLOCK_PERIOD_NS)
        counting.period = NS_PER_SECOND / frequency_hz;
    else if (!rate.period && is_rare && !rate.has_frequency)
        counting.period = 1;
    else if (!rate.period)
        counting.frequency_hz = frequency_hz;
    bool is_of_kernel = is_rare || (named->source == SOURCE_SOFTWARE && !counting.is_time);
    counting.basis = is_of_kernel && counting.period == 1 ? COUNTING_EXACT : COUNTING_SAMPLED;
    counting.precision = is_of_kernel ? PRECISION_AT_EVENT : PRECISION_ANY_SKID;
    return counting;
}

static void set_rate(const struct counting *counting, struct perf_event_attr *attributes)
{
    attributes->disabled = true;
    attributes->freq = !counting->period;
    attributes->sample_period = counting->period ? counting->period : counting->frequency_hz;
    // Asked for their period, the kernel's own events give a sample each time, whatever was set.
    bool is_of_kernel = counting->precision >= PRECISION_AT_EVENT;
    attributes->sample_type = is_of_kernel && counting->period > 1 ? 0 : PERF_SAMPLE_PERIOD;
}

// Steps down from the precision that was asked for, or else from the highest. Returns 0, or the
// errno of the last step.
static int find_precision(struct sampling_machine machine, struct event_part *part)
{
    unsigned level = part->attributes.precise_ip ? part->attributes.precise_ip : MOST_PRECISE;
    for (level = part->scope == SCOPE_CORE ? level : 0;; level--) {
        part->attributes.precise_ip = level;
        int number = machine.try_open(part);
        if (!number || !level)
            return number;
    }
}

static int settle_part(const struct named_event *named, struct sampling_machine machine,
                       struct event_part *part)
{
    struct event_part user = *part;
    user.attributes.exclude_kernel = user.attributes.exclude_hv = true;
    // The kernel's own accesses, as when it loads the program, would blur a variable's counts.
    bool is_for_user = named->source == SOURCE_WATCHPOINT && !named->has_levels;
    int number = is_for_user ? EACCES : find_precision(machine, part);
    if ((number != EACCES && number != EPERM) || named->has_levels || named->is_only_in_kernel)
        return number;
    *part = user;
    return find_precision(machine, part);
}

static enum counting_precision precision_of(const struct event_part *part,
                                            struct sampling_machine machine)
{
    // On AMD the kernel hands a precise event to IBS.
    bool is_ibs =
        text_starts_with(part->pmu, "ibs_") || (machine.has_ibs && part->attributes.precise_ip);
    return is_ibs ? PRECISION_IBS : (enum counting_precision)part->attributes.precise_ip;
}

static struct error *plan(struct sampling_machine machine, struct sampled_event *event)
{
    const struct named_event *named = event->named;
    struct counting *counting = &event->counting;
    int number = ENOENT;
    array_each (given, named->parts) {
        if (given->scope == SCOPE_PACKAGE)
            return error_advise(error_new("cannot sample %s: it is counted outside the cores, so "
                                          "it belongs to no instruction",
                                          named->spelling),
                                "Count it with `dogfish stat -a -e %s`.", named->spelling);
        struct event_part part = *given;
        set_rate(counting, &part.attributes);
        // One kind of core that lacks it would leave its share out without a word.
        if ((number = settle_part(named, machine, &part)))
            break;
        counting->is_user_only = part.attributes.exclude_kernel;
        if (part.scope == SCOPE_CORE)
            counting->precision = event->parts
                                      ? MINIMUM(counting->precision, precision_of(&part, machine))
                                      : precision_of(&part, machine);
        if (part.attributes.type == PERF_TYPE_BREAKPOINT &&
            part.attributes.bp_type != HW_BREAKPOINT_X)
            counting->precision = PRECISION_AFTER_EVENT;
        arrput(event->parts, part);
    }
    return number ? sampled_event_explain(named, number) : NULL;
}

struct error *sampled_events_plan(const struct named_event *named, struct sampling_rate rate,
                                  struct sampling_machine machine, struct sampled_event **events)
{
    if (arrlenu(named) > MOST_SAMPLED_EVENTS)
        return error_advise(
            error_usage("at most %d events can be sampled at once", MOST_SAMPLED_EVENTS),
            "`dogfish stat` counts more.");
    array_each (each, named) {
        arrput(*events, ((struct sampled_event){each, choose_rate(each, rate, machine.most_hz)}));
        TRY(plan(machine, &arrlast(*events)));
    }
    return NULL;
}

void sampled_events_free(struct sampled_event **events)
{
    array_each (event, *events)
        arrfree(event->parts);
    arrfree(*events);
}

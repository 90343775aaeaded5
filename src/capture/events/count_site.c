#include "capture/events/count_site.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/machine.h"
#include "capture/perf/access.h"

// A clock and a counter are not read at the same instant. Less than this part is no missed turn.
enum { SKEW_DIVISOR = 200 };

bool count_site_takes(enum site_events events, const struct event_part *part)
{
    if (events == SITE_SOFTWARE)
        return part->scope == SCOPE_TASK && part->attributes.type != PERF_TYPE_BREAKPOINT;
    return (events == SITE_PACKAGE) == (part->scope == SCOPE_PACKAGE);
}

static bool applies(const struct site_place *place, const struct count_slot *slot)
{
    return count_site_takes(place->events, slot->part) &&
           (place->cpu < 0 || event_part_is_on_cpu(slot->part, (uint32_t)place->cpu));
}

static int open_counter(const struct site_place *place, struct perf_event_attr attributes, int cpu,
                        int leader)
{
    attributes.disabled = leader < 0;
    attributes.inherit = place->inherits;
    attributes.enable_on_exec = place->starts_at_exec && leader < 0;
    return perf_open_in_group(&attributes, place->pid, cpu, leader, place->flags);
}

static struct perf_event_attr clock_attributes(void)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = PERF_COUNT_SW_DUMMY,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .exclude_kernel = true,
        .exclude_hv = true,
    };
}

static int open_clocks(struct count_site *site)
{
    AUTO_ARRAY uint32_t *cpus = site->place.cpu < 0 ? machine_cpus() : NULL;
    if (site->place.cpu >= 0)
        arrput(cpus, (uint32_t)site->place.cpu);
    array_each (cpu, cpus) {
        int descriptor = open_counter(&site->place, clock_attributes(), (int)*cpu, -1);
        if (descriptor >= 0)
            arrput(site->clocks, ((struct site_counter){descriptor, (int)*cpu}));
        else if (errno != ENODEV)
            return errno;
    }
    return 0;
}

// Whether it is the place that fails, and not the event.
static int try_place(const struct site_place *place)
{
    AUTO_CLOSE int descriptor = open_counter(place, clock_attributes(), place->cpu, -1);
    return descriptor < 0 ? errno : 0;
}

int count_site_open(struct count_plan *plan, struct site_place place, struct count_site *site)
{
    *site = (struct count_site){place};
    array_each (slot, plan->slots) {
        int descriptor = -1;
        if (slot->is_supported && !plan->statuses[slot->event].refusal && applies(&place, slot)) {
            int leader = slot->leader < arrlenu(site->counters)
                             ? site->counters[slot->leader].descriptor
                             : -1;
            descriptor = open_counter(&place, slot->attributes, place.cpu, leader);
            int number = errno, of_place = descriptor < 0 ? try_place(&place) : 0;
            if (of_place)
                return of_place;
            if (descriptor < 0)
                count_plan_refuse(plan, slot->event, number);
        }
        arrput(site->counters, ((struct site_counter){descriptor, place.cpu}));
    }
    bool needs_clocks = plan->is_hybrid || (place.pid >= 0 && place.cpu >= 0);
    return plan->has_core_events && place.events == SITE_TARGET && needs_clocks ? open_clocks(site)
                                                                                : 0;
}

void count_site_close(struct count_site *site)
{
    array_each (counter, site->counters)
        file_close(&counter->descriptor);
    array_each (clock, site->clocks)
        file_close(&clock->descriptor);
    arrfree(site->counters);
    arrfree(site->clocks);
}

static void enable_all(const struct site_counter *counters, bool is_on)
{
    array_each (counter, counters)
        if (counter->descriptor >= 0)
            ioctl(counter->descriptor, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void count_site_enable(const struct count_site *site, bool is_on)
{
    // The clocks run only while the counters do, so the difference never looks like a missed turn.
    enable_all(is_on ? site->counters : site->clocks, is_on);
    enable_all(is_on ? site->clocks : site->counters, is_on);
}

static uint64_t growth(uint64_t now, uint64_t *last)
{
    uint64_t grown = now > *last ? now - *last : 0;
    *last += grown;
    return grown;
}

static struct counter_reading read_growth(struct site_counter *counter)
{
    struct counter_reading now, *last = &counter->last;
    if (counter->descriptor < 0 || read(counter->descriptor, &now, sizeof now) != sizeof now)
        return (struct counter_reading){0};
    return (struct counter_reading){growth(now.value, &last->value),
                                    growth(now.enabled_ns, &last->enabled_ns),
                                    growth(now.running_ns, &last->running_ns)};
}

static uint64_t time_on_cpus(const struct count_site *site, const uint64_t *clocks_ns,
                             const struct event_part *part)
{
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < arrlenu(clocks_ns); i++)
        if (event_part_is_on_cpu(part, (uint32_t)site->clocks[i].cpu))
            sum_ns += clocks_ns[i];
    return sum_ns;
}

void count_site_read(const struct count_plan *plan, struct count_site *site,
                     struct counter_reading *sums)
{
    AUTO_ARRAY uint64_t *clocks_ns = NULL;
    array_each (clock, site->clocks)
        arrput(clocks_ns, read_growth(clock).running_ns);
    for (size_t i = 0; i < arrlenu(site->counters); i++) {
        const struct event_part *part = plan->slots[i].part;
        struct counter_reading grown = read_growth(&site->counters[i]);
        bool has_missed_none =
            site->counters[i].descriptor >= 0 && grown.running_ns >= grown.enabled_ns;
        if (part->scope == SCOPE_TASK || has_missed_none) {
            grown.enabled_ns = grown.running_ns;
        } else if (part->scope == SCOPE_CORE && clocks_ns) {
            uint64_t applied_ns = time_on_cpus(site, clocks_ns, part);
            bool is_whole = grown.running_ns >= applied_ns - applied_ns / SKEW_DIVISOR;
            grown.enabled_ns = is_whole ? grown.running_ns : applied_ns;
        }
        sums[i].value += grown.value;
        sums[i].enabled_ns += grown.enabled_ns;
        sums[i].running_ns += grown.running_ns;
    }
}

#include "capture/events/count_plan.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/events/count_site.h"
#include "capture/machine.h"
#include "capture/perf/access.h"

enum { TRIAL_READS = 16 };

// Events are related if their ratio is a rate: this is the same for both of such a pair, and 0 for
// an event that has no partner.
static uint64_t relation_of(const struct named_event *event, const struct event_part *part)
{
    enum { BY_BRACES = 1, BY_PAIR, BY_CACHE };
    static const uint32_t pairs[PERF_COUNT_HW_MAX] = {
        [PERF_COUNT_HW_CPU_CYCLES] = 1,
        [PERF_COUNT_HW_INSTRUCTIONS] = 1,
        [PERF_COUNT_HW_CACHE_REFERENCES] = 2,
        [PERF_COUNT_HW_CACHE_MISSES] = 2,
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 3,
        [PERF_COUNT_HW_BRANCH_MISSES] = 3,
        [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = 4,
        [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = 4,
    };
    uint32_t id = (uint32_t)part->attributes.config;
    if (event->group)
        return (uint64_t)BY_BRACES << 32 | event->group;
    if (part->attributes.type == PERF_TYPE_HARDWARE && id < PERF_COUNT_HW_MAX && pairs[id])
        return (uint64_t)BY_PAIR << 32 | pairs[id];
    if (part->attributes.type == PERF_TYPE_HW_CACHE)
        return (uint64_t)BY_CACHE << 32 | (id & 0xffff); // the cache and the operation
    return 0;
}

static size_t find_leader(const struct count_plan *plan, const struct named_event *event,
                          const struct event_part *part)
{
    uint64_t relation = relation_of(event, part);
    array_each (slot, plan->slots)
        if (relation && slot->is_supported && strcmp(slot->part->pmu, part->pmu) == 0 &&
            relation_of(&plan->events[slot->event], slot->part) == relation)
            return slot->leader;
    return arrlenu(plan->slots);
}

static int open_on_self(const struct count_slot *slot, int leader)
{
    struct perf_event_attr attributes = slot->attributes;
    attributes.disabled = leader < 0;
    bool is_package = slot->part->scope == SCOPE_PACKAGE;
    return perf_open_in_group(&attributes, is_package ? -1 : 0,
                              is_package ? (int)slot->part->cpus[0] : -1, leader, 0);
}

void count_plan_refuse(struct count_plan *plan, size_t event, int number)
{
    struct meter_status *status = &plan->statuses[event];
    if (status->refusal)
        return;
    // The probe tells want of privilege from what merely looks like a malformed request.
    bool is_user_only;
    if (number == EINVAL)
        status->refusal = named_event_probe(&plan->events[event], &is_user_only);
    if (!status->refusal)
        status->refusal = named_event_explain(&plan->events[event], number);
}

// `trials` gets a descriptor, or -1, for each slot.
static void add_event(struct count_plan *plan, size_t index, bool sees_kernel, int **trials)
{
    const struct named_event *event = &plan->events[index];
    struct meter_status *status = &plan->statuses[index];
    if (event->parts && event->is_only_in_kernel && event->parts[0].attributes.exclude_kernel) {
        status->refusal = error_new("it happens only in the kernel, which `:u` leaves out");
        return;
    }
    if (event->variable) {
        status->refusal = named_event_probe(event, &(bool){false});
        return;
    }
    bool must_exclude = !sees_kernel && !event->has_levels && !event->is_only_in_kernel;
    bool works = false;
    int number = ENOENT;
    array_each (part, event->parts) {
        size_t own = arrlenu(plan->slots);
        struct count_slot slot = {index, part, part->attributes, find_leader(plan, event, part)};
        slot.attributes.read_format =
            PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        slot.attributes.precise_ip = 0;
        slot.attributes.exclude_kernel |= must_exclude;
        slot.attributes.exclude_hv |= must_exclude;
        int descriptor =
            slot.leader < arrlenu(*trials) ? open_on_self(&slot, (*trials)[slot.leader]) : -1;
        if (descriptor < 0) {
            slot.leader = own;
            descriptor = open_on_self(&slot, -1);
        }
        number = descriptor < 0 ? errno : number;
        works |= slot.is_supported = descriptor >= 0;
        arrput(plan->slots, slot);
        arrput(*trials, descriptor);
        status->is_machine_wide = part->scope == SCOPE_PACKAGE;
        plan->has_core_events |= slot.is_supported && part->scope == SCOPE_CORE;
        plan->is_hybrid |= slot.is_supported && part->scope == SCOPE_CORE && part->cpus;
    }
    status->is_user_only = works && must_exclude && !named_event_is_clock(event);
    if (!works)
        count_plan_refuse(plan, index, number);
}

// The kernel accepts a group that fits an empty PMU. If a watchdog or a hypervisor holds a counter,
// such a group may never get its turn.
static bool gets_its_turn(const struct event_part *part, int descriptor)
{
    cpu_set_t before, wanted;
    CPU_ZERO(&wanted);
    array_each (cpu, part->cpus)
        CPU_SET(*cpu, &wanted);
    if (part->cpus && (sched_getaffinity(0, sizeof before, &before) != 0 ||
                       sched_setaffinity(0, sizeof wanted, &wanted) != 0))
        return false;
    struct counter_reading reading = {0};
    ioctl(descriptor, PERF_EVENT_IOC_ENABLE, 0);
    for (int i = 0; i < TRIAL_READS && !reading.running_ns; i++)
        if (read(descriptor, &reading, sizeof reading) != sizeof reading)
            break;
    ioctl(descriptor, PERF_EVENT_IOC_DISABLE, 0);
    if (part->cpus)
        sched_setaffinity(0, sizeof before, &before);
    return reading.running_ns > 0;
}

static void settle_group(struct count_plan *plan, size_t leader, int descriptor)
{
    size_t size = 0;
    array_each (slot, plan->slots)
        size += slot->leader == leader;
    const struct count_slot *first = &plan->slots[leader];
    if (size < 2)
        return;
    bool holds = first->part->scope != SCOPE_CORE || gets_its_turn(first->part, descriptor);
    array_each (slot, plan->slots)
        if (slot->leader == leader && holds)
            plan->statuses[slot->event].group = (uint32_t)first->event + 1;
        else if (slot->leader == leader)
            slot->leader = (size_t)(slot - plan->slots);
}

void count_plan_init(struct count_plan *plan, const struct named_event *events)
{
    *plan = (struct count_plan){events, ALLOCATE(struct meter_status, arrlenu(events))};
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    bool sees_kernel = perf_probe(cpus ? cpus[0] : 0).sees_kernel;
    AUTO_ARRAY int *trials = NULL;
    for (size_t i = 0; i < arrlenu(events); i++)
        add_event(plan, i, sees_kernel, &trials);
    for (size_t i = 0; i < arrlenu(trials); i++)
        settle_group(plan, i, trials[i]);
    array_each (trial, trials)
        file_close(trial);
}

void count_plan_deinit(struct count_plan *plan)
{
    for (size_t i = 0; i < arrlenu(plan->events); i++)
        error_free(plan->statuses[i].refusal);
    free(plan->statuses);
    arrfree(plan->slots);
}

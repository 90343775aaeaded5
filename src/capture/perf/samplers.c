#include "capture/perf/samplers.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/perf/events.h"
#include "capture/perf/registers.h"
#include "capture/variable.h"

enum { LONGEST_WATCH_BYTES = 8, MOST_WATCHPOINTS = 4 };
// The kernel lets a stack fill a record, with no regard for the registers that follow it.
enum { PRECISE_STACK_BYTES = 60 << 10 };

static bool is_of_machine(const struct event_plan *plan)
{
    return plan->request->target->kind == RUN_MACHINE;
}

static bool is_paired(const struct engine_request *request, const struct sampled_event *event)
{
    size_t watchpoints = 0;
    array_each (other, request->events)
        watchpoints += other->named->source == SOURCE_WATCHPOINT;
    return event->counting.basis == COUNTING_EXACT &&
           (event->named->source != SOURCE_WATCHPOINT || 2 * watchpoints <= MOST_WATCHPOINTS);
}

bool samplers_need_stack_rings(const struct engine_request *request)
{
    array_each (event, request->events)
        if (is_paired(request, event))
            return true;
    return false;
}

// The BPF program that takes its samples or narrows them, or -1. A tracepoint takes neither kind.
static int program_for(const struct event_plan *plan, const struct sampled_event *event)
{
    if (event->named->source == SOURCE_TRACEPOINT)
        return -1;
    if (plan->programs)
        return plan->programs->counted;
    return is_of_machine(plan) && plan->filter ? task_filter_program(plan->filter) : -1;
}

static void add_fields(const struct event_plan *plan, size_t index,
                       struct perf_event_attr *attributes)
{
    const struct sampled_event *event = &plan->request->events[index];
    const struct perf_event_attr base = perf_base_attributes(0);
    attributes->sample_id_all = base.sample_id_all;
    attributes->use_clockid = base.use_clockid;
    attributes->clockid = base.clockid;
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
                              (plan->abilities.has_lost_counts ? PERF_FORMAT_LOST : 0);
    attributes->inherit = !is_of_machine(plan);
    attributes->enable_on_exec = plan->request->starts_at_exec && !event->named->variable;
    // In another program, the address would be of something else.
    attributes->remove_on_exec = event->named->variable && plan->abilities.can_remove_on_exec;
    attributes->exclude_idle = is_of_machine(plan) && event->counting.is_time;
    bool is_precise = sampled_event_is_precise(event);
    if (plan->programs && program_for(plan, event) >= 0) {
        // The program finds it here in inherited events too, which have no cookie.
        attributes->sig_data = tracer_event_tag((uint32_t)index + 1, is_precise, false);
        // For a precise event, the kernel gives its frames to a program only from a call chain.
        attributes->sample_type |=
            PERF_ID_FIELDS | PERF_SAMPLE_ADDR | (is_precise ? PERF_SAMPLE_CALLCHAIN : 0);
        return;
    }
    attributes->sample_type |= PERF_SAMPLE_FIELDS;
    attributes->sample_regs_user = perf_register_mask();
    attributes->sample_stack_user = plan->stack_copy_bytes;
    attributes->exclude_callchain_kernel = attributes->exclude_kernel;
    attributes->exclude_callchain_user = true;
    // Without this, PEBS gives the event's instruction with the later registers of the interrupt.
    if (attributes->precise_ip) {
        attributes->sample_type |= PERF_SAMPLE_REGS_INTR;
        attributes->sample_regs_intr = perf_register_mask();
        attributes->sample_stack_user =
            MINIMUM(plan->stack_copy_bytes, (uint32_t)PRECISE_STACK_BYTES);
    }
}

static struct error *aim(const struct event_plan *plan, const struct named_event *event, int tid,
                         struct perf_event_attr *attributes)
{
    if (is_of_machine(plan))
        return error_advise(error_usage("a variable can be watched by name only in a process"),
                            "Give `-- COMMAND` or `-p PID`.");
    struct variable variable;
    TRY(variable_find((uint32_t)tid, event->variable, plan->request->debug_folders, &variable));
    uint64_t length = event->variable_bytes ? event->variable_bytes : variable.size;
    if (length > LONGEST_WATCH_BYTES || length & (length - 1))
        return error_advise(error_new("%s has %llu bytes, and a watchpoint covers 1, 2, 4 or 8",
                                      event->variable, (unsigned long long)length),
                            "To watch its first bytes, give their number: `mem:%s/%d`.",
                            event->variable,
                            length > LONGEST_WATCH_BYTES ? LONGEST_WATCH_BYTES : 2);
    attributes->bp_addr = variable.address;
    attributes->bp_len = length;
    return NULL;
}

// Returns 0 or an errno.
static int open_part(const struct event_plan *plan, size_t index, struct event_part part,
                     enum record_role role, int pid, unsigned long flags,
                     struct record_sources *sources, struct sampler_set *set)
{
    int **descriptors = &(role == ROLE_STACK ? set->stack_descriptors : set->descriptors)[index];
    if (role == ROLE_COUNT) {
        part.attributes.sample_type &= ~(uint64_t)PERF_SAMPLE_STACK_USER;
        part.attributes.sample_stack_user = 0;
    }
    int program = program_for(plan, &plan->request->events[index]);
    arrput(sources->items,
           ((struct record_source){record_format_of(&part.attributes), role, (uint32_t)index + 1}));
    array_each (ring, plan->rings) {
        if (ring->use != (role == ROLE_STACK ? RING_STACKS : RING_MAIN) ||
            !event_part_is_on_cpu(&part, ring->cpu))
            continue;
        int number = ring_add_event(ring, &part.attributes, pid, flags, sources, descriptors);
        if (!number && program >= 0 &&
            ioctl(arrlast(*descriptors), PERF_EVENT_IOC_SET_BPF, program) != 0)
            return errno;
        if (number && number != ENODEV) // offline
            return number;
    }
    return 0;
}

// The stack must come first. The kernel serves debug registers in the order of opening, and its own
// events in the reverse.
static size_t list_roles(const struct event_plan *plan, const struct sampled_event *event,
                         enum record_role roles[2])
{
    if (plan->programs || !is_paired(plan->request, event)) {
        roles[0] = ROLE_TIMER;
        return 1;
    }
    bool is_watchpoint = event->named->source == SOURCE_WATCHPOINT;
    roles[!is_watchpoint] = ROLE_STACK;
    roles[is_watchpoint] = ROLE_COUNT;
    return 2;
}

static struct error *open_event(const struct event_plan *plan, size_t index, int pid,
                                unsigned long flags, struct record_sources *sources,
                                struct sampler_set *set)
{
    const struct sampled_event *event = &plan->request->events[index];
    // Then it is only counted here, which shows what the program has missed.
    bool is_hooked = plan->programs && sampled_event_is_hookable(event);
    if (plan->request->target->has_uid && event->named->source == SOURCE_TRACEPOINT && !is_hooked)
        return error_advise(
            error_new("only the bpf engine can narrow a tracepoint to --uid, and only at a period "
                      "of 1"),
            "Leave out --engine, -F and --period, or use --cgroup.");
    array_each (planned, event->parts) {
        struct event_part part = *planned;
        add_fields(plan, index, &part.attributes);
        part.attributes.sample_period *= !is_hooked;
        if (event->named->variable)
            TRY(aim(plan, event->named, pid, &part.attributes));
        enum record_role roles[2];
        int number = 0;
        for (size_t i = 0, count = list_roles(plan, event, roles); i < count && !number; i++)
            number = open_part(plan, index, part, roles[i], pid, flags, sources, set);
        if (number && number != ESRCH)
            return sampled_event_explain(event->named, number);
    }
    return NULL;
}

struct error *samplers_open(const struct event_plan *plan, int pid, unsigned long flags,
                            struct record_sources *sources, struct sampler_set *set)
{
    const struct engine_request *request = plan->request;
    for (size_t i = 0; i < arrlenu(request->events); i++)
        if (!request->launch || !request->events[i].named->variable)
            TRY(open_event(plan, i, pid, flags, sources, set));
    return NULL;
}

// In the order of opening, which decides that of a pair's samples.
static void enable_event(const struct event_plan *plan, const struct sampler_set *set, size_t index,
                         bool is_on)
{
    enum record_role roles[2];
    for (size_t i = 0, count = list_roles(plan, &plan->request->events[index], roles); i < count;
         i++)
        array_each (descriptor,
                    (roles[i] == ROLE_STACK ? set->stack_descriptors : set->descriptors)[index])
            ioctl(*descriptor, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct error *samplers_open_variables(const struct event_plan *plan, struct record_sources *sources,
                                      struct sampler_set *set)
{
    const struct engine_request *request = plan->request;
    for (size_t i = 0; i < arrlenu(request->events); i++) {
        if (!request->events[i].named->variable || set->descriptors[i])
            continue;
        TRY(open_event(plan, i, request->launch->pid, 0, sources, set));
        enable_event(plan, set, i, request->starts_at_exec);
    }
    return NULL;
}

void samplers_close(struct sampler_set *set)
{
    for (size_t i = 0; i < MOST_SAMPLED_EVENTS; i++) {
        array_each (descriptor, set->descriptors[i])
            file_close(descriptor);
        arrfree(set->descriptors[i]);
        array_each (descriptor, set->stack_descriptors[i])
            file_close(descriptor);
        arrfree(set->stack_descriptors[i]);
    }
}

void samplers_enable(const struct event_plan *plan, const struct sampler_set *set, bool is_on)
{
    for (size_t i = 0; i < arrlenu(plan->request->events); i++)
        enable_event(plan, set, i, is_on);
}

void samplers_read(const struct event_plan *plan, const struct sampler_set *set,
                   struct engine_totals *totals)
{
    const struct target *target = plan->request->target;
    for (size_t i = 0; i < arrlenu(plan->request->events); i++) {
        const struct sampled_event *event = &plan->request->events[i];
        struct counted_totals *sum = &totals->counted[i];
        *sum = (struct counted_totals){0};
        array_each (descriptor, set->descriptors[i]) {
            uint64_t values[4] = {0}; // the last comes only with PERF_FORMAT_LOST
            if (read(*descriptor, values, sizeof values) <= 0)
                continue;
            sum->total += values[0];
            sum->enabled_ns += values[1];
            sum->running_ns += values[2];
            sum->lost += values[3];
        }
        // A thread's event for one CPU counts as enabled while the thread is on another.
        if (!is_of_machine(plan))
            sum->enabled_ns = totals->cpu_ns;
        // Only the processor's counters are ever shared.
        if (event->parts->scope != SCOPE_CORE)
            sum->enabled_ns = sum->running_ns = 0;
        // Those of a CPU also count what is not sampled: other users, and idle time.
        if (is_of_machine(plan) && (target->has_uid || !target->cgroup))
            sum->total = 0;
    }
}

#include "capture/perf/events.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "capture/perf/registers.h"
#include "capture/procfs.h"

// Faults come a thousand times as often as samples, so each copies less.
enum { ATTACH_ATTEMPTS = 4, FAULT_STACK_BYTES = 16 << 10 };

static const struct {
    uint64_t config;
    enum record_role role;
} fault_events[] = {
    {PERF_COUNT_SW_PAGE_FAULTS, ROLE_FAULT},
    {PERF_COUNT_SW_PAGE_FAULTS_MIN, ROLE_MINOR_FAULT_END},
    {PERF_COUNT_SW_PAGE_FAULTS_MAJ, ROLE_MAJOR_FAULT_END},
};

static void add_sampling(const struct event_plan *plan, struct perf_event_attr *attributes)
{
    attributes->sample_period = plan->period_ns;
    attributes->exclude_kernel = !plan->abilities.sees_kernel;
    if (plan->programs)
        return;
    attributes->sample_type = PERF_SAMPLE_FIELDS;
    attributes->sample_regs_user = perf_register_mask();
    attributes->sample_stack_user = plan->stack_copy_bytes;
    attributes->exclude_callchain_kernel = !plan->abilities.sees_kernel;
    attributes->exclude_callchain_user = true;
    attributes->read_format = plan->abilities.has_lost_counts ? PERF_FORMAT_LOST : 0;
}

static void add_tracking(const struct event_plan *plan, struct perf_event_attr *attributes)
{
    attributes->mmap = attributes->mmap2 = true;
    attributes->comm = attributes->comm_exec = true;
    attributes->task = true;
    attributes->mmap_data = plan->request->preset->traces_system;
    attributes->context_switch = plan->request->preset->traces_scheduler && !plan->programs;
    attributes->build_id = plan->abilities.has_build_ids;
}

// Opens one event on each CPU. `source` needs no format. Returns 0 or an errno.
static int open_on_cpus(const struct event_plan *plan, const struct perf_event_attr *attributes,
                        struct record_source source, int pid, unsigned long flags,
                        struct record_sources *sources, int **descriptors)
{
    source.format = record_format_of(attributes);
    arrput(sources->items, source);
    array_each (ring, plan->rings) {
        if (ring->use !=
            (attributes->config == PERF_COUNT_SW_PAGE_FAULTS ? RING_STACKS : RING_MAIN))
            continue;
        int number = ring_add_event(ring, attributes, pid, flags, sources, descriptors);
        if (number && number != ENODEV) // offline
            return number;
    }
    return 0;
}

// Sets a BPF program on each of the descriptors from `first` on. Returns 0 or an errno.
static int set_program(const int *descriptors, size_t first, int program)
{
    for (size_t i = first; program >= 0 && i < arrlenu(descriptors); i++)
        if (ioctl(descriptors[i], PERF_EVENT_IOC_SET_BPF, program) != 0)
            return errno;
    return 0;
}

static int program_for(const struct event_plan *plan, enum record_role role)
{
    const struct event_programs *programs = plan->programs;
    if (!programs)
        return plan->filter ? task_filter_program(plan->filter) : -1;
    return role == ROLE_TIMER             ? programs->timer
           : role == ROLE_MINOR_FAULT_END ? programs->minor_fault
                                          : programs->major_fault;
}

// The kernel may swap the events of a thread and its child at a switch, and then pairs up their
// counts by position. A child's are sorted by CPU and then by type, so these two are of one type
// and are opened CPU by CPU. Returns 0 or an errno.
static int open_task_pair(const struct event_plan *plan, const struct perf_event_attr *attributes,
                          int tid, struct event_set *set)
{
    struct perf_event_attr clock = perf_base_attributes(attributes->config);
    clock.inherit = clock.inherit_stat = true;
    clock.enable_on_exec = attributes->enable_on_exec;
    arrput(set->sources.items, ((struct record_source){record_format_of(attributes), ROLE_TIMER}));
    array_each (ring, plan->rings) {
        const struct ring *clocks =
            ring->use == RING_MAIN ? rings_find(plan->rings, ring->cpu, RING_CLOCKS) : NULL;
        if (!clocks)
            continue;
        int number = ring_add_event(ring, attributes, tid, 0, &set->sources, &set->task_events);
        if (!number)
            number = ring_add_event(clocks, &clock, tid, 0, &set->sources, &set->task_clocks);
        if (number && number != ENODEV) // offline
            return number;
    }
    return 0;
}

// With events of other types, the two lists are in different orders, so CPU time would go to a
// counter of faults. An event that is not inherited rules the swap out. Returns 0 or an errno.
static int keep_counts_apart(int tid, int **descriptors)
{
    struct perf_event_attr attributes = perf_base_attributes(PERF_COUNT_SW_DUMMY);
    int descriptor = perf_open(&attributes, tid, -1, 0);
    if (descriptor < 0)
        return errno;
    arrput(*descriptors, descriptor);
    return 0;
}

// For one thread and all that it starts, or else for whole CPUs. Returns 0 or an errno.
static int open_fault_events(const struct event_plan *plan, bool is_of_task, int pid,
                             unsigned long flags, struct event_set *set)
{
    int **descriptors = is_of_task ? &set->task_fault_events : &set->cpu_events;
    // A BPF program learns of a fault's start from a tracepoint.
    for (size_t i = plan->programs ? 1 : 0; i < COUNT_OF(fault_events); i++) {
        enum record_role role = fault_events[i].role;
        struct perf_event_attr attributes = perf_base_attributes(fault_events[i].config);
        if (role == ROLE_FAULT)
            add_sampling(plan, &attributes);
        // A fault is counted at its end, so the loss of its start is only that of a stack.
        attributes.read_format =
            role != ROLE_FAULT && plan->abilities.has_lost_counts ? PERF_FORMAT_LOST : 0;
        attributes.sample_type |= PERF_SAMPLE_ADDR;
        attributes.sample_period = 1;
        attributes.sample_stack_user = MINIMUM(attributes.sample_stack_user, FAULT_STACK_BYTES);
        attributes.exclude_kernel = !plan->programs;
        attributes.inherit = is_of_task;
        attributes.enable_on_exec = is_of_task && plan->request->starts_at_exec;
        size_t first = arrlenu(*descriptors);
        int number = open_on_cpus(plan, &attributes, (struct record_source){.role = role}, pid,
                                  flags, &set->sources, descriptors);
        if (number ||
            (!is_of_task && (number = set_program(*descriptors, first, program_for(plan, role)))))
            return number;
    }
    return 0;
}

static uint32_t *list_threads(const struct target *target)
{
    uint32_t *all = NULL;
    array_each (pid, target->pids) {
        AUTO_ARRAY uint32_t *tids = target->kind == RUN_ATTACHED ? procfs_threads(*pid) : NULL;
        array_each (tid, tids)
            arrput(all, *tid);
        if (!tids)
            arrput(all, *pid);
    }
    return all;
}

static bool has_new_threads(const struct target *target, const uint32_t *before)
{
    struct map known = {0};
    array_each (tid, before)
        map_put(&known, *tid, true);
    bool has_new = false;
    AUTO_ARRAY uint32_t *now = list_threads(target);
    array_each (tid, now)
        has_new |= !map_get(&known, *tid);
    map_deinit(&known);
    return has_new;
}

static struct error *open_task_events(const struct event_plan *plan, struct event_set *set)
{
    const struct target *target = plan->request->target;
    struct perf_event_attr attributes = perf_base_attributes(PERF_COUNT_SW_TASK_CLOCK);
    attributes.inherit = true;
    attributes.enable_on_exec = plan->request->starts_at_exec;
    add_tracking(plan, &attributes);
    if (!plan->has_cpu_timers)
        add_sampling(plan, &attributes);
    bool has_faults = plan->request->preset->traces_system && !plan->has_cpu_timers;

    // A thread born while we attach may or may not have inherited the events, and opening them
    // again would count it twice. So start over; one missed in the end shows as unsampled time.
    for (int attempt = 1;; attempt++) {
        AUTO_ARRAY uint32_t *tids = list_threads(target);
        array_each (tid, tids) {
            size_t first = arrlenu(set->task_events);
            int number = open_task_pair(plan, &attributes, (int)*tid, set);
            if (!number && plan->programs && attributes.sample_period)
                number = set_program(set->task_events, first, plan->programs->timer);
            if (!number && has_faults)
                number = open_fault_events(plan, true, (int)*tid, 0, set);
            if (!number &&
                (has_faults || plan->request->events || plan->request->preset->reads_counters))
                number = keep_counts_apart((int)*tid, &set->task_fault_events);
            if ((number == EACCES || number == EPERM) && target->kind == RUN_ATTACHED)
                return error_advise(error_new("process %u belongs to another user, has changed its "
                                              "user, or has shut debuggers out",
                                              procfs_process_of(*tid)),
                                    "Run dogfish with sudo.");
            if (number && number != ESRCH)
                return perf_explain_refusal(number);
            if (!number)
                TRY(samplers_open(plan, (int)*tid, 0, &set->sources, &set->samplers));
        }
        if (attempt == ATTACH_ATTEMPTS || !has_new_threads(target, tids))
            return NULL;
        file_close_all(&set->task_events);
        file_close_all(&set->task_clocks);
        file_close_all(&set->task_fault_events);
        samplers_close(&set->samplers);
    }
}

static struct error *open_cpu_events(const struct event_plan *plan, struct event_set *set)
{
    const struct target *target = plan->request->target;
    struct perf_event_attr attributes = perf_base_attributes(PERF_COUNT_SW_CPU_CLOCK);
    attributes.exclude_idle = true;
    add_sampling(plan, &attributes);
    if (target->kind == RUN_MACHINE)
        add_tracking(plan, &attributes);

    AUTO_CLOSE int cgroup = -1;
    if (target->cgroup) {
        AUTO_FREE char *folder = NULL;
        TRY(target_cgroup_folder(target->cgroup, &folder));
        if ((cgroup = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
            return error_from_errno(errno, "cannot open %s", folder);
    }
    unsigned long flags = target->cgroup ? PERF_FLAG_PID_CGROUP : 0;
    int number = open_on_cpus(plan, &attributes, (struct record_source){.role = ROLE_TIMER}, cgroup,
                              flags, &set->sources, &set->cpu_events);
    if (target->cgroup && (number == ENOENT || number == EBADF))
        return error_advise(error_from_errno(number, "cannot record cgroup %s", target->cgroup),
                            "The perf_event controller is on a version 1 hierarchy here. Use -p or "
                            "--uid instead.");
    number = number ? number : set_program(set->cpu_events, 0, program_for(plan, ROLE_TIMER));
    if (!number && plan->request->preset->traces_system)
        number = open_fault_events(plan, false, cgroup, flags, set);
    if (number)
        return perf_explain_refusal(number);
    return target->kind == RUN_MACHINE
               ? samplers_open(plan, cgroup, flags, &set->sources, &set->samplers)
               : NULL;
}

static void enable_all(const int *descriptors, bool is_on)
{
    array_each (descriptor, descriptors)
        ioctl(*descriptor, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

struct error *event_set_open(const struct event_plan *plan, struct event_set *set)
{
    TRY(open_task_events(plan, set));
    if (plan->has_cpu_timers)
        TRY(open_cpu_events(plan, set));
    enable_all(set->cpu_events, plan->request->starts_at_exec);
    return NULL;
}

void event_set_close(struct event_set *set)
{
    samplers_close(&set->samplers);
    file_close_all(&set->cpu_events);
    file_close_all(&set->task_clocks);
    file_close_all(&set->task_events);
    file_close_all(&set->task_fault_events);
    record_sources_deinit(&set->sources);
}

void event_set_enable(const struct event_plan *plan, const struct event_set *set, bool is_on)
{
    // No sample may come from a thread or a mapping that the others cannot tell of.
    if (!is_on)
        samplers_enable(plan, &set->samplers, false);
    enable_all(set->task_events, is_on);
    enable_all(set->task_clocks, is_on);
    enable_all(set->task_fault_events, is_on);
    enable_all(set->cpu_events, is_on);
    if (is_on)
        samplers_enable(plan, &set->samplers, true);
}

static struct engine_totals read_all(const int *descriptors)
{
    struct engine_totals totals = {0};
    array_each (descriptor, descriptors) {
        uint64_t values[2] = {0}; // the second comes only with PERF_FORMAT_LOST
        if (read(*descriptor, values, sizeof values) > 0) {
            totals.cpu_ns += values[0];
            totals.lost += values[1];
        }
    }
    return totals;
}

struct engine_totals event_set_read(const struct event_plan *plan, const struct event_set *set)
{
    struct engine_totals totals = read_all(set->task_clocks);
    totals.lost = read_all(set->task_events).lost + read_all(set->cpu_events).lost +
                  read_all(set->task_fault_events).lost;
    samplers_read(plan, &set->samplers, &totals);
    return totals;
}

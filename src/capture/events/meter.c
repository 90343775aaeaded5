#include "capture/events/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "capture/events/count_site.h"
#include "capture/machine.h"
#include "capture/perf/access.h"
#include "capture/procfs.h"

enum { ATTACH_ATTEMPTS = 4, DEEPEST_ANCESTRY = 256 };

struct lane {
    uint32_t id;
    uint32_t pid;
    struct count_site *sites; // an array
    bool has_ended;
};

struct task_id {
    uint32_t pid;
    uint32_t tid;
};

struct meter {
    struct meter_request request;
    struct count_plan plan;
    uint32_t *cpus;
    struct lane *lanes;  // the rest, then one for each CPU or thread
    struct map attached; // the processes whose counters their children inherit
    uint64_t *overdrawn; // by event: what the threads' lanes have had, and the whole not yet
    struct meter_lane *results;
    bool is_on;
};

static bool follows_threads(const struct target *target)
{
    return target->kind != RUN_MACHINE || target->has_uid;
}

static struct task_id *list_threads(const struct target *target)
{
    AUTO_ARRAY uint32_t *pids = target_list_processes(target);
    struct task_id *threads = NULL;
    array_each (pid, pids) {
        AUTO_ARRAY uint32_t *tids = procfs_threads(*pid);
        array_each (tid, tids)
            arrput(threads, ((struct task_id){*pid, *tid}));
    }
    return threads;
}

// Returns 0 or an errno.
static int add_site(struct meter *meter, struct site_place place, struct lane *lane)
{
    struct count_site site;
    int number = count_site_open(&meter->plan, place, &site);
    if (number) {
        count_site_close(&site);
        return number == ESRCH || number == ENODEV ? 0 : number; // gone, or offline
    }
    if (meter->is_on && !place.starts_at_exec)
        count_site_enable(&site, true);
    arrput(lane->sites, site);
    return 0;
}

// Covers a thread and all that it starts, a cgroup, or the machine. Returns 0 or an errno.
static int cover(struct meter *meter, struct site_place place)
{
    enum meter_split split = meter->request.split;
    place.events = split == METER_PER_THREAD ? SITE_SOFTWARE : SITE_TARGET;
    place.cpu = -1;
    if (place.inherits && split != METER_PER_CPU)
        return add_site(meter, place, meter->lanes);
    int number = 0;
    for (size_t i = 0; i < arrlenu(meter->cpus) && !number; i++) {
        place.cpu = (int)meter->cpus[i];
        number = add_site(meter, place, &meter->lanes[split == METER_PER_CPU ? i + 1 : 0]);
    }
    return number;
}

static void close_sites(struct lane *lane)
{
    array_each (site, lane->sites)
        count_site_close(site);
    arrfree(lane->sites);
}

static struct error *attach_to(struct meter *meter, struct task_id thread, bool at_exec)
{
    map_put(&meter->attached, thread.pid, true);
    int number = cover(
        meter,
        (struct site_place){.pid = (int)thread.tid, .inherits = true, .starts_at_exec = at_exec});
    if (number == EACCES || number == EPERM)
        return error_advise(error_new("process %u belongs to another user, has changed its user, "
                                      "or has shut debuggers out",
                                      thread.pid),
                            "Run dogfish with sudo.");
    return number ? perf_explain_refusal(number) : NULL;
}

// A thread born meanwhile may or may not have inherited counters, so then it starts over.
static struct error *attach(struct meter *meter)
{
    for (int attempt = 1;; attempt++) {
        AUTO_ARRAY struct task_id *before = list_threads(meter->request.target);
        array_each (thread, before)
            TRY(attach_to(meter, *thread, meter->request.starts_at_exec));
        AUTO_ARRAY struct task_id *after = list_threads(meter->request.target);
        size_t size = arrlenu(after) * sizeof *after;
        if (attempt == ATTACH_ATTEMPTS || !after ||
            (arrlenu(before) == arrlenu(after) && before && memcmp(before, after, size) == 0))
            return NULL;
        array_each (lane, meter->lanes)
            close_sites(lane);
    }
}

static struct error *cover_cpus(struct meter *meter)
{
    const char *name = meter->request.target->cgroup;
    AUTO_CLOSE int cgroup = -1;
    if (name) {
        AUTO_FREE char *folder = NULL;
        TRY(target_cgroup_folder(name, &folder));
        if ((cgroup = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
            return error_from_errno(errno, "cannot open %s", folder);
    }
    int number =
        cover(meter, (struct site_place){.pid = cgroup, .flags = name ? PERF_FLAG_PID_CGROUP : 0});
    if (name && (number == ENOENT || number == EBADF))
        return error_advise(error_from_errno(number, "cannot count in cgroup %s", name),
                            "The perf_event controller is on a version 1 hierarchy here. Use -p or "
                            "--uid instead.");
    return number ? perf_explain_refusal(number) : NULL;
}

static struct error *cover_packages(struct meter *meter)
{
    array_each (cpu, meter->cpus) {
        struct site_place place = {.pid = -1, .cpu = (int)*cpu, .events = SITE_PACKAGE};
        int number = add_site(meter, place, meter->lanes);
        if (number)
            return perf_explain_refusal(number);
    }
    return NULL;
}

// Half of the descriptors are left for binaries, zones and /proc.
static size_t most_lanes(const struct meter *meter)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t each = meter->plan.is_hybrid ? arrlenu(meter->cpus) : 0;
    array_each (slot, meter->plan.slots)
        each += slot->is_supported;
    return limit.rlim_cur / 2 / MAXIMUM(each, (size_t)1);
}

static void follow_threads(struct meter *meter, bool at_exec)
{
    struct map lanes = {0};
    for (size_t i = 1; i < arrlenu(meter->lanes); i++) {
        meter->lanes[i].has_ended = true;
        map_put(&lanes, meter->lanes[i].id, i);
    }
    AUTO_ARRAY struct task_id *threads = list_threads(meter->request.target);
    size_t most = most_lanes(meter);
    array_each (thread, threads) {
        size_t known = map_get(&lanes, thread->tid);
        struct lane lane = {thread->tid, thread->pid};
        struct site_place place = {.pid = (int)thread->tid, .cpu = -1, .starts_at_exec = at_exec};
        if (known)
            meter->lanes[known].has_ended = false;
        else if (arrlenu(meter->lanes) <= most && add_site(meter, place, &lane) == 0 && lane.sites)
            arrput(meter->lanes, lane); // one that is refused stays with the rest
    }
    map_deinit(&lanes);
}

// An orphan's descent cannot be told, and it is better missed than counted twice.
static bool may_have_inherited(const struct meter *meter, uint32_t pid)
{
    for (int depth = 0; depth < DEEPEST_ANCESTRY; depth++) {
        if (map_get(&meter->attached, pid))
            return true;
        if ((pid = (uint32_t)procfs_status_number(pid, "PPid:", 10)) <= 1)
            return depth == 0 && pid == 1;
    }
    return true;
}

static void adopt_processes(struct meter *meter)
{
    AUTO_ARRAY uint32_t *pids = target_list_processes(meter->request.target);
    AUTO_ARRAY uint32_t *strangers = NULL;
    array_each (pid, pids)
        if (!may_have_inherited(meter, *pid))
            arrput(strangers, *pid);
    array_each (pid, strangers) {
        AUTO_ARRAY uint32_t *tids = procfs_threads(*pid);
        array_each (tid, tids)
            error_free(attach_to(meter, (struct task_id){*pid, *tid}, false));
    }
}

void meter_follow(struct meter *meter)
{
    if (meter->request.target->has_uid)
        adopt_processes(meter);
    if (meter->request.split == METER_PER_THREAD)
        follow_threads(meter, false);
}

static struct error *open_sites(struct meter *meter)
{
    const struct meter_request *request = &meter->request;
    const struct target *target = request->target;
    if (target->kind == RUN_MACHINE && !target->has_uid && !target->cgroup &&
        request->split == METER_PER_THREAD)
        return error_advise(error_usage("the whole machine cannot be counted for each thread"),
                            "Count for each CPU, or narrow it with --uid or --cgroup.");
    if (target->kind == RUN_MACHINE &&
        !perf_probe(meter->cpus ? meter->cpus[0] : 0).has_cpu_wide_events)
        return perf_explain_machine_refusal();
    if (target->cgroup) {
        AUTO_FREE char *folder = NULL;
        TRY(target_cgroup_folder(target->cgroup, &folder));
    }
    TRY(follows_threads(target) ? attach(meter) : cover_cpus(meter));
    if (request->split == METER_PER_THREAD)
        follow_threads(meter, request->starts_at_exec);
    meter->is_on = request->starts_at_exec;
    return cover_packages(meter);
}

struct error *meter_open(const struct meter_request *request, struct meter **result)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    struct meter *meter = ALLOCATE(struct meter, 1);
    meter->request = *request;
    meter->cpus = machine_cpus();
    meter->overdrawn = ALLOCATE(uint64_t, arrlenu(request->events));
    count_plan_init(&meter->plan, request->events);
    arrput(meter->lanes, (struct lane){LANE_OF_THE_REST});
    array_each (cpu, meter->cpus)
        if (request->split == METER_PER_CPU)
            arrput(meter->lanes, (struct lane){*cpu});
    struct error *error = open_sites(meter);
    if (error)
        meter_close(meter);
    *result = error ? NULL : meter;
    return error;
}

static void clear_results(struct meter *meter)
{
    array_each (result, meter->results)
        free(result->counts);
    arrfree(meter->results);
}

void meter_close(struct meter *meter)
{
    if (!meter)
        return;
    array_each (lane, meter->lanes)
        close_sites(lane);
    arrfree(meter->lanes);
    clear_results(meter);
    count_plan_deinit(&meter->plan);
    map_deinit(&meter->attached);
    arrfree(meter->cpus);
    free(meter->overdrawn);
    free(meter);
}

const struct meter_status *meter_status(const struct meter *meter, size_t event)
{
    return &meter->plan.statuses[event];
}

void meter_enable(struct meter *meter, bool is_on)
{
    meter->is_on = is_on;
    array_each (lane, meter->lanes)
        array_each (site, lane->sites)
            count_site_enable(site, is_on);
}

// Each PMU is scaled by itself: the two kinds of core differ in rate, and in how many counters.
static struct meter_lane read_lane(const struct count_plan *plan, struct lane *lane)
{
    AUTO_FREE struct counter_reading *sums = ALLOCATE(struct counter_reading, arrlenu(plan->slots));
    array_each (site, lane->sites)
        count_site_read(plan, site, sums);
    struct count *counts = ALLOCATE(struct count, arrlenu(plan->events));
    for (size_t i = 0; i < arrlenu(plan->slots); i++)
        count_add(&counts[plan->slots[i].event],
                  count_scale(sums[i].value, sums[i].enabled_ns, sums[i].running_ns));
    for (size_t i = 0; i < arrlenu(plan->events); i++)
        if (plan->statuses[i].refusal ||
            (plan->statuses[i].is_machine_wide && lane->id != LANE_OF_THE_REST))
            counts[i] = (struct count){.is_unknown = true};
    return (struct meter_lane){lane->id, lane->pid, counts};
}

// The first lane has counted the whole target. Leaves it what the threads' lanes have not.
static void deduct_threads(struct meter *meter)
{
    for (size_t i = 0; i < arrlenu(meter->request.events); i++) {
        struct count *rest = &meter->results[0].counts[i];
        if (rest->is_unknown || meter->plan.statuses[i].is_machine_wide)
            continue;
        if (!count_site_takes(SITE_SOFTWARE, meter->request.events[i].parts)) {
            *rest = (struct count){.is_unknown = true};
            continue;
        }
        for (size_t j = 1; j < arrlenu(meter->results); j++)
            meter->overdrawn[i] += meter->results[j].counts[i].value;
        uint64_t deducted = MINIMUM(rest->value, meter->overdrawn[i]);
        rest->value -= deducted;
        meter->overdrawn[i] -= deducted;
    }
}

const struct meter_lane *meter_read(struct meter *meter)
{
    clear_results(meter);
    size_t kept = 0;
    array_each (lane, meter->lanes) {
        arrput(meter->results, read_lane(&meter->plan, lane));
        if (lane->has_ended)
            close_sites(lane);
        else
            meter->lanes[kept++] = *lane;
    }
    arrsetlen(meter->lanes, kept);
    if (meter->results && meter->request.split == METER_PER_THREAD)
        deduct_threads(meter);
    return meter->results;
}

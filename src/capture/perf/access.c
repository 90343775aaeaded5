#include "capture/perf/access.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/lockdown.h"
#include "capture/perf/records.h"

struct perf_event_attr perf_base_attributes(uint64_t config)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof(struct perf_event_attr),
        .config = config,
        .sample_type = PERF_ID_FIELDS,
        .disabled = true,
        .exclude_kernel = true,
        .exclude_hv = true,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
}

int perf_open(const struct perf_event_attr *attributes, int pid, int cpu, unsigned long flags)
{
    return perf_open_in_group(attributes, pid, cpu, -1, flags);
}

int perf_open_in_group(const struct perf_event_attr *attributes, int pid, int cpu, int leader,
                       unsigned long flags)
{
    return (int)syscall(SYS_perf_event_open, attributes, pid, cpu, leader,
                        flags | PERF_FLAG_FD_CLOEXEC);
}

static bool can_open(struct perf_event_attr attributes, int pid, uint32_t cpu)
{
    AUTO_CLOSE int descriptor = perf_open(&attributes, pid, (int)cpu, 0);
    return descriptor >= 0;
}

struct perf_abilities perf_probe(uint32_t cpu)
{
    const struct perf_event_attr plain = perf_base_attributes(PERF_COUNT_SW_DUMMY);
    struct perf_event_attr with_kernel = plain;
    with_kernel.exclude_kernel = false;
    struct perf_event_attr with_build_ids = plain;
    with_build_ids.build_id = true;
    struct perf_event_attr with_lost_counts = plain;
    with_lost_counts.read_format = PERF_FORMAT_LOST;
    struct perf_event_attr until_exec = plain;
    until_exec.remove_on_exec = true;
    return (struct perf_abilities){
        .sees_kernel = can_open(with_kernel, 0, cpu),
        .has_cpu_wide_events = can_open(with_kernel, -1, cpu),
        .has_build_ids = can_open(with_build_ids, 0, cpu),
        .can_remove_on_exec = can_open(until_exec, 0, cpu),
        .has_lost_counts = can_open(with_lost_counts, 0, cpu),
    };
}

static bool is_refusal(int number)
{
    return number == EACCES || number == EPERM || number == ENOSYS;
}

struct error *perf_check_allowed(void)
{
    struct perf_event_attr plain = perf_base_attributes(PERF_COUNT_SW_DUMMY);
    AUTO_CLOSE int descriptor = perf_open(&plain, 0, -1, 0);
    return descriptor < 0 && is_refusal(errno) ? perf_explain_refusal(errno) : NULL;
}

struct error *perf_explain_refusal(int number)
{
    if (number == EMFILE || number == ENFILE)
        return error_advise(
            error_from_errno(number, "cannot open a perf event for each thread and CPU"),
            "Raise the limit: `sudo prlimit --nofile=1048576 --pid $$`.");
    if (!is_refusal(number))
        return error_advise(error_from_errno(number, "cannot open perf events"),
                            "`dogfish doctor` shows what works on this machine.");
    struct lockdown lockdown = lockdown_read();
    return lockdown_explain_perf(&lockdown, number);
}

struct error *perf_explain_machine_refusal(void)
{
    return error_advise(error_new("recording the whole machine needs privilege"),
                        "Run dogfish with sudo, or `sudo sysctl kernel.perf_event_paranoid=0`.");
}

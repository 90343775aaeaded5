#include "capture/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"

static struct error *explain(uint32_t pid, int number)
{
    uint32_t process = procfs_process_of(pid);
    if (!process)
        return error_advise(error_new("there is no process %u", pid),
                            "Find its pid with `pgrep NAME`.");
    if (process != pid)
        return error_advise(error_new("%u is a thread of process %u", pid, process),
                            "Record with `-p %u`, then report with `--thread %u`.", process, pid);
    return error_from_errno(number, "cannot watch process %u", pid);
}

struct error *watch_init(struct watch *watch, const struct target *target, struct launch *launch)
{
    *watch = (struct watch){.launch = launch, .is_whole_run = launch != NULL};
    watch->stopwatch = launch ? stopwatch_start(launch->pid) : NULL;
    array_each (pid, target->pids) {
        int descriptor = launch ? -1 : (int)syscall(SYS_pidfd_open, *pid, 0);
        if (!launch && descriptor < 0)
            return explain(*pid, errno);
        arrput(watch->processes, ((struct watched){*pid, descriptor}));
    }
    return NULL;
}

void watch_deinit(struct watch *watch)
{
    stopwatch_stop(watch->stopwatch);
    array_each (process, watch->processes)
        file_close(&process->descriptor);
    arrfree(watch->processes);
}

bool watch_has_ended(struct watch *watch)
{
    if (watch->launch)
        return launch_poll(watch->launch);
    array_each (process, watch->processes)
        if (poll(&(struct pollfd){process->descriptor, POLLIN}, 1, 0) != 1)
            return false;
    return watch->processes != NULL;
}

static uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

void watch_update(struct watch *watch, bool was_sampling)
{
    struct launch *launch = watch->launch;
    watch->is_whole_run &= was_sampling;
    if (launch && launch->has_ended) {
        uint64_t noted_ns = stopwatch_stop(watch->stopwatch);
        watch->stopwatch = NULL;
        launch->ended_ns = MINIMUM(launch->ended_ns, noted_ns);
        if (watch->is_whole_run)
            watch->used = (struct cpu_times){timeval_ns(launch->usage.ru_utime),
                                             timeval_ns(launch->usage.ru_stime)};
        return;
    }
    // A child adds its time only when it is waited for, and that is the time of its whole life.
    array_each (process, watch->processes) {
        struct cpu_times now;
        if (!procfs_cpu_times(process->pid, watch->is_whole_run, &now))
            continue;
        if (was_sampling && now.user_ns >= process->last.user_ns &&
            now.kernel_ns >= process->last.kernel_ns) {
            watch->used.user_ns += now.user_ns - process->last.user_ns;
            watch->used.kernel_ns += now.kernel_ns - process->last.kernel_ns;
        }
        process->last = now;
    }
}

void watch_account(const struct watch *watch, uint64_t engine_cpu_ns, struct run *run)
{
    // Each misses something: the engine a setuid program, the kernel's account a child that nobody
    // has waited for.
    uint64_t seen_ns = watch->used.user_ns + watch->used.kernel_ns;
    run->cpu_ns = MAXIMUM(engine_cpu_ns, seen_ns);
    run->is_whole_run = watch->is_whole_run && watch->launch->has_ended;
    if (run->is_whole_run && watch->launch->started_ns)
        run->command_ns = watch->launch->ended_ns - watch->launch->started_ns;
    bool is_share_known = seen_ns > 0 && seen_ns >= run->cpu_ns / 2;
    double share = is_share_known ? (double)watch->used.kernel_ns / (double)seen_ns : 0;
    run->kernel_ns = (uint64_t)(share * (double)run->cpu_ns);
}

// The part of tasks.h that measures how long single threads ran, and waited for a CPU.
#include "base/clock.h"
#include "capture/procfs.h"
#include "capture/tasks.h"

#define QUEUE_POLL_NS (20 * NS_PER_MS)

static void set_measured(struct tasks *tasks, struct task *task, uint64_t cpu_ns)
{
    tasks->measured_ns += cpu_ns - task->measured_ns;
    task->measured_ns = cpu_ns;
    if (cpu_ns <= task->before_exec_ns || !(task->row || task->program))
        return;
    thread_id row = tasks_row(tasks, task);
    tasks->profile->threads[row].cpu_ns = cpu_ns - task->before_exec_ns;
    store_touch_thread(tasks->writer, row);
}

void tasks_add_schedule(struct tasks *tasks, uint32_t tid, struct thread_times now)
{
    struct task *task = map_get_pointer(&tasks->by_tid, tid);
    if (!task || now.cpu_ns < task->schedule.cpu_ns || now.queued_ns < task->schedule.queued_ns)
        return;
    // Threads that wait side by side must count once, so each wait is taken to have ended just now.
    struct run *run = &tasks->profile->run;
    uint64_t now_ns = clock_now_ns();
    uint64_t waited_ns = MINIMUM(now.queued_ns - task->schedule.queued_ns, now_ns);
    run->queued_ns += span_union_add(&tasks->queued, (struct span){now_ns - waited_ns, now_ns});
    run->queue_seen_cpu_ns += now.cpu_ns - task->schedule.cpu_ns;
    task->schedule = now;
}

void tasks_poll_queue(struct tasks *tasks, struct task *task)
{
    uint64_t now_ns = clock_now_ns();
    if (now_ns - task->schedule_read_ns < QUEUE_POLL_NS)
        return;
    task->schedule_read_ns = now_ns;
    tasks_add_schedule(tasks, task->tid, procfs_thread_times(task->program->pid, task->tid));
}

void tasks_start_clocks(struct tasks *tasks)
{
    span_union_deinit(&tasks->queued);
    tasks->queued.floor_ns = clock_now_ns();
    size_t cursor = 0;
    for (struct task *task; (task = map_next_pointer(&tasks->by_tid, &cursor));) {
        task->schedule = procfs_thread_times(task->program->pid, task->tid);
        task->baseline_ns = task->schedule.cpu_ns;
    }
}

void tasks_stop_clocks(struct tasks *tasks)
{
    tasks->stopped_boot_ns = clock_read_ns(CLOCK_BOOTTIME);
    size_t cursor = 0;
    for (struct task *task; (task = map_next_pointer(&tasks->by_tid, &cursor));) {
        if (task->exited_ns)
            continue;
        struct thread_times now = procfs_thread_times(task->program->pid, task->tid);
        tasks_add_schedule(tasks, task->tid, now);
        if (now.cpu_ns > task->baseline_ns)
            set_measured(tasks, task, task->measured_ns + now.cpu_ns - task->baseline_ns);
    }
}

void tasks_add_cpu_time(struct tasks *tasks, struct task *task, const struct event *event)
{
    task->parts_ns += event->cpu_time.part_ns;
    task->has_final_time = ++task->part_count == event->cpu_time.part_count;
    if (task->has_final_time)
        set_measured(tasks, task, task->parts_ns);
}

void tasks_assign_remainder(struct tasks *tasks, uint64_t total_cpu_ns)
{
    tasks_forget_exited(tasks, UINT64_MAX);
    struct task *task = &tasks->unmeasured;
    if (tasks->unmeasured_count == 1 && tasks->gaps == 0 && total_cpu_ns > tasks->measured_ns)
        set_measured(tasks, task, task->measured_ns + total_cpu_ns - tasks->measured_ns);
}

// The part of tracker.h that follows threads through their lives.
#include "capture/tracker.h"

#include "base/clock.h"
#include "model/markers.h"

// Losses closer than this are one gap.
#define GAP_REACH_NS NS_PER_MS

void tracker_init(struct tracker *tracker, struct stacker *stacker, const struct preset *preset,
                  const struct engine *engine)
{
    struct profile *profile = stacker->builder.profile;
    bool has_perf_events = !engine->type->needs_no_perf_events;
    *tracker = (struct tracker){stacker, profile, .samples_waits = engine->samples_waits,
                                .infers_switches = !has_perf_events};
    bool has_calls = preset->traces_system && engine->sees_calls;
    const bool is_traced[] = {
        [SERIES_SYSCALLS] = has_calls,
        [SERIES_FAULTS] = preset->traces_system && has_perf_events,
        [SERIES_PAGE_OUTS] = has_calls && !engine->samples_waits,
        [SERIES_RUNS] = preset->traces_scheduler,
        [SERIES_WAITS] = preset->traces_scheduler,
        [SERIES_INTERRUPTS] = has_calls && !engine->samples_waits,
        [SERIES_GAPS] = preset->traces_scheduler,
    };
    for (enum series_type type = 0; type < COUNT_OF(is_traced); type++) {
        if (!is_traced[type])
            continue;
        tracker->series[type] = arrlenu(profile->series);
        profile_add_series(profile, series_type_name(type), 0);
    }
    if (tracker_is_in_use(tracker))
        stacker_mark(stacker, 0, MARKER_UNSAMPLED);
    if (tracker_is_in_use(tracker) && engine->samples_waits)
        stacker_mark(stacker, 0, MARKER_TRACING);
}

void tracker_deinit(struct tracker *tracker)
{
    size_t cursor = 0;
    for (struct track *track; (track = map_next_pointer(&tracker->tracks, &cursor));)
        free(track);
    map_deinit(&tracker->tracks);
    arrfree(tracker->to_peek);
    buffer_deinit(&tracker->scratch);
}

void tracker_open(struct tracker *tracker, struct track *track, struct open_span *span,
                  uint64_t time_ns, uint16_t kind)
{
    *span = (struct open_span){true,
                               {time_ns, .thread = track->thread, .cpu = track->cpu, .kind = kind}};
    tracker->event_count++;
}

void tracker_close(struct tracker *tracker, enum series_type type, struct open_span *span,
                   uint64_t time_ns)
{
    if (!span->is_open)
        return;
    span->is_open = false;
    struct span_row row = span->row;
    row.time_ns = MAXIMUM(row.time_ns, tracker->origin_ns);
    row.duration_ns = time_ns - MINIMUM(time_ns, row.time_ns);
    row.time_ns -= tracker->origin_ns;
    series_add_span(&tracker->profile->series[tracker->series[type]], &row);
}

stack_id tracker_stack(struct tracker *tracker, node_id node)
{
    return node ? stack_builder_stack(&tracker->stacker->builder, node)
                : stacker_mark(tracker->stacker, 0, MARKER_NO_USER_STACK);
}

static void close_all(struct tracker *tracker, struct track *track, uint64_t time_ns,
                      enum run_end reason)
{
    tracker_abandon(tracker, track, time_ns);
    track->wait.row.kind |= SPAN_UNFINISHED;
    tracker_end_wait(tracker, track, time_ns);
    tracker_end_run(tracker, track, time_ns, reason);
}

// One that has exited ends at its last sign of life.
static void remove_track(struct tracker *tracker, struct track *track, uint64_t time_ns,
                         enum run_end reason)
{
    if (track->exited_ns)
        close_all(tracker, track, MAXIMUM(track->exited_ns, track->last_ns), RUN_END_EXIT);
    else
        close_all(tracker, track, MAXIMUM(time_ns, track->last_ns), reason);
    map_remove(&tracker->tracks, track->tid);
    free(track);
}

static struct track **list_tracks(const struct tracker *tracker)
{
    struct track **tracks = NULL;
    size_t cursor = 0;
    for (struct track *track; (track = map_next_pointer(&tracker->tracks, &cursor));)
        arrput(tracks, track);
    return tracks;
}

static struct track *find_track(struct tracker *tracker, struct task *task, uint64_t time_ns)
{
    struct track *track = map_get_pointer(&tracker->tracks, task->tid);
    thread_id thread = tasks_row(tracker->stacker->tasks, task);
    if (!track) {
        track = ALLOCATE(struct track, 1);
        *track = (struct track){task->program->pid, task->tid, thread, .last_ns = time_ns};
        map_put_pointer(&tracker->tracks, task->tid, track);
    } else if (track->thread != thread) {
        // After an exec it is a thread of another program. The call of exec goes on.
        uint64_t priority = track->run.row.value;
        bool was_running = track->run.is_open;
        tracker_end_run(tracker, track, time_ns, RUN_END_EXEC);
        track->thread = thread;
        track->sample_node = track->brief_node = 0;
        if (was_running) {
            tracker_open(tracker, track, &track->run, time_ns, RUN_END_UNKNOWN);
            track->run.row.value = priority;
        }
    }
    track->exited_ns = task->exited_ns;
    return track;
}

void tracker_start(struct tracker *tracker, uint64_t time_ns)
{
    size_t cursor = 0;
    for (struct task *task; (task = map_next_pointer(&tracker->stacker->tasks->by_tid, &cursor));) {
        char state = procfs_thread_state(task->tid);
        if (!state || state == 'Z' || state == 'X')
            continue;
        struct track *track = find_track(tracker, task, time_ns);
        track->is_presumed = true;
        track->wait_node = stacker_truncated(tracker->stacker);
        track->wait_inside = MARKER_IN_NOTHING;
        tracker_begin_wait(tracker, track, time_ns,
                           state == 'R'                   ? WAIT_FOR_CPU
                           : state == 'D'                 ? WAIT_UNINTERRUPTIBLE
                           : state == 'T' || state == 't' ? WAIT_STOPPED
                                                          : WAIT_ASLEEP);
    }
}

static void close_gap(struct tracker *tracker)
{
    tracker_close(tracker, SERIES_GAPS, &tracker->gap,
                  tracker->gap.row.time_ns + tracker->gap.row.duration_ns);
}

void tracker_stop(struct tracker *tracker, uint64_t time_ns)
{
    AUTO_ARRAY struct track **tracks = list_tracks(tracker);
    array_each (track, tracks)
        remove_track(tracker, *track, time_ns, RUN_END_UNKNOWN);
    close_gap(tracker);
}

void tracker_forget_exited(struct tracker *tracker, uint64_t time_ns)
{
    AUTO_ARRAY struct track **tracks = list_tracks(tracker);
    array_each (track, tracks)
        if ((*track)->exited_ns && MAXIMUM((*track)->exited_ns, (*track)->last_ns) < time_ns)
            remove_track(tracker, *track, time_ns, RUN_END_EXIT);
    close_gap(tracker);
}

static void add_gap(struct tracker *tracker, const struct event *event)
{
    struct span_row *gap = &tracker->gap.row;
    uint64_t end_ns = gap->time_ns + gap->duration_ns;
    if (!tracker->gap.is_open || event->gap.since_ns > end_ns + GAP_REACH_NS) {
        close_gap(tracker);
        tracker->gap = (struct open_span){true, {MAXIMUM(event->gap.since_ns, end_ns)}};
    }
    gap->duration_ns = MAXIMUM(MAXIMUM(event->time_ns, end_ns), gap->time_ns) - gap->time_ns;
    gap->value += event->gap.count;
}

static void add_birth(struct tracker *tracker, const struct event *event)
{
    struct tasks *tasks = tracker->stacker->tasks;
    struct track *track = map_get_pointer(&tracker->tracks, event->tid);
    if (track)
        remove_track(tracker, track, track->last_ns, RUN_END_EXIT);
    track = find_track(tracker, tasks_find(tasks, event->pid, event->tid), event->time_ns);
    track->cpu = (uint16_t)event->cpu;
    tracker_begin_wait(tracker, track, event->time_ns, WAIT_UNBORN);
    track->wait.row.peer =
        tasks_row(tasks, tasks_find(tasks, event->parent.pid, event->parent.tid));
    tracker_end_wait(tracker, track, event->time_ns);
    tracker_begin_wait(tracker, track, event->time_ns, WAIT_FOR_CPU);
}

void tracker_prepare_exec(struct tracker *tracker, const struct event *event)
{
    const struct program *program = map_get_pointer(&tracker->stacker->tasks->programs, event->pid);
    AUTO_ARRAY struct track **tracks =
        program && program->task_count > 1 ? list_tracks(tracker) : NULL;
    array_each (track, tracks)
        if ((*track)->pid == event->pid && ((*track)->tid != event->pid || (*track)->exited_ns))
            remove_track(tracker, *track, event->time_ns, RUN_END_EXEC);
}

void tracker_follow(struct tracker *tracker, const struct event *event)
{
    struct task *task = map_get_pointer(&tracker->stacker->tasks->by_tid, event->tid);
    if (event->kind == EVENT_GAP) {
        add_gap(tracker, event);
    } else if (event->kind == EVENT_FORK) {
        add_birth(tracker, event);
    } else if (task && (event->kind == EVENT_EXEC || event->kind == EVENT_EXIT)) {
        struct track *track = find_track(tracker, task, event->time_ns);
        track->cpu = (uint16_t)event->cpu;
        tracker_see_running(tracker, track, event->time_ns);
        track->last_ns = event->time_ns;
    }
}

void tracker_add(struct tracker *tracker, const struct event *event, struct task *task,
                 node_id node)
{
    // Nothing more is to be said of a thread whose last switch has been seen, or has no tid.
    if (event->tid == EVENT_NO_TID || (task->exited_ns && !map_get(&tracker->tracks, task->tid)))
        return;
    struct track *track = find_track(tracker, task, event->time_ns);
    if (event->follows_loss) {
        close_all(tracker, track, track->last_ns, RUN_END_UNKNOWN);
        track->is_woken_early = false;
    }
    if (event->kind == EVENT_SAMPLE) {
        track->sample_node = node;
        if (tracker->infers_switches)
            return;
    }
    struct event in_order;
    if (tracker->infers_switches && event->time_ns < track->last_ns) {
        in_order = *event;
        in_order.time_ns = track->last_ns;
        event = &in_order;
    }
    if (event->kind == EVENT_WAIT_STACK) {
        tracker_place_wait(tracker, track, event, node);
        return;
    }
    if (event->kind == EVENT_WAKE) {
        tracker_wake(tracker, track, event);
    } else if (event->kind == EVENT_SWITCH_IN) {
        tracker_switch_in(tracker, track, event);
    } else {
        track->cpu = (uint16_t)event->cpu;
        tracker_see_running(tracker, track,
                            event->kind == EVENT_INTERRUPT ? event->body.interrupt.start_ns
                                                           : event->time_ns);
        if (event->kind == EVENT_SWITCH_OUT)
            tracker_switch_out(tracker, track, event, node);
        else
            tracker_add_system(tracker, track, event, task, node);
    }
    track->last_ns = MAXIMUM(track->last_ns, event->time_ns);
    if (event->kind == EVENT_SWITCH_OUT && event->body.change.departure == DEPART_DEAD)
        remove_track(tracker, track, event->time_ns, RUN_END_EXIT);
}

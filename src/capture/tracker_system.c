// The part of tracker.h that makes calls, faults, page-outs and interrupts.
#include <sys/syscall.h>

#include "capture/memory_map.h"
#include "capture/tracker.h"

// A fault that is not served, such as one that raises a signal, has no end.
static void abandon_fault(struct tracker *tracker, struct track *track)
{
    track->fault.row.kind |= SPAN_UNFINISHED;
    tracker_close(tracker, SERIES_FAULTS, &track->fault, 0);
}

void tracker_abandon(struct tracker *tracker, struct track *track, uint64_t time_ns)
{
    abandon_fault(tracker, track);
    track->call.row.kind |= SPAN_UNFINISHED;
    tracker_close(tracker, SERIES_SYSCALLS, &track->call, time_ns);
}

// Returns whether a path is missing.
static bool keep_arguments(struct tracker *tracker, struct track *track, const struct bytes *paths)
{
    const char *signature = syscall_signature(track->call.row.kind);
    if (!signature || !*signature)
        return false;
    struct buffer *kept = &tracker->scratch;
    struct bytes marked[SYSCALL_MAX_PATHS];
    char cut[SYSCALL_MAX_PATHS][TRACER_PATH_BYTES + sizeof "…"];
    bool lacks_path = false;
    size_t count = 0;
    for (const char *letter = signature; (letter = strchr(letter, 'p')); letter++, count++) {
        marked[count] = paths[count];
        lacks_path |= !paths[count].data;
        if (paths[count].data && paths[count].size == TRACER_PATH_BYTES - 1) {
            char *end = stpcpy(mempcpy(cut[count], paths[count].data, paths[count].size), "…");
            marked[count] = (struct bytes){(const uint8_t *)cut[count], (size_t)(end - cut[count])};
        }
    }
    kept->size = 0;
    syscall_keep_arguments(track->call.row.kind, track->arguments, marked, kept);
    track->call.row.detail = intern_bytes(&tracker->profile->details, kept->data, kept->size);
    return lacks_path;
}

static void begin_call(struct tracker *tracker, struct track *track, const struct event *event,
                       node_id node)
{
    tracker_abandon(tracker, track, track->last_ns);
    tracker_open(tracker, track, &track->call, event->time_ns, (uint16_t)event->body.call.number);
    track->call.row.stack = tracker_stack(tracker, node);
    track->call_node = track->sample_node = node;
    memcpy(track->arguments, event->body.call.arguments, sizeof track->arguments);
    track->lacks_path = keep_arguments(tracker, track, event->paths);
}

// A new thread returns from a call that it never made.
static void end_call(struct tracker *tracker, struct track *track, const struct event *event,
                     struct task *task)
{
    if (!track->call.is_open)
        return;
    uint64_t result = event->body.result;
    abandon_fault(tracker, track);
    if (track->lacks_path && track->call.row.thread == track->thread)
        keep_arguments(tracker, track, event->paths);
    if (track->call.row.kind == SYS_mremap && !syscall_has_failed(result))
        memory_map_move(&task->program->memory, track->arguments[0], result, track->arguments[2]);
    track->call.row.value = result;
    tracker_close(tracker, SERIES_SYSCALLS, &track->call, event->time_ns);
}

static void begin_fault(struct tracker *tracker, struct track *track, const struct event *event,
                        node_id node)
{
    abandon_fault(tracker, track);
    tracker_open(tracker, track, &track->fault, event->time_ns, FAULT_OTHER);
    track->fault.row.stack = tracker_stack(tracker, node);
    track->fault.row.value = event->body.fault.address;
    track->has_fault_code = !event->is_sketchy;
    track->fault_code = event->body.fault.code;
}

static void end_fault(struct tracker *tracker, struct track *track, const struct event *event,
                      const struct task *task)
{
    struct span_row *row = &track->fault.row;
    bool lacks_start =
        event->is_sketchy && (!track->fault.is_open || event->body.fault.address != row->value);
    if (lacks_start) {
        begin_fault(tracker, track, event, stacker_truncated(tracker->stacker));
        tracker->profile->run.lost_stacks++;
    }
    row->kind = memory_map_classify(&task->program->memory, row->value,
                                    track->has_fault_code ? &track->fault_code : NULL,
                                    event->body.fault.is_major);
    row->kind |= lacks_start ? SPAN_UNFINISHED : 0;
    tracker_close(tracker, SERIES_FAULTS, &track->fault, event->time_ns);
}

static void add_interrupt(struct tracker *tracker, struct track *track, const struct event *event)
{
    static const enum interrupt_kind kinds[] = {
        [TRACER_DEVICE] = INTERRUPT_DEVICE,
        [TRACER_TIMER] = INTERRUPT_TIMER,
        [TRACER_BETWEEN_CPUS] = INTERRUPT_BETWEEN_CPUS,
        [TRACER_SOFT] = INTERRUPT_SOFT,
    };
    // As in /proc/softirqs.
    static const char *const soft_names[] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                             "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
    const __typeof__(event->body.interrupt) *interrupt = &event->body.interrupt;
    bool is_soft = interrupt->kind == TRACER_SOFT && interrupt->number < COUNT_OF(soft_names);
    const char *name = is_soft ? soft_names[interrupt->number] : interrupt->name;
    struct open_span span;
    tracker_open(tracker, track, &span, interrupt->start_ns, kinds[interrupt->kind]);
    span.row.detail =
        intern_bytes(&tracker->profile->details, name, strnlen(name, TRACER_NAME_BYTES));
    tracker_close(tracker, SERIES_INTERRUPTS, &span, event->time_ns);
}

void tracker_add_system(struct tracker *tracker, struct track *track, const struct event *event,
                        struct task *task, node_id node)
{
    struct open_span span;
    switch (event->kind) {
    case EVENT_CALL:
        begin_call(tracker, track, event, node);
        break;
    case EVENT_RETURN:
        end_call(tracker, track, event, task);
        break;
    case EVENT_FAULT:
        begin_fault(tracker, track, event, node);
        break;
    case EVENT_FAULT_END:
        end_fault(tracker, track, event, task);
        break;
    case EVENT_INTERRUPT:
        add_interrupt(tracker, track, event);
        break;
    case EVENT_PAGE_OUT:
        tracker_open(tracker, track, &span, event->time_ns, 0);
        span.row.stack = tracker_stack(tracker, node);
        tracker_close(tracker, SERIES_PAGE_OUTS, &span, event->time_ns);
        break;
    default:
        break;
    }
}

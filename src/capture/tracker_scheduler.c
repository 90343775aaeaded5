// The part of tracker.h that makes runs and waits.
#include <sys/syscall.h>

#include "base/clock.h"
#include "capture/tracker.h"
#include "model/markers.h"

// A shorter wait would most likely be over before its stack was read.
#define PEEK_AFTER_NS (5 * NS_PER_MS)

// Where waits are sampled, a longer one is rarely missed, unless most of it is the queue after it.
#define BRIEF_WAIT_NS (3 * NS_PER_MS)
#define LONGEST_MISSED_NS (50 * NS_PER_MS)

enum { PEEK_BYTES = 256 << 10, MOST_PEEKS_AT_ONCE = 256 };

static bool is_blocked(const struct track *track)
{
    return track->wait.is_open && track->wait.row.kind < WAIT_FOR_CPU;
}

void tracker_begin_wait(struct tracker *tracker, struct track *track, uint64_t time_ns,
                        enum wait_state state)
{
    tracker_open(tracker, track, &track->wait, time_ns, state);
    bool lacks_stack = track->wait_node && track->wait_node == stacker_truncated(tracker->stacker);
    if (lacks_stack && is_blocked(track) && !track->wants_peek) {
        track->wants_peek = true;
        arrput(tracker->to_peek, track->tid);
    }
}

static stack_id stack_of_wait(struct tracker *tracker, const struct track *track,
                              enum wait_state state)
{
    return stacker_mark(tracker->stacker, track->wait_node,
                        marker_address(state, track->wait_inside));
}

static bool is_cut(const struct profile *profile, node_id node)
{
    while (profile->nodes[node].parent)
        node = profile->nodes[node].parent;
    return profile->nodes[node].frame == FRAME_TRUNCATED;
}

// A brief wait is seen only by chance, in proportion to its length. So those that were seen speak
// for the others, as samples do for the time between them.
static void find_stand_in(struct tracker *tracker, struct track *track, uint64_t duration_ns)
{
    bool lacks_stack = track->wait_node == stacker_truncated(tracker->stacker);
    bool is_brief = is_blocked(track) && duration_ns < BRIEF_WAIT_NS;
    node_id stand_in = !is_blocked(track)                ? track->sample_node
                       : duration_ns < LONGEST_MISSED_NS ? track->brief_node
                                                         : 0;
    if (lacks_stack && stand_in) {
        track->wait_node = stand_in;
        track->wait_inside = track->brief_inside;
        track->has_stand_in = true;
    } else if (!lacks_stack && is_brief && track->wait_inside != MARKER_IN_FAULT &&
               (!track->brief_node || !is_cut(tracker->profile, track->wait_node) ||
                is_cut(tracker->profile, track->brief_node))) {
        track->brief_node = track->wait_node;
        track->brief_inside = track->wait_inside;
    }
    tracker->profile->run.stand_in_ns += track->has_stand_in ? duration_ns : 0;
}

void tracker_end_wait(struct tracker *tracker, struct track *track, uint64_t time_ns)
{
    if (!track->wait.is_open)
        return;
    // What was read from outside is of another wait if this one was over by then.
    if (time_ns < track->peeked_ns) {
        track->wait_node = stacker_truncated(tracker->stacker);
        track->wait_inside = MARKER_IN_NOTHING;
    }
    track->peeked_ns = 0;
    track->is_presumed = false;
    if (tracker->samples_waits)
        find_stand_in(tracker, track, time_ns - MINIMUM(time_ns, track->wait.row.time_ns));
    track->wait.row.stack =
        stack_of_wait(tracker, track, track->wait.row.kind & (SPAN_UNFINISHED - 1));
    tracker_close(tracker, SERIES_WAITS, &track->wait, time_ns);
}

void tracker_end_run(struct tracker *tracker, struct track *track, uint64_t time_ns,
                     enum run_end reason)
{
    track->run.row.kind = reason;
    tracker_close(tracker, SERIES_RUNS, &track->run, time_ns);
}

void tracker_see_running(struct tracker *tracker, struct track *track, uint64_t time_ns)
{
    if (track->run.is_open)
        return;
    if (track->is_presumed) {
        time_ns = track->wait.row.time_ns;
        track->is_presumed = track->wait.is_open = false;
        track->peeked_ns = 0;
        tracker->event_count--;
    }
    // The BPF programs tell of every loss, but a kernel may keep a switch from them altogether.
    if (track->wait.is_open && run_traces_kernel(&tracker->profile->run)) {
        time_ns = MAXIMUM(time_ns, track->wait.row.time_ns);
        tracker_end_wait(tracker, track, time_ns);
        tracker->profile->run.unseen_switches++;
    }
    if (tracker->infers_switches)
        tracker_end_wait(tracker, track, time_ns);
    // Otherwise, a wait is still open only if its end was lost.
    track->wait.row.kind |= SPAN_UNFINISHED;
    tracker_end_wait(tracker, track, track->last_ns);
    tracker_open(tracker, track, &track->run, time_ns, RUN_END_UNKNOWN);
}

static void set_peer(struct tracker *tracker, const struct tracer_peer *peer, struct span_row *row)
{
    static const char *const words[] = {
        [PEER_INTERRUPT] = "an interrupt",
        [PEER_KERNEL_THREAD] = ", a kernel thread",
        [PEER_SAME_SESSION] = ", a program that is not recorded",
        [PEER_STRANGER] = "a process that is not recorded",
    };
    struct tasks *tasks = tracker->stacker->tasks;
    if (peer->kind == PEER_TARGET && peer->tid) {
        row->peer = tasks_row(tasks, tasks_find(tasks, peer->pid, peer->tid));
    } else if (peer->kind > PEER_TARGET && peer->kind < COUNT_OF(words)) {
        struct buffer *text = &tracker->scratch;
        text->size = 0;
        buffer_append(text, peer->name, strnlen(peer->name, sizeof peer->name));
        buffer_append_string(text, words[peer->kind]);
        row->detail = intern_bytes(&tracker->profile->details, text->data, text->size);
    }
}

static void make_ready(struct tracker *tracker, struct track *track,
                       const struct tracer_peer *waker, uint64_t time_ns)
{
    set_peer(tracker, waker, &track->wait.row);
    tracker_end_wait(tracker, track, time_ns);
    tracker_begin_wait(tracker, track, time_ns, WAIT_FOR_CPU);
}

void tracker_wake(struct tracker *tracker, struct track *track, const struct event *event)
{
    track->is_woken_early = track->run.is_open;
    track->early_waker = event->body.change.peer;
    if (is_blocked(track))
        make_ready(tracker, track, &event->body.change.peer,
                   MAXIMUM(event->time_ns, track->wait.row.time_ns));
}

void tracker_switch_in(struct tracker *tracker, struct track *track, const struct event *event)
{
    if (tracker->infers_switches && (track->run.is_open || track->is_presumed)) {
        tracker_see_running(tracker, track, event->time_ns);
        return;
    }
    if (is_blocked(track) && track->is_woken_early)
        make_ready(tracker, track, &track->early_waker, track->wait.row.time_ns);
    track->is_woken_early = false;
    tracker_end_wait(tracker, track, event->time_ns);
    // A run is still open only if its end was lost.
    tracker_end_run(tracker, track, track->last_ns, RUN_END_UNKNOWN);
    track->cpu = (uint16_t)event->cpu;
    tracker_open(tracker, track, &track->run, event->time_ns, RUN_END_UNKNOWN);
    track->run.row.value =
        event->is_sketchy ? 0 : (uint64_t)MAXIMUM(event->body.change.priority, 0) + 1;
}

static uint16_t inside_of(int call_number, bool has_user_stack)
{
    return (uint16_t)(!has_user_stack   ? MARKER_IN_NOTHING
                      : call_number < 0 ? MARKER_IN_FAULT
                                        : call_number);
}

void tracker_switch_out(struct tracker *tracker, struct track *track, const struct event *event,
                        node_id node)
{
    static const struct {
        enum run_end reason;
        enum wait_state state;
    } outcomes[] = {
        [DEPART_PREEMPTED] = {RUN_END_PREEMPTED, WAIT_FOR_CPU},
        [DEPART_SLICE] = {RUN_END_SLICE, WAIT_FOR_CPU},
        [DEPART_THROTTLED] = {RUN_END_THROTTLED, WAIT_THROTTLED},
        [DEPART_ASLEEP] = {RUN_END_BLOCKED, WAIT_ASLEEP},
        [DEPART_UNINTERRUPTIBLE] = {RUN_END_BLOCKED, WAIT_UNINTERRUPTIBLE},
        [DEPART_FOR_IO] = {RUN_END_BLOCKED, WAIT_FOR_IO},
        [DEPART_STOPPED] = {RUN_END_BLOCKED, WAIT_STOPPED},
        [DEPART_DEAD] = {RUN_END_EXIT},
    };
    const __typeof__(event->body.change) *change = &event->body.change;
    enum run_end reason = outcomes[change->departure].reason;
    enum wait_state state = outcomes[change->departure].state;
    struct span_row *run = &track->run.row;
    track->has_stand_in = false;
    if (event->is_sketchy && track->call.is_open && track->call.row.thread == track->thread) {
        track->wait_node = track->call_node;
        track->wait_inside = track->call.row.kind;
    } else if (event->is_sketchy) {
        track->wait_node = stacker_truncated(tracker->stacker);
        track->wait_inside = track->fault.is_open ? MARKER_IN_FAULT : MARKER_IN_NOTHING;
    } else {
        track->wait_node = node;
        track->wait_inside = inside_of(change->call_number, event->sample.user.registers.word_size);
        run->value = run->value ? run->value : (uint64_t)MAXIMUM(change->priority, 0) + 1;
        reason = state == WAIT_FOR_CPU && change->call_number == SYS_sched_yield ? RUN_END_YIELDED
                                                                                 : reason;
        set_peer(tracker, &change->peer, run);
        run->stack = reason == RUN_END_EXIT ? 0 : stack_of_wait(tracker, track, state);
    }
    tracker_end_run(tracker, track, event->time_ns, reason);
    if (reason != RUN_END_EXIT)
        tracker_begin_wait(tracker, track, event->time_ns, state);
}

void tracker_place_wait(struct tracker *tracker, struct track *track, const struct event *event,
                        node_id node)
{
    // It may have been in a stop of ours when its state was read.
    if (track->is_presumed && track->wait.row.kind != WAIT_UNINTERRUPTIBLE)
        track->wait.row.kind = WAIT_ASLEEP;
    if (!is_blocked(track) || (event->time_ns < track->wait.row.time_ns && !track->is_presumed))
        return;
    if (event->body.change.departure == DEPART_STOPPED)
        track->wait.row.kind = WAIT_STOPPED;
    track->wait_node = node;
    track->sample_node = track->sample_node ? track->sample_node : node;
    track->wait_inside = inside_of(event->body.change.call_number, true);
    track->peeked_ns = 0;
    tracker->lacks_registers |=
        event->is_sketchy && tracker->stacker->unwound.end != UNWIND_REACHED_ROOT;
}

static void peek(struct tracker *tracker, struct track *track, struct engine *engine)
{
    struct task *task = map_get_pointer(&tracker->stacker->tasks->by_tid, track->tid);
    struct blocked_place place;
    if (!task || !procfs_blocked_at(track->tid, &place)) {
        track->wait_node = task && !task->program->space.mappings ? 0 : track->wait_node;
        return;
    }
    struct sample_event sample = {.user_stack_limit = PEEK_BYTES};
    struct registers *registers = &sample.user.registers;
    // /proc has two registers. The others can be had if the thread is where it was at the start.
    bool is_recalled = engine->type->recall_registers &&
                       engine->type->recall_registers(engine, track->tid, registers);
    struct register_roles roles = architecture_roles(is_recalled ? registers->word_size : 8);
    if (registers->values[roles.sp] == place.sp && registers->values[roles.pc] == place.pc)
        registers->values[roles.pc] -= place.call_number >= 0 ? TASK_CALL_BYTES : 0;
    else
        *registers = blocked_place_registers(&place);
    tracker->scratch.size = 0;
    procfs_read_memory(track->tid, place.sp, PEEK_BYTES, &tracker->scratch);
    track->peeked_ns = clock_now_ns();
    sample.user.memory = buffer_bytes(&tracker->scratch);
    track->wait_node = stacker_add(tracker->stacker, task, &sample, false);
    track->wait_inside = inside_of(place.call_number, true);
}

void tracker_peek(struct tracker *tracker, struct engine *engine)
{
    if (tracker->lacks_registers && !tracker->has_asked && engine->type->want_registers)
        engine->type->want_registers(engine);
    tracker->has_asked = tracker->lacks_registers;
    uint64_t now_ns = clock_now_ns();
    size_t kept = 0;
    size_t peeks = 0;
    array_each (tid, tracker->to_peek) {
        struct track *track = map_get_pointer(&tracker->tracks, *tid);
        if (!track)
            continue;
        bool is_wanted =
            is_blocked(track) && track->wait_node == stacker_truncated(tracker->stacker);
        bool is_due = track->is_presumed || now_ns - track->wait.row.time_ns >= PEEK_AFTER_NS;
        track->wants_peek = is_wanted && (!is_due || peeks++ >= MOST_PEEKS_AT_ONCE);
        if (track->wants_peek)
            tracker->to_peek[kept++] = *tid;
        else if (is_wanted)
            peek(tracker, track, engine);
    }
    arrsetlen(tracker->to_peek, kept);
}

#include "capture/ptrace/gait.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"

// A shorter wait for a CPU is taken for the cost of our own stop or look.
enum { NOTABLE_QUEUE_NS = 100000 };

static void tell(const struct gait *gait, const struct walker *walker, enum event_kind kind,
                 enum tracer_departure departure, uint64_t time_ns)
{
    struct event event = ptracer_event(walker->thread, kind);
    event.time_ns = time_ns;
    event.is_sketchy = true;
    event.body.change.departure = departure;
    if (gait->tells_switches)
        ptracer_queue(walker->tracer, &event);
}

// What is neither running nor queueing may also be a slow tracer, or a hypervisor. Only the count
// of voluntary switches tells, and that takes longer to read.
static bool has_slept(struct gait *gait, const struct walker *walker, struct thread_times times)
{
    gait->sleeps++; // the present one
    if (!gait->tells_switches || times.turns <= gait->times.turns + gait->was_stopped)
        return false;
    uint64_t accounted = gait->sleeps;
    gait->sleeps = procfs_status_number(walker->thread->tid, "voluntary_ctxt_switches:", 10);
    return gait->sleeps > accounted;
}

struct shares {
    uint64_t run_ns;
    uint64_t queued_ns;
    uint64_t rest_ns;
};

static struct shares share_out(const struct gait *gait, struct thread_times times, uint64_t now_ns)
{
    uint64_t left_ns = now_ns - gait->told_ns;
    struct shares shares;
    shares.run_ns = MINIMUM(times.cpu_ns - MINIMUM(times.cpu_ns, gait->times.cpu_ns), left_ns);
    left_ns -= shares.run_ns;
    shares.queued_ns =
        MINIMUM(times.queued_ns - MINIMUM(times.queued_ns, gait->times.queued_ns), left_ns);
    shares.rest_ns = left_ns - shares.queued_ns;
    return shares;
}

static void tell_wake(const struct gait *gait, const struct walker *walker, uint64_t time_ns,
                      uint64_t queued_ns)
{
    if (queued_ns)
        tell(gait, walker, EVENT_WAKE, 0, time_ns);
    tell(gait, walker, EVENT_SWITCH_IN, 0, time_ns + queued_ns);
}

// Tells what has happened since the last time, to a thread that is now blocked or else stopped.
static void catch_up(struct gait *gait, const struct walker *walker, struct thread_times times,
                     uint64_t now_ns, bool is_blocked)
{
    struct shares shares = share_out(gait, times, now_ns);
    bool slept = has_slept(gait, walker, times);
    uint64_t last_wait_ns = is_blocked ? shares.rest_ns : 0;
    if (gait->is_unborn) {
        tell(gait, walker, EVENT_SWITCH_IN, 0, gait->told_ns + shares.queued_ns);
    } else if (gait->is_blocked) {
        // It woke at some time after it was last seen to be still.
        last_wait_ns = (last_wait_ns - MINIMUM(last_wait_ns, gait->still_ns - gait->told_ns)) / 2;
        tell_wake(gait, walker, gait->told_ns + shares.rest_ns - last_wait_ns, shares.queued_ns);
    } else if (slept && !is_blocked) {
        tell(gait, walker, EVENT_SWITCH_OUT, DEPART_ASLEEP, gait->told_ns + shares.run_ns / 2);
        tell_wake(gait, walker, gait->told_ns + shares.run_ns / 2 + shares.rest_ns,
                  shares.queued_ns);
    } else if (shares.queued_ns >= NOTABLE_QUEUE_NS) {
        uint64_t start_ns = gait->told_ns + shares.run_ns / 2;
        tell(gait, walker, EVENT_SWITCH_OUT, DEPART_PREEMPTED, start_ns);
        tell(gait, walker, EVENT_SWITCH_IN, 0, start_ns + shares.queued_ns);
    }
    if (is_blocked)
        tell(gait, walker, EVENT_SWITCH_OUT, DEPART_ASLEEP, now_ns - last_wait_ns);
    gait->times = times;
    gait->told_ns = gait->still_ns = now_ns;
    gait->is_blocked = is_blocked;
    gait->is_unborn = gait->was_stopped = gait->lacks_registers = false;
}

// The recorder has presumed its state from /proc.
static void begin(struct gait *gait, const struct walker *walker, bool is_blocked)
{
    gait->is_begun = true;
    gait->is_blocked = is_blocked;
    gait->times = pulse_read(walker->thread);
    gait->told_ns = gait->still_ns = clock_now_ns();
    if (gait->tells_switches)
        gait->sleeps = procfs_status_number(walker->thread->tid, "voluntary_ctxt_switches:", 10);
    if (!is_blocked)
        tell(gait, walker, EVENT_SWITCH_IN, 0, gait->told_ns);
}

// Returns false if there is none to tell.
static bool copy_stack(const struct walker *walker, struct registers registers, int call_number,
                       struct event *event)
{
    if (walker->is_in_listed_call || ptracer_is_backed_up(walker->tracer))
        return false;
    *event = ptracer_event(walker->thread, EVENT_WAIT_STACK);
    event->sample.user.registers = registers;
    event->body.change.call_number = call_number;
    ptracer_capture_stack(walker->tracer, walker->thread, event);
    return true;
}

static void tell_stack(const struct walker *walker, const struct call_site *site, int call_number,
                       enum tracer_departure departure)
{
    struct event event;
    if (!copy_stack(walker, call_site_registers(site), call_number, &event))
        return;
    event.body.change.departure = departure;
    ptracer_queue(walker->tracer, &event);
}

static bool is_at(const struct blocked_place *place, const struct call_site *site)
{
    return place->sp == site->sp && place->pc == site->pc;
}

// Whether it has done nothing since its last stop but go back into its call.
static bool has_resumed_call(const struct gait *gait, const struct walker *walker,
                             const struct blocked_place *place, struct thread_times times)
{
    return gait->resumes_call &&
           (walker->mender->state ||
            (pulse_has_only_stirred(gait->times, times) && is_at(place, &gait->site)));
}

static int original_number(const struct gait *gait, int number, uint64_t pc)
{
    return number == SYS_restart_syscall && gait->site.pc == pc ? gait->site.number : number;
}

static void see_blocked(struct gait *gait, const struct walker *walker, struct blocked_place place,
                        struct thread_times before)
{
    bool has_resumed = has_resumed_call(gait, walker, &place, before);
    gait->resumes_call &= walker->mender->state != MENDING_NONE;
    if (has_resumed && gait->is_blocked) {
        gait->times = before;
        gait->told_ns = gait->still_ns = clock_now_ns();
        gait->sleeps++;
        gait->was_stopped = false;
        return;
    }
    struct registers registers =
        has_resumed ? call_site_registers(&gait->site) : blocked_place_registers(&place);
    int number =
        has_resumed ? gait->site.number : original_number(gait, place.call_number, place.pc);
    struct event event;
    bool has_stack = copy_stack(walker, registers, number, &event);
    uint64_t now_ns = clock_now_ns();
    struct thread_times after = pulse_read(walker->thread);
    bool is_suspended = !gait->is_begun && procfs_thread_state(walker->thread->tid) == 't';
    if (gait->is_begun)
        catch_up(gait, walker, after, now_ns, true);
    else
        begin(gait, walker, true);
    gait->place = place;
    // If it has had another turn, the copy may be of anything, and the next look tries again.
    gait->times.turns = before.turns;
    if (!has_stack || after.turns != before.turns)
        return;
    event.time_ns = now_ns;
    event.body.change.departure = is_suspended ? DEPART_STOPPED : DEPART_ASLEEP;
    event.is_sketchy = gait->lacks_registers = !has_resumed;
    ptracer_queue(walker->tracer, &event);
}

// One that waits for its tracer is not blocked.
static bool is_in_stop(const struct traced_thread *thread)
{
    siginfo_t report = {0};
    return waitid(P_PID, thread->tid, &report, WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           report.si_pid;
}

void gait_look(struct gait *gait, const struct walker *walker)
{
    const struct traced_thread *thread = walker->thread;
    if (gait->is_begun && walker->pulse->times.turns <= gait->times.turns &&
        (gait->is_blocked || gait->was_stopped)) {
        gait->still_ns = MAXIMUM(gait->still_ns, walker->pulse->checked_ns);
        return;
    }
    if (gait->is_unborn || thread->interrupted_ns ||
        (gait->is_begun && thread->hot_place && thread->seen.state == 'R'))
        return;
    struct thread_times before = pulse_read(thread);
    struct blocked_place place;
    bool is_blocked = procfs_blocked_at(thread->tid, &place);
    if (is_blocked && !is_in_stop(thread))
        see_blocked(gait, walker, place, before);
    else if (!gait->is_begun)
        begin(gait, walker, false);
}

void gait_fetch_registers(struct gait *gait, const struct walker *walker)
{
    if (gait->lacks_registers && pulse_read(walker->thread).turns == gait->times.turns &&
        blocking_call_bears_stop(gait->place.call_number, gait->place.arguments,
                                 walker->pulse->has_changed))
        ptracer_interrupt(walker->tracer, walker->thread);
    gait->lacks_registers = false;
}

// Whether only the tracer has woken it, and its wait goes on.
static bool stays_blocked(const struct gait *gait, enum call_news news,
                          const struct call_site *site, struct thread_times times)
{
    return news == CALL_GOES_ON && gait->is_blocked &&
           (gait->resumes_call ? site->sp == gait->site.sp : is_at(&gait->place, site)) &&
           pulse_has_only_stirred(gait->times, times) && site->result <= 0;
}

void gait_arrive(struct gait *gait, const struct walker *walker, const struct stop *stop,
                 enum call_news news, const struct call_site *site)
{
    if (!gait->tells_switches && stop->kind != STOP_GROUP) {
        struct event event = ptracer_event(walker->thread, EVENT_HELD);
        event.body.change.departure = news == CALL_GOES_ON ? DEPART_ASLEEP : DEPART_STOPPED;
        ptracer_queue(walker->tracer, &event);
    }
    struct thread_times times = pulse_read(walker->thread);
    int number = original_number(gait, site->number, site->pc);
    if (!gait->is_begun)
        begin(gait, walker, false);
    if (stays_blocked(gait, news, site, times)) {
        gait->times = times;
        gait->sleeps++;
        gait->lacks_registers = false;
        if (!gait->resumes_call)
            tell_stack(walker, site, number, DEPART_ASLEEP);
    } else {
        catch_up(gait, walker, times, clock_now_ns(), false);
    }
    gait->resumes_call = news == CALL_GOES_ON;
    if (gait->resumes_call) {
        gait->site = *site;
        gait->site.number = number;
    }
}

void gait_depart(struct gait *gait, const struct walker *walker, const struct stop *stop)
{
    if (!gait->is_begun)
        begin(gait, walker, false);
    gait->told_ns = gait->still_ns = clock_now_ns();
    gait->was_stopped = true;
    if (stop->kind != STOP_GROUP)
        return;
    tell(gait, walker, EVENT_SWITCH_OUT, DEPART_STOPPED, gait->told_ns);
    gait->is_blocked = true;
    gait->place = (struct blocked_place){0};
    struct call_site site;
    if (call_site_read((pid_t)walker->thread->tid, &site))
        tell_stack(walker, &site, site.number, DEPART_STOPPED);
}

void gait_end(struct gait *gait, const struct walker *walker)
{
    struct thread_times times = pulse_read(walker->thread);
    if (gait->is_begun && (gait->is_unborn || times.turns > gait->times.turns))
        catch_up(gait, walker, times, clock_now_ns(), false);
    *gait = (struct gait){gait->tells_switches};
}

#include "capture/ptrace/mender.h"

#include <errno.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/calls/code_memory.h"
#include "capture/ptrace/inquiry.h"

// What one stop is about.
struct visit {
    struct mender *mender;
    const struct traced_thread *thread;
    const struct stop *stop;
    const struct pulse *pulse;
    struct call_site *site;
    const struct blocking_call *call;
    int memory; // -1 until it is needed
};

static int memory_of(struct visit *visit)
{
    if (visit->memory < 0)
        visit->memory = code_memory_open(visit->thread->tid);
    return visit->memory;
}

static bool is_detour(enum mending state)
{
    return state == MENDING_REST || state == MENDING_QUESTION;
}

static bool is_interruption(int64_t result)
{
    return result == -EINTR || call_will_restart(result);
}

// Whether it would have ended the call without us. At the exit of a call that is still open: a real
// signal has a stop of its own to come, which undoes what is done here.
static bool is_real(const struct visit *visit)
{
    const struct stop *stop = visit->stop;
    return stop->kind == STOP_GROUP ||
           (stop->kind == STOP_SIGNAL && !inquire_is_ignored(visit->thread->tid, stop->signal));
}

static enum call_news finish(struct visit *visit, int64_t result)
{
    visit->site->result = result;
    call_site_write((pid_t)visit->thread->tid, visit->site, !call_will_restart(result));
    return CALL_RETURNS;
}

static enum call_news go_on(struct visit *visit, enum mending state)
{
    visit->mender->state = state;
    visit->mender->is_entered = false;
    visit->mender->site = *visit->site;
    return CALL_GOES_ON;
}

static void learn_socket_timeout(struct mender *mender, struct timeval time)
{
    uint64_t time_ns = clock_timespec_ns((struct timespec){time.tv_sec, time.tv_usec * 1000});
    mender->timeout_ns = time_ns && time.tv_sec < INT32_MAX ? time_ns : NO_TIMEOUT;
    mender->knows_timeout = true;
}

static bool has_stub(struct visit *visit)
{
    return inquire_stub((pid_t)visit->thread->tid, &visit->mender->stub_address);
}

// Returns false if it is not known. A container may deny us a copy of the socket; then the thread
// is sent to ask, and the state says so.
static bool find_timeout(struct visit *visit, enum file_kind file)
{
    struct mender *mender = visit->mender;
    const struct blocking_call *call = visit->call;
    if (mender->knows_timeout)
        return true;
    if (!mender->began_ns)
        mender->began_ns = pulse_blocked_since(visit->pulse, visit->thread);
    if (file < FILE_TCP) {
        mender->timeout_ns = blocking_call_is_of_socket(call)
                                 ? NO_TIMEOUT
                                 : blocking_call_timeout_ns(call, visit->site, memory_of(visit));
        return mender->knows_timeout = true;
    }
    int option = call->timeout == TIMEOUT_OF_SENDING ? SO_SNDTIMEO : SO_RCVTIMEO;
    uint64_t descriptor = visit->site->arguments[call->argument];
    struct timeval time;
    if (inquire_socket(visit->thread->process->pid, (int)descriptor, option, &time)) {
        learn_socket_timeout(mender, time);
    } else if (inquire_may_call(visit->thread->tid) && has_stub(visit)) {
        uint64_t scratch = detour_scratch_address(visit->site);
        mender->detour = (struct detour_call){
            SYS_getsockopt,
            {descriptor, SOL_SOCKET, (uint64_t)option, scratch, scratch + sizeof time},
            visit->site->result > 0 ? visit->site->result : -EINTR,
            {0, 0, sizeof time},
        };
        go_on(visit, MENDING_QUESTION);
    }
    return mender->knows_timeout;
}

static bool is_overdue(struct visit *visit)
{
    struct mender *mender = visit->mender;
    mender->deadline_ns =
        mender->timeout_ns == NO_TIMEOUT ? 0 : mender->began_ns + mender->timeout_ns;
    return mender->deadline_ns && visit->stop->time_ns >= mender->deadline_ns;
}

static int64_t timeout_result(const struct blocking_call *call, enum file_kind file)
{
    return file == FILE_LOCAL_STREAM || file == FILE_LOCAL_PACKETS ? -EAGAIN : -call->timeout_error;
}

// For a call that ended in EINTR, or that we or the kernel mean to restart with its whole time-out.
static enum call_news mend_wait(struct visit *visit)
{
    const struct blocking_call *call = visit->call;
    struct call_site *site = visit->site;
    enum file_kind file = blocking_call_file(call, site, visit->thread->tid);
    if (file == FILE_ENDLESS || (blocking_call_is_of_socket(call) && file < FILE_TCP))
        return CALL_RETURNS;
    if (is_real(visit))
        return finish(visit, call->number == SYS_io_pgetevents ? site->result : -EINTR);
    if (!find_timeout(visit, file))
        return visit->mender->state ? CALL_GOES_ON : finish(visit, -EINTR);
    if (is_overdue(visit))
        return finish(visit, timeout_result(call, file));
    site->result = -RESTART_UNLESS_HANDLED;
    call_site_write((pid_t)visit->thread->tid, site, false);
    // The kernel restarts a call only on its way through the delivery of signals.
    if (visit->stop->kind == STOP_CALL)
        ptrace(PTRACE_INTERRUPT, visit->thread->tid, NULL, NULL);
    bool is_followed = visit->mender->deadline_ns || visit->mender->sees_all;
    return go_on(visit, is_followed ? MENDING_RESTART : MENDING_NONE);
}

static enum call_news mend_transfer(struct visit *visit, bool was_mending)
{
    struct mender *mender = visit->mender;
    if (visit->stop->kind == STOP_CALL && !visit->stop->was_asked && !mender->was_asked &&
        !was_mending && !inquire_has_signal((pid_t)visit->thread->tid))
        return CALL_RETURNS;
    enum file_kind file = blocking_call_file(visit->call, visit->site, visit->thread->tid);
    if (file == FILE_OTHER ||
        !blocking_call_plan_rest(visit->call, visit->site, file, memory_of(visit), &mender->detour))
        return CALL_RETURNS;
    if (is_real(visit) || !has_stub(visit))
        return finish(visit, visit->site->result);
    if (!find_timeout(visit, file))
        return mender->state ? CALL_GOES_ON : finish(visit, visit->site->result);
    return is_overdue(visit) ? finish(visit, visit->site->result) : go_on(visit, MENDING_REST);
}

// Returns false if the call that it was to complete can get no further.
static bool end_detour(struct visit *visit, enum mending state)
{
    struct mender *mender = visit->mender;
    int64_t result = mender->is_entered ? visit->site->result : -EINTR;
    *visit->site = mender->site;
    struct timeval time;
    if (state == MENDING_REST)
        visit->site->result += MAXIMUM(result, 0);
    else if (!result && code_memory_read(memory_of(visit), detour_scratch_address(visit->site),
                                         sizeof time, &time))
        learn_socket_timeout(mender, time);
    call_site_write((pid_t)visit->thread->tid, visit->site, false);
    return is_interruption(result) || (state == MENDING_REST ? result > 0 : mender->knows_timeout);
}

// For a thread on its way out of a call. `state` is what was being done to that.
static enum call_news judge(struct visit *visit, enum mending state)
{
    struct call_site *site = visit->site;
    const struct blocking_call *call = visit->call = blocking_call_find(site->number);
    if (call && (site->result == -EINTR || site->result == -RESTART_UNLESS_HANDLED))
        return mend_wait(visit);
    if (call && blocking_call_may_be_cut(call, site))
        return mend_transfer(visit, state != MENDING_NONE);
    // A second try at a connection has its own word for a time-out.
    if (state && site->number == SYS_connect && site->result == -EALREADY)
        return finish(visit, -EINPROGRESS);
    if (!call_will_restart(site->result))
        return CALL_RETURNS;
    if (!visit->mender->sees_all)
        return visit->stop->kind == STOP_GROUP ? CALL_RETURNS : CALL_GOES_ON;
    return is_real(visit) ? CALL_RETURNS : go_on(visit, MENDING_RESTART);
}

static enum call_news attend(struct visit *visit)
{
    struct mender *mender = visit->mender;
    struct call_site *site = visit->site;
    enum mending state = mender->state;
    bool is_call_stop = visit->stop->kind == STOP_CALL;
    if (is_call_stop && site->is_entry &&
        (is_detour(state) || (state && site->sp == mender->site.sp))) {
        mender->is_entered = true;
        *site = mender->site;
        return CALL_GOES_ON;
    }
    mender->state = MENDING_NONE;
    if (is_call_stop && site->is_entry) {
        mender->began_ns = visit->stop->time_ns;
        mender->knows_timeout = false;
        mender->has_seen_entry = true;
        return CALL_BEGINS;
    }
    if (is_detour(state) && !end_detour(visit, state))
        return finish(visit, site->result);
    if (state == MENDING_RESTART && call_site_is_rewound(site, &mender->site)) {
        *site = mender->site;
        call_site_write((pid_t)visit->thread->tid, site, false);
    }
    bool was_judged = mender->sees_all && mender->has_seen_entry && !state && !is_call_stop;
    if (site->number < 0 || was_judged)
        return CALL_NONE;
    if (!state && !is_call_stop) {
        mender->began_ns = 0;
        mender->knows_timeout = false;
    }
    return judge(visit, state);
}

enum call_news mender_arrive(struct mender *mender, const struct traced_thread *thread,
                             const struct stop *stop, const struct pulse *pulse,
                             struct call_site *site)
{
    struct visit visit = {mender, thread, stop, pulse, site, .memory = -1};
    bool is_there = call_site_read((pid_t)thread->tid, site);
    // These come from within a call, which has no result yet.
    if (!is_there || stop->kind == STOP_CLONING || stop->kind == STOP_EXEC) {
        mender->state = MENDING_NONE;
        mender->deadline_ns = 0;
        return CALL_NONE;
    }
    enum call_news news = attend(&visit);
    file_close(&visit.memory);
    mender->was_asked = stop->was_asked;
    mender->deadline_ns = mender->state && mender->knows_timeout ? mender->deadline_ns : 0;
    return news;
}

bool mender_depart(struct mender *mender, const struct traced_thread *thread)
{
    if (is_detour(mender->state) && !mender->is_entered) {
        AUTO_CLOSE int memory = code_memory_open(thread->tid);
        if (!detour_begin((pid_t)thread->tid, memory, mender->stub_address, &mender->site,
                          &mender->detour))
            mender->state = MENDING_NONE;
    }
    mender->has_seen_entry &= mender->sees_all;
    return mender->state != MENDING_NONE;
}

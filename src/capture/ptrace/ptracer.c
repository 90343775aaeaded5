// The tracer's thread: its loop, and what passes between it and the recorder.
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/ptrace/state.h"

#define LONGEST_SLEEP_NS (100 * NS_PER_MS) // in case another thread has taken a SIGCHLD
#define LEAVING_PATIENCE_NS (200 * NS_PER_MS)
#define SETTLING_NS (30 * NS_PER_MS)

enum { FIRST_WINDOW_BYTES = 64 << 10, MOST_QUEUED_BYTES = 256 << 20, SLICE_NS = 100000 };

static struct ptracer *_Atomic current;

struct ptracer *ptracer_current(void)
{
    return current;
}

bool ptracer_is_sampling(const struct ptracer *tracer)
{
    return tracer->is_sampling;
}

void ptracer_set_deadline(struct ptracer *tracer, uint64_t time_ns)
{
    tracer->deadline_ns = MINIMUM(tracer->deadline_ns, time_ns);
}

struct event ptracer_event(const struct traced_thread *thread, enum event_kind kind)
{
    return (struct event){kind, thread->process->pid, thread->tid, thread->seen.cpu,
                          clock_now_ns()};
}

void ptracer_queue(struct ptracer *tracer, const struct event *event)
{
    pthread_mutex_lock(&tracer->lock);
    event_queue_push(&tracer->queue, event);
    tracer->queued_bytes +=
        sizeof *event + event->sample.user.memory.size + event->sample.user.outer.size;
    pthread_mutex_unlock(&tracer->lock);
}

void ptracer_announce(struct ptracer *tracer, const struct event *event)
{
    if (tracer->is_sampling && !tracer->plan.is_silent)
        ptracer_queue(tracer, event);
}

bool ptracer_is_backed_up(const struct ptracer *tracer)
{
    return tracer->queued_bytes > MOST_QUEUED_BYTES;
}

void ptracer_drain(struct ptracer *tracer, event_handler *handler, void *context)
{
    pthread_mutex_lock(&tracer->lock);
    struct event_queue full = tracer->queue;
    tracer->queue = tracer->drained;
    tracer->drained = full;
    tracer->queued_bytes = 0;
    pthread_mutex_unlock(&tracer->lock);
    event_queue_drain(&tracer->drained, handler, context);
}

struct engine_totals ptracer_totals(struct ptracer *tracer)
{
    return (struct engine_totals){tracer->cpu_ns, .sampled_stops = tracer->sampled_stops,
                                  .slowed_ns = tracer->slowed_ns};
}

// Sleeps until something happens or `limit_ns` comes, and does what is due.
static void turn(struct ptracer *tracer, uint64_t limit_ns)
{
    if (tracer->is_sampling)
        visits_plan(tracer);
    uint64_t tick_ns = tracer->is_sampling ? tracer->sampler.pace.due_ns : UINT64_MAX;
    uint64_t now_ns = clock_now_ns();
    uint64_t end_ns =
        MINIMUM(MINIMUM(tick_ns, limit_ns), MINIMUM(tracer->deadline_ns, tracer->sweep_ns));
    uint64_t sleep_ns = MINIMUM(end_ns - MINIMUM(end_ns, now_ns), LONGEST_SLEEP_NS);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    siginfo_t info;
    bool has_news = sigtimedwait(&child, &info, &(struct timespec){0, (long)sleep_ns}) > 0;
    tracer->woke_ns = clock_now_ns();
    if (has_news || sleep_ns == LONGEST_SLEEP_NS)
        stops_hear(tracer, has_news && info.si_code > 0 ? (uint32_t)info.si_pid : 0);
    if (clock_now_ns() >= tracer->sweep_ns)
        stops_sweep(tracer);
    if (tracer->woke_ns >= tracer->deadline_ns) {
        tracer->deadline_ns = UINT64_MAX;
        CALL_HOOK(tracer, deadline, clock_now_ns());
    }
    if (tracer->woke_ns >= tick_ns && tracer->is_sampling) {
        sampler_tick(tracer);
        CALL_HOOK(tracer, tick, clock_now_ns());
    }
}

// A late tick would find threads only where they give up their CPU. Since Linux 6.12, a short slice
// lets a thread that wakes go first, and takes no privilege.
static void ask_for_promptness(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {0};
    prctl(PR_SET_TIMERSLACK, 1UL);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime_ns = SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void do_work(struct ptracer *tracer)
{
    tracer->work(tracer, tracer->work_context);
    tracer->sweep_ns = 0;
    pthread_mutex_lock(&tracer->lock);
    tracer->work = NULL;
    pthread_cond_signal(&tracer->work_done);
    pthread_mutex_unlock(&tracer->lock);
}

// At its end the kernel lets go of all threads, and wakes none that is blocked, as a detach would.
static void *run(void *context)
{
    struct ptracer *tracer = context;
    tracer->own_tid = gettid();
    ask_for_promptness();
    while (!tracer->is_leaving) {
        turn(tracer, UINT64_MAX);
        if (tracer->work)
            do_work(tracer);
    }
    return NULL;
}

void ptracer_call(struct ptracer *tracer, void (*work)(struct ptracer *tracer, void *context),
                  void *context)
{
    pthread_mutex_lock(&tracer->lock);
    tracer->work_context = context;
    tracer->work = work;
    pthread_kill(tracer->thread, SIGCHLD);
    while (tracer->work)
        pthread_cond_wait(&tracer->work_done, &tracer->lock);
    pthread_mutex_unlock(&tracer->lock);
}

static void switch_sampling(struct ptracer *tracer, void *is_on)
{
    stops_sweep(tracer);
    sampler_switch(tracer, *(bool *)is_on);
}

void ptracer_set_sampling(struct ptracer *tracer, bool is_on)
{
    ptracer_call(tracer, switch_sampling, &is_on);
}

// A handler of SIGTSTP often tidies up, and then sends the signal again.
static void settle(struct ptracer *tracer, void *context)
{
    (void)context;
    for (uint64_t end_ns = clock_now_ns() + SETTLING_NS; clock_now_ns() < end_ns;)
        turn(tracer, end_ns);
    stops_sweep(tracer);
}

void ptracer_settle(struct ptracer *tracer)
{
    if (tracer)
        ptracer_call(tracer, settle, NULL);
}

static void attach(struct ptracer *tracer, void *error)
{
    *(struct error **)error = attach_to_target(tracer);
}

// A stop that was asked for may have broken a system call, which only its hook can mend.
static void leave(struct ptracer *tracer, void *context)
{
    (void)context;
    tracer->is_sampling = tracer->is_awaiting_exec = false;
    CALL_HOOK(tracer, leaving);
    uint64_t end_ns = clock_now_ns() + LEAVING_PATIENCE_NS;
    for (stops_hear(tracer, 0); arrlenu(tracer->awaited) && clock_now_ns() < end_ns;
         stops_hear(tracer, 0))
        turn(tracer, clock_now_ns() + NS_PER_MS);
    stops_sweep(tracer);
    AUTO_ARRAY struct traced_thread **threads = NULL;
    size_t cursor = 0;
    for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));)
        arrput(threads, thread);
    array_each (thread, threads)
        threads_remove(tracer, *thread);
    tracer->is_leaving = true;
}

static void destroy(struct ptracer *tracer)
{
    pthread_mutex_destroy(&tracer->lock);
    pthread_cond_destroy(&tracer->work_done);
    event_queue_deinit(&tracer->queue);
    event_queue_deinit(&tracer->drained);
    exemptions_deinit(&tracer->exemptions);
    map_deinit(&tracer->threads);
    map_deinit(&tracer->processes);
    arrfree(tracer->awaited);
    sampler_deinit(&tracer->sampler);
    buffer_deinit(&tracer->stack_copy);
    buffer_deinit(&tracer->outer_copy);
    free(tracer);
}

struct error *ptracer_start(const struct ptracer_plan *plan, struct ptracer **tracer)
{
    struct ptracer *created = ALLOCATE(struct ptracer, 1);
    *created = (struct ptracer){*plan,
                                pthread_self(),
                                .window_bytes = FIRST_WINDOW_BYTES,
                                .is_awaiting_exec = plan->request->starts_at_exec,
                                .deadline_ns = UINT64_MAX,
                                .sweep_ns = UINT64_MAX};
    pthread_mutex_init(&created->lock, NULL);
    exemptions_init(&created->exemptions);
    pthread_cond_init(&created->work_done, NULL);
    sampler_init(&created->sampler, plan->request->frequency_hz);
    // If it came to us ignored, the kernel would not send it.
    signal(SIGCHLD, SIG_DFL);
    int number = pthread_create(&created->thread, NULL, run, created);
    if (number) {
        destroy(created);
        return error_advise(error_from_errno(number, "cannot start a thread"),
                            "Check `ulimit -u`.");
    }
    pthread_setname_np(created->thread, "dogfish-tracer");
    current = created;
    struct error *error;
    ptracer_call(created, attach, &error);
    if (error)
        ptracer_stop(created);
    *tracer = error ? NULL : created;
    return error;
}

void ptracer_stop(struct ptracer *tracer)
{
    if (!tracer)
        return;
    ptracer_call(tracer, leave, NULL);
    pthread_join(tracer->thread, NULL);
    // The join returns a moment before the target is let go.
    while (tgkill(getpid(), tracer->own_tid, 0) == 0 &&
           procfs_thread_state((uint32_t)tracer->own_tid) != 'Z')
        sched_yield();
    current = NULL;
    destroy(tracer);
}

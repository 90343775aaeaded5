#include "capture/ptrace/escort.h"

#include "base/clock.h"
#include "capture/ptrace/call_time.h"
#include "capture/ptrace/call_trace.h"
#include "capture/ptrace/gait.h"

// Between two looks at an idle thread.
#define LONGEST_PAUSE_OF_TRACE_NS (50 * NS_PER_MS)
#define LONGEST_PAUSE_NS NS_PER_SECOND

enum { ROUND_TO_PAUSE = 25 }; // so that looking takes 4% of a CPU at most

struct charge {
    struct pulse pulse;
    struct mender mender;
    struct gait gait;
    struct call_time call_time;
    bool is_in_listed_call;
    bool is_stopped;
    enum call_news news; // of the present stop
    struct call_site site;
};

static struct walker walker_of(struct ptracer *tracer, struct traced_thread *thread)
{
    struct charge *charge = thread->extra;
    return (struct walker){tracer, thread, &charge->pulse, &charge->mender,
                           charge->is_in_listed_call};
}

static bool follows_waits(const struct escort *escort, const struct ptracer *tracer)
{
    return escort->follows_waits && ptracer_is_sampling(tracer);
}

static bool lists_calls(const struct escort *escort, const struct ptracer *tracer)
{
    return escort->lists_calls && ptracer_is_sampling(tracer);
}

static bool samples_calls(const struct escort *escort, const struct ptracer *tracer)
{
    return escort->tells_switches && lists_calls(escort, tracer);
}

static void began(void *context, struct ptracer *tracer, struct traced_thread *thread,
                  const struct traced_thread *parent)
{
    const struct escort *escort = context;
    struct charge *charge = thread->extra = ALLOCATE(struct charge, 1);
    bool is_born = parent && follows_waits(escort, tracer);
    charge->gait = (struct gait){escort->tells_switches, .is_begun = is_born, .is_unborn = is_born,
                                 .told_ns = clock_now_ns()};
    charge->pulse.changed_ns = parent ? clock_now_ns() : 0;
}

static void ended(void *context, struct ptracer *tracer, struct traced_thread *thread)
{
    struct charge *charge = thread->extra;
    struct walker walker = walker_of(tracer, thread);
    if (follows_waits(context, tracer))
        gait_end(&charge->gait, &walker);
    free(charge);
}

static void arrived(void *context, struct ptracer *tracer, struct traced_thread *thread,
                    struct stop *stop)
{
    struct escort *escort = context;
    struct charge *charge = thread->extra;
    charge->is_stopped = true;
    charge->mender.sees_all = lists_calls(context, tracer);
    charge->news = mender_arrive(&charge->mender, thread, stop, &charge->pulse, &charge->site);
    thread->thread_pointer = charge->site.thread_pointer;
    struct walker walker = walker_of(tracer, thread);
    if (follows_waits(context, tracer))
        gait_arrive(&charge->gait, &walker, stop, charge->news, &charge->site);
    if (samples_calls(escort, tracer))
        call_time_arrive(&charge->call_time, tracer, thread, stop, charge->is_in_listed_call,
                         &escort->stop_cost_ns);
    if (samples_calls(escort, tracer) && stop->kind == STOP_CALL)
        call_time_sample(&charge->call_time, tracer, thread);
    // sigreturn leaves no number behind.
    bool has_returned =
        charge->news == CALL_RETURNS || (charge->news == CALL_NONE && stop->kind == STOP_CALL);
    if (has_returned && charge->is_in_listed_call) {
        call_trace_end(tracer, thread, &charge->site);
        charge->is_in_listed_call = false;
    }
}

static void stopped(void *context, struct ptracer *tracer, struct traced_thread *thread,
                    struct stop *stop)
{
    struct charge *charge = thread->extra;
    charge->is_stopped = false;
    bool lists = lists_calls(context, tracer);
    if (lists && stop->kind == STOP_CALL && charge->news == CALL_BEGINS) {
        call_trace_begin(tracer, thread, &charge->site);
        charge->is_in_listed_call = true;
    }
    struct walker walker = walker_of(tracer, thread);
    if (follows_waits(context, tracer))
        gait_depart(&charge->gait, &walker, stop);
    thread->traces_calls = mender_depart(&charge->mender, thread) || lists;
    if (charge->mender.deadline_ns)
        ptracer_set_deadline(tracer, charge->mender.deadline_ns);
}

static void has_run(void *context, struct ptracer *tracer, struct traced_thread *thread)
{
    (void)context, (void)tracer;
    struct charge *charge = thread->extra;
    pulse_check(&charge->pulse, thread, clock_now_ns(), 0);
}

static void look(const struct escort *escort, struct ptracer *tracer, struct traced_thread *thread,
                 uint64_t longest_pause_ns)
{
    struct charge *charge = thread->extra;
    struct walker walker = walker_of(tracer, thread);
    if (!pulse_check(&charge->pulse, thread, clock_now_ns(), longest_pause_ns) ||
        !escort->follows_waits)
        return;
    gait_look(&charge->gait, &walker);
    if (escort->wants_registers)
        gait_fetch_registers(&charge->gait, &walker);
}

static void tick(void *context, struct ptracer *tracer, uint64_t now_ns)
{
    struct escort *escort = context;
    if (now_ns < escort->next_round_ns)
        return;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    size_t cursor = 0;
    for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));)
        look(escort, tracer, thread,
             escort->follows_waits ? LONGEST_PAUSE_OF_TRACE_NS : LONGEST_PAUSE_NS);
    escort->next_round_ns =
        now_ns + ROUND_TO_PAUSE * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

static void switched(void *context, struct ptracer *tracer, bool is_sampling)
{
    const struct escort *escort = context;
    size_t cursor = 0;
    for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));) {
        struct charge *charge = thread->extra;
        struct walker walker = walker_of(tracer, thread);
        charge->is_in_listed_call = false;
        charge->call_time = (struct call_time){0};
        if (!is_sampling && escort->follows_waits)
            gait_end(&charge->gait, &walker);
        // A command is switched on in the stop of its exec.
        if (!is_sampling || charge->is_stopped)
            continue;
        look(escort, tracer, thread, 0);
        // Only a stop can turn the listing on.
        if (escort->lists_calls && !thread->traces_calls)
            ptracer_interrupt(tracer, thread);
    }
}

static void deadline(void *context, struct ptracer *tracer, uint64_t now_ns)
{
    (void)context;
    size_t cursor = 0;
    for (struct traced_thread *thread; (thread = ptracer_next(tracer, &cursor));) {
        uint64_t due_ns = ((struct charge *)thread->extra)->mender.deadline_ns;
        if (due_ns > now_ns)
            ptracer_set_deadline(tracer, due_ns);
        else if (due_ns)
            ptracer_interrupt(tracer, thread);
    }
}

void escort_init(struct escort *escort, struct ptracer_plan *plan)
{
    const struct preset *preset = plan->request->preset;
    *escort = (struct escort){preset->traces_system, preset->traces_scheduler, !plan->is_silent};
    plan->hooks = (struct ptracer_hooks){
        .context = escort,
        .began = began,
        .ended = ended,
        .arrived = arrived,
        .stopped = stopped,
        .has_run = has_run,
        .switched = switched,
        .tick = tick,
        .deadline = deadline,
    };
}

static void want_registers(struct ptracer *tracer, void *escort)
{
    (void)tracer;
    ((struct escort *)escort)->wants_registers = true;
}

void escort_want_registers(struct escort *escort, struct ptracer *tracer)
{
    ptracer_call(tracer, want_registers, escort);
}

#include "advice/serial_search.h"

#include "advice/parallel_loop.h"
#include "advice/whole_run.h"
#include "base/array.h"

double serial_ns_per_call(const struct serial_search *search, function_id function)
{
    const struct function_calls *calls =
        search->counts.functions ? &search->counts.functions[function] : NULL;
    if (!calls || !call_counts_can_divide(calls))
        return 0;
    return (double)calls->cost.total * search->review->whole_run->ns_per_unit /
           (double)calls->count;
}

static bool is_too_brief(const struct serial_search *search, function_id function)
{
    return serial_ns_per_call(search, function) &&
           serial_ns_per_call(search, function) < SERIAL_LEAST_GRAIN_NS;
}

void serial_weigh_functions(struct serial_search *search)
{
    const struct analysis *time = search->serial.analysis;
    size_t count = time->index->by_function.count;
    search->costs = ALLOCATE(struct cost, count);
    AUTO_FREE call_id *counted_until = ALLOCATE(call_id, count);
    for (call_id call = 1; call < time->calls->count; call++) {
        double total_ns = serial_time_of(&search->serial, call);
        if (!total_ns) {
            call = time->calls->end[call] - 1;
            continue;
        }
        function_id function = analysis_function(time, call);
        search->costs[function].self += (uint64_t)serial_time_self(&search->serial, call);
        search->costs[function].total += call >= counted_until[function] ? (uint64_t)total_ns : 0;
        counted_until[function] = MAXIMUM(counted_until[function], time->calls->end[call]);
    }
}

static struct serial_loop *candidate_for(struct serial_search *search, const struct hot_loop *loop)
{
    array_each (candidate, search->candidates)
        if (candidate->loop == loop)
            return candidate;
    arrput(search->candidates,
           ((struct serial_loop){loop, parallel_loop_is_divisible(search->review, loop)}));
    return &arrlast(search->candidates);
}

// The outermost around a call's instruction that threads could share, or NULL.
static const struct hot_loop *find_divisible(struct serial_search *search, call_id call)
{
    struct review *review = search->review;
    uint32_t step;
    struct hot_function *function = review_function_at(
        review, review->index->site_frames[review->time->calls->site[call]], &step);
    uint32_t id = function && step != NO_STEP ? function->routine.steps[step].loop : 0;
    const struct hot_loop *found = NULL;
    for (const struct hot_loop *loop = id ? &function->loops[id - 1] : NULL; loop;
         loop = loop->parent)
        if (candidate_for(search, loop)->is_divisible)
            found = loop;
    return found;
}

// Whether no loop and no recursion leads to a call, so that its function runs once or a few times.
static bool is_on_straight_path(struct review *review, call_id call)
{
    enum { MOST_CALLERS = 16 };
    const struct call_table *calls = review->time->calls;
    frame_id inner = review->index->site_frames[calls->site[call]];
    for (int depth = 0; (call = calls->parent[call]); depth++) {
        frame_id frame = review->index->site_frames[calls->site[call]];
        if (frame == inner || !(review->whole_run->roles[calls->site[call]].traits & TRAIT_USERS))
            continue;
        uint32_t step;
        const struct hot_function *caller = review_function_at(review, frame, &step);
        if (depth > MOST_CALLERS || !caller || step == NO_STEP || caller->routine.steps[step].loop)
            return false;
    }
    return true;
}

// Each run of a loop must be known to last long enough for threads.
static bool is_coarse(struct serial_search *search, call_id call, const struct hot_loop *loop)
{
    struct review *review = search->review;
    return parallel_loop_is_long(review, loop) ||
           (!parallel_outer_loop(review, loop) &&
            (serial_ns_per_call(search, loop->function->id) >= SERIAL_LEAST_GRAIN_NS ||
             is_on_straight_path(review, call)));
}

const struct serial_loop *serial_find_loop(struct serial_search *search)
{
    struct review *review = search->review;
    struct whole_run *whole = review->whole_run;
    const struct call_table *calls = review->time->calls;
    double least_ns = SERIAL_LEAST_LOOP_SHARE * whole->elapsed_ns;
    for (call_id call = 1; call < calls->count; call++) {
        double serial_ns = serial_time_of(&search->serial, call);
        function_id function = analysis_function(review->time, call);
        bool is_candidate = serial_ns && (double)search->costs[function].total >= least_ns &&
                            whole->roles[calls->site[call]].traits & TRAIT_USERS;
        bool ends = !serial_ns || (is_candidate && is_too_brief(search, function));
        const struct hot_loop *loop = is_candidate && !ends ? find_divisible(search, call) : NULL;
        if (loop && is_coarse(search, call, loop))
            candidate_for(search, loop)->serial_ns += serial_ns;
        if (loop || ends)
            call = calls->end[call] - 1;
    }
    const struct serial_loop *best = NULL;
    array_each (candidate, search->candidates)
        if (candidate->serial_ns >= (best ? best->serial_ns : least_ns))
            best = candidate;
    return best;
}

call_id serial_find_hottest(const struct serial_search *search)
{
    const struct analysis *time = search->serial.analysis;
    const struct role *roles = search->review->whole_run->roles;
    call_id found = 0;
    uint64_t most_ns = 0; // of its function
    double heaviest_ns = 0;
    array_each (sample, search->serial.samples) {
        call_id call = (call_id)sample->call;
        uint64_t own_ns = search->costs[analysis_function(time, call)].self;
        double call_ns = serial_time_self(&search->serial, call);
        if (roles[time->calls->site[call]].traits & TRAIT_USERS &&
            (own_ns == most_ns ? call_ns > heaviest_ns : own_ns > most_ns)) {
            most_ns = own_ns;
            heaviest_ns = call_ns;
            found = call;
        }
    }
    return found;
}

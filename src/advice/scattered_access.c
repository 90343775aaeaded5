// The rules `pointer-chasing` and `indirect-access`: code that waits for memory at addresses that
// it had to fetch first. In a chase, each such address comes from the access before.
#include "advice/scattered_access.h"

#include "advice/loop_shape.h"
#include "advice/memory_wait.h"
#include "advice/observed.h"
#include "advice/walks.h"

enum {
    MOST_TIGHT_STEPS = 16,     // a chase of no more is bound by its loads even in the cache
    LEAST_UNSEEN_PERCENT = 40, // of the code around it, for an access whose span is not known
    LEAST_STEP_PERMILLE = 2,   // of the run
    LEAST_NEAR_PERCENT = 5,    // of the run, for data that the last cache may hold
    LEAST_INDEX_PERCENT = 35,  // of the code around it: indices may well be in order
    MOST_BRIEF_ROUNDS = 12,
    LEAST_TIGHT_ROUNDS = 32,
};

static bool is_same_origin(const struct review *review, const struct scatter *scatter,
                           struct address_origin origin)
{
    if (scatter->origin.kind != origin.kind || origin.kind == ADDRESS_FROM_ARGUMENT)
        return scatter->origin.kind == origin.kind && scatter->origin.argument == origin.argument;
    const struct step *a = &scatter->function->routine.steps[scatter->origin.load];
    const struct step *b = &scatter->function->routine.steps[origin.load];
    const struct location *locations = review->profile->names.locations;
    return a->loop == b->loop && locations[a->location].line == locations[b->location].line &&
           locations[a->location].file == locations[b->location].file;
}

static void add_access(const struct review *review, struct scatter **scatters, struct scatter added)
{
    array_each (scatter, *scatters) {
        if (!is_same_origin(review, scatter, added.origin))
            continue;
        added.waited = scatter->waited += added.waited;
        if (added.longest > scatter->longest)
            *scatter = added;
        return;
    }
    arrput(*scatters, added);
}

static bool is_tight_chase(const struct hot_loop *loop, struct address_origin origin)
{
    return origin.kind == ADDRESS_FROM_LINK && !origin.is_index && loop && loop->is_innermost &&
           !loop->has_calls && arrlenu(loop->steps) <= MOST_TIGHT_STEPS;
}

// A brief walk along one object waits mostly for its start, which the loop around it picks.
static struct address_origin find_origin(const struct review *review,
                                         const struct hot_function *function, uint32_t step)
{
    const struct hot_loop *loop = loop_of(function, step);
    bool is_brief = loop && loop->is_innermost && loop->parent &&
                    dataflow_address_trend(function->flow, loop->id, step).kind == TREND_LINEAR &&
                    loop_shape_of(review, loop).rounds <= MOST_BRIEF_ROUNDS;
    return is_brief ? origin_of_access_in(function, loop->parent->id, step)
                    : origin_of_access(function, step);
}

// An array, for arrfree().
static struct scatter *find_scatters(struct review *review, struct hot_function *function)
{
    const uint64_t *waits = review_access_waits(review, function);
    struct scatter *scatters = NULL;
    for (uint32_t step = 0; step < arrlenu(function->routine.steps); step++) {
        const struct operation *operation = &function->routine.steps[step].operation;
        uint64_t blame = function->weights[step].blame;
        if (!operation_touches_memory(operation) || dataflow_is_slot(function->flow, step) ||
            (double)blame * 1000 < (double)review->total * LEAST_STEP_PERMILLE)
            continue;
        const struct access_summary *seen = review_observed(review, function, step);
        if (seen && seen->pace == PACE_ORDERED)
            continue;
        struct address_origin origin = find_origin(review, function, step);
        bool is_held_up = is_tight_chase(loop_of(function, step), origin) &&
                          operation->access.reads && operation->kind != OPERATION_DIVIDE &&
                          !operation->is_atomic;
        uint64_t waited = is_held_up ? blame : waits[step];
        if (origin.kind && waited)
            add_access(review, &scatters, (struct scatter){function, origin, step, waited, waited});
    }
    return scatters;
}

// Independent loads overlap, so those that L2 can serve cost little.
static bool leaves_cache(struct review *review, const struct scatter *scatter)
{
    enum reach reach =
        review_reach(review, review_observed(review, scatter->function, scatter->step));
    if (reach != REACH_UNKNOWN)
        return reach == REACH_BEYOND;
    return review_wait_evidence(review, scatter->function) != WAIT_FROM_SAMPLES ||
           (loop_of(scatter->function, scatter->step) &&
            scatter->waited * 100 >=
                time_around(scatter->function, scatter->step) * LEAST_UNSEEN_PERCENT);
}

static enum trend_kind trend_of_fetch(const struct scatter *scatter)
{
    const struct hot_function *fetcher = scatter_fetcher(scatter);
    uint32_t loop = fetcher->routine.steps[scatter->origin.load].loop;
    return loop ? dataflow_address_trend(fetcher->flow, loop, scatter->origin.load).kind
                : TREND_COMPUTED;
}

// An index that is looked up by a key, as a counting sort's is, has no array that could be sorted.
static bool is_looked_up(const struct scatter *scatter)
{
    return scatter->origin.kind == ADDRESS_FROM_INDEX && trend_of_fetch(scatter) >= TREND_LOADED &&
           origin_of_access(scatter_fetcher(scatter), scatter->origin.load).kind <
               ADDRESS_FROM_POINTER;
}

// Replaces an argument by where the caller has it from. Returns whether that is memory.
static bool ask_caller(struct review *review, struct scatter *scatter)
{
    struct main_caller caller = review_main_caller(review, scatter->function, false);
    if (!caller.function)
        return false;
    scatter->origin = origin_of_pointer(caller.function, caller.step, scatter->origin.argument);
    scatter->fetcher = caller;
    // A recursion follows links, unless it goes through an array of children.
    if (caller.function == scatter->function && scatter->origin.kind == ADDRESS_FROM_POINTER &&
        trend_of_fetch(scatter) != TREND_LINEAR)
        scatter->origin.kind = ADDRESS_FROM_LINK;
    return scatter->origin.kind >= ADDRESS_FROM_POINTER;
}

// Going down a column through the pointers to its rows is a matter for `strided-access`.
static bool is_wrong_order(struct review *review, const struct scatter *scatter)
{
    const struct hot_loop *loop = loop_of(scatter->function, scatter->step);
    struct walk walk;
    return loop && loop->is_innermost && walk_find(review, loop, &walk) && walk.stream.column;
}

// In a short one, the time is as likely for its exit, which the processor cannot foresee.
static bool is_long_and_tight(struct review *review, const struct scatter *scatter)
{
    const struct hot_loop *loop = loop_of(scatter->function, scatter->step);
    return is_tight_chase(loop, scatter->origin) && 2 * scatter->waited > loop->self &&
           loop_shape_of(review, loop).rounds >= LEAST_TIGHT_ROUNDS;
}

bool scatter_is_vast(const struct review *review, const struct scatter *scatter)
{
    const struct access_summary *seen = review_observed(review, scatter->function, scatter->step);
    return seen && seen->span_bytes > review->profile->run.l3_bytes / 4;
}

// Samples also gather after loads that hit, and a wide span may hold a few hot lines. So without
// counted misses, a miss is believed only of an access that stands out.
static bool stands_out(struct review *review, const struct scatter *scatter)
{
    if (review_wait_evidence(review, scatter->function) != WAIT_FROM_SAMPLES)
        return true;
    return (scatter_is_vast(review, scatter) ||
            scatter->waited * 100 >= review->total * LEAST_NEAR_PERCENT) &&
           (!scatter->origin.is_index ||
            scatter->waited * 100 >=
                time_around(scatter->function, scatter->step) * LEAST_INDEX_PERCENT);
}

static bool is_worth_saying(struct review *review, struct scatter *scatter)
{
    if ((double)scatter->waited < (double)review->total * ADVICE_LEAST_SAVING / 2)
        return false;
    scatter->leaves_cache = leaves_cache(review, scatter) && stands_out(review, scatter);
    if (scatter->origin.kind == ADDRESS_FROM_LINK)
        return scatter->leaves_cache || is_long_and_tight(review, scatter);
    return scatter->leaves_cache &&
           (scatter->origin.kind != ADDRESS_FROM_ARGUMENT || ask_caller(review, scatter)) &&
           !is_looked_up(scatter) && !is_wrong_order(review, scatter);
}

static bool is_same_fetch(const struct review *review, const struct scatter *a,
                          const struct scatter *b)
{
    // A walk that takes one of several links in each round or call is still one walk.
    if (a->function == b->function && !loop_of(a->function, a->step) &&
        !loop_of(b->function, b->step) && !a->origin.is_index && !b->origin.is_index)
        return true;
    if (a->origin.kind == ADDRESS_FROM_LINK && a->function == b->function &&
        loop_of(a->function, a->step) &&
        loop_of(a->function, a->step) == loop_of(b->function, b->step))
        return true;
    const struct location *locations = review->profile->names.locations;
    const struct location *first = &locations[scatter_place_of_fetch(review, a).location];
    const struct location *second = &locations[scatter_place_of_fetch(review, b).location];
    if (first->line || second->line)
        return first->file == second->file && first->line == second->line;
    return scatter_fetcher(a) == scatter_fetcher(b);
}

// All that hangs on one line's fetch is one cause, wherever it is used.
static void add_cause(const struct review *review, struct scatter **causes, struct scatter added)
{
    added.weight = (uint64_t)((double)added.waited * added.told.share);
    array_each (cause, *causes) {
        if (!is_same_fetch(review, cause, &added))
            continue;
        added.weight = cause->weight += added.weight;
        if (added.waited > cause->waited)
            *cause = added;
        return;
    }
    arrput(*causes, added);
}

static void gather(struct review *review, struct hot_function *function, bool is_chase,
                   struct scatter **causes)
{
    AUTO_ARRAY struct scatter *scatters = find_scatters(review, function);
    array_each (scatter, scatters) {
        if (!is_worth_saying(review, scatter))
            continue;
        // A container's buckets and its nodes have one fix.
        bool is_container = scatter_fix_for_container(review, scatter);
        scatter->origin.kind = is_container ? ADDRESS_FROM_LINK : scatter->origin.kind;
        if ((scatter->origin.kind == ADDRESS_FROM_LINK) != is_chase)
            continue;
        // Of a library's code, only its choice of container is the user's to change.
        if (review_is_users(review, function->id))
            scatter->told = (struct main_caller){function, scatter->step, 1};
        else if (is_container)
            scatter->told = review_main_caller(review, function, true);
        if (scatter->told.function && !scatter->told.function->is_silenced)
            add_cause(review, causes, *scatter);
    }
}

static void check(struct review *review, bool is_chase)
{
    AUTO_ARRAY struct scatter *causes = NULL;
    struct hot_function **lists[] = {review_hot_functions(review), review_hot_templates(review)};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        array_each (function, lists[i])
            gather(review, *function, is_chase, &causes);
    array_each (cause, causes)
        scatter_advise(review, cause);
}

void check_pointer_chasing(struct review *review)
{
    check(review, true);
}

void check_indirect_access(struct review *review)
{
    check(review, false);
}

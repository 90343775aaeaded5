// short-vector-loop: the compiler vectorised a loop, but the time goes to the code that does the
// elements which fill no round of that. GCC unrolls this remainder and Clang makes a loop of it, so
// it is known by its lines, which are those of the vector loop.
#include "advice/loop_versions.h"
#include "advice/memory_wait.h"
#include "advice/observed.h"
#include "advice/user_code.h"
#include "advice/vector_fit.h"
#include "base/array.h"
#include "base/quantity.h"

enum {
    MOST_STEPS = 1024,
    MOST_VECTOR_ROUNDS = 4,
    LEAST_REMAINDER_PERCENT = 60,
    LEAST_WORK_PERCENT = 20
};

struct versions {
    struct loop_shape shape; // of the vector loop
    struct advice_place place;
    double elements; // that a round of it takes
    uint64_t vector_weight;
    uint64_t remainder_weight; // with the tests that choose among them
    uint64_t work_weight;      // the part of that which is work on elements
    uint16_t element_bytes;    // the least that it loads or stores; 0 if no sample fell there
    uint32_t heaviest;         // a step of that
};

static bool may_be_vector_loop(const struct hot_loop *loop)
{
    if (!loop->is_innermost || loop->has_calls || arrlenu(loop->steps) > MOST_STEPS)
        return false;
    array_each (step, loop->steps) {
        const struct operation *operation = loop_operation(loop, *step);
        if (operation->vector_size && operation->kind >= OPERATION_ADD &&
            operation->kind <= OPERATION_SHIFT_RIGHT)
            return true;
    }
    return false;
}

// What a step outside the vector loop, but on one of its lines, is to that.
enum role { ROLE_UNKNOWN, ROLE_NONE, ROLE_VECTOR, ROLE_REMAINDER };

// A long scalar loop stands in for the vector loop where arrays overlap, which is no remainder.
static enum role role_of_loop(struct review *review, const struct versions *versions,
                              const struct hot_loop *other)
{
    const struct hot_loop *loop = versions->shape.loop;
    if (other == loop->parent)
        return ROLE_REMAINDER;
    if (!other->is_innermost || other->parent != loop->parent || arrlenu(other->steps) > MOST_STEPS)
        return ROLE_NONE;
    struct loop_shape shape = loop_shape_of(review, other);
    struct loop_streams streams = loop_streams_of(review, other);
    if (shape.vector_size && loop_round_elements(&shape, &streams) >= versions->elements)
        return ROLE_VECTOR;
    return loop_is_remainder(&shape, versions->elements) &&
                   !loop_waits_for_memory(review, other, &streams)
               ? ROLE_REMAINDER
               : ROLE_VECTOR;
}

static void weigh_versions(struct review *review, struct versions *versions, struct map *lines)
{
    const struct hot_loop *loop = versions->shape.loop;
    const struct hot_function *function = loop->function;
    const uint64_t *waits = review_access_waits(review, function);
    AUTO_FREE enum role *roles = ALLOCATE(enum role, arrlenu(function->loops) + 1);
    roles[0] = loop->parent ? ROLE_NONE : ROLE_REMAINDER;
    roles[loop->id] = ROLE_VECTOR;
    for (uint32_t i = 0; i < arrlenu(function->routine.steps); i++) {
        const struct step *step = &function->routine.steps[i];
        uint64_t blame = function->weights[i].blame;
        if (!blame || (step->loop != loop->id && !map_get(lines, step->location)))
            continue;
        if (!roles[step->loop])
            roles[step->loop] = role_of_loop(review, versions, &function->loops[step->loop - 1]);
        versions->vector_weight += roles[step->loop] == ROLE_VECTOR ? blame : 0;
        if (roles[step->loop] != ROLE_REMAINDER)
            continue;
        const struct access_summary *seen = review_observed(review, function, i);
        if (waits[i] && review_reach(review, seen) != REACH_L2 && seen)
            continue;
        versions->remainder_weight += blame;
        bool is_access =
            operation_touches_memory(&step->operation) && !dataflow_is_slot(function->flow, i);
        if (is_access && !step->operation.vector_size && step->operation.access.size &&
            (!versions->element_bytes || step->operation.access.size < versions->element_bytes))
            versions->element_bytes = step->operation.access.size;
        if (step->operation.kind == OPERATION_CONTROL || step->operation.kind == OPERATION_COMPARE)
            continue;
        versions->work_weight += blame;
        if (versions->heaviest == NO_STEP || blame > function->weights[versions->heaviest].blame)
            versions->heaviest = i;
    }
}

static bool examine(struct review *review, const struct hot_loop *loop, struct versions *versions)
{
    struct loop_shape shape = loop_shape_of(review, loop);
    struct loop_streams streams = loop_streams_of(review, loop);
    *versions = (struct versions){shape, review_place_of_loop(review, loop),
                                  loop_round_elements(&shape, &streams), .heaviest = NO_STEP};
    const struct names *names = &review->profile->names;
    if (!shape.vector_size || !shape.is_counted ||
        (shape.has_seen_rounds && shape.rounds > MOST_VECTOR_ROUNDS) ||
        !names->locations[versions->place.location].line ||
        !review_can_edit(review, versions->place.location))
        return false;
    struct map lines = {0};
    array_each (step, loop->steps) {
        location_id location = loop->function->routine.steps[*step].location;
        if (names->locations[location].line)
            map_put(&lines, location, 1);
    }
    weigh_versions(review, versions, &lines);
    map_deinit(&lines);
    // The arithmetic may be wider than the data, as in a sum of bytes.
    if (versions->element_bytes && streams.count)
        versions->elements =
            (double)MAXIMUM(streams.least_stride_bytes / versions->element_bytes, 2U);
    double all = (double)(versions->vector_weight + versions->remainder_weight);
    return versions->heaviest != NO_STEP &&
           (double)versions->remainder_weight * 100 >= all * LEAST_REMAINDER_PERCENT &&
           (double)versions->work_weight * 100 >= all * LEAST_WORK_PERCENT;
}

// Versions of one loop share their remainder, and inlined copies each have their own.
static void add_versions(const struct review *review, struct versions **list, struct versions added)
{
    const struct location *locations = review->profile->names.locations;
    const struct location *own = &locations[added.place.location];
    array_each (versions, *list) {
        const struct location *other = &locations[versions->place.location];
        if (own->line != other->line || own->file != other->file)
            continue;
        if (own != other || versions->shape.loop->function != added.shape.loop->function) {
            versions->remainder_weight += added.remainder_weight;
            versions->vector_weight += added.vector_weight;
        } else if (added.elements > versions->elements) {
            *versions = added;
        }
        return;
    }
    arrput(*list, added);
}

static void advise(struct review *review, const struct versions *versions)
{
    const struct hot_function *function = versions->shape.loop->function;
    struct advice advice = {.place = versions->place, .is_likely = true};
    // The vector loop may never have run, so the "!" goes where the time does.
    advice.place.address = function->routine.steps[versions->heaviest].address;
    advice.finding = memory_format(
        "A loop in %s is vectorised, but %s of the time goes to its remainder and set-up, likely "
        "because it is too short for its vectors.",
        review_name_at(review, advice.place),
        quantity_share(versions->remainder_weight, review->total).text);
    advice.evidence = memory_format(
        "The vector loop itself has %s. It takes %.0f elements in each round, and leaves the rest.",
        quantity_share(versions->vector_weight, review->total).text, versions->elements);
    advice.fix = memory_format(
        "Make its length a %s, or pad the data to a multiple of %.0f. Or give it more to do at "
        "once: merge it with the loop around it, or make the longer loop the inner one.",
        function->language == LANGUAGE_FORTRAN ? "PARAMETER" : "compile-time constant",
        versions->elements);
    double lanes = (double)versions->shape.vector_size / MAXIMUM(versions->shape.element.size, 1);
    review_weigh(review, (double)versions->remainder_weight - (double)versions->work_weight / lanes,
                 &advice);
    review_advise(review, advice);
}

// The time on a loop's lines outside it. `lines` has each location's weight in the function.
static uint64_t weight_elsewhere(const struct hot_loop *loop, const struct map *lines)
{
    struct map met = {0};
    uint64_t weight = 0;
    array_each (step, loop->steps) {
        location_id location = loop->function->routine.steps[*step].location;
        if (location && !(*map_slot(&met, location))++)
            weight += map_get(lines, location);
    }
    map_deinit(&met);
    return weight - MINIMUM(weight, loop->self);
}

static void examine_function(struct review *review, const struct hot_function *function,
                             struct versions **list)
{
    struct map lines = {0};
    for (uint32_t i = 0; i < arrlenu(function->routine.steps); i++)
        if (function->weights[i].blame && function->routine.steps[i].location)
            *map_slot(&lines, function->routine.steps[i].location) += function->weights[i].blame;
    double least = (double)review->total * ADVICE_LEAST_SAVING / 2;
    array_each (loop, function->loops) {
        struct versions versions;
        if (may_be_vector_loop(loop) && (double)weight_elsewhere(loop, &lines) >= least &&
            examine(review, loop, &versions))
            add_versions(review, list, versions);
    }
    map_deinit(&lines);
}

void check_short_vector_loop(struct review *review)
{
    AUTO_ARRAY struct versions *list = NULL;
    struct hot_function **functions = review_hot_functions(review);
    array_each (function, functions)
        examine_function(review, *function, &list);
    array_each (versions, list)
        advise(review, versions);
}

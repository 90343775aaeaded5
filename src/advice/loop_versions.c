#include "advice/loop_versions.h"

#include "base/array.h"

// Counts of rounds are too rough to go by below this.
enum { LEAST_REMAINDER_ROUNDS = 12 };

static bool has_arithmetic_at(const struct hot_loop *loop, location_id location)
{
    array_each (step, loop->steps)
        if (loop->function->routine.steps[*step].location == location &&
            loop_step_is_arithmetic(loop, *step))
            return true;
    return false;
}

static bool has_vectors_over(const struct hot_loop *loop, uint8_t size)
{
    array_each (step, loop->steps)
        if (loop_operation(loop, *step)->vector_size > size)
            return true;
    return false;
}

const struct hot_loop *loop_vector_version(const struct review *review,
                                           const struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    location_id location = 0;
    array_each (step, loop->steps)
        if (loop_step_is_arithmetic(loop, *step))
            location = loop->function->routine.steps[*step].location;
    const struct hot_loop *widest = NULL;
    uint8_t size = shape->vector_size;
    array_each (other, loop->function->loops) {
        if (other == loop || !other->is_innermost || !has_vectors_over(other, size) ||
            !has_arithmetic_at(other, location))
            continue;
        uint8_t other_size = loop_shape_of(review, other).vector_size;
        widest = other_size > size ? other : widest;
        size = MAXIMUM(size, other_size);
    }
    return widest;
}

// The lanes are cleared, by a vector's store, on the line that they are summed on.
bool loop_sums_lanes(const struct loop_shape *shape)
{
    const struct hot_loop *loop = shape->loop;
    if (shape->vector_size || shape->arithmetic_steps != 1)
        return false;
    array_each (step, loop->function->routine.steps)
        if (step->operation.vector_size && step->operation.access.writes &&
            has_arithmetic_at(loop, step->location))
            return true;
    return false;
}

double loop_round_elements(const struct loop_shape *shape, const struct loop_streams *streams)
{
    return streams->copies *
           MAXIMUM((double)shape->vector_size / MAXIMUM(shape->element.size, 1), 1.0);
}

bool loop_is_remainder(const struct loop_shape *shape, double vector_elements)
{
    return shape->rounds <= MAXIMUM(2 * vector_elements, (double)LEAST_REMAINDER_ROUNDS);
}

bool loop_has_scalar_version(const struct hot_loop *loop)
{
    const struct step *steps = loop->function->routine.steps;
    struct map lines = {0};
    array_each (step, loop->steps)
        if (loop_step_is_arithmetic(loop, *step))
            map_put(&lines, steps[*step].location, 1);
    bool is_found = false;
    for (uint32_t i = 0; i < arrlenu(steps) && !is_found; i++) {
        const struct operation *operation = &steps[i].operation;
        is_found = steps[i].loop != loop->id && !operation->vector_size &&
                   operation->access.reads && (operation->access.base || operation->access.index) &&
                   !dataflow_is_slot(loop->function->flow, i) && map_get(&lines, steps[i].location);
    }
    map_deinit(&lines);
    return is_found;
}

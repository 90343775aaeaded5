#include "advice/divider.h"

#include "advice/vector_fit.h"
#include "base/array.h"

// Instructions in a cycle: on a common core, and on the widest.
enum { USUAL_WIDTH = 4, WIDEST = 8, MOST_STEPS = 64 };
#define LEAST_LEAD 1.5

struct divider_load divider_load_of(struct review *review, const struct hot_loop *loop)
{
    struct divider_load load = {0}, none = {0};
    if (!loop->is_innermost || loop->has_calls || arrlenu(loop->steps) > MOST_STEPS ||
        review->time_basis == ADVICE_OF_SIMULATED_TIME)
        return none;
    array_each (step, loop->steps) {
        const struct operation *operation = loop_operation(loop, *step);
        if (operation->element.is_float &&
            (operation->kind == OPERATION_DIVIDE || operation->kind == OPERATION_SQUARE_ROOT)) {
            load.count++;
            load.blame += loop->function->weights[*step].blame;
        }
    }
    struct loop_shape shape = loop_shape_of(review, loop);
    const struct chain *chains = dataflow_chains(loop->function->flow, loop->id);
    double chain_cycles = chains ? chains->latency : 1;
    double cycles = (double)load.count * DIVISION_CYCLES;
    if (shape.data_branches ||
        cycles < LEAST_LEAD * MAXIMUM(chain_cycles, (double)shape.step_count / USUAL_WIDTH))
        return none;
    struct loop_streams streams = loop_streams_of(review, loop);
    if (!streams.is_regular || loop_waits_for_memory(review, loop, &streams))
        return none;
    load.other_cycles = MAXIMUM(chain_cycles, (double)shape.step_count / WIDEST);
    load.excess = (uint64_t)((double)loop->self * (1 - load.other_cycles / cycles));
    return load;
}

// What the files of the data flow share: a routine in static single assignment form.
#pragma once

#include "base/array.h"
#include "binary/dataflow.h"

// Where a value is kept: a register, OPERAND_MEMORY for what a step stores elsewhere than in a
// slot, or a slot of the stack frame from FIRST_SLOT on.
typedef uint32_t place_id;
enum { FIRST_SLOT = 64 };

// Steps that always run in a row. The last block has none, and stands between the indirect jumps
// and their cases.
struct block {
    uint32_t first;
    uint32_t end;
    uint32_t *sources;    // an array of the blocks that lead here
    uint32_t *last_steps; // an array of their last steps
    register_set writes;  // has OPERAND_MEMORY if it writes any slot
};

struct step_flow {
    uint32_t block;
    uint32_t previous; // by address
    place_id slot;     // that its access names, if the values in that are followed; else 0
    bool is_in_frame;
    uint32_t first_input;
    uint32_t input_count;
    value_id result;
};

struct input {
    value_id value;
    register_id operand; // of a step
    bool is_address;
    uint32_t step; // of a merge: the last on that path, or NO_STEP for the routine's entry
};

enum value_kind { VALUE_UNREACHED, VALUE_ARGUMENT, VALUE_RESULT, VALUE_MERGE };

struct value {
    enum value_kind kind;
    place_id place;
    uint32_t step; // its maker, or the first after a merge
    value_id same; // itself, unless it has turned out to be a copy of another
    uint32_t first_input;
    uint32_t input_count;
    uint32_t visit; // the last search that met it
};

// A value, as one loop sees it.
struct loop_value {
    value_id value;
    struct trend trend;
    bool varies_inside; // its trend is that of its start in an inner loop
    value_id stored;    // for a load from a fixed address, what the loop stores there
    uint32_t cycle;     // the same for values that all depend on each other; 0 until it is known
    uint32_t lowest;    // for the search of cycles
    uint32_t next_input;
};

struct loop_flow {
    uint32_t loop;
    struct loop_value *values; // an array
    struct map rows;           // by value, 1 + its row
    struct map stores;         // by the print of an address, what is stored there
    uint32_t *steps;           // an array, with those of inner loops
    struct chain *chains;
    bool has_all_chains;
};

struct dataflow {
    const struct routine *routine;
    struct block *blocks;
    struct step_flow *steps;
    struct value *values;
    struct input *inputs;
    struct loop_flow **loops; // by loop; each is made when first asked for
    uint32_t visits;
};

// Fills in `blocks`, and the block and slot of each step.
void dataflow_find_blocks(struct dataflow *flow);

static inline const struct operation *dataflow_operation(const struct dataflow *flow, uint32_t step)
{
    return &flow->routine->steps[step].operation;
}

static inline bool dataflow_is_made_in(const struct dataflow *flow, uint32_t loop, value_id value)
{
    const struct value *made = &flow->values[value];
    return made->kind >= VALUE_RESULT && routine_loop_holds(flow->routine, loop, made->step);
}

// Whether a step reads memory other than a slot that is followed.
static inline bool dataflow_loads(const struct dataflow *flow, uint32_t step)
{
    return dataflow_operation(flow, step)->access.reads && !flow->steps[step].slot;
}

#define input_each(input, flow, of) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
    for (const struct input *input = (flow)->inputs + (of)->first_input;             \
         (input) < (flow)->inputs + (of)->first_input + (of)->input_count; (input)++)

// Whether a value is where `loop` itself takes a variable over from its last round.
bool dataflow_is_carried(const struct dataflow *flow, uint32_t loop, const struct loop_value *row);
// NULL for a value that is made outside the loop, or has not been met.
struct loop_value *loop_flow_find(const struct loop_flow *loop, value_id value);
void loop_flow_free(struct loop_flow *loop);

// Values that all depend on each other, or one alone. All else that they depend on is settled.
struct cycle {
    struct dataflow *flow;
    struct loop_flow *loop;
    const uint32_t *rows;
    size_t count;
    uint32_t id;
};

static inline bool cycle_holds(const struct cycle *cycle, value_id value)
{
    const struct loop_value *row = loop_flow_find(cycle->loop, value);
    return row && row->cycle == cycle->id;
}

// Sets the trend of each value.
void cycle_settle_trends(const struct cycle *cycle);
// Adds its chain to the loop's, if it is one of that loop itself.
void cycle_add_chain(const struct cycle *cycle);
// That of an address whose parts are settled.
struct trend loop_flow_address_trend(const struct dataflow *flow, const struct loop_flow *loop,
                                     uint32_t step);

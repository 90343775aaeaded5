#include "binary/address_probe.h"

#include "base/array.h"

enum { NO_ACCESS = UINT8_MAX };
#define GENERAL_REGISTERS \
    (REGISTER_BIT(REGISTER_FIRST_VECTOR) - REGISTER_BIT(REGISTER_FIRST_GENERAL))

struct probe_step {
    struct operation operation;
    uint8_t access; // its place among the probe's
    bool is_test;   // it decides whether the loop goes round again
};

// What a round of the loop showed.
struct round {
    struct sighting sightings[PROBE_MOST_ACCESSES];
    bool has_distance;
    int64_t distance; // between the two sides of its test
};

// REGISTER_NONE is known, and 0.
struct state {
    uint64_t values[PROBE_REGISTER_COUNT];
    register_set known;
};

static bool is_known(const struct state *state, register_id id)
{
    return id < PROBE_REGISTER_COUNT && state->known & REGISTER_BIT(id);
}

static bool find_address(const struct state *state, const struct operation *operation,
                         uint64_t bias, uint64_t *address)
{
    const struct access *access = &operation->access;
    if (!is_known(state, access->base) || !is_known(state, access->index))
        return false;
    *address = state->values[access->base] + state->values[access->index] * access->scale +
               (uint64_t)access->displacement + (operation->instruction.memory ? bias : 0);
    return true;
}

static bool read_sources(const struct state *state, const struct operation *operation,
                         uint64_t sources[OPERATION_MAX_SOURCES])
{
    for (size_t i = 0; i < operation->source_count; i++) {
        register_id id = operation->sources[i];
        if (id != OPERAND_IMMEDIATE && !is_known(state, id))
            return false;
        sources[i] = id == OPERAND_IMMEDIATE ? (uint64_t)operation->immediate : state->values[id];
    }
    return true;
}

static bool work_out(const struct state *state, const struct operation *operation, uint64_t bias,
                     uint64_t *result)
{
    uint64_t sources[OPERATION_MAX_SOURCES] = {0};
    if (!read_sources(state, operation, sources))
        return false;
    unsigned bits = operation->element.size == 8 ? 64 : 32;
    uint64_t a = bits == 64 ? sources[0] : (uint32_t)sources[0];
    uint64_t b = sources[1];
    switch (operation->kind) {
    case OPERATION_CONSTANT:
        *result = (uint64_t)operation->immediate;
        return true;
    case OPERATION_ADDRESS:
        return find_address(state, operation, bias, result);
    case OPERATION_MOVE:
        // A half is widened by its sign, as filling with zeros takes no such move.
        *result = operation->source_element.size == 8 ? a : (uint64_t)(int32_t)a;
        return operation->source_element.size >= 4;
    case OPERATION_ADD:
        *result = a + b;
        return true;
    case OPERATION_SUBTRACT:
        *result = a - b;
        return true;
    case OPERATION_NEGATE:
        *result = -a;
        return true;
    case OPERATION_MULTIPLY:
        *result = a * b;
        return true;
    case OPERATION_AND:
        *result = a & b;
        return true;
    case OPERATION_SHIFT_LEFT:
        *result = a << b % bits;
        return true;
    case OPERATION_SHIFT_RIGHT:
        *result = a >> b % bits;
        return !(a >> (bits - 1)); // else it matters which kind of shift it is
    default:
        return false;
    }
}

// Whether it sets one whole register from its sources alone.
static bool is_plain(const struct operation *operation)
{
    return operation->destination < PROBE_REGISTER_COUNT && operation->element.size >= 4 &&
           (operation->writes & GENERAL_REGISTERS) == REGISTER_BIT(operation->destination) &&
           !(operation->reads & REGISTER_BIT(REGISTER_FLAGS));
}

static void set_result(struct state *state, const struct operation *operation, uint64_t value)
{
    state->values[operation->destination] = operation->element.size == 8 ? value : (uint32_t)value;
    state->known |= REGISTER_BIT(operation->destination);
}

static void play(struct state *state, const struct operation *operation, uint64_t bias)
{
    uint64_t result;
    bool has_result = is_plain(operation) && work_out(state, operation, bias, &result);
    state->known &= ~(operation->writes & GENERAL_REGISTERS);
    if (has_result)
        set_result(state, operation, result);
}

// Only a sum that adds to its own register can be undone.
static void undo(struct state *state, const struct operation *operation)
{
    uint64_t sources[OPERATION_MAX_SOURCES] = {0};
    bool is_sum = operation->kind == OPERATION_ADD || operation->kind == OPERATION_SUBTRACT;
    bool can_undo =
        is_sum && is_plain(operation) && operation->sources[0] == operation->destination &&
        operation->sources[1] != operation->destination && read_sources(state, operation, sources);
    state->known &= ~(operation->writes & GENERAL_REGISTERS);
    if (can_undo)
        set_result(state, operation,
                   operation->kind == OPERATION_ADD ? sources[0] - sources[1]
                                                    : sources[0] + sources[1]);
}

static void sight(const struct state *state, const struct probe_step *step, uint64_t bias,
                  struct sighting *sightings)
{
    uint64_t address;
    if (step->access != NO_ACCESS && find_address(state, &step->operation, bias, &address))
        sightings[step->access] = (struct sighting){true, .runtime_address = address};
}

// Going back loses each register that was overwritten, and coming forward again regains those that
// were worked out from others.
static void sight_before(const struct address_probe *probe, struct state state, uint64_t bias,
                         struct sighting *sightings)
{
    struct state undone[PATH_MOST_BEFORE];
    size_t count = arrlenu(probe->before);
    for (size_t i = count; i-- > 0;) {
        undo(&state, &probe->before[i].operation);
        undone[i] = state;
    }
    for (size_t i = 0; i < count; i++) {
        for (unsigned id = 0; id < PROBE_REGISTER_COUNT; id++)
            if (is_known(&undone[i], id))
                state.values[id] = undone[i].values[id];
        state.known |= undone[i].known;
        sight(&state, &probe->before[i], bias, sightings);
        play(&state, &probe->before[i].operation, bias);
    }
}

// Arithmetic tests its result against 0, and so does a comparison of a register with itself.
static bool find_distance(const struct state *state, const struct operation *test,
                          int64_t *distance)
{
    uint64_t sides[OPERATION_MAX_SOURCES] = {0};
    if (test->kind == OPERATION_COMPARE ? !read_sources(state, test, sides)
                                        : !work_out(state, test, 0, sides))
        return false;
    uint64_t difference = sides[0] - (test->sources[0] == test->sources[1] ? 0 : sides[1]);
    *distance = test->element.size == 8 ? (int64_t)difference : (int32_t)difference;
    return test->element.size >= 4;
}

static void sight_after(const struct address_probe *probe, struct state *state, uint64_t bias,
                        struct round *round)
{
    array_each (step, probe->after) {
        sight(state, step, bias, round->sightings);
        if (step->is_test)
            round->has_distance = find_distance(state, &step->operation, &round->distance);
        play(state, &step->operation, bias);
    }
}

static uint32_t count_rounds_left(const struct round *first, const struct round *second)
{
    if (!first->has_distance || !second->has_distance || first->distance == second->distance)
        return 0;
    double more = (double)first->distance / (double)((__int128)first->distance - second->distance);
    return more >= 0 ? (uint32_t)MINIMUM(more + 1, UINT32_MAX) : 0;
}

void address_probe_read(const struct address_probe *probe,
                        const uint64_t registers[PROBE_REGISTER_COUNT], uint64_t bias,
                        struct sighting sightings[PROBE_MOST_ACCESSES])
{
    struct state state = {.known = GENERAL_REGISTERS | REGISTER_BIT(REGISTER_NONE)};
    for (unsigned id = REGISTER_FIRST_GENERAL; id < PROBE_REGISTER_COUNT; id++)
        state.values[id] = registers[id];
    struct round rounds[2] = {0};
    memset(sightings, 0, arrlenu(probe->accesses) * sizeof *sightings);
    sight_before(probe, state, bias, sightings);
    sight_after(probe, &state, bias, &rounds[0]);
    if (probe->is_round)
        sight_after(probe, &state, bias, &rounds[1]);
    uint32_t rounds_left = count_rounds_left(&rounds[0], &rounds[1]);
    for (size_t i = 0; i < arrlenu(probe->accesses); i++) {
        const struct sighting *first = &rounds[0].sightings[i];
        const struct sighting *second = &rounds[1].sightings[i];
        // What has happened goes before what a branch may yet prevent.
        if (!sightings[i].has_address)
            sightings[i] = *first;
        sightings[i].rounds_left = rounds_left;
        sightings[i].has_stride = first->has_address && second->has_address;
        if (sightings[i].has_stride)
            sightings[i].stride_bytes = (int64_t)(second->runtime_address - first->runtime_address);
    }
}

static uint8_t place_access(struct address_probe *probe, const struct path_step *step)
{
    const struct access *access = &step->operation.access;
    if (!operation_touches_memory(&step->operation) || access->is_thread_local ||
        access->index >= PROBE_REGISTER_COUNT ||
        (access->base == register_stack_pointer && !access->index))
        return NO_ACCESS;
    size_t place = 0;
    while (place < arrlenu(probe->accesses) && probe->accesses[place].address != step->address)
        place++;
    if (place == PROBE_MOST_ACCESSES)
        return NO_ACCESS;
    if (place == arrlenu(probe->accesses))
        arrput(probe->accesses, ((struct probed_access){step->address, access->size}));
    return (uint8_t)place;
}

static struct probe_step *keep_needed(struct address_probe *probe, const struct path_step *steps,
                                      const struct path_step *test)
{
    struct probe_step *kept = NULL;
    array_each (step, steps) {
        uint8_t access = place_access(probe, step);
        if (access != NO_ACCESS || step == test || step->operation.writes & GENERAL_REGISTERS)
            arrput(kept, ((struct probe_step){step->operation, access, step == test}));
    }
    return kept;
}

void address_probe_init(struct address_probe *probe, struct bytes code, uint64_t start,
                        uint64_t address)
{
    CLEANUP(code_path_deinit) struct code_path path = code_path_around(code, start, address);
    *probe = (struct address_probe){.is_round = path.is_round};
    probe->before = keep_needed(probe, path.before, NULL);
    probe->after = keep_needed(probe, path.after, code_path_test(&path));
    if (!probe->accesses)
        address_probe_deinit(probe);
}

void address_probe_deinit(struct address_probe *probe)
{
    arrfree(probe->accesses);
    arrfree(probe->before);
    arrfree(probe->after);
}

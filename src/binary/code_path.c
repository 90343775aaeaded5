#include "binary/code_path.h"

#include "base/array.h"
#include "base/map.h"

// Decoding that starts in the middle of an instruction falls into step within a few of them.
enum { LOOK_BACK_BYTES = 80, MOST_FALSE_STARTS = 8, MOST_STRAIGHT_STEPS = 12 };

struct search {
    struct bytes code;
    uint64_t start;
    struct path_step *steps; // an array, the nearest first
    uint32_t parents[PATH_MOST_AFTER];
    struct map seen;    // by address: 1 + the step
    struct map targets; // of the jumps among the steps
};

static bool decode(const struct search *search, uint64_t address, struct path_step *step)
{
    uint64_t offset = address - search->start;
    step->address = address;
    return offset < search->code.size &&
           operation_decode(bytes_slice(search->code, offset, search->code.size), address,
                            &step->operation);
}

static uint64_t end_of(const struct path_step *step)
{
    return step->address + step->operation.instruction.size;
}

static bool falls_through(const struct path_step *step)
{
    enum instruction_flow flow = step->operation.instruction.flow;
    return flow == FLOW_NEXT || flow == FLOW_CALL || flow == FLOW_BRANCH;
}

// 0 unless it is a direct branch or jump.
static uint64_t target_of(const struct path_step *step)
{
    const struct instruction *instruction = &step->operation.instruction;
    return instruction->flow == FLOW_CALL ? 0 : instruction->target;
}

static void visit(struct search *search, uint64_t address, uint32_t parent)
{
    struct path_step step;
    size_t count = arrlenu(search->steps);
    if (count == PATH_MOST_AFTER || map_get(&search->seen, address) ||
        !decode(search, address, &step))
        return;
    search->parents[count] = parent;
    arrput(search->steps, step);
    map_put(&search->seen, address, count + 1);
    if (target_of(&step))
        map_put(&search->targets, target_of(&step), 1);
}

// Breadth first. Returns an array, which is empty if no way leads back.
static struct path_step *find_round(struct search *search, uint64_t address)
{
    visit(search, address, 0);
    for (uint32_t i = 0; i < arrlenu(search->steps); i++) {
        uint64_t next = falls_through(&search->steps[i]) ? end_of(&search->steps[i]) : 0;
        uint64_t target = target_of(&search->steps[i]);
        if (next == address || target == address) {
            size_t count = 1;
            for (uint32_t step = i; step; step = search->parents[step])
                count++;
            struct path_step *round = NULL;
            arrsetlen(round, count);
            for (uint32_t step = i; count; step = search->parents[step])
                round[--count] = search->steps[step];
            return round;
        }
        if (next)
            visit(search, next, i);
        if (target)
            visit(search, target, i);
    }
    return NULL;
}

// The shortest way would go round that just once, and so misjudge every step that it takes.
static bool has_inner_loop(const struct path_step *round)
{
    array_each (step, round) {
        if (step->operation.instruction.flow != FLOW_BRANCH)
            continue;
        for (const struct path_step *earlier = round + 1; earlier <= step; earlier++)
            if (earlier->address == target_of(step) || earlier->address == end_of(step))
                return true;
    }
    return false;
}

// Up to the first jump, these are the nearest steps.
static struct path_step *find_straight(const struct search *search)
{
    struct path_step *straight = NULL;
    array_each (step, search->steps) {
        arrput(straight, *step);
        if (step->operation.instruction.flow != FLOW_NEXT ||
            arrlenu(straight) == MOST_STRAIGHT_STEPS)
            break;
    }
    return straight;
}

// Returns false unless an instruction ends at `address`.
static bool sweep(const struct search *search, uint64_t from, uint64_t address,
                  struct path_step **steps)
{
    array_clear(*steps);
    for (struct path_step step; from < address && decode(search, from, &step); from = end_of(&step))
        arrput(*steps, step);
    return from == address;
}

static struct path_step *find_before(const struct search *search, uint64_t address)
{
    AUTO_ARRAY struct path_step *steps = NULL;
    uint64_t from = address - MINIMUM(address - search->start, LOOK_BACK_BYTES);
    for (unsigned tries = 0; !sweep(search, from + tries, address, &steps); tries++)
        if (tries == MOST_FALSE_STARTS)
            return NULL;
    size_t first = arrlenu(steps);
    for (; first && arrlenu(steps) - first < PATH_MOST_BEFORE; first--) {
        const struct path_step *step = &steps[first - 1];
        if (!falls_through(step) || map_get(&search->targets, end_of(step)))
            break;
    }
    struct path_step *before = NULL;
    for (size_t i = first; i < arrlenu(steps); i++)
        arrput(before, steps[i]);
    return before;
}

struct code_path code_path_around(struct bytes code, uint64_t start, uint64_t address)
{
    struct search search = {code, start};
    struct code_path path = {.after = find_round(&search, address)};
    path.is_round = path.after && !has_inner_loop(path.after);
    if (!path.is_round) {
        arrfree(path.after);
        path.after = find_straight(&search);
    }
    if (path.after)
        path.before = find_before(&search, address);
    arrfree(search.steps);
    map_deinit(&search.seen);
    map_deinit(&search.targets);
    return path;
}

const struct path_step *code_path_test(const struct code_path *path)
{
    size_t count = path->is_round ? arrlenu(path->after) : 0;
    size_t branch = 0;
    size_t branch_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct path_step *step = &path->after[i];
        if (step->operation.instruction.flow == FLOW_BRANCH && target_of(step) <= step->address &&
            target_of(step) == path->after[(i + 1) % count].address) {
            branch = i;
            branch_count++;
        }
    }
    for (size_t back = 1; branch_count == 1 && back < count; back++) {
        const struct path_step *step = &path->after[(branch + count - back) % count];
        if (step->operation.writes & REGISTER_BIT(REGISTER_FLAGS))
            return step;
    }
    return NULL;
}

void code_path_deinit(struct code_path *path)
{
    arrfree(path->before);
    arrfree(path->after);
}

#include "base/clock.h"
#include "capture/calls/code_memory.h"
#include "capture/calls/counter_state.h"
#include "capture/calls/hold.h"

#define PATCH_NS 1.0 // what it adds to a call
// Shares of the target's CPU time.
#define CHEAP_COST 0.004  // of all exact counts together
#define LEAST_COST 0.0001 // of a function that is worth a switch
#define GLIMPSE_DECAY 0.98

enum {
    LEAST_CPU_NS = 8 * NS_PER_MS, // to take the heat from
    // At its present rate. With less to dilute an error, it would be watched throughout anyway.
    LEAST_PAST_NS = 250 * NS_PER_MS,
    REST_PER_WORK = 20,
};

struct candidate {
    struct module_tally *tally;
    uint32_t function;
    double cost;
    double calls_per_ns; // of the clock
    uint64_t glimpsed_calls;
};

static void add_cpu_time(struct counter *counter)
{
    struct counter_member *member;
    for (size_t cursor = 0; (member = map_next_pointer(&counter->members, &cursor));) {
        clockid_t clock;
        struct timespec time;
        if (member->memory < 0 || clock_getcpuclockid((pid_t)member->pid, &clock) != 0 ||
            clock_gettime(clock, &time) != 0)
            continue;
        counter->unheeded_cpu_ns += member->cpu_ns ? clock_timespec_ns(time) - member->cpu_ns : 0;
        member->cpu_ns = clock_timespec_ns(time);
    }
}

// Returns the cost of all its functions that could have a switch.
static double take_heat(struct module_tally *tally, uint64_t cpu_ns, uint64_t elapsed_ns,
                        struct candidate **candidates)
{
    double all_cost = 0;
    for (uint32_t function = 0; function < tally->patched.shape.function_count; function++) {
        struct function_heat *heat = &tally->heat[function];
        uint64_t calls = board_sum(&tally->patched.board, function);
        double rate = (double)(calls - MINIMUM(calls, heat->calls)) / (double)cpu_ns;
        heat->calls = calls;
        if (heat->has_no_place || estimator_is_crowded(rate))
            continue;
        all_cost += rate * PATCH_NS;
        if (rate * PATCH_NS >= LEAST_COST)
            arrput(*candidates, ((struct candidate){tally, function, rate * PATCH_NS,
                                                    rate * (double)cpu_ns / (double)elapsed_ns}));
    }
    return all_cost;
}

static int compare_candidates(const void *left, const void *right)
{
    return COMPARE(((const struct candidate *)right)->cost, ((const struct candidate *)left)->cost);
}

static struct candidate *choose_hottest(struct counter *counter, uint64_t elapsed_ns)
{
    struct candidate *candidates = NULL;
    double cost = 0;
    array_each (tally, counter->modules)
        if ((*tally)->heat)
            cost += take_heat(*tally, counter->unheeded_cpu_ns, elapsed_ns, &candidates);
    array_sort(candidates, compare_candidates);
    size_t count = 0;
    while (count < arrlenu(candidates) && cost > CHEAP_COST)
        cost -= candidates[count++].cost;
    arrsetlen(candidates, count);
    return candidates;
}

static uint64_t calls_of(const struct candidate *candidate)
{
    return board_sum(&candidate->tally->patched.board, candidate->function);
}

// Looks at one turn's worth of calls, and keeps the candidates that have been steady enough.
static struct candidate *keep_steady(struct candidate *candidates)
{
    if (!arrlenu(candidates))
        return candidates;
    uint64_t start_ns = clock_now_ns();
    array_each (candidate, candidates)
        candidate->glimpsed_calls = calls_of(candidate);
    nanosleep(&(struct timespec){.tv_nsec = SHORTEST_TURN_NS * 3 / 4}, NULL);
    double turns = (double)(clock_now_ns() - start_ns) / SHORTEST_TURN_NS;
    size_t count = 0;
    array_each (candidate, candidates) {
        struct function_heat *heat = &candidate->tally->heat[candidate->function];
        double mean = candidate->calls_per_ns * SHORTEST_TURN_NS;
        double deviation = (double)(calls_of(candidate) - candidate->glimpsed_calls) / turns - mean;
        heat->deviations = heat->deviations * GLIMPSE_DECAY + deviation * deviation;
        heat->means = heat->means * GLIMPSE_DECAY + mean;
        if ((double)heat->calls >= candidate->cost / PATCH_NS * LEAST_PAST_NS &&
            estimator_would_spare((double)heat->calls, heat->deviations / heat->means))
            candidates[count++] = *candidate;
    }
    arrsetlen(candidates, count);
    return candidates;
}

static struct function_switch *switch_of(struct counter *counter, const struct candidate *candidate,
                                         struct layout *layout)
{
    struct module_tally *tally = candidate->tally;
    const struct patched_module *module = &tally->patched;
    struct function_heat *heat = &tally->heat[candidate->function];
    size_t count = arrlenu(tally->switches);
    if (heat->its_switch || heat->has_no_place)
        return heat->its_switch;
    struct function_switch *made =
        count < MOST_SWITCHES
            ? switch_create(module, &module->entries[candidate->function],
                            module->shape.function_count + (uint32_t)count, layout)
            : NULL;
    heat->has_no_place = !made;
    if (made) {
        made->rotor = rotation_add(counter->rotation, made->place, heat->calls);
        arrput(tally->switches, made);
        arrput(counter->tasks->catalog->trampolines, made->landing);
    }
    return heat->its_switch = made;
}

struct offer {
    struct counter *counter;
    struct counter_member *member;
    struct code_map code_map;
    struct function_switch **switches; // an array
};

// A hold_work.
static struct error *install_held(struct tracee *threads, void *context)
{
    struct offer *offer = context;
    struct counter_member *member = offer->member;
    if (!code_memory_lives(member->memory))
        return NULL;
    array_each (each, offer->switches)
        map_put(&member->switches, (*each)->place.address, 1);
    code_map_place_stub(&offer->code_map, threads);
    struct error *error =
        switches_install(threads, offer->switches, offer->counter->rotation, member->memory);
    member->refuses_switches = error && threads->is_held;
    return error;
}

// Some kernels let only a tracer write to code.
static bool can_write_code(const struct counter_member *member, const struct patched_module *module)
{
    return code_memory_write(member->memory, module->witness->address + module->code.bias,
                             (struct bytes){module->witness->patch, 1});
}

static void offer_switches(struct counter *counter, struct counter_member *member,
                           const struct module_tally *tally, const struct candidate *candidates)
{
    struct offer offer = {counter, member};
    CLEANUP(layout_deinit) struct layout layout = {0};
    array_each (candidate, candidates) {
        if (candidate->tally != tally)
            continue;
        if (!layout.taken.mappings)
            layout_init(&layout, member->pid);
        struct function_switch *its = switch_of(counter, candidate, &layout);
        if (its && !map_get(&member->switches, its->place.address))
            arrput(offer.switches, its);
    }
    if (offer.switches && can_write_code(member, &tally->patched)) {
        code_map_init(&offer.code_map, counter->tasks->catalog, member->pid);
        error_free(hold_process(member->pid, HOLD_ONE_RUNNING, install_held, &offer));
        code_map_deinit(&offer.code_map);
    }
    arrfree(offer.switches);
}

void counter_cool_hottest(struct counter *counter)
{
    uint64_t start_ns = clock_now_ns();
    if (counter->options->is_exact || start_ns < counter->next_heat_ns)
        return;
    add_cpu_time(counter);
    if (counter->unheeded_cpu_ns < LEAST_CPU_NS)
        return;
    AUTO_ARRAY struct candidate *candidates =
        keep_steady(choose_hottest(counter, start_ns - counter->heat_ns));
    counter->heat_ns = start_ns;
    counter->heeded_cpu_ns += counter->unheeded_cpu_ns;
    counter->unheeded_cpu_ns = 0;
    if (counter->heeded_cpu_ns < LEAST_PAST_NS)
        return;
    if (arrlenu(candidates) && !counter->rotation)
        counter->rotation = rotation_start();
    struct counter_member *member;
    for (size_t cursor = 0; arrlenu(candidates) && counter->rotation &&
                            (member = map_next_pointer(&counter->members, &cursor));)
        array_each (tally, counter->modules)
            if (!member->refuses_switches &&
                patcher_is_installed(member->memory, &(*tally)->patched))
                offer_switches(counter, member, *tally, candidates);
    uint64_t end_ns = clock_now_ns();
    counter->next_heat_ns = end_ns + MINIMUM((end_ns - start_ns) * REST_PER_WORK, NS_PER_SECOND);
}

// Code from a compiler that did not optimise, told by its shape so that it needs no debug info:
// each variable lives in the frame, and no register holds a value from one statement to the next.
#include "advice/arithmetic.h"
#include "advice/memory_wait.h"
#include "base/array.h"

enum {
    PROLOGUE_STEPS = 3,
    MOST_FUNCTIONS = 256,
    MOST_OPTIMISED_AHEAD = 3, // the search ends once it has met that many more of those
    MOST_FILES_NAMED = 3,
};

struct shape {
    bool has_frame_pointer;
    bool stores_argument;  // in its first block
    bool reloads_argument; // that it has just stored, with no call between
    bool jumps_to_next;
    bool aligns_code;
    size_t frame_accesses;
    size_t blocks;          // after the first
    size_t carrying_blocks; // those of them that read a register that another has set
};

static bool *find_block_starts(const struct routine *routine)
{
    bool *starts = ALLOCATE(bool, arrlenu(routine->steps) + 1);
    for (size_t step = 0; step < arrlenu(routine->steps); step++) {
        starts[step + 1] |= routine->flow[step].flow > FLOW_CALL;
        if (routine->flow[step].target)
            starts[routine->flow[step].target - 1] = true;
    }
    return starts;
}

static register_set registers_read(const struct operation *operation)
{
    register_set ignored = REGISTER_BIT(REGISTER_NONE) | REGISTER_BIT(register_stack_pointer) |
                           REGISTER_BIT(register_frame_pointer) | REGISTER_BIT(REGISTER_FLAGS) |
                           REGISTER_BIT(REGISTER_OTHER);
    bool may_not_need = operation->kind == OPERATION_CONTROL || operation->kind == OPERATION_STACK;
    return ((may_not_need ? 0 : operation->reads) | REGISTER_BIT(operation->access.base) |
            REGISTER_BIT(operation->access.index)) &
           ~ignored;
}

static bool reloads_argument(const struct hot_function *function)
{
    const struct routine *routine = &function->routine;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++) {
        if (routine->flow[step].flow == FLOW_CALL || routine->flow[step].flow == FLOW_RETURN)
            break;
        if (routine->steps[step].operation.access.reads && dataflow_is_slot(function->flow, step) &&
            dataflow_argument(function->flow,
                              dataflow_operand(function->flow, step, OPERAND_MEMORY)))
            return true;
    }
    return false;
}

static struct shape shape_of(const struct hot_function *function)
{
    const struct routine *routine = &function->routine;
    AUTO_FREE bool *starts = find_block_starts(routine);
    struct shape shape = {.reloads_argument = reloads_argument(function)};
    register_set known = ~(register_set)0;
    for (uint32_t step = 0; step < arrlenu(routine->steps); step++) {
        const struct operation *operation = &routine->steps[step].operation;
        if (step && starts[step]) {
            shape.blocks++;
            known = 0;
        }
        if (registers_read(operation) & ~known) {
            shape.carrying_blocks++;
            known = ~(register_set)0;
        }
        known |= operation->writes;
        shape.has_frame_pointer |= step < PROLOGUE_STEPS && operation->kind == OPERATION_MOVE &&
                                   operation->destination == register_frame_pointer &&
                                   operation->sources[0] == register_stack_pointer;
        shape.aligns_code |= operation->instruction.is_padding && operation->instruction.size > 1 &&
                             step && step + 1 < arrlenu(routine->steps) && starts[step + 1] &&
                             routine->steps[step + 1].loop;
        shape.stores_argument |=
            !shape.blocks && operation->access.writes && dataflow_is_slot(function->flow, step) &&
            dataflow_argument(function->flow,
                              dataflow_operand(function->flow, step, operation->sources[0]));
        shape.jumps_to_next |=
            routine->flow[step].flow == FLOW_JUMP && routine->flow[step].target == step + 2;
        shape.frame_accesses +=
            operation_touches_memory(operation) && dataflow_is_slot(function->flow, step);
    }
    return shape;
}

static bool is_unoptimised(const struct hot_function *function, const struct shape *shape)
{
    // A loop over a volatile variable has the same shape, so it takes one more sign.
    bool has_other_sign = shape->has_frame_pointer || shape->jumps_to_next ||
                          (shape->stores_argument && !shape->carrying_blocks);
    return (shape->reloads_argument || (has_other_sign && shape->blocks >= 2)) &&
           !shape->aligns_code && shape->carrying_blocks * 3 <= shape->blocks &&
           shape->frame_accesses * 7 >= arrlenu(function->routine.steps);
}

struct candidate {
    frame_id frame; // its hottest
    uint64_t hottest;
    uint64_t self;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->self != b->self ? COMPARE(b->self, a->self) : COMPARE(a->frame, b->frame);
}

// All sampled functions in the user's modules, as such a build does not inline the small ones of
// system headers. An array, the heaviest first.
static struct candidate *list_candidates(const struct review *review)
{
    const struct profile_index *index = review->index;
    const struct names *names = &review->profile->names;
    AUTO_FREE struct candidate *sums = ALLOCATE(struct candidate, arrlenu(names->functions));
    for (site_id site = SITE_NO_CALLER + 1; site < arrlenu(index->site_frames); site++) {
        uint64_t self = review->time->site_self[site];
        if (!self)
            continue;
        location_id at = names->frame_locations[index->site_frames[site]];
        while (names->locations[at].inlined_at)
            at = names->locations[at].inlined_at;
        struct candidate *sum = &sums[names->locations[at].function];
        sum->self += self;
        if (self > sum->hottest)
            *sum = (struct candidate){index->site_frames[site], self, sum->self};
    }
    struct candidate *list = NULL;
    for (function_id function = 0; function < arrlenu(names->functions); function++)
        if (sums[function].self && module_is_users(index_module_of(index, function)) &&
            !review->is_interpreter[index->profile->names.functions[function].module] &&
            !index_is_stub(index, function))
            arrput(list, sums[function]);
    array_sort(list, compare_candidates);
    return list;
}

// What was found of one module.
struct build {
    module_id module;
    struct advice_place place;
    enum language language;
    bool has_users_place;
    size_t functions;
    size_t steps;
    size_t frame_accesses;
    uint64_t weight;
    uint64_t removable;
    uint64_t optimised_weight;
    string_id files[MOST_FILES_NAMED + 1]; // the user's, up to a 0
};

static struct build *build_of(struct build **builds, module_id module)
{
    array_each (build, *builds)
        if (build->module == module)
            return build;
    arrput(*builds, (struct build){module});
    return &arrlast(*builds);
}

static void add_function(struct review *review, struct build *build, struct hot_function *function,
                         uint32_t step, const struct shape *shape)
{
    bool is_users = review_is_users(review, function->id);
    if (!build->functions++ || is_users > build->has_users_place) {
        build->place = review_place_of_step(review, function, step);
        build->language = function->language;
        build->has_users_place = is_users;
    }
    build->steps += arrlenu(function->routine.steps);
    build->frame_accesses += shape->frame_accesses;
    build->weight += function->self;
    build->removable += function->self;
    string_id file = review->profile->names.functions[function->id].file;
    size_t i = 0;
    while (i < MOST_FILES_NAMED && build->files[i] && build->files[i] != file)
        i++;
    if (is_users && file)
        build->files[i] = file;
}

// The files where other code of the module is optimised, and else the module.
static char *word_subject(const struct review *review, const struct build *build)
{
    const char *module = module_name(&review->profile->modules[build->module]);
    if (build->optimised_weight < build->weight / 10)
        return memory_copy_string(module);
    struct buffer text = {0};
    buffer_format(&text, "Part of %s", module);
    for (size_t i = 0; i < MOST_FILES_NAMED && build->files[i]; i++) {
        const char *path = names_text(&review->profile->names, build->files[i]);
        const char *slash = strrchr(path, '/');
        buffer_format(&text, "%s%s", i ? ", " : " (", slash ? slash + 1 : path);
    }
    if (build->files[0])
        buffer_append_string(&text, build->files[MOST_FILES_NAMED] ? " and more)" : ")");
    return buffer_take_text(&text);
}

static void advise(struct review *review, const struct build *build)
{
    AUTO_FREE char *subject = word_subject(review, build);
    AUTO_FREE char *weight = metric_describe(&review->time->metric, build->weight);
    struct advice advice = {
        .place = build->place,
        .finding = memory_format(
            "%s was likely built without optimisation, and that code takes %.0f%% of the time.",
            subject, 100 * (double)build->weight / (double)review->total),
        .evidence = memory_format(
            "In %s with %s, variables stay in the stack frame, which %zu%% of the instructions "
            "read or write. Other advice on that code waits for an optimised build.",
            quantity_of(build->functions, "function").text, weight,
            100 * build->frame_accesses / build->steps),
        .fix = memory_copy_string(
            build->language == LANGUAGE_RUST
                ? "Build with cargo build --release, with debug = true in the profile, and record "
                  "again: the hot spots will move."
                : "Build with -O2 -g (in CMake, -DCMAKE_BUILD_TYPE=RelWithDebInfo), and record "
                  "again: the hot spots will move."),
        .is_likely = true,
    };
    review_weigh(review, (double)build->removable, &advice);
    review_advise(review, advice);
}

// Also the functions whose time is in the libraries that they call.
static void silence(struct review *review, module_id module)
{
    struct hot_function **functions = review_hot_functions(review);
    array_each (function, functions) {
        struct shape shape = shape_of(*function);
        (*function)->is_silenced =
            (*function)->module == module && is_unoptimised(*function, &shape);
    }
}

void check_unoptimised_build(struct review *review)
{
    if (!review->time || !review->profile->names.codes)
        return;
    AUTO_ARRAY struct candidate *candidates = list_candidates(review);
    AUTO_ARRAY struct build *builds = NULL;
    ptrdiff_t optimised_ahead = 0;
    for (size_t i = 0; i < MINIMUM(arrlenu(candidates), (size_t)MOST_FUNCTIONS); i++) {
        bool is_hot = (double)candidates[i].self >= (double)review->total * ADVICE_LEAST_SAVING / 2;
        if (!is_hot && optimised_ahead >= MOST_OPTIMISED_AHEAD)
            break;
        uint32_t step;
        struct hot_function *function = review_function_at(review, candidates[i].frame, &step);
        if (!function)
            continue;
        struct shape shape = shape_of(function);
        struct build *build = build_of(&builds, function->module);
        bool is_found = is_unoptimised(function, &shape);
        optimised_ahead += is_found ? -1 : 1;
        if (is_found)
            add_function(review, build, function, step, &shape);
        else
            build->optimised_weight += function->self;
    }
    array_each (build, builds) {
        if (!build->functions ||
            (double)build->removable < (double)review->total * ADVICE_LEAST_SAVING)
            continue;
        advise(review, build);
        silence(review, build->module);
    }
}

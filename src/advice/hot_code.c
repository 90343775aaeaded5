#include "advice/hot_code.h"

#include "advice/hot_code_state.h"
#include "advice/user_code.h"
#include "base/text.h"

static int compare_frames(const void *left, const void *right)
{
    const struct frame_weight *a = left;
    const struct frame_weight *b = right;
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->address, b->address);
}

static frame_id frame_of_call(const struct analysis *analysis, call_id call)
{
    return analysis->index->site_frames[analysis->calls->site[call]];
}

// Whether a call's code is not the user's, worked out once for each frame.
static bool is_library(const struct review *review, uint8_t *known, frame_id frame)
{
    const struct names *names = &review->profile->names;
    if (!known[frame])
        known[frame] = 1 + !review_can_edit(review, names->frame_locations[frame]);
    return known[frame] == 2;
}

// The weight of each instruction that has any, by module and address.
static struct frame_weight *weigh_frames(const struct review *review, const struct analysis *time)
{
    const struct profile *profile = review->profile;
    const struct call_table *calls = time->calls;
    size_t count = arrlenu(profile->frames);
    AUTO_FREE struct step_weight *weights = ALLOCATE(struct step_weight, count);
    AUTO_FREE call_id *counted_until = ALLOCATE(call_id, count);
    AUTO_FREE uint8_t *known = ALLOCATE(uint8_t, count);
    // By call: the nearest call of the user's above it, if it is in a library.
    AUTO_FREE frame_id *payer = ALLOCATE(frame_id, calls->count);
    for (call_id call = 1; call < calls->count; call++) {
        uint64_t total = analysis_total(time, call);
        if (!total) {
            call = calls->end[call] - 1;
            continue;
        }
        call_id parent = calls->parent[call];
        frame_id frame = frame_of_call(time, call);
        frame_id caller = parent ? frame_of_call(time, parent) : 0;
        uint64_t self = analysis_self(time, call);
        weights[frame].self += self;
        bool is_inlined = caller == frame && calls->site[call] < calls->site[parent];
        if (!is_inlined && call >= counted_until[caller]) {
            weights[caller].callees += total;
            counted_until[caller] = calls->end[call];
        }
        payer[call] = is_library(review, known, frame) ? payer[parent] : frame;
        if (payer[call] != frame)
            weights[payer[call]].library += self;
    }
    struct frame_weight *list = NULL;
    for (frame_id frame = 1; frame < count; frame++)
        if (weights[frame].self || weights[frame].callees)
            arrput(list, ((struct frame_weight){profile->frames[frame].module,
                                                profile->frames[frame].address, weights[frame]}));
    array_sort(list, compare_frames);
    return list;
}

static const struct module_code *module_of(struct review *review, module_id id)
{
    struct module_code *module = &review->hot_code->modules[id];
    if (!module->names)
        module_code_init(module, &review->profile->names, id);
    return module;
}

// The first of `frames` that is at or after the start of a piece of code.
static size_t first_frame_in(const struct frame_weight *frames, const struct code *code)
{
    struct frame_weight start = {code->module, code->address};
    size_t low = 0;
    for (size_t high = arrlenu(frames); low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_frames(&frames[middle], &start) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_frame_in(const struct frame_weight *frames, size_t index, const struct code *code)
{
    return index < arrlenu(frames) && frames[index].module == code->module &&
           frames[index].address - code->address < code->size;
}

static void weigh_steps(const struct review *review, struct hot_function *function)
{
    const struct frame_weight *frames = review->hot_code->frames;
    const struct routine *routine = &function->routine;
    size_t count = arrlenu(routine->steps);
    function->weights = ALLOCATE(struct step_weight, count);
    AUTO_FREE uint64_t *blame = ALLOCATE(uint64_t, count);
    for (size_t i = first_frame_in(frames, routine->code); is_frame_in(frames, i, routine->code);
         i++) {
        uint32_t at = routine_step_at(routine, frames[i].address);
        struct step_weight *step = &function->weights[at];
        blame[at] = step->self += frames[i].weight.self;
        step->callees += frames[i].weight.callees;
        step->library += frames[i].weight.library;
        function->self += frames[i].weight.self;
        function->library += frames[i].weight.library;
    }
    if (review->time)
        skid_undo(function, &review->time->metric, blame);
    for (size_t i = 0; i < count; i++)
        function->weights[i].blame = blame[i];
}

static void weigh_loops(struct hot_function *function)
{
    const struct routine *routine = &function->routine;
    arrsetcap(function->loops, arrlenu(routine->loops));
    array_each (loop, routine->loops) {
        struct hot_loop *parent = loop->parent ? &function->loops[loop->parent - 1] : NULL;
        uint32_t id = (uint32_t)arrlenu(function->loops) + 1;
        arrput(function->loops, ((struct hot_loop){function, id, parent, .is_innermost = true}));
        if (parent)
            parent->is_innermost = false;
    }
    for (uint32_t i = 0; i < arrlenu(routine->steps); i++) {
        if (!routine->steps[i].loop)
            continue;
        struct hot_loop *loop = &function->loops[routine->steps[i].loop - 1];
        const struct step_weight *weight = &function->weights[i];
        arrput(loop->steps, i);
        loop->self += weight->blame;
        loop->callees += weight->callees;
        loop->has_calls |= routine->flow[i].flow == FLOW_CALL;
        for (; loop; loop = loop->parent)
            loop->total += weight->blame + weight->callees;
    }
}

static struct hot_function *function_of(struct review *review, const struct code *code)
{
    struct hot_code *hot = review->hot_code;
    const struct names *names = &review->profile->names;
    struct function_state **slot = &hot->by_code[code - names->codes];
    if (*slot)
        return (*slot)->function.flow ? &(*slot)->function : NULL;
    *slot = ALLOCATE(struct function_state, 1);
    struct hot_function *function = &(*slot)->function;
    function->id = code_owner(names, code);
    function->name = review_name_of(review, function->id);
    function->module = code->module;
    function->language = review_language(review, function->id);
    function->module_code = module_of(review, code->module);
    routine_init(&function->routine, function->module_code, code);
    function->flow = dataflow_new(&function->routine);
    if (!function->flow)
        return NULL;
    weigh_steps(review, function);
    weigh_loops(function);
    return function;
}

static int compare_functions(const void *left, const void *right)
{
    const struct hot_function *a = *(struct hot_function *const *)left;
    const struct hot_function *b = *(struct hot_function *const *)right;
    int order = COMPARE(b->self + b->library, a->self + a->library);
    return order ? order : COMPARE(a->routine.code, b->routine.code);
}

static int compare_loops(const void *left, const void *right)
{
    const struct hot_loop *a = *(struct hot_loop *const *)left;
    const struct hot_loop *b = *(struct hot_loop *const *)right;
    int order = COMPARE(b->self + b->callees, a->self + a->callees);
    order = order ? order : compare_functions(&a->function, &b->function);
    return order ? order : COMPARE(a->id, b->id);
}

static bool is_hot(const struct review *review, uint64_t weight)
{
    return weight && (double)weight >= (double)review->total * ADVICE_LEAST_SAVING / 2;
}

static void add_hot(struct review *review, const struct code *code)
{
    struct hot_code *hot = review->hot_code;
    function_id owner = code_owner(&review->profile->names, code);
    bool is_users = review_is_users(review, owner);
    bool is_template = text_starts_with(review->index->function_names[owner], "std::");
    struct hot_function *function = is_users || is_template ? function_of(review, code) : NULL;
    if (function && is_users)
        arrput(hot->hot_functions, function);
    else if (function)
        arrput(hot->hot_templates, function);
}

static struct hot_code *hot_code_of(struct review *review)
{
    if (review->hot_code)
        return review->hot_code;
    const struct profile *profile = review->profile;
    struct hot_code *hot = review->hot_code = ALLOCATE(struct hot_code, 1);
    hot->module_count = arrlenu(profile->modules);
    hot->modules = ALLOCATE(struct module_code, hot->module_count);
    hot->code_count = arrlenu(profile->names.codes);
    hot->by_code = ALLOCATE(struct function_state *, hot->code_count);
    hot->frames = review->time && hot->code_count ? weigh_frames(review, review->time) : NULL;
    array_each (code, profile->names.codes) {
        uint64_t weight = 0;
        for (size_t i = first_frame_in(hot->frames, code); is_frame_in(hot->frames, i, code); i++)
            weight += hot->frames[i].weight.self + hot->frames[i].weight.library;
        // A recording may hold one piece of code twice.
        if (is_hot(review, weight) && code->lines &&
            module_code_find(module_of(review, code->module), code->address) == code)
            add_hot(review, code);
    }
    array_sort(hot->hot_templates, compare_functions);
    array_sort(hot->hot_functions, compare_functions);
    return hot;
}

struct hot_function **review_hot_functions(struct review *review)
{
    struct hot_code *hot = hot_code_of(review);
    array_clear(hot->listed_functions);
    array_each (function, hot->hot_functions)
        if (!(*function)->is_silenced)
            arrput(hot->listed_functions, *function);
    return hot->listed_functions;
}

struct hot_function **review_hot_templates(struct review *review)
{
    return hot_code_of(review)->hot_templates;
}

struct hot_loop **review_hot_loops(struct review *review)
{
    struct hot_code *hot = hot_code_of(review);
    array_clear(hot->listed_loops);
    array_each (function, hot->hot_functions)
        array_each (loop, (*function)->loops)
            if (!(*function)->is_silenced && is_hot(review, loop->self + loop->callees))
                arrput(hot->listed_loops, loop);
    array_sort(hot->listed_loops, compare_loops);
    return hot->listed_loops;
}

struct hot_function *review_function_at(struct review *review, frame_id frame, uint32_t *step)
{
    hot_code_of(review);
    const struct frame *at = &review->profile->frames[frame];
    const struct code *code = module_code_find(module_of(review, at->module), at->address);
    struct hot_function *function = code ? function_of(review, code) : NULL;
    *step = function ? routine_step_at(&function->routine, at->address) : NO_STEP;
    return function;
}

struct hot_function *review_callee_of(struct review *review, const struct hot_function *caller,
                                      const struct step *call)
{
    uint64_t address = call->operation.instruction.target;
    const struct code *code = module_code_find(module_of(review, caller->module), address);
    return code && code->address == address ? function_of(review, code) : NULL;
}

uint64_t *review_step_counts(struct review *review, const struct hot_function *function,
                             const char *metric)
{
    const struct analysis *analysis = review_by_metric(review, metric);
    if (!analysis)
        return NULL;
    const struct routine *routine = &function->routine;
    uint64_t *counts = ALLOCATE(uint64_t, arrlenu(routine->steps));
    for (site_id site = SITE_NO_CALLER + 1; site < arrlenu(review->index->site_frames); site++) {
        const struct frame *frame = &review->profile->frames[review->index->site_frames[site]];
        uint32_t step = analysis->site_self[site] && frame->module == function->module
                            ? routine_step_at(routine, frame->address)
                            : NO_STEP;
        if (step != NO_STEP)
            counts[step] += analysis->site_self[site];
    }
    skid_undo(function, &analysis->metric, counts);
    return counts;
}

static void function_state_free(struct function_state *state)
{
    if (!state)
        return;
    struct hot_function *function = &state->function;
    array_each (loop, function->loops)
        arrfree(loop->steps);
    arrfree(function->loops);
    free(function->weights);
    dataflow_free(function->flow);
    routine_deinit(&function->routine);
    free(state->waits);
    free(state);
}

void hot_code_free(struct hot_code *code)
{
    if (!code)
        return;
    for (size_t i = 0; i < code->code_count; i++)
        function_state_free(code->by_code[i]);
    for (size_t i = 0; i < code->module_count; i++)
        module_code_deinit(&code->modules[i]);
    free(code->by_code);
    free(code->modules);
    arrfree(code->frames);
    arrfree(code->hot_functions);
    arrfree(code->hot_templates);
    arrfree(code->listed_functions);
    arrfree(code->listed_loops);
    free(code);
}

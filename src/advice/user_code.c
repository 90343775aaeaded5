#include "advice/user_code.h"

#include "base/array.h"

bool review_is_users(const struct review *review, function_id function)
{
    if (!review->is_users[function]) {
        module_id module = review->profile->names.functions[function].module;
        bool is_users =
            review->is_users_module[module] && function_is_own_code(review->index, function);
        review->is_users[function] = is_users ? 1 : -1;
    }
    return review->is_users[function] > 0;
}

// The innermost level that the user can edit, or 0.
static location_id users_level(const struct review *review, location_id location)
{
    const struct names *names = &review->profile->names;
    for (; location; location = names->locations[location].inlined_at) {
        const struct location *level = &names->locations[location];
        // A function's own file has been judged with it.
        if (review_is_users(review, level->function) &&
            (level->file == names->functions[level->function].file ||
             !is_system_file(names_text(names, level->file))))
            break;
    }
    return location;
}

bool review_can_edit(const struct review *review, location_id location)
{
    return users_level(review, location);
}

enum language review_language(const struct review *review, function_id function)
{
    static const struct {
        const char *endings;
        enum language language;
    } rows[] = {
        {".c.", LANGUAGE_C},
        {".cc.cpp.cxx.c++.C.hh.hpp.hxx.tcc.ipp.", LANGUAGE_CPP},
        {".f.for.f77.f90.f95.f03.f08.F.F77.F90.F95.F03.F08.", LANGUAGE_FORTRAN},
        {".rs.", LANGUAGE_RUST},
    };
    const struct names *names = &review->profile->names;
    const struct function *row = &names->functions[function];
    const char *ending = strrchr(names_text(names, row->file), '.');
    AUTO_FREE char *word = memory_format("%s.", ending ? ending : "none");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strstr(rows[i].endings, word))
            return rows[i].language;
    if (strcmp(word, ".h.") != 0)
        return LANGUAGE_OTHER;
    return row->signature || strstr(names_text(names, row->name), "::") ? LANGUAGE_CPP : LANGUAGE_C;
}

struct advice_place review_place_of_step(const struct review *review,
                                         const struct hot_function *function, uint32_t step)
{
    enum { MOST_STEPS_BACK = 8 };
    const struct location *locations = review->profile->names.locations;
    const struct step *steps = function->routine.steps;
    // Code that a compiler merged from several lines has none, so a neighbour's stands in.
    location_id location = users_level(review, steps[step].location);
    for (uint32_t back = 1; !locations[location].line && back <= MINIMUM(step, MOST_STEPS_BACK);
         back++) {
        location_id near = users_level(review, steps[step - back].location);
        location = locations[near].line ? near : location;
    }
    return (struct advice_place){location ? location : steps[step].location, function->module,
                                 steps[step].address};
}

// Of the branches that can leave the loop, one that is inlined least and else jumps back.
struct advice_place review_place_of_loop(const struct review *review, const struct hot_loop *loop)
{
    const struct names *names = &review->profile->names;
    const struct routine *routine = &loop->function->routine;
    uint32_t best = NO_STEP;
    int64_t best_rank = INT64_MIN;
    array_each (step, loop->steps) {
        const struct flow_step *flow = &routine->flow[*step];
        bool jumps_out = !flow->target || !routine_loop_holds(routine, loop->id, flow->target - 1);
        bool falls_out = *step + 1 == arrlenu(routine->steps) ||
                         !routine_loop_holds(routine, loop->id, *step + 1);
        bool decides = flow->flow == FLOW_BRANCH && (jumps_out || falls_out);
        location_id location = routine->steps[*step].location;
        int64_t rank = decides * 4 * NAMES_MAX_INLINE_DEPTH + (falls_out && flow->target <= *step) -
                       2 * (int64_t)names_location_depth(names, users_level(review, location));
        if (rank >= best_rank) {
            best = *step;
            best_rank = rank;
        }
    }
    return review_place_of_step(review, loop->function, best == NO_STEP ? 0 : best);
}

const char *review_name_at(const struct review *review, struct advice_place place)
{
    return review_name_of(review, review->profile->names.locations[place.location].function);
}

bool review_step_is_within(const struct review *review, const struct step *step, const char *part)
{
    const struct names *names = &review->profile->names;
    for (location_id at = step->location; at; at = names->locations[at].inlined_at)
        if (strstr(names_text(names, names->functions[names->locations[at].function].name), part))
            return true;
    return false;
}

static frame_id calling_frame(const struct review *review, call_id call, bool skips_libraries)
{
    enum { MOST_LEVELS = 64 };
    const struct call_table *calls = review->time->calls;
    const frame_id *frames = review->index->site_frames;
    for (size_t level = 0; level < MOST_LEVELS && calls->parent[call]; level++) {
        site_id inner = calls->site[call];
        call = calls->parent[call];
        frame_id frame = frames[calls->site[call]];
        bool is_inlined = frame == frames[inner] && inner < calls->site[call];
        if (!is_inlined && (!skips_libraries ||
                            review_can_edit(review, review->profile->names.frame_locations[frame])))
            return frame;
    }
    return 0;
}

struct main_caller review_main_caller(struct review *review, const struct hot_function *function,
                                      bool skips_libraries)
{
    const struct analysis *time = review->time;
    const struct code *code = function->routine.code;
    CLEANUP(map_deinit) struct map weights = {0};
    frame_id heaviest = 0;
    uint64_t most = 0;
    for (call_id call = 1; call < time->calls->count; call++) {
        if (!analysis_self(time, call))
            continue;
        const struct frame *own =
            &review->profile->frames[review->index->site_frames[time->calls->site[call]]];
        if (own->module != code->module || own->address - code->address >= code->size)
            continue;
        frame_id frame = calling_frame(review, call, skips_libraries);
        uint64_t weight = *map_slot(&weights, frame) += analysis_self(time, call);
        heaviest = weight > most ? frame : heaviest;
        most = MAXIMUM(most, weight);
    }
    struct main_caller caller = {.share = most ? (double)most / (double)function->self : 0};
    if (heaviest && caller.share >= 0.4)
        caller.function = review_function_at(review, heaviest, &caller.step);
    return caller;
}

static bool is_same_cause(const struct review *review, const struct cause *a, const struct cause *b)
{
    const struct location *first = &review->profile->names.locations[a->place.location];
    const struct location *second = &review->profile->names.locations[b->place.location];
    if (first->line || second->line)
        return first->file == second->file && first->line == second->line;
    const struct step *steps = a->function->routine.steps;
    return a->function == b->function && steps[a->step].loop == steps[b->step].loop;
}

void causes_add(struct cause **causes, const struct review *review, struct hot_function *function,
                uint32_t step, uint64_t weight)
{
    struct cause added = {review_place_of_step(review, function, step), function, step, weight,
                          weight};
    array_each (cause, *causes) {
        if (!is_same_cause(review, cause, &added))
            continue;
        added.weight = cause->weight += weight;
        if (weight > cause->heaviest)
            *cause = added;
        return;
    }
    arrput(*causes, added);
}

#include "query/culprit.h"

#include <math.h>

#include "query/compared_side.h"

// Shares of the total, or of its change.
#define NOTABLE_SHARE 0.03
#define CULPRIT_SHARE 0.2
#define MOST 0.6
#define NEARLY_ALL 0.9

static double size_of(const struct compared *compared)
{
    return fmax(compared->change.before, compared->change.after);
}

// By key: the caller that a function which is new or gone has most of its cost under.
static uint32_t *find_main_callers(const struct comparison *comparison, size_t side,
                                   enum presence presence)
{
    const struct analysis *analysis = comparison->sides[side].analysis;
    size_t count = arrlenu(comparison->match.functions);
    uint32_t *callers = ALLOCATE(uint32_t, count);
    AUTO_FREE uint64_t *heaviest = ALLOCATE(uint64_t, count);
    CLEANUP(map_deinit) struct map weights = {0};
    for (call_id call = 1; call < analysis->calls->count; call++) {
        uint32_t key = function_match_call(&comparison->match, side, analysis, call);
        call_id parent = analysis->calls->parent[call];
        if (!parent || !analysis_total(analysis, call) ||
            comparison->row_of_key[key] == MATCH_ABSENT ||
            comparison->functions[comparison->row_of_key[key]].presence != presence)
            continue;
        uint32_t caller = function_match_call(&comparison->match, side, analysis, parent);
        uint64_t weight = *map_slot(&weights, map_pair(key, caller)) +=
            analysis_total(analysis, call);
        if (caller != key && weight > heaviest[key]) {
            heaviest[key] = weight;
            callers[key] = caller;
        }
    }
    return callers;
}

// `own` is by row, and loses what only moved between a function and its caller.
static void find_trades(struct comparison *comparison, size_t side, enum presence presence,
                        double *own)
{
    AUTO_FREE uint32_t *callers = find_main_callers(comparison, side, presence);
    array_each (function, comparison->functions) {
        uint32_t row = comparison->row_of_key[callers[function->key]];
        double moved = compared_difference(&function->self);
        if (function->presence != presence || !callers[function->key] || row == MATCH_ABSENT ||
            moved == 0 || function->function->is_marker || function->function->is_lump)
            continue;
        const struct compared_function *caller = &comparison->functions[row];
        double share = -own[row] / moved;
        if (share < MOST || !change_is_significant(&caller->self.change) ||
            caller->presence != PRESENT_IN_BOTH ||
            caller->function->is_kernel != function->function->is_kernel)
            continue;
        function->traded_with = caller->function;
        own[row] += moved;
        own[function - comparison->functions] = 0;
    }
}

static bool is_near(double ratio, double common)
{
    double relation = log(ratio) / log(common);
    return relation > 0.5 && relation < 1.5;
}

// A function that is most of the run always changes as the total does, so the rest must too.
static bool does_rest_follow(const struct comparison *comparison, double common)
{
    CLEANUP(measure_deinit) struct measure rest;
    measure_init(&rest, comparison, true);
    for (size_t run = 0; run < comparison->run_count; run++)
        rest.values[run] = fmax(0, comparison->total.measure.values[run] -
                                       comparison->functions->self.measure.values[run]);
    measure_finish_weights(&rest, comparison);
    struct change change = comparison_change(comparison, &rest, 0, arrlenu(comparison->sides) - 1);
    return change_is_significant(&change) && is_near(change_ratio(&change), common);
}

static bool do_all_shift_alike(const struct comparison *comparison)
{
    const struct compared *total = &comparison->total;
    if (!comparison->is_timed || !finding_is_sure(total->finding) || !comparison->functions)
        return false;
    double common = change_ratio(&total->change), notable = 0, near = 0;
    array_each (function, comparison->functions) {
        double size = function->self.change.before + function->self.change.after;
        if (size < NOTABLE_SHARE * (total->change.before + total->change.after))
            continue;
        notable += size;
        near += is_near(change_ratio(&function->self.change), common) ? size : 0;
    }
    return near >= 0.8 * notable && does_rest_follow(comparison, common);
}

// The change to explain: that of the total, or else of a measured time, as far as the samples show
// it.
static double find_change(const struct comparison *comparison)
{
    double change = compared_difference(&comparison->total);
    bool is_sure = finding_is_sure(comparison->total.finding);
    const struct compared *times[] = {&comparison->elapsed, &comparison->cpu};
    bool follows_them =
        comparison->total.measure.is_wall || compared_side_is_cpu_time(comparison->sides->analysis);
    for (size_t i = 0; follows_them && i < COUNT_OF(times); i++)
        is_sure |= finding_is_sure(times[i]->finding) && compared_difference(times[i]) * change > 0;
    return is_sure ? change : 0;
}

static bool is_library(const struct matched_function *function)
{
    return function->is_kernel || function->is_marker || strstr(function->module, ".so");
}

static const struct compared_function *find_carrier(const struct comparison *comparison,
                                                    double change)
{
    const struct compared_function *best = NULL;
    const struct change *whole = &comparison->total.change;
    array_each (function, comparison->functions) {
        const struct compared *total = &function->total;
        bool is_everything = strcmp(function->function->name, "main") == 0 ||
                             strcmp(function->function->name, "_start") == 0 ||
                             (total->change.before >= NEARLY_ALL * whole->before &&
                              total->change.after >= NEARLY_ALL * whole->after);
        if (!finding_is_sure(total->finding) || compared_difference(total) / change < MOST ||
            is_everything || is_library(function->function) || function->function->is_lump)
            continue;
        if (!best || size_of(total) < size_of(&best->total) ||
            (size_of(total) == size_of(&best->total) &&
             size_of(&function->self) > size_of(&best->self)))
            best = function;
    }
    return best;
}

// What only may have changed must not take the blame from such a function.
static bool has_sure_part(const struct comparison *comparison, double change)
{
    array_each (function, comparison->functions)
        if (finding_is_sure(function->self.finding) &&
            compared_difference(&function->self) / change > CULPRIT_SHARE)
            return true;
    return false;
}

void culprit_find(struct comparison *comparison)
{
    AUTO_FREE double *own = ALLOCATE(double, arrlenu(comparison->functions));
    for (size_t row = 0; row < arrlenu(comparison->functions); row++)
        own[row] = compared_difference(&comparison->functions[row].self);
    find_trades(comparison, 0, PRESENT_GONE, own);
    find_trades(comparison, arrlenu(comparison->sides) - 1, PRESENT_NEW, own);
    comparison->shifts_alike = do_all_shift_alike(comparison);
    double change = find_change(comparison);
    if (change == 0 || comparison->shifts_alike)
        return;
    double best_share = CULPRIT_SHARE;
    array_each (function, comparison->functions) {
        double share = own[function - comparison->functions] / change;
        if (share > best_share && change_is_significant(&function->self.change)) {
            best_share = share;
            comparison->culprit = function;
        }
    }
    if (comparison->culprit && !finding_is_sure(comparison->culprit->self.finding) &&
        has_sure_part(comparison, change))
        comparison->culprit = NULL;
    if (!comparison->culprit || best_share < MOST || is_library(comparison->culprit->function))
        comparison->carrier = find_carrier(comparison, change);
    if (comparison->carrier == comparison->culprit)
        comparison->carrier = NULL;
}

// A law explains costs as a fixed cost plus a multiple of itself, which may step up between sizes.
// Its score is its chi-square, plus a price for the fixed cost and for each step that no cache
// accounts for.
#include "query/growth_law.h"

#include <math.h>

#include "base/statistics.h"

#define SLACK 0.025 // no program follows a law exactly: as a standard deviation
#define SURE 2.5    // standard deviations
#define FIXED_COST_PRICE 3.0
#define STEP_PRICE 7.0
#define RIVAL_SCORE 6.5 // how far above the best a law is not ruled out
#define JUMP 1.3
#define LARGE_STEPS 2.0        // all of them together
#define MOST_FROM_CACHES 200.0 // about what memory takes, against L1

enum { FIXED_COST_TRIES = 44, TRIES_TO_SMALLEST_COST = 40 };

static const struct law {
    const char *name;
    double power;
    bool has_log;
} laws[GROWTH_LAW_COUNT] = {
    [GROWTH_CONSTANT] = {"1", 0}, [GROWTH_LOG] = {"log n", 0, true},
    [GROWTH_LINEAR] = {"n", 1},   [GROWTH_LINEAR_LOG] = {"n log n", 1, true},
    [GROWTH_SQUARE] = {"n²", 2},  [GROWTH_CUBE] = {"n³", 3},
};

const char *growth_law_name(enum growth_law law)
{
    return laws[law].name;
}

// The points, and what one law has for each.
struct trial {
    const struct law_point *points;
    size_t count;
    double dues[COMPARISON_MAX_SIDES];
};

struct explanation {
    double fixed_cost;
    double score; // INFINITY if the costs refute it
    double rise;  // the product of its steps
    int steps;
    int checks; // the points that could have refuted it
};

static double error_of(const struct law_point *point)
{
    return sqrt(point->error * point->error + SLACK * SLACK);
}

static void trial_init(struct trial *trial, enum growth_law law, const struct law_point *points,
                       size_t count)
{
    trial->points = points;
    trial->count = count;
    for (size_t i = 0; i < count; i++)
        trial->dues[i] = pow(points[i].size, laws[law].power) *
                         (laws[law].has_log ? log2(fmax(2, points[i].size)) : 1);
}

// The factor by which a cost is surely above what the law makes of the one before; or 0.
static double find_step(const struct trial *trial, double fixed_cost, size_t at)
{
    const struct law_point *from = &trial->points[at - 1], *to = &trial->points[at];
    double growth = trial->dues[at] / trial->dues[at - 1], doubt = from->cost * error_of(from);
    double due = fixed_cost + growth * fmax(from->cost - fixed_cost, doubt);
    double error = hypot(error_of(to), growth * doubt / due);
    return log(to->cost / due) > SURE * error ? to->cost / due : 0;
}

// The chi-square of the points between two steps.
static double misfit_between(const struct trial *trial, double fixed_cost, size_t first, size_t end)
{
    double products = 0, squares = 0, misfit = 0;
    for (size_t i = first; i < end; i++) {
        double doubt = trial->points[i].cost * error_of(&trial->points[i]);
        products += trial->dues[i] / doubt * (trial->points[i].cost - fixed_cost) / doubt;
        squares += pow(trial->dues[i] / doubt, 2);
    }
    for (size_t i = first; i < end; i++) {
        double due = fixed_cost + fmax(0, products / squares) * trial->dues[i];
        misfit += pow(log(trial->points[i].cost / due) / error_of(&trial->points[i]), 2);
    }
    return misfit;
}

// Chance gives more about once in 500 times.
static bool is_tolerable(double misfit, int checks)
{
    return misfit < checks + 3 + 4 * sqrt(2 * fmax(0, checks));
}

static struct explanation explain_with(const struct trial *trial, double fixed_cost)
{
    struct explanation result = {fixed_cost, fixed_cost > 0 ? FIXED_COST_PRICE : 0, 1};
    double misfit = 0;
    size_t first = 0;
    for (size_t i = 1; i < trial->count; i++) {
        double step = find_step(trial, fixed_cost, i);
        if (step == 0)
            continue;
        misfit += misfit_between(trial, fixed_cost, first, i);
        first = i;
        result.steps++;
        result.rise *= step;
        result.score += trial->points[i].leaves_cache ? 0 : STEP_PRICE;
    }
    misfit += misfit_between(trial, fixed_cost, first, trial->count);
    result.checks = (int)trial->count - 1 - result.steps - (fixed_cost > 0);
    // What nothing checks counts only if caches account for all of it.
    bool is_idle = result.checks < 1 && result.score >= STEP_PRICE;
    bool holds = is_tolerable(misfit, result.checks) && !is_idle && result.rise < MOST_FROM_CACHES;
    result.score = holds ? result.score + misfit : INFINITY;
    return result;
}

static struct explanation explain(enum growth_law law, const struct law_point *points, size_t count)
{
    struct trial trial;
    trial_init(&trial, law, points, count);
    struct explanation best = explain_with(&trial, 0);
    for (int i = 1; law != GROWTH_CONSTANT && i <= FIXED_COST_TRIES; i++) {
        struct explanation other = explain_with(&trial, points->cost * i / TRIES_TO_SMALLEST_COST);
        best = other.score < best.score ? other : best;
    }
    return best;
}

// Beside a step, one other pair of sizes may follow a law by chance. That is enough only for n,
// which says no more than that the cost of an element stayed.
static bool is_supported(enum growth_law law, const struct explanation *explanation)
{
    return explanation->checks >= (explanation->steps && law != GROWTH_LINEAR ? 2 : 1);
}

static unsigned find_fitting(const struct explanation *all)
{
    double best = INFINITY;
    for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++)
        best = all[law].checks > 0 ? fmin(best, all[law].score) : best;
    // Where nothing grows, any law would fit with a fixed cost and next to nothing of itself.
    bool is_flat = all[GROWTH_CONSTANT].score < best + RIVAL_SCORE && !all[GROWTH_CONSTANT].steps;
    unsigned fitting = 0;
    for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++)
        if (all[law].score < best + RIVAL_SCORE && !(is_flat && all[law].fixed_cost > 0) &&
            (all[law].checks > 0 || (law == GROWTH_LINEAR && isfinite(best))))
            fitting |= 1U << law;
    return fitting;
}

static void name_law(struct law_choice *choice, const struct explanation *all, bool leaves_cache)
{
    enum growth_law first = (enum growth_law)__builtin_ctz(choice->fitting);
    // Around a cache's size the cost creeps up, which would pass for a logarithm.
    if (laws[first].has_log && (leaves_cache || all[first].rise > LARGE_STEPS)) {
        choice->fitting |= 1U << (first - 1);
        return;
    }
    for (enum growth_law law = first + 1; law < GROWTH_LAW_COUNT; law++)
        if (choice->fitting >> law & 1 && laws[law].power != laws[first].power)
            return;
    if (!is_supported(first, &all[first]))
        return;
    choice->law = first;
    choice->fixed_cost = all[first].fixed_cost;
}

// Such as n to the 1.5, which has no jumps though it is none of the laws.
static bool is_a_power(const struct law_point *points, size_t count)
{
    double x[COMPARISON_MAX_SIDES], y[COMPARISON_MAX_SIDES], misfit = 0;
    for (size_t i = 0; i < count; i++) {
        x[i] = log(points[i].size);
        y[i] = log(points[i].cost);
    }
    struct fitted_line line = statistics_fit_line(x, y, count);
    for (size_t i = 0; i < count; i++)
        misfit += pow((y[i] - line.intercept - line.slope * x[i]) / error_of(&points[i]), 2);
    return is_tolerable(misfit, (int)count - 2);
}

static void mark_jumps(struct law_choice *choice, const struct explanation *all,
                       const struct law_point *points, size_t count)
{
    enum growth_law law = choice->law ? choice->law : GROWTH_LINEAR;
    bool is_smooth = !choice->law && is_a_power(points, count);
    for (enum growth_law other = GROWTH_CONSTANT; other < GROWTH_LAW_COUNT; other++)
        is_smooth |= !choice->law && choice->fitting >> other & 1 && !all[other].steps;
    struct trial trial;
    trial_init(&trial, law, points, count);
    for (size_t i = 1; i < count; i++) {
        double step = find_step(&trial, all[law].fixed_cost, i);
        choice->jumps[i] = step > JUMP && (!is_smooth || points[i].leaves_cache) ? step : 0;
    }
}

void growth_law_choose(struct law_choice *choice, const struct law_point *points, size_t count)
{
    *choice = (struct law_choice){0};
    if (count < 2)
        return;
    struct explanation all[GROWTH_LAW_COUNT] = {0};
    if (count >= GROWTH_FEWEST_SIZES) {
        for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++)
            all[law] = explain(law, points, count);
        choice->fitting = find_fitting(all);
    }
    bool leaves_cache = false;
    for (size_t i = 1; i < count; i++)
        leaves_cache |= points[i].leaves_cache;
    if (choice->fitting)
        name_law(choice, all, leaves_cache);
    mark_jumps(choice, all, points, count);
}

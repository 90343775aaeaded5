// How a measure grows with the size of the problem (trend.h).
#include <math.h>
#include <strings.h>

#include "base/parse.h"
#include "base/statistics.h"
#include "query/trend.h"

enum { FEWEST_SAMPLES = 5 };

// The sizes that have enough weight.
struct fit {
    size_t count;
    size_t sides[COMPARISON_MAX_SIDES];
    struct law_point points[COMPARISON_MAX_SIDES];
    double x[COMPARISON_MAX_SIDES]; // in logarithms
    double y[COMPARISON_MAX_SIDES];
    double margins[COMPARISON_MAX_SIDES]; // of y
};

// The interval is the wider of what the points' own errors and their scatter give.
static void fit_exponent(struct growth *growth, const struct fit *fit, double risk)
{
    struct fitted_line line = statistics_fit_line(fit->x, fit->y, fit->count);
    struct moments across = statistics_moments(fit->x, fit->count);
    double squares = 0;
    for (size_t i = 0; i < fit->count; i++)
        squares += pow((fit->x[i] - across.mean) * fit->margins[i], 2);
    double margin = sqrt(squares) / (across.variance * (double)(fit->count - 1));
    if (fit->count > 2)
        margin = fmax(margin, line.slope_error * statistics_t_limit(risk, (double)fit->count - 2));
    growth->exponent = line.slope;
    growth->exponent_bounds = (struct interval){line.slope - margin, line.slope + margin};
}

// A program has only part of a cache to itself, so from half of its size on it may be too small.
static bool leaves_cache(const struct run *run, double from_bytes, double to_bytes)
{
    return from_bytes > 0 &&
           growth_cache_level(run, from_bytes) != growth_cache_level(run, 2 * to_bytes);
}

static void fit_measure(struct growth *growth, const struct comparison *comparison,
                        const struct measure *measure, const double *sizes, uint64_t element_bytes)
{
    *growth = (struct growth){.exponent = NAN, .exponent_bounds = {NAN, NAN}};
    struct fit fit = {0};
    double deviations = statistics_t_limit(comparison->risk, INFINITY), last_bytes = 0;
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        double cost = comparison_mean(comparison, measure, side);
        bool is_fitted = comparison_samples(comparison, measure, side) >= FEWEST_SAMPLES;
        growth->points[side] = (struct growth_point){cost, cost / sizes[side], is_fitted};
        if (!is_fitted)
            continue;
        const struct run *run = &comparison->sides[side].analysis->index->profile->run;
        double reach = comparison_bounds(comparison, measure, side).high / cost;
        double bytes = sizes[side] * (double)element_bytes;
        fit.sides[fit.count] = side;
        fit.points[fit.count] = (struct law_point){sizes[side], cost, (reach - 1) / deviations,
                                                   leaves_cache(run, last_bytes, bytes)};
        fit.x[fit.count] = log(sizes[side]);
        fit.y[fit.count] = log(cost);
        fit.margins[fit.count++] = log(reach);
        last_bytes = bytes;
    }
    growth->fitted_count = fit.count;
    if (fit.count < 2)
        return;
    fit_exponent(growth, &fit, comparison->risk);
    struct law_choice choice;
    growth_law_choose(&choice, fit.points, fit.count);
    growth->law = choice.law;
    growth->fitting = choice.fitting;
    growth->fixed_cost = choice.fixed_cost;
    for (size_t i = 0; i < fit.count; i++)
        growth->points[fit.sides[i]].jump = choice.jumps[i];
}

// A sum of several laws bends without any cost jumping, as the steeper ones take over. So the whole
// jumps only where a notable function does, or has too few samples to tell. A law that
// needed the jump falls with it.
static void confirm_jumps(struct growth *whole, const struct comparison *comparison,
                          const double *sizes, uint64_t element_bytes)
{
    for (size_t side = 1; side < arrlenu(comparison->sides); side++) {
        double notable = comparison_mean(comparison, &comparison->total.measure, side) / 10;
        bool has_notable = false, is_confirmed = false;
        for (size_t row = 0; whole->points[side].jump > 0 && row < arrlenu(comparison->functions);
             row++) {
            const struct measure *measure = &comparison->functions[row].self.measure;
            if (comparison_mean(comparison, measure, side) <= notable)
                continue;
            struct growth part;
            fit_measure(&part, comparison, measure, sizes, element_bytes);
            has_notable = true;
            is_confirmed |= part.points[side].jump > 0 || !part.points[side - 1].is_fitted;
        }
        if (has_notable && !is_confirmed) {
            whole->points[side].jump = whole->fixed_cost = 0;
            whole->law = GROWTH_UNKNOWN;
            whole->fitting = 0;
        }
    }
}

void growth_fit(struct growth *growth, const struct comparison *comparison,
                const struct measure *measure, const double *sizes, uint64_t element_bytes)
{
    fit_measure(growth, comparison, measure, sizes, element_bytes);
    if (measure == &comparison->total.measure || measure == &comparison->cpu.measure ||
        measure == &comparison->elapsed.measure)
        confirm_jumps(growth, comparison, sizes, element_bytes);
}

// In elements, k is 1,000. In bytes it is 1,024, as caches are measured.
static struct error *parse_size(const char *text, uint64_t *element_bytes, double *size)
{
    static const char prefixes[] = "kmg";
    size_t length = strlen(text);
    uint64_t bytes;
    char *end;
    *size = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, *end | 0x20) : NULL;
    if (length && (text[length - 1] | 0x20) == 'b' && parse_bytes(text, &bytes)) {
        *element_bytes = MAXIMUM(*element_bytes, 1U);
        *size = (double)bytes / (double)*element_bytes;
    } else if (prefix && end > text && (!end[1] || strcasecmp(end + 1, "i") == 0)) {
        *size *= pow(end[1] ? 1024 : 1000, (double)(prefix - prefixes + 1));
    } else if (*end) {
        *size = 0;
    }
    if (*size >= 1 && *size < 1e18)
        return NULL;
    return error_advise(error_usage("'%s' is not a size", text),
                        "Give elements, as in 1k,2k,4k or 1Ki,2Ki, or bytes, as in 32KiB,1MiB.");
}

struct error *growth_parse_sizes(const char *text, uint64_t *element_bytes, double **sizes)
{
    for (const char *at = text;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ",");
        AUTO_FREE char *word = memory_copy_text(at, length);
        for (size_t end = length; end && word[end - 1] == ' ';)
            word[--end] = '\0';
        double size;
        TRY(parse_size(word, element_bytes, &size));
        if (arrlenu(*sizes) && size <= arrlast(*sizes) * (1 + 1e-9))
            return error_advise(error_usage("the size %s is not above the one before it", word),
                                "Name the recordings from the smallest problem to the largest, "
                                "and write numbers without separators.");
        arrput(*sizes, size);
        if (!*(at += length))
            return NULL;
    }
}

const char *growth_cache_level(const struct run *run, double bytes)
{
    static const char *const names[] = {"L1", "L2", "L3"};
    const uint64_t levels[] = {run->l1_data_bytes, run->l2_bytes, run->l3_bytes};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (bytes <= (double)levels[i])
            return names[i];
    return run->l1_data_bytes ? "memory" : NULL;
}

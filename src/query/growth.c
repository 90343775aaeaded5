// How a measure grows with the size of the problem (trend.h).
#include <math.h>
#include <strings.h>

#include "base/parse.h"
#include "base/statistics.h"
#include "query/trend.h"

enum { FEWEST_SAMPLES = 5 };

// A jump is more than the first times what the law has, and surely more than the second.
#define JUMP 1.3
#define SURE_JUMP 1.1
#define LARGE_JUMPS 2.0 // all of them together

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

// The logarithm of what a law has for a size.
static double log_cost(enum growth_law law, double size)
{
    return laws[law].power * log(size) + (laws[law].has_log ? log(log2(fmax(2, size))) : 0);
}

// The sizes that have enough weight, in logarithms.
struct fit {
    size_t count;
    size_t sides[COMPARISON_MAX_SIDES];
    double x[COMPARISON_MAX_SIDES];
    double y[COMPARISON_MAX_SIDES];
    double margins[COMPARISON_MAX_SIDES]; // of y
};

// Steps that are steeper than the law count a third as much as gentler ones, and all count less the
// less sure they are.
static enum growth_law choose_law(const struct fit *fit, const double *sizes)
{
    enum growth_law best = GROWTH_UNKNOWN;
    double least = INFINITY;
    for (enum growth_law law = GROWTH_CONSTANT; law < GROWTH_LAW_COUNT; law++) {
        double misfit = 0;
        for (size_t i = 1; i < fit->count; i++) {
            double excess = fit->y[i] - fit->y[i - 1] - log_cost(law, sizes[fit->sides[i]]) +
                            log_cost(law, sizes[fit->sides[i - 1]]);
            double margin = hypot(fit->margins[i], fit->margins[i - 1]);
            // Within the noise, both directions count alike.
            double beyond = fmax(0, fabs(excess) - margin);
            misfit +=
                (fabs(excess) - beyond + beyond * (excess < 0 ? 1 : 1.0 / 3)) / (margin + 0.1);
        }
        if (misfit < least) {
            least = misfit;
            best = law;
        }
    }
    return best;
}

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

// Returns their product.
static double mark_jumps(struct growth *growth, const struct fit *fit,
                         const struct comparison *comparison, const struct measure *measure,
                         const double *sizes)
{
    double product = 1;
    for (size_t i = 1; i < fit->count; i++) {
        size_t from = fit->sides[i - 1], to = fit->sides[i];
        struct change change = comparison_change(comparison, measure, from, to);
        double due = exp(log_cost(growth->law, sizes[to]) - log_cost(growth->law, sizes[from]));
        bool jumps = change_ratio(&change) > JUMP * due && change.ratio.low > SURE_JUMP * due;
        growth->points[to].jump = jumps ? change_ratio(&change) / due : 0;
        product *= jumps ? growth->points[to].jump : 1;
    }
    return product;
}

static void fit_measure(struct growth *growth, const struct comparison *comparison,
                        const struct measure *measure, const double *sizes)
{
    *growth = (struct growth){GROWTH_UNKNOWN, NAN, {NAN, NAN}};
    struct fit fit = {0};
    for (size_t side = 0; side < arrlenu(comparison->sides); side++) {
        double cost = comparison_mean(comparison, measure, side);
        bool is_fitted = comparison_samples(comparison, measure, side) >= FEWEST_SAMPLES;
        growth->points[side] = (struct growth_point){cost, cost / sizes[side], is_fitted};
        if (!is_fitted)
            continue;
        fit.sides[fit.count] = side;
        fit.x[fit.count] = log(sizes[side]);
        fit.y[fit.count] = log(cost);
        fit.margins[fit.count++] = log(comparison_bounds(comparison, measure, side).high / cost);
    }
    if (fit.count < 2)
        return;
    fit_exponent(growth, &fit, comparison->risk);
    growth->law = choose_law(&fit, sizes);
    // Between large jumps the cost creeps up too, which would pass for a logarithm.
    if (mark_jumps(growth, &fit, comparison, measure, sizes) > LARGE_JUMPS &&
        laws[growth->law].has_log) {
        growth->law--;
        mark_jumps(growth, &fit, comparison, measure, sizes);
    }
}

// A sum of several laws bends without any cost jumping, as the steeper ones take over. So the whole
// jumps only where a notable function does, or has too few samples to tell.
static void confirm_jumps(struct growth *whole, const struct comparison *comparison,
                          const double *sizes)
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
            fit_measure(&part, comparison, measure, sizes);
            has_notable = true;
            is_confirmed |= part.points[side].jump > 0 || !part.points[side - 1].is_fitted;
        }
        if (has_notable && !is_confirmed)
            whole->points[side].jump = 0;
    }
}

void growth_fit(struct growth *growth, const struct comparison *comparison,
                const struct measure *measure, const double *sizes)
{
    fit_measure(growth, comparison, measure, sizes);
    if (measure == &comparison->total.measure || measure == &comparison->cpu.measure ||
        measure == &comparison->elapsed.measure)
        confirm_jumps(growth, comparison, sizes);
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

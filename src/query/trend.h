// How a measure goes over the recordings of a comparison: where it stepped, and how it grows with
// the size of the problem. Any thread.
#pragma once

#include "query/growth_law.h"

enum trend_shape {
    TREND_FLAT,    // no change that noise cannot explain
    TREND_STEP,    // one step makes most of the change from first to last
    TREND_GRADUAL, // none does
    TREND_UNEVEN,  // there is a step, but the last is like the first
};

struct trend {
    enum trend_shape shape;
    size_t step;          // the recording with the largest sure change from the one before; or 0
    struct change change; // of that step
};

// By recording, for free(): its change from the one before, with `measure` borrowed; the first has
// none. A step is sure only with the other steps, and `rival_count` rows like this, allowed for.
struct compared *trend_steps(const struct comparison *comparison, const struct measure *measure,
                             size_t rival_count);
struct trend trend_find(const struct comparison *comparison, const struct compared *compared);
// "flat", "step", "gradual" or "uneven".
const char *trend_shape_name(enum trend_shape shape);

struct growth_point {
    double cost;
    double per_element;
    bool is_fitted; // it has enough samples
    double jump;    // as in a `struct law_choice`
};

struct growth {
    enum growth_law law; // these three as in a `struct law_choice`
    unsigned fitting;
    double fixed_cost;
    size_t fitted_count;
    double exponent; // of the power of n that fits those sizes best; NAN for fewer than two
    struct interval exponent_bounds;
    struct growth_point points[COMPARISON_MAX_SIDES];
};

// `sizes` has the number of elements for each recording. They are at least 1, and rise.
// `element_bytes` is 0 if it is unknown.
void growth_fit(struct growth *growth, const struct comparison *comparison,
                const struct measure *measure, const double *sizes, uint64_t element_bytes);
// Sizes as people type them, "1k,2k,4k" or "32KiB,1MiB", into an array of numbers of elements. A
// size in bytes is divided by `*element_bytes`, which becomes 1 if it was 0 for unknown.
struct error *growth_parse_sizes(const char *text, uint64_t *element_bytes, double **sizes);
// The smallest cache that holds so many bytes: "L1", "L2", "L3" or "memory". NULL if the recording
// does not tell.
const char *growth_cache_level(const struct run *run, double bytes);

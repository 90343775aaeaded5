// Prints the comparison of recordings, for `diff` and `compare`.
#pragma once

#include "base/option.h"
#include "cli/input.h"
#include "query/gate.h"

enum { EXIT_REGRESSION = 3 };

// Zero it to begin with, and end with diff_settings_deinit().
struct diff_settings {
    struct input input; // only its options and its query: it is never opened
    bool has_gate;
    double gate_limit; // 0.05 for 5%
    size_t view;
    size_t format;
    bool has_limit;
    uint64_t limit;
    const char *sizes; // as typed, or NULL
    uint64_t element_bytes;
};

// --fail-above, --format, --view and --limit. Their settings are a `struct diff_settings`.
extern const struct option_row diff_report_options[];
// For the help: the views.
void diff_report_write_choices(void);

// From a caller that has judged by a rule of its own.
struct diff_decision {
    const struct gate *gate;   // takes the place of --fail-above's; NULL to leave that
    double risk;               // that an interval misses; 0 for the usual
    const char *const *labels; // by recording; NULL for their paths
    const char *remark; // whole sentences to follow the gate's verdict, in place of its remedy
};

// Writes to standard output. `decision` may be NULL.
struct error *diff_report_print(struct diff_settings *settings, const char *const *paths,
                                size_t count, const struct diff_decision *decision,
                                bool *has_regressed);
void diff_settings_deinit(struct diff_settings *settings);

// Prints the comparison of recordings, for `diff` and `compare`.
#pragma once

#include "base/option.h"
#include "cli/choices.h"
#include "cli/input.h"
#include "query/stopping.h"
#include "views/diff/report.h"

enum { EXIT_REGRESSION = 3 };

// Zero it to begin with, and end with diff_settings_deinit().
struct diff_settings {
    struct input input; // only its options and its query: it is never opened
    bool has_gate;
    double gate_limit; // 0.05 for 5%
    bool has_same_work;
    size_t view;
    size_t format;
    bool has_limit;
    uint64_t limit;
    const char *sizes; // these two as typed, or NULL
    const char *element_bytes;
};

// --fail-above, --format, --view, --limit and --full-names. Their settings are a `struct
// diff_settings`.
extern const struct option_row diff_report_options[];
choice_lister diff_report_list_views, diff_report_list_formats;

// From `compare`, which made the recordings by the rule of query/stopping.h.
struct diff_decision {
    const char *const *labels; // by recording
    struct diff_stop stop;
};

// Whether two recordings that are still growing have enough runs.
struct error *diff_report_look(struct diff_settings *settings, const char *const *paths,
                               const char *const *labels, enum stopping *stopping);
// Writes to standard output. `decision` may be NULL.
struct error *diff_report_print(struct diff_settings *settings, const char *const *paths,
                                size_t count, const struct diff_decision *decision,
                                bool *has_regressed);
void diff_settings_deinit(struct diff_settings *settings);

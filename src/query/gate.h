// Whether a comparison shows a regression: a rise that is both above a limit and significant.
#pragma once

#include "query/comparison.h"

enum gate_outcome {
    GATE_PASSED,       // a rise above the limit is ruled out
    GATE_FAILED,       // there is one
    GATE_INCONCLUSIVE, // none is shown, but the noise could hide one
};

enum gate_subject { GATE_ON_TOTAL, GATE_ON_ELAPSED, GATE_ON_CPU };

// Why a fall, or no change, proves nothing.
enum gate_flaw {
    GATE_SOUND,
    GATE_BROKEN_RUN,     // a run failed unlike the other side's, or its recording was cut off
    GATE_STRETCH,        // a recording or the query has a part of a run, of unknown work
    GATE_UNSEEN,         // lost events or unseen programs could be the reason for the outcome
    GATE_NOTHING_AT_ALL, // the query leaves nothing of the first recording or the last
    GATE_NOTHING_AFTER,  // the query leaves nothing of the last recording
};

struct gate {
    double limit; // 0.05 for 5%
    enum gate_outcome outcome;
    enum gate_subject subject;
    enum gate_flaw flaw;  // any makes it inconclusive
    struct change change; // of the subject
};

// What a comparison is first of all about: elapsed time, if that is known and the metric is a time
// that nobody asked for; or else the metric's total. Growth is of the whole that the functions'
// costs add up to.
enum gate_subject gate_choose_subject(const struct comparison *comparison, bool is_metric_named,
                                      bool is_growth);
const struct compared *gate_compared(const struct comparison *comparison,
                                     enum gate_subject subject);
// On elapsed time, a rise in CPU time fails it too, unless elapsed time surely fell.
struct gate gate_judge(const struct comparison *comparison, enum gate_subject subject,
                       double limit);
// As if there were only the first recording and the last, and by the subject that those would have.
struct error *gate_judge_ends(const struct comparison *comparison, bool is_metric_named,
                              double limit, struct gate *gate);
// "passed", "failed" or "inconclusive".
const char *gate_outcome_name(enum gate_outcome outcome);
// Why it is inconclusive, such as "noise" or "stretch"; NULL if it is not.
const char *gate_reason_name(const struct gate *gate);
// "total", "elapsed" or "cpu".
const char *gate_subject_name(enum gate_subject subject);

// What a rule of advice gets and gives. To add one, write its function and give it a row in
// rule_list.h.
#pragma once

#include "advice/advice.h"

// Advice that could save less than this share is not given.
#define ADVICE_LEAST_SAVING 0.03
// Nor is it on fewer samples than this, which could be chance.
enum { ADVICE_LEAST_SAMPLES = 8 };

// One run of all rules. Its analyses have the user's filters and focus, and no other data mining.
struct review {
    const struct profile_index *index;
    const struct profile *profile;
    const struct query *query;   // with no metric
    const struct analysis *time; // by CPU time, or what stands for it; NULL if there is none
    enum advice_basis time_basis;
    uint64_t total; // of `time`, with what gave no samples and without dogfish's own
    struct advice *list;

    const struct analysis *asked;
    const struct balance *balance;  // of `asked`, or NULL
    const struct advice_rule *rule; // that is running
    struct analysis **analyses;
    char **short_names;        // by function; each is made when first asked for
    bool *is_interpreter;      // by module
    bool *is_users_module;     // by module; no interpreter is
    int8_t *is_users;          // by function: 1 or -1, and 0 until first asked for
    struct hot_code *hot_code; // made when first asked for
    struct whole_run *whole_run;
};

struct advice_rule {
    const char *id;
    const char *title; // a few words: "Division in a loop"
    void (*check)(struct review *review);
};

#define RULE(id, title, check) void check(struct review *review);
#include "advice/rule_list.h"
#undef RULE

// `query` is where the review keeps its own.
void review_init(struct review *review, const struct analysis *analysis, struct query *query);
// It leaves the list.
void review_deinit(struct review *review, struct query *query);

// The same stacks by another metric, made once; NULL if the recording lacks it.
const struct analysis *review_by_metric(struct review *review, const char *metric);
// Gives a piece of advice under the running rule, and takes over its texts.
void review_advise(struct review *review, struct advice advice);

// Sets the basis and the saving of advice that could at most remove `weight` of `review->time`.
void review_weigh(const struct review *review, double weight, struct advice *advice);
// A function's name for a sentence: a long one loses its template arguments. The review owns it.
const char *review_name_of(const struct review *review, function_id function);
// The place of a site of the call table.
struct advice_place review_place_of_site(const struct review *review, site_id site);

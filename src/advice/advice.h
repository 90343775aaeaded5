// Why a profile is slow and what to do about it. docs/advice.md gives the rules. Any thread may
// call, and what it gets is its own.
#pragma once

#include "query/analysis.h"

// What a saving is a share of.
enum advice_basis {
    ADVICE_UNMEASURED, // the recording has no time to weigh it by
    ADVICE_OF_CPU_TIME,
    ADVICE_OF_ELAPSED_TIME,
    ADVICE_OF_SIMULATED_TIME,
};

// Where a "!" stands. All is 0 for the whole program.
struct advice_place {
    location_id location; // the innermost level that the user can edit; its callers get a "!" too
    module_id module;
    uint64_t address; // of the instruction, as in the profile's frames; 0 for none
};

struct advice_rule;
struct balance;

// It owns its texts. Each is whole sentences, in which names from the program may stand.
struct advice {
    const struct advice_rule *rule;
    struct advice_place place;
    char *finding;  // what is slow and why, in one sentence
    char *evidence; // further figures from this recording; may be NULL
    char *fix;      // a sentence or two
    char *command;  // what to run next, after "dogfish "; may be NULL
    bool is_likely; // it rests on inference, and so `finding` says "likely"
    enum advice_basis basis;
    double saving; // the most that the fix could take off, from 0 to 1
    double rank;   // set by review_advise()
};

// What the rules could look at, so that their silence is not taken for more than it is.
struct advice_reach {
    uint64_t time;            // as a weight; 0 where nothing says which code took it
    uint64_t in_managed_code; // the part of that in generated code and in interpreters
    uint64_t in_foreign_code; // the part in other code that the user cannot edit
    bool was_crowded;         // its threads spent long waiting for a CPU
    bool sees_branches;       // their misses were counted or simulated
};

// An array, the largest gain first. It follows the filters and the focus of `analysis`, but
// neither its metric nor its other data mining.
struct advice *advice_make(const struct analysis *analysis);
// The same, for less work where the balance of the analysis's ranks is known, and with its reach.
// Either may be NULL.
struct advice *advice_make_given(const struct analysis *analysis, const struct balance *balance,
                                 struct advice_reach *reach);
void advice_free(struct advice **list);

// The saving as a share of the elapsed time, as near as is known, so that all bases compare.
double advice_rank(const struct advice *advice, const struct analysis *analysis);
// A sentence, for free(): "At best the run gets 1.3x faster."
char *advice_describe_gain(const struct advice *advice, const struct analysis *analysis);

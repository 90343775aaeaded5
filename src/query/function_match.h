// Tells which functions of several recordings are the same, whatever a rebuild did to their
// addresses, suffixes and files. Each gets one key that holds for all the recordings. It borrows
// the indexes. Once made, any number of threads may read it.
#pragma once

#include "query/analysis.h"

// The texts are those of the last recording that has it.
struct matched_function {
    const char *name;  // without clone suffixes; with parameters where they tell overloads apart
    const char *label; // the same, after "FILE:" or "LIB:" where others have its name
    const char *module;
    const char *file; // or NULL
    uint32_t line;
    bool is_kernel;
    bool is_marker; // index_is_marker()
    // It is all the code without names of a module whose builds differ, as that cannot be matched.
    bool is_lump;
};

struct match_side {
    struct grouping grouping; // of sites by key, for analysis_costs()
    uint32_t *key_of;         // by function
    function_id *function_of; // by key: the first that has it, or MATCH_ABSENT
    // It cannot show the inlined calls that others have. Then in all of them, an inlined site has
    // the key of the function that it lies in.
    bool lacks_inlined;
};

#define MATCH_ABSENT UINT32_MAX

struct function_match {
    struct matched_function *functions; // an array, by key
    struct match_side *sides;           // an array, by recording
    struct intern_table texts;
};

void function_match_init(struct function_match *match, const struct profile_index *const *indexes,
                         size_t count);
// Sets each side's `lacks_inlined`, and regroups the sites if any does.
void function_match_level_inlined(struct function_match *match,
                                  const struct analysis *const *analyses);
void function_match_deinit(struct function_match *match);

// The key of a call of the analysis of recording `side`.
static inline uint32_t function_match_call(const struct function_match *match, size_t side,
                                           const struct analysis *analysis, call_id call)
{
    return match->sides[side].grouping.of_site[analysis->calls->site[call]];
}

// How often each function was called, and how far that can be trusted. The counts are of the whole
// recording: no filter bears on them. Once made, any number of threads may read them.
#pragma once

#include "base/map.h"
#include "query/analysis.h"

// What a count is of, whether or not it is an estimate.
enum calls_kind {
    CALLS_NO_CODE, // a marker, the kernel, or a function that no frame has
    CALLS_ALL,
    CALLS_ALSO_INLINED, // all, but its inlined copies are never called
    CALLS_OF_PART,      // these two are lower bounds
    CALLS_JOINED_LATE,
    // The rest are unknown.
    CALLS_NOT_PATCHED,
    CALLS_ONLY_INLINED,
    CALLS_MISSED, // none were seen, but they may have come where it was not patched
    CALLS_NO_ENTRY,
    CALLS_OTHER_MODULE,
    CALLS_IN_NO_RECORD, // of branches
    CALLS_IN_NO_ARC,    // of a gmon.out
    CALLS_KIND_COUNT
};

struct function_calls {
    enum calls_kind kind;
    enum entry_state state; // why it is CALLS_NOT_PATCHED
    uint64_t count;
    uint64_t margin; // 0 unless it is an estimate, which is this near about 19 times in 20
    bool is_from_branches;
    // Of the copies that are called, as opposed to inlined. 0 if the query leaves samples out.
    struct cost cost;
};

struct caller_calls {
    function_id function;
    function_id caller; // FUNCTION_NO_CALLER where it is not known
    uint64_t count;
};

struct call_counts {
    struct function_calls *functions; // by function
    struct caller_calls *callers;     // an array: by function, and then the most calls first
    struct map by_pair;               // of function and caller: the count
};

void call_counts_init(struct call_counts *counts, const struct analysis *analysis);
void call_counts_deinit(struct call_counts *counts);
// By function, for free(): the cost of the copies that are called, as opposed to inlined.
struct cost *call_counts_costs(const struct analysis *analysis);
// Whether the analysis has just a part of the samples that go with the counts.
bool call_counts_are_wider(const struct analysis *analysis);
// What is to be said of a count; NULL if nothing.
const char *call_counts_reason(const struct function_calls *calls);

static inline bool call_counts_knows(const struct function_calls *calls)
{
    return calls->kind > CALLS_NO_CODE && calls->kind < CALLS_NOT_PATCHED;
}

// Whether the cost over the count is the cost of a call; for CALLS_JOINED_LATE, at most.
static inline bool call_counts_can_divide(const struct function_calls *calls)
{
    return calls->count && call_counts_knows(calls) && calls->kind != CALLS_OF_PART;
}

// What is worked out once for a profile so that queries are quick. It borrows the profile, all of
// whose frames must have names, after spans_prepare() and operator_new_strip().
// Once built, any number of threads may read it.
#pragma once

#include "base/error.h"
#include "model/profile.h"
#include "query/call_table.h"
#include "query/heap_totals.h"

enum { SITE_TRUNCATED, SITE_NO_CALLER };

// A way to group calls: by function, say. `of_site` gives each site's key, from 0 to `count` - 1.
struct grouping {
    uint32_t *of_site; // an array
    size_t count;
};

struct profile_index {
    const struct profile *profile;
    struct call_table calls;

    frame_id *site_frames;
    struct grouping by_function;
    struct grouping by_module;
    struct grouping by_line; // the key is a row of `lines`
    struct location *lines;  // each function, file and line once, whatever it is inlined into

    const char **function_names; // as reports print them
    uint32_t **stack_counts;     // by series, then by stack; NULL for a short one but the first
    bool *ends_in_kernel;        // by stack
    uint64_t stacked_count;      // of the events that a stack was taken for
    uint64_t truncated_count;    // of those
    uint64_t stackless_count;    // of the waits that were too short for the engine to take one
    uint64_t stackless_ns;
    struct heap_totals *heaps; // by heap, of all its blocks
};

struct error *index_init(struct profile_index *index, const struct profile *profile);
void index_deinit(struct profile_index *index);

// Marks the functions that `name` stands for, as an array of flags by function, for free(). It may
// be short for one printed name or be a pattern for many (base/symbol_text.h), and may follow
// "FILE:" or "LIB:". The error, which comes with flags that are all false, suggests names.
struct error *index_match_functions(const struct profile_index *index, const char *name,
                                    bool **flags);
// The same for the functions of the modules that `library` names.
struct error *index_match_library(const struct profile_index *index, const char *library,
                                  bool **flags);

// Whether it is no code, but says why a thread was not running.
bool index_is_marker(const struct profile_index *index, function_id function);
// Whether it only jumps on into another module, as `pow@plt` does.
bool index_is_stub(const struct profile_index *index, function_id function);

static inline const struct module *index_module_of(const struct profile_index *index,
                                                   function_id function)
{
    return &index->profile->modules[index->profile->names.functions[function].module];
}

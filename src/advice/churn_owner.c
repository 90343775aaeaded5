// Whose blocks they are, and what that code could do in place of allocating them.
#include <fnmatch.h>

#include "advice/churn.h"
#include "advice/user_code.h"
#include "query/wrappers.h"

enum { MOST_WRAPPERS = 4 };

// Of "ns::Type<int>::name".
static bool is_constructor(const char *name, const char *last)
{
    size_t size = strlen(last);
    for (const char *at = name; size && (at = strstr(at, last)) && at < last; at++)
        if ((at == name || at[-1] == ':') && (at[size] == ':' || at[size] == '<'))
            return true;
    return false;
}

static bool only_wraps(const struct profile_index *index, function_id function)
{
    static const char *const patterns[] = {"~*",     "*free",   "*free_",
                                           "free_*", "release", "dealloc*"};
    const struct names *names = &index->profile->names;
    const char *name = names_text(names, names->functions[function].name);
    const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], last, FNM_CASEFOLD) == 0)
            return true;
    return is_constructor(name, last) || wrappers_is_wrapper(index, function);
}

call_id churn_find_owner(struct review *review, const struct analysis *analysis, call_id payer)
{
    struct roles *roles = &review_whole_run(review)->roles;
    for (int i = 0; i < MOST_WRAPPERS && payer; i++) {
        call_id caller = charges_find_payer(roles, analysis, analysis->calls->parent[payer]);
        if (!caller || !only_wraps(review->index, analysis_function(analysis, payer)))
            break;
        payer = caller;
    }
    return payer;
}

static const struct hot_function *find_loop(struct review *review, const struct analysis *analysis,
                                            call_id call, uint32_t *loop)
{
    uint32_t step;
    const struct hot_function *function =
        review_function_at(review, review->index->site_frames[analysis->calls->site[call]], &step);
    *loop = function && step != NO_STEP ? function->routine.steps[step].loop : 0;
    return function;
}

bool churn_is_paired(struct review *review, const struct analysis *analysis, call_id request,
                     call_id release)
{
    if (!request || !release ||
        analysis_function(analysis, request) != analysis_function(analysis, release))
        return false;
    uint32_t first, second;
    bool is_one_copy = find_loop(review, analysis, request, &first) ==
                       find_loop(review, analysis, release, &second);
    return !is_one_copy || first == second;
}

char *churn_describe_fix(const struct review *review, const struct analysis *analysis,
                         call_id owner, enum churn_kind kind)
{
    static const char *const fixes[][LANGUAGE_RUST + 1] = {
        [CHURN_PAIRED] =
            {"Hoist the buffer: allocate it once, outside the loop that leads here, and "
             "reuse it; with threads, one for each.",
             [LANGUAGE_CPP] = "Hoist the buffer or the container out of the loop that "
                              "leads here, and reuse it: clear() keeps its memory.",
             [LANGUAGE_FORTRAN] =
                 "Allocate the array once, outside the loop that leads here. If this "
                 "line makes a temporary, use a work array or -fstack-arrays.",
             [LANGUAGE_RUST] = "Hoist the Vec or String out of the loop that leads "
                               "here, and reuse it: clear() keeps its memory."},
        [CHURN_GROWING] =
            {"Allocate the full size at once, or double it at each step; and keep the "
             "block for the next round.",
             [LANGUAGE_CPP] = "Call reserve() first, or keep the container from round "
                              "to round: clear() keeps its memory.",
             [LANGUAGE_RUST] = "Start it with_capacity(), or keep it from round to "
                               "round: clear() keeps its memory."},
        [CHURN_SCATTERED] = {"Take the objects from an arena or a free list, or link a faster "
                             "allocator such as mimalloc.",
                             [LANGUAGE_CPP] =
                                 "Store the objects by value, take them from a pool "
                                 "(std::pmr), or link a faster allocator such as mimalloc."},
    };
    const char *fix = fixes[kind][review_language(review, analysis_function(analysis, owner))];
    return memory_copy_string(fix ? fix : fixes[kind][LANGUAGE_OTHER]);
}

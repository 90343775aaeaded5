// Whose blocks they are, and what that code could do in place of allocating them.
#include <fnmatch.h>

#include "advice/churn.h"
#include "advice/user_code.h"
#include "query/wrappers.h"

enum { MOST_WRAPPERS = 4 };

// For free(): "ns::Type::name" for "ns::Type<int>::name<char>".
static char *strip_arguments(const char *name)
{
    char *bare = memory_copy_string(name), *out = bare;
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (!depth)
            *out++ = *name;
        depth -= depth && *name == '>';
    }
    *out = '\0';
    return bare;
}

static bool is_constructor(const char *name, const char *last)
{
    size_t size = strlen(last);
    for (const char *at = name; size && (at = strstr(at, last)) && at < last; at++)
        if ((at == name || at[-1] == ':') && at[size] == ':')
            return true;
    return false;
}

static bool only_wraps(const struct profile_index *index, function_id function)
{
    static const char *const patterns[] = {"~*",       "*free",   "*free_", "free_*",  "release",
                                           "dealloc*", "*resize", "*grow",  "*reserve"};
    const struct names *names = &index->profile->names;
    const char *whole = names_text(names, names->functions[function].name);
    AUTO_FREE char *name = strip_arguments(whole);
    const char *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], last, FNM_CASEFOLD) == 0)
            return true;
    return is_constructor(name, last) || wrappers_is_wrapper(index, function);
}

call_id churn_find_owner(struct review *review, const struct analysis *analysis, call_id payer)
{
    const struct role *roles = review->whole_run->roles;
    for (int i = 0; i < MOST_WRAPPERS && payer; i++) {
        call_id caller = charges_find_payer(roles, analysis, analysis->calls->parent[payer]);
        if (!caller || !only_wraps(review->index, analysis_function(analysis, payer)))
            break;
        payer = caller;
    }
    return payer;
}

static struct hot_function *find_step(struct review *review, const struct analysis *analysis,
                                      call_id call, uint32_t *step)
{
    struct hot_function *function =
        review_function_at(review, review->index->site_frames[analysis->calls->site[call]], step);
    return *step == NO_STEP ? NULL : function;
}

// Whether what is passed at `release` may be the result of `request`, or a local variable that
// holds it. A function that resizes a table frees the block of its last call instead.
static bool passes_result(struct hot_function *function, uint32_t request, uint32_t release)
{
    const struct routine *routine = &function->routine;
    AUTO_ARRAY uint32_t *makers = NULL;
    // A wrapper may take a context first.
    register_set wanted = REGISTER_BIT(register_arguments[0]) | REGISTER_BIT(register_arguments[1]);
    for (uint32_t step = release; step-- > 0 && routine->flow[step].flow != FLOW_CALL;) {
        if (routine->steps[step].operation.writes & wanted)
            dataflow_makers(function->flow, dataflow_result(function->flow, step), &makers);
        wanted &= ~routine->steps[step].operation.writes;
    }
    array_each (maker, makers)
        if (*maker == request || (routine->steps[*maker].operation.access.reads &&
                                  dataflow_is_slot(function->flow, *maker)))
            return true;
    return !makers;
}

bool churn_is_paired(struct review *review, const struct analysis *analysis, call_id request,
                     call_id release)
{
    if (!request || !release ||
        analysis_function(analysis, request) != analysis_function(analysis, release))
        return false;
    uint32_t first, second;
    struct hot_function *function = find_step(review, analysis, request, &first);
    if (!function)
        return true;
    // Copies of an inlined function in C may each keep just one of its branches.
    if (function != find_step(review, analysis, release, &second))
        return function->language != LANGUAGE_C;
    return function->routine.steps[first].loop == function->routine.steps[second].loop &&
           (function->language != LANGUAGE_C || passes_result(function, first, second));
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

// Says where the names of generated code are missing or in doubt.
#include "abi/java_agent.h"
#include "base/quantity.h"
#include "views/notices.h"

static const struct flaw {
    size_t fact; // an offset in struct run
    const char *id;
    const char *message;
    const char *remedy;
} flaws[] = {
    {offsetof(struct run, jit_refused), "jit-refused",
     "A file that names generated code was not used: it is a link, is not its process's user's, or "
     "cannot be read.",
     "Remove /tmp/perf-PID.map or jit-PID.dump, so that the runtime can make its own."},
    {offsetof(struct run, jit_damaged), "jit-damaged",
     "A file that names generated code is damaged or too large. Later code has no name, or that "
     "of earlier code at its address.",
     NULL},
    {offsetof(struct run, jit_cut), "jit-cut",
     "A runtime had not written all the names of its code. The newest has no name, or that of "
     "earlier code at its address.",
     "Record until the program exits by itself."},
    {offsetof(struct run, jit_unstamped), "jit-unstamped",
     "A jitdump's stamps are of a clock that dogfish cannot follow, so only the order of its code "
     "is known.",
     "Have the runtime stamp it with CLOCK_MONOTONIC."},
};

static void note_doubt(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    AUTO_FREE uint64_t *weights = NULL;
    uint64_t weight = 0;
    for (function_id id = FIRST_STORED_FUNCTION; id < index->by_function.count; id++) {
        if (!(index->profile->names.functions[id].flags & FUNCTION_DOUBTFUL))
            continue;
        weights = weights ? weights : analysis_self_costs(analysis, &index->by_function);
        weight += weights[id];
    }
    if (weight)
        notices_add(notices, "jit-doubt",
                    memory_format("%s is in generated code whose address was used again at an "
                                  "unknown time. It is named \"OLD or NEW\".",
                                  quantity_share(weight, analysis->total).text),
                    memory_copy_string("A jitdump has the times, as from `node --perf-prof`."));
}

static void note_interpreter(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    const struct names *names = &index->profile->names;
    if (!index->profile->run.runtimes)
        return;
    function_id id = FIRST_STORED_FUNCTION;
    while (id < index->by_function.count &&
           strcmp(names_text(names, names->functions[id].name), JAVA_INTERPRETER) != 0)
        id++;
    if (id >= index->by_function.count)
        return;
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &index->by_function);
    struct cost cost = costs[id];
    if (cost.self > analysis->total / 20)
        notices_add(notices, "java-interpreted",
                    memory_format("%s is in Java methods that the JVM had not compiled yet. They "
                                  "all go by the name " JAVA_INTERPRETER ", as callers too.",
                                  quantity_share(cost.self, analysis->total).text),
                    memory_copy_string("Record a longer run, or leave out its start."));
    else if (cost.total > cost.self)
        notices_add(notices, "java-interpreted",
                    memory_format("%s has callers that are hidden: Java methods that the JVM had "
                                  "not compiled all go by the name " JAVA_INTERPRETER ".",
                                  quantity_share(cost.total - cost.self, analysis->total).text),
                    NULL);
}

void notices_add_generated(const struct analysis *analysis, struct notice **notices)
{
    for (const struct flaw *flaw = flaws; flaw < flaws + COUNT_OF(flaws); flaw++) {
        uint64_t is_set;
        memcpy(&is_set, (const char *)&analysis->index->profile->run + flaw->fact, sizeof is_set);
        if (is_set)
            notices_add(notices, flaw->id, memory_copy_string(flaw->message),
                        flaw->remedy ? memory_copy_string(flaw->remedy) : NULL);
    }
    note_doubt(analysis, notices);
    note_interpreter(analysis, notices);
}

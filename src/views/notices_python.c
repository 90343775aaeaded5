#include "views/notices_python.h"

#include <signal.h>

#include "base/array.h"
#include "base/file.h"
#include "query/python_calls.h"
#include "views/table.h"

enum { MOST_LISTED = 4, LEAST_PARTS = 100 };

static bool has_fact(const struct runtime_facts *facts, const char *id)
{
    array_each (fact, facts->all)
        if (strcmp(fact->runtime, "Python") == 0 && strcmp(fact->id, id) == 0)
            return true;
    return false;
}

static bool may_be_overflow(struct ending ending)
{
    return ending.signal ? ending.signal == SIGSEGV : ending.status != 0;
}

static void note_failure(const struct profile *profile, struct notice **notices)
{
    bool has_failed = may_be_overflow(profile->run.ending);
    array_each (repeat, profile->repeats)
        has_failed |= may_be_overflow(repeat->ending);
    if (has_failed)
        notices_add(notices, "python-recursion",
                    memory_copy_string("If Python raised RecursionError or ran out of stack, that "
                                       "can be dogfish's doing: try --no-runtime-options."),
                    NULL);
}

// A function has a line only if its file defines the name once.
static void note_namesakes(const struct analysis *analysis, struct notice **notices)
{
    const struct profile_index *index = analysis->index;
    const struct names *names = &index->profile->names;
    AUTO_FREE uint32_t *trampolines = python_count_trampolines(index);
    AUTO_FREE struct cost *costs = analysis_costs(analysis, &index->by_function);
    AUTO_ARRAY struct ranked *ranking = NULL;
    for (function_id id = 0; id < index->by_function.count; id++)
        if (trampolines[id] > 1 && !names->functions[id].line &&
            costs[id].total > analysis->total / LEAST_PARTS &&
            !strstr(names_text(names, names->functions[id].file), "<frozen "))
            arrput(ranking, ((struct ranked){id, costs[id].total}));
    if (!ranking)
        return;
    struct table cut = {0};
    table_rank(&cut, ranking, MOST_LISTED);
    struct buffer text = {0};
    buffer_append_string(&text, "Python's functions of one name in one file share a row:");
    array_each (row, ranking)
        buffer_format(&text, "%s %s (%s)", row == ranking ? "" : ",",
                      index->function_names[row->key],
                      file_base_name(names_text(names, names->functions[row->key].file)));
    if (cut.omitted)
        buffer_format(&text, ", and %zu more", cut.omitted);
    buffer_append_string(&text, ".");
    notices_add(notices, "python-namesakes", buffer_take_text(&text),
                memory_copy_string("Their callers may tell them apart, in `--view tree`. Or move "
                                   "each into a `def` with a name of its own."));
}

void notices_add_python(const struct analysis *analysis, const struct runtime_facts *facts,
                        struct notice **notices)
{
    if (has_fact(facts, RUNTIME_FACT_SET))
        note_failure(analysis->index->profile, notices);
    if (has_fact(facts, RUNTIME_FACT_FOUND))
        note_namesakes(analysis, notices);
}

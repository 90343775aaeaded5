// The advice view, and its part of the summary.
#include "advice/rule.h"
#include "base/array.h"
#include "base/quantity.h"
#include "views/advice_rows.h"

enum { SUMMARY_PIECES = 3 };

// `chosen` is by function, or NULL for all advice.
static bool is_about(const struct names *names, const struct advice *advice, const bool *chosen)
{
    for (location_id at = advice->place.location; chosen && at;
         at = names->locations[at].inlined_at)
        if (chosen[names->locations[at].function])
            return true;
    return !chosen;
}

static void add_rows(const struct analysis *analysis, const struct advice *list, const bool *chosen,
                     size_t limit, struct table *table)
{
    array_each (advice, list) {
        if (!is_about(&analysis->index->profile->names, advice, chosen))
            continue;
        if (limit && table_row_count(table) == limit)
            table->omitted++;
        else
            advice_rows_add(table, analysis, advice);
    }
    table->is_cut = table->omitted;
}

static void note_ignored_mining(const struct query *query, struct table *table)
{
    array_each (step, query->mining) {
        if (step->kind == MINING_FOCUS)
            continue;
        notices_add(&table->notices, "advice-mining",
                    memory_copy_string("Advice is about the code as it ran: of the data mining, "
                                       "it follows only --focus."),
                    NULL);
        return;
    }
}

static void note_managed_code(struct advice_reach reach, struct table *table)
{
    if (reach.in_managed_code > reach.time / 10)
        notices_add(&table->notices, "advice-managed",
                    memory_format("%s of the samples are in interpreted or generated code, such as "
                                  "Java, JavaScript or Python. That was not examined: advice on "
                                  "code is only for what was compiled ahead of time.",
                                  quantity_share(reach.in_managed_code, reach.time).text),
                    NULL);
}

static void note_reach(const struct analysis *analysis, struct advice_reach reach,
                       struct table *table)
{
    if (reach.was_crowded)
        notices_add(&table->notices, "advice-crowded",
                    memory_copy_string("The program had to queue for a CPU, which hides idle "
                                       "cores, and contention for locks and atomics."),
                    memory_copy_string("Record it again with cores to spare."));
    if (analysis->index->profile->is_only_names) {
        notices_add(
            &table->notices, "advice-only-names",
            memory_copy_string("The file holds only names, so no machine code was examined."),
            memory_copy_string("`dogfish -- COMMAND` keeps the code too."));
    } else if (!reach.time) {
        notices_add(
            &table->notices, "advice-no-time",
            memory_copy_string("There are no time samples here, so no machine code was examined."),
            profile_samples_time(analysis->index->profile)
                ? NULL
                : memory_copy_string("A time profile has them: `dogfish -- COMMAND`."));
    } else if (reach.in_foreign_code > reach.time / 2) {
        notices_add(&table->notices, "advice-foreign",
                    memory_format(
                        "%s of the samples are in the kernel, system libraries or installed "
                        "programs. Advice is about how your code calls them, and not about theirs.",
                        quantity_share(reach.in_foreign_code, reach.time).text),
                    NULL);
    } else if (!reach.sees_branches && reach.in_managed_code <= reach.time / 2) {
        notices_add(&table->notices, "advice-no-misses",
                    memory_copy_string(
                        "Branches were not judged, as their misses are not in this recording."),
                    memory_copy_string(
                        "Record with --simulate, or with `-e cycles,branch-misses,cache-misses` "
                        "where there are hardware counters."));
    }
}

struct error *view_advice(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    AUTO_FREE bool *chosen = NULL;
    if (request->function)
        TRY(index_match_functions(analysis->index, request->function, &chosen));
    struct advice_reach reach;
    CLEANUP(advice_free) struct advice *list = advice_make_given(analysis, NULL, &reach);
    advice_rows_begin(table, ADVICE_WITH_EVIDENCE);
    add_rows(analysis, list, chosen, request->limit, table);
    note_ignored_mining(analysis->query, table);
    note_managed_code(reach, table);
    note_reach(analysis, reach, table);
    table->explains_no_rows = true;
    table->caption =
        table_row_count(table)
            ? memory_copy_string("Advice, by the most that it could gain. Gains overlap, and do "
                                 "not add up.")
        : analysis->index->profile->is_only_names
            ? memory_copy_string("There is no advice, but most rules need more than this file has.")
        : reach.in_managed_code > reach.time / 2
            ? memory_copy_string("There is no advice, but most of the time is in code that the "
                                 "rules cannot examine.")
            : memory_format("There is no advice%s: no rule found a fix that could save %.0f%% or "
                            "more. The time may still be needless; `--view tree` shows where it "
                            "goes.",
                            chosen ? " on this function" : "", 100 * ADVICE_LEAST_SAVING);
    return NULL;
}

void advice_rows_summarize(const struct view_request *request, const struct balance *balance,
                           struct table *table)
{
    CLEANUP(advice_free) struct advice *list = advice_make_given(request->analysis, balance, NULL);
    struct table *section = table_add_section(table, "advice", false);
    advice_rows_begin(section, ADVICE_BRIEF);
    add_rows(request->analysis, list, NULL, request->is_brief ? SUMMARY_PIECES : request->limit,
             section);
    section->caption = memory_copy_string("Advice (`--view advice` has the evidence):");
}

#include <inttypes.h>

#include "base/file.h"
#include "examine.h"
#include "query/metric.h"

// For free(); NULL if the recording has no such thing.
typedef char *value_maker(const struct profile_index *index, struct dice *dice);

static char *copy_or_null(const char *text)
{
    return text ? memory_copy_string(text) : NULL;
}

// A row of a table that starts with a placeholder, or that placeholder if there is no other.
#define PICK(dice, table) \
    ((table)[arrlenu(table) > 1 ? 1 + dice_roll(dice, arrlenu(table) - 1) : 0])

static char *pick_metric(const struct profile_index *index, struct dice *dice)
{
    AUTO_ARRAY struct metric *metrics = metric_list(index->profile);
    return metrics ? copy_or_null(metrics[dice_roll(dice, arrlenu(metrics))].name) : NULL;
}

static char *pick_function(const struct profile_index *index, struct dice *dice)
{
    return copy_or_null(index->function_names[dice_roll(dice, index->by_function.count)]);
}

static char *pick_library(const struct profile_index *index, struct dice *dice)
{
    return copy_or_null(module_name(&PICK(dice, index->profile->modules)));
}

static char *pick_thread(const struct profile_index *index, struct dice *dice)
{
    return memory_format("%u", PICK(dice, index->profile->threads).tid);
}

static char *pick_process(const struct profile_index *index, struct dice *dice)
{
    return copy_or_null(PICK(dice, index->profile->processes).name);
}

static char *pick_zone(const struct profile_index *index, struct dice *dice)
{
    const struct mark_name *names = index->profile->zones.names;
    return names ? copy_or_null(PICK(dice, names).name) : NULL;
}

static char *pick_time(const struct profile_index *index, struct dice *dice)
{
    return memory_format("%" PRIu64 "ns",
                         index->profile->run.elapsed_ns / (1 + dice_roll(dice, 4)));
}

static char *pick_number(UNUSED const struct profile_index *index, struct dice *dice)
{
    return memory_format("%zu", dice_roll(dice, 3));
}

static const struct choice {
    const char *option;
    value_maker *make_value; // or else `value`
    const char *value;
} choices[] = {
    {"process", pick_process},
    {"thread", pick_thread},
    {"rank", pick_number},
    {"cpu", pick_number},
    {"run", pick_number},
    {"frame", pick_number},
    {"from", pick_time},
    {"to", pick_time},
    {"zone", pick_zone},
    {"no-zone"},
    {"host", NULL, "*"},
    {"heap", NULL, "mappings"},
    {"kind", NULL, "read"},
    {"charge", pick_function},
    {"focus", pick_function},
    {"charge-library", pick_library},
    {"flatten-library", pick_library},
    {"charge-no-debug"},
    {"charge-interpreter"},
    {"collapse-recursion"},
    {"formula", NULL, "share = page-faults / task-clock"},
};

static struct error *apply(const struct choice *choice, const struct profile_index *index,
                           struct dice *dice, struct query *query)
{
    const struct option_row *row = query_options;
    while (row->name && strcmp(row->name, choice->option) != 0)
        row++;
    fuzz_check(row->name);
    AUTO_FREE char *value =
        choice->make_value ? choice->make_value(index, dice) : copy_or_null(choice->value);
    return value || !row->argument ? row->apply(query, value) : NULL;
}

struct error *examine_pick_query(const struct profile_index *index, struct dice *dice,
                                 struct query *query)
{
    if (dice_roll(dice, 2))
        TRY(apply(&(struct choice){"metric", pick_metric}, index, dice, query));
    for (size_t left = dice_roll(dice, 3); left > 0; left--)
        TRY(apply(&choices[dice_roll(dice, COUNT_OF(choices))], index, dice, query));
    return NULL;
}

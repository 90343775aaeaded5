#include "cli/complete_values.h"

#include "base/array.h"
#include "capture/engine.h"
#include "capture/events/catalog.h"
#include "capture/knobs.h"
#include "cli/command.h"
#include "query/event_list.h"
#include "query/metric_names.h"
#include "query/sheet.h"

static void list_engines(struct choice **choices)
{
    choices_add(choices, "auto", NULL);
    for (size_t i = 0; i < engine_type_count; i++)
        choices_add(choices, engine_types[i]->name, NULL);
}

static void list_events(struct choice **choices)
{
    CLEANUP(event_catalog_release) struct event_catalog *catalog = event_catalog_open(NULL);
    CLEANUP(event_entries_free) struct event_entry *entries = event_catalog_search(catalog, "");
    array_each (entry, entries)
        choices_add(choices, entry->name, entry->description);
}

static void list_event_types(struct choice **choices)
{
    for (size_t i = 0; i < EVENT_TYPE_COUNT; i++)
        choices_add(choices, event_types[i].name, event_types[i].plural);
}

static void list_sort_keys(struct choice **choices)
{
    for (size_t i = 0; i < EVENT_SORT_KEY_COUNT; i++)
        choices_add(choices, event_sort_keys[i], NULL);
}

static void list_row_kinds(struct choice **choices)
{
    for (size_t i = 0; i < SHEET_BY_COUNT; i++)
        choices_add(choices, sheet_by_names[i], NULL);
}

static void list_knobs(struct choice **choices)
{
    for (const struct knob *knob = knobs; knob->option.name; knob++)
        choices_add(choices, knob->option.name, knob->option.help);
}

static void list_metrics(struct choice **choices)
{
    AUTO_ARRAY struct metric_name *names = metric_names();
    array_each (name, names)
        choices_add(choices, name->name, name->title);
}

static const struct choice_list lists[] = {
    {"engine", list_engines}, {"events", list_events},    {"metric", list_metrics},
    {"preset", presets_list}, {"type", list_event_types}, {"without", list_knobs},
    {"sort", list_sort_keys}, {"by", list_row_kinds},
};

static void list_words(const char *words, struct choice **choices)
{
    AUTO_FREE char *copy = memory_copy_string(words);
    for (char *rest = copy, *word; (word = strtok_r(rest, " ", &rest));)
        choices_add(choices, word, NULL);
}

bool complete_values_list(const struct option_row *row, struct choice **choices)
{
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (strcmp(row->name, lists[i].option) == 0) {
            lists[i].list(choices);
            return true;
        }
    const struct knob *knob = knob_find(row->name);
    if (knob && knob->choices)
        list_words(knob->choices, choices);
    else if (row == text_or_json_options)
        text_or_json_list(choices);
    return *choices != NULL;
}

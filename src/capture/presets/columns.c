#include "capture/presets/columns.h"

#include "base/array.h"
#include "base/suggest.h"
#include "model/formula_set.h"

// What a recording can have without being asked for it.
static const char *const unlisted[] = {
    INPUT_SECONDS,        INPUT_LINE_BYTES, INPUT_PEAK, EVENT_MEMORY_READ,
    EVENT_MEMORY_WRITTEN, "task-clock",     "samples",  "calls",
};

static void add_events(struct preset_columns *columns, const char *list)
{
    CLEANUP(named_events_free) struct named_event *events = NULL;
    error_free(event_catalog_resolve_list(columns->catalog, list, &events));
    array_each (event, events) {
        const char *colon = strrchr(event->name, ':');
        arrput(columns->names, memory_copy_string(event->name));
        if (colon && event->has_levels)
            arrput(columns->names, memory_copy_text(event->name, (size_t)(colon - event->name)));
    }
    columns->lists_events = true;
}

void preset_columns_init(struct preset_columns *columns, const struct preset_file *file)
{
    *columns = (struct preset_columns){event_catalog_open(NULL)};
    array_each (entry, file->entries)
        if (entry->knob->form == KNOB_EVENTS)
            add_events(columns, entry->value);
    for (size_t i = 0; i < COUNT_OF(unlisted); i++)
        arrput(columns->names, memory_copy_string(unlisted[i]));
    for (size_t i = 0; i < built_in_formula_count; i++) {
        const char *definition = built_in_formulas[i].definition;
        arrput(columns->names, memory_copy_text(definition, strcspn(definition, " ")));
    }
}

static bool has_name(const struct preset_columns *columns, const char *name)
{
    array_each (known, columns->names)
        if (strcasecmp(*known, name) == 0)
            return true;
    return false;
}

static struct error *refuse_unknown(const struct preset_columns *columns,
                                    const struct formula *formula, const struct formula_name *name,
                                    const struct error *of_catalog)
{
    struct error *error =
        formula_error_at(formula, name->offset, "there is no event or formula '%s'", name->text);
    struct suggestion suggestion = {.typed = name->text};
    array_each (known, columns->names)
        suggestion_offer(&suggestion, *known);
    if (!suggestion.best && of_catalog->remedy)
        return error_advise(error, "%s", of_catalog->remedy);
    return suggestion_advise(&suggestion, error, "A formula can use those above it.");
}

static struct error *check_name(struct preset_columns *columns, const struct formula *formula,
                                const struct formula_name *name)
{
    if (has_name(columns, name->text))
        return NULL;
    struct named_event event;
    struct error *unknown = event_catalog_resolve(columns->catalog, name->text, &event);
    if (unknown) {
        struct error *error = refuse_unknown(columns, formula, name, unknown);
        error_free(unknown);
        return error;
    }
    struct error *error = NULL;
    if (strcasecmp(event.name, name->text) != 0)
        error = error_advise(
            formula_error_at(formula, name->offset, "no column is called '%s'", name->text),
            "Did you mean '%s'?", event.name);
    else if (columns->lists_events)
        error = error_advise(
            formula_error_at(formula, name->offset, "the preset does not record '%s'", name->text),
            "Add it to the events.");
    named_event_deinit(&event);
    return error;
}

struct error *preset_columns_define(struct preset_columns *columns, const char *definition)
{
    CLEANUP(formula_deinit) struct formula formula;
    TRY(formula_parse(definition, &formula));
    struct error *error = NULL;
    for (size_t i = 0; !error && i < arrlenu(formula.names); i++)
        error = check_name(columns, &formula, &formula.names[i]);
    arrput(columns->names, memory_copy_string(formula.name));
    return error;
}

void preset_columns_deinit(struct preset_columns *columns)
{
    if (columns->catalog)
        event_catalog_close(columns->catalog);
    array_free_strings(&columns->names);
}

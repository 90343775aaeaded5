// The routes of the preset editor. The text of the file is its whole state: a field of the form
// changes one key in that text, so comments and order survive.
#include "base/text.h"
#include "capture/presets/edit.h"
#include "capture/presets/save.h"
#include "server/routes.h"

enum { MOST_EDITS = 8 * sizeof(knob_set) };

static void write_summary(const struct preset_file *file, struct json *json)
{
    const struct preset *preset = &file->preset;
    struct error *error = preset_file_error(file);
    json_text(json, "name", file->name);
    json_text(json, "title", file->title);
    json_text(json, "help", file->description);
    json_text(json, "kind", preset->kind);
    json_text(json, "path", file->path);
    json_text(json, "error", error ? error->cause : NULL);
    error_free(error);
    json_flag(json, "traces_malloc", preset->traces_malloc);
    const char *simulate = preset_file_value(file, "simulate");
    bool simulates = simulate && strcmp(simulate, "yes") == 0;
    json_open(json, "refused_targets", '[');
    if (preset->traces_malloc || simulates)
        json_text(json, NULL, "process");
    if (preset->traces_malloc || simulates || preset->counts_calls)
        json_text(json, NULL, "everything");
    json_close(json, ']');
}

static void write_entries(const struct preset_file *file, struct json *json)
{
    json_open(json, "entries", '[');
    array_each (entry, file->entries) {
        json_open(json, NULL, '{');
        json_text(json, "key", entry->knob->option.name);
        json_text(json, "value", entry->value);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void route_write_presets(struct json *json)
{
    CLEANUP(preset_list_free) struct preset_file *files = preset_list();
    json_open(json, "presets", '[');
    array_each (file, files) {
        json_open(json, NULL, '{');
        write_summary(file, json);
        write_entries(file, json);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_choices(const struct knob *knob, struct json *json)
{
    AUTO_FREE char *choices = memory_copy_string(knob->choices ? knob->choices : "");
    json_open(json, "choices", '[');
    for (char *rest = choices, *word; (word = strtok_r(rest, " ", &rest));)
        json_text(json, NULL, word);
    for (size_t i = 0; knob == preset_find_key("kind") && i < preset_kind_count; i++)
        json_text(json, NULL, preset_kinds[i].kind);
    json_close(json, ']');
}

static void write_knobs(const struct knob *knob, struct json *json)
{
    static const char *const forms[] = {[KNOB_TEXT] = "text",
                                        [KNOB_CHOICE] = "choice",
                                        [KNOB_LIST] = "list",
                                        [KNOB_EVENTS] = "events",
                                        [KNOB_FORMULAS] = "formulas"};
    for (; knob->option.name; knob++) {
        json_open(json, NULL, '{');
        json_text(json, "key", knob->option.name);
        json_text(json, "section", knob->section);
        json_text(json, "label", knob->label);
        json_text(json, "help", knob->option.help);
        json_text(json, "form", knob->option.argument ? forms[knob->form] : "switch");
        json_text(json, "fallback", knob->fallback);
        json_flag(json, "simple", knob->is_simple);
        write_choices(knob, json);
        json_open(json, "kinds", '[');
        for (size_t i = 0; i < preset_kind_count; i++)
            if (knob_applies_to(knob, preset_kinds[i].kind) &&
                !knob_is_idle_in(knob, preset_kinds[i].kind))
                json_text(json, NULL, preset_kinds[i].kind);
        json_close(json, ']');
        json_close(json, '}');
    }
}

struct error *route_knobs(const struct request *request)
{
    AUTO_FREE char *folder = preset_folder();
    json_text(request->json, "folder", folder);
    json_open(request->json, "rows", '[');
    write_knobs(preset_heading, request->json);
    write_knobs(knobs, request->json);
    json_close(request->json, ']');
    return NULL;
}

static struct error *write_named(const char *name, struct json *json)
{
    AUTO_PRESET_FILE struct preset_file file = {0};
    TRY(preset_open_named(name ? name : "", &file));
    if (!file.text)
        return preset_file_error(&file);
    if (!text_is_utf8(file.text))
        return error_advise(error_new("%s is not in UTF-8, and would lose letters here", file.path),
                            "Convert it, or change it in a text editor.");
    write_summary(&file, json);
    write_entries(&file, json);
    json_text(json, "text", file.text);
    json_text(json, "revision", file.path ? preset_revision_of(&file).text : NULL);
    return NULL;
}

struct error *route_preset(const struct request *request)
{
    return write_named(request_word(request, "name"), request->json);
}

static void write_mistake(const struct preset_mistake *mistake, struct json *json)
{
    json_open(json, NULL, '{');
    json_number(json, "line", mistake->line);
    json_text(json, "key", mistake->knob ? mistake->knob->option.name : NULL);
    json_text(json, "error", mistake->error->cause);
    json_text(json, "remedy", mistake->error->remedy);
    const char *excerpt = mistake->error->excerpt;
    if (excerpt) {
        AUTO_FREE char *before = memory_copy_text(excerpt, mistake->error->spot);
        json_text(json, "before_spot", before);
        json_text(json, "from_spot", excerpt + mistake->error->spot);
    }
    json_close(json, '}');
}

// Applies each `set` to `text`. A value that no file can hold is written to `mistakes`, or is the
// error if that is NULL.
static struct error *edit_text(const struct request *request, struct json *mistakes, char **text)
{
    const char *given = request_text(request, "text");
    *text = memory_copy_string(given ? given : "");
    if (arrlenu(request->parameters) > MOST_EDITS)
        return error_usage("a request may set %d keys at most", MOST_EDITS);
    array_each (parameter, request->parameters) {
        if (strcmp(parameter->name, "set") != 0)
            continue;
        size_t size = strcspn(parameter->value, "=");
        AUTO_FREE char *name = memory_copy_text(parameter->value, size);
        const struct knob *key = preset_find_key(name);
        if (!key || !parameter->value[size])
            return error_usage("set: '%s' is not a key followed by =", name);
        struct error *error = preset_edit(text, key, parameter->value + size + 1);
        if (error && !mistakes)
            return request_blame(name, error);
        if (error)
            write_mistake(&(struct preset_mistake){0, key, error}, mistakes);
        error_free(error);
    }
    return NULL;
}

struct error *route_preset_draft(const struct request *request)
{
    struct json *json = request->json;
    AUTO_FREE char *text = NULL;
    json_open(json, "mistakes", '[');
    TRY(edit_text(request, json, &text));
    AUTO_PRESET_FILE struct preset_file file;
    preset_file_parse("", NULL, (struct bytes){(uint8_t *)text, strlen(text)}, &file);
    array_each (mistake, file.mistakes)
        write_mistake(mistake, json);
    json_close(json, ']');
    json_text(json, "text", text);
    json_text(json, "kind", file.preset.kind);
    write_entries(&file, json);
    const char *name = request_text(request, "new-name");
    struct error *error = name ? preset_check_new_name(name) : NULL;
    json_open(json, "name_mistakes", '[');
    if (error)
        write_mistake(&(struct preset_mistake){.error = error}, json);
    json_close(json, ']');
    error_free(error);
    return NULL;
}

struct error *route_preset_save(const struct request *request)
{
    const char *name = request_text(request, "name");
    AUTO_FREE char *text = NULL;
    TRY(edit_text(request, NULL, &text));
    if (!text_is_utf8(text))
        return error_usage("the text is not in UTF-8");
    TRY(preset_save(name ? name : "", text, request_word(request, "revision")));
    return write_named(name, request->json);
}

#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "capture/presets/built_in.h"
#include "capture/presets/library.h"
#include "cli/command.h"
#include "cli/console.h"

struct settings {
    bool wants_json;
    bool wants_built_in;
    bool wants_keys;
};

static struct error *want_built_in(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->wants_built_in = true;
    return NULL;
}

static struct error *want_keys(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->wants_keys = true;
    return NULL;
}

static const struct option_row options[] = {
    {"built-in", 0, NULL, "print the built-in preset, even if one of yours has its name",
     want_built_in},
    {"keys", 0, NULL, "list the sections and keys that a preset may have", want_keys},
    {0},
};

static void write_keys(const struct knob *keys)
{
    for (const struct knob *key = keys; key->option.name; key++) {
        if (key == keys || strcmp(key->section, key[-1].section) != 0)
            printf("%s[%s]\n", key == preset_heading ? "" : "\n", key->section);
        AUTO_FREE char *setting =
            key->form == KNOB_FORMULAS
                ? memory_copy_string("NAME = FORMULA")
                : memory_format("%s = %s", key->option.name,
                                key->option.argument ? key->option.argument : "yes|no");
        command_write_entry(setting, key->option.help);
    }
}

static void write_entry(const struct preset_file *file)
{
    AUTO_BUFFER struct buffer name = {0};
    AUTO_BUFFER struct buffer help = {0};
    text_append_printable(&name, file->name);
    struct error *error = preset_file_error(file);
    if (error)
        buffer_format(&help, "cannot be used: %s", error->cause);
    else
        buffer_append_string(&help, *file->description ? file->description : file->title);
    if (file->path && preset_built_in_name(file->name))
        buffer_append_string(&help, " (in place of the built-in one)");
    command_write_entry(buffer_text(&name), buffer_text(&help));
    error_free(error);
}

void presets_list(struct choice **choices)
{
    CLEANUP(preset_list_free) struct preset_file *files = preset_list();
    array_each (file, files)
        choices_add(choices, file->name, file->description);
}

void presets_list_built_in(struct choice **choices)
{
    for (size_t i = 0; i < built_in_preset_count; i++) {
        AUTO_PRESET_FILE struct preset_file file = {0};
        error_free(preset_open_built_in(built_in_presets[i].name, &file));
        choices_add(choices, built_in_presets[i].name, file.description);
    }
}

void presets_write_list(void)
{
    CLEANUP(preset_list_free) struct preset_file *files = preset_list();
    AUTO_FREE char *folder = preset_folder();
    puts("Built-in presets:");
    bool has_own = false;
    array_each (file, files) {
        has_own |= file->path != NULL;
        if (!file->path)
            write_entry(file);
    }
    if (!folder)
        return;
    AUTO_BUFFER struct buffer shown = {0};
    text_append_printable(&shown, folder);
    printf(has_own ? "\nYours, in %s:\n" : "\nYours go into %s, as NAME.ini.\n",
           buffer_text(&shown));
    array_each (file, files)
        if (file->path)
            write_entry(file);
}

static void write_json(void)
{
    CLEANUP(preset_list_free) struct preset_file *files = preset_list();
    AUTO_FREE char *folder = preset_folder();
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_text(&json, "folder", folder);
    json_open(&json, "rows", '[');
    array_each (file, files) {
        struct error *error = preset_file_error(file);
        json_open(&json, NULL, '{');
        json_text(&json, "name", file->name);
        json_text(&json, "title", file->title);
        json_text(&json, "description", file->description);
        json_text(&json, "kind", file->preset.kind);
        json_text(&json, "path", file->path);
        json_text(&json, "error", error ? error->cause : NULL);
        json_close(&json, '}');
        error_free(error);
    }
    printf("%s]}\n", buffer_text(&text));
}

// A terminal gets no control characters from the file, and anything else gets its very bytes.
static void write_file(const struct preset_file *file)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(file->text, stdout);
        return;
    }
    array_each (line, file->lines) {
        AUTO_FREE char *text = memory_copy_text(file->text + line->start, line->end - line->start);
        AUTO_BUFFER struct buffer shown = {0};
        text_append_printable(&shown, text);
        puts(buffer_text(&shown));
    }
}

// Reports every mistake but the last, which it returns.
static struct error *print_preset(const char *name, bool wants_built_in)
{
    AUTO_PRESET_FILE struct preset_file file = {0};
    TRY((wants_built_in ? preset_open_built_in : preset_open)(name, &file));
    struct error *error = NULL;
    array_each (mistake, file.mistakes) {
        if (error)
            console_report(error);
        error = preset_mistake_error(&file, mistake);
        error->is_usage = false;
    }
    if (!error)
        write_file(&file);
    return error;
}

static int run(char **arguments)
{
    struct settings settings = {0};
    const char *name = NULL;
    struct error *error = command_parse_one(&presets_command, arguments, &settings, &name);
    if (error)
        return console_finish(error);
    if ((name != NULL) + settings.wants_json + settings.wants_keys > 1)
        error = error_advise(error_usage("a preset, --keys and --format json do not go together"),
                             "Give one of them.");
    else if (name)
        error = print_preset(name, settings.wants_built_in);
    else if (settings.wants_built_in)
        error = error_advise(error_usage("--built-in needs a preset's name"),
                             "`dogfish presets` lists them.");
    else if (settings.wants_json)
        write_json();
    else if (!settings.wants_keys)
        presets_write_list();
    if (!error && settings.wants_keys) {
        write_keys(preset_heading);
        write_keys(knobs);
    }
    return console_finish(error);
}

const struct command presets_command = {
    .name = "presets",
    .summary = "List the presets, or check and print one",
    .usage = "[OPTION...] [NAME | FILE]",
    .groups = {{"Options", options},
               {"For the list", text_or_json_options, offsetof(struct settings, wants_json)}},
    .choices = {{NULL, presets_list}},
    .examples = "  dogfish presets\n"
                "  dogfish presets wall > ~/.config/dogfish/presets/mine.ini\n"
                "  dogfish presets ./team.ini\n",
    .run = run,
};

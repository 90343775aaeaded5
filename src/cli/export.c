#include "formats/export.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/input.h"

struct settings {
    struct input input;
    const struct export_format *format;
    const char *output_path;
    struct export_options options;
};

static struct error *set_format(void *settings, const char *value)
{
    size_t choice;
    TRY(suggest_choose("format", value, export_formats, export_format_count, sizeof *export_formats,
                       &choice));
    ((struct settings *)settings)->format = &export_formats[choice];
    return NULL;
}

static struct error *set_output(void *settings, const char *value)
{
    ((struct settings *)settings)->output_path = strcmp(value, "-") == 0 ? NULL : value;
    return NULL;
}

static struct error *show_processes(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->options.shows_processes = true;
    return NULL;
}

static struct error *show_threads(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->options.shows_threads = true;
    return NULL;
}

static const struct option_row options[] = {
    {"format", 0, "FORMAT", "one of the formats below", set_format},
    {"output", 'o', "FILE", "write here, not to standard output", set_output},
    {"process-frames", 0, NULL, "start each stack with its process", show_processes},
    {"thread-frames", 0, NULL, "start each stack with its thread", show_threads},
    {0},
};

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static struct error *export(struct settings *settings, char **arguments)
{
    const char *path;
    TRY(command_parse_one(&export_command, arguments, settings, &path));
    if (!settings->format)
        return error_advise(error_usage("export needs a format"), "Try `--format folded`.");
    settings->input.options.code = CODE_OF_NONE;
    TRY(input_open(&settings->input, path));
    const char *output_path = settings->output_path;
    if (output_path && is_same_file(output_path, settings->input.recording.path))
        return error_advise(error_usage("%s is the recording itself", output_path),
                            "Give -o another name.");
    FILE *out = output_path ? fopen(output_path, "we") : stdout;
    if (!out)
        return error_advise(error_from_errno(errno, "cannot create %s", output_path),
                            "Give a file in a folder that you can write to.");
    settings->options.progress = isatty(fileno(out)) ? NULL : console_start_progress();
    settings->format->write(&settings->input.analysis, &settings->options, out);
    struct error *error = console_check_written(out, output_path ? output_path : "standard output");
    if (output_path)
        fclose(out);
    console_end_progress();
    notices_add_symbols(&settings->input.analysis, NULL, &settings->input.notices);
    render_notices_text(settings->input.notices, console_terminal(stderr), stderr);
    return error;
}

static int run(char **arguments)
{
    struct settings settings = {0};
    int status = console_finish(export(&settings, arguments));
    input_close(&settings.input);
    return status;
}

static void write_choices(void)
{
    puts("\nFormats:");
    for (size_t i = 0; i < export_format_count; i++)
        command_write_entry(export_formats[i].name, export_formats[i].help);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a recording's stacks for another tool",
    .usage = "[FILE] --format FORMAT [OPTION...]",
    .groups = {{"Options", options},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct settings, input.query)},
               {"Names", input_options, offsetof(struct settings, input)}},
    .write_choices = write_choices,
    .examples = "  dogfish export --format folded | flamegraph.pl > flames.svg\n"
                "  dogfish export run.dogfish --format folded --thread-frames -o run.txt\n",
    .run = run,
};

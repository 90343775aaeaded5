#include "formats/exports/export.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/suggest.h"
#include "capture/output.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/export_pages.h"
#include "cli/input.h"

static const struct export_format *const formats[] = {
    &html_export,
    &svg_export,
#define EXPORT(format) &(format),
#include "formats/exports/export_list.h"
#undef EXPORT
};

const struct export_format *const *export_list_formats(size_t *count)
{
    *count = COUNT_OF(formats);
    return formats;
}

struct settings {
    struct input input;
    const struct export_format *format;
    const char *output_path;
    struct export_options options;
    struct buffer message;
};

static struct error *set_format(void *settings, const char *value)
{
    const char *names[COUNT_OF(formats)];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        names[i] = formats[i]->name;
    size_t choice;
    TRY(suggest_choose("format", value, names, COUNT_OF(names), sizeof *names, &choice));
    ((struct settings *)settings)->format = formats[choice];
    return NULL;
}

static struct error *set_output(void *settings, const char *value)
{
    ((struct settings *)settings)->output_path = output_is_standard(value) ? NULL : value;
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

static struct error *omit_source(void *settings, UNUSED const char *value)
{
    ((struct settings *)settings)->options.omits_source = true;
    return NULL;
}

static struct error *add_source_rule(void *settings, const char *value)
{
    return source_map_add(&((struct settings *)settings)->options.source_map, value);
}

static const struct option_row options[] = {
    {"format", 0, "FORMAT", "one of the formats below", set_format},
    {"output", 'o', "FILE", "write here, not to standard output", set_output},
    {"process-frames", 0, NULL, "start each stack with its process", show_processes},
    {"thread-frames", 0, NULL, "start each stack with its thread", show_threads},
    {"no-source", 0, NULL, "leave source code out of html", omit_source},
    {"source-map", 0, "OLD=NEW",
     "for html: source that was in folder OLD is now in NEW; repeatable", add_source_rule},
    {0},
};

static struct error *write_to(struct settings *settings, int descriptor, FILE *out,
                              const char *name)
{
    settings->options.progress = isatty(descriptor) ? NULL : console_start_progress();
    struct error *error =
        settings->format->write(&settings->input.analysis, &settings->options, out);
    console_end_progress();
    return error ? error : console_check_written(out, name);
}

static struct error *write_output(struct settings *settings)
{
    const char *path = settings->output_path;
    if (!path)
        return write_to(settings, STDOUT_FILENO, stdout, "standard output");
    CLEANUP(output_close) struct output output;
    TRY(output_open_any(path, &output));
    FILE *out;
    TRY(output_open_stream(&output, &out));
    struct error *error = write_to(settings, output.descriptor, out, path);
    fclose(out);
    return error ? error : output_keep(&output);
}

static struct error *export(struct settings *settings, char **arguments)
{
    const char *path;
    TRY(command_parse_one(&export_command, arguments, settings, &path));
    const struct export_format *format = settings->format;
    if (!format)
        return error_advise(error_usage("export needs a format"),
                            "Try `--format html`, or see `dogfish export --help`.");
    if (format->is_binary && !settings->output_path && isatty(STDOUT_FILENO))
        return error_advise(
            error_usage("%s is not text, and would garble the terminal", format->name),
            "Give `-o FILE`, or a pipe.");
    TRY(format->check ? format->check(&settings->options) : NULL);
    struct input *input = &settings->input;
    input->options.code = format->shows_code ? CODE_OF_ALL : CODE_OF_NONE;
    TRY(input_open(input, path));
    if (settings->output_path && file_paths_are_same(settings->output_path, input->recording.path))
        return error_advise(error_usage("%s is the recording itself", settings->output_path),
                            "Give -o another name.");
    if (settings->options.shows_processes || settings->options.shows_threads)
        TRY(filter_require_threads(&input->recording.profile));
    notices_add_symbols(&input->analysis, NULL, &input->notices);
    array_each (notice, input->notices)
        arrput(settings->options.remarks, memory_copy_string(notice->message));
    settings->options.message = &settings->message;
    TRY(write_output(settings));
    render_notices_text(input->notices, console_terminal(stderr), stderr);
    if (settings->message.size)
        render_paragraph(buffer_text(&settings->message), 0, 0, console_terminal(stderr), stderr);
    return NULL;
}

static int run(char **arguments)
{
    signal(SIGXFSZ, SIG_IGN);
    struct settings settings = {0};
    int status = console_finish(export(&settings, arguments));
    array_free_strings(&settings.options.remarks);
    buffer_deinit(&settings.message);
    source_map_free(&settings.options.source_map);
    input_close(&settings.input);
    return status;
}

static void list_formats(struct choice **choices)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        choices_add(choices, formats[i]->name, formats[i]->help);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write a recording's stacks for another tool",
    .usage = "[FILE] --format FORMAT [OPTION...]",
    .groups = {{"Options", options},
               {"Query (data mining applies in the order given)", query_options,
                offsetof(struct settings, input.query)},
               {"Names", input_options, offsetof(struct settings, input)}},
    .choices = {{"format", list_formats, "Formats"}},
    .examples = "  dogfish export --format html -o profile.html\n"
                "  dogfish export --format svg --focus solve -o flames.svg\n"
                "  dogfish export run.dogfish --format folded --thread-frames -o run.txt\n",
    .run = run,
};

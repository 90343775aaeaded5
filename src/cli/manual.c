#include "cli/manual.h"

#include <errno.h>

#include "base/array.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/roff.h"

struct entry {
    const char *name;
    const char *help;
};

static const struct entry general_options[] = {
    {"-h, --help", "list the subcommands; after a subcommand, its options and examples"},
    {"--version", "print the version, the formats that it reads, and its optional parts"},
    {0},
};

static const struct entry exit_statuses[] = {
    {"0", "success"},
    {"1", "failure"},
    {"2", "wrong usage"},
    {"3", "`diff` or `compare` found a rise beyond --fail-above"},
    {0},
};

static const struct entry launching_exit_statuses[] = {
    {"125", "dogfish itself failed"},
    {"126", "the command cannot be run"},
    {"127", "the command was not found"},
    {"128+N", "signal N ended the command"},
    {0},
};

static const struct entry variables[] = {
    {"BROWSER", "what `dogfish view` opens its address with"},
    {"COLUMNS", "the width of text, in place of the terminal's"},
    {"DEBUGINFOD_URLS", "the servers to ask for debug files; without it, none is asked"},
    {"DOGFISH_EDITOR", "what the viewer's Edit opens, in place of $VISUAL and $EDITOR"},
    {"DOGFISH_LINK_TIMEOUT", "how long a host of --host may be silent, such as 2m"},
    {"NO_COLOR", "turns colours off"},
    {"XDG_CONFIG_HOME, XDG_CACHE_HOME", "stand for ~/.config and ~/.cache"},
    {0},
};

static const struct entry files[] = {
    {"~/.config/dogfish/presets/NAME.ini", "your own presets"},
    {"~/.cache/dogfish", "the peak memory bandwidth, and on a host the recorder that was sent"},
    {0},
};

static void write_entries(const struct entry *entries, FILE *out)
{
    for (const struct entry *entry = entries; entry->name; entry++)
        roff_entry(entry->name, NULL, entry->help, out);
}

static void write_options(const struct command *command, FILE *out)
{
    roff_section("Options", out);
    for (const struct option_group *group = command->groups; command_has_group(command, group);
         group++) {
        if (group > command->groups || strcmp(group->title, "Options") != 0)
            roff_subsection(strcmp(group->title, "Options") ? group->title : "General", out);
        for (const struct option_row *row = group->rows; row->name;
             row = command_next_option(group, row)) {
            AUTO_FREE char *flags = command_spell_option(row);
            roff_entry(flags, row->argument, row->help, out);
        }
    }
}

static void write_choices(const struct choice_list *list, FILE *out)
{
    AUTO_CHOICES struct choice *choices = NULL;
    list->list(&choices);
    roff_section(list->title, out);
    array_each (choice, choices)
        roff_entry(choice->name, NULL, choice->help, out);
}

static void write_command_page(const struct command *command, FILE *out)
{
    roff_section("Synopsis", out);
    roff_synopsis(command->name, command->usage, out);
    roff_section("Description", out);
    AUTO_FREE char *description = memory_format("%s.", command->summary);
    roff_text(description, out);
    if (command->note)
        roff_paragraph(command->note, out);
    write_options(command, out);
    for (size_t i = 0; i < MAX_CHOICE_LISTS; i++)
        if (command->choices[i].title)
            write_choices(&command->choices[i], out);
    roff_section("Exit status", out);
    if (command->takes_command)
        roff_text("That of the command that was run, or one of these:", out);
    write_entries(command->takes_command ? launching_exit_statuses : exit_statuses, out);
    roff_section("Examples", out);
    roff_examples(command->examples, out);
    roff_section("See also", out);
    fputs(".BR dogfish (1)\n", out);
}

static void write_main_page(FILE *out)
{
    roff_section("Synopsis", out);
    roff_synopsis(NULL, OVERVIEW_USAGE_RECORD, out);
    fputs(".br\n", out);
    roff_synopsis(NULL, OVERVIEW_USAGE_OTHER, out);
    roff_section("Description", out);
    roff_text(overview_description, out);
    roff_section("Subcommands", out);
    roff_text("Each has a page of its own, as in `man dogfish-record`.", out);
    for (size_t i = 0; i < command_count; i++)
        roff_entry(commands[i]->name, NULL, commands[i]->summary, out);
    roff_section("Options", out);
    write_entries(general_options, out);
    roff_section("Environment", out);
    write_entries(variables, out);
    roff_section("Files", out);
    write_entries(files, out);
    roff_section("Exit status", out);
    write_entries(exit_statuses, out);
    roff_paragraph("The first form, `record` and `stat` exit with the status of the "
                   "command that they ran, or with one of these:",
                   out);
    write_entries(launching_exit_statuses, out);
    roff_section("Examples", out);
    roff_examples(overview_examples, out);
    roff_section("See also", out);
    for (size_t i = 0; i < command_count; i++)
        fprintf(out, ".BR dogfish\\-%s (1)%s\n", commands[i]->name,
                i + 1 < command_count ? "," : "");
    roff_paragraph("The guides are installed in share/doc/dogfish, under /usr for the package.",
                   out);
}

// Without a command, the main page.
static struct error *write_page(const char *folder, const char *date, const struct command *command)
{
    AUTO_FREE char *name =
        command ? memory_format("dogfish-%s", command->name) : memory_copy_string("dogfish");
    AUTO_FREE char *path = memory_format("%s/%s.1", folder, name);
    FILE *out = fopen(path, "we");
    if (!out)
        return error_from_errno(errno, "cannot create %s", path);
    roff_heading(name, command ? command->summary : "Find where a program's time goes", date, out);
    if (command)
        write_command_page(command, out);
    else
        write_main_page(out);
    struct error *error = console_check_written(out, path);
    fclose(out);
    return error;
}

int manual_write(char **arguments)
{
    if (!arguments[0] || !arguments[1] || arguments[2])
        return console_finish(error_usage(MANUAL_FLAG " needs a folder and a date"));
    struct error *error = write_page(arguments[0], arguments[1], NULL);
    for (size_t i = 0; !error && i < command_count; i++)
        error = write_page(arguments[0], arguments[1], commands[i]);
    return console_finish(error);
}

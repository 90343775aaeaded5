#include "base/suggest.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/serve_desk.h"
#include "cli/version.h"

static const struct command *const commands[] = {
    &record_command, &report_command,  &annotate_command, &view_command,
    &diff_command,   &compare_command, &merge_command,    &export_command,
    &info_command,   &stat_command,    &events_command,   &ctl_command,
    &hosts_command,  &presets_command, &doctor_command,   &bandwidth_command,
};

static void write_help(void)
{
    puts("Usage: dogfish [RECORD OPTION...] -- COMMAND...\n"
         "       dogfish SUBCOMMAND [OPTION...]\n\n"
         "Dogfish tells you where a program's time goes. The first form records a command,\n"
         "prints a summary and saves the recording.\n\n"
         "Subcommands (each has its own --help):");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        command_write_entry(commands[i]->name, commands[i]->summary);
    puts("\nExamples:\n"
         "  dogfish -- ./solver input.dat\n"
         "  dogfish -p 1234 --duration 5\n"
         "  dogfish report --view tree");
}

static struct error *find_command(const char *name, const struct command **command)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        *command = commands[i];
        if (strcmp(name, commands[i]->name) == 0)
            return NULL;
        suggestion_offer(&suggestion, commands[i]->name);
    }
    AUTO_BUFFER struct buffer remedy = {0};
    buffer_append_string(&remedy, "To profile a program, write `dogfish -- ");
    text_append_shell_word(&remedy, name);
    buffer_append_string(&remedy, "`.");
    return suggestion_advise(&suggestion, error_usage("there is no subcommand '%s'", name),
                             buffer_text(&remedy));
}

int main(int count, char **arguments)
{
    console_fill_descriptors();
    const char *first = count > 1 ? arguments[1] : "help";
    bool wants_help = !strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h");
    if (wants_help && count <= 2) {
        write_help();
        return count > 1 ? console_finish(NULL) : EXIT_USAGE;
    }
    if (strcmp(first, "--version") == 0) {
        version_write();
        return console_finish(NULL);
    }
    if (strcmp(first, BOOTSTRAP_FLAG) == 0)
        return serve_desk(arguments + 2);
    if (first[0] == '-' && !wants_help)
        return record_and_summarize(arguments + 1);

    const struct command *command;
    struct error *error = find_command(wants_help ? arguments[2] : first, &command);
    if (!error && !wants_help)
        return command->run(arguments + 2);
    if (!error)
        command_write_help(command);
    return console_finish(error);
}

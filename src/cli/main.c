#include "base/suggest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/console.h"
#include "cli/manual.h"
#include "cli/serve_desk.h"
#include "cli/version.h"

// For other programs, and so not in the help.
static const struct {
    const char *flag;
    int (*run)(char **arguments);
} services[] = {
    {BOOTSTRAP_FLAG, serve_desk},
    {COMPLETE_FLAG, complete_words},
    {MANUAL_FLAG, manual_write},
};

static void write_help(void)
{
    printf("Usage: dogfish " OVERVIEW_USAGE_RECORD "\n"
           "       dogfish " OVERVIEW_USAGE_OTHER "\n\n"
           "%s\n\nSubcommands (each has its own --help):\n",
           overview_description);
    for (size_t i = 0; i < command_count; i++)
        command_write_entry(commands[i]->name, commands[i]->summary);
    printf("\nExamples:\n%s", overview_examples);
}

static struct error *refuse_command(const char *name)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < command_count; i++)
        suggestion_offer(&suggestion, commands[i]->name);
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
    for (size_t i = 0; i < COUNT_OF(services); i++)
        if (strcmp(first, services[i].flag) == 0)
            return services[i].run(arguments + 2);
    if (first[0] == '-' && !wants_help)
        return record_and_summarize(arguments + 1);

    const char *name = wants_help ? arguments[2] : first;
    const struct command *command = commands_find(name);
    if (!command)
        return console_finish(refuse_command(name));
    if (!wants_help)
        return command->run(arguments + 2);
    command_write_help(command);
    return console_finish(NULL);
}

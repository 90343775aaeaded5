#include "cli/commands.h"

#include <string.h>

const char overview_description[] =
    "Dogfish tells you where a program's time goes. The first form records a command,\n"
    "prints a summary and saves the recording.";

const char overview_examples[] = "  dogfish -- ./solver input.dat\n"
                                 "  dogfish -p 1234 --duration 5\n"
                                 "  dogfish report --view tree\n";

const struct command *const commands[] = {
    &record_command, &report_command,  &annotate_command, &view_command,
    &diff_command,   &compare_command, &merge_command,    &export_command,
    &info_command,   &stat_command,    &events_command,   &ctl_command,
    &hosts_command,  &presets_command, &doctor_command,   &bandwidth_command,
};
const size_t command_count = COUNT_OF(commands);

const struct command *commands_find(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

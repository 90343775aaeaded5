// dogfish-recorder: what a host needs of dogfish in order to be recorded.
#include <string.h>

#include "base/version.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/serve_desk.h"

static const struct command *const commands[] = {&record_command, &ctl_command};

int main(int count, char **arguments)
{
    console_fill_descriptors();
    const char *first = count > 1 ? arguments[1] : "";
    if (strcmp(first, "--version") == 0) {
        printf("dogfish %s\n", dogfish_version);
        return console_finish(NULL);
    }
    if (strcmp(first, BOOTSTRAP_FLAG) == 0)
        return serve_desk(arguments + 2);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(first, commands[i]->name) == 0)
            return commands[i]->run(arguments + 2);
    return console_finish(
        error_advise(error_usage("dogfish-recorder has only the subcommands record and ctl"),
                     "Copy the recording to a machine that has dogfish, and read it there."));
}

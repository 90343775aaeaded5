#include "base/suggest.h"
#include "base/text.h"
#include "capture/control.h"
#include "cli/command.h"
#include "cli/console.h"

static const struct action {
    const char *name;
    enum control_request request;
    const char *help;
} actions[] = {
    {"start", CONTROL_START, "start sampling, or go on with it in the same file"},
    {"stop", CONTROL_STOP, "pause sampling, and make the file ready to open"},
    {"toggle", CONTROL_TOGGLE, "whichever of those applies: the one for a hotkey"},
    {"save", CONTROL_SAVE, "with `record --last`: save the last stretch to a new file, and go on"},
    {"finish", CONTROL_FINISH, "end the recording; a command runs on"},
};

static struct error *set_pid(void *pid, const char *value)
{
    uint64_t number;
    TRY(option_number(value, 1, INT32_MAX, &number));
    *(uint32_t *)pid = (uint32_t)number;
    return NULL;
}

static const struct option_row options[] = {
    {"pid", 'p', "PID",
     "the recorder's pid (default: your newest that was started --paused, or else your newest)",
     set_pid},
    {0},
};

static void list_actions(struct choice **choices)
{
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        choices_add(choices, actions[i].name, actions[i].help);
}

static void describe(const struct control_reply *reply, bool is_finished, struct buffer *line)
{
    if (reply->has_saved) {
        buffer_append_string(line, "Saved: ");
        text_append_printable(line, reply->path);
        return;
    }
    buffer_append_string(line, is_finished          ? "Finished: "
                               : reply->is_sampling ? "Recording: "
                                                    : "Paused: ");
    text_append_printable(line, reply->path);
    if (!reply->has_sampled)
        buffer_append_string(line, " has no samples, as sampling was never started");
    else if (!reply->is_sampling)
        buffer_append_string(line,
                             reply->is_complete ? " is ready to open" : " is not yet complete");
}

static struct error *steer(char **arguments)
{
    uint32_t pid = 0;
    const char *word = NULL;
    TRY(command_parse_one(&ctl_command, arguments, &pid, &word));
    if (!word)
        return error_advise(error_usage("ctl needs an action"),
                            "Give one of start, stop, toggle, save and finish.");
    size_t choice;
    TRY(suggest_choose("action", word, actions, COUNT_OF(actions), sizeof *actions, &choice));
    size_t count = 1;
    if (!pid)
        TRY(control_choose(&pid, &count));
    struct control_reply reply;
    TRY(control_send(pid, actions[choice].request, &reply));
    if (actions[choice].request == CONTROL_SAVE && !reply.has_saved) {
        free(reply.path);
        return error_advise(
            error_new("recorder %u saved nothing", pid),
            "Only one that was started with --last can; if this one was, it has printed why. For "
            "any other, `dogfish ctl stop` makes its file ready to open.");
    }

    AUTO_BUFFER struct buffer line = {0};
    describe(&reply, actions[choice].request == CONTROL_FINISH, &line);
    if (count > 1)
        buffer_format(&line, " (recorder %u, the newest%s of %zu; --pid picks another)", pid,
                      reply.was_started_paused ? " started --paused" : "", count);
    puts(buffer_text(&line));
    free(reply.path);
    return NULL;
}

static int run(char **arguments)
{
    return console_finish(steer(arguments));
}

const struct command ctl_command = {
    .name = "ctl",
    .summary = "Start, pause or finish a running recorder",
    .usage = "start|stop|toggle|save|finish [--pid PID]",
    .groups = {{"Options", options}},
    .choices = {{NULL, list_actions, "Actions"}},
    .examples = "  dogfish record --paused -- ./game &\n"
                "  dogfish ctl toggle\n"
                "  dogfish ctl finish --pid $!\n",
    .run = run,
};

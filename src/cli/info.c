#include "views/info.h"

#include "cli/command.h"
#include "cli/console.h"
#include "cli/input.h"

struct settings {
    struct input input;
    bool wants_json;
};

static struct error *show(struct settings *settings, char **arguments)
{
    const char *path;
    TRY(command_parse_one(&info_command, arguments, settings, &path));
    struct input *input = &settings->input;
    input->options.code = CODE_OF_NONE;
    TRY(input_open(input, path));
    if (!settings->wants_json) {
        info_write_text(&input->recording, input->notices, console_terminal(stdout), stdout);
        return NULL;
    }
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    info_write_json(&input->recording, input->notices, &json);
    json_close(&json, '}');
    puts(buffer_text(&text));
    return NULL;
}

static int run(char **arguments)
{
    struct settings settings = {0};
    int status = console_finish(show(&settings, arguments));
    input_close(&settings.input);
    return status;
}

const struct command info_command = {
    .name = "info",
    .summary = "Say what was recorded, where, and how well",
    .usage = "[FILE] [--format json]",
    .groups = {{"Options", text_or_json_options, offsetof(struct settings, wants_json)},
               {"Names", input_options, offsetof(struct settings, input)}},
    .examples = "  dogfish info\n"
                "  dogfish info run.dogfish --format json | jq .lost\n",
    .run = run,
};

#include "base/array.h"
#include "cli/command.h"
#include "cli/console.h"
#include "remote/checkup.h"

enum { RESULT_WIDTH = 9, NAME_WIDTH = 15, DETAIL_COLUMN = RESULT_WIDTH + NAME_WIDTH };

static const struct {
    const char *word;
    enum colour colour;
} results[] = {
    [CHECK_WORKS] = {"ok", COLOUR_GOOD},
    [CHECK_LIMITED] = {"limited", COLOUR_WARNING},
    [CHECK_FAILS] = {"fails", COLOUR_KERNEL},
};

static void write_text(const struct check *checks)
{
    struct terminal terminal = console_terminal(stdout);
    array_each (check, checks) {
        printf("%s%-*s%s%-*s", render_colour(terminal, results[check->result].colour), RESULT_WIDTH,
               results[check->result].word, render_colour(terminal, COLOUR_PLAIN), NAME_WIDTH,
               check->name);
        render_paragraph(check->detail, DETAIL_COLUMN, DETAIL_COLUMN, terminal, stdout);
        if (check->remedy) {
            printf("%*s", DETAIL_COLUMN, "");
            render_paragraph(check->remedy, DETAIL_COLUMN, DETAIL_COLUMN, terminal, stdout);
        }
    }
}

static void write_json(const struct check *checks)
{
    AUTO_BUFFER struct buffer text = {0};
    struct json json = {&text};
    json_open(&json, NULL, '{');
    json_open(&json, "rows", '[');
    array_each (check, checks) {
        json_open(&json, NULL, '{');
        json_text(&json, "name", check->name);
        json_text(&json, "result", results[check->result].word);
        json_text(&json, "detail", check->detail);
        json_text(&json, "remedy", check->remedy);
        json_close(&json, '}');
    }
    printf("%s]}\n", buffer_text(&text));
}

static int run(char **arguments)
{
    bool wants_json = false;
    struct error *error = command_parse_one(&doctor_command, arguments, &wants_json, NULL);
    if (error)
        return console_finish(error);
    CLEANUP(checkup_free) struct check *checks = checkup_run();
    checkup_add_remote(&checks);
    (wants_json ? write_json : write_text)(checks);
    int status = console_finish(NULL);
    array_each (check, checks)
        status = check->result == CHECK_FAILS ? EXIT_FAILURE : status;
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Say what works on this machine, and how to get the rest",
    .usage = "[--format json]",
    .groups = {{"Options", text_or_json_options}},
    .examples = "  dogfish doctor\n"
                "  sudo dogfish doctor\n",
    .run = run,
};

#include "cli/complete.h"

#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/complete_values.h"
#include "cli/console.h"

// How a value completes, by the name that the help gives it.
struct placeholder {
    const char *argument;
    const char *kind; // what the shell adds by itself
    bool is_list;
};

static const struct placeholder placeholders[] = {
    {"FILE", "files"},        {"NAME|FILE", "files"},   {"PATH", "files"},
    {"DIR", "folders"},       {"PID", "pids"},          {"PID[,PID]", "pids", true},
    {"USER", "users"},        {"[USER@]HOST", "hosts"}, {"LIST", "none", true},
    {"EVENTS", "none", true}, {"KEYS", "none", true},   {"ROW", "none", true},
};

static struct placeholder find_placeholder(const char *argument)
{
    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        if (strcmp(argument, placeholders[i].argument) == 0)
            return placeholders[i];
    return (struct placeholder){argument, "none"};
}

// Prints the choices that continue `word` after its first `kept` bytes.
static void answer(const char *kind, const char *word, size_t kept, struct choice *choices)
{
    printf("%s %.*s\n", kind, (int)kept, word);
    array_each (choice, choices) {
        AUTO_BUFFER struct buffer name = {0};
        AUTO_BUFFER struct buffer help = {0};
        if (strncasecmp(choice->name, word + kept, strlen(word + kept)) != 0)
            continue;
        text_append_printable(&name, choice->name);
        text_append_printable(&help, choice->help);
        printf("%s\t%s\n", buffer_text(&name), buffer_text(&help));
    }
}

static choice_lister *find_own_lister(const struct command *command, const char *option)
{
    for (size_t i = 0; i < MAX_CHOICE_LISTS && command->choices[i].list; i++) {
        const char *own = command->choices[i].option;
        if (own && option ? strcmp(own, option) == 0 : own == option)
            return command->choices[i].list;
    }
    return NULL;
}

// The value starts at `word + start`.
static void complete_value(const struct command *command, const struct option_row *row,
                           const char *word, size_t start)
{
    struct placeholder placeholder = find_placeholder(row->argument);
    AUTO_CHOICES struct choice *choices = NULL;
    choice_lister *own = find_own_lister(command, row->name);
    if (!complete_values_list(row, &choices) && own)
        own(&choices);
    const char *comma = placeholder.is_list ? strrchr(word + start, ',') : NULL;
    answer(placeholder.kind, word, comma ? (size_t)(comma + 1 - word) : start, choices);
}

static void list_options(const struct command *command, struct choice **choices)
{
    for (const struct option_group *group = command->groups; command_has_group(command, group);
         group++)
        for (const struct option_row *row = group->rows; row->name;
             row = command_next_option(group, row)) {
            AUTO_FREE char *flag = memory_format("--%s", row->name);
            choices_add(choices, flag, row->help);
        }
    choices_add(choices, "--help", "show the options, with examples");
}

// The option that a word such as "--name=value" or "-l" starts with, if that takes a value.
static const struct option_row *find_valued(const struct command *command, const char *word)
{
    AUTO_FREE char *name = memory_copy_text(word, command_option_size(word));
    const struct option_row *row = command_find_option(command, name);
    return row && row->argument ? row : NULL;
}

static void complete_option(const struct command *command, const char *word, bool is_first)
{
    const struct option_row *row = strchr(word, '=') ? find_valued(command, word) : NULL;
    if (row) {
        complete_value(command, row, word, strcspn(word, "=") + 1);
        return;
    }
    AUTO_CHOICES struct choice *choices = NULL;
    if (command->takes_command)
        choices_add(&choices, "--", "a command follows");
    list_options(command, &choices);
    if (is_first)
        choices_add(&choices, "--version", "show the version");
    answer("none", word, 0, choices);
}

static void complete_operand(const struct command *command, const char *word)
{
    AUTO_CHOICES struct choice *choices = NULL;
    choice_lister *own = find_own_lister(command, NULL);
    if (own)
        own(&choices);
    bool takes_files = strstr(command->usage, "FILE") || strstr(command->usage, "BEFORE");
    if (!own && !takes_files)
        list_options(command, &choices);
    answer(takes_files ? "files" : "none", word, 0, choices);
}

// Reads the words from `next` on, as command_scan() would.
static void complete_arguments(const struct command *command, char **words, size_t next)
{
    bool has_options = true;
    for (; words[next + 1]; next++) {
        const char *word = words[next];
        bool is_option = has_options && word[0] == '-' && word[1];
        if (!is_option && command->takes_command)
            break;
        if (is_option && strcmp(word, "--") == 0) {
            has_options = false;
        } else if (is_option && !word[command_option_size(word)]) {
            const struct option_row *row = find_valued(command, word);
            next += row != NULL;
            if (!words[next + 1]) {
                complete_value(command, row, words[next], 0);
                return;
            }
        }
    }
    if (has_options && words[next][0] == '-' && !words[next + 1])
        complete_option(command, words[next], next == 0);
    else if (command->takes_command && (!has_options || *words[next] || words[next + 1]))
        printf("command %zu\n", next + 1);
    else if (command->takes_command)
        complete_option(command, words[next], false);
    else
        complete_operand(command, words[next]);
}

static void complete_subcommand(const char *word)
{
    AUTO_CHOICES struct choice *choices = NULL;
    for (size_t i = 0; i < command_count; i++)
        choices_add(&choices, commands[i]->name, commands[i]->summary);
    answer("none", word, 0, choices);
}

int complete_words(char **words)
{
    if (!words[0])
        return console_finish(error_usage(COMPLETE_FLAG " needs the word being typed"));
    const struct command *command = commands_find(words[0]);
    if (words[0][0] == '-')
        complete_arguments(&record_command, words, 0);
    else if (!words[1])
        complete_subcommand(words[0]);
    else if (command)
        complete_arguments(command, words, 1);
    else if (strcmp(words[0], "help") == 0 && !words[2])
        complete_subcommand(words[1]);
    else
        answer("none", "", 0, NULL);
    return console_finish(NULL);
}

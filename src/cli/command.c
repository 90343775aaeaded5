#include "cli/command.h"

#include "base/array.h"
#include "base/suggest.h"
#include "cli/console.h"

enum { HELP_COLUMN = 28 };

void command_write_entry(const char *name, const char *help)
{
    int column = printf("  %-*s ", HELP_COLUMN - 3, name);
    struct terminal terminal = console_terminal(stdout);
    render_paragraph(help, (size_t)column, HELP_COLUMN, terminal, stdout);
}

bool command_has_group(const struct command *command, const struct option_group *group)
{
    return group < command->groups + MAX_OPTION_GROUPS && group->rows;
}

const struct option_row *command_next_option(const struct option_group *group,
                                             const struct option_row *row)
{
    return group->stride ? (const void *)((const char *)row + group->stride) : row + 1;
}

size_t command_option_size(const char *word)
{
    return word[1] == '-' ? strcspn(word, "=") : 2;
}

char *command_spell_option(const struct option_row *row)
{
    return row->letter ? memory_format("-%c, --%s", row->letter, row->name)
                       : memory_format("--%s", row->name);
}

static void write_choices(const struct choice_list *list)
{
    putchar('\n');
    if (list->write_help) {
        list->write_help();
        return;
    }
    AUTO_CHOICES struct choice *choices = NULL;
    list->list(&choices);
    printf("%s:\n", list->title);
    array_each (choice, choices)
        command_write_entry(choice->name, choice->help);
}

void command_write_help(const struct command *command)
{
    printf("Usage: dogfish %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    for (const struct option_group *group = command->groups; command_has_group(command, group);
         group++) {
        printf("\n%s:\n", group->title);
        for (const struct option_row *row = group->rows; row->name;
             row = command_next_option(group, row)) {
            AUTO_FREE char *flags = command_spell_option(row);
            AUTO_FREE char *name =
                memory_format("%s %s", flags, row->argument ? row->argument : "");
            command_write_entry(name, row->help);
        }
    }
    for (size_t i = 0; i < MAX_CHOICE_LISTS; i++)
        if (command->choices[i].title)
            write_choices(&command->choices[i]);
    if (command->note)
        printf("\n%s\n", command->note);
    printf("\nExamples:\n%s", command->examples);
}

// `word` is "--name" or "-l".
static const struct option_row *find_option(const struct command *command, const char *word,
                                            struct suggestion *suggestion,
                                            const struct option_group **group)
{
    for (*group = command->groups; command_has_group(command, *group); (*group)++) {
        for (const struct option_row *row = (*group)->rows; row->name;
             row = command_next_option(*group, row)) {
            if (word[1] == '-' ? strcmp(word + 2, row->name) == 0 : word[1] == row->letter)
                return row;
            suggestion_offer(suggestion, row->name);
        }
    }
    return NULL;
}

const struct option_row *command_find_option(const struct command *command, const char *name)
{
    const struct option_group *group;
    return find_option(command, name, &(struct suggestion){.typed = name}, &group);
}

// Takes "--name value", "--name=value", "-l value" or "-lvalue" from `*arguments`.
static struct error *take_option(const struct command *command, char ***arguments,
                                 option_visitor *visit, void *context)
{
    const char *word = *(*arguments)++;
    size_t size = command_option_size(word);
    AUTO_FREE char *name = memory_copy_text(word, size);
    const char *value = word[size] ? word + size + (word[size] == '=') : NULL;
    const struct option_group *group;
    struct suggestion suggestion = {.typed = name + strspn(name, "-")};
    const struct option_row *row = find_option(command, name, &suggestion, &group);
    if (!row) {
        struct error *error = error_usage("%s has no option %s", command->name, name);
        // One letter is like too many names.
        return suggestion.best && strlen(suggestion.typed) > 1
                   ? error_advise(error, "Did you mean --%s?", suggestion.best)
                   : error;
    }
    if (value && !row->argument)
        return error_usage("%s takes no value", name);
    if (!value && row->argument) {
        if (!**arguments || strcmp(**arguments, "--") == 0)
            return error_usage("%s needs a value: %s", name, row->argument);
        value = *(*arguments)++;
    }
    struct error *error = visit(context, group, row, value);
    if (error)
        memory_replace_string(&error->cause, memory_format("%s: %s", name, error->cause));
    return error;
}

struct error *command_apply(void *settings, const struct option_group *group,
                            const struct option_row *row, const char *value)
{
    TRY(row->apply((char *)settings + group->offset, value));
    if (group->note)
        group->note(settings, row);
    return NULL;
}

static struct error *point_to_help(const struct command *command, struct error *error)
{
    if (error && !error->remedy)
        error_advise(error, "See `dogfish %s --help`.", command->name);
    return error;
}

struct error *command_parse(const struct command *command, char **arguments, void *settings,
                            char ***words)
{
    return command_scan(command, arguments, command_apply, settings, words);
}

struct error *command_scan(const struct command *command, char **arguments, option_visitor *visit,
                           void *context, char ***words)
{
    for (bool has_options = true; *arguments;) {
        const char *word = *arguments;
        if (!has_options || word[0] != '-' || !word[1]) {
            arrput(*words, *arguments++);
            has_options &= !command->takes_command;
        } else if (strcmp(word, "--") == 0) {
            has_options = false;
            arguments++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            command_write_help(command);
            exit(console_finish(NULL));
        } else {
            TRY(point_to_help(command, take_option(command, &arguments, visit, context)));
        }
    }
    arrput(*words, NULL);
    return NULL;
}

struct error *command_parse_one(const struct command *command, char **arguments, void *settings,
                                const char **word)
{
    AUTO_ARRAY char **words = NULL;
    TRY(command_parse(command, arguments, settings, &words));
    size_t allowed = word != NULL;
    if (arrlenu(words) > allowed + 1)
        return point_to_help(command,
                             error_usage("%s did not expect '%s'", command->name, words[allowed]));
    if (word && words)
        *word = words[0];
    return NULL;
}

static const char *const formats[] = {"text", "json"};

void text_or_json_list(struct choice **choices)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        choices_add(choices, formats[i], NULL);
}

static struct error *set_text_or_json(void *wants_json, const char *value)
{
    size_t choice;
    TRY(suggest_choose("format", value, formats, COUNT_OF(formats), sizeof *formats, &choice));
    *(bool *)wants_json = choice == 1;
    return NULL;
}

const struct option_row text_or_json_options[] = {
    {"format", 0, "FORMAT", "text or json", set_text_or_json},
    {0},
};

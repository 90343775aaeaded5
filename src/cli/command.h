// The commands. Each has a file, and a row in commands.c.
#pragma once

#include <stdio.h>

#include "base/option.h"
#include "cli/choices.h"

enum { EXIT_USAGE = 2, MAX_OPTION_GROUPS = 5, MAX_CHOICE_LISTS = 2 };

// A table of options, and where in the command's settings their own settings lie.
struct option_group {
    const char *title;
    const struct option_row *rows;
    size_t offset;
    size_t stride; // for rows that each start a larger struct; else 0
    // Is told of each option that was applied, with the command's settings. May be NULL.
    void (*note)(void *settings, const struct option_row *row);
};

struct command {
    const char *name;
    const char *summary;
    const char *usage; // what follows the name
    struct option_group groups[MAX_OPTION_GROUPS];
    bool takes_command; // the first word that is no option ends the options
    struct choice_list choices[MAX_CHOICE_LISTS];
    const char *note; // a paragraph for the help; may be NULL
    const char *examples;
    // `arguments` follow the command's name and end with NULL. Returns the exit status.
    int (*run)(char **arguments);
};

extern const struct command record_command, report_command, annotate_command, view_command,
    diff_command, compare_command, export_command, info_command, stat_command, events_command,
    ctl_command, doctor_command, presets_command, bandwidth_command, merge_command, hosts_command;

// `dogfish -- COMMAND`: records, then prints the summary.
int record_and_summarize(char **arguments);

// For `record` and completion too: the user's presets and the built-in ones, or only those.
choice_lister presets_list, presets_list_built_in;
void presets_write_list(void);

// Applies the options to `settings`, and lists the other words in `words`, an array that ends with
// NULL. For --help, prints it and exits.
struct error *command_parse(const struct command *command, char **arguments, void *settings,
                            char ***words);
// The same, with `visit` in the place of applying an option.
typedef struct error *option_visitor(void *context, const struct option_group *group,
                                     const struct option_row *row, const char *value);
struct error *command_scan(const struct command *command, char **arguments, option_visitor *visit,
                           void *context, char ***words);
// The visitor that applies it.
option_visitor command_apply;
// For a command that takes at most one word; `word` becomes NULL if there is none. If `word` itself
// is NULL, the command takes none.
struct error *command_parse_one(const struct command *command, char **arguments, void *settings,
                                const char **word);

// Whether a walk from `command->groups` on is still among them.
bool command_has_group(const struct command *command, const struct option_group *group);
const struct option_row *command_next_option(const struct option_group *group,
                                             const struct option_row *row);
// How much of a word that starts with a dash is the option's name, with its dashes.
size_t command_option_size(const char *word);
// By "--name" or "-l". NULL if there is none.
const struct option_row *command_find_option(const struct command *command, const char *name);
// "-l, --name", for free().
char *command_spell_option(const struct option_row *row);

void command_write_help(const struct command *command);
// One line of a list in the help.
void command_write_entry(const char *name, const char *help);

// A `--format` whose setting is a bool: whether JSON is wanted.
extern const struct option_row text_or_json_options[];
choice_lister text_or_json_list;

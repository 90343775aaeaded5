// The values that an option or a word may have, for the help, the manual pages and completion.
#pragma once

#include "base/memory.h"

struct choice {
    char *name;
    char *help; // may be empty
};

// Appends to an array.
typedef void choice_lister(struct choice **choices);

struct choice_list {
    const char *option; // without dashes; NULL for the words that are no options
    choice_lister *list;
    const char *title; // in the help and the manual; NULL where the option's own help names them
    void (*write_help)(void); // where the help says more than the list; may be NULL
};

#define AUTO_CHOICES CLEANUP(choices_free)

// Copies both. `help` may be NULL.
void choices_add(struct choice **choices, const char *name, const char *help);
void choices_free(struct choice **choices);

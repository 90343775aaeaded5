#include "cli/choices.h"

#include "base/array.h"

void choices_add(struct choice **choices, const char *name, const char *help)
{
    struct choice choice = {memory_copy_string(name), memory_copy_string(help ? help : "")};
    arrput(*choices, choice);
}

void choices_free(struct choice **choices)
{
    array_each (choice, *choices) {
        free(choice->name);
        free(choice->help);
    }
    arrfree(*choices);
}

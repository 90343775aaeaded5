// Calls each function of awkward_entries.S 100 times, and fails if an answer is wrong.
#include <stddef.h>

typedef int increment(int value);
increment padded, crowded, branches, calls_at_once, calls_by_pointer, loops_inside, loops_to_start,
    switches;

int main(void)
{
    increment *const functions[] = {padded,           crowded,      branches,       calls_at_once,
                                    calls_by_pointer, loops_inside, loops_to_start, switches};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        for (int value = 0; value < 100; value++)
            if (functions[i](value) != value + 1)
                return 1;
    return 0;
}

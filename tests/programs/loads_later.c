// loads_later LIBRARY: for each line of its input, loads the library (l), has it
// work (w) or unloads it (u), and answers. The library is a build of known_calls.c.
#include <dlfcn.h>

#include "spin.h"

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    void *library = NULL;
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        long result = 0;
        if (*line == 'l')
            CHECK(library = dlopen(argv[1], RTLD_NOW));
        else if (*line == 'w')
            result = ((long (*)(long))dlsym(library, "twice"))(1);
        else
            CHECK(library && dlclose(library) == 0);
        printf("%ld\n", result);
    }
    return 0;
}

// reloads COUNT PLUGIN: loads, calls and unloads a plugin of busybody.c that often. Prints how many
// mappings it then has.
#include "spin.h"

#include <dlfcn.h>

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    for (long left = number_argument(argc, argv, 1, 0); left > 0; left--) {
        void *plugin = dlopen(argv[2], RTLD_NOW);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "calculate"))();
        CHECK(dlclose(plugin) == 0);
    }
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    int count = 0;
    for (int byte; (byte = getc(maps)) != EOF;)
        count += byte == '\n';
    printf("%d\n", count);
    return fclose(maps);
}

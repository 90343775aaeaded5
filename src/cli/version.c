#include "cli/version.h"

#include <stdio.h>

#include "base/version.h"
#include "capture/engine.h"
#include "store/format.h"

static const struct {
    const char *name;
    bool is_built;
} optional_parts[] = {
    {"viewer", DOGFISH_VIEWER},
    {"mDNS", DOGFISH_AVAHI},
};

void version_write(void)
{
    printf("dogfish %s\n", dogfish_version);
    printf("recordings:  format versions %d to %d\n", STORE_VERSION, STORE_MERGED_VERSION);
    fputs("engines:     ", stdout);
    for (size_t i = 0; i < engine_type_count; i++)
        printf("%s%s", i ? ", " : "", engine_types[i]->name);
    putchar('\n');
    for (size_t i = 0; i < COUNT_OF(optional_parts); i++) {
        AUTO_FREE char *label = memory_format("%s:", optional_parts[i].name);
        printf("%-12s %s\n", label, optional_parts[i].is_built ? "built in" : "left out");
    }
}

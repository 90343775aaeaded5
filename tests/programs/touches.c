// For each line of its input, in the zone "touch": exactly 1,000 page faults. Then it answers.
#include "spin.h"

#include <dogfish.h>
#include <stdio.h>
#include <sys/mman.h>

enum { PAGES = 1000, PAGE_BYTES = 4096 };

static void touch(void)
{
    DOGFISH_ZONE("touch");
    size_t size = (size_t)PAGES * PAGE_BYTES;
    volatile char *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED);
    madvise((void *)pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += PAGE_BYTES)
        pages[at] = 1;
    munmap((void *)pages, size);
}

int main(void)
{
    char line[16];
    do {
        touch();
        puts("touched");
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    return 0;
}

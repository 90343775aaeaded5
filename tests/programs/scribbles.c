// Marks and allocates, and then overwrites all that it shares with the recorder, again and again.
// It even unprotects the recorder's own pages. No word that it writes could be taken for a pid.
#include <dogfish.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The headers and the first rings.
enum { REACH_BYTES = 9 << 20, PASSES = 4 };

static void *volatile block;

static void scribble(volatile uint64_t *words, uint64_t *bits)
{
    for (size_t i = 0; i < REACH_BYTES / sizeof *words; i++) {
        *bits = *bits * 6364136223846793005U + 1442695040888963407U;
        words[i] = *bits | 0x4000000040000000U;
    }
}

int main(void)
{
    for (int i = 0; i < 1000; i++) {
        DOGFISH_ZONE("churn");
        block = malloc(64);
        free(block);
    }
    uint64_t *shared[2];
    size_t count = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && count < 2 && fgets(line, sizeof line, maps))
        if (strstr(line, "/memfd:dogfish-") && strstr(line, " r--s 00000000 "))
            shared[count++] = (uint64_t *)strtoull(line, NULL, 16);
    uint64_t bits = 1;
    for (size_t i = 0; i < count * PASSES; i++) {
        if (mprotect(shared[i % count], REACH_BYTES, PROT_READ | PROT_WRITE) != 0)
            _exit(1);
        scribble(shared[i % count], &bits);
        usleep(5000);
    }
    _exit(count ? 0 : 1);
}

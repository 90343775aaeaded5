// Counts its runs in the file `runs`. Run N calls `step` 1,000 N times, in a zone and after a leak
// of 1,000 N bytes. `repeated fail N` exits with 3 in that run, and `repeated hang N` waits there.
#include <dogfish.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "spin.h"

void *volatile kept;
volatile long sum;

FRAME void step(long by)
{
    sum += by * by;
}

FRAME void work(long run)
{
    DOGFISH_ZONE("work");
    kept = malloc(1000 * (size_t)run);
    for (long i = 0; i < 1000 * run; i++)
        step(i);
    SPIN_US(10000);
}

int main(int count, char **arguments)
{
    int file = open("runs", O_WRONLY | O_CREAT | O_APPEND, 0600);
    long run = write(file, ".", 1) == 1 ? lseek(file, 0, SEEK_CUR) : 0;
    work(run);
    if (count < 3 || atol(arguments[2]) != run)
        return 0;
    if (strcmp(arguments[1], "hang") == 0 && write(STDOUT_FILENO, "hanging\n", 8) > 0)
        pause();
    return 3;
}

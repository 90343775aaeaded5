// Shuts debuggers out, prints a line, and waits for its input.
#include "spin.h"

#include <sys/prctl.h>

int main(void)
{
    CHECK(prctl(PR_SET_DUMPABLE, 0UL) == 0);
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0);
    getchar();
    return 0;
}

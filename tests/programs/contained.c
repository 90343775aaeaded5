// Prints a line, and works in main;inlined;leaf until its standard input ends.
#include "spin.h"

#include <poll.h>
#include <unistd.h>

FRAME void leaf(void)
{
    SPIN_US(2000); // as on the host
}

static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
    NO_TAIL_CALL();
}

int main(void)
{
    CHECK(write(STDOUT_FILENO, "\n", 1) == 1);
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0)
        inlined();
    return 0;
}

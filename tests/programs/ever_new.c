// Until its input ends, makes allocations and system calls, each with a stack that it never had.
#include "allocate.h"

#include <dogfish.h>
#include <poll.h>

FRAME static void fork_ways(unsigned bits, int depth)
{
    if (!depth) {
        CHURN(8);
        poll(NULL, 0, 0);
        NO_TAIL_CALL();
        return;
    }
    // NOLINTNEXTLINE(bugprone-branch-clone): two places that call
    if (bits & 1) {
        fork_ways(bits >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        fork_ways(bits >> 1, depth - 1);
        __asm__ volatile("nop; nop");
    }
}

int main(void)
{
    DOGFISH_ZONE("whole");
    for (unsigned turn = 0; !poll(&(struct pollfd){0, POLLIN, 0}, 1, turn % 16 == 0); turn++) {
        DOGFISH_ZONE("turn");
        fork_ways(turn, 64);
    }
    return 0;
}

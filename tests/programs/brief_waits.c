// Between bits of work, it waits in two places for less than a sampling period: three times as long
// in one as in the other. Then it prints the microseconds spent in each.
#include "spin.h"

#include <poll.h>
#include <sys/prctl.h>

static long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

FRAME long long nap(void)
{
    long long start_us = now_us();
    CHECK(nanosleep(&(struct timespec){.tv_nsec = 600000}, NULL) == 0);
    return now_us() - start_us;
}

FRAME long long blink(void)
{
    long long start_us = now_us();
    CHECK(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 200000}, NULL) == 0);
    return now_us() - start_us;
}

int main(int argc, char **argv)
{
    long long nap_us = 0, blink_us = 0;
    prctl(PR_SET_TIMERSLACK, 1UL);
    for (long round = number_argument(argc, argv, 1, 400); round > 0; round--) {
        nap_us += nap();
        SPIN_US(100);
        blink_us += blink();
    }
    return printf("%lld %lld\n", nap_us, blink_us) < 0;
}

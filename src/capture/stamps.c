#include "capture/stamps.h"

#include "abi/x86_64/cycles.h"
#include "base/clock.h"
#include "base/file.h"

// The kernel uses the counter only after finding that all CPUs agree on it.
bool stamps_can_be_cycles(void)
{
    AUTO_FREE char *source =
        file_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    return source && strcmp(source, CYCLES_CLOCK_SOURCE "\n") == 0;
}

struct anchor stamps_read(bool are_cycles)
{
    enum { TRIES = 4, UNDISTURBED_NS = 2000 };
    struct anchor anchor;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before_ns = clock_now_ns();
        anchor.stamp = are_cycles ? cycles_read_in_order() : before_ns;
        anchor.time_ns = clock_now_ns();
        if (anchor.time_ns - before_ns < UNDISTURBED_NS)
            break;
    }
    return anchor;
}

#include "capture/clocks.h"

#include <stdlib.h>
#include <sys/timex.h>

#include "base/clock.h"
#include "base/file.h"

int64_t clocks_namespace_offset_ns(void)
{
    static const char key[] = "monotonic";
    AUTO_FREE char *text = file_read_text("/proc/self/timens_offsets");
    char *next = text ? strstr(text, key) : NULL;
    if (!next)
        return 0;
    int64_t seconds = strtoll(next + strlen(key), &next, 10);
    return seconds * (int64_t)NS_PER_SECOND + strtoll(next, NULL, 10);
}

// The thread may be preempted between two readings, so the closest of a few pairs is kept.
static void read_both(struct run *run)
{
    enum { ATTEMPTS = 3 };
    uint64_t least_ns = UINT64_MAX;
    for (int i = 0; i < ATTEMPTS; i++) {
        uint64_t before_ns = clock_now_ns();
        uint64_t unix_ns = clock_read_ns(CLOCK_REALTIME);
        uint64_t apart_ns = clock_now_ns() - before_ns;
        if (apart_ns < least_ns) {
            least_ns = apart_ns;
            run->started_unix_ns = unix_ns;
            run->started_monotonic_ns = before_ns + apart_ns / 2;
        }
    }
}

void clocks_note_start(struct run *run)
{
    // With no modes set, this only reads.
    struct timex state = {0};
    run->knows_clock_error = adjtimex(&state) >= 0 && !(state.status & STA_UNSYNC);
    run->clock_error_ns = run->knows_clock_error ? (uint64_t)state.maxerror * 1000 : 0;
    run->time_offset_ns = clocks_namespace_offset_ns();
    read_both(run);
}

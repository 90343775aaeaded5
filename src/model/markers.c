#include "model/markers.h"

uint64_t marker_address(enum wait_state state, uint16_t inside)
{
    // Where a thread was when it lost its CPU is a matter of chance, and its stack says so anyway.
    bool has_cause = state <= WAIT_FOR_IO;
    return (uint64_t)(state == WAIT_UNINTERRUPTIBLE ? WAIT_ASLEEP : state) << 16 |
           (has_cause ? inside : MARKER_IN_NOTHING);
}

char *marker_name(uint64_t address)
{
    static const char *const words[] = {
        [WAIT_ASLEEP] = "blocked",
        [WAIT_UNINTERRUPTIBLE] = "blocked",
        [WAIT_FOR_IO] = "blocked on I/O",
        [WAIT_STOPPED] = "stopped",
        [WAIT_FOR_CPU] = "waiting for a CPU",
        [WAIT_THROTTLED] = "throttled by its cgroup",
        [WAIT_UNBORN] = "not yet started",
        [WAIT_STATE_COUNT] = "running, not sampled",
        "no user stack",
        "tracing by dogfish",
        "counting calls",
        "cycle",
    };
    const char *state = address >> 16 < COUNT_OF(words) ? words[address >> 16] : "waiting";
    uint16_t inside = (uint16_t)address;
    if (inside == MARKER_IN_NOTHING)
        return memory_format("[%s]", state);
    return memory_format("[%s in %s]", state,
                         inside == MARKER_IN_FAULT
                             ? "a page fault"
                             : series_kind_name(SERIES_SYSCALLS, inside).text);
}

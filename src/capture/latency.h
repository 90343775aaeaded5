// For the recorder's threads that must be on time.
#pragma once

#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// A short time slice needs no privilege, and from Linux 6.12 on it lets this thread run as soon as
// it wakes, even with every core busy.
static inline void latency_ask_for_low(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } request = {sizeof request, .nice = getpriority(PRIO_PROCESS, 0), .runtime_ns = 300000};
    syscall(SYS_sched_setattr, 0, &request, 0);
}

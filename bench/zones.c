// Prints the ns that an empty zone takes, and then those of two bare reads of the cycle counter.
//   bench_zones COUNT [BURSTS]
// The zones of a burst come in a row, and a pause follows that is not timed. As C++ with
// -DTRACY_ENABLE, they are Tracy's.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "abi/x86_64/cycles.h"
#include "base/clock.h"

#ifdef TRACY_ENABLE
#include <sys/socket.h>
#include <sys/syscall.h>
#include <tracy/Tracy.hpp>
#define ZONE ZoneScopedN
#define BEGIN()               \
    while (!TracyIsConnected) \
    usleep(1000)

// The packaged client has no switch for its broadcast, but does without if it gets no socket.
extern "C" int socket(int domain, int type, int protocol) noexcept
{
    return type == SOCK_STREAM ? (int)syscall(SYS_socket, domain, type, protocol) : -1;
}
#else
#include <dogfish.h>
#define ZONE DOGFISH_ZONE
#define BEGIN DOGFISH_FRAME
#endif

enum { PAUSE_US = 10000 };

int main(int argument_count, char **arguments)
{
    long count = argument_count >= 2 ? atol(arguments[1]) : 0;
    long bursts = argument_count == 3 ? atol(arguments[2]) : 1;
    if (count < 1 || bursts < 1)
        return 2;
    BEGIN();
    uint64_t zones_ns = 0;
    uint64_t reads_ns = 0;
    for (long burst = 0; burst < bursts; burst++) {
        uint64_t start_ns = clock_now_ns();
        for (long i = 0; i < count; i++) {
            ZONE("empty");
        }
        uint64_t middle_ns = clock_now_ns();
        for (long i = 0; i < count; i++) {
            __asm__ volatile("" : : "r"(cycles_read()));
            __asm__ volatile("" : : "r"(cycles_read()));
        }
        zones_ns += middle_ns - start_ns;
        reads_ns += clock_now_ns() - middle_ns;
        usleep(PAUSE_US);
    }
    double all = (double)count * (double)bursts;
    printf("%.2f %.2f\n", (double)zones_ns / all, (double)reads_ns / all);
    fflush(stdout);
    _exit(0); // or Tracy would wait for its server's last questions
}

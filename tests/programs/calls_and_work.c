// Takes turns at cheap system calls and at work without any, and prints the microseconds of CPU
// time that the work took.
#include "spin.h"

#include <sys/syscall.h>
#include <unistd.h>

FRAME void make_calls(void)
{
    for (int i = 0; i < 50; i++)
        syscall(SYS_getppid);
}

FRAME void work(void)
{
    for (int i = 0; i < 30; i++)
        BURN();
}

int main(void)
{
    long long work_us = 0;
    while (work_us < 30000) {
        make_calls();
        long long start_us = thread_cpu_us();
        work();
        work_us += thread_cpu_us() - start_us;
    }
    return printf("%lld\n", work_us) < 0;
}

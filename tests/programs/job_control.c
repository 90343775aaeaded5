// Stops and continues a child, and prints what it sees of that.
// With an argument it signals itself without pause until nothing traces it, and then prints whether
// all signals came.
#include "spin.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile long received;

static void count(int number)
{
    received += number == SIGUSR1;
}

static bool is_traced(void)
{
    char text[4096] = "";
    FILE *status = fopen("/proc/self/status", "re");
    CHECK(status && fread(text, 1, sizeof text - 1, status) > 0);
    fclose(status);
    return !strstr(text, "TracerPid:\t0\n");
}

static void count_signals(void)
{
    signal(SIGUSR1, count);
    long sent = 0;
    do {
        for (int i = 0; i < 100; i++, sent++)
            raise(SIGUSR1);
        if (sent == 100)
            CHECK(puts("counting") >= 0 && fflush(stdout) == 0);
    } while (is_traced());
    puts(received == sent ? "all" : "lost");
}

static void stop_and_continue(void)
{
    volatile long *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (!child) {
        while (!progress[1])
            ++*progress;
        _exit(0);
    }
    while (!*progress)
        usleep(1000);
    int status;
    kill(child, SIGSTOP);
    CHECK(waitpid(child, &status, WUNTRACED) == child);
    puts(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP ? "stopped" : "?");
    long before = *progress;
    usleep(50000);
    puts(*progress == before ? "quiet" : "?");
    kill(child, SIGCONT);
    CHECK(waitpid(child, &status, WCONTINUED) == child);
    puts(WIFCONTINUED(status) ? "continued" : "?");
    progress[1] = 1;
    CHECK(waitpid(child, &status, 0) == child);
    puts(status == 0 ? "exited" : "?");
}

int main(int argc, char **argv)
{
    if (number_argument(argc, argv, 1, -1) == -1)
        stop_and_continue();
    else
        count_signals();
    return 0;
}

// Causes known numbers of events in known functions: argv[1] units of them. With a second argument
// it says "ready" and waits for a line first.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

#define APART __attribute__((noinline, noclone))

volatile long watched;
volatile long table[4];

// One fault for each page.
APART static void touch(volatile char *pages, long count)
{
    for (long i = 0; i < count; i++)
        pages[i * PAGE_BYTES] = 1;
}

APART static void few_pages(char *pages, long units)
{
    touch(pages, units);
    __asm__ volatile("");
}

APART static void many_pages(char *pages, long units)
{
    for (int i = 0; i < 3; i++)
        touch(pages + i * units * PAGE_BYTES, units);
    __asm__ volatile("");
}

APART static void store(long value)
{
    watched = value; // line: STORE
}

APART static void ask_parent(long count)
{
    for (long i = 0; i < count; i++)
        syscall(SYS_getppid);
}

int main(int count, char **arguments)
{
    long units = strtol(arguments[1], NULL, 10);
    if (count > 2) {
        puts("ready");
        fflush(stdout);
        getchar();
    }
    size_t size = 4 * (size_t)units * PAGE_BYTES;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    few_pages(pages, units);
    many_pages(pages + units * PAGE_BYTES, units);
    for (long i = 0; i < units; i++)
        store(i);
    ask_parent(2 * units);
    return 0;
}

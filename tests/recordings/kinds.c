// The program in the recordings of this folder that are named after a kind. Its argument chooses
// what it does. Built with -DBARE=FUNCTION, it runs that one, and needs no libc.
#include <dogfish.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noipa))
#define NO_TAIL_CALL() __asm__ volatile("")

enum { PAGE_BYTES = 4096, PAGES = 50 };

FRAME void work(long turns)
{
    for (long turn = 0; turn < turns; turn++)
        __asm__ volatile("");
}

FRAME void ten_times(long turns)
{
    for (int i = 0; i < 10; i++)
        work(turns);
}

FRAME void call(void)
{
    for (int i = 0; i < 100; i++)
        ten_times(1000);
    work(1000);
    NO_TAIL_CALL();
}

static inline __attribute__((always_inline)) void system_call(long number, const void *argument)
{
    __asm__ volatile("syscall" : "+a"(number) : "D"(argument), "S"(0L) : "rcx", "r11", "memory");
}

FRAME void nap(void)
{
    static const struct timespec tenth = {.tv_nsec = 100000000};
    system_call(SYS_nanosleep, &tenth);
}

FRAME void touch(void)
{
    static volatile char pages[PAGES][PAGE_BYTES] __attribute__((aligned(PAGE_BYTES)));
    for (int i = 0; i < PAGES; i++)
        pages[i][0] = 1;
}

FRAME void use_kernel(void)
{
    for (int i = 0; i < 7; i++)
        system_call(SYS_access, "/no/such/file");
    touch();
    nap();
    work(100000000);
    NO_TAIL_CALL();
}

#ifdef BARE

FRAME __attribute__((noreturn)) void begin(void)
{
    __asm__ volatile(".cfi_undefined rip");
    BARE();
    for (;;)
        system_call(SYS_exit, NULL);
}

#else

FRAME void allocate(void)
{
    static void *volatile block;
    for (int i = 0; i < 20; i++) {
        block = malloc(100);
        free(block);
    }
    block = malloc(5000);
}

FRAME void mark(void)
{
    for (int frame = 0; frame < 4; frame++) {
        DOGFISH_FRAME();
        DOGFISH_COUNTER("level", frame * 10);
        DOGFISH_ZONE("update");
        for (int i = 0; i < 3; i++) {
            DOGFISH_ZONE("physics");
            work(10000000);
        }
    }
}

FRAME void generate(void)
{
    static const char loop[] = "\x55\x48\x89\xe5" // push rbp; mov rbp, rsp
                               "\x48\xff\xcf"     // dec rdi
                               "\x75\xfb"         // jnz
                               "\x5d\xc3";        // pop rbp; ret
    void *code = mmap(NULL, PAGE_BYTES, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, loop, sizeof loop);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%lx %zx count_down\n", (unsigned long)code, sizeof loop);
    fclose(map);
    ((void (*)(long))code)(300000000);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    static void (*const jobs[])(void) = {call, allocate, mark, generate};
    static const char *const names[] = {"call", "allocate", "mark", "generate"};
    for (size_t i = 0; argc > 1 && i < sizeof jobs / sizeof *jobs; i++)
        if (strcmp(argv[1], names[i]) == 0)
            jobs[i]();
    return 0;
}

#endif

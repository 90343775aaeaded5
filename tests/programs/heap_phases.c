// A heap with a known history, for the viewer: it loads records, parses the same tree again and
// again, has one very short spike, and leaks. With an argument it then waits to be ended.
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

enum { RECORDS = 2000, RECORD_BYTES = 500, PARSES = 200, PARSE_DEPTH = 5, PAUSE_US = 30000 };
enum { SPIKE_BYTES = 3000000, LEAKS = 7, LEAK_BYTES = 1000, MAPPED_BYTES = 1 << 20 };

static void *records[RECORDS];
static void *volatile last;

// A wrapper whose name does not give it away.
KEPT static void *obtain(size_t size)
{
    return last = malloc(size);
}

KEPT static void load_records(void)
{
    for (int i = 0; i < RECORDS; i++)
        records[i] = obtain(RECORD_BYTES);
}

// 63 allocations at PARSE_DEPTH.
KEPT static void parse(int depth)
{
    void *node = last = malloc(32);
    for (int side = 0; depth && side < 2; side++)
        parse(depth - 1);
    free(node);
}

KEPT static void spike(void)
{
    free(last = calloc(1, SPIKE_BYTES));
    last = NULL;
}

KEPT static void forget(void)
{
    for (volatile int i = 0; i < LEAKS; i++)
        last = obtain(LEAK_BYTES);
}

KEPT static void *unload_records(void *unused)
{
    for (int i = 0; i < RECORDS; i++)
        free(records[i]);
    return unused;
}

int main(int count, char **arguments)
{
    (void)arguments;
    load_records();
    usleep(PAUSE_US);
    for (int i = 0; i < PARSES; i++)
        parse(PARSE_DEPTH);
    spike();
    usleep(PAUSE_US);
    forget();
    last = mmap(NULL, MAPPED_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    usleep(PAUSE_US);
    // Long enough for a viewer to have read what came before.
    if (count > 1)
        sleep(1);
    pthread_t thread;
    pthread_create(&thread, NULL, unload_records, NULL);
    pthread_join(thread, NULL);
    if (count > 1)
        pause();
    usleep(PAUSE_US);
    return 0;
}

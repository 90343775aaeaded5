// Loops that wait for memory or for each other, each beside a twin that does not. All run for about
// as long.
//   scattered memory [BATCHES] | scattered atomics
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { COUNT = 1 << 18, BATCH = 1 << 14, SMALL = 1024, EACH_NS = 40000000 };

struct node {
    struct node *next;
    long value;
    char rest[112];
};

static struct node nodes[COUNT], *pointers[COUNT];
static unsigned order[COUNT], near[COUNT];
static long values[COUNT];
static atomic_long total;
static volatile long sink;

APART static struct node *walk_list(struct node *node)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++, node = node->next)
        sum += node->value;
    sink = sum;
    return node;
}

APART static long walk_array(const long *first)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += first[i];
    return sum;
}

APART static long gather_far(const unsigned *indices)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += nodes[indices[i]].value;
    return sum;
}

APART static long gather_near(const unsigned *indices)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += values[indices[i]];
    return sum;
}

APART static long visit_objects(struct node *const *objects)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += objects[i]->value;
    return sum;
}

APART static void count_shared(void)
{
    for (int i = 0; i < BATCH; i++)
        atomic_fetch_add_explicit(&total, i, memory_order_relaxed);
}

APART static void count_locally(void)
{
    long sum = 0;
    for (int i = 0; i < BATCH; i++)
        sum += values[i % SMALL];
    atomic_fetch_add_explicit(&total, sum, memory_order_relaxed);
}

APART static void count_beside(atomic_long *own)
{
    for (int i = 0; i < BATCH; i++)
        atomic_fetch_add_explicit(own, i, memory_order_relaxed);
}

APART static void count_apart(atomic_long *own)
{
    for (int i = 0; i < BATCH; i++)
        atomic_fetch_sub_explicit(own, i, memory_order_relaxed);
}

APART static void count_alone(void)
{
    for (int i = 0; i < BATCH; i++)
        atomic_fetch_sub_explicit(&total, i, memory_order_relaxed);
}

static long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

// In a simulation, a time would give each loop whatever share the machine's speed left it.
static long batches;

#define REPEAT(work)                                                             \
    for (long end = cpu_ns() + EACH_NS, at = 0, done = 0;                        \
         batches ? done++ < batches : cpu_ns() < end; at = (at + BATCH) % COUNT) \
    work

static void use_memory(void)
{
    for (unsigned i = 0; i < COUNT; i++) {
        unsigned other = (unsigned)random() % (i + 1);
        order[i] = order[other];
        order[other] = i;
        near[i] = other % SMALL;
        values[i] = i;
    }
    for (unsigned i = 0; i < COUNT; i++) {
        pointers[i] = &nodes[order[i]];
        *pointers[i] = (struct node){.next = &nodes[order[(i + 1) % COUNT]], .value = i};
    }
    struct node *node = nodes;
    REPEAT(node = walk_list(node));
    REPEAT(sink = walk_array(values + at));
    REPEAT(sink = gather_far(order + at));
    REPEAT(sink = gather_near(near + at));
    REPEAT(sink = visit_objects(pointers + at));
}

static cpu_set_t allowed;
static _Alignas(64) atomic_long counts[24];

// On a busy machine the two may seldom run at once, so each goes on until they have.
static void count_together(int own, int phase)
{
    static atomic_long turns[3][2], together_ns[3];
    atomic_long *turn = turns[phase];
    while (together_ns[phase] < 2L * EACH_NS) {
        long start = cpu_ns(), seen = turn[!own];
        turn[own]++;
        if (phase == 0)
            count_shared();
        else if (phase == 1)
            count_beside(&counts[own]);
        else
            count_apart(&counts[8 + 8 * own]);
        together_ns[phase] += turn[!own] != seen ? cpu_ns() - start : 0;
        // Without company, it waits for the other to come back.
        while (turn[!own] < turn[own] - 1 && together_ns[phase] < 2L * EACH_NS)
            __builtin_ia32_pause();
    }
}

static void *count(void *argument)
{
    int own = argument != NULL;
    cpu_set_t one;
    CPU_ZERO(&one);
    for (int cpu = 0, found = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && found++ == own)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    for (int phase = 0; phase < 3; phase++)
        count_together(own, phase);
    REPEAT(count_locally());
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "memory") == 0) {
        batches = argc > 2 ? atol(argv[2]) : 0;
        use_memory();
        return 0;
    }
    pthread_t other;
    values[argc] = argc;
    if (sched_getaffinity(0, sizeof allowed, &allowed) || pthread_create(&other, NULL, count, argv))
        return 1;
    count(NULL);
    pthread_join(other, NULL);
    REPEAT(count_alone());
    return 0;
}

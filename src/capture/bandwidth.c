#include "capture/bandwidth.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/quantity.h"

enum { PASSES = 5, CACHE_MULTIPLE = 6, HUGE_PAGE_BYTES = 2 << 20, LEAST_BYTES = 128 << 20 };

struct worker {
    size_t cpu;
    uint8_t *buffer;
    size_t size;
    void (*work)(struct worker *worker);
    pthread_t thread;
    uint64_t start_ns;
    uint64_t end_ns;
    const void *found; // keeps the reading from being optimised away
};

// The first touch puts each page on the node of its thread.
static void fill(struct worker *worker)
{
    memset(worker->buffer, 1, worker->size);
}

// libc picks the widest loads that this processor has.
static void read_all(struct worker *worker)
{
    worker->found = memchr(worker->buffer, 0, worker->size);
}

static void copy_half(struct worker *worker)
{
    memcpy(worker->buffer + worker->size / 2, worker->buffer, worker->size / 2);
}

static void *run_worker(void *context)
{
    struct worker *worker = context;
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(worker->cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    worker->start_ns = clock_now_ns();
    worker->work(worker);
    worker->end_ns = clock_now_ns();
    return NULL;
}

// A pass lasts from the first start to the last end, so threads that took turns gain nothing.
static struct error *run_pass(struct worker *workers, void (*work)(struct worker *),
                              uint64_t *best_bytes_per_second)
{
    int number = 0;
    size_t started = 0;
    while (started < arrlenu(workers) && !number) {
        workers[started].work = work;
        number = pthread_create(&workers[started].thread, NULL, run_worker, &workers[started]);
        started += !number;
    }
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    double bytes = 0;
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        start_ns = MINIMUM(start_ns, workers[i].start_ns);
        end_ns = MAXIMUM(end_ns, workers[i].end_ns);
        bytes += (double)workers[i].size;
    }
    if (number)
        return error_advise(error_from_errno(number, "cannot start a thread for each CPU"),
                            "Raise `ulimit -u`.");
    uint64_t rate = (uint64_t)(bytes * 1e9 / (double)MAXIMUM(end_ns - start_ns, 1U));
    *best_bytes_per_second = MAXIMUM(*best_bytes_per_second, rate);
    return NULL;
}

static struct error *run_passes(struct worker *workers, struct bandwidth *bandwidth)
{
    TRY(run_pass(workers, fill, &(uint64_t){0}));
    for (int pass = 0; pass < PASSES; pass++)
        TRY(run_pass(workers, read_all, &bandwidth->read_bytes_per_second));
    for (int pass = 0; pass < PASSES; pass++)
        TRY(run_pass(workers, copy_half, &bandwidth->copy_bytes_per_second));
    return NULL;
}

struct error *bandwidth_measure(const struct run *machine, struct bandwidth *bandwidth)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return error_from_errno(errno, "cannot tell which CPUs may be used");
    size_t count = (size_t)CPU_COUNT(&cpus);
    size_t wanted = MAXIMUM(CACHE_MULTIPLE * machine->all_caches_bytes, (size_t)LEAST_BYTES);
    size_t each = (wanted / count / HUGE_PAGE_BYTES + 1) * HUGE_PAGE_BYTES;
    *bandwidth = (struct bandwidth){.buffer_bytes = each * count, .thread_count = count};
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint8_t *buffer = each * count > memory / 2 ? MAP_FAILED
                                                : mmap(NULL, each * count, PROT_READ | PROT_WRITE,
                                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED)
        return error_advise(error_new("there is no room for the %s that it takes to get past the "
                                      "caches",
                                      quantity_bytes(each * count).text),
                            "It may use half of the memory, and no more than `ulimit -v`.");
    madvise(buffer, each * count, MADV_HUGEPAGE);
    AUTO_ARRAY struct worker *workers = NULL;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        struct worker worker = {cpu, buffer + arrlenu(workers) * each, each};
        if (CPU_ISSET(cpu, &cpus))
            arrput(workers, worker);
    }
    struct error *error = run_passes(workers, bandwidth);
    munmap(buffer, each * count);
    return error;
}

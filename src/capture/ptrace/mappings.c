// Tells the recorder of a process's code. No event reports mmap, so the list is compared before a
// stack is taken, whenever a page fault or an unknown address shows that it may have changed.
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/procfs.h"
#include "capture/ptrace/state.h"

// mprotect makes code without a fault, and a cold thread's faults are not seen.
#define LONGEST_TRUST_NS (100 * NS_PER_MS)

// PROCMAP_QUERY of Linux 6.11, which older headers lack.
struct map_query {
    uint64_t size;
    uint64_t query_flags;
    uint64_t query_address;
    uint64_t start;
    uint64_t end;
    uint64_t flags;
    uint64_t page_bytes;
    uint64_t file_offset;
    uint64_t inode;
    uint64_t unused[4];
};

#define MAP_QUERY _IOWR('f', 17, struct map_query)
enum { MANY_THREADS = 500, REST_FACTOR = 200 };
enum { QUERY_EXECUTABLE = 0x04, QUERY_THIS_OR_NEXT = 0x10 };

static const struct code_range *find_range(const struct traced_process *process, uint64_t address)
{
    size_t count = array_count_up_to(process->code, start, address);
    return count && address < process->code[count - 1].end ? &process->code[count - 1] : NULL;
}

static bool is_known(const struct traced_process *process, struct code_range range)
{
    const struct code_range *known = find_range(process, range.start);
    return known && memcmp(known, &range, sizeof range) == 0;
}

// Far cheaper than the text. False also where the kernel cannot say.
static bool is_all_known(struct ptracer *tracer, const struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    if (tracer->lacks_map_query || !process->code)
        return false;
    if (process->maps < 0)
        process->maps = procfs_open(thread->tid, "maps", O_RDONLY);
    for (uint64_t address = 0;;) {
        struct map_query query = {sizeof query, QUERY_EXECUTABLE | QUERY_THIS_OR_NEXT, address};
        if (ioctl(process->maps, MAP_QUERY, &query) != 0) {
            tracer->lacks_map_query = errno == ENOTTY;
            return errno == ENOENT;
        }
        if (!is_known(process,
                      (struct code_range){query.start, query.end, query.file_offset, query.inode}))
            return false;
        address = query.end;
    }
}

struct listing {
    struct ptracer *tracer;
    const struct traced_process *process;
    struct code_range *code; // an array
};

static void see_mapping(void *context, const struct event *event)
{
    struct listing *listing = context;
    const struct map_event *map = &event->map;
    struct code_range range = {map->start, map->start + map->size, map->file_offset, map->inode};
    if (map->is_data)
        return;
    arrput(listing->code, range);
    if (!is_known(listing->process, range))
        ptracer_announce(listing->tracer, event);
}

static void read_code(struct ptracer *tracer, const struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    struct listing listing = {tracer, process};
    if (!procfs_thread_mappings(process->pid, thread->tid, see_mapping, &listing))
        return;
    arrfree(process->code);
    process->code = listing.code;
}

void mappings_update(struct ptracer *tracer, struct traced_thread *thread, uint64_t pc)
{
    struct traced_process *process = thread->process;
    uint64_t now_ns = clock_now_ns();
    bool is_trusted =
        now_ns - process->code_read_ns < LONGEST_TRUST_NS || now_ns < process->code_rest_ns;
    if (tracer->plan.is_silent || (is_trusted && find_range(process, pc)))
        return;
    uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!is_all_known(tracer, thread))
        read_code(tracer, thread);
    uint64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    process->code_read_ns = now_ns;
    // Each thread's stack is two mappings, and the kernel goes through them all.
    bool is_dear = process->thread_count > MANY_THREADS;
    process->code_rest_ns = is_dear ? now_ns + REST_FACTOR * cost_ns : 0;
}

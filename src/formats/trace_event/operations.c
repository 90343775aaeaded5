// Asynchronous slices belong to no thread, and run side by side. Each process gets as few lanes as
// hold its own.
#include "base/priority_queue.h"
#include "formats/trace_event/pairing.h"

enum { FIRST_LANE_TID = 1000000000 };

// Slices of one operation that follow each other without a break.
struct burst {
    uint32_t pid;
    int64_t end_ns;
    const struct slice *slices;
    size_t count;
};

static int compare_bursts(const void *left, const void *right)
{
    const struct burst *a = left;
    const struct burst *b = right;
    return a->pid != b->pid ? COMPARE(a->pid, b->pid)
           : a->slices->start_ns != b->slices->start_ns
               ? COMPARE(a->slices->start_ns, b->slices->start_ns)
               : COMPARE(a->slices->place.number, b->slices->place.number);
}

static struct burst *find_bursts(struct trace *trace)
{
    struct burst *bursts = NULL;
    array_each (operation, trace->operations) {
        pairing_close(trace, operation, trace->last_ns);
        array_each (slice, operation->slices) {
            if (!bursts || slice == operation->slices || slice->start_ns >= arrlast(bursts).end_ns)
                arrput(bursts, ((struct burst){operation->pid, slice->end_ns, slice}));
            arrlast(bursts).end_ns = MAXIMUM(arrlast(bursts).end_ns, slice->end_ns);
            arrlast(bursts).count++;
        }
    }
    array_sort(bursts, compare_bursts);
    return bursts;
}

static uint32_t add_lane(struct trace *trace, uint32_t pid, size_t number, uint32_t *tid)
{
    while (map_get(&trace->tid_rows, *tid))
        ++*tid;
    uint32_t row = trace_thread(trace, pid, *tid);
    AUTO_FREE char *name = memory_format("async %zu", number);
    trace->threads[row].name = intern_string(&trace->texts, name);
    return row;
}

void trace_add_lanes(struct trace *trace)
{
    AUTO_ARRAY struct burst *bursts = find_bursts(trace);
    AUTO_ARRAY struct priority_item *lanes = NULL; // rows of threads, by when they are free
    uint32_t tid = FIRST_LANE_TID;
    array_each (burst, bursts) {
        if (burst > bursts && burst->pid != burst[-1].pid)
            array_clear(lanes);
        bool is_free =
            arrlenu(lanes) && lanes->key <= trace_since_start(trace, burst->slices->start_ns);
        uint64_t row = is_free ? priority_pop(lanes).value
                               : add_lane(trace, burst->pid, arrlenu(lanes) + 1, &tid);
        priority_push(&lanes, trace_since_start(trace, burst->end_ns), row);
        memcpy(arraddnptr(trace->threads[row].slices, burst->count), burst->slices,
               burst->count * sizeof *burst->slices);
    }
}

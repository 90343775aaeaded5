#include "capture/calls/layout.h"

#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "capture/calls/architecture.h"
#include "capture/procfs.h"

#define LOWEST_ADDRESS UINT64_C(0x100000)     // so that a null pointer with an offset still faults
#define GROWTH_BYTES (UINT64_C(256) << 20)    // left to the heap, and to the stack past its limit
#define MOST_STACK_BYTES (UINT64_C(64) << 30) // where its limit is unknown, or there is none
#define STACK_GAP_BYTES (UINT64_C(64) << 20)  // half of what the kernel keeps free of mappings

// An event_handler, for mappings in order.
static void take_mapping(void *context, const struct event *event)
{
    struct layout *layout = context;
    uint64_t start = event->map.start;
    uint64_t end = start + event->map.size;
    if (strcmp(event->text, "[heap]") == 0) {
        layout->heap_start = start;
        end += GROWTH_BYTES;
    } else if (strcmp(event->text, "[stack]") == 0) {
        layout->stack_floor = MAXIMUM(arrlast(layout->taken.mappings).end, end - STACK_GAP_BYTES);
        struct rlimit limit = {RLIM_INFINITY};
        prlimit((pid_t)event->pid, RLIMIT_STACK, NULL, &limit);
        start -= MINIMUM(start / 2, MINIMUM(limit.rlim_cur, MOST_STACK_BYTES) + GROWTH_BYTES);
        end = UINT64_MAX;
    }
    layout_take(layout, start, end - start);
}

void layout_init(struct layout *layout, uint32_t pid)
{
    *layout = (struct layout){0};
    layout_take(layout, 0, LOWEST_ADDRESS);
    procfs_mappings(pid, take_mapping, layout);
}

void layout_deinit(struct layout *layout)
{
    address_space_deinit(&layout->taken);
}

bool layout_is_free(const struct layout *layout, uint64_t start, uint64_t size)
{
    uint64_t end = start + size + (uint64_t)getpagesize();
    const struct mapping *taken = layout->taken.mappings;
    size_t count = array_count_up_to(taken, start, end - 1);
    return end > start && count && taken[count - 1].end < start;
}

void layout_take(struct layout *layout, uint64_t start, uint64_t size)
{
    address_space_map(&layout->taken, (struct mapping){start, start + size});
}

// Just below if it can be; else far above, as the heap may be yet to come.
uint64_t layout_take_near(struct layout *layout, uint64_t near, uint64_t size)
{
    uint64_t page_bytes = (uint64_t)getpagesize();
    size += -size % page_bytes;
    uint64_t below = 0;
    uint64_t above = 0;
    array_each (next, layout->taken.mappings) {
        uint64_t end = MINIMUM(next->start, near + PATCH_REACH_BYTES * UINT64_C(3) / 4);
        uint64_t start = end - end % page_bytes - page_bytes - size;
        if (start > end || !layout_is_free(layout, start, size))
            continue;
        if (start > near)
            above = start;
        else if (near - start < PATCH_REACH_BYTES / 2)
            below = start;
    }
    uint64_t start = below ? below : above;
    if (start)
        layout_take(layout, start, size);
    return start;
}

// Blocks are in order of allocation, and their ends in none. Sorting the ends would take more
// memory than the recording. But a peak comes right after an allocation, so it is enough to know
// how much was freed between each block and the next. That is worked out for a window of blocks at
// a time, and a block that outlives its own window waits in a packed list for the one it ends in.
#include "query/peak.h"

enum { WINDOW_ROWS = 1 << 15 };

struct window {
    uint64_t last_ns;
    struct packed ending; // rows before it whose blocks end in it
};

struct sweep {
    const struct block_choice *choice;
    struct window *windows; // an array
    uint64_t live_bytes;
    uint64_t peak_bytes;
    uint64_t peak_ns;

    // Of the window at hand, by row.
    size_t count;
    uint64_t *times_ns;
    uint64_t *freed_bytes; // since the row before
};

// 0 for a block that does not pass the filters.
static uint64_t bytes_of(const struct block_choice *choice, size_t row)
{
    const struct heap *heap = choice->heap;
    return blocks_origin_has(choice, packed_get(&heap->origin, row), ORIGIN_PASSES)
               ? heap_estimate_bytes(heap, packed_get(&heap->size, row))
               : 0;
}

static void defer_end(struct sweep *sweep, size_t row, uint64_t end_ns)
{
    size_t window = array_count_up_to(sweep->windows, last_ns, end_ns);
    if (window < arrlenu(sweep->windows))
        packed_add(&sweep->windows[window].ending, row);
}

// The end lies in the window at hand, and most often just before the row `low`.
static void enter_end(struct sweep *sweep, size_t low, uint64_t end_ns, uint64_t bytes)
{
    size_t step = 1;
    for (; low + step < sweep->count && sweep->times_ns[low + step - 1] < end_ns; step *= 2)
        low += step;
    low += array_search(sweep->times_ns + low, MINIMUM(step, sweep->count - low), sizeof end_ns, 0,
                        end_ns);
    sweep->freed_bytes[low] += bytes;
}

static void sweep_window(struct sweep *sweep, struct window *window, size_t first, size_t count)
{
    const struct block_choice *choice = sweep->choice;
    sweep->count = count;
    for (size_t i = 0; i < count; i++) {
        sweep->times_ns[i] = packed_get(&choice->heap->time_ns, first + i);
        sweep->freed_bytes[i] = 0;
    }
    for (size_t i = 0; i < window->ending.count; i++) {
        size_t row = packed_get(&window->ending, i);
        enter_end(sweep, 0, blocks_end_ns(choice, row), bytes_of(choice, row));
    }
    packed_deinit(&window->ending);
    for (size_t i = 0; i < count; i++) {
        uint64_t bytes = bytes_of(choice, first + i);
        sweep->live_bytes = sweep->live_bytes - sweep->freed_bytes[i] + bytes;
        if (!bytes)
            continue;
        if (sweep->live_bytes > sweep->peak_bytes) {
            sweep->peak_bytes = sweep->live_bytes;
            sweep->peak_ns = sweep->times_ns[i];
        }
        uint64_t end_ns = blocks_end_ns(choice, first + i);
        if (end_ns < window->last_ns)
            enter_end(sweep, i + 1, end_ns, bytes);
        else
            defer_end(sweep, first + i, end_ns);
    }
}

// Enters the blocks that are live when the range begins.
static void start(struct sweep *sweep, size_t older_count)
{
    const struct block_choice *choice = sweep->choice;
    for (size_t row = 0; row < older_count; row++) {
        uint64_t end_ns = blocks_end_ns(choice, row);
        uint64_t bytes = end_ns > choice->from_ns ? bytes_of(choice, row) : 0;
        sweep->live_bytes += bytes;
        if (bytes)
            defer_end(sweep, row, end_ns);
    }
    sweep->peak_bytes = sweep->live_bytes;
    sweep->peak_ns = choice->from_ns;
}

uint64_t peak_find_ns(const struct block_choice *choice)
{
    const struct heap *heap = choice->heap;
    if (choice->takes_all && heap->peak_ns >= choice->from_ns && heap->peak_ns < choice->to_ns)
        return heap->peak_ns;
    size_t first = packed_count_below(&heap->time_ns, choice->from_ns + 1);
    size_t end = packed_count_below(&heap->time_ns, choice->to_ns);
    AUTO_FREE uint64_t *times_ns = ALLOCATE(uint64_t, WINDOW_ROWS);
    AUTO_FREE uint64_t *freed_bytes = ALLOCATE(uint64_t, WINDOW_ROWS);
    struct sweep sweep = {choice, .times_ns = times_ns, .freed_bytes = freed_bytes};
    for (size_t row = first; row < end; row += WINDOW_ROWS) {
        uint64_t last_ns = packed_get(&heap->time_ns, MINIMUM(row + WINDOW_ROWS, end) - 1);
        arrput(sweep.windows, ((struct window){last_ns}));
    }
    start(&sweep, first);
    array_each (window, sweep.windows) {
        sweep_window(&sweep, window, first, MINIMUM(end - first, (size_t)WINDOW_ROWS));
        first += WINDOW_ROWS;
    }
    arrfree(sweep.windows);
    return sweep.peak_ns;
}

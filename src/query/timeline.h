// The events of a trace laid out in lanes, one for each thread or CPU, so that what any window of
// time holds is found in as many steps as it has pixels. Each lane has a track for each type of
// event: starts in order, and running sums of duration. So has each depth of a thread's zones. It
// borrows the profile. Once made, any number of threads may read it.
#pragma once

#include "query/events.h"

enum { TIMELINE_NO_LANE = UINT32_MAX, TRACK_SIGNPOST_STEP = 16 };

// Threads with one tid share a lane: an exec does not change it.
struct lane {
    uint32_t id;       // the tid, or the CPU's number
    thread_id thread;  // the last with that tid; 0 for a CPU
    uint64_t start_ns; // of its first run or wait, or failing those its first sample or zone
    uint64_t end_ns;
    uint64_t running_ns;
    bool is_born; // its start is the thread's birth, and not just that of the recording
    bool dies;
    uint32_t first_level; // in the track of zones, which has a lane for each depth
    uint32_t level_count;
};

// All lanes, one after another.
struct track {
    uint32_t *first; // by lane, and one more
    uint32_t *rows;  // of the series, or of the profile's zones
    uint64_t *starts_ns;
    uint64_t *busy_before_ns; // one more too
    uint64_t *signposts_ns;   // every TRACK_SIGNPOST_STEP-th start
};

struct wakeup {
    uint64_t time_ns;
    uint64_t arrival_ns; // when the woken thread ran
    uint32_t from_lane;
    uint32_t to_lane;
};

struct timeline {
    const struct profile *profile;
    struct event_numbers numbers;
    bool by_cpu;
    struct lane *lanes;       // an array
    uint32_t *lane_of_thread; // or of each CPU, if by_cpu
    struct track tracks[EVENT_TYPE_COUNT];
    struct track zones;
    struct wakeup *wakeups; // an array, in order of time
};

struct timeline_layout {
    bool by_cpu;
    bool busiest_first; // and not by process and tid, or by number
};

// It follows the query's filters, except the time range; --kind narrows only the types that have
// such a kind, and --zone nothing. Deinit it after an error too.
struct error *timeline_init(struct timeline *timeline, const struct profile *profile,
                            const struct query *query, struct timeline_layout layout);
void timeline_deinit(struct timeline *timeline);

// One event, or all the short ones that start in one cell.
struct piece {
    uint64_t start_ns; // of the event, or of the cell
    uint64_t busy_ns;
    uint32_t count;
    uint32_t row; // of several, the middle one: of runs, waits and zones, by time
};

// Cells lie at the multiples of `cell_ns`, so a window that moves merges the same events.
struct window {
    uint64_t from_ns;
    uint64_t to_ns; // at most FILTER_NEVER_NS
    uint64_t cell_ns;
};

// Appends to an array the pieces of a lane's track that touch a window, in order.
void timeline_pieces(const struct timeline *timeline, enum series_type type, size_t lane,
                     struct window window, struct piece **pieces);
// The same for its zones at one depth, below its `level_count`.
void timeline_zone_pieces(const struct timeline *timeline, size_t lane, size_t depth,
                          struct window window, struct piece **pieces);
// The time that a lane's spans cover up to a moment.
uint64_t timeline_busy_ns(const struct timeline *timeline, enum series_type type, size_t lane,
                          uint64_t until_ns);
// The same for its zones.
uint64_t timeline_zoned_ns(const struct timeline *timeline, size_t lane, uint64_t until_ns);
// Finds the event of a lane's track that comes next after (time, id), or last before it.
bool timeline_step(const struct timeline *timeline, enum series_type type, size_t lane,
                   uint64_t time_ns, event_id id, bool goes_back, size_t *row);

static inline uint32_t timeline_lane_of(const struct timeline *timeline, struct event_place place)
{
    return timeline->lane_of_thread[timeline->by_cpu ? place.series->cpu[place.row]
                                                     : place.series->thread[place.row]];
}

// For timeline.c. `runs` is their filter.
void timeline_find_wakeups(struct timeline *timeline, const struct sample_filter *runs);

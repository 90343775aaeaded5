// A job laid out in lanes: one for each rank, or for each host where there are no ranks. It only
// sorts the rows by lane; a lane's course is worked out when it is asked for, so the cost of
// looking follows the lanes that are looked at. It borrows what its spans borrow. Once made, any
// number of threads may read it.
#pragma once

#include "query/effort_chart.h"
#include "query/timeline.h"

struct rank_lane {
    const struct rank *rank; // NULL for a host's
    host_id host;
    uint32_t thread_count; // of those that have any time
    struct effort_times times;
    size_t first_row; // in `rows`
    size_t row_count;
};

struct rank_lanes {
    struct effort_spans spans;
    struct rank_lane *lanes; // an array, in order of rank or host
    uint32_t *rows;          // of the series, lane after lane
};

// A time in which one thread was only seen in one MPI function. It may be several calls.
struct mpi_stretch {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t seen_ns; // what its samples, and in a trace its waits, stand for
    thread_id thread;
    uint16_t mpi_call;
};

// Both are arrays, in order of their starts for each thread.
struct lane_course {
    struct effort_span *spans; // with equal neighbours joined
    struct mpi_stretch *stretches;
};

struct lane_cell {
    struct effort_times times;
    uint16_t mpi_call; // of the span that has the most time in it, of those in MPI
    uint64_t mpi_call_ns;
};

// It follows the query's filters, and has no lane whose threads they all leave out. Deinit it after
// an error too.
struct error *rank_lanes_init(struct rank_lanes *lanes, const struct profile *profile,
                              const struct efforts *efforts, const struct query *query);
void rank_lanes_deinit(struct rank_lanes *lanes);

struct lane_course lane_course_make(const struct rank_lanes *lanes, const struct rank_lane *lane);
void lane_course_deinit(struct lane_course *course);
// The `count` cells from the start of a window on, for free().
struct lane_cell *lane_course_cells(const struct lane_course *course, struct window window,
                                    size_t count);

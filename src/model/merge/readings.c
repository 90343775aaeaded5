// Each recorder reads its counters at its own moments. The whole has one grid of intervals, and a
// reading is shared out among those that it overlaps, by time, so that its sum stays as it was.
#include "model/merge/state.h"

// As many as a file may hold.
#define MOST_CELLS ((size_t)1 << 27)

struct piece {
    uint64_t interval;
    uint32_t part;
    uint32_t row; // of that part's readings
};

struct grid {
    const struct merger *merger;
    struct readings *whole;
    uint64_t interval_ns;
    uint64_t end_ns;
    bool *speaks_for_host; // by part
};

static struct reading move_reading(const struct merge_part *part, size_t row)
{
    struct reading reading = part->profile.readings.rows[row];
    uint64_t length_ns = reading.end_ns - reading.start_ns;
    reading.start_ns = absorb_time(&part->to, reading.thread, reading.start_ns);
    reading.end_ns = reading.start_ns + length_ns;
    reading.thread = absorb_shift(reading.thread, part->to.earlier_threads);
    if (reading.cpu != READING_NO_CPU)
        reading.cpu = absorb_cpu(&part->to, (uint16_t)reading.cpu);
    return reading;
}

// What of `amount` falls before `time_ns`.
static uint64_t share_before(struct reading reading, uint64_t amount, uint64_t time_ns)
{
    time_ns = CLAMP(time_ns, reading.start_ns, reading.end_ns);
    return (uint64_t)((unsigned __int128)amount * (time_ns - reading.start_ns) /
                      (reading.end_ns - reading.start_ns));
}

static uint64_t share(const struct grid *grid, struct reading reading, uint64_t amount,
                      uint64_t interval)
{
    return share_before(reading, amount, (interval + 1) * grid->interval_ns) -
           share_before(reading, amount, interval * grid->interval_ns);
}

static void add_cells(const struct grid *grid, struct piece piece, struct reading reading,
                      struct reading_cell *cells)
{
    const struct readings *own = &grid->merger->parts[piece.part]->profile.readings;
    size_t count = arrlenu(own->events);
    for (size_t i = 0; i < count; i++) {
        const struct read_event *event = &grid->whole->events[i];
        if (event->reason || (event->is_of_machine && !grid->speaks_for_host[piece.part]))
            continue;
        struct reading_cell cell = own->cells[piece.row * count + i];
        uint64_t enabled_ns = share(grid, reading, cell.enabled_ns, piece.interval);
        uint64_t running_ns = share(grid, reading, cell.running_ns, piece.interval);
        cells[i].count += share(grid, reading, cell.count, piece.interval);
        cells[i].enabled_ns += enabled_ns;
        cells[i].running_ns += MINIMUM(running_ns, enabled_ns);
    }
}

// An event is available only if it is so to all.
static void define_events(const struct merger *merger, struct readings *whole)
{
    absorb_define_readings(whole, &merger->parts[0]->profile.readings);
    array_each (part, merger->parts) {
        for (size_t i = 0; i < arrlenu(whole->events); i++) {
            const struct read_event *own = &(*part)->profile.readings.events[i];
            whole->events[i].is_user_only |= own->is_user_only;
            if (own->reason && !whole->events[i].reason)
                whole->events[i].reason = memory_format("in %s: %s", (*part)->name, own->reason);
        }
    }
}

static int compare_pieces(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    return a->interval != b->interval
               ? COMPARE(a->interval, b->interval)
               : COMPARE(map_pair(a->part, a->row), map_pair(b->part, b->row));
}

static struct error *list_pieces(struct grid *grid, struct piece **pieces)
{
    for (uint32_t number = 0; number < arrlenu(grid->merger->parts); number++) {
        const struct merge_part *part = grid->merger->parts[number];
        for (uint32_t row = 0; row < arrlenu(part->profile.readings.rows); row++) {
            struct reading reading = move_reading(part, row);
            uint64_t first = reading.start_ns / grid->interval_ns;
            uint64_t last = (reading.end_ns - 1) / grid->interval_ns;
            if (arrlenu(*pieces) + last - first >= MOST_CELLS / arrlenu(grid->whole->events))
                return error_advise(error_new("together they hold too many readings of counters"),
                                    "Record with a longer --interval.");
            for (uint64_t interval = first; interval <= last; interval++)
                arrput(*pieces, ((struct piece){interval, number, row}));
            grid->end_ns = MAXIMUM(grid->end_ns, reading.end_ns);
        }
    }
    array_sort(*pieces, compare_pieces);
    return NULL;
}

// What is counted for a whole machine, every recorder on it has.
static bool *choose_speakers(const struct merger *merger)
{
    const struct cluster *cluster = &merger->absorber.profile->cluster;
    bool *speaks = ALLOCATE(bool, arrlenu(merger->parts));
    AUTO_FREE bool *is_spoken_for = ALLOCATE(bool, arrlenu(cluster->hosts));
    for (size_t i = 0; i < arrlenu(merger->parts); i++) {
        host_id host = cluster->members[merger->parts[i]->first_member].host;
        speaks[i] = !is_spoken_for[host];
        is_spoken_for[host] = true;
    }
    return speaks;
}

struct error *merge_readings(struct merger *merger)
{
    struct profile *profile = merger->absorber.profile;
    struct readings *whole = &profile->readings;
    define_events(merger, whole);
    if (!whole->events)
        return NULL;
    AUTO_FREE bool *speakers = choose_speakers(merger);
    uint64_t interval_ns = CLAMP(profile->run.interval_ns, 1U, MERGE_LONGEST_NS);
    struct grid grid = {merger, whole, interval_ns, .speaks_for_host = speakers};
    AUTO_ARRAY struct piece *pieces = NULL;
    TRY(list_pieces(&grid, &pieces));
    size_t rest = 0;
    array_each (piece, pieces) {
        uint64_t start_ns = piece->interval * interval_ns;
        struct reading row = {start_ns, MINIMUM(start_ns + interval_ns, grid.end_ns), 0,
                              READING_NO_CPU};
        if (piece == pieces || piece[-1].interval != piece->interval) {
            rest = arrlenu(whole->rows);
            readings_add(whole, row);
        }
        struct reading reading = move_reading(merger->parts[piece->part], piece->row);
        row.thread = reading.thread;
        row.cpu = reading.cpu;
        add_cells(&grid, *piece, reading,
                  reading_is_rest(&row) ? whole->cells + rest * arrlenu(whole->events)
                                        : readings_add(whole, row));
    }
    return NULL;
}

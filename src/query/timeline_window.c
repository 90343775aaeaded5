// Reads the tracks of a timeline.
#include "query/timeline.h"

enum { LINE_VALUES = 8, CELLS_AHEAD = 3 };

// The first place from `at` to `end` whose value is at least `wanted`. It gallops, as the answer is
// mostly near.
static size_t seek(const uint64_t *values, size_t at, size_t end, uint64_t wanted)
{
    size_t step = 1;
    for (; at + step < end && values[at + step] < wanted; step *= 2)
        at += step;
    for (end = MINIMUM(end, at + step); at < end;) {
        size_t middle = at + (end - at) / 2;
        if (values[middle] < wanted)
            at = middle + 1;
        else
            end = middle;
    }
    return at;
}

static uint64_t busy_between(const struct track *track, size_t first, size_t end)
{
    return track->busy_before_ns[end] - track->busy_before_ns[first];
}

// Until fill_piece(), its row is its first place in the track.
static void add_piece(const struct track *track, size_t first, size_t end, uint64_t cell_start_ns,
                      struct piece **pieces)
{
    if (first == end)
        return;
    __builtin_prefetch(&track->rows[first + (end - first) / 2]);
    arrput(*pieces, ((struct piece){end - first > 1 ? cell_start_ns : track->starts_ns[first],
                                    .count = (uint32_t)(end - first), .row = (uint32_t)first}));
}

static void fill_piece(const struct track *track, bool is_by_time, struct piece *piece)
{
    size_t first = piece->row, end = first + piece->count;
    piece->busy_ns = busy_between(track, first, end);
    size_t middle = is_by_time ? seek(track->busy_before_ns + 1, first, end - 1,
                                      track->busy_before_ns[first] + piece->busy_ns / 2)
                               : first + piece->count / 2;
    piece->row = track->rows[middle];
}

// The last signpost's place from `at` to `end` that comes before a time, or else `at`.
static size_t approach(const struct track *track, size_t at, size_t end, uint64_t time_ns)
{
    size_t next = at / TRACK_SIGNPOST_STEP + 1;
    size_t last = (end + TRACK_SIGNPOST_STEP - 1) / TRACK_SIGNPOST_STEP;
    size_t post = seek(track->signposts_ns, next, last, time_ns);
    return post > next ? (post - 1) * TRACK_SIGNPOST_STEP : at;
}

// The first place from `at` on that starts after a cell. A large track is in no cache, and waiting
// for it would be most of the work, so the end of a later cell is fetched meanwhile.
static size_t pass_cell(const struct track *track, size_t at, size_t end, uint64_t cell_end_ns,
                        uint64_t cell_ns)
{
    at = approach(track, at, end, cell_end_ns);
    size_t later = approach(track, at, end, cell_end_ns + CELLS_AHEAD * cell_ns);
    for (size_t i = later; i < end && i <= later + TRACK_SIGNPOST_STEP; i += LINE_VALUES) {
        __builtin_prefetch(&track->starts_ns[i]);
        __builtin_prefetch(&track->busy_before_ns[i]);
    }
    return seek(track->starts_ns, at, end, cell_end_ns);
}

static void find_pieces(const struct track *track, size_t lane, struct window window,
                        bool is_by_time, struct piece **pieces)
{
    if (!track->first)
        return;
    size_t first = track->first[lane], end = track->first[lane + 1], known = arrlenu(*pieces);
    uint64_t from_ns = window.from_ns - window.from_ns % window.cell_ns;
    size_t at = seek(track->starts_ns, first, end, from_ns);
    if (at > first && track->starts_ns[at - 1] + busy_between(track, at - 1, at) > from_ns)
        add_piece(track, at - 1, at, 0, pieces);
    while (at < end && track->starts_ns[at] < window.to_ns) {
        uint64_t cell_start_ns = track->starts_ns[at] - track->starts_ns[at] % window.cell_ns;
        size_t next = pass_cell(track, at, end, cell_start_ns + window.cell_ns, window.cell_ns);
        // Only the last in a cell can be longer than the cell.
        size_t short_end = next - (busy_between(track, next - 1, next) >= window.cell_ns);
        add_piece(track, at, short_end, cell_start_ns, pieces);
        add_piece(track, short_end, next, cell_start_ns, pieces);
        at = next;
    }
    for (size_t i = known; i < arrlenu(*pieces); i++)
        fill_piece(track, is_by_time, &(*pieces)[i]);
}

void timeline_pieces(const struct timeline *timeline, enum series_type type, size_t lane,
                     struct window window, struct piece **pieces)
{
    find_pieces(&timeline->tracks[type], lane, window, type == SERIES_RUNS || type == SERIES_WAITS,
                pieces);
}

void timeline_zone_pieces(const struct timeline *timeline, size_t lane, size_t depth,
                          struct window window, struct piece **pieces)
{
    find_pieces(&timeline->zones, timeline->lanes[lane].first_level + depth, window, true, pieces);
}

static uint64_t busy_until(const struct track *track, size_t lane, uint64_t until_ns)
{
    if (!track->first)
        return 0;
    size_t first = track->first[lane];
    size_t at = seek(track->starts_ns, first, track->first[lane + 1], until_ns);
    if (at-- == first)
        return 0;
    return busy_between(track, first, at) +
           MINIMUM(busy_between(track, at, at + 1), until_ns - track->starts_ns[at]);
}

uint64_t timeline_busy_ns(const struct timeline *timeline, enum series_type type, size_t lane,
                          uint64_t until_ns)
{
    return busy_until(&timeline->tracks[type], lane, until_ns);
}

uint64_t timeline_zoned_ns(const struct timeline *timeline, size_t lane, uint64_t until_ns)
{
    const struct lane *own = &timeline->lanes[lane];
    return own->level_count ? busy_until(&timeline->zones, own->first_level, until_ns) : 0;
}

bool timeline_step(const struct timeline *timeline, enum series_type type, size_t lane,
                   uint64_t time_ns, event_id id, bool goes_back, size_t *row)
{
    const struct track *track = &timeline->tracks[type];
    if (!track->first)
        return false;
    size_t first = track->first[lane], end = track->first[lane + 1];
    size_t at = seek(track->starts_ns, first, end, time_ns);
    while (at < end && track->starts_ns[at] == time_ns &&
           (uint64_t)timeline->numbers.first[type] + track->rows[at] + goes_back <= id)
        at++;
    if (at == (goes_back ? first : end))
        return false;
    *row = track->rows[at - goes_back];
    return true;
}

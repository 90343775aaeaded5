// The part of absorb.h that lays events after those that are there.
#include "base/buffer.h"
#include "model/absorb_state.h"

// Far past any time that a recording can have.
#define NEVER_NS (UINT64_MAX / 2)

static uint64_t after(uint64_t end_ns, uint64_t time_ns)
{
    return MAXIMUM(end_ns, MINIMUM(time_ns, NEVER_NS) + 1);
}

uint64_t absorb_find_end_ns(const struct profile *part)
{
    uint64_t end_ns = after(0, part->last_heap_event_ns);
    array_each (series, part->series)
        for (size_t row = 0; row < series_count(series); row++)
            end_ns = after(end_ns, series->time_ns[row] +
                                       (series_has_spans(series) ? series->duration_ns[row] : 0));
    if (arrlenu(part->readings.rows))
        end_ns = after(end_ns, arrlast(part->readings.rows).end_ns);
    return after(end_ns, part->zones.marks.latest_ns);
}

static bool has_same_series(const struct profile *profile, const struct profile *part)
{
    if (arrlenu(profile->series) != arrlenu(part->series))
        return false;
    for (size_t i = 0; i < arrlenu(part->series); i++) {
        const struct series *a = &profile->series[i];
        const struct series *b = &part->series[i];
        if (a->type != b->type || a->period_ns != b->period_ns || strcmp(a->name, b->name) != 0 ||
            a->counting.basis != b->counting.basis || b->weight >= COUNTING_MOST_EVENTS - a->weight)
            return false;
    }
    return true;
}

static bool has_same_readings(const struct readings *a, const struct readings *b)
{
    if (arrlenu(a->events) != arrlenu(b->events))
        return false;
    for (size_t i = 0; i < arrlenu(a->events); i++)
        if (strcmp(a->events[i].name, b->events[i].name) != 0 ||
            !a->events[i].reason != !b->events[i].reason)
            return false;
    return true;
}

// Its row, or the one that it would get. Pools come in the order of their first use, and may take
// the names of the first two heaps.
static size_t find_heap(const struct profile *profile, const struct profile *part, size_t heap)
{
    if (heap < HEAP_FIRST_POOL)
        return heap;
    size_t row = HEAP_FIRST_POOL;
    while (row < arrlenu(profile->heaps) &&
           strcmp(profile->heaps[row].name, part->heaps[heap].name) != 0)
        row++;
    return row;
}

static bool has_same_heaps(const struct profile *profile, const struct profile *part)
{
    size_t count = arrlenu(profile->heaps);
    for (size_t i = 0; i < arrlenu(part->heaps); i++) {
        size_t row = find_heap(profile, part, i);
        if (row >= arrlenu(profile->heaps))
            count++;
        else if (profile->heaps[row].sample_bytes != part->heaps[i].sample_bytes)
            return false;
    }
    return count <= HEAP_MAX_COUNT && !profile->heaps == !part->heaps;
}

// For free().
static char *make_mark_key(const struct mark_name *name)
{
    return memory_format("%d%s", (int)name->kind, name->name);
}

static bool has_room_for_marks(const struct absorber *absorber, const struct zones *part)
{
    size_t count = arrlenu(absorber->profile->zones.names);
    for (size_t id = 1; id < arrlenu(part->names); id++) {
        AUTO_FREE char *key = make_mark_key(&part->names[id]);
        count += !intern_find(&absorber->mark_keys, key);
    }
    return count <= MARK_MAX_NAMES;
}

struct error *absorb_check_traces(const struct absorber *absorber, const struct profile *part)
{
    if (absorber->part_count && !has_same_heaps(absorber->profile, part))
        return error_new("their heaps are too many, or were not traced alike");
    return !absorber->part_count || has_room_for_marks(absorber, &part->zones)
               ? NULL
               : error_new("together they have too many names of zones");
}

struct error *absorb_check_events(const struct absorber *absorber, const struct profile *part)
{
    const struct profile *profile = absorber->profile;
    if (absorber->part_count && (!has_same_series(profile, part) ||
                                 !has_same_readings(&profile->readings, &part->readings)))
        return error_new("they hold different events, or were sampled at different rates");
    return absorb_check_traces(absorber, part);
}

static char *copy_optional(const char *text)
{
    return text ? memory_copy_string(text) : NULL;
}

void absorb_define_series(struct profile *profile, const struct series *series)
{
    arrput(profile->series, ((struct series){memory_copy_string(series->name), series->type,
                                             series->period_ns, .counting = series->counting,
                                             .spelling = copy_optional(series->spelling)}));
}

void absorb_define_readings(struct readings *sum, const struct readings *part)
{
    array_each (event, part->events) {
        struct read_event copy = *event;
        copy.name = copy_optional(copy.name);
        copy.unit = copy_optional(copy.unit);
        copy.help = copy_optional(copy.help);
        copy.reason = copy_optional(copy.reason);
        arrput(sum->events, copy);
    }
}

// 0 stands for unknown.
static uint64_t add_known(uint64_t a, uint64_t b)
{
    return a && b ? a + b : 0;
}

void absorb_counting(struct series *sum, const struct series *part)
{
    const struct counting *more = &part->counting;
    bool is_known = (sum->counting.total || !sum->weight) && (more->total || !part->weight);
    sum->counting.total = is_known ? sum->counting.total + more->total : 0;
    sum->counting.lost += more->lost;
    sum->counting.dropped += more->dropped;
    sum->counting.throttles += more->throttles;
    sum->counting.enabled_ns = add_known(sum->counting.enabled_ns, more->enabled_ns);
    sum->counting.running_ns = add_known(sum->counting.running_ns, more->running_ns);
}

void absorb_rows(struct series *sum, const struct series *part, const struct translation *to,
                 const detail_id *details)
{
    for (size_t i = 0; i < series_count(part); i++) {
        struct span_row row = series_row(part, i);
        row.time_ns = absorb_time(to, row.thread, row.time_ns);
        row.cpu = absorb_cpu(to, row.cpu);
        row.stack = to->stacks[row.stack];
        row.thread = absorb_shift(row.thread, to->earlier_threads);
        row.peer = absorb_shift(row.peer, to->earlier_threads);
        row.detail = details[row.detail];
        if (series_has_spans(part))
            series_add_span(sum, &row);
        else if (part->type == SERIES_COUNTED)
            series_add_weighted(sum, row.time_ns, row.stack, row.thread, row.cpu, row.value);
        else
            series_add(sum, row.time_ns, row.stack, row.thread, row.cpu);
    }
}

detail_id *absorb_details(struct profile *profile, const struct profile *part)
{
    detail_id *details = ALLOCATE(detail_id, intern_count(&part->details));
    for (detail_id id = 1; id < intern_count(&part->details); id++) {
        struct bytes detail = intern_get(&part->details, id);
        details[id] = intern_bytes(&profile->details, detail.data, detail.size);
    }
    return details;
}

static void add_series(struct profile *profile, const struct profile *part,
                       const struct translation *to)
{
    AUTO_FREE detail_id *details = absorb_details(profile, part);
    for (size_t i = 0; i < arrlenu(part->series); i++)
        absorb_rows(&profile->series[i], &part->series[i], to, details);
}

// The processes of earlier parts have ended, so the peak is the highest of any one part.
static void add_blocks(struct heap *sum, const struct heap *part, const struct translation *to)
{
    uint32_t earlier_origins = to->earlier_origins;
    for (size_t row = 0; row < heap_block_count(part); row++) {
        packed_add(&sum->time_ns, packed_get(&part->time_ns, row) + to->start_ns);
        packed_add(&sum->origin, packed_get(&part->origin, row) + earlier_origins);
        packed_add(&sum->size, packed_get(&part->size, row));
        packed_add(&sum->lifetime_ns, packed_get(&part->lifetime_ns, row));
        packed_add(&sum->end_origin,
                   absorb_shift((origin_id)packed_get(&part->end_origin, row), earlier_origins));
    }
    sum->ended_count += part->ended_count;
    sum->live_bytes = part->live_bytes;
    if (part->peak_bytes > sum->peak_bytes) {
        sum->peak_bytes = part->peak_bytes;
        sum->peak_ns = part->peak_ns + to->start_ns;
    }
    for (process_id id = 0; id < arrlenu(part->process_bytes); id++) {
        process_id process = absorb_shift(id, to->earlier_processes);
        while (arrlenu(sum->process_bytes) <= process)
            arrput(sum->process_bytes, 0);
        sum->process_bytes[process] += part->process_bytes[id];
    }
}

void absorb_origins(struct profile *profile, const struct profile *part, struct translation *to)
{
    to->earlier_origins = (uint32_t)arrlenu(profile->origins) - 1;
    AUTO_FREE heap_id *heaps = ALLOCATE(heap_id, arrlenu(part->heaps));
    for (size_t i = 0; i < arrlenu(part->heaps); i++) {
        const struct heap *heap = &part->heaps[i];
        heaps[i] = (heap_id)find_heap(profile, part, i);
        if (heaps[i] == arrlenu(profile->heaps))
            arrput(profile->heaps,
                   ((struct heap){memory_copy_string(heap->name), heap->sample_bytes}));
    }
    for (origin_id id = 1; id < arrlenu(part->origins); id++) {
        struct origin origin = part->origins[id];
        origin.stack = to->stacks[origin.stack];
        origin.thread = absorb_shift(origin.thread, to->earlier_threads);
        origin.heap = heaps[origin.heap];
        origin.cpu = absorb_cpu(to, origin.cpu);
        arrput(profile->origins, origin);
    }
}

static void add_heaps(struct profile *profile, const struct profile *part, struct translation *to)
{
    array_each (heap, profile->heaps)
        heap->live_bytes = 0;
    absorb_origins(profile, part, to);
    for (size_t i = 0; i < arrlenu(part->heaps); i++)
        add_blocks(&profile->heaps[find_heap(profile, part, i)], &part->heaps[i], to);
    if (part->last_heap_event_ns)
        profile->last_heap_event_ns = part->last_heap_event_ns + to->start_ns;
}

void absorb_marks(struct absorber *absorber, const struct zones *part, const struct translation *to)
{
    struct zones *zones = &absorber->profile->zones;
    AUTO_FREE mark_name_id *names = ALLOCATE(mark_name_id, arrlenu(part->names));
    for (size_t id = 1; id < arrlenu(part->names); id++) {
        struct mark_name name = part->names[id];
        AUTO_FREE char *key = make_mark_key(&name);
        names[id] = (mark_name_id)intern_string(&absorber->mark_keys, key);
        if (names[id] == arrlenu(zones->names))
            arrput(zones->names, ((struct mark_name){name.kind, memory_copy_string(name.name),
                                                     copy_optional(name.file), name.line}));
    }
    struct mark_walk walk = {&part->marks};
    for (struct raw_mark mark; mark_walk_next(&walk, &mark);) {
        mark.time_ns = absorb_time(to, mark.thread, mark.time_ns);
        mark.thread = absorb_shift(mark.thread, to->earlier_threads);
        mark.name = names[mark.name];
        mark_log_add(&zones->marks, &mark);
    }
}

static void add_readings(struct readings *sum, const struct readings *part,
                         const struct translation *to)
{
    size_t count = arrlenu(part->events);
    for (size_t i = 0; i < arrlenu(part->rows); i++) {
        struct reading row = part->rows[i];
        row.start_ns += to->start_ns;
        row.end_ns += to->start_ns;
        row.thread = absorb_shift(row.thread, to->earlier_threads);
        memcpy(readings_add(sum, row), part->cells + i * count, count * sizeof *part->cells);
    }
}

void absorb_events(struct absorber *absorber, const struct profile *part, struct translation *to)
{
    struct profile *profile = absorber->profile;
    if (!absorber->part_count)
        absorb_define_readings(&profile->readings, &part->readings);
    for (size_t i = 0; i < arrlenu(part->series); i++)
        if (absorber->part_count)
            absorb_counting(&profile->series[i], &part->series[i]);
        else
            absorb_define_series(profile, &part->series[i]);
    add_series(profile, part, to);
    add_heaps(profile, part, to);
    absorb_marks(absorber, &part->zones, to);
    add_readings(&profile->readings, &part->readings, to);
}

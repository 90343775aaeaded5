#include "store/reading_chunks.h"

enum { EVENT_IS_OF_MACHINE = 1, EVENT_IS_USER_ONLY = 2 };
enum { TIMES, OWNERS, COUNTS, SHARES };

// So that no sum of counts times their scale is infinite.
#define LARGEST_SCALE 1e30

size_t read_events_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->readings.events);
}

void read_events_encode(struct row_encoder *encoder, size_t row)
{
    const struct read_event *event = &encoder->profile->readings.events[row];
    store_encode_text(encoder->columns, event->name);
    store_encode_text(encoder->columns, event->unit);
    store_encode_text(encoder->columns, event->help);
    store_encode_text(encoder->columns, event->reason);
    buffer_append(encoder->columns, &event->scale, sizeof event->scale);
    buffer_varint(encoder->columns, (event->is_of_machine ? EVENT_IS_OF_MACHINE : 0) |
                                        (event->is_user_only ? EVENT_IS_USER_ONLY : 0));
}

bool read_events_decode(struct row_decoder *decoder)
{
    struct readings *readings = &decoder->profile->readings;
    struct bytes name = reader_sized(decoder->columns);
    struct bytes unit = reader_sized(decoder->columns);
    struct bytes help = reader_sized(decoder->columns);
    struct bytes reason = reader_sized(decoder->columns);
    uint64_t bits = reader_u64(decoder->columns);
    uint64_t flags = reader_varint(decoder->columns);
    double scale;
    memcpy(&scale, &bits, sizeof scale);
    if (!row_decoder_ok(decoder) || !(scale > 0 && scale < LARGEST_SCALE) || readings->rows ||
        arrlenu(readings->events) == READINGS_MAX_EVENTS)
        return false;
    arrput(readings->events,
           ((struct read_event){store_copy_text(name), store_copy_text(unit), store_copy_text(help),
                                reason.size ? store_copy_text(reason) : NULL, scale,
                                flags & EVENT_IS_OF_MACHINE, flags & EVENT_IS_USER_ONLY}));
    return true;
}

size_t readings_count(const struct row_encoder *encoder)
{
    return arrlenu(encoder->profile->readings.rows);
}

void readings_encode(struct row_encoder *encoder, size_t row)
{
    const struct readings *readings = &encoder->profile->readings;
    const struct reading *reading = &readings->rows[row];
    struct buffer *columns = encoder->columns;
    encode_difference(encoder, &columns[TIMES], reading->start_ns);
    buffer_varint(&columns[TIMES], reading->end_ns - reading->start_ns);
    buffer_varint(&columns[OWNERS], reading->thread);
    buffer_varint(&columns[OWNERS], reading->cpu == READING_NO_CPU ? 0 : reading->cpu + 1);
    size_t count = arrlenu(readings->events);
    uint64_t enabled_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const struct reading_cell *cell = &readings->cells[row * count + i];
        if (readings->events[i].reason)
            continue;
        buffer_varint(&columns[COUNTS], cell->count);
        buffer_signed_varint(&columns[SHARES], (int64_t)(cell->enabled_ns - enabled_ns));
        buffer_varint(&columns[SHARES], cell->enabled_ns - cell->running_ns);
        enabled_ns = cell->enabled_ns;
    }
}

static bool decode_cells(struct row_decoder *decoder, struct reading_cell *cell)
{
    uint64_t enabled_ns = 0;
    array_each (event, decoder->profile->readings.events) {
        *cell = (struct reading_cell){0};
        if (!event->reason) {
            cell->count = reader_varint(&decoder->columns[COUNTS]);
            enabled_ns += (uint64_t)reader_signed_varint(&decoder->columns[SHARES]);
            uint64_t missed_ns = reader_varint(&decoder->columns[SHARES]);
            if (missed_ns > enabled_ns)
                return false;
            cell->enabled_ns = enabled_ns;
            cell->running_ns = enabled_ns - missed_ns;
        }
        cell++;
    }
    return true;
}

// A rest begins an interval after the last, and every other reading is of that interval.
static bool follows(const struct reading *last, const struct reading *reading)
{
    if (reading_is_rest(reading))
        return !last || reading->start_ns >= last->end_ns;
    return last && reading->start_ns == last->start_ns && reading->end_ns == last->end_ns;
}

bool readings_decode(struct row_decoder *decoder)
{
    // Cells take far more room in memory than in the file.
    const size_t most_cells = (size_t)1 << 27;
    struct readings *readings = &decoder->profile->readings;
    struct reader *columns = decoder->columns;
    struct reading reading = {.start_ns = decode_difference(decoder, &columns[TIMES])};
    uint64_t duration_ns = reader_varint(&columns[TIMES]);
    reading.thread = reader_index(&columns[OWNERS], arrlenu(decoder->profile->threads));
    uint32_t cpu = reader_index(&columns[OWNERS], READING_NO_CPU + 1);
    reading.cpu = cpu ? cpu - 1 : READING_NO_CPU;
    struct reading_cell cells[READINGS_MAX_EVENTS];
    if (!decode_cells(decoder, cells) || !row_decoder_ok(decoder) || !readings->events ||
        !duration_ns || duration_ns > STORE_LATEST_NS || reading.start_ns > STORE_LATEST_NS ||
        arrlenu(readings->cells) > most_cells)
        return false;
    // An interval that began before the stretch is not all of it.
    if (!decode_kept_time(decoder, &reading.start_ns))
        return true;
    reading.end_ns = reading.start_ns + duration_ns;
    if (!follows(readings->rows ? &arrlast(readings->rows) : NULL, &reading))
        return false;
    memcpy(readings_add(readings, reading), cells, arrlenu(readings->events) * sizeof *cells);
    return true;
}

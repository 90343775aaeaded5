#include "server/track_json.h"

#include <math.h>

#include "model/members.h"
#include "model/syscalls.h"
#include "query/event_text.h"

enum { LABEL_PIXELS = 36, ZONE_CELL_PIXELS = 3, MOST_IN_LEGEND = 24, WHOLE = 100 };

static uint32_t shade_run(const struct track_writer *writer, struct event_place place)
{
    const struct series *runs = place.series;
    switch (writer->colouring) {
    case COLOUR_BY_CPU:
        return runs->cpu[place.row];
    case COLOUR_BY_PRIORITY:
        return (uint16_t)runs->value[place.row];
    case COLOUR_BY_THREAD:
        return writer->timeline->profile->threads[runs->thread[place.row]].tid;
    default:
        return runs->kind[place.row] % SPAN_UNFINISHED;
    }
}

static uint32_t shade_call(UNUSED const struct track_writer *writer, struct event_place place)
{
    return !(place.series->kind[place.row] & SPAN_UNFINISHED) &&
           syscall_has_failed(place.series->value[place.row]);
}

static uint32_t shade_kind(UNUSED const struct track_writer *writer, struct event_place place)
{
    return series_has_spans(place.series) ? place.series->kind[place.row] % SPAN_UNFINISHED : 0;
}

static void name_shade(const struct track_writer *writer, struct event_place place,
                       struct buffer *text)
{
    struct span_row run = series_row(place.series, place.row);
    const struct thread *thread = &writer->timeline->profile->threads[run.thread];
    struct quantity priority = event_priority(run.value);
    if (writer->colouring == COLOUR_BY_CPU)
        buffer_format(text, "%s", members_cpu_name(writer->timeline->profile, run.cpu).text);
    else if (writer->colouring == COLOUR_BY_PRIORITY)
        buffer_append_string(text, *priority.text ? priority.text : "unknown priority");
    else if (writer->colouring == COLOUR_BY_THREAD)
        buffer_format(text, "%s (%u)", thread->name, thread->tid);
    else
        buffer_append_string(text, series_kind_name(SERIES_RUNS, run.kind).text);
}

// What the lane does not say.
static void label_run(const struct track_writer *writer, struct event_place place,
                      struct buffer *text)
{
    struct span_row run = series_row(place.series, place.row);
    const struct thread *thread = &writer->timeline->profile->threads[run.thread];
    if (writer->timeline->by_cpu)
        buffer_format(text, "%s %u", thread->name, thread->tid);
    else
        buffer_format(text, "%s", members_cpu_name(writer->timeline->profile, run.cpu).text);
}

static void label_kind(UNUSED const struct track_writer *writer, struct event_place place,
                       struct buffer *text)
{
    buffer_append_string(text, event_name(place.series->type, place.series->kind[place.row]).text);
}

static void label_wait(const struct track_writer *writer, struct event_place place,
                       struct buffer *text)
{
    label_kind(writer, place, text);
    buffer_append_string(text, " ");
    event_append_details(writer->timeline->profile, place, text);
}

static void label_details(const struct track_writer *writer, struct event_place place,
                          struct buffer *text)
{
    event_append_details(writer->timeline->profile, place, text);
}

static const struct track_style {
    enum series_type type;
    unsigned cell_pixels; // what starts within this many is merged
    uint32_t (*shade)(const struct track_writer *writer, struct event_place place);
    void (*label)(const struct track_writer *writer, struct event_place place, struct buffer *text);
} styles[] = {
    {SERIES_WAITS, 4, shade_kind, label_wait},
    {SERIES_RUNS, 2, shade_run, label_run},
    {SERIES_SYSCALLS, 6, shade_call, label_kind},
    {SERIES_FAULTS, 6, shade_kind, label_kind},
    {SERIES_PAGE_OUTS, 6, shade_kind, label_kind},
    {SERIES_INTERRUPTS, 6, shade_kind, label_details},
    {SERIES_SAMPLES, 6, shade_kind},
};

// In a loop of its own, the rows are fetched side by side.
static void find_shades(struct track_writer *writer, const struct track_style *style)
{
    const struct series *series = writer->timeline->numbers.series[style->type];
    size_t count = arrlenu(writer->pieces);
    arrsetlen(writer->shades, count);
    for (size_t i = 0; i < count; i++)
        writer->shades[i] =
            style->shade(writer, (struct event_place){series, writer->pieces[i].row});
    for (size_t i = 0; style->type == SERIES_RUNS && i < count; i++) {
        if (!map_get(&writer->shades_seen, writer->shades[i])) {
            arrput(writer->legend, 0);
            map_put(&writer->shades_seen, writer->shades[i], arrlenu(writer->legend));
        }
        // The latest run, as an exec renames a thread.
        size_t entry = map_get(&writer->shades_seen, writer->shades[i]) - 1;
        writer->legend[entry] = MAXIMUM(writer->legend[entry], writer->pieces[i].row);
    }
}

// A call that blocks leaves its CPU, so on a CPU's lane it ends with the run.
static uint64_t drawn_ns(const struct timeline *timeline, enum series_type type, size_t lane,
                         const struct piece *piece)
{
    size_t run;
    if (!timeline->by_cpu || type == SERIES_RUNS ||
        !timeline_step(timeline, SERIES_RUNS, lane, piece->start_ns + 1, 0, true, &run))
        return piece->busy_ns;
    const struct series *runs = timeline->numbers.series[SERIES_RUNS];
    uint64_t end_ns = MAXIMUM(piece->start_ns, runs->time_ns[run] + runs->duration_ns[run]);
    return MINIMUM(piece->busy_ns, end_ns - piece->start_ns);
}

static void write_spans(struct track_writer *writer, const struct track_style *style, size_t lane)
{
    const struct event_numbers *numbers = &writer->timeline->numbers;
    struct json *json = writer->json;
    AUTO_BUFFER struct buffer label = {0};
    json_open(json, "spans", '[');
    array_each (piece, writer->pieces) {
        if (piece->count > 1)
            continue;
        json_open(json, NULL, '[');
        uint64_t span[] = {piece->start_ns, drawn_ns(writer->timeline, style->type, lane, piece),
                           writer->shades[piece - writer->pieces],
                           numbers->first[style->type] + piece->row};
        json_numbers(json, span, COUNT_OF(span));
        if (style->label &&
            (piece == &arrlast(writer->pieces) ||
             piece[1].start_ns >= piece->start_ns + LABEL_PIXELS * writer->pixel_ns)) {
            label.size = 0;
            style->label(writer, (struct event_place){numbers->series[style->type], piece->row},
                         &label);
            json_text(json, NULL, buffer_text(&label));
        }
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_crowds(struct track_writer *writer, struct window window)
{
    uint64_t origin_ns = window.from_ns - window.from_ns % window.cell_ns;
    struct json *json = writer->json;
    json_number(json, "origin_ns", origin_ns);
    json_number(json, "cell_ns", window.cell_ns);
    json_open(json, "crowds", '[');
    array_each (piece, writer->pieces) {
        if (piece->count == 1)
            continue;
        uint64_t crowd[] = {
            (piece->start_ns - origin_ns) / window.cell_ns, piece->count,
            (uint64_t)lround(WHOLE * (double)piece->busy_ns / (double)window.cell_ns),
            writer->shades[piece - writer->pieces]};
        json_numbers(json, crowd, COUNT_OF(crowd));
    }
    json_close(json, ']');
}

void track_write_lane(struct track_writer *writer, size_t lane)
{
    json_open(writer->json, "tracks", '{');
    for (const struct track_style *style = styles; style < styles + COUNT_OF(styles); style++) {
        struct window window = {writer->from_ns, writer->to_ns,
                                style->cell_pixels * writer->pixel_ns};
        array_clear(writer->pieces);
        if (writer->types >> style->type & 1)
            timeline_pieces(writer->timeline, style->type, lane, window, &writer->pieces);
        if (!arrlenu(writer->pieces))
            continue;
        json_open(writer->json, event_types[style->type].name, '{');
        find_shades(writer, style);
        write_spans(writer, style, lane);
        write_crowds(writer, window);
        json_close(writer->json, '}');
    }
    json_close(writer->json, '}');
}

// A zone's shade is its name.
static void write_level(struct track_writer *writer, struct window window)
{
    const struct zone_table *zones = &writer->timeline->profile->zones.spans;
    struct json *json = writer->json;
    arrsetlen(writer->shades, arrlenu(writer->pieces));
    for (size_t i = 0; i < arrlenu(writer->pieces); i++)
        writer->shades[i] = zone_table_get(zones, writer->pieces[i].row).name;
    json_open(json, NULL, '{');
    json_open(json, "spans", '[');
    array_each (piece, writer->pieces) {
        if (piece->count > 1)
            continue;
        struct zone zone = zone_table_get(zones, piece->row);
        uint64_t span[] = {zone.start_ns, zone.duration_ns, zone.name,
                           piece->row,    zone.self_ns,     zone.is_unfinished};
        json_open(json, NULL, '[');
        json_numbers(json, span, COUNT_OF(span));
        json_close(json, ']');
    }
    json_close(json, ']');
    write_crowds(writer, window);
    json_close(json, '}');
}

void track_write_zones(struct track_writer *writer, size_t lane)
{
    struct window window = {writer->from_ns, writer->to_ns, ZONE_CELL_PIXELS * writer->pixel_ns};
    size_t levels = MINIMUM(writer->levels, writer->timeline->lanes[lane].level_count);
    json_open(writer->json, "zones", '[');
    for (size_t depth = 0; depth < levels; depth++) {
        array_clear(writer->pieces);
        timeline_zone_pieces(writer->timeline, lane, depth, window, &writer->pieces);
        write_level(writer, window);
    }
    json_close(writer->json, ']');
}

void track_write_legend(struct track_writer *writer)
{
    AUTO_BUFFER struct buffer name = {0};
    json_number(writer->json, "shade_count", arrlenu(writer->legend));
    json_open(writer->json, "legend", '[');
    for (size_t i = 0; i < arrlenu(writer->legend) && i < MOST_IN_LEGEND; i++) {
        struct event_place run = {writer->timeline->numbers.series[SERIES_RUNS], writer->legend[i]};
        name.size = 0;
        name_shade(writer, run, &name);
        json_open(writer->json, NULL, '{');
        json_number(writer->json, "shade", shade_run(writer, run));
        json_text(writer->json, "name", buffer_text(&name));
        json_close(writer->json, '}');
    }
    json_close(writer->json, ']');
}

void track_writer_deinit(struct track_writer *writer)
{
    arrfree(writer->pieces);
    arrfree(writer->shades);
    map_deinit(&writer->shades_seen);
    arrfree(writer->legend);
}

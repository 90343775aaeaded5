// The Firefox Profiler's processed format, whose tables are lists of columns. To keep none of them
// in memory, a table's rows are walked once for each column.
#include "formats/exports/export.h"
#include "formats/exports/firefox_counter.h"
#include "formats/exports/firefox_meta.h"
#include "formats/exports/firefox_tables.h"
#include "formats/exports/stretches.h"
#include "model/members.h"

enum { LONG_SPAN_NS = 2000000 };
enum { PHASE_INSTANT, PHASE_INTERVAL };
enum sample_column { SAMPLE_STACK, SAMPLE_TIME, SAMPLE_WEIGHT, SAMPLE_CPU_TIME };
enum marker_column {
    MARKER_NAME,
    MARKER_START,
    MARKER_END,
    MARKER_PHASE,
    MARKER_CATEGORY,
    MARKER_DATA,
    MARKER_COLUMN_COUNT
};

static const char *const sample_columns[] = {"stack", "time", "weight", "threadCPUDelta"};
static const char *const marker_columns[] = {"name",  "startTime", "endTime",
                                             "phase", "category",  "data"};
static const char *const weight_types[] = {
    [METRIC_COUNT] = "samples", [METRIC_NS] = "tracing-ms", [METRIC_BYTES] = "bytes"};
static const enum firefox_category marker_categories[TRACK_COUNT] = {
    [TRACK_ZONES] = FIREFOX_ZONE,       [TRACK_FRAMES] = FIREFOX_ZONE,
    [TRACK_SYSCALLS] = FIREFOX_SYSCALL, [TRACK_FAULTS] = FIREFOX_FAULT,
    [TRACK_STATES] = FIREFOX_WAITING,   [TRACK_INTERRUPTS] = FIREFOX_INTERRUPT,
};

struct firefox {
    struct json_file file;
    const struct excerpt *excerpt;
    struct firefox_tables tables;
    thread_id *threads;     // an array of those that the file has
    uint32_t *main_threads; // by process: 1 + a place in `threads`
    char **pids;            // by process
};

static void write_sample_cell(struct firefox *writer, enum sample_column column,
                              const struct stretch *stretch)
{
    const struct analysis *analysis = writer->excerpt->analysis;
    const struct series *series = analysis->filter.series;
    struct json *json = &writer->file.json;
    bool is_instant = writer->excerpt->has_times && !series->duration_ns;
    if (column == SAMPLE_STACK)
        json_number(json, NULL, firefox_stack(&writer->tables, series->stack[stretch->row]));
    else if (column == SAMPLE_TIME)
        json_milliseconds(json, NULL,
                          is_instant ? series->time_ns[stretch->row] : stretch->start_ns);
    else if (column == SAMPLE_CPU_TIME)
        json_number(json, NULL, stretch->weight * analysis->metric.ns_per_unit);
    else if (analysis->metric.unit == METRIC_NS)
        json_milliseconds(json, NULL, stretch->weight);
    else
        json_number(json, NULL, stretch->weight);
}

// The profiler draws a sample halfway to the next. So that lulls stay empty it gets the CPU time of
// each, and a long span ends in a sample that weighs nothing.
static void write_samples(struct firefox *writer, thread_id thread)
{
    const struct excerpt *excerpt = writer->excerpt;
    const struct series *series = excerpt->analysis->filter.series;
    bool is_of_cpu = excerpt->has_times && series == profile_find_clock(excerpt->profile) &&
                     excerpt->analysis->metric.ns_per_unit;
    struct json *json = &writer->file.json;
    size_t count = 0;
    json_open(json, "samples", '{');
    json_text(json, "weightType", weight_types[excerpt->analysis->metric.unit]);
    for (enum sample_column column = 0; column <= (is_of_cpu ? SAMPLE_CPU_TIME : SAMPLE_WEIGHT);
         column++) {
        json_open(json, sample_columns[column], '[');
        struct stretch_walk walk = {excerpt, thread};
        count = 0;
        for (struct stretch stretch; stretch_walk_next(&walk, &stretch); count++) {
            write_sample_cell(writer, column, &stretch);
            if (series->duration_ns && stretch.end_ns - stretch.start_ns > LONG_SPAN_NS) {
                write_sample_cell(writer, column,
                                  &(struct stretch){stretch.end_ns, .row = stretch.row});
                count++;
            }
            json_file_drain(&writer->file);
        }
        json_close(json, ']');
    }
    json_number(json, "length", count);
    json_close(json, '}');
}

static void write_marker_data(struct firefox *writer, enum track track,
                              const struct interval *interval)
{
    struct json *json = &writer->file.json;
    const char *const fields[][2] = {
        {"type", track_types[track].name},
        {"details", interval->details},
        {"result", interval->result},
        {"function", interval->function},
        {"caveat", interval->is_unfinished ? "its start or its end was not seen"
                   : interval->is_clipped  ? "clipped to the range of the export"
                                           : NULL},
    };
    json_open(json, NULL, '{');
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i][1] && *fields[i][1])
            json_name(json, fields[i][0], fields[i][1]);
    if (interval->stack) {
        json_open(json, "cause", '{');
        json_number(json, "stack", firefox_stack(&writer->tables, interval->stack));
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_marker_cell(struct firefox *writer, enum marker_column column, enum track track,
                              const struct interval *interval)
{
    struct json *json = &writer->file.json;
    switch (column) {
    case MARKER_NAME:
        json_number(json, NULL, firefox_string(&writer->tables, interval->name));
        break;
    case MARKER_START:
    case MARKER_END:
        json_milliseconds(json, NULL,
                          column == MARKER_START ? interval->start_ns : interval->end_ns);
        break;
    case MARKER_PHASE:
        json_number(json, NULL,
                    interval->end_ns > interval->start_ns ? PHASE_INTERVAL : PHASE_INSTANT);
        break;
    case MARKER_CATEGORY:
        json_number(json, NULL, marker_categories[track]);
        break;
    default:
        write_marker_data(writer, track, interval);
    }
}

// Gaps and pauses are of no thread, and go to the first.
static void write_markers(struct firefox *writer, thread_id thread)
{
    struct json *json = &writer->file.json;
    size_t count = 0;
    json_open(json, "markers", '{');
    for (enum marker_column column = 0; column < MARKER_COLUMN_COUNT; column++) {
        json_open(json, marker_columns[column], '[');
        for (enum track track = 0; track < TRACK_COUNT; track++) {
            bool is_of_all = track >= TRACK_GAPS && thread == writer->threads[0];
            CLEANUP(track_walk_deinit)
            struct track_walk walk = {writer->excerpt, is_of_all ? 0 : thread, track,
                                      .is_terse = column != MARKER_DATA};
            for (struct interval interval; track_walk_next(&walk, &interval);) {
                write_marker_cell(writer, column, track, &interval);
                json_file_drain(&writer->file);
                count += column == MARKER_NAME;
            }
        }
        json_close(json, ']');
    }
    json_number(json, "length", count);
    json_close(json, '}');
}

// A pid or a tid can be that of several programs in turn, and the profiler needs each to be unique.
static char *spell_id(struct map *uses, uint32_t id)
{
    unsigned long earlier = (*map_slot(uses, id))++;
    return earlier ? memory_format("%u.%lu", id, earlier) : memory_format("%u", id);
}

static void write_thread(struct firefox *writer, size_t place, struct map *tid_uses)
{
    const struct profile *profile = writer->excerpt->profile;
    const struct thread *thread = &profile->threads[writer->threads[place]];
    struct json *json = &writer->file.json;
    AUTO_FREE char *tid = spell_id(tid_uses, thread->tid);
    const struct process *process = &profile->processes[thread->process];
    AUTO_FREE char *placed =
        memory_format("%s%s", process->name, members_place(profile, process).text);
    json_file_break(&writer->file);
    json_open(json, NULL, '{');
    json_name(json, "name", thread->name);
    json_name(json, "processName", placed);
    json_text(json, "processType", "default");
    json_text(json, "pid", writer->pids[thread->process]);
    json_text(json, "tid", tid);
    json_flag(json, "isMainThread", writer->main_threads[thread->process] == place + 1);
    json_number(json, "processStartupTime", 0);
    json_text(json, "processShutdownTime", NULL);
    json_number(json, "registerTime", 0);
    json_text(json, "unregisterTime", NULL);
    firefox_write_constants(&writer->file, "pausedRanges", "", 0);
    write_samples(writer, writer->threads[place]);
    write_markers(writer, writer->threads[place]);
    json_close(json, '}');
}

static void choose_threads(struct firefox *writer, const struct curve *curves)
{
    const struct profile *profile = writer->excerpt->profile;
    AUTO_FREE bool *has_curve = ALLOCATE(bool, arrlenu(profile->threads));
    array_each (curve, curves)
        has_curve[curve->thread] = true;
    CLEANUP(map_deinit) struct map pid_uses = {0};
    for (thread_id id = 1; id < arrlenu(profile->threads); id++) {
        if (excerpt_lacks(writer->excerpt, id) && !has_curve[id])
            continue;
        arrput(writer->threads, id);
        process_id process = profile->threads[id].process;
        if (!writer->pids[process])
            writer->pids[process] = spell_id(&pid_uses, profile->processes[process].pid);
        if (!writer->main_threads[process] ||
            profile->threads[id].tid == profile->processes[process].pid)
            writer->main_threads[process] = (uint32_t)arrlenu(writer->threads);
    }
}

static void write_profile(struct firefox *writer, const struct curve *curves,
                          const struct export_options *options)
{
    struct json *json = &writer->file.json;
    CLEANUP(map_deinit) struct map tid_uses = {0};
    json_open(json, NULL, '{');
    firefox_write_meta(json, writer->excerpt, writer->threads);
    json_open(json, "threads", '[');
    for (size_t i = 0; i < arrlenu(writer->threads) && !ferror(writer->file.out); i++) {
        write_thread(writer, i, &tid_uses);
        progress_update(options->progress, "Writing", i, arrlenu(writer->threads));
    }
    json_close(json, ']');
    json_open(json, "counters", '[');
    array_each (curve, curves) {
        process_id process = writer->excerpt->profile->threads[curve->thread].process;
        firefox_write_counter(&writer->file, curve, writer->pids[process],
                              writer->main_threads[process] - 1);
    }
    json_close(json, ']');
    firefox_tables_write(&writer->tables, &writer->file);
    json_close(json, '}');
}

static void firefox_deinit(struct firefox *writer)
{
    for (size_t id = 0; id < arrlenu(writer->excerpt->profile->processes); id++)
        free(writer->pids[id]);
    free(writer->pids);
    free(writer->main_threads);
    arrfree(writer->threads);
    firefox_tables_deinit(&writer->tables);
}

static struct error *firefox_write(const struct analysis *analysis,
                                   const struct export_options *options, FILE *out)
{
    CLEANUP(excerpt_deinit) struct excerpt excerpt;
    TRY(excerpt_init(&excerpt, analysis, options));
    CLEANUP(curves_free) struct curve *curves = NULL;
    TRY(curves_find(&excerpt, &curves));
    size_t process_count = arrlenu(excerpt.profile->processes);
    CLEANUP(firefox_deinit)
    struct firefox writer = {.excerpt = &excerpt,
                             .tables = {analysis},
                             .main_threads = ALLOCATE(uint32_t, process_count),
                             .pids = ALLOCATE(char *, process_count)};
    choose_threads(&writer, curves);
    if (!writer.threads)
        return excerpt_refuse_empty("the Firefox Profiler");
    json_file_init(&writer.file, out);
    write_profile(&writer, curves, options);
    json_file_deinit(&writer.file);
    return NULL;
}

const struct export_format firefox_export = {
    "firefox", "samples, markers and counters, for the Firefox Profiler", firefox_write,
    .suffix = "firefox.json"};

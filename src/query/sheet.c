// Which readings pass, and which row each belongs to.
#include "base/suggest.h"
#include "query/filter.h"
#include "query/sheet_state.h"

enum { BY_LANE = BY_THREAD | BY_CPU | BY_PROCESS };

struct builder {
    struct sheet *sheet;
    const struct sample_filter *filter;
    struct sheet_layout layout;
    struct map rows;      // of the present stretch: numbers from 1, by lane
    size_t first_row;     // of that stretch
    struct sheet_row all; // its times
    thread_id heir; // a thread of the process that all of the rest is known to belong to, or 0
};

const char *const sheet_by_names[SHEET_BY_COUNT] = {"interval", "thread", "cpu", "process"};

struct error *sheet_parse_by(const char *list, unsigned *by)
{
    *by = 0;
    AUTO_FREE char *copy = memory_copy_string(list);
    for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
        size_t index;
        TRY(suggest_choose("row", word + strspn(word, " "), sheet_by_names, SHEET_BY_COUNT,
                           sizeof *sheet_by_names, &index));
        *by |= 1U << index;
    }
    if (__builtin_popcount(*by & BY_LANE) > 1)
        return error_usage("a row is of a thread, a process or a CPU, and not of two of those");
    return NULL;
}

static struct error *check_request(const struct profile *profile, const struct query *query,
                                   unsigned by)
{
    if (!profile->readings.events)
        return error_advise(error_new("the recording holds no readings of counters"),
                            "Make one with `dogfish record --preset counters`.");
    if (query->kinds)
        return error_usage("counters have no --kind");
    bool needs_threads = query->threads || query->processes || query->ranks || query->cover ||
                         by & (BY_THREAD | BY_PROCESS);
    if (profile->run.reads_per_cpu && needs_threads)
        return error_advise(
            error_new("the counters were read per CPU, so they cannot tell threads, processes or "
                      "zones apart"),
            "Record again with `--per thread`.");
    if (!profile->run.reads_per_cpu && (query->cpus || by & BY_CPU))
        return error_advise(
            error_new("the counters were read per thread, so they cannot tell CPUs apart"),
            "Record again with `--per cpu`.");
    return NULL;
}

static void lengthen(struct sheet_row *row, uint64_t start_ns, uint64_t end_ns)
{
    row->start_ns = row->duration_ns ? row->start_ns : start_ns;
    row->end_ns = end_ns;
    row->duration_ns += end_ns - start_ns;
}

// What a lane is sorted by. The rest comes last.
static uint64_t number_of(const struct builder *builder, const struct sheet_row *row)
{
    const struct profile *profile = builder->sheet->profile;
    const struct thread *thread = &profile->threads[row->thread];
    if (!row->thread)
        return row->cpu == READING_NO_CPU ? UINT64_MAX : row->cpu;
    return map_pair(builder->layout.by & BY_PROCESS ? profile->processes[thread->process].pid
                                                    : thread->tid,
                    row->thread);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct builder *builder = context;
    const struct sheet_row *a = left;
    const struct sheet_row *b = right;
    if (!(builder->layout.by & (BY_INTERVAL | BY_CPU)) && a->busy_ns != b->busy_ns)
        return COMPARE(b->busy_ns, a->busy_ns);
    return COMPARE(number_of(builder, a), number_of(builder, b));
}

// Every row of a stretch is as long as the stretch, however little its thread ran.
static void end_stretch(struct builder *builder)
{
    struct sheet_row *rows = builder->sheet->rows;
    size_t end = arrlenu(rows);
    for (size_t i = builder->first_row; i < end; i++) {
        rows[i].start_ns = builder->all.start_ns;
        rows[i].end_ns = builder->all.end_ns;
        rows[i].duration_ns = builder->all.duration_ns;
    }
    if (end > builder->first_row + 1)
        qsort_r(rows + builder->first_row, end - builder->first_row, sizeof *rows, compare_rows,
                builder);
    builder->first_row = end;
    builder->all = (struct sheet_row){0};
    map_deinit(&builder->rows);
    builder->rows = (struct map){0};
}

static struct sheet_row *find_row(struct builder *builder, const struct reading *reading)
{
    struct sheet *sheet = builder->sheet;
    struct sheet_row row = {.cpu = READING_NO_CPU};
    if (sheet->has_lanes) {
        row.thread = reading_is_rest(reading) ? builder->heir : reading->thread;
        row.cpu = reading->cpu;
    }
    uint32_t owner =
        builder->layout.by & BY_PROCESS ? sheet->profile->threads[row.thread].process : row.thread;
    uint64_t *number = map_slot(&builder->rows, map_pair(owner, row.cpu));
    if (!*number || !sheet->rows) {
        arrput(sheet->rows, row);
        *number = arrlenu(sheet->rows);
    }
    return &sheet->rows[*number - 1];
}

static const struct reading_cell *cells_of(const struct readings *readings,
                                           const struct reading *reading)
{
    return readings->cells + (size_t)(reading - readings->rows) * arrlenu(readings->events);
}

static void add_part(struct builder *builder, const struct reading *reading, double share)
{
    struct sheet *sheet = builder->sheet;
    struct sheet_row *row = find_row(builder, reading);
    arrput(sheet->parts,
           ((struct sheet_part){(uint32_t)(reading - sheet->profile->readings.rows), 0, share}));
    uint32_t number = (uint32_t)arrlenu(sheet->parts);
    if (row->last_part)
        sheet->parts[row->last_part - 1].next = number;
    else
        row->first_part = number;
    row->last_part = number;
    sheet->is_prorated |= share < 1;
    const struct readings *readings = &sheet->profile->readings;
    for (size_t i = 0; row->thread && i < arrlenu(readings->events); i++)
        row->busy_ns += share * (double)cells_of(readings, reading)[i].enabled_ns;
}

static bool is_empty(const struct readings *readings, const struct reading *reading)
{
    for (size_t i = 0; i < arrlenu(readings->events); i++)
        if (cells_of(readings, reading)[i].count)
            return false;
    return true;
}

// An interval has its row even if nothing ran in it.
static void begin_interval(struct builder *builder, const struct reading *rest, uint64_t start_ns,
                           uint64_t end_ns)
{
    if (builder->layout.by & BY_INTERVAL &&
        (builder->all.duration_ns >= builder->layout.least_ns || builder->all.end_ns != start_ns))
        end_stretch(builder);
    lengthen(&builder->all, start_ns, end_ns);
    lengthen(&builder->sheet->total, start_ns, end_ns);
    if (!builder->sheet->has_lanes)
        find_row(builder, rest);
}

static void add_to_rest(struct sheet *sheet, const struct reading *reading, double share)
{
    const struct readings *readings = &sheet->profile->readings;
    for (size_t i = 0; i < arrlenu(readings->events); i++)
        if (!readings->events[i].is_of_machine)
            sheet->rest[i] += share * (double)cells_of(readings, reading)[i].count;
}

// With one process, the rest is that process's, which is enough unless threads are told apart.
static thread_id find_heir(const struct profile *profile, const struct query *query, unsigned by)
{
    if (profile->run.target == RUN_MACHINE || profile->run.reads_per_cpu || by & BY_THREAD ||
        query->threads || query->cover || arrlenu(profile->threads) < 2)
        return 0;
    for (size_t i = 2; i < arrlenu(profile->threads); i++)
        if (profile->threads[i].process != profile->threads[1].process)
            return 0;
    return 1;
}

static void add_reading(struct builder *builder, const struct reading *reading)
{
    struct sheet *sheet = builder->sheet;
    const struct sample_filter *filter = builder->filter;
    uint64_t start_ns = MAXIMUM(reading->start_ns, filter->from_ns);
    uint64_t end_ns = MINIMUM(reading->end_ns, filter->to_ns);
    if (end_ns <= start_ns || reading->end_ns <= builder->layout.start_ns ||
        (builder->layout.end_ns && reading->start_ns >= builder->layout.end_ns))
        return;
    if (reading_is_rest(reading)) {
        begin_interval(builder, reading, start_ns, end_ns);
        if (!builder->heir && !sheet->profile->run.reads_per_cpu &&
            (sheet->has_lanes || sheet->is_narrowed))
            add_to_rest(sheet, reading,
                        (double)(end_ns - start_ns) /
                            (double)(reading->end_ns - reading->start_ns));
        if ((sheet->is_narrowed && !(builder->heir && filter->threads[builder->heir])) ||
            (sheet->has_lanes && is_empty(&sheet->profile->readings, reading)))
            return;
    } else if (reading->thread ? !filter->threads[reading->thread] : !filter->cpus[reading->cpu]) {
        return;
    }
    uint64_t kept_ns = zone_cover_clip_ns(filter->cover, reading->thread, start_ns, end_ns);
    if (kept_ns)
        add_part(builder, reading, (double)kept_ns / (double)(reading->end_ns - reading->start_ns));
}

struct error *sheet_init(struct sheet *sheet, const struct profile *profile,
                         const struct query *query, struct sheet_layout layout)
{
    *sheet = (struct sheet){
        profile,
        .total.cpu = READING_NO_CPU,
        .has_lanes = layout.by & BY_LANE,
        .is_narrowed = query_picks_tasks(query) || query->cpus || query->cover,
    };
    TRY(check_request(profile, query, layout.by));
    TRY(sheet_make_columns(sheet, query));
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_init(&filter, profile, profile->series, query));
    struct builder builder = {sheet, &filter, layout, .heir = find_heir(profile, query, layout.by)};
    array_each (reading, profile->readings.rows)
        add_reading(&builder, reading);
    end_stretch(&builder);
    return NULL;
}

void sheet_deinit(struct sheet *sheet)
{
    formula_set_deinit(&sheet->formulas);
    arrfree(sheet->columns);
    arrfree(sheet->rows);
    arrfree(sheet->parts);
    array_free_strings(&sheet->reasons);
}

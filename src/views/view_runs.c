// The view of a recording's runs: each one, their mean and spread, and whether they can be trusted.
#include <math.h>

#include "base/quantity.h"
#include "views/run_words.h"
#include "views/view.h"

struct statistic_row {
    struct row_head head;
    const char *name;
    const char *label;
    const char *unit;
    double mean;
    double margin;
    double deviation;
    double min;
    double max;
    const char *texts[6];
};

#define STATISTIC(key, title, type, member) COLUMN(key, title, type, struct statistic_row, member)

static const struct column statistic_columns[] = {
    STATISTIC("name", NULL, COLUMN_TEXT, name),
    STATISTIC("unit", NULL, COLUMN_TEXT, unit),
    STATISTIC("mean", NULL, COLUMN_REAL, mean),
    STATISTIC("margin", NULL, COLUMN_REAL, margin),
    STATISTIC("deviation", NULL, COLUMN_REAL, deviation),
    STATISTIC("min", NULL, COLUMN_REAL, min),
    STATISTIC("max", NULL, COLUMN_REAL, max),
    STATISTIC(NULL, "a run's", COLUMN_LABEL, label),
    STATISTIC(NULL, "mean", COLUMN_FIGURE, texts[0]),
    STATISTIC(NULL, "± (95%)", COLUMN_FIGURE, texts[1]),
    STATISTIC(NULL, "deviation", COLUMN_FIGURE, texts[2]),
    STATISTIC(NULL, "", COLUMN_FIGURE, texts[3]),
    STATISTIC(NULL, "min", COLUMN_FIGURE, texts[4]),
    STATISTIC(NULL, "max", COLUMN_FIGURE, texts[5]),
    {0},
};

static const char *keep_amount(struct table *table, enum metric_unit unit, double amount)
{
    uint64_t whole = (uint64_t)fmin(amount + 0.5, 0x1p63);
    if (unit == METRIC_COUNT && amount < 100 && amount != (double)whole) {
        AUTO_FREE char *text = memory_format("%.1f", amount);
        return table_keep(table, text);
    }
    struct quantity text = unit == METRIC_NS      ? quantity_duration(whole)
                           : unit == METRIC_BYTES ? quantity_bytes(whole)
                                                  : quantity_count(whole);
    return table_keep(table, text.text);
}

static void add_statistic(struct table *table, const char *name, const char *label,
                          enum metric_unit unit, struct run_spread spread)
{
    double mean = spread.moments.mean, deviation = sqrt(spread.moments.variance);
    AUTO_FREE char *share = memory_format("(%.1f%%)", mean > 0 ? 100 * deviation / mean : 0);
    table_add(table,
              &(struct statistic_row){
                  .name = name,
                  label,
                  metric_unit_name(unit),
                  mean,
                  spread.margin,
                  deviation,
                  spread.min,
                  spread.max,
                  {keep_amount(table, unit, mean), keep_amount(table, unit, spread.margin),
                   keep_amount(table, unit, deviation), table_keep(table, share),
                   keep_amount(table, unit, spread.min), keep_amount(table, unit, spread.max)}});
}

// A range of time takes some runs and leaves others, so that their mean would say nothing.
static bool treats_runs_alike(const struct query *query)
{
    return !query->from_ns && !query->has_end;
}

static void add_statistics(const struct analysis *analysis, const struct steadiness *steadiness,
                           const uint64_t *weights, struct table *section)
{
    size_t count = repeats_count(analysis->index->profile);
    section->columns = statistic_columns;
    section->row_size = sizeof(struct statistic_row);
    section->caption = run_words_verdict(steadiness);
    if (count < 2)
        return;
    add_statistic(section, "elapsed", "elapsed time", METRIC_NS, steadiness->elapsed);
    if (steadiness->cpu.min > 0)
        add_statistic(section, "cpu", "CPU time", METRIC_NS, steadiness->cpu);
    AUTO_FREE double *values = ALLOCATE(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)weights[i];
    if (treats_runs_alike(analysis->query))
        add_statistic(section, analysis->metric.name, analysis->metric.name, analysis->metric.unit,
                      steadiness_spread(values, count));
}

struct noise_row {
    struct row_head head;
    const char *verdict;
    const char *message;
    double variation;
    double resolution;
    struct steadiness found;
};

#define NOISE(key, type, member) COLUMN(key, NULL, type, struct noise_row, member)

static const struct column noise_columns[] = {
    NOISE("verdict", COLUMN_TEXT, verdict),
    NOISE("message", COLUMN_TEXT, message),
    NOISE("runs", COLUMN_NUMBER, found.elapsed.moments.count),
    NOISE("variation", COLUMN_REAL, variation),
    NOISE("resolution", COLUMN_REAL, resolution),
    NOISE("needed_runs", COLUMN_NUMBER, found.needed_runs),
    NOISE("cold_excess", COLUMN_REAL, found.cold_excess),
    NOISE("drift", COLUMN_REAL, found.drift),
    NOISE("outliers", COLUMN_NUMBER, found.outlier_count),
    NOISE("queued_share", COLUMN_REAL, found.queued_share),
    NOISE("stolen_share", COLUMN_REAL, found.stolen_share),
    {0},
};

static void add_noise(const struct steadiness *steadiness, struct table *section)
{
    section->columns = noise_columns;
    section->row_size = sizeof(struct noise_row);
    section->is_record = true;
    AUTO_FREE char *message = run_words_verdict(steadiness);
    bool has_spread = steadiness->elapsed.moments.count > 1;
    table_add(section, &(struct noise_row){.verdict = run_words_verdict_name(steadiness->verdict),
                                           table_keep(section, message),
                                           has_spread ? steadiness->variation : NAN,
                                           has_spread ? steadiness->resolution : NAN,
                                           *steadiness});
}

// `key` is that of the statistics in JSON.
static void add_sections(const struct analysis *analysis, const struct steadiness *steadiness,
                         const uint64_t *weights, const char *key, struct table *table)
{
    add_statistics(analysis, steadiness, weights, table_add_section(table, key, true));
    add_noise(steadiness, table_add_section(table, "noise", true));
    run_words_add_disturbances(analysis->index->profile, steadiness, &table->notices);
}

void view_runs_summarize(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    if (repeats_count(analysis->index->profile) < 2 || analysis->query->run)
        return;
    CLEANUP(steadiness_deinit) struct steadiness steadiness;
    steadiness_init(&steadiness, analysis->index->profile);
    AUTO_FREE uint64_t *weights = steadiness_weigh_runs(analysis);
    add_sections(analysis, &steadiness, weights, "runs", table);
}

struct run_row {
    struct row_head head;
    uint64_t number;
    struct repeat run;
    const char *distance; // from the mean
    uint64_t weight;
    const char *amount; // the same in words
    bool is_outlier;
    const char *remark;
};

#define RUN(key, title, type, member) COLUMN(key, title, type, struct run_row, member)
#define SPARE(key, title, type, member) SPARE_COLUMN(key, title, type, struct run_row, member)

static void choose_columns(const struct metric *metric, struct table *table)
{
    const struct column columns[] = {
        RUN("run", "run", COLUMN_NUMBER, number),
        RUN("start_ns", NULL, COLUMN_MOMENT, run.start_ns),
        RUN("end_ns", NULL, COLUMN_MOMENT, run.end_ns),
        RUN("elapsed_ns", "elapsed", COLUMN_DURATION, run.elapsed_ns),
        RUN(NULL, "vs mean", COLUMN_FIGURE, distance),
        RUN("cpu_ns", "CPU time", COLUMN_DURATION, run.cpu_ns),
        RUN("kernel_ns", NULL, COLUMN_DURATION, run.kernel_ns),
        SPARE("queued_ns", "queued", COLUMN_DURATION, run.queued_ns),
        SPARE("stolen_ns", "stolen", COLUMN_DURATION, run.stolen_ns),
        RUN("total", NULL, COLUMN_NUMBER, weight),
        RUN(NULL, metric->name, COLUMN_FIGURE, amount),
        RUN("lost", NULL, COLUMN_NUMBER, run.lost),
        RUN("exit_status", NULL, COLUMN_NUMBER, run.ending.status),
        RUN("outlier", NULL, COLUMN_FLAG, is_outlier),
        RUN(NULL, "", COLUMN_TEXT, remark),
        {0},
    };
    memcpy(arraddnptr(table->own_columns, COUNT_OF(columns)), columns, sizeof columns);
    table->columns = table->own_columns;
    table->row_size = sizeof(struct run_row);
}

static void add_run(const struct analysis *analysis, const struct steadiness *steadiness,
                    struct run_row row, struct table *table)
{
    double mean_ns = steadiness->elapsed.moments.mean;
    AUTO_FREE char *distance =
        memory_format("%+.1f%%", 100 * ((double)row.run.elapsed_ns / fmax(mean_ns, 1) - 1));
    row.distance = steadiness->elapsed.moments.count > 1 ? table_keep(table, distance) : NULL;
    row.amount = keep_amount(table, analysis->metric.unit, (double)row.weight);
    row.is_outlier = steadiness->is_outlier[row.number - 1];
    row.remark = ending_exit_status(row.run.ending)               ? "failed"
                 : row.is_outlier                                 ? "outlier"
                 : row.number == 1 && steadiness->cold_excess > 0 ? "cold"
                                                                  : NULL;
    row.run.cpu_ns = row.run.cpu_ns ? row.run.cpu_ns : CELL_UNKNOWN;
    row.run.elapsed_ns = row.run.elapsed_ns ? row.run.elapsed_ns : CELL_UNKNOWN;
    if (!analysis->index->profile->run.queue_seen_cpu_ns)
        row.run.queued_ns = CELL_UNKNOWN;
    if (!row.run.is_timed && !row.run.stolen_ns)
        row.run.stolen_ns = CELL_UNKNOWN;
    table_add(table, &row);
}

struct error *view_runs(const struct view_request *request, struct table *table)
{
    const struct analysis *analysis = request->analysis;
    const struct profile *profile = analysis->index->profile;
    CLEANUP(steadiness_deinit) struct steadiness steadiness;
    steadiness_init(&steadiness, profile);
    AUTO_FREE uint64_t *weights = steadiness_weigh_runs(analysis);
    add_sections(analysis, &steadiness, weights, "statistics", table);
    choose_columns(&analysis->metric, table);
    if (repeats_count(profile) < 2)
        table->caption = run_words_verdict(&steadiness);
    for (size_t i = 0; i < repeats_count(profile); i++) {
        if (analysis->query->run && analysis->query->run != i + 1)
            continue;
        if (request->limit && table_row_count(table) == request->limit)
            table->omitted++;
        else
            add_run(
                analysis, &steadiness,
                (struct run_row){.number = i + 1, repeats_get(profile, i), .weight = weights[i]},
                table);
    }
    table->is_cut = table->omitted > 0;
    return NULL;
}

#include "formats/perf_script/samples.h"

#include "base/quantity.h"
#include "base/text.h"
#include "capture/events/catalog.h"
#include "formats/input/scan.h"
#include "formats/perf_data/command.h"

#define TEXT memory_copy_string
#define MODIFIERS "ukhIGHpPSDWeb"

// What follows the name in "cycles:upp" and "cpu/cycles/upp".
static const char *modifiers_of(const char *event)
{
    const char *end = event + strlen(event);
    end -= end > event && end[-1] == '/';
    const char *start = end;
    while (start > event && strchr(MODIFIERS, start[-1]))
        start--;
    return start > event && strchr(":/", start[-1]) ? start : "";
}

static void describe_event(struct series *series, bool has_period)
{
    const char *event = series->name;
    const char *modifiers = modifiers_of(event);
    const char *colon = strchr(event, ':');
    bool is_tracepoint = colon && colon + 1 != modifiers && !strpbrk(event, "/.") &&
                         !text_starts_with(event, "mem:");
    AUTO_FREE char *plain = memory_copy_text(event, strcspn(event, ":/"));
    bool is_clock = strcmp(plain, "cpu-clock") == 0 || strcmp(plain, "task-clock") == 0;
    bool is_noted = is_tracepoint || (!is_clock && event_is_software(plain));
    unsigned precision = 0;
    for (const char *at = modifiers; *at; at++)
        precision += *at == 'p' && precision < PRECISION_NO_SKID;
    struct counting *counting = &series->counting;
    // perf prints no period for a tracepoint, whose every event it takes.
    counting->unit = has_period || is_tracepoint ? COUNTING_EVENTS : COUNTING_SAMPLES;
    counting->is_time = has_period && is_clock;
    counting->precision = is_noted ? PRECISION_AT_EVENT : (enum counting_precision)precision;
    counting->is_user_only = strchr(modifiers, 'u') && !strchr(modifiers, 'k');
}

static size_t metric_of(struct script_samples *samples, const struct heading *heading)
{
    struct profile *profile = samples->importer->profile;
    bool has_period = heading->fields & HEADING_PERIOD;
    struct bytes name =
        heading->event.size ? heading->event : bytes_of_string(has_period ? "events" : "samples");
    size_t known = arrlenu(profile->series);
    size_t metric =
        importer_metric(samples->importer, name, COUNTING_EVENTS,
                        samples->fields & HEADING_TIME ? COUNTING_SAMPLED : COUNTING_SUMMED);
    if (profile->series && metric >= known)
        describe_event(&profile->series[metric], has_period);
    return metric;
}

static thread_id thread_of(struct script_samples *samples, const struct heading *heading)
{
    struct importer *importer = samples->importer;
    thread_id thread = 0;
    if (heading->fields & HEADING_TID) {
        thread = importer_thread(importer, heading->pid, heading->tid);
    } else if (heading->command.size) {
        uint32_t id =
            intern_bytes(&samples->commands, heading->command.data, heading->command.size);
        if (id > arrlenu(samples->command_threads))
            arrput(samples->command_threads, importer_add_task(importer));
        thread = samples->command_threads[id - 1];
    }
    if (thread)
        importer_name_thread(importer, thread, heading->command);
    return thread;
}

const char *script_samples_begin(struct script_samples *samples, const struct heading *heading,
                                 struct script_sample *sample)
{
    if (!samples->importer->profile->series)
        samples->fields = heading->fields;
    if (samples->fields & ~heading->fields & (HEADING_TIME | HEADING_EVENT))
        return "it lacks the time or the event that the first sample has";
    size_t metric = metric_of(samples, heading);
    const struct counting *counting = &samples->importer->profile->series[metric].counting;
    bool has_period = heading->fields & HEADING_PERIOD;
    if (!has_period && counting->unit == COUNTING_EVENTS &&
        counting->precision != PRECISION_AT_EVENT)
        return "it lacks the period that other samples of its event have";
    *sample = (struct script_sample){
        metric,
        {.time_ns = heading->time_ns,
         .thread = thread_of(samples, heading),
         .cpu = heading->fields & HEADING_CPU ? (int)MINIMUM(heading->cpu, (uint32_t)INT32_MAX)
                                              : IMPORTER_NO_CPU,
         .weight = has_period && counting->unit == COUNTING_EVENTS ? heading->period : 1},
    };
    return NULL;
}

const char *script_samples_add(struct script_samples *samples, const struct script_sample *sample)
{
    struct imported_sample row = sample->row;
    bool is_added = samples->fields & HEADING_TIME
                        ? importer_add_sample(samples->importer, sample->metric, row)
                        : importer_add_sum(samples->importer, sample->metric, row.stack, row.thread,
                                           row.weight);
    samples->count += is_added;
    return is_added ? NULL : "with it, the sum of the periods is too large";
}

void script_samples_add_record(struct script_samples *samples, struct bytes record)
{
    struct run *run = &samples->importer->profile->run;
    struct reader text = reader_of(record);
    if (!scan_equals(scan_word(&text), "PERF_RECORD_LOST") ||
        !scan_equals(scan_word(&text), "lost"))
        return;
    scan_blanks(&text);
    uint64_t count = scan_decimal(&text);
    run->lost += MINIMUM(count, COUNTING_MOST_EVENTS - run->lost);
}

void script_samples_add_comment(struct script_samples *samples, struct reader text)
{
    struct run *run = &samples->importer->profile->run;
    struct reader key = scan_until(&text, ':');
    text = scan_trim(text);
    char **slot = scan_equals(key, "hostname")     ? &run->host
                  : scan_equals(key, "os release") ? &run->kernel
                  : scan_equals(key, "cpudesc")    ? &run->cpu_model
                  : scan_equals(key, "cmdline")    ? &run->command
                                                   : NULL;
    if (slot && !*slot && text.left)
        *slot = memory_format("%s%.*s", slot == &run->kernel ? "Linux " : "", (int)text.left,
                              text.next);
    if (scan_equals(key, "nrcpus online"))
        run->cpu_count = (uint16_t)scan_decimal(&text);
}

static void settle_event(struct series *series)
{
    struct counting *counting = &series->counting;
    bool is_steady = !counting_has_sums(counting) && counting->unit == COUNTING_EVENTS;
    for (size_t row = 1; is_steady && row < series_count(series); row++)
        is_steady = series->value[row] == series->value[0];
    counting->period = is_steady && series_count(series) > 1 ? series->value[0] : 0;
    if (counting->period == 1 && counting->precision == PRECISION_AT_EVENT)
        counting->basis = COUNTING_EXACT;
}

static void remark_on_fields(struct script_samples *samples)
{
    struct importer *importer = samples->importer;
    const struct profile *profile = importer->profile;
    bool lacks_periods = false;
    counted_each (series, profile)
        lacks_periods |= series->counting.unit == COUNTING_SAMPLES;
    if (lacks_periods)
        importer_remark(importer, "no-periods",
                        TEXT("The text has no periods, so the counts are of samples, and not of "
                             "events or time."),
                        "Print them with `perf script -F +period`.");
    if (!(samples->fields & HEADING_TIME))
        importer_remark(importer, "no-times", TEXT("The text has no times."),
                        "Print them with `perf script -F +time`.");
    if ((samples->fields & (HEADING_TID | HEADING_PID)) == HEADING_TID &&
        arrlenu(profile->threads) > 2)
        importer_remark(importer, "no-pids",
                        TEXT("The text has one id for each sample, so each thread counts as a "
                             "process."),
                        "Print both with `perf script -F +pid,+tid`.");
}

static void remark_on_stacks(struct script_samples *samples)
{
    struct importer *importer = samples->importer;
    importer->profile->has_unsure_stacks = true;
    if (samples->frameless_count)
        importer_remark(importer, "no-frames",
                        memory_format("The text names no code for %s: see [no frame].",
                                      quantity_of(samples->frameless_count, "sample").text),
                        "Print it with `perf script -F +ip,+sym,+dso`.");
    if (samples->chained_count + samples->frameless_count < samples->count)
        importer_remark(
            importer, "no-stacks",
            memory_format("%s no callers, so a total is no more than self.",
                          samples->chained_count ? "Some samples have" : "The samples have"),
            "Record with `perf record --call-graph dwarf`, or with `dogfish record`.");
    if (samples->chained_count)
        importer_remark(importer, "perf-stacks",
                        TEXT("The stacks are perf's, which may skip a caller or end early without "
                             "saying so. Totals are then too low."),
                        NULL);
}

static char *make_title(const struct script_samples *samples)
{
    const struct profile *profile = samples->importer->profile;
    size_t count = arrlenu(profile->processes) - 1;
    if (count == 1 && *profile->processes[1].name)
        return TEXT(profile->processes[1].name);
    const char *noun = samples->fields & HEADING_PID   ? "process"
                       : samples->fields & HEADING_TID ? "thread"
                                                       : "command";
    return count > 1 ? TEXT(quantity_of(count, noun).text) : NULL;
}

struct error *script_samples_finish(struct script_samples *samples)
{
    struct importer *importer = samples->importer;
    struct profile *profile = importer->profile;
    array_each (series, profile->series)
        if (series->type == SERIES_COUNTED)
            settle_event(series);
    // The text does not say which event a lost sample was of.
    if (arrlenu(profile->series) == 2)
        profile->series[1].counting.lost = profile->run.lost;
    remark_on_fields(samples);
    remark_on_stacks(samples);
    profile->run.target = RUN_ATTACHED;
    profile->run.title = make_title(samples);
    perf_command_drop_recorder(&profile->run);
    importer->counts_from_first_sample = true;
    return importer_finish(importer, "perf script");
}

void script_samples_deinit(struct script_samples *samples)
{
    intern_deinit(&samples->commands);
    arrfree(samples->command_threads);
}

#include "formats/exports/firefox_meta.h"

#include "base/clock.h"
#include "base/version.h"
#include "formats/exports/firefox_tables.h"
#include "formats/exports/stretches.h"

// The profiler upgrades older files as it opens them.
enum { PROCESSED_VERSION = 63, GECKO_VERSION = 33 };

static const struct {
    const char *name;
    const char *color;
} categories[FIREFOX_CATEGORY_COUNT] = {
    [FIREFOX_OTHER] = {"Other", "grey"},          [FIREFOX_PROGRAM] = {"Program", "yellow"},
    [FIREFOX_LIBRARY] = {"Library", "blue"},      [FIREFOX_KERNEL] = {"Kernel", "orange"},
    [FIREFOX_WAITING] = {"Waiting", "lightblue"}, [FIREFOX_ZONE] = {"Zone", "green"},
    [FIREFOX_SYSCALL] = {"System call", "red"},   [FIREFOX_FAULT] = {"Page fault", "purple"},
    [FIREFOX_INTERRUPT] = {"Interrupt", "brown"},
};

static void write_categories(struct json *json)
{
    json_open(json, "categories", '[');
    for (size_t i = 0; i < FIREFOX_CATEGORY_COUNT; i++) {
        json_open(json, NULL, '{');
        json_text(json, "name", categories[i].name);
        json_text(json, "color", categories[i].color);
        json_open(json, "subcategories", '[');
        json_text(json, NULL, "Other");
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_marker_schema(struct json *json, enum track track)
{
    bool is_call = track == TRACK_SYSCALLS;
    const char *const fields[][2] = {{"details", is_call ? "Arguments" : "Details"},
                                     {"result", is_call ? "Result" : "Ended"},
                                     {"function", "Function"},
                                     {"caveat", "Caveat"}};
    const char *label = is_call                ? "({marker.data.details}) = {marker.data.result}"
                        : track == TRACK_ZONES ? "{marker.name}"
                                               : "{marker.data.details} {marker.data.result}";
    json_open(json, NULL, '{');
    json_text(json, "name", track_types[track].name);
    json_text(json, "tableLabel", label);
    json_text(json, "chartLabel", "{marker.name}");
    json_open(json, "display", '[');
    json_text(json, NULL, "marker-chart");
    json_text(json, NULL, "marker-table");
    if (track == TRACK_FRAMES || track >= TRACK_GAPS)
        json_text(json, NULL, "timeline-overview");
    json_close(json, ']');
    json_open(json, "fields", '[');
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        json_open(json, NULL, '{');
        json_text(json, "key", fields[i][0]);
        json_text(json, "label", fields[i][1]);
        json_text(json, "format", "string");
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_entry(struct json *json, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    json_open(json, NULL, '{');
    json_text(json, "label", label);
    json_text(json, "format", "string");
    json_text(json, "value", text);
    json_close(json, '}');
}

// These are shown under "Profile Info".
static void write_extra(struct json *json, const struct excerpt *excerpt)
{
    AUTO_FREE char *query = query_describe(excerpt->analysis->query);
    json_open(json, "extra", '[');
    json_open(json, NULL, '{');
    json_text(json, "label", "dogfish");
    json_open(json, "entries", '[');
    write_entry(json, "Metric", excerpt->analysis->metric.name);
    write_entry(json, "Query", query);
    write_entry(json, "Time axis", excerpt->has_times ? NULL : stretches_caveat(excerpt));
    array_each (remark, excerpt->remarks) {
        AUTO_FREE char *label = memory_format("Notice %td", remark - excerpt->remarks + 1);
        write_entry(json, label, *remark);
    }
    json_close(json, ']');
    json_close(json, '}');
    json_close(json, ']');
}

static void write_run(struct json *json, const struct run *run)
{
    json_milliseconds(json, "startTime", run->started_unix_ns);
    const char *const texts[][2] = {
        {"arguments", run->command}, {"CPUName", run->cpu_model}, {"oscpu", run->kernel}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i][1])
            json_text(json, texts[i][0], texts[i][1]);
    if (run->cpu_count)
        json_number(json, "logicalCPUs", run->cpu_count);
    if (run->core_count)
        json_number(json, "physicalCPUs", run->core_count);
}

static void write_selection(struct json *json, const struct excerpt *excerpt,
                            const thread_id *threads)
{
    AUTO_FREE uint64_t *weights = analysis_by_thread(excerpt->analysis);
    size_t heaviest = 0;
    for (size_t i = 0; i < arrlenu(threads); i++)
        heaviest = weights[threads[i]] > weights[threads[heaviest]] ? i : heaviest;
    json_open(json, "initialSelectedThreads", '[');
    json_number(json, NULL, heaviest);
    json_close(json, ']');
}

void firefox_write_meta(struct json *json, const struct excerpt *excerpt, const thread_id *threads)
{
    const struct analysis *analysis = excerpt->analysis;
    uint64_t period_ns = analysis->filter.series->period_ns;
    AUTO_FREE char *title = excerpt_title(excerpt);
    AUTO_FREE char *product =
        memory_format("%s%s", title, excerpt->remarks ? " – see the notices in Profile Info" : "");
    json_open(json, "meta", '{');
    json_number(json, "version", GECKO_VERSION);
    json_number(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_text(json, "product", product);
    AUTO_FREE char *importer = memory_format("dogfish %s", dogfish_version);
    json_text(json, "importedFrom", importer);
    json_milliseconds(json, "interval", period_ns ? period_ns : NS_PER_MS);
    json_milliseconds(json, "profilingStartTime", excerpt->from_ns);
    json_milliseconds(json, "profilingEndTime", excerpt->from_ns + stretches_shared_ns(excerpt));
    json_number(json, "processType", 0);
    json_number(json, "stackwalk", 1);
    json_flag(json, "symbolicated", true);
    json_flag(json, "symbolicationNotSupported", true);
    json_flag(json, "usesOnlyOneStackType", true);
    json_flag(json, "sourceCodeIsNotOnSearchfox", true);
    json_open(json, "sampleUnits", '{');
    json_text(json, "time", "ms");
    json_text(json, "eventDelay", "ms");
    json_text(json, "threadCPUDelta", "ns");
    json_close(json, '}');
    write_run(json, &excerpt->profile->run);
    write_categories(json);
    json_open(json, "markerSchema", '[');
    for (enum track track = 0; track < TRACK_COUNT; track++)
        write_marker_schema(json, track);
    json_close(json, ']');
    write_extra(json, excerpt);
    write_selection(json, excerpt, threads);
    json_close(json, '}');
}

// Trace-event JSON. Perfetto shows no "samples", so the stacks are written twice: there with their
// exact weights, and as nested slices, which every viewer draws.
#include "base/version.h"
#include "formats/exports/chrome_lanes.h"
#include "formats/exports/curves.h"
#include "formats/exports/export.h"
#include "formats/exports/flame_chart.h"
#include "formats/exports/stretches.h"
#include "formats/trace_event/dialect.h"
#include "model/members.h"

static const char *module_of_node(const struct excerpt *excerpt, uint32_t node)
{
    const struct module *module =
        index_module_of(excerpt->analysis->index, excerpt->tree.nodes[node].function);
    return module->kind == MODULE_NONE ? "" : module_name(module);
}

static void write_argument(struct json *json, const char *key, const char *text)
{
    if (text && *text)
        json_name(json, key, text);
}

static void write_interval(struct lanes *lanes, struct lane lane, const char *category,
                           enum track track, const struct interval *interval)
{
    struct json *json = lanes_open_slice(lanes, lane, category, interval->name, interval->start_ns,
                                         interval->end_ns);
    json_open(json, "args", '{');
    write_argument(json, track == TRACK_SYSCALLS ? "arguments" : "details", interval->details);
    write_argument(json, track == TRACK_SYSCALLS ? "result" : "ended", interval->result);
    write_argument(json, "function", interval->function);
    if (interval->is_unfinished)
        json_flag(json, DIALECT_UNFINISHED, true);
    if (interval->is_clipped)
        json_flag(json, "clipped", true);
    json_close(json, '}');
    json_close(json, '}');
}

static void write_track(struct lanes *lanes, const struct excerpt *excerpt, thread_id thread,
                        enum track track)
{
    if (!excerpt->threads[thread].tracks[track])
        return;
    // Only zones and stacks can do without a title.
    if (thread && track != TRACK_ZONES)
        lanes_first(lanes, thread);
    struct lane lane = lanes_add(lanes, thread, track_types[track].title);
    AUTO_FREE char *category = memory_format("%s%s", track == TRACK_ZONES ? "" : DIALECT_CATEGORY,
                                             track_types[track].name);
    CLEANUP(track_walk_deinit) struct track_walk walk = {excerpt, thread, track};
    for (struct interval interval; track_walk_next(&walk, &interval);)
        write_interval(lanes, lane, category, track, &interval);
}

static void write_chart(struct lanes *lanes, struct flame_chart *chart, thread_id thread)
{
    const struct excerpt *excerpt = chart->excerpt;
    if (!excerpt->threads[thread].weighed)
        return;
    const char *metric = excerpt->analysis->metric.name;
    const char *caveat = stretches_caveat(excerpt);
    AUTO_FREE char *top = caveat ? memory_format("[%s: %s]", metric, caveat) : NULL;
    struct lane lane = lanes_add(lanes, thread, "stacks");
    flame_chart_draw(chart, thread);
    array_each (box, chart->boxes) {
        const char *name = box->node ? merged_tree_label(&excerpt->tree, box->node) : top;
        if (!name)
            continue;
        struct json *json =
            lanes_open_slice(lanes, lane, DIALECT_STACKS, name, box->start_ns, box->end_ns);
        json_open(json, "args", '{');
        write_argument(json, "module", module_of_node(excerpt, box->node));
        json_number(json, metric, box->weight);
        json_close(json, '}');
        json_close(json, '}');
    }
}

static void write_threads(struct lanes *lanes, struct excerpt *excerpt, struct progress *progress)
{
    CLEANUP(flame_chart_deinit) struct flame_chart chart = {excerpt};
    size_t count = arrlenu(excerpt->profile->threads);
    for (thread_id thread = 0; thread < count && !ferror(lanes->file.out); thread++) {
        write_track(lanes, excerpt, thread, TRACK_ZONES);
        write_chart(lanes, &chart, thread);
        for (enum track track = TRACK_ZONES + 1; track < TRACK_COUNT; track++)
            write_track(lanes, excerpt, thread, track);
        progress_update(progress, "Writing", thread, count);
    }
}

// Each is a slice across the whole trace, above everything else.
static void write_notices(struct lanes *lanes, const struct excerpt *excerpt)
{
    if (!excerpt->remarks)
        return;
    struct lane lane = lanes_add(lanes, 0, "notices");
    array_each (remark, excerpt->remarks) {
        struct json *json =
            lanes_open_slice(lanes, lane, DIALECT_NOTICES, *remark, excerpt->from_ns,
                             excerpt->from_ns + stretches_shared_ns(excerpt));
        json_close(json, '}');
    }
}

static void write_curve(struct lanes *lanes, const struct curve *curve)
{
    struct lane lane = lanes_first(lanes, curve->thread);
    array_each (point, curve->points) {
        struct json *json =
            lanes_open_event(lanes, lane, "C", "counter", curve->name, point->time_ns);
        json_open(json, "args", '{');
        json_real(json, "value", point->value);
        json_close(json, '}');
        json_close(json, '}');
    }
}

static void write_stack_frames(struct json_file *file, const struct excerpt *excerpt)
{
    struct json *json = &file->json;
    json_open(json, "stackFrames", '{');
    for (uint32_t node = 1; node < arrlenu(excerpt->tree.nodes); node++) {
        char id[16];
        snprintf(id, sizeof id, "%u", node);
        json_file_break(file);
        json_open(json, id, '{');
        json_name(json, "name", merged_tree_label(&excerpt->tree, node));
        json_name(json, "category", module_of_node(excerpt, node));
        if (index_module_of(excerpt->analysis->index, excerpt->tree.nodes[node].function)->kind ==
            MODULE_KERNEL)
            json_flag(json, DIALECT_KERNEL, true);
        if (excerpt->tree.nodes[node].parent) {
            snprintf(id, sizeof id, "%u", excerpt->tree.nodes[node].parent);
            json_text(json, "parent", id);
        }
        json_close(json, '}');
    }
    json_close(json, '}');
}

static void write_samples(struct lanes *lanes, struct excerpt *excerpt, thread_id thread)
{
    const struct analysis *analysis = excerpt->analysis;
    const struct series *series = analysis->filter.series;
    struct json *json = &lanes->file.json;
    array_each (row, excerpt->threads[thread].weighed) {
        json_file_break(&lanes->file);
        json_open(json, NULL, '{');
        json_text(json, "name", analysis->metric.name);
        json_number(json, "tid", lanes->firsts[thread].tid);
        if (excerpt->has_times && !excerpt->profile->lacks_cpus)
            json_number(json, "cpu", members_local_cpu(excerpt->profile, series->cpu[*row]));
        json_microseconds(json, "ts", MAXIMUM(series->time_ns[*row], excerpt->from_ns));
        json_number(json, "sf", merged_tree_node_of_row(&excerpt->tree, *row));
        json_number(json, "weight", analysis_weight(analysis, *row));
        json_close(json, '}');
    }
}

static void write_facts(struct json *json, const struct excerpt *excerpt)
{
    const struct metric *metric = &excerpt->analysis->metric;
    AUTO_FREE char *title = excerpt_title(excerpt);
    json_open(json, "metadata", '{');
    json_open(json, "dogfish", '{');
    json_text(json, "version", dogfish_version);
    json_text(json, "title", title);
    json_text(json, "command", excerpt->profile->run.command);
    json_text(json, "metric", metric->name);
    json_text(json, "unit", metric_unit_name(metric->unit));
    json_number(json, "ns_per_unit", metric->ns_per_unit);
    json_flag(json, "has_times", excerpt->has_times);
    json_flag(json, "has_spans", excerpt->analysis->filter.is_timed);
    json_flag(json, "has_sure_stacks",
              !excerpt->profile->has_unsure_stacks && !excerpt->analysis->index->stackless_count);
    json_number(json, "end_ns", excerpt->to_ns);
    json_texts(json, "notices", excerpt->remarks);
    json_close(json, '}');
    json_close(json, '}');
}

static struct error *chrome_write(const struct analysis *analysis,
                                  const struct export_options *options, FILE *out)
{
    CLEANUP(excerpt_deinit) struct excerpt excerpt;
    TRY(excerpt_init(&excerpt, analysis, options));
    CLEANUP(curves_free) struct curve *curves = NULL;
    TRY(curves_find(&excerpt, &curves));
    CLEANUP(lanes_deinit) struct lanes lanes;
    lanes_init(&lanes, excerpt.profile, out);
    struct json *json = &lanes.file.json;
    json_open(json, NULL, '{');
    // First, since some viewers tell the format by it.
    json_open(json, "traceEvents", '[');
    write_notices(&lanes, &excerpt);
    write_threads(&lanes, &excerpt, options->progress);
    array_each (curve, curves)
        write_curve(&lanes, curve);
    json_close(json, ']');
    json_file_break(&lanes.file);
    write_facts(json, &excerpt);
    write_stack_frames(&lanes.file, &excerpt);
    json_open(json, "samples", '[');
    for (thread_id thread = 1; thread < arrlenu(excerpt.profile->threads) && !ferror(out); thread++)
        write_samples(&lanes, &excerpt, thread);
    json_close(json, ']');
    json_close(json, '}');
    return NULL;
}

const struct export_format chrome_export = {
    "chrome", "a timeline as trace-event JSON, for Perfetto and chrome://tracing", chrome_write,
    .suffix = "trace.json"};

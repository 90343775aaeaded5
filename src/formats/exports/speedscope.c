// speedscope's own format. Each thread has a sampled profile, and an evented one for its zones.
#include "base/version.h"
#include "formats/exports/excerpt.h"
#include "formats/exports/export.h"
#include "formats/exports/json_file.h"
#include "model/members.h"

struct speedscope {
    struct json_file file;
    struct excerpt *excerpt;
    uint32_t *frames; // by node
    uint32_t first_zone_frame;
    const char *unit;
    uint64_t scale; // of a weight, in that unit
    size_t profile_count;
    size_t heaviest; // of the profiles
    uint64_t most_weight;
};

// Samples become the time that they stand for, unless they were asked for by name.
static void choose_unit(struct speedscope *writer)
{
    const struct analysis *analysis = writer->excerpt->analysis;
    const struct metric *metric = &analysis->metric;
    bool is_time = metric->unit == METRIC_NS || (metric->ns_per_unit && !analysis->query->metric);
    writer->unit = is_time ? "nanoseconds" : metric->unit == METRIC_BYTES ? "bytes" : "none";
    writer->scale = is_time ? MAXIMUM(metric->ns_per_unit, 1U) : 1;
}

static void write_frame(struct json_file *file, const char *name, const char *path, uint32_t line)
{
    json_file_break(file);
    json_open(&file->json, NULL, '{');
    json_name(&file->json, "name", name);
    if (path && *path)
        json_text(&file->json, "file", path);
    if (line)
        json_number(&file->json, "line", line);
    json_close(&file->json, '}');
}

static void write_frames(struct speedscope *writer)
{
    const struct merged_tree *tree = &writer->excerpt->tree;
    const struct profile *profile = writer->excerpt->profile;
    CLEANUP(map_deinit) struct map numbers = {0};
    uint32_t count = 0;
    for (uint32_t node = 1; node < arrlenu(tree->nodes); node++) {
        function_id id = tree->nodes[node].function;
        uint64_t *number = map_slot(&numbers, map_pair(tree->nodes[node].label, id));
        if (!*number) {
            *number = ++count;
            const struct function *function = &profile->names.functions[id];
            write_frame(&writer->file, merged_tree_label(tree, node),
                        function->file ? names_text(&profile->names, function->file)
                                       : profile->modules[function->module].path,
                        function->line);
        }
        writer->frames[node] = (uint32_t)*number - 1;
    }
    writer->first_zone_frame = count;
    for (size_t id = 1; id < arrlenu(profile->zones.names); id++) {
        const struct mark_name *name = &profile->zones.names[id];
        write_frame(&writer->file, name->name, name->file, name->line);
    }
}

static void open_profile(struct speedscope *writer, thread_id id, const char *type,
                         const char *suffix)
{
    const struct thread *thread = &writer->excerpt->profile->threads[id];
    const struct process *process = &writer->excerpt->profile->processes[thread->process];
    bool is_alike = strcmp(thread->name, process->name) == 0;
    AUTO_FREE char *name = memory_format(
        "%s%s%s (%u)%s%s", process->name, is_alike ? "" : ": ", is_alike ? "" : thread->name,
        thread->tid, members_place(writer->excerpt->profile, process).text, suffix);
    json_file_break(&writer->file);
    json_open(&writer->file.json, NULL, '{');
    json_text(&writer->file.json, "type", type);
    json_name(&writer->file.json, "name", name);
    writer->profile_count++;
}

static void write_stack(struct speedscope *writer, uint32_t leaf, uint64_t **path)
{
    const struct merged_node *nodes = writer->excerpt->tree.nodes;
    for (uint32_t node = leaf; node; node = nodes[node].parent)
        arrput(*path, writer->frames[node]);
    json_file_break(&writer->file);
    json_open(&writer->file.json, NULL, '[');
    while (arrlenu(*path))
        json_number(&writer->file.json, NULL, arrpop(*path));
    json_close(&writer->file.json, ']');
}

// Neighbours with one stack become one sample.
static void write_sampled(struct speedscope *writer, thread_id thread)
{
    struct excerpt *excerpt = writer->excerpt;
    struct json *json = &writer->file.json;
    AUTO_ARRAY uint64_t *weights = NULL;
    AUTO_ARRAY uint64_t *path = NULL;
    uint64_t total = 0;
    uint32_t last = 0;
    open_profile(writer, thread, "sampled", "");
    json_text(json, "unit", writer->unit);
    json_open(json, "samples", '[');
    array_each (row, excerpt->threads[thread].weighed) {
        uint32_t node = merged_tree_node_of_row(&excerpt->tree, *row);
        if (!weights || node != last) {
            write_stack(writer, last = node, &path);
            arrput(weights, 0);
        }
        uint64_t weight = analysis_weight(excerpt->analysis, *row) * writer->scale;
        arrlast(weights) += weight;
        total += weight;
    }
    json_close(json, ']');
    json_open(json, "weights", '[');
    json_numbers(json, weights, arrlenu(weights));
    json_close(json, ']');
    json_number(json, "startValue", 0);
    json_number(json, "endValue", total);
    json_close(json, '}');
    if (total > writer->most_weight) {
        writer->most_weight = total;
        writer->heaviest = writer->profile_count - 1;
    }
}

static void write_edge(struct speedscope *writer, const char *type, struct zone zone,
                       uint64_t time_ns)
{
    const struct sample_filter *filter = &writer->excerpt->analysis->filter;
    struct json *json = &writer->file.json;
    json_file_break(&writer->file);
    json_open(json, NULL, '{');
    json_text(json, "type", type);
    json_number(json, "frame", writer->first_zone_frame + zone.name - 1);
    json_number(json, "at", MAXIMUM(filter->from_ns, MINIMUM(time_ns, filter->to_ns)));
    json_close(json, '}');
}

static void close_zones(struct speedscope *writer, struct zone *open, uint64_t until_ns)
{
    while (arrlenu(open) && arrlast(open).start_ns + arrlast(open).duration_ns <= until_ns) {
        struct zone zone = arrpop(open);
        write_edge(writer, "C", zone, zone.start_ns + zone.duration_ns);
    }
}

static void write_zones(struct speedscope *writer, thread_id thread)
{
    const struct excerpt *excerpt = writer->excerpt;
    struct json *json = &writer->file.json;
    open_profile(writer, thread, "evented", ", zones");
    json_text(json, "unit", "nanoseconds");
    json_number(json, "startValue", excerpt->from_ns);
    json_open(json, "events", '[');
    AUTO_ARRAY struct zone *open = NULL;
    uint64_t end_ns = excerpt->to_ns;
    array_each (row, excerpt->threads[thread].tracks[TRACK_ZONES]) {
        struct zone zone = zone_table_get(&excerpt->profile->zones.spans, *row);
        close_zones(writer, open, zone.start_ns);
        write_edge(writer, "O", zone, zone.start_ns);
        arrput(open, zone);
        end_ns = MAXIMUM(end_ns, zone.start_ns + zone.duration_ns);
    }
    close_zones(writer, open, UINT64_MAX);
    json_close(json, ']');
    json_number(json, "endValue", MINIMUM(end_ns, excerpt->analysis->filter.to_ns));
    json_close(json, '}');
}

// The name is all the text that speedscope shows of a file.
static void write_head(struct speedscope *writer)
{
    struct json *json = &writer->file.json;
    char *const *remarks = writer->excerpt->remarks;
    AUTO_FREE char *title = excerpt_title(writer->excerpt);
    AUTO_BUFFER struct buffer name = {0};
    buffer_append_string(&name, title);
    array_each (remark, remarks)
        buffer_format(&name, "%s %s", remark == remarks ? "." : "", *remark);
    json_text(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    AUTO_FREE char *exporter = memory_format("dogfish@%s", dogfish_version);
    json_text(json, "exporter", exporter);
    json_text(json, "name", buffer_text(&name));
    json_texts(json, "notices", remarks);
}

static bool has_profiles(const struct excerpt *excerpt)
{
    for (thread_id id = 1; id < arrlenu(excerpt->profile->threads); id++)
        if (excerpt->threads[id].weighed || excerpt->threads[id].tracks[TRACK_ZONES])
            return true;
    return false;
}

static struct error *speedscope_write(const struct analysis *analysis,
                                      const struct export_options *options, FILE *out)
{
    CLEANUP(excerpt_deinit) struct excerpt excerpt;
    TRY(excerpt_init(&excerpt, analysis, options));
    if (!has_profiles(&excerpt))
        return excerpt_refuse_empty("speedscope");
    AUTO_FREE uint32_t *frames = ALLOCATE(uint32_t, arrlenu(excerpt.tree.nodes));
    struct speedscope writer = {.excerpt = &excerpt, frames};
    struct json *json = &writer.file.json;
    choose_unit(&writer);
    json_file_init(&writer.file, out);
    json_open(json, NULL, '{');
    write_head(&writer);
    json_open(json, "shared", '{');
    json_open(json, "frames", '[');
    write_frames(&writer);
    json_close(json, ']');
    json_close(json, '}');
    json_open(json, "profiles", '[');
    size_t count = arrlenu(excerpt.profile->threads);
    for (thread_id thread = 1; thread < count && !ferror(out); thread++) {
        if (excerpt.threads[thread].weighed)
            write_sampled(&writer, thread);
        if (excerpt.threads[thread].tracks[TRACK_ZONES])
            write_zones(&writer, thread);
        progress_update(options->progress, "Writing", thread, count);
    }
    json_close(json, ']');
    json_number(json, "activeProfileIndex", writer.heaviest);
    json_close(json, '}');
    json_file_deinit(&writer.file);
    return NULL;
}

const struct export_format speedscope_export = {
    "speedscope", "each thread's stacks and zones in order of time, for speedscope",
    speedscope_write, .suffix = "speedscope.json"};

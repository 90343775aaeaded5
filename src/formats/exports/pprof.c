// pprof's gzipped profile.proto. Its fields may come in any order, so each location and function is
// written when a sample first needs it, and only the strings wait for the end.
#include "base/text.h"
#include "formats/exports/gzip.h"
#include "formats/exports/pprof_mappings.h"
#include "formats/exports/thread_stacks.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"
#include "model/members.h"

enum { FLUSH_BYTES = 1 << 16 };

// A call's location is the chain of inlined calls that ends in it, less what data mining took out.
struct call_location {
    uint32_t id;    // 0 until it is written
    call_id caller; // the call above that chain
};

struct writer {
    const struct analysis *analysis;
    const struct export_options *options;
    struct gzip_writer *gzip;
    struct buffer pending; // fields of the profile
    struct intern_table strings;
    struct pprof_placement *placements; // an array; a mapping's id is its place in it, plus 1
    uint32_t *mappings;                 // by module
    struct call_location *calls;        // by call
    struct intern_table chains;         // of sites; each has the id of its location
    struct map functions;               // by function and file
    uint32_t function_count;
};

// A string of a protocol buffer must be UTF-8.
static uint32_t add_string(struct writer *writer, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, text ? text : "");
    return intern_string(&writer->strings, buffer_text(&printable));
}

static void flush(struct writer *writer)
{
    gzip_write(writer->gzip, buffer_bytes(&writer->pending));
    writer->pending.size = 0;
}

static void put_type(struct writer *writer, unsigned field, const char *name, const char *unit)
{
    AUTO_BUFFER struct buffer type = {0};
    wire_put_number(&type, PPROF_TYPE_NAME, add_string(writer, name));
    wire_put_number(&type, PPROF_TYPE_UNIT, add_string(writer, unit));
    wire_put_part(&writer->pending, field, &type);
}

static void put_metric(struct writer *writer)
{
    static const char *const units[] = {
        [METRIC_COUNT] = "count", [METRIC_NS] = "nanoseconds", [METRIC_BYTES] = "bytes"};
    const struct metric *metric = &writer->analysis->metric;
    const struct series *series = writer->analysis->filter.series;
    put_type(writer, PPROF_SAMPLE_TYPE, metric->name, units[metric->unit]);
    if (series->type == SERIES_SAMPLES) {
        put_type(writer, PPROF_PERIOD_TYPE, "cpu", units[METRIC_NS]);
        wire_put_number(&writer->pending, PPROF_PERIOD, series->period_ns);
    } else if (metric->counting && metric->counting->period) {
        put_type(writer, PPROF_PERIOD_TYPE, metric->name, units[metric->unit]);
        wire_put_number(&writer->pending, PPROF_PERIOD, metric->counting->period);
    }
}

static void put_facts(struct writer *writer)
{
    const struct run *run = &writer->analysis->index->profile->run;
    const struct query *query = writer->analysis->query;
    uint64_t to_ns = query->has_end ? MINIMUM(query->to_ns, run->elapsed_ns) : run->elapsed_ns;
    uint64_t from_ns = MINIMUM(query->from_ns, to_ns);
    if (run->started_unix_ns)
        wire_put_number(&writer->pending, PPROF_TIME_NS, run->started_unix_ns + from_ns);
    wire_put_number(&writer->pending, PPROF_DURATION_NS, to_ns - from_ns);
    array_each (remark, writer->options->remarks)
        wire_put_number(&writer->pending, PPROF_COMMENT, add_string(writer, *remark));
}

// Each claims to have names and lines, or pprof would look for others and undo the data mining.
static void put_mappings(struct writer *writer)
{
    AUTO_BUFFER struct buffer mapping = {0};
    array_each (placement, writer->placements) {
        const struct module *module = &writer->analysis->index->profile->modules[placement->module];
        writer->mappings[placement->module] = (uint32_t)(placement - writer->placements) + 1;
        wire_put_number(&mapping, PPROF_MAPPING_ID, writer->mappings[placement->module]);
        wire_put_number(&mapping, PPROF_MAPPING_START, placement->start);
        wire_put_number(&mapping, PPROF_MAPPING_LIMIT, placement->limit);
        wire_put_number(&mapping, PPROF_MAPPING_OFFSET, placement->file_offset);
        wire_put_number(&mapping, PPROF_MAPPING_FILE, add_string(writer, module->path));
        if (module->kind != MODULE_KERNEL) // whose id may be that of the boot
            wire_put_number(&mapping, PPROF_MAPPING_BUILD_ID,
                            add_string(writer, build_id_hex(&module->build_id).text));
        for (unsigned flag = PPROF_MAPPING_HAS_FUNCTIONS; flag <= PPROF_MAPPING_HAS_INLINES; flag++)
            wire_put_number(&mapping, flag, true);
        wire_put_part(&writer->pending, PPROF_MAPPING, &mapping);
    }
}

// It gets no symbol: pprof would cut the parameters and template arguments from a name that is one.
static uint32_t put_function(struct writer *writer, const char *name, const char *file,
                             uint32_t line)
{
    AUTO_BUFFER struct buffer function = {0};
    wire_put_number(&function, PPROF_FUNCTION_ID, ++writer->function_count);
    wire_put_number(&function, PPROF_FUNCTION_NAME, add_string(writer, name));
    wire_put_number(&function, PPROF_FUNCTION_FILE, add_string(writer, file));
    wire_put_number(&function, PPROF_FUNCTION_LINE, line);
    wire_put_part(&writer->pending, PPROF_FUNCTION, &function);
    return writer->function_count;
}

// A line has no file of its own, so a function is written once for each file that holds its code.
static uint32_t function_of(struct writer *writer, const struct location *line)
{
    const struct profile_index *index = writer->analysis->index;
    const struct function *function = &index->profile->names.functions[line->function];
    string_id file = line->file ? line->file : function->file;
    uint64_t *id = map_slot(&writer->functions, map_pair(line->function, file));
    if (!*id)
        *id = put_function(writer, index->function_names[line->function],
                           names_text(&index->profile->names, file),
                           file == function->file ? function->line : 0);
    return (uint32_t)*id;
}

static void put_line(struct buffer *location, uint32_t function, uint32_t number)
{
    AUTO_BUFFER struct buffer line = {0};
    wire_put_number(&line, PPROF_LINE_FUNCTION, function);
    wire_put_number(&line, PPROF_LINE_NUMBER, number);
    wire_put_part(location, PPROF_LOCATION_LINE, &line);
}

static void put_location(struct writer *writer, uint32_t id, const site_id *sites, size_t count)
{
    const struct profile_index *index = writer->analysis->index;
    struct frame frame = index->profile->frames[index->site_frames[*sites]];
    uint32_t mapping = writer->mappings[frame.module];
    AUTO_BUFFER struct buffer location = {0};
    wire_put_number(&location, PPROF_LOCATION_ID, id);
    wire_put_number(&location, PPROF_LOCATION_MAPPING, mapping);
    if (mapping && frame.address)
        wire_put_number(&location, PPROF_LOCATION_ADDRESS,
                        frame.address + writer->placements[mapping - 1].bias);
    for (size_t i = 0; i < count; i++) {
        const struct location *line = &index->lines[index->by_line.of_site[sites[i]]];
        put_line(&location, function_of(writer, line), line->line);
    }
    wire_put_part(&writer->pending, PPROF_LOCATION, &location);
}

// The sites of a frame are numbered from the innermost.
static bool is_inlined_into(const struct profile_index *index, site_id site, site_id outer)
{
    return outer > site && index->site_frames[site] != FRAME_TRUNCATED &&
           index->site_frames[outer] == index->site_frames[site];
}

static struct call_location locate_call(struct writer *writer, call_id call)
{
    const struct call_table *calls = writer->analysis->calls;
    site_id sites[NAMES_MAX_INLINE_DEPTH];
    size_t count = 0;
    do {
        sites[count++] = calls->site[call];
        call = calls->parent[call];
    } while (call && count < COUNT_OF(sites) &&
             is_inlined_into(writer->analysis->index, sites[count - 1], calls->site[call]));
    size_t fresh = intern_count(&writer->chains);
    uint32_t id = intern_bytes(&writer->chains, sites, count * sizeof *sites);
    if (id == fresh)
        put_location(writer, id, sites, count);
    return (struct call_location){id, call};
}

// Of a process or thread. Its key starts with the site of no call.
static uint32_t locate_root(struct writer *writer, const char *name)
{
    uint32_t key[] = {UINT32_MAX, add_string(writer, name)};
    size_t fresh = intern_count(&writer->chains);
    uint32_t id = intern_bytes(&writer->chains, key, sizeof key);
    if (id == fresh) {
        AUTO_BUFFER struct buffer location = {0};
        wire_put_number(&location, PPROF_LOCATION_ID, id);
        put_line(&location, put_function(writer, name, NULL, 0), 0);
        wire_put_part(&writer->pending, PPROF_LOCATION, &location);
    }
    return id;
}

static void put_label(struct writer *writer, struct buffer *labels, const char *key, unsigned field,
                      uint64_t value)
{
    if (!value)
        return;
    AUTO_BUFFER struct buffer label = {0};
    wire_put_number(&label, PPROF_LABEL_KEY, add_string(writer, key));
    wire_put_number(&label, field, value);
    wire_put_part(labels, PPROF_SAMPLE_LABEL, &label);
}

// What all samples of a thread have alike: the ids of their last locations, and their labels.
static void describe_thread(struct writer *writer, thread_id id, struct buffer *roots,
                            struct buffer *labels)
{
    const struct profile *profile = writer->analysis->index->profile;
    CLEANUP(array_free_strings) char **names = thread_stacks_roots(profile, id, writer->options);
    roots->size = labels->size = 0;
    for (size_t i = arrlenu(names); i-- > 0;)
        buffer_varint(roots, locate_root(writer, names[i]));
    const struct thread *thread = &profile->threads[id];
    const struct process *process = &profile->processes[thread->process];
    put_label(writer, labels, "process", PPROF_LABEL_TEXT, add_string(writer, process->name));
    put_label(writer, labels, "pid", PPROF_LABEL_NUMBER, process->pid);
    put_label(writer, labels, "thread", PPROF_LABEL_TEXT, add_string(writer, thread->name));
    put_label(writer, labels, "tid", PPROF_LABEL_NUMBER, thread->tid);
    const char *host = members_host_name(profile, process->host);
    if (host)
        put_label(writer, labels, "host", PPROF_LABEL_TEXT, add_string(writer, host));
    // As text, since pprof takes the number 0 for none.
    if (process->has_rank)
        put_label(writer, labels, "rank", PPROF_LABEL_TEXT,
                  add_string(writer, quantity_print("%u", process->rank).text));
}

static void put_samples(struct writer *writer, FILE *out)
{
    AUTO_ARRAY struct thread_stack *stacks = thread_stacks_list(writer->analysis);
    AUTO_BUFFER struct buffer roots = {0}, labels = {0}, locations = {0}, sample = {0};
    for (size_t i = 0; i < arrlenu(stacks) && !ferror(out); i++) {
        if (!i || stacks[i].thread != stacks[i - 1].thread)
            describe_thread(writer, stacks[i].thread, &roots, &labels);
        for (call_id call = stacks[i].leaf; call; call = writer->calls[call].caller) {
            if (!writer->calls[call].id)
                writer->calls[call] = locate_call(writer, call);
            buffer_varint(&locations, writer->calls[call].id);
        }
        buffer_append(&locations, roots.data, roots.size);
        wire_put_part(&sample, PPROF_SAMPLE_LOCATION, &locations);
        wire_put_number(&sample, PPROF_SAMPLE_VALUE, stacks[i].weight);
        buffer_append(&sample, labels.data, labels.size);
        wire_put_part(&writer->pending, PPROF_SAMPLE, &sample);
        if (writer->pending.size >= FLUSH_BYTES) {
            flush(writer);
            progress_update(writer->options->progress, "Writing", i, arrlenu(stacks));
        }
    }
}

static struct error *write_profile(const struct analysis *analysis,
                                   const struct export_options *options, FILE *out)
{
    struct writer writer = {
        analysis,
        options,
        gzip_begin(out),
        .placements = pprof_place_modules(analysis),
        .mappings = ALLOCATE(uint32_t, analysis->index->by_module.count),
        .calls = ALLOCATE(struct call_location, analysis->calls->count),
    };
    put_metric(&writer);
    put_facts(&writer);
    put_mappings(&writer);
    put_samples(&writer, out);
    for (uint32_t id = 0; id < intern_count(&writer.strings); id++)
        wire_put_bytes(&writer.pending, PPROF_STRING, intern_get(&writer.strings, id));
    flush(&writer);
    gzip_end(writer.gzip);

    buffer_deinit(&writer.pending);
    intern_deinit(&writer.strings);
    arrfree(writer.placements);
    free(writer.mappings);
    free(writer.calls);
    intern_deinit(&writer.chains);
    map_deinit(&writer.functions);
    return NULL;
}

const struct export_format pprof_export = {"pprof", "gzipped profile.proto, for `go tool pprof`",
                                           write_profile, .is_binary = true, .suffix = "pb.gz"};

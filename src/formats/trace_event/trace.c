#include "formats/trace_event/trace.h"

#include <xxhash.h>

#include "formats/trace_event/nesting.h"
#include "formats/trace_event/samples.h"

// From here on, pids and tids stand for texts.
enum { FIRST_TEXT_ID = 2000000000 };

#define EARLIEST_NS (-(INT64_C(1) << 60))
#define LATEST_NS (3 * (INT64_C(1) << 60))

void trace_open(struct trace *trace, const struct foreign_file *file, struct profile *profile)
{
    *trace =
        (struct trace){importer_make(file, profile), .samples = ALLOCATE(struct trace_samples, 1),
                       .first_ns = INT64_MAX, .last_ns = INT64_MIN};
}

static void free_strands(struct strand *strands)
{
    array_each (strand, strands) {
        arrfree(strand->slices);
        arrfree(strand->edges);
        arrfree(strand->nested);
    }
    arrfree(strands);
}

void trace_close(struct trace *trace)
{
    importer_deinit(&trace->importer);
    intern_deinit(&trace->texts);
    buffer_deinit(&trace->scratch);
    arrfree(trace->labels);
    map_deinit(&trace->label_ids);
    map_deinit(&trace->mark_ids);
    free_strands(trace->threads);
    map_deinit(&trace->thread_rows);
    map_deinit(&trace->tid_rows);
    arrfree(trace->processes);
    map_deinit(&trace->process_rows);
    free_strands(trace->operations);
    intern_deinit(&trace->operation_keys);
    arrfree(trace->values);
    arrfree(trace->drawn);
    samples_destroy(trace->samples);
}

uint32_t trace_text(struct trace *trace, struct json_value value)
{
    struct bytes text = json_unescape(value, &trace->scratch);
    return intern_bytes(&trace->texts, text.data, text.size);
}

frame_id trace_frame(struct trace *trace, uint32_t name, uint32_t category, bool is_kernel)
{
    struct importer *importer = &trace->importer;
    struct imported_function function = {
        name ? intern_get(&trace->texts, name) : bytes_of_string("[unnamed]"),
        .module = importer_module(importer, intern_get(&trace->texts, category), is_kernel)};
    function_id id = importer_function(importer, function);
    return importer_frame(importer, importer_location(importer, id, (struct bytes){0}, 0, 0), 0);
}

// The hash is trusted: to compare the text would cost three more cache misses for each event.
label_id trace_label(struct trace *trace, struct json_value name, struct json_value category)
{
    uint64_t hash = XXH3_64bits_withSeed(name.text.data, name.text.size,
                                         XXH3_64bits(category.text.data, category.text.size));
    uint64_t *id = map_slot(&trace->label_ids, hash);
    if (!*id) {
        uint32_t text = trace_text(trace, name);
        frame_id frame = trace_frame(trace, text, trace_text(trace, category), false);
        arrput(trace->labels, ((struct label){frame, text}));
        *id = arrlenu(trace->labels);
    }
    return (label_id)*id - 1;
}

mark_name_id trace_mark(struct trace *trace, enum mark_kind kind, uint32_t text)
{
    struct mark_name **names = &trace->importer.profile->zones.names;
    const char *name = text ? intern_text(&trace->texts, text) : "[unnamed]";
    // Names that differ only after a NUL are one.
    uint64_t key = map_pair(kind, intern_string(&trace->texts, name));
    uint64_t id = map_get(&trace->mark_ids, key);
    if (id || arrlenu(*names) == MARK_MAX_NAMES)
        return (mark_name_id)id;
    id = arrlenu(*names);
    arrput(*names, ((struct mark_name){kind, memory_copy_string(name), memory_copy_string("")}));
    map_put(&trace->mark_ids, key, id);
    return (mark_name_id)id;
}

uint32_t trace_id(struct trace *trace, struct json_value value, uint32_t *text)
{
    int64_t number = 0;
    *text = 0;
    if (!value.text.size ||
        (json_to_fixed(value, 0, &number) && number >= 0 && number <= UINT32_MAX))
        return (uint32_t)number;
    *text = trace_text(trace, value);
    return FIRST_TEXT_ID + *text;
}

struct trace_process *trace_process(struct trace *trace, uint32_t pid)
{
    uint64_t *row = map_slot(&trace->process_rows, pid);
    if (!*row) {
        arrput(trace->processes, ((struct trace_process){0, pid}));
        *row = arrlenu(trace->processes);
    }
    return &trace->processes[*row - 1];
}

uint32_t trace_thread(struct trace *trace, uint32_t pid, uint32_t tid)
{
    uint64_t *row = map_slot(&trace->thread_rows, map_pair(pid, tid));
    if (!*row) {
        arrput(trace->threads, ((struct strand){pid, tid, tid, tid}));
        *row = arrlenu(trace->threads);
        if (!map_get(&trace->tid_rows, tid))
            map_put(&trace->tid_rows, tid, *row);
    }
    return (uint32_t)*row - 1;
}

uint32_t trace_thread_of(struct trace *trace, const struct event *event)
{
    uint32_t process_name;
    uint32_t thread_name = 0;
    uint32_t pid = trace_id(trace, event->pid, &process_name);
    uint32_t row =
        trace_thread(trace, pid, event->tid.type ? trace_id(trace, event->tid, &thread_name) : pid);
    if (process_name && !trace_process(trace, pid)->name)
        trace_process(trace, pid)->name = process_name;
    if (thread_name && !trace->threads[row].name)
        trace->threads[row].name = thread_name;
    return row;
}

thread_id trace_show_thread(struct trace *trace, uint32_t row)
{
    struct strand *strand = &trace->threads[row];
    if (!strand->thread)
        strand->thread = importer_thread(&trace->importer, strand->pid, strand->tid);
    return strand->thread;
}

bool trace_is_time(int64_t time_ns)
{
    return time_ns > EARLIEST_NS && time_ns < LATEST_NS;
}

bool trace_parse_time(struct json_value value, int64_t *time_ns)
{
    return json_to_fixed(value, 3, time_ns) && trace_is_time(*time_ns);
}

void trace_refuse_depth(struct trace *trace)
{
    const struct foreign_file *file = trace->importer.file;
    input_fail(file->input,
               error_advise(error_new("%s holds a stack that is over 65,536 deep", file->path),
                            "Check that whatever wrote it ends each slice that it begins."));
}

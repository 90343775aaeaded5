// Chrome's trace-event JSON, which compilers, runtimes and many tracing libraries write too.
#include "base/sort.h"
#include "formats/foreign.h"
#include "formats/trace_event/nesting.h"
#include "formats/trace_event/pairing.h"
#include "formats/trace_event/samples.h"

static bool has_key(struct bytes head, const char *quoted)
{
    const uint8_t *end = head.data + head.size;
    for (const uint8_t *at = head.data;
         (at = memmem(at, (size_t)(end - at), quoted, strlen(quoted))); at++) {
        struct json_value key;
        if (json_take_key(&(struct json_cursor){at, end}, &key))
            return true;
    }
    return false;
}

// Metadata may come first, and be longer than the head.
static bool recognizes(struct bytes head)
{
    struct json_cursor cursor = {head.data, head.data + head.size};
    int first = json_skip_blanks(&cursor);
    if (first != '{')
        return first == '[' && has_key(head, "\"ph\"");
    cursor.at++;
    struct json_value key;
    return has_key(head, "\"traceEvents\"") || has_key(head, "\"stackFrames\"") ||
           (head.size == FOREIGN_HEAD_BYTES && json_take_key(&cursor, &key) &&
            (json_equals(key, "metadata") || json_equals(key, "otherData") ||
             json_equals(key, "systemTraceEvents")));
}

static void enter_slices(struct trace *trace)
{
    array_each (thread, trace->threads)
        pairing_close(trace, thread, INT64_MIN);
    uint32_t first_lane = (uint32_t)arrlenu(trace->threads);
    trace_add_lanes(trace);
    nesting_settle(trace);
    if (!trace->importer.file->input->error)
        nesting_enter(trace, first_lane);
}

static void enter_values(struct trace *trace)
{
    struct zones *zones = &trace->importer.profile->zones;
    array_each (value, trace->values) {
        uint64_t time_ns = trace_since_start(trace, value->time_ns);
        thread_id thread = trace_show_thread(trace, value->strand);
        if (value->name)
            mark_log_add(&zones->marks,
                         &(struct raw_mark){time_ns, value->value, thread, value->name});
        else
            arrput(zones->laps, ((struct lap){time_ns, (uint64_t)value->value, thread}));
    }
    array_sort_by(zones->laps, start_ns);
}

static void name_threads(struct trace *trace)
{
    struct importer *importer = &trace->importer;
    struct profile *profile = importer->profile;
    array_each (strand, trace->threads) {
        if (!strand->thread)
            continue;
        struct thread *thread = &profile->threads[strand->thread];
        const struct trace_process *process = trace_process(trace, strand->pid);
        AUTO_FREE char *number = memory_format("thread %u", strand->tid);
        memory_replace_string(
            &thread->name,
            memory_copy_string(strand->name ? intern_text(&trace->texts, strand->name) : number));
        memory_replace_string(&profile->processes[thread->process].name,
                              process->name
                                  ? memory_copy_string(intern_text(&trace->texts, process->name))
                                  : memory_format("process %u", strand->pid));
        thread->tid = strand->real_tid;
        profile->processes[thread->process].pid = process->real_pid;
    }
}

static struct error *refuse_empty(const struct trace *trace)
{
    AUTO_FREE char *unreadable = trace_describe_flaw(trace, FLAW_UNREADABLE);
    return error_advise(
        error_new("%s holds no slices, samples or counters", trace->importer.file->path),
        "%s%sCheck what wrote it.", unreadable ? unreadable : "", unreadable ? " " : "");
}

static struct error *read_trace(const struct foreign_file *file, struct profile *profile)
{
    CLEANUP(trace_close) struct trace trace;
    trace_open(&trace, file, profile);
    trace_read_document(&trace);
    if (file->input->error)
        return NULL;
    if (trace.is_cut_off) {
        trace_sample_drawn(&trace);
        profile->damage =
            memory_format("%s is cut off, so later events may be missing.", file->path);
    }
    profile->has_unsure_stacks = !trace.own.has_sure_stacks;
    samples_time_v8(&trace);
    // The first metric is the default.
    samples_enter_plain(&trace);
    enter_slices(&trace);
    samples_enter_v8(&trace);
    enter_values(&trace);
    if (!profile->series && !trace.values)
        return refuse_empty(&trace);
    if (!profile->series)
        importer_metric(&trace.importer, bytes_of_string("slice-ns"), COUNTING_OTHER_NS,
                        COUNTING_EXACT);
    name_threads(&trace);
    trace_remark_flaws(&trace);
    profile->run.elapsed_ns = trace_since_start(&trace, trace.last_ns);
    TRY(importer_finish(&trace.importer, "trace events"));
    array_each (series, profile->series)
        for (size_t row = 0; series->counting.is_of_spans && row < series_count(series); row++)
            arrput(series->duration_ns, series->value[row]);
    return NULL;
}

const struct foreign_format trace_event_format = {"trace-event JSON", recognizes, read_trace,
                                                  .is_text = true};

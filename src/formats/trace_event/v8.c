// V8 starts a profile with one event, and sends its calls and samples in chunks from another
// thread.
#include "formats/trace_event/samples.h"

static void add_node(struct trace *trace, uint32_t scope, struct json_value node)
{
    enum { ID, PARENT, CHILDREN, CALL_FRAME, NAME, URL, LINE, VALUE_COUNT };
    struct json_value values[VALUE_COUNT];
    json_pick(node, (const char *[]){"id", "parent", "children", "callFrame", NULL}, values);
    json_pick(values[CALL_FRAME], (const char *[]){"functionName", "url", "lineNumber", NULL},
              &values[NAME]);
    struct importer *importer = &trace->importer;
    trace_call_id id = samples_call(trace, scope, values[ID]);
    struct json_cursor children = json_enter(values[CHILDREN], JSON_LIST);
    for (struct json_value child; json_take_element(&children, &child);) {
        trace_call_id row = samples_call(trace, scope, child);
        trace->samples->calls[row].parent = id;
    }
    trace_call_id parent = values[PARENT].type ? samples_call(trace, scope, values[PARENT])
                                               : trace->samples->calls[id].parent;
    if (json_equals(values[NAME], "(root)")) {
        trace->samples->calls[id] = (struct trace_call){.state = CALL_ABOVE_ROOTS};
        return;
    }
    // Its lines count from 0.
    int64_t line;
    bool has_line = json_to_fixed(values[LINE], 0, &line) && line >= 0 && line < UINT32_MAX;
    struct bytes url = intern_get(&trace->texts, trace_text(trace, values[URL]));
    struct bytes name = intern_get(&trace->texts, trace_text(trace, values[NAME]));
    struct imported_function function = {
        name.size ? name : bytes_of_string("(anonymous)"),
        .module = importer_module(importer, url.size ? url : bytes_of_string("[v8]"), false), url,
        has_line ? (uint32_t)line + 1 : 0};
    location_id location =
        importer_location(importer, importer_function(importer, function), url, function.line, 0);
    trace->samples->calls[id] =
        (struct trace_call){importer_frame(importer, location, 0), parent, CALL_DEFINED};
}

static void add_chunk(struct trace *trace, struct v8_chunk chunk, struct place place,
                      struct json_value ids, struct json_value deltas)
{
    struct trace_samples *samples = trace->samples;
    struct json_cursor id_cursor = json_enter(ids, JSON_LIST);
    struct json_cursor delta_cursor = json_enter(deltas, JSON_LIST);
    chunk.first = arrlenu(samples->v8);
    for (struct json_value id, delta; json_take_element(&id_cursor, &id);) {
        struct trace_sample sample = {
            .call = samples_call(trace, chunk.profile + 1, id), .cpu = IMPORTER_NO_CPU, place};
        if (!json_take_element(&delta_cursor, &delta) ||
            !trace_parse_time(delta, &sample.time_ns)) {
            trace_note(trace, FLAW_UNREADABLE, place, "some of its samples have no time");
            break;
        }
        arrput(samples->v8, sample);
    }
    chunk.end = arrlenu(samples->v8);
    if (chunk.end > chunk.first)
        arrput(samples->chunks, chunk);
}

static uint32_t find_profile(struct trace *trace, uint32_t thread, struct json_value id)
{
    struct trace_samples *samples = trace->samples;
    uint64_t *row = map_slot(&samples->profile_rows,
                             map_pair(trace->threads[thread].pid, trace_text(trace, id)));
    // One without an id is whole in one event.
    if (!*row || !id.type) {
        arrput(samples->profiles, ((struct v8_profile){thread}));
        *row = arrlenu(samples->profiles);
    }
    return (uint32_t)*row - 1;
}

bool samples_add_v8(struct trace *trace, const struct event *event, int64_t time_ns)
{
    enum { START, DELTAS, PROFILE, OWN_START, OWN_DELTAS, NODES, SAMPLES, VALUE_COUNT };
    struct json_value values[VALUE_COUNT];
    json_pick(json_member(event->args, "data"),
              (const char *[]){"startTime", "timeDeltas", "cpuProfile", NULL}, values);
    if (!values[START].type && !values[PROFILE].type)
        return json_equals(event->name, "ProfileChunk");
    json_pick(values[PROFILE],
              (const char *[]){"startTime", "timeDeltas", "nodes", "samples", NULL},
              &values[OWN_START]);
    uint32_t thread = trace_thread_of(trace, event);
    uint32_t row = find_profile(trace, thread, event->id);
    int64_t start_ns;
    if (trace_parse_time(values[values[START].type ? START : OWN_START], &start_ns))
        trace->samples->profiles[row] = (struct v8_profile){thread, start_ns, true};
    struct json_cursor nodes = json_enter(values[NODES], JSON_LIST);
    for (struct json_value node; json_take_element(&nodes, &node);)
        add_node(trace, row + 1, node);
    add_chunk(trace, (struct v8_chunk){row, time_ns}, event->place, values[SAMPLES],
              values[values[DELTAS].type ? DELTAS : OWN_DELTAS]);
    return true;
}

static int compare_chunks(const void *left, const void *right)
{
    const struct v8_chunk *a = left;
    const struct v8_chunk *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->first, b->first);
}

// Until they are entered, a sample's `metric` is its profile.
static int compare_samples(const void *left, const void *right)
{
    const struct trace_sample *a = left;
    const struct trace_sample *b = right;
    return a->metric != b->metric     ? COMPARE(a->metric, b->metric)
           : a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                      : COMPARE(a->call, b->call);
}

void samples_time_v8(struct trace *trace)
{
    struct trace_samples *samples = trace->samples;
    array_sort(samples->chunks, compare_chunks);
    array_each (chunk, samples->chunks) {
        struct v8_profile *profile = &samples->profiles[chunk->profile];
        int64_t time_ns = profile->has_start ? profile->start_ns : chunk->time_ns;
        for (struct trace_sample *sample = &samples->v8[chunk->first];
             sample < &samples->v8[chunk->end]; sample++) {
            time_ns += trace_is_time(time_ns + sample->time_ns) ? sample->time_ns : 0;
            sample->time_ns = time_ns;
            sample->thread = profile->thread;
            sample->metric = chunk->profile;
            trace_cover(trace, time_ns);
        }
        *profile = (struct v8_profile){profile->thread, time_ns, true};
    }
    array_sort(samples->v8, compare_samples);
}

// Each stands for the time until the next, so the last of a profile weighs nothing.
void samples_enter_v8(struct trace *trace)
{
    struct trace_sample *samples = trace->samples->v8;
    if (!samples || (trace->own.is_own && !trace->own.has_times))
        return;
    size_t metric = importer_metric(&trace->importer, bytes_of_string("js-ns"), COUNTING_OTHER_NS,
                                    COUNTING_SAMPLED);
    array_each (sample, samples) {
        if (sample < &arrlast(samples) && sample[1].metric == sample->metric)
            sample->weight = sample[1].time_ns - sample->time_ns;
        samples_enter(trace, sample, metric);
    }
}

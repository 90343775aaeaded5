// An export has its samples at its end. Where those are cut off, the slices that were drawn from
// them still give the sums: each has its total weight, and comes before those in it.
#include "base/text.h"
#include "formats/trace_event/samples.h"

// The texts are in the trace's.
struct drawn_call {
    int64_t start_ns;
    int64_t end_ns;
    int64_t weight;
    uint32_t name; // 0 for the slice above all roots, which is a caption
    uint32_t module;
    uint32_t metric;
    uint32_t lane;
};

struct open_call {
    const struct drawn_call *drawn;
    struct trace_sample sample; // with the weight that those in it have left so far
};

void trace_add_drawn(struct trace *trace, const struct event *event, int64_t time_ns)
{
    struct drawn_call call = {time_ns, .name = trace_text(trace, event->name),
                              .lane = trace_thread_of(trace, event)};
    struct json_cursor members = json_enter(event->args, JSON_OBJECT);
    for (struct json_value key, value; json_take_member(&members, &key, &value);) {
        if (value.type == JSON_STRING)
            call.module = trace_text(trace, value);
        else if (json_to_fixed(value, 0, &call.weight) && call.weight >= 0)
            call.metric = trace_text(trace, key);
    }
    int64_t duration_ns;
    if (!call.metric || !trace_parse_time(event->dur, &duration_ns))
        return;
    call.end_ns = time_ns + duration_ns;
    arrput(trace->drawn, call);
}

static enum counting_unit unit_of(const char *metric)
{
    return strcmp(metric, "samples") == 0  ? COUNTING_SAMPLES
           : text_ends_with(metric, "-ns") ? counting_unit_of_time(metric)
           : strstr(metric, "bytes")       ? COUNTING_BYTES
                                           : COUNTING_EVENTS;
}

// 0 for a caption such as "[alloc-bytes: in no order]".
static trace_call_id add_call(struct trace *trace, const struct drawn_call *drawn,
                              trace_call_id parent)
{
    const char *name = intern_text(&trace->texts, drawn->name);
    const char *metric = intern_text(&trace->texts, drawn->metric);
    if (!parent && *name == '[' && text_starts_with(name + 1, metric) &&
        name[1 + strlen(metric)] == ':')
        return 0;
    bool is_kernel = strcmp(intern_text(&trace->texts, drawn->module), "[kernel]") == 0;
    frame_id frame = !parent && strcmp(name, "[truncated]") == 0
                         ? FRAME_TRUNCATED
                         : trace_frame(trace, drawn->name, drawn->module, is_kernel);
    return samples_add_call(trace, (struct trace_call){frame, parent, CALL_DEFINED});
}

static void close_call(struct trace *trace, struct open_call call)
{
    if (call.sample.call && call.sample.weight > 0)
        arrput(trace->samples->plain, call.sample);
}

static bool holds(const struct drawn_call *outer, const struct drawn_call *inner)
{
    return outer->lane == inner->lane && inner->start_ns < outer->end_ns;
}

void trace_sample_drawn(struct trace *trace)
{
    if (trace->samples->plain || !trace->drawn)
        return;
    AUTO_ARRAY struct open_call *open = NULL;
    array_each (drawn, trace->drawn) {
        while (arrlenu(open) && !holds(arrlast(open).drawn, drawn))
            close_call(trace, arrpop(open));
        trace_call_id parent = 0;
        if (arrlenu(open)) {
            struct trace_sample *outer = &arrlast(open).sample;
            outer->weight -= MINIMUM(outer->weight, drawn->weight);
            parent = outer->call;
        }
        const struct strand *lane = &trace->threads[drawn->lane];
        uint32_t thread = trace_thread(trace, lane->pid, lane->first_tid);
        trace_cover(trace, drawn->start_ns);
        arrput(open, ((struct open_call){drawn,
                                         {drawn->start_ns, drawn->weight,
                                          add_call(trace, drawn, parent), thread}}));
    }
    // The facts follow the last slice. Without them, what is left of an open one may be its calls'.
    while (trace->own.is_own && arrlenu(open))
        close_call(trace, arrpop(open));
    uint32_t metric = trace->drawn->metric;
    trace->own = (struct own_facts){true, .unit = unit_of(intern_text(&trace->texts, metric)),
                                    .metric = metric};
    importer_remark(&trace->importer, "drawn-stacks",
                    memory_copy_string("The file lacks its samples, so the costs are the sums of "
                                       "the stacks that are drawn in it, without their times."),
                    NULL);
}

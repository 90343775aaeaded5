#include "formats/trace_event/samples.h"

// Of the calls that a sample spells out. Such a call's id is its label, and its scope its parent.
#define SPELLED_SCOPE (UINT32_C(1) << 31)

void samples_destroy(struct trace_samples *samples)
{
    arrfree(samples->calls);
    map_deinit(&samples->call_ids);
    arrfree(samples->plain);
    arrfree(samples->v8);
    arrfree(samples->chunks);
    arrfree(samples->profiles);
    map_deinit(&samples->profile_rows);
    arrfree(samples->climb);
    free(samples);
}

trace_call_id samples_add_call(struct trace *trace, struct trace_call call)
{
    struct trace_samples *samples = trace->samples;
    if (!samples->calls)
        arrput(samples->calls, ((struct trace_call){.state = CALL_ENTERED}));
    arrput(samples->calls, call);
    return (trace_call_id)arrlenu(samples->calls) - 1;
}

trace_call_id samples_call(struct trace *trace, uint32_t scope, struct json_value id)
{
    uint64_t *row = map_slot(&trace->samples->call_ids, map_pair(scope, trace_text(trace, id)));
    if (!*row)
        *row = samples_add_call(trace, (struct trace_call){0});
    return (trace_call_id)*row;
}

static void define(struct trace *trace, trace_call_id call, trace_call_id parent,
                   const struct event *event)
{
    uint32_t name = trace_text(trace, event->name);
    frame_id frame = !parent && json_equals(event->name, "[truncated]")
                         ? FRAME_TRUNCATED
                         : trace_frame(trace, name, trace_text(trace, event->category),
                                       json_equals(event->kernel, "true"));
    trace->samples->calls[call] = (struct trace_call){frame, parent, CALL_DEFINED};
}

void samples_add_frame(struct trace *trace, const struct event *event)
{
    trace_call_id parent = event->parent.type ? samples_call(trace, 0, event->parent) : 0;
    define(trace, samples_call(trace, 0, event->key), parent, event);
}

// From the root on.
static trace_call_id add_spelled(struct trace *trace, struct json_value stack)
{
    trace_call_id call = 0;
    struct json_cursor names = json_enter(stack, JSON_LIST);
    for (struct json_value name; json_take_element(&names, &name);) {
        trace_call_id parent = call;
        call = samples_call(trace, SPELLED_SCOPE | parent, name);
        if (trace->samples->calls[call].state == CALL_MISSING)
            define(trace, call, parent, &(struct event){.name = name});
    }
    return call;
}

void samples_add(struct trace *trace, const struct event *event)
{
    struct trace_sample sample = {
        .weight = 1, .place = event->place, .has_only_tid = !event->pid.type};
    sample.call =
        event->sf.type ? samples_call(trace, 0, event->sf) : add_spelled(trace, event->stack);
    const char *why =
        !trace_parse_time(event->ts, &sample.time_ns) ? "its time (`ts`) is no number in range"
        : event->weight.type &&
                (!json_to_fixed(event->weight, 0, &sample.weight) || sample.weight < 0)
            ? "its weight is no count"
        : !sample.call ? "it has no stack"
                       : NULL;
    if (why) {
        trace_note(trace, FLAW_UNREADABLE, event->place, why);
        return;
    }
    uint32_t ignored;
    int64_t cpu;
    sample.thread =
        sample.has_only_tid ? trace_id(trace, event->tid, &ignored) : trace_thread_of(trace, event);
    // The name of a sample among the events is not that of what was counted.
    sample.metric = event->ph.type ? 0 : trace_text(trace, event->name);
    sample.cpu = json_to_fixed(event->cpu, 0, &cpu) && cpu >= 0 && cpu <= INT32_MAX
                     ? (int)cpu
                     : IMPORTER_NO_CPU;
    trace_cover(trace, sample.time_ns);
    arrput(trace->samples->plain, sample);
}

// Climbs to a call that is entered already, and enters those on the way.
static const struct trace_call *enter_call(struct trace *trace, trace_call_id leaf)
{
    struct trace_samples *samples = trace->samples;
    struct stack_builder *stacks = &trace->importer.stacks;
    trace_call_id id = leaf;
    for (; samples->calls[id].state == CALL_DEFINED; id = samples->calls[id].parent) {
        samples->calls[id].state = CALL_CLIMBED;
        arrput(samples->climb, id);
    }
    struct trace_call above = samples->calls[id];
    if (above.state == CALL_MISSING || above.state == CALL_CLIMBED)
        above = (struct trace_call){.node = stack_builder_node(stacks, 0, FRAME_TRUNCATED),
                                    .is_broken = true};
    above.state = CALL_ENTERED;
    samples->calls[id] = samples->calls[id].state == CALL_CLIMBED ? samples->calls[id] : above;
    while (arrlenu(samples->climb)) {
        struct trace_call *call = &samples->calls[arrpop(samples->climb)];
        above.node = stack_builder_node(stacks, above.node, call->frame);
        if (++above.depth > PROFILE_MAX_STACK_DEPTH)
            trace_refuse_depth(trace);
        *call = above;
    }
    return &samples->calls[leaf];
}

void samples_enter(struct trace *trace, const struct trace_sample *sample, size_t metric)
{
    struct importer *importer = &trace->importer;
    const struct trace_call *call = enter_call(trace, sample->call);
    if (call->is_broken)
        trace_note(trace, FLAW_NO_STACK, sample->place, NULL);
    stack_id stack = call->node ? stack_builder_stack(&importer->stacks, call->node)
                                : importer_stack(importer, NULL, 0);
    uint64_t known = map_get(&trace->tid_rows, sample->thread);
    uint32_t row = !sample->has_only_tid ? sample->thread
                   : known               ? (uint32_t)known - 1
                                         : trace_thread(trace, 0, sample->thread);
    thread_id thread = trace_show_thread(trace, row);
    uint64_t weight = (uint64_t)sample->weight;
    bool fits = counting_has_sums(&importer->profile->series[metric].counting)
                    ? importer_add_sum(importer, metric, stack, thread, weight)
                    : importer_add_sample(
                          importer, metric,
                          (struct imported_sample){trace_since_start(trace, sample->time_ns), stack,
                                                   thread, sample->cpu, weight});
    if (!fits)
        trace_note(trace, FLAW_UNREADABLE, sample->place, "the weights sum to over 63 bits");
}

static size_t add_own_metric(struct trace *trace, struct bytes name, enum counting_unit unit)
{
    const struct own_facts *own = &trace->own;
    bool is_sampled = unit == COUNTING_SAMPLES || unit == COUNTING_CPU_NS;
    size_t metric = importer_metric(&trace->importer, name, unit,
                                    !own->has_times ? COUNTING_SUMMED
                                    : is_sampled    ? COUNTING_SAMPLED
                                                    : COUNTING_EXACT);
    struct counting *counting = &trace->importer.profile->series[metric].counting;
    counting->is_of_spans = own->has_times && own->has_spans && counting->is_time;
    counting->precision = PRECISION_AT_EVENT;
    return metric;
}

// Samples that stand for time give `cpu-ns` too, as they did in the recording.
static void enter_own(struct trace *trace)
{
    const struct own_facts *own = &trace->own;
    size_t metric = add_own_metric(trace, intern_get(&trace->texts, own->metric), own->unit);
    array_each (sample, trace->samples->plain)
        samples_enter(trace, sample, metric);
    if (own->unit != COUNTING_SAMPLES || own->ns_per_unit <= 0)
        return;
    metric = add_own_metric(trace, bytes_of_string("cpu-ns"), COUNTING_CPU_NS);
    trace->importer.profile->series[metric].counting.is_restated = true;
    array_each (sample, trace->samples->plain)
        if (!__builtin_mul_overflow(sample->weight, own->ns_per_unit, &sample->weight))
            samples_enter(trace, sample, metric);
}

void samples_enter_plain(struct trace *trace)
{
    if (trace->own.is_own) {
        enter_own(trace);
        return;
    }
    array_each (sample, trace->samples->plain) {
        struct bytes name =
            sample->metric ? intern_get(&trace->texts, sample->metric) : bytes_of_string("samples");
        size_t metric =
            importer_metric(&trace->importer, name,
                            sample->metric ? COUNTING_EVENTS : COUNTING_SAMPLES, COUNTING_SAMPLED);
        samples_enter(trace, sample, metric);
    }
}

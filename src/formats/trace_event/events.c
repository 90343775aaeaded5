// What each phase of an event means.
#include "formats/trace_event/dialect.h"
#include "formats/trace_event/samples.h"

static bool starts_with(struct json_value value, const char *prefix)
{
    return value.text.size >= strlen(prefix) &&
           memcmp(value.text.data, prefix, strlen(prefix)) == 0;
}

static struct slice slice_of(struct trace *trace, const struct event *event, int64_t time_ns,
                             uint32_t flags)
{
    trace_cover(trace, time_ns);
    return (struct slice){time_ns, time_ns, trace_label(trace, event->name, event->cat), flags,
                          event->place};
}

static struct strand *thread_of(struct trace *trace, const struct event *event)
{
    uint32_t row = trace_thread_of(trace, event);
    return &trace->threads[row];
}

// All those of one category, scope and id. A local id holds only in its process.
static struct strand *operation_of(struct trace *trace, const struct event *event)
{
    struct json_value local = json_member(event->id2, "local");
    struct json_value id = local.type        ? local
                           : event->id2.type ? json_member(event->id2, "global")
                                             : event->id;
    uint32_t pid = thread_of(trace, event)->pid;
    uint32_t key[] = {local.type ? pid : UINT32_MAX, trace_text(trace, event->cat),
                      trace_text(trace, event->scope), trace_text(trace, id)};
    uint32_t row = intern_bytes(&trace->operation_keys, key, sizeof key) - 1;
    if (row == arrlenu(trace->operations))
        arrput(trace->operations, ((struct strand){pid}));
    return &trace->operations[row];
}

static bool is_clang_total(const struct event *event)
{
    return starts_with(event->name, "Total ") && json_member(event->args, "avg ms").type;
}

static void add_complete(struct trace *trace, const struct event *event, int64_t time_ns)
{
    struct json_value duration = event->dur.type ? event->dur : event->tdur;
    int64_t duration_ns = -1;
    if (duration.type &&
        (!trace_parse_time(duration, &duration_ns) || !trace_is_time(time_ns + duration_ns))) {
        trace_note(trace, FLAW_UNREADABLE, event->place, "its duration is no number in range");
        return;
    }
    if (is_clang_total(event)) {
        trace_note(trace, FLAW_TOTAL, event->place, NULL);
        return;
    }
    struct slice slice = slice_of(trace, event, time_ns, duration_ns < 0 ? SLICE_IS_OPEN : 0);
    slice.end_ns += MAXIMUM(duration_ns, 0);
    trace_cover(trace, slice.end_ns);
    if (!event->dur.type && duration_ns >= 0)
        trace_note(trace, FLAW_THREAD_DURATION, event->place, NULL);
    if (json_equals(event->cat, "zone") && json_member(event->args, DIALECT_UNFINISHED).type)
        slice.flags |= SLICE_IS_UNFINISHED;
    struct strand *thread = thread_of(trace, event);
    arrput(thread->slices, slice);
}

static void add_edge(struct trace *trace, const struct event *event, int64_t time_ns)
{
    int phase = *event->ph.text.data;
    struct strand *strand =
        phase == 'B' || phase == 'E' ? thread_of(trace, event) : operation_of(trace, event);
    bool is_end = phase == 'E' || phase == 'e' || phase == 'F';
    arrput(strand->edges, slice_of(trace, event, time_ns, is_end ? SLICE_IS_END : SLICE_IS_OPEN));
}

static void add_instant(struct trace *trace, const struct event *event, int64_t time_ns)
{
    if (json_equals(event->name, "CpuProfile") && samples_add_v8(trace, event, time_ns))
        return;
    struct strand *strand =
        *event->ph.text.data == 'n' ? operation_of(trace, event) : thread_of(trace, event);
    arrput(strand->slices, slice_of(trace, event, time_ns, 0));
}

// "NAME", "NAME[ID]" or "NAME KEY".
static mark_name_id counter_of(struct trace *trace, const struct event *event,
                               struct json_value key)
{
    AUTO_BUFFER struct buffer name = {0};
    struct bytes part = json_unescape(event->name, &trace->scratch);
    buffer_append(&name, part.data, part.size);
    if (event->id.type)
        buffer_format(&name, "[%s]", intern_text(&trace->texts, trace_text(trace, event->id)));
    if (!json_equals(key, "value"))
        buffer_format(&name, " %s", intern_text(&trace->texts, trace_text(trace, key)));
    return trace_mark(trace, MARK_COUNTER, intern_bytes(&trace->texts, name.data, name.size));
}

static void add_counter(struct trace *trace, const struct event *event, int64_t time_ns)
{
    struct trace_value value = {time_ns, .strand = trace_thread_of(trace, event)};
    bool is_sound = event->args.type == JSON_OBJECT;
    struct json_cursor members = json_enter(event->args, JSON_OBJECT);
    for (struct json_value key, number; json_take_member(&members, &key, &number);) {
        if (!json_to_real(number, &value.value))
            is_sound = false;
        else if ((value.name = counter_of(trace, event, key)))
            arrput(trace->values, value);
        else
            trace_note(trace, FLAW_TOO_MANY_NAMES, event->place, NULL);
    }
    trace_cover(trace, time_ns);
    if (!is_sound)
        trace_note(trace, FLAW_UNREADABLE, event->place, "a value of its counter is no number");
}

static void add_sample(struct trace *trace, const struct event *event, int64_t time_ns)
{
    if (event->sf.type || event->stack.type) {
        samples_add(trace, event);
    } else if (!samples_add_v8(trace, event, time_ns)) {
        trace->unused_phases['P'] = true;
        trace_note(trace, FLAW_UNUSED, event->place, NULL);
    }
}

static void add_metadata(struct trace *trace, const struct event *event)
{
    bool is_thread = json_equals(event->name, "thread_name");
    if (!is_thread && !json_equals(event->name, "process_name"))
        return;
    struct json_value values[3];
    json_pick(event->args, (const char *[]){"name", DIALECT_REAL_ID, DIALECT_FIRST_LANE, NULL},
              values);
    struct strand *thread = thread_of(trace, event);
    struct trace_process *process = trace_process(trace, thread->pid);
    *(is_thread ? &thread->name : &process->name) = trace_text(trace, values[0]);
    uint32_t ignored;
    if (values[1].type)
        *(is_thread ? &thread->real_tid : &process->real_pid) =
            trace_id(trace, values[1], &ignored);
    if (values[2].type)
        thread->first_tid = trace_id(trace, values[2], &ignored);
}

// Its stacks and notices are elsewhere in the file too.
static void add_drawing(struct trace *trace, const struct event *event, int64_t time_ns)
{
    int64_t duration_ns;
    if (json_equals(event->cat, DIALECT_STACKS)) {
        trace_add_drawn(trace, event, time_ns);
        return;
    }
    if (json_equals(event->cat, DIALECT_NOTICES))
        return;
    if (!json_equals(event->cat, DIALECT_FRAMES) || !trace_parse_time(event->dur, &duration_ns) ||
        duration_ns < 0 || !trace_is_time(time_ns + duration_ns)) {
        trace_note(trace, FLAW_DRAWING, event->place, NULL);
        return;
    }
    // They have a lane of their own, beside that of their thread.
    const struct strand *lane = thread_of(trace, event);
    uint32_t row = trace_thread(trace, lane->pid, lane->first_tid);
    trace_cover(trace, time_ns);
    trace_cover(trace, time_ns + duration_ns);
    arrput(trace->values, ((struct trace_value){time_ns, (double)duration_ns, row}));
}

static void (*const adders[])(struct trace *, const struct event *, int64_t) = {
    ['X'] = add_complete, ['B'] = add_edge,    ['E'] = add_edge,    ['b'] = add_edge,
    ['e'] = add_edge,     ['S'] = add_edge,    ['F'] = add_edge,    ['i'] = add_instant,
    ['I'] = add_instant,  ['R'] = add_instant, ['n'] = add_instant, ['C'] = add_counter,
    ['P'] = add_sample,
};

void trace_add_event(struct trace *trace, const struct event *event)
{
    size_t phase =
        event->ph.type == JSON_STRING && event->ph.text.size == 1 ? *event->ph.text.data : 0;
    int64_t time_ns;
    if (phase <= ' ' || phase > '~') {
        trace_note(trace, FLAW_UNREADABLE, event->place, "it has no phase (`ph`) of one letter");
    } else if (phase == 'M') {
        add_metadata(trace, event);
    } else if (phase >= COUNT_OF(adders) || !adders[phase]) {
        trace->unused_phases[phase] = true;
        trace_note(trace, FLAW_UNUSED, event->place, NULL);
    } else if (!trace_parse_time(event->ts, &time_ns)) {
        trace_note(trace, FLAW_UNREADABLE, event->place, "its time (`ts`) is no number in range");
    } else {
        (starts_with(event->cat, DIALECT_CATEGORY) ? add_drawing : adders[phase])(trace, event,
                                                                                  time_ns);
    }
}

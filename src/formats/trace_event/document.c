// The outline of a trace: a list of events, or an object that holds one. A piece that cannot be
// parsed is counted, and reading goes on at the next event.
#include "formats/input/json_stream.h"
#include "formats/trace_event/samples.h"

enum { MAX_EVENTS = 200000000 };
// A closing bracket that stands further in may be that of a list within a broken event.
enum { OUTER_INDENT = 2 };
// After a fault the bytes up to it are searched again for events, but only this many in all.
enum { MOST_REREAD_BYTES = 256 << 20 };

struct list_type {
    const char *key;
    int bracket; // that opens it
    void (*add)(struct trace *trace, const struct event *event);
    size_t telltale; // the offset of a member that each element has, and nothing inside one
};

static const struct list_type list_types[] = {
    {"traceEvents", '[', trace_add_event, offsetof(struct event, ph)},
    {"samples", '[', samples_add, offsetof(struct event, sf)},
    {"stackFrames", '{', samples_add_frame, offsetof(struct event, name)},
};

struct document {
    struct trace *trace;
    struct json_stream stream;
    uint32_t event_count;
    uint64_t reread_bytes;
};

#define MEMBER(name)             \
    if (json_equals(key, #name)) \
    return &event->name

// The commonest come first.
static struct json_value *find_member(struct event *event, struct json_value key)
{
    MEMBER(ph);
    MEMBER(ts);
    MEMBER(pid);
    MEMBER(tid);
    MEMBER(name);
    MEMBER(cat);
    MEMBER(dur);
    MEMBER(args);
    MEMBER(tdur);
    MEMBER(id);
    MEMBER(id2);
    MEMBER(scope);
    MEMBER(sf);
    MEMBER(stack);
    MEMBER(weight);
    MEMBER(cpu);
    MEMBER(parent);
    MEMBER(category);
    MEMBER(kernel);
    return NULL;
}

// In an object, it takes the key too.
static void parse_event(struct json_cursor *cursor, void *result)
{
    struct event *event = result;
    *event = (struct event){0};
    if (json_skip_blanks(cursor) == '"' && !json_take_key(cursor, &event->key))
        return;
    if (json_skip_blanks(cursor) != '{') {
        cursor->fault = cursor->fault ? cursor->fault : JSON_MALFORMED;
        return;
    }
    cursor->at++;
    for (struct json_value key, value; json_take_member(cursor, &key, &value);) {
        struct json_value *member = find_member(event, key);
        if (member && !(value.type == JSON_WORD && json_equals(value, "null")))
            *member = value;
        event->member_count++;
    }
}

static void parse_key(struct json_cursor *cursor, void *key)
{
    json_take_key(cursor, key);
}

static void parse_value(struct json_cursor *cursor, void *value)
{
    json_take_value(cursor, value);
}

static struct place next_place(struct document *document)
{
    struct input_stream *input = document->stream.input;
    uint64_t line = json_stream_line(&document->stream);
    if (document->event_count == MAX_EVENTS)
        input_fail(input, error_advise(error_new("%s holds over 200 million events", input->path),
                                       "Trace for a shorter time."));
    return (struct place){document->event_count + 1, (uint32_t)MINIMUM(line, UINT32_MAX)};
}

static void note_fault(struct document *document, struct place place, enum json_fault fault)
{
    document->event_count++;
    document->trace->is_cut_off |= fault == JSON_ENDS_EARLY;
    trace_note(document->trace, FLAW_UNREADABLE, place,
               fault == JSON_ENDS_EARLY ? "the file ends inside it"
                                        : "it is not an object in JSON");
}

// Takes a byte or more, up to where an element or the end of the list may be. Returns whether that
// starts a line, and is no remnant of the broken element.
static bool skip_rubble(struct json_stream *stream, const struct list_type *type)
{
    int opener = type->bracket == '[' ? '{' : '"';
    size_t indent = SIZE_MAX; // where the line holds more than blanks
    for (int next = json_stream_peek_raw(stream); next >= 0;) {
        indent = next == '\n' ? 0 : next <= ' ' && indent != SIZE_MAX ? indent + 1 : SIZE_MAX;
        stream->cursor.at++;
        next = json_stream_peek_raw(stream);
        if (indent <= OUTER_INDENT && next > ' ' && next != '"' && (next != '}' || opener != '{'))
            return true;
        if (next == opener)
            return false;
    }
    return false;
}

// After its opening bracket. Returns false if the file ends first.
static bool read_list(struct document *document, const struct list_type *type)
{
    struct json_stream *stream = &document->stream;
    bool is_lost = false; // in the middle of a broken element
    for (int next; (next = json_stream_peek(stream)) != type->bracket + 2;) {
        if (next < 0)
            return false;
        struct place place = next_place(document);
        struct event event;
        size_t reach;
        enum json_fault fault = json_stream_parse(stream, parse_event, &event, &reach);
        const struct json_value *telltale = (void *)((char *)&event + type->telltale);
        if (!fault && (!is_lost || telltale->type)) {
            is_lost = false;
            event.place = place;
            document->event_count++;
            if (event.member_count)
                type->add(document->trace, &event);
            continue;
        }
        if (!is_lost)
            note_fault(document, place, fault);
        if (fault && (document->reread_bytes += reach) > MOST_REREAD_BYTES)
            stream->cursor.at += reach - MINIMUM(reach, 1U);
        // Of an object that was sound but inner, only the rest of the line is in doubt.
        stream->cursor.at -= !fault;
        is_lost = !skip_rubble(stream, type);
    }
    stream->cursor.at++;
    return true;
}

static void take_own_facts(struct trace *trace, struct json_value facts)
{
    enum { METRIC, UNIT, NS_PER_UNIT, HAS_TIMES, HAS_SPANS, END, COMMAND, NOTICES, SURE, COUNT };
    struct json_value values[COUNT];
    json_pick(facts,
              (const char *[]){"metric", "unit", "ns_per_unit", "has_times", "has_spans", "end_ns",
                               "command", "notices", "has_sure_stacks", NULL},
              values);
    if (!values[METRIC].type)
        return;
    enum counting_unit time =
        json_equals(values[METRIC], "cpu-ns") ? COUNTING_CPU_NS : COUNTING_OTHER_NS;
    enum counting_unit count =
        json_equals(values[METRIC], "samples") ? COUNTING_SAMPLES : COUNTING_EVENTS;
    trace->own = (struct own_facts){true, json_equals(values[HAS_TIMES], "true"),
                                    json_equals(values[HAS_SPANS], "true"),
                                    json_equals(values[UNIT], "ns")      ? time
                                    : json_equals(values[UNIT], "bytes") ? COUNTING_BYTES
                                                                         : count,
                                    trace_text(trace, values[METRIC])};
    trace->own.has_sure_stacks = json_equals(values[SURE], "true");
    json_to_fixed(values[NS_PER_UNIT], 0, &trace->own.ns_per_unit);
    int64_t end_ns;
    trace_cover(trace, 0);
    if (json_to_fixed(values[END], 0, &end_ns) && trace_is_time(end_ns))
        trace_cover(trace, end_ns);
    if (values[COMMAND].type == JSON_STRING)
        memory_replace_string(
            &trace->importer.profile->run.command,
            memory_copy_string(intern_text(&trace->texts, trace_text(trace, values[COMMAND]))));
    struct json_cursor notices = json_enter(values[NOTICES], JSON_LIST);
    for (struct json_value notice; json_take_element(&notices, &notice);)
        importer_remark(&trace->importer, "exported",
                        memory_format("When it was exported: %s",
                                      intern_text(&trace->texts, trace_text(trace, notice))),
                        NULL);
}

// Returns false if nothing after it can be read.
static bool read_member(struct document *document)
{
    struct json_stream *stream = &document->stream;
    struct place place = next_place(document);
    struct json_value value;
    size_t reach;
    enum json_fault fault = json_stream_parse(stream, parse_key, &value, &reach);
    const struct list_type *type = NULL;
    for (size_t i = 0; !fault && i < COUNT_OF(list_types); i++)
        type = json_equals(value, list_types[i].key) ? &list_types[i] : type;
    bool is_metadata = !fault && json_equals(value, "metadata");
    bool is_system = !fault && json_equals(value, "systemTraceEvents");
    if (type && json_stream_peek(stream) == type->bracket) {
        stream->cursor.at++;
        return read_list(document, type);
    }
    fault = fault ? fault : json_stream_parse(stream, parse_value, &value, &reach);
    if (fault == JSON_MALFORMED)
        trace_note(document->trace, FLAW_UNREADABLE, place,
                   "it is not JSON, and nothing after it was read");
    if (!fault && is_metadata)
        take_own_facts(document->trace, json_member(value, "dogfish"));
    if (!fault && is_system && value.text.size > strlen("{}"))
        importer_remark(&document->trace->importer, "system-events",
                        memory_copy_string("Not used: the kernel's log in `systemTraceEvents`."),
                        NULL);
    return !fault;
}

static bool read_object(struct document *document)
{
    struct json_stream *stream = &document->stream;
    while (json_stream_peek(stream) != '}') {
        if (!read_member(document)) {
            document->trace->is_cut_off = true;
            return false;
        }
    }
    stream->cursor.at++;
    return true;
}

// Several traces may follow each other. A bare list need not end.
void trace_read_document(struct trace *trace)
{
    struct document document = {trace, json_stream_make(trace->importer.file->input)};
    for (int next; (next = json_stream_peek(&document.stream)) >= 0;) {
        if (next != '[' && next != '{') {
            trace_note(trace, FLAW_UNREADABLE, next_place(&document),
                       "it follows the end of the trace, and nothing after it was read");
            return;
        }
        document.stream.cursor.at++;
        if (!(next == '[' ? read_list(&document, list_types) : read_object(&document)))
            return;
    }
}

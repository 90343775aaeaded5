#include <unistd.h>

#include "base/clock.h"
#include "remote/link.h"

#define TIMING_NS NS_PER_SECOND
// No sum of the hosts' numbers overflows.
#define LARGEST_NUMBER (UINT64_C(1) << 52)

enum { ROUND_TRIPS = 24, MOST_HELD_BYTES = 64 << 20 };

static struct error *refuse(const struct link *link)
{
    return error_advise(error_new("%s sent what no dogfish would", link->host),
                        "Check that nothing else there writes to ssh's output, such as a job that "
                        "a login script has started.");
}

static uint64_t read_number(struct reader *reader)
{
    uint64_t number = reader_varint(reader);
    return MINIMUM(number, LARGEST_NUMBER);
}

static struct error *hear_beat(struct link *link, struct bytes payload)
{
    struct reader reader = reader_of(payload);
    uint64_t flags = reader_varint(&reader);
    struct recorder_status *status = &link->status;
    status->is_sampling = flags & WIRE_IS_SAMPLING && !link->is_recorded;
    status->is_paused = flags & WIRE_IS_PAUSED;
    status->takes_samples = flags & WIRE_TAKES_SAMPLES;
    uint64_t *numbers[] = {&status->elapsed_ns, &status->recorded_ns, &status->samples,
                           &status->other_events, &status->lost};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = read_number(&reader);
    link->reply.has_sampled |= status->is_sampling;
    link->has_begun |= flags & WIRE_HAS_BEGUN && link->stage == LINK_RUNNING;
    return link->has_begun ? arrival_keep(&link->recording) : NULL;
}

// The host read its clock somewhere within the round trip, so the shortest one tells most.
static struct error *hear_clock(struct link *link, struct bytes payload)
{
    if (link->stage != LINK_TIMING)
        return refuse(link);
    struct reader reader = reader_of(payload);
    uint64_t now_ns = clock_now_ns(), trip_ns = now_ns - link->asked_ns;
    if (!link->round_trips++ || trip_ns < link->shortest_trip_ns) {
        link->shortest_trip_ns = trip_ns;
        link->clock_offset_ns = (int64_t)(now_ns - trip_ns / 2 - reader_varint(&reader));
    }
    if (link->round_trips == ROUND_TRIPS || now_ns - link->timing_since_ns > TIMING_NS)
        link->stage = LINK_READY;
    else
        link_ask_time(link);
    return NULL;
}

static struct error *hear_taken(struct link *link, struct bytes payload)
{
    struct reader reader = reader_of(payload);
    reader_varint(&reader);
    uint64_t count = reader_varint(&reader);
    link->input_under_way -= MINIMUM(count, link->input_under_way);
    return NULL;
}

static struct error *hear_closed(struct link *link, UNUSED struct bytes payload)
{
    link->is_closed[STDIN_FILENO] = true;
    return NULL;
}

static struct error *hold(struct link *link, int stream, struct bytes payload)
{
    if (!link->is_closed[stream])
        queue_add(&link->streams[stream], payload);
    return queue_bytes(&link->streams[stream]).size > MOST_HELD_BYTES ? refuse(link) : NULL;
}

static struct error *hear_output(struct link *link, struct bytes payload)
{
    return hold(link, STDOUT_FILENO, payload);
}

static struct error *hear_errors(struct link *link, struct bytes payload)
{
    return hold(link, STDERR_FILENO, payload);
}

static struct error *hear_words(struct link *link, struct bytes payload)
{
    queue_add(&link->words, payload);
    for (char *line; (line = link_take_line(&link->words, false)); free(line)) {
        const char *far = link->last_copy && link->far_copy ? strstr(line, link->far_copy) : NULL;
        if (far)
            link_tell(link, "%.*s%s%s", (int)(far - line), line, link->last_copy,
                      far + strlen(link->far_copy));
        else
            link_tell(link, "%s", line);
    }
    return NULL;
}

static struct error *hear_recording(struct link *link, struct bytes payload)
{
    return arrival_add(link->file.output.path ? &link->file : &link->recording, payload);
}

// The host's name for it is never used as a path here.
static struct error *hear_file(struct link *link, struct bytes name)
{
    if (link->file.output.path || !link->is_flight)
        return refuse(link);
    link->is_copying = name.size;
    if (!link->is_copying)
        return arrival_open(link->recording.output.path, "", &link->file);
    memory_replace_string(&link->far_copy, memory_copy_text(name.data, name.size));
    return arrival_open_copy(link->copy_stem, &link->file);
}

static struct error *hear_file_end(struct link *link, UNUSED struct bytes payload)
{
    struct arrival *file = &link->file, *recording = &link->recording;
    if (!file->output.path)
        return refuse(link);
    TRY(arrival_keep(file));
    if (arrival_is_kept(file) && link->is_copying) {
        memory_replace_string(&link->last_copy, memory_copy_string(file->output.path));
    } else if (arrival_is_kept(file)) {
        // A new name that was only claimed holds the recording now, and must stay.
        char **claim = &recording->output.provisional_path;
        if (*claim && strcmp(*claim, file->output.path) == 0)
            memory_replace_string(claim, NULL);
        struct arrival older = *recording;
        *recording = *file;
        *file = older;
    }
    arrival_close(file);
    return NULL;
}

static struct error *hear_answer(struct link *link, struct bytes payload)
{
    struct reader reader = reader_of(payload);
    struct control_reply *reply = &link->reply;
    bool *flags[] = {&reply->is_sampling, &reply->has_sampled, &reply->is_complete,
                     &reply->has_saved};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        *flags[i] = reader_varint(&reader);
    link->status.is_sampling = reply->is_sampling;
    link->awaited_answers -= link->awaited_answers > 0;
    return NULL;
}

static struct error *hear_recorded(struct link *link, UNUSED struct bytes payload)
{
    TRY(arrival_keep(&link->recording));
    link->is_recorded = link->reply.is_complete = arrival_is_kept(&link->recording);
    link->status.is_sampling = false;
    return link->is_recorded ? NULL : refuse(link);
}

static struct error *hear_exit(struct link *link, struct bytes payload)
{
    struct reader reader = reader_of(payload);
    link->exit_status = (uint8_t)reader_varint(&reader);
    if (reader_varint(&reader))
        return error_advise(
            error_new("the recorder on %s was ended by signal %d", link->host, link->exit_status),
            "If the host ran out of memory, record less: --duration, or a lower -F.");
    link_end(link, NULL);
    return NULL;
}

static struct error *(*const hearers[WIRE_TYPE_COUNT])(struct link *, struct bytes) = {
    [WIRE_BEAT] = hear_beat,     [WIRE_CLOCK] = hear_clock,
    [WIRE_TAKEN] = hear_taken,   [WIRE_CLOSED] = hear_closed,
    [WIRE_OUTPUT] = hear_output, [WIRE_ERRORS] = hear_errors,
    [WIRE_WORDS] = hear_words,   [WIRE_RECORDING] = hear_recording,
    [WIRE_FILE] = hear_file,     [WIRE_FILE_END] = hear_file_end,
    [WIRE_ANSWER] = hear_answer, [WIRE_RECORDED] = hear_recorded,
    [WIRE_EXIT] = hear_exit,
};

struct error *link_hear_frames(struct link *link)
{
    while (link->stage != LINK_OVER) {
        enum wire_type type;
        struct bytes payload;
        enum wire_outcome outcome = wire_take(&link->from_host, &type, &payload);
        if (outcome == WIRE_WANTS_MORE)
            break;
        if (outcome == WIRE_IS_GARBLED || !hearers[type] ||
            (type > WIRE_CLOCK && link->stage != LINK_RUNNING))
            return refuse(link);
        TRY(hearers[type](link, payload));
    }
    return NULL;
}

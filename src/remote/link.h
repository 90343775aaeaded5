// The desk's end of the link to one host. It trusts nothing that comes through it. No call blocks
// for long. One thread at a time.
#pragma once

#include "capture/control.h"
#include "capture/recorder.h"
#include "remote/arrival.h"
#include "remote/bootstrap.h"
#include "remote/order.h"
#include "remote/ssh.h"

// In the order that a link goes through them.
enum link_stage {
    LINK_IDLE,
    LINK_LOGGING_IN, // ssh may be asking the user
    LINK_PREPARING,
    LINK_SERVED,
    LINK_TIMING,
    LINK_READY,
    LINK_RUNNING,
    LINK_OVER,
};

// What the links of one recording share.
struct link_setting {
    uint64_t silence_ns; // after which a link counts as dropped
    struct lean_copy recorder;
    // For the user, without a line break. It may hold any bytes.
    void (*tell)(void *context, const char *text);
    void (*report)(void *context, struct error *error); // takes it over
    void *context;
};

enum { LINK_STREAM_COUNT = 3, LINK_WAIT_COUNT = 3 };

struct link {
    const char *host;
    struct link_setting *setting;
    enum link_stage stage;
    struct ssh ssh;
    char token[17];
    struct queue to_host;
    struct queue from_host;
    uint64_t heard_ns;
    uint64_t beaten_ns;

    // Lines for the user that are not whole yet.
    struct queue ssh_errors;
    struct queue words;
    struct buffer login_errors; // the last of ssh's, to explain a failure by
    size_t noise_bytes;
    const char *lack; // why the recorder is sent, once that is known
    bool was_sent;

    unsigned round_trips;
    uint64_t asked_ns;
    uint64_t timing_since_ns;
    uint64_t shortest_trip_ns;
    int64_t clock_offset_ns;

    struct queue streams[LINK_STREAM_COUNT]; // the command's output, by descriptor
    bool is_closed[LINK_STREAM_COUNT];
    uint64_t input_under_way;

    struct arrival recording;
    char *copy_stem;     // the path that a flight recorder's copies are named after
    struct arrival file; // a whole one, while its `path` is set
    char *far_copy;      // the host's path of that if it is a copy, and of the last copy after
    char *last_copy;     // ours
    bool is_flight;
    bool is_copying;

    struct recorder_status status;
    unsigned awaited_answers;
    struct control_reply reply; // the last; it has no path
    bool has_begun;
    bool is_recorded;
    bool has_failed;
    int exit_status;
};

// Opens the file as output_claim() does. Deinit the link after an error too.
struct error *link_init(struct link *link, const char *host, struct link_setting *setting,
                        const char *path, const char *title);
void link_deinit(struct link *link);

// Each starts the next stage.
void link_log_in(struct link *link);
void link_time(struct link *link);
void link_order(struct link *link, struct order order);

void link_list_waits(const struct link *link, struct pollfd waits[LINK_WAIT_COUNT]);
// Does what is due.
void link_step(struct link *link);
// Ends the link. An `error`, which may be NULL, is reported.
void link_end(struct link *link, struct error *error);

// For the files behind this header.
void link_tell(const struct link *link, const char *format, ...) PRINTF_LIKE(2);
// Takes a whole line, or a piece of an overlong one, for free(); or returns NULL.
char *link_take_line(struct queue *queue, bool is_last);
// link_greeting.c and link_frames.c: use up what they can of `from_host`.
struct error *link_hear_greeting(struct link *link);
struct error *link_hear_frames(struct link *link);
void link_ask_time(struct link *link);

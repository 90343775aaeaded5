#include "remote/desk.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/private_file.h"

// A signal gives up on a host that has been silent for this long.
#define IMPATIENCE_NS (5 * NS_PER_SECOND)

enum { WAIT_MS = 20 };

struct error *desk_open(const struct desk_request *request, struct desk *desk)
{
    AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY);
    *desk = (struct desk){*request, .has_terminal = terminal >= 0};
    return desk_open_links(desk);
}

void desk_close(struct desk *desk)
{
    control_server_close(desk->control);
    array_each (link, desk->links)
        link_deinit(link);
    arrfree(desk->links);
    if (desk->has_made_folder)
        private_file_remove(desk->path); // unless it holds something
    free(desk->path);
    buffer_deinit(&desk->request.setting.recorder.bytes);
}

static enum link_stage earliest_stage(const struct desk *desk)
{
    enum link_stage stage = LINK_OVER;
    array_each (link, desk->links)
        stage = MINIMUM(stage, link->stage);
    return stage;
}

// At a terminal one logs in after the other, so that their questions do not mix.
static void log_in(struct desk *desk)
{
    array_each (link, desk->links) {
        if (link->stage == LINK_IDLE)
            link_log_in(link);
        if (link->stage == LINK_LOGGING_IN && desk->has_terminal)
            return;
    }
}

static void start_recorders(struct desk *desk)
{
    struct error *error = desk->request.is_steerable ? control_server_open(&desk->control) : NULL;
    if (error && desk->request.starts_paused)
        desk->request.setting.report(desk->request.setting.context, error);
    else
        error_free(error);
    desk->started_ns = clock_now_ns();
    array_each (link, desk->links)
        if (link->stage == LINK_READY)
            link_order(link, *desk->request.order);
}

// Each stage waits for the slowest host, so clocks are compared just before the common start.
static void advance(struct desk *desk)
{
    log_in(desk);
    enum link_stage stage = earliest_stage(desk);
    array_each (link, desk->links)
        if (stage == LINK_SERVED && link->stage == LINK_SERVED)
            link_time(link);
    if (stage == LINK_READY)
        start_recorders(desk);
}

void desk_exchange(struct desk *desk, int wake)
{
    size_t count = arrlenu(desk->links) * LINK_WAIT_COUNT + LINK_STREAM_COUNT + 1;
    AUTO_FREE struct pollfd *waits = ALLOCATE(struct pollfd, count);
    struct pollfd *next = waits;
    array_each (link, desk->links) {
        link_list_waits(link, next);
        next += LINK_WAIT_COUNT;
    }
    desk_list_stream_waits(desk, next);
    next[LINK_STREAM_COUNT] = (struct pollfd){wake, POLLIN};
    poll(waits, count, WAIT_MS);
    array_each (link, desk->links)
        link_step(link);
    desk_move_streams(desk);
}

static bool holds_output(const struct desk *desk)
{
    return desk_holds_output(desk, STDOUT_FILENO) || desk_holds_output(desk, STDERR_FILENO);
}

bool desk_step(struct desk *desk, int wake)
{
    advance(desk);
    desk_exchange(desk, wake);
    desk_serve_control(desk);
    return earliest_stage(desk) != LINK_OVER || holds_output(desk);
}

void desk_signal(struct desk *desk, int number)
{
    bool is_to_end = number != SIGUSR1 && number != SIGUSR2;
    array_each (link, desk->links) {
        if (link->stage == LINK_OVER) {
            for (size_t i = 0; is_to_end && i < LINK_STREAM_COUNT; i++)
                queue_deinit(&link->streams[i]);
        } else if (link->stage < LINK_RUNNING && is_to_end) {
            link->exit_status = ending_exit_status((struct ending){.signal = (uint64_t)number});
            link_end(link, NULL);
        } else if (is_to_end && clock_now_ns() - link->heard_ns > IMPATIENCE_NS) {
            link_end(link,
                     error_advise(error_new("%s does not answer, and was given up", link->host),
                                  "What dogfish started there ends by itself."));
        } else if (link->stage == LINK_RUNNING) {
            WIRE_PUT(&link->to_host, WIRE_SIGNAL, (uint64_t)number);
        }
    }
}

bool desk_is_recorded(const struct desk *desk)
{
    array_each (link, desk->links)
        if (!link->is_recorded && link->stage != LINK_OVER)
            return false;
    return !holds_output(desk);
}

bool desk_has_recording(const struct desk *desk)
{
    array_each (link, desk->links)
        if (arrival_is_kept(&link->recording))
            return true;
    return false;
}

struct recorder_status desk_status(const struct desk *desk)
{
    struct recorder_status sum = {0};
    array_each (link, desk->links) {
        const struct recorder_status *status = &link->status;
        sum.is_sampling |= status->is_sampling;
        sum.is_paused |= status->is_paused;
        sum.takes_samples |= status->takes_samples;
        sum.elapsed_ns = MAXIMUM(sum.elapsed_ns, status->elapsed_ns);
        sum.recorded_ns = MAXIMUM(sum.recorded_ns, status->recorded_ns);
        sum.samples += status->samples;
        sum.other_events += status->other_events;
        sum.lost += status->lost;
    }
    sum.is_paused &= !sum.is_sampling;
    return sum;
}

int desk_exit_status(const struct desk *desk)
{
    int status = 0;
    array_each (link, desk->links) {
        if (link->has_failed)
            return EXIT_OWN_FAILURE;
        status = status ? status : link->exit_status;
    }
    return status;
}

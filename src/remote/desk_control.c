#include <stdio.h>

#include "base/array.h"
#include "base/clock.h"
#include "remote/desk.h"

// Less than `dogfish ctl` waits for us.
#define PATIENCE_NS (3 * NS_PER_SECOND)

static bool is_recording(const struct link *link)
{
    return link->stage == LINK_RUNNING && !link->is_recorded;
}

static bool awaits_answers(const struct desk *desk)
{
    array_each (link, desk->links)
        if (is_recording(link) && link->awaited_answers)
            return true;
    return false;
}

// A host that has failed is reported, and nothing more comes of it.
static bool is_complete(const struct desk *desk)
{
    bool has_one = false;
    array_each (link, desk->links) {
        if (is_recording(link) && !link->reply.is_complete)
            return false;
        has_one |= link->reply.is_complete;
    }
    return has_one;
}

static void ask_hosts(struct desk *desk, enum control_request request)
{
    array_each (link, desk->links) {
        link->reply.has_saved = false;
        if (!is_recording(link))
            continue;
        WIRE_PUT(&link->to_host, WIRE_CONTROL, request);
        link->reply.is_complete = false;
        link->awaited_answers++;
    }
    for (uint64_t until_ns = clock_now_ns() + PATIENCE_NS;
         awaits_answers(desk) && clock_now_ns() < until_ns;)
        desk_exchange(desk, -1);
}

static bool has_begun(const struct desk *desk)
{
    array_each (link, desk->links)
        if (link->has_begun)
            return true;
    return false;
}

// A control_handler.
static void obey(void *context, enum control_request request, struct control_answer *answer)
{
    struct desk *desk = context;
    // Decided here, so that the hosts stay in step.
    if (request == CONTROL_TOGGLE)
        request = (has_begun(desk) ? desk_status(desk).is_sampling : !desk->request.starts_paused)
                      ? CONTROL_STOP
                      : CONTROL_START;
    if (request != CONTROL_STATUS)
        ask_hosts(desk, request);

    const char *path = desk->path;
    array_each (link, desk->links) {
        answer->has_sampled |= link->reply.has_sampled;
        if (request == CONTROL_SAVE && link->is_flight && is_recording(link) &&
            link->awaited_answers)
            link_tell(link, "The last stretch is still on its way, and is saved when it is here.");
        if (request == CONTROL_SAVE && link->reply.has_saved && link->last_copy &&
            !answer->has_saved) {
            answer->has_saved = true;
            path = link->last_copy;
        }
    }
    bool is_to_stop = request == CONTROL_STOP || request == CONTROL_FINISH;
    answer->started_ns = desk->started_ns;
    answer->is_sampling = !is_to_stop && desk_status(desk).is_sampling;
    answer->is_complete = is_complete(desk);
    answer->will_complete = is_to_stop && awaits_answers(desk);
    answer->was_started_paused = desk->request.starts_paused;
    AUTO_FREE char *absolute = realpath(path, NULL);
    snprintf(answer->path, sizeof answer->path, "%s", absolute ? absolute : path);
}

void desk_serve_control(struct desk *desk)
{
    control_server_serve(desk->control, obey, desk);
    if (!awaits_answers(desk))
        control_server_release(desk->control, is_complete(desk));
    if (desk_is_recorded(desk))
        control_server_stop_listening(desk->control);
}

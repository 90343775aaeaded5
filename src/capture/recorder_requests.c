#include <stdio.h>

#include "base/clock.h"
#include "capture/recorder_state.h"

#define NAMING_PATIENCE_NS NS_PER_SECOND

// Writes all that has happened. Waits and runs that are under way are only written when tracing
// stops, so it may pause, and then returns true.
static bool settle(struct recorder *recorder)
{
    if (recorder->is_sampling && recorder->options.preset->traces_scheduler) {
        recorder_pause(recorder);
        return true;
    }
    recorder_advance_clock(recorder);
    watch_update(&recorder->watch, recorder->is_sampling);
    recorder_update_facts(recorder);
    recorder_drain(recorder, true);
    counter_read(recorder->collector.counter, recorder->is_sampling, true);
    intervals_cut(recorder->intervals, recorder->profile.run.elapsed_ns);
    recorder_flush(recorder);
    return false;
}

// Returns the path for free(), or NULL.
static char *save_stretch(struct recorder *recorder, bool is_for_spike)
{
    bool has_paused = settle(recorder);
    for (uint64_t until_ns = clock_now_ns() + NAMING_PATIENCE_NS;
         !namer_is_idle(recorder->namer) && clock_now_ns() < until_ns;)
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MS}, NULL);
    char *path = flight_save_copy(&recorder->flight, &recorder->profile, is_for_spike);
    if (has_paused)
        recorder_resume(recorder);
    return path;
}

static void renew_tables(struct recorder *recorder)
{
    bool has_paused = settle(recorder);
    AUTO_ARRAY struct parcel *owners = mark_delivery_forget_rows(&recorder->marks);
    collector_renew(&recorder->collector, recorder->engine);
    mark_delivery_find_rows(&recorder->marks, owners);
    store_writer_renew(recorder->writer, recorder_moment(recorder));
    recorder->flight.renewed_ns = recorder->profile.run.recorded_ns;
    if (has_paused)
        recorder_resume(recorder);
}

// A control_handler.
static void obey(void *context, enum control_request request, struct control_answer *answer)
{
    struct recorder *recorder = context;
    if (request == CONTROL_TOGGLE)
        request = recorder->is_sampling ? CONTROL_STOP : CONTROL_START;
    if (recorder->is_told_to_finish)
        request = CONTROL_FINISH;
    recorder->is_told_to_finish = request == CONTROL_FINISH;
    recorder->is_delayed &= request == CONTROL_STATUS || request == CONTROL_SAVE;
    if (request == CONTROL_START && !recorder->is_sampling)
        recorder_resume(recorder);
    if (request == CONTROL_STOP && recorder->is_sampling)
        recorder_pause(recorder);

    answer->started_ns = recorder->collector.origin_ns;
    answer->is_sampling = recorder->is_sampling && !recorder->is_told_to_finish;
    answer->is_complete = recorder->profile.run.complete;
    answer->will_complete =
        recorder->is_told_to_finish ||
        (request == CONTROL_STOP && recorder->has_sampled && !answer->is_complete);
    answer->has_sampled = recorder->has_sampled;
    answer->was_started_paused = recorder->options.is_paused;
    AUTO_FREE char *saved =
        request == CONTROL_SAVE && recorder->flight.window ? save_stretch(recorder, false) : NULL;
    answer->has_saved = saved != NULL;
    const char *path = saved ? saved : recorder->output.path;
    AUTO_FREE char *absolute = realpath(path, NULL);
    snprintf(answer->path, sizeof answer->path, "%s", absolute ? absolute : path);
}

static void obey_program(struct recorder *recorder)
{
    uint32_t request = mark_pump_take_request(recorder->marks.pump);
    if (!request)
        return;
    obey(recorder, request == DOGFISH_REQUEST_START_ ? CONTROL_START : CONTROL_STOP,
         &(struct control_answer){0});
    mark_pump_confirm_request(recorder->marks.pump);
}

void recorder_serve_requests(struct recorder *recorder)
{
    control_server_serve(recorder->control, obey, recorder);
    obey_program(recorder);
}

void recorder_tend_flight(struct recorder *recorder)
{
    if (recorder->is_sampling && flight_is_renewal_due(&recorder->flight, &recorder->profile))
        renew_tables(recorder);
    if (flight_is_spike_due(&recorder->flight, &recorder->profile.run))
        free(save_stretch(recorder, true));
}

#include "base/clock.h"
#include "capture/ptrace/ptracer.h"
#include "capture/recorder_state.h"

uint64_t recorder_now_ns(const struct recorder *recorder)
{
    return clock_now_ns() - recorder->collector.origin_ns;
}

void recorder_advance_clock(struct recorder *recorder)
{
    uint64_t now_ns = clock_now_ns();
    struct run *run = &recorder->profile.run;
    run->elapsed_ns = now_ns - recorder->collector.origin_ns;
    run->recorded_ns += recorder->is_sampling ? now_ns - recorder->clock_ns : 0;
    recorder->clock_ns = now_ns;
}

void recorder_drain(struct recorder *recorder, bool is_thorough)
{
    recorder->engine->type->drain(recorder->engine, is_thorough, collector_handle,
                                  &recorder->collector);
    // A complete file is left alone.
    if (!recorder->profile.run.complete || is_thorough)
        flight_note_frame(&recorder->flight, &recorder->profile.run,
                          mark_delivery_run(&recorder->marks, is_thorough));
}

// What has passed since the last call counts only while sampling.
void recorder_count_machine_times(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    struct machine_times last = recorder->machine_times;
    struct machine_times now = recorder->machine_times = machine_read_times();
    if (recorder->is_sampling && last.idle_ns) {
        run->idle_ns += now.idle_ns - MINIMUM(now.idle_ns, last.idle_ns);
        run->stolen_ns += now.stolen_ns - MINIMUM(now.stolen_ns, last.stolen_ns);
    }
}

void recorder_start_sampling(struct recorder *recorder)
{
    recorder_advance_clock(recorder);
    watch_update(&recorder->watch, false);
    recorder_count_machine_times(recorder);
    counter_read(recorder->collector.counter, false, true);
    open_zones_deinit(&recorder->marks.open);
    recorder->is_sampling = recorder->has_sampled = true;
    // Events first, then /proc: nothing can then happen unseen between the two.
    recorder->engine->type->set_sampling(recorder->engine, true);
    intervals_start(recorder->intervals, recorder->profile.run.elapsed_ns);
    mark_pump_set_on(recorder->marks.pump, true);
    if (recorder->engine->type->needs_no_tasks)
        return;
    AUTO_ARRAY uint32_t *pids = target_list_processes(&recorder->options.target);
    if (recorder->options.target.kind != RUN_MACHINE)
        tasks_add_survivors(&recorder->collector.tasks, &pids);
    tasks_synchronize(&recorder->collector.tasks, pids);
    if (recorder->options.target.kind != RUN_MACHINE)
        tasks_start_clocks(&recorder->collector.tasks);
    if (tracker_is_in_use(&recorder->collector.tracker))
        tracker_start(&recorder->collector.tracker, recorder->clock_ns);
}

// A trace that filled up ends there, and not at the later moment when that was found out.
static void end_trace(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    uint64_t filled_ns = recorder->collector.filled_ns;
    uint64_t late_ns = filled_ns ? recorder->clock_ns - MINIMUM(recorder->clock_ns, filled_ns) : 0;
    run->is_full = filled_ns != 0;
    run->elapsed_ns -= MINIMUM(run->elapsed_ns, late_ns);
    run->recorded_ns -= MINIMUM(run->recorded_ns, late_ns);
    tracker_stop(&recorder->collector.tracker, recorder->clock_ns - late_ns);
}

void recorder_stop_sampling(struct recorder *recorder)
{
    mark_pump_set_on(recorder->marks.pump, false);
    recorder->engine->type->set_sampling(recorder->engine, false);
    intervals_freeze(recorder->intervals);
    recorder_advance_clock(recorder);
    watch_update(&recorder->watch, true);
    recorder_count_machine_times(recorder);
    recorder->is_sampling = false;
    recorder_drain(recorder, true);
    counter_read(recorder->collector.counter, true, true);
    end_trace(recorder);
    intervals_stop(recorder->intervals, recorder->profile.run.elapsed_ns);
    recorder->stopped_ns = recorder->profile.run.elapsed_ns;
    if (recorder->options.target.kind != RUN_MACHINE)
        tasks_stop_clocks(&recorder->collector.tasks);
    const struct launch *launch = recorder->options.launch;
    if (!launch || !launch->has_ended)
        return;
    struct run *run = &recorder->profile.run;
    if (recorder->engine->type->needs_no_tasks) {
        run->queued_ns = launch->schedule.queued_ns;
        run->queue_seen_cpu_ns = launch->schedule.cpu_ns;
    } else {
        tasks_add_schedule(&recorder->collector.tasks, (uint32_t)launch->pid, launch->schedule);
    }
}

static void update_counting(struct recorder *recorder, size_t event, struct counted_totals totals)
{
    const struct run *run = &recorder->profile.run;
    struct counting *counting = &recorder->profile.series[event + 1].counting;
    // While sampling, the counters are ahead of the samples. They also count while a command is
    // patched, and past the end of a full trace.
    bool is_settled = !recorder->is_sampling;
    uint64_t total = is_settled && !run->counts_calls && !run->is_full ? totals.total : 0;
    if (is_settled || counting->total || counting->lost != totals.lost ||
        counting->throttles != totals.throttles)
        store_touch_counting(recorder->writer, event);
    counting->total = total;
    counting->lost = totals.lost;
    counting->throttles = totals.throttles;
    if (is_settled) {
        counting->enabled_ns = totals.enabled_ns;
        counting->running_ns = totals.running_ns;
    }
}

struct engine_totals recorder_update_facts(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    struct engine_totals totals = recorder->engine->type->totals(recorder->engine);
    ptracer_report_exemptions(ptracer_current(), run);
    run->lost = totals.lost;
    run->throttles = totals.throttles;
    run->throttled_ns = totals.throttled_ns;
    run->sampled_stops = totals.sampled_stops;
    run->slowed_ns = totals.slowed_ns;
    for (size_t i = 0; i < arrlenu(recorder->events); i++)
        update_counting(recorder, i, totals.counted[i]);
    watch_account(&recorder->watch, totals.cpu_ns, run);
    // The kernel's count runs on past the end of a full trace.
    if (run->is_full)
        run->cpu_ns = run->kernel_ns = run->command_ns = run->is_whole_run = 0;
    return totals;
}

struct window_moment recorder_moment(struct recorder *recorder)
{
    // What ends during a pause goes unseen.
    if (!recorder->is_sampling)
        open_zones_deinit(&recorder->marks.open);
    open_zones_settle(&recorder->marks.open);
    return (struct window_moment){recorder_now_ns(recorder), &recorder->profile.run,
                                  &recorder->marks.open};
}

void recorder_tend_generated(struct recorder *recorder, bool is_last)
{
    languages_tend(&recorder->collector.languages, is_last);
    recorder->collector.jit.is_ending |= is_last;
    jit_tend(&recorder->collector.jit);
    languages_clean(&recorder->collector.languages);
}

void recorder_flush(struct recorder *recorder)
{
    // A complete file gets no frames that are still to be named.
    if (!recorder->profile.run.complete)
        recorder_tend_generated(recorder, false);
    access_observer_report(&recorder->collector.observer, !recorder->is_sampling,
                           &recorder->profile.accesses);
    AUTO_ARRAY struct frame_heat *heat = layout_archive_list_heat(&recorder->profile);
    if (!recorder->error)
        recorder->error = store_write_profile(recorder->writer, &recorder->profile);
    if (!recorder->error && recorder->namer)
        namer_submit(recorder->namer, &recorder->profile, recorder->collector.catalog.images, heat);
    if (recorder->options.repeater)
        repeater_add_heat(recorder->options.repeater, heat);
    recorder->flushed_ns = clock_now_ns();
    flight_advance(&recorder->flight, recorder_moment(recorder));
}

void recorder_pause(struct recorder *recorder)
{
    recorder_stop_sampling(recorder);
    watch_update(&recorder->watch, false);
    recorder_update_facts(recorder);
    recorder_flush(recorder);
}

void recorder_resume(struct recorder *recorder)
{
    struct profile *profile = &recorder->profile;
    control_server_release(recorder->control, false);
    // A thread that exits in a pause still reports its CPU time, and is about to be forgotten.
    recorder_drain(recorder, true);
    recorder_start_sampling(recorder);
    arrput(profile->pauses, ((struct pause){recorder->stopped_ns, profile->run.elapsed_ns}));
    profile->run.complete = false;
    recorder_flush(recorder);
}

void recorder_complete_file(struct recorder *recorder)
{
    recorder->profile.run.complete = true;
    recorder_flush(recorder);
    if (recorder->flight.window && !recorder->error)
        recorder->error = flight_save_output(&recorder->flight, &recorder->profile);
    control_server_release(recorder->control, !recorder->error);
}

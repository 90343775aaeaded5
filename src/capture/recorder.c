#include "capture/recorder.h"

#include <stdio.h>

#include "base/array.h"
#include "base/clock.h"
#include "capture/collector.h"
#include "capture/control_server.h"
#include "capture/flight.h"
#include "capture/kernel_reader.h"
#include "capture/machine.h"
#include "capture/marks/delivery.h"
#include "capture/namer.h"
#include "capture/output.h"
#include "capture/watch.h"

#define FLUSH_INTERVAL_NS (400 * NS_PER_MS)
#define NAMING_PATIENCE_NS NS_PER_SECOND
#define EXIT_GRACE_NS (5 * NS_PER_SECOND) // taking down a huge process is that slow

struct recorder {
    struct record_options options;
    struct profile profile;
    struct watch watch;
    struct engine *engine;
    struct output output;
    struct store_writer *writer;
    struct flight flight;
    struct collector collector;
    struct mark_delivery marks;
    struct namer *namer;
    struct control_server *control; // NULL if it could not listen
    struct error *error;

    bool is_sampling;
    bool has_sampled;
    bool is_delayed;
    bool is_told_to_finish;
    uint64_t stopped_ns; // since the start: when sampling was last turned off
    uint64_t clock_ns;   // up to when the run's times are counted
    uint64_t flushed_ns;
    size_t source_count;
    struct machine_times machine_times; // as last read
};

static void advance_clock(struct recorder *recorder)
{
    uint64_t now_ns = clock_now_ns();
    struct run *run = &recorder->profile.run;
    run->elapsed_ns = now_ns - recorder->collector.origin_ns;
    run->recorded_ns += recorder->is_sampling ? now_ns - recorder->clock_ns : 0;
    recorder->clock_ns = now_ns;
}

static void drain(struct recorder *recorder, bool is_thorough)
{
    recorder->engine->type->drain(recorder->engine, is_thorough, collector_handle,
                                  &recorder->collector);
    // A complete file is left alone.
    if (!recorder->profile.run.complete || is_thorough)
        flight_note_frame(&recorder->flight, mark_delivery_run(&recorder->marks, is_thorough));
}

// What has passed since the last call counts only while sampling.
static void count_machine_times(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    struct machine_times last = recorder->machine_times;
    if (!recorder->options.preset->traces_scheduler)
        return;
    struct machine_times now = recorder->machine_times = machine_read_times();
    if (recorder->is_sampling && last.idle_ns) {
        run->idle_ns += now.idle_ns - MINIMUM(now.idle_ns, last.idle_ns);
        run->stolen_ns += now.stolen_ns - MINIMUM(now.stolen_ns, last.stolen_ns);
    }
}

static void start_sampling(struct recorder *recorder)
{
    advance_clock(recorder);
    watch_update(&recorder->watch, false);
    count_machine_times(recorder);
    counter_read(recorder->collector.counter, false);
    recorder->is_sampling = recorder->has_sampled = true;
    // Events first, then /proc: nothing can then happen unseen between the two.
    recorder->engine->type->set_sampling(recorder->engine, true);
    mark_pump_set_on(recorder->marks.pump, true);
    if (recorder->engine->type->bind)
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

static void stop_sampling(struct recorder *recorder)
{
    mark_pump_set_on(recorder->marks.pump, false);
    recorder->engine->type->set_sampling(recorder->engine, false);
    advance_clock(recorder);
    watch_update(&recorder->watch, true);
    count_machine_times(recorder);
    recorder->is_sampling = false;
    drain(recorder, true);
    counter_read(recorder->collector.counter, true);
    end_trace(recorder);
    recorder->stopped_ns = recorder->profile.run.elapsed_ns;
    if (recorder->options.target.kind != RUN_MACHINE)
        tasks_stop_clocks(&recorder->collector.tasks);
    const struct launch *launch = recorder->options.launch;
    if (launch && launch->has_ended)
        tasks_add_schedule(&recorder->collector.tasks, (uint32_t)launch->pid, launch->schedule);
}

static struct engine_totals update_facts(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    struct engine_totals totals = recorder->engine->type->totals(recorder->engine);
    run->lost = totals.lost;
    run->throttles = totals.throttles;
    run->throttled_ns = totals.throttled_ns;
    watch_account(&recorder->watch, totals.cpu_ns, run);
    // The kernel's count runs on past the end of a full trace.
    if (run->is_full)
        run->cpu_ns = run->kernel_ns = run->is_whole_run = 0;
    return totals;
}

static void flush(struct recorder *recorder)
{
    if (!recorder->error)
        recorder->error = store_write_profile(recorder->writer, &recorder->profile);
    if (!recorder->error && recorder->namer)
        namer_submit(recorder->namer, &recorder->profile, recorder->collector.catalog.images);
    recorder->flushed_ns = clock_now_ns();
    if (recorder->flight.window)
        store_window_advance(recorder->flight.window,
                             recorder->flushed_ns - recorder->collector.origin_ns,
                             &recorder->profile.run);
}

static void pause_sampling(struct recorder *recorder)
{
    stop_sampling(recorder);
    watch_update(&recorder->watch, false);
    update_facts(recorder);
    flush(recorder);
}

static void resume_sampling(struct recorder *recorder)
{
    struct profile *profile = &recorder->profile;
    control_server_release(recorder->control, false);
    // A thread that exits in a pause still reports its CPU time, and is about to be forgotten.
    drain(recorder, true);
    start_sampling(recorder);
    arrput(profile->pauses, ((struct pause){recorder->stopped_ns, profile->run.elapsed_ns}));
    profile->run.complete = false;
    flush(recorder);
}

static void complete_file(struct recorder *recorder)
{
    recorder->profile.run.complete = true;
    flush(recorder);
    if (recorder->flight.window && !recorder->error)
        recorder->error = flight_save_output(&recorder->flight, &recorder->profile);
    control_server_release(recorder->control, !recorder->error);
}

// Writes all that has happened. Waits and runs that are under way are only written when tracing
// stops, so it may pause, and then returns true.
static bool settle(struct recorder *recorder)
{
    if (recorder->is_sampling && recorder->options.preset->traces_scheduler) {
        pause_sampling(recorder);
        return true;
    }
    advance_clock(recorder);
    watch_update(&recorder->watch, recorder->is_sampling);
    update_facts(recorder);
    drain(recorder, true);
    flush(recorder);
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
        resume_sampling(recorder);
    return path;
}

static void renew_tables(struct recorder *recorder)
{
    bool has_paused = settle(recorder);
    collector_renew(&recorder->collector, recorder->engine);
    map_deinit(&recorder->marks.rows);
    store_writer_renew(recorder->writer, clock_now_ns() - recorder->collector.origin_ns,
                       &recorder->profile.run);
    recorder->flight.renewed_ns = recorder->profile.run.recorded_ns;
    if (has_paused)
        resume_sampling(recorder);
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
        resume_sampling(recorder);
    if (request == CONTROL_STOP && recorder->is_sampling)
        pause_sampling(recorder);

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

static bool starts_later(const struct record_options *options)
{
    return options->is_paused || options->delay_ns;
}

static void open_kernel_reader(struct recorder *recorder)
{
    struct run *run = &recorder->profile.run;
    if (!run->sees_kernel || !recorder->options.naming.keeps_code)
        return;
    struct error *error = kernel_reader_open(KERNEL_CORE_PATH, &recorder->options.naming.kernel);
    if (error)
        run->no_kernel_code = memory_format("%s. %s", error->cause, error->remedy);
    error_free(error);
}

static struct error *open_parts(struct recorder *recorder)
{
    const struct record_options *options = &recorder->options;
    struct run *run = &recorder->profile.run;
    TRY(watch_init(&recorder->watch, &options->target, options->launch));
    struct error *error = control_server_open(&recorder->control);
    if (error && options->is_paused)
        return error;
    error_free(error);
    target_describe(&options->target, options->launch ? options->launch->command : NULL, run);
    machine_describe(run);
    run->preset = memory_copy_string(options->preset->name);
    run->max_events = options->max_events;
    run->version = memory_copy_string(DOGFISH_VERSION);
    run->frequency_hz = options->frequency_hz;
    run->counts_calls = options->preset->counts_calls;
    run->counts_callers = options->counting.by_caller;

    struct engine_request request = {
        &options->target,          options->preset,
        options->frequency_hz,     .starts_at_exec = options->launch && !starts_later(options),
        .launch = options->launch, .sample_bytes = options->sample_bytes};
    TRY(engine_open(options->engine, &request, run, &recorder->engine));
    open_kernel_reader(recorder);
    TRY(output_open(options->output_path, run->title, &recorder->output));
    TRY(store_writer_create(recorder->output.descriptor, recorder->output.path, &recorder->writer));
    if (options->last_ns)
        TRY(flight_start(&recorder->flight, options->last_ns, options->spike_ns, &recorder->output,
                         recorder->writer));
    collector_init(&recorder->collector, &recorder->profile, recorder->writer, options->preset,
                   recorder->engine, options->naming.debug_folders);
    recorder->collector.is_awaiting_exec = recorder->is_sampling = request.starts_at_exec;
    recorder->has_sampled = recorder->is_sampling;
    return namer_start(recorder->writer, &options->naming, &recorder->namer);
}

static struct error *begin(struct recorder *recorder)
{
    TRY(open_parts(recorder));
    recorder->profile.run.started_unix_ns = clock_read_ns(CLOCK_REALTIME);
    TRY(store_write_profile(recorder->writer, &recorder->profile));
    if (recorder->flight.window)
        TRY(flight_save_output(&recorder->flight, &recorder->profile));
    if (recorder->options.preset->counts_calls)
        TRY(counter_prepare(recorder->options.launch, &recorder->options.counting,
                            &recorder->collector.tasks, &recorder->collector.counter));
    recorder->collector.origin_ns = recorder->clock_ns = recorder->flushed_ns = clock_now_ns();
    recorder->collector.tracker.origin_ns = recorder->clock_ns;
    recorder->marks = (struct mark_delivery){
        mark_pump_start(&recorder->options.target, recorder->clock_ns,
                        recorder->is_sampling || !starts_later(&recorder->options)),
        &recorder->collector, recorder->engine};
    count_machine_times(recorder);
    if (recorder->collector.counter)
        counter_release(recorder->collector.counter);
    else if (recorder->options.launch)
        TRY(launch_release(recorder->options.launch));
    if (!recorder->is_sampling && !starts_later(&recorder->options))
        start_sampling(recorder);
    return output_keep(&recorder->output);
}

// Attaching takes a descriptor for each thread on each CPU.
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct error *recorder_start(const struct record_options *options, struct recorder **recorder)
{
    raise_descriptor_limit();
    struct recorder *created = ALLOCATE(struct recorder, 1);
    created->options = *options;
    created->options.naming.kernel = NULL;
    created->output.descriptor = -1;
    created->is_delayed = options->delay_ns > 0;
    profile_init(&created->profile);
    struct error *error = begin(created);
    if (error)
        recorder_destroy(created);
    *recorder = error ? NULL : created;
    return error;
}

bool recorder_step(struct recorder *recorder)
{
    const struct run *run = &recorder->profile.run;
    const struct record_options *options = &recorder->options;
    advance_clock(recorder);
    if (watch_has_ended(&recorder->watch) || recorder->collector.filled_ns ||
        (options->duration_ns && run->recorded_ns >= options->duration_ns))
        return false;
    if (recorder->is_delayed && run->elapsed_ns >= options->delay_ns) {
        recorder->is_delayed = false;
        resume_sampling(recorder);
    }
    control_server_serve(recorder->control, obey, recorder);
    obey_program(recorder);
    if (recorder->is_told_to_finish)
        return false;
    if (recorder->has_sampled && !recorder->is_sampling && !run->complete &&
        namer_is_idle(recorder->namer))
        complete_file(recorder);
    // A complete file is left alone: a reader that met half a chunk would take it for cut off.
    bool is_flush_due =
        !run->complete && recorder->clock_ns >= recorder->flushed_ns + FLUSH_INTERVAL_NS;
    if (is_flush_due) {
        watch_update(&recorder->watch, recorder->is_sampling);
        count_machine_times(recorder);
        update_facts(recorder);
    }
    drain(recorder, is_flush_due);
    tracker_peek(&recorder->collector.tracker, recorder->engine);
    if (is_flush_due) {
        uint64_t latest_ns = recorder->collector.latest_ns;
        uint64_t long_ago_ns = latest_ns - MINIMUM(latest_ns, EXIT_GRACE_NS);
        tracker_forget_exited(&recorder->collector.tracker, long_ago_ns);
        tasks_forget_exited(&recorder->collector.tasks, long_ago_ns);
        counter_read(recorder->collector.counter, recorder->is_sampling);
        flush(recorder);
    }
    if (recorder->is_sampling && flight_is_renewal_due(&recorder->flight, &recorder->profile))
        renew_tables(recorder);
    if (flight_is_spike_due(&recorder->flight, run))
        free(save_stretch(recorder, true));
    return !recorder->error;
}

// Until a step has taught the kernel a new piece of code, each event there copies its stack.
unsigned recorder_step_ms(const struct recorder *recorder)
{
    enum { USUAL_MS = 10, TRACING_MS = 3 };
    if (recorder->engine->type->bind)
        return 0;
    return recorder->is_sampling && recorder->options.preset->traces_system ? TRACING_MS : USUAL_MS;
}

struct recorder_status recorder_status(const struct recorder *recorder)
{
    const struct run *run = &recorder->profile.run;
    return (struct recorder_status){
        .title = run->title,
        .path = recorder->output.path,
        .is_sampling = recorder->is_sampling,
        .is_paused = !recorder->is_sampling && !recorder->is_delayed,
        .elapsed_ns = run->elapsed_ns,
        .recorded_ns = run->recorded_ns,
        .takes_samples = !recorder->options.preset->traces_malloc,
        .samples = recorder->collector.sample_count,
        .other_events = recorder->collector.tracker.event_count +
                        recorder->collector.heap_event_count + recorder->marks.mark_count,
        .lost = run->lost,
        .save_count = recorder->flight.save_count,
        .save_news = recorder->flight.news,
        .source_count = recorder->source_count,
    };
}

const struct run *recorder_run(const struct recorder *recorder)
{
    return &recorder->profile.run;
}

struct error *recorder_finish(struct recorder *recorder, struct progress *progress)
{
    struct run *run = &recorder->profile.run;
    struct tasks *tasks = &recorder->collector.tasks;
    control_server_stop_listening(recorder->control);
    if (recorder->is_sampling)
        stop_sampling(recorder);
    const struct engine_type *type = recorder->engine->type;
    size_t live_count = type->finish ? type->finish(recorder->engine) : 0;
    tasks_assign_remainder(tasks, update_facts(recorder).cpu_ns);
    if (recorder->options.launch && recorder->options.launch->has_ended) {
        run->left_running = live_count + tasks_count_live_programs(tasks);
        run->ending = launch_ending(recorder->options.launch);
    }
    counter_finish(recorder->collector.counter);
    flush(recorder);
    mark_delivery_deinit(&recorder->marks);
    type->close(recorder->engine);
    recorder->engine = NULL;
    recorder->source_count = namer_finish(recorder->namer, progress);
    recorder->namer = NULL;
    complete_file(recorder);

    struct error *error = recorder->error;
    recorder->error = NULL;
    return error;
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    mark_delivery_deinit(&recorder->marks);
    if (recorder->engine)
        recorder->engine->type->close(recorder->engine);
    namer_finish(recorder->namer, NULL);
    kernel_reader_close(recorder->options.naming.kernel);
    control_server_close(recorder->control);
    collector_deinit(&recorder->collector);
    store_writer_destroy(recorder->writer);
    flight_deinit(&recorder->flight);
    output_close(&recorder->output);
    watch_deinit(&recorder->watch);
    profile_deinit(&recorder->profile);
    error_free(recorder->error);
    free(recorder);
}

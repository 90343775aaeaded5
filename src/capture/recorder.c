#include "capture/recorder.h"

#include "base/clock.h"
#include "base/version.h"
#include "capture/clocks.h"
#include "capture/job/placement.h"
#include "capture/kernel_reader.h"
#include "capture/ptrace/ptracer.h"
#include "capture/recorder_state.h"
#include "store/peak_cache.h"

#define FLUSH_INTERVAL_NS (400 * NS_PER_MS)
#define EXIT_GRACE_NS (5 * NS_PER_SECOND) // taking down a huge process is that slow

static bool starts_later(const struct record_options *options)
{
    return options->is_paused || options->delay_ns;
}

char *recorder_join_formulas(const struct record_options *options)
{
    char *const *lines = options->formulas;
    struct buffer text = {0};
    array_each (line, lines)
        buffer_format(&text, "%s\n", *line);
    return lines ? buffer_take_text(&text) : NULL;
}

// A run among others is a part of the repeater's file, and gets its names later.
static struct error *open_writer(struct recorder *recorder)
{
    struct record_options *options = &recorder->options;
    struct run *run = &recorder->profile.run;
    if (options->repeater) {
        run->pairing = options->repeater->pairing;
        run->planned_runs = options->repeat_count;
        run->warmup_runs = options->warmup_count;
        options->naming.generated = options->repeater->generated;
        recorder->output.path = memory_copy_string(options->repeater->output.path);
        return repeater_begin_run(options->repeater, &recorder->writer);
    }
    options->naming.generated = recorder->generated = generated_create();
    options->naming.kernel = options->naming.keeps_code ? kernel_reader_open_for(run) : NULL;
    TRY(output_open(options->output_path, run->title, &recorder->output));
    TRY(store_writer_create(recorder->output.descriptor, recorder->output.path, &recorder->writer));
    return namer_start(recorder->writer, &options->naming, &recorder->namer);
}

static void note_text(char **fact, const char *text)
{
    if (text)
        memory_replace_string(fact, memory_copy_string(text));
}

static void note_desk(const struct desk_facts *desk, struct run *run)
{
    note_text(&run->desk_id, desk->desk_id);
    note_text(&run->host_label, desk->host_label);
    note_text(&run->job_id, desk->job_id);
    note_text(&run->job_hosts, desk->job_hosts);
    run->desk_offset_ns = desk->desk_offset_ns;
    run->desk_error_ns = desk->desk_error_ns;
}

static void describe_run(const struct record_options *options, struct run *run)
{
    target_describe(&options->target, options->launch ? options->launch->command : NULL, run);
    machine_describe(run);
    placement_describe_rank(options->placement, run);
    run->peak_bytes_per_second = peak_cache_find(run);
    run->preset = memory_copy_string(options->preset->name);
    run->formulas = recorder_join_formulas(options);
    run->max_events = options->max_events;
    run->stack_depth = options->stack_depth;
    run->version = memory_copy_string(dogfish_version);
    run->frequency_hz = options->frequency_hz;
    run->counts_calls = options->preset->counts_calls;
    run->counts_callers = options->counting.by_caller;
    note_desk(&options->desk, run);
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
    describe_run(options, run);

    struct sampling_rate rate = {options->period, options->frequency_hz,
                                 options->frequency_hz != ENGINE_DEFAULT_HZ};
    if (!options->preset->reads_counters)
        TRY(sampled_events_plan(options->events, rate, sampling_machine_here(), &recorder->events));
    recorder->request = (struct engine_request){
        &options->target,
        options->preset,
        options->frequency_hz,
        .starts_at_exec = options->launch && !starts_later(options),
        .launch = options->launch,
        .sample_bytes = options->sample_bytes,
        .events = recorder->events,
        .debug_folders = options->naming.debug_folders,
        .local_ranks = run->local_ranks > 1 ? (uint32_t)run->local_ranks : 0,
        .spares = options->repeater ? &options->repeater->spares : NULL};
    TRY(engine_open(options->engine, &recorder->request, run, &recorder->engine));
    if (options->preset->reads_counters)
        TRY(intervals_open(&(struct interval_request){&options->target, options->reading,
                                                      options->events, options->formulas,
                                                      recorder->request.starts_at_exec,
                                                      &recorder->collector.tasks},
                           &recorder->profile, &recorder->intervals));
    TRY(open_writer(recorder));
    if (options->last_ns)
        TRY(flight_start(&recorder->flight, options->last_ns, options->spike_ns, &recorder->output,
                         recorder->writer));
    collector_init(&recorder->collector, &recorder->profile, recorder->writer, &recorder->request,
                   recorder->engine);
    const struct user_account *user = options->launch ? options->launch->user : NULL;
    recorder->collector.jit.first_uid = user ? user->uid : getuid();
    recorder->collector.jit.output.generated = options->naming.generated;
    // Generated code has no names in a malloc trace, and the options would add to its numbers.
    bool helps_runtimes = !options->leaves_runtimes && !options->preset->traces_malloc;
    recorder->collector.languages.may_ask = helps_runtimes && options->target.kind != RUN_MACHINE;
    if (options->launch && helps_runtimes)
        languages_set_up(&recorder->collector.languages, options->launch);
    recorder->collector.is_awaiting_exec = recorder->is_sampling = recorder->request.starts_at_exec;
    recorder->has_sampled = recorder->is_sampling;
    return NULL;
}

static struct error *release(struct recorder *recorder)
{
    bool watches = recorder_watches_variables(recorder);
    if (recorder->collector.counter) {
        TRY(watches ? recorder_aim_watchpoints(recorder) : NULL);
        // The time that it was held after its exec is ours.
        if (recorder->options.launch)
            recorder->options.launch->started_ns = clock_now_ns();
        counter_release(recorder->collector.counter);
        return NULL;
    }
    if (watches)
        return recorder_release_watched(recorder);
    return recorder->options.launch ? launch_release(recorder->options.launch) : NULL;
}

static struct error *start_target(struct recorder *recorder)
{
    if (recorder->options.preset->counts_calls)
        TRY(counter_prepare(&recorder->options.target, recorder->options.launch,
                            &recorder->options.counting, &recorder->collector.tasks,
                            &recorder->collector.counter));
    // The file has had a start since before the wait for that.
    clocks_note_start(&recorder->profile.run);
    store_touch_start(recorder->writer);
    recorder->collector.origin_ns = recorder->clock_ns = recorder->flushed_ns =
        recorder->profile.run.started_monotonic_ns;
    recorder->collector.tracker.origin_ns = recorder->collector.jit.output.origin_ns =
        recorder->clock_ns;
    recorder->marks = (struct mark_delivery){
        mark_pump_start(&recorder->options.target, recorder->clock_ns,
                        recorder->is_sampling || !starts_later(&recorder->options)),
        &recorder->collector, recorder->engine, .follows_zones = recorder->flight.window != NULL};
    recorder->profile.run.misses_new_marks =
        recorder->options.target.kind == RUN_MACHINE && !mark_pump_hears_all(recorder->marks.pump);
    recorder_count_machine_times(recorder);
    return release(recorder);
}

static void start_target_on_tracer(UNUSED struct ptracer *tracer, void *context)
{
    struct recorder *recorder = context;
    recorder->error = start_target(recorder);
}

// A command whose calls are counted is held from its exec to its release, and only its tracer can.
static struct error *start_target_as_traced(struct recorder *recorder)
{
    if (!ptracer_current() || !recorder->options.launch || !recorder->options.preset->counts_calls)
        return start_target(recorder);
    ptracer_call(ptracer_current(), start_target_on_tracer, recorder);
    struct error *error = recorder->error;
    recorder->error = NULL;
    return error;
}

static struct error *begin(struct recorder *recorder)
{
    if (!procfs_is_ours())
        return error_advise(
            error_new("/proc does not show the processes of this PID namespace"),
            "Mount its own: `mount -t proc proc /proc`, or `unshare --mount-proc`.");
    TRY(open_parts(recorder));
    clocks_note_start(&recorder->profile.run);
    TRY(store_write_profile(recorder->writer, &recorder->profile));
    if (recorder->flight.window)
        TRY(flight_save_output(&recorder->flight, &recorder->profile));
    TRY(start_target_as_traced(recorder));
    if (!recorder->is_sampling && !starts_later(&recorder->options))
        recorder_start_sampling(recorder);
    struct repeater *repeater = recorder->options.repeater;
    return repeater ? repeater_keep_file(repeater) : output_keep(&recorder->output);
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
    recorder_advance_clock(recorder);
    if (watch_has_ended(&recorder->watch) || recorder->collector.filled_ns ||
        (options->duration_ns && run->recorded_ns >= options->duration_ns))
        return false;
    if (recorder->is_delayed && run->elapsed_ns >= options->delay_ns) {
        recorder->is_delayed = false;
        recorder_resume(recorder);
    }
    recorder_serve_requests(recorder);
    if (recorder->is_told_to_finish)
        return false;
    if (recorder->has_sampled && !recorder->is_sampling && !run->complete &&
        (!recorder->namer || namer_is_idle(recorder->namer)))
        recorder_complete_file(recorder);
    // A complete file is left alone: a reader that met half a chunk would take it for cut off.
    bool is_flush_due =
        !run->complete && recorder->clock_ns >= recorder->flushed_ns + FLUSH_INTERVAL_NS;
    if (is_flush_due) {
        watch_update(&recorder->watch, recorder->is_sampling);
        recorder_count_machine_times(recorder);
        recorder_update_facts(recorder);
    }
    recorder_drain(recorder, is_flush_due);
    tracker_peek(&recorder->collector.tracker, recorder->engine);
    intervals_tend(recorder->intervals, recorder_now_ns(recorder));
    counter_tend(recorder->collector.counter);
    if (is_flush_due) {
        uint64_t latest_ns = recorder->collector.latest_ns;
        uint64_t long_ago_ns = latest_ns - MINIMUM(latest_ns, EXIT_GRACE_NS);
        tracker_forget_exited(&recorder->collector.tracker, long_ago_ns);
        tasks_forget_exited(&recorder->collector.tasks, long_ago_ns);
        counter_read(recorder->collector.counter, recorder->is_sampling, false);
        recorder_flush(recorder);
    }
    // Repeated runs are named at the end, and call counting reads debug info then too.
    roots_tend(&recorder->collector.catalog.roots, recorder->clock_ns,
               recorder->namer && !recorder->collector.counter && namer_is_idle(recorder->namer));
    recorder_tend_flight(recorder);
    return !recorder->error;
}

// Until a step has taught the kernel a new piece of code, each event there copies its stack.
unsigned recorder_step_ms(const struct recorder *recorder)
{
    enum { USUAL_MS = 10, TRACING_MS = 3 };
    if (recorder->engine->type->waits_out_step)
        return 0;
    uint64_t due_ns = intervals_due_ns(recorder->intervals);
    uint64_t now_ns = recorder_now_ns(recorder);
    uint64_t left_ns = due_ns - MINIMUM(due_ns, now_ns);
    if (left_ns < USUAL_MS * NS_PER_MS)
        return (unsigned)((left_ns + NS_PER_MS - 1) / NS_PER_MS);
    return recorder->is_sampling && engine_expects_bursts(&recorder->request) ? TRACING_MS
                                                                              : USUAL_MS;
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
        .marks = recorder->marks.mark_count,
        .lost = run->lost,
        .save_count = recorder->flight.save_count,
        .has_seen_spike = recorder->flight.spike_save_count || recorder->flight.unsaved_ns,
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
        recorder_stop_sampling(recorder);
    const struct engine_type *type = recorder->engine->type;
    size_t live_count = type->finish ? type->finish(recorder->engine) : 0;
    tasks_assign_remainder(tasks, recorder_update_facts(recorder).cpu_ns);
    if (recorder->options.launch && recorder->options.launch->has_ended) {
        run->left_running = live_count + tasks_count_live_programs(tasks);
        run->ending = launch_ending(recorder->options.launch);
    }
    counter_finish(recorder->collector.counter);
    recorder_tend_generated(recorder, true);
    recorder_flush(recorder);
    mark_delivery_deinit(&recorder->marks);
    type->close(recorder->engine);
    recorder->engine = NULL;
    recorder->source_count = namer_finish(recorder->namer, progress);
    recorder->namer = NULL;
    recorder_complete_file(recorder);
    if (recorder->options.repeater)
        repeater_add_frames(recorder->options.repeater, &recorder->collector.catalog);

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
    generated_destroy(recorder->generated);
    kernel_reader_close(recorder->options.naming.kernel);
    intervals_close(recorder->intervals);
    control_server_close(recorder->control);
    collector_deinit(&recorder->collector);
    store_writer_destroy(recorder->writer);
    flight_deinit(&recorder->flight);
    output_close(&recorder->output);
    watch_deinit(&recorder->watch);
    sampled_events_free(&recorder->events);
    profile_deinit(&recorder->profile);
    error_free(recorder->error);
    free(recorder);
}

#include "capture/collector.h"

// One event can begin this many spans.
enum { MOST_SPANS_OF_EVENT = 3 };

void collector_init(struct collector *collector, struct profile *profile,
                    struct store_writer *writer, const struct engine_request *request,
                    struct engine *engine)
{
    const struct preset *preset = request->preset;
    *collector = (struct collector){
        .profile = profile,
        .tasks = {profile, writer, &collector->catalog, &collector->jit, &collector->languages,
                  .keeps_data = preset->traces_system},
        .languages.run = &profile->run,
        .jit = {{&collector->stacker.builder, .images = &collector->catalog.images},
                &collector->catalog.roots},
        .stacker = {&collector->tasks, .builder.profile = profile},
    };
    rank_labels_init(&collector->tasks.ranks, request->target, &profile->run);
    catalog_init(&collector->catalog, profile, request->debug_folders);
    collector->jit.output.module = collector->catalog.generated;
    profile_add_series(profile, engine->period_ns ? "cpu-clock" : "", engine->period_ns);
    array_each (event, request->events) {
        size_t id = profile_add_counted(profile, event->named->name, event->counting);
        profile->series[id].spelling = memory_copy_string(event->named->spelling);
    }
    tracker_init(&collector->tracker, &collector->stacker, preset, engine);
    if (engine->type->bind)
        engine->type->bind(engine, collector);
}

void collector_deinit(struct collector *collector)
{
    counter_destroy(collector->counter);
    tracker_deinit(&collector->tracker);
    tasks_deinit(&collector->tasks);
    languages_deinit(&collector->languages);
    jit_deinit(&collector->jit);
    catalog_deinit(&collector->catalog);
    stacker_deinit(&collector->stacker);
    access_observer_deinit(&collector->observer);
    abroad_deinit(&collector->abroad);
    arrfree(collector->held);
}

void collector_renew(struct collector *collector, struct engine *engine)
{
    CLEANUP(profile_deinit) struct profile old;
    profile_renew(collector->profile, &old);
    stacker_forget_nodes(&collector->stacker);
    arrfree(collector->held);
    tasks_forget_rows(&collector->tasks);
    if (engine->type->renew)
        engine->type->renew(engine, &old);
}

static void add_sample(struct collector *collector, const struct event *event, struct task *task,
                       node_id node, bool is_in_kernel)
{
    if (!is_in_kernel && tracer_wants_registers(event->sample.series, event->sample.period))
        access_observer_add(&collector->observer, &task->program->space, event->tid,
                            &event->sample.user.registers);
    // A sample may be written a few microseconds after a later one from another CPU.
    uint64_t time_ns = event->time_ns - MINIMUM(event->time_ns, collector->origin_ns);
    collector->last_sample_ns = MAXIMUM(collector->last_sample_ns, time_ns);
    struct series *series = &collector->profile->series[event->sample.series];
    stack_id stack = tracker_stack(&collector->tracker, node);
    thread_id thread = tasks_row(&collector->tasks, task);
    if (series->type == SERIES_COUNTED)
        series_add_weighted(series, collector->last_sample_ns, stack, thread, (uint16_t)event->cpu,
                            event->sample.period);
    else
        series_add(series, collector->last_sample_ns, stack, thread, (uint16_t)event->cpu);
    task->sampled_ns += series->period_ns;
    collector->sample_count++;
    if (collector->profile->run.target != RUN_MACHINE)
        tasks_poll_queue(&collector->tasks, task);
}

static bool goes_with(const struct held_stack *held, const struct event *event)
{
    const struct registers *registers = &event->sample.user.registers;
    return held->tid == event->tid && held->series == event->sample.series &&
           memcmp(held->registers.values, registers->values, sizeof registers->values) == 0;
}

static void add_counted(struct collector *collector, const struct event *event, struct task *task,
                        bool is_in_kernel)
{
    while (arrlenu(collector->held) <= event->cpu)
        arrput(collector->held, (struct held_stack){0});
    struct held_stack *held = &collector->held[event->cpu];
    struct sample_event sample = event->sample;
    sample.is_after_event =
        collector->profile->series[sample.series].counting.precision == PRECISION_AFTER_EVENT;
    node_id node = !sample.is_only_stack && goes_with(held, event)
                       ? held->node
                       : stacker_add(&collector->stacker, task, &sample, is_in_kernel);
    *held = (struct held_stack){0};
    if (sample.is_only_stack)
        *held = (struct held_stack){event->tid, sample.series, sample.user.registers, node};
    else
        add_sample(collector, event, task, node, is_in_kernel);
}

static node_id find_node(struct collector *collector, struct task *task,
                         const struct sample_event *sample, bool is_in_kernel)
{
    if (sample->deep == DEEP_AS_BEFORE && task->deep_node)
        return task->deep_node;
    node_id node = stacker_add(&collector->stacker, task, sample, is_in_kernel);
    if (sample->deep == DEEP_COPIED)
        task->deep_node = node;
    return node;
}

static void add_work(struct collector *collector, const struct event *event)
{
    bool is_in_kernel = event->kind == EVENT_SAMPLE
                            ? event->sample.kernel_stack.size || event->sample.is_in_tracer
                            : event->kind != EVENT_CALL;
    if (event->kind != EVENT_SAMPLE && (event->tid == EVENT_NO_TID || event->pid == EVENT_NO_TID))
        return;
    struct task *task = tasks_of_event(&collector->tasks, event, is_in_kernel);
    if (event->kind == EVENT_SAMPLE && event->sample.series) {
        add_counted(collector, event, task, is_in_kernel);
        return;
    }
    node_id node = event->kind <= EVENT_SWITCH_OUT
                       ? find_node(collector, task, &event->sample, is_in_kernel)
                       : 0;
    for (uint32_t i = 0; event->kind == EVENT_SAMPLE && i <= event->sample.repeats; i++)
        add_sample(collector, event, task, node, is_in_kernel);
    if (tracker_is_in_use(&collector->tracker))
        tracker_add(&collector->tracker, event, task, node);
}

static void look_abroad(struct collector *collector, const struct event *event)
{
    const struct program *program = map_get_pointer(&collector->tasks.programs, event->pid);
    const struct mapping *mapping =
        program ? address_space_find(&program->space, event->map.start) : NULL;
    if (mapping)
        abroad_see_image(&collector->abroad, event->pid, mapping->source->image);
}

static void add_news(struct collector *collector, const struct event *event)
{
    struct tracker *tracker = &collector->tracker;
    bool is_tracked = tracker_is_in_use(tracker) && !collector->filled_ns;
    collector->is_awaiting_exec &= event->kind == EVENT_GAP && !event->gap.may_hide_mappings;
    if (is_tracked && event->kind == EVENT_EXEC)
        tracker_prepare_exec(tracker, event);
    if (event->kind == EVENT_EXEC)
        counter_see_exec(collector->counter, event);
    tasks_apply(&collector->tasks, event);
    if (event->kind == EVENT_MAP && !event->map.is_data)
        look_abroad(collector, event);
    if (event->kind == EVENT_FORK)
        roots_inherit(&collector->catalog.roots, event);
    if (is_tracked)
        tracker_follow(tracker, event);
}

void collector_handle(void *context, const struct event *event)
{
    struct collector *collector = context;
    uint64_t limit = collector->profile->run.max_events;
    if (limit && !collector->filled_ns &&
        collector->sample_count + collector->tracker.event_count + MOST_SPANS_OF_EVENT > limit)
        collector->filled_ns = event->time_ns;
    collector->latest_ns = collector->jit.event_ns = event->time_ns;
    bool is_being_patched = collector->counter && event->time_ns < collector->origin_ns;
    if (event->kind < EVENT_SAMPLE)
        add_news(collector, event);
    else if (!collector->is_awaiting_exec && !is_being_patched && !collector->filled_ns)
        add_work(collector, event);
}

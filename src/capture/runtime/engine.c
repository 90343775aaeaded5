#include "capture/runtime/engine.h"

#include "base/clock.h"
#include "capture/collector.h"
#include "capture/machine.h"
#include "capture/runtime/door.h"
#include "capture/runtime/library.h"
#include "capture/runtime/reach.h"
#include "capture/runtime/rings.h"
#include "model/engines.h"

#define STEP_NS (10 * NS_PER_MS)

struct preload_engine {
    struct engine engine;
    struct runtime_library library;
    struct segment segment;
    struct door *door;
    struct collector *collector; // NULL until it is bound, as are the next four
    struct ledger ledger;
    struct code_base code_base;
    struct traced_programs programs;
    struct ring_set rings;
    uint64_t damaged;
    struct shared_counts counts;
};

static struct preload_engine *state_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct preload_engine, engine);
}

static void close_engine(struct engine *engine)
{
    struct preload_engine *preload = state_of(engine);
    door_close(preload->door);
    segment_close(&preload->segment);
    runtime_library_close(&preload->library);
    if (preload->collector) {
        ring_set_deinit(&preload->rings);
        programs_deinit(&preload->programs);
        code_base_deinit(&preload->code_base);
        ledger_deinit(&preload->ledger);
    }
    free(preload);
}

// Ours comes first, so that it stands in front of an allocator that the user preloads. That of a
// recorder which traces this one goes.
static void set_environment(const struct preload_engine *preload, struct launch *launch)
{
    const char *outer_setting = getenv(RUNTIME_VARIABLE);
    const char *outer = outer_setting ? strchr(outer_setting, '/') : NULL;
    AUTO_FREE char *others = memory_copy_string(getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : "");
    AUTO_BUFFER struct buffer list = {0};
    buffer_append_string(&list, preload->library.path);
    for (char *rest = others, *library; (library = strtok_r(rest, ": ", &rest));)
        if (!outer || strcmp(library, outer) != 0)
            buffer_format(&list, ":%s", library);
    launch_set_variable(launch, "LD_PRELOAD", buffer_text(&list));
    AUTO_FREE char *door = door_describe(preload->door);
    AUTO_FREE char *setting = memory_format("%s:%s", door, preload->library.path);
    launch_set_variable(launch, RUNTIME_VARIABLE, setting);
}

static struct error *start(struct preload_engine *preload, const struct engine_request *request)
{
    struct launch *launch = request->launch;
    TRY(reach_check(request->target, launch));
    TRY(runtime_library_open(launch->user, &preload->library));
    TRY(segment_open(request->sample_bytes, &preload->segment));
    TRY(door_open(preload->segment.descriptor, &preload->door));
    set_environment(preload, launch);
    reach_note_command(preload->segment.shared, (uint32_t)launch->pid, launch->command[0]);
    preload->segment.shared->recorder.state =
        request->starts_at_exec ? RUNTIME_RECORDING : RUNTIME_NOT_YET;
    return NULL;
}

static struct error *open_engine(const struct engine_request *request, struct run *run,
                                 struct engine **engine)
{
    struct preload_engine *preload = ALLOCATE(struct preload_engine, 1);
    preload->engine = (struct engine){&preload_engine_type, NS_PER_SECOND / ENGINE_DEFAULT_HZ};
    preload->library.descriptor = preload->segment.descriptor = -1;
    preload->ledger.sample_bytes = request->sample_bytes;
    preload->programs.target = request->target;
    preload->programs.expects_all_blocks = request->starts_at_exec && !request->sample_bytes;
    struct error *error = start(preload, request);
    if (error) {
        close_engine(&preload->engine);
        return error;
    }
    AUTO_ARRAY uint32_t *cpus = machine_cpus();
    run->cpu_count = arrlenu(cpus);
    run->frequency_hz = 0;
    *engine = &preload->engine;
    return NULL;
}

static void bind_engine(struct engine *engine, struct collector *collector)
{
    struct preload_engine *preload = state_of(engine);
    preload->collector = collector;
    preload->ledger.profile = collector->profile;
    preload->ledger.writer = collector->tasks.writer;
    ledger_init(&preload->ledger);
    preload->code_base = (struct code_base){
        &collector->stacker, &preload->segment.shared->recorder.rules, preload->segment.inode};
    code_base_init(&preload->code_base);
    preload->programs.ranks = &collector->tasks.ranks;
    preload->programs.ledger = &preload->ledger;
    preload->programs.code_base = &preload->code_base;
    programs_init(&preload->programs);
    preload->rings.segment = &preload->segment;
    preload->rings.programs = &preload->programs;
    ring_set_init(&preload->rings);
}

static void run_round(struct preload_engine *preload)
{
    struct collector *collector = preload->collector;
    uint64_t limit = collector->profile->run.max_events;
    struct round round = {.most_events = limit ? limit : UINT64_MAX};
    ring_set_run_round(&preload->rings, collector->origin_ns, &round);
    preload->damaged += round.damaged;
    collector->heap_event_count = preload->ledger.event_count;
    if (preload->ledger.event_count >= round.most_events && !collector->filled_ns)
        collector->filled_ns = collector->origin_ns + preload->ledger.last_ns;
}

static void set_sampling(struct engine *engine, bool is_on)
{
    struct preload_engine *preload = state_of(engine);
    if (!is_on)
        run_round(preload);
    preload->programs.expects_all_blocks = false;
    preload->segment.shared->recorder.state = is_on ? RUNTIME_RECORDING : RUNTIME_PAUSED;
}

// The command waits for answers, so this takes the recorder's whole step, and sleeps in its place.
static void drain(struct engine *engine, bool is_thorough, UNUSED event_handler *handler,
                  UNUSED void *context)
{
    struct preload_engine *preload = state_of(engine);
    struct runtime_shared *shared = preload->segment.shared;
    uint64_t until_ns = is_thorough ? 0 : clock_now_ns() + STEP_NS;
    for (bool is_last = false; !is_last;) {
        uint32_t rung = shared->doorbell;
        is_last = clock_now_ns() >= until_ns;
        if (ring_set_answer(&preload->rings) || atomic_exchange(&shared->has_backlog, false) ||
            is_last)
            run_round(preload);
        if (!is_last)
            segment_wait(&preload->segment, rung, until_ns);
    }
    reach_count_untraced(shared, false, &preload->collector->profile->run);
}

static struct engine_totals read_totals(struct engine *engine)
{
    struct preload_engine *preload = state_of(engine);
    const struct runtime_shared *shared = preload->segment.shared;
    struct shared_counts *counts = &preload->counts;
    shared_counts_update(counts, (struct shared_counts){shared->lost, shared->held_ns},
                         preload->collector->origin_ns);
    preload->collector->profile->run.held_ns = counts->held_ns;
    return (struct engine_totals){.lost = counts->lost + counts->is_overwritten + preload->damaged};
}

static size_t finish(struct engine *engine)
{
    struct preload_engine *preload = state_of(engine);
    run_round(preload);
    reach_count_untraced(preload->segment.shared, true, &preload->collector->profile->run);
    return preload->collector->filled_ns ? 0 : arrlenu(preload->programs.all);
}

static void renew(struct engine *engine, const struct profile *old)
{
    struct preload_engine *preload = state_of(engine);
    map_deinit(&preload->ledger.variants);
    programs_renew(&preload->programs, old);
    array_each (reader, preload->rings.readers)
        record_source_renew(&(*reader)->source, old);
}

static thread_id find_thread(struct engine *engine, uint32_t pid, uint32_t tid)
{
    return programs_find_thread(&state_of(engine)->programs, pid, tid);
}

const struct engine_type preload_engine_type = {
    .name = ENGINE_PRELOAD,
    .open = open_engine,
    .set_sampling = set_sampling,
    .drain = drain,
    .totals = read_totals,
    .close = close_engine,
    .bind = bind_engine,
    .finish = finish,
    .renew = renew,
    .find_thread = find_thread,
    .waits_out_step = true,
    .needs_no_tasks = true,
};

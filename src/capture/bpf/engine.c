#include "capture/bpf/engine.h"

#include "base/clock.h"
#include "capture/bpf/programs.h"
#include "capture/bpf/records.h"
#include "capture/bpf/ring.h"
#include "capture/clocks.h"
#include "capture/perf/engine.h"
#include "model/engines.h"

struct bpf_engine {
    struct engine engine;
    struct programs programs;
    struct engine *perf; // the timers, and the news of mappings and threads
    struct record_ring ring;
    struct record_decoder decoder;
    struct tracer_listed *threads;
    struct map thread_rows;
    bool is_on;
    uint32_t reported_lost;
    uint64_t last_record_ns;
    uint64_t clock_offset_ns; // from the kernel's stamps to our clock, modulo 2^64

    // While draining.
    event_handler *handler;
    void *context;
};

static struct bpf_engine *state_of(struct engine *engine)
{
    return CONTAINER_OF(engine, struct bpf_engine, engine);
}

static void close_engine(struct engine *engine)
{
    struct bpf_engine *bpf = state_of(engine);
    if (bpf->perf)
        bpf->perf->type->close(bpf->perf);
    record_ring_close(&bpf->ring);
    programs_close(&bpf->programs);
    record_decoder_deinit(&bpf->decoder);
    arrfree(bpf->threads);
    map_deinit(&bpf->thread_rows);
    free(bpf);
}

static struct error *start(struct bpf_engine *bpf, const struct engine_request *request,
                           struct run *run)
{
    bpf->clock_offset_ns = (uint64_t)clocks_namespace_offset_ns();
    TRY(programs_open(request, &bpf->programs));
    TRY(record_ring_open(&bpf->ring, programs_ring(&bpf->programs), bpf->programs.ring_bytes));
    struct event_programs programs = programs_for_events(&bpf->programs);
    TRY(perf_engine_open_under(request, &programs, run, &bpf->perf));
    bpf->engine.period_ns = bpf->perf->period_ns;
    bpf->decoder.table = programs_rule_table(&bpf->programs);
    bpf->decoder.own_code = programs_find_code(&bpf->programs);
    run->stack_copy_bytes = TRACER_MAX_COPY_BYTES;
    run->ring_bytes = bpf->programs.ring_bytes / run->cpu_count;
    programs_set_on(&bpf->programs, bpf->is_on = request->starts_at_exec);
    return NULL;
}

static struct error *open_engine(const struct engine_request *request, struct run *run,
                                 struct engine **engine)
{
    struct bpf_engine *bpf = ALLOCATE(struct bpf_engine, 1);
    bpf->engine = (struct engine){&bpf_engine_type, .sees_calls = true};
    struct error *error = start(bpf, request, run);
    if (error)
        close_engine(&bpf->engine);
    else
        *engine = &bpf->engine;
    return error;
}

static void set_sampling(struct engine *engine, bool is_on)
{
    struct bpf_engine *bpf = state_of(engine);
    // No event may come from a thread or a mapping that perf events cannot tell of.
    if (is_on)
        bpf->perf->type->set_sampling(bpf->perf, true);
    programs_set_on(&bpf->programs, bpf->is_on = is_on);
    if (!is_on) {
        bpf->perf->type->set_sampling(bpf->perf, false);
        return;
    }
    arrfree(bpf->threads);
    map_deinit(&bpf->thread_rows);
    bpf->threads = programs_list_threads(&bpf->programs);
    array_each (thread, bpf->threads)
        map_put_pointer(&bpf->thread_rows, thread->tid, thread);
}

static bool recall_registers(struct engine *engine, uint32_t tid, struct registers *registers)
{
    const struct tracer_listed *thread = map_get_pointer(&state_of(engine)->thread_rows, tid);
    if (thread)
        *registers = registers_of_task(&thread->registers);
    return thread != NULL;
}

// The counts in records from different CPUs can be a little out of order.
static void report_loss(struct bpf_engine *bpf, uint32_t lost, uint64_t time_ns)
{
    int32_t count = (int32_t)(lost - bpf->reported_lost);
    if (count > 0) {
        bpf->reported_lost = lost;
        bpf->handler(bpf->context, &(struct event){EVENT_GAP, .time_ns = time_ns,
                                                   .gap = {MINIMUM(bpf->last_record_ns, time_ns),
                                                           (uint64_t)count}});
    }
    bpf->last_record_ns = time_ns;
}

static void hand_over_before(struct bpf_engine *bpf, uint64_t time_ns)
{
    for (struct bytes record; (record = record_ring_peek(&bpf->ring)).size;
         record_ring_consume(&bpf->ring, record)) {
        const struct tracer_head *head = (const struct tracer_head *)record.data;
        if (head->kind == TRACER_PIECE) {
            record_decoder_add_piece(&bpf->decoder, (const struct tracer_piece *)record.data);
            continue;
        }
        uint64_t record_ns = head->time_ns + bpf->clock_offset_ns;
        if (record_ns >= time_ns)
            return;
        report_loss(bpf, head->lost, record_ns);
        struct event event;
        record_decoder_read(&bpf->decoder, record, &event);
        event.time_ns = record_ns;
        if (event.kind == EVENT_INTERRUPT)
            event.body.interrupt.start_ns += bpf->clock_offset_ns;
        bpf->handler(bpf->context, &event);
    }
}

// An event_handler.
static void merge(void *context, const struct event *event)
{
    struct bpf_engine *bpf = context;
    hand_over_before(bpf, event->time_ns);
    bpf->handler(bpf->context, event);
}

// A record must come after the mapping that it lies in, so every drain is thorough.
static void drain(struct engine *engine, UNUSED bool is_thorough, event_handler *handler,
                  void *context)
{
    struct bpf_engine *bpf = state_of(engine);
    bpf->handler = handler;
    bpf->context = context;
    uint64_t horizon_ns = clock_now_ns();
    bpf->perf->type->drain(bpf->perf, true, merge, bpf);
    hand_over_before(bpf, horizon_ns);
    if (!bpf->is_on)
        report_loss(bpf, (uint32_t)programs_count_lost(&bpf->programs), horizon_ns);
}

static struct engine_totals read_totals(struct engine *engine)
{
    struct bpf_engine *bpf = state_of(engine);
    struct engine_totals totals = bpf->perf->type->totals(bpf->perf);
    totals.lost += programs_count_lost(&bpf->programs) + programs_count_skipped(&bpf->programs);
    for (size_t i = 0; i < MOST_SAMPLED_EVENTS; i++)
        totals.counted[i].lost += programs_count_lost_samples(&bpf->programs, i + 1);
    return totals;
}

static struct error *aim_watchpoints(struct engine *engine)
{
    struct engine *perf = state_of(engine)->perf;
    return perf->type->aim_watchpoints(perf);
}

const struct engine_type bpf_engine_type = {
    ENGINE_BPF,  open_engine,  set_sampling,     drain,
    read_totals, close_engine, recall_registers, .aim_watchpoints = aim_watchpoints,
};

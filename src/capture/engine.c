#include "capture/engine.h"

#include "base/buffer.h"
#include "base/suggest.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/programs.h"
#include "capture/perf/access.h"
#include "capture/perf/engine.h"
#include "capture/perf/ring.h"
#include "capture/perf/task_filter.h"
#include "capture/ptrace/engine.h"
#include "capture/ptrace/fill_in.h"
#include "capture/runtime/engine.h"

const struct engine_type *const engine_types[] = {
#if DOGFISH_BPF
    &bpf_engine_type,
#endif
    &perf_engine_type,
    &ptrace_engine_type,
};
const size_t engine_type_count = COUNT_OF(engine_types);

void engine_spares_deinit(struct engine_spares *spares)
{
#if DOGFISH_BPF
    programs_unload(spares->tracer, spares->links);
#endif
    task_filter_close(spares->filter);
}

bool engine_expects_bursts(const struct engine_request *request)
{
    array_each (event, request->events)
        if (!event->counting.is_time)
            return true;
    return request->preset->traces_system;
}

struct error *engine_choose(const char *name, const struct engine_type **type)
{
    AUTO_BUFFER struct buffer choices = {0};
    struct suggestion suggestion = {.typed = name};
    suggestion_offer(&suggestion, "auto");
    for (size_t i = 0; i < engine_type_count; i++) {
        *type = engine_types[i];
        if (strcasecmp(name, engine_types[i]->name) == 0)
            return NULL;
        suggestion_offer(&suggestion, engine_types[i]->name);
        buffer_format(&choices, ", %s", engine_types[i]->name);
    }
    *type = NULL;
    if (strcasecmp(name, "auto") == 0)
        return NULL;
    AUTO_FREE char *remedy = memory_format("Choose from: auto%s.", buffer_text(&choices));
    return suggestion_advise(&suggestion, error_usage("this build has no engine '%s'", name),
                             remedy);
}

// What the request asks for that only perf events can do, in words; or NULL.
static const char *find_need_of_perf(const struct engine_request *request)
{
    return request->target->kind == RUN_MACHINE ? "record the whole machine"
           : request->events                    ? "sample on events"
                                                : NULL;
}

static struct error *open_type(const struct engine_type *type, const struct engine_request *request,
                               struct run *run, struct engine **engine)
{
    const char *need = type->needs_no_perf_events ? find_need_of_perf(request) : NULL;
    if (need)
        return error_advise(error_usage("the %s engine cannot %s", type->name, need),
                            "That takes perf events: leave --engine out.");
    TRY(type->open(request, run, engine));
    run->engine = memory_copy_string(type->name);
    return NULL;
}

// Of the engines that need perf events, or of those that do not.
static struct error *open_first(bool needs_no_perf_events, const struct engine_request *request,
                                struct run *run, struct engine **engine)
{
    struct error *error = error_new("this build has no other");
    for (size_t i = 0; error && i < engine_type_count; i++) {
        if (engine_types[i]->needs_no_perf_events != needs_no_perf_events)
            continue;
        error_free(error);
        error = open_type(engine_types[i], request, run, engine);
    }
    return error;
}

// Where perf events work, their refusal of one target is for the user to hear, and no reason to
// take a slower engine. Only a job is too dear to lose for want of locked memory.
static struct error *open_best(const struct engine_request *request, bool needs_perf_events,
                               struct run *run, struct engine **engine)
{
    if (!run->lacks_perf_events) {
        struct error *refusal = open_first(false, request, run, engine);
        if (!refusal)
            fill_in_open(request, run, engine);
        if (!refusal || needs_perf_events || !request->local_ranks || !rings_lacked_memory(refusal))
            return refusal;
        error_free(refusal);
        run->unwatched_cpus = run->cpu_count;
    }
    return open_first(true, request, run, engine);
}

// Takes over both.
static struct error *join_refusals(struct error *perf, struct error *other)
{
    struct error *both = error_new("no engine can record: %s; and %s", perf->cause, other->cause);
    if (!other->remedy || strcmp(perf->remedy, other->remedy) == 0)
        error_advise(both, "%s", perf->remedy);
    else
        error_advise(both, "Either will do. For perf events: %s For ptrace: %s", perf->remedy,
                     other->remedy);
    error_free(perf);
    error_free(other);
    return both;
}

struct error *engine_open(const struct engine_type *type, const struct engine_request *request,
                          struct run *run, struct engine **engine)
{
    if (request->preset->traces_malloc)
        return open_type(&preload_engine_type, request, run, engine);
    struct error *refusal = perf_check_allowed();
    run->lacks_perf_events = refusal != NULL;
    const char *need =
        request->preset->reads_counters ? "read counters" : find_need_of_perf(request);
    if (refusal && need)
        memory_replace_string(&refusal->cause,
                              memory_format("cannot %s: %s", need, refusal->cause));
    if (refusal && (need || (type && !type->needs_no_perf_events)))
        return refusal;
    struct error *error = type ? open_type(type, request, run, engine)
                               : open_best(request, need != NULL, run, engine);
    if (error && refusal && !type)
        return join_refusals(refusal, error);
    error_free(refusal);
    return error;
}

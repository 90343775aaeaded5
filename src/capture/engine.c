#include "capture/engine.h"

#include "base/buffer.h"
#include "base/suggest.h"
#include "capture/bpf/engine.h"
#include "capture/bpf/programs.h"
#include "capture/perf/engine.h"
#include "capture/perf/task_filter.h"
#include "capture/runtime/engine.h"

const struct engine_type *const engine_types[] = {
#if DOGFISH_BPF
    &bpf_engine_type,
#endif
    &perf_engine_type,
};
const size_t engine_type_count = COUNT_OF(engine_types);

void engine_spares_deinit(struct engine_spares *spares)
{
#if DOGFISH_BPF
    programs_unload(spares->tracer);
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

struct error *engine_open(const struct engine_type *type, const struct engine_request *request,
                          struct run *run, struct engine **engine)
{
    if (request->preset->traces_malloc) {
        run->engine = memory_copy_string(preload_engine_type.name);
        return preload_engine_type.open(request, run, engine);
    }
    struct error *error = NULL;
    for (size_t i = 0; i < engine_type_count; i++) {
        if (type && type != engine_types[i])
            continue;
        error_free(error);
        error = engine_types[i]->open(request, run, engine);
        if (!error) {
            run->engine = memory_copy_string(engine_types[i]->name);
            break;
        }
    }
    return error;
}

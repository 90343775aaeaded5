#include "server/request.h"

#include "base/suggest.h"
#include "base/symbol_text.h"

const char *request_text(const struct request *request, const char *name)
{
    const char *value = NULL;
    array_each (parameter, request->parameters)
        value = strcmp(parameter->name, name) == 0 ? parameter->value : value;
    return value;
}

const char *request_word(const struct request *request, const char *name)
{
    const char *value = request_text(request, name);
    return value && *value ? value : NULL;
}

bool request_flag(const struct request *request, const char *name)
{
    const char *value = request_text(request, name);
    return value && strcmp(value, "0") != 0 && strcmp(value, "false") != 0;
}

struct error *request_blame(const char *name, struct error *error)
{
    if (error)
        memory_replace_string(&error->cause, memory_format("%s: %s", name, error->cause));
    return error;
}

struct error *request_number(const struct request *request, const char *name, uint64_t minimum,
                             uint64_t maximum, uint64_t *number)
{
    const char *value = request_word(request, name);
    return value ? request_blame(name, option_number(value, minimum, maximum, number)) : NULL;
}

struct error *request_choice(const struct request *request, const char *name,
                             const char *const *choices, size_t count, size_t *choice)
{
    const char *value = request_word(request, name);
    return value ? suggest_choose(name, value, choices, count, sizeof *choices, choice) : NULL;
}

struct error *request_function(const struct request *request, function_id *function)
{
    uint64_t id = UINT64_MAX;
    TRY(request_number(request, "function", 0, request->index->by_function.count - 1, &id));
    *function = (function_id)id;
    return id == UINT64_MAX ? error_usage("this needs `function`, the id of a row") : NULL;
}

bool *request_matches(const struct request *request)
{
    const char *search = request_word(request, "search");
    if (!search)
        return NULL;
    bool *matches = ALLOCATE(bool, request->index->by_function.count);
    for (function_id id = 0; id < request->index->by_function.count; id++)
        matches[id] = symbol_holds(request->index->function_names[id], search);
    return matches;
}

struct error *request_types(const struct request *request, unsigned *types)
{
    const char *list = request_word(request, "type");
    *types = list ? 0 : EVENT_ALL_TYPES;
    return list ? events_parse_types(list, types) : NULL;
}

struct error *request_window(const struct request *request, struct window *window)
{
    enum { USUAL_PIXELS = 1000, MOST_PIXELS = 8192 };
    // The bound keeps the widest cell and label from overflowing.
    const uint64_t latest_ns = FILTER_NEVER_NS / 64;
    uint64_t pixels = USUAL_PIXELS;
    *window = (struct window){.to_ns = MAXIMUM(events_end_ns(request->index->profile), 1U)};
    TRY(request_number(request, "start", 0, latest_ns, &window->from_ns));
    TRY(request_number(request, "end", 1, latest_ns, &window->to_ns));
    TRY(request_number(request, "pixels", 1, MOST_PIXELS, &pixels));
    window->to_ns = MINIMUM(window->to_ns, latest_ns);
    if (window->to_ns <= window->from_ns)
        return error_usage("`end` must come after `start`");
    window->cell_ns = (window->to_ns - window->from_ns + pixels - 1) / pixels;
    return NULL;
}

char *request_key(const struct request *request, const char *ignored)
{
    struct buffer key = {0};
    array_each (parameter, request->parameters) {
        AUTO_FREE char *spaced = memory_format(" %s ", parameter->name);
        if (!strstr(ignored, spaced))
            buffer_format(&key, "%s%zu %s", spaced, strlen(parameter->value), parameter->value);
    }
    return buffer_take_text(&key);
}

void request_write_scale(const struct request *request)
{
    json_text(request->json, "metric", request->analysis->metric.name);
    json_number(request->json, "ns_per_unit", request->analysis->metric.ns_per_unit);
    json_text(request->json, "unit", metric_unit_name(request->analysis->metric.unit));
    json_flag(request->json, "estimated",
              request->analysis->heap && request->analysis->heap->sample_bytes);
    json_number(request->json, "total", request->analysis->total);
}

void request_write_whereabouts(const struct profile *profile, const struct process *process,
                               struct json *json)
{
    if (arrlenu(profile->cluster.hosts) > 1)
        json_text(json, "host", profile->cluster.hosts[process->host].name);
    if (process->has_rank)
        json_number(json, "rank", process->rank);
}

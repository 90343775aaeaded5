#include "server/live.h"

#include "base/file.h"
#include "views/table.h"

enum { SHOWN_FUNCTIONS = 12 };

void live_init(struct live *live)
{
    *live = (struct live){.descriptor = -1};
    profile_init(&live->profile);
}

void live_deinit(struct live *live)
{
    store_reader_destroy(live->reader);
    file_close(&live->descriptor);
    live_weights_deinit(&live->weights);
    profile_deinit(&live->profile);
}

// The event that functions are ranked by, or NULL for time.
static const struct series *find_ranked_event(const struct profile *profile)
{
    return !profile->series || profile_samples_time(profile)
               ? NULL
               : profile_find_series(profile, SERIES_COUNTED);
}

void live_catch_up(struct live *live, const char *path)
{
    struct profile *profile = &live->profile;
    if (!live->reader) {
        file_close(&live->descriptor);
        live->descriptor = file_open_regular(path, &(struct stat){0});
        error_free(store_reader_create(live->descriptor, path, profile, &live->reader));
    }
    if (!live->reader)
        return;
    store_reader_catch_up(live->reader);
    live_weights_rename(&live->weights, profile);
    const struct series *event = find_ranked_event(profile);
    const struct series *ranked = event ? event : profile->series;
    for (size_t row = 0; row < (event ? series_count(event) : profile_sample_count(profile)); row++)
        live_weights_add(&live->weights, profile,
                         (struct live_event){ranked->stack[row], ranked->thread[row],
                                             ranked->time_ns[row], event ? event->value[row] : 1});
    if (profile->heaps)
        live_heap_catch_up(&live->heap, profile, &live->weights);
    live->samples += event ? series_event_count(event) : profile_sample_count(profile);
    live->events = live->dropped + profile_event_count(profile);
    array_each (series, profile->series)
        series_set_count(series, 0);
    live->dropped = live->events - profile_event_count(profile);
    zones_drop_marks(&profile->zones);
    names_drop_code(&profile->names);
}

void live_finish(struct live *live)
{
    array_each (heap, live->profile.heaps) {
        packed_deinit(&heap->origin);
        packed_deinit(&heap->size);
        packed_deinit(&heap->end_origin);
    }
}

static struct ranked *rank_functions(const struct live *live)
{
    const struct names *names = &live->profile.names;
    AUTO_FREE uint64_t *weights = live_weights_by_function(&live->weights, &live->profile);
    struct ranked *ranking = NULL;
    for (function_id id = 0; id < arrlenu(names->functions); id++)
        if (weights[id])
            arrput(ranking, ((struct ranked){id, weights[id]}));
    table_rank(&(struct table){0}, ranking, SHOWN_FUNCTIONS);
    return ranking;
}

static void write_heap(const struct live *live, struct json *json)
{
    const struct heap *heap = &live->profile.heaps[HEAP_MALLOC];
    json_open(json, "heap", '{');
    json_number(json, "live_bytes", heap->live_bytes);
    json_number(json, "peak_bytes", heap->peak_bytes);
    json_number(json, "allocations", live->heap.allocations);
    json_number(json, "bytes", live->heap.bytes);
    json_flag(json, "estimated", heap->sample_bytes);
    json_close(json, '}');
}

void live_write_json(const struct live *live, struct json *json)
{
    const struct profile *profile = &live->profile;
    json_number(json, "samples", live->samples);
    json_number(json, "events", live->events);
    json_number(json, "lost", profile->run.lost);
    json_number(json, "recorded_ns", profile->run.recorded_ns);
    json_flag(json, "has_sums", profile_has_sums(profile));
    const struct series *event = find_ranked_event(profile);
    if (event) {
        json_open(json, "event", '{');
        json_text(json, "name", event->name);
        json_number(json, "total", event->weight);
        json_close(json, '}');
    }
    if (profile->heaps)
        write_heap(live, json);
    AUTO_ARRAY struct ranked *ranking = rank_functions(live);
    json_open(json, "functions", '[');
    array_each (ranked, ranking) {
        const struct function *function = &profile->names.functions[ranked->key];
        const struct module *module = &profile->modules[function->module];
        json_open(json, NULL, '{');
        json_number(json, "id", ranked->key);
        json_text(json, "name", names_text(&profile->names, function->name));
        json_text(json, "module", module_name(module));
        json_flag(json, "kernel", module->kind == MODULE_KERNEL);
        json_number(json, "self", ranked->first);
        json_close(json, '}');
    }
    json_close(json, ']');
}

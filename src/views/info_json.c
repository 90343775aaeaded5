// The facts of info.c, as JSON.
#include "base/array.h"
#include "views/cluster_words.h"
#include "views/counted.h"
#include "views/headline.h"
#include "views/info.h"

static void write_types_json(const struct profile *profile, struct json *json)
{
    struct event_numbers numbers = events_number(profile);
    json_open(json, "events", '{');
    for (size_t type = 0; type < EVENT_TYPE_COUNT; type++)
        if (numbers.series[type])
            json_number(json, event_types[type].name, info_count_of_type(&numbers, type));
    if (profile->heaps) {
        struct block_events blocks = info_count_block_events(profile);
        json_number(json, "alloc", blocks.starts);
        json_number(json, "free", blocks.ends);
    }
    json_close(json, '}');
}

static void write_run_json(const struct run *run, struct json *json)
{
    static const char *const targets[] = {"launched", "attached", "machine"};
    for (const struct run_field *field = run_fields; field < run_fields + run_field_count;
         field++) {
        if (field->offset == offsetof(struct run, target))
            json_text(json, field->key,
                      run->target < COUNT_OF(targets) ? targets[run->target] : NULL);
        else if (field->type == RUN_TEXT)
            json_text(json, field->key, *run_text(run, field));
        else if (field->type == RUN_SIGNED)
            json_signed(json, field->key, (int64_t)*run_number(run, field));
        else if (field->type == RUN_FLAG)
            json_flag(json, field->key, *run_number(run, field));
        else
            json_number(json, field->key, *run_number(run, field));
    }
}

void info_write_json(const struct recording *recording, const struct notice *notices,
                     struct json *json)
{
    const struct profile *profile = &recording->profile;
    json_text(json, "file", recording->path);
    json_number(json, "file_bytes", profile->file_bytes);
    json_number(json, "samples", profile_event_count(profile));
    write_types_json(profile, json);
    counted_write_json(profile, json);
    json_number(json, "truncated", recording->index.truncated_count);
    json_number(json, "sampled_ns", headline_sampled_ns(profile));
    json_number(json, "sample_bytes", profile->heaps ? profile->heaps->sample_bytes : 0);
    write_run_json(&profile->run, json);
    cluster_words_write_json(profile, json);
    json_number(json, "runs", repeats_count(profile));
    json_number(json, "zones", profile->zones.spans.count);
    json_number(json, "frames", arrlenu(profile->zones.laps));
    json_number(json, "values", arrlenu(profile->zones.values));
    json_flag(json, "knows_times", !profile_has_sums(profile));
    json_flag(json, "knows_threads", !profile->lacks_threads);
    json_flag(json, "knows_code", !profile->is_only_names);
    json_flag(json, "knows_losses", profile_tells_losses(profile));
    json_number(json, "processes", arrlenu(profile->processes) - 1);
    json_number(json, "threads", arrlenu(profile->threads) - 1);
    json_number(json, "stacks", arrlenu(profile->stacks) - 1);
    json_number(json, "stack_nodes", arrlenu(profile->nodes) - 1);
    json_number(json, "functions_with_code", arrlenu(profile->names.codes));
    json_open(json, "modules", '[');
    for (size_t id = 1; id < arrlenu(profile->modules); id++) {
        const struct module *module = &profile->modules[id];
        json_open(json, NULL, '{');
        json_text(json, "path", module->path);
        json_text(json, "build_id",
                  module->build_id.size ? build_id_hex(&module->build_id).text : NULL);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "sources", '[');
    array_each (source, profile->names.sources)
        json_text(json, NULL, names_text(&profile->names, source->file));
    json_close(json, ']');
    render_notices_json(notices, json);
}

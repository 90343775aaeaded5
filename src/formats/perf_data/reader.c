// Reads what `perf record` writes, to a file or to a pipe. docs/foreign.md says what is made of it.
#include "base/file.h"
#include "capture/accesses/observer.h"
#include "capture/perf/registers.h"
#include "formats/foreign.h"
#include "formats/perf_data/counters.h"
#include "formats/perf_data/facts.h"
#include "formats/perf_data/hot_frames.h"
#include "formats/perf_data/maps.h"

struct perf_reader {
    struct modules modules;
    struct processes processes;
    struct stacks stacks;
    struct branches branches;
    struct counters counters;
    struct access_observer observer;
    uint64_t strays;
};

static void observe_accesses(struct perf_reader *reader, const struct recorded_sample *sample)
{
    uint64_t wanted = perf_register_mask();
    if (sample->mode != PERF_RECORD_MISC_USER || !sample->fields.registers.size ||
        (sample->format->register_mask & wanted) != wanted ||
        !description_is_native(reader->modules.description))
        return;
    struct sample_event event = {0};
    record_decode_user_stack(&sample->fields, sample->format, &event);
    access_observer_add(&reader->observer, sample->space, sample->fields.identity.tid,
                        &event.user.registers);
}

static enum stream_end add_sample(struct perf_reader *reader, struct bytes record,
                                  const struct record_source *source, unsigned mode)
{
    const struct description *description = reader->modules.description;
    struct recorded_sample sample = {
        .attributes = &description->events[source - description->sources.items].attributes,
        .format = &source->format,
        .mode = mode,
    };
    const struct series *series = counters_series(&reader->counters, source);
    if (!series || !record_parse_sample(record, &source->format, &sample.fields)) {
        reader->strays++;
        return STREAM_WHOLE;
    }
    struct recorded_thread *thread =
        processes_find(&reader->processes, sample.fields.identity.pid, sample.fields.identity.tid);
    sample.space = &thread->program->space;
    if (sample.fields.branches.size && !branches_add(&reader->branches, &sample, series->name))
        return STREAM_TOO_LARGE;
    stack_id stack = stacks_add(&reader->stacks, &sample);
    observe_accesses(reader, &sample);
    reader->strays += !counters_add_sample(&reader->counters, source, &sample.fields, stack,
                                           processes_row(&reader->processes, thread));
    return STREAM_WHOLE;
}

static enum stream_end add_record(void *context, struct bytes record,
                                  const struct record_source *source)
{
    struct perf_reader *reader = context;
    struct perf_event_header header = record_header(record, source->format.is_swapped);
    unsigned mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
    if (header.type == PERF_RECORD_SAMPLE)
        return add_sample(reader, record, source, mode);
    counters_add_record(&reader->counters, source, record);
    struct event event;
    if (mode >= PERF_RECORD_MISC_GUEST_KERNEL ||
        !record_decode_news(record, &source->format, &event))
        return STREAM_WHOLE;
    if (event.kind == EVENT_MAP && mode == PERF_RECORD_MISC_KERNEL) {
        modules_map_kernel(&reader->modules, &event);
        return arrlenu(reader->modules.kernel_space.mappings) < MOST_MAPPINGS_OF_SPACE
                   ? STREAM_WHOLE
                   : STREAM_TOO_LARGE;
    }
    return processes_apply(&reader->processes, &event) ? STREAM_WHOLE : STREAM_TOO_LARGE;
}

static void keep_hot_code(struct symbolizer *symbolizer, const struct profile *profile)
{
    AUTO_FREE bool *is_hot = hot_frames_find(profile);
    bool has_any = false;
    for (frame_id frame = 1; frame < arrlenu(profile->frames); frame++) {
        has_any |= is_hot[frame];
        if (is_hot[frame])
            symbolizer_locate(symbolizer, profile->frames[frame]);
    }
    if (has_any)
        symbolizer_add_samples(symbolizer, profile);
}

static void give_names(struct perf_reader *reader, struct progress *progress)
{
    struct profile *profile = reader->modules.profile;
    struct symbolizer *symbolizer = modules_create_symbolizer(&reader->modules);
    progress_update(progress, "Reading debug info", 0, 0);
    symbolizer_prepare(symbolizer, profile->frames);
    branches_estimate_calls(&reader->branches, symbolizer, &reader->stacks.builder);
    size_t count = arrlenu(profile->frames);
    bool is_choosy = reader->modules.file->options->code == CODE_FOR_ADVICE &&
                     description_is_native(reader->modules.description);
    for (size_t i = arrlenu(profile->names.frame_locations); i < count; i++) {
        progress_update(progress, "Looking up names", i, count);
        struct frame frame = profile->frames[i];
        frame.is_only_named = is_choosy;
        location_id location = symbolizer_locate(symbolizer, frame);
        arrput(profile->names.frame_locations, location);
    }
    if (is_choosy)
        keep_hot_code(symbolizer, profile);
    else
        symbolizer_add_samples(symbolizer, profile);
    symbolizer_destroy(symbolizer);
}

static void deinit(struct perf_reader *reader)
{
    access_observer_deinit(&reader->observer);
    counters_deinit(&reader->counters);
    branches_deinit(&reader->branches);
    stacks_deinit(&reader->stacks);
    processes_deinit(&reader->processes);
    modules_deinit(&reader->modules);
}

static struct error *read_profile(const struct foreign_file *file, struct profile *profile)
{
    CLEANUP(description_deinit) struct description description;
    TRY(description_read(file->bytes, file->path, &description));
    CLEANUP(deinit)
    struct perf_reader reader = {
        .processes.modules = &reader.modules,
        .stacks = {&reader.modules, .builder.profile = profile},
        .branches.modules = &reader.modules,
    };
    modules_init(&reader.modules, &description, file, profile);
    counters_init(&reader.counters, &description, profile);
    struct stream_result result =
        stream_read(&description, file->options->progress, add_record, &reader);
    if (result.end == STREAM_TOO_LARGE)
        return error_advise(
            error_new("%s holds over 200 million records, or too many mappings or branches",
                      file->path),
            "Record for a shorter time, or at a lower rate (-F).");
    result.strays += reader.strays;
    counters_finish(&reader.counters);
    access_observer_report(&reader.observer, true, &profile->accesses);
    maps_name_code(&reader.processes, &reader.stacks.builder);
    give_names(&reader, file->options->progress);
    facts_describe_run(&reader.modules,
                       intern_text(&reader.processes.names, reader.processes.first_exec));
    facts_describe_ending(&reader.modules, result);
    facts_describe_stacks(&reader.stacks);
    facts_describe_calls(&reader.branches);
    return NULL;
}

const struct foreign_format perf_data_format = {"perf.data", description_recognizes, read_profile};

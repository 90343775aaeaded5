// Reads pprof's profile.proto, as Go and many other profilers write it.
#include "base/file.h"
#include "formats/foreign.h"
#include "formats/pprof/locations.h"
#include "formats/pprof/metrics.h"
#include "formats/supplement.h"

enum { PROGRESS_SAMPLES = 1 << 14, MAX_COMMENTS = 32, MAX_SAMPLE_BYTES = 1 << 24 };

// What a label tells. The format has no rule for that, so these are the keys that profilers use.
enum label_role { LABEL_OF_PROCESS, LABEL_OF_THREAD, LABEL_ROLE_COUNT };

static const char *const label_keys[LABEL_ROLE_COUNT][10] = {
    {"process", "pid", "process_id", "process.pid", "process_name", "execname"},
    {"thread", "tid", "thread_id", "thread id", "thread.id", "thread_name", "thread name",
     "thread.name", "thread_comm", "comm"},
};

struct identity {
    uint32_t number; // 0 if none is told
    struct bytes name;
};

struct sampler {
    struct pprof_tables *tables;
    struct importer *importer;
    struct pprof_metric *metrics;     // an array, by sample type
    struct pprof_location *locations; // an array, by row
    struct map roles;                 // by the index of a key: its role, plus 1
    struct intern_table numberless;   // names of threads and processes
    // Large files are those with labels, as of time or thread, whose samples repeat their stacks.
    struct intern_table paths; // the ids of a sample's locations, as varints
    stack_id *stacks;          // an array, by path; 0 until it is made
    // For the current sample: its path, and arrays.
    struct buffer path;
    uint64_t *ids;
    uint64_t *values;
    frame_id *frames;
};

static enum label_role role_of(struct sampler *sampler, uint64_t key)
{
    uint64_t *role = map_slot(&sampler->roles, key);
    if (*role)
        return (enum label_role)(*role - 1);
    *role = LABEL_ROLE_COUNT + 1;
    for (size_t i = 0; i < LABEL_ROLE_COUNT; i++)
        for (size_t j = 0; j < COUNT_OF(label_keys[i]) && label_keys[i][j]; j++)
            if (pprof_string_is(sampler->tables, key, label_keys[i][j]))
                *role = i + 1;
    return (enum label_role)(*role - 1);
}

// 0 unless it is all digits, and fits.
static uint32_t number_in(struct bytes text)
{
    uint64_t number = 0;
    for (size_t i = 0; i < text.size; i++) {
        number = number * 10 + text.data[i] - '0';
        if (text.data[i] < '0' || text.data[i] > '9' || number > UINT32_MAX)
            return 0;
    }
    return (uint32_t)number;
}

static void read_label(struct sampler *sampler, struct bytes message, struct identity *identities)
{
    struct pprof_numbers label = pprof_numbers(message);
    enum label_role role = role_of(sampler, label.of[PPROF_LABEL_KEY]);
    if (role == LABEL_ROLE_COUNT)
        return;
    struct identity *identity = &identities[role];
    struct bytes text = pprof_string(sampler->tables, label.of[PPROF_LABEL_TEXT]);
    if (label.of[PPROF_LABEL_NUMBER])
        identity->number = (uint32_t)label.of[PPROF_LABEL_NUMBER];
    if (text.size && (!identity->name.size || !number_in(text)))
        identity->name = text;
    if (!identity->number)
        identity->number = number_in(text); // some write ids as text
}

// What has only a name is numbered from 1.
static uint32_t number_of(struct sampler *sampler, struct identity identity)
{
    return identity.number
               ? identity.number
               : intern_bytes(&sampler->numberless, identity.name.data, identity.name.size);
}

static thread_id add_thread(struct sampler *sampler, const struct identity *identities)
{
    uint32_t pid = number_of(sampler, identities[LABEL_OF_PROCESS]);
    uint32_t tid = number_of(sampler, identities[LABEL_OF_THREAD]);
    thread_id thread = importer_thread(sampler->importer, pid, tid ? tid : pid);
    importer_name_thread(sampler->importer, thread,
                         identities[tid ? LABEL_OF_THREAD : LABEL_OF_PROCESS].name);
    const char *program = sampler->importer->profile->run.title;
    struct bytes name = identities[LABEL_OF_PROCESS].name;
    importer_name_process(sampler->importer, thread,
                          name.size || !program ? name : bytes_of_string(program));
    return thread;
}

// Frames are dropped only below the first that is not, or a stack could lose all of them.
static bool list_frames(struct sampler *sampler)
{
    array_clear(sampler->frames);
    bool has_kept = false;
    for (size_t i = arrlenu(sampler->ids); i-- > 0;) {
        uint64_t row = map_get(&sampler->tables->locations.by_id, sampler->ids[i]);
        if (!row)
            return false;
        struct pprof_location location = sampler->locations[row - 1];
        if (!has_kept || location.dropping != PPROF_DROPPED)
            arrput(sampler->frames, location.frame);
        if (has_kept && location.dropping != PPROF_KEPT)
            break;
        has_kept |= location.dropping == PPROF_KEPT;
    }
    return true;
}

static bool extend_path(struct buffer *path, const struct wire_field *field)
{
    if (field->type != WIRE_SIZED)
        buffer_varint(path, field->value);
    buffer_append(path, field->bytes.data, field->bytes.size);
    return !field->bytes.size || field->bytes.data[field->bytes.size - 1] < 0x80;
}

static stack_id *stack_of_path(struct sampler *sampler)
{
    uint32_t id = intern_bytes(&sampler->paths, sampler->path.data, sampler->path.size);
    while (arrlenu(sampler->stacks) <= id)
        arrput(sampler->stacks, 0);
    return &sampler->stacks[id];
}

// These two return NULL, or what is wrong with the sample.
static const char *add_values(struct sampler *sampler, stack_id *stack, thread_id thread)
{
    struct importer *importer = sampler->importer;
    const char *problem = NULL;
    for (size_t i = 0; i < arrlenu(sampler->values); i++) {
        uint64_t weight = sampler->values[i];
        importer->profile->run.negative_costs += (int64_t)weight < 0;
        if ((int64_t)weight <= 0)
            continue;
        if (!*stack)
            *stack = importer_stack(importer, sampler->frames, arrlenu(sampler->frames));
        if (__builtin_mul_overflow(weight, sampler->metrics[i].factor, &weight) ||
            !importer_add_sum(importer, sampler->metrics[i].series, *stack, thread, weight))
            problem = "a value takes its metric's sum past 2^63";
    }
    return problem;
}

static const char *read_sample(struct sampler *sampler, struct bytes bytes)
{
    struct identity identities[LABEL_ROLE_COUNT] = {0};
    sampler->path.size = 0;
    array_clear(sampler->ids);
    array_clear(sampler->values);
    if (bytes.size > MAX_SAMPLE_BYTES)
        return "it is larger than 16 MiB";
    struct reader message = reader_of(bytes);
    for (struct wire_field field; wire_next(&message, &field);) {
        if (field.number == PPROF_SAMPLE_LABEL)
            read_label(sampler, field.bytes, identities);
        else if (field.number < PPROF_SAMPLE_LABEL &&
                 !(field.number == PPROF_SAMPLE_VALUE
                       ? pprof_append_numbers(&field, &sampler->values)
                       : extend_path(&sampler->path, &field)))
            reader_fail(&message);
    }
    stack_id *stack = stack_of_path(sampler);
    struct wire_field path = {.type = WIRE_SIZED, .bytes = buffer_bytes(&sampler->path)};
    if (message.failed || (!*stack && !pprof_append_numbers(&path, &sampler->ids)))
        return "it is malformed";
    if (arrlenu(sampler->values) != arrlenu(sampler->metrics))
        return "it has not one value for each sample type";
    if (!*stack && !list_frames(sampler))
        return "one of its locations is missing";
    return add_values(sampler, stack, add_thread(sampler, identities));
}

static void read_samples(struct sampler *sampler)
{
    const struct foreign_file *file = sampler->importer->file;
    struct reader profile = reader_of(sampler->tables->file);
    uint64_t number = 0;
    for (struct wire_field field; !file->input->error && wire_next(&profile, &field);) {
        if (field.number != PPROF_SAMPLE)
            continue;
        if (++number % PROGRESS_SAMPLES == 0)
            progress_update(file->options->progress, "Reading", number,
                            sampler->tables->sample_count);
        const char *problem = read_sample(sampler, field.bytes);
        if (problem)
            input_reject(file->input, "sample", number, problem);
    }
}

static void name_unlabelled(struct profile *profile)
{
    for (thread_id id = 1; arrlenu(profile->threads) > 2 && id < arrlenu(profile->threads); id++)
        if (!profile->threads[id].tid)
            memory_replace_string(&profile->threads[id].name, memory_copy_string("[no label]"));
}

// pprof does not show those that start with '#' either.
static void read_comments(struct pprof_tables *tables, struct importer *importer)
{
    size_t count = 0;
    array_each (index, tables->comments) {
        struct bytes text = pprof_string(tables, *index);
        if (text.size && text.data[0] != '#' && count++ < MAX_COMMENTS)
            supplement_comment(importer->profile, text);
    }
    if (count > MAX_COMMENTS)
        importer_remark(importer, "comment",
                        memory_format("It has %zu more comments.", count - MAX_COMMENTS),
                        "`go tool pprof -comments FILE` shows them all.");
}

static void describe_run(struct pprof_tables *tables, struct run *run)
{
    const uint64_t *numbers = tables->numbers.of;
    run->started_unix_ns = numbers[PPROF_TIME_NS] <= INT64_MAX ? numbers[PPROF_TIME_NS] : 0;
    run->elapsed_ns = numbers[PPROF_DURATION_NS] <= INT64_MAX / 2 ? numbers[PPROF_DURATION_NS] : 0;
    if (!tables->mappings.rows)
        return;
    struct pprof_numbers program = pprof_numbers(*tables->mappings.rows);
    AUTO_FREE char *path = pprof_copy_string(tables, program.of[PPROF_MAPPING_FILE]);
    // A name in brackets, such as [unknown], is no program's.
    run->title =
        *file_base_name(path) && *path != '[' ? memory_copy_string(file_base_name(path)) : NULL;
}

static void sampler_deinit(struct sampler *sampler)
{
    arrfree(sampler->metrics);
    arrfree(sampler->locations);
    map_deinit(&sampler->roles);
    intern_deinit(&sampler->numberless);
    intern_deinit(&sampler->paths);
    arrfree(sampler->stacks);
    buffer_deinit(&sampler->path);
    arrfree(sampler->ids);
    arrfree(sampler->values);
    arrfree(sampler->frames);
}

static struct error *read_file(const struct foreign_file *file, struct profile *profile)
{
    CLEANUP(pprof_tables_deinit) struct pprof_tables tables;
    TRY(pprof_tables_init(&tables, file->bytes, file->path));
    CLEANUP(importer_deinit) struct importer importer = importer_make(file, profile);
    CLEANUP(sampler_deinit) struct sampler sampler = {&tables, &importer};
    describe_run(&tables, &profile->run);
    sampler.metrics = pprof_add_metrics(&tables, &importer);
    TRY(pprof_read_locations(&tables, &importer, &sampler.locations));
    read_samples(&sampler);
    name_unlabelled(profile);
    pprof_add_time(&tables, &importer);
    pprof_remark_on_period(&tables, &importer);
    read_comments(&tables, &importer);
    if (tables.lacks_strings)
        return pprof_damaged(file->path, "it refers to strings that it does not hold");
    supplement_sources(file, &profile->names);
    TRY(importer_finish(&importer, "pprof"));
    profile->lacks_threads = arrlenu(profile->threads) == 2 && !profile->threads[1].tid;
    return NULL;
}

const struct foreign_format pprof_format = {"pprof", pprof_recognizes, read_file};

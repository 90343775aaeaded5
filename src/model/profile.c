#include "model/profile.h"

#include <stdio.h>
#include <strings.h>

#include "base/array.h"
#include "base/file.h"

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    arrput(profile->modules, (struct module){.path = memory_copy_string("")});
    arrput(profile->frames, (struct frame){0});
    arrput(profile->nodes, (struct node){0});
    arrput(profile->stacks, 0);
    arrput(profile->processes, (struct process){.name = memory_copy_string("")});
    arrput(profile->threads, (struct thread){.name = memory_copy_string("")});
    arrput(profile->origins, (struct origin){0});
    arrput(profile->zones.names, (struct mark_name){0});
    names_init(&profile->names);
}

void profile_deinit(struct profile *profile)
{
    run_deinit(&profile->run);
    array_each (module, profile->modules)
        free(module->path);
    arrfree(profile->modules);
    arrfree(profile->frames);
    arrfree(profile->nodes);
    arrfree(profile->stacks);
    arrfree(profile->pauses);
    arrfree(profile->repeats);
    cluster_deinit(&profile->cluster);
    arrfree(profile->call_entries);
    arrfree(profile->call_counts);
    arrfree(profile->renames);
    array_each (process, profile->processes)
        free(process->name);
    arrfree(profile->processes);
    array_each (thread, profile->threads)
        free(thread->name);
    arrfree(profile->threads);
    array_each (series, profile->series)
        series_deinit(series);
    intern_deinit(&profile->details);
    arrfree(profile->series);
    array_each (heap, profile->heaps)
        heap_deinit(heap);
    arrfree(profile->heaps);
    arrfree(profile->origins);
    arrfree(profile->heap_events);
    zones_deinit(&profile->zones);
    readings_deinit(&profile->readings);
    access_table_deinit(&profile->accesses);
    names_deinit(&profile->names);
    free(profile->damage);
    array_each (remark, profile->remarks)
        free(remark->message);
    arrfree(profile->remarks);
    *profile = (struct profile){0};
}

size_t profile_count_renewable(const struct profile *profile)
{
    return arrlenu(profile->nodes) + arrlenu(profile->threads) + arrlenu(profile->origins) +
           arrlenu(profile->pauses) + intern_count(&profile->details);
}

#define SWAP(member)                                 \
    do {                                             \
        __typeof__(old->member) fresh = old->member; \
        old->member = profile->member;               \
        profile->member = fresh;                     \
    } while (0)

void profile_renew(struct profile *profile, struct profile *old)
{
    profile_init(old);
    SWAP(nodes);
    SWAP(stacks);
    SWAP(processes);
    SWAP(threads);
    SWAP(origins);
    SWAP(pauses);
    SWAP(details);
}

struct series *profile_add_series(struct profile *profile, const char *name, uint64_t period_ns)
{
    enum series_type type = profile->series ? series_type_of(name, period_ns) : SERIES_SAMPLES;
    arrput(profile->series, ((struct series){memory_copy_string(name), type, period_ns}));
    return &arrlast(profile->series);
}

size_t profile_add_counted(struct profile *profile, const char *name, struct counting counting)
{
    if (!profile->series)
        profile_add_series(profile, "", 0);
    arrput(profile->series,
           ((struct series){memory_copy_string(name), SERIES_COUNTED, .counting = counting}));
    return arrlenu(profile->series) - 1;
}

static bool adds_modifiers(const char *full, const char *name)
{
    size_t length = strlen(name);
    if (strncasecmp(full, name, length) != 0)
        return false;
    // perf keeps the terms that were typed in the name: `page-faults/period=1/`.
    return (full[length] == '/' && strchr(full + length, '=')) ||
           (full[length] == ':' && !full[length + 1 + strspn(full + length + 1, "ukhpPGHSDI")]);
}

const struct series *profile_find_counted(const struct profile *profile, const char *name)
{
    const struct series *modified = NULL;
    size_t count = 0;
    counted_each (series, profile) {
        if (strcasecmp(series->name, name) == 0 ||
            (series->spelling && strcasecmp(series->spelling, name) == 0))
            return series;
        if (adds_modifiers(series->name, name) && !count++)
            modified = series;
    }
    return count == 1 ? modified : NULL;
}

const struct series *profile_find_clock(const struct profile *profile)
{
    if (profile_samples_time(profile))
        return profile->series;
    counted_each (series, profile)
        if (series->counting.is_time && series->counting.unit != COUNTING_OTHER_NS)
            return series;
    return NULL;
}

bool profile_has_sums(const struct profile *profile)
{
    const struct series *first = profile_find_series(profile, SERIES_COUNTED);
    return first && counting_has_sums(&first->counting);
}

bool profile_tells_losses(const struct profile *profile)
{
    return !profile->is_only_names || profile->run.lost;
}

bool profile_samples_time(const struct profile *profile)
{
    return profile->series && profile->series->period_ns;
}

const struct series *profile_leading_samples(const struct profile *profile)
{
    counted_each (series, profile)
        if (!profile_samples_time(profile) && series_event_count(series))
            return series;
    return profile->series;
}

const struct series *profile_find_series(const struct profile *profile, enum series_type type)
{
    array_each (series, profile->series)
        if (series->type == type)
            return series;
    return NULL;
}

uint64_t profile_sample_count(const struct profile *profile)
{
    return series_count(profile_find_series(profile, SERIES_SAMPLES));
}

uint64_t profile_event_count(const struct profile *profile)
{
    uint64_t count = 0;
    array_each (series, profile->series)
        count += series_event_count(series);
    array_each (heap, profile->heaps)
        count += heap_block_count(heap) + heap->ended_count;
    return count;
}

bool profile_never_started(const struct profile *profile)
{
    return profile->run.elapsed_ns && !profile->run.recorded_ns && !profile_event_count(profile);
}

const char *module_name(const struct module *module)
{
    return file_base_name(module->path);
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

struct build_id build_id_of(struct bytes bytes)
{
    struct build_id id = {0};
    if (bytes.size > 0 && bytes.size <= sizeof id.bytes) {
        id.size = (uint8_t)bytes.size;
        memcpy(id.bytes, bytes.data, bytes.size);
    }
    return id;
}

struct build_id_text build_id_hex(const struct build_id *id)
{
    struct build_id_text hex = {""};
    for (size_t i = 0; i < id->size; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", id->bytes[i]);
    return hex;
}

void profile_add_remark(struct profile *profile, const char *id, char *message, const char *remedy)
{
    arrput(profile->remarks, ((struct remark){id, message, remedy}));
}

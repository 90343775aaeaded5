#include "formats/input/importer.h"

#include "base/file.h"
#include "base/parse.h"

enum { MAX_ROWS = 200000000 };

struct importer importer_make(const struct foreign_file *file, struct profile *profile)
{
    profile->is_only_names = true;
    return (struct importer){file, profile, {profile}};
}

void importer_deinit(struct importer *importer)
{
    stack_builder_deinit(&importer->stacks);
    map_deinit(&importer->modules);
    intern_deinit(&importer->frame_keys);
    map_deinit(&importer->processes);
    map_deinit(&importer->threads);
    map_deinit(&importer->metrics);
    array_each (sums, importer->sums)
        map_deinit(sums);
    arrfree(importer->sums);
    arrfree(importer->last_frames);
    arrfree(importer->last_nodes);
}

static process_id add_process(struct profile *profile, uint32_t pid)
{
    arrput(profile->processes, ((struct process){pid, memory_copy_string("")}));
    return (process_id)arrlenu(profile->processes) - 1;
}

static thread_id add_thread(struct profile *profile, process_id process, uint32_t tid)
{
    arrput(profile->threads, ((struct thread){process, tid, memory_copy_string("")}));
    return (thread_id)arrlenu(profile->threads) - 1;
}

thread_id importer_thread(struct importer *importer, uint32_t pid, uint32_t tid)
{
    uint64_t *thread = map_slot(&importer->threads, map_pair(pid, tid));
    if (!*thread) {
        uint64_t *process = map_slot(&importer->processes, pid);
        *process = *process ? *process : add_process(importer->profile, pid);
        *thread = add_thread(importer->profile, (process_id)*process, tid);
    }
    return (thread_id)*thread;
}

thread_id importer_add_task(struct importer *importer)
{
    return add_thread(importer->profile, add_process(importer->profile, 0), 0);
}

static void rename_if_changed(char **slot, struct bytes name)
{
    if (name.size && (strlen(*slot) != name.size || memcmp(*slot, name.data, name.size) != 0))
        memory_replace_string(slot, memory_copy_text(name.data, name.size));
}

void importer_name_thread(struct importer *importer, thread_id thread, struct bytes name)
{
    struct thread *row = &importer->profile->threads[thread];
    struct process *process = &importer->profile->processes[row->process];
    rename_if_changed(&row->name, name);
    if (!*process->name || row->tid == process->pid)
        rename_if_changed(&process->name, name);
}

void importer_name_process(struct importer *importer, thread_id thread, struct bytes name)
{
    struct profile *profile = importer->profile;
    rename_if_changed(&profile->processes[profile->threads[thread].process].name, name);
}

static void refuse(struct importer *importer, const char *what, const char *remedy)
{
    input_fail(
        importer->file->input,
        error_advise(error_new("%s holds over %s", importer->file->path, what), "%s", remedy));
}

size_t importer_metric(struct importer *importer, struct bytes name, enum counting_unit unit,
                       enum counting_basis basis)
{
    struct profile *profile = importer->profile;
    name = name.size ? name : bytes_of_string("weight");
    string_id text = intern_bytes(&profile->names.strings, name.data, name.size);
    size_t row = map_get(&importer->metrics, text);
    if (row)
        return row;
    if (importer->metrics.count == IMPORTER_MAX_METRICS) {
        refuse(importer, "4,096 metrics", "Write it again with fewer.");
        return arrlenu(profile->series) - 1;
    }
    struct counting counting = {
        basis, .is_time = unit == COUNTING_CPU_NS || unit == COUNTING_OTHER_NS, .unit = unit};
    row = profile_add_counted(profile, names_text(&profile->names, text), counting);
    map_put(&importer->metrics, text, row);
    while (arrlenu(importer->sums) <= row)
        arrput(importer->sums, (struct map){0});
    return row;
}

// Every row needs a thread, so one stands for all that the file does not tell apart.
static thread_id thread_or_all(struct importer *importer, thread_id thread)
{
    if (!thread && !importer->no_thread)
        importer->no_thread = importer_add_task(importer);
    return thread ? thread : importer->no_thread;
}

static bool has_room(const struct series *series, uint64_t weight)
{
    return weight < COUNTING_MOST_EVENTS - series->weight;
}

bool importer_add_sample(struct importer *importer, size_t metric, struct imported_sample sample)
{
    struct series *series = &importer->profile->series[metric];
    if (!has_room(series, sample.weight))
        return false;
    bool has_cpu = sample.cpu >= 0 && sample.cpu <= PARSE_MAX_CPU;
    importer->profile->lacks_cpus |= !has_cpu;
    series_add_weighted(series, sample.time_ns, sample.stack,
                        thread_or_all(importer, sample.thread), has_cpu ? (uint16_t)sample.cpu : 0,
                        sample.weight);
    if (++importer->row_count == MAX_ROWS)
        refuse(importer, "200 million samples", "Profile for a shorter time, or at a lower rate.");
    return true;
}

bool importer_add_sum(struct importer *importer, size_t metric, stack_id stack, thread_id thread,
                      uint64_t weight)
{
    struct series *series = &importer->profile->series[metric];
    if (!has_room(series, weight))
        return false;
    uint64_t *end = map_slot(&importer->sums[metric], map_pair(thread, stack));
    if (!*end) {
        *end = series_count(series) + 1;
        return importer_add_sample(
            importer, metric, (struct imported_sample){0, stack, thread, IMPORTER_NO_CPU, weight});
    }
    series->value[*end - 1] += weight;
    series->weight += weight;
    return true;
}

void importer_remark(struct importer *importer, const char *id, char *message, const char *remedy)
{
    profile_add_remark(importer->profile, id, message, remedy);
}

struct timed_row {
    uint64_t time_ns;
    size_t row;
};

static int compare_rows(const void *left, const void *right)
{
    const struct timed_row *a = left;
    const struct timed_row *b = right;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(a->row, b->row);
}

static void sort_by_time(struct series *series)
{
    size_t count = series_count(series);
    size_t sorted = 1;
    while (sorted < count && series->time_ns[sorted - 1] <= series->time_ns[sorted])
        sorted++;
    if (sorted >= count)
        return;
    AUTO_FREE struct timed_row *order = ALLOCATE(struct timed_row, count);
    for (size_t row = 0; row < count; row++)
        order[row] = (struct timed_row){series->time_ns[row], row};
    qsort(order, count, sizeof *order, compare_rows);
    struct series old = *series;
    *series =
        (struct series){old.name, old.type, .counting = old.counting, .spelling = old.spelling};
    for (size_t i = 0; i < count; i++) {
        struct span_row row = series_row(&old, order[i].row);
        series_add_weighted(series, row.time_ns, row.stack, row.thread, row.cpu, row.value);
    }
    old.name = old.spelling = NULL;
    series_deinit(&old);
}

static void settle_times(struct importer *importer)
{
    struct profile *profile = importer->profile;
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    array_each (series, profile->series) {
        if (series->type != SERIES_COUNTED || !series_count(series))
            continue;
        sort_by_time(series);
        first_ns = MINIMUM(first_ns, series->time_ns[0]);
        last_ns = MAXIMUM(last_ns, arrlast(series->time_ns));
    }
    uint64_t origin_ns = importer->counts_from_first_sample ? MINIMUM(first_ns, last_ns) : 0;
    counted_each (series, profile)
        for (size_t row = 0; origin_ns && row < series_count(series); row++)
            series->time_ns[row] -= origin_ns;
    struct run *run = &profile->run;
    run->elapsed_ns = run->elapsed_ns ? run->elapsed_ns : last_ns - origin_ns;
    run->recorded_ns = run->recorded_ns ? run->recorded_ns : run->elapsed_ns;
}

struct error *importer_finish(struct importer *importer, const char *engine)
{
    struct profile *profile = importer->profile;
    const char *path = importer->file->path;
    if (!profile->series) {
        AUTO_FREE char *rejects = input_describe_rejects(importer->file->input);
        return error_advise(error_new("%s holds no samples", path), "%s%sCheck what wrote it.",
                            rejects ? rejects : "", rejects ? ". " : "");
    }
    settle_times(importer);
    struct run *run = &profile->run;
    run->title = run->title ? run->title : memory_copy_string(file_base_name(path));
    run->engine = run->engine ? run->engine : memory_copy_string(engine);
    run->complete = !profile->damage;
    profile->lacks_threads = importer->no_thread && arrlenu(profile->threads) == 2;
    array_each (module, profile->modules)
        run->sees_kernel |= module->kind == MODULE_KERNEL;
    return NULL;
}

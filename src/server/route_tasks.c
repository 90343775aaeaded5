// The routes about processes and threads. They follow the filters, but no data mining.
#include "query/activity.h"
#include "server/routes.h"

enum {
    MOST_TASKS = 2000,
    USUAL_BINS = 1000,
    MOST_BINS = 4096,
    USUAL_LANES = 64,
    MOST_LANES = 256,
};

static struct task_groups group_tasks(const struct request *request,
                                      const struct sample_filter *filter, bool by_process)
{
    AUTO_FREE uint64_t *counts = activity_count_by_thread(request->index->profile, filter);
    return task_groups_make(request->index->profile, counts, by_process);
}

static void write_task(const struct profile *profile, const struct task_group *group,
                       bool by_process, struct json *json)
{
    const struct thread *thread = &profile->threads[group->heaviest];
    const struct process *process = &profile->processes[thread->process];
    json_number(json, "id", group->id);
    json_text(json, "name", by_process ? process->name : thread->name);
    json_number(json, "pid", process->pid);
    request_write_whereabouts(profile, process, json);
    json_text(json, "process", process->name);
    json_number(json, "samples", group->samples);
}

static uint64_t count_samples(const struct task_groups *tasks)
{
    uint64_t samples = 0;
    array_each (group, tasks->groups)
        samples += group->samples;
    return samples;
}

struct error *route_tasks(const struct request *request)
{
    static const char *const kinds[] = {"thread", "process"};
    size_t by_process = 0;
    TRY(request_choice(request, "by", kinds, COUNT_OF(kinds), &by_process));
    CLEANUP(filter_deinit) struct sample_filter filter = {0};
    struct metric metric;
    TRY(metric_find(request->index->profile, request->query, &metric));
    TRY(metric_filter(&metric, request->index->profile, request->query, &filter));
    const struct heap *heap = NULL;
    if (metric.blocks)
        TRY(blocks_find_heap(request->index->profile, request->query, &heap));
    CLEANUP(task_groups_deinit)
    struct task_groups tasks = group_tasks(request, &filter, by_process);
    struct json *json = request->json;
    json_number(json, "samples", count_samples(&tasks));
    json_number(json, "period_ns", metric.per_event * metric.ns_per_unit);
    json_text(json, "unit", metric_unit_name(metric.unit));
    json_flag(json, "estimated", heap && heap->sample_bytes);
    json_number(json, "count", arrlenu(tasks.groups));
    json_open(json, "rows", '[');
    for (size_t i = 0; i < arrlenu(tasks.groups) && i < MOST_TASKS; i++) {
        json_open(json, NULL, '{');
        write_task(request->index->profile, &tasks.groups[i], by_process, json);
        json_close(json, '}');
    }
    json_close(json, ']');
    return NULL;
}

static void write_lane(const struct activity *activity, size_t lane, struct json *json)
{
    const struct activity_bin *bins = activity->bins + lane * activity->bin_count;
    for (int is_kernel = 0; is_kernel <= 1; is_kernel++) {
        json_open(json, is_kernel ? "kernel" : "user", '[');
        for (size_t i = 0; i < activity->bin_count; i++)
            json_number(json, NULL, is_kernel ? bins[i].kernel : bins[i].user);
        json_close(json, ']');
    }
}

// The busiest threads get a lane each, the rest share the next, and the last takes in those that
// are filtered out.
static struct activity fill_lanes(const struct request *request, const struct sample_filter *filter,
                                  const struct task_groups *tasks, size_t own_lanes, size_t bins)
{
    const struct profile *profile = request->index->profile;
    const struct series *series = filter->series;
    AUTO_FREE uint32_t *lanes = ALLOCATE(uint32_t, arrlenu(profile->threads));
    for (thread_id id = 0; id < arrlenu(profile->threads); id++)
        lanes[id] = (uint32_t)(tasks->of_thread[id] && filter->threads[id]
                                   ? MINIMUM(tasks->of_thread[id] - 1, own_lanes)
                                   : own_lanes + 1);
    uint64_t last_ns = arrlenu(series->time_ns) ? arrlast(series->time_ns) : 0;
    uint64_t from_ns = filter->from_ns;
    uint64_t to_ns =
        filter->to_ns != UINT64_MAX ? filter->to_ns : MAXIMUM(profile->run.elapsed_ns, last_ns);
    return activity_make(request->index,
                         &(struct activity_request){series, from_ns, MAXIMUM(from_ns, to_ns), bins,
                                                    lanes, own_lanes + 2});
}

struct error *route_activity(const struct request *request)
{
    uint64_t bins = USUAL_BINS;
    uint64_t own_lanes = USUAL_LANES;
    TRY(request_number(request, "bins", 1, MOST_BINS, &bins));
    TRY(request_number(request, "lanes", 1, MOST_LANES, &own_lanes));
    if (request->query->cpus || request->query->kinds)
        return error_usage("activity has no parameter '%s'", request->query->cpus ? "cpu" : "kind");
    CLEANUP(filter_deinit) struct sample_filter filter = {0};
    const struct profile *profile = request->index->profile;
    const char *metric = request->query->metric;
    const struct series *series = metric ? profile_find_counted(profile, metric) : NULL;
    TRY(filter_init(&filter, profile, series ? series : profile_leading_samples(profile),
                    request->query));
    filter.is_weighted = filter.series->type == SERIES_COUNTED;
    CLEANUP(task_groups_deinit) struct task_groups tasks = group_tasks(request, &filter, false);
    own_lanes = MINIMUM(own_lanes, arrlenu(tasks.groups));
    struct activity activity = fill_lanes(request, &filter, &tasks, own_lanes, bins);

    struct json *json = request->json;
    json_number(json, "start_ns", activity.start_ns);
    json_number(json, "bin_ns", activity.bin_ns);
    json_number(json, "period_ns", filter.series->period_ns);
    json_text(json, "event", filter.is_weighted ? filter.series->name : NULL);
    json_number(json, "samples", count_samples(&tasks));
    json_open(json, "lanes", '[');
    for (size_t lane = 0; lane < own_lanes; lane++) {
        json_open(json, NULL, '{');
        write_task(request->index->profile, &tasks.groups[lane], false, json);
        write_lane(&activity, lane, json);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "others", '{');
    json_number(json, "threads", arrlenu(tasks.groups) - own_lanes);
    write_lane(&activity, own_lanes, json);
    json_close(json, '}');
    free(activity.bins);
    return NULL;
}

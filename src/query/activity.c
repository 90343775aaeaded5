#include "query/activity.h"

#include "base/array.h"
#include "base/clock.h"
#include "model/members.h"
#include "query/filter_sums.h"

uint64_t *activity_count_by_thread(const struct profile *profile,
                                   const struct sample_filter *filter)
{
    uint64_t *counts = ALLOCATE(uint64_t, arrlenu(profile->threads));
    filter_sum_by(filter, filter->series->thread, counts);
    return counts;
}

// Its low half is the pid or the tid.
static uint64_t key_of(const struct profile *profile, thread_id id, bool by_process)
{
    const struct thread *thread = &profile->threads[id];
    return members_task_key(profile, thread->process,
                            by_process ? profile->processes[thread->process].pid : thread->tid);
}

static int compare_groups(const void *left, const void *right)
{
    const struct task_group *a = left;
    const struct task_group *b = right;
    return a->samples != b->samples
               ? COMPARE(b->samples, a->samples)
               : COMPARE(map_pair(a->id, a->heaviest), map_pair(b->id, b->heaviest));
}

struct task_groups task_groups_make(const struct profile *profile, const uint64_t *counts,
                                    bool by_process)
{
    size_t thread_count = arrlenu(profile->threads);
    struct task_groups result = {.of_thread = ALLOCATE(uint32_t, thread_count)};
    struct map rows = {0};
    for (thread_id thread = 1; thread < thread_count; thread++) {
        uint64_t key = key_of(profile, thread, by_process);
        if (!counts[thread])
            continue;
        if (!map_get(&rows, key)) {
            arrput(result.groups, ((struct task_group){(uint32_t)key, thread}));
            map_put(&rows, key, arrlenu(result.groups));
        }
        struct task_group *group = &result.groups[map_get(&rows, key) - 1];
        group->samples += counts[thread];
        group->heaviest = counts[thread] > counts[group->heaviest] ? thread : group->heaviest;
    }
    array_sort(result.groups, compare_groups);
    array_each (group, result.groups)
        map_put(&rows, key_of(profile, group->heaviest, by_process),
                (uint64_t)(group - result.groups) + 1);
    for (thread_id thread = 1; thread < thread_count; thread++)
        result.of_thread[thread] = (uint32_t)map_get(&rows, key_of(profile, thread, by_process));
    map_deinit(&rows);
    return result;
}

void task_groups_deinit(struct task_groups *groups)
{
    arrfree(groups->groups);
    free(groups->of_thread);
}

struct activity activity_make(const struct profile_index *index,
                              const struct activity_request *request)
{
    const struct series *series = request->series;
    uint32_t hz = (uint32_t)series->counting.frequency_hz;
    uint64_t period_ns = series->counting.is_time ? series->counting.period
                         : hz                     ? NS_PER_SECOND / hz
                                                  : series->period_ns;
    period_ns = MINIMUM(MAXIMUM(period_ns, 1U), NS_PER_SECOND);
    uint64_t periods = (request->to_ns - request->from_ns) / period_ns + 1;
    uint64_t periods_in_bin = (periods - 1) / request->most_bins + 1;
    struct activity activity = {request->from_ns, periods_in_bin * period_ns,
                                (periods - 1) / periods_in_bin + 1};
    activity.bins = ALLOCATE(struct activity_bin, activity.bin_count * request->lane_count);
    AUTO_FREE struct activity_bin *lanes = ALLOCATE(struct activity_bin, request->lane_count);
    size_t row = series_count_before(series, activity.start_ns);
    for (size_t bin = 0; bin < activity.bin_count; bin++) {
        size_t end = series_count_before(series, activity.start_ns + (bin + 1) * activity.bin_ns);
        for (; row < end; row++) {
            struct activity_bin *counts = &lanes[request->lane_of_thread[series->thread[row]]];
            bool is_kernel = index->ends_in_kernel[series->stack[row]];
            *(is_kernel ? &counts->kernel : &counts->user) +=
                series->type == SERIES_COUNTED ? series->value[row] : 1;
        }
        for (size_t lane = 0; lane < request->lane_count; lane++) {
            activity.bins[lane * activity.bin_count + bin] = lanes[lane];
            lanes[lane] = (struct activity_bin){0};
        }
    }
    return activity;
}

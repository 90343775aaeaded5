#include "capture/job/labels.h"

// The kernel announces an exec before the new environment is in place.
enum { MOST_LOOKS = 32 };

void rank_labels_init(struct rank_labels *labels, const struct target *target, struct run *run)
{
    *labels = (struct rank_labels){run->has_rank || target->kind == RUN_MACHINE ? NULL : run};
    if (target->kind == RUN_LAUNCHED)
        labels->inherited = placement_own();
}

struct rank_label rank_labels_begin(struct rank_labels *labels, uint32_t pid,
                                    struct rank_label before)
{
    if (before.has_rank)
        return rank_label_inherit(before);
    struct rank_label label = {.looks_left = labels->run ? MOST_LOOKS : 0};
    rank_labels_retry(labels, pid, &label);
    return label;
}

bool rank_labels_retry(struct rank_labels *labels, uint32_t pid, struct rank_label *label)
{
    if (!label->looks_left)
        return false;
    struct placement found;
    label->looks_left = placement_read(pid, &found) ? 0 : label->looks_left - 1;
    if (!found.launcher || placement_is_of_same_job(&found, &labels->inherited))
        return false;
    if (!labels->job.launcher) {
        labels->job = found;
        placement_describe_job(&found, labels->run);
    }
    if (!placement_is_of_same_job(&found, &labels->job)) {
        labels->run->other_jobs = true;
        return false;
    }
    *label = (struct rank_label){true, found.rank};
    return true;
}

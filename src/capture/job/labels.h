// Finds the ranks among the processes of one recording, as in `dogfish -- mpirun ...`. Only those
// of the first job are labelled: two jobs' ranks would pass for one. The recorder's thread only.
#pragma once

#include "capture/job/placement.h"
#include "capture/target.h"
#include "model/profile.h"

struct rank_labels {
    struct run *run;            // NULL where none are looked for
    struct placement inherited; // the recorder's own, which says nothing of a process
    struct placement job;       // of the first rank that was found
};

// Of one program. It starts as zeros.
struct rank_label {
    bool has_rank;
    uint32_t rank;
    uint8_t looks_left;
};

void rank_labels_init(struct rank_labels *labels, const struct target *target, struct run *run);
// For a program that was not forked, but found or started by exec. `before` is of the program that
// it replaces, or else of the process that started it.
struct rank_label rank_labels_begin(struct rank_labels *labels, uint32_t pid,
                                    struct rank_label before);
// Looks again if the environment could not be read so far. True if that gave it a rank.
bool rank_labels_retry(struct rank_labels *labels, uint32_t pid, struct rank_label *label);

static inline struct rank_label rank_label_inherit(struct rank_label parent)
{
    return (struct rank_label){parent.has_rank, parent.rank};
}

static inline void rank_label_apply(struct rank_label label, struct process *process)
{
    process->has_rank = label.has_rank;
    process->rank = label.rank;
}

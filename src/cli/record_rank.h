// `record` as one rank of a parallel job, under mpirun or srun.
#pragma once

#include "capture/job/folder.h"
#include "cli/record_options.h"

// It starts as zeros.
struct record_rank {
    struct placement placement;
    struct job_folder folder;
    bool is_simulated;
};

// If dogfish was started as a rank, makes the settings say so, and points them at its file.
struct error *record_rank_join(struct record_settings *settings, struct record_rank *rank);
// Takes the place of a summary: one rank says where the job's files are. `status` is `record`'s.
void record_rank_leave(struct record_rank *rank, int status);

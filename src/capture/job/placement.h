// A process's place in a parallel job, as its launcher wrote it into the environment. Any thread
// may call.
#pragma once

#include "base/buffer.h"
#include "model/run.h"

enum { PLACEMENT_JOB_BYTES = 128 };

struct placement {
    const char *launcher;          // static; NULL for a process that is no rank
    char job[PLACEMENT_JOB_BYTES]; // empty where the launcher names none
    uint32_t rank;
    uint32_t size;       // 0 where unknown
    uint32_t local_size; // the ranks on this host; 0 where unknown
    bool signals_group;  // the launcher sends each signal to a rank's whole process group
};

// `variables` holds each NAME=VALUE with a NUL after it.
struct placement placement_parse(struct bytes variables);
// False if the environment shows nothing: the process is gone, private, or half-way into an exec.
bool placement_read(uint32_t pid, struct placement *placement);
struct placement placement_own(void);

bool placement_is_of_same_job(const struct placement *one, const struct placement *other);
// Whether this program starts the ranks of a job.
bool placement_is_launcher(const char *program);
// Notes the launcher, the job and its size.
void placement_describe_job(const struct placement *placement, struct run *run);
// And that the whole recording is of this rank. `placement` may be NULL.
void placement_describe_rank(const struct placement *placement, struct run *run);

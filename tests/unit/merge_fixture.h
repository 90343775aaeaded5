// Fixtures as the recordings of a job, and their merging.
#pragma once

#include "model/members.h"
#include "model/merge/merger.h"
#include "random_fixture.h"
#include "store_fixture.h"

#define JOB_START_UNIX_NS (UINT64_C(1700000000) * 1000000000)

// It must not move.
struct job_fixture {
    struct fixture whole;
    struct merger *merger;
    unsigned count;
};

#define AUTO_JOB CLEANUP(job_fixture_deinit)

void job_fixture_init(struct job_fixture *job);
void job_fixture_deinit(struct job_fixture *job);
// Makes it rank `rank` on the host "node`host`", which starts `start_ns` after the job. Each gets
// builds of its own, as a fixture numbers addresses as it meets them.
void job_fixture_place(struct fixture *part, unsigned rank, unsigned host, uint64_t start_ns);
// Takes over the part, and names it by its number: "0", "1"...
void job_fixture_add(struct job_fixture *job, struct fixture *part);
// Afterwards `whole` takes queries.
struct error *job_fixture_finish(struct job_fixture *job);
// In place of that: the merged file.
struct buffer job_fixture_write(struct job_fixture *job);

#include "merge_fixture.h"

#include "store/merged_file.h"

void job_fixture_init(struct job_fixture *job)
{
    *job = (struct job_fixture){0};
    profile_init(&job->whole.profile);
    job->merger = merger_create(&job->whole.profile);
}

void job_fixture_deinit(struct job_fixture *job)
{
    merger_destroy(job->merger);
    fixture_deinit(&job->whole);
}

void job_fixture_place(struct fixture *part, unsigned rank, unsigned host, uint64_t start_ns)
{
    struct run *run = &part->profile.run;
    memory_replace_string(&run->host, memory_format("node%u", host));
    memory_replace_string(&run->boot_id, memory_format("boot%u", host));
    run->has_rank = run->knows_clock_error = true;
    run->rank = rank;
    run->clock_error_ns = UINT64_C(1000) * (host + 1);
    run->started_unix_ns = JOB_START_UNIX_NS + start_ns;
    run->started_monotonic_ns = UINT64_C(1000000000) * (host + 1) + start_ns;
    array_each (module, part->profile.modules)
        module->build_id = build_id_of((struct bytes){(const uint8_t *)&rank, sizeof rank});
}

void job_fixture_add(struct job_fixture *job, struct fixture *part)
{
    AUTO_FREE char *name = memory_format("%u", job->count++);
    assert_ok(merger_check(&part->profile, name));
    merger_add(job->merger, &part->profile, name);
    fixture_deinit(part);
}

struct error *job_fixture_finish(struct job_fixture *job)
{
    TRY(merger_finish(job->merger, NULL));
    merger_apply_heap_events(&job->whole.profile);
    return NULL;
}

struct buffer job_fixture_write(struct job_fixture *job)
{
    assert_ok(merger_finish(job->merger, NULL));
    AUTO_CLOSE int descriptor = memfd_create("merged", MFD_CLOEXEC);
    assert_ok(store_write_merged(descriptor, "merged.dogfish", &job->whole.profile, NULL));
    return read_back(descriptor);
}

#include "model/repeats.h"

#include <math.h>

#include "model/profile.h"

size_t repeats_count(const struct profile *profile)
{
    return MAXIMUM(arrlenu(profile->repeats), 1U);
}

struct repeat repeat_of_run(const struct run *run)
{
    return (struct repeat){.end_ns = run->elapsed_ns,
                           .elapsed_ns = run->command_ns ? run->command_ns : run->recorded_ns,
                           .is_timed = run->command_ns != 0,
                           .cpu_ns = run->cpu_ns,
                           .kernel_ns = run->kernel_ns,
                           .queued_ns = run->queued_ns,
                           .stolen_ns = run->stolen_ns,
                           .lost = run->lost,
                           .started_unix_ns = run->started_unix_ns,
                           .ending = run->ending};
}

struct repeat repeats_get(const struct profile *profile, size_t index)
{
    if (profile->repeats)
        return profile->repeats[index];
    struct repeat whole = repeat_of_run(&profile->run);
    whole.first_thread = 1;
    whole.end_thread = (thread_id)arrlenu(profile->threads);
    whole.end_call_count = arrlenu(profile->call_counts);
    return whole;
}

// Threads that wait for each other's CPUs are the program's own doing, so it is at most what the
// CPUs had to spare.
double repeats_queued_share(const struct profile *profile)
{
    double queued_ns = 0, elapsed_ns = 0;
    uint64_t cpus = profile->run.usable_cpus ? profile->run.usable_cpus : profile->run.cpu_count;
    for (size_t run = 0; run < repeats_count(profile); run++) {
        struct repeat repeat = repeats_get(profile, run);
        double spare_ns = (double)repeat.elapsed_ns - (double)repeat.cpu_ns / fmax(1, (double)cpus);
        queued_ns += fmin((double)repeat.queued_ns, fmax(0, spare_ns));
        elapsed_ns += (double)repeat.elapsed_ns;
    }
    return elapsed_ns > 0 ? queued_ns / elapsed_ns : 0;
}

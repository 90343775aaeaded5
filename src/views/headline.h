// How a run went, in a sentence or two.
#pragma once

#include "base/buffer.h"
#include "query/index.h"

// For free().
char *headline_make(const struct profile_index *index);
// Which engine ran, and where to read of a better one. For free(); NULL if none of ours did.
char *headline_engine(const struct profile *profile);
// The part of it that tells of a malloc trace's peak, leaks and churn.
void headline_describe_heap(const struct profile_index *index, const char *title,
                            struct buffer *text);
// The CPU time that the samples stand for.
uint64_t headline_sampled_ns(const struct profile *profile);
// The measured CPU time, or where there is none the sampled. Of merged recordings that ran side by
// side, their mean.
uint64_t headline_mean_cpu_ns(const struct profile *profile);
// How long the target was on no CPU, if that was most of the time; else 0.
uint64_t headline_waited_ns(const struct profile *profile);

enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_BLOCKED, // asleep, or held up by a lock or by I/O
    WAIT_QUEUED,  // ready to run, with no CPU free
};

// What most of headline_waited_ns() was.
enum wait_kind headline_wait_kind(const struct profile *profile);
// A sentence for free(), such as "app crashed with SIGSEGV (Segmentation fault)."; NULL for
// success.
char *headline_ending(const char *title, struct ending ending);

// What the files behind merger.h share.
#pragma once

#include "base/buffer.h"
#include "model/absorb_state.h"
#include "model/members.h"
#include "model/merge/merger.h"

// No sum of two times overflows, nor passes what a file may hold.
#define MERGE_LONGEST_NS (UINT64_C(1) << 60)

// The samples of one member in one series, at a few bytes each.
struct sample_stream {
    size_t series; // of its part
    size_t member; // the same
    size_t count;
    uint64_t last_ns;
    struct buffer bytes;
};

// One file. It has several members if it was merged before.
struct merge_part {
    char *name;
    struct profile profile;        // without names, stacks and samples
    struct sample_stream *streams; // an array
    uint32_t *cpu_counts;          // by its host: one more than the highest number in its events
    size_t first_member;           // in the whole
    struct translation to;
};

struct merger {
    struct absorber absorber;
    struct merge_part **parts; // an array
    struct buffer left_out;    // as `run.left_out_files`
};

// samples.c

void merge_stage_samples(struct merge_part *part);
// Fills the whole's series of samples, in order of time.
void merge_samples(struct merger *merger, struct progress *progress);

// checks.c

// Whether it holds the same kinds of events as the first.
struct error *merge_check_kind(const struct merge_part *first, const struct merge_part *part);
// Whether any rank or process is there twice.
struct error *merge_check_doubles(const struct profile *profile);
// The row of `profile`'s series that takes those of `series`, or the one after its last.
size_t merge_find_series(const struct profile *profile, const struct series *series);

// clocks.c

// Makes the table of hosts, and puts each member of the whole on its host and on one time axis.
struct error *merge_align(struct cluster *cluster);

// facts.c

// The whole's run and pauses.
void merge_facts(struct merger *merger);

// heaps.c and readings.c

void merge_heaps(struct merger *merger);
struct error *merge_readings(struct merger *merger);

// The records of a gmon.out, as a program that was built with -pg writes them when it exits. Its
// addresses are those of the ELF file.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/reader.h"

// How often the profiling timer found the program in each of some equal stretches of its code.
struct gmon_histogram {
    uint64_t low;
    uint64_t high;
    uint32_t frequency_hz;
    struct bytes bins; // of 16 bits each; borrowed from the file
};

struct gmon_arc {
    uint64_t from; // the return address, rounded down to a multiple of two words
    uint64_t to;   // where the callee's own call of mcount returns to
    uint32_t count;
};

// Each pointer is an array.
struct gmon_records {
    struct gmon_histogram *histograms;
    struct gmon_arc *arcs;
    const char *damage; // why it ends early, or NULL; static
};

bool gmon_recognizes(struct bytes head);
// The file does not tell its `word_size`. `path` is for messages. Deinit them after an error too.
struct error *gmon_records_init(struct gmon_records *records, struct bytes file, unsigned word_size,
                                const char *path);
void gmon_records_deinit(struct gmon_records *records);

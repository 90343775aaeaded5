// Enters the samples of `perf script` text in a profile: their events, threads and times, and the
// facts that its comments give.
#pragma once

#include "formats/input/importer.h"
#include "formats/perf_script/heading.h"

// What a heading says, in a form that outlasts its line.
struct script_sample {
    size_t metric;
    struct imported_sample row;
};

// Set the first member, and zero the rest.
struct script_samples {
    struct importer *importer;
    unsigned fields; // of the first heading
    uint64_t count;
    uint64_t chained_count;
    uint64_t frameless_count;
    struct intern_table commands;
    thread_id *command_threads; // an array, by command, where there are no ids
};

// Returns why it does not fit the samples before it, or NULL.
const char *script_samples_begin(struct script_samples *samples, const struct heading *heading,
                                 struct script_sample *sample);
// Returns why it cannot be added, or NULL.
const char *script_samples_add(struct script_samples *samples, const struct script_sample *sample);
// For a heading with HEADING_RECORD.
void script_samples_add_record(struct script_samples *samples, struct bytes record);
// `text` follows the #.
void script_samples_add_comment(struct script_samples *samples, struct reader text);
struct error *script_samples_finish(struct script_samples *samples);
void script_samples_deinit(struct script_samples *samples);

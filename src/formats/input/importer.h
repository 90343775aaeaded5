// Builds a profile for the readers of files that hold names, and no code to look them up in. Each
// call returns the row with those values, added if it is new. Text is borrowed for the call, need
// not end in a NUL, and may be empty where it is unknown. Past a limit of size, it fails the file's
// input, which then ends. It must be the only one to add to the profile's tables of stacks.
//
//     CLEANUP(importer_deinit) struct importer importer = importer_make(file, profile);
//     size_t metric = importer_metric(&importer, name, COUNTING_SAMPLES, COUNTING_SUMMED);
//     frame_id frame = importer_named_frame(&importer, 0, name);
//     importer_add_sum(&importer, metric, importer_stack(&importer, &frame, 1), 0, 42);
//     return importer_finish(&importer, "folded stacks");
#pragma once

#include "formats/foreign.h"
#include "model/stack_builder.h"

enum { IMPORTER_NO_CPU = -1, IMPORTER_MAX_METRICS = 4096 };

struct importer {
    const struct foreign_file *file;
    struct profile *profile;
    struct stack_builder stacks;
    bool counts_from_first_sample; // set it if times are of a clock, and not since the start

    // Private.
    struct map modules;
    struct intern_table frame_keys;
    struct map processes;
    struct map threads;
    struct map metrics;
    struct map *sums;      // an array, by series: the row after that of a stack and a thread
    frame_id *last_frames; // an array: the stack that came last
    node_id *last_nodes;
    thread_id no_thread;
    uint64_t row_count;
    uint64_t name_bytes; // of all that were looked up
};

struct imported_function {
    struct bytes name;      // for none, the module's stands in: "[libc.so.6]"
    struct bytes signature; // the name with its parameters, if the file has both
    module_id module;       // 0 stands for "[unknown]"
    struct bytes file;
    uint32_t line; // of its definition
};

struct imported_sample {
    uint64_t time_ns;
    stack_id stack;
    thread_id thread; // 0 where the file has none
    int cpu;          // or IMPORTER_NO_CPU
    uint64_t weight;
};

static inline struct bytes bytes_of_string(const char *text)
{
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

struct importer importer_make(const struct foreign_file *file, struct profile *profile);
void importer_deinit(struct importer *importer);

// Without a path it is "[kernel]" or "[unknown]". The caller may add a build id to its row.
module_id importer_module(struct importer *importer, struct bytes path, bool is_kernel);
function_id importer_function(struct importer *importer, struct imported_function function);
// `inlined_at` is the call that the function was inlined at, or 0. A chain that would be longer
// than NAMES_MAX_INLINE_DEPTH loses its middle.
location_id importer_location(struct importer *importer, function_id function, struct bytes file,
                              uint32_t line, location_id inlined_at);
// For a format that does not say where functions are defined: the first line that is seen of one
// comes nearest.
void importer_infer_definition(struct importer *importer, location_id location);
// `location` is the innermost. `address` is 0 where it is unknown.
frame_id importer_frame(struct importer *importer, location_id location, uint64_t address);
// All three in one, for a function of which nothing else is known. "[truncated]" gives
// FRAME_TRUNCATED.
frame_id importer_named_frame(struct importer *importer, module_id module, struct bytes name);
// `frames` start at the root. FRAME_TRUNCATED counts only there, and is a plain name elsewhere. Of
// more than PROFILE_MAX_STACK_DEPTH the innermost are kept, as a truncated stack. An empty stack
// becomes "[unknown]". It is quickest when a stack starts as the one before did.
stack_id importer_stack(struct importer *importer, const frame_id *frames, size_t count);

// A process gets the name of its first named thread, or of the one whose `tid` is its `pid`.
thread_id importer_thread(struct importer *importer, uint32_t pid, uint32_t tid);
// A new thread in a new process, for one that the file tells by no id.
thread_id importer_add_task(struct importer *importer);
void importer_name_thread(struct importer *importer, thread_id thread, struct bytes name);
// Call it after importer_name_thread(), whose choice it overrides.
void importer_name_process(struct importer *importer, thread_id thread, struct bytes name);

// Returns the row in `profile->series` of the metric with that name, whose `counting` the caller
// may add to. The first that has rows is the default. `basis` is COUNTING_SUMMED for sums, and
// COUNTING_SAMPLED or COUNTING_EXACT for samples; all of a profile's metrics are of one sort.
size_t importer_metric(struct importer *importer, struct bytes name, enum counting_unit unit,
                       enum counting_basis basis);
// Each adds nothing and returns false if the metric's weights would sum to COUNTING_MOST_EVENTS.
// Sums have no time, and those of one stack and thread share a row. `thread` may be 0.
bool importer_add_sum(struct importer *importer, size_t metric, stack_id stack, thread_id thread,
                      uint64_t weight);
// Samples may come in any order.
bool importer_add_sample(struct importer *importer, size_t metric, struct imported_sample sample);

// `message` is whole sentences, and is taken over. The other two are static; `remedy` may be NULL.
void importer_remark(struct importer *importer, const char *id, char *message, const char *remedy);
// Sorts the samples, and fills in those of the run's title, engine and duration that are unset.
// `engine` is what wrote the file. Fails if there is no metric.
struct error *importer_finish(struct importer *importer, const char *engine);

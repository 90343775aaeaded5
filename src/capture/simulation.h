// Runs a command under Valgrind's callgrind, with a model of caches and of a branch predictor, and
// gathers the files that it writes. It prints nothing and handles no signals. One thread.
#pragma once

#include <sys/stat.h>

#include "capture/launch.h"

#define SIMULATION_HELP \
    "count instructions, cache misses and branch misses on Valgrind's model of a CPU; slow"
#define SIMULATION_CACHE_HELP "with --simulate: the last-level cache, a power of two (default 8m)"

// The value of --cache-size.
struct error *simulation_read_cache_size(const char *text, uint32_t *cache_bytes);

// Everything in it is owned. A zeroed one may be deinitialized.
struct simulation {
    struct launch launch; // of Valgrind, which ends as the command does
    char **words;         // an array
    char *folder;         // the command's user's, inside one of ours; removed in the end
    char **files;         // an array of the paths of the callgrind files so far
};

// Prepares `launch`, for the caller to release. `cache_bytes` is the size of the last level: a
// power of two, or 0 for the default. Where the command cannot be run, `launch.has_failed` is set,
// and launch_exit_status() is what a shell would give.
struct error *simulation_prepare(char *const *command, const char *user_name, uint32_t cache_bytes,
                                 struct simulation *simulation);

// Call it at least this often while the command runs, and once more after.
enum { SIMULATION_STEP_MS = 20 };
void simulation_gather(struct simulation *simulation);

// These are for when the command has ended.

// One of `files`, which the command may have replaced. As file_open_regular().
int simulation_open_file(const struct simulation *simulation, const char *path,
                         struct stat *status);
// Fails if a process died of an instruction that Valgrind lacks.
struct error *simulation_check(const struct simulation *simulation);
// For when there are no counts.
NEVER_NULL struct error *simulation_explain_silence(const struct simulation *simulation);
// Counts the processes that run on, and those that ended without being among `ended_pids`, an
// array.
void simulation_count_missing(const struct simulation *simulation, const uint32_t *ended_pids,
                              struct run *run);
void simulation_deinit(struct simulation *simulation);

// Opens a file for querying: reads it, gives names to frames that have none, and indexes it.
#pragma once

#include "base/progress.h"
#include "query/index.h"

// All borrowed; zero for the usual.
enum code_need { CODE_OF_ALL, CODE_FOR_ADVICE, CODE_OF_NONE };

struct open_options {
    char **debug_folders; // an array
    bool redoes_names;
    bool is_wary; // open no file that the recording names, unless recording_is_local()
    // For the files of other tools, which hold no names and no code.
    char **binaries;   // an array of programs that the user gave; a file takes those that fit it
    bool is_asked_for; // the user named it, so the files that it names are opened even if wary
    enum code_need code;
    struct progress *progress;
};

// It must not move while it is open.
struct recording {
    char *path;
    struct profile profile;
    struct profile_index index;
};

// Without a `path`, opens the newest *.dogfish in this folder; "-" is standard input. A folder
// (set.h) and the files of other tools (foreign.h) open too. Close it after an error too.
struct error *recording_open(const char *path, const struct open_options *options,
                             struct recording *recording);
void recording_close(struct recording *recording);
// Whether it was made on this machine since it last started, which no stranger can fake.
bool recording_is_local(const struct recording *recording);

struct recording_file {
    char *name;
    uint64_t bytes;
    uint64_t modified_unix_ns;
};

// The *.dogfish files and sets in this folder, as an array, newest first.
struct recording_file *recording_list(void);
void recording_list_free(struct recording_file **files);

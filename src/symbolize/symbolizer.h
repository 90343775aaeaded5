// Gives frames their names. One thread at a time.
#pragma once

#include <stdatomic.h>

#include "base/progress.h"
#include "symbolize/generated.h"
#include "symbolize/layout_archive.h"

// Borrowed for as long as the symbolizer lives.
struct symbolize_options {
    char *const *debug_folders; // an array, or NULL
    bool keeps_code;
    bool keeps_source;
    struct kernel_memory *kernel; // where to get the kernel's code and names; may be NULL
    const atomic_bool *cancel;    // gives up on downloads once set; may be NULL
    const char *kernel_list; // a copy of /proc/kallsyms, for a kernel with a build id; may be NULL
    struct generated *generated; // names the module of generated code; may be NULL
};

struct symbolizer;

struct symbolizer *symbolizer_create(struct names *names, const struct symbolize_options *options);
void symbolizer_destroy(struct symbolizer *symbolizer);
// Add every module, in the order of their ids. `image` is borrowed, and may be NULL.
void symbolizer_add_module(struct symbolizer *symbolizer, const struct module *module,
                           const struct image *image);
// Call before a batch of frames: stops reading from files that were overwritten meanwhile.
void symbolizer_check_files(struct symbolizer *symbolizer);
// Reads what these frames (an array) will need, with a thread for each core. It only saves time.
void symbolizer_prepare(struct symbolizer *symbolizer, const struct frame *frames);
location_id symbolizer_locate(struct symbolizer *symbolizer, struct frame frame);
// Keeps the data layouts of functions that these samples (an array) make hot. Their frames must
// have been located.
void symbolizer_add_heat(struct symbolizer *symbolizer, const struct frame_heat *batch);
// The same for all samples of a profile, if code is kept.
void symbolizer_add_samples(struct symbolizer *symbolizer, const struct profile *profile);
// The function around a frame, without giving it a name.
struct extent symbolizer_extent(struct symbolizer *symbolizer, struct frame frame);

// Which frames to look up in the files of this machine.
enum lookup {
    LOOKUP_MISSING, // those without a name
    LOOKUP_ALL,
    LOOKUP_NONE, // opens no file and asks no server, whatever paths the profile holds
};

// Gives every frame of a loaded profile a name, from the files that are the very builds that were
// recorded. Where there are none, a frame keeps the name that it has, or is named after its module.
void symbolize_profile(struct profile *profile, char *const *debug_folders, enum lookup lookup,
                       struct progress *progress);

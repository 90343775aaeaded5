// Folds profiles into one, as they are when they have just been read. What they share is kept once:
// modules, frames, stacks, names, code and source. Processes and threads stay apart, and the events
// of each profile come after those of the one before. Each costs time by its own size alone.
// One thread at a time.
#pragma once

#include "base/error.h"
#include "model/stack_builder.h"

// The profile starts empty, and nothing else may add to its tables. Frames that no part has named
// have the location 0, or lie past the end of `frame_locations`.
struct absorber {
    struct profile *profile;
    struct stack_builder stacks;
    struct intern_table module_keys;
    struct intern_table mark_keys;
    struct map call_entries; // 1 + the row, by frame and state
    struct map codes;        // a set, by access_key()
    struct map sources;      // a set, by file
    // Then a function is one in all builds at a path, and no part shares its generated code.
    bool is_across_hosts;
    struct intern_table paths;
    struct map first_modules; // by those and kind
    size_t part_count;
    process_id first_process; // of the last part
};

// By a part's own row, the row that it has become. For free().
struct frame_rows {
    module_id *modules;
    frame_id *frames;
};

void absorber_init(struct absorber *absorber, struct profile *profile);
void absorber_deinit(struct absorber *absorber);

// Takes all of `part`, and says in `place` where it went. Fails, and changes nothing, if the two
// were not recorded alike. Only the first may have pauses, and none may be a flight recorder's.
struct error *profile_absorb(struct absorber *absorber, const struct profile *part,
                             struct repeat *place);
// Takes only its modules and frames, and what it knows of those.
void profile_absorb_names(struct absorber *absorber, const struct profile *part,
                          struct frame_rows *rows);
void frame_rows_deinit(struct frame_rows *rows);

// Follows the PART chunks of a file of several runs, and folds its parts into one profile. For the
// reader alone.
#pragma once

#include "model/absorb.h"
#include "store/format.h"

struct part_reader {
    struct absorber absorber;
    struct profile part; // that which is being read
    bool is_open;
    enum part_mark kind; // the mark that began it
    bool has_names;      // a part of names has begun, and no run may follow
};

void part_reader_init(struct part_reader *reader, struct profile *profile);
void part_reader_deinit(struct part_reader *reader);
// Returns false if the mark cannot stand here, or the part that it ends does not fit the others.
// Else `part` is now an empty profile.
bool part_reader_mark(struct part_reader *reader, uint64_t mark);
// Takes what can be used of a part that never ended.
void part_reader_finish(struct part_reader *reader);

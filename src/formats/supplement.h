// What the readers of other tools' sums add to a profile once it is built. One thread at a time.
#pragma once

#include "formats/foreign.h"

// The source files that its lines are in, from where it says, unless the options forbid that.
void supplement_sources(const struct foreign_file *file, struct names *names);
// A remark that passes on a comment of the file's, which may be any bytes.
void supplement_comment(struct profile *profile, struct bytes text);
// A remark, if its sums rest on so few samples that chance moves them much.
void supplement_few_samples(struct profile *profile, uint64_t count);

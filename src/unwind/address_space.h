// Which code lies where in one process, at one moment. A zeroed space is empty.
#pragma once

#include "unwind/rule_source.h"

struct mapping {
    uint64_t start; // runtime addresses
    uint64_t end;
    uint64_t bias; // a runtime address minus the module's own address for it
    struct rule_source *source;
    uint32_t traits; // for a space that is kept of data: its keeper's own
};

// What is known of the frames in one runtime's generated code.
struct generated_rules {
    // False where nothing is, so that the frame pointer is followed unverified.
    bool (*find)(struct generated_rules *rules, uint64_t pc, bool is_return_address,
                 struct unwind_rule *rule);
    // Its rules hold for as long as the mapping, so the kernel may be taught them. It marks those
    // that may skip a caller as inferred.
    bool is_lasting;
};

struct address_space {
    struct mapping *mappings;          // sorted, and never overlapping
    uint64_t version;                  // spaces with the same one are alike
    struct generated_rules *generated; // borrowed, or NULL; a copy has none
};

// Replaces whatever lay there before, as mmap does.
void address_space_map(struct address_space *space, struct mapping mapping);
// Valid until the space changes; NULL where nothing is mapped.
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);
struct address_space address_space_copy(const struct address_space *space);
void address_space_deinit(struct address_space *space);

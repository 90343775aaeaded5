// What one program has said of its code, and what the programs that it was forked from had said by
// then. Times are on CLOCK_MONOTONIC.
#pragma once

#include "capture/jit/log.h"

// A fork happened at some moment between these two.
struct jit_fork_time {
    uint64_t earliest_ns;
    uint64_t latest_ns;
};

// A counted reference: children hold their parent's, also after its exit.
struct jit_lineage {
    struct jit_log log;
    struct map pieces;      // those made of its codes so far, by number
    struct root_set *roots; // where the paths in its log lead; borrowed, and NULL for our own
    struct jit_lineage *parent;
    struct jit_fork_time forked;
    unsigned references;
    bool has_ended; // its log will not grow
};

// What lay at an address when a program was forked.
struct jit_legacy {
    struct generated_piece *piece; // NULL if nothing is known
    struct generated_piece *older; // if that may still have lain there in its stead
    bool has_several_older;
    bool is_sure; // else the parent may have made all of these after the fork
};

// `parent` may be NULL.
struct jit_lineage *jit_lineage_create(struct jit_lineage *parent, struct jit_fork_time forked);
void jit_lineage_release(struct jit_lineage *lineage);
// Lets go of a parent that has ended without a word, so that a chain of forks takes no room.
void jit_lineage_shorten(struct jit_lineage *lineage);

// Of it and its forebears together.
size_t jit_lineage_count_codes(const struct jit_lineage *lineage);
// Whether a forebear may yet describe code from before the fork.
bool jit_lineage_awaits_legacy(const struct jit_lineage *lineage);
// The piece for a code of its own log, added on first use.
struct generated_piece *jit_lineage_piece(struct jit_lineage *lineage, uint32_t number,
                                          struct generated *generated);
struct jit_legacy jit_lineage_legacy(const struct jit_lineage *lineage, uint64_t address,
                                     struct generated *generated);

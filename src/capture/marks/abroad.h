// Spots programs that use dogfish.h in another PID or network namespace, where they cannot find the
// recorder by themselves. One thread at a time.
#pragma once

#include "base/map.h"
#include "binary/image.h"

// It starts as zeros.
struct abroad {
    struct map verdicts; // by image
    uint32_t *pids;      // an array, which its user empties
};

// Whether a process lives in another namespace of that kind, such as "net". False once it is gone.
bool abroad_has_other(uint32_t pid, const char *kind);
// A process has mapped `image`, which may be NULL.
void abroad_see_image(struct abroad *abroad, uint32_t pid, const struct image *image);
void abroad_deinit(struct abroad *abroad);

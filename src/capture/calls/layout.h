// Finds addresses in a process for what counting adds. It leaves the heap and the stack room to
// grow, and a page on either side of each addition, or the kernel might join it to its neighbour.
#pragma once

#include "unwind/address_space.h"

struct layout {
    struct address_space taken;
    uint64_t heap_start;  // these two are 0 if there is none
    uint64_t stack_floor; // nothing but the main thread's stack will lie above
};

void layout_init(struct layout *layout, uint32_t pid);
void layout_deinit(struct layout *layout);
bool layout_is_free(const struct layout *layout, uint64_t start, uint64_t size);
void layout_take(struct layout *layout, uint64_t start, uint64_t size);
// Within the reach of a patch at `near`, or 0.
uint64_t layout_take_near(struct layout *layout, uint64_t near, uint64_t size);

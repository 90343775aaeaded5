// A priority queue: an array (base/array.h) whose first element has the smallest key. Equal keys
// leave in the order of their values.
#pragma once

#include <stdint.h>

struct priority_item {
    uint64_t key;
    uint64_t value;
};

void priority_push(struct priority_item **queue, uint64_t key, uint64_t value);
// The queue must not be empty.
struct priority_item priority_pop(struct priority_item *queue);
// The same as to pop it, and push it with this key.
void priority_delay_first(struct priority_item *queue, uint64_t key);

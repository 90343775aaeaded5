// A hash map between 64-bit integers, for hot paths. A zeroed map is empty. The value 0 means
// "absent", which suits ids (they start at 1) and pointers. One thread at a time.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_entry {
    uint64_t key;
    uint64_t value;
};

struct map {
    struct map_entry *entries;
    size_t capacity; // a power of two, or 0
    size_t count;
};

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    return (key ^ key >> 32) & (map->capacity - 1);
}

// The entry that holds `key`, or the empty one where it would go.
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    size_t index = map_home(map, key);
    while (map->entries[index].value && map->entries[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->entries[index];
}

// gcc takes a function that only prefetches for one without effect, unless it is inlined first.
static inline __attribute__((always_inline)) void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->capacity)
        __builtin_prefetch(&map->entries[map_home(map, key)], 1);
}

static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? map_probe(map, key)->value : 0;
}

static inline void *map_get_pointer(const struct map *map, uint64_t key)
{
    return (void *)(uintptr_t)map_get(map, key);
}

// `value` must not be 0.
void map_put(struct map *map, uint64_t key, uint64_t value);
void map_put_pointer(struct map *map, uint64_t key, void *pointer);
void map_remove(struct map *map, uint64_t key);
// Where the value of `key` is, or 0 if it is new. That must be changed before the map is used
// again.
uint64_t *map_slot(struct map *map, uint64_t key);
// Removes a key, and returns the value that it had.
uint64_t map_take(struct map *map, uint64_t key);
// The next pointer from `*cursor` (start at 0) on, or NULL. The map must not change meanwhile.
void *map_next_pointer(const struct map *map, size_t *cursor);
void map_deinit(struct map *map);

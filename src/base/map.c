#include "base/map.h"

#include <stdlib.h>

#include "base/memory.h"

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = ALLOCATE(struct map_entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *map_probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

uint64_t *map_slot(struct map *map, uint64_t key)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    struct map_entry *entry = map_probe(map, key);
    map->count += !entry->value;
    entry->key = key;
    return &entry->value;
}

void map_put(struct map *map, uint64_t key, uint64_t value)
{
    *map_slot(map, key) = value;
}

void map_put_pointer(struct map *map, uint64_t key, void *pointer)
{
    map_put(map, key, (uintptr_t)pointer);
}

uint64_t map_take(struct map *map, uint64_t key)
{
    struct map_entry *entry = map->count ? map_probe(map, key) : NULL;
    uint64_t value = entry ? entry->value : 0;
    if (!value)
        return 0;
    // Later entries move back into the hole, so that no tombstones pile up.
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        size_t distance_from_home = (i - map_home(map, map->entries[i].key)) & mask;
        if (distance_from_home >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].value = 0;
    map->count--;
    return value;
}

void map_remove(struct map *map, uint64_t key)
{
    map_take(map, key);
}

void *map_next_pointer(const struct map *map, size_t *cursor)
{
    while (*cursor < map->capacity) {
        uint64_t value = map->entries[(*cursor)++].value;
        if (value)
            return (void *)(uintptr_t)value;
    }
    return NULL;
}

void map_deinit(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

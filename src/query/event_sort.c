// Sorts by several keys with one stable pass for each, the last key first.
#include <stdio.h>

#include "base/suggest.h"
#include "model/members.h"
#include "query/event_list.h"
#include "query/event_text.h"
#include "query/order.h"

enum key { BY_TIME, BY_DURATION, BY_TYPE, BY_NAME, BY_THREAD, BY_PROCESS, BY_CPU, BY_RESULT };

const char *const event_sort_keys[EVENT_SORT_KEY_COUNT] = {
    [BY_TIME] = "time",     [BY_DURATION] = "duration", [BY_TYPE] = "type", [BY_NAME] = "name",
    [BY_THREAD] = "thread", [BY_PROCESS] = "process",   [BY_CPU] = "cpu",   [BY_RESULT] = "result",
};

struct named {
    struct kind_name name;
    uint64_t key;
};

static uint64_t key_of(const struct profile *profile, struct event_place place, enum key key)
{
    const struct series *series = place.series;
    const struct thread *thread = &profile->threads[series->thread[place.row]];
    switch (key) {
    case BY_TIME:
        return series->time_ns[place.row];
    case BY_DURATION:
        return series_has_spans(series) ? series->duration_ns[place.row] : 0;
    case BY_TYPE:
        return map_pair(event_type_of(series), 0);
    case BY_NAME:
        if (series->type == SERIES_COUNTED)
            return map_pair(series->type, (uint32_t)(series - profile->series));
        return map_pair(series->type, series_has_spans(series) ? series->kind[place.row] : 0);
    case BY_THREAD:
        return members_task_key(profile, thread->process, thread->tid);
    case BY_PROCESS:
        return members_task_key(profile, thread->process, profile->processes[thread->process].pid);
    case BY_CPU:
        return series->cpu[place.row];
    default:
        // Errors come first, and what has no result last.
        return series->type == SERIES_SYSCALLS && !(series->kind[place.row] & SPAN_UNFINISHED)
                   ? series->value[place.row] ^ UINT64_C(1) << 63
                   : UINT64_MAX;
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->name.text, ((const struct named *)b)->name.text);
}

// Replaces pairs of type and kind with the rank of their name in the alphabet.
static void rank_names(const struct profile *profile, uint64_t *keys, size_t count, bool by_type)
{
    struct map ranks = {0};
    AUTO_ARRAY struct named *names = NULL;
    for (size_t i = 0; i < count; i++) {
        if (map_get(&ranks, keys[i]))
            continue;
        map_put(&ranks, keys[i], 1);
        enum series_type type = (enum series_type)(keys[i] >> 32);
        struct named named = {.key = keys[i]};
        if (by_type || type == SERIES_COUNTED)
            snprintf(named.name.text, sizeof named.name.text, "%s",
                     by_type ? event_types[type].name : profile->series[(uint32_t)keys[i]].name);
        else
            named.name = event_name(type, (uint16_t)keys[i]);
        arrput(names, named);
    }
    array_sort(names, compare_names);
    for (size_t i = 0, rank = 1; i < arrlenu(names); i++) {
        rank += i && compare_names(&names[i - 1], &names[i]) != 0;
        map_put(&ranks, names[i].key, rank);
    }
    for (size_t i = 0; i < count; i++)
        keys[i] = map_get(&ranks, keys[i]);
    map_deinit(&ranks);
}

static void sort_once(const struct profile *profile, enum key key, bool descends, event_id *events)
{
    struct event_numbers numbers = events_number(profile);
    size_t count = arrlenu(events);
    AUTO_FREE uint64_t *keys = ALLOCATE(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(profile, events_find(&numbers, events[i]), key);
    if (key == BY_TYPE || key == BY_NAME)
        rank_names(profile, keys, count, key == BY_TYPE);
    for (size_t i = 0; descends && i < count; i++)
        keys[i] = ~keys[i];
    order_by_keys(keys, events, count);
}

struct error *event_list_sort(const struct profile *profile, const char *keys, event_id *events)
{
    AUTO_FREE char *copy = memory_copy_string(keys);
    struct {
        size_t key;
        bool descends;
    } passes[COUNT_OF(event_sort_keys)];
    size_t count = 0;
    unsigned seen = 0;
    for (char *rest = copy; rest;) {
        const char *word = strsep(&rest, ",");
        size_t key;
        TRY(suggest_choose("sort key", word + (*word == '-'), event_sort_keys,
                           COUNT_OF(event_sort_keys), sizeof *event_sort_keys, &key));
        if (seen >> key & 1)
            return error_usage("the sort key '%s' is given twice", event_sort_keys[key]);
        seen |= 1U << key;
        passes[count].key = key;
        passes[count++].descends = *word == '-';
    }
    while (count-- > 0)
        sort_once(profile, (enum key)passes[count].key, passes[count].descends, events);
    return NULL;
}

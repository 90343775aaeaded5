#include "capture/jit/history.h"

#include "base/array.h"
#include "base/sort.h"
#include "symbolize/generated.h"

enum { SMALLEST_CLASS = 7, CLASS_COUNT = 32 };
// A JVM leaves more than a granule between two methods, and compiles none as large as this.
enum { GRANULE_BYTES = 128, MOST_FREED_BYTES = 1 << 20 };

// Code of class N has at most 2^N bytes, so what covers an address starts in one of two buckets.
static uint64_t bucket_key(unsigned size_class, uint64_t bucket)
{
    return bucket * CLASS_COUNT + size_class;
}

static uint64_t last_granule(const struct jit_code *code)
{
    return (code->start + MINIMUM(code->size, (uint64_t)MOST_FREED_BYTES) - 1) / GRANULE_BYTES;
}

void jit_history_unload(struct jit_history *history, uint64_t start, uint64_t time_ns)
{
    AUTO_ARRAY uint32_t *numbers = jit_history_find(history, start, 0, UINT64_MAX);
    if (!numbers)
        return;
    const struct jit_code *code = &history->codes[arrlast(numbers) - 1];
    if (code->start != start)
        return;
    for (uint64_t granule = start / GRANULE_BYTES; granule <= last_granule(code); granule++)
        map_put(&history->freed, granule, time_ns);
}

static void delay_until_free(const struct jit_history *history, struct jit_code *code)
{
    if (!history->freed.count)
        return;
    for (uint64_t granule = code->start / GRANULE_BYTES; granule <= last_granule(code); granule++)
        code->earliest_ns = MAXIMUM(code->earliest_ns, map_get(&history->freed, granule));
    code->latest_ns = MAXIMUM(code->latest_ns, code->earliest_ns);
}

uint32_t jit_history_add(struct jit_history *history, struct jit_code code, struct bytes name)
{
    if (!code.size || code.size > JIT_MOST_CODE_BYTES ||
        code.start > (UINT64_C(1) << GENERATED_ADDRESS_BITS) - code.size)
        return 0;
    delay_until_free(history, &code);
    unsigned size_class = SMALLEST_CLASS;
    while (code.size > UINT64_C(1) << size_class)
        size_class++;
    if (!name.size)
        name = (struct bytes){(const uint8_t *)"[unnamed]", strlen("[unnamed]")};
    code.name =
        intern_bytes(&history->names, name.data, MINIMUM(name.size, (size_t)JIT_MOST_NAME_BYTES));
    uint64_t *last = map_slot(&history->buckets, bucket_key(size_class, code.start >> size_class));
    code.next = (uint32_t)*last;
    arrput(history->codes, code);
    history->classes |= 1U << size_class;
    *last = arrlenu(history->codes);
    return (uint32_t)*last;
}

uint32_t *jit_history_find(const struct jit_history *history, uint64_t address, uint32_t after,
                           uint64_t from_ns)
{
    AUTO_ARRAY uint32_t *found = NULL;
    for (unsigned i = 2 * SMALLEST_CLASS; i < 2 * CLASS_COUNT; i++) {
        unsigned size_class = i / 2;
        if (!(history->classes >> size_class & 1))
            continue;
        uint64_t key = bucket_key(size_class, (address >> size_class) - i % 2);
        for (uint32_t number = (uint32_t)map_get(&history->buckets, key); number > after;) {
            const struct jit_code *code = &history->codes[number - 1];
            if (address - code->start < code->size) {
                arrput(found, number);
                after = code->latest_ns <= from_ns ? number - 1 : after;
            }
            number = code->next;
        }
    }
    sort_u32(found, arrlenu(found));
    uint32_t *kept = NULL;
    array_each (number, found)
        if (*number > after)
            arrput(kept, *number);
    return kept;
}

void jit_history_deinit(struct jit_history *history)
{
    arrfree(history->codes);
    intern_deinit(&history->names);
    map_deinit(&history->buckets);
    map_deinit(&history->freed);
    *history = (struct jit_history){0};
}

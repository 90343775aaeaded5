// Random operations on each container, against a plain array.

#include "base/intern.h"
#include "base/priority_queue.h"
#include "unit.h"
#include "unwind/address_space.h"

enum { KEYS = 300, STEPS = 20000 };

TEST(map_agrees_with_an_array)
{
    uint64_t seed = 1;
    uint64_t keys[KEYS] = {0, UINT64_MAX};
    for (size_t i = 2; i < KEYS; i++)
        keys[i] = i % 2 ? random_next(&seed) : (uint64_t)i << 32;
    uint64_t values[KEYS] = {0};
    struct map map = {0};
    for (uint64_t step = 1; step < STEPS; step++) {
        size_t chosen = random_below(&seed, KEYS);
        values[chosen] = random_below(&seed, 2) ? step : 0;
        if (values[chosen])
            map_put(&map, keys[chosen], step);
        else
            map_remove(&map, keys[chosen]);
        if (step % 16)
            continue;
        size_t count = 0;
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(map_get(&map, keys[i]), values[i]);
            count += values[i] != 0;
        }
        assert_int_equal(map.count, count);
        for (size_t cursor = 0; map_next_pointer(&map, &cursor);)
            count--;
        assert_int_equal(count, 0);
    }
    map_deinit(&map);
}

TEST(interned_strings_keep_their_ids_and_places)
{
    uint64_t seed = 2;
    struct intern_table table = {0};
    uint32_t ids[KEYS] = {0};
    const char *places[KEYS] = {0};
    uint32_t count = 0;
    for (int step = 0; step < 5 * KEYS; step++) {
        size_t key = random_below(&seed, KEYS);
        // Some are longer than a block of storage.
        AUTO_FREE char *text = memory_format("%*zu", key % 100 ? (int)key : 300000, key);
        assert_int_equal(intern_find(&table, text), ids[key]);
        uint32_t id = intern_string(&table, text);
        if (!ids[key]) {
            ids[key] = ++count;
            places[key] = intern_text(&table, id);
        }
        assert_int_equal(id, ids[key]);
        assert_ptr_equal(intern_text(&table, id), places[key]);
        assert_string_equal(places[key], text);
    }
    assert_int_equal(intern_count(&table), count + 1);
    assert_int_equal(intern_string(&table, NULL), 0);
    assert_string_equal(intern_text(&table, 0), "");
    assert_int_not_equal(intern_bytes(&table, "a\0b", 3), intern_bytes(&table, "a\0c", 3));
    intern_deinit(&table);
}

TEST(heap_gives_the_smallest_key_then_value)
{
    uint64_t seed = 3;
    AUTO_ARRAY struct priority_item *heap = NULL;
    AUTO_ARRAY struct priority_item *model = NULL;
    for (int step = 0; step < STEPS || arrlenu(model); step++) {
        if (step < STEPS && (!arrlenu(model) || random_below(&seed, 2))) {
            struct priority_item item = {.key = random_below(&seed, 20)};
            item.value = random_below(&seed, 20);
            priority_push(&heap, item.key, item.value);
            arrput(model, item);
            continue;
        }
        struct priority_item *least = model;
        array_each (item, model)
            if (item->key < least->key || (item->key == least->key && item->value < least->value))
                least = item;
        struct priority_item popped = priority_pop(heap);
        assert_memory_equal(&popped, least, sizeof popped);
        *least = arrpop(model);
        assert_int_equal(arrlenu(heap), arrlenu(model));
    }
}

TEST(address_space_agrees_with_a_table_of_bytes)
{
    enum { SIZE = 64 };
    uint64_t seed = 4;
    // At the very top, a careless sum would wrap.
    const uint64_t bases[] = {0, UINT64_MAX - SIZE};
    for (int round = 0; round < 200; round++) {
        uint64_t base = bases[round % 2];
        uint64_t biases[SIZE + 1] = {0};
        struct address_space space = {0};
        for (uint64_t bias = 1; bias < 20; bias++) {
            size_t start = random_below(&seed, SIZE);
            size_t end = start + random_below(&seed, bias % 5 ? 8 : SIZE);
            end = MINIMUM(end, SIZE);
            address_space_map(&space, (struct mapping){base + start, base + end, bias});
            for (size_t at = start; at < end; at++)
                biases[at] = bias;

            struct address_space copy = address_space_copy(&space);
            address_space_map(&space, (struct mapping){base, base + SIZE, UINT64_MAX});
            address_space_deinit(&space);
            space = copy;
            for (size_t at = 0; at <= SIZE; at++) {
                const struct mapping *found = address_space_find(&space, base + at);
                assert_int_equal(found ? found->bias : 0, biases[at]);
            }
        }
        address_space_deinit(&space);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(interned_strings_keep_their_ids_and_places),
        cmocka_unit_test(heap_gives_the_smallest_key_then_value),
        cmocka_unit_test(address_space_agrees_with_a_table_of_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

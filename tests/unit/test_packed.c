// A packed column holds what a plain array holds.
#include "base/packed.h"
#include "unit.h"

enum { ROWS = 3 * PACKED_BLOCK_ROWS + 7 };

static uint64_t random_value(uint64_t *seed, uint64_t base, size_t bits)
{
    return base + (bits ? random_next(seed) >> (64 - bits) : 0);
}

static void expect_same(const struct packed *column, const uint64_t *plain)
{
    assert_int_equal(column->count, arrlenu(plain));
    for (size_t row = 0; row < arrlenu(plain); row++)
        assert_int_equal(packed_get(column, row), plain[row]);
}

TEST(values_of_every_width_come_back_and_may_change)
{
    for (size_t bits = 0; bits <= 64; bits++) {
        uint64_t seed = bits;
        uint64_t base = random_next(&seed);
        CLEANUP(packed_deinit) struct packed column = {0};
        AUTO_ARRAY uint64_t *plain = NULL;
        for (size_t row = 0; row < ROWS; row++) {
            arrput(plain, random_value(&seed, base, bits));
            packed_add(&column, plain[row]);
        }
        expect_same(&column, plain);
        // Ever wider, and on both sides of the base.
        for (size_t change = 0; change <= 256; change++) {
            size_t row = random_below(&seed, ROWS);
            plain[row] = random_value(&seed, base - change, change / 4);
            packed_set(&column, row, plain[row]);
        }
        expect_same(&column, plain);
    }
}

TEST(near_values_take_few_bytes)
{
    CLEANUP(packed_deinit) struct packed column = {0};
    for (size_t row = 0; row < ROWS; row++)
        packed_add(&column, (UINT64_C(1) << 50) + (row < PACKED_BLOCK_ROWS ? 0 : row));
    assert_int_equal(column.blocks[0].width, 0);
    assert_int_equal(column.blocks[1].width, 2);
}

TEST(an_ascending_column_is_searched)
{
    CLEANUP(packed_deinit) struct packed column = {0};
    assert_int_equal(packed_count_below(&column, 5), 0);
    for (size_t row = 0; row < ROWS; row++)
        packed_add(&column, 3 * row);
    for (uint64_t value = 0; value < 3 * ROWS + 5; value++)
        assert_int_equal(packed_count_below(&column, value),
                         MINIMUM((value + 2) / 3, (uint64_t)ROWS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_every_width_come_back_and_may_change),
        cmocka_unit_test(near_values_take_few_bytes),
        cmocka_unit_test(an_ascending_column_is_searched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

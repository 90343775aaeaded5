// Numbers as people type and read them, and as files hold them.
#include "base/parse.h"
#include "base/quantity.h"
#include "unit.h"

#define READER(literal) reader_of((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

TEST(whole_numbers_are_parsed_strictly)
{
    uint64_t value;
    assert_true(parse_unsigned("18446744073709551615", UINT64_MAX, &value));
    assert_int_equal(value, UINT64_MAX);
    assert_true(parse_unsigned("010\n", 10, &value));
    assert_int_equal(value, 10);
    assert_false(parse_unsigned("11", 10, &value));
    const char *wrong[] = {"", " ", "-1", "+1", "1x", "0x10", "1.0", "1 2", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_unsigned(wrong[i], UINT64_MAX, &value));
}

TEST(seconds_take_units)
{
    static const struct {
        const char *text;
        uint64_t ns;
    } cases[] = {{"0", 0},           {"2", 2000000000},    {"0.007", 7000000},   {".5s", 500000000},
                 {"25ms", 25000000}, {"5m", 300000000000}, {"1h", 3600000000000}};
    uint64_t ns;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parse_seconds(cases[i].text, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
    const char *wrong[] = {"", "s", "-1", "nan", "inf", "1e30", "2 days", "1,5"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_seconds(wrong[i], &ns));
}

TEST(sizes_take_units)
{
    const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {
        {"4096", 4096}, {"512k", 524288}, {"1.5MB", 1572864}, {"2 GiB\r\n", 2147483648}, {"7b", 7}};
    uint64_t bytes;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(parse_bytes(cases[i].text, &bytes));
        assert_int_equal(bytes, cases[i].bytes);
    }
    const char *wrong[] = {"", "k", "-1", "nan", "1e30", "2 pages", "1,5", "3kk"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_bytes(wrong[i], &bytes));
}

TEST(cpu_lists_are_the_kernels)
{
    AUTO_ARRAY uint32_t *cpus = NULL;
    assert_true(parse_cpu_list("0-2,8,65535\n", &cpus));
    const uint32_t expected[] = {0, 1, 2, 8, 65535};
    assert_int_equal(arrlenu(cpus), COUNT_OF(expected));
    assert_memory_equal(cpus, expected, sizeof expected);
    const char *wrong[] = {"", "3-1", "1-", "-1", "1,,2", "65536", "0-4294967296", "all"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(parse_cpu_list(wrong[i], &cpus));
}

#define assert_reads(call, expected)                  \
    do {                                              \
        struct quantity quantity = call;              \
        assert_string_equal(quantity.text, expected); \
    } while (0)

TEST(counts_have_separators_and_plurals)
{
    assert_reads(quantity_count(999), "999");
    assert_reads(quantity_count(1000005), "1,000,005");
    assert_reads(quantity_count(UINT64_MAX), "18,446,744,073,709,551,615");
    assert_reads(quantity_of(0, "sample"), "0 samples");
    assert_reads(quantity_of(1, "process"), "1 process");
    assert_reads(quantity_of(2, "process"), "2 processes");
}

TEST(rounding_carries_into_the_next_unit)
{
    assert_reads(quantity_duration(999), "999 ns");
    assert_reads(quantity_duration(9996), "10.0 µs");
    assert_reads(quantity_duration(38000000), "38.0 ms");
    assert_reads(quantity_duration(999600000), "1.00 s");
    assert_reads(quantity_duration(4210000000), "4.21 s");
    assert_reads(quantity_duration(1800400000000), "1,800 s");
    assert_reads(quantity_bytes(412000), "412 KB");
    assert_reads(quantity_bytes(999999), "1.00 MB");
}

TEST(only_nothing_and_everything_are_round_shares)
{
    assert_reads(quantity_share(0, 0), "0.0%");
    assert_reads(quantity_share(1, 100000), "<0.1%");
    assert_reads(quantity_share(612, 1000), "61.2%");
    assert_reads(quantity_share(99999, 100000), ">99.9%");
    assert_reads(quantity_share(7, 7), "100.0%");
}

TEST(the_reader_is_little_endian)
{
    struct reader reader = READER("\x01\x02\x03\x04\xfe\xff\xe5\x8e\x26\xc0\xbb\x78name\0\x02xy");
    assert_int_equal(reader_u32(&reader), 0x04030201);
    assert_int_equal(reader_signed(&reader, 2), -2);
    assert_int_equal(reader_varint(&reader), 624485);
    assert_int_equal(reader_signed_varint(&reader), -123456);
    assert_string_equal(reader_string(&reader), "name");
    assert_int_equal(reader_sized(&reader).size, 2);
    assert_false(reader.failed || reader.left);
}

TEST(a_failed_reader_stays_failed)
{
    struct reader reader = READER("\x01\x02\x03");
    assert_int_equal(reader_u32(&reader), 0);
    assert_int_equal(reader_u8(&reader), 0);
    assert_true(reader.failed);
}

TEST(the_reader_refuses_what_has_no_end)
{
    struct reader readers[] = {READER("name"), READER("\x80\x80"), READER("\x05xy"), READER("\x05"),
                               READER("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01")};
    assert_string_equal(reader_string(&readers[0]), "");
    assert_int_equal(reader_signed_varint(&readers[1]), 0);
    assert_int_equal(reader_sized(&readers[2]).size, 0);
    assert_int_equal(reader_index(&readers[3], 5), 0);
    assert_int_equal(reader_varint(&readers[4]), 0);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        assert_true(readers[i].failed);
    struct bytes bytes = {(const uint8_t *)"abc", 3};
    assert_int_equal(bytes_slice(bytes, 1, UINT64_MAX).size, 2);
    assert_int_equal(bytes_slice(bytes, UINT64_MAX, 2).size, 0);
}

TEST(varints_of_every_length_come_back)
{
    for (int bit = 0; bit < 64; bit++) {
        uint64_t power = UINT64_C(1) << bit;
        const uint64_t values[] = {power - 1, power, -power, ~power};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            AUTO_BUFFER struct buffer out = {0};
            buffer_varint(&out, values[i]);
            buffer_signed_varint(&out, (int64_t)values[i]);
            struct reader reader = reader_of(buffer_bytes(&out));
            assert_int_equal(reader_varint(&reader), values[i]);
            assert_int_equal(reader_signed_varint(&reader), values[i]);
            assert_false(reader.failed || reader.left);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_parsed_strictly),
        cmocka_unit_test(seconds_take_units),
        cmocka_unit_test(sizes_take_units),
        cmocka_unit_test(cpu_lists_are_the_kernels),
        cmocka_unit_test(counts_have_separators_and_plurals),
        cmocka_unit_test(rounding_carries_into_the_next_unit),
        cmocka_unit_test(only_nothing_and_everything_are_round_shares),
        cmocka_unit_test(the_reader_is_little_endian),
        cmocka_unit_test(a_failed_reader_stays_failed),
        cmocka_unit_test(the_reader_refuses_what_has_no_end),
        cmocka_unit_test(varints_of_every_length_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

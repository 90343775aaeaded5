// A perf ring in which two CPUs have written over each other.
#include "base/clock.h"
#include "capture/perf/ring.h"
#include "unit.h"

enum { RING_BYTES = 4096, RECORD_WORDS = 7 };

#define START_NS (1000 * NS_PER_SECOND)

struct pages {
    union {
        struct perf_event_mmap_page control;
        uint8_t first[RING_PAGE_BYTES];
    };
    uint64_t words[RING_BYTES / sizeof(uint64_t)];
};

static void put_record(struct pages *pages, size_t first_word, uint64_t time_ns)
{
    struct perf_event_header header = {PERF_RECORD_READ, 0, RECORD_WORDS * sizeof(uint64_t)};
    memcpy(&pages->words[first_word], &header, sizeof header);
    const uint64_t task = UINT64_C(0x46e5000044ed);
    const uint64_t body[] = {task, 12345, task, time_ns, 77, 1};
    memcpy(&pages->words[first_word + 1], body, sizeof body);
    pages->control.data_head = (first_word + RECORD_WORDS) * sizeof(uint64_t);
}

// The times of the records that it gives, less the start, as decimal digits.
static uint64_t read_all(struct ring *ring)
{
    uint64_t digits = 0, time_ns;
    ring_refresh(ring);
    while (ring_peek_time(ring, START_NS + NS_PER_SECOND, &time_ns)) {
        digits = 10 * digits + (time_ns - START_NS);
        ring_consume(ring, ring_peek(ring, NULL).size);
    }
    return digits;
}

TEST(whichever_record_is_damaged_the_others_are_read)
{
    // A header without a size, one that reaches past the head, and times that cannot be.
    const uint64_t damages[][2] = {
        {0, 0x44ed}, {0, UINT64_C(0x0800000000000008)}, {4, UINT64_MAX / 2}, {4, 77}};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        struct pages pages = {0};
        struct ring ring = {.control = &pages.control, .size = RING_BYTES};
        for (size_t record = 0; record < 4; record++)
            put_record(&pages, record * RECORD_WORDS, START_NS + 1 + record);
        pages.words[RECORD_WORDS + damages[i][0]] = damages[i][1];
        assert_int_equal(read_all(&ring), 134);
    }
}

TEST(a_head_that_steps_back_gives_nothing_twice)
{
    struct pages pages = {0};
    struct ring ring = {.control = &pages.control, .size = RING_BYTES};
    put_record(&pages, 0, START_NS + 1);
    assert_int_equal(read_all(&ring), 1);
    pages.control.data_head = 0;
    assert_int_equal(read_all(&ring), 0);
    put_record(&pages, RECORD_WORDS, START_NS + 2);
    assert_int_equal(read_all(&ring), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whichever_record_is_damaged_the_others_are_read),
        cmocka_unit_test(a_head_that_steps_back_gives_nothing_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What the recorder refuses to believe of the memory that a target shares with it.
#include <unistd.h>

#include "base/clock.h"
#include "capture/collector.h"
#include "capture/runtime/code.h"
#include "capture/runtime/segment.h"
#include "unit.h"

TEST(counts_that_cannot_be_leave_the_last_that_could)
{
    const struct shared_counts wrong[] = {{2, 50}, {UINT64_MAX, 50}, {3, 49}, {3, UINT64_MAX}};
    uint64_t origin_ns = clock_now_ns() - NS_PER_SECOND;
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct shared_counts counts = {0};
        shared_counts_update(&counts, (struct shared_counts){3, 50}, origin_ns);
        assert_false(counts.is_overwritten);
        shared_counts_update(&counts, wrong[i], origin_ns);
        assert_true(counts.is_overwritten && counts.lost == 3 && counts.held_ns == 50);
    }
}

TEST(the_code_of_a_process_that_is_not_traced_stays_unknown)
{
    CLEANUP(segment_close) struct segment segment;
    assert_ok(segment_open(0, &segment));
    CLEANUP(profile_deinit) struct profile profile;
    profile_init(&profile);
    CLEANUP(collector_deinit) struct collector collector;
    collector_init(&collector, &profile, NULL,
                   &(struct engine_request){&(struct target){0}, preset_kinds},
                   &(struct engine){&(struct engine_type){0}});
    CLEANUP(code_base_deinit) struct code_base base = {&collector.stacker, NULL, segment.inode + 1};
    code_base_init(&base);
    CLEANUP(code_forget) struct traced_code code = {&base, (uint32_t)getpid(), 1};
    code_look(&code, 0);
    assert_null(code.space.mappings);
    base.shared_inode = segment.inode;
    code_look(&code, 0);
    assert_non_null(address_space_find(&code.space, (uintptr_t)code_look));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_that_cannot_be_leave_the_last_that_could),
        cmocka_unit_test(the_code_of_a_process_that_is_not_traced_stays_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A reader that follows a growing file has, at every length, what a fresh reader would have.
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "fixture.h"
#include "store/format.h"
#include "store/reader.h"
#include "store/writer.h"

enum { HEADER_BYTES = sizeof(struct store_file_header), BATCHES = 4 };

// It must not move.
struct follower {
    struct buffer file; // all that is to come
    uint64_t sample_count;
    size_t written;
    int descriptor;
    struct profile profile;
    struct store_reader *reader;
};

#define AUTO_FOLLOWER CLEANUP(follower_deinit)

static void make_file(struct follower *follower, uint64_t seed)
{
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "");
    for (size_t batch = 1; batch <= BATCHES; batch++) {
        AUTO_FREE char *stacks = fixture_random_stacks(random_next(&seed));
        fixture_add(&fixture, stacks);
        fixture.profile.run.complete = batch == BATCHES;
        assert_ok(store_write_profile(writer, &fixture.profile));
        assert_ok(store_write_names(writer, &fixture.profile.names));
    }
    store_writer_destroy(writer);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    assert_int_equal(pread(descriptor, buffer_reserve(&follower->file, size), size, 0), size);
    follower->file.size = size;
    follower->sample_count = fixture.sample_count;
}

static void grow(struct follower *follower, size_t size)
{
    size = MINIMUM(size, follower->file.size - follower->written);
    assert_int_equal(pwrite(follower->descriptor, follower->file.data + follower->written, size,
                            (off_t)follower->written),
                     size);
    follower->written += size;
}

static void follower_init(struct follower *follower, uint64_t seed)
{
    *follower = (struct follower){.descriptor = memfd_create("growing", MFD_CLOEXEC)};
    make_file(follower, seed);
    grow(follower, HEADER_BYTES);
    profile_init(&follower->profile);
    assert_ok(store_reader_create(follower->descriptor, "test.dogfish", &follower->profile,
                                  &follower->reader));
}

static void follower_deinit(struct follower *follower)
{
    store_reader_destroy(follower->reader);
    profile_deinit(&follower->profile);
    file_close(&follower->descriptor);
    buffer_deinit(&follower->file);
}

// Catches up, and compares with a fresh reader, of whose samples `dropped` were seen before.
static void check_catching_up(struct follower *follower, size_t dropped)
{
    store_reader_catch_up(follower->reader);
    const struct profile *followed = &follower->profile;
    CLEANUP(profile_deinit) struct profile fresh;
    profile_init(&fresh);
    assert_int_equal(lseek(follower->descriptor, 0, SEEK_SET), 0);
    assert_ok(store_read(follower->descriptor, "test.dogfish", &fresh));
    assert_int_equal(followed->file_bytes, fresh.file_bytes);
    assert_int_equal(arrlenu(followed->nodes), arrlenu(fresh.nodes));
    assert_int_equal(arrlenu(followed->names.locations), arrlenu(fresh.names.locations));
    size_t count = profile_sample_count(followed);
    assert_int_equal(dropped + count, profile_sample_count(&fresh));
    for (size_t row = 0; row < count; row++) {
        assert_int_equal(followed->series->time_ns[row], fresh.series->time_ns[dropped + row]);
        assert_int_equal(followed->series->stack[row], fresh.series->stack[dropped + row]);
    }
}

TEST(a_file_may_grow_by_any_steps_while_samples_are_dropped)
{
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round;
        AUTO_FOLLOWER struct follower follower;
        follower_init(&follower, seed);
        size_t dropped = 0;
        while (follower.written < follower.file.size) {
            grow(&follower, random_below(&seed, round ? 200 : 2));
            check_catching_up(&follower, dropped);
            if (round % 2 && follower.profile.series) {
                dropped += profile_sample_count(&follower.profile);
                series_set_count(follower.profile.series, 0);
            }
        }
        assert_int_equal(dropped + profile_sample_count(&follower.profile), follower.sample_count);
        assert_true(follower.profile.run.complete);
    }
}

TEST(following_ends_at_damage)
{
    AUTO_FOLLOWER struct follower follower;
    follower_init(&follower, 1);
    follower.file.data[follower.file.size / 2] ^= 0xff;
    while (follower.written < follower.file.size) {
        grow(&follower, 50);
        check_catching_up(&follower, 0);
    }
    assert_in_range(profile_sample_count(&follower.profile), 1, follower.sample_count - 1);
    assert_false(follower.profile.run.complete);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_may_grow_by_any_steps_while_samples_are_dropped),
        cmocka_unit_test(following_ends_at_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

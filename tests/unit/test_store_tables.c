// The tables of heaps, marks and call counts: they come back, and no change to them crashes a
// reader.
#include "store_fixture.h"

// In two flushes, so that a block ends in a later chunk than it starts in.
static struct buffer write_heaps(struct fixture *fixture)
{
    static const char *const flushes[] = {
        "5 malloc 100 stack=main;load\n6 mmap 8192 heap=1 cpu=300 stack=main;map\n"
        "7 pool 24 heap=2 thread=2 stack=[truncated];node\n9 calloc 7 thread=3 stack=main;xmalloc",
        "2000000 resized 0 thread=2 stack=main;grow\n2000001 realloc 5000000000 stack=main;grow\n"
        "2000002 free 0 heap=1 stack=main;map\n2000003 exec 0 thread=3\n2000009 exit 0",
    };
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    heap_fixture_init(fixture, "");
    fixture->profile.heaps[HEAP_FIRST_POOL].sample_bytes = 4096;
    for (size_t i = 0; i < COUNT_OF(flushes); i++) {
        heap_fixture_add(fixture, flushes[i]);
        assert_ok(store_write_profile(writer, &fixture->profile));
        assert_ok(store_write_names(writer, &fixture->profile.names));
    }
    store_writer_destroy(writer);
    return read_back(descriptor);
}

static void expect_same_column(const struct packed *read, const struct packed *written)
{
    assert_int_equal(read->count, written->count);
    for (size_t row = 0; row < read->count; row++)
        assert_int_equal(packed_get(read, row), packed_get(written, row));
}

TEST(heaps_come_back)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_BUFFER struct buffer file = write_heaps(&fixture);
    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    assert_null(profile.damage);
    assert_int_equal(arrlenu(profile.origins), arrlenu(fixture.profile.origins));
    assert_memory_equal(profile.origins, fixture.profile.origins,
                        arrlenu(profile.origins) * sizeof *profile.origins);
    assert_int_equal(arrlenu(profile.heaps), HEAP_FIRST_POOL + 1);
    for (size_t i = 0; i < arrlenu(profile.heaps); i++) {
        const struct heap *read = &profile.heaps[i], *written = &fixture.profile.heaps[i];
        assert_string_equal(read->name, written->name);
        assert_int_equal(read->sample_bytes, written->sample_bytes);
        expect_same_column(&read->time_ns, &written->time_ns);
        expect_same_column(&read->origin, &written->origin);
        expect_same_column(&read->size, &written->size);
        expect_same_column(&read->lifetime_ns, &written->lifetime_ns);
        expect_same_column(&read->end_origin, &written->end_origin);
    }
    assert_int_equal(profile.processes[1].ended_ns, 2000009);
    assert_true(profile.processes[2].has_execed);
}

TEST(mutated_heaps_never_crash)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_BUFFER struct buffer file = write_heaps(&fixture);
    assert_in_range(mutate_rows(file, 600), 300, 599);
}

// Each run of one thread's marks is a chunk.
// In order of time, as an array.
static struct raw_mark *list_marks(const struct profile *profile)
{
    CLEANUP(mark_merge_deinit) struct mark_merge merge = {0};
    mark_merge_add(&merge, &profile->zones.marks);
    struct raw_mark *marks = NULL;
    for (struct raw_mark mark; mark_merge_take(&merge, &mark);)
        arrput(marks, mark);
    return marks;
}

static struct buffer write_marks(struct fixture *fixture)
{
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    struct profile *profile = &fixture->profile;
    fixture_init(fixture, "main;solve 9");
    zone_fixture_add(fixture, "0 frame -, 1 begin a, 2 begin b, 300 end b, 400 frame -,"
                              "7 begin b thread=2, 8 value b is=-0.1 thread=2,"
                              "900 frame -, 5000000 end a, 9000000000 frame -");
    assert_ok(store_write_profile(writer, profile));
    assert_ok(store_write_names(writer, &profile->names));
    struct mark_batch batch = {0};
    AUTO_ARRAY struct raw_mark *marks = list_marks(profile);
    array_each (mark, marks) {
        mark_batch_add(&batch, mark->time_ns, mark->name, mark->is_end);
        if (profile->zones.names[mark->name].kind == MARK_COUNTER)
            mark_batch_add_value(&batch, mark->value);
        if (mark == &arrlast(marks) || mark[1].thread != mark->thread)
            assert_ok(store_write_marks(writer, mark->thread, &batch));
    }
    store_writer_destroy(writer);
    return read_back(descriptor);
}

TEST(marks_come_back)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_BUFFER struct buffer file = write_marks(&fixture);
    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    AUTO_ARRAY struct raw_mark *all_read = list_marks(&profile);
    AUTO_ARRAY struct raw_mark *all_written = list_marks(&fixture.profile);
    assert_int_equal(arrlenu(all_read), 10);
    assert_true(all_read[4].value == -0.1);
    for (size_t row = 0; row < arrlenu(all_read); row++) {
        struct raw_mark read = all_read[row], written = all_written[row];
        assert_true(read.time_ns == written.time_ns && read.value == written.value &&
                    read.thread == written.thread && read.is_end == written.is_end);
        struct mark_name name = profile.zones.names[read.name];
        assert_int_equal(name.kind, fixture.profile.zones.names[written.name].kind);
        assert_string_equal(name.name, fixture.profile.zones.names[written.name].name);
        assert_string_equal(name.file, "app.c");
        assert_int_equal(name.line, written.name);
    }
}

TEST(mutated_marks_never_crash)
{
    AUTO_FIXTURE struct fixture fixture;
    AUTO_BUFFER struct buffer file = write_marks(&fixture);
    assert_in_range(mutate_rows(file, 400), 200, 399);
}

TEST(mutated_call_counts_never_crash)
{
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    AUTO_FIXTURE struct fixture fixture;
    fixture_init(&fixture, "main;solve>dot;libm.so.6!cos 9\nmain;solve;solve 3");
    struct profile *profile = &fixture.profile;
    profile->run.counts_calls = profile->run.counts_callers = true;
    for (frame_id frame = 1; frame < arrlenu(profile->frames); frame++) {
        arrput(profile->call_entries, ((struct call_entry){frame, frame % 2}));
        arrput(profile->call_counts,
               ((struct call_count){frame - 1, frame - 1, UINT64_C(1000) * frame, frame % 3, frame,
                                    frame == 4}));
    }
    assert_ok(store_write_profile(writer, profile));
    assert_ok(store_write_names(writer, &profile->names));
    store_writer_destroy(writer);
    AUTO_BUFFER struct buffer file = read_back(descriptor);
    assert_in_range(mutate_rows(file, 300), 100, 299);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heaps_come_back),
        cmocka_unit_test(mutated_heaps_never_crash),
        cmocka_unit_test(marks_come_back),
        cmocka_unit_test(mutated_marks_never_crash),
        cmocka_unit_test(mutated_call_counts_never_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

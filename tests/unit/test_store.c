// The recording file: what goes in comes out, and no file can crash a reader.
#include "store_fixture.h"

static void check_round_trip(const char *const *stacks, size_t count)
{
    AUTO_FIXTURE struct fixture written;
    AUTO_BUFFER struct buffer file = write_batches(&written, NULL, stacks, count);
    AUTO_FIXTURE struct fixture read = {0};
    assert_ok(load(buffer_bytes(&file), &read.profile));
    assert_null(read.profile.damage);
    assert_int_equal(read.profile.file_bytes, file.size);
    for (const struct run_field *field = run_fields; field < run_fields + run_field_count; field++)
        if (field->type != RUN_TEXT)
            assert_int_equal(*run_number(&read.profile.run, field),
                             *run_number(&written.profile.run, field));

    // The writer drops what it has written, so the samples come from a second copy.
    AUTO_FIXTURE struct fixture whole;
    fixture_init(&whole, "");
    for (size_t i = 0; i < count; i++)
        fixture_add(&whole, stacks[i]);
    assert_same_rows(read.profile.series->time_ns, whole.profile.series->time_ns);
    assert_same_rows(read.profile.series->thread, whole.profile.series->thread);
    assert_same_rows(read.profile.series->cpu, whole.profile.series->cpu);
    assert_same_rows(read.profile.names.functions, written.profile.names.functions);
    assert_same_rows(read.profile.names.locations, written.profile.names.locations);
    assert_string_equal(fixture_folded(&read, ""), fixture_folded(&whole, ""));
}

TEST(samples_and_names_come_back)
{
    check_round_trip(batches, COUNT_OF(batches));
}

TEST(a_table_may_span_chunks)
{
    AUTO_FREE char *stacks =
        memory_format("main;a %d\nmain;b 9 thread=2\nmain;a 1\n", 2 * STORE_MAX_CHUNK_ROWS);
    check_round_trip((const char *[]){stacks}, 1);
}

TEST(details_come_back)
{
    AUTO_BUFFER struct buffer file = example_file();
    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    assert_string_equal(profile.run.title, "app");
    assert_string_equal(profile.threads[2].name, "renamed");
    assert_int_equal(profile.threads[2].cpu_ns, UINT64_C(1) << 40);
    assert_int_equal(profile.processes[profile.threads[3].process].pid, 103);
    assert_string_equal(build_id_hex(&profile.modules[1].build_id).text, "696400ff");
    assert_int_equal(profile.frames[1].address, 0x1010);
    assert_int_equal(arrlenu(profile.names.codes), 1);
    const struct code *code = profile.names.codes;
    assert_memory_equal(code->bytes, machine_code, sizeof machine_code - 1);
    assert_int_equal(code->lines[1].offset, 2);
    assert_int_equal(code->lines[1].location, 1);
    assert_string_equal(names_text(&profile.names, code->labels[0].name), "table");
    assert_string_equal(profile.names.sources[0].text, "int x;\n");
    assert_true(profile.names.sources[0].is_newer_than_build);
}

TEST(a_cut_file_opens_up_to_its_last_whole_chunk)
{
    AUTO_BUFFER struct buffer file = example_file();
    AUTO_ARRAY size_t *chunks = find_chunks(&file);
    uint64_t seed = 1;
    uint64_t samples = 0;
    for (size_t size = HEADER_BYTES, chunk = 0; size <= file.size; size++) {
        chunk += size == chunks[chunk + 1];
        AUTO_PROFILE struct profile profile;
        assert_ok(load((struct bytes){file.data, size}, &profile));
        assert_int_equal(profile.file_bytes, chunks[chunk]);
        assert_int_equal(profile.run.complete, size == file.size);
        assert_null(profile.damage);
        if (size == chunks[chunk]) {
            assert_true(profile_sample_count(&profile) >= samples);
            samples = profile_sample_count(&profile);
            assert_int_equal(open_and_query((struct bytes){file.data, size}, &seed),
                             profile.series != NULL);
        }
        assert_int_equal(profile_sample_count(&profile), samples);
    }
    assert_int_equal(samples, SAMPLES);
}

TEST(damage_to_any_byte_is_noticed)
{
    AUTO_BUFFER struct buffer file = example_file();
    AUTO_ARRAY size_t *chunks = find_chunks(&file);
    for (size_t at = HEADER_BYTES, chunk = 0; at < file.size; at++) {
        chunk += at == chunks[chunk + 1];
        file.data[at] ^= 1 << at % 8;
        AUTO_PROFILE struct profile profile;
        assert_ok(load(buffer_bytes(&file), &profile));
        assert_int_equal(profile.file_bytes, chunks[chunk]);
        assert_false(profile.run.complete);
        file.data[at] ^= 1 << at % 8;
    }
}

TEST(mutated_files_never_crash)
{
    size_t opened = 0;
    AUTO_BUFFER struct buffer original = example_file();
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        AUTO_BUFFER struct buffer file = {0};
        buffer_append(&file, original.data, original.size);
        random_mutate(&seed, file.data, file.size);
        opened += open_and_query(buffer_bytes(&file), &seed);
    }
    assert_in_range(opened, 20, 199);
}

TEST(mutated_rows_with_sound_checksums_never_crash)
{
    AUTO_BUFFER struct buffer file = example_file();
    assert_in_range(mutate_rows(file, 1200), 500, 1199);
}

TEST(mutated_spans_never_crash)
{
    AUTO_FREE char *random = trace_random(1);
    AUTO_FREE char *events =
        memory_format("%sgap 20 90 - value=3\npage-out 7 7 -\n"
                      "wait 3 9 birth peer=2 detail=n\nsyscall 1 2 read detail=p\3abcd\1",
                      random);
    AUTO_FIXTURE struct fixture fixture;
    AUTO_BUFFER struct buffer file = write_batches(&fixture, events, (const char *[]){"\n"}, 1);
    assert_in_range(mutate_rows(file, 600), 300, 599);
}

TEST(an_unknown_chunk_is_skipped)
{
    AUTO_BUFFER struct buffer original = example_file();
    AUTO_ARRAY size_t *chunks = find_chunks(&original);
    AUTO_BUFFER struct buffer file = {0};
    buffer_append(&file, original.data, chunks[3]);
    append_chunk(&file, "NEXT", (struct bytes){(const uint8_t *)"\xff\xff\xff", 3});
    buffer_append(&file, original.data + chunks[3], original.size - chunks[3]);
    AUTO_PROFILE struct profile profile;
    assert_ok(load(buffer_bytes(&file), &profile));
    assert_true(profile.run.complete);
    assert_int_equal(profile_sample_count(&profile), SAMPLES);
}

static void expect_refusal(struct bytes bytes, const char *reason)
{
    AUTO_PROFILE struct profile profile;
    assert_error(load(bytes, &profile), reason);
}

TEST(other_files_are_refused_with_the_reason)
{
    AUTO_BUFFER struct buffer file = example_file();
    expect_refusal((struct bytes){0}, "test.dogfish is empty");
    for (size_t size = 1; size < HEADER_BYTES; size++)
        expect_refusal((struct bytes){file.data, size}, "not a dogfish recording");
    file.data[offsetof(struct store_file_header, version)] = STORE_MERGED_VERSION + 1;
    expect_refusal(buffer_bytes(&file), "format version");
    expect_refusal(buffer_bytes(&file), "newer dogfish");
    file.data[1]++;
    expect_refusal(buffer_bytes(&file), "not a dogfish recording");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_and_names_come_back),
        cmocka_unit_test(a_table_may_span_chunks),
        cmocka_unit_test(details_come_back),
        cmocka_unit_test(a_cut_file_opens_up_to_its_last_whole_chunk),
        cmocka_unit_test(damage_to_any_byte_is_noticed),
        cmocka_unit_test(mutated_files_never_crash),
        cmocka_unit_test(mutated_rows_with_sound_checksums_never_crash),
        cmocka_unit_test(mutated_spans_never_crash),
        cmocka_unit_test(an_unknown_chunk_is_skipped),
        cmocka_unit_test(other_files_are_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

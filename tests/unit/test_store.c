// The recording file: what goes in comes out, and no file can crash a reader.
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "formats/export.h"
#include "formats/recording.h"
#include "store/format.h"
#include "store/mark_chunks.h"
#include "store/reader.h"
#include "store/writer.h"
#include "views/info.h"
#include "zone_fixture.h"

enum { HEADER_BYTES = sizeof(struct store_file_header), SAMPLES = 65 };

#define AUTO_PROFILE CLEANUP(profile_deinit)

static const char *const batches[] = {
    "main;solve:10>dot:3 40\nmain;solve:11;libm.so.6!cos 3 thread=2 cpu=1\n",
    "main;solve;solve;libc.so.6!qsort;compare 20 thread=3 cpu=300\n"
    "[truncated];libc.so.6!read;[kernel]!copy 2\n",
};

// Calls are stored in another form: here is one whose operand holds the opcode, and one cut short.
static const char machine_code[] = "\x90\x90\xe8\xe8\xff\xff\xff\xc3\xe8\x01\x02\x03";

static void add_code(struct names *names)
{
    struct code code = {1, 0x1000, (uint8_t *)memory_copy_string(machine_code),
                        sizeof machine_code - 1};
    arrput(code.lines, ((struct code_line){0, 2}));
    arrput(code.lines, ((struct code_line){2, 1}));
    arrput(code.labels, ((struct code_label){0x2000, intern_string(&names->strings, "table")}));
    arrput(names->codes, code);
    struct source source = {intern_string(&names->strings, "/nonexistent/app.c"), true,
                            memory_copy_string("int x;\n"), 7};
    arrput(names->sources, source);
}

static struct buffer read_back(int descriptor)
{
    struct buffer file = {0};
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    assert_int_equal(pread(descriptor, buffer_reserve(&file, size), size, 0), size);
    file.size = size;
    return file;
}

// Writes batches of stacks as a recorder would, and leaves in `fixture` the tables that it wrote.
// It is a trace unless `events` is NULL.
static struct buffer write_batches(struct fixture *fixture, const char *events,
                                   const char *const *stacks, size_t count)
{
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    struct profile *profile = &fixture->profile;
    if (events)
        trace_init(fixture, events);
    else
        fixture_init(fixture, "");
    profile->run.complete = false;
    for (size_t i = 0; i < count; i++) {
        fixture_add(fixture, stacks[i]);
        profile->modules[1].build_id = build_id_of((struct bytes){(const uint8_t *)"id\0\xff", 4});
        assert_ok(store_write_profile(writer, profile));
        if (i == 0)
            add_code(&profile->names);
        assert_ok(store_write_names(writer, &profile->names));
    }
    memory_replace_string(&profile->threads[2].name, memory_copy_string("renamed"));
    profile->threads[2].cpu_ns = UINT64_C(1) << 40;
    store_touch_thread(writer, 2);
    profile->run.complete = true;
    assert_ok(store_write_profile(writer, profile));
    store_writer_destroy(writer);
    return read_back(descriptor);
}

static struct buffer example_file(void)
{
    AUTO_FIXTURE struct fixture fixture;
    return write_batches(&fixture, NULL, batches, COUNT_OF(batches));
}

static int file_of(struct bytes bytes)
{
    int descriptor = memfd_create("recording", MFD_CLOEXEC);
    assert_true(file_write_fully(descriptor, bytes.data, bytes.size));
    assert_int_equal(lseek(descriptor, 0, SEEK_SET), 0);
    return descriptor;
}

static struct error *load(struct bytes bytes, struct profile *profile)
{
    AUTO_CLOSE int descriptor = file_of(bytes);
    profile_init(profile);
    return store_read(descriptor, "test.dogfish", NULL, profile);
}

static struct store_chunk_header chunk_at(const struct buffer *file, size_t offset)
{
    struct store_chunk_header header;
    memcpy(&header, file->data + offset, sizeof header);
    return header;
}

// Where each chunk starts, and then the end of the file.
static size_t *find_chunks(const struct buffer *file)
{
    size_t *offsets = NULL;
    for (size_t at = HEADER_BYTES; at < file->size;
         at += sizeof(struct store_chunk_header) + chunk_at(file, at).stored_size)
        arrput(offsets, at);
    arrput(offsets, file->size);
    return offsets;
}

static void append_chunk(struct buffer *file, const char *tag, struct bytes content)
{
    struct store_chunk_header header = {.stored_size = (uint32_t)content.size,
                                        .raw_size = (uint32_t)content.size};
    memcpy(header.tag, tag, sizeof header.tag);
    header.checksum = store_checksum(&header, content.data);
    buffer_append(file, &header, sizeof header);
    buffer_append(file, content.data, content.size);
}

static void render_views(const struct recording *recording, const struct query *query, FILE *out)
{
    CLEANUP(analysis_deinit) struct analysis analysis;
    struct error *error = analysis_init(&analysis, &recording->index, query);
    if (error) {
        error_free(error);
        return;
    }
    CLEANUP(notices_free) struct notice *notices = notices_make(&analysis);
    info_write_text(recording, notices, (struct terminal){60}, out);
    folded_write(&analysis, &(struct export_options){true, true}, out);
    for (size_t i = 0; i < view_count; i++) {
        struct view_request request = {
            &analysis, .depth = 4, .function = views[i].takes_function ? "solve" : NULL,
            .is_for_people = true, .by_cpu = views[i].build == view_timeline && query->from_ns};
        if (views[i].build == view_trace && query->from_ns)
            request.events = (struct event_choice){0, "a", "name,-result"};
        CLEANUP(table_deinit) struct table table;
        error = view_build(&views[i], &request, &table);
        for (size_t format = 0; !error && format < renderer_count; format++)
            renderers[format].write(&(struct report){&views[i], &analysis, &table, notices},
                                    (struct terminal){60}, out);
        if (error)
            error_free(error);
    }
}

// Does what the commands do with a file. Returns whether it opened.
static bool open_and_query(struct bytes bytes, uint64_t *seed)
{
    AUTO_CLOSE int descriptor = file_of(bytes);
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", descriptor);
    CLEANUP(recording_close) struct recording recording;
    struct error *error = recording_open(path, &(struct open_options){0}, &recording);
    if (error) {
        assert_error(error, path);
        return false;
    }
    struct query query = {.from_ns = random_below(seed, 2)};
    struct mining_step step = {(enum mining_kind)random_below(seed, MINING_COLLAPSE_RECURSION + 1)};
    step.subject = step.kind == MINING_CHARGE || step.kind == MINING_FOCUS ? "solve" : "app";
    if (random_below(seed, 2))
        arrput(query.mining, step);
    FILE *out = fopen("/dev/null", "we");
    render_views(&recording, &query, out);
    assert_int_equal(fclose(out), 0);
    arrfree(query.mining);
    return true;
}

#define assert_same_rows(a, b)                               \
    do {                                                     \
        assert_int_equal(arrlenu(a), arrlenu(b));            \
        assert_memory_equal(a, b, arrlenu(a) * sizeof *(a)); \
    } while (0)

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

// The checksum stops accidents only. Behind it, each decoder must check its own rows. Returns how
// many of the files opened.
static size_t mutate_rows(struct buffer original, uint64_t rounds)
{
    AUTO_ARRAY size_t *chunks = find_chunks(&original);
    size_t opened = 0;
    for (uint64_t round = 0; round < rounds; round++) {
        uint64_t seed = round;
        size_t chunk = round % (arrlenu(chunks) - 1);
        struct store_chunk_header header = chunk_at(&original, chunks[chunk]);
        const uint8_t *stored = original.data + chunks[chunk] + sizeof header;
        AUTO_FREE uint8_t *raw = ALLOCATE(uint8_t, header.raw_size);
        if (header.stored_size == header.raw_size)
            memcpy(raw, stored, header.raw_size);
        else
            assert_int_equal(ZSTD_decompress(raw, header.raw_size, stored, header.stored_size),
                             header.raw_size);
        random_mutate(&seed, raw, header.raw_size);

        AUTO_BUFFER struct buffer file = {0};
        buffer_append(&file, original.data, chunks[chunk]);
        append_chunk(&file, header.tag, (struct bytes){raw, header.raw_size});
        buffer_append(&file, original.data + chunks[chunk + 1], original.size - chunks[chunk + 1]);
        opened += open_and_query(buffer_bytes(&file), &seed);
    }
    return opened;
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
    array_each (mark, profile->zones.marks) {
        mark_batch_add(&batch, mark->time_ns, mark->name, mark->is_end);
        if (profile->zones.names[mark->name].kind == MARK_COUNTER)
            mark_batch_add_value(&batch, mark->value);
        if (mark == &arrlast(profile->zones.marks) || mark[1].thread != mark->thread)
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
    assert_int_equal(arrlenu(profile.zones.marks), arrlenu(fixture.profile.zones.marks));
    for (size_t row = 0; row < arrlenu(profile.zones.marks); row++) {
        struct raw_mark read = profile.zones.marks[row], written = fixture.profile.zones.marks[row];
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
    for (frame_id frame = 1; frame < arrlenu(profile->frames); frame++)
        arrput(profile->call_counts,
               ((struct call_count){frame, frame - 1, frame % 2, UINT64_C(1000) * frame}));
    assert_ok(store_write_profile(writer, profile));
    assert_ok(store_write_names(writer, &profile->names));
    store_writer_destroy(writer);
    AUTO_BUFFER struct buffer file = read_back(descriptor);
    assert_in_range(mutate_rows(file, 300), 100, 299);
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
    file.data[offsetof(struct store_file_header, version)]++;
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
        cmocka_unit_test(heaps_come_back),
        cmocka_unit_test(mutated_heaps_never_crash),
        cmocka_unit_test(marks_come_back),
        cmocka_unit_test(mutated_marks_never_crash),
        cmocka_unit_test(mutated_call_counts_never_crash),
        cmocka_unit_test(an_unknown_chunk_is_skipped),
        cmocka_unit_test(other_files_are_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

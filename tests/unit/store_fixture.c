#include "store_fixture.h"

const char *const batches[2] = {
    "main;solve:10>dot:3 40\nmain;solve:11;libm.so.6!cos 3 thread=2 cpu=1\n",
    "main;solve;solve;libc.so.6!qsort;compare 20 thread=3 cpu=300\n"
    "[truncated];libc.so.6!read;[kernel]!copy 2\n",
};

// Calls are stored in another form: here is one whose operand holds the opcode, and one cut short.
const char machine_code[13] = "\x90\x90\xe8\xe8\xff\xff\xff\xc3\xe8\x01\x02\x03";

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

struct buffer read_back(int descriptor)
{
    struct buffer file = {0};
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    assert_int_equal(pread(descriptor, buffer_reserve(&file, size), size, 0), size);
    file.size = size;
    return file;
}

struct buffer write_batches(struct fixture *fixture, const char *events, const char *const *stacks,
                            size_t count)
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

struct buffer write_whole(struct profile *profile)
{
    AUTO_CLOSE int descriptor = memfd_create("recording", MFD_CLOEXEC);
    struct store_writer *writer;
    assert_ok(store_writer_create(descriptor, "test.dogfish", &writer));
    assert_ok(store_write_profile(writer, profile));
    assert_ok(store_write_names(writer, &profile->names));
    store_writer_destroy(writer);
    return read_back(descriptor);
}

struct buffer example_file(void)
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

struct error *load(struct bytes bytes, struct profile *profile)
{
    AUTO_CLOSE int descriptor = file_of(bytes);
    profile_init(profile);
    return store_read(descriptor, "test.dogfish", profile);
}

static struct store_chunk_header chunk_at(const struct buffer *file, size_t offset)
{
    struct store_chunk_header header;
    memcpy(&header, file->data + offset, sizeof header);
    return header;
}

size_t *find_chunks(const struct buffer *file)
{
    size_t *offsets = NULL;
    for (size_t at = HEADER_BYTES; at < file->size;
         at += sizeof(struct store_chunk_header) + chunk_at(file, at).stored_size)
        arrput(offsets, at);
    arrput(offsets, file->size);
    return offsets;
}

void append_chunk(struct buffer *file, const char *tag, struct bytes content)
{
    struct store_chunk_header header = {.stored_size = (uint32_t)content.size,
                                        .raw_size = (uint32_t)content.size};
    memcpy(header.tag, tag, sizeof header.tag);
    header.checksum = store_checksum(&header, content.data);
    buffer_append(file, &header, sizeof header);
    buffer_append(file, content.data, content.size);
}

static unsigned lanes_of(const struct view *view)
{
    return view->build == view_timeline ? BY_CPU : view->build == view_counters ? BY_THREAD : 0;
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
    assert_ok(folded_export.write(&analysis, &(struct export_options){true, true}, out));
    for (size_t i = 0; i < view_count; i++) {
        struct view_request request = {
            &analysis, .depth = 4, .function = views[i].takes_function ? "solve" : NULL,
            .is_for_people = true, .by = query->from_ns ? lanes_of(&views[i]) : 0};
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

bool open_and_query(struct bytes bytes, uint64_t *seed)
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

size_t mutate_rows(struct buffer original, uint64_t rounds)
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

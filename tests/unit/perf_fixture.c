#include "perf_fixture.h"

#include <sys/mman.h>
#include <zstd.h>

#include "base/file.h"
#include "formats/perf_data/description.h"

enum { ATTRIBUTES_BYTES = PERF_ATTR_SIZE_VER3, FILE_HEADER_BYTES = 104, PIECE_BYTES = 50 };
enum { FEATURE_HOST = 3, FEATURE_ARCHITECTURE = 6, FEATURE_EVENTS = 12 };

static const uint64_t features[] = {FEATURE_HOST, FEATURE_ARCHITECTURE, FEATURE_EVENTS};

static void put(const struct perf_fixture *fixture, uint64_t value, size_t size, struct buffer *out)
{
    for (size_t i = 0; i < size; i++)
        buffer_repeat(
            out, (char)(value >> 8 * (fixture->form & PERF_FORM_SWAPPED ? size - 1 - i : i)), 1);
}

void perf_put(struct perf_fixture *fixture, uint64_t value, size_t size)
{
    put(fixture, value, size, &fixture->records);
}

static void put_padded(const char *text, struct buffer *out)
{
    buffer_append_string(out, text);
    buffer_repeat(out, '\0', 8 - strlen(text) % 8);
}

static void put_text(const struct perf_fixture *fixture, const char *text, struct buffer *out)
{
    put(fixture, strlen(text) / 8 * 8 + 8, 4, out);
    put_padded(text, out);
}

static void put_record(const struct perf_fixture *fixture, uint32_t type, struct bytes body,
                       struct buffer *out)
{
    put(fixture, type, 4, out);
    put(fixture, 0, 2, out);
    put(fixture, 8 + body.size, 2, out);
    buffer_append(out, body.data, body.size);
}

struct perf_event_attr *perf_add_event(struct perf_fixture *fixture, const char *name,
                                       uint64_t further_fields)
{
    struct perf_event_attr attributes = {
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                       PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | further_fields,
    };
    arrput(fixture->events, ((struct fixture_event){attributes, name}));
    return &arrlast(fixture->events).attributes;
}

void perf_begin(struct perf_fixture *fixture, uint32_t type, uint16_t misc)
{
    fixture->record_start = fixture->records.size;
    perf_put(fixture, type, 4);
    perf_put(fixture, misc, 2);
    perf_put(fixture, 0, 2);
}

void perf_end(struct perf_fixture *fixture)
{
    size_t end = fixture->records.size;
    fixture->records.size = fixture->record_start + 6;
    perf_put(fixture, end - fixture->record_start, 2);
    fixture->records.size = end;
}

static void put_task(struct perf_fixture *fixture, uint32_t pid)
{
    perf_put(fixture, pid, 4);
    perf_put(fixture, pid, 4);
}

void perf_end_with_identity(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns,
                            size_t event)
{
    put_task(fixture, pid);
    perf_put(fixture, time_ns, 8);
    perf_put(fixture, event + 1, 8);
    perf_end(fixture);
}

void perf_begin_sample(struct perf_fixture *fixture, struct fixture_sample sample)
{
    perf_begin(fixture, PERF_RECORD_SAMPLE,
               sample.ip >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER);
    perf_put(fixture, sample.event + 1, 8);
    perf_put(fixture, sample.ip, 8);
    put_task(fixture, sample.pid);
    perf_put(fixture, sample.time_ns, 8);
    perf_put(fixture, sample.period, 8);
}

void perf_add_chained(struct perf_fixture *fixture, struct fixture_sample sample,
                      const uint64_t *chain)
{
    size_t count = 0;
    while (chain[count])
        count++;
    perf_begin_sample(fixture, sample);
    perf_put(fixture, count, 8);
    for (size_t i = 0; i < count; i++)
        perf_put(fixture, chain[i], 8);
    perf_end(fixture);
}

void perf_add_exec(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, const char *name)
{
    perf_begin(fixture, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC);
    put_task(fixture, pid);
    put_padded(name, &fixture->records);
    perf_end_with_identity(fixture, pid, time_ns, 0);
}

void perf_add_fork(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, uint32_t parent)
{
    perf_begin(fixture, PERF_RECORD_FORK, 0);
    for (int i = 0; i < 4; i++)
        perf_put(fixture, i % 2 ? parent : pid, 4);
    perf_put(fixture, time_ns, 8);
    perf_end_with_identity(fixture, pid, time_ns, 0);
}

void perf_add_map(struct perf_fixture *fixture, uint32_t pid, uint64_t time_ns, uint64_t start,
                  uint64_t size, const char *path, const struct build_id *build_id)
{
    uint16_t mode = start >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    perf_begin(fixture, build_id ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP,
               mode | (build_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
    put_task(fixture, pid);
    perf_put(fixture, start, 8);
    perf_put(fixture, size, 8);
    perf_put(fixture, start >> 63 ? start : 0, 8);
    if (build_id) {
        perf_put(fixture, build_id->size, 1);
        perf_put(fixture, 0, 3);
        buffer_append(&fixture->records, build_id->bytes, 20);
        perf_put(fixture, PROT_EXEC, 4);
        perf_put(fixture, MAP_PRIVATE, 4);
    }
    put_padded(path, &fixture->records);
    perf_end_with_identity(fixture, pid, time_ns, 0);
}

void perf_add_round_end(struct perf_fixture *fixture)
{
    perf_begin(fixture, PERF_DATA_ROUND_END, 0);
    perf_end(fixture);
}

static void put_attributes(const struct perf_fixture *fixture, const struct perf_event_attr *event,
                           struct buffer *out)
{
    // The bits of precise_ip, sample_id_all, comm and comm_exec, from whichever end they start.
    uint64_t flags = fixture->form & PERF_FORM_SWAPPED
                         ? (uint64_t)event->precise_ip << 47 | 1ULL << 45 | 1ULL << 54 | 1ULL << 39
                         : (uint64_t)event->precise_ip << 15 | 1ULL << 18 | 1ULL << 9 | 1ULL << 24;
    put(fixture, event->type, 4, out);
    put(fixture, ATTRIBUTES_BYTES, 4, out);
    const uint64_t words[] = {event->config,
                              event->sample_period,
                              event->sample_type,
                              event->read_format,
                              flags,
                              0,
                              0,
                              0,
                              event->branch_sample_type,
                              event->sample_regs_user,
                              0};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        put(fixture, words[i], 8, out);
}

static void put_feature(const struct perf_fixture *fixture, uint64_t feature, struct buffer *out)
{
    if (feature != FEATURE_EVENTS) {
        const char *architecture = fixture->architecture ? fixture->architecture : "x86_64";
        put_text(fixture, feature == FEATURE_HOST ? "elsewhere" : architecture, out);
        return;
    }
    put(fixture, arrlenu(fixture->events), 4, out);
    put(fixture, ATTRIBUTES_BYTES, 4, out);
    for (size_t i = 0; i < arrlenu(fixture->events); i++) {
        put_attributes(fixture, &fixture->events[i].attributes, out);
        put(fixture, 1, 4, out);
        put_text(fixture, fixture->events[i].name, out);
        put(fixture, i + 1, 8, out);
    }
}

// Compressed, it is cut into small pieces of the two kinds in turn.
static void put_data(const struct perf_fixture *fixture, struct buffer *out)
{
    const struct buffer *records = &fixture->records;
    if (!(fixture->form & PERF_FORM_COMPRESSED)) {
        buffer_append(out, records->data, records->size);
        return;
    }
    AUTO_BUFFER struct buffer packed = {0};
    size_t room = ZSTD_compressBound(records->size);
    packed.size =
        ZSTD_compress(buffer_reserve(&packed, room), room, records->data, records->size, 1);
    for (size_t at = 0; at < packed.size; at += PIECE_BYTES) {
        struct bytes piece = bytes_slice(buffer_bytes(&packed), at, PIECE_BYTES);
        bool is_padded = at / PIECE_BYTES % 2;
        AUTO_BUFFER struct buffer body = {0};
        put(fixture, piece.size, is_padded ? 8 : 0, &body);
        buffer_append(&body, piece.data, piece.size);
        put(fixture, 0, is_padded ? -piece.size % 8 : 0, &body);
        put_record(fixture, is_padded ? PERF_DATA_COMPRESSED_PADDED : PERF_DATA_COMPRESSED,
                   buffer_bytes(&body), out);
    }
}

static void put_pipe(const struct perf_fixture *fixture, struct buffer *out)
{
    put(fixture, 16, 8, out);
    for (size_t i = 0; i < arrlenu(fixture->events); i++) {
        AUTO_BUFFER struct buffer body = {0};
        put_attributes(fixture, &fixture->events[i].attributes, &body);
        put(fixture, i + 1, 8, &body);
        put_record(fixture, PERF_DATA_ATTRIBUTES, buffer_bytes(&body), out);
    }
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        AUTO_BUFFER struct buffer body = {0};
        put(fixture, features[i], 8, &body);
        put_feature(fixture, features[i], &body);
        put_record(fixture, PERF_DATA_FEATURE, buffer_bytes(&body), out);
    }
    put_data(fixture, out);
}

static void put_file(const struct perf_fixture *fixture, struct buffer *out)
{
    AUTO_BUFFER struct buffer data = {0};
    put_data(fixture, &data);
    size_t count = arrlenu(fixture->events);
    uint64_t entry_size = ATTRIBUTES_BYTES + 16;
    uint64_t events_at = FILE_HEADER_BYTES + 8 * count;
    uint64_t data_at = events_at + count * entry_size;
    uint64_t bitmap = 1 << FEATURE_HOST | 1 << FEATURE_ARCHITECTURE | 1 << FEATURE_EVENTS;
    const uint64_t header[12] = {FILE_HEADER_BYTES,
                                 entry_size,
                                 events_at,
                                 count * entry_size,
                                 data_at,
                                 data.size,
                                 0,
                                 0,
                                 bitmap};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        put(fixture, header[i], 8, out);
    for (size_t i = 0; i < count; i++)
        put(fixture, i + 1, 8, out);
    for (size_t i = 0; i < count; i++) {
        put_attributes(fixture, &fixture->events[i].attributes, out);
        put(fixture, FILE_HEADER_BYTES + 8 * i, 8, out);
        put(fixture, 8, 8, out);
    }
    buffer_append(out, data.data, data.size);
    AUTO_BUFFER struct buffer contents = {0};
    uint64_t contents_at = out->size + 16 * COUNT_OF(features);
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        size_t start = contents.size;
        put_feature(fixture, features[i], &contents);
        put(fixture, contents_at + start, 8, out);
        put(fixture, contents.size - start, 8, out);
    }
    buffer_append(out, contents.data, contents.size);
}

void perf_finish(struct perf_fixture *fixture)
{
    buffer_append_string(&fixture->file,
                         fixture->form & PERF_FORM_SWAPPED ? "2ELIFREP" : "PERFILE2");
    (fixture->form & PERF_FORM_PIPE ? put_pipe : put_file)(fixture, &fixture->file);
}

const struct profile *perf_open_fixture(struct perf_fixture *fixture)
{
    perf_finish(fixture);
    AUTO_CLOSE int descriptor = memfd_create("perf.data", MFD_CLOEXEC);
    assert_true(file_write_fully(descriptor, fixture->file.data, fixture->file.size));
    AUTO_FREE char *path = memory_format("/proc/self/fd/%d", descriptor);
    fixture->is_open = true;
    assert_ok(
        recording_open(path, &(struct open_options){.code = CODE_OF_NONE}, &fixture->recording));
    return &fixture->recording.profile;
}

void perf_fixture_deinit(struct perf_fixture *fixture)
{
    if (fixture->is_open)
        recording_close(&fixture->recording);
    arrfree(fixture->events);
    buffer_deinit(&fixture->records);
    buffer_deinit(&fixture->file);
}

// The format is in Linux's tools/perf/Documentation/jitdump-specification.txt.
#include <limits.h>

#include "abi/java_agent.h"
#include "base/array.h"
#include "base/clock.h"
#include "capture/jit/log.h"
#include "capture/jit/scopes.h"

#define MAGIC UINT32_C(0x4a695444)
// V8 fills the header's padding with this. It adds the size of an ELF header to each line's
// address.
#define V8_PADDING UINT32_C(0xdeadbeef)
// Records are written while the file is read.
#define STAMP_SLACK_NS (60 * NS_PER_SECOND)
// From when a method first runs to when the JVM tells of it.
#define LONGEST_JVM_DELAY_NS (5 * NS_PER_SECOND)

enum { RECORD_LOAD, RECORD_MOVE, RECORD_LINES };
enum {
    FILE_HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    LOAD_BYTES = 56, // before the name
    LINE_BYTES = 16, // before the path
    V8_RECORD_ALIGNMENT = 8,
    FLAG_CYCLES = 1,
    V8_LINE_SHIFT = 64,
    MOST_RECORD_BYTES = 16 << 20, // of one that is read whole
};

struct record {
    uint32_t type;
    uint32_t size;
    uint64_t stamp;
    struct reader body; // as much of it as was asked for
};

struct load {
    uint64_t start;
    uint64_t size;
    uint64_t index;
};

static struct record fetch_record(const struct jit_log *log, uint64_t offset, size_t most_bytes,
                                  struct buffer *storage)
{
    struct record record = {.body = reader_of(jit_log_fetch(log, offset, most_bytes, storage))};
    record.type = reader_u32(&record.body);
    record.size = reader_u32(&record.body);
    record.stamp = reader_u64(&record.body);
    if (record.size < RECORD_HEADER_BYTES)
        reader_fail(&record.body);
    record.body.left = MINIMUM(record.body.left, (size_t)record.size - RECORD_HEADER_BYTES);
    return record;
}

static struct reader fetch_body(const struct jit_log *log, uint64_t offset, struct buffer *storage)
{
    uint32_t size = fetch_record(log, offset, RECORD_HEADER_BYTES, storage).size;
    return size <= MOST_RECORD_BYTES ? fetch_record(log, offset, size, storage).body
                                     : (struct reader){.failed = true};
}

static struct load take_load(struct reader *body)
{
    struct load load;
    reader_bytes(body, 16); // pid, tid and vma
    load.start = reader_u64(body);
    load.size = reader_u64(body);
    load.index = reader_u64(body);
    return load;
}

// Returns false while it is not all there, and if it is wrong.
static bool read_header(struct jit_log *log, struct buffer *storage)
{
    struct reader header = reader_of(jit_log_fetch(log, 0, FILE_HEADER_BYTES, storage));
    log->is_cut = header.left < FILE_HEADER_BYTES;
    if (log->is_cut)
        return false;
    uint32_t magic = reader_u32(&header);
    reader_u32(&header); // the version
    uint32_t size = reader_u32(&header);
    reader_u32(&header); // the machine
    log->is_from_v8 = reader_u32(&header) == V8_PADDING;
    reader_bytes(&header, 12); // pid and stamp
    log->has_cycles = reader_u64(&header) & FLAG_CYCLES;
    log->is_damaged = magic != MAGIC || size < FILE_HEADER_BYTES;
    log->offset = size;
    return !log->is_damaged;
}

// UINT64_MAX where it cannot be told.
static uint64_t convert_cycles(uint64_t stamp, struct jit_clocks clocks)
{
    double ns_each = stamps_ns_each(clocks.first, clocks.now);
    double time_ns =
        (double)clocks.now.time_ns + ((double)stamp - (double)clocks.now.stamp) * ns_each;
    return ns_each > 0 && time_ns < (double)INT64_MAX ? (uint64_t)MAXIMUM(time_ns, 1) : UINT64_MAX;
}

static struct jit_code begin_code(struct jit_log *log, uint64_t stamp, struct jit_clocks clocks)
{
    uint64_t time_ns = log->has_cycles ? convert_cycles(stamp, clocks) : stamp;
    log->lacks_stamps |= !stamp || time_ns > clocks.now.time_ns + STAMP_SLACK_NS;
    if (log->lacks_stamps)
        return (struct jit_code){.earliest_ns = log->horizon_ns, .latest_ns = clocks.now.time_ns};
    log->horizon_ns = MAXIMUM(log->horizon_ns, time_ns);
    return (struct jit_code){.earliest_ns = time_ns, .latest_ns = time_ns};
}

static void add_code(struct jit_log *log, uint64_t index, struct jit_code code, struct bytes name)
{
    uint32_t number = jit_history_add(&log->history, code, name);
    if (number)
        map_put(&log->by_index, index, number);
}

static void add_load(struct jit_log *log, struct record *record, struct jit_clocks clocks)
{
    struct load load = take_load(&record->body);
    if (record->body.failed)
        return;
    struct jit_code code = begin_code(log, record->stamp, clocks);
    code.start = load.start;
    code.size = load.size;
    code.load_offset = log->offset;
    code.lines_offset = map_take(&log->pending_lines, load.start);
    const uint8_t *name = record->body.next;
    add_code(log, load.index, code,
             (struct bytes){name, strnlen((const char *)name, record->body.left)});
}

static void add_move(struct jit_log *log, struct record *record, struct jit_clocks clocks)
{
    reader_u64(&record->body); // it has one field more than a load, and ends alike
    struct load move = take_load(&record->body);
    uint64_t number = map_get(&log->by_index, move.index);
    if (record->body.failed || !number)
        return;
    struct jit_code timed = begin_code(log, record->stamp, clocks);
    struct jit_code code = log->history.codes[number - 1];
    code.start = move.start;
    code.earliest_ns = timed.earliest_ns;
    code.latest_ns = timed.latest_ns;
    add_code(log, move.index, code, intern_get(&log->history.names, code.name));
}

static void add_unload(struct jit_log *log, struct record *record)
{
    uint64_t start = reader_u64(&record->body);
    if (record->body.failed)
        return;
    jit_history_unload(&log->history, start, record->stamp);
    log->horizon_ns =
        MAXIMUM(log->horizon_ns, record->stamp - MINIMUM(record->stamp, LONGEST_JVM_DELAY_NS));
}

// Returns false once there is no more to read.
static bool read_record(struct jit_log *log, uint64_t file_size, struct jit_clocks clocks,
                        struct buffer *storage)
{
    if (log->offset >= file_size)
        return false;
    struct record record =
        fetch_record(log, log->offset, LOAD_BYTES + JIT_MOST_NAME_BYTES, storage);
    uint64_t left = file_size - log->offset;
    log->is_cut = left < RECORD_HEADER_BYTES || left < record.size;
    // A size of 0 is in room that the runtime has set aside.
    if (log->is_cut || !record.size)
        return false;
    log->is_damaged = record.body.failed || ++log->record_count > JIT_MOST_RECORDS;
    if (record.type == RECORD_LOAD)
        add_load(log, &record, clocks);
    else if (record.type == RECORD_MOVE)
        add_move(log, &record, clocks);
    else if (record.type == JITDUMP_RECORD_UNLOAD)
        add_unload(log, &record);
    else if (record.type == RECORD_LINES || record.type == JITDUMP_RECORD_SCOPES)
        map_put(&log->pending_lines, reader_u64(&record.body), log->offset);
    log->is_damaged |= record.body.failed;
    log->offset += record.size;
    return !log->is_damaged;
}

void jitdump_read(struct jit_log *log, struct jit_clocks clocks)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct stat status;
    if (log->is_damaged || log->has_tail || fstat(log->descriptor, &status) != 0 ||
        (!log->offset && !read_header(log, &storage)))
        return;
    uint64_t old_offset = log->offset;
    while (read_record(log, (uint64_t)status.st_size, clocks, &storage))
        continue;
    if (log->lacks_stamps)
        jit_log_advance(log, old_offset, clocks.now.time_ns);
}

static int compare_lines(const void *a, const void *b)
{
    const struct generated_line *first = a, *second = b;
    return first->offset != second->offset ? COMPARE(first->offset, second->offset)
                                           : COMPARE(first->line, second->line);
}

// In place of a path.
static const char as_before[] = "\xff";

// Node.js often writes freed memory in place of a script's path, with the right length. Node.js 20
// ends the code's name in " PATH:LINE:COLUMN" and has the path in each entry, which sets
// `is_repeated`. Node.js 18 has no column, and has it only in the first. So the path is the end of
// the name that fits the record's size. Returns that for free(), or NULL if the record needs or
// allows no such repair.
static char *recover_path(const char *name, struct reader entries, uint64_t count,
                          bool *is_repeated)
{
    const char *end = strrchr(name, ':');
    if (!end || !count || count > entries.left)
        return NULL;
    const char *colon = memrchr(name, ':', (size_t)(end - name));
    *is_repeated = colon && colon + 1 + strspn(colon + 1, "0123456789") == end;
    end = *is_repeated ? colon : end;
    for (const char *space = name; (space = memchr(space, ' ', (size_t)(end - space))); space++) {
        size_t length = (size_t)(end - space) - 1;
        uint64_t paths_size =
            length + 1 + (count - 1) * (*is_repeated ? length + 1 : sizeof as_before);
        if (entries.left - count * LINE_BYTES - paths_size >= V8_RECORD_ALIGNMENT)
            continue;
        // With one copy, padding hides a short word before the path. The last entry tells.
        struct reader last = entries;
        reader_bytes(&last, count * LINE_BYTES + paths_size - sizeof as_before);
        if (!*is_repeated && count > 1 && strcmp(reader_string(&last), as_before) != 0)
            continue;
        char *path = memory_copy_text(space + 1, length);
        reader_bytes(&entries, LINE_BYTES);
        if (strcmp(reader_string(&entries), path) != 0)
            return path;
        free(path);
        break;
    }
    return NULL;
}

// V8 gives its baseline code, which has a ^ before its name, the line table of the bytecode. Those
// offsets say nothing of the machine code.
static bool has_false_lines(const struct jit_log *log, const char *name)
{
    const char *colon = strchr(name, ':');
    return log->is_from_v8 && colon && colon[1] == '^';
}

static void add_lines(const struct jit_log *log, struct reader body, struct generated_piece *piece)
{
    uint64_t start = reader_u64(&body) + (log->is_from_v8 ? V8_LINE_SHIFT : 0);
    uint64_t count = reader_u64(&body);
    bool is_repeated = false;
    AUTO_FREE char *recovered =
        log->is_from_v8 ? recover_path(piece->name, body, count, &is_repeated) : NULL;
    for (; count > 0; count--) {
        struct generated_line line = {.offset = reader_u64(&body) - start};
        line.line = reader_u32(&body);
        reader_u32(&body); // the column
        bool is_recovered = recovered && (is_repeated || !piece->files);
        const char *file = is_recovered ? recovered : reader_string(&body);
        reader_bytes(&body, is_recovered ? strlen(recovered) + 1 : 0);
        if (body.failed)
            break;
        if (strcmp(file, as_before) != 0 &&
            (!piece->files || strcmp(file, arrlast(piece->files)) != 0))
            arrput(piece->files, memory_copy_text(file, strnlen(file, PATH_MAX)));
        line.file = (uint32_t)arrlenu(piece->files) - 1;
        if (piece->files && line.offset < piece->size)
            arrput(piece->lines, line);
    }
    array_sort(piece->lines, compare_lines);
}

void jitdump_describe(const struct jit_log *log, const struct jit_code *code,
                      struct generated_piece *piece)
{
    AUTO_BUFFER struct buffer storage = {0};
    if (code->lines_offset &&
        fetch_record(log, code->lines_offset, RECORD_HEADER_BYTES, &storage).type != RECORD_LINES)
        jit_scopes_read(fetch_body(log, code->lines_offset, &storage), piece);
    else if (code->lines_offset && !has_false_lines(log, piece->name))
        add_lines(log, fetch_body(log, code->lines_offset, &storage), piece);
    if (!code->load_offset || code->size > GENERATED_MOST_KEPT_BYTES)
        return;
    struct reader body = fetch_body(log, code->load_offset, &storage);
    struct load load = take_load(&body);
    reader_string(&body);
    struct bytes bytes = reader_bytes(&body, code->size);
    if (!body.failed && load.size == code->size)
        piece->bytes = (uint8_t *)memory_copy_text(bytes.data, bytes.size);
}

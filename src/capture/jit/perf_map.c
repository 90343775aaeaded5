// Lines of "START SIZE NAME", with both numbers in hexadecimal.
#include <ctype.h>
#include <xxhash.h>

#include "base/clock.h"
#include "capture/jit/log.h"

enum { BLOCK_BYTES = 1 << 20, TAIL_BYTES = 4096, MOST_DIGITS = 16 };

static void skip_blanks(struct reader *line)
{
    while (line->left && isblank(*line->next))
        reader_u8(line);
}

// Also takes the blanks after it, of which there must be one.
static uint64_t take_number(struct reader *line)
{
    if (line->left > 2 && line->next[0] == '0' && tolower(line->next[1]) == 'x')
        reader_bytes(line, 2);
    uint64_t number = 0;
    size_t count = 0;
    for (; line->left && isxdigit(*line->next); count++) {
        int digit = tolower(reader_u8(line));
        number = number << 4 | (uint64_t)(isdigit(digit) ? digit - '0' : digit - 'a' + 10);
    }
    if (!count || count > MOST_DIGITS || !isblank(reader_u8(line)))
        reader_fail(line);
    skip_blanks(line);
    return number;
}

static void add_line(struct jit_log *log, struct bytes text, uint64_t now_ns)
{
    struct reader line = reader_of(text);
    struct jit_code code = {.earliest_ns = log->horizon_ns, .latest_ns = now_ns};
    skip_blanks(&line);
    code.start = take_number(&line);
    code.size = take_number(&line);
    if (line.failed)
        return;
    size_t size = strnlen((const char *)line.next, line.left);
    while (size && isspace(line.next[size - 1]))
        size--;
    jit_history_add(&log->history, code, (struct bytes){line.next, size});
}

static uint64_t hash_tail(const struct jit_log *log)
{
    AUTO_BUFFER struct buffer storage = {0};
    size_t size = MINIMUM(log->offset, (uint64_t)TAIL_BYTES);
    struct bytes tail = jit_log_fetch(log, log->offset - size, size, &storage);
    return XXH3_64bits(tail.data, tail.size);
}

// Returns false once there is no more to read.
static bool read_block(struct jit_log *log, uint64_t now_ns, struct buffer *storage)
{
    struct bytes block = jit_log_fetch(log, log->offset, BLOCK_BYTES, storage);
    struct reader rest = reader_of(block);
    for (const uint8_t *end; rest.left && (end = memchr(rest.next, '\n', rest.left));) {
        log->is_damaged = ++log->record_count > JIT_MOST_RECORDS;
        if (log->is_damaged)
            return false;
        add_line(log, reader_bytes(&rest, (size_t)(end - rest.next) + 1), now_ns);
    }
    log->offset += block.size - rest.left;
    log->is_cut = rest.left > 0;
    log->is_damaged = rest.left == BLOCK_BYTES || log->offset > JIT_MOST_CODE_BYTES;
    return block.size == BLOCK_BYTES && !log->is_damaged;
}

void perf_map_skip(struct jit_log *log)
{
    struct stat status;
    if (fstat(log->descriptor, &status) != 0)
        return;
    log->offset = (uint64_t)status.st_size;
    log->tail_hash = hash_tail(log);
    log->modified_ns = clock_timespec_ns(status.st_mtim);
}

void perf_map_read(struct jit_log *log, uint64_t now_ns)
{
    struct stat status;
    if (log->is_damaged || fstat(log->descriptor, &status) != 0)
        return;
    uint64_t modified_ns = clock_timespec_ns(status.st_mtim);
    bool has_changed = modified_ns != log->modified_ns || (uint64_t)status.st_size != log->offset;
    if (has_changed && hash_tail(log) != log->tail_hash)
        log->offset = 0;
    uint64_t old_offset = log->offset;
    if (has_changed) {
        AUTO_BUFFER struct buffer storage = {0};
        while (read_block(log, now_ns, &storage))
            continue;
        log->tail_hash = hash_tail(log);
        log->modified_ns = modified_ns;
    }
    jit_log_advance(log, old_offset, now_ns);
}

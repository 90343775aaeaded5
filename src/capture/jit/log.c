#include "capture/jit/log.h"

#include <unistd.h>

#include "base/file.h"

enum { SMALLEST_BUFFER_BYTES = 512 };

struct bytes jit_log_fetch(const struct jit_log *log, uint64_t offset, size_t size,
                           struct buffer *storage)
{
    uint8_t *data = buffer_reserve(storage, size);
    ssize_t count = pread(log->descriptor, data, size, (off_t)offset);
    return (struct bytes){data, (size_t)MAXIMUM(count, 0)};
}

// A write that ends with a record, and not where a buffer would, has emptied the writer's buffer.
// It came after the reading before this one, so all that follows it did too.
void jit_log_advance(struct jit_log *log, uint64_t old_offset, uint64_t now_ns)
{
    if (log->offset != old_offset && !log->is_cut && log->offset % SMALLEST_BUFFER_BYTES)
        log->horizon_ns = MAXIMUM(log->horizon_ns, log->read_ns);
    log->read_ns = now_ns;
}

void jit_log_deinit(struct jit_log *log)
{
    file_close(&log->descriptor);
    jit_history_deinit(&log->history);
    map_deinit(&log->pending_lines);
    map_deinit(&log->by_index);
    *log = (struct jit_log){.descriptor = -1};
}

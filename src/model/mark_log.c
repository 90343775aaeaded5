#include "model/mark_log.h"

// A mark is the time since the one before it in its run, its name above these flags, and its value.
enum { IS_END = 1, IS_SUPPOSED = 2, HAS_VALUE = 4, FLAG_BITS = 3 };

void mark_log_add(struct mark_log *log, const struct raw_mark *mark)
{
    if (!log->runs || arrlast(log->runs).thread != mark->thread || mark->time_ns < log->last_ns) {
        arrput(log->runs, ((struct mark_run){log->bytes.size, mark->thread}));
        log->last_ns = 0;
    }
    uint64_t bits;
    memcpy(&bits, &mark->value, sizeof bits);
    buffer_varint(&log->bytes, mark->time_ns - log->last_ns);
    buffer_varint(&log->bytes, (uint64_t)mark->name << FLAG_BITS | (bits ? HAS_VALUE : 0) |
                                   (mark->is_supposed ? IS_SUPPOSED : 0) |
                                   (mark->is_end ? IS_END : 0));
    if (bits)
        buffer_append(&log->bytes, &bits, sizeof bits);
    log->last_ns = mark->time_ns;
    log->latest_ns = MAXIMUM(log->latest_ns, mark->time_ns);
}

void mark_log_deinit(struct mark_log *log)
{
    buffer_deinit(&log->bytes);
    arrfree(log->runs);
    *log = (struct mark_log){0};
}

static struct mark_cursor open_run(const struct mark_log *log, const struct mark_run *run,
                                   size_t number)
{
    size_t end = run == &arrlast(log->runs) ? log->bytes.size : run[1].offset;
    struct reader rest =
        reader_of(bytes_slice(buffer_bytes(&log->bytes), run->offset, end - run->offset));
    uint64_t time_ns = reader_varint(&rest);
    return (struct mark_cursor){time_ns, number, rest, run->thread};
}

// Returns whether the run has more.
static inline bool take_mark(struct mark_cursor *cursor, struct raw_mark *mark)
{
    uint64_t code = reader_varint(&cursor->rest);
    uint64_t bits = code & HAS_VALUE ? reader_u64(&cursor->rest) : 0;
    *mark = (struct raw_mark){cursor->time_ns, .thread = cursor->thread,
                              (mark_name_id)(code >> FLAG_BITS), code & IS_END, code & IS_SUPPOSED};
    memcpy(&mark->value, &bits, sizeof bits);
    if (!cursor->rest.left)
        return false;
    cursor->time_ns += reader_varint(&cursor->rest);
    return true;
}

bool mark_walk_next(struct mark_walk *walk, struct raw_mark *mark)
{
    if (!walk->cursor.rest.left) {
        if (walk->next_run == arrlenu(walk->log->runs))
            return false;
        walk->cursor = open_run(walk->log, &walk->log->runs[walk->next_run++], 0);
    }
    take_mark(&walk->cursor, mark);
    return true;
}

static bool is_before(const struct mark_cursor *a, const struct mark_cursor *b)
{
    return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->number < b->number;
}

static void sift_down(struct mark_cursor *cursors, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < arrlenu(cursors); at = child) {
        child += child + 1 < arrlenu(cursors) && is_before(&cursors[child + 1], &cursors[child]);
        if (is_before(&cursors[at], &cursors[child]))
            break;
        struct mark_cursor later = cursors[at];
        cursors[at] = cursors[child];
        cursors[child] = later;
    }
}

void mark_merge_add(struct mark_merge *merge, const struct mark_log *log)
{
    array_each (run, log->runs)
        arrput(merge->cursors, open_run(log, run, merge->run_count++));
    for (size_t at = arrlenu(merge->cursors) / 2; at-- > 0;)
        sift_down(merge->cursors, at);
}

bool mark_merge_take(struct mark_merge *merge, struct raw_mark *mark)
{
    struct mark_cursor *first = merge->cursors;
    if (!arrlenu(first))
        return false;
    if (!take_mark(first, mark))
        arrdelswap(merge->cursors, 0);
    sift_down(merge->cursors, 0);
    return true;
}

void mark_merge_deinit(struct mark_merge *merge)
{
    arrfree(merge->cursors);
}

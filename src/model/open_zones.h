// Which zones a series of marks leaves open, in memory that does not grow with the series. It is
// how a flight recorder keeps the zones that began before its stretch. One thread at a time.
#pragma once

#include "model/mark_log.h"

// Of one thread. Those further in are forgotten.
enum { OPEN_ZONES_DEEPEST = 256 };

// Zeroed, it has none.
struct open_zones {
    // An array. Once settled, it has only starts: by thread, and the outermost first.
    struct raw_mark *marks;
};

// Takes the start or the end of a zone. The marks of a thread may come in several runs, in any
// order.
static inline void open_zones_add(struct open_zones *open, thread_id thread, uint64_t time_ns,
                                  mark_name_id name, bool is_end)
{
    const struct raw_mark *last = arrlenu(open->marks) ? &arrlast(open->marks) : NULL;
    if (last && is_end && !last->is_end && last->name == name && last->thread == thread &&
        last->time_ns <= time_ns) {
        (void)arrpop(open->marks);
        return;
    }
    struct raw_mark *added = arraddnptr(open->marks, 1);
    *added = (struct raw_mark){time_ns, 0, thread, name, is_end};
}

// No mark that is added later may be earlier than those so far.
void open_zones_settle(struct open_zones *open);
// Takes all of a thread's zones as ended, after the marks that it has or will get before the next
// settling.
void open_zones_end_thread(struct open_zones *open, thread_id thread);
void open_zones_deinit(struct open_zones *open);

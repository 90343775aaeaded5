#include "capture/events/readiness.h"

#include "base/array.h"
#include "base/clock.h"
#include "capture/procfs.h"

#define SHORTEST_STEP_NS (2 * NS_PER_MS)
#define LONGEST_STEP_NS (100 * NS_PER_MS)
// Keeps the cost of looking to a few percent of a CPU, however many threads there are.
#define STEP_PER_THREAD_NS NS_PER_MS

// A step is this part of the run so far.
enum { STEP_DIVISOR = 50 };

struct readiness readiness_start(uint64_t now_ns)
{
    return (struct readiness){now_ns, now_ns, now_ns + SHORTEST_STEP_NS};
}

void readiness_look(struct readiness *readiness, const struct target *target, uint64_t now_ns)
{
    if (now_ns < readiness->due_ns)
        return;
    bool is_ready = false;
    size_t thread_count = 0;
    AUTO_ARRAY uint32_t *pids = target_list_processes(target);
    array_each (pid, pids) {
        AUTO_ARRAY uint32_t *tids = procfs_threads(*pid);
        thread_count += arrlenu(tids);
        array_each (tid, tids)
            is_ready = is_ready || procfs_thread_state(*tid) == 'R';
    }
    // A look that is very late, as after Ctrl-Z, does not speak for all the time since the last.
    if (is_ready)
        readiness->ready_ns +=
            MINIMUM(now_ns, readiness->due_ns + LONGEST_STEP_NS) - readiness->looked_ns;
    uint64_t step_ns = MINIMUM((now_ns - readiness->start_ns) / STEP_DIVISOR, LONGEST_STEP_NS);
    uint64_t least_ns = MAXIMUM(thread_count * STEP_PER_THREAD_NS, SHORTEST_STEP_NS);
    readiness->looked_ns = now_ns;
    readiness->due_ns = now_ns + MAXIMUM(step_ns, least_ns);
}

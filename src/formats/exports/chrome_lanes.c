#include "formats/exports/chrome_lanes.h"

#include "formats/trace_event/dialect.h"
#include "model/members.h"

// Above any pid of Linux, so that the real one stays legible in the last digits.
enum { ID_STEP = 10000000 };
// About three days. Later, a hair could be half a nanosecond.
#define LATEST_ADJUSTED_NS (UINT64_C(1) << 48)

void lanes_init(struct lanes *lanes, const struct profile *profile, FILE *out)
{
    *lanes = (struct lanes){.profile = profile,
                            ALLOCATE(uint32_t, arrlenu(profile->processes)),
                            ALLOCATE(struct lane, arrlenu(profile->threads))};
    json_file_init(&lanes->file, out);
}

void lanes_deinit(struct lanes *lanes)
{
    json_file_deinit(&lanes->file);
    free(lanes->pids);
    free(lanes->firsts);
    map_deinit(&lanes->pid_pool.uses);
    map_deinit(&lanes->tid_pool.uses);
}

// Never 0, which Perfetto takes for the idle task.
static uint32_t claim_id(struct id_pool *pool, uint32_t wanted)
{
    uint64_t earlier = (*map_slot(&pool->uses, wanted))++;
    uint64_t id = wanted + (earlier + !wanted) * ID_STEP;
    if (id == wanted)
        return wanted;
    while (id > INT32_MAX || map_get(&pool->uses, id))
        id = INT32_MAX - pool->spare++;
    map_put(&pool->uses, id, 1);
    return (uint32_t)id;
}

struct json *lanes_open_event(struct lanes *lanes, struct lane lane, const char *phase,
                              const char *category, const char *name, uint64_t time_ns)
{
    struct json *json = &lanes->file.json;
    json_file_break(&lanes->file);
    json_open(json, NULL, '{');
    json_text(json, "ph", phase);
    json_text(json, "cat", category);
    json_name(json, "name", name);
    json_number(json, "pid", lane.pid);
    json_number(json, "tid", lane.tid);
    json_microseconds(json, "ts", time_ns);
    return json;
}

// A sum that falls between two doubles goes to the even one, so only that can always be reached.
static double round_down_to_even(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= ~UINT64_C(1);
    memcpy(&value, &bits, sizeof value);
    return value;
}

// DevTools adds the duration to the start in floating point, and drops a slice that then sticks out
// of another by a hair. So where the exact decimal would miss the end, it is off by that hair.
struct json *lanes_open_slice(struct lanes *lanes, struct lane lane, const char *category,
                              const char *name, uint64_t start_ns, uint64_t end_ns)
{
    struct json *json = lanes_open_event(lanes, lane, "X", category, name, start_ns);
    double start_us = (double)start_ns / 1000;
    double end_us = round_down_to_even((double)end_ns / 1000);
    if (end_ns == start_ns || end_ns > LATEST_ADJUSTED_NS ||
        start_us + (double)(end_ns - start_ns) / 1000 == end_us)
        json_microseconds(json, "dur", end_ns - start_ns);
    else
        json_real(json, "dur", end_us - start_us);
    return json;
}

// Names a process or a thread, and keeps the order in which they were added.
static void describe(struct lanes *lanes, struct lane lane, const char *const events[2],
                     const char *name, uint32_t real_id, uint32_t first_tid)
{
    struct json *json = lanes_open_event(lanes, lane, "M", "__metadata", events[0], 0);
    json_open(json, "args", '{');
    json_name(json, "name", name);
    json_number(json, DIALECT_REAL_ID, real_id);
    if (first_tid)
        json_number(json, DIALECT_FIRST_LANE, first_tid);
    json_close(json, '}');
    json_close(json, '}');
    lanes_open_event(lanes, lane, "M", "__metadata", events[1], 0);
    json_open(json, "args", '{');
    json_number(json, "sort_index", lanes->count++);
    json_close(json, '}');
    json_close(json, '}');
}

struct lane lanes_add(struct lanes *lanes, thread_id id, const char *title)
{
    static const char *const process_events[] = {"process_name", "process_sort_index"};
    static const char *const thread_events[] = {"thread_name", "thread_sort_index"};
    const struct thread *thread = &lanes->profile->threads[id];
    const struct process *process = &lanes->profile->processes[thread->process];
    uint32_t *pid = &lanes->pids[thread->process];
    struct lane lane = {*pid ? *pid : claim_id(&lanes->pid_pool, process->pid),
                        claim_id(&lanes->tid_pool, thread->tid)};
    AUTO_FREE char *placed =
        memory_format("%s%s", process->name, members_place(lanes->profile, process).text);
    if (!*pid)
        describe(lanes, lane, process_events, id ? placed : "dogfish", process->pid, 0);
    *pid = lane.pid;
    bool is_first = !lanes->firsts[id].tid;
    if (is_first)
        lanes->firsts[id] = lane;
    AUTO_FREE char *name = !id        ? memory_copy_string(title)
                           : is_first ? memory_copy_string(thread->name)
                                      : memory_format("%s: %s", thread->name, title);
    describe(lanes, lane, thread_events, name, thread->tid, is_first ? 0 : lanes->firsts[id].tid);
    return lane;
}

struct lane lanes_first(struct lanes *lanes, thread_id thread)
{
    return lanes->firsts[thread].tid ? lanes->firsts[thread] : lanes_add(lanes, thread, "");
}

// What `dogfish stat` found: a count for each event over a whole run, measured or simulated.
#pragma once

#include "base/quantity.h"
#include "model/count.h"
#include "model/run.h"

// Strings are owned.
struct total {
    char *name;    // canonical, such as "cycles" or "cycles:u"
    char *synonym; // what the user called it, if that is another word; else NULL
    char *unit;    // of count.value * scale; NULL for occurrences
    double scale;
    struct count count;
    char *reason;   // why the count is unknown, in a few words
    char *remedy;   // whole sentences, or NULL
    uint32_t group; // shared by events that were counted at the same moments, else 0
    bool is_user_only;
    bool is_machine_wide;
    bool is_accounted; // by the kernel's own bookkeeping, as no counter was allowed
};

struct totals {
    struct run run; // its title, command, target, machine, and what a simulation lacks
    struct ending ending;
    struct total *rows;  // an array
    bool is_simulated;   // then no time is known
    bool lacks_counters; // the machine has no hardware ones
    bool has_cpu_time;
    bool has_kernel_time;
    bool includes_idle;  // whole CPUs were counted, whatever they ran
    bool may_miss_tasks; // processes were found by looking, and not by descent
    bool lacks_children; // the CPU time is that of the named processes alone
    uint64_t wall_ns;    // 0 if unknown
    uint64_t cpu_ns;
    uint64_t kernel_ns; // a part of that
    uint64_t queued_ns; // an estimate of how long it was ready to run, with no CPU free
};

// These return the new row, which is valid until the next is added.
struct total *totals_add(struct totals *totals, const char *name, uint64_t value);
struct total *totals_add_unknown(struct totals *totals, const char *name, const char *reason);
// The row called `name` + `suffix`, or NULL if there is none or its count is unknown.
const struct total *totals_find(const struct totals *totals, const char *name, const char *suffix);
// Whether it ran for long enough that starting it was not most of its wall time.
bool totals_can_judge_waiting(const struct totals *totals);
// Whether `kernel_ns` means anything.
bool totals_can_divide_time(const struct totals *totals);
// Whether it rests on few ticks even so.
bool totals_is_division_rough(const struct totals *totals);
// The kernel's or the user's part of the CPU time: "12.5%", or "roughly 13%".
struct quantity totals_share_of_cpu(const struct totals *totals, uint64_t part_ns);
void totals_deinit(struct totals *totals);

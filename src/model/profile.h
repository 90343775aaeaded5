// A profile in memory: stacks with a weight at a time on a thread, as tables. The recorder fills
// one, the store saves and loads it, and queries read it. Every pointer in it is owned, and every
// table is an array (base/array.h). One thread at a time, or any number that only read.
#pragma once

#include "base/array.h"
#include "model/accesses.h"
#include "model/calls.h"
#include "model/cluster.h"
#include "model/heap.h"
#include "model/names.h"
#include "model/readings.h"
#include "model/renames.h"
#include "model/repeats.h"
#include "model/run.h"
#include "model/series.h"
#include "model/zones.h"

enum { BUILD_ID_MAX_BYTES = 32, PROFILE_MAX_STACK_DEPTH = 65536 };

struct build_id {
    uint8_t size;
    uint8_t bytes[BUILD_ID_MAX_BYTES];
};

enum module_kind {
    MODULE_NONE,
    MODULE_FILE,       // addresses are ELF addresses
    MODULE_UNREADABLE, // a file that could not be read: addresses are file offsets
    MODULE_VDSO,       // ELF addresses
    MODULE_KERNEL,     // runtime addresses; the build id is the boot id, as they change each boot
    MODULE_ANONYMOUS,  // generated or unknown code: runtime addresses
    MODULE_MARKERS,    // no code: each address says why a thread was not running
    MODULE_DESCRIBED,  // known only from another tool's file: its addresses, or 0
    MODULE_KIND_COUNT
};

struct module {
    enum module_kind kind;
    char *path;
    struct build_id build_id;
    // These identify a file that has no build id.
    uint64_t size;
    uint64_t modified_unix_ns;
};

// An instruction. For a caller, `address` is the last byte of its call.
struct frame {
    uint64_t address;
    module_id module;
    bool is_only_named; // while recording: no stack has it, so its code and source are not kept
};

// A frame and, through its parent, all of its callers. A parent is always an earlier row.
struct node {
    node_id parent;
    frame_id frame;
};

// One program that a pid ran: each exec starts a new row.
struct process {
    uint32_t pid;
    char *name;
    // From the events of a malloc trace.
    uint64_t ended_ns;     // 0 if it outlived the recording
    bool has_outlived_run; // one of several: it is then taken to have ended with that
    bool has_execed;
    bool has_rank;
    uint32_t rank; // below CLUSTER_MAX_RANKS
    host_id host;  // a pid, like a tid, means something only together with this
};

struct thread {
    process_id process;
    uint32_t tid;
    char *name;      // the last one it had
    uint64_t cpu_ns; // as the kernel measured it; 0 where unknown
};

// A time in which sampling was off, since the start of the recording.
struct pause {
    uint64_t start_ns;
    uint64_t end_ns;
};

// What the reader of another tool's file has to say of it.
struct remark {
    const char *id; // as of a notice; static
    char *message;
    const char *remedy; // static, or NULL
};

struct profile {
    struct run run;
    struct module *modules;
    struct frame *frames;
    struct node *nodes;
    node_id *stacks; // the leaf of each distinct stack; dense, so that sums per stack fit a cache
    struct process *processes;
    struct thread *threads;
    struct series *series;       // has no placeholder row
    struct pause *pauses;        // nor has this; one that lasts to the end has no row
    struct intern_table details; // bytes that spans refer to
    struct heap *heaps;          // of a malloc trace; no placeholder row
    struct origin *origins;
    struct heap_event *heap_events; // those still to be written; a reader enters them in `heaps`
    struct zones zones;
    struct call_entry *call_entries;
    struct call_count *call_counts; // a writer drops those that it has written
    struct rename *renames;         // a writer drops these too, and a reader applies them
    struct readings readings;
    struct access_table accesses;
    struct names names;

    // Set by the reader.
    struct repeat *repeats; // no placeholder row; NULL unless it was made with --repeat
    struct left_out_run left_out;
    struct cluster cluster;
    uint64_t last_heap_event_ns;
    uint64_t file_bytes;
    char *damage; // why it stopped before the end of the file, or NULL

    // Set by the reader of another tool's file.
    const char *foreign_format; // its name, which is static
    struct remark *remarks;
    bool has_unsure_stacks; // they may lack callers without being marked as truncated
    bool lacks_cpus;        // samples do not say where they were taken
    bool lacks_threads;     // nor in which process and thread: one of each stands for all
    bool is_only_names;     // it has stacks of names, and no code to look them up in
    bool has_shared_totals; // each function's was shared out among its callers by their calls
    bool calls_are_from_branches;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);
// The rows of the tables that can grow for as long as a program runs: stacks, threads and the like.
size_t profile_count_renewable(const struct profile *profile);
// Empties those, and hands what they held to `old`, a profile to deinit. It must have no events.
void profile_renew(struct profile *profile, struct profile *old);
// After the first, a `period_ns` of 0 makes it a series of spans. Earlier series may move.
struct series *profile_add_series(struct profile *profile, const char *name, uint64_t period_ns);
// Returns its row in `series`. No series of another type may be added between two of these.
size_t profile_add_counted(struct profile *profile, const char *name, struct counting counting);
// The counted event of that name or spelling in any letter case, or else the only one that is that
// name with modifiers (`cycles:u`); or NULL.
const struct series *profile_find_counted(const struct profile *profile, const char *name);
// What tells CPU time: the time samples, or else a clock among the counted events. May be NULL.
const struct series *profile_find_clock(const struct profile *profile);
#define counted_each(series_, profile)                                                             \
    for (const struct series *series_ = profile_find_series(profile, SERIES_COUNTED); /* NOLINT */ \
         (series_) && (series_) <= &arrlast((profile)->series) &&                                  \
         (series_)->type == SERIES_COUNTED;                                                        \
         (series_)++)
// The samples that show when threads were busy: the time samples, or where none were taken those of
// the first counted event that has any.
const struct series *profile_leading_samples(const struct profile *profile);
// Whether its events are sums, as from a simulator, so that it has neither samples nor times.
bool profile_has_sums(const struct profile *profile);
// Whether `run.lost` is known. Most files of other tools are silent on it.
bool profile_tells_losses(const struct profile *profile);
// Whether time samples were asked for, even if none came.
bool profile_samples_time(const struct profile *profile);
// The first of a type, or NULL. The time samples are always the first series.
const struct series *profile_find_series(const struct profile *profile, enum series_type type);
// Of the time samples.
uint64_t profile_sample_count(const struct profile *profile);
// Of all that was recorded, samples, allocations and frees included.
uint64_t profile_event_count(const struct profile *profile);
// Whether sampling was paused from start to end.
bool profile_never_started(const struct profile *profile);
// The file name, or a name in brackets such as "[kernel]".
const char *module_name(const struct module *module);

bool build_id_equal(const struct build_id *a, const struct build_id *b);
// Empty where `bytes` is too long to be one.
struct build_id build_id_of(struct bytes bytes);

struct build_id_text {
    char text[2 * BUILD_ID_MAX_BYTES + 1];
};
struct build_id_text build_id_hex(const struct build_id *id);
// Takes over `message`.
void profile_add_remark(struct profile *profile, const char *id, char *message, const char *remedy);

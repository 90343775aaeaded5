// What the files behind counter.h share.
#pragma once

#include "capture/calls/code_map.h"
#include "capture/calls/counter.h"
#include "capture/calls/tally.h"

// A process of the target.
struct counter_member {
    uint32_t pid;
    int memory;             // -1 if it has ended, or may not be traced
    uint64_t version;       // of its address space, when that was last looked at
    uint64_t cpu_ns;        // when the heat was last taken
    struct map switches;    // by address: those that it has, or has been offered
    struct map unpatchable; // by rule source: modules that it could not be given patches in
    bool refuses_switches;
    bool is_unreached;          // it has switches that cannot be turned
    bool is_patched_from_start; // the command, until its next exec
};

struct counter {
    const struct target *target;
    const struct counter_options *options;
    struct tasks *tasks;
    struct tracee *command; // an array: the launched one, while it is held
    uint64_t released_ns;
    uint64_t revisit_ns; // when members are next looked at, though no event says that they changed
    uint64_t exec_count; // since the release
    uint64_t patched_exec_count;
    struct module_tally **modules;
    struct map refused; // by rule source: modules that cannot be patched in any process
    struct map surveys; // by rule source: the entries of the others, as entries_find() gave them
    struct map members; // by pid
    struct rotation *rotation; // NULL until a function is hot
    uint64_t heat_ns;          // when the heat was last taken
    uint64_t next_heat_ns;
    uint64_t unheeded_cpu_ns; // that the members have used since the heat was last taken
    uint64_t heeded_cpu_ns;   // and before
};

// counter_patch.c: puts patches in, and takes them out.
void counter_note_uncounted(struct counter *counter, const char *name, const char *why);
void counter_patch_command(struct counter *counter, const char *name);
// Patches what a running process has of the wanted modules, unless that has been done. Returns why
// it could not be held. `expected` is what its events have shown, or NULL if it was named.
struct error *counter_patch_process(struct counter *counter, struct counter_member *member,
                                    const struct address_space *expected);
bool counter_wants(const struct counter *counter, const struct rule_source *source);
bool counter_is_named(const struct counter *counter, uint32_t pid);
void counter_unpatch_process(struct counter *counter, const struct counter_member *member);

// counter_members.c: keeps up with forks, execs and new libraries.
struct counter_member *counter_member(struct counter *counter, uint32_t pid);
void counter_visit_member(struct counter *counter, const struct program *program);
void counter_follow_members(struct counter *counter);
void counter_drop_members(struct counter *counter);

// counter_heat.c: gives switches to the functions that cost the most to count.
struct function_heat {
    uint64_t calls;    // when the heat was last taken
    double deviations; // sums over the glimpses of late: of squares, and of the means
    double means;
    struct function_switch *its_switch;
    bool has_no_place; // for one
};

enum { MOST_SWITCHES = 1024 }; // in a module

void counter_cool_hottest(struct counter *counter);

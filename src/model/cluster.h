// Where the processes of a profile ran: on which host, and as which rank of a parallel job.
#pragma once

#include "model/ids.h"
#include "model/run.h"

enum { CLUSTER_MAX_RANKS = 1 << 20, CLUSTER_MAX_MEMBERS = 100000 };

// What ties a host's times to those of the others, from the best to the worst.
enum clock_basis {
    CLOCK_SHARED,       // the same kernel, so it is exact
    CLOCK_MEASURED,     // over ssh
    CLOCK_SYNCHRONISED, // wall clocks whose kernels bound their error
    CLOCK_UNBOUNDED,    // wall clocks, off by an unknown amount
};

struct host {
    char *name; // as the user named it, or else its own. No two are alike
    enum clock_basis basis;
    int64_t offset_ns;       // its wall clock less that of the first host, by that basis
    uint64_t uncertainty_ns; // either way, against the desk or UTC; 0 if that is unknown
    // Events number the CPUs through all hosts: its CPU n is `first_cpu` + n.
    uint32_t first_cpu;
};

// A rank that something was recorded of.
struct rank {
    uint32_t number;
    host_id host;
    process_id process; // its first, or 0
    // Its recording, or within a recording of several ranks, its first event to its last.
    uint64_t start_ns;
    uint64_t end_ns;
    bool is_complete; // its recording was not cut short
};

struct cluster_member; // model/members.h

// All are arrays without a placeholder row.
struct cluster {
    struct host *hosts; // at least one after cluster_prepare()
    struct rank *ranks; // by number, after cluster_prepare(); NULL if no process has a rank
    struct cluster_member *members; // the recordings that were merged; NULL for a single one
};

struct profile;

// Completes the tables of a profile that has been read, and gives each process the rank of its
// recording. It may be called again.
void cluster_prepare(struct profile *profile);
void cluster_deinit(struct cluster *cluster);
// The name by which a recording's host goes.
const char *cluster_name_host(const struct run *run);
// NULL if it is not there.
const struct rank *cluster_find_rank(const struct cluster *cluster, uint32_t number);
// False if the hosts have more CPUs than events can number.
bool cluster_tells_cpus(const struct cluster *cluster);
// The host of a CPU as events number it.
host_id cluster_host_of_cpu(const struct cluster *cluster, uint32_t cpu);
// How far the times of any two hosts may be off from each other. Returns false if that is unknown.
bool cluster_bound_clocks(const struct cluster *cluster, uint64_t *uncertainty_ns);
// The same in a sentence, for free(); NULL if all times are of one clock.
char *cluster_describe_clocks(const struct cluster *cluster);

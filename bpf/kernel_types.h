// The few kernel types that the programs read. libbpf fits the offsets to the running kernel.
#pragma once

#include <linux/types.h>

#define RELOCATED __attribute__((preserve_access_index))

struct ns_common {
    unsigned int inum;
} RELOCATED;

struct pid_namespace {
    struct ns_common ns;
} RELOCATED;

struct upid {
    int nr;
    struct pid_namespace *ns;
} RELOCATED;

struct pid {
    unsigned int level;
    struct upid numbers[1];
} RELOCATED;

enum { KERNEL_PIDTYPE_TGID = 1, KERNEL_PIDTYPE_SID = 3, KERNEL_MAX_PID_LEVELS = 33 };

struct signal_struct {
    struct pid *pids[4];
} RELOCATED;

struct mm_struct {
    unsigned long exec_vm;
    unsigned long start_stack;
} RELOCATED;

typedef struct {
    unsigned int val;
} kuid_t;

struct cred {
    kuid_t uid;
} RELOCATED;

struct kernfs_node {
    __u64 id;
} RELOCATED;

struct cgroup_subsys_state {
    struct cgroup *cgroup;
    struct cgroup_subsys_state *parent;
} RELOCATED;

struct perf_event_attr___tagged {
    __u64 sig_data;
} RELOCATED;

struct perf_event {
    struct perf_event_attr___tagged attr;
} RELOCATED;

// What the context of a program for perf events really is.
struct bpf_perf_event_data_kern {
    struct perf_event *event;
} RELOCATED;

struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
} RELOCATED;

struct css_set {
    struct cgroup *dfl_cgrp;
} RELOCATED;

struct cfs_rq {
    int throttle_count;
} RELOCATED;

struct sched_entity {
    __u64 sum_exec_runtime;
    __u64 prev_sum_exec_runtime;
    __u64 slice; // from Linux 6.6
    struct cfs_rq *cfs_rq;
} RELOCATED;

struct thread_info {
    __u32 status;
} RELOCATED;

struct thread_struct {
    unsigned long fsbase;
} RELOCATED;

struct task_struct {
    struct thread_info thread_info;
    unsigned int flags;
    int prio;
    unsigned int policy;
    struct sched_entity se;
    _Bool throttled; // from Linux 6.18
    unsigned int in_iowait : 1;
    struct mm_struct *mm;
    int pid;
    int tgid;
    struct pid *thread_pid;
    const struct cred *cred;
    char comm[16];
    struct signal_struct *signal;
    struct css_set *cgroups;
    int pagefault_disabled;
    struct thread_struct thread;
} RELOCATED;

enum {
    KERNEL_FLAG_THREAD = 0x00200000, // PF_KTHREAD
    KERNEL_STATUS_32_BIT_CALL = 2,   // TS_COMPAT
    KERNEL_STATE_UNINTERRUPTIBLE = 2,
    KERNEL_STATE_STOPPED = 4 | 8, // or traced
    KERNEL_STATE_DEAD = 0x80,
    KERNEL_STATE_NO_LOAD = 0x400,
    KERNEL_POLICY_FIFO = 1,
    KERNEL_POLICY_ROUND_ROBIN = 2,
};

struct irqaction {
    const char *name;
} RELOCATED;

struct bpf_iter_meta {
    struct seq_file *seq;
} RELOCATED;

struct bpf_iter__task {
    struct bpf_iter_meta *meta;
    struct task_struct *task;
} RELOCATED;

struct pt_regs {
    unsigned long orig_ax;
} RELOCATED;

// Whether a thread is a target, and writing its records. Nothing else is read of one that is not.
#pragma once

#include "abi/tracer.h"
#include "marks.h"

enum { INITIAL_PID_NAMESPACE = 0xeffffffc, DEEPEST_CGROUP = 32, LOSS_FLAGS = 1 << 16 };

const volatile bool is_by_family = false;
const volatile __u64 wanted_cgroup = 0;

bool is_on;
__u64 lost_count;
bool has_lost[LOSS_FLAGS]; // by the low bits of a tid

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

static __noinline bool is_in_cgroup(struct task_struct *task)
{
    struct cgroup *cgroup = BPF_CORE_READ(task, cgroups, dfl_cgrp);
    for (int level = 0; cgroup && level < DEEPEST_CGROUP; level++) {
        if (BPF_CORE_READ(cgroup, kn, id) == wanted_cgroup)
            return true;
        cgroup = BPF_CORE_READ(cgroup, self.parent, cgroup);
    }
    return false;
}

// Sets the ids in `head` if it is a target.
static __always_inline bool identify(struct task_struct *task, struct tracer_head *head)
{
    if (!is_on || (is_by_user && task->cred->uid.val != wanted_uid) ||
        (wanted_cgroup && !is_in_cgroup(task)))
        return false;
    bool is_initial = pid_namespace_inode == INITIAL_PID_NAMESPACE;
    __u32 pid = is_initial ? (__u32)task->tgid : visible_pid(task);
    __u8 *mark = is_by_user || is_by_family ? mark_of(pid) : NULL;
    if (mark && is_by_user && !*mark)
        *mark = true;
    if (!pid || (is_by_family && !(mark && *mark)))
        return false;
    head->pid = pid;
    head->tid = is_initial ? (__u32)task->pid : visible_number(task->thread_pid);
    return true;
}

// The reader comes by itself, often: waking it would cost more than the record. Returns whether it
// found room.
static __noinline bool emit(struct tracer_head *head, __u64 size)
{
    bool *flag = &has_lost[head->tid % LOSS_FLAGS];
    head->cpu = (__u16)bpf_get_smp_processor_id();
    head->lost = (__u32)lost_count;
    head->follows_loss = *flag;
    bool is_lost = bpf_ringbuf_output(&ring, head, size, BPF_RB_NO_WAKEUP) != 0;
    if (is_lost)
        __sync_fetch_and_add(&lost_count, 1);
    if (is_lost != head->follows_loss)
        *flag = is_lost;
    return !is_lost;
}

// Of the body, only `member` goes out.
#define EMIT_SHORT(record, member) \
    emit(&(record).head, sizeof(struct tracer_head) + sizeof(record).body.member)

// Unwinds the current thread's user stack, by the rules that the recorder has put in a table.
//
// At code that it has no rule for, it sends the stack's memory instead. The recorder then finishes
// that stack, and adds the rules that it used. So the first stack of a new process or library is as
// right as any, and only code that runs is ever looked at.
#pragma once

#include "tracer_records.h"

enum {
    PAGE_BYTES = 4096,
    // A walk that gets no further is sent from its start, where all registers are known.
    SHORT_WALK_BYTES = 16 << 10,
    UNKNOWN_STACK_BYTES = 64 << 10,
    LARGEST_STACK_BYTES = 256 << 20,
    // What follows a record, rounded up: offsets into it are masked to show the verifier a bound.
    TAIL_BYTES = 2 * TRACER_MAX_FRAMES * sizeof(__u64),
    PIECE_WORDS = TRACER_PIECE_BYTES / sizeof(__u64),
    MOST_SPACES = 16384,
};

struct scratch {
    struct task_registers registers;
    __u64 window_start;
    __u64 window_size;
    __u64 tail_size;
    bool is_return_address;
    bool is_final;     // no memory would help the walk on
    bool is_page_read; // into the window, while the stack is copied
    // The rest of a page is read at once, as each read of user memory has a high fixed cost.
    __u64 window[PAGE_BYTES / sizeof(__u64) + 1];
    struct tracer_kept kept;
    struct tracer_long record;
    __u8 tail[TAIL_BYTES + TRACER_PATH_BYTES];
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct scratch);
} scratches SEC(".maps");

// The number stays for as long as rules that were right for the process can only stay so.
struct space {
    __u64 number;
    __u64 code_pages;
    __u64 is_shared; // with a relative, which may load other code at the same address
};

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __uint(max_entries, MOST_SPACES);
    __type(key, __u64); // the address of the mm_struct
    __type(value, struct space);
} spaces SEC(".maps");

struct rule_table rule_table;

static __always_inline __u64 new_space_number(void)
{
    return rule_table_mix(bpf_ktime_get_ns() << 12 ^ bpf_get_smp_processor_id());
}

static __always_inline __u64 space_of(struct mm_struct *mm)
{
    __u64 key = (__u64)mm;
    struct space *known = bpf_map_lookup_elem(&spaces, &key);
    if (known)
        return known->number;
    struct space space = {new_space_number(), mm->exec_vm};
    bpf_map_update_elem(&spaces, &key, &space, BPF_NOEXIST);
    return space.number;
}

static __always_inline __u8 *tail_end(struct scratch *scratch)
{
    return &scratch->tail[scratch->tail_size % TAIL_BYTES];
}

// NULL unless the task is a target.
static __always_inline struct scratch *begin_record(struct task_struct *task, enum tracer_kind kind,
                                                    enum tracer_slot slot)
{
    struct tracer_head head = {.kind = kind};
    if (!identify(task, &head))
        return NULL;
    __u32 index = bpf_get_smp_processor_id() * SLOT_COUNT + slot;
    struct scratch *scratch = bpf_map_lookup_elem(&scratches, &index);
    if (!scratch)
        return NULL;
    __u32 serial = scratch->record.serial;
    scratch->record = (struct tracer_long){.base.head = head, .serial = serial + 1, .slot = slot};
    scratch->tail_size = 0;
    bpf_probe_read_kernel(&scratch->registers, sizeof scratch->registers,
                          (const void *)bpf_task_pt_regs(task));
    return scratch;
}

// So that the cost of a call stands on the instruction that made it, even if that is the last.
static __always_inline void rewind_call(struct task_registers *registers)
{
    if ((__s64)registers->call_number >= 0 && registers->ax == (__u64)TASK_NO_RESULT)
        registers->pc -= TASK_CALL_BYTES;
}

static __always_inline bool emit_long(struct scratch *scratch)
{
    return emit(&scratch->record.base.head,
                sizeof scratch->record + scratch->tail_size % TAIL_BYTES);
}

static __noinline bool read_far_word(struct scratch *scratch, __u64 address, uint64_t *word)
{
    if (address % sizeof *word)
        return bpf_probe_read_user(word, sizeof *word, (const void *)address) == 0;
    __u64 size = PAGE_BYTES - address % PAGE_BYTES;
    scratch->window_size = 0;
    if (bpf_probe_read_user(scratch->window, size, (const void *)address) != 0)
        return false;
    scratch->window_start = address;
    scratch->window_size = size;
    *word = scratch->window[0];
    return true;
}

// Inline, as the kernel's guards against speculation make each return slow.
static __always_inline bool read_word(const void *stack, uint64_t address, uint64_t *word)
{
    struct scratch *scratch = (struct scratch *)stack;
    __u64 offset = address - scratch->window_start;
    if (offset >= scratch->window_size || address % sizeof *word)
        return read_far_word(scratch, address, word);
    barrier_var(offset);
    *word = scratch->window[offset % PAGE_BYTES / sizeof *word];
    return true;
}

static long walk_frame(__attribute__((unused)) __u32 index, struct scratch **context)
{
    struct scratch *scratch = *context;
    struct unwind_state state = scratch->record.rest;
    __u64 pc = state.pc;
    __u64 key = rule_table_key(scratch->record.space, pc, scratch->is_return_address);
    struct unwind_rule rule = rule_table_find(&rule_table, key).rule;
    if (pc != walked_pc(pc) || !unwind_step(rule, read_word, scratch, &state)) {
        scratch->is_final = !pc || (rule.kind && !unwind_rule_has_step(rule));
        return true;
    }
    *(__u64 *)tail_end(scratch) = walked_frame(pc, rule);
    scratch->tail_size += sizeof(__u64);
    scratch->record.rest = state;
    scratch->is_return_address = unwind_rule_returns(rule);
    return false;
}

static long send_piece(__u32 index, struct scratch **context)
{
    struct scratch *scratch = *context;
    struct tracer_long *record = &scratch->record;
    __u64 sp = record->rest.sp;
    __u64 start = (sp / TRACER_PIECE_BYTES + index) * TRACER_PIECE_BYTES;
    if (start >= sp + record->copy_limit)
        return true;
    if (!index || start % PAGE_BYTES == 0)
        scratch->is_page_read = bpf_probe_read_user(scratch->window, PAGE_BYTES,
                                                    (const void *)(start & -PAGE_BYTES)) == 0;
    // A page that was never touched, as in a large local array, holds nothing that is needed. It
    // must pass neither for an address nor for the 0 that ends a stack.
    __u64 filler = (__u64)scratch->is_page_read - 1;
    const __u64 *words = &scratch->window[start % PAGE_BYTES / sizeof *words];
    uint64_t *kept = tracer_kept_piece(&scratch->kept, sp, index);
    __u64 change = 0;
    for (int i = 0; i < PIECE_WORDS; i++)
        change |= (words[i] | filler) ^ kept[i];
    if (change) {
        struct tracer_piece *piece = bpf_ringbuf_reserve(&ring, sizeof *piece, 0);
        if (!piece)
            return record->is_copy_dropped = true;
        piece->kind = TRACER_PIECE;
        piece->slot = (__u8)record->slot;
        piece->cpu = (__u16)bpf_get_smp_processor_id();
        piece->serial = record->serial;
        piece->sp = sp;
        piece->index = index;
        for (int i = 0; i < PIECE_WORDS; i++)
            piece->words[i] = kept[i] = words[i] | filler;
        bpf_ringbuf_submit(piece, BPF_RB_NO_WAKEUP);
    }
    record->piece_count = (__u16)(index + 1);
    return false;
}

// The main thread's stack ends where the kernel began it, and another's at its thread-local data.
static __always_inline __u64 bytes_above(struct task_struct *task, __u64 sp)
{
    __u64 to_main = task->mm->start_stack + sizeof(__u64) - sp;
    __u64 to_own = task->thread.fsbase - sp;
    __u64 size = to_own < to_main ? to_own : to_main;
    if (size > LARGEST_STACK_BYTES)
        return UNKNOWN_STACK_BYTES;
    return size < TRACER_MAX_COPY_BYTES ? size : TRACER_MAX_COPY_BYTES;
}

static __noinline void add_user_stack(struct scratch *scratch, struct task_struct *task)
{
    struct tracer_long *record = &scratch->record;
    const struct task_registers *registers = &scratch->registers;
    // The kernel's helper threads within a process have its memory, but no registers.
    if (!task->mm || (task->flags & KERNEL_FLAG_THREAD) || !registers->pc)
        return;
    const struct unwind_state start = {registers->pc, registers->sp, registers->fp};
    record->has_user_stack = true;
    record->space = space_of(task->mm);
    record->rest = start;
    record->result_register = registers->ax;
    scratch->window_size = 0;
    scratch->is_return_address = scratch->is_final = false;
    struct scratch *context = scratch;
    if ((__u16)registers->code_segment != TASK_32_BIT_CODE_SEGMENT)
        bpf_loop(TRACER_MAX_FRAMES, walk_frame, &context, 0);
    record->has_registers = !scratch->is_final && record->rest.sp - start.sp < SHORT_WALK_BYTES;
    if (record->has_registers) {
        record->rest = start;
        scratch->tail_size = 0;
    }
    record->walked_count = (__u16)(scratch->tail_size / sizeof(__u64));
    if (scratch->is_final)
        return;
    // Better a cut stack than a lost event.
    record->is_copy_dropped = bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) >
                              bpf_ringbuf_query(&ring, BPF_RB_RING_SIZE) / 4 * 3;
    if (record->is_copy_dropped)
        return;
    record->copy_limit = (__u32)bytes_above(task, record->rest.sp);
    bpf_loop(TRACER_MAX_COPY_BYTES / TRACER_PIECE_BYTES + 1, send_piece, &context, 0);
}

// After the kernel's frames, if there are to be any.
static __always_inline void add_registers(struct scratch *scratch)
{
    if (scratch->record.has_registers) {
        bpf_probe_read_kernel(tail_end(scratch), sizeof scratch->registers, &scratch->registers);
        scratch->tail_size += sizeof scratch->registers;
    }
}

// The time is taken last, so that no duration holds the unwinding.
static __always_inline void emit_with_stack(struct scratch *scratch, struct task_struct *task)
{
    rewind_call(&scratch->registers);
    add_user_stack(scratch, task);
    add_registers(scratch);
    scratch->record.base.head.time_ns = bpf_ktime_get_ns();
    emit_long(scratch);
}

// These two are raw, since for a tp_btf program libbpf reads all of the kernel's types.
SEC("raw_tp/sched_process_fork")
int on_fork(struct bpf_raw_tracepoint_args *context)
{
    __u64 parent = (__u64)BPF_CORE_READ((struct task_struct *)context->args[0], mm);
    __u64 child = (__u64)BPF_CORE_READ((struct task_struct *)context->args[1], mm);
    struct space *space = child != parent ? bpf_map_lookup_elem(&spaces, &parent) : NULL;
    if (space) {
        space->is_shared = true;
        bpf_map_update_elem(&spaces, &child, space, BPF_ANY);
    } else if (child != parent) {
        bpf_map_delete_elem(&spaces, &child); // of an earlier process, at the same address
    }
    return 0;
}

SEC("raw_tp/sched_process_exec")
int on_exec(struct bpf_raw_tracepoint_args *context)
{
    __u64 mm = (__u64)BPF_CORE_READ((struct task_struct *)context->args[0], mm);
    bpf_map_delete_elem(&spaces, &mm);
    return 0;
}

// Every change of a process's mappings ends here. Code that was added leaves all rules right.
SEC("raw_tp/mmap_lock_released")
int on_mappings_unlocked(struct bpf_raw_tracepoint_args *context)
{
    __u64 mm = context->args[0];
    struct space *space = bpf_map_lookup_elem(&spaces, &mm);
    if (!space)
        return 0;
    __u64 pages = BPF_CORE_READ((struct mm_struct *)mm, exec_vm);
    if (pages < space->code_pages || (pages > space->code_pages && space->is_shared))
        *space = (struct space){new_space_number()};
    space->code_pages = pages;
    return 0;
}

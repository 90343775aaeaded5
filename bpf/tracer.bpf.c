// The kernel's half of the `bpf` engine. The recorder loads only the programs that a preset needs.
#include "tracer_scheduler.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

// By call: 1 + the place of its first path among the arguments, and in the high bits of the second.
const volatile __u8 path_places[TRACER_CALL_LIMIT] = {0};

__u64 lost_samples[TRACER_SERIES_LIMIT];

// The context of a program for perf events, as the verifier presents it.
struct overflow {
    struct task_registers registers;
    __u64 period;
};

static __always_inline void take_sample(void *context, __u64 tag, __u64 period, __u64 event_pc)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct scratch *scratch =
        begin_record(task, TRACER_SAMPLE, tag & TRACER_IS_OF_CALL ? SLOT_COUNTED_CALL : SLOT_TIMER);
    if (!scratch)
        return;
    scratch->record.base.head.time_ns = bpf_ktime_get_ns();
    scratch->record.base.body.sample.series = tag % TRACER_SERIES_LIMIT;
    scratch->record.base.body.sample.period = period;
    scratch->record.base.body.sample.event_pc = event_pc;
    if (tag & TRACER_IS_OF_CALL)
        rewind_call(&scratch->registers);
    add_user_stack(scratch, task);
    long size = tag & TRACER_IS_OF_CALL
                    ? 0
                    : bpf_get_stack(context, tail_end(scratch),
                                    TRACER_MAX_KERNEL_FRAMES * sizeof(__u64), 0);
    scratch->record.kernel_count = (__u16)(size > 0 ? size / sizeof(__u64) : 0);
    scratch->tail_size += scratch->record.kernel_count * sizeof(__u64);
    if (scratch->record.has_user_stack && !scratch->record.kernel_count &&
        tracer_wants_registers(tag % TRACER_SERIES_LIMIT, period))
        scratch->record.has_registers = true;
    add_registers(scratch);
    if (!emit_long(scratch))
        __sync_fetch_and_add(&lost_samples[tag % TRACER_SERIES_LIMIT], 1);
}

// These two return 0, so the event takes no sample of its own.
SEC("perf_event")
int on_timer(void *context)
{
    take_sample(context, 0, 0, 0);
    return 0;
}

SEC("perf_event")
int on_counted(struct overflow *context)
{
    __u64 tag = BPF_CORE_READ((struct bpf_perf_event_data_kern *)context, event, attr.sig_data);
    __u64 pc = context->registers.pc;
    take_sample(context, tag, context->period, tag & TRACER_IS_PRECISE ? pc : 0);
    return 0;
}

// It runs for every thread, and a 0 would hide the event from all other users of the tracepoint.
SEC("tracepoint")
int on_tracepoint(void *context)
{
    take_sample(context, bpf_get_attach_cookie(context), 1, 0);
    return 1;
}

static __always_inline __u8 paths_of(int number)
{
    __u32 index = (__u32)number;
    barrier_var(index);
    return index < TRACER_CALL_LIMIT ? path_places[index] : 0;
}

static __noinline void add_paths(struct scratch *scratch, __u8 places)
{
    const __u64 *arguments = (const __u64 *)scratch->record.base.body.call.arguments;
    for (int i = 0; i < 2; i++) {
        __u64 place = (__u64)(places >> 4 * i & 15) - 1;
        barrier_var(place);
        if (place >= 6)
            return;
        long size = bpf_probe_read_user_str(tail_end(scratch), TRACER_PATH_BYTES,
                                            (const void *)arguments[place]);
        scratch->record.path_sizes[i] = (__u16)(size > 0 ? size : 0);
        scratch->tail_size += scratch->record.path_sizes[i];
    }
}

SEC("tp_btf/sys_enter")
int on_call(__u64 *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct scratch *scratch = begin_record(task, TRACER_CALL, SLOT_CALL);
    if (!scratch)
        return 0;
    int number = call_number_of(task, (__u32)context[1]);
    scratch->record.base.body.call.number = (__u64)number;
    task_call_arguments(&scratch->registers, scratch->record.base.body.call.arguments);
    rewind_call(&scratch->registers);
    add_user_stack(scratch, task);
    add_registers(scratch);
    add_paths(scratch, paths_of(number));
    scratch->record.base.head.time_ns = bpf_ktime_get_ns();
    emit_long(scratch);
    return 0;
}

// A path in a page that was not yet touched could not be read on the way in, and can be now.
SEC("tp_btf/sys_exit")
int on_return(__u64 *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct tracer_short record = {.head.kind = TRACER_RETURN, .body.result = context[1]};
    if (!identify(task, &record.head))
        return 0;
    record.head.time_ns = bpf_ktime_get_ns();
    __u8 places = paths_of(call_number_of(task, ((const struct pt_regs *)context[0])->orig_ax));
    struct scratch *scratch =
        places ? begin_record(task, TRACER_RETURN_WITH_PATHS, SLOT_RETURN) : NULL;
    if (!scratch) {
        EMIT_SHORT(record, result);
        return 0;
    }
    task_call_arguments(&scratch->registers, scratch->record.base.body.call.arguments);
    add_paths(scratch, places);
    scratch->record.base.head.time_ns = record.head.time_ns;
    scratch->record.base.body.result = record.body.result;
    emit_long(scratch);
    return 0;
}

static __always_inline int begin_fault(struct bpf_raw_tracepoint_args *context,
                                       enum tracer_slot slot)
{
    struct task_struct *task = bpf_get_current_task_btf();
    // The kernel faults on a thread's behalf as it copies to and from it. It does not serve a fault
    // on its own memory, or where faults are disabled, as they are for our own reads.
    if (slot == SLOT_KERNEL_FAULT && ((__s64)context->args[0] < 0 || task->pagefault_disabled))
        return 0;
    struct scratch *scratch = begin_record(task, TRACER_FAULT, slot);
    if (scratch) {
        scratch->record.base.body.fault.address = context->args[0];
        scratch->record.base.body.fault.code = (__u32)context->args[2];
        emit_with_stack(scratch, task);
    }
    return 0;
}

SEC("raw_tp/page_fault_user")
int on_fault(struct bpf_raw_tracepoint_args *context)
{
    return begin_fault(context, SLOT_FAULT);
}

SEC("raw_tp/page_fault_kernel")
int on_kernel_fault(struct bpf_raw_tracepoint_args *context)
{
    return begin_fault(context, SLOT_KERNEL_FAULT);
}

static __always_inline int end_fault(bool is_major)
{
    struct tracer_short record = {.head.kind = TRACER_FAULT_END, .body.fault.is_major = is_major};
    if (identify(bpf_get_current_task_btf(), &record.head)) {
        record.head.time_ns = bpf_ktime_get_ns();
        EMIT_SHORT(record, fault);
    }
    return 0;
}

SEC("perf_event")
int on_minor_fault(__attribute__((unused)) void *context)
{
    return end_fault(false);
}

SEC("perf_event")
int on_major_fault(__attribute__((unused)) void *context)
{
    return end_fault(true);
}

SEC("raw_tp/mm_vmscan_write_folio")
int on_page_out(__attribute__((unused)) void *context)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct scratch *scratch = begin_record(task, TRACER_PAGE_OUT, SLOT_PAGE_OUT);
    if (scratch)
        emit_with_stack(scratch, task);
    return 0;
}

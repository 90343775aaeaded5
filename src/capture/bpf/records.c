#include "capture/bpf/records.h"

void record_decoder_deinit(struct record_decoder *decoder)
{
    array_each (assembly, decoder->assemblies) {
        buffer_deinit(&assembly->memory);
        free(assembly->kept);
    }
    arrfree(decoder->assemblies);
    address_space_deinit(&decoder->own_code);
}

static struct assembly *find_assembly(struct record_decoder *decoder, size_t cpu, size_t slot,
                                      uint32_t serial)
{
    size_t index = cpu * SLOT_COUNT + slot;
    while (arrlenu(decoder->assemblies) <= index)
        arrput(decoder->assemblies, (struct assembly){0});
    struct assembly *assembly = &decoder->assemblies[index];
    if (assembly->serial != serial)
        assembly->memory.size = 0;
    assembly->serial = serial;
    if (!assembly->kept)
        assembly->kept = ALLOCATE(struct tracer_kept, 1);
    return assembly;
}

// Lengthens the memory to `count` pieces with those that were not sent, as they had not changed.
static void add_kept_pieces(struct assembly *assembly, uint64_t sp, uint32_t count)
{
    for (uint32_t index = (uint32_t)(assembly->memory.size / TRACER_PIECE_BYTES); index < count;
         index++)
        buffer_append(&assembly->memory, tracer_kept_piece(assembly->kept, sp, index),
                      TRACER_PIECE_BYTES);
}

void record_decoder_add_piece(struct record_decoder *decoder, const struct tracer_piece *piece)
{
    struct assembly *assembly = find_assembly(decoder, piece->cpu, piece->slot, piece->serial);
    // First, since in a long stack this piece takes the place of an earlier one.
    add_kept_pieces(assembly, piece->sp, piece->index);
    memcpy(tracer_kept_piece(assembly->kept, piece->sp, piece->index), piece->words,
           sizeof piece->words);
}

static struct bytes finish_memory(struct record_decoder *decoder, const struct tracer_long *record)
{
    struct assembly *assembly =
        find_assembly(decoder, record->base.head.cpu, record->slot, record->serial);
    add_kept_pieces(assembly, record->rest.sp, record->piece_count);
    size_t below_sp = record->rest.sp % TRACER_PIECE_BYTES;
    return bytes_slice(buffer_bytes(&assembly->memory), below_sp, assembly->memory.size - below_sp);
}

// What tracing costs is shown as that, and not as work of the program or the kernel.
static void cut_own_frames(const struct record_decoder *decoder, struct sample_event *sample)
{
    struct reader frames = reader_of(sample->kernel_stack);
    while (frames.left) {
        if (address_space_find(&decoder->own_code, reader_u64(&frames))) {
            sample->kernel_stack = (struct bytes){frames.next, frames.left};
            sample->is_in_tracer = true;
        }
    }
}

static void read_stacks(struct record_decoder *decoder, const struct tracer_long *record,
                        struct reader *tail, struct sample_event *sample)
{
    struct stack_capture *user = &sample->user;
    user->walked = reader_bytes(tail, record->walked_count * sizeof(uint64_t));
    sample->kernel_stack = reader_bytes(tail, record->kernel_count * sizeof(uint64_t));
    sample->is_kernel_stack_cut = record->kernel_count == TRACER_MAX_KERNEL_FRAMES;
    cut_own_frames(decoder, sample);
    if (!record->has_user_stack)
        return;
    struct reader walked = reader_of(user->walked);
    struct task_registers saved = {.pc = walked.left ? walked_pc(reader_u64(&walked))
                                                     : record->rest.pc,
                                   .sp = record->rest.sp,
                                   .ax = record->result_register};
    struct bytes all = reader_bytes(tail, record->has_registers ? sizeof saved : 0);
    if (all.size)
        memcpy(&saved, all.data, sizeof saved);
    user->registers = registers_of_task(&saved);
    user->rest = record->rest;
    user->table = decoder->table;
    user->space = record->space;
    if (record->piece_count)
        user->memory = finish_memory(decoder, record);
    sample->is_copy_dropped = record->is_copy_dropped;
    sample->user_stack_limit = record->copy_limit;
    sample->is_in_system_call = record->result_register == (uint64_t)TASK_NO_RESULT;
}

void record_decoder_read(struct record_decoder *decoder, struct bytes record, struct event *event)
{
    static const enum event_kind kinds[] = {
        [TRACER_FAULT_END] = EVENT_FAULT_END,
        [TRACER_SWITCH_IN] = EVENT_SWITCH_IN,
        [TRACER_WAKE] = EVENT_WAKE,
        [TRACER_INTERRUPT] = EVENT_INTERRUPT,
        [TRACER_RETURN] = EVENT_RETURN,
        [TRACER_RETURN_WITH_PATHS] = EVENT_RETURN,
        [TRACER_SAMPLE] = EVENT_SAMPLE,
        [TRACER_CALL] = EVENT_CALL,
        [TRACER_FAULT] = EVENT_FAULT,
        [TRACER_PAGE_OUT] = EVENT_PAGE_OUT,
        [TRACER_SWITCH_OUT] = EVENT_SWITCH_OUT,
    };
    const struct tracer_head *head = (const struct tracer_head *)record.data;
    *event = (struct event){kinds[head->kind], head->pid,     head->tid ? head->tid : EVENT_NO_TID,
                            head->cpu,         head->time_ns, .follows_loss = head->follows_loss};
    memcpy(&event->body, head + 1, MINIMUM(record.size - sizeof *head, sizeof event->body));
    if (head->kind < TRACER_RETURN_WITH_PATHS)
        return;
    const struct tracer_long *whole = (const struct tracer_long *)head;
    struct reader tail = reader_of(bytes_slice(record, sizeof *whole, record.size));
    read_stacks(decoder, whole, &tail, &event->sample);
    if (head->kind == TRACER_SAMPLE) {
        event->sample.series = (uint32_t)event->body.sample.series;
        event->sample.period = event->body.sample.period;
        event->sample.event_pc = event->body.sample.event_pc;
    }
    for (size_t i = 0; i < SYSCALL_MAX_PATHS; i++) {
        struct bytes path = reader_bytes(&tail, whole->path_sizes[i]);
        if (path.size)
            event->paths[i] = (struct bytes){path.data, path.size - 1};
    }
}

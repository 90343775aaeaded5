// Copies a thread's stack: all of it where its top is known, which is so for the stack that a
// thread was born with. Of any other, such as a coroutine's, it takes a window that the recorder
// can widen.
#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "capture/procfs.h"
#include "capture/ptrace/registers.h"
#include "capture/ptrace/state.h"

enum {
    LARGEST_STACK_BYTES = 256 << 20,
    LARGEST_WINDOW_BYTES = 64 << 20,
    WIDENING = 4,
    SIGNAL_SEARCH_BYTES = 1 << 20,
    ENTRY_BYTES = 64, // above the first stack pointer, that start-up code may read
};

void ptracer_widen_copies(struct ptracer *tracer)
{
    tracer->window_bytes = MINIMUM(tracer->window_bytes * WIDENING, (size_t)LARGEST_WINDOW_BYTES);
}

// Never waits for a handler of userfaultfd, and goes on working if the process stops being
// dumpable.
size_t ptracer_read(const struct traced_thread *thread, uint64_t address, size_t size, void *data)
{
    struct traced_process *process = thread->process;
    if (process->memory < 0)
        process->memory = procfs_open(thread->tid, "mem", O_RDONLY);
    ssize_t count = pread(process->memory, data, size, (off_t)address);
    return (size_t)MAXIMUM(count, 0);
}

// Faster, and ends at a guard page.
static size_t read_stack(const struct traced_thread *thread, uint64_t address, size_t size,
                         void *data)
{
    ssize_t count = process_vm_readv((pid_t)thread->tid, &(struct iovec){data, size}, 1,
                                     &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);
    return count < 0 && errno != EFAULT ? ptracer_read(thread, address, size, data)
                                        : (size_t)MAXIMUM(count, 0);
}

static void find_first_stack(const struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    struct rlimit limit = {.rlim_cur = LARGEST_STACK_BYTES};
    prlimit((pid_t)thread->tid, RLIMIT_STACK, NULL, &limit);
    process->stack_top = procfs_stack_start(thread->tid) + ENTRY_BYTES;
    uint64_t size = MINIMUM(limit.rlim_cur, (rlim_t)LARGEST_STACK_BYTES);
    process->stack_floor = process->stack_top - MINIMUM(process->stack_top, size);
}

// 0 where it is not known. glibc and musl put a thread's own block, which starts with its address,
// above the stack that they make for it.
static uint64_t find_top(const struct traced_thread *thread, uint64_t sp)
{
    const struct traced_process *process = thread->process;
    if (!process->stack_top)
        find_first_stack(thread);
    if (sp >= process->stack_floor && sp < process->stack_top)
        return process->stack_top;
    uint64_t block = thread->thread_pointer, word = 0;
    if (thread->tid == process->pid || sp < thread->stack_floor || block - sp > LARGEST_STACK_BYTES)
        return 0;
    read_stack(thread, block, sizeof word, &word);
    return word == block ? block : 0;
}

size_t capture_measure_stack(const struct ptracer *tracer, const struct traced_thread *thread,
                             uint64_t sp)
{
    uint64_t top = find_top(thread, sp);
    return top ? top - sp : tracer->window_bytes;
}

// Returns the size of the copy.
static size_t copy_stack(struct ptracer *tracer, struct traced_thread *thread, uint64_t sp,
                         struct buffer *copy)
{
    uint64_t top = find_top(thread, sp);
    copy->size = 0;
    if (top) {
        copy->size = read_stack(thread, sp, top - sp, buffer_reserve(copy, top - sp));
        if (copy->size < top - sp && top == thread->thread_pointer)
            thread->stack_floor = sp + copy->size + 1;
        return copy->size;
    }
    size_t size = tracer->window_bytes;
    copy->size = ptracer_read(thread, sp, size, buffer_reserve(copy, size));
    return copy->size;
}

void ptracer_capture_stack(struct ptracer *tracer, struct traced_thread *thread,
                           struct event *event)
{
    struct stack_capture *user = &event->sample.user;
    uint64_t sp = stack_capture_start(user);
    mappings_update(tracer, thread,
                    user->registers.values[architecture_roles(user->registers.word_size).pc]);
    size_t size = copy_stack(tracer, thread, sp, &tracer->stack_copy);
    event->sample.user_stack_limit = size == tracer->window_bytes ? (uint32_t)size : 0;
    user->memory = buffer_bytes(&tracer->stack_copy);
    user->outer_address = registers_find_interrupted_stack(
        bytes_slice(user->memory, 0, MINIMUM(size, (size_t)SIGNAL_SEARCH_BYTES)), sp);
    if (!user->outer_address)
        return;
    copy_stack(tracer, thread, user->outer_address, &tracer->outer_copy);
    user->outer = buffer_bytes(&tracer->outer_copy);
}

bool ptracer_capture(struct ptracer *tracer, struct traced_thread *thread, struct event *event)
{
    struct thread_registers registers;
    if (!registers_read(thread->tid, &registers))
        return false;
    event->sample.user.registers = registers.user;
    event->sample.is_in_system_call = registers.is_in_call;
    thread->thread_pointer = registers.thread_pointer;
    // For its faults, which tell whether the mappings may have changed.
    lookout_read_state(tracer, thread);
    ptracer_capture_stack(tracer, thread, event);
    return true;
}

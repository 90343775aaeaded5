#include "capture/ptrace/call_trace.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"

// Nearly all paths are short, so a first read takes only this much.
enum { SHORT_PATH_BYTES = 128 };

static struct bytes read_path(const struct traced_thread *thread, uint64_t address, char *path)
{
    size_t size = ptracer_read(thread, address, SHORT_PATH_BYTES, path);
    if (size == SHORT_PATH_BYTES && !memchr(path, '\0', size))
        size = ptracer_read(thread, address, TRACER_PATH_BYTES - 1, path);
    size_t length = strnlen(path, size);
    bool is_read = length < size || length == TRACER_PATH_BYTES - 1;
    return is_read ? (struct bytes){(const uint8_t *)path, length} : (struct bytes){0};
}

void call_trace_begin(struct ptracer *tracer, struct traced_thread *thread,
                      const struct call_site *site)
{
    struct event event = ptracer_event(thread, EVENT_CALL);
    event.body.call.number = (uint64_t)site->number;
    memcpy(event.body.call.arguments, site->arguments, sizeof site->arguments);
    char paths[SYSCALL_MAX_PATHS][TRACER_PATH_BYTES];
    const char *signature = syscall_signature((unsigned)site->number);
    for (size_t i = 0, count = 0; signature && signature[i]; i++) {
        if (signature[i] != 'p')
            continue;
        event.paths[count] = read_path(thread, site->arguments[i], paths[count]);
        count++;
    }
    event.sample.user.registers = call_site_registers(site);
    event.sample.is_copy_dropped = ptracer_is_backed_up(tracer);
    if (!event.sample.is_copy_dropped)
        ptracer_capture_stack(tracer, thread, &event);
    event.time_ns = clock_now_ns();
    ptracer_queue(tracer, &event);
}

static bool may_have_mapped_code(const struct call_site *site)
{
    if (site->number == SYS_mmap || site->number == SYS_mprotect ||
        site->number == SYS_pkey_mprotect)
        return site->arguments[2] & PROT_EXEC;
    return site->number >= SYSCALL_LIMIT;
}

void call_trace_end(struct ptracer *tracer, struct traced_thread *thread,
                    const struct call_site *site)
{
    struct event event = ptracer_event(thread, EVENT_RETURN);
    event.body.result = (uint64_t)site->result;
    ptracer_queue(tracer, &event);
    if (may_have_mapped_code(site))
        thread->process->code_read_ns = 0;
}

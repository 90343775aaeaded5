#include "capture/ptrace/inquiry.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "capture/calls/hold.h"
#include "capture/ptrace/call_site.h"

static bool is_in_mask(const char *status, const char *key, int signal)
{
    const char *line = status ? strstr(status, key) : NULL;
    return line && strtoull(line + strlen(key), NULL, 16) >> (signal - 1) & 1;
}

bool inquire_is_ignored(uint32_t tid, int signal)
{
    AUTO_FREE char *status = file_read_text("/proc/%u/task/%u/status", tid, tid);
    bool is_idle = signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;
    return is_idle ? !is_in_mask(status, "\nSigCgt:", signal)
                   : is_in_mask(status, "\nSigIgn:", signal);
}

bool inquire_has_signal(pid_t tid)
{
    struct __ptrace_peeksiginfo_args own = {.nr = 1};
    struct __ptrace_peeksiginfo_args shared = {.flags = PTRACE_PEEKSIGINFO_SHARED, .nr = 1};
    siginfo_t info;
    return ptrace(PTRACE_PEEKSIGINFO, tid, &shared, &info) > 0 ||
           ptrace(PTRACE_PEEKSIGINFO, tid, &own, &info) > 0;
}

bool inquire_socket(uint32_t pid, int descriptor, int option, struct timeval *time)
{
    AUTO_CLOSE int process = (int)syscall(SYS_pidfd_open, pid, 0);
    AUTO_CLOSE int copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
    return getsockopt(copy, SOL_SOCKET, option, time, &(socklen_t){sizeof *time}) == 0;
}

bool inquire_may_call(uint32_t tid)
{
    struct error *error = hold_check_filter(&(struct tracee){(pid_t)tid});
    bool may_call = !error;
    error_free(error);
    return may_call;
}

// With `may_write`, words that are zero are made so.
static bool holds_stub(pid_t tid, uint64_t address, bool may_write)
{
    struct bytes stub = detour_stub();
    for (size_t offset = 0; offset < stub.size; offset += sizeof(long)) {
        long wanted;
        memcpy(&wanted, stub.data + offset, sizeof wanted);
        errno = 0;
        long word = ptrace(PTRACE_PEEKTEXT, tid, address + offset, NULL);
        if (word != wanted && (!may_write || word || errno ||
                               ptrace(PTRACE_POKETEXT, tid, address + offset, wanted) != 0))
            return false;
    }
    return true;
}

// An ELF file ends with its section headers, whose last words are zeros that are in use.
static uint64_t find_padding(pid_t tid)
{
    enum { SECTION_HEADER_BYTES = 64 };
    AUTO_FREE char *maps = file_read_text("/proc/%d/maps", tid);
    const char *name = maps ? strstr(maps, " [vdso]\n") : NULL;
    if (!name)
        return 0;
    const char *line = memrchr(maps, '\n', (size_t)(name - maps));
    uint64_t address = strtoull(strchr(line ? line : maps, '-') + 1, NULL, 16) - detour_stub().size;
    for (uint64_t word = address - SECTION_HEADER_BYTES; word < address; word += sizeof(long))
        if (ptrace(PTRACE_PEEKTEXT, tid, word, NULL) != 0)
            return 0;
    return address;
}

bool inquire_stub(pid_t tid, uint64_t *address)
{
    if (*address && holds_stub(tid, *address, false))
        return true;
    *address = find_padding(tid);
    return *address && holds_stub(tid, *address, true);
}

#include "rings.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

enum { RECLAIM_NS = 50000000 };

// By ring. Whoever has the ring has its writer, so short threads use the same few.
static struct writer *writers[RUNTIME_MAX_RINGS];
static uint64_t pid_namespace;

static void call_to_empty(struct runtime_shared *shared)
{
    shared->has_backlog = true;
    process_call_recorder(shared);
}

static bool take_free_ring(struct runtime_shared *shared, uint32_t *number)
{
    for (uint32_t word = 0; word * 64 < process.ring_count; word++) {
        for (uint64_t taken; (taken = shared->claimed[word]) != UINT64_MAX;) {
            uint64_t bit = ~taken & (taken + 1);
            *number = word * 64 + (uint32_t)__builtin_ctzll(bit);
            if (*number >= process.ring_count)
                return false;
            if (!(atomic_fetch_or(&shared->claimed[word], bit) & bit))
                return true;
        }
    }
    return false;
}

// Some may be of threads that are gone, which the recorder has yet to notice.
static bool take_ring(struct runtime_shared *shared, uint32_t *number)
{
    static __thread bool has_waited;
    if (take_free_ring(shared, number))
        return true;
    if (has_waited)
        return false;
    has_waited = true;
    call_to_empty(shared);
    SYSTEM(nanosleep, &(struct timespec){.tv_nsec = RECLAIM_NS});
    return take_free_ring(shared, number);
}

// Returns whether this is the first that the recorder hears of the program.
static bool identify(struct runtime_shared *shared, struct runtime_ring *ring)
{
    struct runtime_identity *identity = &ring->identity;
    // The child of a vfork speaks for its parent, whose memory and thread it has borrowed.
    uint32_t pid = process.lifetime->pid;
    uint32_t program = process.lifetime->program;
    uint32_t parent = 0;
    bool is_first = false;
    if (!program) {
        struct stat status = {0};
        SYSTEM(newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status);
        pid_namespace = status.st_ino;
        parent = process.last_program;
        is_first = atomic_compare_exchange_strong(&process.lifetime->program, &program,
                                                  ++shared->last_program);
        process.last_program = program = process.lifetime->program;
    }
    *identity = (struct runtime_identity){
        .pid_namespace = pid_namespace,
        .runtime_base = process.runtime_base,
        .generation = process.generation,
        .program = program,
        .parent = parent,
        .pid = pid ? pid : (uint32_t)SYSTEM(getpid),
        .tid = pid ? ring->life.owner : (uint32_t)SYSTEM(gettid),
        .has_own_malloc = process.has_own_malloc,
    };
    SYSTEM(prctl, PR_GET_NAME, identity->name);
    return is_first;
}

static struct writer *set_up(struct runtime_shared *shared, uint32_t number, const void *owner,
                             bool *is_first)
{
    struct runtime_ring *ring = &shared->rings[number];
    uint64_t *words = (uint64_t *)((char *)shared + runtime_ring_offset(number));
    size_t word_count = runtime_ring_words(number);
    if (!writers[number] &&
        SYSTEM(mprotect, words, word_count * sizeof *words, PROT_READ | PROT_WRITE) == 0)
        writers[number] = system_map_private(sizeof(struct writer));
    struct writer *writer = writers[number];
    if (!writer || !runtime_life_begin(&ring->life)) {
        shared->claimed[number / 64] &= ~(UINT64_C(1) << number % 64);
        return NULL;
    }
    memset(writer, 0, offsetof(struct writer, walker));
    writer->owner = owner;
    writer->ring = writer->walker.client.ring = ring;
    writer->words = words;
    writer->mask = word_count - 1;
    writer->walker.client.ring_number = number;
    walker_forget(&writer->walker);
    writer->walker.readable = (struct readable){0};
    *is_first = identify(shared, ring);
    ring->is_started = true;
    return writer;
}

struct writer *rings_claim(struct runtime_shared *shared, const void *owner)
{
    uint32_t number;
    if (!take_ring(shared, &number))
        return NULL;
    int saved_errno = errno;
    uint64_t all_signals = UINT64_MAX, blocked = 0;
    bool is_first = false;
    SYSTEM(rt_sigprocmask, SIG_BLOCK, &all_signals, &blocked, sizeof blocked);
    struct writer *writer = set_up(shared, number, owner, &is_first);
    SYSTEM(rt_sigprocmask, SIG_SETMASK, &blocked, 0, sizeof blocked);
    errno = saved_errno;
    // The recorder must see the program's code while it still runs.
    if (writer && is_first) {
        writer->user = THIS_FRAME;
        rules_renew(&writer->walker.client, process.generation);
        rules_ask(&writer->walker.client, (struct unwind_state){0});
        writer->user = NULL;
    }
    return writer;
}

// The recorder is called when a quarter is unread, so that the thread seldom has to wait.
bool rings_make_room(struct writer *writer, uint64_t end)
{
    struct runtime_shared *shared = process.shared;
    struct runtime_ring *ring = writer->ring;
    uint64_t size = writer->mask + 1;
    if (!shared)
        return false;
    if (end - ring->tail > size / 4)
        call_to_empty(shared);
    while (end - ring->tail > size) {
        ring->is_blocked = true;
        if (end - ring->tail > size && !process_wait(shared, &ring->is_blocked, true))
            return false;
    }
    uint64_t room = ring->tail + size - end;
    writer->limit = end + (room < size / 4 ? room : size / 4);
    return true;
}

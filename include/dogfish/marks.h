/* Part of dogfish.h: writes marks to a ring of the thread's own. */
#pragma once

#include "link.h"

#ifdef __cplusplus
extern "C" {
#endif

struct dogfish_site_ {
    uint64_t known; /* the session, above the code of its name in that */
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t kind;
};

struct dogfish_module_ {
    /* Every mark looks here first, and does nothing if it finds 0. It is the session's gate, or
     * else the doorbell, or else one of the next two. */
    const uint32_t *gate;
    uint32_t unasked;
    uint32_t shut;
    struct dogfish_shared_ *shared; /* never unmapped, as other threads may still write there */
    uint32_t *doorbell;
    uint32_t foreign_pid; /* ours as the recorder sees it, if it is in another pid namespace */
    uint32_t is_locked;
    uint32_t has_handlers;
};

struct dogfish_thread_ {
    uint64_t head;
    uint64_t limit; /* there is room up to here */
    uint64_t *words;
    uint64_t mask;
    struct dogfish_ring_ *ring; /* NULL if none was left */
    uint32_t session;
    uint32_t is_busy;
};

extern struct dogfish_module_ dogfish_module_1_;
extern __thread struct dogfish_thread_ dogfish_thread_1_;
DOGFISH_ONE_ struct dogfish_module_ dogfish_module_1_ = {
    &dogfish_module_1_.unasked, 1, 0, NULL, NULL, 0, 0, 0};
DOGFISH_ONE_ __thread struct dogfish_thread_ dogfish_thread_1_;

int dogfish_atexit_(void (*)(void)) __asm__("atexit");
int dogfish_pthread_atfork_(void (*)(void), void (*)(void),
                            void (*)(void)) __asm__("pthread_atfork");

/* The child needs a ring and a doorbell of its own. */
DOGFISH_COLD_ void dogfish_after_fork_(void)
{
    struct dogfish_module_ *module = &dogfish_module_1_;
    uint32_t *doorbell = module->doorbell;
    dogfish_thread_1_.session = 0;
    module->is_locked = 0;
    module->doorbell = NULL;
    if (!module->shared)
        module->gate = &module->unasked;
    if (doorbell)
        DOGFISH_CALL_(SHMDT, doorbell, 0, 0);
}

/* At exit, or when a library is unloaded: the system has room for only some thousands. Other
 * threads may still read it, so a page of zeros takes its place. */
DOGFISH_COLD_ void dogfish_drop_doorbell_(void)
{
    if (dogfish_module_1_.doorbell)
        dogfish_call_(DOGFISH_SYS_MMAP_, (long)dogfish_module_1_.doorbell, DOGFISH_DOORBELL_BYTES_,
                      DOGFISH_READ_WRITE_, DOGFISH_MAP_ZEROS_IN_PLACE_, -1);
}

/* The doorbell comes first, so that a recorder which starts meanwhile is met one way or the other.
 */
DOGFISH_COLD_ void dogfish_look_for_recorder_(struct dogfish_module_ *module)
{
    struct dogfish_shared_ *shared = NULL;
    uint32_t own_pid = (uint32_t)DOGFISH_CALL_(GETPID, 0, 0, 0), seen_pid = 0, key = 0, tries;
    if (!module->has_handlers) {
        module->has_handlers = 1;
        dogfish_pthread_atfork_(NULL, NULL, dogfish_after_fork_);
        dogfish_atexit_(dogfish_drop_doorbell_);
    }
    if (!module->doorbell)
        module->doorbell = dogfish_make_doorbell_();
    if (module->doorbell && (key = __atomic_exchange_n(module->doorbell, 0, __ATOMIC_SEQ_CST)))
        shared = dogfish_connect_(key, &seen_pid);
    for (key = own_pid, tries = 0; !shared && key > DOGFISH_LAST_KEY_ && tries < 64; tries++)
        if (!(shared = dogfish_connect_(key, &seen_pid)))
            key = dogfish_parent_of_(key);
    if (!shared)
        shared = dogfish_connect_(DOGFISH_LAST_KEY_, &seen_pid);
    module->foreign_pid = seen_pid == own_pid ? 0 : seen_pid;
    DOGFISH_STORE_(module->shared, shared);
    DOGFISH_STORE_(module->gate, shared             ? &shared->gate
                                 : module->doorbell ? module->doorbell
                                                    : &module->shut);
}

/* The memory of a recorder that listens, or NULL. */
DOGFISH_COLD_ struct dogfish_shared_ *dogfish_find_session_(void)
{
    struct dogfish_module_ *module = &dogfish_module_1_;
    struct dogfish_shared_ *shared = DOGFISH_LOAD_(module->shared);
    if (dogfish_is_listening_(shared))
        return shared;
    while (__atomic_exchange_n(&module->is_locked, 1, __ATOMIC_ACQUIRE))
        dogfish_nap_(20000);
    if (module->shared ? !dogfish_is_listening_(module->shared) : DOGFISH_LOAD_(*module->gate) != 0)
        dogfish_look_for_recorder_(module);
    shared = module->shared;
    DOGFISH_STORE_(module->is_locked, 0);
    return shared;
}

/* Twice the slot of a site's name, which it enters if that is new; or else -1. */
DOGFISH_COLD_ long dogfish_find_code_(struct dogfish_shared_ *shared,
                                      const struct dogfish_site_ *site)
{
    size_t length = 0, file_length = __builtin_strlen(site->file), tries, waits;
    uint32_t slot = site->kind;
    for (; site->name[length] && length < sizeof shared->names->name - 1; length++)
        slot = slot * 31 + (unsigned char)site->name[length];
    slot = slot * 0x9e3779b1U >> 16;
    for (tries = 0; tries < 256; tries++, slot++) {
        struct dogfish_name_ *name = &shared->names[slot %= DOGFISH_MAX_NAMES_];
        uint32_t state = DOGFISH_SLOT_FREE_;
        if (__atomic_compare_exchange_n(&name->state, &state, DOGFISH_SLOT_BUSY_, 0,
                                        __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)) {
            size_t kept = file_length < sizeof name->file ? file_length : sizeof name->file - 1;
            name->kind = site->kind;
            name->line = site->line;
            __builtin_memcpy(name->name, site->name, length);
            __builtin_memcpy(name->file, site->file + file_length - kept, kept);
            DOGFISH_STORE_(name->state, DOGFISH_SLOT_READY_);
        }
        for (waits = 0; DOGFISH_LOAD_(name->state) == DOGFISH_SLOT_BUSY_ && waits < 100; waits++)
            dogfish_nap_(100000);
        if (name->kind == site->kind && !name->name[length] &&
            !__builtin_memcmp(name->name, site->name, length))
            return 2 * (long)slot;
    }
    return -1;
}

/* The ring is filled with pages now, since a fault later would fall in a zone. */
DOGFISH_COLD_ void dogfish_claim_ring_(struct dogfish_shared_ *shared,
                                       struct dogfish_thread_ *thread)
{
    size_t number;
    thread->ring = NULL;
    thread->head = thread->limit = 0;
    thread->session = shared->session;
    for (number = 0; number < shared->ring_count && !thread->ring; number++) {
        uint64_t *word = &shared->claimed[number / 64], bit = (uint64_t)1 << number % 64;
        size_t size = dogfish_ring_words_(number) * sizeof(uint64_t);
        if (DOGFISH_LOAD_(*word) & bit || __atomic_fetch_or(word, bit, __ATOMIC_ACQUIRE) & bit)
            continue;
        thread->words = (uint64_t *)((uintptr_t)shared + dogfish_ring_offset_(number));
        thread->mask = dogfish_ring_words_(number) - 1;
        if (DOGFISH_CALL_(MPROTECT, thread->words, size, DOGFISH_READ_WRITE_) < 0)
            return;
        if (number < DOGFISH_LARGE_RINGS_)
            DOGFISH_CALL_(MADVISE, thread->words, size, DOGFISH_MADV_POPULATE_WRITE_);
        thread->ring = &shared->rings[number];
        thread->ring->is_foreign = dogfish_module_1_.foreign_pid != 0;
        thread->ring->pid = thread->ring->is_foreign ? dogfish_module_1_.foreign_pid
                                                     : (uint32_t)DOGFISH_CALL_(GETPID, 0, 0, 0);
        thread->ring->tid = (uint32_t)DOGFISH_CALL_(GETTID, 0, 0, 0);
        DOGFISH_STORE_(thread->ring->is_started, 1);
    }
}

/* Waits for a recorder that lives. Returns whether there is room for a mark and a value. */
DOGFISH_COLD_ int dogfish_make_room_(struct dogfish_shared_ *shared, struct dogfish_thread_ *thread)
{
    uint64_t limit;
    long nap_ns = 50000;
    while ((limit = DOGFISH_LOAD_(thread->ring->tail) + thread->mask) <= thread->head) {
        uint64_t start_ns = dogfish_now_ns_();
        if (!dogfish_is_listening_(shared))
            return 0;
        dogfish_nap_(nap_ns);
        nap_ns += nap_ns < 100000000 ? nap_ns / 4 : 0;
        __atomic_fetch_add(&shared->held_ns, dogfish_now_ns_() - start_ns, __ATOMIC_RELAXED);
    }
    thread->limit = shared->has_cycle_stamps ? limit : 0;
    return 1;
}

static __inline__ __attribute__((always_inline)) uint64_t dogfish_read_cycles_(void)
{
    uint64_t low, high;
    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return high << 32 | low;
}

static __inline__ __attribute__((always_inline)) void dogfish_put_(struct dogfish_thread_ *thread,
                                                                   uint64_t stamp, uint64_t code,
                                                                   int has_value, double value)
{
    uint64_t head = thread->head;
    thread->words[head++ & thread->mask] = stamp << DOGFISH_CODE_BITS_ | code;
    if (has_value)
        __builtin_memcpy(&thread->words[head++ & thread->mask], &value, sizeof value);
    thread->head = head;
    DOGFISH_STORE_(thread->ring->head, head);
}

DOGFISH_COLD_ void dogfish_mark_slowly_(struct dogfish_site_ *site, uint64_t is_end, double value)
{
    struct dogfish_thread_ *thread = &dogfish_thread_1_;
    struct dogfish_shared_ *shared;
    uint64_t known = DOGFISH_LOAD_(site->known);
    long code = (uint16_t)known;
    if (thread->is_busy)
        return;
    DOGFISH_STORE_(thread->is_busy, 1);
    shared = dogfish_find_session_();
    if (shared && DOGFISH_LOAD_(shared->gate) == shared->session) {
        if (known >> DOGFISH_CODE_BITS_ != shared->session &&
            (code = dogfish_find_code_(shared, site)) >= 0)
            DOGFISH_STORE_(site->known,
                           (uint64_t)shared->session << DOGFISH_CODE_BITS_ | (uint64_t)code);
        if (thread->session != shared->session)
            dogfish_claim_ring_(shared, thread);
        if (code < 0 || !thread->ring)
            __atomic_fetch_add(&shared->lost, 1, __ATOMIC_RELAXED);
        else if (dogfish_make_room_(shared, thread))
            dogfish_put_(thread,
                         shared->has_cycle_stamps ? dogfish_read_cycles_() : dogfish_now_ns_(),
                         (uint64_t)code | is_end, site->kind == DOGFISH_KIND_COUNTER_, value);
    }
    DOGFISH_STORE_(thread->is_busy, 0);
}

static __inline__ __attribute__((always_inline)) struct dogfish_site_ *
dogfish_mark_(struct dogfish_site_ *site, int kind, uint64_t is_end, double value)
{
    uint32_t gate = __atomic_load_n(DOGFISH_LOAD_(dogfish_module_1_.gate), __ATOMIC_RELAXED);
    if (__builtin_expect(gate != 0, 0)) {
        struct dogfish_thread_ *thread = &dogfish_thread_1_;
        uint64_t known = __atomic_load_n(&site->known, __ATOMIC_RELAXED);
        if (__builtin_expect(known >> DOGFISH_CODE_BITS_ == gate && thread->session == gate &&
                                 thread->head < thread->limit,
                             1))
            dogfish_put_(thread, dogfish_read_cycles_(), (uint16_t)known | is_end,
                         kind == DOGFISH_KIND_COUNTER_, value);
        else
            dogfish_mark_slowly_(site, is_end, value);
    }
    return site;
}

static __inline__ __attribute__((always_inline)) void
dogfish_leave_(struct dogfish_site_ *const *site)
{
    dogfish_mark_(*site, DOGFISH_KIND_ZONE_, 1, 0);
}

/* Waits until it is done, so that what follows is recorded or not as asked; but for 2 s at most. */
DOGFISH_COLD_ void dogfish_request_(uint32_t request)
{
    struct dogfish_shared_ *shared = dogfish_thread_1_.is_busy ? NULL : dogfish_find_session_();
    uint32_t number;
    uint64_t start_ns;
    if (!shared)
        return;
    DOGFISH_STORE_(shared->request, request);
    number = __atomic_add_fetch(&shared->requests_made, 1, __ATOMIC_SEQ_CST);
    for (start_ns = dogfish_now_ns_();
         (int32_t)(DOGFISH_LOAD_(shared->requests_done) - number) < 0 &&
         dogfish_is_listening_(shared) && dogfish_now_ns_() - start_ns < 2000000000;)
        dogfish_nap_(200000);
}

#ifdef __cplusplus
}
#endif

#define DOGFISH_SITE_(variable, kind, name) \
    static struct dogfish_site_ variable = {0, name, __FILE__, __LINE__, kind}

#define DOGFISH_MARK_(kind, name, is_end, value)            \
    do {                                                    \
        DOGFISH_SITE_(dogfish_here_, kind, name);           \
        dogfish_mark_(&dogfish_here_, kind, is_end, value); \
    } while (0)

/* The extra step expands __COUNTER__. */
#define DOGFISH_SCOPE_(kind, name, number) DOGFISH_NUMBERED_SCOPE_(kind, name, number)
#define DOGFISH_NUMBERED_SCOPE_(kind, name, number)                              \
    DOGFISH_SITE_(dogfish_here_##number, kind, name);                            \
    __attribute__((cleanup(dogfish_leave_),                                      \
                   unused)) struct dogfish_site_ *const dogfish_scope_##number = \
        dogfish_mark_(&dogfish_here_##number, DOGFISH_KIND_ZONE_, 0, 0)

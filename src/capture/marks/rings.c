#include "capture/marks/rings.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/marks/signature.h"
#include "capture/procfs.h"

_Static_assert(offsetof(struct dogfish_shared_, request) == 4096 &&
                   offsetof(struct dogfish_shared_, names) == 8192 &&
                   sizeof(struct dogfish_shared_) % 4096 == 0,
               "its parts are whole pages");
_Static_assert((int)DOGFISH_KIND_COUNTER_ == (int)MARK_COUNTER &&
                   (int)DOGFISH_MAX_NAMES_ < (int)MARK_MAX_NAMES,
               "the file takes them as they are");

// The rate of the cycle counter is known well enough after the first, and an anchor's own error,
// which each renewal adds to a zone, is some tens of nanoseconds.
#define FIRST_BASELINE_NS (2 * NS_PER_MS)
#define ANCHOR_LIFE_NS (100 * NS_PER_MS)

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

bool mark_rings_open(struct mark_rings *rings)
{
    uint64_t most_bytes = file_most_shared_memory();
    for (rings->ring_count = DOGFISH_MAX_RINGS_;
         rings->ring_count && dogfish_ring_offset_(rings->ring_count) > most_bytes;)
        rings->ring_count--;
    if (rings->ring_count)
        rings->shared = file_map_shared_memory(
            "dogfish-marks", dogfish_ring_offset_(rings->ring_count), &rings->descriptor);
    struct dogfish_shared_ *shared = rings->shared;
    if (!shared)
        return false;
    rings->slots = ALLOCATE(struct mark_slot, (1 << DOGFISH_CODE_BITS_) / 2);
    shared->has_cycle_stamps = rings->has_cycle_stamps = stamps_can_be_cycles();
    shared->ring_count = rings->ring_count;
    rings->first_anchor = rings->anchor = stamps_read(rings->has_cycle_stamps);
    shared->session = rings->session = (uint32_t)rings->anchor.time_ns | 1U << 31;
    if (shared_life_begin((union runtime_life *)&shared->life, &rings->life))
        return true;
    mark_rings_close(rings);
    return false;
}

void mark_yield_deinit(struct mark_yield *yield)
{
    struct zones names = {yield->names};
    zones_deinit(&names);
    array_each (parcel, yield->parcels)
        mark_batch_deinit(&parcel->batch);
    arrfree(yield->parcels);
    yield->names = NULL;
}

// Programs keep their mapping, so its pages are given back here.
void mark_rings_close(struct mark_rings *rings)
{
    struct dogfish_shared_ *shared = rings->shared;
    if (!shared)
        return;
    size_t size = dogfish_ring_offset_(rings->ring_count);
    __atomic_store_n(&shared->gate, DOGFISH_GATE_ENDED_, __ATOMIC_SEQ_CST);
    shared_life_end(&rings->life);
    madvise(shared + 1, size - sizeof *shared, MADV_REMOVE);
    munmap(shared, size);
    rings->shared = NULL;
    file_close(&rings->descriptor);
    array_each (reader, rings->readers)
        mark_batch_deinit(&reader->parcel.batch);
    arrfree(rings->readers);
    free(rings->slots);
    intern_deinit(&rings->names);
    mark_yield_deinit(&rings->yield);
}

void mark_rings_set_gate(struct mark_rings *rings, bool is_on)
{
    if (is_on)
        rings->opened_ns = clock_now_ns() - rings->origin_ns;
    __atomic_store_n(&rings->shared->gate, is_on ? rings->session : 0, __ATOMIC_SEQ_CST);
}

static void yield_parcel(struct mark_rings *rings, struct mark_reader *reader)
{
    arrput(rings->yield.parcels, reader->parcel);
    reader->parcel.batch = (struct mark_batch){0};
}

// A thread in another PID namespace knows only the tid that it has there. One that has ended by now
// keeps that. The newest is the likeliest.
static void translate_tid(struct mark_reader *reader)
{
    AUTO_ARRAY uint32_t *tids = reader->is_foreign ? procfs_threads(reader->parcel.pid) : NULL;
    for (size_t i = arrlenu(tids); reader->is_foreign && i-- > 0;) {
        if (procfs_innermost_pid(tids[i]) != reader->parcel.tid)
            continue;
        reader->parcel.tid = tids[i];
        reader->is_foreign = false;
    }
}

static void make_free(struct mark_rings *rings, uint32_t number)
{
    uint64_t bit = UINT64_C(1) << number % 64;
    rings->shared->rings[number] = (struct dogfish_ring_){0};
    rings->adopted[number / 64] &= ~bit;
    __atomic_fetch_and(&rings->shared->claimed[number / 64], ~bit, __ATOMIC_RELEASE);
}

static void adopt(struct mark_rings *rings, uint32_t number)
{
    const struct dogfish_ring_ *ring = &rings->shared->rings[number];
    uint32_t is_started = number < rings->ring_count ? LOAD(ring->is_started) : 0;
    if (!is_started)
        return;
    struct parcel parcel = {LOAD(ring->pid), LOAD(ring->tid), ++rings->adoption_count};
    uint32_t is_foreign = LOAD(ring->is_foreign);
    if (is_started > 1 || is_foreign > 1 || !shared_is_task_id(parcel.pid) ||
        !shared_is_task_id(parcel.tid)) {
        rings->damaged++;
        make_free(rings, number);
        return;
    }
    rings->adopted[number / 64] |= UINT64_C(1) << number % 64;
    arrput(rings->readers, ((struct mark_reader){parcel, number, is_foreign}));
    translate_tid(&arrlast(rings->readers));
    yield_parcel(rings, &arrlast(rings->readers));
}

static void adopt_new(struct mark_rings *rings)
{
    for (uint32_t word = 0; word < COUNT_OF(rings->adopted); word++)
        for (uint64_t bits = LOAD(rings->shared->claimed[word]) & ~rings->adopted[word]; bits;
             bits &= bits - 1)
            adopt(rings, word * 64 + (uint32_t)__builtin_ctzll(bits));
}

// Returns false if the slot holds no name.
static bool learn_name(struct mark_rings *rings, size_t slot)
{
    if (slot >= DOGFISH_MAX_NAMES_ || LOAD(rings->shared->names[slot].state) != DOGFISH_SLOT_READY_)
        return false;
    struct dogfish_name_ name = *(const volatile struct dogfish_name_ *)&rings->shared->names[slot];
    if (name.kind > DOGFISH_KIND_SIGNATURE_)
        return false;
    name.name[sizeof name.name - 1] = name.file[sizeof name.file - 1] = '\0';
    bool is_signature = name.kind == DOGFISH_KIND_SIGNATURE_;
    enum mark_kind kind = is_signature ? MARK_ZONE : name.kind;
    AUTO_FREE char *text =
        is_signature ? signature_shorten(name.name) : memory_copy_string(name.name);
    // Overloads come to share a name.
    AUTO_FREE char *key = memory_format("%d %s", kind, text);
    if (!intern_find(&rings->names, key))
        arrput(rings->yield.names, ((struct mark_name){kind, memory_copy_string(text),
                                                       memory_copy_string(name.file), name.line}));
    rings->slots[slot] =
        (struct mark_slot){(mark_name_id)intern_string(&rings->names, key), (uint8_t)kind};
    return true;
}

static void note_frame(struct mark_rings *rings, struct mark_reader *reader, uint64_t time_ns)
{
    if (reader->frame_ns > rings->opened_ns)
        rings->yield.slowest_frame_ns =
            MAXIMUM(rings->yield.slowest_frame_ns, time_ns - reader->frame_ns);
    reader->frame_ns = time_ns;
}

// Where the head or the tail was overwritten, reading goes on from the head, and the thread is told
// so: it might else wait for room for ever.
static uint64_t count_unread(struct mark_rings *rings, struct mark_reader *reader)
{
    struct dogfish_ring_ *ring = &rings->shared->rings[reader->number];
    uint64_t size = dogfish_ring_words_(reader->number), head = LOAD(ring->head);
    // A signal handler's marks can set the head back for a moment.
    bool is_behind = reader->tail - head <= size;
    bool is_astray = !is_behind && head - reader->tail > size;
    if (is_astray)
        reader->tail = head;
    if (LOAD(ring->tail) != reader->tail) {
        rings->damaged++;
        __atomic_store_n(&ring->tail, reader->tail, __ATOMIC_RELEASE);
    }
    return is_behind ? 0 : head - reader->tail;
}

// Returns how many words there were.
static uint64_t read_ring(struct mark_rings *rings, struct mark_reader *reader)
{
    struct dogfish_ring_ *ring = &rings->shared->rings[reader->number];
    const volatile uint64_t *words =
        (const uint64_t *)((const char *)rings->shared + dogfish_ring_offset_(reader->number));
    uint64_t mask = dogfish_ring_words_(reader->number) - 1;
    uint64_t count = count_unread(rings, reader), tail = reader->tail, head = tail + count;
    if (!count)
        return 0;
    uint64_t anchor_word = rings->anchor.stamp << DOGFISH_CODE_BITS_;
    int64_t anchor_ns = (int64_t)(rings->anchor.time_ns - rings->origin_ns);
    int64_t now_ns = (int64_t)(clock_now_ns() - rings->origin_ns),
            last_ns = (int64_t)reader->last_ns;
    double ns_per_stamp = rings->ns_per_stamp;
    struct mark_batch *batch = &reader->parcel.batch;
    while (tail != head) {
        uint64_t word = words[tail++ & mask];
        const struct mark_slot *slot = &rings->slots[(uint16_t)word / 2];
        if (!slot->id && !learn_name(rings, (uint16_t)word / 2)) {
            rings->damaged++;
            continue;
        }
        if (slot->kind == MARK_COUNTER) {
            double value;
            uint64_t bits = tail != head ? words[tail++ & mask] : UINT64_MAX;
            memcpy(&value, &bits, sizeof value);
            if (!isfinite(value))
                continue;
            mark_batch_add_value(batch, value);
        }
        int64_t stamps = (int64_t)(word - anchor_word) >> DOGFISH_CODE_BITS_;
        int64_t time_ns = anchor_ns + (int64_t)((double)stamps * ns_per_stamp);
        last_ns = MAXIMUM(last_ns, MINIMUM(time_ns, now_ns));
        mark_batch_add(batch, (uint64_t)last_ns, slot->id, word & 1);
        rings->mark_count++;
        if (slot->kind == MARK_FRAME)
            note_frame(rings, reader, (uint64_t)last_ns);
        if (batch->count == STORE_MAX_CHUNK_ROWS) {
            yield_parcel(rings, reader);
            __atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
        }
    }
    reader->last_ns = (uint64_t)last_ns;
    __atomic_store_n(&ring->tail, reader->tail = tail, __ATOMIC_RELEASE);
    return count;
}

static void renew_anchor(struct mark_rings *rings)
{
    uint64_t age_ns = clock_now_ns() - rings->anchor.time_ns;
    uint64_t baseline_ns = rings->anchor.time_ns - rings->first_anchor.time_ns;
    if (!baseline_ns && age_ns < FIRST_BASELINE_NS)
        nanosleep(&(struct timespec){.tv_nsec = (long)(FIRST_BASELINE_NS - age_ns)}, NULL);
    if (age_ns >= MINIMUM(baseline_ns, ANCHOR_LIFE_NS)) {
        rings->anchor = stamps_read(rings->has_cycle_stamps);
        rings->ns_per_stamp = stamps_ns_each(rings->first_anchor, rings->anchor);
    }
}

bool mark_rings_read(struct mark_rings *rings)
{
    renew_anchor(rings);
    adopt_new(rings);
    bool is_busy = false;
    array_each (reader, rings->readers)
        is_busy |= read_ring(rings, reader) > dogfish_ring_words_(reader->number) / 16;
    return is_busy;
}

void mark_rings_reclaim(struct mark_rings *rings)
{
    for (size_t i = arrlenu(rings->readers); i-- > 0;) {
        struct mark_reader *reader = &rings->readers[i];
        if (reader->is_foreign ||
            syscall(SYS_tgkill, reader->parcel.pid, reader->parcel.tid, 0) == 0 || errno != ESRCH)
            continue;
        read_ring(rings, reader);
        reader->parcel.is_last = true;
        yield_parcel(rings, reader);
        make_free(rings, reader->number);
        arrdelswap(rings->readers, i);
    }
}

void mark_rings_yield_all(struct mark_rings *rings)
{
    array_each (reader, rings->readers)
        if (reader->parcel.batch.count)
            yield_parcel(rings, reader);
}

struct shared_counts mark_rings_count(struct mark_rings *rings)
{
    struct shared_counts *counts = &rings->counts;
    struct shared_counts read = {LOAD(rings->shared->lost), LOAD(rings->shared->held_ns)};
    shared_counts_update(counts, read, rings->origin_ns);
    return (struct shared_counts){counts->lost + counts->is_overwritten + rings->damaged,
                                  counts->held_ns};
}

uint32_t mark_rings_take_request(struct mark_rings *rings)
{
    uint32_t made = LOAD(rings->shared->requests_made);
    if (made == rings->taken_request)
        return 0;
    rings->taken_request = made;
    uint32_t request = LOAD(rings->shared->request);
    bool is_known = request == DOGFISH_REQUEST_START_ || request == DOGFISH_REQUEST_STOP_;
    rings->damaged += !is_known;
    return is_known ? request : 0;
}

void mark_rings_confirm_request(struct mark_rings *rings)
{
    __atomic_store_n(&rings->shared->requests_done, rings->taken_request, __ATOMIC_RELEASE);
}

#include "writer.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/rseq.h>
#include <sys/single_threaded.h>

#include "next.h"
#include "rings.h"

// A signal handler that interrupts a writer takes the next one.
enum { WRITERS_OF_THREAD = 4 };
// The recorder has read the ring's lines since they were last written, so they come from afar.
enum { WORDS_AHEAD = 64 };

#define LABEL_PART(member, value) ((uint64_t)(value) << 8 * offsetof(union runtime_label, member))

static __thread struct writer *writers[WRITERS_OF_THREAD];

// By a jump out of a signal handler: a call from as high up in the stack cannot be inside it.
static bool is_abandoned(const struct writer *writer, const struct call_frame *frame)
{
    stack_t alternate = {0};
    return frame >= writer->user && SYSTEM(sigaltstack, 0, &alternate) == 0 &&
           !(alternate.ss_flags & SS_ONSTACK);
}

static NOINLINE struct writer *find_writer(const struct call_frame *frame)
{
    struct runtime_shared *shared = process.shared;
    for (size_t i = 0; shared && i < WRITERS_OF_THREAD; i++) {
        // After a fork it is nobody's, or another thread's.
        if (!writers[i] || writers[i]->owner != &writers[i])
            writers[i] = rings_claim(shared, &writers[i]);
        struct writer *writer = writers[i];
        if (!writer)
            break;
        if (!writer->user)
            return writer;
        if (is_abandoned(writer, frame)) {
            walker_forget(&writer->walker);
            writer->pool[0] = '\0';
            writer->head = writer->ring->head;
            return writer;
        }
    }
    if (shared)
        shared->lost++;
    return NULL;
}

INLINE struct writer *begin(const struct call_frame *frame)
{
    struct writer *writer = writers[0];
    if (UNLIKELY(!writer || writer->owner != writers || writer->user) &&
        !(writer = find_writer(frame)))
        return NULL;
    writer->user = frame;
    atomic_signal_fence(memory_order_seq_cst);
    return writer;
}

INLINE void end(struct writer *writer)
{
    atomic_signal_fence(memory_order_seq_cst);
    writer->user = NULL;
}

static NOINLINE uint64_t read_clock_ns(void)
{
    struct timespec now;
    return next.libc_clock_gettime && next.libc_clock_gettime(CLOCK_MONOTONIC, &now) == 0
               ? system_timespec_ns(now)
               : system_now_ns();
}

INLINE uint64_t read_stamp(void)
{
    if (UNLIKELY(!process.has_cycle_stamps))
        return read_clock_ns();
    return __libc_single_threaded ? cycles_read() : cycles_read_in_order();
}

// The kernel keeps it current in an area that libc has registered, unless that is turned off.
INLINE uint16_t read_cpu(void)
{
    const volatile struct rseq *area =
        (const struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
    int cpu = (int)area->cpu_id;
    return (uint16_t)(LIKELY(cpu >= 0) || (cpu = sched_getcpu()) >= 0 ? cpu : 0);
}

// The payload's words lie `stride` bytes apart. A record comes in parts, since copying a struct
// that was just filled stalls the processor for longer than all the rest takes.
INLINE void put_record(struct writer *writer, uint64_t label, uint64_t address, uint64_t size,
                       const void *payload, size_t word_count, size_t stride)
{
    uint64_t head = writer->head;
    uint64_t end = head + RUNTIME_RECORD_WORDS + word_count;
    if (UNLIKELY(end > writer->limit) && !rings_make_room(writer, end))
        return;
    uint64_t *words = writer->words;
    uint64_t mask = writer->mask;
    __builtin_prefetch(&words[(end + WORDS_AHEAD) & mask], 1);
    words[head++ & mask] = read_stamp();
    words[head++ & mask] = label | LABEL_PART(payload_words, word_count);
    words[head++ & mask] = address;
    words[head++ & mask] = size;
    for (const char *word = payload; head < end; word += stride)
        memcpy(&words[head++ & mask], word, sizeof *words);
    writer->head = end;
    atomic_store_explicit(&writer->ring->head, end, memory_order_release);
}

INLINE void put_frames(struct writer *writer, uint64_t label, uint64_t address, uint64_t size,
                       size_t first, size_t count)
{
    put_record(writer, label | LABEL_PART(kept_frames, first), address, size,
               &writer->walker.levels[first].pc, count, sizeof(struct level));
}

// Returns how many frames the recorder has after that.
static NOINLINE size_t put_deep_frames(struct writer *writer, size_t sent)
{
    for (; writer->walker.depth - sent > RUNTIME_MAX_PAYLOAD_WORDS;
         sent += RUNTIME_MAX_PAYLOAD_WORDS)
        put_frames(writer, LABEL_PART(op, RUNTIME_FRAMES), 0, 0, sent, RUNTIME_MAX_PAYLOAD_WORDS);
    return sent;
}

INLINE void put_event(struct writer *writer, enum runtime_op op, uint64_t address, uint64_t size,
                      const struct call_frame *frame)
{
    size_t sent = walker_walk(&writer->walker, frame);
    if (UNLIKELY(writer->walker.depth - sent > RUNTIME_MAX_PAYLOAD_WORDS))
        sent = put_deep_frames(writer, sent);
    put_frames(writer, LABEL_PART(op, op) | LABEL_PART(cpu, read_cpu()), address, size, sent,
               writer->walker.depth - sent);
}

static void put_text(struct writer *writer, enum runtime_op op, uint64_t address, const char *text)
{
    char padded[RUNTIME_NAME_BYTES] = {0};
    size_t length = strnlen(text, sizeof padded - 1);
    memcpy(padded, text, length);
    put_record(writer, LABEL_PART(op, op), address, 0, padded, length / sizeof(uint64_t) + 1,
               sizeof(uint64_t));
}

void writer_put(enum runtime_op op, uint64_t address, uint64_t size, const struct call_frame *frame)
{
    struct writer *writer = begin(frame);
    if (UNLIKELY(!writer))
        return;
    put_event(writer, op, address, size, frame);
    end(writer);
}

void writer_put_in_pool(const char *pool, enum runtime_op op, uint64_t address, uint64_t size,
                        const struct call_frame *frame)
{
    struct writer *writer = begin(frame);
    if (!writer)
        return;
    if (strncmp(writer->pool, pool, sizeof writer->pool - 1) != 0) {
        put_text(writer, RUNTIME_POOL, 0, pool);
        strncpy(writer->pool, pool, sizeof writer->pool - 1);
    }
    put_event(writer, op, address, size, frame);
    end(writer);
}

void writer_put_name(uint32_t tid, const char *name)
{
    struct writer *writer = begin(THIS_FRAME);
    if (!writer)
        return;
    put_text(writer, RUNTIME_RENAME, tid, name);
    end(writer);
}

void writer_announce(void)
{
    find_writer(THIS_FRAME);
}

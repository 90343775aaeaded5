// A script of what a program does to the memory of dogfish/shared.h, and of when the recorder
// looks. Each step is a byte for the act, a byte for the ring, and the act's operands.
#include <unistd.h>

#include "capture/marks/rings.h"
#include "recorder_rig.h"

enum { MOST_ROUNDS = 16, MOST_MARKS = 100000, NAME_COUNT = 8 };

static const uint32_t ring_numbers[] = {0, DOGFISH_LARGE_RINGS_, DOGFISH_MAX_RINGS_ - 1};

struct play {
    struct rig rig;
    struct reader script;
    struct mark_rings rings;
    struct open_zones open;
    uint32_t number; // of the ring at hand
    struct dogfish_ring_ *ring;
    uint64_t *words;
    unsigned round_count;
};

static void start_thread(struct play *play)
{
    uint8_t choices = reader_u8(&play->script);
    play->ring->pid = choices & 1 ? (uint32_t)getpid() : RIG_ABSENT_PID;
    play->ring->tid = choices & 2 ? (uint32_t)getpid() : RIG_ABSENT_PID;
    play->ring->is_foreign = choices >> 2 & 1;
    play->ring->is_started = true;
    play->rings.shared->claimed[play->number / 64] |= UINT64_C(1) << play->number % 64;
}

static void put_name(struct play *play)
{
    struct dogfish_name_ *name = &play->rings.shared->names[reader_u8(&play->script) % NAME_COUNT];
    *name = (struct dogfish_name_){DOGFISH_SLOT_READY_, reader_u8(&play->script)};
    struct bytes text = reader_sized(&play->script);
    if (text.size)
        memcpy(name->name, text.data, MINIMUM(text.size, sizeof name->name));
}

static void put(struct play *play, uint64_t word)
{
    play->words[play->ring->head++ % dogfish_ring_words_(play->number)] = word;
}

static void put_mark(struct play *play)
{
    uint64_t stamp = stamps_read(play->rings.has_cycle_stamps).stamp;
    put(play, stamp << DOGFISH_CODE_BITS_ | reader_u8(&play->script));
}

static void put_word(struct play *play)
{
    put(play, reader_u64(&play->script));
}

static void scribble(struct play *play)
{
    struct dogfish_shared_ *shared = play->rings.shared;
    const struct {
        void *start;
        size_t size;
    } regions[] = {
        {play->ring, sizeof *play->ring},
        {play->words, dogfish_ring_words_(play->number) * sizeof *play->words},
        {&shared->request, 4096},
        {shared->names, NAME_COUNT * sizeof *shared->names},
        {shared, offsetof(struct dogfish_shared_, first_page_)},
    };
    size_t which = reader_u8(&play->script) % COUNT_OF(regions);
    rig_scribble(&play->script, regions[which].start, regions[which].size);
    rig_confine(&play->ring->pid);
    rig_confine(&play->ring->tid);
}

static void write_yield(struct play *play)
{
    struct profile *profile = &play->rig.profile;
    struct tasks *tasks = &play->rig.collector.tasks;
    struct mark_yield *yield = &play->rings.yield;
    array_each (name, yield->names)
        arrput(profile->zones.names, *name);
    arrfree(yield->names);
    array_each (parcel, yield->parcels) {
        thread_id thread = tasks_row(tasks, tasks_find(tasks, RIG_ABSENT_PID, parcel->tid));
        rig_flush(&play->rig);
        mark_batch_follow(&parcel->batch, thread, profile->zones.names, &play->open);
        if (parcel->is_last)
            open_zones_end_thread(&play->open, thread);
        if (parcel->batch.count)
            fuzz_check(!store_write_marks(play->rig.writer, thread, &parcel->batch));
    }
    open_zones_settle(&play->open);
    mark_yield_deinit(yield);
}

static void drain(struct play *play)
{
    struct mark_rings *rings = &play->rings;
    mark_rings_read(rings);
    array_each (reader, rings->readers)
        fuzz_check(rings->shared->rings[reader->number].tail == reader->tail);
    mark_rings_yield_all(rings);
    write_yield(play);
    struct shared_counts counts = mark_rings_count(rings);
    play->rig.profile.run.lost_marks = counts.lost;
    play->rig.profile.run.marks_held_ns = counts.held_ns;
    fuzz_check(counts.lost >= rings->damaged);
    fuzz_check(mark_rings_take_request(rings) <= DOGFISH_REQUEST_STOP_);
    mark_rings_confirm_request(rings);
    play->round_count++;
}

static void reclaim(struct play *play)
{
    mark_rings_reclaim(&play->rings);
    play->round_count++;
}

enum { START, NAME, MARK, WORD, SCRIBBLE, DRAIN, RECLAIM };
static void (*const acts[])(struct play *) = {start_thread, put_name, put_mark, put_word,
                                              scribble,     drain,    reclaim};

static void run(struct bytes input)
{
    struct play play = {.script = reader_of(input)};
    rig_init(&play.rig, "time", false);
    rig_start(&play.rig);
    play.rings.origin_ns = play.rig.collector.origin_ns;
    fuzz_check(mark_rings_open(&play.rings));
    // The reader would sleep until it knows the rate of the stamps.
    play.rings.first_anchor.time_ns--;
    mark_rings_set_gate(&play.rings, true);
    while (play.script.left && play.round_count < MOST_ROUNDS &&
           play.rings.mark_count < MOST_MARKS) {
        uint8_t act = reader_u8(&play.script);
        play.number = ring_numbers[reader_u8(&play.script) % COUNT_OF(ring_numbers)];
        play.ring = &play.rings.shared->rings[play.number];
        play.words = (uint64_t *)((char *)play.rings.shared + dogfish_ring_offset_(play.number));
        acts[act % COUNT_OF(acts)](&play);
    }
    drain(&play);
    mark_rings_close(&play.rings);
    open_zones_deinit(&play.open);
    rig_finish(&play.rig, input);
}

static void make_seeds(void)
{
    // clang-format off
    RIG_ADD_SCRIPT(START, 0, 3, NAME, 0, 0, DOGFISH_KIND_ZONE_, 1, 'a',
        NAME, 0, 1, DOGFISH_KIND_FRAME_, 0, NAME, 0, 2, DOGFISH_KIND_COUNTER_, 1, 'n',
        MARK, 0, 2, MARK, 0, 0, MARK, 0, 4, WORD, 0, 0, 0, 0, 0, 0, 0, 0, 0x40, DRAIN, 0,
        MARK, 0, 1, MARK, 0, 2, MARK, 0, 2);
    RIG_ADD_SCRIPT(START, 1, 0, START, 2, 7,
        NAME, 0, 0, DOGFISH_KIND_SIGNATURE_, 14,
            'i', 'n', 't', ' ', 'f', '<', 'T', '>', '(', ')', ' ', '[', 'T', ']',
        MARK, 1, 0, MARK, 2, 0, DRAIN, 0, MARK, 1, 1, RECLAIM, 0, SCRIBBLE, 2, 0, 1, 0, 0x10);
    // The first link of the recorder's mutex.
    RIG_ADD_SCRIPT(SCRIBBLE, 0, 4, 24, 7, 16, 0, 0, 0, 0, 0, 0, 0);
    // clang-format on
}

const struct fuzz_target fuzz_mark_rings = {run, make_seeds, NULL, 1024, .seeded_mutations = 200};

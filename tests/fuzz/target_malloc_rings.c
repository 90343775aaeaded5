// A script of what a traced program does to the memory of abi/runtime.h, and of when the engine
// looks. Each step is a byte for the act, a byte for the ring, and the act's operands.
#include <sys/mman.h>
#include <unistd.h>

#include "abi/runtime.h"
#include "capture/runtime/engine.h"
#include "capture/stamps.h"
#include "recorder_rig.h"

enum { MOST_ROUNDS = 16, MOST_WORDS = 40000 };
enum { IS_FLIGHT = 1, IS_SAMPLED = 2, HAS_LIMITS = 4 };

static const uint32_t ring_numbers[] = {0, 1, RUNTIME_LARGE_RINGS, 200};

static uintptr_t generated_code;

struct play {
    struct rig rig;
    struct reader script;
    struct runtime_shared *shared;
    uint32_t number; // of the ring at hand
    struct runtime_ring *ring;
    uint64_t *words;
    unsigned round_count;
    size_t word_count;
};

// Even numbers stand for code of this process, so that they have unwind rules.
static uint64_t take_pc(struct play *play)
{
    const uintptr_t places[] = {(uintptr_t)take_pc, (uintptr_t)rig_flush, generated_code};
    uint64_t number = reader_varint(&play->script);
    return number % 2 ? number - 1
                      : (places[number / 2 % COUNT_OF(places)] + 1 + number / 8 % 8) |
                            (number & 64 ? RUNTIME_INTERRUPTED : 0);
}

static void start_thread(struct play *play)
{
    uint8_t choices = reader_u8(&play->script);
    struct runtime_identity *identity = &play->ring->identity;
    *identity =
        (struct runtime_identity){choices & 2 ? 0 : procfs_pid_namespace((uint32_t)getpid()),
                                  .pid = choices & 1 ? (uint32_t)getpid() : RIG_ABSENT_PID,
                                  .name = "a name of 15 by", .has_own_malloc = choices >> 2 & 1};
    identity->program = reader_u8(&play->script);
    identity->parent = reader_u8(&play->script);
    identity->tid = choices >> 3 ? choices >> 3 : identity->pid;
    play->ring->life.owner = identity->tid;
    play->ring->is_started = true;
    play->shared->claimed[play->number / 64] |= UINT64_C(1) << play->number % 64;
}

static void end_thread(struct play *play)
{
    play->ring->life.owner = 0;
}

static void put(struct play *play, uint64_t word)
{
    play->words[play->ring->head++ % runtime_ring_words(play->number)] = word;
    play->word_count++;
}

// One with a late stamp is checked in one round and applied in another, so it may change between.
static void put_record(struct play *play)
{
    struct reader *script = &play->script;
    uint8_t op = reader_u8(script);
    union runtime_label label = {{op % 32, op >> 7}};
    label.kept_frames = (uint16_t)reader_varint(script);
    label.payload_words =
        (uint16_t)(reader_varint(script) % (2 * (size_t)RUNTIME_MAX_PAYLOAD_WORDS));
    put(play, stamps_read(play->shared->recorder.has_cycle_stamps).stamp +
                  (op & 32 ? UINT64_C(1) << 37 : 0));
    put(play, label.word);
    put(play, reader_varint(script));
    put(play, reader_varint(script));
    uint64_t word = 0;
    for (size_t i = 0; i < label.payload_words; i++) {
        if (i < 4)
            word = label.op >= RUNTIME_POOL ? reader_u64(script) : take_pc(play);
        put(play, word);
    }
}

static void ask(struct play *play)
{
    struct runtime_question *question = &play->ring->question;
    question->frame.pc = take_pc(play);
    question->frame.sp = (uintptr_t)play->words + reader_varint(&play->script);
    question->frame.fp = question->frame.sp + reader_varint(&play->script);
    question->generation = reader_varint(&play->script);
    play->ring->asked++;
    play->shared->asking[play->number / 64] |= UINT64_C(1) << play->number % 64;
}

static void scribble(struct play *play)
{
    struct runtime_shared *shared = play->shared;
    const struct {
        void *start;
        size_t size;
    } regions[] = {
        {play->ring, sizeof *play->ring},
        {play->words, runtime_ring_words(play->number) * sizeof *play->words},
        {&shared->doorbell,
         offsetof(struct runtime_shared, rings) - offsetof(struct runtime_shared, doorbell)},
        {shared->launches, sizeof *shared->launches},
        {&shared->recorder, sizeof shared->recorder},
    };
    size_t which = reader_u8(&play->script) % COUNT_OF(regions);
    rig_scribble(&play->script, regions[which].start, regions[which].size);
    rig_confine(&play->ring->identity.pid);
}

static void drain(struct play *play)
{
    play->rig.engine->type->drain(play->rig.engine, true, NULL, NULL);
    rig_flush(&play->rig);
    play->round_count++;
}

static void renew(struct play *play)
{
    drain(play);
    rig_renew(&play->rig);
}

static void pause_and_resume(struct play *play)
{
    play->rig.engine->type->set_sampling(play->rig.engine, false);
    play->rig.engine->type->set_sampling(play->rig.engine, true);
    play->round_count++;
}

// As for a thread that has marked a zone.
static void find_thread(struct play *play)
{
    const uint32_t ids[] = {(uint32_t)getpid(), RIG_ABSENT_PID};
    struct engine *engine = play->rig.engine;
    uint8_t choices = reader_u8(&play->script);
    thread_id row = engine->type->find_thread(engine, ids[choices % 2], ids[choices / 2 % 2]);
    fuzz_check(row && row < arrlenu(play->rig.profile.threads));
}

enum { START, END, RECORD, ASK, SCRIBBLE, DRAIN, RENEW, PAUSE, FIND };
static void (*const acts[])(struct play *) = {
    start_thread, end_thread, put_record,       ask,         scribble,
    drain,        renew,      pause_and_resume, find_thread,
};

// An event_handler.
static void find_shared(void *context, const struct event *event)
{
    if (strstr(event->text, "dogfish-rings"))
        ((struct play *)context)->shared = (struct runtime_shared *)event->map.start;
}

static void run(struct bytes input)
{
    struct play play = {.script = reader_of(input)};
    struct rig *rig = &play.rig;
    if (!generated_code)
        generated_code =
            (uintptr_t)mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t choices = reader_u8(&play.script);
    struct launch launch = {(char *[]){"/nonexistent", NULL}, .pid = getpid()};
    rig_init(rig, "malloc", choices & IS_FLIGHT);
    rig->request.launch = &launch;
    rig->request.sample_bytes = choices & IS_SAMPLED ? 4096 : 0;
    rig->profile.run.max_events = rig->profile.run.stack_depth = choices & HAS_LIMITS ? 5 : 0;
    fuzz_check(!preload_engine_type.open(&rig->request, &rig->profile.run, &rig->engine));
    buffer_deinit(&launch.variables);
    rig_start(rig);
    procfs_mappings((uint32_t)getpid(), find_shared, &play);
    fuzz_check(play.shared);
    while (play.script.left && play.round_count < MOST_ROUNDS && play.word_count < MOST_WORDS) {
        uint8_t act = reader_u8(&play.script);
        play.number = ring_numbers[reader_u8(&play.script) % COUNT_OF(ring_numbers)];
        play.ring = &play.shared->rings[play.number];
        play.words = (uint64_t *)((char *)play.shared + runtime_ring_offset(play.number));
        acts[act % COUNT_OF(acts)](&play);
    }
    rig->engine->type->finish(rig->engine);
    rig_finish(rig, input);
}

#define FRAMES(ring, op, address, size) RECORD, ring, RUNTIME_##op, 0, 2, address, size, 0, 2
#define TEXT(ring, op, address) \
    RECORD, ring, RUNTIME_##op, 0, 1, address, 0, 'a', 0, 0, 0, 0, 0, 0, 0

static void make_seeds(void)
{
    // clang-format off
    RIG_ADD_SCRIPT(0, START, 0, 1, 1, 0, ASK, 0, 0, 0, 0, 0, FRAMES(0, MALLOC, 16, 100), DRAIN, 0,
        FRAMES(0, RESIZE, 16, 0), FRAMES(0, REALLOC, 32, 120), ASK, 0, 4, 0, 16, 1,
        RECORD, 0, RUNTIME_FREE, 1, 2, 32, 0, 4, 2, END, 0);
    RIG_ADD_SCRIPT(IS_FLIGHT, START, 0, 0, 1, 0, START, 2, 8, 1, 0, TEXT(2, POOL, 0),
        FRAMES(2, POOL_ALLOCATE, 8, 8), FRAMES(2, POOL_RESET, 0, 0), TEXT(0, RENAME, 1), RENEW, 0,
        FRAMES(0, NEW, 8, 8), FIND, 0, 1, START, 1, 2, 2, 1, FRAMES(1, CALLOC, 8, 8), PAUSE, 0);
    RIG_ADD_SCRIPT(IS_SAMPLED, START, 3, 0, 1, 0, FRAMES(3, MAP, 16, 64), FRAMES(3, UNMAP, 32, 8),
        FRAMES(3, MOVE, 16, 16), FRAMES(3, MOVED, 100, 20), FRAMES(3, MOVE, 100, 20),
        FRAMES(3, MOVE_FAILED, 100, 20), FRAMES(3, BREAK, 120, 4));
    RIG_ADD_SCRIPT(HAS_LIMITS, START, 0, 0, 1, 0, FRAMES(0, MALLOC + 32, 16, 100), DRAIN, 0,
        SCRIBBLE, 0, 1, 32, 0, 0xff, END, 0, DRAIN, 0);
    RIG_ADD_SCRIPT(0, START, 0, 0, 1, 0, FRAMES(0, ALIGNED, 8, 8), FRAMES(0, RESIZE, 8, 0),
        FRAMES(0, RESIZE_FAILED, 8, 0), TEXT(0, POOL, 0), FRAMES(0, POOL_FREE, 8, 0),
        START, 1, 0, 1, 0, SCRIBBLE, 1, 0, offsetof(struct runtime_ring, identity.pid), 1, 3, 0, 0, 0, 0);
    // The first link of the recorder's mutex.
    RIG_ADD_SCRIPT(0, SCRIBBLE, 0, 4, 24, 7, 16, 0, 0, 0, 0, 0, 0, 0);
    // clang-format on
}

const struct fuzz_target fuzz_malloc_rings = {run, make_seeds, NULL, 1024, .seeded_mutations = 150};

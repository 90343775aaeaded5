#include "capture/runtime/rings.h"

void ring_set_init(struct ring_set *set)
{
    set->by_number = ALLOCATE(struct ring_reader *, RUNTIME_MAX_RINGS);
    set->anchor = stamps_read(set->segment->has_cycle_stamps);
}

static void destroy_reader(struct ring_reader *reader)
{
    ring_reader_deinit(reader);
    free(reader);
}

void ring_set_deinit(struct ring_set *set)
{
    array_each (reader, set->readers)
        destroy_reader(*reader);
    arrfree(set->readers);
    arrfree(set->deferred);
    arrfree(set->order);
    free(set->by_number);
}

static void adopt(struct ring_set *set, uint32_t number)
{
    struct runtime_shared *shared = set->segment->shared;
    struct runtime_ring *ring = &shared->rings[number];
    if (number >= set->segment->ring_count || !ring->is_started)
        return;
    struct runtime_identity identity = ring->identity;
    identity.name[sizeof identity.name - 1] = '\0';
    struct traced_program *program = programs_find(set->programs, &identity);
    struct ring_reader *reader = ALLOCATE(struct ring_reader, 1);
    *reader = (struct ring_reader){
        {set->programs, program, programs_add_thread(set->programs, program, &identity)},
        number,
        ring,
        (const uint64_t *)((const char *)shared + runtime_ring_offset(number)),
        runtime_ring_words(number) - 1,
    };
    program->ring_count++;
    set->by_number[number] = reader;
    set->adopted[number / 64] |= UINT64_C(1) << number % 64;
    arrput(set->readers, reader);
}

static void adopt_new(struct ring_set *set)
{
    for (uint32_t word = 0; word < COUNT_OF(set->adopted); word++)
        for (uint64_t bits = set->segment->shared->claimed[word] & ~set->adopted[word]; bits;
             bits &= bits - 1)
            adopt(set, word * 64 + (uint32_t)__builtin_ctzll(bits));
}

static void take_back(struct ring_set *set, struct ring_reader *reader)
{
    uint64_t bit = UINT64_C(1) << reader->number % 64;
    record_source_finish(&reader->source);
    reader->source.program->ring_count--;
    memset(reader->ring, 0, sizeof *reader->ring);
    set->by_number[reader->number] = NULL;
    set->adopted[reader->number / 64] &= ~bit;
    set->segment->shared->claimed[reader->number / 64] &= ~bit;
    destroy_reader(reader);
}

// Returns false if it would have to look at the process, and may not.
static bool answer(struct ring_reader *reader, bool may_look)
{
    struct runtime_ring *ring = reader->ring;
    struct traced_code *code = &reader->source.program->code;
    uint32_t number = ring->asked;
    struct runtime_question question = ring->question;
    if (!code_is_current(code, &question)) {
        if (!may_look)
            return false;
        code_look(code, question.generation);
    }
    struct runtime_range range;
    ring->rule = (union packed_rule){code_answer(code, &question, &range)}.bits;
    ring->range = range;
    ring->answered = number;
    segment_wake(&ring->answered);
    return true;
}

bool ring_set_answer(struct ring_set *set)
{
    _Atomic uint64_t *asking = set->segment->shared->asking;
    for (uint32_t word = 0; word < COUNT_OF(set->adopted); word++) {
        for (uint64_t bits = asking[word] ? atomic_exchange(&asking[word], 0) : 0; bits;
             bits &= bits - 1) {
            uint32_t number = word * 64 + (uint32_t)__builtin_ctzll(bits);
            if (!set->by_number[number] || !answer(set->by_number[number], false))
                arrput(set->deferred, number);
        }
    }
    return arrlenu(set->deferred);
}

static void give_room(struct ring_reader *reader)
{
    struct runtime_ring *ring = reader->ring;
    ring->tail = reader->given_tail = reader->tail;
    if (ring->is_blocked && atomic_exchange(&ring->is_blocked, false))
        segment_wake(&ring->is_blocked);
}

// An event is committed before whatever follows from it is stamped. So if the heads are read after
// the clock, all that a record of this round follows from is in this round too, and earlier.
static void merge(struct ring_set *set, struct round *round)
{
    uint64_t stamp;
    array_clear(set->order);
    array_each (each, set->readers) {
        struct ring_reader *reader = *each;
        ring_reader_refresh(reader, round);
        if (ring_reader_peek(reader, round, &stamp))
            priority_push(&set->order, stamp, reader->number);
    }
    while (arrlenu(set->order) && set->programs->ledger->event_count < round->most_events) {
        struct ring_reader *reader = set->by_number[priority_pop(set->order).value];
        ring_reader_read(reader, round, arrlenu(set->order) ? set->order->key : UINT64_MAX);
        if (ring_reader_peek(reader, round, &stamp))
            priority_push(&set->order, stamp, reader->number);
        if (reader->tail - reader->given_tail >= reader->mask / 8)
            give_room(reader);
    }
}

static void take_back_the_over(struct ring_set *set)
{
    for (size_t i = arrlenu(set->readers); i-- > 0;) {
        struct ring_reader *reader = set->readers[i];
        if (reader->is_over) {
            take_back(set, reader);
            arrdelswap(set->readers, i);
        } else if (reader->tail != reader->given_tail) {
            give_room(reader);
        }
    }
}

// What ends in a round must be known to have ended before its clock is read.
void ring_set_run_round(struct ring_set *set, uint64_t origin_ns, struct round *round)
{
    adopt_new(set);
    AUTO_ARRAY struct traced_program **ended =
        programs_list_ended(set->programs, set->segment->shared);
    array_each (reader, set->readers)
        (*reader)->is_over =
            (*reader)->source.program->ending || runtime_life_has_ended(&(*reader)->ring->life);

    struct anchor first = set->anchor;
    struct anchor last = set->anchor = stamps_read(set->segment->has_cycle_stamps);
    round->first_stamp = first.stamp;
    round->last_stamp = last.stamp;
    round->first_ns = first.time_ns - MINIMUM(first.time_ns, origin_ns);
    round->ns_per_stamp = stamps_ns_each(first, last);
    adopt_new(set);
    merge(set, round);

    bool is_whole = set->programs->ledger->event_count < round->most_events;
    set->programs->ledger->now_ns = last.time_ns - origin_ns;
    take_back_the_over(set);
    array_each (program, ended)
        if (!(*program)->ring_count && is_whole)
            programs_remove(set->programs, *program);
    array_each (number, set->deferred)
        if (set->by_number[*number])
            answer(set->by_number[*number], true);
    array_clear(set->deferred);
}

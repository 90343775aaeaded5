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

static void make_free(struct runtime_shared *shared, uint32_t number)
{
    memset(&shared->rings[number], 0, sizeof *shared->rings);
    shared->claimed[number / 64] &= ~(UINT64_C(1) << number % 64);
}

static bool is_possible(const struct runtime_identity *identity)
{
    return shared_is_task_id(identity->pid) && shared_is_task_id(identity->tid) &&
           identity->runtime_base % RUNTIME_PAGE_BYTES == 0 && identity->has_own_malloc <= 1 &&
           !identity->name[sizeof identity->name - 1];
}

static void adopt(struct ring_set *set, uint32_t number, struct round *round)
{
    struct runtime_shared *shared = set->segment->shared;
    struct runtime_ring *ring = &shared->rings[number];
    if (number >= set->segment->ring_count || !ring->is_started)
        return;
    struct runtime_identity identity = *(const volatile struct runtime_identity *)&ring->identity;
    if (!is_possible(&identity)) {
        round->damaged++;
        make_free(shared, number);
        return;
    }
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

static void adopt_new(struct ring_set *set, struct round *round)
{
    for (uint32_t word = 0; word < COUNT_OF(set->adopted); word++)
        for (uint64_t bits = set->segment->shared->claimed[word] & ~set->adopted[word]; bits;
             bits &= bits - 1)
            adopt(set, word * 64 + (uint32_t)__builtin_ctzll(bits), round);
}

static void take_back(struct ring_set *set, struct ring_reader *reader)
{
    record_source_finish(&reader->source);
    reader->source.program->ring_count--;
    set->by_number[reader->number] = NULL;
    set->adopted[reader->number / 64] &= ~(UINT64_C(1) << reader->number % 64);
    make_free(set->segment->shared, reader->number);
    destroy_reader(reader);
}

// Returns false if it would have to look at the process, and may not.
static bool answer(struct ring_reader *reader, bool may_look)
{
    struct runtime_ring *ring = reader->ring;
    struct traced_code *code = &reader->source.program->code;
    uint32_t number = ring->asked;
    struct runtime_question question = *(const volatile struct runtime_question *)&ring->question;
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

// A thread would wait for ever for a tail that was overwritten, or run over what is unread.
static void take_back_the_over(struct ring_set *set, struct round *round)
{
    for (size_t i = arrlenu(set->readers); i-- > 0;) {
        struct ring_reader *reader = set->readers[i];
        bool is_overwritten = reader->ring->tail != reader->given_tail;
        round->damaged += is_overwritten;
        if (reader->is_over) {
            take_back(set, reader);
            arrdelswap(set->readers, i);
        } else if (reader->tail != reader->given_tail || is_overwritten) {
            give_room(reader);
        }
    }
}

// What ends in a round must be known to have ended before its clock is read.
void ring_set_run_round(struct ring_set *set, uint64_t origin_ns, struct round *round)
{
    adopt_new(set, round);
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
    adopt_new(set, round);
    merge(set, round);

    bool is_whole = set->programs->ledger->event_count < round->most_events;
    set->programs->ledger->now_ns = last.time_ns - origin_ns;
    take_back_the_over(set, round);
    array_each (program, ended)
        if (!(*program)->ring_count && is_whole)
            programs_remove(set->programs, *program);
    array_each (number, set->deferred)
        if (set->by_number[*number])
            answer(set->by_number[*number], true);
    array_clear(set->deferred);
}

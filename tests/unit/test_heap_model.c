// The metrics of a malloc trace against a model that replays its events, and the events that cannot
// have happened.
#include <math.h>

#include "heap_fixture.h"

enum { STACKS = 3, CPUS = 2, KINDS = 3, LONGEST_STEP_NS = 200000 };

static const uint16_t block_kinds[KINDS] = {ORIGIN_MALLOC, ORIGIN_CALLOC, ORIGIN_REMAINDER};

struct block {
    struct origin origin;
    uint64_t size;
    uint64_t start_ns;
    struct origin end; // of a free
    uint64_t end_ns;   // also by its process's exit; UINT64_MAX for never
};

struct change {
    uint64_t time_ns;
    size_t block;
};

struct model {
    struct block *blocks;
    struct change *changes; // a block's start or end, in order of time
    uint64_t last_ns;
};

struct question {
    thread_id thread; // 0 for any
    bool only_cpu_1;
    bool only_calloc;
    uint64_t from_ns;
    uint64_t to_ns; // UINT64_MAX for no end
};

static void model_deinit(struct model *model)
{
    arrfree(model->blocks);
    arrfree(model->changes);
}

static void end_block(struct model *model, size_t block, struct origin end)
{
    model->blocks[block].end = end;
    model->blocks[block].end_ns = model->last_ns;
    arrput(model->changes, ((struct change){model->last_ns, block}));
}

// The process of the last thread exits on the way, and the other outlives the recording.
static void end_tool(struct fixture *fixture, struct model *model, size_t **live)
{
    struct origin exit = {.thread = FIXTURE_THREADS, .kind = ORIGIN_EXIT};
    assert_true(heap_fixture_apply(fixture, model->last_ns, heap_fixture_origin(fixture, exit), 0));
    for (size_t i = arrlenu(*live); i-- > 0;) {
        if (model->blocks[(*live)[i]].origin.thread == FIXTURE_THREADS) {
            end_block(model, (*live)[i], (struct origin){0});
            arrdelswap(*live, i);
        }
    }
}

static struct model make_trace(struct fixture *fixture, uint64_t *seed, size_t steps)
{
    heap_fixture_init(fixture, "");
    stack_id stacks[STACKS] = {fixture_stack(fixture, "a"), fixture_stack(fixture, "a;b"),
                               fixture_stack(fixture, "c")};
    struct model model = {0};
    AUTO_ARRAY size_t *live = NULL;
    for (size_t step = 0, exit_step = steps * 3 / 4; step < steps; step++) {
        model.last_ns += 1 + random_below(seed, LONGEST_STEP_NS);
        struct origin origin = {stacks[random_below(seed, STACKS)]};
        origin.thread = 1 + (thread_id)random_below(seed, FIXTURE_THREADS - (step > exit_step));
        origin.cpu = (uint16_t)random_below(seed, CPUS);
        uint64_t value;
        if (step == exit_step) {
            end_tool(fixture, &model, &live);
            continue;
        }
        // The heap grows and shrinks by turns.
        if (arrlenu(live) && random_below(seed, 10) < (step * 7 / steps % 2 ? 6U : 4U)) {
            size_t i =
                random_below(seed, 2) ? arrlenu(live) - 1 : random_below(seed, arrlenu(live));
            value = live[i];
            arrdelswap(live, i);
            thread_id owner = model.blocks[value].origin.thread;
            origin.thread = owner == FIXTURE_THREADS ? owner : 1 + origin.thread % 2;
            origin.kind = (uint16_t)(ORIGIN_FREE + random_below(seed, 3));
            end_block(&model, value, origin);
        } else {
            value = random_below(seed, 1000);
            origin.kind = block_kinds[random_below(seed, KINDS)];
            arrput(live, arrlenu(model.blocks));
            arrput(model.changes, ((struct change){model.last_ns, arrlenu(model.blocks)}));
            arrput(model.blocks, ((struct block){origin, value, model.last_ns, {0}, UINT64_MAX}));
        }
        assert_true(heap_fixture_apply(fixture, model.last_ns, heap_fixture_origin(fixture, origin),
                                       value));
    }
    return model;
}

static bool is_in_place(struct question question, struct origin origin)
{
    return (!question.thread || origin.thread == question.thread) &&
           (!question.only_cpu_1 || origin.cpu);
}

static bool is_of_kind(struct question question, const struct block *block)
{
    return !question.only_calloc || block->origin.kind == ORIGIN_CALLOC;
}

static uint64_t find_peak_ns(const struct model *model, struct question question)
{
    uint64_t live = 0, peak = 0, peak_ns = question.from_ns;
    array_each (change, model->changes) {
        const struct block *block = &model->blocks[change->block];
        if (change->time_ns >= question.to_ns)
            break;
        if (is_in_place(question, block->origin) && is_of_kind(question, block))
            live += change->time_ns == block->start_ns ? block->size : -block->size;
        if (change->time_ns <= question.from_ns || live > peak) {
            peak = live;
            peak_ns = MAXIMUM(change->time_ns, question.from_ns);
        }
    }
    return peak_ns;
}

static const char *const metrics[] = {"alloc-bytes", "allocs",     "short-lived", "leaked-bytes",
                                      "live-bytes",  "peak-bytes", "frees"};

// By metric, as listed above, and then by stack.
struct answers {
    uint64_t weights[COUNT_OF(metrics)][STACKS + 1];
};

static struct answers answer(const struct model *model, struct question question)
{
    struct answers answers = {0};
    uint64_t peak_ns = find_peak_ns(model, question);
    array_each (block, model->blocks) {
        bool passes = is_in_place(question, block->origin) && is_of_kind(question, block);
        bool is_born =
            passes && block->start_ns >= question.from_ns && block->start_ns < question.to_ns;
        bool is_new = is_born && block->origin.kind != ORIGIN_REMAINDER;
        bool is_freed = block->end.thread;
        bool is_live = question.to_ns == UINT64_MAX ? !is_freed : block->end_ns >= question.to_ns;
        uint64_t weights[] = {
            is_new * block->size,
            is_new,
            is_new && is_freed && block->end_ns - block->start_ns < 1000000,
            (is_born && !is_freed) * block->size,
            (is_born && is_live) * block->size,
            (passes && block->start_ns <= peak_ns && peak_ns < block->end_ns) * block->size,
        };
        for (size_t i = 0; i < COUNT_OF(weights); i++)
            answers.weights[i][block->origin.stack] += weights[i];
        answers.weights[COUNT_OF(weights)][block->end.stack] +=
            is_freed && block->end.kind != ORIGIN_UNSEEN_FREE &&
            is_in_place(question, block->end) && is_of_kind(question, block) &&
            block->end_ns >= question.from_ns && block->end_ns < question.to_ns;
    }
    return answers;
}

static void ask(struct fixture *fixture, const char *metric, struct question question)
{
    AUTO_BUFFER struct buffer options = {0};
    buffer_format(&options, "--metric=%s%s%s", metric, question.only_cpu_1 ? " --cpu=1" : "",
                  question.only_calloc ? " --kind=calloc" : "");
    if (question.thread)
        buffer_format(&options, " --thread=%u", FIXTURE_FIRST_TID - 1 + question.thread);
    assert_ok(fixture_query(fixture, buffer_text(&options)));
    fixture->query.from_ns = question.from_ns;
    fixture->query.to_ns = question.to_ns;
    fixture->query.has_end = question.to_ns != UINT64_MAX;
    assert_ok(analysis_reweigh(&fixture->analysis, &fixture->query));
}

// Ranges start and end on events, or just beside them.
static uint64_t random_moment(const struct model *model, uint64_t *seed)
{
    uint64_t time_ns = model->changes[random_below(seed, arrlenu(model->changes))].time_ns;
    return time_ns - 1 + random_below(seed, 3);
}

static struct question random_question(const struct model *model, uint64_t *seed)
{
    struct question question = {.to_ns = UINT64_MAX};
    question.thread =
        random_below(seed, 2) ? 1 + (thread_id)random_below(seed, FIXTURE_THREADS) : 0;
    question.only_cpu_1 = !random_below(seed, 4);
    question.only_calloc = !random_below(seed, 4);
    uint64_t a = random_moment(model, seed), b = random_moment(model, seed);
    question.from_ns = random_below(seed, 2) ? MINIMUM(a, b) : 0;
    question.to_ns = random_below(seed, 2) ? MAXIMUM(a, b) + 1 : UINT64_MAX;
    return question;
}

static void check_question(struct fixture *fixture, const struct model *model,
                           struct question question)
{
    struct answers answers = answer(model, question);
    uint64_t totals[COUNT_OF(metrics)];
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        ask(fixture, metrics[i], question);
        const struct analysis *analysis = &fixture->analysis;
        for (stack_id stack = 1; stack <= STACKS; stack++)
            assert_int_equal(analysis_self(analysis, analysis->calls->leaf[stack]),
                             answers.weights[i][stack]);
        assert_true(analysis->total <= analysis_whole(analysis));
        totals[i] = analysis->total;
    }
    static const char *const keys[] = {"alloc_bytes",  "allocs", "short_lived",
                                       "leaked_bytes", NULL,     "peak_bytes"};
    assert_ok(fixture_view(fixture, "heaps", (struct view_request){.limit = 1}));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i])
            assert_int_equal(*(const uint64_t *)table_cell(&fixture->table, 0, keys[i]), totals[i]);
}

static void check_trace(uint64_t seed, size_t steps, size_t questions)
{
    AUTO_FIXTURE struct fixture fixture;
    CLEANUP(model_deinit) struct model model = make_trace(&fixture, &seed, steps);
    check_question(&fixture, &model, (struct question){.to_ns = UINT64_MAX});
    while (questions-- > 0)
        check_question(&fixture, &model, random_question(&model, &seed));
}

TEST(metrics_agree_with_a_replay)
{
    for (uint64_t seed = 0; seed < 30; seed++)
        check_trace(seed, 4 + 5 * seed, 8);
}

// The search for a peak takes 65,536 blocks at a time.
TEST(so_they_do_where_blocks_outlive_many_others)
{
    check_trace(1, 160000, 4);
}

TEST(impossible_events_are_refused_and_change_nothing)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "10 malloc 5 stack=a\n20 malloc 7 stack=a\n30 free 0 stack=a\n"
                                "40 malloc 9 thread=3 stack=a\n50 exit 0 thread=3");
    static const struct {
        struct origin origin;
        uint64_t time_ns;
        uint64_t value;
    } events[] = {
        {{1, 1, .kind = ORIGIN_MALLOC}, 50, 1},                 // not later than the last
        {{1, 1, .kind = ORIGIN_MALLOC}, 60, UINT64_C(1) << 60}, // larger than any memory
        {{1, 1, .kind = ORIGIN_FREE}, 60, 0},                   // freed already
        {{1, 1, .kind = ORIGIN_FREE}, 60, 2},                   // of another process
        {{1, 1, .kind = ORIGIN_FREE}, 60, 3},                   // not yet allocated
        {{1, 1, HEAP_MAPPINGS, .kind = ORIGIN_FREE}, 60, 1},    // of another heap
        {{1, 3, .kind = ORIGIN_MALLOC}, 60, 1},                 // after its process's end
        {{0, 3, .kind = ORIGIN_EXIT}, 60, 0},
    };
    for (size_t i = 0; i < COUNT_OF(events); i++)
        assert_false(heap_fixture_apply(&fixture, events[i].time_ns,
                                        heap_fixture_origin(&fixture, events[i].origin),
                                        events[i].value));
    const struct heap *heap = fixture.profile.heaps;
    assert_int_equal(heap_block_count(heap), 3);
    assert_int_equal(heap->live_bytes, 7);
    assert_int_equal(heap->peak_bytes, 16);
    heap_fixture_add(&fixture, "51 free 1 thread=2 stack=a");
    assert_int_equal(heap->live_bytes, 0);
}

static bool has_chance(uint64_t *seed, double chance)
{
    return (double)(random_next(seed) >> 11) * 0x1p-53 < chance;
}

// Weights just over 1 are where plain rounding would be biased.
TEST(estimates_are_unbiased_for_small_and_large_blocks)
{
    enum { SAMPLE_BYTES = 512, ALLOCATIONS = 200000 };
    static const uint64_t sizes[] = {0, 24, 700, 100000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        AUTO_FIXTURE struct fixture fixture;
        heap_fixture_init(&fixture, "");
        fixture.profile.heaps->sample_bytes = SAMPLE_BYTES;
        origin_id origin =
            heap_fixture_origin(&fixture, (struct origin){fixture_stack(&fixture, "a"), 1});
        double chance = 1 - exp(-((double)sizes[i] + 1) / SAMPLE_BYTES);
        for (uint64_t time_ns = 1, seed = i; time_ns <= ALLOCATIONS; time_ns++)
            if (has_chance(&seed, chance))
                assert_true(heap_fixture_apply(&fixture, time_ns, origin, sizes[i]));
        // Four standard errors, and the rounding.
        uint64_t margin = (uint64_t)(4 * sqrt(ALLOCATIONS * (1 - chance) / chance)) + 100;
        assert_ok(fixture_query(&fixture, "--metric=allocs"));
        assert_in_range(fixture.analysis.total, ALLOCATIONS - margin, ALLOCATIONS + margin);
        assert_ok(fixture_query(&fixture, "--metric=alloc-bytes"));
        assert_in_range(fixture.analysis.total, (ALLOCATIONS - margin) * sizes[i],
                        (ALLOCATIONS + margin) * sizes[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metrics_agree_with_a_replay),
        cmocka_unit_test(so_they_do_where_blocks_outlive_many_others),
        cmocka_unit_test(impossible_events_are_refused_and_change_nothing),
        cmocka_unit_test(estimates_are_unbiased_for_small_and_large_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

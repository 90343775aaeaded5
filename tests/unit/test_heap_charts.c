// The charts of a heap, against a model that replays each event.
#include "heap_fixture.h"
#include "query/heap_chart.h"
#include "query/heap_order.h"

enum { EVENTS = 24000, SITES = 4, SEEDS = 4, ROUNDS = 12 };

// Each ends in a function of its own, but for the last, whose leaf is charged by one of the
// queries.
static const char *const stacks[SITES + 1] = {"main;a", "main;a;b", "main;a;b;b;b;c", "d",
                                              "main;a;b;wrap"};
static const uint32_t depths[SITES + 1] = {2, 3, 6, 1, 4};

static const struct choice {
    const char *options;
    unsigned threads; // as bits
    unsigned stacks;
    uint64_t from_ns;
} choices[] = {
    {"--charge=wrap", 0xe, 0x1f},
    {"--charge=wrap --thread=102", 0x4, 0x1f},
    {"--charge=wrap --focus=main --process=app --from=30us", 0x6, 0x17, 30000},
};

struct block {
    uint64_t time_ns;
    uint64_t size;
    unsigned stack;
    thread_id thread;
    bool is_new;
};

struct change {
    uint64_t time_ns;
    size_t block;
    bool is_end;
};

struct model {
    struct fixture fixture;
    struct block *blocks;
    struct change *changes;
    const struct choice *choice;
};

static void model_deinit(struct model *model)
{
    fixture_deinit(&model->fixture);
    arrfree(model->blocks);
    arrfree(model->changes);
}

static void apply(struct model *model, uint64_t time_ns, struct block block, unsigned kind,
                  uint64_t value)
{
    stack_id stack = kind == ORIGIN_EXIT ? 0 : fixture_stack(&model->fixture, stacks[block.stack]);
    origin_id origin = heap_fixture_origin(
        &model->fixture, (struct origin){stack, block.thread, .kind = (uint16_t)kind});
    assert_true(heap_fixture_apply(&model->fixture, time_ns, origin, value));
}

static void end_tool(struct model *model, uint64_t time_ns, size_t **live)
{
    apply(model, time_ns, (struct block){.thread = 3}, ORIGIN_EXIT, 0);
    for (size_t i = arrlenu(*live); i-- > 0;) {
        if (model->blocks[(*live)[i]].thread != 3)
            continue;
        arrput(model->changes, ((struct change){time_ns, (*live)[i], true}));
        arrdel(*live, i);
    }
}

// Most blocks die young, a few are huge, and the process `tool` ends half way.
static void model_init(struct model *model, uint64_t seed)
{
    *model = (struct model){0};
    heap_fixture_init(&model->fixture, "");
    model->fixture.profile.heaps->sample_bytes = seed % 2 ? 300 : 0;
    AUTO_ARRAY size_t *live = NULL;
    uint64_t time_ns = 0;
    for (size_t event = 0; event < EVENTS; event++) {
        time_ns += 1 + random_below(&seed, random_below(&seed, 500) ? 5 : 5000);
        if (event == EVENTS / 2) {
            end_tool(model, time_ns, &live);
        } else if (arrlenu(live) && random_below(&seed, 100) < 47) {
            size_t place =
                random_below(&seed, 4) ? arrlenu(live) - 1 : random_below(&seed, arrlenu(live));
            apply(model, time_ns, model->blocks[live[place]], ORIGIN_FREE, live[place]);
            arrput(model->changes, ((struct change){time_ns, live[place], true}));
            arrdel(live, place);
        } else {
            struct block block = {time_ns,
                                  random_below(&seed, random_below(&seed, 99) ? 99 : 99999)};
            block.stack = (unsigned)random_below(&seed, COUNT_OF(stacks));
            block.thread = (thread_id)(1 + random_below(&seed, event < EVENTS / 2 ? 3 : 2));
            block.is_new = random_below(&seed, 20);
            apply(model, time_ns, block, block.is_new ? ORIGIN_MALLOC : ORIGIN_REMAINDER,
                  block.size);
            arrput(live, arrlenu(model->blocks));
            arrput(model->changes, ((struct change){time_ns, arrlenu(model->blocks)}));
            arrput(model->blocks, block);
        }
    }
}

static bool passes(const struct model *model, const struct block *block)
{
    return model->choice->threads >> block->thread & model->choice->stacks >> block->stack & 1;
}

static uint32_t depth_of(const struct block *block)
{
    return depths[block->stack] - (block->stack == SITES);
}

static size_t layer_of(const struct model *model, const struct heap_sites *sites,
                       const uint32_t *ranked, const struct block *block)
{
    const struct profile_index *index = &model->fixture.index;
    size_t layer = 0;
    for (; layer < arrlenu(ranked); layer++) {
        function_id function = index->lines[sites->found.rows[ranked[layer] - 1].line].function;
        if (*index->function_names[function] == "abcdb"[block->stack])
            break;
    }
    return layer;
}

struct moment {
    uint64_t time_ns;
    uint64_t total;
    uint64_t layers[SITES + 1];
};

// Enters all changes of the next one's time.
static void replay(const struct model *model, const struct heap_sites *sites,
                   const uint32_t *ranked, size_t *next, struct moment *now)
{
    now->time_ns = model->changes[*next].time_ns;
    for (; *next < arrlenu(model->changes) && model->changes[*next].time_ns == now->time_ns;
         ++*next) {
        const struct block *block = &model->blocks[model->changes[*next].block];
        uint64_t bytes = passes(model, block) ? heap_estimate_bytes(sites->heap, block->size) : 0;
        bytes = model->changes[*next].is_end ? -bytes : bytes;
        now->total += bytes;
        now->layers[layer_of(model, sites, ranked, block)] += bytes;
    }
}

static void check_chart(const struct model *model, const struct heap_sites *sites, uint64_t *seed)
{
    uint64_t end_ns = arrlast(model->changes).time_ns;
    struct heap_chart_request request = {random_below(seed, end_ns) * random_below(seed, 2)};
    request.bins = 1 + random_below(seed, 200);
    request.bin_ns = 1 + random_below(seed, random_below(seed, 4) ? 2 * end_ns / request.bins : 4);
    request.most_sites = random_below(seed, SITES + 1);
    request.slab_rows = random_below(seed, 3) ? 50 + random_below(seed, 5000) : 0;
    CLEANUP(heap_chart_deinit) struct heap_chart chart = heap_chart_make(sites, &request);
    assert_true(arrlenu(chart.sites) <= request.most_sites);
    size_t layers = arrlenu(chart.sites) + 1, next = 0, count = arrlenu(model->changes), top = 0;
    struct moment now = {0};
    uint64_t top_bytes = 0;
    for (size_t bin = 0; bin < request.bins; bin++) {
        uint64_t start_ns = request.start_ns + bin * request.bin_ns;
        while (next < count && model->changes[next].time_ns <= start_ns)
            replay(model, sites, chart.sites, &next, &now);
        now.time_ns = start_ns;
        struct moment highest = now;
        while (next < count && model->changes[next].time_ns < start_ns + request.bin_ns) {
            replay(model, sites, chart.sites, &next, &now);
            highest = now.total > highest.total ? now : highest;
        }
        assert_int_equal(chart.moments_ns[bin], highest.time_ns);
        assert_memory_equal(chart.bytes + bin * layers, highest.layers, layers * sizeof(uint64_t));
        top = highest.total > top_bytes ? bin : top;
        top_bytes = MAXIMUM(top_bytes, highest.total);
    }
    assert_int_equal(chart.top, top);
}

// `rows` are those of one column. Returns the cell after its own.
static size_t check_column(const struct model *model, const struct heap_sites *sites,
                           const struct depth_chart *chart, uint32_t column, size_t cell,
                           const size_t *rows, size_t count)
{
    uint64_t bytes = 0;
    for (uint32_t level = 0; level * chart->level_depths < chart->deepest; level++) {
        uint64_t layers[SITES + 1] = {0}, all = 0;
        uint32_t deepest = 0;
        for (size_t i = 0; i < count; i++) {
            const struct block *block = &model->blocks[rows[i]];
            if ((depth_of(block) - 1) / chart->level_depths != level)
                continue;
            layers[layer_of(model, sites, chart->sites, block)]++;
            all++;
            bytes += block->size;
            deepest = MAXIMUM(deepest, depth_of(block));
        }
        if (!all)
            continue;
        struct depth_cell found = chart->cells[cell++];
        assert_int_equal(found.column, column);
        assert_int_equal(found.depth, deepest);
        assert_int_equal(found.count, all);
        for (size_t layer = 0; layer <= SITES; layer++)
            assert_true(layers[found.layer] >= layers[layer]);
    }
    assert_int_equal(chart->columns[column].time_ns, model->blocks[*rows].time_ns);
    assert_int_equal(chart->columns[column].bytes, bytes);
    return cell;
}

static void check_depths(const struct model *model, const struct heap_order *order,
                         const size_t *rows, uint64_t *seed)
{
    struct depth_request request = {random_below(seed, order->count)};
    request.step = 1 + random_below(seed, random_below(seed, 2) ? 2 : 300);
    request.columns = random_below(seed, 100);
    request.most_levels = 1 + random_below(seed, 8);
    request.most_sites = random_below(seed, SITES + 1);
    CLEANUP(depth_chart_deinit) struct depth_chart chart = heap_order_chart(order, &request);
    size_t end = MINIMUM(order->count, request.first + request.columns * request.step), cell = 0;
    uint32_t column = 0;
    for (size_t first = request.first; first < end; first += request.step)
        cell = check_column(model, order->sites, &chart, column++, cell, rows + first,
                            MINIMUM(request.step, end - first));
    assert_int_equal(arrlenu(chart.columns), column);
    assert_int_equal(arrlenu(chart.cells), cell);
    uint64_t counts[SITES + 1] = {0};
    for (size_t number = request.first; number < end; number++)
        counts[layer_of(model, order->sites, chart.sites, &model->blocks[rows[number]])]++;
    assert_memory_equal(chart.counts, counts, (arrlenu(chart.sites) + 1) * sizeof *counts);
    for (size_t layer = 1; layer < arrlenu(chart.sites); layer++)
        assert_true(counts[layer - 1] >= counts[layer]);
}

static void check_order(const struct model *model, const struct heap_sites *sites, uint64_t *seed)
{
    CLEANUP(heap_order_deinit) struct heap_order order;
    heap_order_init(&order, sites);
    AUTO_ARRAY size_t *rows = NULL;
    for (size_t row = 0; row < arrlenu(model->blocks); row++) {
        const struct block *block = &model->blocks[row];
        bool counts =
            block->is_new && passes(model, block) && block->time_ns >= model->choice->from_ns;
        uint64_t number = arrlenu(rows);
        if (row % 7 == 0)
            assert_int_equal(heap_order_number(&order, row, &number), counts);
        assert_int_equal(number, arrlenu(rows));
        if (counts)
            arrput(rows, row);
    }
    assert_int_equal(order.count, arrlenu(rows));
    for (int round = 0; rows && round < ROUNDS; round++) {
        size_t first = random_below(seed, order.count), deepest = first;
        for (size_t number = first; number < MINIMUM(first + 5, order.count); number++)
            if (depth_of(&model->blocks[rows[number]]) > depth_of(&model->blocks[rows[deepest]]))
                deepest = number;
        assert_int_equal(heap_order_pick(&order, first, 5, 99), rows[deepest]);
        check_depths(model, &order, rows, seed);
    }
}

TEST(both_charts_agree_with_the_model)
{
    for (uint64_t start = 0; start < SEEDS; start++) {
        uint64_t seed = start;
        CLEANUP(model_deinit) struct model model;
        model_init(&model, seed);
        for (model.choice = choices; model.choice < choices + COUNT_OF(choices); model.choice++) {
            assert_ok(fixture_query(&model.fixture, model.choice->options));
            CLEANUP(heap_sites_deinit) struct heap_sites sites;
            assert_ok(heap_sites_init(&sites, &model.fixture.analysis));
            for (int round = 0; round < ROUNDS; round++)
                check_chart(&model, &sites, &seed);
            check_order(&model, &sites, &seed);
        }
    }
}

TEST(a_spike_of_a_nanosecond_shows_and_has_a_layer)
{
    AUTO_FIXTURE struct fixture fixture;
    heap_fixture_init(&fixture, "10 malloc 100 stack=main;steady\n"
                                "20 malloc 5 stack=main;slight\n"
                                "1500000 malloc 900 stack=main;brief;xmalloc\n"
                                "1500001 free 2 stack=main");
    assert_ok(fixture_query(&fixture, ""));
    CLEANUP(heap_sites_deinit) struct heap_sites sites;
    assert_ok(heap_sites_init(&sites, &fixture.analysis));
    CLEANUP(heap_chart_deinit)
    struct heap_chart chart =
        heap_chart_make(&sites, &(struct heap_chart_request){0, 1000000, 3, 2});
    const uint64_t expected[] = {0, 100, 5, 900, 100, 5, 0, 100, 5};
    assert_memory_equal(chart.bytes, expected, sizeof expected);
    assert_int_equal(chart.moments_ns[chart.top], 1500000);
    assert_int_equal(fixture.index.lines[sites.found.rows[chart.sites[0] - 1].line].function,
                     fixture_function(&fixture, "brief"));
    AUTO_FREE uint64_t *weights = heap_sites_weigh(&sites, &fixture.analysis);
    assert_int_equal(weights[chart.sites[0]], 900);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_charts_agree_with_the_model),
        cmocka_unit_test(a_spike_of_a_nanosecond_shows_and_has_a_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

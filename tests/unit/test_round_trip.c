// Export, then read: the same stacks and weights must come back, in each format that has both.
#include <inttypes.h>

#include "base/text.h"
#include "fixture.h"
#include "formats/exports/export.h"
#include "formats/input/importer.h"

enum { SEEDS = 60, MOST_SAMPLES = 40, MOST_DEPTH = 12, DEEP = 3000 };

struct round_trip {
    const struct export_format *format;
    unsigned weight_bits; // the most that one sample's weight may have
    bool keeps_kernel;    // it tells which functions are the kernel's
    // Changes a printable name, in place, as the format must. May be NULL.
    void (*respell)(char *name);
};

static void replace_semicolons(char *name)
{
    while ((name = strchr(name, ';')))
        *name = ':';
}

static const struct round_trip round_trips[] = {
    {&chrome_export, 57, .keeps_kernel = true},
    {&folded_export, 57, .keeps_kernel = true, .respell = replace_semicolons},
    {&pprof_export, 57, .keeps_kernel = true},
};

static const char *const awkward_names[] = {
    "main",
    "solve",
    "a;b",
    "say \"hi\"",
    "it's",
    "=SUM(A1:A9)+1",
    "</script><b>&amp;",
    "std::map<int, char>::operator[]",
    "(anonymous namespace)::run",
    "(1) not an alias",
    "back\\slash",
    "tab\there",
    "line\nbreak",
    "\x1b[31mred",
    "broken\xff\xfe",
    "größe 大小 🐟",
    "worker 12",
    "0x1234",
};

static const char *const kernel_names[] = {"do_syscall_64", "copy;user"};

static void append_name(const struct round_trip *trip, const char *name, bool is_kernel,
                        struct buffer *text)
{
    size_t start = text->size;
    text_append_printable(text, name);
    if (trip->respell)
        trip->respell(buffer_text(text) + start);
    buffer_append_string(text, is_kernel && trip->keeps_kernel ? " in the kernel\t" : "\t");
}

// The weight of each distinct stack, by its text.
struct ledger {
    struct intern_table stacks;
    uint64_t *weights;
};

static void ledger_add(struct ledger *ledger, struct buffer *stack, uint64_t weight)
{
    uint32_t id = intern_string(&ledger->stacks, buffer_text(stack));
    while (arrlenu(ledger->weights) <= id)
        arrput(ledger->weights, 0);
    ledger->weights[id] += weight;
}

// Sorted lines, for free(). It empties the ledger.
static char *ledger_close(struct ledger *ledger)
{
    AUTO_BUFFER struct buffer text = {0};
    for (uint32_t id = 1; id < arrlenu(ledger->weights); id++)
        buffer_format(&text, "%s%" PRIu64 "\n", intern_text(&ledger->stacks, id),
                      ledger->weights[id]);
    intern_deinit(&ledger->stacks);
    arrfree(ledger->weights);
    return sort_lines(buffer_text(&text));
}

static stack_id random_stack(const struct round_trip *trip, uint64_t *seed, size_t depth,
                             struct importer *importer, struct buffer *text)
{
    AUTO_ARRAY frame_id *frames = NULL;
    if (!random_below(seed, 6)) {
        arrput(frames, FRAME_TRUNCATED);
        append_name(trip, "[truncated]", false, text);
    }
    // With few names, stacks recur and share their roots.
    size_t choice = random_below(seed, 2) ? 3 : COUNT_OF(awkward_names);
    size_t kernel_depth = random_below(seed, 3) ? 0 : 1 + random_below(seed, 3);
    for (size_t i = 0; i < depth + kernel_depth; i++) {
        bool is_kernel = i >= depth;
        const char *name = is_kernel ? kernel_names[random_below(seed, COUNT_OF(kernel_names))]
                                     : awkward_names[random_below(seed, choice)];
        module_id module = importer_module(
            importer, bytes_of_string(is_kernel ? "" : "/nonexistent/app"), is_kernel);
        frame_id frame = importer_named_frame(importer, module, bytes_of_string(name));
        arrput(frames, frame);
        append_name(trip, name, is_kernel, text);
    }
    return importer_stack(importer, frames, arrlenu(frames));
}

// Returns the stacks and weights that it put in, for free().
static char *make_profile(const struct round_trip *trip, uint64_t seed, struct profile *profile)
{
    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, (struct bytes){0}, "test");
    struct foreign_file file = {"test", .options = &(struct open_options){0}, .input = &input};
    profile_init(profile);
    CLEANUP(importer_deinit) struct importer importer = importer_make(&file, profile);
    size_t metric =
        importer_metric(&importer, bytes_of_string("cycles"), COUNTING_EVENTS, COUNTING_SAMPLED);
    struct ledger ledger = {0};
    bool is_deep = seed == 0;
    size_t count = 2 + random_below(&seed, MOST_SAMPLES - 1);
    for (size_t i = 0; i < count; i++) {
        AUTO_BUFFER struct buffer text = {0};
        size_t depth = is_deep && i == 0 ? DEEP : 1 + random_below(&seed, MOST_DEPTH);
        uint32_t tid = 101 + (uint32_t)random_below(&seed, 3);
        struct imported_sample sample = {
            .time_ns = (i + 1) * FIXTURE_PERIOD_NS,
            .stack = random_stack(trip, &seed, depth, &importer, &text),
            .thread = importer_thread(&importer, 101, tid),
            .weight = random_next(&seed) >> (64 - trip->weight_bits),
        };
        sample.weight >>= random_below(&seed, 64);
        sample.weight += !sample.weight;
        assert_true(importer_add_sample(&importer, metric, sample));
        ledger_add(&ledger, &text, sample.weight);
    }
    assert_ok(importer_finish(&importer, "test"));
    return ledger_close(&ledger);
}

// The stacks and weights of the default metric, for free().
static char *list_stacks(const struct round_trip *trip, struct fixture *fixture)
{
    assert_ok(fixture_query(fixture, ""));
    const struct analysis *analysis = &fixture->analysis;
    struct ledger ledger = {0};
    AUTO_ARRAY function_id *path = NULL;
    for (call_id leaf = 1; leaf < analysis->calls->count; leaf++) {
        if (!analysis_self(analysis, leaf))
            continue;
        for (call_id call = leaf; call; call = analysis->calls->parent[call])
            arrput(path, analysis_function(analysis, call));
        AUTO_BUFFER struct buffer text = {0};
        while (arrlenu(path)) {
            function_id function = arrpop(path);
            append_name(trip, fixture->index.function_names[function],
                        index_module_of(&fixture->index, function)->kind == MODULE_KERNEL, &text);
        }
        ledger_add(&ledger, &text, analysis_self(analysis, leaf));
    }
    return ledger_close(&ledger);
}

static void check(const struct round_trip *trip, uint64_t seed)
{
    AUTO_FIXTURE struct fixture before = {0};
    AUTO_FREE char *expected = make_profile(trip, seed, &before.profile);
    assert_ok(fixture_query(&before, ""));
    AUTO_FREE char *data = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);
    assert_ok(trip->format->write(&before.analysis, &(struct export_options){0}, out));
    assert_int_equal(fclose(out), 0);

    AUTO_FIXTURE struct fixture after = {0};
    profile_init(&after.profile);
    assert_ok(foreign_read_bytes((struct bytes){(uint8_t *)data, size}, "test", &after.profile));
    AUTO_FREE char *found = list_stacks(trip, &after);
    size_t line = 0;
    for (size_t i = 0; found[i] && found[i] == expected[i]; i++)
        line = found[i] == '\n' ? i + 1 : line;
    if (strcmp(found, expected) != 0)
        fail_msg("%s, seed %" PRIu64 ", gives\n%.300s\nin place of\n%.300s", trip->format->name,
                 seed, found + line, expected + line);
    assert_null(after.profile.damage);
    array_each (remark, after.profile.remarks)
        assert_string_not_equal(remark->id, "unreadable");
}

TEST(what_was_exported_is_read_back)
{
    for (size_t i = 0; i < COUNT_OF(round_trips); i++)
        for (uint64_t seed = 0; seed < SEEDS; seed++)
            check(&round_trips[i], seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_was_exported_is_read_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

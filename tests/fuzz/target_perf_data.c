#include "capture/perf/registers.h"
#include "examine.h"
#include "formats/foreign.h"
#include "mutate.h"
#include "perf_fixture.h"
#include "specimen.h"

#define KERNEL UINT64_C(0xffffffff81000000)
#define PUT(fixture, ...) \
    put(fixture, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

static void run(struct bytes input)
{
    examine_as(&perf_data_format, input, &specimen_get()->options);
}

static void put(struct perf_fixture *fixture, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        perf_put(fixture, words[i], 8);
}

// These write what a sample has after its usual fields.

static void put_chain(struct perf_fixture *fixture, struct specimen_call call)
{
    PUT(fixture, 5, PERF_CONTEXT_KERNEL, KERNEL + 64, PERF_CONTEXT_USER, call.callee,
        call.return_address);
}

static void put_group(struct perf_fixture *fixture, struct specimen_call call)
{
    PUT(fixture, 2, 999, call.return_address, 1, call.callee, 2);
}

static void put_branches(struct perf_fixture *fixture, struct specimen_call call)
{
    enum { CALL_BYTES = 5, CYCLES_SHIFT = 4 };
    PUT(fixture, 2, call.callee + 1, call.return_address, 9 << CYCLES_SHIFT,
        call.return_address - CALL_BYTES, call.callee, 3 << CYCLES_SHIFT);
}

static void put_stack_copy(struct perf_fixture *fixture, struct specimen_call call)
{
    PUT(fixture, PERF_SAMPLE_REGS_ABI_64);
    for (int i = 0; i < __builtin_popcountll(perf_register_mask()); i++)
        PUT(fixture, call.callee);
    PUT(fixture, 24, call.return_address, 0, call.return_address, 24);
}

static const struct kind {
    uint64_t fields;
    void (*put)(struct perf_fixture *fixture, struct specimen_call call);
    uint64_t branch_type;
} kinds[] = {
    {PERF_SAMPLE_CALLCHAIN, put_chain},
    {PERF_SAMPLE_READ, put_group},
    {PERF_SAMPLE_BRANCH_STACK, put_branches, PERF_SAMPLE_BRANCH_ANY},
    {PERF_SAMPLE_BRANCH_STACK, put_branches, PERF_SAMPLE_BRANCH_CALL_STACK},
    {PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER, put_stack_copy},
};

static void add_seed(const struct kind *kind, unsigned form)
{
    const struct specimen *specimen = specimen_get();
    CLEANUP(perf_fixture_deinit) struct perf_fixture fixture = {form};
    for (int i = 0; i < 2; i++) {
        struct perf_event_attr *event = perf_add_event(&fixture, "cycles:pp", kind->fields);
        event->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED;
        event->branch_sample_type = kind->branch_type;
        event->sample_regs_user = perf_register_mask();
    }
    const struct image *image = specimen->image;
    perf_add_map(&fixture, 0, 0, KERNEL, 0x1000, "[kernel.kallsyms]_text", NULL);
    perf_add_exec(&fixture, 1, 10, "specimen");
    perf_add_map(&fixture, 1, 20, specimen->code->address - specimen->code->file_offset,
                 image->size, "/specimen", &image->build_id);
    perf_add_map(&fixture, 1, 21, 0x1000, 0x1000, "//anon", NULL);
    perf_add_fork(&fixture, 2, 30, 1);
    perf_add_round_end(&fixture);
    for (uint32_t i = 0; i < MINIMUM(arrlenu(specimen->calls), 4U); i++) {
        struct specimen_call call = specimen->calls[i];
        perf_begin_sample(&fixture, (struct fixture_sample){0, 1 + i % 2, 100 - i, 7, call.callee});
        kind->put(&fixture, call);
        perf_end(&fixture);
    }
    perf_begin(&fixture, PERF_RECORD_LOST, 0);
    PUT(&fixture, 1, 5);
    perf_end_with_identity(&fixture, 1, 200, 0);
    perf_finish(&fixture);
    fuzz_add_seed(buffer_bytes(&fixture.file));
}

static void make_seeds(void)
{
    static const unsigned forms[] = {0, PERF_FORM_PIPE, PERF_FORM_SWAPPED, PERF_FORM_COMPRESSED};
    for (size_t i = 0; i < COUNT_OF(kinds) * COUNT_OF(forms); i++)
        add_seed(&kinds[i / COUNT_OF(forms)], forms[i % COUNT_OF(forms)]);
}

const struct fuzz_target fuzz_perf_data = {run, make_seeds, NULL, 8192, 200, mutate_word};

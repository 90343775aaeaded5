#include <sys/gmon_out.h>

#include "examine.h"
#include "formats/foreign.h"
#include "mutate.h"
#include "specimen.h"

static void run(struct bytes input)
{
    examine_as(&gmon_format, input, &specimen_get()->options);
}

static void put(struct buffer *file, uint64_t value, size_t size)
{
    buffer_append(file, &value, size);
}

static void put_histogram(struct buffer *file, const struct image_section *code, uint64_t bins)
{
    put(file, GMON_TAG_TIME_HIST, 1);
    put(file, code->address, 8);
    put(file, code->address + code->size, 8);
    put(file, bins, 4);
    put(file, 100, 4);
    buffer_append(file, "seconds\0\0\0\0\0\0\0\0s", 16);
    for (uint64_t bin = 0; bin < bins; bin++)
        put(file, bin % 5, 2);
}

// An arc ends after the callee's call of mcount. Any call passes for that.
static void put_arcs(struct buffer *file, const struct specimen_call *calls)
{
    for (size_t count = arrlenu(calls), i = 0; i < 2 * count; i++) {
        put(file, GMON_TAG_CG_ARC, 1);
        put(file, calls[i / 2].return_address, 8);
        put(file, calls[(i / 2 + 1 + i % 2) % count].return_address, 8);
        put(file, 1 + i * i, 4);
    }
}

static void make_seeds(void)
{
    const struct specimen *specimen = specimen_get();
    for (uint64_t bins = 0; bins <= 64; bins += 32) {
        AUTO_BUFFER struct buffer file = {0};
        buffer_append(&file, &(struct gmon_hdr){GMON_MAGIC, {GMON_VERSION}},
                      sizeof(struct gmon_hdr));
        if (bins)
            put_histogram(&file, specimen->code, bins);
        put_arcs(&file, specimen->calls);
        fuzz_add_seed(buffer_bytes(&file));
    }
}

const struct fuzz_target fuzz_gmon = {run, make_seeds, NULL, 1024, 100, mutate_word};

#include "examine.h"
#include "exported_seeds.h"
#include "formats/foreign.h"
#include "formats/pprof/schema.h"
#include "formats/pprof/wire.h"
#include "mutate.h"
#include "specimen.h"

// The values are those of the fields from 1 on.
#define PUT(file, field, ...) \
    put(file, field, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})))

enum { SPACE = 1, KILOBYTES, PROGRAM, BUILD_ID, MANGLED, DROPPED, KEPT };

static void run(struct bytes input)
{
    examine_as(&pprof_format, input, &specimen_get()->options);
}

static void put(struct buffer *file, unsigned field, const uint64_t *values, size_t count)
{
    AUTO_BUFFER struct buffer message = {0};
    for (size_t i = 0; i < count; i++)
        wire_put_number(&message, (unsigned)i + 1, values[i]);
    wire_put_part(file, field, &message);
}

// Most of its locations have an address and no name, as those of gperftools.
static void add_unnamed(void)
{
    const struct specimen *specimen = specimen_get();
    const struct image_section *code = specimen->code;
    AUTO_BUFFER struct buffer file = {0}, part = {0};
    PUT(&file, PPROF_SAMPLE_TYPE, SPACE, KILOBYTES);
    PUT(&file, PPROF_MAPPING, 1, code->address, code->address + code->size, code->file_offset,
        PROGRAM, BUILD_ID);
    for (uint64_t id = 1; id <= arrlenu(specimen->calls); id++) {
        PUT(&file, PPROF_LOCATION, id, 1, specimen->calls[id - 1].return_address);
        wire_put_number(&part, PPROF_SAMPLE_LOCATION, 99 * (id % 2));
        wire_put_number(&part, PPROF_SAMPLE_LOCATION, id);
        wire_put_number(&part, PPROF_SAMPLE_VALUE, id);
        wire_put_part(&file, PPROF_SAMPLE, &part);
    }
    wire_put_number(&part, PPROF_LOCATION_ID, 99);
    PUT(&part, PPROF_LOCATION_LINE, 1, 7);
    wire_put_part(&file, PPROF_LOCATION, &part);
    PUT(&file, PPROF_FUNCTION, 1, 0, MANGLED, PROGRAM);
    wire_put_number(&file, PPROF_DROP_FRAMES, DROPPED);
    wire_put_number(&file, PPROF_KEEP_FRAMES, KEPT);
    static const char *const strings[] = {"",
                                          "space",
                                          "kilobytes",
                                          "specimen",
                                          "5eed5eed",
                                          "_ZN3geo4areaEi",
                                          "(__)?malloc|geo::.*|a\\.b",
                                          "relax|(a|b)c"};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        wire_put_bytes(&file, PPROF_STRING, bytes_of_string(strings[i]));
    fuzz_add_seed(buffer_bytes(&file));
}

static void make_seeds(void)
{
    add_unnamed();
    exported_seeds_add(&pprof_export);
}

static const char *const words[] = {"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
                                    "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", NULL};

const struct fuzz_target fuzz_pprof = {run, make_seeds, words, 2048, 200, mutate_message};

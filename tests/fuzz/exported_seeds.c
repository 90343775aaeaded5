#include "exported_seeds.h"

#include "formats/input/input.h"
#include "fuzz.h"
#include "zone_fixture.h"

static void add_export(const struct export_format *format, struct fixture *fixture)
{
    assert_ok(fixture_query(fixture, ""));
    AUTO_ARRAY char **remarks = NULL;
    arrput(remarks, "Some were lost.");
    AUTO_FREE char *file = NULL;
    size_t size;
    FILE *out = memory_require(open_memstream(&file, &size));
    assert_ok(format->write(&fixture->analysis, &(struct export_options){.remarks = remarks}, out));
    fclose(out);
    CLEANUP(input_deinit) struct input_stream input;
    input_init_bytes(&input, (struct bytes){(const uint8_t *)file, size}, "seed");
    input_undo_gzip(&input);
    fuzz_add_seed(input_all(&input));
}

void exported_seeds_add(const struct export_format *format)
{
    AUTO_FIXTURE struct fixture samples, trace, heap;
    fixture_init(&samples, "main:3;solve:12>dot:5 2\n[truncated];[kernel]!copy 1 thread=3");
    zone_fixture_add(&samples, "10 begin a, 20 begin b, 25 value v is=2.5, 30 end b, 40 frame -, "
                               "50 frame -");
    add_export(format, &samples);
    trace_init(&trace, "run 0 30 -\nsyscall 10 25 read value=-2 stack=main;load");
    add_export(format, &trace);
    heap_fixture_init(&heap, "10 calloc 64 stack=main;load\n20 malloc 8 stack=main");
    add_export(format, &heap);
}

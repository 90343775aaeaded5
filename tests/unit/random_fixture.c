#include "random_fixture.h"

void make_samples(struct fixture *fixture, uint64_t seed)
{
    AUTO_FREE char *stacks = fixture_random_stacks(seed);
    fixture_init(fixture, stacks);
}

void make_counted(struct fixture *fixture, uint64_t seed)
{
    make_samples(fixture, seed);
    struct profile *profile = &fixture->profile;
    size_t id = profile_add_counted(profile, "cycles", (struct counting){.lost = 1});
    for (size_t row = 0; row < series_count(profile->series); row += 2) {
        struct span_row sample = series_row(profile->series, row);
        series_add_weighted(&profile->series[id], sample.time_ns, sample.stack, sample.thread, 0,
                            1 + random_below(&seed, 1000));
    }
}

void make_trace(struct fixture *fixture, uint64_t seed)
{
    AUTO_FREE char *events = trace_random(seed);
    trace_init(fixture, events);
}

// Some runs end with their process, and some leave it running.
void make_heap(struct fixture *fixture, uint64_t seed)
{
    AUTO_BUFFER struct buffer text = {0};
    size_t time_ns = 10;
    for (size_t block = 0, count = 1 + random_below(&seed, 12); block < count; block++) {
        buffer_format(&text, "%zu malloc %zu stack=main;%c\n", time_ns++,
                      1 + random_below(&seed, 999), "abc"[block % 3]);
        if (random_below(&seed, 2))
            buffer_format(&text, "%zu free %zu stack=main;drop\n", time_ns++, block);
    }
    heap_fixture_init(fixture, buffer_text(&text));
    if (random_below(&seed, 2)) {
        origin_id end = heap_fixture_origin(fixture, (struct origin){0, 1, .kind = ORIGIN_EXIT});
        assert_true(heap_fixture_apply(fixture, time_ns, end, 0));
    }
}

// Some zones are never ended.
void make_zones(struct fixture *fixture, uint64_t seed)
{
    make_samples(fixture, seed);
    size_t time_ns = 0;
    for (size_t left = 1 + random_below(&seed, 8); left > 0; left--) {
        char name = "xyz"[random_below(&seed, 3)];
        size_t start_ns = time_ns += 1 + random_below(&seed, 900000);
        time_ns += 1 + random_below(&seed, 900000);
        AUTO_FREE char *marks =
            memory_format("%zu begin %c, %zu %s %c, %zu frame -", start_ns, name, time_ns,
                          left == 1 && seed % 2 ? "begin" : "end", name, time_ns + 1);
        zone_fixture_add(fixture, marks);
        time_ns++;
    }
}

#include "heap_fixture.h"

#include "base/suggest.h"

static const char *const kinds[ORIGIN_KIND_COUNT] = {
    "malloc",    "calloc", "realloc", "aligned",     "new",  "pool", "mmap",    "brk",
    "remainder", "free",   "resized", "unseen_free", "exit", "exec", "trimmed",
};

origin_id heap_fixture_origin(struct fixture *fixture, struct origin origin)
{
    arrput(fixture->profile.origins, origin);
    return (origin_id)arrlenu(fixture->profile.origins) - 1;
}

bool heap_fixture_apply(struct fixture *fixture, uint64_t time_ns, origin_id origin, uint64_t value)
{
    struct profile *profile = &fixture->profile;
    unsigned kind = profile->origins[origin].kind;
    if (!origin_makes_block(kind) && !origin_ends_process(kind))
        value = heap_block_count(&profile->heaps[profile->origins[origin].heap]) - 1 - value;
    struct heap_event event = {time_ns, value, origin};
    if (!heap_apply(profile, &event))
        return false;
    arrput(profile->heap_events, event);
    profile->run.elapsed_ns = profile->run.recorded_ns = time_ns;
    return true;
}

static void add_line(struct fixture *fixture, char *line)
{
    uint64_t time_ns = strtoull(strsep(&line, " "), NULL, 10);
    size_t kind;
    assert_ok(
        suggest_choose("kind", strsep(&line, " "), kinds, COUNT_OF(kinds), sizeof *kinds, &kind));
    const char *stack = strstr(line, "stack=");
    struct origin origin = {stack ? fixture_stack(fixture, stack + strlen("stack=")) : 0,
                            (thread_id)number_after(line, "thread=", 1),
                            (heap_id)number_after(line, "heap=", HEAP_MALLOC),
                            (uint16_t)number_after(line, "cpu=", 0), (uint16_t)kind};
    assert_true(heap_fixture_apply(fixture, time_ns, heap_fixture_origin(fixture, origin),
                                   strtoull(line, NULL, 10)));
}

void heap_fixture_add(struct fixture *fixture, const char *events)
{
    AUTO_FREE char *copy = memory_copy_string(events);
    for (char *rest = copy, *line; (line = strtok_r(rest, "\n", &rest));)
        add_line(fixture, line);
}

void heap_fixture_init(struct fixture *fixture, const char *events)
{
    static const char *const names[] = {HEAP_MALLOC_NAME, HEAP_MAPPINGS_NAME, "arena"};
    fixture_init(fixture, "");
    memory_replace_string(&fixture->profile.run.engine, memory_copy_string("preload"));
    fixture->profile.run.stack_copy_bytes = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        arrput(fixture->profile.heaps, ((struct heap){memory_copy_string(names[i])}));
    heap_fixture_add(fixture, events);
}

#include "foreign_fixture.h"

#include "views/headline.h"
#include "views/notices.h"

struct error *fixture_read(struct fixture *fixture, struct bytes file)
{
    *fixture = (struct fixture){0};
    profile_init(&fixture->profile);
    // From a block of just that size, so that a sanitizer sees any read past it.
    AUTO_FREE uint8_t *copy = memory_resize(NULL, MAXIMUM(file.size, (size_t)1));
    if (file.size)
        memcpy(copy, file.data, file.size);
    return foreign_read_bytes((struct bytes){copy, file.size}, "test", &fixture->profile);
}

void fixture_read_text(struct fixture *fixture, const char *format, const char *text)
{
    assert_ok(fixture_read(fixture, bytes_of_string(text)));
    assert_string_equal(fixture->profile.foreign_format, format);
}

const char *fixture_remark(const struct fixture *fixture, const char *id)
{
    array_each (remark, fixture->profile.remarks)
        if (strcmp(remark->id, id) == 0)
            return remark->message;
    return "";
}

// Random bytes seldom mean anything in a text, so this also moves its own about, and cuts it.
static size_t mutate_text(uint64_t *seed, uint8_t *data, size_t size)
{
    if (random_below(seed, 2))
        random_mutate(seed, data, size);
    for (size_t left = random_below(seed, 6); left > 0; left--) {
        size_t from = random_below(seed, size);
        size_t to = random_below(seed, size);
        size_t count = 1 + random_below(seed, 8);
        memmove(data + to, data + from, MINIMUM(count, size - MAXIMUM(from, to)));
    }
    return random_below(seed, 4) ? size : random_below(seed, size);
}

size_t fixture_read_mutations(const char *text, size_t count)
{
    size_t read_count = 0;
    for (uint64_t round = 0; round < count; round++) {
        uint64_t seed = round;
        AUTO_FREE uint8_t *data = (uint8_t *)memory_copy_string(text);
        size_t size = mutate_text(&seed, data, strlen(text));
        AUTO_FIXTURE struct fixture fixture;
        struct error *error = fixture_read(&fixture, (struct bytes){data, size});
        read_count += !error;
        bool is_queried = !error && round % 4 == 0;
        error_free(error);
        if (!is_queried)
            continue;
        assert_ok(fixture_query(&fixture, ""));
        assert_int_equal(fixture.analysis.total, fixture.analysis.filter.series->weight);
        assert_ok(fixture_view(&fixture, "tree", (struct view_request){0}));
        CLEANUP(notices_free) UNUSED struct notice *notices = notices_make(&fixture.analysis);
        free(headline_make(&fixture.index));
    }
    return read_count;
}

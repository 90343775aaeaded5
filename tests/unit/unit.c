#include "unit.h"

#include <math.h>

void unit_check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

void unit_check_ok(struct error *error, const char *file, int line)
{
    if (!error)
        return;
    print_error("unexpected error: %s\n", error->cause);
    _fail(file, line);
}

void unit_check_error(struct error *error, const char *part, const char *file, int line)
{
    AUTO_FREE char *text =
        error ? memory_format("%s. %s", error->cause, error->remedy ? error->remedy : "") : NULL;
    unit_check_contains(text, part, file, line);
    error_free(error);
}

// SplitMix64.
uint64_t random_next(uint64_t *seed)
{
    uint64_t value = *seed += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

size_t random_below(uint64_t *seed, size_t limit)
{
    return random_next(seed) % limit;
}

double random_normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(ldexp((double)(random_next(seed) >> 11) + 1, -53)));
    return radius * cos(2 * M_PI * ldexp((double)(random_next(seed) >> 11), -53));
}

void random_mutate(uint64_t *seed, uint8_t *data, size_t size)
{
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    for (size_t left = size ? 1 + random_below(seed, 3) : 0; left > 0; left--) {
        size_t at = random_below(seed, size);
        size_t kind = random_below(seed, 8);
        uint8_t edge = edges[random_below(seed, COUNT_OF(edges))];
        if (kind == 0)
            memset(data + at, edge, MINIMUM(size - at, 8U));
        else if (kind < 3)
            data[at] = edge;
        else if (kind < 6)
            data[at] += kind == 3 ? -1 : 1;
        else
            data[at] = (uint8_t)random_next(seed);
    }
}

#include "base/suggest.h"

#include <ctype.h>

#include "base/buffer.h"

enum { LONGEST_COMPARED = 96, MOST_EDITS = 3 };

static bool is_same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Two neighbours that have changed places are one edit.
static size_t edit_distance(const char *a, const char *b, size_t b_size)
{
    size_t rows[3][LONGEST_COMPARED + 1];
    size_t *older = rows[0], *last = rows[1], *row = rows[2];
    for (size_t j = 0; j <= b_size; j++)
        older[j] = last[j] = j;
    for (size_t i = 0; a[i]; i++) {
        row[0] = i + 1;
        for (size_t j = 1; j <= b_size; j++) {
            size_t replace = last[j - 1] + !is_same(a[i], b[j - 1]);
            row[j] = MINIMUM(replace, MINIMUM(last[j], row[j - 1]) + 1);
            if (i > 0 && j > 1 && is_same(a[i], b[j - 2]) && is_same(a[i - 1], b[j - 1]))
                row[j] = MINIMUM(row[j], older[j - 2] + 1);
        }
        size_t *spare = older;
        older = last;
        last = row;
        row = spare;
    }
    return last[b_size];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_size = strlen(suggestion->typed);
    size_t size = strlen(candidate);
    size_t allowed = MINIMUM((typed_size + 2) / 3, (size_t)MOST_EDITS);
    size_t distance = SIZE_MAX;
    if (size <= LONGEST_COMPARED && size <= typed_size + allowed && typed_size <= size + allowed)
        distance = edit_distance(suggestion->typed, candidate, size);
    if (distance > allowed) {
        // A part of a long name, such as a method without its class, ranks after any typo.
        if (typed_size < 3 || !strcasestr(candidate, suggestion->typed))
            return;
        distance = MOST_EDITS + size;
    }
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

struct error *suggestion_advise(const struct suggestion *suggestion, struct error *error,
                                const char *otherwise)
{
    if (suggestion->best)
        return error_advise(error, "Did you mean '%s'? %s", suggestion->best, otherwise);
    return error_advise(error, "%s", otherwise);
}

struct error *suggest_choose(const char *kind, const char *name, const void *rows, size_t count,
                             size_t stride, size_t *index)
{
    struct suggestion suggestion = {.typed = name};
    AUTO_BUFFER struct buffer choices = {0};
    for (*index = 0; *index < count; ++*index) {
        const char *candidate = *(const char *const *)((const char *)rows + *index * stride);
        if (strcasecmp(candidate, name) == 0)
            return NULL;
        suggestion_offer(&suggestion, candidate);
        buffer_format(&choices, "%s%s", *index ? ", " : "Choose from: ", candidate);
    }
    *index = 0;
    buffer_append_string(&choices, ".");
    return suggestion_advise(&suggestion, error_usage("there is no %s '%s'", kind, name),
                             buffer_text(&choices));
}

// The notices of each recording of a comparison, with those of one kind joined.
#include "base/quantity.h"
#include "views/diff/report.h"

#define TEXT memory_copy_string

// The recordings that have a notice of one kind.
struct shared_notice {
    struct notice first;
    size_t first_side;
    size_t count;
    bool is_same; // in all of them
    char *second; // the message of the second, if it differs
    size_t second_side;
};

static void share(struct shared_notice **all, size_t side, const struct notice *notice)
{
    array_each (shared, *all) {
        if (strcmp(shared->first.id, notice->id) != 0 || shared->second_side == side)
            continue;
        if (shared->count++ == 1)
            shared->second = TEXT(notice->message);
        shared->is_same &= strcmp(shared->first.message, notice->message) == 0;
        shared->second_side = side;
        return;
    }
    struct notice copy = {notice->id, TEXT(notice->message),
                          notice->remedy ? TEXT(notice->remedy) : NULL};
    arrput(*all, ((struct shared_notice){copy, side, 1, true, .second_side = side}));
}

// The tables are of one run, but a recording's own figures are of all. For free().
static char *name_side(const struct diff_request *request, size_t side)
{
    size_t runs = request->comparison->sides[side].run_count;
    return runs > 1 ? memory_format("%s, all %zu runs", request->labels[side], runs)
                    : TEXT(request->labels[side]);
}

static char *describe_shared(const struct diff_request *request, const struct shared_notice *shared)
{
    AUTO_FREE char *label = name_side(request, shared->first_side);
    AUTO_FREE char *second = name_side(request, shared->second_side);
    const char *message = shared->first.message;
    if (shared->is_same && shared->count == arrlenu(request->comparison->sides))
        return TEXT(message);
    if (shared->count == 1)
        return memory_format("%s: %s", label, message);
    if (shared->count == 2)
        return memory_format("%s: %s %s: %s", label, message, second,
                             shared->is_same ? "The same." : shared->second);
    return memory_format("%s: %s The like holds for %s.", label, message,
                         quantity_of(shared->count - 1, "other recording").text);
}

// The intervals tell of few samples, note_load() of a busy machine, and lines do not matter here.
static bool is_wanted(const struct compared_side *side, const struct notice *notice)
{
    if (strcmp(notice->id, "mostly-waited") == 0)
        return side->queued_share < 0.5;
    return strcmp(notice->id, "few-samples") != 0 && strcmp(notice->id, "no-lines") != 0;
}

void diff_add_own_notices(const struct diff_request *request, struct notice **notices)
{
    AUTO_ARRAY struct shared_notice *all = NULL;
    for (size_t side = 0; side < arrlenu(request->comparison->sides); side++) {
        const struct analysis *analysis = request->comparison->sides[side].analysis;
        CLEANUP(notices_free) struct notice *own = notices_make(analysis);
        array_each (notice, own)
            if (is_wanted(&request->comparison->sides[side], notice))
                share(&all, side, notice);
    }
    array_each (shared, all) {
        notices_add(notices, shared->first.id, describe_shared(request, shared),
                    shared->first.remedy);
        free(shared->first.message);
        free(shared->second);
    }
}

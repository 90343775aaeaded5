#include "model/open_zones.h"

// In place of a name, in the end of a thread.
enum { EVERY_ZONE = 0 };

// Of places in an array of marks, which break ties.
static int compare_places(const void *left, const void *right, void *marks)
{
    size_t first = *(const size_t *)left, second = *(const size_t *)right;
    const struct raw_mark *a = (const struct raw_mark *)marks + first;
    const struct raw_mark *b = (const struct raw_mark *)marks + second;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns) : COMPARE(first, second);
}

// How many starts an end leaves, of which its thread's are those from `first` on.
static size_t count_left(const struct raw_mark *starts, size_t first, const struct raw_mark *end)
{
    for (size_t at = arrlenu(starts); at-- > first;)
        if (starts[at].name == end->name)
            return at;
    return end->name == EVERY_ZONE ? first : arrlenu(starts);
}

void open_zones_settle(struct open_zones *open)
{
    size_t count = arrlenu(open->marks);
    if (!count)
        return;
    AUTO_ARRAY struct raw_mark *marks = open->marks;
    AUTO_FREE size_t *places = ALLOCATE(size_t, count);
    for (size_t i = 0; i < count; i++)
        places[i] = i;
    qsort_r(places, count, sizeof *places, compare_places, marks);
    open->marks = NULL;
    for (size_t i = 0, first = 0; i < count; i++) {
        const struct raw_mark *mark = &marks[places[i]];
        if (i && mark->thread != marks[places[i - 1]].thread)
            first = arrlenu(open->marks);
        size_t left = mark->is_end ? count_left(open->marks, first, mark) : arrlenu(open->marks);
        if (left < arrlenu(open->marks))
            arrsetlen(open->marks, left);
        if (!mark->is_end && left - first < OPEN_ZONES_DEEPEST)
            arrput(open->marks, *mark);
    }
}

void open_zones_end_thread(struct open_zones *open, thread_id thread)
{
    arrput(open->marks, ((struct raw_mark){UINT64_MAX, 0, thread, EVERY_ZONE, true}));
}

void open_zones_deinit(struct open_zones *open)
{
    arrfree(open->marks);
}

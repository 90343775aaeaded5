#include "base/priority_queue.h"

#include <stdbool.h>

#include "base/array.h"

static bool precedes(struct priority_item a, struct priority_item b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

void priority_push(struct priority_item **queue, uint64_t key, uint64_t value)
{
    struct priority_item item = {key, value};
    size_t hole = arrlenu(*queue);
    arrput(*queue, item);
    struct priority_item *items = *queue;
    for (; hole > 0 && precedes(item, items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = item;
}

// Puts `item` in the place of the first.
static void sink(struct priority_item *queue, struct priority_item item)
{
    size_t count = arrlenu(queue);
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(queue[child + 1], queue[child]);
        if (!precedes(queue[child], item))
            break;
        queue[hole] = queue[child];
    }
    queue[hole] = item;
}

struct priority_item priority_pop(struct priority_item *queue)
{
    struct priority_item first = queue[0];
    struct priority_item last = arrpop(queue);
    sink(queue, last);
    return first;
}

void priority_delay_first(struct priority_item *queue, uint64_t key)
{
    sink(queue, (struct priority_item){key, queue->value});
}

#include "query/peak.h"

#include "query/heap_crests.h"

uint64_t peak_find_ns(const struct block_choice *choice)
{
    const struct heap *heap = choice->heap;
    if (choice->takes_all && heap->peak_ns >= choice->from_ns && heap->peak_ns < choice->to_ns)
        return heap->peak_ns;
    size_t count = arrlenu(choice->profile->origins);
    AUTO_FREE bool *passes = ALLOCATE(bool, count);
    for (origin_id id = 1; id < count; id++)
        passes[id] = blocks_origin_has(choice, id, ORIGIN_PASSES);
    AUTO_FREE struct crest *crest = heap_crests_find(&(struct crest_request){
        choice, passes, choice->from_ns, choice->starts_end_ns - choice->from_ns, .bins = 1});
    return crest->level > 0 ? crest->time_ns : choice->from_ns;
}

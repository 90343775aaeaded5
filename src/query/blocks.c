#include "query/blocks.h"

#include "base/suggest.h"
#include "query/peak.h"

struct error *blocks_require(const struct profile *profile)
{
    if (profile->heaps)
        return NULL;
    return error_advise(error_new("the recording holds no allocations"),
                        "Record them with `dogfish record --preset malloc -- COMMAND`.");
}

struct error *blocks_find_heap(const struct profile *profile, const struct query *query,
                               const struct heap **heap)
{
    TRY(blocks_require(profile));
    *heap = &profile->heaps[HEAP_MALLOC];
    if (!query->heap)
        return NULL;
    struct suggestion suggestion = {.typed = query->heap};
    array_each (candidate, profile->heaps) {
        *heap = candidate;
        if (strcmp(candidate->name, query->heap) == 0)
            return NULL;
        suggestion_offer(&suggestion, candidate->name);
    }
    return suggestion_advise(&suggestion, error_new("the recording has no heap '%s'", query->heap),
                             "`dogfish report --view heaps` lists them.");
}

// A remainder keeps the stack of the call that mapped it, and goes with that call's kind.
static void flag_origins(struct block_choice *choice, const struct sample_filter *filter)
{
    const struct profile *profile = choice->profile;
    AUTO_FREE bool *maps_chosen_kind = ALLOCATE(bool, arrlenu(profile->stacks));
    for (origin_id id = 1; id < arrlenu(profile->origins); id++) {
        const struct origin *origin = &profile->origins[id];
        bool is_new = origin->kind != ORIGIN_REMAINDER;
        bool is_of_kind = !filter->kinds || filter->kinds[origin->kind] ||
                          (!is_new && maps_chosen_kind[origin->stack]);
        maps_chosen_kind[origin->stack] |= is_of_kind && origin->heap == HEAP_MAPPINGS;
        bool is_in_place = filter->threads[origin->thread] && filter->cpus[origin->cpu];
        choice->flags[id] = (is_of_kind ? ORIGIN_IS_OF_KIND : 0) |
                            (is_in_place ? ORIGIN_IS_IN_PLACE : 0) | (is_new ? ORIGIN_IS_NEW : 0);
        choice->takes_all &= is_of_kind && is_in_place;
    }
}

struct error *blocks_init(struct block_choice *choice, const struct profile *profile,
                          const struct heap *heap, const struct query *query)
{
    struct time_range range = filter_range(profile, query);
    *choice = (struct block_choice){profile, heap, ALLOCATE(uint8_t, arrlenu(profile->origins)),
                                    .takes_all = !query->cover, .cover = query->cover,
                                    .from_ns = range.from_ns,
                                    // A run's threads end it, and leave its leaks live.
                                    .to_ns = query->has_end ? range.to_ns : BLOCKS_NEVER_NS,
                                    .starts_end_ns = MINIMUM(range.to_ns, BLOCKS_NEVER_NS)};
    if (query->run && query->run <= repeats_count(profile))
        choice->run_start_ns = repeats_get(profile, query->run - 1).start_ns;
    const struct series no_rows = {.type = SERIES_ORIGINS};
    CLEANUP(filter_deinit) struct sample_filter filter;
    TRY(filter_init(&filter, profile, &no_rows, query));
    flag_origins(choice, &filter);
    blocks_choose(choice, BLOCKS_ALLOCATED);
    return NULL;
}

void blocks_deinit(struct block_choice *choice)
{
    free(choice->flags);
}

void blocks_choose(struct block_choice *choice, enum block_set set)
{
    const struct packed *times_ns = &choice->heap->time_ns;
    choice->set = set == BLOCKS_LIVE && choice->to_ns == BLOCKS_NEVER_NS ? BLOCKS_LEAKED : set;
    choice->moment_ns = set == BLOCKS_AT_PEAK ? peak_find_ns(choice) : choice->to_ns - 1;
    bool may_be_older = set == BLOCKS_AT_PEAK || set == BLOCKS_FREED;
    choice->first =
        packed_count_below(times_ns, may_be_older ? choice->run_start_ns : choice->from_ns);
    choice->end =
        packed_count_below(times_ns, MINIMUM(choice->moment_ns + 1, choice->starts_end_ns));
}

static origin_id origin_of_free(const struct block_choice *choice, size_t row)
{
    const struct heap *heap = choice->heap;
    origin_id origin = (origin_id)packed_get(&heap->end_origin, row);
    // An unseen free has neither a stack nor a time of its own.
    if (!blocks_origin_has(choice, origin, ORIGIN_IS_IN_PLACE) ||
        choice->profile->origins[origin].kind == ORIGIN_UNSEEN_FREE ||
        !blocks_origin_has(choice, packed_get(&heap->origin, row), ORIGIN_IS_OF_KIND))
        return 0;
    uint64_t end_ns = blocks_end_ns(choice, row);
    bool is_in_range = end_ns >= choice->from_ns && end_ns < choice->to_ns;
    return is_in_range &&
                   zone_cover_has(choice->cover, choice->profile->origins[origin].thread, end_ns)
               ? origin
               : 0;
}

origin_id blocks_origin(const struct block_choice *choice, size_t row)
{
    unsigned needs = ORIGIN_PASSES;
    switch (choice->set) {
    case BLOCKS_FREED:
        return origin_of_free(choice, row);
    case BLOCKS_LEAKED:
        if (packed_get(&choice->heap->lifetime_ns, row))
            return 0;
        break;
    case BLOCKS_LIVE:
    case BLOCKS_AT_PEAK:
        if (blocks_end_ns(choice, row) <= choice->moment_ns)
            return 0;
        break;
    case BLOCKS_SHORT_LIVED:
        if (!blocks_is_short_lived(choice, row))
            return 0;
        needs |= ORIGIN_IS_NEW;
        break;
    default:
        needs |= ORIGIN_IS_NEW;
    }
    origin_id origin = (origin_id)packed_get(&choice->heap->origin, row);
    return blocks_origin_has(choice, origin, needs) && blocks_is_in_zones(choice, row) ? origin : 0;
}

// Every report passes here for every block, so nothing in the loop is left a call.
__attribute__((flatten)) struct block_sum *blocks_sum(const struct block_choice *choice)
{
    struct block_sum *sums = ALLOCATE(struct block_sum, arrlenu(choice->profile->origins));
    for (size_t row = choice->first; row < choice->end; row++) {
        origin_id origin = blocks_origin(choice, row);
        if (origin)
            blocks_add(&sums[origin], blocks_weigh(choice->heap, row));
    }
    return sums;
}

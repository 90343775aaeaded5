#include "query/module_weights.h"

static module_id module_of(const struct profile_index *index, stack_id stack)
{
    return index->by_module.of_site[index->calls.site[index->calls.leaf[stack]]];
}

uint64_t *module_weights_make(const struct profile_index *index)
{
    uint64_t *samples = ALLOCATE(uint64_t, index->by_module.count);
    const struct profile *profile = index->profile;
    const struct series *leading = profile_has_sums(profile)
                                       ? profile_find_series(profile, SERIES_COUNTED)
                                       : profile_leading_samples(profile);
    const uint32_t *counts = index->stack_counts[leading - profile->series];
    for (stack_id stack = 1; counts && stack < index->calls.stack_count; stack++)
        samples[module_of(index, stack)] += counts[stack];
    for (size_t row = 0; !counts && row < arrlenu(leading->stack); row++)
        samples[module_of(index, leading->stack[row])] += leading->stack[row] != 0;
    // A malloc trace has no samples; its origins tell how many ways each module allocates.
    array_each (origin, index->profile->origins)
        samples[module_of(index, origin->stack)] +=
            origin->stack && origin_makes_block(origin->kind);
    return samples;
}

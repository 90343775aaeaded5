#include "views/estimates.h"

#include <stdio.h>

#include "query/heap_basis.h"

const char *estimates_about(const struct heap *heap)
{
    return heap->sample_bytes ? "about " : "";
}

uint64_t estimates_round(const struct heap *heap, uint64_t count)
{
    return heap->sample_bytes ? quantity_round(count) : count;
}

struct quantity estimates_count(const struct heap *heap, uint64_t count, const char *noun)
{
    return quantity_of(estimates_round(heap, count), noun);
}

static struct quantity describe(struct heap_basis basis)
{
    struct quantity words = {""};
    if (basis.samples)
        snprintf(words.text, sizeof words.text, " (%.28s, ±%.24s%%)",
                 quantity_of(basis.samples, "sample").text,
                 quantity_count(basis.margin_percent).text);
    return words;
}

struct quantity estimates_basis(const struct analysis *analysis, const char *metric)
{
    return describe(heap_basis_of(analysis->index->profile, analysis->calls, analysis->query,
                                  metric_of_blocks(metric)));
}

struct quantity estimates_whole_basis(const struct profile_index *index, const char *metric)
{
    return describe(
        heap_basis_of(index->profile, &index->calls, &(struct query){0}, metric_of_blocks(metric)));
}

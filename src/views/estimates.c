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

// Three periods pass without a sample one time in twenty.
struct quantity estimates_most_missed(const struct heap *heap)
{
    return quantity_bytes(3 * heap->sample_bytes);
}

static struct quantity describe_margin(uint64_t percent)
{
    enum { MOST_PERCENT = 999 };
    return percent <= MOST_PERCENT
               ? quantity_print("±%u%%", (unsigned)percent)
               : quantity_print("or up to %.24s times that",
                                quantity_count(quantity_round(percent / 100 + 1)).text);
}

static struct quantity describe(struct heap_basis basis)
{
    struct quantity words = {""};
    if (basis.samples)
        snprintf(words.text, sizeof words.text, " (%.24s, %.34s)",
                 quantity_of(basis.samples, "sample").text,
                 describe_margin(basis.margin_percent).text);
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

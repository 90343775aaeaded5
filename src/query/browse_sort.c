#include "query/browse_sort.h"

#include <math.h>
#include <strings.h>

#include "base/array.h"
#include "base/file.h"
#include "query/order.h"

static const char *text_to_sort_by(const struct browse *browse, function_id function)
{
    const struct profile_index *index = browse->analysis->index;
    const struct names *names = &index->profile->names;
    if (browse->order == ORDER_NAME)
        return index->function_names[function];
    return browse->order == ORDER_MODULE
               ? module_name(index_module_of(index, function))
               : file_base_name(names_text(names, names->functions[function].file));
}

// What a row shows in the column of calls that is sorted by; negative if nothing.
static double calls_to_sort_by(const struct browse_sorting *sorting, function_id function)
{
    const struct browse *browse = sorting->browse;
    if (!browse->counts || (!sorting->parent && browse->kind == BROWSE_TREE))
        return -1;
    if (sorting->parent) {
        function_id above = sorting->parent->function;
        uint64_t pair =
            browse->kind == BROWSE_HEAVY ? map_pair(above, function) : map_pair(function, above);
        uint64_t count = map_get(&browse->counts->by_pair, pair);
        return count && sorting->order == ORDER_CALLS ? (double)count : -1;
    }
    const struct function_calls *calls = &browse->counts->functions[function];
    if (sorting->order == ORDER_CALLS)
        return call_counts_knows(calls) ? (double)calls->count : -1;
    uint64_t weight = sorting->order == ORDER_SELF_PER_CALL ? calls->cost.self : calls->cost.total;
    return weight && call_counts_can_divide(calls) ? (double)weight / (double)calls->count : -1;
}

// NAN if the row has none.
static double figure_to_sort_by(const struct browse_sorting *sorting, function_id function)
{
    if (sorting->order == ORDER_RATIO)
        return sorting->parent ? NAN : sorting->browse->ratios[function];
    double calls = calls_to_sort_by(sorting, function);
    return calls < 0 ? NAN : calls;
}

int browse_compare_rows(const void *left, const void *right, void *context)
{
    const struct browse_sorting *sorting = context;
    const struct branch *a = left;
    const struct branch *b = right;
    int order;
    if (sorting->order >= ORDER_CALLS) {
        double of_a = figure_to_sort_by(sorting, a->function);
        double of_b = figure_to_sort_by(sorting, b->function);
        if (!isnan(of_a) != !isnan(of_b))
            return isnan(of_a) ? 1 : -1;
        order = COMPARE(of_b, of_a);
    } else if (sorting->order >= ORDER_NAME) {
        order = strcasecmp(text_to_sort_by(sorting->browse, a->function),
                           text_to_sort_by(sorting->browse, b->function));
    } else {
        order = sorting->order == ORDER_SELF ? COMPARE(b->cost.self, a->cost.self)
                                             : COMPARE(b->cost.total, a->cost.total);
    }
    if (!order)
        return tree_compare_branches(a, b);
    return sorting->browse->is_reversed ? -order : order;
}

// Three stable passes give the order of browse_compare_rows() without calling it.
static void sort_by_cost(const struct browse_sorting *sorting, struct branch **branches)
{
    size_t count = arrlenu(*branches);
    AUTO_FREE uint32_t *items = order_identity(count);
    AUTO_FREE uint64_t *keys = ALLOCATE(uint64_t, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = (*branches)[i].function;
    order_by_keys(keys, items, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = ~(*branches)[items[i]].cost.total;
    order_by_keys(keys, items, count);
    for (size_t i = 0; i < count; i++) {
        struct cost cost = (*branches)[items[i]].cost;
        uint64_t weight = sorting->order == ORDER_SELF ? cost.self : cost.total;
        keys[i] = sorting->browse->is_reversed ? weight : ~weight;
    }
    order_by_keys(keys, items, count);
    struct branch *sorted = NULL;
    arrsetcap(sorted, count);
    for (size_t i = 0; i < count; i++)
        arrput(sorted, (*branches)[items[i]]);
    arrfree(*branches);
    *branches = sorted;
}

void browse_sort_rows(struct browse_sorting *sorting, struct branch **branches)
{
    enum { FEW_ROWS = 500 };
    if (sorting->order < ORDER_NAME && arrlenu(*branches) > FEW_ROWS)
        sort_by_cost(sorting, branches);
    else if (*branches)
        qsort_r(*branches, arrlenu(*branches), sizeof **branches, browse_compare_rows, sorting);
}

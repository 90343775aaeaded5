#include "views/call_cells.h"

#include <math.h>

#include "base/quantity.h"

static const struct figure no_figure = {CELL_UNKNOWN};

// No more digits than its margin can back.
static uint64_t round_estimate(uint64_t count)
{
    uint64_t unit = 1;
    while (count / unit >= 1000)
        unit *= 10;
    return count / unit * unit + (count % unit >= (unit + 1) / 2 ? unit : 0);
}

static struct figure count_figure(const struct function_calls *calls, uint64_t count,
                                  struct table *table)
{
    if (!call_counts_knows(calls))
        return (struct figure){CELL_UNKNOWN, calls->kind == CALLS_NO_CODE ? NULL : "?"};
    const char *bound = calls->kind == CALLS_ALL ? "" : "≥";
    AUTO_FREE char *text =
        calls->margin
            ? memory_format("%s~%s ±%.0f%%", bound, quantity_count(round_estimate(count)).text,
                            ceil(100.0 * (double)calls->margin / fmax((double)count, 1)))
            : memory_format("%s%s", bound, quantity_count(count).text);
    return (struct figure){count, table_keep(table, text)};
}

// Without a sample the time is not 0, but too small to tell.
static struct figure time_figure(const struct function_calls *calls, uint64_t weight,
                                 struct table *table)
{
    if (!weight || !table->ns_per_unit || !call_counts_can_divide(calls))
        return no_figure;
    double each_ns = (double)weight * (double)table->ns_per_unit / (double)calls->count;
    AUTO_FREE char *text =
        each_ns < 1    ? memory_copy_string("<1 ns")
        : each_ns < 10 ? memory_format("%.2g ns", each_ns)
                       : memory_copy_string(quantity_duration((uint64_t)llround(each_ns)).text);
    if (calls->kind == CALLS_JOINED_LATE && each_ns >= 1)
        memory_replace_string(&text, memory_format("≤%s", text));
    return (struct figure){(uint64_t)llround(each_ns * 1000), table_keep(table, text)};
}

static bool is_exact(const struct function_calls *calls)
{
    return (calls->kind == CALLS_ALL || calls->kind == CALLS_ALSO_INLINED) && !calls->margin;
}

bool call_cells_are_marked(const struct call_cells *cells)
{
    const char *text = cells->calls.text;
    return text && (*text == '?' || strstr(text, "≥"));
}

struct call_cells call_cells_of_function(const struct function_calls *calls, struct table *table)
{
    return (struct call_cells){
        count_figure(calls, calls->count, table),
        time_figure(calls, calls->cost.self, table),
        time_figure(calls, calls->cost.total, table),
        is_exact(calls),
        call_counts_reason(calls),
        call_counts_knows(calls) ? calls->margin : CELL_UNKNOWN,
    };
}

struct call_cells call_cells_of_caller(const struct function_calls *calls, uint64_t count,
                                       struct table *table)
{
    return (struct call_cells){count ? count_figure(calls, count, table) : no_figure, no_figure,
                               no_figure, count && is_exact(calls),
                               .margin = count ? 0 : CELL_UNKNOWN};
}

struct call_cells call_cells_of_pair(const struct call_counts *counts, function_id function,
                                     function_id caller, struct table *table)
{
    return call_cells_of_caller(&counts->functions[function],
                                map_get(&counts->by_pair, map_pair(function, caller)), table);
}

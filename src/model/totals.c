#include "model/totals.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"

// The kernel divides CPU time by where its ticks fall, of which there may be only 100 a second.
#define LONGEST_TICK_NS (10 * NS_PER_MS)

enum { FEWEST_TICKS = 20, AMPLE_TICKS = 200 };

struct total *totals_add(struct totals *totals, const char *name, uint64_t value)
{
    struct total row = {.name = memory_copy_string(name), .scale = 1, .count = {value}};
    arrput(totals->rows, row);
    return &arrlast(totals->rows);
}

struct total *totals_add_unknown(struct totals *totals, const char *name, const char *reason)
{
    struct total *row = totals_add(totals, name, 0);
    row->count.is_unknown = true;
    row->reason = memory_copy_string(reason);
    return row;
}

const struct total *totals_find(const struct totals *totals, const char *name, const char *suffix)
{
    size_t size = strlen(name);
    array_each (row, totals->rows)
        if (strncmp(row->name, name, size) == 0 && strcmp(row->name + size, suffix) == 0)
            return row->count.is_unknown ? NULL : row;
    return NULL;
}

bool totals_can_judge_waiting(const struct totals *totals)
{
    return totals->has_cpu_time && totals->wall_ns >= 20 * NS_PER_MS;
}

bool totals_can_divide_time(const struct totals *totals)
{
    return totals->has_kernel_time && totals->cpu_ns >= FEWEST_TICKS * LONGEST_TICK_NS;
}

bool totals_is_division_rough(const struct totals *totals)
{
    return totals->cpu_ns < AMPLE_TICKS * LONGEST_TICK_NS;
}

struct quantity totals_share_of_cpu(const struct totals *totals, uint64_t part_ns)
{
    if (!totals_is_division_rough(totals))
        return quantity_share(part_ns, totals->cpu_ns);
    struct quantity share;
    snprintf(share.text, sizeof share.text, "roughly %.0f%%",
             100 * (double)part_ns / (double)totals->cpu_ns);
    return share;
}

void totals_deinit(struct totals *totals)
{
    array_each (row, totals->rows) {
        free(row->name);
        free(row->synonym);
        free(row->unit);
        free(row->reason);
        free(row->remedy);
    }
    arrfree(totals->rows);
    run_deinit(&totals->run);
}

#include "model/totals.h"

#include <string.h>

#include "base/array.h"
#include "base/clock.h"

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
    // The kernel divides CPU time by where its ticks fall, so a short run tells nothing.
    return totals->has_kernel_time && totals->cpu_ns >= 20 * NS_PER_MS;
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

#include "model/accesses.h"

#include "base/array.h"

void access_table_add(struct access_table *table, struct access_summary summary)
{
    arrput(table->rows, summary);
    map_put(&table->places, access_key(summary.module, summary.address), arrlenu(table->rows));
}

const struct access_summary *access_table_find(const struct access_table *table, module_id module,
                                               uint64_t address)
{
    uint64_t place = map_get(&table->places, access_key(module, address));
    const struct access_summary *summary = place ? &table->rows[place - 1] : NULL;
    return summary && summary->module == module && summary->address == address ? summary : NULL;
}

void access_table_deinit(struct access_table *table)
{
    arrfree(table->rows);
    map_deinit(&table->places);
}

#include "views/table.h"

#include "base/array.h"

void table_add(struct table *table, const void *row)
{
    buffer_append(&table->rows, row, table->row_size);
    table->is_cut |= ((const struct row_head *)row)->has_more;
}

const char *table_keep(struct table *table, const char *text)
{
    return *text ? intern_text(&table->texts, intern_string(&table->texts, text)) : NULL;
}

bool table_turn_page(struct table *table)
{
    if (!table->pages)
        return false;
    table->rows.size = 0;
    intern_deinit(&table->texts);
    table->texts = (struct intern_table){0};
    table->pages->fill(table);
    return table->rows.size;
}

struct table *table_add_section(struct table *table, const char *key, bool comes_first)
{
    arrput(table->sections, ((struct table){.total = table->total,
                                            .ns_per_unit = table->ns_per_unit,
                                            .unit = table->unit,
                                            .is_estimate = table->is_estimate,
                                            .key = key,
                                            .comes_first = comes_first}));
    return &arrlast(table->sections);
}

size_t table_row_count(const struct table *table)
{
    return table->row_size ? table->rows.size / table->row_size : 0;
}

const struct row_head *table_row(const struct table *table, size_t index)
{
    return (const struct row_head *)(table->rows.data + index * table->row_size);
}

void table_deinit(struct table *table)
{
    buffer_deinit(&table->rows);
    arrfree(table->own_columns);
    free(table->caption);
    free(table->more);
    notices_free(&table->notices);
    intern_deinit(&table->texts);
    if (table->pages)
        table->pages->destroy(table->pages);
    array_each (section, table->sections)
        table_deinit(section);
    arrfree(table->sections);
}

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->first != b->first)
        return COMPARE(b->first, a->first);
    return a->second != b->second ? COMPARE(b->second, a->second) : COMPARE(a->key, b->key);
}

// Moves to the front a part that holds the best `limit` rows, and returns its length.
static size_t gather_best(struct ranked *ranking, size_t limit)
{
    size_t kept = 0;
    bool has_bar = false;
    for (size_t i = 0; i < arrlenu(ranking); i++) {
        if (has_bar && compare_ranked(&ranking[i], &ranking[limit - 1]) > 0)
            continue;
        ranking[kept++] = ranking[i];
        if (kept == 2 * limit) {
            qsort(ranking, kept, sizeof *ranking, compare_ranked);
            kept = limit;
            has_bar = true;
        }
    }
    return kept;
}

void table_rank(struct table *table, struct ranked *ranking, size_t limit)
{
    if (!limit || arrlenu(ranking) <= limit) {
        array_sort(ranking, compare_ranked);
        return;
    }
    qsort(ranking, gather_best(ranking, limit), sizeof *ranking, compare_ranked);
    table->omitted = arrlenu(ranking) - limit;
    table->is_cut = true;
    arrdeln(ranking, limit, table->omitted);
}

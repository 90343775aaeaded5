#include "views/ratio_columns.h"

#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "views/function_rows.h"

struct cell {
    double value;
    uint64_t count;
    const char *text;
    bool is_rough;
};

struct quantity ratio_format(const struct ratio_column *column, struct ratio ratio)
{
    struct quantity words = {""};
    if (isnan(ratio.value))
        return ratio.is_withheld ? (struct quantity){"?"} : words;
    if (column->kind == RATIO_EVENT && ratio.value == 0)
        return words;
    if (column->kind == RATIO_EVENT && column->is_bytes)
        return quantity_bytes((uint64_t)ratio.value);
    if (column->kind == RATIO_EVENT)
        return (column->is_time ? quantity_duration : quantity_count)((uint64_t)ratio.value);
    const char *mark = ratio.is_rough ? "~" : "";
    int digits = ratio.is_rough ? 2 : 3;
    double size = fabs(ratio.value);
    if (column->is_time && size < 0x1p62)
        snprintf(words.text, sizeof words.text, "%s%.60s", mark,
                 quantity_duration((uint64_t)llround(size)).text);
    else if (size >= 99.95 && size < 1e15)
        snprintf(words.text, sizeof words.text, "%s%s%.60s", mark, ratio.value < 0 ? "-" : "",
                 quantity_count(ratio.is_rough ? quantity_round((uint64_t)llround(size))
                                               : (uint64_t)llround(size))
                     .text);
    else if (size == 0 || (size >= 0.001 && size < 99.95))
        snprintf(words.text, sizeof words.text, "%s%.*f", mark,
                 size == 0 ? 0 : MAXIMUM(0, digits - 1 - (int)floor(log10(size * 1.0005))),
                 ratio.value);
    else
        snprintf(words.text, sizeof words.text, "%s%.*e", mark, digits - 1, ratio.value);
    return words;
}

char *ratio_explain_marks(bool has_rough, bool has_withheld)
{
    struct buffer text = {0};
    if (has_rough)
        buffer_format(
            &text,
            "A ratio marked ~ is rough: it rests on under %d samples of an event, or some "
            "were lost.%s",
            RATIO_SOUND_SAMPLES, has_withheld ? " " : "");
    if (has_withheld)
        buffer_format(&text, "A ratio of ? would rest on under %d samples of an event.",
                      RATIO_LEAST_SAMPLES);
    return buffer_take_text(&text);
}

// An event's name may be empty, and a column with neither key nor title would end the list.
static const char *keep_name(struct table *table, const char *name)
{
    return *name ? table_keep(table, name) : "";
}

// A formula may have the name of a column that the table has anyway.
static const char *keep_key(struct table *table, const struct column *columns, const char *name,
                            const char *suffix)
{
    AUTO_FREE char *key = memory_format("%s%s", name, suffix);
    for (size_t i = 0; i < arrlenu(columns);) {
        bool is_taken = columns[i].key && strcmp(columns[i].key, key) == 0;
        if (is_taken)
            memory_replace_string(&key, memory_format("%s_", key));
        i = is_taken ? 0 : i + 1;
    }
    return keep_name(table, key);
}

static size_t offset_of(const struct table *table, size_t cell, size_t member)
{
    return table->row_size + cell * sizeof(struct cell) + member;
}

static void add_text_columns(const struct ratios *ratios, struct table *table,
                             struct column **columns)
{
    for (size_t i = 0; i < arrlenu(ratios->columns); i++)
        if (!ratios->columns[i].is_minor)
            arrput(*columns,
                   ((struct column){NULL, keep_name(table, ratios->columns[i].title), COLUMN_FIGURE,
                                    offset_of(table, i, offsetof(struct cell, text)),
                                    !ratios->columns[i].is_asked}));
}

static void add_columns(const struct ratios *ratios, struct table *table)
{
    struct column *columns = NULL;
    column_each (column, table) {
        if (column->type == COLUMN_NAME)
            add_text_columns(ratios, table, &columns);
        arrput(columns, *column);
    }
    for (size_t i = 0; i < arrlenu(ratios->columns); i++) {
        bool is_count = ratios->columns[i].kind == RATIO_EVENT;
        const char *key = keep_key(table, columns, ratios->columns[i].key, "");
        size_t member = is_count ? offsetof(struct cell, count) : offsetof(struct cell, value);
        arrput(columns, ((struct column){key, NULL, is_count ? COLUMN_OPTIONAL : COLUMN_REAL,
                                         offset_of(table, i, member)}));
        if (is_count)
            continue;
        key = keep_key(table, columns, ratios->columns[i].key, "_rough");
        arrput(columns, ((struct column){key, NULL, COLUMN_FLAG,
                                         offset_of(table, i, offsetof(struct cell, is_rough))}));
    }
    arrput(columns, (struct column){0});
    arrfree(table->own_columns);
    table->columns = table->own_columns = columns;
}

static void add_cells(const struct ratios *ratios, struct table *table)
{
    size_t count = arrlenu(ratios->columns);
    AUTO_FREE struct ratio *values = ALLOCATE(struct ratio, count);
    bool has_rough = false, has_withheld = false;
    struct buffer rows = {0};
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct function_row *plain = (const struct function_row *)table_row(table, row);
        buffer_append(&rows, plain, table->row_size);
        if (!plain->head.depth)
            ratios_of_function(ratios, plain->function, values);
        for (size_t i = 0; i < count; i++) {
            const struct ratio_column *column = &ratios->columns[i];
            struct ratio ratio = plain->head.depth ? (struct ratio){NAN} : values[i];
            bool is_count = column->kind == RATIO_EVENT && !isnan(ratio.value);
            struct cell cell = {ratio.value, is_count ? (uint64_t)ratio.value : CELL_UNKNOWN,
                                table_keep(table, ratio_format(column, ratio).text),
                                ratio.is_rough};
            buffer_append(&rows, &cell, sizeof cell);
            has_rough |= ratio.is_rough && !column->is_minor;
            has_withheld |= ratio.is_withheld && !column->is_minor;
        }
    }
    buffer_deinit(&table->rows);
    table->rows = rows;
    table->row_size += count * sizeof(struct cell);
    if (has_rough || has_withheld)
        notices_add(&table->notices, "rough-ratios", ratio_explain_marks(has_rough, has_withheld),
                    NULL);
}

struct error *ratio_columns_add(const struct view_request *request, struct table *table)
{
    CLEANUP(ratios_deinit) struct ratios ratios;
    TRY(ratios_init(&ratios, request->analysis));
    array_each (misfit, ratios.misfits)
        notices_add(&table->notices, "no-formula", memory_copy_string((*misfit)->cause), NULL);
    if (ratios.columns) {
        add_columns(&ratios, table);
        add_cells(&ratios, table);
    }
    return NULL;
}

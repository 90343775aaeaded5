// The row that all views of functions share.
#pragma once

#include "views/view.h"

struct function_row {
    struct row_head head;
    const char *name;
    struct place place;
    struct cost cost;
    function_id function;
};

enum function_columns {
    COLUMNS_OF_HEAVY,
    COLUMNS_OF_LINES,
    COLUMNS_OF_CALLEES,
    COLUMNS_OF_CALLERS
};

void function_rows_begin(struct table *table, enum function_columns columns);
// Its place is where the function is defined.
struct function_row function_row(const struct profile_index *index, function_id function,
                                 struct cost cost);
void function_row_set_line(struct function_row *row, const struct profile_index *index,
                           const struct location *line);
// The functions with any cost, sorted and cut by table_rank(), as an array.
struct ranked *function_rows_rank(const struct view_request *request, const struct cost *costs,
                                  bool by_total, struct table *table);

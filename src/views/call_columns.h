// Adds call counts to the finished table of a view of functions (function_rows.h), if the recording
// has any.
#pragma once

#include "views/view.h"

// To each row at the top, its function's calls and times for each call. To those under it, the
// calls from that caller.
void call_columns_add_to_heavy(const struct view_request *request, struct table *table);
// To each row, the calls from the row that it stands under.
void call_columns_add_to_tree(const struct view_request *request, struct table *table);
// To each row, the calls between its function and the `chosen` ones, by function.
void call_columns_add_to_neighbours(const struct view_request *request, const bool *chosen,
                                    bool are_callers, struct table *table);

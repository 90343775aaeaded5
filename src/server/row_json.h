// The further columns in a row of a call tree: call counts and ratios.
#pragma once

#include "server/request.h"
#include "views/call_cells.h"

// Before a column's key, in the parameter `sort`.
#define ROW_RATIO_ORDER "ratio:"

// A table that keeps the texts of call cells. Deinit it.
struct table row_texts(const struct request *request);
// Each of these writes one member.
void row_write_calls(const struct call_cells *cells, struct json *json);
void row_write_ratio_columns(const struct ratios *ratios, struct json *json);
void row_write_ratios(const struct ratios *ratios, function_id function, struct json *json);

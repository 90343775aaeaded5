// The counter spreadsheet in words, for its view and for the viewer.
#pragma once

#include "base/quantity.h"
#include "query/sheet.h"
#include "views/notices.h"

// A value with its marks and unit: "1,204", "~0.25", "≈3.10 ms", or "-" if it is no number.
struct quantity sheet_format(const struct sheet_column *column, struct formula_value value);

// Whose a row is. What it is not of is UINT64_MAX.
struct sheet_owner {
    const char *name; // of the thread or process, or of the rest; else NULL
    uint64_t pid;
    uint64_t tid;
    uint64_t cpu;
};

struct sheet_owner sheet_owner_of(const struct sheet *sheet, const struct sheet_row *row,
                                  unsigned by);
// Why a column has no total, or NULL.
const char *sheet_explain(const struct sheet_column *column, struct formula_value total);
// What the marks of the values mean, and what the rows lack. `totals` are by slot.
void sheet_add_notices(const struct sheet *sheet, const struct formula_value *totals,
                       struct notice **notices);

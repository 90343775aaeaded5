// What the files behind sheet.h share.
#pragma once

#include "query/sheet.h"

// A reading that passes. Parts are numbered from 1.
struct sheet_part {
    uint32_t reading;
    uint32_t next; // of the same row, or 0
    double share;  // of the reading that lies in the query's range and zones
};

// sheet_values.c
struct error *sheet_make_columns(struct sheet *sheet, const struct query *query);

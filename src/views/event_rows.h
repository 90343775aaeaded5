// Events as the rows of a table.
#pragma once

#include "query/events.h"
#include "views/table.h"

void event_rows_begin(struct table *table, const struct profile *profile);
void event_rows_add(struct table *table, const struct profile_index *index, const event_id *events,
                    size_t count);

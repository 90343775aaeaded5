// What the views of zones and frames share with each other and with the summary.
#pragma once

#include "query/laps.h"
#include "views/view.h"

// Also for ZONE_OUTSIDE.
static inline const char *zone_rows_name(const struct profile *profile, size_t name)
{
    return name == ZONE_OUTSIDE ? "[no zone]" : profile->zones.names[name].name;
}

// Where the program first marked it.
static inline struct place zone_rows_place(const struct profile *profile, size_t name)
{
    const struct mark_name *mark = &profile->zones.names[name];
    return (struct place){"", mark->file && *mark->file ? mark->file : NULL, mark->line};
}

// A row of statistics for each set of frames.
void zone_rows_list_lap_sets(const struct analysis *analysis, const struct lap_set *sets,
                             struct table *table);
// Adds sections on frames and zones to a summary, where there are any and they fit its query.
void zone_rows_summarize(const struct view_request *request, struct table *table);

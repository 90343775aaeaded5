// The metrics that dogfish itself defines, whichever a recording has. metric.c has their tables.
#pragma once

struct metric_name {
    const char *name;
    const char *title;
};

// An array.
struct metric_name *metric_names(void);

// Turns the sample types of a pprof file into metrics.
#pragma once

#include "formats/input/importer.h"
#include "formats/pprof/tables.h"

struct pprof_metric {
    size_t series;
    uint64_t factor; // the metric's units in one of the file's
};

// An array, as in the file. Among the profile's metrics, the file's default comes first.
struct pprof_metric *pprof_add_metrics(struct pprof_tables *tables, struct importer *importer);
// Adds `cpu-ns` where the file has only counts of samples, and their period. Call it after those.
void pprof_add_time(struct pprof_tables *tables, struct importer *importer);
// Says what the period tells of how far the values can be trusted. Call it after the samples.
void pprof_remark_on_period(struct pprof_tables *tables, struct importer *importer);

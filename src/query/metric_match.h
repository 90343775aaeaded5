// Tells which metrics of several recordings measure the same thing, whatever their files call it.
#pragma once

#include "query/metric.h"

// A metric, and the profile that has it.
struct gauge {
    const struct profile *profile;
    struct metric metric;
};

// Whether it is CPU time, or samples that are known to stand for so much of it.
bool gauge_is_cpu_time(const struct gauge *gauge);
// Whether its file does not say what the weights count. They are taken for what the others' are.
bool gauge_is_untold(const struct gauge *gauge);
// The weight of one sample, where weights can be turned into counts of samples; else 0.
double gauge_sample_weight(const struct gauge *gauge);
// The CPU time that one sample stands for, or 0 if that is unknown.
double gauge_period_ns(const struct gauge *gauge);
bool gauges_agree(const struct gauge *a, const struct gauge *b);

bool metric_counts_samples(const struct metric *metric);
// What each sample behind a series of sums weighed; 1 if that cannot be told.
double metric_period_of_sums(const struct series *sums);

// Fills in the metric to ask of each profile: the query's or its like, or else the first that all
// have, and time rather than samples. The names are borrowed, and NULL stands for the default.
void metric_match(const struct profile *const *profiles, size_t count, const struct query *query,
                  const char **names);

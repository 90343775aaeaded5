// What a reader must know before believing the numbers: what was lost, cut, estimated or left out.
// Every view and export shows these.
#pragma once

#include "query/analysis.h"

struct notice {
    const char *id;
    char *message;
    char *remedy; // may be NULL
};

// An array, most important first.
struct notice *notices_make(const struct analysis *analysis);
void notices_free(struct notice **notices);

// Whether it bears only on weighed stacks, and not on events as such.
bool notice_is_of_stacks(const struct notice *notice);
// Of those, whether it bears on which events a focus keeps.
bool notice_is_of_focus(const struct notice *notice);

// Says where a SYMBOL of the data mining, or `subject` unless it is NULL, stands for something
// other than one function of that name.
void notices_add_symbols(const struct analysis *analysis, const char *subject,
                         struct notice **notices);

// Shared by the files that find notices. Takes over `message` and `remedy`.
void notices_add(struct notice **notices, const char *id, char *message, char *remedy);
// How to get names and lines for a module, for free().
char *notices_debug_remedy(const struct profile *profile, const struct module *module);
// What of its weight lies in stacks that are cut.
uint64_t notices_weigh_truncated(const struct analysis *analysis);
// About the filters and the data mining.
void notices_add_query(const struct analysis *analysis, struct notice **notices);
// About runs of a repetition that failed, or are missing.
void notices_add_runs(const struct analysis *analysis, struct notice **notices);
// About what the recorders of ranks had to do without.
void notices_add_rank_recorders(const struct analysis *analysis, struct notice **notices);
// About CPU time that gave no samples, and samples that are too few.
void notices_add_unsampled_time(const struct analysis *analysis, struct notice **notices);
void notices_add_few_samples(const struct analysis *analysis, struct notice **notices);
// About a call graph that stands in for stacks.
void notices_add_sums(const struct analysis *analysis, struct notice **notices);
// About what the ptrace engine sees differently, and whom it let go.
void notices_add_ptrace(const struct analysis *analysis, struct notice **notices);
// About stacks that are cut, or may skip a caller.
void notices_add_stacks(const struct analysis *analysis, struct notice **notices);
// About what a trace lacks, and about the estimates in wall time.
void notices_add_trace(const struct analysis *analysis, struct notice **notices);
void notices_add_wall(const struct analysis *analysis, struct notice **notices);
// About counted events: losses, precision, and too few samples.
void notices_add_counted(const struct analysis *analysis, struct notice **notices);
// About what a malloc trace lacks, and how to read its numbers.
void notices_add_heap(const struct analysis *analysis, struct notice **notices);
// Those of them that tell of programs which the trace missed.
void notices_add_unreached(const struct run *run, struct notice **notices);
// About marks that are missing, and what bends the times of zones.
void notices_add_zones(const struct analysis *analysis, struct notice **notices);
// About the events of the counter spreadsheet that could not be counted, or not wholly.
void notices_add_readings(const struct analysis *analysis, struct notice **notices);
// About what call counts cost and lack.
void notices_add_calls(const struct analysis *analysis, struct notice **notices);
// For a table that shows them. It needs a legend if it marks a count and gives no reason.
void notices_add_call_cells(const struct analysis *analysis, bool needs_legend,
                            struct notice **notices);
// About code that is hot but has no names or no lines.
void notices_add_unnamed(const struct analysis *analysis, struct notice **notices);
// About names of generated code that are missing or in doubt.
void notices_add_generated(const struct analysis *analysis, struct notice **notices);
// About the options that language runtimes were given, and what their functions lack.
void notices_add_runtimes(const struct analysis *analysis, struct notice **notices);

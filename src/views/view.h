// The views of `dogfish report`. To add one, write its `build` function and give it a row in
// view_list.h.
#pragma once

#include "query/analysis.h"
#include "query/event_list.h"
#include "query/sheet.h"
#include "views/table.h"

struct view_request {
    const struct analysis *analysis;
    size_t limit;         // of rows; 0 for all
    size_t depth;         // of nested rows; 0 for the view's own choice
    const char *function; // the subject of a view that has one
    bool is_brief;        // leave out rows of next to no weight as well
    bool is_for_people;
    size_t width;               // of the terminal; 0 for none
    struct event_choice events; // of the trace
    unsigned by;                // what a row of the timeline or the counters is of: BY_ flags, or 0
};

typedef struct error *view_builder(const struct view_request *request, struct table *table);

struct view {
    const char *name;
    const char *help;
    view_builder *build;
    size_t text_limit; // rows in text, unless asked otherwise
    bool is_summary;   // it leads with how the run went
    bool advises;
    bool shows_code; // for these two, the files of other tools must look up code
    bool nests;      // each row has a tree of its own, whatever the depth
    bool takes_function;
    bool takes_events; // --type, --search and --sort
    bool takes_by;
    bool takes_all_kinds; // its rows add up to the threads' lives
    bool ignores_stacks;  // it is of events as such: no metric and no data mining bear on it
    bool takes_focus;     // except for --focus, which leaves events out
    bool takes_formulas;  // although it ignores stacks
    bool is_of_marks;     // which have no CPU and no kind
    bool is_of_totals;    // names and stacks do not bear on it, unless it is narrowed by them
};

extern const struct view views[];
extern const size_t view_count;

// Deinit the table after an error too.
struct error *view_build(const struct view *view, const struct view_request *request,
                         struct table *table);

#define VIEW(name, help, build, ...) view_builder build;
#include "views/view_list.h"
#undef VIEW

// Adds their totals to a summary, if the recording has any.
view_builder view_counters_summarize;
// The same for the mean and spread of repeated runs.
void view_runs_summarize(const struct view_request *request, struct table *table);
// The summary of a malloc trace.
view_builder view_heap_summary;
// The main table of the summary.
view_builder view_hottest;

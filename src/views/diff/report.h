// A comparison in words and tables, and the formats that it is written in. To add a view, write its
// `diff_builder` and give it a row in view_list.h.
#pragma once

#include "query/compared_zones.h"
#include "query/gate.h"
#include "views/render.h"

// Why `compare` made no more runs.
struct diff_stop {
    bool is_decided;
    const char *message; // whole sentences
};

// All borrowed.
struct diff_request {
    const struct comparison *comparison;
    const char *const *labels;    // by recording
    enum gate_subject subject;    // what the answer is about
    const double *sizes;          // by recording, in elements; or NULL
    uint64_t element_bytes;       // 0 if unknown
    const struct gate *gate;      // or NULL
    const struct diff_stop *stop; // or NULL
    size_t limit;                 // of rows; 0 for all
    bool is_for_people;
    bool is_brief;   // leave out rows that are slight and did not surely change
    bool is_scaling; // the runs are meant to differ, and only sampling bounds their ratios
};

typedef struct error *diff_builder(const struct diff_request *request, struct table *table);

struct diff_view {
    const char *name;
    const char *help;
    diff_builder *build;
    size_t text_limit; // rows for people, unless asked otherwise
    bool is_scaling;   // its first section's caption is the answer, in place of diff_headline()
    bool needs_sizes;  // so two commands cannot fill it
};

extern const struct diff_view diff_views[];
extern const size_t diff_view_count;

#define DIFF_VIEW(name, help, build, ...) diff_builder build;
#include "views/diff/view_list.h"
#undef DIFF_VIEW

// The points as the summary shows them to people.
diff_builder diff_per_element;
// Adds zones, frames, calls and counters as sections, where there are any.
void diff_add_extras(const struct diff_request *request, struct table *table);

// An array: what makes the recordings unlike, what the intervals rest on, and each one's own.
struct notice *diff_notices(const struct diff_request *request);
// The last part of those.
void diff_add_own_notices(const struct diff_request *request, struct notice **notices);

// Appends a name from a recording as a format needs it.
typedef void name_writer(struct buffer *out, const char *name);
// The answer, in a sentence or three, for free().
char *diff_headline(const struct diff_request *request, name_writer *write_name);
// What the gate decided, on what, and why the runs stopped, for free(); NULL if there is neither a
// gate nor a stop. It holds no names but that of the metric.
char *diff_verdict(const struct diff_request *request);

struct diff_report {
    const struct diff_request *request;
    const struct diff_view *view;
    struct table *table;
    const struct notice *notices;
};

struct diff_format {
    const char *name;
    void (*write)(const struct diff_report *report, struct terminal terminal, FILE *out);
    bool is_for_people;
    bool shows_notices; // and the verdict. If not, the caller must show them elsewhere
};

extern const struct diff_format diff_formats[];
extern const size_t diff_format_count;

// The answer of the report's view, for free().
char *diff_report_headline(const struct diff_report *report, name_writer *write_name);
// NULL if the table has none, or that is the headline.
const char *diff_report_caption(const struct diff_report *report, const struct table *table);
void diff_write_markdown(const struct diff_report *report, struct terminal terminal, FILE *out);
// The tables that people see, in order, as an array.
const struct table **diff_list_tables(const struct table *table);
// What a table leaves out and how to see it, for free(); NULL for nothing.
char *diff_describe_cut(const struct table *table);

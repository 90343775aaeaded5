// An open recording, with the results of the last query: one interaction asks several things about
// the same query, and scrolling asks for the same rows again. One thread at a time.
#pragma once

#include <sys/stat.h>

#include "advice/advice.h"
#include "formats/recording.h"
#include "query/browse.h"
#include "query/call_counts.h"
#include "query/frame_chart.h"
#include "query/heap_chart.h"
#include "query/heap_order.h"
#include "query/plots.h"
#include "query/ratios.h"
#include "query/timeline.h"
#include "server/rank_cache.h"

// The rows of one kind of tree, and the parameters that they answer.
struct row_cache {
    char *key;
    struct browse_row *rows;
};

struct event_cache {
    char *key;
    event_id *list; // an array
};

struct timeline_cache {
    char *key;
    struct timeline lanes;
};

struct frame_cache {
    char *key;
    struct frame_chart chart;
};

struct chart_cache {
    char *key;
    struct heap_chart chart;
};

// It must not move while it is open.
struct document {
    struct recording recording;
    struct stat status; // of the file, before it was read
    bool is_borrowed;

    char *query_key; // NULL while there is no analysis
    struct query query;
    struct analysis analysis;
    struct cost *costs;
    struct advice *advice; // an array
    bool has_advice;
    struct call_counts call_counts;
    struct ratios ratios;
    struct row_cache trees[BROWSE_KIND_COUNT];
    struct heap_sites heap_sites;
    struct heap_order heap_order;

    // These need no analysis, and outlast it.
    struct event_cache events;
    struct timeline_cache timeline;
    struct frame_cache frames;
    struct rank_cache ranks;
    struct plot *plots;                // an array; NULL until they are asked for
    struct chart_cache heap_charts[2]; // without sites and with, as the page shows them in turn
};

// Close it after an error too.
struct error *document_open(struct document *document, const char *path,
                            const struct open_options *options);
// The same for a recording that is open already, and stays so for longer. It is never stale.
void document_borrow(struct document *document, const struct recording *recording);
void document_close(struct document *document);
bool document_is_stale(const struct document *document);
// Makes `analysis` that of a query, which it may take over and leave zeroed. Equal queries have
// equal keys.
struct error *document_analyse(struct document *document, struct query *query, const char *key);
// By function, for the analysis.
const struct cost *document_costs(struct document *document);
// For the analysis, as an array.
const struct advice *document_advice(struct document *document);
// For the analysis; NULL if the recording has none.
const struct call_counts *document_call_counts(struct document *document);
// Makes `ratios` those of the analysis.
struct error *document_find_ratios(struct document *document);
// Makes `heap_sites` and `heap_order` those of the analysis.
struct error *document_order_heap(struct document *document);

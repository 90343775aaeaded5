// What callgrind files say, summed over their parts: costs by place, and calls between functions.
// A zeroed graph is empty. Every pointer is an owned array (base/array.h). One thread at a time.
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/progress.h"
#include "formats/input/input.h"
#include "model/counting.h"
#include "model/ids.h"

enum { GRAPH_MOST_EVENTS = 64, GRAPH_MOST_COMMENTS = 32 };
#define GRAPH_MOST_COST (UINT64_C(1) << 62) // of one event, in all

// A file from this creator says more of itself, in lines such as "desc: Unit: ns".
#define GRAPH_OWN_CREATOR "dogfish"
#define GRAPH_ABOUT_UNIT "Unit"
#define GRAPH_ABOUT_COSTS "Note"
#define GRAPH_ABOUT_COUNTS "Call counts"
#define GRAPH_COUNTS_ARE_EXACT "exact."

struct graph_event {
    string_id name;
    uint64_t total;   // of the self costs
    uint64_t *by_row; // ends after the last row that has any
    enum counting_unit unit;
    string_id spelling; // another name, or 0
};

// Of `event: Sum = Ir + 2 Dr`.
struct graph_formula {
    string_id name;
    string_id text;
};

struct graph_thread {
    uint32_t pid;    // 0 if the file does not say
    uint32_t number; // the same; it is the tool's own, and no tid
    string_id command;
};

// Callgrind tells the levels of a recursion apart, as "f" and "f'2", and so does this.
struct graph_function {
    uint32_t thread;
    string_id object;
    string_id file;
    string_id name;
};

struct graph_place {
    uint64_t address; // 0 if the file has none
    uint64_t line;
    uint32_t function;
    string_id file; // differs from the function's in inlined code
};

// A self cost, or calls with all that they cost.
struct graph_row {
    uint32_t place;
    uint32_t target; // a place; 0 for a self cost
    uint64_t calls;
};

// Row 0 of `threads`, `functions`, `places` and `rows` is a placeholder, once they have any.
struct call_graph {
    struct intern_table strings;
    struct graph_event *events;
    struct graph_formula *formulas;
    struct graph_thread *threads;
    struct graph_function *functions;
    struct graph_place *places;
    struct graph_row *rows;
    struct intern_table thread_keys;
    struct intern_table function_keys;
    struct intern_table place_keys;
    struct map row_keys;

    string_id creator;
    string_id caches[3];   // as simulated: for instructions, for data, and the last level
    uint32_t *ended_pids;  // those whose last part is there
    uint64_t negative;     // costs below zero, which count as none
    string_id damage;      // the first sign that something is missing
    bool calls_lack_costs; // so a function's total is shared out among them by their counts

    // Of a file that dogfish wrote.
    string_id unit;
    string_id *comments;
    bool has_unsure_counts;
};

// Whether a file that starts with `head` is in the format.
bool graph_recognizes(struct bytes head);
// Adds one file. `path` is for messages, and `progress` may be NULL.
struct error *graph_parse(struct call_graph *graph, struct input_stream *input);
void graph_deinit(struct call_graph *graph);

// Each returns the row with these values, added if it is new.
uint32_t graph_intern_thread(struct call_graph *graph, struct graph_thread thread);
uint32_t graph_intern_function(struct call_graph *graph, struct graph_function function);
uint32_t graph_intern_place(struct call_graph *graph, struct graph_place place);
uint32_t graph_intern_row(struct call_graph *graph, uint32_t place, uint32_t target);
// Some tools do not say which file a callee is in. This leads calls of a function that has no rows
// to the only one of that name that has. Call it after the last file.
void graph_resolve_callees(struct call_graph *graph);
// Returns false if that takes the event beyond GRAPH_MOST_COST.
bool graph_add_cost(struct call_graph *graph, struct graph_event *event, uint32_t row,
                    uint64_t cost);
// Or NULL.
struct graph_event *graph_find_event(const struct call_graph *graph, const char *name);

static inline const char *graph_text(const struct call_graph *graph, string_id string)
{
    return intern_text(&graph->strings, string);
}

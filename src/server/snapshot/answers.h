// What the files of this folder share: putting questions to the routes, and keeping their answers.
// Answers are packed in parts, so the page unpacks only those that it is asked for.
#pragma once

#include "formats/exports/export.h"
#include "server/routes.h"

// The options of QUERY that bear on a question, with a space around each.
#define FOLLOWS_RANGE " run from to "
#define FOLLOWS_MARKS FOLLOWS_RANGE "host rank process thread zone no-zone "
#define FOLLOWS_EVENTS FOLLOWS_MARKS "frame cpu "
#define FOLLOWS_FOCUS FOLLOWS_EVENTS "kind heap focus "
#define FOLLOWS_STACKS                                                                        \
    FOLLOWS_FOCUS "charge charge-library flatten-library charge-no-debug collapse-recursion " \
                  "charge-interpreter formula "

enum { MOST_OWN_PARAMETERS = 4 };

// It must be one that the page asks, in the same words but for those of paging and of QUERY.
struct question {
    const char *route;
    const char *follows;
    struct parameter own[MOST_OWN_PARAMETERS + 1]; // ends with one that has no name
};

// Zero it to begin with. It must not move.
struct part {
    struct buffer text;
    struct json json;
    size_t answer_start; // in the text, of the answer that is being written
};

// It must not move.
struct snapshot {
    const struct export_options *options;
    struct query_option *query; // an array
    struct server_options server_options;
    struct workspace workspace;
    struct buffer parts; // as elements of the page

    struct part instructions; // their explanations
    struct intern_table explained;

    size_t code_count;  // of the functions whose code it holds
    bool *has_code;     // by function
    struct map sources; // the files that it holds lines of
};

void snapshot_init(struct snapshot *snapshot, const struct analysis *analysis,
                   const struct export_options *options);
void snapshot_deinit(struct snapshot *snapshot);

// Adds a route's answer, or its refusal, to a part. Returns whether it answered.
bool snapshot_ask(struct snapshot *snapshot, struct part *part, const struct question *question);
// Makes `request` one of the whole query by a metric, until the next question.
struct error *snapshot_analyse(struct snapshot *snapshot, const char *metric,
                               struct request *request);

// The caller writes the members of an answer to `part->json` between these.
void part_begin_answer(struct part *part, const struct question *question);
void part_end_answer(struct part *part);
// Appends the part as an element, packed, and empties it.
void part_pack(struct part *part, const char *name, struct buffer *out);
void part_deinit(struct part *part);

// The answer `calls`: the heaviest `most_calls` of the merged tree, and each function's figures.
struct error *snapshot_add_calls(struct request request, size_t most_calls, struct part *part);

struct code_limits {
    size_t functions;
    size_t bytes;
};

// Adds a part for each of the hottest functions. Returns an array of those whose code names fields.
function_id *snapshot_add_code(struct snapshot *snapshot, struct request request,
                               struct code_limits limits);

// The pages that no metric bears on: summaries, zones and counters.
void snapshot_add_pages(struct snapshot *snapshot, struct part *part);

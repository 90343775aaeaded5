// One call of the JSON API, as a route sees it.
#pragma once

#include "base/json.h"
#include "server/workspace.h"

struct parameter {
    const char *name;
    const char *value;
};

struct request {
    struct workspace *workspace;
    const struct parameter *parameters; // an array
    struct json *json;                  // takes the members of the answer

    // As far as the route needs them.
    struct document *document;
    const struct profile_index *index;
    const struct query *query;
    const struct analysis *analysis;
    const struct recording **compared; // an array
    struct contrast *contrast;
};

// NULL if it is not given.
const char *request_text(const struct request *request, const char *name);
// The same, with an empty one counted as not given.
const char *request_word(const struct request *request, const char *name);
bool request_flag(const struct request *request, const char *name);
// These leave the result as it is if the parameter is not given.
struct error *request_number(const struct request *request, const char *name, uint64_t minimum,
                             uint64_t maximum, uint64_t *number);
struct error *request_choice(const struct request *request, const char *name,
                             const char *const *choices, size_t count, size_t *choice);
// The parameter `function`, which must be there.
struct error *request_function(const struct request *request, function_id *function);
// By function, for free(): whether its name holds the parameter `search`. NULL without one.
bool *request_matches(const struct request *request);
// The parameter `type` as a bit for each type of event; all of them if it is not given.
struct error *request_types(const struct request *request, unsigned *types);
// The parameters `start`, `end` and `pixels`, by default the whole run. A cell is a pixel.
struct error *request_window(const struct request *request, struct window *window);
// For free(): a text that is equal for requests that differ only in the `ignored` parameters, which
// have a space around each.
char *request_key(const struct request *request, const char *ignored);
// Puts the parameter's name in front of an error, which may be NULL.
struct error *request_blame(const char *name, struct error *error);
// Writes a process's `host` if the recording has several, and its `rank` if it has one.
void request_write_whereabouts(const struct profile *profile, const struct process *process,
                               struct json *json);
// Writes what the weights in an answer are in, and what they are shares of.
void request_write_scale(const struct request *request);

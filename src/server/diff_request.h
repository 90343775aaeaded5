// What the routes of a comparison share.
#pragma once

#include "server/request.h"
#include "views/diff/report.h"

// Opens the recordings that the parameters `compare` name, or else those of the options. `result`
// becomes an array.
struct error *diff_open(const struct request *request, bool wants_fresh,
                        const struct recording ***result);

// A request of the comparison's views, with the parameters `sizes` and `element-bytes`.
struct diff_question {
    struct diff_request request;
    const char **labels;
    double *sizes;
    struct comparison narrowed; // owns only its list of functions
};

// Deinit it after an error too. It must not move.
struct error *diff_question_init(struct diff_question *question, const struct request *request);
void diff_question_deinit(struct diff_question *question);
// Leaves the views only the functions that have the parameter `search` in their name, as a list in
// `narrowed` that may be cut and sorted further.
void diff_question_narrow(struct diff_question *question, const struct request *request);
// Writes the rows of a view as the list `key`, as `dogfish diff --format json` has them.
struct error *diff_question_write(const struct diff_question *question, diff_builder *build,
                                  const char *key, struct json *json);
// Writes a matched function as an element of a list.
void diff_write_function(const struct request *request, uint32_t key);

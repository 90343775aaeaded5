#include "cli/repeat.h"

#include <signal.h>

#include "base/file.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/repetition.h"
#include "views/headline.h"

static void explain_warm_up(const struct repetition_request *request, struct run_result result)
{
    AUTO_FREE char *ending =
        headline_ending(file_base_name(request->command[0]), result.row.ending);
    AUTO_FREE char *text =
        result.fate == RUN_INTERRUPTED
            ? memory_copy_string("The warm-up was interrupted, so nothing was recorded.")
            : memory_format("The warm-up failed, so nothing was recorded: %s %s", ending,
                            result.row.ending.signal ? "To record that, leave out --repeat."
                                                     : "If that is its way, add --ignore-failure.");
    render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
}

// `last` is of the run that ended it.
static struct error *make_runs(const struct repetition_request *request,
                               struct repetition *repetition, struct run_result *last)
{
    const struct record_options *options = request->options;
    for (uint64_t i = 0; i < options->warmup_count; i++) {
        TRY(repetition_warm_up(repetition, last));
        if (last->fate != RUN_SUCCEEDED) {
            explain_warm_up(request, *last);
            return NULL;
        }
    }
    for (uint64_t i = 0; i < options->repeat_count && last->fate == RUN_SUCCEEDED; i++)
        TRY(repetition_add_run(repetition, last));
    return NULL;
}

static int find_status(struct run_result last, bool has_error)
{
    int status = ending_exit_status(last.row.ending);
    if (has_error)
        return status && last.fate != RUN_SUCCEEDED ? status : EXIT_OWN_FAILURE;
    // It came between two runs.
    bool is_unstarted = last.fate == RUN_INTERRUPTED && !last.row.elapsed_ns && !status;
    return is_unstarted ? ending_exit_status((struct ending){.signal = SIGINT}) : status;
}

int repeat_record(const struct record_options *options, char *const *command, bool wants_summary)
{
    struct repetition_request request = {options, command};
    struct repetition *repetition;
    struct run_result last = {RUN_SUCCEEDED};
    struct error *error = repetition_open(&request, &repetition);
    error = error ? error : make_runs(&request, repetition, &last);
    int status = find_status(last, error != NULL);
    if (error)
        console_report(error);
    // The runs before an error are as good as any.
    const char *kept = repetition ? repetition_path(repetition) : NULL;
    AUTO_FREE char *path = kept ? memory_copy_string(kept) : NULL;
    error = path ? repetition_finish(repetition) : NULL;
    repetition_close(repetition);
    if (path && !error)
        error = outcome_write(path, wants_summary);
    if (!error)
        return status;
    console_report(error);
    return EXIT_OWN_FAILURE;
}

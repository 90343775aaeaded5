#include "cli/outcome.h"

#include <sys/stat.h>

#include "base/quantity.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/input.h"
#include "cli/serve_desk.h"
#include "cli/signals.h"
#include "cli/status_line.h"
#include "views/advice_rows.h"
#include "views/headline.h"

enum { MOST_HEAP_EVENTS_READ_BACK = 1000000 };

static void write_saved(const char *path, const struct profile *profile, uint64_t file_bytes,
                        size_t sources, struct terminal terminal)
{
    AUTO_FREE char *engine = headline_engine(profile);
    if (engine)
        render_paragraph(engine, 0, 0, terminal, stderr);
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "Saved %s (%s", path, quantity_bytes(file_bytes).text);
    if (sources)
        buffer_format(&text, ", with %s; --no-source leaves source out",
                      quantity_of(sources, "source file").text);
    buffer_append_string(&text, "). Explore it: `dogfish view ");
    text_append_shell_word(&text, path);
    buffer_append_string(&text, "`");
    render_paragraph(buffer_text(&text), 0, 0, terminal, stderr);
}

struct error *outcome_write(const char *path, bool wants_summary)
{
    if (served_desk) {
        served_desk->post->is_recorded = true;
        return NULL;
    }
    struct stat status;
    struct terminal terminal = console_terminal(stderr);
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
        AUTO_FREE char *text = memory_format(
            "There is no summary, as it is read back from the recording, and that went to %s. "
            "Give -o a file to get one.",
            path);
        render_paragraph(text, 0, 0, terminal, stderr);
        return NULL;
    }
    CLEANUP(input_close) struct input input = {0};
    TRY(input_open(&input, path));
    const struct profile *profile = &input.recording.profile;
    if (wants_summary || repeats_count(profile) > 1) {
        const struct view *view = views;
        while (!wants_summary && view->build != view_runs)
            view++;
        CLEANUP(table_deinit) struct table table = {0};
        TRY(view_build(view,
                       &(struct view_request){&input.analysis, view->text_limit, .is_brief = true},
                       &table));
        advice_rows_name_recording(&table, path);
        if (!wants_summary && table.omitted)
            table.more = memory_copy_string("dogfish report --view runs --limit 0");
        // As a summary, it has all notices.
        render_text(&(struct report){views, &input.analysis, &table, input.notices}, terminal,
                    stderr);
        fputs("\n", stderr);
    } else {
        AUTO_FREE char *headline = headline_make(&input.recording.index);
        render_paragraph(headline, 0, 0, terminal, stderr);
        render_notices_text(input.notices, terminal, stderr);
    }
    write_saved(path, profile, profile->file_bytes, arrlenu(profile->names.sources), terminal);
    return NULL;
}

bool outcome_write_unread(const struct recorder *recorder)
{
    struct recorder_status status = recorder_status(recorder);
    const struct run *run = recorder_run(recorder);
    struct stat file;
    if (status.takes_samples || status.other_events <= MOST_HEAP_EVENTS_READ_BACK ||
        stat(status.path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    AUTO_BUFFER struct buffer text = {0};
    AUTO_FREE char *ending = headline_ending(run->title, run->ending);
    buffer_format(&text, "%s was traced for %s: %s%s, %s lost. %s%s", run->title,
                  quantity_duration(run->recorded_ns).text,
                  quantity_of(status.other_events, "event").text,
                  run->is_full ? " up to the limit of --max-events" : "",
                  run->lost ? quantity_count(run->lost).text : "none", ending ? ending : "",
                  ending ? " " : "");
    buffer_append_string(&text, "For its peak, leaks and churn: `dogfish report ");
    text_append_shell_word(&text, status.path);
    buffer_append_string(&text, "`");
    struct terminal terminal = console_terminal(stderr);
    render_paragraph(buffer_text(&text), 0, 0, terminal, stderr);
    CLEANUP(notices_free) struct notice *notices = NULL;
    notices_add_unreached(run, &notices);
    render_notices_text(notices, terminal, stderr);
    write_saved(status.path, &(struct profile){.run = *run}, (uint64_t)file.st_size,
                status.source_count, terminal);
    return true;
}

// For a command that has outlived the work on it.
static void wait_for_command(struct launch *launch, const char *work)
{
    if (!launch_poll(launch)) {
        AUTO_FREE char *text = memory_format("%s has ended; %s (pid %d) runs on.", work,
                                             launch->command[0], launch->pid);
        render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
    }
    while (!launch_poll(launch))
        if (signals_wait(launch, 1000) == SIGNAL_SUSPEND)
            signals_suspend();
    AUTO_FREE char *ending = headline_ending(launch->command[0], launch_ending(launch));
    if (ending) {
        status_line_leave_partial_line();
        render_paragraph(ending, 0, 0, console_terminal(stderr), stderr);
    }
}

int outcome_conclude(struct error *error, struct launch *launch, const char *work)
{
    int status = error ? EXIT_OWN_FAILURE : EXIT_SUCCESS;
    if (error)
        console_report(error);
    if (!launch)
        return status;
    launch_abandon(launch);
    if (!launch->has_ended)
        wait_for_command(launch, work);
    return status && !launch->has_failed ? status : launch_exit_status(launch);
}

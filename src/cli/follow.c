#include "cli/follow.h"

#include "base/clock.h"
#include "cli/console.h"
#include "cli/serve_desk.h"
#include "cli/signals.h"
#include "cli/status_line.h"

// After Ctrl-C, a command gets this long to end while it is still being recorded.
#define LAST_WORDS_NS NS_PER_SECOND

bool follow_recorder(struct recorder *recorder, struct launch *launch, const char *label)
{
    struct status_line line = {.is_shared = launch != NULL, .label = label};
    uint64_t deadline_ns = UINT64_MAX;
    unsigned told_saves = 0;
    serve_desk_post(recorder_status(recorder));
    while (clock_now_ns() < deadline_ns && recorder_step(recorder)) {
        struct recorder_status status = recorder_status(recorder);
        serve_desk_post(status);
        if (status.save_count != told_saves) {
            told_saves = status.save_count;
            status_line_hide(&line);
            render_paragraph(status.save_news, 0, 0, console_terminal(stderr), stderr);
        }
        status_line_update(&line, status);
        enum signal_event event = signals_wait(launch, recorder_step_ms(recorder));
        if (event == SIGNAL_END)
            deadline_ns = launch && deadline_ns == UINT64_MAX ? clock_now_ns() + LAST_WORDS_NS : 0;
        if (event == SIGNAL_SUSPEND) {
            status_line_hide(&line);
            signals_suspend();
        }
    }
    status_line_hide(&line);
    return deadline_ns != UINT64_MAX;
}

static void show_finishing(struct progress *progress, const char *step, uint64_t done,
                           uint64_t total)
{
    struct finishing *finishing = CONTAINER_OF(progress, struct finishing, progress);
    if (signals_wait(finishing->launch, 0) == SIGNAL_END)
        finishing->is_impatient = true;
    progress_update(finishing->bar, step, done, total);
}

struct progress *follow_start_finishing(struct finishing *finishing)
{
    status_line_leave_partial_line();
    finishing->progress = (struct progress){show_finishing};
    finishing->bar = console_start_progress();
    return &finishing->progress;
}

void follow_end_finishing(const struct finishing *finishing)
{
    console_end_progress();
    if (finishing->is_impatient)
        status_line_leave_partial_line();
}

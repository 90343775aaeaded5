#include "cli/record_remote.h"

#include <errno.h>
#include <pthread.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/parse.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/signals.h"
#include "cli/status_line.h"
#include "remote/desk.h"

#define SILENCE_VARIABLE "DOGFISH_LINK_TIMEOUT"
#define USUAL_SILENCE_NS (20 * NS_PER_SECOND)

// It is read back in a thread, since a command may run on, and its link must be kept alive.
struct summary {
    const char *path;
    bool is_whole;
    bool is_begun;
    bool has_thread;
    pthread_t thread;
    struct error *error;
};

static void tell(void *line, const char *text)
{
    status_line_hide(line);
    render_paragraph(text, 0, 0, console_terminal(stderr), stderr);
}

static void report(void *line, struct error *error)
{
    status_line_hide(line);
    console_report(error);
}

static struct error *read_silence(uint64_t *silence_ns)
{
    const char *text = getenv(SILENCE_VARIABLE);
    *silence_ns = USUAL_SILENCE_NS;
    if (!text || !*text ||
        (parse_seconds(text, silence_ns) && *silence_ns >= NS_PER_SECOND &&
         *silence_ns <= 24 * (3600 * NS_PER_SECOND)))
        return NULL;
    return error_advise(error_new("$" SILENCE_VARIABLE " is '%s'", text),
                        "Give a time from 1s to 24h, or unset it.");
}

static void *write_summary(void *context)
{
    struct summary *summary = context;
    summary->error = outcome_write(summary->path, summary->is_whole);
    return NULL;
}

static void begin_summary(const struct desk *desk, struct summary *summary)
{
    summary->is_begun = true;
    if (!desk_has_recording(desk))
        return;
    status_line_leave_partial_line();
    summary->has_thread = pthread_create(&summary->thread, NULL, write_summary, summary) == 0;
    if (!summary->has_thread)
        write_summary(summary);
}

static void pass_signals(int signals, struct desk *desk, struct status_line *line)
{
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;) {
        if (info.ssi_signo == SIGTSTP)
            tell(line, "A host would take a suspended dogfish for a dropped link. To pause: "
                       "`dogfish ctl stop`");
        else
            desk_signal(desk, (int)info.ssi_signo);
    }
}

static struct error *follow_desk(struct desk *desk, struct status_line *line, bool wants_summary)
{
    AUTO_CLOSE int signals = signals_open_descriptor();
    if (signals < 0)
        return error_from_errno(errno, "cannot wait for signals");
    char *const *hosts = desk->request.hosts;
    AUTO_FREE char *place = arrlenu(hosts) == 1 ? memory_copy_string(hosts[0])
                                                : memory_format("%zu hosts", arrlenu(hosts));
    AUTO_FREE char *title = desk->request.has_command
                                ? memory_format("%s on %s", desk->request.title, place)
                                : memory_format("on %s", place);
    struct summary summary = {desk->path, wants_summary};
    for (bool goes_on = true; goes_on;) {
        pass_signals(signals, desk, line);
        goes_on = desk_step(desk, signals);
        struct recorder_status status = desk_status(desk);
        status.title = title;
        if (summary.is_begun)
            continue;
        if (desk_is_recorded(desk)) {
            status_line_hide(line);
            begin_summary(desk, &summary);
        } else if (status.elapsed_ns) {
            status_line_update(line, status);
        }
    }
    if (summary.has_thread)
        pthread_join(summary.thread, NULL);
    return summary.error;
}

static struct error *record_hosts(const struct record_settings *settings, const struct order *order,
                                  bool wants_summary, int *status)
{
    const char *program = settings->command[0];
    struct status_line line = {.is_shared = program != NULL};
    struct desk_request request = {
        settings->hosts,
        order,
        settings->options.output_path,
        .title = program                         ? file_base_name(program)
                 : arrlenu(settings->hosts) == 1 ? settings->hosts[0]
                                                 : "hosts",
        .has_command = program != NULL,
        .is_steerable = !settings->options.simulates,
        .starts_paused = settings->options.is_paused,
        .setting = {.tell = tell, .report = report, .context = &line},
    };
    TRY(read_silence(&request.setting.silence_ns));
    signals_take_over();
    CLEANUP(desk_close) struct desk desk = {0};
    TRY(desk_open(&request, &desk));
    TRY(follow_desk(&desk, &line, wants_summary));
    *status = desk_exit_status(&desk);
    return NULL;
}

int record_remote(char **arguments, bool wants_summary)
{
    CLEANUP(record_settings_deinit) struct record_settings settings = {0};
    CLEANUP(order_deinit) struct order order = {0};
    int status = EXIT_OWN_FAILURE;
    struct error *error = record_remote_parse(arguments, &settings, &order);
    error = error ? error : record_hosts(&settings, &order, wants_summary, &status);
    if (error)
        console_report(error);
    return status;
}

#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/command.h"

enum { NARROWEST = 20, WIDEST = 10000, USUAL_WIDTH = 80, BAR_WIDTH = 24 };

#define QUIET_NS NS_PER_SECOND
#define REDRAW_NS (100 * NS_PER_MS)

static bool understands_escapes(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

struct terminal console_terminal(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *columns = getenv("COLUMNS");
    struct terminal terminal = {.has_colour = understands_escapes(fileno(stream)) &&
                                              !(no_colour && *no_colour)};
    struct winsize size;
    uint64_t width = 0;
    if (!(columns && parse_unsigned(columns, WIDEST, &width) && width))
        width = ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 ? 0
                : size.ws_col                                 ? size.ws_col
                                                              : USUAL_WIDTH;
    terminal.width = width ? MAXIMUM(width, NARROWEST) : 0;
    return terminal;
}

bool console_is_interactive(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return understands_escapes(STDERR_FILENO) && (foreground < 0 || foreground == getpgrp());
}

// A line that is too long for the terminal is shown from a little before the spot.
static void point_at_spot(const struct error *error, struct terminal terminal)
{
    size_t width = terminal.width ? terminal.width - 4 : SIZE_MAX;
    size_t start = error->spot < width ? 0 : error->spot - width / 2;
    AUTO_FREE char *before = memory_copy_text(error->excerpt + start, error->spot - start);
    AUTO_BUFFER struct buffer text = {0};
    AUTO_BUFFER struct buffer line = {0};
    text_append_printable(&text, before);
    int column = (int)text_width(buffer_text(&text));
    text_append_printable(&text, error->excerpt + error->spot);
    text_append_clipped(&line, buffer_text(&text), width);
    fprintf(stderr, "  %s\n  %*s^\n", buffer_text(&line), column, "");
}

void console_report(struct error *error)
{
    console_end_progress();
    struct terminal terminal = console_terminal(stderr);
    AUTO_FREE char *cause = memory_format("dogfish: %s.", error->cause);
    render_paragraph(cause, 0, 0, terminal, stderr);
    if (error->excerpt)
        point_at_spot(error, terminal);
    if (error->remedy)
        render_paragraph(error->remedy, 0, 0, terminal, stderr);
    error_free(error);
}

struct error *console_check_written(FILE *stream, const char *name)
{
    if (fflush(stream) == 0 && !ferror(stream))
        return NULL;
    return error_advise(error_from_errno(errno, "cannot write to %s", name),
                        "Free some space, or write to another place.");
}

int console_finish(struct error *error)
{
    console_end_progress();
    error = error ? error : console_check_written(stdout, "standard output");
    if (!error)
        return EXIT_SUCCESS;
    int status = error->is_usage ? EXIT_USAGE : EXIT_FAILURE;
    console_report(error);
    return status;
}

static struct {
    struct progress progress;
    uint64_t next_draw_ns;
    bool is_shown;
} bar;

static void draw_bar(UNUSED struct progress *progress, const char *step, uint64_t done,
                     uint64_t total)
{
    uint64_t now_ns = clock_now_ns();
    if (now_ns < bar.next_draw_ns)
        return;
    bar.next_draw_ns = now_ns + REDRAW_NS;
    if (!console_is_interactive())
        return;
    double share = total && done <= total ? (double)done / (double)total : 0;
    AUTO_BUFFER struct buffer text = {0};
    buffer_format(&text, "%s ", step);
    for (int i = 0; total && i < BAR_WIDTH; i++)
        buffer_append_string(&text, i < share * BAR_WIDTH ? "█" : "░");
    if (total)
        buffer_format(&text, " %.0f%%", 100 * share);
    AUTO_BUFFER struct buffer line = {0};
    text_append_fitted(&line, buffer_text(&text), console_terminal(stderr).width - 1);
    fprintf(stderr, "\r%s\033[K", buffer_text(&line));
    bar.is_shown = true;
}

struct progress *console_start_progress(void)
{
    bar.progress.update = draw_bar;
    bar.next_draw_ns = clock_now_ns() + QUIET_NS;
    return &bar.progress;
}

void console_end_progress(void)
{
    if (bar.is_shown)
        fputs("\r\033[K", stderr);
    bar.is_shown = false;
}

void console_fill_descriptors(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

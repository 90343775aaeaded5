#include "cli/status_line.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "cli/console.h"

#define REDRAW_NS (250 * NS_PER_MS)
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

enum { FEWEST_ROWS = 3, USUAL_ROWS = 24 };

void status_line_hide(struct status_line *line)
{
    if (line->rows)
        fprintf(stderr, SAVE_CURSOR "\033[r\033[%u;1H\033[K" RESTORE_CURSOR, line->rows);
    else if (line->is_shown)
        fputs("\r\033[K", stderr);
    line->is_shown = false;
    line->rows = 0;
}

// The cursor's column cannot be asked for without taking the command's input. But a row of spaces
// wraps unless it starts in the first column.
void status_line_leave_partial_line(void)
{
    struct winsize size = {0};
    if (!console_is_interactive())
        return;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
        fprintf(stderr, "%*s\r\033[K", size.ws_col, "");
    else
        fputs("\n", stderr);
}

// A program that reads keys one by one, such as an editor or a shell, draws the screen itself.
static bool is_screen_taken(void)
{
    struct termios settings;
    return tcgetattr(STDERR_FILENO, &settings) == 0 && !(settings.c_lflag & ICANON);
}

static void describe(struct recorder_status status, const char *label, struct buffer *line)
{
    AUTO_BUFFER struct buffer text = {0};
    // The hint comes first, since a long line loses its middle.
    buffer_append_string(&text, status.is_paused     ? "Paused until `dogfish ctl start`. "
                                : status.is_sampling ? "Recording "
                                                     : "Waiting to record ");
    text_append_printable(&text, status.title);
    if (label)
        buffer_format(&text, ", %s", label);
    uint64_t time_ns =
        status.is_sampling || status.is_paused ? status.recorded_ns : status.elapsed_ns;
    buffer_format(&text, ": %.1f s", (double)time_ns / 1e9);
    if (status.takes_samples)
        buffer_format(&text, ", %s", quantity_of(status.samples, "sample").text);
    if (status.other_events)
        buffer_format(
            &text, ", %s",
            quantity_of(status.other_events, status.takes_samples ? "other event" : "event").text);
    if (status.lost)
        buffer_format(&text, ", %s lost", quantity_count(status.lost).text);
    buffer_append_string(&text, ". Ctrl-C ends it.");
    struct terminal terminal = console_terminal(stderr);
    buffer_format(line, "\r%s", render_colour(terminal, COLOUR_DIM));
    text_append_fitted(line, buffer_text(&text), terminal.width - 1);
    buffer_format(line, "%s\033[K", render_colour(terminal, COLOUR_PLAIN));
}

static void draw_on_bottom_row(struct status_line *line, const char *text)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    unsigned short rows = size.ws_row ? size.ws_row : USUAL_ROWS;
    if (rows != line->rows)
        status_line_hide(line);
    if (rows < FEWEST_ROWS)
        return;
    // Down and up again scrolls the screen if the cursor is on the row to be set aside.
    if (!line->rows)
        fprintf(stderr, "\033D\033M" SAVE_CURSOR "\033[1;%ur" RESTORE_CURSOR, rows - 1U);
    line->rows = rows;
    fprintf(stderr, SAVE_CURSOR "\033[%u;1H%s" RESTORE_CURSOR, rows, text);
}

void status_line_update(struct status_line *line, struct recorder_status status)
{
    // A repeated run may be over before a redraw is due.
    if (status.elapsed_ns - line->drawn_ns < REDRAW_NS && (line->drawn_ns || !line->label))
        return;
    line->drawn_ns = status.elapsed_ns;
    if (!console_is_interactive() || (line->is_shared && is_screen_taken())) {
        status_line_hide(line);
        return;
    }
    AUTO_BUFFER struct buffer text = {0};
    describe(status, line->label, &text);
    if (line->is_shared)
        draw_on_bottom_row(line, buffer_text(&text));
    else
        fputs(buffer_text(&text), stderr);
    line->is_shown = !line->is_shared;
}

// The line that shows a recording's progress on a terminal.
//
// A launched command may write to the same terminal, and a line redrawn with a carriage return
// would mix with its output. So then the bottom row is set aside, and everything else scrolls above
// it.
#pragma once

#include "capture/recorder.h"

// Set the first two, and zero the rest.
struct status_line {
    bool is_shared;
    const char *label; // "run 3 of 10", or NULL
    bool is_shown;
    unsigned short rows; // of the terminal whose bottom row is set aside, or 0
    uint64_t drawn_ns;
};

// Call it as often as you like: it draws a few times a second, and only on a terminal.
void status_line_update(struct status_line *line, struct recorder_status status);
void status_line_hide(struct status_line *line);
// Moves to a new line if something stands on this one, such as an echoed ^C or the unfinished
// output of a command. Only on a terminal.
void status_line_leave_partial_line(void);

// The syntax of an INI file: what each of its lines is, and where. Any thread may call.
#pragma once

#include "base/reader.h"

enum ini_line_type {
    LINE_BLANK,
    LINE_COMMENT,
    LINE_SECTION,
    LINE_SETTING,
    LINE_TOO_LONG,
    LINE_MALFORMED,
};

struct ini_line {
    enum ini_line_type type;
    // Offsets in the file.
    size_t start; // after any indentation
    size_t end;   // before the line break
    size_t next;  // after it
    char *name;   // of a section or a setting, as written
    char *value;  // of a setting
};

// An array, with a row for each line. `text` must hold no NUL.
struct ini_line *ini_lines_read(struct bytes text);
void ini_lines_free(struct ini_line **lines);
size_t ini_longest_line(void);
// The comment at the end of a setting, with the space before it; or the end of `text`.
const char *ini_trailing_comment(const char *text);

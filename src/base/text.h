// Keeps names from the profiled program as text wherever they are shown. A name is any bytes: it
// may hold control characters, quotes or broken UTF-8.
#pragma once

#include "base/buffer.h"

// Appends valid UTF-8 without control characters: anything else is spelled out, as in `\x1b`.
void text_append_printable(struct buffer *out, const char *text);
// Appends a JSON string, quotes included, that is also safe inside an HTML script element.
void text_append_json(struct buffer *out, const char *text);
// Appends a CSV field that a spreadsheet will not take for a formula.
void text_append_csv(struct buffer *out, const char *text);
// Appends one word of a shell command line.
void text_append_shell_word(struct buffer *out, const char *text);

// Terminal columns that printable text takes.
size_t text_width(const char *text);
// Appends printable text, with its middle replaced by "…" if it is wider than `width`.
void text_append_fitted(struct buffer *out, const char *text, size_t width);
// The same, with its end replaced.
void text_append_clipped(struct buffer *out, const char *text, size_t width);
// Appends printable text broken at spaces, the first line from `column` on and the others indented
// by `indent`. What stands between backquotes is a command to copy, and is never broken.
void text_append_wrapped(struct buffer *out, const char *text, size_t column, size_t indent,
                         size_t width);

bool text_is_utf8(const char *text);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

// Writes text into HTML and XML. Any thread may call.
#pragma once

#include "base/buffer.h"

// Appends any bytes as the printable text (text.h) of an element, or of a quoted attribute.
void markup_append_text(struct buffer *out, const char *text);
// The same for text that is printable already, but may have line ends.
void markup_append_lines(struct buffer *out, struct bytes text);
void markup_append_base64(struct buffer *out, struct bytes bytes);

#include "views/cell_text.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"

enum { BAR_WIDTH = 30 };

void cell_format_place(struct place place, size_t room, struct buffer *text)
{
    AUTO_BUFFER struct buffer name = {0};
    AUTO_BUFFER struct buffer rest = {0};
    text_append_printable(&name, place.file ? place.file : place.module);
    if (place.file && place.line)
        buffer_format(&rest, ":%" PRIu64, place.line);
    size_t line_size = rest.size;
    // A library's file names mean little to those who only use it.
    if (place.file && strstr(place.module, ".so")) {
        AUTO_FREE char *library =
            memory_copy_text(place.module, (size_t)(strstr(place.module, ".so") - place.module));
        buffer_append_string(&rest, " in ");
        text_append_printable(&rest, library);
    }
    size_t wanted = MINIMUM(text_width(buffer_text(&name)), (size_t)CELL_NARROWEST_TEXT);
    if (wanted + text_width(buffer_text(&rest)) > room)
        rest.size = line_size < room ? line_size : 0;
    text_append_fitted(text, buffer_text(&name), room - text_width(buffer_text(&rest)));
    buffer_append(text, rest.data, rest.size);
}

static void format_bar(uint64_t weight, uint64_t total, struct buffer *text)
{
    double length = total ? BAR_WIDTH * (double)weight / (double)total : 0;
    for (int i = 0; i < BAR_WIDTH && i + 0.5 < length; i++)
        buffer_append_string(text, "█");
}

void cell_format_number(const struct table *table, enum column_type type, uint64_t value,
                        struct buffer *text)
{
    if (type == COLUMN_WEIGHT || type == COLUMN_TOP_WEIGHT)
        buffer_append_string(text, quantity_share(value, table->total).text);
    else if (type == COLUMN_BYTES || (type == COLUMN_TIME && table->unit == METRIC_BYTES))
        buffer_append_string(text, quantity_bytes(value).text);
    else if (type == COLUMN_COUNT || (type == COLUMN_TIME && !table->ns_per_unit))
        buffer_append_string(
            text, quantity_count(table->is_estimate ? quantity_round(value) : value).text);
    else if ((type == COLUMN_DURATION || type == COLUMN_OPTIONAL) && value == CELL_UNKNOWN)
        buffer_append_string(text, "-");
    else if (type == COLUMN_CHANGE)
        buffer_format(text, "%s%s",
                      (int64_t)value < 0 ? "-"
                      : value            ? "+"
                                         : "",
                      quantity_duration((int64_t)value < 0 ? -value : value).text);
    else if (type == COLUMN_TIME || type == COLUMN_DURATION)
        buffer_append_string(
            text, quantity_duration(type == COLUMN_TIME ? value * table->ns_per_unit : value).text);
    else if (type == COLUMN_MOMENT)
        buffer_format(text, "%" PRIu64 ".%06" PRIu64 " s", (uint64_t)(value / NS_PER_SECOND),
                      (uint64_t)(value % NS_PER_SECOND / 1000));
    else if (type == COLUMN_BAR)
        format_bar(value, table->total, text);
    else
        buffer_format(text, "%" PRIu64, value);
}

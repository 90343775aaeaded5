#include "capture/presets/lines.h"

#include <ctype.h>
#include <ini.h>

#include "base/array.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LINE_RESERVE = 3 }; // inih's, for a line break and a NUL

#ifdef DOGFISH_INI_MAX_LINE
enum { LONGEST_LINE = 4000 };

// Only Debian's inih lets a program choose.
__attribute__((constructor)) static void allow_long_lines(void)
{
    ini_max_line = LONGEST_LINE + LINE_RESERVE;
    ini_initial_alloc = ini_max_line;
}
#else
enum { LONGEST_LINE = INI_MAX_LINE - LINE_RESERVE };
#endif

size_t ini_longest_line(void)
{
    return LONGEST_LINE;
}

static int take_setting(void *row, UNUSED const char *section, const char *name, const char *value)
{
    struct ini_line *line = row;
    line->type = LINE_SETTING;
    line->name = memory_copy_string(name);
    size_t size = strlen(value);
    bool is_quoted = size >= 2 && value[0] == '"' && strchr(value + 1, '"') == value + size - 1;
    line->value = is_quoted ? memory_copy_text(value + 1, size - 2) : memory_copy_string(value);
    return true;
}

// inih tells of a section only with its first setting, and cuts a long name short.
static void take_section(const char *text, struct ini_line *line)
{
    const char *name = text + 1 + strspn(text + 1, " \t");
    size_t size = strcspn(name, "]");
    const char *rest = name + size + 1;
    rest += strspn(rest, " \t");
    if (*rest && *rest != ';' && *rest != '#')
        return;
    while (size && isspace((unsigned char)name[size - 1]))
        size--;
    line->type = LINE_SECTION;
    line->name = memory_copy_text(name, size);
}

// Given a line at a time, inih finds every bad one, and takes no indented one for a continuation.
static void parse_line(const char *text, struct ini_line *line)
{
    line->type = LINE_MALFORMED;
    if (!*text)
        line->type = LINE_BLANK;
    else if (*text == ';' || *text == '#')
        line->type = LINE_COMMENT;
    else if (strlen(text) > LONGEST_LINE)
        line->type = LINE_TOO_LONG;
    else if (ini_parse_string(text, take_setting, line) == 0 && *text == '[')
        take_section(text, line);
}

struct ini_line *ini_lines_read(struct bytes text)
{
    AUTO_FREE char *copy = memory_copy_text(text.size ? (const char *)text.data : "", text.size);
    struct ini_line *lines = NULL;
    for (size_t at = 0; at < text.size; at = arrlast(lines).next) {
        if (strncmp(copy + at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            at += strlen(BYTE_ORDER_MARK);
        struct ini_line line = {.start = at + strspn(copy + at, " \t\f\v")};
        line.end = line.start + strcspn(copy + line.start, "\r\n");
        line.next = line.end + (copy[line.end] == '\r');
        line.next += copy[line.next] == '\n';
        copy[line.end] = '\0';
        parse_line(copy + line.start, &line);
        arrput(lines, line);
    }
    return lines;
}

void ini_lines_free(struct ini_line **lines)
{
    array_each (line, *lines) {
        free(line->name);
        free(line->value);
    }
    arrfree(*lines);
}

const char *ini_trailing_comment(const char *text)
{
    for (;;) {
        text += strcspn(text, " \t");
        const char *after = text + strspn(text, " \t");
        if (!*text || *after == ';')
            return text;
        text = after;
    }
}

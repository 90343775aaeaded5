#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

enum { BROKEN = -1 };

// Reads one character and advances; a byte that starts no valid sequence is BROKEN.
static int32_t next_character(const char **text)
{
    static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return BROKEN;
    int extra = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    int32_t character = bytes[0] & (0x3f >> extra);
    for (int i = 1; i <= extra; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return BROKEN;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    if (character < smallest[extra] || character > 0x10ffff || (character & ~0x7ff) == 0xd800)
        return BROKEN;
    *text += extra;
    return character;
}

// Controls, and the characters that break a line or turn the direction of what follows.
static bool is_control(int32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

void text_append_printable(struct buffer *out, const char *text)
{
    const char *plain = text;
    while (*text) {
        const char *start = text;
        if (!is_control(next_character(&text)))
            continue;
        buffer_append(out, plain, (size_t)(start - plain));
        for (; start < text; start++)
            buffer_format(out, "\\x%02x", (uint8_t)*start);
        plain = text;
    }
    buffer_append_string(out, plain);
}

void text_append_json(struct buffer *out, const char *text)
{
    buffer_append_string(out, "\"");
    const char *plain = text;
    while (*text) {
        const char *start = text;
        int32_t character = next_character(&text);
        bool is_markup = character == '<' && (*text == '/' || *text == '!');
        if (!is_control(character) && character != '"' && character != '\\' && !is_markup)
            continue;
        buffer_append(out, plain, (size_t)(start - plain));
        if (character == '"' || character == '\\')
            buffer_format(out, "\\%c", character);
        else
            buffer_format(out, "\\u%04x", character == BROKEN ? 0xfffd : character);
        plain = text;
    }
    buffer_append_string(out, plain);
    buffer_append_string(out, "\"");
}

// Appends printable text between two `quote`s, with `escaped` for each one inside.
static void append_quoted(struct buffer *out, const char *text, char quote, const char *escaped)
{
    buffer_repeat(out, quote, 1);
    for (; *text; text++) {
        if (*text == quote)
            buffer_append_string(out, escaped);
        else
            buffer_repeat(out, *text, 1);
    }
    buffer_repeat(out, quote, 1);
}

void text_append_csv(struct buffer *out, const char *text)
{
    AUTO_BUFFER struct buffer field = {0};
    if (*text && strchr("=+-@", *text))
        buffer_append_string(&field, "'");
    text_append_printable(&field, text);
    if (strpbrk(buffer_text(&field), ",;\""))
        append_quoted(out, buffer_text(&field), '"', "\"\"");
    else
        buffer_append(out, field.data, field.size);
}

void text_append_shell_word(struct buffer *out, const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
    if (*text && !text[strspn(text, plain)])
        buffer_append_string(out, text);
    else
        append_quoted(out, text, '\'', "'\\''");
}

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t next_width(const char **text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int32_t character = next_character(text);
    if (character < 0x300)
        return 1;
    pthread_once(&once, load_utf8_locale);
    locale_t previous = uselocale(utf8_locale);
    int width = wcwidth(character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += next_width(&text);
    return width;
}

void text_append_fitted(struct buffer *out, const char *text, size_t width)
{
    size_t left = text_width(text);
    if (left <= width || width == 0) {
        buffer_append_string(out, width ? text : "");
        return;
    }
    size_t room = width - 1;
    for (size_t head = room / 2;;) {
        const char *next = text;
        size_t step = next_width(&next);
        if (step > head)
            break;
        buffer_append(out, text, (size_t)(next - text));
        text = next;
        head -= step;
        room -= step;
        left -= step;
    }
    buffer_append_string(out, "…");
    while (left > room)
        left -= next_width(&text);
    buffer_append_string(out, text);
}

void text_append_clipped(struct buffer *out, const char *text, size_t width)
{
    const char *cut = text; // after all that leaves room for the "…"
    size_t used = 0;
    for (const char *at = text; *at && used <= width;) {
        used += next_width(&at);
        cut = used < width ? at : cut;
    }
    buffer_append(out, text, used <= width ? strlen(text) : (size_t)(cut - text));
    buffer_append_string(out, used <= width || !width ? "" : "…");
}

void text_append_wrapped(struct buffer *out, const char *text, size_t column, size_t indent,
                         size_t width)
{
    for (bool is_first = true; *text; is_first = false) {
        const char *word = text;
        size_t word_width = 0;
        for (bool is_quoted = false; *text && (is_quoted || *text != ' ');) {
            is_quoted ^= *text == '`';
            word_width += next_width(&text);
        }
        if (!is_first && column + 1 + word_width > width) {
            buffer_append_string(out, "\n");
            buffer_repeat(out, ' ', indent);
            column = indent;
        } else if (!is_first) {
            buffer_append_string(out, " ");
            column++;
        }
        buffer_append(out, word, (size_t)(text - word));
        column += word_width;
        text += *text == ' ';
    }
}

bool text_is_utf8(const char *text)
{
    while (*text)
        if (next_character(&text) == BROKEN)
            return false;
    return true;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text);
    size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

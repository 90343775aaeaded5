#include "base/markup.h"

#include "base/text.h"

// U+FFFE and U+FFFF are valid in UTF-8, but XML has no way to write them.
static bool is_refused_by_xml(const uint8_t *text, size_t size)
{
    return size >= 3 && text[0] == 0xef && text[1] == 0xbf && text[2] >= 0xbe;
}

void markup_append_lines(struct buffer *out, struct bytes text)
{
    static const char *const entities[UINT8_MAX + 1] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;
        if (is_refused_by_xml(at, text.size - i)) {
            buffer_format(out, "\\xef\\xbf\\x%02x", at[2]);
            i += 2;
        } else if (entities[*at]) {
            buffer_append_string(out, entities[*at]);
        } else {
            buffer_append(out, at, 1);
        }
    }
}

void markup_append_text(struct buffer *out, const char *text)
{
    AUTO_BUFFER struct buffer printable = {0};
    text_append_printable(&printable, text);
    markup_append_lines(out, buffer_bytes(&printable));
}

void markup_append_base64(struct buffer *out, struct bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t first = 0; first < bytes.size; first += 3) {
        size_t count = MINIMUM(bytes.size - first, (size_t)3);
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes.data[first + i] << (16 - 8 * i);
        char text[] = "====";
        for (size_t i = 0; i <= count; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        buffer_append(out, text, 4);
    }
}

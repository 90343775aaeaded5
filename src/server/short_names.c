#include "server/short_names.h"

#include "base/intern.h"
#include "base/symbol_text.h"

// The next string of a JSON text, as it is written there, or one without data.
static struct bytes take_string(const uint8_t **at, const uint8_t *end)
{
    const uint8_t *start = memchr(*at, '"', (size_t)(end - *at));
    if (!start)
        return (struct bytes){0};
    const uint8_t *last = ++start;
    while (*last != '"')
        last += *last == '\\' ? 2 : 1;
    *at = last + 1;
    return (struct bytes){start, (size_t)(last - start)};
}

static bool is_key_of_prose(struct bytes key)
{
    static const char *const keys[] = {"text", "message", "remedy", "output"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (key.size == strlen(keys[i]) && memcmp(key.data, keys[i], key.size) == 0)
            return true;
    return false;
}

// Shortening drops and replaces only whole words, so it leaves JSON's escapes sound.
static void add_pair(struct bytes text, struct intern_table *seen, struct buffer *pairs)
{
    AUTO_FREE char *name = memory_copy_text(text.data, text.size);
    if (intern_find(seen, name))
        return;
    intern_string(seen, name);
    AUTO_FREE char *readable = symbol_make_readable(name);
    if (strcmp(name, readable) != 0)
        buffer_format(pairs, "%s\"%s\":\"%s\"", pairs->size ? "," : "", name, readable);
}

void short_names_add(struct json *json, size_t start)
{
    CLEANUP(intern_deinit) struct intern_table seen = {0};
    AUTO_BUFFER struct buffer pairs = {0};
    const uint8_t *at = json->out->data + start, *end = json->out->data + json->out->size;
    bool is_prose = false;
    for (struct bytes text; (text = take_string(&at, end)).data;) {
        if (at < end && *at == ':')
            is_prose = is_key_of_prose(text);
        else if (!is_prose &&
                 (memchr(text.data, ':', text.size) || memchr(text.data, '<', text.size)))
            add_pair(text, &seen, &pairs);
    }
    if (!pairs.size)
        return;
    json_open(json, "short_names", '{');
    buffer_append(json->out, pairs.data, pairs.size);
    json_close(json, '}');
}

#include "symbolize/script_names.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

char *script_path(const char *url)
{
    if (!text_starts_with(url, "file:///"))
        return memory_copy_string(url);
    struct buffer path = {0};
    for (const char *next = url + strlen("file://"); *next && !strchr("?#", *next); next++) {
        char byte = *next;
        if (byte == '%' && isxdigit((uint8_t)next[1]) && isxdigit((uint8_t)next[2])) {
            byte = (char)strtol((char[]){next[1], next[2], '\0'}, NULL, 16);
            next += 2;
        }
        buffer_append(&path, &byte, 1);
    }
    return buffer_take_text(&path);
}

// Cuts `separator` and a number off the end.
static bool take_number(char *text, char separator, uint32_t *number)
{
    char *last = strrchr(text, separator);
    if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
        return false;
    *number = (uint32_t)strtoul(last + 1, NULL, 10);
    *last = '\0';
    return true;
}

// One sign for the tier, with an o before it for code that is entered in a loop, and a prime after
// it for code that is specialised.
static const char *skip_tier(const char *text)
{
    const char *sign = text + (*text == 'o');
    if (*sign && strchr("+*", *sign))
        return sign + 1 + (sign[1] == '\'');
    return text + (*text == '~' || *text == '^');
}

// Both the name and the path may hold spaces.
static char *find_space_before_path(char *text)
{
    static const char *const starts[] = {" file://", " /"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strstr(text, starts[i]))
            return strstr(text, starts[i]);
    return strrchr(text, ' ');
}

// "NAME-INDEX-TIER"
static struct script_name read_wasm(const char *text)
{
    char *name = memory_copy_string(text);
    if (text_ends_with(name, "-liftoff") || text_ends_with(name, "-turbofan")) {
        *strrchr(name, '-') = '\0';
        take_number(name, '-', &(uint32_t){0});
    }
    return (struct script_name){name};
}

// "NAME PATH:LINE:COLUMN". Node.js 18 has no column.
static struct script_name read_javascript(const char *text)
{
    text = skip_tier(text);
    AUTO_FREE char *name = memory_copy_string(text);
    uint32_t line, column = 0;
    if (!take_number(name, ':', &line))
        return read_wasm(text);
    uint32_t last = line;
    column = take_number(name, ':', &line) ? last : 0;
    char *space = find_space_before_path(name);
    if (!space)
        return read_wasm(text);
    *space = '\0';
    struct script_name read = {.file = script_path(space[1] ? space + 1 : "[eval]"), .line = line};
    const char *file = file_base_name(read.file);
    read.name = *name                      ? memory_copy_string(name)
                : line == 1 && column == 1 ? memory_format("(top level of %s)", file)
                : column ? memory_format("(anonymous at %s:%u:%u)", file, line, column)
                         : memory_format("(anonymous at %s:%u)", file, line);
    return read;
}

// "QUALIFIED_NAME:PATH"
static struct script_name read_python(const char *text)
{
    const char *colon = strchr(text, ':');
    if (!colon || colon == text || !colon[1])
        return (struct script_name){0};
    struct script_name read = {.file = memory_copy_string(colon + 1),
                               .python_name = memory_copy_text(text, (size_t)(colon - text))};
    read.name = strcmp(read.python_name, "<module>") == 0
                    ? memory_format("(top level of %s)", file_base_name(read.file))
                    : memory_copy_string(read.python_name);
    return read;
}

// V8 copies its built-in code, which then gets the names that it has in the symbol table.
static struct script_name read_builtin(const char *text)
{
    return (struct script_name){memory_format("Builtins_%s", text)};
}

static struct script_name read_handler(const char *text)
{
    return (struct script_name){memory_format("Builtins_%sHandler", text)};
}

// "'SOURCE' flags: 'FLAGS'"
static struct script_name read_pattern(const char *text)
{
    const char *end = strstr(text, "' flags: '");
    return (struct script_name){end ? memory_format("RegExp:%.*s", (int)(end - text), text) : NULL};
}

struct script_name script_name_read(const char *text)
{
    static const struct {
        const char *prefix;
        struct script_name (*read)(const char *rest);
    } kinds[] = {
        {"py::", read_python},
        {"JS:", read_javascript},
        {"LazyCompile:", read_javascript},
        {"Function:", read_javascript},
        {"InterpretedFunction:", read_javascript},
        {"Script:", read_javascript},
        {"Eval:", read_javascript},
        {"Builtin:", read_builtin},
        {"BytecodeHandler:", read_handler},
        {"RegExp.< src: '", read_pattern},
        {"RegExp.> src: '", read_pattern},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        // C++ has names such as Function::call.
        const char *rest =
            text + (text_starts_with(text, kinds[i].prefix) ? strlen(kinds[i].prefix) : 0);
        if (rest != text && *rest && *rest != ':')
            return kinds[i].read(rest);
    }
    return (struct script_name){0};
}

void script_name_deinit(struct script_name *name)
{
    free(name->name);
    free(name->file);
    free(name->python_name);
}

#include "symbolize/java_names.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"

#define IMPLICIT_PACKAGE "java/lang/"
#define LAMBDA "$$Lambda"

// A hidden class has its address after a dot, and before Java 21 that of a lambda has a serial
// number too. Both change from run to run.
static size_t measure_stable_part(const char *name, size_t size)
{
    const char *dot = memchr(name, '.', size);
    if (!dot)
        return size;
    const char *end = dot;
    while (end > name && isdigit((unsigned char)end[-1]))
        end--;
    size_t mark = strlen(LAMBDA "$");
    bool is_lambda = (size_t)(end - name) >= mark && memcmp(end - mark, LAMBDA "$", mark) == 0;
    return (size_t)((is_lambda ? end - 1 : dot) - name);
}

static void append_class(struct buffer *out, const char *name, size_t size)
{
    size = measure_stable_part(name, size);
    for (size_t i = 0; i < size; i++)
        buffer_append(out, name[i] == '/' ? "." : name + i, 1);
}

// Returns what follows the type, or NULL if there is none.
static const char *append_type(struct buffer *out, const char *at)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    const char *end = *at == 'L' ? strchr(at, ';') : letter ? at : NULL;
    if (!end)
        return NULL;
    if (letter) {
        buffer_append_string(out, primitives[letter - letters]);
    } else {
        const char *name = at + 1;
        if (text_starts_with(name, IMPLICIT_PACKAGE) &&
            name[strlen(IMPLICIT_PACKAGE) + strcspn(name + strlen(IMPLICIT_PACKAGE), "/;")] == ';')
            name += strlen(IMPLICIT_PACKAGE);
        append_class(out, name, (size_t)(end - name));
    }
    while (dimensions--)
        buffer_append_string(out, "[]");
    return end + 1;
}

struct demangled java_name_read(const char *symbol)
{
    const char *class_end = *symbol == 'L' ? strchr(symbol, ';') : NULL;
    const char *parameters = class_end && class_end[1] == '.' ? strrchr(class_end, '(') : NULL;
    if (!parameters)
        return (struct demangled){0};
    struct buffer text = {0};
    append_class(&text, symbol + 1, (size_t)(class_end - symbol) - 1);
    buffer_append(&text, class_end + 1, (size_t)(parameters - class_end) - 1);
    char *name = memory_copy_string(buffer_text(&text));

    buffer_append_string(&text, "(");
    const char *at = parameters + 1;
    while (at && *at != ')') {
        buffer_append_string(&text, at > parameters + 1 ? ", " : "");
        at = append_type(&text, at);
    }
    buffer_append_string(&text, at ? ")" : "…)");
    return (struct demangled){name, buffer_take_text(&text)};
}

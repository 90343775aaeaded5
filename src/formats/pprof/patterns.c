#include "formats/pprof/patterns.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/text.h"

enum { MAX_PATTERNS = 256, MAX_EXPRESSION_BYTES = 4096 };

// Returns the pattern, for free(), for all up to the next character that it has none for.
static char *take_plain(const char **at)
{
    struct buffer pattern = {0};
    for (;; ++*at) {
        const char *next = *at;
        if (text_starts_with(next, ".*") || (*next == '\\' && ispunct((unsigned char)next[1]))) {
            buffer_append(&pattern, *next == '.' ? "*" : next, *next == '.' ? 1 : 2);
            ++*at;
        } else if (*next && !strchr("|()?*+[]{}^$\\", *next)) {
            buffer_append(&pattern, *next == '.' ? "?" : next, 1);
        } else {
            return buffer_take_text(&pattern);
        }
    }
}

// The choices of a group, or the one of plain text, as an array of strings; NULL if there is
// neither.
static char **take_choices(const char **at)
{
    char **choices = NULL;
    const char *start = *at;
    if (*start != '(') {
        arrput(choices, take_plain(at));
        if (*at == start)
            array_free_strings(&choices);
        return choices;
    }
    do {
        ++*at;
        arrput(choices, take_plain(at));
    } while (**at == '|');
    if (**at != ')') {
        array_free_strings(&choices);
        return NULL;
    }
    if (*++*at == '?') {
        arrput(choices, memory_copy_string(""));
        ++*at;
    }
    return choices;
}

static bool add_alternative(const char **at, char ***patterns)
{
    CLEANUP(array_free_strings) char **starts = NULL;
    arrput(starts, memory_copy_string(""));
    while (**at && **at != '|') {
        CLEANUP(array_free_strings) char **choices = take_choices(at);
        if (!choices || arrlenu(starts) * arrlenu(choices) > MAX_PATTERNS)
            return false;
        char **longer = NULL;
        array_each (start, starts)
            array_each (choice, choices)
                arrput(longer, memory_format("%s%s", *start, *choice));
        array_free_strings(&starts);
        starts = longer;
    }
    while (arrlenu(starts))
        arrput(*patterns, arrpop(starts));
    return arrlenu(*patterns) <= MAX_PATTERNS;
}

bool patterns_compile(const char *expression, char ***patterns)
{
    if (strlen(expression) > MAX_EXPRESSION_BYTES)
        return false;
    for (const char *at = expression; *at; at += *at == '|')
        if (!add_alternative(&at, patterns))
            return false;
    return true;
}

static size_t size_before_parameters(const char *name)
{
    const char *at = name;
    for (; (at = strchr(at, '(')); at++) {
        bool is_operator = at - name >= 8 && text_starts_with(at - 8, "operator()");
        if (!is_operator && !text_starts_with(at, "(anonymous namespace)"))
            return (size_t)(at - name);
    }
    return strlen(name);
}

bool patterns_match(char *const *patterns, const char *name)
{
    if (!patterns)
        return false;
    name += *name == '.'; // as on PowerPC
    AUTO_FREE char *bare = memory_copy_text(name, size_before_parameters(name));
    array_each (pattern, patterns)
        if (fnmatch(*pattern, bare, 0) == 0)
            return true;
    return false;
}

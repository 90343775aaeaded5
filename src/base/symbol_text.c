#include "base/symbol_text.h"

#include <ctype.h>

#include "base/text.h"

#define ELLIPSIS "…"

enum { MOST_LEVELS_KEPT = 2, ELLIPSIS_BYTES = 3 }; // of either spelling

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

size_t symbol_token_size(const char *at)
{
    static const char *const operators[] = {"<=>", "<<", ">>", "->", "<", ">", "()"};
    static const char *const wholes[] = {"::", "->", "(anonymous namespace)"};
    size_t size = 0;
    while (is_word_byte(at[size]))
        size++;
    if (size == strlen("operator") && text_starts_with(at, "operator"))
        for (size_t i = 0; i < COUNT_OF(operators); i++)
            if (text_starts_with(at + size, operators[i]))
                return size + strlen(operators[i]);
    for (size_t i = 0; !size && i < COUNT_OF(wholes); i++)
        if (*at == *wholes[i] && text_starts_with(at, wholes[i]))
            return strlen(wholes[i]);
    return size ? size : *at != '\0';
}

// Steps over a token, or over a whole list in brackets if it opens one.
static const char *skip_part(const char *at)
{
    size_t depth = 0;
    do {
        size_t size = symbol_token_size(at);
        depth += size == 1 && strchr("<([{", *at);
        depth -= size == 1 && depth && strchr(">)]}", *at);
        at += size;
    } while (depth && *at);
    return at;
}

// What follows the outermost scope, or NULL if there is none.
static const char *skip_scope(const char *at)
{
    for (; *at; at = skip_part(at))
        if (text_starts_with(at, "::"))
            return at + strlen("::");
    return NULL;
}

// Appends the name without what is more than `levels` deep in a pair of `brackets`.
static void fold(struct buffer *out, const char *name, const char *brackets, size_t levels)
{
    size_t depth = 0;
    for (size_t size; (size = symbol_token_size(name)); name += size) {
        depth -= size == 1 && depth && *name == brackets[1];
        if (depth <= levels)
            buffer_append(out, name, size);
        if (size == 1 && *name == brackets[0] && depth++ == levels && name[1] != brackets[1])
            buffer_append_string(out, ELLIPSIS);
    }
}

void symbol_append_folded(struct buffer *out, const char *name)
{
    fold(out, name, "<>", 0);
}

static void append_inner_scopes(struct buffer *out, const char *name, size_t width)
{
    const char *rest = name;
    size_t needed = text_width(name);
    for (const char *next; needed > width && (next = skip_scope(rest)); rest = next) {
        AUTO_FREE char *scope = memory_copy_text(rest, (size_t)(next - rest));
        needed = needed - text_width(scope) + (rest == name ? text_width(ELLIPSIS "::") : 0);
    }
    AUTO_FREE char *text = memory_format("%s%s", rest == name ? "" : ELLIPSIS "::", rest);
    text_append_fitted(out, text, width);
}

char *symbol_fold_towards(const char *name, size_t width)
{
    struct buffer folded = {0};
    buffer_append_string(&folded, name);
    for (size_t levels = MOST_LEVELS_KEPT + 1;
         levels-- > 0 && text_width(buffer_text(&folded)) > width;) {
        folded.size = 0;
        fold(&folded, name, "<>", levels);
    }
    return buffer_take_text(&folded);
}

void symbol_append_fitted(struct buffer *out, const char *name, size_t width)
{
    AUTO_FREE char *folded = symbol_fold_towards(name, width);
    AUTO_BUFFER struct buffer bare = {0};
    bool is_too_wide = text_width(folded) > width;
    if (is_too_wide)
        fold(&bare, folded, "()", 0);
    append_inner_scopes(out, is_too_wide ? buffer_text(&bare) : folded, width);
}

void symbol_append_short(struct buffer *out, const char *name, size_t width)
{
    AUTO_FREE char *readable = symbol_make_readable(name);
    symbol_append_fitted(out, readable, width);
}

static const char *find_ellipsis(const char *pattern)
{
    const char *sign = strstr(pattern, ELLIPSIS);
    const char *dots = strstr(pattern, "...");
    return sign && (!dots || sign < dots) ? sign : dots;
}

bool symbol_has_ellipsis(const char *pattern)
{
    return find_ellipsis(pattern);
}

bool symbol_fits_pattern(const char *name, const char *pattern)
{
    const char *gap = find_ellipsis(pattern);
    if (!gap)
        return strcmp(name, pattern) == 0;
    if (strncmp(name, pattern, (size_t)(gap - pattern)) != 0)
        return false;
    for (; gap; gap = find_ellipsis(pattern)) {
        size_t size = (size_t)(gap - pattern);
        if (!(name = memmem(name, strlen(name), pattern, size)))
            return false;
        name += size;
        pattern = gap + ELLIPSIS_BYTES;
    }
    return text_ends_with(name, pattern);
}

static bool opens_list(const char *at)
{
    return ((*at == '<' || *at == '(') && symbol_token_size(at) == 1) ||
           text_starts_with(at, "[abi:");
}

bool symbol_is_short_for(const char *name, const char *typed)
{
    for (const char *start = name;;) {
        bool follows_parameters = name > start && name[-1] == ')';
        name += strspn(name, " ");
        typed += strspn(typed, " ");
        // What is left after the parameters is `const` or the like, unless it is a local class.
        if (!*typed && (!*name || (follows_parameters && !strstr(name, "::"))))
            return true;
        size_t size = symbol_token_size(name);
        if (size == symbol_token_size(typed) && strncmp(name, typed, size) == 0) {
            name += size;
            typed += size;
        } else if (name > start && opens_list(name)) {
            name = skip_part(name);
        } else {
            return false;
        }
    }
}

bool symbol_is_short_for_end(const char *name, const char *typed)
{
    // Most names fail this, which is much quicker than finding their scopes.
    if (!memmem(name, strlen(name), typed, symbol_token_size(typed)))
        return false;
    for (; name; name = skip_scope(name))
        if (symbol_is_short_for(name, typed))
            return true;
    return false;
}

void symbol_drop_clone_suffixes(char *symbol)
{
    static const char *const markers[] = {".cold",     ".isra",       ".constprop", ".part",
                                          ".lto_priv", ".localalias", ".llvm",      ".__uniq",
                                          ".clone",    ".specialized"};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        char *found = strstr(symbol, markers[i]);
        if (found && found > symbol && strchr(".", found[strlen(markers[i])]))
            *found = '\0';
    }
}

size_t symbol_size_without_parameters(const char *name)
{
    const char *end = strrchr(name, ')');
    if (!end || (end[1] && !text_starts_with(end, ") const") && !text_starts_with(end, ") &")))
        return strlen(name);
    size_t depth = 0;
    for (const char *at = end; at > name; at--) {
        depth += (size_t)(*at == ')') - (size_t)(*at == '(');
        if (!depth)
            return at[-1] == ' ' ? strlen(name) : (size_t)(at - name);
    }
    return strlen(name);
}

// Respells a demangled C++ name as its author would have written it. Nothing goes that a reader
// could not put back: an argument is dropped only if it equals the standard's default.
#include "base/symbol_text.h"
#include "base/text.h"

enum { MOST_LEVELS = 64, MOST_ARGUMENTS = 5 };

#define ALLOCATOR "std::allocator<$1>"
// The demangler puts `const` last, and gcc's DWARF first.
#define PAIR_ALLOCATOR \
    "std::allocator<std::pair<$1 const, $2>>|std::allocator<std::pair<const $1, $2>>"
#define TRAITS "std::char_traits<$1>"
#define LESS "std::less<$1>"
#define HASHING "std::hash<$1>", "std::equal_to<$1>"
#define ATOMIC_COUNTS "(__gnu_cxx::_Lock_policy)2"

// Bars part alternatives, and $1 and $2 stand for the first two arguments.
static const struct standard_template {
    const char *names; // in std
    const char *defaults[MOST_ARGUMENTS];
} templates[] = {
    {"vector|deque|list|forward_list|_Vector_base|_Deque_base|_List_base", {NULL, ALLOCATOR}},
    {"set|multiset", {NULL, LESS, ALLOCATOR}},
    {"map|multimap", {NULL, NULL, LESS, PAIR_ALLOCATOR}},
    {"unordered_set|unordered_multiset", {NULL, HASHING, ALLOCATOR}},
    {"unordered_map|unordered_multimap", {NULL, NULL, HASHING, PAIR_ALLOCATOR}},
    {"stack|queue", {NULL, "std::deque<$1>"}},
    {"priority_queue", {NULL, "std::vector<$1>", LESS}},
    {"unique_ptr|__uniq_ptr_impl", {NULL, "std::default_delete<$1>"}},
    {"__shared_ptr|__weak_ptr", {NULL, ATOMIC_COUNTS}},
    {"basic_string|basic_stringbuf|basic_stringstream|basic_istringstream|basic_ostringstream",
     {NULL, TRAITS, ALLOCATOR}},
    {"basic_string_view|basic_ios|basic_streambuf|basic_istream|basic_ostream|basic_iostream|"
     "basic_filebuf|basic_fstream|basic_ifstream|basic_ofstream|istreambuf_iterator|"
     "ostreambuf_iterator",
     {NULL, TRAITS}},
};

// An open bracket. All are offsets into the output.
struct level {
    char bracket;
    size_t name;                          // of what the bracket follows, with its scopes
    size_t arguments[MOST_ARGUMENTS + 1]; // the last holds the place of all further ones
    size_t count;
};

struct speller {
    struct buffer text;
    size_t name; // where the qualified name that is being written starts
    struct level levels[MOST_LEVELS];
    size_t depth;
    bool has_just_closed; // a template, as against `operator>`
};

static struct bytes text_between(const struct speller *speller, size_t start, size_t end)
{
    return bytes_slice(buffer_bytes(&speller->text), start, end - start);
}

static struct bytes argument(const struct speller *speller, const struct level *level, size_t index)
{
    return text_between(speller, level->arguments[index],
                        index + 1 < level->count ? level->arguments[index + 1] - strlen(", ")
                                                 : speller->text.size);
}

static bool take(struct bytes *text, struct bytes start)
{
    if (start.size > text->size || (start.size && memcmp(text->data, start.data, start.size) != 0))
        return false;
    *text = bytes_slice(*text, start.size, text->size - start.size);
    return true;
}

static bool take_word(struct bytes *text, const char *word)
{
    return take(text, (struct bytes){(const uint8_t *)word, strlen(word)});
}

static bool is_one_of(const struct speller *speller, const struct level *level, struct bytes text,
                      const char *patterns)
{
    for (const char *at = patterns; *at; at += *at == '|') {
        struct bytes rest = text;
        bool fits = true;
        for (; *at && *at != '|'; at += *at == '$' ? 2 : 1)
            fits = fits && take(&rest, *at == '$' ? argument(speller, level, at[1] == '2')
                                                  : (struct bytes){(const uint8_t *)at, 1});
        if (fits && !rest.size)
            return true;
    }
    return false;
}

// Puts `text`, which may lie in the output, between two words in place of the whole template.
static void rename_template(struct speller *speller, const struct level *level, const char *before,
                            struct bytes text, const char *after)
{
    AUTO_FREE char *copy = memory_copy_text(text.data, text.size);
    speller->text.size = level->name;
    buffer_format(&speller->text, "%s%s%s", before, copy, after);
}

// These two return whether they have ended the template.
static bool shorten_standard(struct speller *speller, struct level *level, struct bytes name)
{
    const struct standard_template *found = templates;
    while (!is_one_of(speller, level, name, found->names))
        if (++found == templates + COUNT_OF(templates))
            return false;
    while (level->count <= MOST_ARGUMENTS && found->defaults[level->count - 1] &&
           is_one_of(speller, level, argument(speller, level, level->count - 1),
                     found->defaults[level->count - 1]))
        speller->text.size = level->arguments[--level->count] - strlen(", ");

    struct bytes letter = argument(speller, level, 0);
    if (level->count > 1 || !take_word(&name, "basic_") ||
        !is_one_of(speller, level, letter, "char|wchar_t"))
        return false;
    rename_template(speller, level, take_word(&letter, "w") ? "std::w" : "std::", name, "");
    return true;
}

// libstdc++ wraps the pointers that are the iterators of vectors and strings.
static bool shorten_iterator(struct speller *speller, const struct level *level)
{
    if (level->count != 2)
        return false;
    struct bytes pointer = argument(speller, level, 0);
    struct bytes container = argument(speller, level, 1);
    AUTO_FREE char *text = memory_copy_text(pointer.data, pointer.size);
    bool is_constant = text_ends_with(text, " const*") ||
                       (text_starts_with(text, "const ") && !text_ends_with(text, "**"));
    struct bytes rest = container;
    if (!take_word(&rest, "std::vector<") &&
        !is_one_of(speller, level, container, "std::string|std::wstring"))
        return false;
    rename_template(speller, level, "", container, is_constant ? "::const_iterator" : "::iterator");
    return true;
}

static void close_template(struct speller *speller)
{
    struct level *level = &speller->levels[--speller->depth];
    struct bytes name = text_between(speller, level->name, level->arguments[0] - strlen("<"));
    bool is_ended = is_one_of(speller, level, name, "__gnu_cxx::__normal_iterator")
                        ? shorten_iterator(speller, level)
                        : take_word(&name, "std::") && shorten_standard(speller, level, name);
    buffer_append_string(&speller->text, is_ended ? "" : ">");
    speller->name = level->name;
}

static void write_token(struct speller *speller, const char *at, size_t size)
{
    struct level *level = speller->depth ? &speller->levels[speller->depth - 1] : NULL;
    char sign = (char)(size == 1 ? *at : 'a');
    speller->has_just_closed = sign == '>' && level && level->bracket == '<';
    if (speller->has_just_closed) {
        close_template(speller);
        return;
    }
    buffer_append(&speller->text, at, size);
    if (strchr("<([{", sign)) {
        speller->levels[speller->depth++] =
            (struct level){sign, speller->name, {speller->text.size}, 1};
    } else if (strchr(")]}", sign)) {
        // What is still open in there was a comparison.
        while (speller->depth && speller->levels[--speller->depth].bracket == '<')
            ;
    } else if (sign == ' ' && level && at[-1] == ',') {
        level->count = MINIMUM(level->count + 1, COUNT_OF(level->arguments));
        level->arguments[level->count - 1] = speller->text.size;
    }
    if (strchr("<([{ ,*&", sign))
        speller->name = speller->text.size;
}

// The length of what is to go at `at`, or 0.
static size_t measure_clutter(const struct speller *speller, const char *at)
{
    static const char *const inline_namespaces[] = {"__cxx11::", "__1::", "__ndk1::", "_V2::"};
    if (text_starts_with(at, "[abi:")) {
        size_t end = strlen("[abi:") + symbol_token_size(at + strlen("[abi:"));
        return at[end] == ']' ? end + 1 : 0;
    }
    if (speller->has_just_closed && text_starts_with(at, " >"))
        return 1;
    struct bytes scopes = text_between(speller, speller->name, speller->text.size);
    for (size_t i = 0; *at == '_' && i < COUNT_OF(inline_namespaces); i++)
        if (text_starts_with(at, inline_namespaces[i]) && take_word(&scopes, "std::"))
            return strlen(inline_namespaces[i]);
    return 0;
}

char *symbol_make_readable(const char *name)
{
    if (!strstr(name, "std::") && !strstr(name, "> >") && !strstr(name, "[abi:"))
        return memory_copy_string(name);
    struct speller speller = {0};
    buffer_reserve(&speller.text, strlen(name));
    for (const char *at = name; *at;) {
        if (speller.depth == MOST_LEVELS) {
            buffer_deinit(&speller.text);
            return memory_copy_string(name);
        }
        size_t size = measure_clutter(&speller, at);
        if (!size)
            write_token(&speller, at, size = symbol_token_size(at));
        at += size;
    }
    return buffer_take_text(&speller.text);
}

bool symbol_holds(const char *name, const char *text)
{
    if (strcasestr(name, text))
        return true;
    AUTO_FREE char *readable = symbol_make_readable(name);
    return strcasestr(readable, text);
}

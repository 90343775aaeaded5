#include "query/stable_name.h"

#include <ctype.h>

#include "base/openmp_name.h"
#include "base/symbol_text.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

enum { RUST_HASH_DIGITS = 16 };

// The length of the part at `text` that is to go, or 0.
static size_t measure_unstable(const char *text)
{
    if (text_starts_with(text, " [clone .") && strchr(text, ']'))
        return (size_t)(strchr(text, ']') + 1 - text);
    if (text_starts_with(text, " (.") && strchr(text, ')')) // as LLVM's demangler has them
        return (size_t)(strchr(text, ')') + 1 - text);
    if (text_starts_with(text, "::h") && strspn(text + 3, HEX_DIGITS) == RUST_HASH_DIGITS &&
        !isalnum((unsigned char)text[3 + RUST_HASH_DIGITS]))
        return 3 + RUST_HASH_DIGITS;
    // A crate's disambiguator in Rust's v0 names: `core[846817f741e54dfd]::ptr`.
    size_t digits = *text == '[' ? strspn(text + 1, HEX_DIGITS) : 0;
    if (digits > RUST_HASH_DIGITS / 2 && text_starts_with(text + 1 + digits, "]::"))
        return digits + 2;
    if (text_starts_with(text, "@@") || text_starts_with(text, "@GLIBC"))
        return strlen(text);
    return 0;
}

char *stable_function_name(const char *name)
{
    AUTO_BUFFER struct buffer text = {0};
    for (const char *at = name; *at;) {
        size_t skipped = at > name && strchr(" :[@", *at) ? measure_unstable(at) : 0;
        if (!skipped)
            buffer_append(&text, at, 1);
        at += skipped ? skipped : 1;
    }
    char *stable = buffer_text(&text);
    symbol_drop_clone_suffixes(stable);
    // Other tools' files have the compiler's name for an OpenMP region.
    struct openmp_label label = openmp_cut_label(stable);
    return memory_format("%s%s", stable, label.text);
}

size_t stable_name_size(const char *name)
{
    size_t size = strlen(name);
    size_t end = size - (text_ends_with(name, ") const") ? strlen(" const") : 0);
    if (!end || name[end - 1] != ')')
        return size;
    for (size_t depth = 0; end-- > 1;) {
        depth += name[end] == ')';
        depth -= name[end] == '(';
        if (depth)
            continue;
        size_t word = strlen("operator");
        bool is_call_operator = end >= word && text_starts_with(name + end - word, "operator()");
        return name[end - 1] == ' ' || is_call_operator ? size : end;
    }
    return size;
}

char *stable_module_name(const char *name)
{
    const char *suffix = strstr(name, ".so");
    while (suffix && suffix[3] && suffix[3] != '.')
        suffix = strstr(suffix + 1, ".so");
    if (!suffix)
        return memory_copy_string(name);
    const char *end = name;
    for (; end < suffix; end++) {
        bool is_hash = *end == '-' && strspn(end + 1, HEX_DIGITS) >= RUST_HASH_DIGITS / 2;
        if (*end == '.' || is_hash || (*end == '-' && isdigit((unsigned char)end[1])))
            break;
    }
    return memory_format("%.*s.so", (int)(end - name), name);
}

#include "symbolize/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/openmp_name.h"
#include "base/symbol_text.h"
#include "base/text.h"

// Templates can expand to megabytes; nobody reads that far.
enum { MAX_NAME_BYTES = 16384 };

#define MODULE_MARK "_MOD_"

// gfortran calls what a module holds __module_MOD_name, with both names in lower case, and a
// submodule `module.submodule`. Returns the length of that part, or 0 for any other symbol.
static size_t measure_fortran_module(const char *symbol)
{
    if (!text_starts_with(symbol, "__"))
        return 0;
    size_t size = strspn(symbol + 2, "abcdefghijklmnopqrstuvwxyz0123456789_.");
    const char *mark = symbol + 1 + size;
    return size > 1 && text_starts_with(mark, MODULE_MARK) && mark[strlen(MODULE_MARK)] ? size - 1
                                                                                        : 0;
}

static struct demangled read_fortran(const char *symbol)
{
    if (strcmp(symbol, "MAIN__") == 0)
        return (struct demangled){memory_copy_string("main program")};
    size_t size = measure_fortran_module(symbol);
    if (!size)
        return (struct demangled){0};
    struct buffer name = {0};
    for (const char *at = symbol + 2; at < symbol + 2 + size; at++)
        buffer_append(&name, *at == '.' ? "::" : at, *at == '.' ? 2 : 1);
    buffer_format(&name, "::%s", symbol + 2 + size + strlen(MODULE_MARK));
    return (struct demangled){buffer_take_text(&name)};
}

// The GNU runtime calls a method _i_Class_Category_selector, or _c_ for one of the class, with `_`
// for each colon. An underscore of the author's looks the same, so only clang's DWARF is sure.
static struct demangled read_objective_c(const char *symbol)
{
    if (!text_starts_with(symbol, "_i_") && !text_starts_with(symbol, "_c_"))
        return (struct demangled){0};
    const char *class = symbol + strlen("_i_");
    const char *letter = class + strspn(class, "_");
    const char *class_end = strchr(letter, '_');
    const char *category_end = class_end ? strchr(class_end + 1, '_') : NULL;
    if (!isupper((unsigned char)*letter) || !category_end || !category_end[1])
        return (struct demangled){0};
    struct buffer name = {0};
    buffer_format(&name, "%c[%.*s", symbol[1] == 'i' ? '-' : '+', (int)(class_end - class), class);
    if (category_end > class_end + 1)
        buffer_format(&name, "(%.*s)", (int)(category_end - class_end - 1), class_end + 1);
    const char *selector = category_end + 1;
    const char *first_word = selector + strspn(selector, "_");
    bool has_arguments = text_ends_with(selector, "_");
    buffer_append_string(&name, " ");
    for (const char *at = selector; *at; at++)
        buffer_append(&name, *at == '_' && has_arguments && at > first_word ? ":" : at, 1);
    buffer_append_string(&name, "]");
    return (struct demangled){buffer_take_text(&name)};
}

static bool is_cpp_or_rust(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R");
}

static struct demangled read_cpp_or_rust(const char *symbol)
{
    char *name = is_cpp_or_rust(symbol) ? cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI) : NULL;
    if (!name)
        return (struct demangled){0};
    char *signature = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
    if (signature && strcmp(signature, name) == 0)
        memory_replace_string(&signature, NULL);
    return (struct demangled){name, signature};
}

static struct demangled read_plain(const char *symbol)
{
    return (struct demangled){memory_copy_string(symbol)};
}

bool demangle_is_mangled(const char *symbol)
{
    return is_cpp_or_rust(symbol) || measure_fortran_module(symbol);
}

// Takes over `text`, which may be NULL.
static char *finish(char *text, const char *label, const char *suffix)
{
    if (!text)
        return NULL;
    bool is_cut = strlen(text) > MAX_NAME_BYTES;
    char *finished =
        memory_format("%.*s%s%s%s", MAX_NAME_BYTES, text, is_cut ? "…" : "", label, suffix);
    free(text);
    return finished;
}

struct demangled demangle(const char *symbol)
{
    // Each gives no name for a symbol of another language.
    static struct demangled (*const readers[])(const char *symbol) = {
        read_fortran, read_objective_c, read_cpp_or_rust, read_plain};
    size_t size = strcspn(symbol, "@");
    bool is_stub = text_ends_with(symbol, "@plt") || text_ends_with(symbol, "@got");
    const char *suffix = is_stub ? symbol + size : "";
    AUTO_FREE char *plain = memory_copy_text(symbol, size ? size : strlen(symbol));
    symbol_drop_clone_suffixes(plain);
    struct openmp_label label = openmp_cut_label(plain);
    struct demangled read = {0};
    for (size_t i = 0; !read.name && i < COUNT_OF(readers); i++)
        read = readers[i](plain);
    return (struct demangled){finish(read.name, label.text, suffix),
                              finish(read.signature, label.text, suffix)};
}

void demangled_deinit(struct demangled *demangled)
{
    free(demangled->name);
    free(demangled->signature);
}

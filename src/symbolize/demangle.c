#include "symbolize/demangle.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/symbol_text.h"
#include "base/text.h"

// Templates can expand to megabytes; nobody reads that far.
enum { MAX_NAME_BYTES = 16384 };

#define MODULE_MARK "_MOD_"

// gfortran calls what a module holds __module_MOD_name, with both names in lower case. Returns the
// length of the module's name, or 0 for any other symbol.
static size_t measure_fortran_module(const char *symbol)
{
    if (!text_starts_with(symbol, "__"))
        return 0;
    size_t size = strspn(symbol + 2, "abcdefghijklmnopqrstuvwxyz0123456789_");
    const char *mark = symbol + 1 + size;
    return size > 1 && text_starts_with(mark, MODULE_MARK) && mark[strlen(MODULE_MARK)] ? size - 1
                                                                                        : 0;
}

bool demangle_is_mangled(const char *symbol)
{
    return text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R") ||
           measure_fortran_module(symbol);
}

// Takes over `text`.
static char *finish(char *text, const char *suffix)
{
    bool is_cut = strlen(text) > MAX_NAME_BYTES;
    char *finished = memory_format("%.*s%s%s", MAX_NAME_BYTES, text, is_cut ? "…" : "", suffix);
    free(text);
    return finished;
}

struct demangled demangle(const char *symbol)
{
    size_t size = strcspn(symbol, "@");
    bool is_stub = text_ends_with(symbol, "@plt") || text_ends_with(symbol, "@got");
    const char *suffix = is_stub ? symbol + size : "";
    char *plain = memory_copy_text(symbol, size ? size : strlen(symbol));
    symbol_drop_clone_suffixes(plain);

    size_t module = measure_fortran_module(plain);
    if (module) {
        memory_replace_string(&plain, memory_format("%.*s::%s", (int)module, plain + 2,
                                                    plain + 2 + module + strlen(MODULE_MARK)));
        return (struct demangled){finish(plain, suffix), NULL};
    }
    char *name = demangle_is_mangled(plain) ? cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI) : NULL;
    if (!name)
        return (struct demangled){finish(plain, suffix), NULL};
    char *signature = cplus_demangle(plain, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP);
    free(plain);
    if (signature && strcmp(signature, name) == 0)
        memory_replace_string(&signature, NULL);
    return (struct demangled){finish(name, suffix), signature ? finish(signature, suffix) : NULL};
}

void demangled_deinit(struct demangled *demangled)
{
    free(demangled->name);
    free(demangled->signature);
}

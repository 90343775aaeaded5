#include "next.h"

#include <dlfcn.h>
#include <link.h>

struct next next;

// This, unlike dladdr, does not search the module's symbols.
static const void *module_of(void *function)
{
    struct dl_find_object found;
    return _dl_find_object(function, &found) == 0 ? found.dlfo_link_map : NULL;
}

static const ElfW(Sym) * symbol_at(void *function)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    return dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) ? symbol : NULL;
}

// A C program may load a C++ library for itself alone, as Python does. That must then get the
// operators that come with it, and not ours, which would have none to call. The loader passes over
// a symbol without a value.
static void hide_hooks(void *const *hooks, size_t count)
{
    uintptr_t writable_page = 0;
    for (size_t i = 0; i <= count; i++) {
        ElfW(Sym) *symbol = i < count ? (ElfW(Sym) *)symbol_at(hooks[i]) : NULL;
        uintptr_t page = symbol ? (uintptr_t)&symbol->st_value & -(uintptr_t)RUNTIME_PAGE_BYTES : 0;
        if (page != writable_page) {
            if (writable_page)
                SYSTEM(mprotect, writable_page, RUNTIME_PAGE_BYTES, PROT_READ);
            bool is_writable =
                page && SYSTEM(mprotect, page, RUNTIME_PAGE_BYTES, PROT_READ | PROT_WRITE) == 0;
            writable_page = is_writable ? page : 0;
        }
        if (writable_page)
            symbol->st_value = 0;
    }
}

// An executable that only takes malloc's address has an undefined symbol there.
static bool is_hidden_by_program(void)
{
    const struct link_map *program = _r_debug.r_map;
    void *first = dlsym(RTLD_DEFAULT, "malloc");
    const ElfW(Sym) *symbol = module_of(first) == program ? symbol_at(first) : NULL;
    return symbol && symbol->st_shndx != SHN_UNDEF;
}

#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
#define FIND_WRAPPER(name)                                                                     \
    FIND(name)                                                                                 \
    next.is_allocators_own.name = !is_glibc && next.name && module_of(next.name) == allocator; \
    orphans[orphan_count] = name;                                                              \
    orphan_count += !next.name;

struct allocator_facts next_find_all(void)
{
    EACH_NEXT(FIND)
    next.libc_clock_gettime = dlsym(RTLD_NEXT, "__clock_gettime");
    const void *allocator = module_of(next.malloc);
    bool is_glibc = allocator == module_of(dlsym(RTLD_NEXT, "gnu_get_libc_version"));
    void *orphans[sizeof next.is_allocators_own];
    size_t orphan_count = 0;
    EACH_WRAPPER(FIND_WRAPPER)
    hide_hooks(orphans, orphan_count);
    // This lookup succeeds, and so also clears what dlerror would have told of the others.
    return (struct allocator_facts){is_glibc, is_hidden_by_program()};
}

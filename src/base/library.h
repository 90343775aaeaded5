// Loads a shared library at run time, for those that are optional or would slow every start. Any
// thread may call. Its user lists the functions once, and gets a struct of pointers to them:
//
//     #define FUNCTIONS(EACH) EACH(pfm_, initialize) EACH(pfm_, strerror)
//     static struct { FUNCTIONS(LIBRARY_POINTER) } pfm;
//     if (LIBRARY_LOAD("libpfm.so.4", FUNCTIONS, &pfm)) pfm.initialize();
#pragma once

#include <stdbool.h>
#include <stddef.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define LIBRARY_POINTER(prefix, name) __typeof__(prefix##name) *name;
#define LIBRARY_SYMBOL(prefix, name) #prefix #name,
#define LIBRARY_LOAD(file, FUNCTIONS, pointers) \
    library_load(file, (const char *const[]){FUNCTIONS(LIBRARY_SYMBOL) NULL}, pointers)

// False if the file or one of the symbols is missing, and dlerror() says which. The library stays.
bool library_load(const char *file, const char *const *symbols, void *pointers);

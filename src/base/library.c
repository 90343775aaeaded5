#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *const *symbols, void *pointers)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; library && symbols[i]; i++) {
        void *function = dlsym(library, symbols[i]);
        if (!function)
            return false;
        memcpy((char *)pointers + i * sizeof function, &function, sizeof function);
    }
    return library != NULL;
}

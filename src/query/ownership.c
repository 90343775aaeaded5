#include "query/ownership.h"

#include <limits.h>

#include "base/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, prefixes[i]))
            return true;
    return false;
}

bool is_system_file(const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/", "/usr/local/include/",
                                          "/rustc/", "/rust/deps/"};
    // Of a compiler, wherever that is installed, and of the crates that Cargo fetches.
    static const char *const parts[] = {"/include/c++/", "/lib/gcc/", "/lib/clang/",
                                        "/.cargo/registry/"};
    // It is asked for each function, and another tool's file may give a path of any length.
    size_t size = strnlen(path, PATH_MAX);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (memmem(path, size, parts[i], strlen(parts[i])))
            return true;
    return starts_with_any(path, folders, COUNT_OF(folders));
}

bool module_is_mpi(const struct module *module)
{
    static const char *const names[] = {"libmpi.",     "libmpi_",
                                        "libmpi-",     "libmpi++",
                                        "libmpich",    "libmpifort",
                                        "libmpicxx",   "libopen-pal",
                                        "libopen-rte", "libprrte",
                                        "libpmi.",     "libpmi2.",
                                        "libpmix",     "mca_",
                                        "libmca_",     "libucp.",
                                        "libuct",      "libucs.",
                                        "libucc.",     "libfabric.",
                                        "libpsm2.",    "libpsm_infinipath.",
                                        "libhcoll."};
    return starts_with_any(module_name(module), names, COUNT_OF(names));
}

bool module_is_openmp(const struct module *module)
{
    static const char *const names[] = {"libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp5"};
    return starts_with_any(module_name(module), names, COUNT_OF(names));
}

bool module_is_users(const struct module *module)
{
    static const char *const folders[] = {"/usr/lib", "/usr/bin/", "/usr/sbin/", "/lib/",
                                          "/lib64/",  "/bin/",     "/sbin/"};
    static const char *const runtimes[] = {
        "libc.so",   "libm.so",      "libmvec.so", "libstdc++.so", "libc++.so",
        "libgcc_s.", "libgfortran.", "ld-linux",   "ld-musl",      "libdogfish-"};
    return (module->kind == MODULE_FILE || module->kind == MODULE_DESCRIBED) &&
           !starts_with_any(module->path, folders, COUNT_OF(folders)) &&
           !starts_with_any(module_name(module), runtimes, COUNT_OF(runtimes)) &&
           !module_is_mpi(module) && !module_is_openmp(module);
}

bool function_is_own_code(const struct profile_index *index, function_id function)
{
    // What tells a runtime's function where it is linked in and has no debug info.
    static const char *const reserved[] = {"__",    "_int_",  "_IO_",   "_gfortran",
                                           "std::", "core::", "alloc::"};
    const struct names *names = &index->profile->names;
    const struct function *row = &names->functions[function];
    const char *name = names_text(names, row->name);
    if (index_is_stub(index, function))
        return false;
    if (row->file)
        return !is_system_file(names_text(names, row->file));
    return !starts_with_any(name, reserved, COUNT_OF(reserved));
}

bool function_is_users(const struct profile_index *index, function_id function)
{
    return module_is_users(index_module_of(index, function)) &&
           function_is_own_code(index, function);
}
